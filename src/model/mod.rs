//! The data that a package stores: cases with their keys, the plan, ledger entries and results.

pub(crate) mod case;
pub(crate) mod condition;
pub(crate) mod control;
pub(crate) mod estimate;
pub(crate) mod figure;
pub(crate) mod gate;
pub(crate) mod group;
pub(crate) mod ledger;
pub(crate) mod measure;
pub(crate) mod plan;
pub(crate) mod results;
pub(crate) mod route;
pub(crate) mod rules;
