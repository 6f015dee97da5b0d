//! Lays out the task graph, with each task's error split into its own and what it inherited.

use std::collections::HashMap;

use serde::Serialize;

use super::wording;
use crate::model::figure::{Figure, Scope};
use crate::model::results::Results;
use crate::protocol::strategy::Strategy;
use crate::protocol::workflow::{Task, Workflow};

#[derive(Serialize)]
pub(super) struct Graph<'a> {
    nodes: Vec<Node<'a>>,
    /// Positions among the nodes: from a task to one that needs it.
    edges: Vec<(usize, usize)>,
    levels: usize,
    /// The nodes in its fullest level.
    breadth: usize,
}

#[derive(Serialize)]
struct Node<'a> {
    id: &'a str,
    level: usize,
    /// Its centre, as a share of the width.
    across: f64,
    /// The error that remains when the earlier findings are true.
    own: f64,
    /// What the true findings win back.
    inherited: f64,
    text: String,
}

/// None unless both `guided` and `repaired` ran, since only their difference shows where an error began.
pub(super) fn model<'a>(workflow: &'a Workflow, results: &Results) -> Option<Graph<'a>> {
    let mut graph = Graph { nodes: Vec::new(), edges: Vec::new(), levels: 0, breadth: 0 };
    let mut positions: HashMap<&str, usize> = HashMap::new();
    for task in &workflow.tasks {
        let sources: Vec<usize> = task.needs.iter().filter_map(|need| positions.get(need.as_str()).copied()).collect();
        let level = sources.iter().map(|&source| graph.nodes[source].level + 1).max().unwrap_or(0);
        if let Some(node) = node(task, level, results) {
            positions.insert(&task.id, graph.nodes.len());
            graph.edges.extend(sources.into_iter().map(|source| (source, graph.nodes.len())));
            graph.nodes.push(node);
            graph.levels = graph.levels.max(level + 1);
        }
    }
    (0..graph.levels).for_each(|level| graph.spread(level));
    (!graph.nodes.is_empty()).then_some(graph)
}

fn node<'a>(task: &'a Task, level: usize, results: &Results) -> Option<Node<'a>> {
    let scope = Scope::Task(task.id.clone());
    let guided = Figure::Hunt(Strategy::Guided, scope.clone());
    let lift = results.figures.get(&Figure::Lift(Strategy::Repaired, scope))?;
    // A task with nothing upstream inherits nothing: any difference there is chance.
    let inherited = if level == 0 { 0.0 } else { (-lift.value).max(0.0) };
    let own = (1.0 - results.figures.get(&guided)?.value - inherited).max(0.0);
    let clear = if level > 0 && lift.interval.high < 0.0 { "*" } else { "" };
    let text = format!("{} + {}{clear}", wording::value(&guided, own), wording::value(&guided, inherited));
    Some(Node { id: &task.id, level, across: 0.0, own, inherited, text })
}

impl Graph<'_> {
    /// Spaces a level's nodes evenly, each near those that it needs.
    fn spread(&mut self, level: usize) {
        let pull = |node: usize| {
            let sources: Vec<f64> =
                self.edges.iter().filter(|edge| edge.1 == node).map(|edge| self.nodes[edge.0].across).collect();
            sources.iter().sum::<f64>() / sources.len().max(1) as f64
        };
        let mut members: Vec<usize> = (0..self.nodes.len()).filter(|&node| self.nodes[node].level == level).collect();
        members.sort_by(|&one, &other| pull(one).total_cmp(&pull(other)));
        self.breadth = self.breadth.max(members.len());
        for (place, &node) in members.iter().enumerate() {
            self.nodes[node].across = (place as f64 + 0.5) / members.len() as f64;
        }
    }
}
