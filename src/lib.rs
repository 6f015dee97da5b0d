//! Tests whether an AI SOC tool can be trusted with an investigation, and seals the proof.
//!
//! The program is the product, and its commands, exit codes and JSON are its interface. As a library, this crate offers
//! [`verify`], for programs that take in evidence packages:
//!
//! ```no_run
//! let mut expected = huntproof::Expectations::default();
//! expected.trust = Some("signer.crt".into());
//! let verification = huntproof::verify("evidence/demo".as_ref(), &expected)?;
//! println!("{:?}", verification.verdict());
//! # Ok::<(), huntproof::Error>(())
//! ```
#![cfg_attr(test, allow(clippy::unwrap_used))]

mod assess;
mod case;
mod catalog;
#[cfg(not(fuzzing))]
mod cli;
mod compare;
mod derived;
mod digest;
mod error;
mod generate;
mod hunt;
mod import;
mod input;
mod investigate;
mod ledger;
mod output;
mod pdf;
mod plan;
mod protocol;
mod register;
mod render;
mod run;
mod sandbox;
mod schema;
mod score;
mod seal;
mod subject;
mod verify;
mod world;

#[cfg(any(test, fuzzing))]
#[doc(hidden)]
#[path = "../fuzz/targets/mod.rs"]
pub mod fuzz;

#[cfg(not(fuzzing))]
#[doc(hidden)]
pub use cli::main;
pub use error::{Error, ErrorKind, Result};
pub use verify::{Expectations, Verification, verify};
