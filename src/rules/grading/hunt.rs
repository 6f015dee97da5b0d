//! Scores one answer against one case's key, by the task's answer type.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::sync::OnceLock;

use indexmap::IndexSet;

use super::aliases::has_several_names;
use super::blocking::Traffic;
use super::matching::{Canon, Item, Match, match_up, ordered_pairs};
use crate::base::text::squash;
use crate::model::case::hunt::Hunt;
use crate::model::rules::Rules;
use crate::protocol::aliases::Aliases;
use crate::protocol::answer::{Answer, Schedule};
use crate::protocol::attack::Attack;
use crate::protocol::canonical::NameKind;
use crate::protocol::shape::Shape;
use crate::protocol::workflow::Task;

const HIT_DEPTH: usize = 3;

pub(crate) struct TaskGrader<'a> {
    pub(crate) case: &'a Hunt,
    pub(crate) task: &'a Task,
    pub(crate) key: &'a Answer,
    pub(crate) keyed: IndexSet<Item>,
    tolerated: IndexSet<Item>,
    /// For a task that asks for rules.
    traffic: OnceLock<Box<Traffic<'a>>>,
    attack: &'a Attack,
    rules: Rules,
}

/// An answer with its items worked out, so that it can be marked against many keys.
pub(crate) struct Given<'a> {
    pub(crate) answer: &'a Answer,
    pub(crate) items: IndexSet<Item>,
    /// Such an item can be read only with the case at hand.
    has_several_names: bool,
}

impl<'a> Given<'a> {
    pub(crate) fn new(task: &Task, answer: &'a Answer, attack: &Attack) -> Self {
        let items = Canon { attack, aliases: Aliases::none(), is_in_case: None }.items(&task.answer, answer);
        Self { answer, items, has_several_names: answer.texts().into_iter().any(has_several_names) }
    }
}

impl<'a> TaskGrader<'a> {
    /// The case must have a key for the task, as every scheduled one has.
    pub(crate) fn new(case: &'a Hunt, task: &'a Task, attack: &'a Attack, rules: Rules) -> Self {
        let (keyed, tolerated, traffic) = Default::default();
        let mut grader = Self { case, task, key: &case.key[&task.id], keyed, tolerated, traffic, attack, rules };
        grader.keyed = grader.items(grader.key);
        grader.tolerated = case.tolerated.get(&task.id).map(|answer| grader.items(answer)).unwrap_or_default();
        grader
    }

    fn items(&self, answer: &Answer) -> IndexSet<Item> {
        let (file, tolerated) = (&self.case.file, self.case.tolerated.get(&self.task.id));
        let known = LazyCell::new(|| {
            let labelled = tolerated.into_iter().chain([self.key]).flat_map(Answer::texts);
            let others = file.library.iter().map(|note| &note.title).chain(file.scoring.aliases.iter().flatten());
            labelled.chain(others.map(String::as_str)).map(squash).collect::<IndexSet<String>>()
        });
        let is_in_case: &dyn Fn(&str) -> bool = &|name| known.contains(&squash(name));
        let is_in_case = self.rules.reads_aliases_in_an_item().then_some(is_in_case);
        Canon { attack: self.attack, aliases: &file.scoring.aliases, is_in_case }.items(&self.task.answer, answer)
    }

    fn given_items<'g>(&self, given: &'g Given<'_>) -> Cow<'g, IndexSet<Item>> {
        if given.has_several_names && self.rules.reads_aliases_in_an_item() {
            Cow::Owned(self.items(given.answer))
        } else {
            Cow::Borrowed(&given.items)
        }
    }

    pub(crate) fn is_recall_only(&self) -> bool {
        self.case.file.scoring.recall_only.contains(&self.task.id)
    }

    /// For an answer that is a set. Of a profile, only the keyed parts count.
    pub(crate) fn matched(&self, given: &Given<'_>) -> Match {
        let items = self.given_items(given);
        let mut items: Vec<&Item> = items.iter().collect();
        if let Answer::Profile(keyed_parts) = self.key {
            items.retain(|item| keyed_parts.contains_key(item.head()));
        }
        let has_kin = matches!(self.task.answer, Shape::Names { form: NameKind::Technique });
        match_up(&items, &self.keyed, &self.tolerated, has_kin)
    }

    /// From 0 to 1. A patch is scored by its recorded tests, and never here.
    pub(crate) fn score(&self, given: &Given<'_>) -> f64 {
        match (&self.task.answer, given.answer, self.key) {
            (Shape::Sequence, ..) => {
                ordered_pairs(&Vec::from_iter(&*self.given_items(given)), &self.keyed, &self.tolerated)
            }
            (Shape::Ranking, ..) if !self.keyed.is_empty() => {
                let items = self.given_items(given);
                f64::from(items.iter().take(HIT_DEPTH).any(|item| self.keyed.iter().any(|keyed| item.is(keyed))))
            }
            _ if self.is_recall_only() => self.matched(given).capped_recall(),
            (_, Answer::List(_) | Answer::Facts(_) | Answer::Profile(_), _) => self.matched(given).f1(),
            (_, Answer::Schedule(given), Answer::Schedule(key)) => schedule_overlap(given, key),
            (_, Answer::Label(given), Answer::Label(key)) => f64::from(given == key),
            (_, Answer::Ratings(given), Answer::Ratings(key)) => {
                key.iter().filter(|(part, label)| given.get(*part) == Some(label)).count() as f64 / key.len() as f64
            }
            (_, Answer::Severity(given), Answer::Severity(key)) => 1.0 - (given - key).abs() / 10.0,
            (_, Answer::Rules(rules), _) => {
                self.traffic.get_or_init(|| Box::new(Traffic::of(&self.case.file.scoring))).net_benefit(rules)
            }
            // An answer is read by its key's shape, so these do not occur.
            (
                _,
                Answer::Schedule(_) | Answer::Label(_) | Answer::Ratings(_) | Answer::Severity(_) | Answer::Code(_),
                _,
            ) => 0.0,
        }
    }
}

/// The mean Jaccard overlap of the parts that the key has.
fn schedule_overlap(given: &Schedule, key: &Schedule) -> f64 {
    fn overlap<T: PartialEq>(given: Vec<T>, key: Vec<T>) -> f64 {
        let shared = given.iter().filter(|item| key.contains(item)).count();
        match given.len() + key.len() - shared {
            0 => 1.0,
            either => shared as f64 / either as f64,
        }
    }
    let hours = key.hours.as_ref().map(|key| overlap(given.hours.iter().flatten().collect(), key.iter().collect()));
    let days =
        key.weekdays.as_ref().map(|key| overlap(given.weekdays.iter().flatten().collect(), key.iter().collect()));
    let parts: Vec<f64> = hours.into_iter().chain(days).collect();
    parts.iter().sum::<f64>() / parts.len() as f64
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::model::case::hunt::HuntFile;
    use crate::protocol::shape::Author;
    use crate::protocol::workflow::Workflow;

    fn score(task: &str, key: Value, answer: Value) -> f64 {
        let (workflow, attack) = (Workflow::built_in(), Attack::built_in());
        let mut file = HuntFile::new("case".into(), "text".into(), [(task.to_owned(), key)].into());
        file.scoring.aliases.push(vec!["fs-01".into(), "10.0.0.5".into()]);
        file.scoring.tolerated = [("ttps".to_owned(), json!(["T1105"]))].into();
        let (case, task) = (file.check(&workflow).unwrap(), workflow.task(task).unwrap());
        let answer = task.answer.read(&answer, Author::Subject).unwrap();
        crate::rules::statistics::round6(
            TaskGrader::new(&case, task, &attack, Rules::CURRENT).score(&Given::new(task, &answer, &attack)),
        )
    }

    #[test]
    fn each_answer_type_scores_as_its_formula_says() {
        let impact = |c, i, a| json!({"confidentiality": c, "integrity": i, "availability": a});
        let reach = |to| json!({"purpose": "Lateral Movement", "destination": to});
        for (task, key, answer, expected) in [
            (
                "infrastructure",
                json!(["a.example", "b.example"]),
                json!(["A[.]example", "a.example", "c.example"]),
                0.5,
            ),
            ("malware", json!([]), json!("none"), 1.0),
            ("malware", json!([]), json!(["Emotet"]), 0.0),
            ("malware", json!(["Emotet"]), json!([]), 0.0),
            ("ttps", json!(["T1059.001"]), json!(["T1059"]), 0.5),
            ("ttps", json!(["T1059"]), json!(["T1059.001"]), 0.5),
            ("ttps", json!(["T1059.001"]), json!(["T1059.003"]), 0.0),
            ("ttps", json!(["T1059.001", "T1059.003"]), json!(["T1059"]), 0.333333),
            ("ttps", json!(["T1685"]), json!(["T1562.001", "T1105"]), 1.0),
            ("actor", json!(["Ember Bear"]), json!(["UAC-0056"]), 1.0),
            ("actor", json!(["Saint Bear"]), json!(["UAC-0056"]), 1.0),
            ("actor", json!(["Saint Bear"]), json!(["Ember Bear"]), 0.0),
            ("actor", json!(["Saint Bear", "Ember Bear"]), json!(["UAC-0056"]), 0.666667),
            ("actor", json!(["Ember Bear", "Saint Bear"]), json!(["UAC-0056", "Ember Bear"]), 1.0),
            ("network", json!([reach("fs-01")]), json!([reach("10.0.0.5"), reach("FS-01")]), 1.0),
            ("network", json!([reach("fs-01")]), json!([reach("fs-02")]), 0.0),
            ("victims", json!({"sectors": ["energy"]}), json!({"sectors": ["Energy"], "motive": "espionage"}), 1.0),
            (
                "schedule",
                json!({"hours": [1, 2], "weekdays": ["mon"]}),
                json!({"hours": [2, 3], "weekdays": ["Monday"]}),
                0.666667,
            ),
            ("timeline", json!(["a", "b", "c"]), json!(["a", "c", "b"]), 0.666667),
            ("timeline", json!(["a", "b", "c"]), json!(["c", "b", "a"]), 0.0),
            ("timeline", json!(["a", "b"]), json!(["a", "x", "b"]), 0.5),
            ("impact", impact("high", "low", "none"), impact("H", "L", "H"), 0.666667),
            ("severity", json!("AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"), json!(7.3), 0.75),
            ("playbook", json!(["p4"]), json!(["p1", "p1", "p2", "P4"]), 1.0),
            ("playbook", json!(["p4"]), json!(["p1", "p2", "p3", "p4"]), 0.0),
            ("advisories", json!([]), json!(["a1"]), 0.0),
        ] {
            assert_eq!(score(task, key.clone(), answer.clone()), expected, "{task}: {answer} for {key}");
        }
    }
}
