//! The company's edge: the outgoing proxy, the web servers' access log, and the VPN gateway.

use super::city::City;
use super::{Sensors, base32, platform};
use crate::simulate::incident::library::program::file_name;
use crate::simulate::incident::row::{instant, timestamp};
use crate::simulate::incident::simulator::activity::{Connection, Request, VpnEvent};
use crate::simulate::incident::table::Line;
use crate::simulate::incident::truth::Table;

/// Any site may have any of these, the attacker's too.
const CATEGORIES: [&str; 8] = [
    "Business/Economy",
    "Business/Economy",
    "Technology/Internet",
    "Technology/Internet",
    "Content Delivery Networks",
    "News",
    "Reference",
    "none",
];

/// The path and the query.
fn split_query(target: &str) -> (&str, &str) {
    target.split_once('?').unwrap_or((target, "-"))
}

fn content_type(extension: &str) -> &'static str {
    match extension {
        "js" => "application/javascript",
        "css" => "text/css",
        "png" => "image/png",
        "jpg" => "image/jpeg",
        "json" => "application/json",
        "pdf" => "application/pdf",
        "zip" => "application/zip",
        "-" | "html" | "php" | "aspx" => "text/html",
        _ => "application/octet-stream",
    }
}

impl Sensors<'_> {
    /// Half of all sites set a cookie, which a browser then sends and a tool does not.
    fn cookie(&self, client: &str, site: &str, agent: &str) -> String {
        if platform(agent).1.is_empty() || self.world.mark("cookie", site).is_multiple_of(2) {
            return "-".to_owned();
        }
        format!("sid={:016x}", self.world.mark(client, site) as u64)
    }

    /// The proxy is transparent, so Zeek and the host see the same connection as it does.
    pub(super) fn proxy(&mut self, connection: &Connection<'_>, request: &Request<'_>) {
        let (scheme, rest) = request.url.split_once("://").unwrap_or(("https", request.url));
        let (site, target) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        let (path, query) = split_query(target);
        let extension = file_name(path).rsplit_once('.').map_or("-", |(_, extension)| extension);
        let domain = self.world.site(site).map(|site| &site.domain);
        let usual =
            domain.map_or("none", |domain| CATEGORIES[self.world.mark("category", domain) as usize % CATEGORIES.len()]);
        let department =
            request.account.and_then(|account| self.world.person(account)).map(|person| &person.department);
        // No host's address ends below 100.
        let (subnet, _) = self.world.resolver().rsplit_once('.').unwrap_or_default();
        let mut line = Line::new(Table::Proxy, self.clock("proxy") + self.delay(5, 60));
        put!(
            line, "time_taken": connection.lasted, "c_ip": connection.client, "c_port": connection.client_port,
            "cs_username": request.account.unwrap_or("-"), "cs_method": request.method, "cs_uri_scheme": scheme,
            "cs_host": site, "cs_uri_port": connection.port, "cs_uri": request.url,
            "cs_uri_path": if path.is_empty() { "/" } else { path }, "cs_uri_query": query, "cs_uri_extension": extension,
            "cs_version": "HTTP/1.1", "r_ip": connection.server, "sc_status": request.status,
            "s_action": if request.is_blocked { "TCP_DENIED" } else { "TCP_NC_MISS" },
            "sc_filter_result": if request.is_blocked { "DENIED" } else { "OBSERVED" },
            "cs_categories": request.category.unwrap_or(usual), "cs_bytes": connection.sent, "sc_bytes": connection.received,
            "rs_content_type": content_type(if request.status < 300 { extension } else { "html" }),
            "cs_referer": request.referrer, "cs_user_agent": request.agent,
            "cs_cookie": self.cookie(connection.client, site, request.agent), "cs_auth_group": department.map_or("-", |it| it),
            "s_ip": format_args!("{subnet}.8"), "s_hierarchy": if request.is_blocked { "NONE" } else { "DIRECT" },
            "s_supplier_name": if request.is_blocked { "-" } else { site },
            "x_exception_id": if request.is_blocked { "content_filter_denied" } else { "-" }, "x_virus_id": "-",
        );
        self.log(self.part, line);
    }

    pub(super) fn web_access(&mut self, connection: &Connection<'_>, request: &Request<'_>) {
        let (mut line, (path, query)) = (Line::new(Table::Web, self.clock(&self.host.name)), split_query(request.url));
        put!(
            line, "s_sitename": "W3SVC1", "s_computername": self.host.name, "s_ip": connection.server,
            "s_port": connection.port, "c_ip": connection.client, "c_port": connection.client_port, "cs_username": "-",
            "cs_method": request.method, "cs_host": connection.name, "cs_uri_stem": path, "cs_uri_query": query,
            "cs_version": "HTTP/1.1", "sc_status": request.status, "sc_substatus": 0,
            "sc_win32_status": if request.status == 404 { 2 } else { 0 }, "sc_bytes": connection.received,
            "cs_bytes": connection.sent, "time_taken": connection.lasted, "cs_referer": request.referrer,
            "cs_user_agent": request.agent,
            "cs_cookie": self.cookie(connection.client, connection.name.unwrap_or_default(), request.agent),
        );
        self.log(self.part, line);
    }

    pub(super) fn vpn(&mut self, event: &VpnEvent<'_>) {
        let (world, now) = (self.world, self.clock("vpn"));
        let mut line = Line::new(Table::Vpn, now);
        let (id, stage) = match (event.failed, event.connects) {
            (true, _) => ("gateway-auth", "login"),
            (false, true) => ("gateway-connected", "connected"),
            (false, false) => ("gateway-logout", "logout"),
        };
        put!(
            line, "type": "GLOBALPROTECT", "eventid": id, "stage": stage, "auth_method": "saml", "tunnel_type": "IPSec",
            "srcuser": event.account, "srcregion": world.country_code(event.source), "machinename": event.device,
            "public_ip": event.source,
            "private_ip": if event.failed { "0.0.0.0".to_owned() } else { world.vpn_address(event.account) },
            "hostid": world.lasting_uuid("machine", event.device), "client_ver": "6.2.4", "client_os": "Windows",
            "client_os_ver": "Microsoft Windows 10 Enterprise , 64-bit", "repeatcnt": 1,
            "error": if event.failed { "Authentication failed: Invalid username or password" } else { "" },
            "status": if event.failed { "failure" } else { "success" }, "login_duration": event.lasted,
            "portal": format_args!("vpn.{}", world.organisation.domain),
        );
        let (time, city) = (timestamp(instant(now)), City::of(world.country.code).name);
        // The client says how it chose its gateway as it logs in.
        let (chooses, response) = (event.connects, self.delay(20, 180));
        put!(
            line, "receive_time": time[..19].replace('-', "/").replace('T', " "), "high_res_timestamp": time.replace('Z', "+00:00"),
            "serial": format_args!("0132010{:05}", world.mark("firewall", "") as u32 % 100_000), "subtype": "0", "vsys": "vsys1",
            "vsys_id": 1, "vsys_name": "", "device_name": "edge-fw1", "cluster_name": "",
            "seqno": (now - world.local_time(world.calendar.history.start, -3)).abs() / 20, "actionflags": "0x0",
            "dg_hier_level_1": 0, "dg_hier_level_2": 0, "dg_hier_level_3": 0, "dg_hier_level_4": 0, "public_ipv6": "0.0.0.0",
            "private_ipv6": "0.0.0.0", "serialnumber": base32(world.mark("chassis", event.device), 7), "reason": "",
            "opaque": if event.connects { "" } else { "client logout" }, "location": city,
            "connect_method": if chooses { "user-logon" } else { "" }, "error_code": if event.failed { 23 } else { 0 },
            "selection_type": if chooses { "automatic" } else { "" }, "response_time": if chooses { response } else { 0 },
            "priority": if chooses { "1" } else { "" },
            "attempted_gateways": if chooses { format!("{city},{response},1") } else { String::new() },
            "gateway": if chooses { city } else { "" },
        );
        self.log(self.part, line);
    }
}
