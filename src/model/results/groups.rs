//! The figures again, for some of the cases alone.

use indexmap::IndexMap;
use serde::Serialize;

use super::gates::GateResult;
use crate::model::case::investigation::Family;
use crate::model::estimate::Estimate;
use crate::model::figure::Figure;
use crate::model::group::Group;

#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct GroupResult {
    #[serde(flatten)]
    pub(crate) group: Group,
    /// These two count every level. Only a level's own figures hold `expert` cases.
    pub(crate) hunts: usize,
    pub(crate) investigations: usize,
    /// How the plan's gates would stand on these cases alone. A level has none.
    pub(crate) gates: Vec<GateResult>,
    pub(crate) figures: IndexMap<Figure, Estimate>,
}

/// One storyline is one unit of sampling, so its figures have no intervals.
#[derive(Serialize, schemars::JsonSchema)]
pub(crate) struct StorylineResult {
    pub(crate) id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) family: Option<Family>,
    pub(crate) private: bool,
    /// One of its investigations to begin with: one with a wrong verdict, if there is any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) attempt: Option<String>,
    pub(crate) figures: IndexMap<Figure, Mean>,
}

#[derive(Clone, Copy, Serialize, schemars::JsonSchema)]
pub(crate) struct Mean {
    pub(crate) value: f64,
    pub(crate) cases: usize,
}
