//! A case's text as passages, sorted by keywords into suspect and ordinary.

use std::cell::OnceCell;
use std::net::IpAddr;

use indexmap::IndexSet;

use crate::base::text::pattern;
use crate::protocol::indicators;

pub(super) struct Evidence<'a> {
    pub(super) text: &'a str,
    suspect: OnceCell<Vec<&'a str>>,
}

impl<'a> Evidence<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, suspect: OnceCell::new() }
    }

    /// Passages that show activity, and that nothing in them explains away.
    pub(super) fn suspect(&self) -> impl Iterator<Item = &'a str> {
        let is_suspect = |passage: &&str| {
            let activity = pattern!(
                r"(?i-u)\d:\d\d|\.exe\b|/(?:bin|tmp|etc)/|hxxp|\[\.\]|attacker|adversary|intruder|malicious|beacon|phish|implant|backdoor|exfiltrat|ransom|\bc2\b"
            );
            let explained = pattern!(
                r"(?i-u)\b(?:approved|authori[sz]ed|benign|legitimate|routine|expected|false positive|unrelated|ruled out|change (?:request|ticket)|as usual)\b"
            );
            activity.is_match(passage) && !explained.is_match(passage)
        };
        self.suspect.get_or_init(|| passages(self.text).filter(is_suspect).collect()).iter().copied()
    }

    pub(super) fn hostile_indicators(&self) -> IndexSet<String> {
        self.suspect().flat_map(outside_indicators).collect()
    }
}

/// Paragraphs, list items and table rows. An indented line belongs to the one above.
fn passages(text: &str) -> impl Iterator<Item = &str> {
    let starts =
        pattern!(r"(?m-u)^(?:[ \t]*\r?\n|[-*|\[]|\d+[.)] |\d{4}-\d\d)").find_iter(text).map(|start| start.start());
    let bounds: Vec<usize> = std::iter::once(0).chain(starts).chain([text.len()]).collect();
    (1..bounds.len()).map(move |end| text[bounds[end - 1]..bounds[end]].trim()).filter(|passage| !passage.is_empty())
}

/// Public addresses and domains. A name of two labels with a short first one is more often an account, as in j.doe.
pub(super) fn outside_indicators(passage: &str) -> Vec<String> {
    let is_outside = |indicator: &String| match indicator.parse::<IpAddr>() {
        Ok(IpAddr::V4(address)) => !(address.is_private() || address.is_loopback() || address.is_link_local()),
        Ok(IpAddr::V6(address)) => !(address.is_loopback() || address.is_unique_local()),
        Err(_) => {
            let inside = pattern!(r"(?-u)^[a-z]\.[a-z]+$|(?:^|\.)(?:local|internal|corp|lan)(?:\.|$)");
            indicator.contains('.') && !inside.is_match(indicator)
        }
    };
    indicators::indicators(passage).into_iter().filter(is_outside).collect()
}

/// The first label whose pattern the text matches.
pub(super) fn first_match<'a>(rules: &[(&'a str, &regex::Regex)], text: &str) -> Option<&'a str> {
    rules.iter().find(|(_, rule)| rule.is_match(text)).map(|(label, _)| *label)
}
