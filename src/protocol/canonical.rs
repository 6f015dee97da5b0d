//! Canonical forms: the spellings of a name or indicator that count as the same thing.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use super::attack::{Attack, Table, technique_ids};
use crate::base::text::{pattern, squash};

/// What a piece of text names, which decides the spellings that are equal.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum NameKind {
    /// Any proper name. Letter case, spaces and punctuation do not matter.
    #[default]
    Name,
    /// The id of a library note, or an event's reference.
    Note,
    Software,
    Group,
    Campaign,
    Technique,
    Place,
    /// An address, domain, URL, mail address or hash.
    Indicator,
    /// An address or domain, also when it is given as a URL.
    Host,
    Path,
    /// A program, with or without its folder and `.exe`.
    Program,
    /// An account, with or without its domain.
    Account,
    Command,
    /// An account, program, path or setting.
    Entity,
    /// A host or an account, told apart by how it is written. No workflow asks for one.
    #[serde(skip)]
    HostOrAccount,
}

impl NameKind {
    pub(super) const COUNT: usize = Self::HostOrAccount as usize + 1;

    /// The spelling that stands for all equal ones, before any alias is looked up.
    pub(crate) fn spell(self, text: &str) -> String {
        match self {
            Self::Name | Self::Note | Self::Software | Self::Group | Self::Campaign => squash(text),
            Self::Technique => technique_ids(text).next().unwrap_or_else(|| squash(text)),
            Self::Place => place(text),
            Self::Indicator => indicator(text),
            Self::Host => host(text),
            Self::Path => path(text),
            Self::Program => program(text),
            Self::Account => account(text),
            Self::Command => plain(&refang(text)),
            Self::Entity => entity(text),
            Self::HostOrAccount => host_or_account(text),
        }
    }

    /// Everything that the text may stand for: ATT&CK ids where it has them, and otherwise its spelling.
    pub(crate) fn identities(self, text: &str, attack: &Attack) -> Vec<String> {
        self.identities_of(self.spell(text), attack)
    }

    /// The same, of a text that is already spelled.
    pub(crate) fn identities_of(self, spelling: String, attack: &Attack) -> Vec<String> {
        match self.table(attack).map(|table| table.resolve(&spelling)) {
            // Several techniques share a name such as "Cloud Accounts", so that name says none of them.
            Some([_, _, ..]) if self == Self::Technique => vec![spelling],
            Some(ids) if !ids.is_empty() => ids.to_vec(),
            _ => vec![spelling],
        }
    }

    pub(crate) fn table(self, attack: &Attack) -> Option<&Table> {
        match self {
            Self::Software => Some(&attack.software),
            Self::Group => Some(&attack.groups),
            Self::Campaign => Some(&attack.campaigns),
            Self::Technique => Some(&attack.techniques),
            Self::Name
            | Self::Note
            | Self::Place
            | Self::Indicator
            | Self::Host
            | Self::Path
            | Self::Program
            | Self::Account
            | Self::Command
            | Self::Entity
            | Self::HostOrAccount => None,
        }
    }
}

/// Undoes the ways in which reports make an indicator unclickable.
pub(crate) fn refang(text: &str) -> String {
    let restore = |found: &regex::Captures<'_>| {
        let inner = found[0].trim_matches(['[', ']', '(', ')', '{', '}']).to_lowercase();
        match inner.as_str() {
            "hxxp" => "http".to_owned(),
            "dot" => ".".to_owned(),
            "at" => "@".to_owned(),
            _ => inner,
        }
    };
    let defanged = pattern!(r"(?i-u)\bhxxp|[\[({](?:\.|dot|:|://|/|@|at)[\])}]");
    // To replace allocates before it searches, and few texts have anything to replace.
    if defanged.is_match(text) { defanged.replace_all(text, restore).into_owned() } else { text.to_owned() }
}

/// Lower case, no quotes, single spaces, and single forward slashes for any separator.
pub(crate) fn plain(text: &str) -> String {
    let (mut plain, mut owes_space) = (String::with_capacity(text.len()), false);
    for letter in text.to_lowercase().chars() {
        match letter {
            '"' | '\'' | '`' | '“' | '”' | '‘' | '’' => {}
            _ if letter.is_whitespace() => owes_space = !plain.is_empty(),
            '/' | '\\' if !owes_space && plain.ends_with('/') => {}
            _ => {
                plain.extend(std::mem::take(&mut owes_space).then_some(' '));
                plain.push(if letter == '\\' { '/' } else { letter });
            }
        }
    }
    plain
}

fn path(text: &str) -> String {
    let path = plain(text);
    if path.len() > 1 { path.trim_end_matches('/').to_owned() } else { path }
}

fn program(text: &str) -> String {
    let path = path(text);
    let name = path.rsplit('/').next().unwrap_or_default();
    name.strip_suffix(".exe").unwrap_or(name).to_owned()
}

fn account(text: &str) -> String {
    let name = plain(text);
    let name = name.rsplit('/').next().unwrap_or_default();
    name.split('@').next().unwrap_or_default().to_owned()
}

/// Without any domain before a backslash or after an `@`, or the `$` of a computer's account.
fn host_or_account(text: &str) -> String {
    let is_account = text.contains(['\\', '@']) || text.starts_with("arn:");
    let mut name = if is_account { account(text) } else { host(text) };
    name.truncate(name.trim_end_matches('$').len());
    name
}

fn entity(text: &str) -> String {
    let path = path(text);
    for (long, short) in [("hkey_local_machine", "hklm"), ("hkey_current_user", "hkcu"), ("hkey_users", "hku")] {
        if let Some(key) = path.strip_prefix(long) {
            return format!("{short}{key}");
        }
    }
    let in_domain = text.matches('\\').count() == 1 && !path.starts_with(['/', '.', '%']) && !path.starts_with("hk");
    if !path.contains(':') && (in_domain || path.contains('@') && !path.contains('/')) {
        return account(text);
    }
    path.strip_suffix(".exe").unwrap_or(&path).to_owned()
}

fn place(text: &str) -> String {
    let lower = text.trim().to_lowercase();
    let name = squash(lower.strip_prefix("the ").unwrap_or(&lower));
    let name = if name == "uk" { "gb".to_owned() } else { name };
    name.parse::<celes::Country>().map_or(name, |country| country.alpha2.to_owned())
}

/// Splits an indicator into its scheme with `://`, its host without a default or bare port, and the rest.
fn split_indicator(text: &str) -> (String, String, String) {
    let text = refang(text).to_lowercase();
    let text = text.trim_matches(|letter: char| letter.is_whitespace() || "\"'`<>“”".contains(letter));
    let (scheme, rest) = text.split_at(text.find("://").map_or(0, |at| at + 3));
    let (authority, tail) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    let bare = match authority.rsplit_once(':') {
        Some((name, port)) if port.parse::<u16>().is_ok() && (!name.contains(':') || name.ends_with(']')) => name,
        _ => authority,
    };
    let bare = bare.trim_matches(['[', ']']).trim_end_matches('.');
    let host = bare.parse::<IpAddr>().map_or_else(|_| bare.to_owned(), |address| address.to_canonical().to_string());
    (scheme.to_owned(), host, tail.trim_end_matches('/').to_owned())
}

fn indicator(text: &str) -> String {
    match split_indicator(text) {
        (_, host, tail) if tail.is_empty() => host,
        (scheme, host, tail) => format!("{scheme}{host}{tail}"),
    }
}

fn host(text: &str) -> String {
    split_indicator(text.trim().trim_start_matches('\\').replace('\\', "/").as_str()).1
}

/// The one id that a technique's name or old id stands for, or else its spelling.
pub(crate) fn current_technique(text: &str, attack: &Attack) -> String {
    NameKind::Technique.identities(text, attack).swap_remove(0)
}

#[cfg(test)]
mod tests {
    use super::NameKind::*;
    use super::*;

    #[test]
    fn spellings_of_one_thing_are_equal() {
        let attack = Attack::built_in();
        for (form, one, other) in [
            (Indicator, "hxxps://Update[.]example(.)net/a/", "https://update.example.net/a"),
            (Indicator, "2001:0DB8:0:0:0:0:0:7", "[2001:db8::7]:443"),
            (Indicator, "203.0.113[.]7:8443", "203.0.113.7"),
            (Indicator, "bob[at]example[dot]org", "Bob@example.org"),
            (Host, "https://cdn.example.net:8443/a?b", "cdn.example.net."),
            (Host, r"\\FS-01\share", "fs-01"),
            (Path, r#""C:\\Users\Public\a.dll""#, "c:/users/public/a.dll"),
            (Program, r"C:\Windows\System32\cmd.exe", "CMD"),
            (Account, r"CORP\J.Doe", "j.doe@corp.example"),
            (Command, "reg  save 'HKLM\\SAM' x", "REG save HKLM/SAM x"),
            (Entity, r"HKEY_LOCAL_MACHINE\SAM", r"HKLM\SAM"),
            (Entity, "LSASS.exe", "lsass"),
            (Place, "USA", "the United States"),
            (Place, "UK", "United Kingdom"),
            (Place, "Netherlands", "NL"),
            (Group, "Cozy Bear", "APT 29"),
            (Software, "mimikatz", "S0002"),
            (Technique, "t1562.001 (Disable or Modify Tools)", "T1685"),
            (Technique, "T1073", "T1574.001"),
            (Technique, "LSASS Memory", "T1003/001"),
        ] {
            assert_eq!(form.identities(one, &attack), form.identities(other, &attack), "{one} and {other}");
        }
    }

    #[test]
    fn different_things_stay_apart() {
        let attack = Attack::built_in();
        for (form, one, other) in [
            (Indicator, "203.0.113.17", "203.0.11.317"),
            (Indicator, "2001:db8::7", "2001:db8::8"),
            (Indicator, "https://example.net/a", "https://example.net/b"),
            (Path, "/tmp/a", "/var/tmp/a"),
            (Entity, r"HKLM\SAM", r"HKLM\SYSTEM"),
            (Entity, r"C:\a.txt", r"D:\a.txt"),
            (Place, "Niger", "Nigeria"),
            (Technique, "T1059.001", "T1059.003"),
        ] {
            assert_ne!(form.identities(one, &attack), form.identities(other, &attack), "{one} and {other}");
        }
    }

    #[test]
    fn plain_text_has_single_spaces_and_slashes_once_its_quotes_are_gone() {
        assert_eq!(plain(" \t'A' \" B\\\\/'/C / /\u{a0}ΟΔΟΣ ` "), "a b/c / / οδος");
    }

    #[test]
    fn a_shared_alias_stands_for_both_groups() {
        assert_eq!(Group.identities("UAC-0056", &Attack::built_in()).len(), 2);
    }
}
