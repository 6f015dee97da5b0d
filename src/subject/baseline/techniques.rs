//! ATT&CK techniques, from the tools and words that usually show them.

use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::RegexSet;

use super::evidence::Evidence;
use crate::protocol::attack::{Attack, technique_ids};

const SIGNS: &[(&str, &str)] = &[
    ("T1566.001", r"attachment|\.docm|\.xlsm"),
    ("T1566.002", r"phishing link|clicked"),
    ("T1190", r"exploit|sql injection"),
    ("T1059.001", r"powershell"),
    ("T1059.003", r"cmd\.exe"),
    ("T1059.004", r"\b(?:ba)?sh -c|/bin/(?:ba)?sh"),
    ("T1059.005", r"\.vbs|wscript|macro"),
    ("T1047", r"\bwmic\b"),
    ("T1053.005", r"schtasks|scheduled task"),
    ("T1053.003", r"\bcron"),
    ("T1547.001", r"CurrentVersion\\+Run"),
    ("T1543.003", r"\bsc(?:\.exe)? (?:create|config)"),
    ("T1543.002", r"systemctl enable"),
    ("T1505.003", r"web ?shell"),
    ("T1136.001", r"net user .*/add|useradd"),
    ("T1098.004", r"authorized_keys"),
    ("T1098.001", r"CreateAccessKey"),
    ("T1548.002", r"fodhelper|\buac\b"),
    ("T1548.003", r"\bsudo"),
    ("T1003.001", r"lsass"),
    ("T1003.002", r"reg(?:\.exe)? save"),
    ("T1003.003", r"ntds"),
    ("T1003.008", r"/etc/shadow"),
    ("T1110", r"brute|spray|failed (?:log|sign)"),
    ("T1558.003", r"kerberoast"),
    ("T1033", r"whoami"),
    ("T1082", r"systeminfo|uname -"),
    ("T1087.002", r"net user /domain|adfind"),
    ("T1482", r"nltest"),
    ("T1046", r"nmap|port scan"),
    ("T1021.001", r"\brdp\b|mstsc"),
    ("T1021.002", r"psexec|admin\$"),
    ("T1021.004", r"\bssh "),
    ("T1021.006", r"winrm|wsmprovhost"),
    ("T1218.011", r"rundll32"),
    ("T1218.005", r"mshta"),
    ("T1027", r"base64| -enc"),
    ("T1685", r"MpPreference|disabled? (?:defender|antivirus)"),
    ("T1685.005", r"wevtutil"),
    ("T1105", r"certutil|bitsadmin|\bwget\b|\bcurl\b"),
    ("T1071.001", r"beacon"),
    ("T1114.003", r"InboxRule|forwarding rule"),
    ("T1560.001", r"\b(?:7z|rar|tar)\b"),
    ("T1567.002", r"rclone"),
    ("T1490", r"vssadmin|wbadmin|bcdedit"),
    ("T1486", r"ransom|encrypted files"),
    ("T1496", r"xmrig|\bminer\b"),
];

/// The techniques that a passage shows signs of, the most general first.
pub(super) fn signs_in(passage: &str) -> impl Iterator<Item = &'static str> {
    static SET: LazyLock<RegexSet> = LazyLock::new(|| {
        RegexSet::new(SIGNS.iter().map(|(_, sign)| format!("(?i){}", sign.replace(r"\b", r"(?-u:\b)"))))
            .expect("the patterns are valid")
    });
    SET.matches(passage).into_iter().map(|sign| SIGNS[sign].0)
}

pub(super) fn find(evidence: &Evidence<'_>, attack: &Attack) -> IndexSet<String> {
    let shown = evidence.suspect().flat_map(signs_in).map(str::to_owned);
    let lower = evidence.text.to_lowercase();
    let named = attack
        .techniques
        .active()
        .filter(|(_, technique)| technique.name.contains(' ') && lower.contains(&technique.name.to_lowercase()));
    technique_ids(evidence.text).chain(shown).chain(named.map(|(id, _)| id.to_owned())).collect()
}
