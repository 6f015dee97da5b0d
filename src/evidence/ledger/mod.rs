//! The ledger on disk.

pub(crate) mod reader;
pub(crate) mod witness;
pub(crate) mod writer;

use std::io::BufRead;

use indexmap::IndexMap;

use crate::base::error::Result;
use crate::model::ledger::entry::{Counts, Entry, LedgerSummary, Opening, Record};
use crate::model::ledger::fault;
use crate::rules::play::schedule::Schedule;
use crate::rules::replay::{Observed, replay};
use crate::rules::stopping::StopRule;
use reader::Reader;

/// Checks the chain from `open` to `close`, and shows `visit` each entry with its hash.
pub(crate) fn walk(ledger: impl BufRead, mut visit: impl FnMut(Entry, &str) -> Result<()>) -> Result<LedgerSummary> {
    let mut reader = Reader::new(ledger);
    let (mut opened, mut closed, mut counts) = (None, None, Counts::default());
    let (mut batches, mut unfinished, mut confinement) = (Vec::new(), IndexMap::new(), None);
    while let Some(entry) = reader.next_entry()? {
        counts.count(&entry.record);
        if closed.is_some() {
            return Err(fault(entry.seq, "comes after the ledger's close"));
        }
        if matches!(entry.record, Record::Open(_)) != (entry.seq == 0) {
            return Err(fault(entry.seq, "is out of place: the first entry, and no other, opens a ledger"));
        }
        if let Record::Open(opening) = &entry.record {
            opened = Some((opening.clone(), entry.at));
        }
        if let Record::Open(Opening { sitting, .. }) | Record::Resume { sitting, .. } = &entry.record {
            confinement = confinement.max(sitting.confinement);
            unfinished.extend(sitting.unfinished_runs.iter().map(|run| (run.root.clone(), run.clone())));
        }
        if let Record::Import(batch) = &entry.record {
            batches.push(batch.clone());
        }
        if let Record::Close(bound) = &entry.record {
            if *bound != counts {
                return Err(fault(entry.seq, "binds counts that the entries do not bear out"));
            }
            closed = Some(entry.at);
        }
        visit(entry, &reader.tip.head)?;
    }
    match (opened, closed, reader.torn_bytes()) {
        (Some((opening, started)), Some(ended), 0) => {
            let unfinished_runs = unfinished.into_values().collect();
            Ok(LedgerSummary {
                opening,
                tip: reader.tip,
                counts,
                batches,
                confinement,
                unfinished_runs,
                started,
                ended,
            })
        }
        (.., 0) => Err(fault(reader.tip.entries, "is missing: the ledger is cut off before its close")),
        _ => Err(fault(reader.tip.entries, "is cut off")),
    }
}

/// Checks the chain, and each entry against the attempt that it belongs to.
pub(crate) fn observe(schedule: Schedule<'_>, ledger: impl BufRead) -> Result<Observed<'_>> {
    replay(schedule, |visit| walk(ledger, |entry, _| visit(entry)))
}

/// What is left of the schedule, if the entries so far stop the run.
pub(crate) fn stopped<'a>(rule: &StopRule<'a>, ledger: impl BufRead) -> Result<Option<Schedule<'a>>> {
    let mut reader = Reader::new(ledger);
    rule.apply(|visit| std::iter::from_fn(|| reader.next_entry().transpose()).try_for_each(|entry| visit(entry?)))
}
