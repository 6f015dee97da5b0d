//! Who the actor is on a host, and how they came to be logged on.

use std::rc::Rc;

use super::Simulator;
use super::activity::{Activity, Logon, LogonAttempt, LogonFailure, LogonKind, Part};
use super::sensors::windows_name;
use crate::simulate::incident::library::action::Action;
use crate::simulate::incident::truth::{AccountRole, Host, HostRole};
use crate::simulate::incident::{Fault, Played};

/// Where a logon comes from.
#[derive(Clone, Copy)]
pub(super) struct Client<'a> {
    address: &'a str,
    name: Option<&'a str>,
}

impl<'a> Client<'a> {
    fn at(host: &'a Host) -> Self {
        Self { address: &host.address, name: Some(&host.name) }
    }
}

impl Simulator<'_> {
    pub(super) fn user(&self) -> String {
        let (domain, name) = windows_name(self.world, &self.actor.account);
        if self.is_linux() { self.actor.account.clone() } else { format!(r"{domain}\{name}") }
    }

    /// The actor's logon: the one that a step made, or the one that stands, or else one that opens now.
    pub(super) fn logon(&mut self) -> Rc<Logon> {
        if let Some(logon) = &self.actor.seat.logon {
            return Rc::clone(logon);
        }
        let (world, standing, account) = (self.world, self.standing(), self.actor.account.clone());
        let known = standing.built_in_logon(&account).or_else(|| standing.session(&account, self.now));
        let logon = known.unwrap_or_else(|| {
            let desk = world.workstation_of(&account).filter(|desk| desk.name != standing.host.name);
            let kind = match world.role_of(&account) {
                _ if account == "apppool" => LogonKind::Service,
                Some(AccountRole::Service) => LogonKind::Batch,
                _ if desk.is_none() && standing.host.role == HostRole::Workstation => LogonKind::Console,
                Some(AccountRole::Staff | AccountRole::Developer | AccountRole::Admin) | None => LogonKind::Remote,
            };
            self.open_logon(&account, kind, desk.map(Client::at))
        });
        Rc::clone(self.actor.seat.logon.insert(logon))
    }

    /// The logon of a service that runs under an account of its own.
    pub(super) fn service_logon(&mut self, account: &str) -> Rc<Logon> {
        self.standing().built_in_logon(account).unwrap_or_else(|| self.open_logon(account, LogonKind::Service, None))
    }

    /// The logon under which the actor asks something of this host from another.
    pub(super) fn network_logon(&mut self, from: &Host) -> Rc<Logon> {
        let account = self.actor.account.clone();
        let built_in = self.standing().built_in_logon(&account);
        built_in.unwrap_or_else(|| self.open_logon(&account, LogonKind::Network, Some(Client::at(from))))
    }

    fn open_logon(&mut self, account: &str, kind: LogonKind, client: Option<Client<'_>>) -> Rc<Logon> {
        self.advance(Part::Incidental);
        let logon = Rc::new(self.standing().logon(account, kind, self.now));
        self.log_logon(Part::Incidental, &logon, None, client, self.usual_package(kind));
        logon
    }

    fn usual_package(&self, kind: LogonKind) -> &'static str {
        match kind == LogonKind::Network {
            true if self.world.has(HostRole::DomainController) => "Kerberos",
            true => "NTLM",
            false => "Negotiate",
        }
    }

    pub(super) fn log_on(&mut self, action: &Action, came_from: &Host) -> Played<()> {
        let kind = action.object.literal().and_then(|word| word.parse().ok()).unwrap_or(LogonKind::Remote);
        let failed = self.option(action, "result")?.is_some_and(|result| result == "failure");
        let failure = failed.then(|| action.choice("reason").unwrap_or(LogonFailure::Password));
        let (world, account) = (self.world, self.actor.account.clone());
        let outside = self.actor.source.clone().filter(|_| action.option("from").is_some());
        let client = match &outside {
            Some(address) => Some(Client { address, name: None }),
            None if matches!(kind, LogonKind::Console | LogonKind::Unlock | LogonKind::Cached) => None,
            None if came_from.name != self.actor.host.name => Some(Client::at(came_from)),
            None if matches!(kind, LogonKind::Network | LogonKind::Remote) => {
                Some(Client::at(world.workstation_of(&account).unwrap_or(came_from)))
            }
            None => None,
        };
        let package = self.option_or(action, "package", self.usual_package(kind))?;
        self.advance(Part::Own);
        let standing = self.standing();
        let logon = standing.built_in_logon(&account).filter(|_| !failed);
        let logon = logon.unwrap_or_else(|| Rc::new(standing.logon(&account, kind, self.now)));
        self.log_logon(Part::Own, &logon, failure, client, &package);
        self.output.on_host = true;
        if failed {
            return Ok(());
        }
        self.output.as_account = true;
        if kind == LogonKind::Unlock {
            // Windows checks the password under a logon of its own, and goes back to the one that was locked.
            self.observe(Part::Incidental, Activity::Logoff(&logon));
            return Ok(());
        }
        self.output.tokens.extend((!self.is_linux()).then(|| format!("{:#x}", logon.id)));
        let seat = &mut self.actor.seat;
        seat.logon = Some(logon);
        if kind != LogonKind::Runas {
            seat.shells.clear();
            seat.opened.clear();
        }
        Ok(())
    }

    pub(super) fn log_logon(
        &mut self,
        part: Part,
        logon: &Logon,
        failure: Option<LogonFailure>,
        client: Option<Client<'_>>,
        package: &str,
    ) {
        let caller = match logon.kind {
            LogonKind::Batch | LogonKind::Service => Some(if self.is_linux() { "cron" } else { "services.exe" }),
            _ if self.is_linux() => Some("sshd"),
            LogonKind::Network => None,
            LogonKind::Console | LogonKind::Remote | LogonKind::Unlock | LogonKind::Cached => Some("winlogon.exe"),
            LogonKind::Runas => Some("lsass.exe"),
        };
        let caller = caller.and_then(|name| self.standing().process(name, None));
        // A logon that follows a connection to its host comes over that connection.
        let port = self.actor.connection.take_if(|(server, _)| *server == self.actor.host.address);
        let port = port.map_or_else(|| self.client_port(), |(_, port)| port);
        let (client_name, client) =
            (client.and_then(|client| client.name), client.map(|client| (client.address, port)));
        let attempt = LogonAttempt { logon, failure, client, client_name, package, caller: caller.as_deref() };
        self.see(part, Activity::Logon(&attempt));
    }

    /// Ends a logon that a step opened, and with it whatever ran under it.
    pub(super) fn log_off(&mut self) -> Played<()> {
        let is_built_in = self.standing().built_in_logon(&self.actor.account).is_some();
        let fault = || Fault::new("there is no logon to end", "put a `logon` before `logoff`");
        let logon = self.actor.seat.logon.clone().filter(|logon| !logon.stands && !is_built_in).ok_or_else(fault)?;
        let last_busy = self.actor.seat.passing.iter().map(|process| process.busy_until.get() + 2000).max();
        self.leave_seat();
        self.now = self.now.max(last_busy.unwrap_or_default());
        self.observe(Part::Own, Activity::Logoff(&logon));
        (self.output.on_host, self.output.as_account) = (true, true);
        Ok(())
    }
}
