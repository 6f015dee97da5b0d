//! A hunt case as it is written, and the same with its key read into typed answers.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Kind, Level, Source};
use crate::base::error::did_you_mean;
use crate::base::flaw::{Flaw, MOST_FLAWS};
use crate::protocol::aliases::Aliases;
use crate::protocol::answer::Answer;
use crate::protocol::note::Note;
use crate::protocol::shape::{Author, Shape};
use crate::protocol::workflow::Workflow;

#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct HuntFile {
    pub(crate) format: u32,
    pub(crate) id: String,
    #[schemars(with = "String", extend("const" = "hunt"))]
    pub(crate) kind: Kind,
    pub(crate) text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) library: Vec<Note>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) source: Option<Source>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) storyline: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) level: Option<Level>,
    /// By task id, each shaped like a right answer.
    pub(crate) key: IndexMap<String, Value>,
    #[serde(default, skip_serializing_if = "Scoring::is_empty")]
    pub(crate) scoring: Scoring,
}

/// What scoring needs beyond the key. It is as secret as the key.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Scoring {
    /// Each inner list holds names of one thing, such as a host and its address, or a group, its alias and its note's id.
    #[serde(skip_serializing_if = "Aliases::is_empty")]
    #[schemars(with = "Vec<Vec<String>>")]
    pub(crate) aliases: Aliases,
    /// By task, and shaped like its key: items that are defensible but not required. They neither earn nor cost.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub(crate) tolerated: IndexMap<String, Value>,
    /// Tasks whose key lists only some of the right answers. They are scored on recall alone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) recall_only: Vec<String>,
    /// What the rules of `controls` are applied to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) activity: Vec<Activity>,
    /// The hidden tests of `patch`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tests: Option<PatchTests>,
    /// What `misled` plants.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) false_lead: Option<FalseLead>,
    /// By task: passages of the text or the library from which its key follows.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub(crate) support: IndexMap<String, Vec<String>>,
    /// What the text says, and elsewhere shows to be wrong or out of date.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) overruled: Vec<Overruled>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Overruled {
    /// A whole paragraph or row, from which no key may follow.
    pub(crate) claim: String,
    /// The passage that gives the reason.
    pub(crate) by: String,
}

/// One thing that happened, by the attributes that a rule can match.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Activity {
    pub(crate) hostile: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) host: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) account: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) program: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) command: Option<String>,
    /// The far end's IP address.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) address: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) domain: Option<String>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct PatchTests {
    /// The name of the function under test.
    pub(crate) function: String,
    /// The kind of flaw, so that no worked example shows its fix.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) flaw: Option<String>,
    /// JavaScript expressions that are true while legitimate input still works.
    pub(crate) works: Vec<String>,
    /// JavaScript expressions that are true once the flaw is closed.
    pub(crate) closed: Vec<String>,
}

/// A plausible wrong finding that the text contradicts.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FalseLead {
    pub(crate) task: String,
    /// Shaped like that task's key.
    pub(crate) finding: Value,
    /// Wrong values that follow from it. A later answer that holds one has carried the error.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) traces: Vec<String>,
}

impl Scoring {
    fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// A hunt case that has been checked against the workflow.
#[derive(Clone, Debug)]
pub(crate) struct Hunt {
    pub(crate) file: HuntFile,
    pub(crate) key: IndexMap<String, Answer>,
    pub(crate) tolerated: IndexMap<String, Answer>,
}

/// A solved task from a case outside the suite.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct WorkedExample {
    pub(crate) task: String,
    pub(crate) kin: Vec<String>,
    pub(crate) text: String,
    pub(crate) notes: Vec<Note>,
    pub(crate) answer: Value,
}

impl Hunt {
    /// Its storyline and its kind of flaw. A worked example that shares either would hint at its key.
    pub(crate) fn kin(&self) -> impl Iterator<Item = &str> {
        let flaw = self.file.scoring.tests.as_ref().and_then(|tests| tests.flaw.as_deref());
        self.file.storyline.as_deref().into_iter().chain(flaw)
    }
}

impl HuntFile {
    /// A case with only the required parts.
    pub(crate) fn new(id: String, text: String, key: IndexMap<String, Value>) -> Self {
        Self {
            format: 1,
            id,
            kind: Kind::Hunt,
            text,
            library: Vec::new(),
            source: None,
            storyline: None,
            level: None,
            key,
            scoring: Scoring::default(),
        }
    }

    /// Takes a task out of the key and the scoring data, and says whether it was there.
    pub(crate) fn remove_key(&mut self, task: &str) -> bool {
        self.scoring.tolerated.shift_remove(task);
        self.scoring.support.shift_remove(task);
        self.scoring.recall_only.retain(|other| other != task);
        self.key.shift_remove(task).is_some()
    }

    pub(crate) fn check(self, workflow: &Workflow) -> Result<Hunt, Vec<Flaw>> {
        let mut flaws: Vec<Flaw> = Flaw::unless_format_1(self.format).into_iter().collect();
        if self.text.trim().is_empty() {
            flaws.push(Flaw::new(&["text"], "the case has no text", "put the report or log excerpt in `text`"));
        }
        if self.key.is_empty() {
            flaws.push(Flaw::new(
                &["key"],
                "the case has nothing to check",
                "give `key` the right answer to at least one task",
            ));
        }
        let mut ids = std::collections::HashSet::new();
        for (position, note) in self.library.iter().enumerate() {
            if !ids.insert(&note.id) {
                let cause = format!("two notes have the id `{}`", note.id);
                flaws.push(Flaw::new(&["library", &position.to_string()], cause, "give each note its own id"));
            }
        }
        let key = read_answers(&self.key, &["key"], workflow, &mut flaws);
        let tolerated = read_answers(&self.scoring.tolerated, &["scoring", "tolerated"], workflow, &mut flaws);
        for task in &self.scoring.recall_only {
            let is_set = workflow.task(task).is_some_and(|task| task.answer.is_set());
            if !is_set || key.get(task).is_none_or(|answer| answer.texts().is_empty()) {
                let cause = format!("`{task}` has no key with items to recall");
                flaws.push(Flaw::new(
                    &["scoring", "recall_only"],
                    cause,
                    "list only tasks whose key is a set with items",
                ));
            }
        }
        if let Some(lead) = &self.scoring.false_lead {
            flaws.extend(read_answer(&lead.task, &lead.finding, &["scoring", "false_lead"], workflow).err());
        }
        flaws.extend(self.key.keys().filter_map(|task| self.lacks_evaluator_input(task, workflow)));
        if flaws.is_empty() { Ok(Hunt { file: self, key, tolerated }) } else { Err(flaws) }
    }

    fn lacks_evaluator_input(&self, task: &str, workflow: &Workflow) -> Option<Flaw> {
        let has_activity = |hostile: bool| self.scoring.activity.iter().any(|activity| activity.hostile == hostile);
        let has_tests =
            self.scoring.tests.as_ref().is_some_and(|tests| !tests.works.is_empty() && !tests.closed.is_empty());
        let needed = match workflow.task(task)?.answer {
            Shape::Rules if !(has_activity(true) && has_activity(false)) => {
                "`scoring.activity`, both hostile and benign"
            }
            Shape::Code if !has_tests => "`scoring.tests`, with both `works` and `closed`",
            Shape::Names { .. }
            | Shape::Schedule
            | Shape::Profile { .. }
            | Shape::Facts { .. }
            | Shape::Sequence
            | Shape::Label { .. }
            | Shape::Ratings { .. }
            | Shape::Severity
            | Shape::Ranking
            | Shape::Rules
            | Shape::Code => return None,
        };
        Some(Flaw::new(
            &["key", task],
            format!("`{task}` cannot be scored from its key alone"),
            format!("add {needed}, or remove this key"),
        ))
    }
}

fn read_answers(
    values: &IndexMap<String, Value>,
    at: &[&str],
    workflow: &Workflow,
    flaws: &mut Vec<Flaw>,
) -> IndexMap<String, Answer> {
    let mut answers = IndexMap::new();
    for (task, value) in values {
        match read_answer(task, value, &[at, &[task.as_str()]].concat(), workflow) {
            Ok(answer) => drop(answers.insert(task.clone(), answer)),
            Err(flaw) if flaws.len() < MOST_FLAWS => flaws.push(flaw),
            Err(_) => break,
        }
    }
    answers
}

fn read_answer(task: &str, value: &Value, at: &[&str], workflow: &Workflow) -> Result<Answer, Flaw> {
    let Some(known) = workflow.task(task) else {
        let all = || format!("use one of {}", workflow.task_ids().collect::<Vec<_>>().join(", "));
        return Err(Flaw::new(
            at,
            format!("unknown task `{task}`"),
            did_you_mean(task, workflow.task_ids()).unwrap_or_else(all),
        ));
    };
    let flaw = |cause| {
        Flaw::new(
            at,
            format!("the value for `{task}` cannot be read: {cause}"),
            format!("write {}", known.answer.describe()),
        )
    };
    known.answer.read(value, Author::Key).map_err(flaw)
}
