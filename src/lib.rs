//! Tests whether an AI SOC tool can be trusted with an investigation, and seals the proof.
#![cfg_attr(test, allow(clippy::unwrap_used))]

mod case;
mod catalog;
mod digest;
mod error;
mod generate;
mod import;
mod input;
mod output;
mod pdf;
mod protocol;
mod sandbox;
mod seal;

pub use error::{Error, ErrorKind, Result};
