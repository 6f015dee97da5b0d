//! What crosses the network: look-ups, connections, requests and the VPN.

use std::net::IpAddr;

use super::activity::{Activity, Connection, DnsResult, Lookup, Part, Process, Request, VpnEvent};
use super::standing::arrival;
use super::{Simulator, note};
use crate::simulate::incident::library::action::{Action, Verb};
use crate::simulate::incident::truth::HostRole;
use crate::simulate::incident::world::SECOND;
use crate::simulate::incident::{Fault, Played};

pub(super) const BROWSER: &str =
    "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Safari/537.36";
/// A process waits no longer for its connection, so that its end falls within its step.
const LONGEST_WAIT: i64 = 45 * SECOND;

impl Simulator<'_> {
    /// Linux draws its ports, and Windows counts them up.
    pub(super) fn client_port(&mut self) -> i64 {
        if self.is_linux() {
            return self.surface.between(32_768, 60_999);
        }
        let by_the_clock = || self.world.mark("port", &self.actor.host.name) as u16 as i64 + self.now / (4 * SECOND);
        49_152 + self.actor.connection.as_ref().map_or_else(by_the_clock, |(_, last)| last + 1) % 16_384
    }

    /// About as many bytes as the option asks for.
    fn bytes(&mut self, action: &Action, name: &str, usual: i64) -> i64 {
        let size = action.choice(name).unwrap_or(usual);
        self.surface.between(size / 2, size + size / 2)
    }

    /// An exchange ends at once, or the client keeps the connection open in case it has more to ask.
    fn duration(&mut self, bytes: i64, port: i64, is_inside: bool) -> i64 {
        let spans = match port {
            88 | 389 if is_inside => &[(1, 9)][..],
            445 if is_inside => &[(10_000, 16_000)],
            _ if is_inside => &[(2, 40), (2, 400), (10_000, 35_000)],
            _ => &[(40, 300), (90, 1500), (90, 1500), (5000, 30_000)],
        };
        let (least, most) = *self.surface.pick(spans);
        self.surface.between(least, most) + bytes / 9000
    }

    fn note_purpose(&mut self, action: &Action, destination: &str) -> Played<()> {
        if let Some(purpose) = self.option(action, "purpose")? {
            note(&mut self.output.facts.network, [purpose, destination.to_owned()]);
        }
        Ok(())
    }

    /// The host or site that a name belongs to, and its address.
    fn locate(&self, name: &str) -> Played<(String, String)> {
        let world = self.world;
        let short = name.strip_suffix(&world.organisation.domain).and_then(|name| name.strip_suffix('.'));
        let inside = world.host(short.unwrap_or(name)).map(|host| (host.name.clone(), host.address.clone()));
        let literal = || name.parse::<IpAddr>().ok().map(|_| (name.to_owned(), name.to_owned()));
        let site = || world.site(name).map(|site| (site.domain.clone(), site.address.clone()));
        inside.or_else(literal).or_else(site).ok_or_else(|| {
            Fault::new(format!("`{name}` is not a host or site of this incident"), "use a name from `cast`")
        })
    }

    /// Looks up the name of a connection's server, unless this step has done so. Gives the name as it was asked for.
    fn look_up(&mut self, process: &Process, destination: &str, address: &str) -> Option<String> {
        let name = match self.world.host(destination) {
            _ if destination == address => return None,
            Some(host) => format!("{}.{}", host.name, self.world.organisation.domain),
            None => destination.to_owned(),
        };
        if !self.actor.seat.resolved.contains(&name) {
            let (result, answer, on_host) = (DnsResult::Answered, Some(address), Part::Incidental);
            self.observe(
                Part::Own,
                Activity::Lookup(&Lookup { process, name: &name, kind: "A", result, answer, on_host }),
            );
            self.actor.seat.resolved.push(name.clone());
        }
        Some(name)
    }

    fn open_connection(&mut self, connection: &Connection<'_>) {
        self.observe(Part::Own, Activity::Connection(connection));
        connection.process.iter().for_each(|process| process.keep_busy(self.now + connection.lasted.min(LONGEST_WAIT)));
        self.actor.connection = Some((connection.server.to_owned(), connection.client_port));
    }

    pub(super) fn connect(&mut self, action: &Action, destination: &str) -> Played<()> {
        let (process, (_, server)) = (self.acting_process(action)?, self.locate(destination)?);
        let name = self.look_up(&process, destination, &server);
        let state = self.option_or(action, "state", "SF")?;
        let (port, is_inside) = (action.choice("port").unwrap_or(443), self.world.host(destination).is_some());
        let open = i64::from(state == "SF");
        let (sent, received) = (open * self.bytes(action, "sent", 3000), open * self.bytes(action, "received", 6000));
        let (host, client_port, lasted) =
            (self.actor.host, self.client_port(), open * self.duration(sent + received, port, is_inside));
        self.open_connection(&Connection {
            process: Some(&process),
            on_host: Part::Own,
            client: &host.address,
            client_port,
            name: name.as_deref(),
            server: &server,
            port,
            state: &state,
            sent,
            received,
            lasted,
            request: None,
        });
        self.note_purpose(action, destination)
    }

    /// A look-up of a site, or of any name below it. One that fails may be of any name.
    pub(super) fn resolve(&mut self, action: &Action, name: &str) -> Played<()> {
        let (process, kind) = (self.acting_process(action)?, self.option_or(action, "type", "A")?);
        let result = action.choice("result").unwrap_or(DnsResult::Answered);
        let (site, answer) = match (result, self.locate(name)) {
            (DnsResult::Answered, _) if kind == "SRV" && self.world.has(HostRole::DomainController) => {
                let controller = &self.world.main_host(HostRole::DomainController).name;
                (name.to_owned(), Some(format!("{controller}.{}", self.world.organisation.domain)))
            }
            (DnsResult::Answered, found) => {
                let (site, address) = found?;
                (site, Some(if kind == "A" { address } else { format!("TXT 24 {}", self.surface.hex(24)) }))
            }
            (DnsResult::NoSuchName | DnsResult::ServerFailure, found) => {
                (found.map_or_else(|_| name.to_owned(), |(site, _)| site), None)
            }
        };
        let (answer, on_host) = (answer.as_deref(), Part::Own);
        self.observe(
            Part::Own,
            Activity::Lookup(&Lookup { process: &process, name, kind: &kind, result, answer, on_host }),
        );
        self.note_purpose(action, &site)
    }

    /// A request through the proxy. A `visit` is a person's own, from the browser on their workstation.
    pub(super) fn fetch(&mut self, action: &Action, url: &str) -> Played<()> {
        if action.verb == Verb::Http {
            let process = self.acting_process(action)?;
            return self.request(action, url, &process, Part::Own);
        }
        self.on_host(self.world.workstation_of(&self.actor.account).unwrap_or(self.actor.host), |this| {
            let browser = this.resident(if this.is_linux() { "firefox" } else { "chrome.exe" });
            this.request(action, url, &browser, Part::Incidental)
        })
    }

    fn request(&mut self, action: &Action, url: &str, process: &Process, on_host: Part) -> Played<()> {
        let (scheme, rest) = url.split_once("://").unwrap_or(("https", url));
        let site = rest.split(['/', '?']).next().unwrap_or_default();
        let (_, server) = self.locate(site)?;
        let name = self.look_up(process, site, &server);
        let (is_blocked, category) = (action.says("result", "blocked"), self.option(action, "category")?);
        let status = action.choice("status").unwrap_or(if is_blocked { 403 } else { 200 });
        let (sent, received) = match status {
            _ if is_blocked => (self.surface.between(400, 1200), self.surface.between(1100, 1400)),
            200..300 => (self.bytes(action, "sent", 800), self.bytes(action, "received", 40_000)),
            _ => (self.bytes(action, "sent", 800), self.bytes(action, "received", 600)),
        };
        let account = self.actor.account.clone();
        let request = Request {
            account: self.world.role_of(&account).map(|_| account.as_str()),
            method: &self.option_or(action, "method", "GET")?,
            url,
            agent: &self.option_or(action, "agent", agent_of(process.name()))?,
            referrer: &self.option_or(action, "referrer", "-")?,
            status,
            category: category.as_deref(),
            is_blocked,
        };
        let (host, client_port, lasted) =
            (self.actor.host, self.client_port(), self.duration(sent + received, 443, false));
        self.open_connection(&Connection {
            process: Some(process),
            on_host,
            client: &host.address,
            client_port,
            name: name.as_deref(),
            server: &server,
            port: if scheme == "http" { 80 } else { 443 },
            state: "SF",
            sent,
            received,
            lasted,
            request: Some(&request),
        });
        self.output.as_account = true;
        self.note_purpose(action, site)
    }

    /// A request that reaches the current host from outside.
    pub(super) fn serve(&mut self, action: &Action, url: &str) -> Played<()> {
        let (host, client, status) = (self.actor.host, self.source(), action.choice("status").unwrap_or(200));
        let request = Request {
            account: None,
            method: &self.option_or(action, "method", "GET")?,
            url,
            agent: &self.option_or(action, "agent", BROWSER)?,
            referrer: "-",
            status,
            category: None,
            is_blocked: false,
        };
        let received = self.bytes(action, "received", if status == 200 { 9000 } else { 400 });
        let connection = Connection {
            process: None,
            on_host: Part::Incidental,
            client: &client,
            client_port: self.surface.between(1024, 65_535),
            name: Some(&format!("www.{}", self.world.organisation.domain)),
            server: &host.address,
            port: 443,
            state: "SF",
            sent: self.surface.between(300, 700) + url.len() as i64,
            received,
            lasted: self.surface.between(4, 400) + received / 9000,
            request: None,
        };
        self.observe(Part::Own, Activity::Served(&connection, &request));
        self.output.on_host = true;
        self.note_purpose(action, &host.name)
    }

    pub(super) fn use_vpn(&mut self, action: &Action, connects: bool) -> Played<()> {
        let (world, account) = (self.world, self.actor.account.clone());
        let desk = world.workstation_of(&account).unwrap_or(self.actor.host);
        let home = world.account_number(&account).map(|number| &world.homes[number]);
        let source = Some(self.source()).filter(|source| *source != world.organisation.public_address);
        let since = self.actor.tunnel.take().or_else(|| arrival(world, &account, self.now)).unwrap_or(self.now);
        let event = VpnEvent {
            account: &account,
            source: source.as_ref().or(home).unwrap_or(&world.organisation.public_address),
            device: &self.option_or(action, "device", &desk.name)?,
            connects,
            failed: action.says("result", "failure"),
            lasted: if connects { 0 } else { (self.now - since).max(0) / SECOND },
        };
        self.observe(Part::Own, Activity::Vpn(&event));
        self.actor.tunnel = (connects && !event.failed).then_some(self.now);
        self.output.as_account = true;
        Ok(())
    }
}

fn agent_of(program: &str) -> &'static str {
    match program {
        "curl" | "curl.exe" => "curl/8.5.0",
        "wget" => "Wget/1.21.4",
        "python3" | "pip" => "python-requests/2.31.0",
        "powershell.exe" => "Mozilla/5.0 (Windows NT; Windows NT 10.0; en-US) WindowsPowerShell/5.1.19041.4355",
        "bitsadmin.exe" | "svchost.exe" => "Microsoft BITS/7.8",
        "certutil.exe" => "Microsoft-CryptoAPI/10.0",
        _ => BROWSER,
    }
}
