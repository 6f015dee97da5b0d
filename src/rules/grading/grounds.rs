//! Whether a report cites the events that settle its case.

use std::collections::HashSet;

use super::findings::Seen;
use crate::protocol::tools::{MOST_EVIDENCE, Report};
use crate::rules::play::scenario::Scenario;

/// Whether it cites a shown event of every deciding fact, and not so many events that it could be by luck.
pub(super) fn cites_every_fact(scenario: &Scenario<'_>, report: &Report, seen: Seen<'_>) -> bool {
    let (cited, counted) = match report.evidence.as_ref().filter(|ids| !ids.is_empty()) {
        Some(ids) => (HashSet::from_iter(ids), ids.len()),
        None => {
            // Findings are asked to cite every step, so only what they cite besides is counted.
            let of_steps: HashSet<String> =
                scenario.case.steps().iter().flat_map(|lines| scenario.event_ids(lines)).collect();
            let cited: HashSet<&String> = report.cited_by_findings().collect();
            let others = cited.iter().filter(|id| !of_steps.contains(**id)).count();
            (cited, others)
        }
    };
    let is_cited = |lines| scenario.event_ids(lines).iter().any(|id| cited.contains(id) && seen(id));
    counted <= MOST_EVIDENCE && scenario.case.file.key.deciding.values().all(is_cited)
}
