//! All that a subject may see or say: ATT&CK, tasks, asks, tools and replies, and how it is reached.

pub(crate) mod aliases;
pub(crate) mod answer;
pub(crate) mod ask;
pub(crate) mod attack;
pub(crate) mod canonical;
pub(crate) mod cvss;
pub(crate) mod export;
pub(crate) mod indicators;
pub(crate) mod investigation;
pub(crate) mod note;
pub(crate) mod parse;
pub(crate) mod query_log;
mod reasoning;
pub(crate) mod reply;
mod reply_schema;
pub(crate) mod restated;
mod schema;
pub(crate) mod settings;
pub(crate) mod shape;
pub(crate) mod staging;
pub(crate) mod strategy;
pub(crate) mod templates;
pub(crate) mod time;
pub(crate) mod tools;
pub(crate) mod wire;
pub(crate) mod workflow;
