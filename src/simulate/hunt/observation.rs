//! Each step as one entry of the report. Hostile and harmless steps are worded by the same draws, so style tells nothing.

use chrono::{DateTime, Duration, Utc};

use super::clock;
use super::prose::ProseWriter;
use super::record::{self, Record, mentions};
use crate::base::text::pattern;
use crate::protocol::canonical::refang;
use crate::simulate::incident::truth::{Incident, Step};

const DISTRACTORS: usize = 2;

/// Whose step an entry shows.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Actor {
    Attacker,
    /// Another intruder, about whom no task asks.
    Second,
    Staff,
}

pub(super) struct Observation<'a> {
    pub(super) step: &'a Step,
    pub(super) actor: Actor,
    pub(super) reference: String,
    pub(super) records: Vec<Record>,
    pub(super) text: String,
    /// Whether `text` is a row of the report's table.
    pub(super) tabular: bool,
    /// The text as a reader understands it: refanged, unescaped and in lower case.
    searchable: String,
}

pub(super) struct Observations<'a> {
    /// The attacker's first, earliest first.
    pub(super) all: Vec<Observation<'a>>,
    /// That of the second actor, if there is one.
    pub(super) second_motive: Option<&'a str>,
    prefix: String,
    local_offset: i32,
}

pub(super) fn observe<'a>(incident: &'a Incident, writer: &mut ProseWriter<'_>) -> Observations<'a> {
    writer.start_part("observations");
    let prefix = writer.say("reference.prefix", &[]);
    let mut observations =
        Observations { all: Vec::new(), second_motive: None, prefix, local_offset: incident.organisation.utc_offset };
    let distractors = writer.structure.sample(&incident.distractors, DISTRACTORS);
    let harmless = incident.look_alike.iter().chain(distractors).map(|step| (step, Actor::Staff));
    for (position, (step, actor)) in
        incident.steps.iter().map(|step| (step, Actor::Attacker)).chain(harmless).enumerate()
    {
        writer.start_part(&format!("observation {position}"));
        observations.all.push(observations.entry(step, actor, writer));
    }
    observations
}

fn write(step: &Step, records: &[Record], reference: &str, time: &str, writer: &mut ProseWriter<'_>) -> (String, bool) {
    let sentence = writer.structure.sample(&step.sentences, 1).pop().cloned().unwrap_or_default();
    let sentence = if writer.structure.chance(40) { defang(&sentence) } else { sentence };
    let slots = [("reference", reference), ("time", time), ("sentence", sentence.as_str())];
    let joined = |spell: fn(&Record) -> String, joint| records.iter().map(spell).collect::<Vec<_>>().join(joint);
    let fits_a_row = !joined(Record::as_pairs, "").contains('|') && !sentence.contains('|') && records.len() < 3;
    match writer.structure.below(10) {
        0..=2 if fits_a_row => {
            (format!("| {reference} | {time} | {sentence} | {} |", joined(Record::as_pairs, " // ")), true)
        }
        3 => (format!("{}\n    {}", writer.say("observation.log", &slots), joined(Record::as_json, "\n    ")), false),
        4 | 5 => {
            (format!("{}\n    {}", writer.say("observation.log", &slots), joined(Record::as_pairs, "\n    ")), false)
        }
        _ => {
            let details: Vec<String> = records.iter().map(|record| record.as_prose(writer)).collect();
            (format!("{} {}", writer.say("observation.prose", &slots), details.join(" ")), false)
        }
    }
}

/// Makes every address and reserved domain in the text unclickable, whoever it belongs to.
pub(super) fn defang(text: &str) -> String {
    let last_dot = pattern!(r"(?-u)\b((?:192\.0\.2|198\.51\.100|203\.0\.113))\.([0-9])|([a-z0-9])\.(example|test)\b");
    last_dot.replace_all(text, "$1$3[.]$2$4").replace("https://", "hxxps://").replace("http://", "hxxp://")
}

impl<'a> Observations<'a> {
    pub(super) fn entry(&self, step: &'a Step, actor: Actor, writer: &mut ProseWriter<'_>) -> Observation<'a> {
        let (reference, time) = self.stamp(step.time, writer);
        let records = record::excerpt(step);
        let (text, tabular) = write(step, &records, &reference, &time, writer);
        let searchable = refang(&text).replace(r"\\", r"\").to_lowercase();
        Observation { step, actor, reference, records, text, tabular, searchable }
    }

    pub(super) fn of(&self, actor: Actor) -> impl Iterator<Item = &Observation<'a>> {
        self.all.iter().filter(move |observation| observation.actor == actor)
    }

    pub(super) fn hostile(&self) -> impl Iterator<Item = &Observation<'a>> {
        self.of(Actor::Attacker)
    }

    pub(super) fn second(&self) -> impl Iterator<Item = &Observation<'a>> {
        self.of(Actor::Second)
    }

    pub(super) fn harmless(&self) -> impl Iterator<Item = &Observation<'a>> {
        self.of(Actor::Staff)
    }

    pub(super) fn mention(&self, name: &str) -> bool {
        self.all.iter().any(|observation| observation.shows(name))
    }

    /// When the attacker's first and last steps happened.
    pub(super) fn span(&self) -> (DateTime<Utc>, DateTime<Utc>) {
        let times = || self.hostile().map(|observation| observation.step.time);
        (times().min().unwrap_or_default(), times().max().unwrap_or_default())
    }

    /// A fresh reference, and a spelling of the time.
    pub(super) fn stamp(&self, at: DateTime<Utc>, writer: &mut ProseWriter<'_>) -> (String, String) {
        let reference = format!("{}-{}", self.prefix, writer.invent("name.reference"));
        (reference, clock::spell(at, self.local_offset, &mut writer.structure))
    }

    /// A reference and time for something that the defenders did, within `hours` after the attacker's last step.
    pub(super) fn stamp_later(&self, hours: i64, writer: &mut ProseWriter<'_>) -> (String, String) {
        let at = self.span().1 + Duration::seconds(writer.surface.between(3600, hours * 3600));
        self.stamp(at, writer)
    }
}

impl Observation<'_> {
    pub(super) fn shows(&self, name: &str) -> bool {
        mentions(&self.searchable, &name.replace(r"\\", r"\").to_lowercase())
    }
}
