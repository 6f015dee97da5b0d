//! Checks that a case is fair: its key follows from its evidence, and no label leaks.
//!
//! Proofs read the text and the library, as a subject would. `scoring.support` proves nothing: a value that rests on it
//! alone is counted apart. A generated case must be provable throughout; in any other, what cannot be checked is counted.

mod chronology;
pub(crate) mod evidence;
mod fairness;
pub(crate) mod investigation;
mod leaks;
mod marks;
mod names;
mod notes;
pub(crate) mod patch;
mod response;
#[cfg(test)]
mod tests;

use std::fmt;
use std::ops::AddAssign;

use serde::Serialize;

use crate::base::error::Result;
use crate::model::case::Labeller;
use crate::model::case::hunt::{Hunt, PatchTests};
use crate::protocol::answer::Answer;
use crate::protocol::attack::Attack;
use crate::protocol::canonical::NameKind;
use crate::protocol::shape::Shape;
use crate::protocol::workflow::{Task, Workflow};
use crate::sandbox::patch::test_patch;
use evidence::Evidence;
use fairness::path::Path;
use patch::examine_patch;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Finding {
    pub(crate) task: String,
    pub(crate) level: Level,
    pub(crate) cause: String,
    pub(crate) remedy: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Level {
    Error,
    Warning,
}

/// Keyed values, by how far each was proved. Each part of a fact is one value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub(crate) struct Tally {
    /// Found in the evidence, in canonical form.
    pub(crate) stated: usize,
    /// Worked out again from the evidence.
    pub(crate) derived: usize,
    /// A matter of judgement, for which the case quotes a passage that it really holds.
    pub(crate) quoted: usize,
    pub(crate) unchecked: usize,
    /// At odds with the evidence.
    pub(crate) failed: usize,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Examination {
    pub(crate) findings: Vec<Finding>,
    pub(crate) tally: Tally,
    /// Of an investigation that names its deciding evidence.
    pub(crate) path: Option<Path>,
}

/// Everything that is wrong with a case, and the count of what was proved. It fails only if the patch tests cannot run.
pub(crate) fn examine(hunt: &Hunt, workflow: &Workflow, attack: &Attack) -> Result<Examination> {
    let mut examination = examine_text(hunt, workflow, attack);
    let run = |code: &str, tests: &PatchTests| test_patch(code, &tests.function, &tests.works, &tests.closed);
    examine_patch(&mut examination, hunt, run)?;
    Ok(examination)
}

/// Every check that runs no code. A keyed patch is left out of the tally.
pub(crate) fn examine_text(hunt: &Hunt, workflow: &Workflow, attack: &Attack) -> Examination {
    let evidence = Evidence::new(hunt, workflow, attack);
    let mut examination = Examination::default();
    for task in &workflow.tasks {
        if let Some(key) = hunt.key.get(&task.id) {
            let mut check = Check { evidence: &evidence, task, examination: &mut examination };
            check.support();
            check.key(key);
            leaks::check(&mut check, key);
            response::false_lead(&mut check, key);
        }
    }
    examination
}

/// The examination of one task's key.
struct Check<'a> {
    evidence: &'a Evidence<'a>,
    task: &'a Task,
    examination: &'a mut Examination,
}

impl<'a> Check<'a> {
    fn key(&mut self, key: &Answer) {
        let task = self.task;
        let shelved = self.evidence.notes(task).next().is_some();
        match (&task.answer, key) {
            (Shape::Names { form: NameKind::Technique }, Answer::List(ids)) => names::techniques(self, ids),
            (Shape::Names { form: NameKind::Place }, Answer::List(places)) if shelved => notes::places(self, places),
            (Shape::Names { form: NameKind::Note } | Shape::Ranking, Answer::List(ids)) => {
                notes::check(self, NameKind::Note, ids);
            }
            (Shape::Names { form }, Answer::List(names)) if shelved => notes::check(self, *form, names),
            (Shape::Names { form }, Answer::List(names)) => names::list(self, *form, names),
            (Shape::Profile { parts }, Answer::Profile(values)) => names::profile(self, parts, values),
            (Shape::Facts { parts }, Answer::Facts(facts)) => names::facts(self, parts, facts),
            (_, Answer::List(references)) => chronology::sequence(self, references),
            (_, Answer::Schedule(schedule)) => chronology::schedule(self, schedule),
            (_, Answer::Severity(score)) => response::severity(self, *score),
            (_, Answer::Rules(rules)) => response::rules(self, rules),
            (_, Answer::Ratings(ratings)) => ratings.values().for_each(|label| self.judgement(label)),
            (_, Answer::Label(label)) => self.judgement(label),
            (_, Answer::Code(_) | Answer::Profile(_) | Answer::Facts(_)) => {}
        }
    }

    fn passages(&self) -> &'a [String] {
        self.evidence.hunt.file.scoring.support.get(&self.task.id).map_or(&[], Vec::as_slice)
    }

    fn support(&mut self) {
        for passage in self.passages() {
            if !self.evidence.quotes(self.task, passage) {
                let start: String = passage.chars().take(60).collect();
                self.report(
                    Level::Error,
                    format!("the supporting passage \"{start}\" is in neither the text nor this task's notes"),
                    "quote it exactly",
                );
            }
        }
    }

    fn is_generated(&self) -> bool {
        self.evidence.hunt.file.source.as_ref().is_some_and(|source| source.labelled_by == Some(Labeller::Generator))
    }

    fn stated(&mut self) {
        self.examination.tally.stated += 1;
    }

    fn derived(&mut self) {
        self.examination.tally.derived += 1;
    }

    /// Counts a value that no rule can prove.
    fn judgement(&mut self, value: &str) {
        if self.passages().iter().any(|passage| self.evidence.quotes(self.task, passage)) {
            self.examination.tally.quoted += 1;
        } else if self.is_generated() {
            self.fail(format!("no passage supports `{value}`"), "quote one in `scoring.support`");
        } else {
            self.examination.tally.unchecked += 1;
        }
    }

    /// A proof did not go through. That condemns a generated case; another may simply be laid out differently.
    fn unproved(&mut self, value: &str, cause: String, remedy: &str) {
        if self.is_generated() { self.fail(cause, remedy) } else { self.judgement(value) }
    }

    /// The evidence seems to say otherwise, by a reading that is certain only for generated cases.
    fn doubt(&mut self, cause: String, remedy: &str) {
        if self.is_generated() {
            return self.fail(cause, remedy);
        }
        self.examination.tally.unchecked += 1;
        self.report(Level::Warning, cause, remedy);
    }

    fn fail(&mut self, cause: String, remedy: &str) {
        self.examination.tally.failed += 1;
        self.report(Level::Error, cause, remedy);
    }

    fn report(&mut self, level: Level, cause: String, remedy: &str) {
        self.examination.findings.push(Finding { task: self.task.id.clone(), level, cause, remedy: remedy.to_owned() });
    }
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.stated += other.stated;
        self.derived += other.derived;
        self.quoted += other.quoted;
        self.unchecked += other.unchecked;
        self.failed += other.failed;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { stated, derived, quoted, unchecked, failed } = self;
        write!(
            out,
            "{stated} proved as stated, {derived} proved as derived, {quoted} only supported by a quoted passage, \
             {unchecked} could not be checked, {failed} failed"
        )
    }
}
