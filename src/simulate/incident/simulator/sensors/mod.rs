//! The sensors, each of which logs its own part of an activity, by its own clock and in its own words.

mod auditd;
mod aws;
mod city;
mod desk;
mod entra;
mod office;
mod okta;
mod security;
mod stack;
mod sysmon;
mod web;
mod zeek;

use super::StepOutput;
use super::activity::{Activity, Connection, FileOperation, Lookup, Part};
use super::standing::Standing;
use crate::base::rng::SeededRng;
use crate::simulate::incident::organisation::IdentityProvider;
use crate::simulate::incident::table::Line;
use crate::simulate::incident::truth::{Host, Table};
use crate::simulate::incident::world::World;
pub(super) use entra::app_id;
pub(super) use security::has_no_subject;
pub(crate) use security::in_words;

/// How far a host's or an appliance's clock may be off, in milliseconds. Cloud services keep true time.
const MOST_SKEW: i64 = 250;
/// One in so many is lost of the rows on which nothing else rests.
const LOSS: u64 = 100;
const NO_GUID: &str = "{00000000-0000-0000-0000-000000000000}";

/// All that sensors know of the moment at which something happens.
pub(super) struct Sensors<'s> {
    pub(super) world: &'s World,
    pub(super) host: &'s Host,
    pub(super) standing: Standing<'s>,
    /// The true time.
    pub(super) now: i64,
    pub(super) part: Part,
    pub(super) structure: &'s mut SeededRng,
    pub(super) surface: &'s mut SeededRng,
    pub(super) output: &'s mut StepOutput,
}

impl Sensors<'_> {
    pub(super) fn see(mut self, activity: Activity<'_>) {
        let is_linux = self.host.role.is_linux();
        match activity {
            Activity::Boot(logon) => self.security_boot(logon),
            Activity::Start(process) if is_linux => self.auditd_execve(process),
            Activity::Start(process) => self.sysmon_start(process),
            Activity::End(_) if is_linux => {}
            Activity::End(process) => self.sysmon_end(process),
            Activity::Load { process, path, signer } => self.sysmon_load(process, path, signer),
            Activity::File { process, operation, path } if is_linux => self.auditd_file(process, operation, path),
            Activity::File { process, operation, path } => match operation {
                FileOperation::Create => self.sysmon_create(process, path),
                FileOperation::Delete => self.sysmon_delete(process, path),
                FileOperation::Read => self.security_file(process, path, "ReadData", "0x1"),
                FileOperation::Modify => self.security_file(process, path, "WriteData", "0x2"),
            },
            Activity::Registry { process, change, key, value } => self.sysmon_registry(process, change, key, value),
            Activity::Access { source, target, rights, through } => self.sysmon_access(source, target, rights, through),
            Activity::Inject { source, target } => self.sysmon_inject(source, target),
            Activity::Pipe { process, name, is_client } => self.sysmon_pipe(process, name, is_client),
            Activity::Script { process, text, path } => self.script_block(process, text, path),
            Activity::Logon(attempt) if is_linux => self.auditd_login(attempt),
            Activity::Logon(attempt) => self.security_logon(attempt),
            Activity::Logoff(logon) if is_linux => self.auditd_logout(logon),
            Activity::Logoff(logon) => self.security_logoff(logon),
            Activity::Audited(audited) => self.security_event(self.host, self.part, audited),
            Activity::Lookup(lookup) => self.lookup(lookup),
            Activity::Connection(connection) => self.connection(connection),
            Activity::Served(connection, request) => {
                self.web_access(connection, request);
                self.zeek_connection(Part::Incidental, connection);
            }
            Activity::Vpn(event) => self.vpn(event),
            Activity::Mail(mail) => self.mail(mail),
            Activity::SignIn(sign_in) => match self.world.identity {
                IdentityProvider::Entra => self.entra_sign_in(sign_in),
                IdentityProvider::Okta => self.okta_sign_in(sign_in),
            },
            Activity::CloudOperation(operation) => {
                self.unified_audit(operation);
                if operation.workload == "AzureActiveDirectory" {
                    self.entra_audit(operation);
                }
            }
            Activity::OktaOperation(operation) => self.okta_operation(operation),
            Activity::AwsCall(call) => self.cloudtrail(call),
            Activity::Detection(detection) => self.edr_alert(detection),
            Activity::Ticket(ticket) => self.ticket(ticket),
        }
    }

    fn lookup(&mut self, lookup: &Lookup<'_>) {
        self.zeek_dns(lookup);
        if !self.host.role.is_linux() {
            self.sysmon_query(lookup);
        }
    }

    fn connection(&mut self, connection: &Connection<'_>) {
        match connection.process {
            Some(process) if self.host.role.is_linux() => self.auditd_connect(process, connection),
            Some(process) => self.sysmon_connection(process, connection),
            None => {}
        }
        self.zeek_connection(if connection.request.is_some() { Part::Incidental } else { self.part }, connection);
        if let Some(request) = connection.request {
            self.proxy(connection, request);
        }
    }

    /// The time by the clock of a host or an appliance.
    fn clock(&self, owner: &str) -> i64 {
        self.now + (self.world.mark("clock", owner) % (2 * MOST_SKEW as u128 + 1)) as i64 - MOST_SKEW
    }

    /// How long a row takes to be written. It is not drawn, so that it does not depend on what was played before.
    fn delay(&self, least: i64, most: i64) -> i64 {
        least + ((self.now as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 33) as i64 % (most - least + 1)
    }

    fn log(&mut self, part: Part, line: Line) {
        if self.world.collects(line.table) {
            match part {
                Part::Own => self.output.events.push(line.finish()),
                Part::Incidental => self.output.incidental.push(line.finish()),
            }
        }
    }

    /// Logs a row that is the cause of no other, and so may be lost unless it is a step's own.
    fn log_or_lose(&mut self, part: Part, line: Line) {
        if part == Part::Own || self.structure.below(LOSS) > 0 {
            self.log(part, line);
        }
    }

    fn line(&self, table: Table) -> Line {
        Line::new(table, self.now)
    }

    fn random(&mut self) -> u128 {
        u128::from(self.surface.bits()) << 64 | u128::from(self.surface.bits())
    }

    fn mail_address(&self, account: &str) -> String {
        format!("{account}@{}", self.world.organisation.domain)
    }

    fn full_name<'n>(&'n self, account: &'n str) -> &'n str {
        self.world.account_number(account).map_or(account, |number| &self.world.organisation.accounts[number].full_name)
    }

    /// One of the numbers that RFC 5398 reserves for examples.
    fn autonomous_system(&self, address: &str) -> u64 {
        64_496 + self.world.mark("network", address) as u64 % 16
    }
}

/// The domain and name of an account on Windows.
pub(super) fn windows_name<'n>(world: &'n World, account: &'n str) -> (&'n str, &'n str) {
    match account {
        "system" => ("NT AUTHORITY", "SYSTEM"),
        "apppool" => ("IIS APPPOOL", "DefaultAppPool"),
        account => (&world.organisation.netbios, account),
    }
}

/// The SID of an account, a group, or a host's own account.
pub(super) fn sid_of(world: &World, name: &str) -> String {
    let of_a_host = || Some(4100 + world.host_number(&name.strip_suffix('$')?.to_lowercase())?);
    let relative = match name {
        "system" => return "S-1-5-18".to_owned(),
        "apppool" => return "S-1-5-82-3006700770-424185619-1745488364-794895919-4004696415".to_owned(),
        "Administrators" => return "S-1-5-32-544".to_owned(),
        "Backup Operators" => return "S-1-5-32-551".to_owned(),
        "Remote Desktop Users" => return "S-1-5-32-555".to_owned(),
        "Administrator" => 500,
        "krbtgt" => 502,
        "Domain Admins" => 512,
        "Enterprise Admins" => 519,
        name => (world.account_number(name).map(|number| 1104 + number).or_else(of_a_host))
            .unwrap_or_else(|| 8000 + world.mark("sid", name) as usize % 2000),
    };
    format!("{}-{relative}", world.domain_sid)
}

fn digits(alphabet: &[u8], mut bits: u128, length: usize) -> String {
    let base = alphabet.len() as u128;
    let next = |_| {
        let digit = alphabet[(bits % base) as usize];
        bits /= base;
        char::from(digit)
    };
    (0..length).map(next).collect()
}

pub(super) fn base32(bits: u128, length: usize) -> String {
    digits(b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567", bits, length)
}

pub(super) fn base62(bits: u128, length: usize) -> String {
    digits(b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", bits, length)
}

/// The operating system and the browser that a service reads off a user agent.
fn platform(agent: &str) -> (&'static str, &'static str) {
    let first = |known: &[(&str, &'static str)]| known.iter().find(|(sign, _)| agent.contains(sign)).map(|(_, it)| *it);
    let system =
        [("Windows", "Windows"), ("iOS", "iOS"), ("Android", "Android"), ("Mac OS", "Mac OS X"), ("Linux", "Linux")];
    let browser = [("Edg/", "Edge"), ("Chrome/", "Chrome"), ("Firefox/", "Firefox"), ("Safari/", "Safari")];
    (first(&system).unwrap_or_default(), first(&browser).unwrap_or_default())
}
