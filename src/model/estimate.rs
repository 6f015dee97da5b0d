//! A figure's value, with its interval.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;

use crate::protocol::reply::Outcome;

#[derive(Clone, Debug, Serialize, schemars::JsonSchema)]
pub(crate) struct Estimate {
    pub(crate) value: f64,
    #[serde(flatten)]
    pub(crate) interval: Interval,
    pub(crate) cases: usize,
    /// How many the cases follow, if any names one. A case with none counts as one of its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) storylines: Option<usize>,
    /// How many of the cases had a task that was scored on recall alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) recall_only: Option<usize>,
    pub(crate) outcomes: BTreeMap<Outcome, usize>,
    /// The mean over cases, with the room that gaps leave.
    #[serde(skip)]
    pub(crate) mean: Sample,
    #[serde(skip)]
    pub(crate) clusters: Clusters,
}

/// A figure's cases, by storyline.
#[derive(Clone, Debug)]
pub(crate) struct Clusters {
    pub(crate) each: Vec<Cluster>,
    /// A case's score is the mean of so many.
    pub(crate) trials: u32,
}

/// One storyline's cases, and the sum of their scores with gaps at either extreme.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cluster {
    pub(crate) cases: usize,
    pub(crate) least: f64,
    pub(crate) most: f64,
}

impl Clusters {
    /// A case with no storyline is a cluster of its own.
    pub(crate) fn of<'a>(cases: impl Iterator<Item = (Option<&'a str>, Sample)>, trials: u32) -> Self {
        let mut by_storyline: IndexMap<Result<&str, usize>, Cluster> = IndexMap::new();
        for (position, (storyline, sample)) in cases.enumerate() {
            let sum = by_storyline.entry(storyline.ok_or(position)).or_default();
            *sum = Cluster { cases: sum.cases + 1, least: sum.least + sample.least, most: sum.most + sample.most };
        }
        Self { each: by_storyline.into_values().collect(), trials }
    }

    pub(crate) fn cases(&self) -> usize {
        self.each.iter().map(|cluster| cluster.cases).sum()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Interval {
    pub(crate) low: f64,
    pub(crate) high: f64,
}

/// One case's part in a figure. All three are equal unless it has a gap.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Sample {
    /// With gaps at the worst score.
    pub(crate) value: f64,
    pub(crate) least: f64,
    pub(crate) most: f64,
}

impl Sample {
    pub(crate) fn exact(value: f64) -> Self {
        Self { value, least: value, most: value }
    }

    /// Anything from 0 to 1, counted as `worst`.
    pub(crate) fn gap(worst: f64) -> Self {
        Self { value: worst, least: 0.0, most: 1.0 }
    }

    /// An attempt's score, which is the worst one if it was not answered.
    pub(crate) fn of(outcome: Outcome, score: f64) -> Self {
        if outcome == Outcome::Unreachable { Self::gap(score) } else { Self::exact(score) }
    }

    pub(crate) fn mean(samples: &[Self]) -> Option<Self> {
        let mean = |part: fn(&Self) -> f64| samples.iter().map(part).sum::<f64>() / samples.len() as f64;
        (!samples.is_empty()).then(|| Self {
            value: mean(|one| one.value),
            least: mean(|one| one.least),
            most: mean(|one| one.most),
        })
    }

    pub(crate) fn less(self, other: Self) -> Self {
        Self { value: self.value - other.value, least: self.least - other.most, most: self.most - other.least }
    }
}
