//! What an unfinished ledger already holds, arranged for replay.

use std::collections::{HashMap, VecDeque};

use super::line::Spent;
use crate::digest::sha256_hex;
use crate::error::{Error, Result};
use crate::ledger::Seq;
use crate::ledger::entry::{Entry, Opening, Record};
use crate::subject::settings::Settings;

pub(super) struct History {
    expected: Opening,
    subject: Settings,
    pub(super) opened: bool,
    pub(super) closed: bool,
    /// Each attempt's entries in order, without its retries and probes.
    pub(super) attempts: HashMap<String, VecDeque<(Seq, Record)>>,
    /// The entries of kind `text`, by the SHA-256 of their text.
    pub(super) texts: HashMap<String, Seq>,
    spent: Spent,
}

impl History {
    pub(super) fn new(expected: &Opening, subject: &Settings) -> Self {
        let (attempts, texts) = (HashMap::new(), HashMap::new());
        Self {
            expected: expected.clone(),
            subject: subject.clone(),
            opened: false,
            closed: false,
            attempts,
            texts,
            spent: Spent::default(),
        }
    }

    pub(super) fn take(&mut self, entry: Entry) -> Result<()> {
        match &entry.record {
            Record::Open(opening) => {
                self.opened = true;
                return self.compare(opening);
            }
            _ if !self.opened => return Err(another_run("the folder holds a ledger that is not a run's")),
            Record::Close(_) => self.closed = true,
            Record::Text { text } => drop(self.texts.insert(sha256_hex(text), entry.seq)),
            Record::Resume { in_flight, .. } => self.spent.calls += in_flight,
            Record::Retry { .. } | Record::Probe { .. } => {
                self.spent.calls += 1;
                return Ok(());
            }
            Record::Gap { .. } => self.spent.calls += 1,
            Record::Reply(reply) => {
                self.spent.calls += 1;
                self.spent.pay(reply, &self.subject);
            }
            _ => {}
        }
        if let Some(attempt) = entry.attempt {
            self.attempts.entry(attempt).or_default().push_back((entry.seq, entry.record));
        }
        Ok(())
    }

    fn compare(&self, recorded: &Opening) -> Result<()> {
        if (recorded.format, recorded.rules) != (self.expected.format, self.expected.rules) {
            return Err(another_run(&format!(
                "the run in this folder began under other rules, with huntproof {}",
                recorded.huntproof
            )));
        }
        if recorded.register != self.expected.register {
            let cause = "the run in this folder began in a register, which must record its end too";
            return Err(Error::input(cause).remedy("give the same --register as when it began"));
        }
        let (then, now) = (&recorded.inputs, &self.expected.inputs);
        match now.keys().chain(then.keys()).find(|name| then.get(*name) != now.get(*name)) {
            Some(name) => Err(another_run(&format!("the run in this folder began with other inputs: {name} differs"))),
            None => Ok(()),
        }
    }

    /// Requests that have no reply yet.
    pub(super) fn in_flight(&self) -> u64 {
        self.attempts.values().filter(|entries| matches!(entries.back(), Some((_, Record::Request(_))))).count() as u64
    }

    pub(super) fn spent(&self) -> Spent {
        Spent { calls: self.spent.calls + self.in_flight(), ..self.spent }
    }
}

pub(super) fn same_inputs(recorded_digest: &str, digest: &str) -> Result<()> {
    if recorded_digest == digest { Ok(()) } else { Err(another_run("the folder holds the package of another plan")) }
}

fn another_run(cause: &str) -> Error {
    Error::input(cause).remedy("put the plan and its cases back as they were, or name a new folder with --out")
}
