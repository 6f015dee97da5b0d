//! The words that all parts share: the workflow, answer types, asks, replies and the registry of figures.

pub(crate) mod answer;
pub(crate) mod note;
pub(crate) mod shape;
pub(crate) mod workflow;
