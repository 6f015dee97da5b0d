//! Takes the parts of a report out of a product's result. A word that the plan did not foresee is never guessed at.

use indexmap::IndexSet;
use serde_json::{Value, json};

use crate::base::json::plain_text;
use crate::base::text::{clip, pattern};
use crate::protocol::investigation::{ALERT_QUESTION, ORIGIN_QUESTION};
use crate::protocol::settings::product::{Recommendation, Vocabulary};
use crate::protocol::settings::selector::{Selector, items, texts};
use crate::protocol::tools::{Judgement, Move, ReportPart};

pub(super) const TEXT: &str = "text";
const MOST_RECOMMENDATIONS: usize = 100;
const LONGEST_WORD: usize = 60;

/// Something in a result that the plan does not read. The fault may be the plan's.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    /// The key of `result` that it is about.
    pub(crate) part: &'static str,
    pub(crate) cause: String,
    /// Whether it is the product's own slip if the plan has read this part of another result.
    pub(crate) doubts_only_the_pointer: bool,
}

impl Problem {
    pub(super) fn of_meaning(part: &'static str, cause: String) -> Self {
        Self { part, cause, doubts_only_the_pointer: false }
    }

    pub(super) fn of_pointer(part: &'static str, cause: String) -> Self {
        Self { part, cause, doubts_only_the_pointer: true }
    }

    /// Whether the result has no answer at all because of it.
    pub(crate) fn is_vital(&self) -> bool {
        [ReportPart::Verdict.word(), TEXT].contains(&self.part)
    }
}

pub(crate) struct PartReader<'a> {
    vocabulary: &'a Vocabulary,
    /// Whether a pointer may have `*`, a list may hold a word, and a verdict may be `escalate`.
    reads_in_full: bool,
    pub(crate) problems: Vec<Problem>,
}

impl<'a> PartReader<'a> {
    pub(crate) fn new(vocabulary: &'a Vocabulary, reads_in_full: bool) -> Self {
        Self { vocabulary, reads_in_full, problems: Vec::new() }
    }

    /// The part as `report` takes it, or the arguments of each `act`. None if it is not given, or cannot be read.
    pub(crate) fn read(&mut self, part: ReportPart, selector: &Selector, body: &Value) -> Option<Value> {
        let found = match self.reads_in_full {
            true => selector.select(body),
            false => body.pointer(selector.as_pointer()?).cloned(),
        };
        let found = found.filter(|value| !value.is_null() && *value != "")?;
        let (vocabulary, may_escalate) = (self.vocabulary, self.reads_in_full);
        match part {
            ReportPart::Verdict => {
                let meaning =
                    |word: &str| vocabulary.verdicts.read(word).filter(|it| may_escalate || *it != Judgement::Escalate);
                self.sole_word(part, "verdict_map", &found, meaning).map(|verdict| json!(verdict))
            }
            ReportPart::Priority => self
                .sole_word(part, "priority_map", &found, |word| vocabulary.priorities.read(word))
                .map(|it| json!(it)),
            ReportPart::Findings if selector.as_pointer().is_none() => {
                let findings = items(&found).flat_map(|item| self.findings_in(item, selector)).collect();
                self.checked(part, findings)
            }
            ReportPart::Actions => Some(self.recommendations(&found, selector)),
            ReportPart::Answers if selector.has_pattern() => self.checked(part, answers_among(&found)),
            ReportPart::Evidence
            | ReportPart::Findings
            | ReportPart::Affected
            | ReportPart::Unknown
            | ReportPart::Answers => self.checked(part, found),
        }
    }

    /// Words with two meanings among them give none.
    fn sole_word<T: PartialEq>(
        &mut self,
        part: ReportPart,
        map: &str,
        found: &Value,
        meaning: impl Fn(&str) -> Option<T>,
    ) -> Option<T> {
        let words: IndexSet<String> =
            if self.reads_in_full { items(found).map(plain_text).collect() } else { [plain_text(found)].into() };
        let first = words.first()?;
        let cause = if let Some(unknown) = words.iter().find(|word| meaning(word).is_none()) {
            format!("`{map}` has no `{}`", clip(unknown, LONGEST_WORD))
        } else if let Some(other) = words.iter().find(|word| meaning(word) != meaning(first)) {
            format!("`result.{part}` finds both `{}` and `{}`", clip(first, LONGEST_WORD), clip(other, LONGEST_WORD))
        } else {
            return meaning(first);
        };
        self.problems.push(Problem::of_meaning(part.word(), cause));
        None
    }

    fn checked(&mut self, part: ReportPart, value: Value) -> Option<Value> {
        match Move::read("report", &json!({"verdict": "benign", part.word(): value})) {
            Move::Report(report) => {
                self.require_bare_ids(part, report.evidence.iter().flatten().chain(report.cited_by_findings()));
                return Some(value);
            }
            Move::Misuse(cause) => self.unfit(part, &cause),
            Move::Query(_) | Move::Act(_) => {}
        }
        None
    }

    fn unfit(&mut self, part: ReportPart, cause: &str) {
        self.problems.push(Problem::of_pointer(part.word(), format!("its `{part}` cannot be read: {cause}")));
    }

    /// A link or a sentence would be scored as an id that no event has.
    fn require_bare_ids<'i>(&mut self, part: ReportPart, mut cited: impl Iterator<Item = &'i String>) {
        if let Some(text) = cited.find(|text| event_id_in(text).is_some_and(|id| id != *text)) {
            self.unfit(part, &format!("`{}` holds an id among other text, so it needs a `pattern`", clip(text, 120)));
        }
    }

    /// One for each technique that the item names, about the first entity that it names.
    fn findings_in(&mut self, item: &Value, selector: &Selector) -> Vec<Value> {
        let part = ReportPart::Findings;
        let [mut techniques, entities] = ["technique", "entity"].map(|name| self.field(part, item, selector, name));
        let evidence = self.evidence_in(part, item, selector);
        // Its events are cited all the same.
        if techniques.is_empty() && !evidence.is_empty() {
            techniques.push(String::new());
        }
        let entity = entities.first().map_or("", String::as_str);
        techniques
            .iter()
            .map(|technique| json!({"technique": technique, "entity": entity, "evidence": evidence}))
            .collect()
    }

    fn recommendations(&mut self, found: &Value, selector: &Selector) -> Value {
        let (part, vocabulary, mut acts) = (ReportPart::Actions, self.vocabulary, Vec::new());
        for item in items(found) {
            let words = json!(self.field(part, item, selector, "action"));
            let meaning = self.sole_word(part, "action_map", &words, |word| vocabulary.actions.read(word));
            let Some(Recommendation(Some(action))) = meaning else { continue };
            let evidence = self.evidence_in(part, item, selector);
            let mut targets: Vec<Value> =
                values(item, &selector.field("target")).into_iter().map(Value::from).collect();
            targets.extend(targets.is_empty().then_some(Value::Null));
            for target in targets {
                let arguments = json!({"action": action, "target": target, "evidence": evidence});
                match Move::read("act", &arguments) {
                    Move::Act(act) => {
                        self.require_bare_ids(part, act.evidence.iter());
                        acts.extend((!acts.contains(&arguments)).then_some(arguments));
                    }
                    Move::Misuse(cause) => self.unfit(part, &cause),
                    Move::Query(_) | Move::Report(_) => {}
                }
                if acts.len() > MOST_RECOMMENDATIONS {
                    let cause = format!("`result.actions` finds over {MOST_RECOMMENDATIONS} actions");
                    self.problems.push(Problem::of_meaning(part.word(), cause));
                    return acts.drain(..MOST_RECOMMENDATIONS).collect();
                }
            }
        }
        acts.into()
    }

    /// A pattern may find nothing in an item. A pointer that leads nowhere may be wrong.
    fn field(&mut self, part: ReportPart, item: &Value, selector: &Selector, name: &str) -> Vec<String> {
        let field = selector.field(name);
        if field.locate(item).is_none() {
            self.unfit(part, &format!("an item has no {name} at `{}`", field.pointers().join("`, `")));
        }
        values(item, &field)
    }

    fn evidence_in(&mut self, part: ReportPart, item: &Value, selector: &Selector) -> Vec<String> {
        let cited = values(item, &selector.field("evidence"));
        if cited.is_empty() && texts(item).into_iter().any(|text| event_id_in(text).is_some()) {
            self.unfit(part, "an item cites an event that its `evidence` does not find");
        }
        cited
    }
}

fn values(item: &Value, field: &Selector) -> Vec<String> {
    let found = field.select(item).unwrap_or_default();
    let distinct: IndexSet<String> = items(&found).map(plain_text).filter(|text| !text.is_empty()).collect();
    distinct.into_iter().collect()
}

/// A narrative does not say which question it answers. Each question takes only ids of its own kind.
fn answers_among(matches: &Value) -> Value {
    json!({ALERT_QUESTION: matches, ORIGIN_QUESTION: matches})
}

pub(super) fn event_id_in(text: &str) -> Option<&str> {
    pattern!("(?i-u)ev-[0-9a-f]{12}").find(text).map(|id| id.as_str())
}
