//! The ledger: every prompt, reply and module output, as hash-chained lines of JSON.

pub(crate) mod entry;
pub(crate) mod exchange;
mod line;
pub(crate) mod link;
pub(crate) mod reader;
pub(crate) mod writer;

/// An entry's position, from 0.
pub(crate) type Seq = u64;

/// The ledger's place in a package.
pub(crate) const LEDGER_FILE: &str = "data/ledger.jsonl";
/// The place of the files that came with supplied answers.
pub(crate) const ATTACHMENTS_FOLDER: &str = "data/attachments";

/// The end of a chain, which stands for all of it.
#[derive(Clone, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
pub(crate) struct Tip {
    pub(crate) entries: u64,
    pub(crate) head: String,
}

impl Default for Tip {
    fn default() -> Self {
        Self { entries: 0, head: "0".repeat(64) }
    }
}
