//! The Windows Security log, on each host and on the domain controller.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use super::{NO_GUID, Sensors, sid_of, windows_name};
use crate::base::input::built_in;
use crate::base::text::pattern;
use crate::simulate::incident::row::{instant, timestamp};
use crate::simulate::incident::simulator::activity::{
    Audited, Logon, LogonAttempt, LogonFailure, LogonKind, Part, Process, SYSTEM_LOGON,
};
use crate::simulate::incident::table::Line;
use crate::simulate::incident::truth::{Host, HostRole, Table};

const NOBODY: &str = "S-1-0-0";
const YES: &str = "%%1842";
const NO: &str = "%%1843";
const SYSTEM_PRIVILEGES: &str = "SeAssignPrimaryTokenPrivilege\r\n\t\t\tSeTcbPrivilege\r\n\t\t\tSeSecurityPrivilege\r\n\t\t\t\
    SeTakeOwnershipPrivilege\r\n\t\t\tSeLoadDriverPrivilege\r\n\t\t\tSeBackupPrivilege\r\n\t\t\tSeRestorePrivilege\r\n\t\t\t\
    SeDebugPrivilege\r\n\t\t\tSeAuditPrivilege\r\n\t\t\tSeSystemEnvironmentPrivilege\r\n\t\t\tSeImpersonatePrivilege\r\n\t\t\t\
    SeDelegateSessionUserImpersonatePrivilege";
const KERBEROS: [i64; 3] = [4768, 4769, 4771];

static KNOWN: LazyLock<Known> =
    LazyLock::new(|| built_in(include_str!("../../../../../storylines/sources/security.yaml")));

#[derive(Deserialize)]
struct Known {
    /// The fields of each event, with what they hold unless a step says otherwise.
    events: BTreeMap<i64, IndexMap<String, String>>,
    without_subject: Vec<i64>,
    /// What Windows writes in a field for each of some words.
    codes: BTreeMap<String, BTreeMap<String, String>>,
}

pub(in crate::simulate::incident::simulator) fn has_no_subject(id: i64) -> bool {
    KNOWN.without_subject.contains(&id)
}

/// What a field says, without the codes and wrapping that Windows puts it in.
pub(crate) fn in_words<'v>(field: &str, value: &'v str) -> Cow<'v, str> {
    let mut codes = KNOWN.codes.get(field).into_iter().flatten();
    let wrapped = pattern!(r"^::ffff:([^;]*);?$|^CN=([^,]*),CN=Users|<Command>(.*)</Command>|^%%7688\s+(\S+)");
    match (codes.find(|(_, code)| *code == value), wrapped.captures(value)) {
        (Some((words, _)), _) => Cow::Borrowed(words),
        (None, Some(found)) => {
            let inner = found.iter().skip(1).flatten().next().map_or(value, |inner| inner.as_str());
            quick_xml::escape::unescape(inner).unwrap_or(Cow::Borrowed(inner))
        }
        (None, None) => Cow::Borrowed(value),
    }
}

fn logon_type(kind: LogonKind) -> i64 {
    match kind {
        LogonKind::Console => 2,
        LogonKind::Network => 3,
        LogonKind::Batch => 4,
        LogonKind::Service => 5,
        LogonKind::Unlock => 7,
        LogonKind::Runas => 9,
        LogonKind::Remote => 10,
        LogonKind::Cached => 11,
    }
}

/// The status, the finer status and the reason that a host logs, and the code of Kerberos.
fn failure_codes(failure: LogonFailure) -> [&'static str; 4] {
    match failure {
        LogonFailure::Password => ["0xc000006d", "0xc000006a", "%%2313", "0x18"],
        LogonFailure::Unknown => ["0xc000006d", "0xc0000064", "%%2313", "0x6"],
        LogonFailure::Locked => ["0xc0000234", "0x0", "%%2307", "0x12"],
        LogonFailure::Disabled => ["0xc000006e", "0xc0000072", "%%2310", "0x12"],
        LogonFailure::Expired => ["0xc000006e", "0xc0000071", "%%2309", "0x17"],
    }
}

impl Sensors<'_> {
    fn security(&self, host: &Host, id: i64, failed: bool) -> Line {
        let mut line = Line::new(Table::Security, self.clock(&host.name) + i64::from(id == 4672));
        let provider = if id == 1102 { "Microsoft-Windows-Eventlog" } else { "Microsoft-Windows-Security-Auditing" };
        put!(line, "EventID": id, "Computer": host.name, "Channel": "Security", "Provider_Name": provider);
        let outcome = if failed { "0x8010000000000000" } else { "0x8020000000000000" };
        put!(line, "Keywords": if id == 1102 { "0x4020000000000000" } else { outcome });
        line
    }

    /// SYSTEM acts under the name of its host's own account.
    fn put_subject(&self, line: &mut Line, subject: Option<(&str, i64)>) {
        let Some((account, logon)) = subject else {
            return put!(line, "SubjectUserSid": NOBODY, "SubjectUserName": "-", "SubjectDomainName": "-", "SubjectLogonId": "0x0");
        };
        let machine = (account == "system").then(|| self.machine_account());
        let (domain, name) = windows_name(self.world, machine.as_deref().unwrap_or(account));
        put!(
            line, "SubjectUserSid": sid_of(self.world, account), "SubjectUserName": name, "SubjectDomainName": domain,
            "SubjectLogonId": format_args!("{logon:#x}"),
        );
    }

    fn machine_account(&self) -> String {
        self.host.name.to_uppercase() + "$"
    }

    pub(super) fn security_boot(&mut self, logon: &Logon) {
        let attempt =
            LogonAttempt { logon, failure: None, client: None, client_name: None, package: "-", caller: None };
        self.log(self.part, self.logon_line(&attempt, 0));
    }

    pub(super) fn security_logon(&mut self, attempt: &LogonAttempt<'_>) {
        let logon = attempt.logon;
        self.log(self.part, self.logon_line(attempt, logon_type(logon.kind)));
        if attempt.failure.is_none() && ["High", "System"].contains(&logon.integrity.as_str()) {
            let given = if logon.account == "system" { &[("PrivilegeList", SYSTEM_PRIVILEGES)][..] } else { &[] };
            let (account, client) = (logon.account.as_str(), self.host.address.as_str());
            let privileges = Audited { id: 4672, account, logon: logon.id, process: None, client, given };
            self.security_event(self.host, Part::Incidental, &privileges);
        }
        self.authenticate(attempt);
    }

    fn logon_line(&self, attempt: &LogonAttempt<'_>, logon_type: i64) -> Line {
        let LogonAttempt { logon, failure, client, client_name, package, caller } = *attempt;
        let mut line = self.security(self.host, if failure.is_some() { 4625 } else { 4624 }, failure.is_some());
        self.put_subject(&mut line, caller.map(|_| ("system", SYSTEM_LOGON)));
        let (domain, name) = windows_name(self.world, &logon.account);
        let is_ntlm = package == "NTLM" && failure.is_none();
        let (logon_process, workstation) = match (logon.kind, package) {
            _ if logon_type == 0 => ("-", None),
            (LogonKind::Network, "NTLM") => ("NtLmSsp ", client_name),
            (LogonKind::Network, _) => ("Kerberos", None),
            (LogonKind::Runas, _) => ("seclogo", None),
            _ if logon.has_desktop() => ("User32 ", Some(self.host.name.as_str())),
            _ => ("Advapi  ", None),
        };
        let (address, port) = client.unwrap_or((if logon.has_desktop() { "127.0.0.1" } else { "-" }, 0));
        put!(
            line, "TargetUserSid": failure.map_or_else(|| sid_of(self.world, &logon.account), |_| NOBODY.to_owned()),
            "TargetUserName": name, "TargetDomainName": domain, "LogonType": logon_type, "LogonProcessName": logon_process,
            "AuthenticationPackageName": package, "WorkstationName": workstation.unwrap_or("-").to_uppercase(),
            "TransmittedServices": "-", "LmPackageName": if is_ntlm { "NTLM V2" } else { "-" },
            "KeyLength": if is_ntlm { 128 } else { 0 }, "ProcessId": format_args!("{:#x}", caller.map_or(0, |it| it.pid)),
            "ProcessName": caller.map_or("-", |it| &it.image), "IpAddress": address,
        );
        match address {
            "-" => put!(line, "IpPort": "-"),
            _ => put!(line, "IpPort": port),
        }
        match failure.map(failure_codes) {
            Some([status, finer, reason, _]) => {
                put!(line, "Status": status, "SubStatus": finer, "FailureReason": reason)
            }
            None => put!(
                line, "TargetLogonId": format_args!("{:#x}", logon.id),
                "LogonGuid": self.kerberos_guid(&logon.account).filter(|_| !is_ntlm).as_deref().unwrap_or(NO_GUID),
                "ImpersonationLevel": "%%1833", "RestrictedAdminMode": if logon.kind == LogonKind::Remote { NO } else { "-" },
                "TargetOutboundUserName": "-", "TargetOutboundDomainName": "-",
                "VirtualAccount": if logon.account == "apppool" { YES } else { NO }, "TargetLinkedLogonId": "0x0",
                "ElevatedToken": if logon.integrity == "Medium" { NO } else { YES },
            ),
        }
        line
    }

    /// What ties a logon to the ticket that the controller gave for it.
    fn kerberos_guid(&self, account: &str) -> Option<String> {
        let is_the_domain_s = self.world.has(HostRole::DomainController) && !["system", "apppool"].contains(&account);
        is_the_domain_s.then(|| format!("{{{}}}", self.world.lasting_uuid(account, &self.now.to_string())))
    }

    /// What a controller logs of a logon. Each host keeps to one controller.
    fn authenticate(&mut self, attempt: &LogonAttempt<'_>) {
        let (world, logon) = (self.world, attempt.logon);
        let controllers = world.host_numbers(HostRole::DomainController);
        if self.kerberos_guid(&logon.account).is_none() || matches!(logon.kind, LogonKind::Cached | LogonKind::Runas) {
            return;
        }
        let turn = world.host_number(&self.host.name).unwrap_or_default() % controllers.len();
        let controller = &world.organisation.hosts[controllers[turn]];
        let asked_from = attempt.client.filter(|_| logon.kind == LogonKind::Network && attempt.client_name.is_some());
        let client = asked_from.map_or(self.host.address.as_str(), |(address, _)| address);
        let (service, workstation) = (self.machine_account(), attempt.client_name.unwrap_or("-").to_uppercase());
        let mut log = |id, given: &[(&str, &str)]| {
            let audited = Audited { id, account: &logon.account, logon: 0, process: None, client, given };
            self.security_event(controller, Part::Incidental, &audited);
        };
        match attempt.failure.map(|failure| (failure, failure_codes(failure))) {
            codes if attempt.package == "NTLM" => {
                let status =
                    codes.map_or("0x0", |(_, [status, finer, ..])| if finer == "0x0" { status } else { finer });
                log(4776, &[("Workstation", &workstation), ("Status", status)]);
            }
            Some((LogonFailure::Unknown, [.., status])) => {
                log(4768, &[("Status", status), ("TargetSid", NOBODY), ("TicketEncryptionType", "0xffffffff")]);
            }
            Some((_, [.., status])) => log(4771, &[("Status", status)]),
            None => {
                if logon.kind != LogonKind::Network {
                    log(4768, &[]);
                }
                log(4769, &[("ServiceName", &service)]);
            }
        }
    }

    pub(super) fn security_logoff(&mut self, logon: &Logon) {
        let (mut line, (domain, name)) =
            (self.security(self.host, 4634, false), windows_name(self.world, &logon.account));
        put!(
            line, "TargetUserSid": sid_of(self.world, &logon.account), "TargetUserName": name, "TargetDomainName": domain,
            "TargetLogonId": format_args!("{:#x}", logon.id), "LogonType": logon_type(logon.kind),
        );
        self.log(self.part, line);
    }

    pub(super) fn security_file(&mut self, process: &Process, path: &str, access: &str, mask: &str) {
        let given = &[("ObjectName", path), ("AccessList", access), ("AccessMask", mask)];
        let (account, logon, client) = (process.account.as_str(), process.logon.id, self.host.address.as_str());
        self.security_event(
            self.host,
            self.part,
            &Audited { id: 4663, account, logon, process: Some(process), client, given },
        );
    }

    /// An event with all the fields that its id is known to have, and any others that a step gives it.
    pub(super) fn security_event(&mut self, host: &Host, part: Part, audited: &Audited<'_>) {
        let (fields, none) = (KNOWN.events.get(&audited.id), IndexMap::new());
        let fields = fields.unwrap_or(&none);
        let given = |name: &str| audited.given.iter().find(|(field, _)| *field == name).map(|(_, value)| *value);
        let status = given("Status").or_else(|| fields.get("Status").map(String::as_str));
        let failed = status.is_some_and(|status| status != "0x0") || given("Keywords") == Some("0x8010000000000000");
        let mut line = self.security(host, audited.id, failed);
        if audited.id == 4672 && audited.account == "system" {
            put!(
                line, "SubjectUserSid": sid_of(self.world, "system"), "SubjectUserName": "SYSTEM",
                "SubjectDomainName": "NT AUTHORITY", "SubjectLogonId": format_args!("{SYSTEM_LOGON:#x}"),
            );
        } else if !has_no_subject(audited.id) {
            self.put_subject(&mut line, Some((audited.account, audited.logon)));
        }
        for (name, usual) in fields {
            let value = match (given(name), usual.strip_prefix('$')) {
                (Some(value), _) => Cow::Borrowed(value),
                (None, Some(word)) => {
                    let of =
                        |other: &str| given(other).or_else(|| fields.get(other).map(String::as_str)).unwrap_or("-");
                    Cow::Owned(self.usual(word, audited, of))
                }
                (None, None) => Cow::Borrowed(usual.as_str()),
            };
            line.add_named(name, &self.spelled(audited.id, name, value));
        }
        let is_written = |name: &str| {
            fields.contains_key(name)
                || ["EventID", "Computer", "Channel", "Provider_Name", "Keywords"].contains(&name)
                || !has_no_subject(audited.id) && name.starts_with("Subject")
        };
        for (name, value) in audited.given.iter().filter(|(name, _)| !is_written(name)) {
            line.add_named(name, value);
        }
        self.log(part, line);
    }

    /// What a `$word` of the known events stands for. `of` gives another of the event's fields.
    fn usual<'v>(&mut self, word: &str, audited: &Audited<'_>, of: impl Fn(&str) -> &'v str) -> String {
        let organisation = &self.world.organisation;
        match word.split_once(' ').unwrap_or((word, "")) {
            ("account", _) => audited.account.to_owned(),
            ("principal", _) => format!("{}@{}", audited.account, organisation.domain.to_uppercase()),
            ("own_sid", _) => sid_of(self.world, audited.account),
            ("sid", field) => sid_of(self.world, if of(field) == "$account" { audited.account } else { of(field) }),
            ("same", field) => of(field).to_owned(),
            ("netbios", _) => organisation.netbios.clone(),
            ("realm", _) => organisation.domain.to_uppercase(),
            ("krbtgt", _) => format!("krbtgt/{}", organisation.netbios),
            ("fqdn", _) => format!("{}.{}", self.host.name, organisation.domain),
            ("client", _) => audited.client.to_owned(),
            ("port", _) => self.surface.between(49_152, 65_535).to_string(),
            ("pid", _) => format!("{:#x}", audited.process.map_or(0, |process| process.pid)),
            ("decimal_pid", _) => audited.process.map_or(0, |process| process.pid).to_string(),
            ("decimal_parent_pid", _) => {
                audited.process.and_then(|it| it.parent.as_ref()).map_or(0, |it| it.pid).to_string()
            }
            ("started", _) => {
                // Windows counts in tenths of a microsecond, and writes nine digits.
                let (started, pid) = audited.process.map_or((self.now, 0), |process| (process.started, process.pid));
                format!("{}{:04}00Z", &timestamp(instant(started))[..23], pid * 7919 % 10_000)
            }
            ("image", _) => audited.process.map_or("-", |process| &process.image).to_owned(),
            ("handle", _) => format!("{:#x}", 4 * self.surface.between(64, 2000)),
            ("guid", _) => format!("{{{}}}", self.surface.uuid()),
            ("domain_guid", _) => format!("%{{{}}}", self.world.lasting_uuid("object", "domain")),
            ("logon_guid", _) => self.kerberos_guid(audited.account).unwrap_or_else(|| NO_GUID.to_owned()),
            _ => unreachable!("`${word}` is not a word of security.yaml"),
        }
    }

    /// A value as Windows writes it, where a step may give it in plain words.
    fn spelled<'v>(&self, id: i64, field: &str, value: Cow<'v, str>) -> Cow<'v, str> {
        if let Some(code) = KNOWN.codes.get(field).and_then(|codes| codes.get(&*value)) {
            return Cow::Borrowed(code);
        }
        Cow::Owned(match field {
            "IpAddress" if KERBEROS.contains(&id) && !value.contains(':') => format!("::ffff:{value}"),
            "ServiceName" if value.ends_with('$') => value.to_uppercase(),
            "MemberName" if !value.contains('=') && value != "-" => {
                format!("CN={value},CN=Users,DC={}", self.world.organisation.domain.replace('.', ",DC="))
            }
            "Properties" if value.starts_with('{') => {
                format!("%%7688\r\n\t\t{value}\r\n\t{{19195a5b-6da0-11d0-afd3-00c04fd930c9}}\r\n")
            }
            "TaskContent" | "TaskContentNew" if !value.starts_with('<') && value != "-" => format!(
                "<?xml version=\"1.0\" encoding=\"UTF-16\"?>\r\n<Task version=\"1.2\" \
                 xmlns=\"http://schemas.microsoft.com/windows/2004/02/mit/task\">\r\n  <Settings>\r\n    \
                 <Enabled>true</Enabled>\r\n  </Settings>\r\n  <Actions Context=\"Author\">\r\n    <Exec>\r\n      \
                 <Command>{}</Command>\r\n    </Exec>\r\n  </Actions>\r\n</Task>",
                quick_xml::escape::partial_escape(&*value)
            ),
            _ => return value,
        })
    }
}
