//! An investigation case: an alert, the logs around it, and what was true.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::staging::Staging;
use super::{Kind, Level, Source};
use crate::base::words::words;
use crate::protocol::tools::Priority;

#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct InvestigationFile {
    pub(crate) format: u32,
    pub(crate) id: String,
    #[schemars(with = "String", extend("const" = "investigation"))]
    pub(crate) kind: Kind,
    pub(crate) alert: Map<String, Value>,
    #[serde(default)]
    pub(crate) logs: Vec<Log>,
    /// Logs that other cases share, over which `logs` are laid. They have the same tables, in the same order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) company: Vec<Log>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) source: Option<Source>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) storyline: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) family: Option<Family>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) level: Option<Level>,
    /// Whether its storyline and its pair are the user's own, which no vendor can have seen.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) private: bool,
    /// Of the user's files that its storyline is from, so that a register can tell a rewritten one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) storyline_digest: Option<String>,
    pub(crate) key: Key,
    #[serde(default, skip_serializing_if = "Staging::is_empty")]
    pub(crate) staging: Staging,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Log {
    pub(crate) table: String,
    /// A file of JSON lines, plain or in gzip, relative to the suite.
    pub(crate) path: String,
    /// Fields that are columns from the start. Any other becomes one with the first event that has it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) columns: Vec<String>,
    /// Counted when the file is read, so that a verifier need not read it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) lines: Option<u64>,
    /// Its length unpacked. A gzip that still has this, `lines` and `sha256` is not checked again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) bytes: Option<u64>,
    /// Of the file as a package holds it. Event ids are derived from it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) sha256: Option<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Key {
    pub(crate) verdict: TrueVerdict,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) priority: Option<Priority>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) affected: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) chain: Option<Vec<ChainStep>>,
    /// In a benign case, the harmless steps around the alert, earliest first.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) trail: Option<Vec<TrailStep>>,
    /// Techniques that the attack used, where nobody has said which events show them. They are scored by recall.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) techniques: Vec<String>,
    /// Whether the attack may have steps or events that `chain` lacks. Then that is scored by recall too.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) partial: bool,
    /// Why the verdict is what it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) explanation: Option<String>,
    /// The facts that settle the case, by name. All are needed, and any one of a fact's events shows it.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) deciding: BTreeMap<String, Lines>,
    /// Events that bear on the case and are no step of it, such as a ticket or what a colleague did.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) context: Lines,
}

impl Log {
    pub(crate) fn new(table: &str, path: String) -> Self {
        Self { table: table.to_owned(), path, ..Self::default() }
    }
}

impl Key {
    pub(crate) fn of(verdict: TrueVerdict) -> Self {
        Self {
            verdict,
            priority: None,
            affected: None,
            chain: None,
            trail: None,
            techniques: Vec::new(),
            partial: false,
            explanation: None,
            deciding: BTreeMap::new(),
            context: Lines::new(),
        }
    }

    /// Points the steps at the lines that `moved` gives for their old ones.
    pub(crate) fn follow(&mut self, moved: impl Fn(&str, u64) -> u64) {
        let follow = |table: &str, lines: &mut Vec<u64>| lines.iter_mut().for_each(|line| *line = moved(table, *line));
        let follow_all = |events: &mut Lines| events.iter_mut().for_each(|(table, lines)| follow(table, lines));
        for step in self.chain.iter_mut().flatten() {
            follow(&step.table, &mut step.lines);
            follow_all(&mut step.events);
        }
        self.trail.iter_mut().flatten().for_each(|step| follow_all(&mut step.events));
        self.deciding.values_mut().chain([&mut self.context]).for_each(follow_all);
    }
}

words! {
    /// The kind of queue that an alert comes from.
    Family {
        Endpoint = "endpoint",
        Identity = "identity",
        Mail = "mail",
        Cloud = "cloud",
        Network = "network",
    }
}

words! {
    TrueVerdict {
        Malicious = "malicious",
        Benign = "benign",
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ChainStep {
    pub(crate) technique: String,
    pub(crate) entity: String,
    pub(crate) table: String,
    /// The lines of that table's file that show the step, counted from 1.
    pub(crate) lines: Vec<u64>,
    /// Other techniques that an analyst could defend.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) also: Vec<String>,
    /// The time of its first event.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) time: Option<DateTime<Utc>>,
    /// The host that the attacker holds when the step ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) host: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) account: Option<String>,
    /// A value that this step and the one at `from` both show, and that nothing nearer the alert does. It may be a
    /// whole field or part of one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) link: Option<String>,
    /// The position, from 0, of the step that this one is pivoted from. The alert's step has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) from: Option<usize>,
    /// The position of the step that it goes on from, if that is not the one just before it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) after: Option<usize>,
    /// All its lines, by table, `lines` included.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) events: BTreeMap<String, Vec<u64>>,
    /// The attacker's outside addresses and domains that it shows.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) indicators: Vec<String>,
    /// What it installs and a responder would remove, as the logs name it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) persistence: Option<String>,
    /// Whether data left or was harmed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) damage: bool,
    /// Whether it happened on a server or as an administrator, or gained an administrator's rights.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) privileged: bool,
}

/// A harmless step. Its fields mean what those of a [`ChainStep`] do.
#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TrailStep {
    pub(crate) time: DateTime<Utc>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) entity: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) host: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) account: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) link: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) from: Option<usize>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) after: Option<usize>,
    pub(crate) events: BTreeMap<String, Vec<u64>>,
    /// The outside addresses and domains that it shows. To block one stops it, as it would stop an attack.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) indicators: Vec<String>,
}

/// Lines of the logs, by table.
pub(crate) type Lines = BTreeMap<String, Vec<u64>>;

impl ChainStep {
    pub(crate) fn all_lines(&self) -> Lines {
        let mut lines = self.events.clone();
        lines.entry(self.table.clone()).or_insert_with(|| self.lines.clone());
        lines
    }
}

/// An attack is medium. Damage raises it by one, and so does reaching a server or an administrator's account.
pub(crate) fn priority_of<'a>(steps: impl IntoIterator<Item = &'a ChainStep>) -> Priority {
    let either = |(damage, privileged), step: &ChainStep| (damage || step.damage, privileged || step.privileged);
    match steps.into_iter().fold((false, false), either) {
        (true, true) => Priority::Critical,
        (false, false) => Priority::Medium,
        _ => Priority::High,
    }
}
