//! Sysmon, and PowerShell's log of script blocks.

use super::stack::call_trace;
use super::{NO_GUID, Sensors, sid_of, windows_name};
use crate::simulate::incident::library::program::Binary;
use crate::simulate::incident::row::{instant, timestamp};
use crate::simulate::incident::simulator::activity::{Connection, DnsResult, Logon, Lookup, Process, RegistryChange};
use crate::simulate::incident::table::Line;
use crate::simulate::incident::truth::Table;

const PROGRAMS: [&str; 5] = [".exe", ".dll", ".sys", ".ocx", ".scr"];
/// In milliseconds. It does not vary, so that a burst keeps its order.
const WRITTEN_AFTER: i64 = 4;

impl Sensors<'_> {
    fn utc_time(&self) -> String {
        // The clock that Sysmon reads moves 64 times a second.
        let tick = self.clock(&self.host.name) * 64 / 1000 * 1000 / 64;
        timestamp(instant(tick))[..23].replacen('T', " ", 1)
    }

    fn sysmon(&self, id: i64) -> Line {
        // Sysmon hears of network events from a trace that Windows flushes about once a second.
        let delay = if matches!(id, 3 | 22) { self.delay(900, 2100) } else { WRITTEN_AFTER };
        let mut line = Line::new(Table::Sysmon, self.clock(&self.host.name) + delay);
        put!(line, "EventID": id, "Computer": self.host.name, "RuleName": "-", "UtcTime": self.utc_time());
        put!(line, "Provider_Name": "Microsoft-Windows-Sysmon");
        line
    }

    /// An event about something that `process` did.
    fn sysmon_by(&self, id: i64, process: &Process) -> Line {
        let mut line = self.sysmon(id);
        put!(line, "ProcessGuid": process.guid, "ProcessId": process.pid, "Image": process.image, "User": self.user(process));
        line
    }

    fn user(&self, process: &Process) -> String {
        let (domain, name) = windows_name(self.world, &process.account);
        [domain, name].join("\\")
    }

    fn put_version(line: &mut Line, binary: &Binary<'_>) {
        let version = binary.version;
        put!(
            line, "FileVersion": version.number, "Description": version.description, "Product": version.product,
            "Company": version.company, "OriginalFileName": version.original,
        );
    }

    fn terminal(logon: &Logon) -> i64 {
        if logon.has_desktop() { 1 + i64::from(!logon.stands) } else { 0 }
    }

    pub(super) fn sysmon_start(&mut self, process: &Process) {
        let (mut line, logon, binary) =
            (self.sysmon_by(1, process), &process.logon, process.binary(self.standing.programs));
        Self::put_version(&mut line, &binary);
        put!(
            line, "CommandLine": process.command, "CurrentDirectory": process.folder,
            "LogonGuid": self.standing.guid(logon.started, logon.id as u64), "LogonId": format_args!("{:#x}", logon.id),
            "TerminalSessionId": Self::terminal(logon), "IntegrityLevel": logon.integrity,
            "Hashes": binary.hashes(self.world),
        );
        match &process.parent {
            Some(parent) => put!(
                line, "ParentProcessGuid": parent.guid, "ParentProcessId": parent.pid, "ParentImage": parent.image,
                "ParentCommandLine": parent.command, "ParentUser": self.user(parent),
            ),
            None => put!(
                line, "ParentProcessGuid": NO_GUID, "ParentProcessId": 4, "ParentImage": "-", "ParentCommandLine": "-",
                "ParentUser": "-",
            ),
        }
        self.log(self.part, line);
    }

    pub(super) fn sysmon_end(&mut self, process: &Process) {
        self.log_or_lose(self.part, self.sysmon_by(5, process));
    }

    pub(super) fn sysmon_load(&mut self, process: &Process, path: &str, signer: Option<&str>) {
        let (mut line, binary) = (self.sysmon_by(7, process), self.standing.programs.binary(path, None));
        let signer = signer.unwrap_or(match binary.version.company {
            "Microsoft Corporation" => "Microsoft Windows",
            company => company,
        });
        let is_signed = !["-", ""].contains(&signer);
        put!(line, "ImageLoaded": path);
        Self::put_version(&mut line, &binary);
        put!(
            line, "Hashes": binary.hashes(self.world), "Signed": is_signed, "Signature": if is_signed { signer } else { "-" },
            "SignatureStatus": if is_signed { "Valid" } else { "Unavailable" },
        );
        self.log_or_lose(self.part, line);
    }

    pub(super) fn sysmon_create(&mut self, process: &Process, path: &str) {
        let mut line = self.sysmon_by(11, process);
        put!(line, "TargetFilename": path, "CreationUtcTime": self.utc_time());
        self.log(self.part, line);
    }

    pub(super) fn sysmon_delete(&mut self, process: &Process, path: &str) {
        let (mut line, lower) = (self.sysmon_by(26, process), path.to_lowercase());
        let (mut hashes, is_program) = (
            self.standing.programs.binary(path, None).hashes(self.world),
            PROGRAMS.iter().any(|end| lower.ends_with(end)),
        );
        if !is_program {
            // Only a program has imports to hash.
            hashes.replace_range(hashes.len() - 32.., &"0".repeat(32));
        }
        put!(line, "TargetFilename": path, "Hashes": hashes, "IsExecutable": is_program);
        self.log(self.part, line);
    }

    pub(super) fn sysmon_registry(&mut self, process: &Process, change: RegistryChange, key: &str, value: &str) {
        let (id, kind) = match change {
            RegistryChange::Set => (13, "SetValue"),
            RegistryChange::Create => (12, "CreateKey"),
            RegistryChange::Delete => (12, "DeleteValue"),
            RegistryChange::DeleteKey => (12, "DeleteKey"),
        };
        let mut line = self.sysmon_by(id, process);
        put!(line, "EventType": kind, "TargetObject": key);
        if change == RegistryChange::Set {
            put!(line, "Details": value);
        }
        self.log(self.part, line);
    }

    fn sysmon_between(&self, id: i64, source: &Process, target: &Process) -> Line {
        let mut line = self.sysmon(id);
        put!(
            line, "SourceProcessGuid": source.guid, "SourceProcessId": source.pid, "SourceImage": source.image,
            "TargetProcessGuid": target.guid, "TargetProcessId": target.pid, "TargetImage": target.image,
            "SourceUser": self.user(source), "TargetUser": self.user(target),
        );
        line
    }

    pub(super) fn sysmon_access(&mut self, source: &Process, target: &Process, rights: &str, through: &str) {
        let mut line = self.sysmon_between(10, source, target);
        // One thread does a whole piece of work.
        let thread = 4 * (source.pid / 4 + 1 + (source.pid + self.now / 60_000) * 7919 % 900);
        put!(line, "SourceThreadId": thread, "GrantedAccess": rights, "CallTrace": call_trace(source, through));
        self.log(self.part, line);
    }

    pub(super) fn sysmon_inject(&mut self, source: &Process, target: &Process) {
        let mut line = self.sysmon_between(8, source, target);
        put!(
            line, "NewThreadId": 4 * self.surface.between(250, 4000),
            "StartAddress": format_args!("0x{:016X}", self.surface.bits() >> 39 << 16), "StartModule": "-", "StartFunction": "-",
        );
        self.log(self.part, line);
    }

    pub(super) fn sysmon_pipe(&mut self, process: &Process, name: &str, is_client: bool) {
        let (id, kind) = if is_client { (18, "ConnectPipe") } else { (17, "CreatePipe") };
        let mut line = self.sysmon_by(id, process);
        put!(line, "EventType": kind, "PipeName": name);
        self.log(self.part, line);
    }

    pub(super) fn sysmon_connection(&mut self, process: &Process, connection: &Connection<'_>) {
        let mut line = self.sysmon_by(3, process);
        put!(
            line, "Protocol": "tcp", "Initiated": true, "SourceIsIpv6": false, "SourceIp": connection.client,
            "SourceHostname": format_args!("{}.{}", self.host.name, self.world.organisation.domain),
            "SourcePort": connection.client_port, "SourcePortName": "-", "DestinationIsIpv6": false,
            "DestinationIp": connection.server, "DestinationHostname": connection.name.unwrap_or("-"),
            "DestinationPort": connection.port, "DestinationPortName": port_name(connection.port),
        );
        self.log(connection.on_host, line);
    }

    pub(super) fn sysmon_query(&mut self, lookup: &Lookup<'_>) {
        let status = match lookup.result {
            DnsResult::Answered => "0",
            DnsResult::NoSuchName => "9003",
            DnsResult::ServerFailure => "9002",
        };
        let results = match lookup.answer {
            Some(address) if lookup.kind == "A" => format!("::ffff:{address};"),
            Some(_) => format!("type:  {} ;", super::zeek::query_type(lookup.kind)),
            None => "-".to_owned(),
        };
        let mut line = self.sysmon_by(22, lookup.process);
        put!(line, "QueryName": lookup.name, "QueryStatus": status, "QueryResults": results);
        self.log_or_lose(lookup.on_host, line);
    }

    pub(super) fn script_block(&mut self, process: &Process, text: &str, path: &str) {
        let mut line = Line::new(Table::Powershell, self.clock(&self.host.name) + WRITTEN_AFTER);
        put!(
            line, "EventID": 4104, "Computer": self.host.name, "ProcessId": process.pid, "User": self.user(process),
            "UserID": sid_of(self.world, &process.account), "MessageNumber": 1, "MessageTotal": 1, "ScriptBlockText": text,
            "ScriptBlockId": self.surface.uuid(), "Path": path,
        );
        self.log(self.part, line);
    }
}

/// As Windows' own file of services names them.
fn port_name(port: i64) -> &'static str {
    match port {
        22 => "ssh",
        25 => "smtp",
        53 => "domain",
        80 => "http",
        88 => "kerberos",
        135 => "epmap",
        389 => "ldap",
        443 => "https",
        445 => "microsoft-ds",
        636 => "ldaps",
        1433 => "ms-sql-s",
        3389 => "ms-wbt-server",
        _ => "-",
    }
}
