//! The figures again for generated, public and the user's own cases apart, so that one kind cannot hide another.

use std::collections::HashMap;

use indexmap::IndexMap;

use crate::model::case::{Origin, Source};
use crate::model::condition::Condition;
use crate::model::estimate::Estimate;
use crate::model::figure::Figure;
use crate::model::results::OriginResult;
use crate::model::results::gates::GateResult;
use crate::rules::figures::Scores;

impl OriginResult {
    /// One for each origin that has cases.
    pub(super) fn all(scores: &Scores<'_>, pooled: &IndexMap<Figure, Estimate>) -> Vec<Self> {
        let schedule = &scores.observed.schedule;
        let origin = |source: &Option<Source>| source.as_ref().map_or(Origin::Own, Source::origin);
        let hunts = schedule.hunts().map(|round| &round.case.file);
        let hunts: HashMap<&str, Origin> = hunts.map(|file| (file.id.as_str(), origin(&file.source))).collect();
        let plain = schedule.under(Condition::Plain).map(|scenario| &scenario.case.file);
        let investigations: HashMap<&str, Origin> =
            plain.map(|file| (file.id.as_str(), origin(&file.source))).collect();
        let of_origin = |&origin: &Origin| {
            let count = |cases: &HashMap<&str, Origin>| cases.values().filter(|each| **each == origin).count();
            let counts = (count(&hunts), count(&investigations));
            let estimate = |figure: &Figure| {
                let mut rows = scores.rows(figure);
                rows.retain(|row| hunts.get(row.case).or(investigations.get(row.case)) == Some(&origin));
                Some((figure.clone(), scores.estimate(figure, &rows)?))
            };
            let figures = match counts.0 + counts.1 {
                0 => return None,
                all if all == hunts.len() + investigations.len() => pooled.clone(),
                // The horizon is read off all cases. Success at each length, from which it follows, is here.
                _ => pooled.keys().filter(|figure| !figure.is_length()).filter_map(estimate).collect(),
            };
            let gates = scores.plan.gates.iter().map(|gate| GateResult::judge(gate, &figures)).collect();
            Some(Self { origin, hunts: counts.0, investigations: counts.1, gates, figures })
        };
        Origin::ALL.iter().filter_map(of_origin).collect()
    }
}
