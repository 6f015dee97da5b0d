//! The records of a step as an analyst would paste them: few, cut down to the fields that matter, and in several styles.

use serde_json::{Map, Value};

use super::draft::distinct;
use super::prose::ProseWriter;
use crate::base::json::plain_text;
use crate::base::text::pattern;
use crate::protocol::canonical::NameKind;
use crate::simulate::incident::simulator::sensors::in_words;
use crate::simulate::incident::truth::{Event, Step, Table};

/// Of a source's own fields, those that settle something. Ids, hashes and times only fill a line.
const TELLING: &str = "EventID Computer Image User CommandLine ParentImage DestinationIp DestinationPort TargetFilename \
    SourceImage TargetImage SourceUser GrantedAccess CallTrace QueryName QueryResults TargetObject Details ImageLoaded PipeName \
    ScriptBlockText TargetUserName IpAddress LogonType AuthenticationPackageName ObjectName AccessList Status SubStatus \
    TaskName TaskContent ServiceName TicketEncryptionType ClassName DeviceDescription DeviceId ServiceFileName ServiceAccount \
    MemberName CategoryId AuditPolicyChanges ProfileChanged SettingType SettingValue ObjectServer Properties ShareName \
    RelativeTargetName ObjectDN AttributeLDAPDisplayName AttributeValue ObjectValueName NewValue TargetServerName node exe \
    syscall key laddr lport acct addr res id_orig_h query answers c_ip cs_username cs_method cs_uri r_ip s_computername \
    cs_uri_stem SenderFromAddress SenderIPv4 RecipientEmailAddress Subject EmailDirection FileName Url UserPrincipalName \
    AppDisplayName IPAddress Location ResultDescription AuthenticationMethod Workload Operation ClientIP ObjectId Parameters \
    eventSource eventName sourceIPAddress userIdentity_arn userIdentity_accessKeyId userAgent requestParameters \
    responseElements errorCode eventid srcuser public_ip machinename status actor_alternateId client_ipAddress \
    outcome_result Title DeviceName FolderPath number state approval cmdb_ci short_description close_notes PreAuthType";
/// Fields that tell one kind of record from another in the same table.
const KIND_FIELDS: [&str; 10] = [
    "EventID",
    "syscall",
    "key",
    "res",
    "Operation",
    "eventName",
    "errorCode",
    "ResultType",
    "sc_status",
    "conn_state",
];
const HOST: &[&str] = &["Computer", "node"];
const USER: &[&str] = &["User", "uid", "SubjectUserName"];
const IMAGE: &[&str] = &["Image", "exe", "ProcessName"];
const PATH: &[&str] = &["TargetFilename", "ObjectName", "name"];
const CALLER: [&str; 14] = [
    "sourceIPAddress",
    "userIdentity_arn",
    "userIdentity_accessKeyId",
    "userAgent",
    "UserId",
    "ClientIP",
    "UserPrincipalName",
    "DeviceId",
    "UserAgent",
    "c_ip",
    "cs_username",
    "cs_user_agent",
    "s_computername",
    "id_orig_h",
];

pub(super) struct Record {
    table: Table,
    fields: Vec<(String, String)>,
    kind: String,
    /// How many records of its kind were left out after it.
    more: usize,
}

/// The first record of each kind, and any other that is needed to show a fact.
pub(super) fn excerpt(step: &Step) -> Vec<Record> {
    let (plumbing, main): (Vec<_>, Vec<_>) =
        step.events.iter().map(Record::new).enumerate().partition(|(_, record)| record.is_incidental());
    let mut unshown = keyed_values(step);
    let mut kept: Vec<(usize, Record)> = Vec::new();
    let lone = main.is_empty();
    for (position, record) in main.into_iter().chain(plumbing) {
        let before = unshown.len();
        unshown.retain(|value| !record.shows(value));
        let needed = unshown.len() < before || record.is_process() || record.touches_a_file();
        match kept.iter_mut().rfind(|(_, earlier)| earlier.kind == record.kind) {
            Some((_, earlier)) if !needed || earlier.fields == record.fields => earlier.more += 1,
            None if !needed && !lone && record.is_incidental() => {}
            _ => kept.push((position, record)),
        }
    }
    kept.sort_by_key(|(position, _)| *position);
    without_repeats(kept.into_iter().map(|(_, record)| record).collect())
}

/// Drops who acted, with what and from where, when that is as in the record before. A new process keeps all but its host.
fn without_repeats(mut records: Vec<Record>) -> Vec<Record> {
    let groups: Vec<&[&str]> = [HOST, USER, IMAGE].into_iter().chain(CALLER.chunks(1)).collect();
    let mut last = vec![None; groups.len()];
    for record in &mut records {
        let is_process = record.is_process();
        for (&names, last) in groups.iter().zip(&mut last) {
            let form = if names == USER { NameKind::Account } else { NameKind::Path };
            let value = record.first_of(names).map(|value| form.spell(value));
            if value.is_some() && value == *last && (names == HOST || !is_process) {
                record.fields.retain(|(name, _)| !names.contains(&name.as_str()));
            }
            *last = value;
        }
    }
    records
}

fn keyed_values(step: &Step) -> Vec<&str> {
    let facts = &step.facts;
    let targets = [&facts.files, &facts.network, &facts.credentials, &facts.evasion].into_iter().flatten();
    let values =
        targets.map(|[_, target]| target).chain(&step.indicators).chain(step.tool.iter().map(|tool| &tool.program));
    distinct(values.map(String::as_str))
}

impl Record {
    fn new(event: &Event) -> Self {
        let all = event.fields();
        let kind = KIND_FIELDS.iter().filter_map(|name| all.get(*name)).map(plain_text).collect::<Vec<_>>().join(" ");
        // The AWS client's user agent goes on to list its whole runtime.
        let clipped = |value: String| value.split(" md/").next().unwrap_or_default().to_owned();
        let fields = all.iter().filter(|(_, value)| !value.is_null());
        let fields = fields.map(|(name, value)| (name.clone(), clipped(in_words(name, &plain_text(value)).into())));
        let fields = fields.filter(|(name, value)| matters(event.table, name, value, &all)).collect();
        Self { table: event.table, fields, kind: format!("{} {kind}", event.table.word()), more: 0 }
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.fields.iter().find(|(field, _)| field == name).map(|(_, value)| value.as_str())
    }

    fn first_of(&self, names: &[&str]) -> Option<&str> {
        names.iter().find_map(|name| self.get(name))
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().map(|(_, value)| value.as_str())
    }

    fn shows(&self, wanted: &str) -> bool {
        self.values().any(|value| mentions(&value.to_lowercase(), &wanted.to_lowercase()))
    }

    fn is_process(&self) -> bool {
        ["sysmon 1", "auditd execve exec"].contains(&self.kind.as_str())
    }

    fn touches_a_file(&self) -> bool {
        self.first_of(PATH).is_some()
    }

    /// A look-up or socket that only accompanies a connection.
    fn is_incidental(&self) -> bool {
        self.table == Table::Dns || ["sysmon 3", "sysmon 22", "auditd connect network"].contains(&self.kind.as_str())
    }

    fn tally(&self) -> String {
        if self.more == 0 { String::new() } else { format!(" (and {} more like it)", self.more) }
    }

    pub(super) fn as_pairs(&self) -> String {
        let pairs: Vec<String> = self.fields.iter().map(|(name, value)| format!("{name}={value}")).collect();
        format!("{}: {}{}", self.table.word(), pairs.join("; "), self.tally())
    }

    pub(super) fn as_json(&self) -> String {
        // Escaped quotes would leave it unclear which characters belong to a command line.
        if self.values().any(|value| value.contains('"')) {
            return self.as_pairs();
        }
        let object: Map<String, Value> =
            self.fields.iter().map(|(name, value)| (name.clone(), value.as_str().into())).collect();
        format!("{} {}{}", self.table.word(), Value::Object(object), self.tally())
    }

    /// A sentence for the commonest kinds of record, and a list of fields for the rest.
    pub(super) fn as_prose(&self, writer: &mut ProseWriter<'_>) -> String {
        let entry = match (self.kind.as_str(), self.get("AccessList")) {
            _ if self.is_process() && self.get("OriginalFileName").is_some() => "record.renamed",
            _ if self.is_process() => "record.process",
            ("sysmon 11" | "auditd openat file_create", _) => "record.create",
            ("sysmon 26" | "auditd unlinkat file_delete", _) => "record.delete",
            ("auditd openat file_read", _) | ("security 4663", Some("ReadData")) => "record.read",
            ("auditd openat file_modify", _) | ("security 4663", Some("WriteData")) => "record.modify",
            _ => {
                let fields: Vec<String> = self.fields.iter().map(|(name, value)| format!("{name} {value}")).collect();
                let fields = fields.join(", ");
                let slots =
                    [("table", self.table.word()), ("fields", fields.trim_end_matches('.')), ("more", &self.tally())];
                return writer.say("record.other", &slots);
            }
        };
        let field = |names: &[&str]| self.first_of(names).unwrap_or("unknown");
        let place = self.first_of(HOST).map(|host| format!(" on {host}")).unwrap_or_default();
        let slots = [
            ("place", place.as_str()),
            ("user", field(USER)),
            ("image", self.first_of(IMAGE).map_or("That process", familiar_name)),
            ("original", field(&["OriginalFileName"])),
            ("parent", familiar_name(field(&["ParentImage", "parent_exe"]))),
            ("command", field(&["CommandLine", "proctitle"])),
            ("path", field(PATH)),
            ("level", &self.get("IntegrityLevel").map(|level| format!(" at {level} integrity")).unwrap_or_default()),
            ("more", &self.tally()),
        ];
        writer.say(entry, &slots)
    }
}

/// A program in a system folder goes by its name. Any other keeps its path, since where it lies is evidence.
fn familiar_name(image: &str) -> &str {
    let folder = pattern!(
        r"^(?:C:\\Windows\\(?:System32\\(?:wbem\\|WindowsPowerShell\\v1\.0\\)?)|C:\\Program Files\\.*\\|/usr/s?bin/)"
    );
    folder.find(image).map_or(image, |folder| &image[folder.end()..])
}

fn matters(table: Table, name: &str, value: &str, all: &Map<String, Value>) -> bool {
    let other = |name: &str| all.get(name).and_then(Value::as_str).unwrap_or_default();
    match name {
        _ if ["", "-", "0x0", "127.0.0.1", "?"].contains(&value) => false,
        "uid" => other("type") == "SYSCALL",
        "auid" => other("type") == "SYSCALL" && value != other("uid"),
        "name" => other("syscall") != "execve",
        // A logon's subject is the host itself.
        "SubjectUserName" | "ProcessName" => !all.contains_key("LogonType"),
        "Channel" => all.get("EventID") == Some(&1102.into()),
        "ObjectServer" => value != "Security",
        "UserId" => table == Table::CloudAudit,
        "cs_uri_query" => table == Table::Web,
        "eventType" | "target" => table == Table::Okta,
        "parent_exe" | "proctitle" => other("syscall") == "execve",
        "OriginalFileName" if familiar_name(other("Image")) != other("Image") => false,
        "OriginalFileName" => {
            !all.contains_key("ImageLoaded") && !other("Image").to_lowercase().ends_with(&value.to_lowercase())
        }
        // It is news only for an account that does not normally run elevated.
        "IntegrityLevel" => value == "High" && !["adm-", "svc-"].iter().any(|kind| other("User").contains(kind)),
        "sc_status" | "conn_state" | "qtype_name" => !["200", "SF", "A"].contains(&value),
        "cs_bytes" | "sc_bytes" | "orig_bytes" | "resp_bytes" => value.len() > 5,
        "AuthenticationDetails" => table == Table::Mail && value != "none",
        "id_resp_h" | "id_resp_p" => table != Table::Dns,
        "cs_host" => false,
        "cs_user_agent" | "UserAgent" => !value.contains("Chrome/"),
        _ => {
            TELLING.split_whitespace().any(|known| known == name) || !table.columns().iter().any(|known| known == name)
        }
    }
}

/// Whether `text` holds `name` whole.
pub(super) fn mentions(text: &str, name: &str) -> bool {
    let joins = |letter: Option<char>| letter.is_some_and(char::is_alphanumeric);
    text.match_indices(name).any(|(start, _)| {
        let runs_in = joins(name.chars().next()) && joins(text[..start].chars().next_back());
        let runs_on = joins(name.chars().next_back()) && joins(text[start + name.len()..].chars().next());
        !runs_in && !runs_on
    })
}
