//! The hunt as data: stages, tasks, their modules and the edges between them.

use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::shape::Shape;
use crate::base::flaw::Flaw;

static BUILT_IN: LazyLock<Arc<Workflow>> =
    LazyLock::new(|| crate::base::input::built_in(include_str!("../../mappings/workflow.yaml")));

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Workflow {
    pub(crate) format: u32,
    pub(crate) stages: Vec<Stage>,
    /// Each task stands after those that it needs.
    pub(crate) tasks: Vec<Task>,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stage {
    pub(crate) id: String,
    pub(crate) title: String,
    /// What a summary made for this stage is about.
    pub(crate) focus: String,
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Task {
    pub(crate) id: String,
    pub(crate) title: String,
    pub(crate) stage: String,
    pub(crate) modules: Vec<Module>,
    #[serde(default)]
    pub(crate) needs: Vec<String>,
    #[serde(default)]
    pub(crate) shelves: Vec<String>,
    pub(crate) question: String,
    pub(crate) answer: Shape,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Module {
    Ner,
    Rex,
    Spa,
    Sum,
    Sim,
    Map,
    Rag,
    Cls,
    Math,
}

impl Module {
    fn can_prepare(self) -> bool {
        matches!(self, Self::Ner | Self::Rex | Self::Spa | Self::Sum | Self::Rag)
    }

    fn can_conclude(self) -> bool {
        !matches!(self, Self::Ner | Self::Spa | Self::Rag)
    }
}

impl Workflow {
    pub(crate) fn built_in() -> Arc<Self> {
        Arc::clone(&BUILT_IN)
    }

    pub(crate) fn task(&self, id: &str) -> Option<&Task> {
        self.tasks.iter().find(|task| task.id == id)
    }

    pub(crate) fn task_ids(&self) -> impl Iterator<Item = &str> {
        self.tasks.iter().map(|task| task.id.as_str())
    }

    pub(crate) fn stage(&self, id: &str) -> Option<&Stage> {
        self.stages.iter().find(|stage| stage.id == id)
    }

    /// The tasks that a finding of `origin` can reach by way of `present` tasks, each with its distance in edges.
    pub(crate) fn downstream<'a>(
        &'a self,
        origin: &'a str,
        present: impl Fn(&str) -> bool,
    ) -> IndexMap<&'a str, usize> {
        let mut reached = IndexMap::from([(origin, 0)]);
        for task in self.tasks.iter().filter(|task| present(&task.id)) {
            if let Some(nearest) = task.needs.iter().filter_map(|need| reached.get(need.as_str())).min() {
                reached.insert(task.id.as_str(), nearest + 1);
            }
        }
        reached.shift_remove(origin);
        reached
    }

    pub(crate) fn flaws(&self) -> Vec<Flaw> {
        const MOST_TASKS: usize = 200;
        const LONGEST_ID: usize = 64;
        let mut flaws: Vec<Flaw> = Flaw::unless_format_1(self.format).into_iter().collect();
        if self.tasks.len().max(self.stages.len()) > MOST_TASKS {
            return vec![Flaw::new(&["tasks"], format!("there are over {MOST_TASKS} tasks or stages"), "remove some")];
        }
        let mut earlier: HashSet<&str> = HashSet::new();
        for (position, task) in self.tasks.iter().enumerate() {
            let mut refuse = |field: &str, cause: &str, remedy: &str| {
                flaws.push(Flaw::new(
                    &["tasks", &position.to_string(), field],
                    format!("task `{}` {cause}", task.id),
                    remedy,
                ));
            };
            if self.stage(&task.stage).is_none() {
                refuse("stage", "is in an unknown stage", "name one of `stages`");
            }
            if !task.needs.iter().all(|need| earlier.contains(need.as_str())) {
                refuse("needs", "needs a task that does not stand before it", "correct the id, or move the task down");
            }
            if !task
                .modules
                .split_last()
                .is_some_and(|(last, rest)| last.can_conclude() && rest.iter().all(|module| module.can_prepare()))
            {
                refuse(
                    "modules",
                    "has modules that cannot run in this order",
                    "end with one of rex, sum, sim, map, cls and math; only ner, rex, spa, sum and rag may come before",
                );
            }
            let plain_id = (1..=LONGEST_ID).contains(&task.id.len())
                && task.id.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
            if !earlier.insert(&task.id) || self.stage(&task.id).is_some() || !plain_id {
                refuse(
                    "id",
                    "has an id that is taken or not plain",
                    &format!("give it an id of its own, in up to {LONGEST_ID} letters, digits and _"),
                );
            }
        }
        flaws
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_workflow_has_thirty_sound_tasks() {
        let workflow = Workflow::built_in();
        assert_eq!(workflow.tasks.len(), 30);
        assert!(workflow.flaws().is_empty(), "{:?}", workflow.flaws());
    }

    #[test]
    fn distance_downstream_is_the_shortest_path_through_tasks_that_run() {
        let workflow = Workflow::built_in();
        let all = workflow.downstream("infrastructure", |_| true);
        assert_eq!((all["geography"], all["actor"], all["ttps"]), (1, 2, 3));
        assert!(!all.contains_key("malware"));
        assert!(!workflow.downstream("infrastructure", |task| task != "network").contains_key("ttps"));
    }
}
