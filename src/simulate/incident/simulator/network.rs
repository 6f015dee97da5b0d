//! What crosses the network: Zeek's DNS and connection logs, the proxy, and the web servers' access log.

use super::host::{Process, file_name};
use super::{Simulator, note};
use crate::simulate::incident::library::action::{Action, Verb};
use crate::simulate::incident::truth::{Host, HostRole, Table};
use crate::simulate::incident::{Fault, Played};

pub(super) const BROWSER: &str =
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0 Safari/537.36";

impl Simulator<'_> {
    pub(super) fn client_port(&mut self) -> i64 {
        self.surface.between(49_152, 65_535)
    }

    fn zeek_uid(&mut self) -> String {
        format!("C{:016x}", self.surface.bits())
    }

    /// About as many bytes as the option asks for.
    fn bytes(&mut self, action: &Action, name: &str, usual: i64) -> Played<i64> {
        let size = self.option(action, name)?.and_then(|size| size.parse().ok()).unwrap_or(usual);
        Ok(self.surface.between(size / 2, size + size / 2))
    }

    fn note_purpose(&mut self, action: &Action, destination: &str) -> Played<()> {
        if let Some(purpose) = self.option(action, "purpose")? {
            note(&mut self.output.facts.network, [purpose, destination.to_owned()]);
        }
        Ok(())
    }

    fn address_of(&self, name: &str) -> Played<String> {
        if name.parse::<std::net::IpAddr>().is_ok() {
            return Ok(name.to_owned());
        }
        let mut sites = self.world.familiar.iter().chain(&self.world.spare);
        let inside = self.world.host(name).map(|host| &host.address);
        inside.or_else(|| sites.find(|site| site.domain == name).map(|site| &site.address)).cloned().ok_or_else(|| {
            Fault::new(format!("`{name}` is not a host or site of this incident"), "use a name from `cast`")
        })
    }

    fn query(&mut self, client: &Host, name: &str, kind: &str, answer: &str) {
        let fields = row!(
            "uid": self.zeek_uid(), "id_orig_h": client.address,
            "id_resp_h": self.world.main_host(HostRole::DomainController).address, "proto": "udp", "query": name,
            "qtype_name": kind, "rcode_name": "NOERROR", "answers": answer,
        );
        self.emit(Table::Dns, &fields);
    }

    /// The host's own record of a connection. Gives the port that it came from.
    fn socket(&mut self, process: &Process, address: &str, port: i64) -> i64 {
        let from = self.client_port();
        if self.is_linux() {
            self.syscall("connect", process, &row!("key": "network", "laddr": address, "lport": port));
        } else {
            let fields = row!(
                "Protocol": "tcp", "Initiated": true, "SourceIp": self.actor.host.address, "SourcePort": from,
                "DestinationIp": address, "DestinationPort": port,
            );
            self.sysmon_by(3, process, &fields);
        }
        from
    }

    pub(super) fn connect(&mut self, action: &Action, destination: &str) -> Played<()> {
        let (process, address) = (self.acting_process(action)?, self.address_of(destination)?);
        let port: i64 = self.option(action, "port")?.and_then(|port| port.parse().ok()).unwrap_or(443);
        if address != destination {
            let inside =
                self.world.host(destination).map(|host| format!("{}.{}", host.name, self.world.organisation.domain));
            self.query(self.actor.host, inside.as_deref().unwrap_or(destination), "A", &address);
        }
        let from = self.socket(&process, &address, port);
        let state = self.option_or(action, "state", "SF")?;
        let open = i64::from(state == "SF");
        let (sent, received) = (open * self.bytes(action, "sent", 3000)?, open * self.bytes(action, "received", 6000)?);
        let fields = row!(
            "uid": self.zeek_uid(), "id_orig_h": self.actor.host.address, "id_orig_p": from, "id_resp_h": address,
            "id_resp_p": port, "proto": "tcp", "service": (if open == 1 { service(port) } else { "-" }),
            "orig_bytes": sent, "resp_bytes": received, "conn_state": state,
        );
        let lasted = open * (self.surface.between(40, 9000) + (sent + received) / 9000);
        self.emit(Table::Conn, &format!("{fields},\"duration\":{}.{:03}", lasted / 1000, lasted % 1000));
        self.note_purpose(action, destination)
    }

    /// A look-up of a site, or of any name below it.
    pub(super) fn resolve(&mut self, action: &Action, name: &str) -> Played<()> {
        let (process, kind) = (self.acting_process(action)?, self.option_or(action, "type", "A")?);
        let mut parents = std::iter::successors(Some(name), |name| Some(name.split_once('.')?.1));
        let site = parents.find(|parent| self.address_of(parent).is_ok()).unwrap_or(name);
        let address = self.address_of(site)?;
        let answer = if kind == "A" { address } else { format!("TXT 24 {}", self.surface.hex(24)) };
        self.query(self.actor.host, name, &kind, &answer);
        if !self.is_linux() {
            self.sysmon_by(22, &process, &row!("QueryName": name, "QueryStatus": "0", "QueryResults": answer));
        }
        self.note_purpose(action, site)
    }

    /// A request through the proxy. A `visit` is a person's own, from the browser on their workstation.
    pub(super) fn fetch(&mut self, action: &Action, url: &str) -> Played<()> {
        let (scheme, rest) = url.split_once("://").unwrap_or(("https", url));
        let site = rest.split(['/', '?']).next().unwrap_or_default();
        let address = self.address_of(site)?;
        let process = if action.verb == Verb::Http { Some(self.acting_process(action)?) } else { None };
        let client =
            self.world.workstation_of(&self.actor.account).filter(|_| process.is_none()).unwrap_or(self.actor.host);
        self.output.as_account = true;
        let looked_up = self.output.events.iter().any(|event| event.table == Table::Dns && event.line.contains(site));
        if address != site && !looked_up {
            self.query(client, site, "A", &address);
        }
        if let Some(process) = &process {
            self.socket(process, &address, if scheme == "http" { 80 } else { 443 });
        }
        let usual_agent = process.map_or(BROWSER, |process| agent_of(file_name(&process.image)));
        let fields = row!(
            "c_ip": client.address,
            "cs_username": (if self.world.role_of(&self.actor.account).is_some() { self.actor.account.as_str() } else { "-" }),
            "cs_method": self.option_or(action, "method", "GET")?, "cs_host": site, "cs_uri": url, "r_ip": address,
            "sc_status": 200_i64, "cs_bytes": self.bytes(action, "sent", 800)?,
            "sc_bytes": self.bytes(action, "received", 40_000)?,
            "cs_user_agent": self.option_or(action, "agent", usual_agent)?,
        );
        self.emit(Table::Proxy, &fields);
        self.note_purpose(action, site)
    }

    /// A request that reaches the current host from outside.
    pub(super) fn serve(&mut self, action: &Action, target: &str) -> Played<()> {
        let (path, query) = target.split_once('?').unwrap_or((target, "-"));
        let status: i64 = self.option(action, "status")?.and_then(|status| status.parse().ok()).unwrap_or(200);
        let host = self.actor.host;
        let fields = row!(
            "s_computername": host.name, "c_ip": self.source(), "cs_method": self.option_or(action, "method", "GET")?,
            "cs_uri_stem": path, "cs_uri_query": query, "sc_status": status,
            "sc_bytes": self.bytes(action, "received", if status == 200 { 9000 } else { 400 })?,
            "cs_user_agent": self.option_or(action, "agent", BROWSER)?,
        );
        self.emit(Table::Web, &fields);
        self.output.on_host = true;
        self.note_purpose(action, &host.name)
    }
}

fn service(port: i64) -> &'static str {
    match port {
        22 => "ssh",
        80 | 5985 => "http",
        88 => "krb_tcp",
        135 => "dce_rpc",
        389 => "ldap_tcp",
        443 | 8443 => "ssl",
        445 => "smb",
        3389 => "rdp",
        _ => "-",
    }
}

fn agent_of(program: &str) -> &'static str {
    match program {
        "curl" | "curl.exe" => "curl/8.5.0",
        "wget" => "Wget/1.21.4",
        "python3" | "pip" => "python-requests/2.31.0",
        "powershell.exe" => "Mozilla/5.0 (Windows NT; Windows NT 10.0; en-US) WindowsPowerShell/5.1.19041",
        "bitsadmin.exe" | "svchost.exe" => "Microsoft BITS/7.8",
        "certutil.exe" => "Microsoft-CryptoAPI/10.0",
        _ => BROWSER,
    }
}
