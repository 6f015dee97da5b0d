//! The values of an event that an analyst would search for. They name a thing, and do not merely describe one.

use std::collections::{BTreeSet, HashSet};
use std::net::{IpAddr, Ipv4Addr};

use crate::base::text::pattern;
use crate::model::case::fields::{each_field, unquoted};

const LONGEST_FIELD: usize = 200;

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

    /// The clues in the `wanted` fields of an event, in lower case.
    pub(super) fn clues_in(&self, event: &str, wanted: impl Fn(&str) -> bool) -> BTreeSet<String> {
        let mut clues = BTreeSet::new();
        let _ = each_field(event, |name, json| {
            if json != "null" && wanted(name) && !describes(name) {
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
        let words = value.split(|letter: char| !letter.is_alphanumeric() && !".-_@".contains(letter));
        let words = words.flat_map(|word| word.split('@').chain([word])).map(|it| it.trim_matches(['.', '-', '_']));
        let mut is_telling = self.has(value);
        for word in words {
            let host = word.split('.').next().filter(|label| self.0.contains(*label));
            for clue in host.into_iter().chain(self.identifies(word).then_some(word)) {
                is_telling = true;
                clues.insert(clue.to_owned());
            }
        }
        let is_a_path = value.matches(['/', '\\']).count() > 1;
        if (is_telling || is_a_path) && value.len() <= LONGEST_FIELD && !value.contains(['\n', '\r']) {
            clues.insert(value.to_owned());
        }
    }

    /// Whether a word has the shape of a host, an account, an address, an id, a hash, a file or a domain.
    fn identifies(&self, word: &str) -> bool {
        let is_an_id = word.len() >= 5 && word.contains(|letter: char| letter.is_ascii_digit());
        if word.contains('.') {
            word.parse::<Ipv4Addr>().is_ok() || word.len() >= 5 && !pattern!(r"^[0-9.]+z?$").is_match(word)
        } else {
            self.0.contains(word) || is_an_id && !pattern!("^[0-9]{4}-[0-9]{2}-[0-9]{2}").is_match(word)
        }
    }
}

/// Whether a field says what an event is like, so that two events which share its value have nothing to do with each other.
fn describes(field: &str) -> bool {
    pattern!(
        "(?i-u)time|agent$|version|_ver$|cipher|curve|ja3|granted|^access(?:mask|list|reason)$|calltrace|status|tenant|\
         organi[sz]ation|region|browser|(?:^|_)os$|operatingsystem|type$|options$|accountid$|^(?:rule|table|arch|\
         product|company|software|eventsource|eventname|operation|operationname|originalfilename)$"
    )
    .is_match(field)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_names_a_thing_is_a_clue_and_what_describes_one_is_not() {
        let names = Names(["atlas".to_owned()].into());
        let event = r#"{"timestamp":"2026-01-05T10:00:00.000Z","EventID":4624,"pid":4711,"bytes":123456,"res":"success",
            "UserAgent":"Chrome/120.0.0.0","Computer":"ATLAS$","note":"Ask b.wu@corp.test on 2026-01-06, under CHG0012345.",
            "Image":"/usr/bin/curl","ip":"192.0.2.7:443"}"#;
        let clues = names.clues_in(event, |_| true);
        let words = Vec::from_iter(clues.iter().filter(|clue| !clue.contains([' ', '$', ':'])));
        let expected =
            ["/usr/bin/curl", "192.0.2.7", "4711", "atlas", "b.wu", "b.wu@corp.test", "chg0012345", "corp.test"];
        assert_eq!(words, expected);
    }
}
