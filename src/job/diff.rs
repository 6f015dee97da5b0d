//! The cases that flipped between two runs. It lists them, and says nothing of whether the subject has changed.

use std::collections::BTreeMap;

use serde::Serialize;

use super::compare::NotCompared;
use super::verify::verified::VerifiedPackage;
use crate::base::error::{Error, Result};
use crate::rules::series::failures::{limits, passes};
use crate::rules::series::pairing::{Pairing, Side};
use crate::rules::series::scorecard::{Metric, Scorecard};
use crate::rules::statistics::round6;

/// A case is in each list that one of its figures puts it in.
#[derive(Serialize)]
pub(crate) struct Diff {
    pub(crate) shared_cases: usize,
    /// Passed before, and fails now.
    pub(crate) broken: Vec<Listed>,
    pub(crate) fixed: Vec<Listed>,
    pub(crate) still_failing: Vec<Listed>,
    /// A gap in either run hides whether it flipped.
    pub(crate) not_observed: Vec<Listed>,
    pub(crate) not_compared: Vec<NotCompared>,
}

#[derive(Serialize)]
pub(crate) struct Listed {
    /// Its id in the later run.
    pub(crate) case: String,
    /// Its id in the earlier one, if that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) was: Option<String>,
    pub(crate) storyline: Option<String>,
    pub(crate) figures: Vec<Scored>,
}

#[derive(Serialize)]
pub(crate) struct Scored {
    pub(crate) figure: Metric,
    /// None where a gap leaves it open.
    pub(crate) before: Option<f64>,
    pub(crate) after: Option<f64>,
}

/// By a case's positions in the later run and the earlier.
type Cases = BTreeMap<[usize; 2], Vec<Scored>>;

impl Diff {
    pub(crate) fn of(before: &VerifiedPackage, after: &VerifiedPackage) -> Result<Self> {
        if before.results.ledger.head == after.results.ledger.head {
            return Err(Error::input("both packages hold the same run").remedy("name an earlier run and a later one"));
        }
        let scores = after.revised_scores()?;
        let cards = [Scorecard::of(&before.revised_scores()?, None), Scorecard::of(&scores, None)];
        let sides = ["the earlier run", "the later run"].into_iter().zip(&cards);
        let pairing = Pairing::of(sides.map(|(name, card)| Side { name: name.to_owned(), card }).collect());
        let [mut broken, mut fixed, mut still_failing, mut not_observed]: [Cases; 4] = Default::default();
        let (mut not_compared, mut is_any_compared) = (Vec::new(), false);
        let limits = limits(before.plan.gates.iter().chain(&after.plan.gates));
        // A rerun lacks the figures on which nothing failed.
        let is_due = |figure: &Metric| cards[1].has(figure) || cards[0].has(figure) && after.results.rerun_of.is_none();
        for (figure, limit) in limits.into_iter().filter(|(figure, _)| is_due(figure)) {
            let matched = match pairing.matched(&figure) {
                Ok(matched) => matched,
                Err(reason) => {
                    not_compared.push(NotCompared { figure, reason });
                    continue;
                }
            };
            is_any_compared = true;
            for (row, case) in matched.cases.iter().enumerate() {
                let samples = [0, 1].map(|side| matched.samples[side][row]);
                let passed = samples.map(|sample| passes(limit, sample));
                let list = match passed {
                    [Some(true), Some(true)] => continue,
                    [Some(true), Some(false)] => &mut broken,
                    [Some(false), Some(true)] => &mut fixed,
                    [Some(false), Some(false)] => &mut still_failing,
                    [None, _] | [_, None] => &mut not_observed,
                };
                let [before, after] = [0, 1].map(|side| passed[side].map(|_| round6(samples[side].value)));
                list.entry([case[1], case[0]]).or_default().push(Scored { figure: figure.clone(), before, after });
            }
        }
        if !is_any_compared {
            return Err(refusal(not_compared.first()));
        }
        let listed = |(positions, figures): ([usize; 2], Vec<Scored>)| {
            let (case, was) = (&cards[1].cases[positions[0]].id, &cards[0].cases[positions[1]].id);
            let storyline = scores.labels(case).storyline.map(str::to_owned);
            Listed { case: case.clone(), was: (was != case).then(|| was.clone()), storyline, figures }
        };
        let [broken, fixed, still_failing, not_observed] =
            [broken, fixed, still_failing, not_observed].map(|cases| Vec::from_iter(cases.into_iter().map(listed)));
        Ok(Self { shared_cases: pairing.shared.len(), broken, fixed, still_failing, not_observed, not_compared })
    }
}

fn refusal(first: Option<&NotCompared>) -> Error {
    let reason = first.map_or("neither has a figure that a case can fail", |it| it.reason.as_str());
    Error::input(format!("no case of these runs can be set side by side, since {reason}"))
        .remedy("run the same plan, with the same `seed` and `nonce`; to follow a subject across seeds, use a register")
}
