//! The figures again for generated, public and the user's own cases apart, so that one kind cannot hide another.

use indexmap::IndexMap;

use crate::model::case::Origin;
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
        let hunts: Vec<&str> = schedule.hunts().map(|round| round.case.file.id.as_str()).collect();
        let investigations: Vec<&str> = schedule.under(Condition::Plain).map(|it| it.case.file.id.as_str()).collect();
        let of_origin = |&origin: &Origin| {
            let is_of_origin = |case: &&&str| scores.origin_of(case) == origin;
            let count = |cases: &[&str]| scores.copies.distinct(cases.iter().filter(is_of_origin).copied());
            let estimate =
                |figure: &Figure| Some((figure.clone(), scores.estimate(figure, &scores.rows_from(figure, origin))?));
            let figures = match hunts.iter().chain(&investigations).filter(is_of_origin).count() {
                0 => return None,
                all if all == hunts.len() + investigations.len() => pooled.clone(),
                // The horizon is read off all cases. Success at each length, from which it follows, is here.
                _ => pooled.keys().filter(|figure| !figure.is_length()).filter_map(estimate).collect(),
            };
            let gates = scores.plan.gates.iter().map(|gate| GateResult::judge(gate, &figures, scores.rules)).collect();
            Some(Self { origin, hunts: count(&hunts), investigations: count(&investigations), gates, figures })
        };
        Origin::ALL.iter().filter_map(of_origin).collect()
    }
}
