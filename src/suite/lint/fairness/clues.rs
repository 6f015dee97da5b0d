//! The values of an event that an analyst would search for. They name a thing, and do not merely describe one.

use std::collections::{BTreeSet, HashSet};
use std::net::IpAddr;

use crate::base::text::pattern;
use crate::model::case::fields::{each_field, unquoted};

const LONGEST_PATH: usize = 200;

/// The hosts and accounts of a case and its company, in lower case.
pub(super) struct Names(pub(super) HashSet<String>);

impl Names {
    /// Whether it is a host, an account or an address. Those are worth a search however often they occur.
    pub(super) fn has(&self, clue: &str) -> bool {
        self.is_listed(clue) || clue.parse::<IpAddr>().is_ok()
    }

    pub(super) fn is_listed(&self, clue: &str) -> bool {
        self.0.contains(clue.split_once('@').map_or(clue, |(account, _)| account))
    }

    /// In lower case.
    pub(super) fn clues_in(&self, event: &str) -> BTreeSet<String> {
        let mut clues = BTreeSet::new();
        let _ = each_field(event, |name, json| {
            // A browser's version has the form of an address.
            if json != "null" && !pattern!("(?i-u)time|agent$|version|_ver$|clientinfo").is_match(name) {
                self.add_clues(name, &unquoted(json).to_ascii_lowercase(), &mut clues);
            }
        });
        clues
    }

    fn add_clues(&self, field: &str, value: &str, clues: &mut BTreeSet<String>) {
        if value.bytes().all(|byte| byte.is_ascii_digit()) {
            let is_an_id = pattern!("(?i-u)^p?pid$|processid$|^ses$|^number$").is_match(field);
            return clues.extend((is_an_id && value.len() >= 3).then(|| value.to_owned()));
        }
        let is_telling = names_things(field);
        let words = value.split(|letter: char| !letter.is_alphanumeric() && !".-_@".contains(letter));
        for word in words.flat_map(|word| word.split('@').chain([word])).map(|it| it.trim_matches(['.', '-', '_'])) {
            let host = word.split('.').next().filter(|label| self.0.contains(*label));
            let whole = (self.has(word) || is_telling && identifies(word)).then_some(word);
            clues.extend(host.into_iter().chain(whole).map(str::to_owned));
        }
        let is_a_path = pattern!(r#"^(?:[a-z]:|hk[a-z]+)?[/\\][^"\r\n]*[/\\][^ "\r\n]+$"#).is_match(value);
        if self.has(value) || is_telling && is_a_path && value.len() <= LONGEST_PATH {
            clues.insert(value.to_owned());
        }
    }
}

/// Whether a word has the shape of an id, a hash, a file or a domain, and not that of a version or a date.
fn identifies(word: &str) -> bool {
    let has_a_mark = word.contains(|letter: char| letter == '.' || letter.is_ascii_digit());
    word.len() >= 5 && has_a_mark && !pattern!(r"^[0-9]*\.[0-9.]*z?$|^[0-9]{4}-[0-9]{2}-[0-9]{2}").is_match(word)
}

/// Whether a field may hold a process, a session, a file or a site. In any other, such as an application's id or a
/// system call's argument, two events share values though they have nothing to do with each other.
fn names_things(field: &str) -> bool {
    pattern!(
        "(?i-u)(?:process|logon|session|message|correlation|device|host|accesskey|object)_?(?:gu)?id$|hash|sha256|\
         command_?line|proctitle|script|image|file_?name|path$|exe$|task|pipe|target(?:object|resources)?$|url|uri|query|\
         answers|(?:host|server|service|object|machine)_?name$|sender|recipient|subject$|parameters|elements|details?$|\
         _description|notes?$|^(?:uid|name|title|host|cs_host|fqdn|indicator|number|change|cmdb_ci|package|installer)$"
    )
    .is_match(field)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_names_a_thing_is_a_clue_and_what_describes_one_is_not() {
        let names = Names(["atlas", "b.wu"].map(str::to_owned).into());
        let event = r#"{"timestamp":"2026-01-05T10:00:00.000Z","EventID":4624,"pid":4711,"bytes":123456,"res":"success",
            "UserAgent":"Chrome/120.0.0.0","Computer":"ATLAS$","note":"Ask b.wu@corp.test on 2026-01-06, under CHG0012345.",
            "Image":"/usr/bin/curl","ip":"192.0.2.7:443","AppId":"00000003-0000-0000-c000-000000000000","a0":"ffffff9c"}"#;
        let expected =
            ["/usr/bin/curl", "192.0.2.7", "4711", "atlas", "b.wu", "b.wu@corp.test", "chg0012345", "corp.test"];
        assert_eq!(Vec::from_iter(names.clues_in(event)), expected);
    }
}
