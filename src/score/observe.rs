//! Reads a closed ledger against its plan: one ending for each planned attempt, worked out again from the replies.

use std::collections::HashMap;
use std::io::BufRead;

use chrono::{DateTime, Utc};
use indexmap::{IndexMap, IndexSet};

use super::investigation::observe::{Inquiry, Part};
use crate::case::hunt::Hunt;
use crate::digest::sha256_hex;
use crate::error::{Error, Result};
use crate::hunt::{Round, baseline_attempt, most_questions};
use crate::ledger::entry::{Batch, Counts, Ending, Entry, Opening, PatchRun, Record};
use crate::ledger::reader::{Reader, fault};
use crate::ledger::{LEDGER_FILE, Seq, Tip};
use crate::plan::schedule::Schedule;
use crate::protocol::answer::Answer;
use crate::protocol::investigation::Condition;
use crate::protocol::reading::read_answer;
use crate::protocol::reply::{Failure, Outcome, Said, Tokens};
use crate::protocol::shape::Author;
use crate::protocol::strategy::Strategy;
use crate::protocol::workflow::Task;
use crate::subject::settings::Settings;

/// All that scoring takes from a ledger.
pub(crate) struct Observed<'a> {
    pub(crate) schedule: Schedule<'a>,
    pub(crate) frame: Frame,
    /// In the schedule's order.
    pub(crate) attempts: Vec<Attempt<'a>>,
    pub(crate) inquiries: Vec<Inquiry<'a>>,
    /// Module calls whose replies were of no use, after which the task went on.
    pub(crate) idle_modules: u64,
}

/// What a whole, closed ledger says of itself.
#[derive(Clone)]
pub(crate) struct Frame {
    pub(crate) opening: Opening,
    pub(crate) tip: Tip,
    pub(crate) counts: Counts,
    /// The files of answers that an operator supplied.
    pub(crate) batches: Vec<Batch>,
    pub(crate) started: DateTime<Utc>,
    pub(crate) ended: DateTime<Utc>,
}

/// One hunt task, put to the subject under a strategy or, with none, to the baseline. There may be millions, so what
/// is rare or passing is boxed.
pub(crate) struct Attempt<'a> {
    pub(crate) id: String,
    pub(crate) case: &'a Hunt,
    pub(crate) task: &'a Task,
    pub(crate) strategy: Option<Strategy>,
    pub(crate) trial: u32,
    pub(crate) outcome: Outcome,
    pub(crate) answer: Option<Answer>,
    pub(crate) tests: Option<Box<PatchRun>>,
    pub(crate) calls: Calls,
    has_ended: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct CallCost {
    pub(crate) millis: Option<u64>,
    pub(crate) tokens: Option<Tokens>,
}

/// Checks the chain from `open` to `close`, and shows `visit` each entry with its hash.
pub(crate) fn walk(ledger: impl BufRead, mut visit: impl FnMut(Entry, &str) -> Result<()>) -> Result<Frame> {
    let mut reader = Reader::new(ledger);
    let (mut opened, mut closed, mut counts) = (None, None, Counts::default());
    let mut batches = Vec::new();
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
            (Record::Import(batch), _) => batches.push(batch.clone()),
            (Record::Close(_), _) => closed = Some(entry.at),
            _ => {}
        }
        visit(entry, &reader.tip.head)?;
    }
    match (opened, closed, reader.torn_bytes()) {
        (Some((opening, started)), Some(ended), 0) => {
            Ok(Frame { opening, tip: reader.tip, counts, batches, started, ended })
        }
        (.., 0) => Err(fault(reader.tip.entries, "is missing: the ledger is cut off before its close")),
        _ => Err(fault(reader.tip.entries, "is cut off")),
    }
}

/// One attempt's entries, and its requests matched with their replies.
#[derive(Default)]
pub(crate) struct Calls {
    /// The last ends the attempt.
    pub(crate) entries: Vec<Seq>,
    pub(crate) costs: Vec<CallCost>,
    /// Our own waits, before retries and for the rate.
    pub(crate) waited_millis: u64,
    pub(super) last_said: Option<Box<Said>>,
    heard: usize,
    awaits_reply: bool,
}

pub(super) enum Step {
    Waiting,
    Heard(Said),
    Other(Record),
}

impl Calls {
    pub(super) fn take(
        &mut self,
        seq: Seq,
        record: Record,
        subject: &Settings,
    ) -> std::result::Result<Step, &'static str> {
        self.entries.push(seq);
        let step = match (record, self.awaits_reply) {
            (Record::Request(_), false) | (Record::Probe { .. } | Record::Ticket(_), true) => Step::Waiting,
            (Record::Retry { wait_millis, .. } | Record::Wait { millis: wait_millis }, true) => {
                self.waited_millis = self.waited_millis.saturating_add(wait_millis);
                Step::Waiting
            }
            (Record::Reply(reply), true) if !subject.speaks(reply.wire) => {
                return Err("is a reply that this kind of subject cannot have given");
            }
            (Record::Reply(reply), true) => {
                let said = subject.decode(&reply);
                self.costs.push(CallCost { millis: reply.millis, tokens: said.tokens });
                Step::Heard(said)
            }
            (Record::Gap { cause }, true) => Step::Heard(Said::gap(&cause)),
            (record, false) => Step::Other(record),
            _ => return Err("is out of place in its attempt"),
        };
        self.awaits_reply = matches!(step, Step::Waiting);
        Ok(step)
    }

    /// Keeps the reply that stands so far. Each question has one repair turn, and a gap ends an attempt.
    pub(super) fn hear<T>(
        &mut self,
        said: Said,
        questions: usize,
        read: impl FnOnce(&Said) -> std::result::Result<T, Failure>,
    ) -> std::result::Result<(), &'static str> {
        let follows = |earlier: Box<Said>| match questions {
            1 => !earlier.is_last_word && read(&earlier).is_err_and(|failure| failure.outcome == Outcome::Malformed),
            _ => earlier.failure.as_ref().is_none_or(|failure| failure.outcome != Outcome::Unreachable),
        };
        self.heard += 1;
        let has_place = self.heard <= 2 * questions && self.last_said.replace(Box::new(said)).is_none_or(follows);
        has_place.then_some(()).ok_or("is a reply that its attempt had no turn for")
    }

    /// The subject's own time, if all of it was taken.
    pub(crate) fn seconds(&self) -> Option<f64> {
        let millis: Option<f64> = self.costs.iter().map(|call| Some(call.millis? as f64)).sum();
        millis.filter(|_| !self.costs.is_empty()).map(|millis| millis / 1000.0)
    }

    /// An attempt that got no reply cost nothing that we know of.
    pub(crate) fn cost(&self, subject: &Settings) -> Option<f64> {
        if self.costs.is_empty() { subject.cost(0, Some(Tokens::default())) } else { subject.cost(1, self.tokens()) }
    }

    pub(crate) fn tokens(&self) -> Option<Tokens> {
        CallCost::tokens(&self.costs)
    }
}

impl CallCost {
    /// The sum, which is known only if every reply stated its own.
    pub(crate) fn tokens<'c>(calls: impl IntoIterator<Item = &'c Self>) -> Option<Tokens> {
        let add = |sum: Tokens, call: &Self| {
            call.tokens.map(|more| Tokens { input: sum.input + more.input, output: sum.output + more.output })
        };
        let mut calls = calls.into_iter();
        let first = calls.next()?.tokens?;
        calls.try_fold(first, add)
    }
}

pub(crate) fn observe<'a>(schedule: Schedule<'a>, ledger: impl BufRead) -> Result<Observed<'a>> {
    let of_subject = schedule.rounds.iter().map(|round| (round, Some(round.strategy)));
    let rounds = || of_subject.clone().chain(schedule.hunts().map(|round| (round, None)));
    let count = rounds().map(|(round, _)| round.tasks.len()).sum();
    let (mut ids, mut attempts) = (IndexSet::with_capacity(count), Vec::with_capacity(count));
    for mut attempt in rounds().flat_map(|(round, strategy)| planned(round, strategy)) {
        // The index holds each id until the end, without the spare room that formatting left.
        ids.insert(std::mem::take(&mut attempt.id).as_str().to_owned());
        attempts.push(attempt);
    }
    let mut inquiries: IndexMap<String, Inquiry<'a>> =
        inquiries(&schedule).map(|inquiry| (inquiry.id.clone(), inquiry)).collect();
    let mut idle_modules = 0;
    let frame = walk(ledger, |Entry { seq, attempt, record, .. }, _| {
        idle_modules += u64::from(matches!(&record, Record::Module { output, .. } if output.get("outcome").is_some()));
        let stands_alone = matches!(
            record,
            Record::Open(_)
                | Record::Text { .. }
                | Record::Pause { .. }
                | Record::Resume { .. }
                | Record::Export { .. }
                | Record::Import(_)
                | Record::Close(_)
        );
        let id = attempt.as_deref().unwrap_or_default();
        let taken = match (ids.get_index_of(id), inquiries.get_mut(id)) {
            (Some(position), _) => attempts[position].take(seq, record, schedule.subject),
            (_, Some(inquiry)) => inquiry.take(seq, record, schedule.subject),
            _ if stands_alone && attempt.is_none() => Ok(()),
            _ => Err("belongs to no attempt that the plan calls for"),
        };
        taken.map_err(|what| fault(seq, what))
    })?;
    attempts.iter_mut().zip(ids).for_each(|(attempt, id)| attempt.id = id);
    let unended = attempts.iter().filter(|attempt| !attempt.has_ended).map(|attempt| &attempt.id);
    if let Some(id) =
        unended.chain(inquiries.values().filter(|inquiry| inquiry.ending.is_none()).map(|inquiry| &inquiry.id)).next()
    {
        return Err(Error::unverified(format!("the planned attempt {id} has no ending")).in_file(LEDGER_FILE));
    }
    Ok(Observed { schedule, frame, attempts, inquiries: inquiries.into_values().collect(), idle_modules })
}

fn planned<'a>(round: &Round<'a>, strategy: Option<Strategy>) -> impl Iterator<Item = Attempt<'a>> {
    round.tasks.iter().map(move |&task| Attempt {
        id: if strategy.is_some() { round.attempt(task) } else { baseline_attempt(round.case, task) },
        case: round.case,
        task,
        strategy,
        trial: round.trial,
        outcome: Outcome::Unreachable,
        answer: None,
        tests: None,
        calls: Calls::default(),
        has_ended: false,
    })
}

fn inquiries<'a>(schedule: &Schedule<'a>) -> impl Iterator<Item = Inquiry<'a>> {
    let own = schedule.investigations.iter().map(|scenario| Inquiry::new(*scenario, Part::Subject));
    let beside = schedule.under(Condition::Plain).map(|scenario| Inquiry::new(*scenario, Part::Baseline));
    let pivots = schedule.pivots.iter().flat_map(|scenario| {
        scenario.case.pivots().map(|(position, _)| Inquiry::new(*scenario, Part::Pivot(position)))
    });
    own.chain(beside).chain(pivots)
}

impl Attempt<'_> {
    fn take(&mut self, seq: Seq, record: Record, subject: &Settings) -> std::result::Result<(), &'static str> {
        if self.has_ended {
            return Err("comes after its attempt has ended");
        }
        let shape = &self.task.answer;
        match (self.calls.take(seq, record, subject)?, self.strategy.is_some()) {
            (Step::Waiting | Step::Other(Record::Module { .. } | Record::Search { .. }), true) => {}
            (Step::Heard(said), true) => {
                let questions = self.strategy.map_or(0, |strategy| most_questions(strategy, self.task));
                self.calls.hear(said, questions, |earlier| read_answer(earlier, shape))?
            }
            (Step::Other(Record::Tests(tests)), true) => self.tests = Some(Box::new(tests)),
            (Step::Other(Record::End(recorded)), true) => {
                let answer =
                    read_answer(&*self.calls.last_said.take().ok_or("ends an attempt that has no reply")?, shape);
                return self.end(Ending::of(&answer).confirm(&recorded)?.outcome, answer.ok());
            }
            (Step::Other(Record::Baseline { answer, tests }), false) => {
                self.tests = tests.map(Box::new);
                let answer = shape.read(&answer, Author::Subject).ok().filter(|_| !answer.is_null());
                return self.end(if answer.is_some() { Outcome::Answered } else { Outcome::Malformed }, answer);
            }
            _ => return Err("is out of place in its attempt"),
        }
        Ok(())
    }

    fn end(&mut self, outcome: Outcome, answer: Option<Answer>) -> std::result::Result<(), &'static str> {
        if let (Some(Answer::Code(code)), Some(hidden)) = (&answer, &self.case.file.scoring.tests) {
            let covers = |run: &PatchRun| {
                (run.report.works.len(), run.report.closed.len()) == (hidden.works.len(), hidden.closed.len())
            };
            if !self.tests.as_ref().is_some_and(|run| run.code_sha256 == sha256_hex(code) && covers(run)) {
                return Err("ends with a patch that has no recorded tests");
            }
        }
        self.calls.costs.shrink_to_fit();
        (self.outcome, self.answer, self.has_ended) = (outcome, answer, true);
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
