//! The attempts. Each is straight-line code with no I/O of its own, which goes through an `Exchange`.
#![warn(clippy::wildcard_enum_match_arm)]

pub(crate) mod exchange;
pub(crate) mod hunt;
pub(crate) mod investigation;

/// Every template that a subject's prompts are made from. They are inputs of a run, since other words would get other answers.
pub(crate) fn prompts() -> serde_json::Value {
    serde_json::json!({"hunt": hunt::prompt::PROMPTS.sources(), "investigation": investigation::PROMPTS.sources()})
}
