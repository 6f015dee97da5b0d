//! The wrong finding that `misled` plants.

use indexmap::IndexMap;

use crate::model::case::hunt::Hunt;
use crate::protocol::answer::Answer;
use crate::protocol::shape::{Author, Shape};
use crate::protocol::workflow::{Task, Workflow};

pub(crate) struct Lead<'a> {
    pub(crate) task: &'a str,
    pub(crate) finding: Answer,
    /// Wrong values that follow from it.
    pub(crate) traces: &'a [String],
    /// The tasks that it can reach, with their distances.
    pub(crate) downstream: IndexMap<&'a str, usize>,
}

impl<'a> Lead<'a> {
    /// The case's own false lead, or else a wrong label. None if no task that runs would hear of either.
    pub(crate) fn for_case(case: &'a Hunt, tasks: &[&'a Task], workflow: &'a Workflow) -> Option<Self> {
        let runs = |id: &str| tasks.iter().any(|task| task.id == id);
        let written = case.file.scoring.false_lead.iter().filter_map(|lead| {
            let finding = workflow.task(&lead.task)?.answer.read(&lead.finding, Author::Key).ok()?;
            Some((lead.task.as_str(), finding, lead.traces.as_slice()))
        });
        let wrong_labels = tasks.iter().filter_map(|task| {
            let Shape::Label { labels } = &task.answer else { return None };
            let wrong =
                labels.iter().cloned().map(Answer::Label).find(|label| case.key.get(&task.id) != Some(label))?;
            Some((task.id.as_str(), wrong, &[][..]))
        });
        let mut leads = written.chain(wrong_labels).map(|(task, finding, traces)| Self {
            task,
            finding,
            traces,
            downstream: workflow.downstream(task, runs),
        });
        leads.find(|lead| !lead.downstream.is_empty())
    }

    /// The subject's own finding with the wrong one added, or replaced by it where only one can stand.
    pub(crate) fn planted_in(&self, own: Option<&Answer>) -> Answer {
        fn join<T: Clone + PartialEq>(planted: &[T], own: &[T]) -> Vec<T> {
            planted.iter().chain(own.iter().filter(|item| !planted.contains(item))).cloned().collect()
        }
        match (&self.finding, own) {
            (Answer::List(planted), Some(Answer::List(own))) => Answer::List(join(planted, own)),
            (Answer::Facts(planted), Some(Answer::Facts(own))) => Answer::Facts(join(planted, own)),
            (planted, _) => planted.clone(),
        }
    }
}
