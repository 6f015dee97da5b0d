//! What happens on a host: Sysmon and Security events on Windows, and audit records on Linux.

use std::rc::Rc;

use super::logon::{Logon, NO_SESSION};
use super::row::Cell;
use super::{Simulator, note};
use crate::simulate::incident::library::action::{Action, Carrier, Verb};
use crate::simulate::incident::truth::Table;
use crate::simulate::incident::world::{DAY, SECOND};
use crate::simulate::incident::{Fault, Played};

/// This Security event names the client as its target, and has no subject.
const KERBEROS_TICKET: i64 = 4769;
const PID_MAX: i64 = 4_194_304;

pub(super) struct Process {
    pub(super) guid: String,
    pub(super) pid: i64,
    pub(super) parent_pid: i64,
    pub(super) parent_image: String,
    pub(super) image: String,
    command: String,
}

pub(super) fn file_name(path: &str) -> &str {
    let folder = path.bytes().rposition(|byte| byte == b'\\' || byte == b'/');
    folder.map_or(path, |at| &path[at + 1..])
}

fn first_word(command: &str) -> &str {
    let (text, end) = command.strip_prefix('"').map_or((command, ' '), |quoted| (quoted, '"'));
    text.split(end).next().unwrap_or_default()
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum FileOperation {
    Create,
    Modify,
    Read,
    Delete,
}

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

    fn image_of(&self, command: &str) -> String {
        let word = first_word(command);
        match self.programs.get(word) {
            Some(known) => first_word(known).to_owned(),
            None if file_name(word) != word => word.to_owned(),
            None if self.is_linux() => format!("/usr/bin/{word}"),
            None => format!(r"C:\Windows\System32\{}.exe", word.trim_end_matches(".exe")),
        }
    }

    /// Windows puts the machine and the start time in a process's GUID, and Linux counts its ids up.
    pub(super) fn identify(&self, started: i64, bits: u64) -> (String, i64) {
        let (machine, seconds) = (self.world.mark("machine", &self.actor.host.name), started / SECOND);
        if self.is_linux() {
            return (String::new(), 100_000 + (i64::from(machine as u32) + started / 100) % (PID_MAX - 100_000));
        }
        let (low, high, serial, boot) = (seconds & 0xffff, seconds >> 16, bits & 0xffff, 1 + (machine >> 32) % 60);
        let guid = format!("{{{:08x}-{low:04x}-{high:04x}-{serial:04x}-00000000{boot:02x}00}}", machine as u32);
        (guid, 4 * (150 + (bits >> 16) % 4000) as i64)
    }

    /// A process that has been running since before the logs begin.
    pub(super) fn resident(&self, name: &str) -> Rc<Process> {
        let bits = self.world.mark(&self.actor.host.name, name) as u64;
        let (guid, pid) = self.identify(self.world.monday - DAY - (bits >> 32) as i64 % DAY, bits);
        let image = self.image_of(name);
        let command = self.programs.get(name).unwrap_or(&image).clone();
        let parent_image = "/usr/lib/systemd/systemd".to_owned();
        Rc::new(Process { guid, pid, parent_pid: 1, parent_image, image, command })
    }

    pub(super) fn shell(&self) -> Rc<Process> {
        self.actor.shell.clone().unwrap_or_else(|| self.resident(if self.is_linux() { "bash" } else { "explorer.exe" }))
    }

    /// The process that does an action: the one named by `by`, or else the step's last, or else the shell.
    pub(super) fn acting_process(&mut self, action: &Action) -> Played<Rc<Process>> {
        let starts = matches!(action.verb, Verb::Run | Verb::Start);
        let process = match self.option(action, "by")?.as_deref() {
            None if starts => self.shell(),
            None | Some("last") => self.actor.last.clone().unwrap_or_else(|| self.shell()),
            Some(name) => self.resident(name),
        };
        (self.output.on_host, self.output.as_account) = (true, true);
        Ok(process)
    }

    pub(super) fn sysmon(&mut self, id: i64, fields: &str) {
        let head = row!("EventID": id, "Computer": self.actor.host.name);
        self.emit(Table::Sysmon, &(head + fields));
    }

    /// A Sysmon event about something that `process` did.
    pub(super) fn sysmon_by(&mut self, id: i64, process: &Process, fields: &str) {
        let by =
            row!("ProcessGuid": process.guid, "ProcessId": process.pid, "Image": process.image, "User": self.user());
        self.sysmon(id, &(by + fields));
    }

    fn security(&mut self, id: i64, fields: &str) {
        let logon = self.logon();
        let (domain, name) = self.windows_name();
        if id == KERBEROS_TICKET {
            let head = row!("EventID": id, "Computer": self.actor.host.name, "TargetUserName": name, "TargetDomainName": domain);
            return self.emit(Table::Security, &(head + fields));
        }
        let head = row!(
            "EventID": id, "Computer": self.actor.host.name, "SubjectUserSid": self.sid(), "SubjectUserName": name,
            "SubjectDomainName": domain, "SubjectLogonId": format!("{:#x}", logon.id),
        );
        self.emit(Table::Security, &(head + fields));
    }

    /// The records of one system call, joined into one line, with names in place of user ids.
    pub(super) fn syscall(&mut self, call: &str, process: &Process, fields: &str) {
        let logon = self.logon();
        let head = row!(
            "node": self.actor.host.name, "type": "SYSCALL", "syscall": call, "success": "yes", "ppid": process.parent_pid,
            "pid": process.pid, "auid": (if logon.id == NO_SESSION { "unset" } else { logon.account.as_str() }),
            "uid": self.actor.account, "ses": logon.id, "comm": file_name(&process.image), "exe": process.image,
            "parent_exe": process.parent_image, "proctitle": process.command,
        );
        self.emit(Table::Auditd, &(head + fields));
    }

    pub(super) fn run(&mut self, action: &Action, command: String) -> Played<()> {
        let parent = self.acting_process(action)?;
        if let Some(integrity) = self.option(action, "integrity")? {
            self.actor.logon = Some(Logon { integrity, ..self.logon() });
        }
        let image = self.option(action, "image")?.unwrap_or_else(|| self.image_of(&command));
        let original = self.option(action, "original")?;
        self.spawn(&parent, image, command, original.as_deref());
        if action.verb == Verb::Start {
            self.keep_last();
        }
        Ok(())
    }

    fn keep_last(&mut self) {
        self.actor.shell = self.actor.last.clone();
        self.output.fresh.push(Carrier::Shell);
    }

    pub(super) fn open_shell(&mut self, plain: bool) {
        let parent = self.shell();
        let command = match (self.is_linux(), plain || file_name(&parent.image) != "cmd.exe") {
            (true, _) if plain => "bash",
            (true, _) => *self.structure.pick(&["bash", "bash -i", "bash -l", "sh"]),
            (false, true) => "cmd.exe",
            (false, false) => {
                *self.structure.pick(&["powershell.exe", "powershell.exe -NoProfile", "powershell.exe -NoLogo"])
            }
        };
        self.spawn(&parent, self.image_of(command), command.to_owned(), None);
        self.keep_last();
    }

    fn spawn(&mut self, parent: &Process, image: String, command: String, original: Option<&str>) {
        let bits = self.surface.bits();
        let (guid, pid) = self.identify(self.now, bits);
        let process = Process { guid, pid, parent_pid: parent.pid, parent_image: parent.image.clone(), image, command };
        let name = file_name(&process.image);
        if self.is_linux() {
            self.syscall("execve", &process, &row!("key": "exec"));
            self.output.tokens.push(pid.to_string());
        } else {
            let (logon, original) = (self.logon(), original.unwrap_or(name));
            let hash =
                format!("SHA256={:032X}{:032X}", self.world.mark("hash", original), self.world.mark("sum", original));
            let fields = row!(
                "OriginalFileName": original, "CommandLine": process.command, "LogonId": format!("{:#x}", logon.id),
                "IntegrityLevel": logon.integrity, "Hashes": hash, "ParentProcessGuid": parent.guid,
                "ParentProcessId": parent.pid, "ParentImage": parent.image, "ParentCommandLine": parent.command,
            );
            self.sysmon_by(1, &process, &fields);
            self.output.tokens.push(process.guid.clone());
        }
        let started = [self.user(), file_name(&parent.image).to_owned(), name.to_owned()];
        note(&mut self.output.facts.execution, started);
        note(&mut self.output.facts.commands, process.command.clone());
        self.actor.last = Some(Rc::new(process));
    }

    pub(super) fn touch(&mut self, action: &Action, how: FileOperation, path: String) -> Played<()> {
        let process = self.acting_process(action)?;
        let (operation, call, kind) = match how {
            FileOperation::Create => ("create", "openat", "CREATE"),
            FileOperation::Modify => ("modify", "openat", "NORMAL"),
            FileOperation::Read => ("read", "openat", "NORMAL"),
            FileOperation::Delete => ("delete", "unlinkat", "DELETE"),
        };
        match how {
            _ if self.is_linux() => {
                self.syscall(call, &process, &row!("key": format!("file_{operation}"), "name": path, "nametype": kind));
            }
            FileOperation::Create => self.sysmon_by(11, &process, &row!("TargetFilename": path)),
            FileOperation::Delete => self.sysmon_by(26, &process, &row!("TargetFilename": path)),
            FileOperation::Read | FileOperation::Modify => {
                let (access, mask) =
                    if how == FileOperation::Read { ("ReadData", "0x1") } else { ("WriteData", "0x2") };
                let fields = row!(
                    "ObjectType": "File", "ObjectName": path, "AccessList": access, "AccessMask": mask,
                    "ProcessId": format!("{:#x}", process.pid), "ProcessName": process.image,
                );
                self.security(4663, &fields);
            }
        }
        note(&mut self.output.facts.files, [operation.to_owned(), path]);
        Ok(())
    }

    fn require_windows(&self) -> Played<()> {
        let fault = || Fault::new("a Windows event falls on a Linux host", "move to a Windows host first");
        if self.is_linux() { Err(fault()) } else { Ok(()) }
    }

    pub(super) fn set_registry(&mut self, action: &Action, key: &str) -> Played<()> {
        self.require_windows()?;
        let (process, value) = (self.acting_process(action)?, self.option_or(action, "value", "(Empty)")?);
        let key = key.strip_prefix("HKCU").map_or_else(|| key.to_owned(), |rest| format!(r"HKU\{}{rest}", self.sid()));
        self.sysmon_by(13, &process, &row!("EventType": "SetValue", "TargetObject": key, "Details": value));
        Ok(())
    }

    pub(super) fn reach_into(&mut self, action: &Action, name: &str) -> Played<()> {
        self.require_windows()?;
        let (source, target) = (self.acting_process(action)?, self.resident(name));
        let both = row!(
            "SourceProcessGuid": source.guid, "SourceProcessId": source.pid, "SourceImage": source.image,
            "TargetProcessGuid": target.guid, "TargetProcessId": target.pid, "TargetImage": target.image,
            "SourceUser": self.user(),
        );
        if action.verb == Verb::Inject {
            let start = format!("0x{:016X}", self.surface.bits() >> 23 << 4);
            self.sysmon(8, &(both + &row!("StartAddress": start)));
            self.output.tokens.push(target.guid.clone());
            self.actor.last = Some(target);
            self.keep_last();
        } else {
            let (rights, module) =
                (self.option_or(action, "rights", "0x1000")?, self.option_or(action, "through", "KERNELBASE.dll")?);
            let trace =
                format!(r"C:\Windows\SYSTEM32\ntdll.dll+9d4c4|C:\Windows\System32\{module}+{}", self.surface.hex(5));
            self.sysmon(10, &(both + &row!("GrantedAccess": rights, "CallTrace": trace)));
        }
        Ok(())
    }

    /// Any other Security event, whose fields are the options that start with a capital. `by` names the host that logs it.
    pub(super) fn record(&mut self, action: &Action, id: &str) -> Played<()> {
        let mut fields = String::new();
        for (name, template) in action.options.iter().filter(|(name, _)| name.starts_with(char::is_uppercase)) {
            fields += &format!(",{}:{}", name.cell(), self.fill(template)?.cell());
        }
        let (host, logon) = (self.actor.host, self.actor.logon.clone());
        if let Some(logger) = self.option(action, "by")?.and_then(|name| self.world.host(&name)) {
            (self.actor.host, self.actor.logon) = (logger, None);
        }
        self.require_windows()?;
        self.security(id.parse().unwrap_or_default(), &fields);
        (self.actor.host, self.actor.logon, self.output.on_host, self.output.as_account) = (host, logon, true, true);
        Ok(())
    }
}
