//! Reads a closed ledger against its plan: one ending for each planned attempt, worked out again from the replies.

use std::collections::HashMap;
use std::io::BufRead;

use chrono::{DateTime, Utc};
use indexmap::IndexMap;

use crate::case::hunt::Hunt;
use crate::digest::sha256_hex;
use crate::error::{Error, Result};
use crate::hunt::{Round, baseline_attempt, ending};
use crate::ledger::entry::{Counts, Entry, Opening, PatchRun, Record};
use crate::ledger::reader::{Reader, fault};
use crate::ledger::{LEDGER_FILE, Seq, Tip};
use crate::plan::schedule::Schedule;
use crate::protocol::answer::Answer;
use crate::protocol::reading::read_answer;
use crate::protocol::reply::{Outcome, Said, Tokens};
use crate::protocol::shape::Author;
use crate::protocol::strategy::Strategy;
use crate::protocol::workflow::Task;
use crate::subject::decode;

/// All that scoring takes from a ledger.
pub(crate) struct Observed<'a> {
    pub(crate) frame: Frame,
    /// In the schedule's order.
    pub(crate) attempts: Vec<Attempt<'a>>,
    /// Module calls whose replies were of no use, after which the task went on.
    pub(crate) idle_modules: u64,
}

/// What a whole, closed ledger says of itself.
#[derive(Clone)]
pub(crate) struct Frame {
    pub(crate) opening: Opening,
    pub(crate) tip: Tip,
    pub(crate) counts: Counts,
    pub(crate) started: DateTime<Utc>,
    pub(crate) ended: DateTime<Utc>,
}

/// One hunt task, put to the subject under a strategy or, with none, to the baseline.
pub(crate) struct Attempt<'a> {
    pub(crate) id: String,
    pub(crate) case: &'a Hunt,
    pub(crate) task: &'a Task,
    pub(crate) strategy: Option<Strategy>,
    pub(crate) trial: u32,
    pub(crate) outcome: Outcome,
    pub(crate) answer: Option<Answer>,
    pub(crate) tests_passed: bool,
    pub(crate) calls: Vec<CallCost>,
    /// Its entries, of which the last ends it.
    pub(crate) entries: Vec<Seq>,
}

#[derive(Clone, Copy)]
pub(crate) struct CallCost {
    pub(crate) millis: u64,
    pub(crate) tokens: Option<Tokens>,
}

/// Checks the chain from `open` to `close`, and shows `visit` each entry with its hash.
pub(crate) fn walk(ledger: impl BufRead, mut visit: impl FnMut(Entry, &str) -> Result<()>) -> Result<Frame> {
    let mut reader = Reader::new(ledger);
    let (mut opened, mut closed, mut counts) = (None, None, Counts::default());
    while let Some(entry) = reader.next_entry()? {
        counts.count(&entry.record);
        match (&entry.record, entry.seq) {
            _ if closed.is_some() => return Err(fault(entry.seq, "comes after the ledger's close")),
            (Record::Open(opening), 0) => opened = Some((opening.clone(), entry.at)),
            (Record::Open(_), _) | (_, 0) => {
                return Err(fault(entry.seq, "is out of place: the first entry, and no other, opens a ledger"));
            }
            (Record::Close(bound), _) if *bound != counts => {
                return Err(fault(entry.seq, "binds counts that the entries do not bear out"));
            }
            (Record::Close(_), _) => closed = Some(entry.at),
            _ => {}
        }
        visit(entry, &reader.tip.head)?;
    }
    match (opened, closed, reader.torn_bytes()) {
        (Some((opening, started)), Some(ended), 0) => Ok(Frame { opening, tip: reader.tip, counts, started, ended }),
        (.., 0) => Err(fault(reader.tip.entries, "is missing: the ledger is cut off before its close")),
        _ => Err(fault(reader.tip.entries, "is cut off")),
    }
}

/// An attempt whose entries are being read.
struct Open<'a> {
    attempt: Attempt<'a>,
    awaits_reply: bool,
    last_said: Option<Said>,
    tests: Option<PatchRun>,
    ended: bool,
}

pub(crate) fn observe<'a>(schedule: &Schedule<'a>, ledger: impl BufRead) -> Result<Observed<'a>> {
    let planned = schedule.rounds.iter().flat_map(|round| planned(round, Some(round.strategy)));
    let beside = schedule.hunts().flat_map(|round| self::planned(round, None));
    let mut open: IndexMap<String, Open<'a>> =
        planned.chain(beside).map(|open| (open.attempt.id.clone(), open)).collect();
    let mut idle_modules = 0;
    let frame = walk(ledger, |entry, _| {
        idle_modules +=
            u64::from(matches!(&entry.record, Record::Module { output, .. } if output.get("outcome").is_some()));
        let seq = entry.seq;
        match (&entry.attempt, &entry.record) {
            (
                None,
                Record::Open(_) | Record::Text { .. } | Record::Pause { .. } | Record::Resume { .. } | Record::Close(_),
            ) => Ok(()),
            (id, _) => {
                let attempt = id
                    .as_ref()
                    .and_then(|id| open.get_mut(id))
                    .ok_or_else(|| fault(seq, "belongs to no attempt that the plan calls for"))?;
                attempt.take(entry).map_err(|what| fault(seq, what))
            }
        }
    })?;
    if let Some((id, _)) = open.iter().find(|(_, attempt)| !attempt.ended) {
        return Err(Error::unverified(format!("the planned attempt {id} has no ending")).in_file(LEDGER_FILE));
    }
    Ok(Observed { frame, attempts: open.into_values().map(|open| open.attempt).collect(), idle_modules })
}

fn planned<'a>(round: &Round<'a>, strategy: Option<Strategy>) -> impl Iterator<Item = Open<'a>> {
    round.tasks.iter().map(move |&task| {
        let id = if strategy.is_some() { round.attempt(task) } else { baseline_attempt(round.case, task) };
        let (outcome, calls, entries) = (Outcome::Unreachable, Vec::new(), Vec::new());
        let attempt = Attempt {
            id,
            case: round.case,
            task,
            strategy,
            trial: round.trial,
            outcome,
            answer: None,
            tests_passed: false,
            calls,
            entries,
        };
        Open { attempt, awaits_reply: false, last_said: None, tests: None, ended: false }
    })
}

impl Open<'_> {
    fn take(&mut self, entry: Entry) -> std::result::Result<(), &'static str> {
        if self.ended {
            return Err("comes after its attempt has ended");
        }
        self.attempt.entries.push(entry.seq);
        let shape = &self.attempt.task.answer;
        match (entry.record, self.attempt.strategy.is_some(), self.awaits_reply) {
            (Record::Request(_), true, false) => self.awaits_reply = true,
            (Record::Retry { .. } | Record::Probe { .. }, true, true)
            | (Record::Module { .. } | Record::Search { .. }, true, false) => {}
            (Record::Reply(reply), true, true) => {
                let said = decode(&reply);
                self.attempt.calls.push(CallCost { millis: reply.millis, tokens: said.tokens });
                (self.last_said, self.awaits_reply) = (Some(said), false);
            }
            (Record::Gap { cause }, true, true) => {
                (self.last_said, self.awaits_reply) = (Some(Said::gap(&cause)), false)
            }
            (Record::Tests(tests), true, false) => self.tests = Some(tests),
            (Record::End(recorded), true, false) => {
                let answer = read_answer(&self.last_said.take().ok_or("ends an attempt that has no reply")?, shape);
                let derived = ending(&answer);
                if (derived.outcome, &derived.answer) != (recorded.outcome, &recorded.answer) {
                    return Err("gives another ending than the attempt's last reply does");
                }
                return self.end(derived.outcome, answer.ok());
            }
            (Record::Baseline { answer, tests }, false, _) => {
                self.tests = tests;
                let answer = shape.read(&answer, Author::Subject).ok().filter(|_| !answer.is_null());
                return self.end(if answer.is_some() { Outcome::Answered } else { Outcome::Malformed }, answer);
            }
            _ => return Err("is out of place in its attempt"),
        }
        Ok(())
    }

    fn end(&mut self, outcome: Outcome, answer: Option<Answer>) -> std::result::Result<(), &'static str> {
        if let (Some(Answer::Code(code)), Some(hidden)) = (&answer, &self.attempt.case.file.scoring.tests) {
            let covers = |run: &PatchRun| {
                (run.report.works.len(), run.report.closed.len()) == (hidden.works.len(), hidden.closed.len())
            };
            let run = self.tests.take().filter(|run| run.code_sha256 == sha256_hex(code) && covers(run));
            self.attempt.tests_passed = run.ok_or("ends with a patch that has no recorded tests")?.report.passed();
        }
        (self.attempt.outcome, self.attempt.answer, self.ended) = (outcome, answer, true);
        Ok(())
    }
}

impl<'a> Observed<'a> {
    /// The positions of each case's attempts under a strategy, or of the baseline's, in case order.
    pub(super) fn by_case(&self) -> HashMap<Option<Strategy>, IndexMap<&'a str, Vec<usize>>> {
        let mut grouped: HashMap<Option<Strategy>, IndexMap<&str, Vec<usize>>> = HashMap::new();
        for (position, attempt) in self.attempts.iter().enumerate() {
            grouped.entry(attempt.strategy).or_default().entry(&attempt.case.file.id).or_default().push(position);
        }
        grouped
    }
}
