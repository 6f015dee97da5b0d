//! Who the actor is on a host, and what logging on records.

use super::Simulator;
use crate::simulate::incident::Played;
use crate::simulate::incident::library::action::Action;
use crate::simulate::incident::truth::{AccountRole, Host, Table};

/// What Linux audit logs for a process that no login started.
pub(super) const NO_SESSION: i64 = 4_294_967_295;

#[derive(Clone)]
pub(super) struct Logon {
    pub(super) id: i64,
    pub(super) integrity: String,
    /// Who logged in, which Linux keeps apart from who is acting.
    pub(super) account: String,
}

impl Simulator<'_> {
    pub(super) fn windows_name(&self) -> (&str, &str) {
        match self.actor.account.as_str() {
            "system" => ("NT AUTHORITY", "SYSTEM"),
            "apppool" => ("IIS APPPOOL", "DefaultAppPool"),
            account => (&self.world.organisation.netbios, account),
        }
    }

    pub(super) fn user(&self) -> String {
        let (domain, name) = self.windows_name();
        if self.is_linux() { self.actor.account.clone() } else { format!(r"{domain}\{name}") }
    }

    pub(super) fn sid(&self) -> String {
        match self.actor.account.as_str() {
            "system" => "S-1-5-18".to_owned(),
            account => format!("{}-{}", self.world.domain_sid, 1100 + self.world.mark("sid", account) % 8000),
        }
    }

    fn new_logon(&self, bits: u64) -> Logon {
        let account = self.actor.account.clone();
        let privileged = matches!(self.world.role_of(&account), Some(AccountRole::Admin | AccountRole::Service));
        let (id, integrity) = match account.as_str() {
            "system" => (0x3e7, "System"),
            "root" | "www-data" => (NO_SESSION, ""),
            _ if self.is_linux() => (1000 + (bits % 90_000) as i64, ""),
            "apppool" => (0x10_0000 + (bits % 0xf00_0000) as i64, "High"),
            _ => (0x10_0000 + (bits % 0xf00_0000) as i64, if privileged { "High" } else { "Medium" }),
        };
        Logon { id, integrity: integrity.to_owned(), account }
    }

    /// The actor's logon. If no step made one, it is from before the logs begin.
    pub(super) fn logon(&mut self) -> Logon {
        let lasting = || self.new_logon(self.world.mark(&self.actor.host.name, &self.actor.account) as u64);
        let logon = self.actor.logon.clone().unwrap_or_else(lasting);
        self.actor.logon.insert(logon).clone()
    }

    pub(super) fn log_on(&mut self, action: &Action, kind: &str, came_from: &Host) -> Played<()> {
        let failed = self.option(action, "result")?.is_some_and(|result| result == "failure");
        let source = match self.actor.source.clone().filter(|_| action.option("from").is_some()) {
            Some(source) => source,
            None if came_from.name != self.actor.host.name => came_from.address.clone(),
            None if matches!(kind, "network" | "remote") => {
                self.world.workstation_of(&self.actor.account).unwrap_or(came_from).address.clone()
            }
            None => "-".to_owned(),
        };
        let bits = self.surface.bits();
        let logon = self.new_logon(bits);
        if self.is_linux() {
            let fields = row!(
                "node": self.actor.host.name, "type": "USER_LOGIN", "pid": self.identify(self.now, bits).1,
                "ses": (if failed { NO_SESSION } else { logon.id }), "acct": self.actor.account, "exe": "/usr/sbin/sshd",
                "addr": source, "res": (if failed { "failed" } else { "success" }),
            );
            self.emit(Table::Auditd, &fields);
        } else {
            let package =
                self.option_or(action, "package", if kind == "network" { "Kerberos" } else { "Negotiate" })?;
            self.windows_logon(kind, (!failed).then_some(&logon), &source, &package);
        }
        self.output.on_host = true;
        if !failed {
            self.output.tokens.extend((!self.is_linux()).then(|| format!("{:#x}", logon.id)));
            (self.actor.logon, self.actor.shell, self.output.as_account) = (Some(logon), None, true);
        }
        Ok(())
    }

    fn windows_logon(&mut self, kind: &str, logon: Option<&Logon>, source: &str, package: &str) {
        let logon_type: i64 = match kind {
            "console" => 2,
            "network" => 3,
            "batch" => 4,
            "service" => 5,
            _ => 10,
        };
        let port = if source == "-" { 0 } else { self.client_port() };
        let (domain, name) = self.windows_name();
        let fields = row!(
            "EventID": (if logon.is_some() { 4624_i64 } else { 4625 }), "Computer": self.actor.host.name,
            "TargetUserName": name, "TargetDomainName": domain, "LogonType": logon_type,
            "AuthenticationPackageName": package, "IpAddress": source, "IpPort": port,
        );
        let outcome = match logon {
            Some(logon) => row!("TargetUserSid": self.sid(), "TargetLogonId": format!("{:#x}", logon.id)),
            None => row!("Status": "0xc000006d", "SubStatus": "0xc000006a"),
        };
        self.emit(Table::Security, &(fields + &outcome));
    }
}
