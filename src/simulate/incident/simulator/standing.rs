//! What stands on a host: its boot, its system's processes, and its owner's session of the day.
//!
//! All of it follows from the company, the host and the day. So the company's logs record it once, and a case names the
//! same ids without having seen those logs.

use std::cell::Cell;
use std::rc::Rc;

use super::activity::{Activity, Logon, LogonKind, NO_SESSION, Part, Process, SYSTEM_LOGON};
use super::{FirstActor, Simulator};
use crate::simulate::incident::library::program::{Program, Programs, Starts};
use crate::simulate::incident::truth::{AccountRole, Event, Host};
use crate::simulate::incident::world::{HOUR, MINUTE, SECOND, World};

/// With fewer events than this a company's logs would hold little but programs starting, so only `ESSENTIAL` ones stand.
const SMALL_COMPANY: u64 = 50_000;
const ESSENTIAL: [&str; 10] = [
    "smss.exe",
    "wininit.exe",
    "services.exe",
    "lsass.exe",
    "winlogon.exe",
    "userinit.exe",
    "explorer.exe",
    "systemd",
    "sshd",
    "cron",
];
const FIRST_PROCESSES: [&str; 2] = ["smss.exe", "systemd"];
/// Programs that name each other as parents are followed no further.
pub(super) const MOST_ANCESTORS: usize = 8;
/// With seven digits, a search for a process id finds little else.
const LEAST_LINUX_PID: i64 = 1_000_000;
const PID_MAX: i64 = 4_194_304;
/// Between two programs that start by themselves, in milliseconds.
const BETWEEN_STARTS: i64 = 400;
/// No two processes of one run start closer together, in milliseconds.
pub(super) const PID_INTERVAL: i64 = 25;

#[derive(Clone, Copy)]
pub(super) struct Standing<'a> {
    pub(super) world: &'a World,
    pub(super) programs: &'a Programs,
    pub(super) host: &'a Host,
}

impl Standing<'_> {
    fn machine(self) -> u64 {
        self.world.mark("machine", &self.host.name) as u64
    }

    /// In the evening before the logs' first day.
    fn boot(self) -> i64 {
        self.world.local_time(self.world.calendar.history.start, -3) + (self.machine() >> 8) as i64 % (2 * HOUR)
    }

    /// The logon of an account that is there from boot.
    pub(super) fn built_in_logon(self, account: &str) -> Option<Rc<Logon>> {
        let (id, integrity) = match account {
            "system" => (SYSTEM_LOGON, "System"),
            "root" | "www-data" => (NO_SESSION, ""),
            _ => return None,
        };
        let (account, integrity) = (account.to_owned(), integrity.to_owned());
        Some(Rc::new(Logon { id, kind: LogonKind::Service, account, integrity, started: self.boot(), stands: false }))
    }

    /// Both systems count their sessions up from boot.
    pub(super) fn logon(self, account: &str, kind: LogonKind, started: i64) -> Logon {
        let uptime = (started - self.boot()).abs();
        let is_privileged = matches!(self.world.role_of(account), Some(AccountRole::Admin | AccountRole::Service));
        let windows_id = 0x10_0000 + uptime / (3 + (self.machine() >> 48) as i64 % 20);
        let (id, integrity) = match self.host.role.is_linux() {
            true => (1000 + uptime / (2 * SECOND), ""),
            false if is_privileged || account == "apppool" => (windows_id, "High"),
            false => (windows_id, "Medium"),
        };
        Logon { id, kind, account: account.to_owned(), integrity: integrity.to_owned(), started, stands: false }
    }

    /// The owner's last logon before `now`. People lock their screens at night, so it lasts until their next.
    pub(super) fn session(self, account: &str, now: i64) -> Option<Rc<Logon>> {
        self.world.owner_of(&self.host.name).filter(|owner| owner.name == account)?;
        let started = arrival(self.world, account, now)? - MINUTE;
        Some(Rc::new(Logon { stands: true, ..self.logon(account, LogonKind::Console, started) }))
    }

    /// Windows puts the machine and the start time in the GUID of a process or a logon.
    pub(super) fn guid(self, started: i64, tail: u64) -> String {
        let (machine, seconds) = (self.machine() as u32, started / SECOND);
        let (low, high, tail) = (seconds & 0xffff, seconds >> 16 & 0xffff, tail.swap_bytes());
        format!("{{{machine:08x}-{low:04x}-{high:04x}-{:04x}-{:012x}}}", tail >> 48, tail << 16 >> 16)
    }

    /// The GUID and id of a process. Linux has no GUIDs, and counts its ids up.
    ///
    /// Windows counts processes from boot in their GUIDs. Steps are played apart, so the count follows the clock, and `turn`
    /// sets apart those that start in one second.
    pub(super) fn identify(self, started: i64, turn: u64, pid: i64) -> (String, i64) {
        let machine = self.machine();
        if self.host.role.is_linux() {
            let count = i64::from(machine as u32) + started / PID_INTERVAL;
            return (String::new(), LEAST_LINUX_PID + count % (PID_MAX - LEAST_LINUX_PID));
        }
        let (boots, uptime) = (2 + (machine >> 32) % 14, (started / SECOND - self.boot() / SECOND).unsigned_abs());
        let seconds_a_process = 12 + (machine >> 40) % 110;
        (self.guid(started, boots << 48 | (10 + uptime / seconds_a_process + turn)), pid)
    }

    fn stands(self, name: &str, program: &Program) -> bool {
        program.command.starts_with('/') == self.host.role.is_linux()
            && (program.on.is_empty() || program.on.contains(&self.host.role))
            && (self.world.events >= SMALL_COMPANY || ESSENTIAL.contains(&name))
            && program.needs.as_ref().is_none_or(|software| self.has(software))
    }

    /// The agents that every workstation has are on the servers too.
    fn has(self, software: &str) -> bool {
        let is_on = |host| self.world.offers(host, software);
        self.world.common_software.iter().any(|common| common.eq_ignore_ascii_case(software))
            || self.world.host_number(&self.host.name).is_some_and(is_on)
    }

    /// A program that runs from boot, or from the start of a standing `session`.
    pub(super) fn process(self, name: &str, session: Option<&Rc<Logon>>) -> Option<Rc<Process>> {
        self.descendant(name, session.filter(|session| session.stands), 0)
    }

    fn descendant(self, name: &str, session: Option<&Rc<Logon>>, depth: usize) -> Option<Rc<Process>> {
        let program = self.programs.get(name).filter(|program| depth < MOST_ANCESTORS && self.stands(name, program))?;
        let (is_linux, starts) = (self.host.role.is_linux(), program.starts?);
        let (logon, usual_parent, session) = match starts {
            Starts::Boot => {
                let (account, parent) = if is_linux { ("root", "systemd") } else { ("system", "services.exe") };
                (self.built_in_logon(program.account.as_deref().unwrap_or(account))?, parent, None)
            }
            Starts::Logon => (Rc::clone(session?), "explorer.exe", session),
        };
        let parent = match FIRST_PROCESSES.contains(&name) {
            true => None,
            false => Some(self.descendant(program.parent.as_deref().unwrap_or(usual_parent), session, depth + 1)?),
        };
        let bits = (self.world.mark(&self.host.name, name) as u64) ^ (logon.started as u64).wrapping_mul(0x9e37_79b9);
        let after = parent.as_ref().map_or(0, |parent| parent.started).max(logon.started);
        let in_turn = logon.started + if parent.is_some() { program.rank as i64 * BETWEEN_STARTS } else { 0 };
        let started = in_turn.max(after + 200) + (bits >> 40) as i64 % BETWEEN_STARTS;
        // Each host has other drivers and services, which start between these.
        let (first_pid, spread) = (if starts == Starts::Boot { 110 } else { 900 }, 8 + (self.machine() >> 56) % 24);
        let pid = 4 * (first_pid + spread * program.rank + bits % spread) as i64;
        let (guid, pid) = self.identify(started, program.rank * spread / 8, pid);
        Some(Rc::new(Process {
            guid,
            pid: if name == "systemd" { 1 } else { pid },
            image: program.image().to_owned(),
            command: program.command.clone(),
            folder: if is_linux { "/" } else { r"C:\Windows\system32\" }.to_owned(),
            original: None,
            build: None,
            account: logon.account.clone(),
            logon,
            parent,
            started,
            busy_until: Cell::new(started),
        }))
    }
}

/// When a person last started work before `now`, within the days of the logs.
pub(super) fn arrival(world: &World, account: &str, now: i64) -> Option<i64> {
    let days = world.calendar.history.start..=world.day_of(now).min(world.calendar.last());
    days.rev()
        .filter_map(|day| world.shift(account, day))
        .map(|shift| shift.start)
        .find(|start| *start < now + 5 * SECOND)
}

impl<'a> Simulator<'a> {
    pub(super) fn standing(&self) -> Standing<'a> {
        Standing { world: self.world, programs: self.programs, host: self.actor.host }
    }

    /// The events of what comes to stand on a host on a day. The company's logs need them for every host and day.
    pub(in crate::simulate::incident) fn stand(&mut self, host: &'a Host, day: i64) -> Vec<Event> {
        let world = self.world;
        let owner = world.owner_of(&host.name).map_or("system", |owner| &owner.name);
        self.open(FirstActor { host, account: owner, reason: "" });
        self.cut();
        let standing = self.standing();
        if day == world.calendar.history.start {
            if let Some(system) = standing.built_in_logon("system").filter(|_| !self.is_linux()) {
                self.now = system.started;
                self.see(Part::Incidental, Activity::Boot(&system));
            }
            self.log_standing(Starts::Boot, None);
        }
        if let Some(shift) = world.shift(owner, day)
            && let Some(session) = standing.session(owner, shift.start)
        {
            self.now = session.started;
            self.log_logon(Part::Incidental, &session, None, None, "Negotiate");
            self.log_standing(Starts::Logon, Some(&session));
            self.now = shift.start - 10 * SECOND;
            self.log_standing_sign_in(shift.start);
        }
        self.cut().incidental
    }

    fn log_standing(&mut self, starts: Starts, session: Option<&Rc<Logon>>) {
        let (standing, programs) = (self.standing(), self.programs);
        let names = programs.iter().filter(|(_, program)| program.starts == Some(starts));
        for process in names.filter_map(|(name, _)| standing.process(name, session)) {
            self.now = process.started;
            self.see(Part::Incidental, Activity::Start(&process));
        }
    }
}
