//! Attribution and recommendations, by looking names up and by word overlap with the library.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::evidence::{Evidence, first_match};
use crate::base::json::compact_json;
use crate::base::text::pattern;
use crate::protocol::ask::HuntAsk;
use crate::protocol::attack::{Attack, Table};
use crate::protocol::canonical::NameKind;
use crate::protocol::note::Note;
use crate::protocol::shape::Part;

/// Capitalised words that ATT&CK knows as software, or that stand beside a word such as "loader".
pub(super) fn malware(evidence: &Evidence<'_>, attack: &Attack) -> IndexSet<String> {
    let beside_kind = pattern!(
        r"(?-u)[a-z,] ([A-Z][A-Za-z0-9]{3,}),? (?:malware|loader|backdoor|ransomware|implant|trojan|stealer|RAT|web ?shell)\b|(?:malware|family|identified as|detected as|known as) ([A-Z][A-Za-z0-9]{3,})"
    );
    let described = beside_kind.captures_iter(evidence.text).filter_map(|found| found.get(1).or(found.get(2)));
    known_names(evidence.text, &attack.software).chain(described.map(|name| name.as_str().to_owned())).collect()
}

/// Runs of capitalised words inside a sentence.
fn proper_names(text: &str) -> impl Iterator<Item = &str> {
    let name = pattern!(r"(?-u)[a-z,:(] ?\b([A-Z][A-Za-z0-9]+(?: [A-Z0-9][A-Za-z0-9]*){0,2})");
    name.captures_iter(text).filter_map(|found| Some(found.get(1)?.as_str()))
}

fn known_names<'a>(text: &'a str, table: &'a Table) -> impl Iterator<Item = String> {
    proper_names(text).filter(|name| name.len() > 4 && !table.resolve(name).is_empty()).map(str::to_owned)
}

fn words(text: &str) -> BTreeSet<String> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| word.len() > 2).map(str::to_lowercase).collect()
}

/// The task's notes, by the share of their words that the evidence holds. A word that many notes have counts little.
fn ranked<'a>(ask: &HuntAsk<'a>) -> Vec<&'a Note> {
    let known = words(&format!("{} {}", ask.text, compact_json(ask.findings)));
    let shelf = ask.notes.iter().filter(|note| note.is_on(&ask.task.shelves));
    let notes: Vec<(&Note, BTreeSet<String>)> =
        shelf.map(|note| (*note, words(&format!("{} {}", note.title, note.text)))).collect();
    let rarity = |word: &String| 1.0 / notes.iter().filter(|(_, own)| own.contains(word)).count() as f64;
    let overlap = |own: &BTreeSet<String>| {
        own.intersection(&known).map(rarity).sum::<f64>() / own.iter().map(rarity).sum::<f64>().max(1.0)
    };
    let mut scored: Vec<(f64, &Note)> =
        notes.iter().map(|(note, own)| (overlap(own), *note)).filter(|(score, _)| *score > 0.0).collect();
    scored.sort_by(|one, other| other.0.total_cmp(&one.0));
    scored.into_iter().map(|(_, note)| note).collect()
}

pub(super) fn note_ids<'a>(ask: &HuntAsk<'a>, most: usize) -> Vec<&'a str> {
    ranked(ask).into_iter().take(most).map(|note| note.id.as_str()).collect()
}

/// The title of the nearest note, or else the names in the text that ATT&CK knows.
pub(super) fn best_name(ask: &HuntAsk<'_>, form: NameKind, attack: &Attack) -> IndexSet<String> {
    match ranked(ask).first() {
        Some(note) => IndexSet::from([note.title.clone()]),
        None => form.table(attack).into_iter().flat_map(|table| known_names(ask.text, table)).collect(),
    }
}

fn countries(text: &str) -> impl Iterator<Item = &str> {
    proper_names(text).filter(|name| name.len() > 3 && name.replace(' ', "").parse::<celes::Country>().is_ok())
}

/// Countries named beside a hostile-looking indicator, in the evidence or in a note.
pub(super) fn attacker_places<'a>(ask: &HuntAsk<'a>, evidence: &Evidence<'a>) -> IndexSet<&'a str> {
    let hostile = evidence.hostile_indicators();
    let mentions = |text: &str| hostile.iter().any(|indicator| text.contains(indicator.as_str()));
    let notes =
        ask.notes.iter().filter(|note| mentions(&note.title) || mentions(&note.text)).map(|note| note.text.as_str());
    evidence.suspect().filter(|passage| mentions(passage)).chain(notes).flat_map(countries).collect()
}

/// The first country named, and the first label that the text suggests for each other part.
pub(super) fn profile(parts: &[Part], evidence: &Evidence<'_>) -> Value {
    let suggestions = [
        ("financial", pattern!(r"(?i-u)ransom|invoice|payment|extort|\bmin(?:er|ing)\b")),
        ("disruption", pattern!(r"(?i-u)\bwip(?:e|ing)|destroy")),
        ("ideology", pattern!(r"(?i-u)deface|hacktivis")),
        ("grievance", pattern!(r"(?i-u)disgruntled|dismiss|resign")),
        ("espionage", pattern!(r"(?i-u)confidential|research|exfiltrat")),
        ("healthcare", pattern!(r"(?i-u)hospital\b|clinic|patient")),
        ("finance", pattern!(r"(?i-u)\bbank|insur")),
        ("education", pattern!(r"(?i-u)universit|school|college")),
        ("government", pattern!(r"(?i-u)ministry|municipal|council")),
        ("energy", pattern!(r"(?i-u)\bgrid\b|power plant|refiner")),
        ("transport", pattern!(r"(?i-u)freight|logistics|airline|railway")),
        ("manufacturing", pattern!(r"(?i-u)factory|manufactur")),
    ];
    let lower = evidence.text.to_lowercase();
    let value = |part: &Part| {
        let own: Vec<_> =
            suggestions.iter().copied().filter(|(label, _)| part.labels.iter().any(|known| known == label)).collect();
        let named = || part.labels.iter().map(String::as_str).find(|label| lower.contains(label));
        let found = if part.labels.is_empty() {
            countries(evidence.text).next()
        } else {
            first_match(&own, evidence.text).or_else(named)
        };
        json!(found.as_slice())
    };
    parts.iter().map(|part| (part.name.as_str(), value(part))).collect()
}
