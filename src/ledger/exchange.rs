//! An attempt's only window on the world. It has no I/O of its own, so running and resuming are the same code.

use super::Seq;
use super::entry::{PatchRun, Record};
use crate::error::Result;
use crate::protocol::ask::Request;
use crate::protocol::reply::Said;

/// What the subject said, and the entry that holds it. A gap is a `Said` that failed as `unreachable`.
pub(crate) struct Heard {
    pub(crate) seq: Seq,
    pub(crate) said: Said,
}

pub(crate) trait Exchange {
    /// Starts the attempt that later calls belong to.
    fn begin(&mut self, attempt: &str);

    fn ask(&mut self, request: &Request<'_>, parents: &[Seq]) -> Result<Heard>;

    fn record(&mut self, record: Record, parents: &[Seq]) -> Result<Seq>;

    /// Records a patch's test results. On a resume the recorded ones stand, and `run` is not called.
    fn test(&mut self, run: &dyn Fn() -> Result<PatchRun>, parents: &[Seq]) -> Result<Seq>;
}
