//! The four layers of checks. Each rests on those before it, and changes for reasons of its own.

use serde::Serialize;

use super::check::CheckStatus;
use crate::base::words::words;

words! {
    Layer {
        /// Files, chain, signatures and timestamp. It changes with the container's format.
        Seal = "seal",
        /// Each attempt's grades, from the recorded moves and the key. It changes with the rules.
        Grading = "grading",
        /// Figures, gates, controls and verdict, from the grades. It changes with the rules.
        Arithmetic = "arithmetic",
        /// That whatever else is read states the same facts. Wording and layout are free.
        Presentation = "presentation",
    }
}

#[derive(Serialize)]
pub(crate) struct LayerResult {
    pub(crate) name: Layer,
    pub(crate) status: CheckStatus,
}

impl LayerResult {
    /// No layer after `reached` was checked.
    pub(super) fn all(reached: Layer, failed: &[Layer]) -> Vec<Self> {
        let status = |layer: &Layer| match (failed.contains(layer), *layer <= reached) {
            (true, _) => CheckStatus::Failed,
            (false, true) => CheckStatus::Passed,
            (false, false) => CheckStatus::NotChecked,
        };
        Layer::ALL.iter().map(|layer| Self { name: *layer, status: status(layer) }).collect()
    }
}
