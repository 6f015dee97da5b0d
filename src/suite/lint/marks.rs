//! The checkable details of a library note, which it sets in backticks, and whether the evidence bears them out.

use chrono::NaiveDate;
use ipnet::IpNet;

use super::evidence::{Evidence, Passage, Prose, Side};
use crate::base::text::pattern;
use crate::protocol::answer::Answer;
use crate::protocol::canonical::{NameKind, plain};
use crate::protocol::note::Note;
use crate::protocol::shape::Shape;

pub(super) struct Mark<'a> {
    pub(super) text: &'a str,
    /// False when it follows "no", "not", "never", "unless" or "without" in its sentence.
    wanted: bool,
}

pub(super) fn marks(note: &Note) -> Vec<Mark<'_>> {
    let mut wanted = true;
    let mut found = Vec::new();
    let mut pieces = note.text.split('`');
    while let (Some(before), Some(text)) = (pieces.next(), pieces.next()) {
        let sentence = before.rsplit_once(". ").map(|(_, last)| last);
        let denies = pattern!(r"(?i-u)\b(?:no|not|never|unless|without)\b").is_match(sentence.unwrap_or(before));
        wanted = (wanted || sentence.is_some()) && !denies;
        found.push(Mark { text, wanted });
    }
    found
}

impl Mark<'_> {
    pub(super) fn range(&self) -> Option<IpNet> {
        self.text.parse().ok()
    }

    pub(super) fn agrees(&self, evidence: &Evidence<'_>, passages: &[&Passage]) -> bool {
        self.is_shown(evidence, passages) == self.wanted
    }

    fn is_shown(&self, evidence: &Evidence<'_>, passages: &[&Passage]) -> bool {
        if let Some(tactic) = evidence.attack.tactics.iter().find(|tactic| tactic.name == self.text) {
            let ids = evidence.keyed(NameKind::Technique).into_iter();
            let mut techniques = ids.filter_map(|id| evidence.attack.techniques.objects.get(id));
            return techniques.any(|technique| technique.tactics.contains(&tactic.id));
        }
        if let Some(keyed) = profile_label(evidence, self.text) {
            return keyed;
        }
        let Some(span) = pattern!(r"^(?:(.+) )?([0-9][0-9.-]+) to ([0-9][0-9.-]+)$").captures(self.text) else {
            let phrase = Prose::new(self.text);
            return passages.iter().any(|passage| passage.prose.holds_spelled(&phrase));
        };
        let (from, to) = (&span[2], &span[3]);
        match span.get(1).map(|subject| subject.as_str()) {
            None => in_dates(evidence, from, to),
            Some("CVSS") => evidence.hunt.key.values().any(|key| in_scores(key, from, to)),
            Some(product) => passages.iter().any(|passage| in_versions(passage, product, from, to)),
        }
    }
}

/// Whether a label such as a sector is in the key, if it is a label of a profile at all.
fn profile_label(evidence: &Evidence<'_>, text: &str) -> Option<bool> {
    evidence.workflow.tasks.iter().find_map(|task| {
        let Shape::Profile { parts } = &task.answer else { return None };
        parts.iter().flat_map(|part| &part.labels).find(|label| *label == text)?;
        Some(evidence.hunt.key.get(&task.id)?.texts().contains(&text))
    })
}

fn in_dates(evidence: &Evidence<'_>, from: &str, to: &str) -> bool {
    let (Ok(from), Ok(to)) = (from.parse::<NaiveDate>(), to.parse::<NaiveDate>()) else { return false };
    evidence.on(Side::Attacker).flat_map(|passage| &passage.times).any(|at| (from..=to).contains(&at.date_naive()))
}

fn in_scores(key: &Answer, from: &str, to: &str) -> bool {
    matches!((key, from.parse(), to.parse()), (Answer::Severity(score), Ok(from), Ok(to)) if (from..=to).contains(score))
}

fn in_versions(passage: &Passage, product: &str, from: &str, to: &str) -> bool {
    let numbers = |version: &str| version.split('.').map_while(|part| part.parse().ok()).collect::<Vec<u32>>();
    let mut after_product = passage.prose.as_str().split(&plain(product)).skip(1).collect::<Vec<_>>().into_iter();
    after_product.any(|rest| {
        let version = pattern!(r"^,? (?:version |release |v)?([0-9]+(?:\.[0-9]+)+)").captures(rest);
        version.is_some_and(|version| (numbers(from)..=numbers(to)).contains(&numbers(&version[1])))
    })
}
