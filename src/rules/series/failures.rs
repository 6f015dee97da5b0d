//! What it is for one case to fail: a wrong verdict in any trial, or a score of its own that is past a gate's limit.

use indexmap::IndexMap;

use super::scorecard::{ERROR_RATES, Metric};
use crate::model::estimate::Sample;
use crate::model::gate::{Gate, Limit};
use crate::rules::statistics::round6;

/// The strictest on each figure. A figure with no score by case, such as a lift, fails no case.
pub(crate) fn limits<'a>(gates: impl IntoIterator<Item = &'a Gate>) -> IndexMap<Metric, Limit> {
    let mut limits = IndexMap::from(ERROR_RATES.map(|rate| (rate, Limit::AtMost(0.0))));
    for (metric, limit) in gates.into_iter().filter_map(|gate| Some((Metric::of(&gate.figure)?, gate.limit))) {
        let so_far = limits.entry(metric).or_insert(limit);
        if limit.is_as_strict_as(*so_far) {
            *so_far = limit;
        }
    }
    limits
}

/// None if a gap leaves it open.
pub(crate) fn passes(limit: Limit, sample: Sample) -> Option<bool> {
    let [least, most] = [sample.least, sample.most].map(|score| limit.admits(round6(score)));
    (least == most).then_some(least)
}
