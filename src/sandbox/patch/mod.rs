//! Runs a subject's JavaScript against hidden tests, away from everything else.
//!
//! A test is an expression that must give exactly `true`. Each has two fresh engines, one for itself and one for the
//! patch, and only text passes between them, so a patch can neither see nor alter its tests. Arguments and results are
//! therefore plain data: primitives, arrays and objects, but no functions. Changes to an argument are copied back, and
//! a call that changes a shared prototype fails its test.
//!
//! Besides the function under test, a test may use:
//!
//! | Helper | Gives |
//! | --- | --- |
//! | `equal(a, b)` | whether two values are deeply equal, in any order of keys |
//! | `attempt(() => f(x))` | the result, or `null` if `f` threw or returned nothing |
//! | `rejects(() => f(x))` | whether that is `null` |
//!
//! Both sides have standard ECMAScript, a read-only `URL` and a silent `console`, but no `Date` or `Math.random`.

mod engine;
mod source;
pub(crate) mod worker;

use serde::{Deserialize, Serialize};

use crate::base::error::Result;
use crate::model::ledger::entry::TestReport;

/// The hidden subcommand that calls [`worker::serve`].
pub(crate) const WORKER_COMMAND: &str = "sandbox-worker";

#[derive(Deserialize, Serialize)]
struct Job {
    code: String,
    function: String,
    pub(crate) works: Vec<String>,
    pub(crate) closed: Vec<String>,
}

impl Job {
    fn new(code: &str, function: &str, works: &[String], closed: &[String]) -> Self {
        Self { code: code.to_owned(), function: function.to_owned(), works: works.to_vec(), closed: closed.to_vec() }
    }

    fn failed(&self, stopped: Option<String>) -> TestReport {
        TestReport { works: vec![false; self.works.len()], closed: vec![false; self.closed.len()], stopped }
    }
}

/// Tests a patch in a child process. Whatever the patch does gives a report; an error means that no child would start.
pub(crate) fn test_patch(code: &str, function: &str, works: &[String], closed: &[String]) -> Result<TestReport> {
    worker::delegate(&Job::new(code, function, works, closed))
}

/// [`test_patch`] without the child process, which a unit test's binary cannot be.
#[cfg(test)]
pub(crate) fn test_in_process(code: &str, function: &str, works: &[String], closed: &[String]) -> TestReport {
    engine::start(Job::new(code, function, works, closed)).unwrap().recv().unwrap()
}
