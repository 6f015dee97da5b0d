//! What processes do on a host: to files, the registry, pipes and each other.

use super::activity::{Activity, Audited, Detection, FileOperation, Part, RegistryChange};
use super::sensors::{has_no_subject, sid_of};
use super::{Simulator, note};
use crate::simulate::incident::library::action::{Action, Verb};
pub(super) use crate::simulate::incident::library::program::file_name;
use crate::simulate::incident::{Fault, Played};

impl Simulator<'_> {
    pub(super) fn is_linux(&self) -> bool {
        self.actor.host.role.is_linux()
    }

    pub(super) fn home(&self) -> String {
        match (self.actor.account.as_str(), self.is_linux()) {
            ("root", true) => "/root".to_owned(),
            ("www-data", true) => "/var/www".to_owned(),
            (account, true) => format!("/home/{account}"),
            ("system" | "apppool", false) => r"C:\Windows\System32\config\systemprofile".to_owned(),
            (account, false) => format!(r"C:\Users\{account}"),
        }
    }

    pub(super) fn touch(&mut self, action: &Action, operation: FileOperation, path: String) -> Played<()> {
        let process = self.acting_process(action)?;
        self.observe(Part::Own, Activity::File { process: &process, operation, path: &path });
        note(&mut self.output.facts.files, [operation.word().to_owned(), path]);
        Ok(())
    }

    fn require_windows(&self) -> Played<()> {
        let fault = || Fault::new("a Windows event falls on a Linux host", "move to a Windows host first");
        if self.is_linux() { Err(fault()) } else { Ok(()) }
    }

    pub(super) fn change_registry(&mut self, action: &Action, key: &str) -> Played<()> {
        self.require_windows()?;
        let (process, value) = (self.acting_process(action)?, self.option_or(action, "value", "(Empty)")?);
        let change = action.choice("change").unwrap_or(RegistryChange::Set);
        let own_hive = |rest| format!(r"HKU\{}{rest}", sid_of(self.world, &self.actor.account));
        let key = key.strip_prefix("HKCU").map_or_else(|| key.to_owned(), own_hive);
        self.observe(Part::Own, Activity::Registry { process: &process, change, key: &key, value: &value });
        Ok(())
    }

    pub(super) fn reach_into(&mut self, action: &Action, name: &str) -> Played<()> {
        self.require_windows()?;
        let (source, target) = (self.acting_process(action)?, self.resident(name));
        if action.verb == Verb::Inject {
            self.observe(Part::Own, Activity::Inject { source: &source, target: &target });
            self.output.tokens.push(target.guid.clone());
            self.actor.seat.passing.retain(|process| process.guid != target.guid);
            self.actor.seat.last = Some(target);
            self.keep_last();
        } else {
            let (rights, through) =
                (&self.option_or(action, "rights", "0x1000")?, &self.option_or(action, "through", "KERNELBASE.dll")?);
            self.observe(Part::Own, Activity::Access { source: &source, target: &target, rights, through });
        }
        Ok(())
    }

    pub(super) fn load(&mut self, action: &Action, path: &str) -> Played<()> {
        self.require_windows()?;
        let (process, signer) = (self.acting_process(action)?, self.option(action, "signer")?);
        self.observe(Part::Own, Activity::Load { process: &process, path, signer: signer.as_deref() });
        Ok(())
    }

    pub(super) fn open_pipe(&mut self, action: &Action, name: &str) -> Played<()> {
        self.require_windows()?;
        let process = self.acting_process(action)?;
        self.observe(Part::Own, Activity::Pipe { process: &process, name, is_client: action.says("end", "client") });
        Ok(())
    }

    pub(super) fn run_script(&mut self, action: &Action, text: &str) -> Played<()> {
        self.require_windows()?;
        let (process, path) = (self.acting_process(action)?, self.option_or(action, "path", "")?);
        self.observe(Part::Own, Activity::Script { process: &process, text, path: &path });
        Ok(())
    }

    pub(super) fn detect(&mut self, action: &Action, title: &str) -> Played<()> {
        let (process, file) = (self.acting_process(action)?, self.option(action, "file")?);
        let detection = Detection {
            process: &process,
            title,
            severity: &self.option_or(action, "severity", "medium")?,
            category: &self.option_or(action, "category", "SuspiciousActivity")?,
            file: file.as_deref(),
            threat: &self.option_or(action, "threat", "")?,
            action: &self.option_or(action, "action", "detected")?,
        };
        self.observe(Part::Own, Activity::Detection(&detection));
        Ok(())
    }

    /// Any other Security event, whose fields are the options that start with a capital. `by` names the host that logs it.
    pub(super) fn record(&mut self, action: &Action, id: &str) -> Played<()> {
        let mut given = Vec::new();
        for (name, template) in action.options.iter().filter(|(name, _)| name.starts_with(char::is_uppercase)) {
            given.push((name.as_str(), self.fill(template)?));
        }
        let given = Vec::from_iter(given.iter().map(|(name, value)| (*name, value.as_str())));
        let (id, client, account) = (id.parse().unwrap_or_default(), self.actor.host, self.actor.account.clone());
        let logger = self.option(action, "by")?.and_then(|name| self.world.host(&name)).unwrap_or(client);
        (self.output.on_host, self.output.as_account) = (true, true);
        self.on_host(logger, |this| {
            this.require_windows()?;
            let logon = match logger.name == client.name {
                _ if has_no_subject(id) => 0,
                true => this.logon().id,
                false => this.network_logon(client).id,
            };
            let process = this.actor.seat.last.clone().or_else(|| this.standing().process("lsass.exe", None));
            let (account, process, client) = (account.as_str(), process.as_deref(), client.address.as_str());
            this.observe(Part::Own, Activity::Audited(&Audited { id, account, logon, process, client, given: &given }));
            Ok(())
        })
    }
}
