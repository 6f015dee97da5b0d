//! Drives the real binary in scratch folders, against mock servers on loopback.
//!
//! `cargo test` needs no set-up. The ignored tests are slow or read outside data: `cargo test -- --ignored`.
#![allow(clippy::unwrap_used, clippy::print_stdout, unreachable_pub)]

mod support;

mod audit;
mod bad_input;
mod calls;
mod commands;
mod controls;
mod corpus;
mod deciding;
mod formats;
mod generated;
mod groups;
mod hostile;
mod importing;
mod investigation;
mod layout;
mod log_files;
mod old_results;
mod other_pages;
mod outcomes;
mod presentation;
mod products;
mod prompts;
mod references;
mod report;
mod resuming;
mod series;
mod sources;
mod tampering;
mod terminal;
mod verdicts;
mod viewer;
