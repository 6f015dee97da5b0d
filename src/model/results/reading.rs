//! What a reader must know of how a product's results were read.

use serde::Serialize;

use crate::model::ledger::Seq;
use crate::protocol::settings::result_format::Change;
use crate::protocol::tools::ReportPart;

#[derive(Default, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct ResultReading {
    /// What was changed in the plan after the run had begun.
    pub(crate) amendments: Vec<Amendment>,
    /// Parts that the plan reads and no report had, though the product found an attack.
    pub(crate) never_given: Vec<ReportPart>,
}

#[derive(Clone, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Amendment {
    /// The `resume` entry from which it holds.
    pub(crate) entry: Seq,
    #[serde(flatten)]
    pub(crate) change: Change,
}
