//! A case's steps as a graph, in one form for hostile and harmless ones, so that no rule of play can tell them apart.

use super::checked::Investigation;
use super::investigation::{ChainStep, Lines};

pub(crate) struct Node<'a> {
    /// The position of the step that it goes on from, which is an earlier one. The first step has none.
    pub(crate) parent: Option<usize>,
    /// The host or account that it is aimed at.
    pub(crate) entity: Option<&'a str>,
    pub(crate) host: Option<&'a str>,
    pub(crate) account: Option<&'a str>,
    pub(crate) indicators: &'a [String],
    pub(crate) lines: Lines,
}

impl Investigation {
    /// Earliest first.
    pub(crate) fn graph(&self) -> Vec<Node<'_>> {
        let hostile = self.chain().iter().map(|step| Node {
            parent: step.after,
            entity: Some(&step.entity),
            host: step.host.as_deref(),
            account: step.account.as_deref(),
            indicators: &step.indicators,
            lines: step.all_lines(),
        });
        let harmless = self.file.key.trail.iter().flatten().map(|step| Node {
            parent: step.after,
            entity: step.entity.as_deref(),
            host: step.host.as_deref(),
            account: step.account.as_deref(),
            indicators: &step.indicators,
            lines: step.events.clone(),
        });
        let nodes = hostile.chain(harmless).enumerate();
        nodes.map(|(position, node)| Node { parent: node.parent.or(position.checked_sub(1)), ..node }).collect()
    }

    /// The phase that brings a step's first event. Nothing in a recording waits for a phase to end.
    pub(crate) fn phase_of_step(&self, lines: &Lines) -> u32 {
        let staging = &self.file.staging;
        let phases = lines.iter().flat_map(|(table, lines)| lines.iter().map(|line| staging.phase_of(table, *line)));
        phases.min().filter(|_| staging.recording.is_none()).unwrap_or(1)
    }

    /// Whether a step is the attacker going on after the first phase.
    pub(crate) fn is_sequel(&self, step: &ChainStep) -> bool {
        self.phase_of_step(&step.all_lines()) > 1
    }

    /// The steps that are there to be found from the start, each by a pivot from another, with their positions.
    pub(crate) fn pivots(&self) -> impl Iterator<Item = (usize, &ChainStep)> {
        self.chain().iter().enumerate().filter(|(_, step)| step.from.is_some() && !self.is_sequel(step))
    }

    /// For each step, how many steps of the graph lead to it from the alert's.
    pub(crate) fn distances_from_alert(&self) -> Option<Vec<usize>> {
        let graph = self.graph();
        let way_back: Vec<usize> = std::iter::successors(Some(self.alerting()?), |at| graph[*at].parent).collect();
        let mut distances = Vec::new();
        for (position, node) in graph.iter().enumerate() {
            let on_the_way = way_back.iter().position(|at| *at == position);
            distances.push(on_the_way.or(node.parent.map(|parent| distances[parent] + 1))?);
        }
        Some(distances)
    }
}
