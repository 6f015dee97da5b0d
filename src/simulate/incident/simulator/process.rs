//! Processes: finding or starting the one that acts, what comes with a start, and their ends.

use std::cell::Cell;
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::activity::{Activity, Logon, LogonKind, Part, Process};
use super::standing::MOST_ANCESTORS;
use super::{Simulator, note};
use crate::simulate::incident::library::action::{Action, Carrier, Verb};
use crate::simulate::incident::library::program::Starts;
use crate::simulate::incident::world::SECOND;
use crate::simulate::incident::{Fault, Played};

const CONSOLES: [&str; 2] = ["cmd.exe", "powershell.exe"];

/// A process that is about to start.
#[derive(Default)]
struct Launch {
    command: String,
    image: Option<String>,
    original: Option<String>,
    build: Option<String>,
    folder: Option<String>,
    /// Whom it runs as, if not as the actor.
    account: Option<String>,
}

impl Launch {
    fn of(command: &str) -> Self {
        Self { command: command.to_owned(), ..Self::default() }
    }
}

impl Simulator<'_> {
    /// The process of a program that is taken to be running. If it is not, it starts now.
    pub(super) fn resident(&mut self, name: &str) -> Rc<Process> {
        self.resident_below(name, 0)
    }

    fn resident_below(&mut self, name: &str, depth: usize) -> Rc<Process> {
        let program = self.programs.get(name);
        let starts = program.and_then(|program| program.starts);
        let session = (starts == Some(Starts::Logon)).then(|| self.logon());
        if let Some(process) = self.standing().process(name, session.as_ref()) {
            return process;
        }
        let image = self.programs.image_of(name, self.is_linux());
        let command = program.map_or(&image, |program| &program.command).clone();
        let seat = &self.actor.seat;
        let mut opened = seat.opened.iter().filter(|process| process.command == command);
        let of_this_step =
            || seat.passing.iter().rfind(|process| process.image == image && starts != Some(Starts::Boot));
        if let Some(process) = opened.next().or_else(of_this_step) {
            return Rc::clone(process);
        }
        let (services, system) = if self.is_linux() { ("systemd", "root") } else { ("services.exe", "system") };
        let account = program.and_then(|program| program.account.as_deref());
        let account = account.or((starts == Some(Starts::Boot)).then_some(system));
        let parent = match program.and_then(|program| program.parent.as_deref()) {
            _ if depth == MOST_ANCESTORS => services,
            Some(parent) => parent,
            None if account.is_none() && !self.is_linux() && self.logon().has_desktop() => "explorer.exe",
            None => services,
        };
        let parent = match self.standing().process(parent, None) {
            Some(standing) => Some(standing),
            None => (depth < MOST_ANCESTORS).then(|| self.resident_below(parent, depth + 1)),
        };
        let launch = Launch { image: Some(image), account: account.map(str::to_owned), ..Launch::of(&command) };
        let process = self.start(Part::Incidental, parent, launch);
        self.actor.seat.opened.push(Rc::clone(&process));
        process
    }

    /// The parent of the next command. If no step has started one, it is what the actor's kind of logon gives.
    pub(super) fn shell(&mut self) -> Rc<Process> {
        if let Some(shell) = self.actor.seat.shells.last() {
            return Rc::clone(shell);
        }
        let logon = self.logon();
        let shell = match (self.is_linux(), logon.kind) {
            (true, LogonKind::Batch | LogonKind::Service) => self.open_under("cron", "bash"),
            (true, _) => self.open_under("sshd", "bash"),
            _ if logon.has_desktop() => self.resident("explorer.exe"),
            _ if self.actor.account == "apppool" => self.resident("w3wp.exe"),
            (false, LogonKind::Network) => self.resident("wsmprovhost.exe"),
            (false, _) => self.open_under("scheduler", "cmd.exe"),
        };
        self.actor.seat.shells.push(Rc::clone(&shell));
        shell
    }

    fn open_under(&mut self, parent: &str, command: &str) -> Rc<Process> {
        let parent = self.resident(parent);
        self.start(Part::Incidental, Some(parent), Launch::of(command))
    }

    /// The process that does an action: the one named by `by`, or else the step's last, or else the shell.
    pub(super) fn acting_process(&mut self, action: &Action) -> Played<Rc<Process>> {
        let starts = matches!(action.verb, Verb::Run | Verb::Start);
        let process = match self.option(action, "by")?.as_deref() {
            None if starts => self.shell(),
            None | Some("last") => self.actor.seat.last.clone().unwrap_or_else(|| self.shell()),
            Some(name) => self.resident(name),
        };
        process.keep_busy(self.now.max(self.due) + 500);
        self.output.on_host = true;
        self.output.as_account |= starts || process.account == self.actor.account;
        Ok(process)
    }

    pub(super) fn run(&mut self, action: &Action, command: String) -> Played<()> {
        let parent = self.acting_process(action)?;
        if let Some(integrity) = self.option(action, "integrity")? {
            self.actor.seat.logon = Some(Rc::new(Logon { integrity, ..Logon::clone(&self.logon()) }));
        }
        let launch = Launch {
            command,
            image: self.option(action, "image")?,
            original: self.option(action, "original")?,
            build: self.option(action, "build")?,
            folder: self.option(action, "folder")?,
            account: None,
        };
        let process = self.start_own(parent, launch);
        if action.verb == Verb::Start {
            self.keep_last();
        } else {
            self.actor.seat.passing.push(process);
        }
        Ok(())
    }

    pub(super) fn keep_last(&mut self) {
        self.actor.seat.shells.extend(self.actor.seat.last.clone());
        self.output.fresh.push(Carrier::Shell);
    }

    pub(super) fn open_shell(&mut self, plain: bool) {
        let parent = self.shell();
        let command = match (self.is_linux(), plain || parent.name() != "cmd.exe") {
            (true, _) if plain => "bash",
            (true, _) => *self.structure.pick(&["bash", "bash -i", "bash -l", "sh"]),
            (false, true) => "cmd.exe",
            (false, false) => {
                *self.structure.pick(&["powershell.exe", "powershell.exe -NoProfile", "powershell.exe -NoLogo"])
            }
        };
        self.start_own(parent, Launch::of(command));
        self.keep_last();
    }

    /// Ends the shell that a step started last.
    pub(super) fn stop_shell(&mut self) -> Played<()> {
        let (standing, seat) = (self.standing(), &mut self.actor.seat);
        let is_a_step_s = |shell: &mut Rc<Process>| {
            let program = standing.programs.of_file(&shell.image);
            program.is_none_or(|program| program.starts.is_none())
        };
        let fault = || Fault::new("there is no shell to stop", "put a `start` before `stop`");
        let shell = seat.shells.pop_if(is_a_step_s).ok_or_else(fault)?;
        seat.last = None;
        seat.opened.retain(|process| !Rc::ptr_eq(process, &shell));
        self.now = self.now.max(shell.busy_until.get());
        self.observe(Part::Own, Activity::End(&shell));
        (self.output.on_host, self.output.as_account) = (true, true);
        Ok(())
    }

    fn start_own(&mut self, parent: Rc<Process>, launch: Launch) -> Rc<Process> {
        let parent_name = parent.name().to_owned();
        let process = self.start(Part::Own, Some(parent), launch);
        self.output.tokens.push(if self.is_linux() { process.pid.to_string() } else { process.guid.clone() });
        let started = [self.user(), parent_name, process.name().to_owned()];
        note(&mut self.output.facts.execution, started);
        note(&mut self.output.facts.commands, process.command.clone());
        self.actor.seat.last = Some(Rc::clone(&process));
        process
    }

    fn start(&mut self, part: Part, parent: Option<Rc<Process>>, mut launch: Launch) -> Rc<Process> {
        let account = launch.account.take().unwrap_or_else(|| self.actor.account.clone());
        let logon = if account == self.actor.account { self.logon() } else { self.service_logon(&account) };
        self.advance(part);
        let (programs, pid) = (self.programs, 4 * self.surface.between(700, 3800));
        let (guid, pid) = self.standing().identify(self.now, (self.now % SECOND) as u64, pid);
        let inherited = parent.as_ref().filter(|parent| parent.logon.id == logon.id && parent.name() != "explorer.exe");
        let folder =
            launch.folder.take().or_else(|| Some(inherited?.folder.clone())).unwrap_or_else(|| match logon.kind {
                _ if self.is_linux() => self.home(),
                _ if logon.has_desktop() => self.home() + "\\",
                _ => r"C:\Windows\system32\".to_owned(),
            });
        parent.iter().for_each(|parent| parent.keep_busy(self.now));
        let image = launch.image.take().unwrap_or_else(|| programs.image_of(&launch.command, self.is_linux()));
        let (Launch { command, original, build, .. }, started, busy_until) = (launch, self.now, Cell::new(self.now));
        let process = Rc::new(Process {
            guid,
            pid,
            image,
            command,
            folder,
            original,
            build,
            account,
            logon,
            parent,
            started,
            busy_until,
        });
        self.see(part, Activity::Start(&process));
        if !self.is_linux() {
            self.start_up(&process);
        }
        process
    }

    /// What a Windows program does as it starts, whatever it is started for.
    fn start_up(&mut self, process: &Rc<Process>) {
        let is_console = |process: &Process| CONSOLES.contains(&process.name());
        if is_console(process) && !process.parent.as_deref().is_some_and(is_console) {
            let host = Launch {
                image: Some(r"C:\Windows\System32\conhost.exe".to_owned()),
                account: Some(process.account.clone()),
                ..Launch::of(r"\??\C:\Windows\system32\conhost.exe 0xffffffff -ForceV1")
            };
            let console = self.start(Part::Incidental, Some(Rc::clone(process)), host);
            self.actor.seat.consoles.push(console);
        }
        let programs = self.programs;
        for path in programs.of_file(&process.image).iter().flat_map(|program| &program.loads) {
            self.observe(Part::Incidental, Activity::Load { process, path, signer: None });
        }
        if process.name() == "powershell.exe" {
            // It names its pipe by its start, in tenths of a microsecond since 1601.
            let ticks = (process.started + 11_644_473_600_000) * 10_000 + self.surface.between(0, 9999);
            let name = format!(r"\PSHost.{ticks}.{}.DefaultAppDomain.powershell", process.pid);
            self.observe(Part::Incidental, Activity::Pipe { process, name: &name, is_client: false });
            if let Some(text) = script_in(&process.command) {
                self.observe(Part::Incidental, Activity::Script { process, text: &text, path: "" });
            }
        }
        process.keep_busy(self.now);
    }

    /// Ends what this step ran on this host, children before their parents.
    pub(super) fn end_passing(&mut self) {
        let (now, consoles) = (self.now, std::mem::take(&mut self.actor.seat.consoles));
        while let Some(process) = self.actor.seat.passing.pop() {
            let program = self.programs.of_file(&process.image);
            if program.is_some_and(|program| program.stays) {
                self.actor.seat.opened.push(process);
                continue;
            }
            self.now = process.busy_until.get() + self.surface.between(15, 700);
            if program.is_some_and(|program| program.lingers) {
                self.now = self.now.max(process.started + self.surface.between(5 * SECOND, 40 * SECOND));
            }
            process.parent.iter().for_each(|parent| parent.keep_busy(self.now));
            self.see(Part::Incidental, Activity::End(&process));
            let is_its = |console: &&Rc<Process>| console.parent.as_ref().is_some_and(|it| Rc::ptr_eq(it, &process));
            if let Some(console) = consoles.iter().find(is_its) {
                self.observe(Part::Incidental, Activity::End(console));
            }
        }
        self.now = now;
    }
}

/// The script on a command line of PowerShell, which takes any start of an option's name.
fn script_in(command: &str) -> Option<String> {
    let is_option = |word: &str, name: &str| word.len() > 1 && name.starts_with(&word.to_lowercase());
    let mut rest = command;
    while let Some((word, after)) = rest.split_once(' ') {
        if is_option(word, "-command") {
            return Some(after.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(after).to_owned());
        }
        if is_option(word, "-encodedcommand") {
            let bytes = BASE64_STANDARD.decode(after.split(' ').next()?).ok()?;
            return String::from_utf16(&Vec::from_iter(bytes.as_chunks().0.iter().copied().map(u16::from_le_bytes)))
                .ok();
        }
        rest = after;
    }
    None
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_script_is_read_off_the_command_line() {
        for (command, script) in [
            ("powershell.exe -Nop -enc ZABpAHIA", Some("dir")),
            ("powershell.exe -ExecutionPolicy Bypass -Command \"Get-Date -Format o\"", Some("Get-Date -Format o")),
            ("powershell.exe -c dir", Some("dir")),
            ("powershell.exe -File a.ps1", None),
            ("powershell.exe -EncodedCommand ???", None),
        ] {
            assert_eq!(super::script_in(command).as_deref(), script, "{command}");
        }
    }
}
