//! What the attacker did, read from log fields and keywords.

use std::collections::BTreeSet;
use std::net::IpAddr;

use chrono::{DateTime, Datelike, Timelike, Utc};
use indexmap::IndexSet;
use regex::Regex;
use serde_json::{Value, json};

use super::evidence::{Evidence, first_match, outside_indicators};
use crate::base::text::pattern;
use crate::protocol::answer::{Action, WEEKDAYS};
use crate::protocol::canonical::NameKind;
use crate::protocol::shape::Part;
use crate::protocol::{indicators, time};

fn time_of(passage: &str) -> Option<DateTime<Utc>> {
    indicators::times(passage).iter().find_map(|written| time::parse(written))
}

pub(super) fn schedule(evidence: &Evidence<'_>) -> Value {
    let times: Vec<DateTime<Utc>> = evidence.suspect().filter_map(time_of).collect();
    let hours: BTreeSet<u32> = times.iter().map(Timelike::hour).collect();
    let weekdays: BTreeSet<&str> =
        times.iter().map(|time| WEEKDAYS[time.weekday().num_days_from_monday() as usize]).collect();
    json!({"hours": hours, "weekdays": weekdays})
}

/// The first code in each timed passage, such as E-12, in order of time.
pub(super) fn sequence<'a>(evidence: &Evidence<'a>) -> Vec<&'a str> {
    let reference = |passage: &'a str| {
        pattern!(r"(?-u)\b[A-Z]{1,4}-?[0-9A-Z]*\d[0-9A-Z]*\b").find(passage).map(|found| found.as_str())
    };
    let mut events: Vec<(DateTime<Utc>, &str)> =
        evidence.suspect().filter_map(|passage| time_of(passage).zip(reference(passage))).collect();
    events.sort();
    events.into_iter().map(|(_, reference)| reference).collect()
}

/// The first group of each match that took part in it.
fn captured<'a>(rule: &Regex, passage: &'a str) -> Vec<&'a str> {
    let groups = rule.captures_iter(passage).filter_map(|found| found.iter().skip(1).flatten().next());
    groups.map(|group| group.as_str().trim().trim_end_matches(['.', ',', ';'])).collect()
}

pub(super) fn commands<'a>(evidence: &Evidence<'a>) -> IndexSet<&'a str> {
    let command = pattern!(
        r#"`([^`\s]+ [^`\n]+)`|(?m)\b(?:CommandLine|proctitle)"?\s*[=:]\s*(?:"([^\n]*?)"(?:[,} ]|$)|([^|\n]+))"#
    );
    evidence.suspect().flat_map(|passage| captured(command, passage)).collect()
}

/// A fact for each passage in which every part can be read.
pub(super) fn facts(parts: &[Part], evidence: &Evidence<'_>) -> Value {
    let fact = |passage: &str| -> Option<Value> {
        parts.iter().map(|part| Some((part.name.as_str(), read_part(part, passage)?))).collect()
    };
    evidence.suspect().filter_map(fact).collect()
}

fn read_part(part: &Part, passage: &str) -> Option<String> {
    if !part.labels.is_empty() {
        let rules: Vec<(&str, &Regex)> =
            part.labels.iter().filter_map(|label| Some((label.as_str(), keywords(label)?))).collect();
        return first_match(&rules, passage).map(str::to_owned);
    }
    let path = pattern!(r#"((?:[A-Za-z]:|HK[A-Z_]+)\\[^\s"`|,]+|/(?:etc|tmp|var|home|root|opt|srv|dev)/[^\s"`|,]+)"#);
    let account = pattern!(
        r#"(?i)\b(?:user(?:name)?|account|acct)"?[=: ]+["`]?([\w.\\@$-]+)|\bas `?([\w-]+[.\\_][\w.\\$-]+|system|root)\b"#
    );
    let programs = || captured(pattern!(r"(?i)([\w.-]+\.exe)\b|/s?bin/([\w.-]+)"), passage);
    let first = |rule: &Regex| captured(rule, passage).first().copied();
    let last = |rule: &Regex| captured(rule, passage).last().copied();
    let found = match (part.form, part.name.as_str()) {
        (NameKind::Host, _) => return outside_indicators(passage).into_iter().next(),
        (NameKind::Path, _) => first(pattern!(r#"TargetFilename"?\s*[=:]\s*"?([^"|,\n]+)"#)).or_else(|| last(path)),
        (NameKind::Account, _) => first(account),
        (NameKind::Program, "parent") => {
            first(pattern!(r"(?i)parent[^\n|,]*?([\w.-]+\.exe)")).or_else(|| programs().first().copied())
        }
        (NameKind::Program, _) => {
            first(pattern!(r"\bImage\b[^\n|,]*?([\w.-]+\.exe)")).or_else(|| programs().get(1).copied())
        }
        (
            NameKind::Name
            | NameKind::Note
            | NameKind::Software
            | NameKind::Group
            | NameKind::Campaign
            | NameKind::Technique
            | NameKind::Place
            | NameKind::Indicator
            | NameKind::Command
            | NameKind::Entity
            | NameKind::HostOrAccount,
            _,
        ) => first(pattern!(r"(?i)\b(lsass|ntds\.dit)")).or_else(|| last(path)).or_else(|| first(account)),
    };
    found.map(str::to_owned)
}

/// The words that usually go with a label.
fn keywords(label: &str) -> Option<&'static Regex> {
    Some(match label {
        "create" => pattern!(r"(?i-u)\b(?:wrote|written|dropped|created|saved|FileCreate)\b"),
        "modify" => pattern!(r"(?i-u)\b(?:modified|edited|appended|overwr)"),
        "read" => pattern!(r"(?i-u)\b(?:read|opened|accessed|copied)\b"),
        "delete" | "delete-files" => pattern!(r"(?i-u)\b(?:deleted|removed|del|rm|FileDelete)\b"),
        "phishing" => pattern!(r"(?i-u)phish|sign-in page|login page"),
        "download" => pattern!(r"(?i-u)download|fetched|wget|curl|bitsadmin|certutil"),
        "command-and-control" => pattern!(r"(?i-u)beacon|\bc2\b|every \d+|check(?:ed)?[- ]in|reverse shell"),
        "scan" => pattern!(r"(?i-u)scan|sweep|probe"),
        "lateral-movement" => pattern!(r"(?i-u)\b(?:psexec|winrm|rdp|smb|ssh|wmic)\b"),
        "exfiltration" => pattern!(r"(?i-u)exfiltrat|upload|rclone|\d [GM]B"),
        "memory-dump" => pattern!(r"(?i-u)lsass|minidump|procdump|sekurlsa"),
        "store-read" => pattern!(r"(?i-u)\bsam\b|ntds|/etc/shadow|login data|id_rsa|credentials"),
        "guessing" => pattern!(r"(?i-u)spray|brute|failed (?:log|sign)|4625"),
        "token-theft" => pattern!(r"(?i-u)cookie|session token|access token"),
        "ticket-request" => pattern!(r"(?i-u)kerberoast|4769|service ticket"),
        "replication" => pattern!(r"(?i-u)dcsync|replicat"),
        "keylogging" => pattern!(r"(?i-u)keylog|keystroke"),
        "exploit" => pattern!(r"(?i-u)exploit"),
        "token-manipulation" => pattern!(r"(?i-u)impersonat|getsystem|named pipe"),
        "uac-bypass" => pattern!(r"(?i-u)\buac\b|fodhelper|cmstp|eventvwr"),
        "sudo-or-setuid" => pattern!(r"(?i-u)sudo|setuid|suid"),
        "service-or-task" => pattern!(r"(?i-u)schtasks|\bsc(?:\.exe)? (?:create|config)"),
        "role-or-group-change" => pattern!(r"(?i-u)/add\b|added to|AttachUserPolicy|add member"),
        "local-admin" => pattern!(r"(?i-u)administrators|high integrity|elevated"),
        "system" => pattern!(r"(?-u)\bSYSTEM\b"),
        "root" => pattern!(r"(?i-u)\broot\b|uid=0"),
        "domain-admin" => pattern!(r"(?i-u)domain admin"),
        "cloud-admin" => pattern!(r"(?i-u)AdministratorAccess|global admin"),
        "disable-defence" => pattern!(r"(?i-u)disabl|StopLogging|MpPreference|auditpol"),
        "clear-logs" => pattern!(r"(?i-u)wevtutil|cleared|history -c|\b1102\b"),
        "masquerade" => pattern!(r"(?i-u)masquerad|renamed|disguis"),
        "obfuscate" => pattern!(r"(?i-u)obfuscat|base64| -enc"),
        "proxy-execution" => pattern!(r"(?i-u)rundll32|regsvr32|mshta"),
        "inject" => pattern!(r"(?i-u)inject|RemoteThread"),
        "hide" => pattern!(r"(?i-u)hidden|attrib \+h"),
        _ => return None,
    })
}

/// Blocks every hostile-looking indicator and command line.
pub(super) fn rules(evidence: &Evidence<'_>) -> Value {
    let block = |target: String| {
        let action = if target.parse::<IpAddr>().is_ok() { Action::BlockAddress } else { Action::BlockDomain };
        json!({"action": action, "target": target})
    };
    let commands =
        commands(evidence).into_iter().map(|command| json!({"action": Action::BlockCommand, "target": command}));
    evidence.hostile_indicators().into_iter().map(block).chain(commands).collect()
}
