//! What an unfinished ledger already holds, arranged for replay.

use std::collections::{BTreeMap, HashMap, VecDeque};

use chrono::{DateTime, TimeDelta, Utc};

use super::budget::Spent;
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::model::ledger::Seq;
use crate::model::ledger::entry::{Entry, Opening, Record};
use crate::model::rules::Rules;
use crate::protocol::settings::Settings;
use crate::protocol::settings::result_format::ResultFormat;

pub(super) struct History {
    expected: Opening,
    subject: Settings,
    pub(super) opened: bool,
    pub(super) closed: bool,
    /// Each attempt's entries in order, without its retries and probes.
    pub(super) attempts: HashMap<String, VecDeque<(Seq, Record)>>,
    /// The entries of kind `text`, by the SHA-256 of their text.
    pub(super) texts: HashMap<String, Seq>,
    /// How a product's results were read, from each entry on that changed it.
    pub(super) result_formats: Vec<(Seq, ResultFormat)>,
    /// The subject's code as it was when it gave the replies.
    pub(super) code: BTreeMap<String, String>,
    /// Its code at the last start, until that has given one. A program that never worked may be mended.
    untried_code: BTreeMap<String, String>,
    /// The name of what the run has staged behind its gateway.
    pub(super) staging: Option<String>,
    spent: Spent,
    /// The most calls that a cap on cost lets be in flight, if the run was killed after the last entry.
    most_in_flight: u64,
    /// The time of the last entry.
    latest: DateTime<Utc>,
    pub(super) started: DateTime<Utc>,
    /// Whether the last entry is a pause or the close, after which no call was in flight.
    has_stopped: bool,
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
            result_formats: Vec::new(),
            code: BTreeMap::new(),
            untried_code: BTreeMap::new(),
            staging: None,
            spent: Spent::default(),
            most_in_flight: 0,
            latest: Utc::now(),
            started: Utc::now(),
            has_stopped: true,
        }
    }

    pub(super) fn take(&mut self, entry: Entry) -> Result<()> {
        let before = std::mem::replace(&mut self.latest, entry.at);
        self.started = self.started.min(entry.at);
        self.has_stopped = matches!(entry.record, Record::Pause { .. } | Record::Close(_));
        self.result_formats.extend(entry.record.result_format().map(|format| (entry.seq, format.clone())));
        self.result_formats.dedup_by(|later, earlier| later.1 == earlier.1);
        if let Record::Open(Opening { sitting, .. }) | Record::Resume { sitting, .. } = &entry.record {
            self.untried_code.clone_from(&sitting.code);
            self.staging.clone_from(&sitting.staging);
        } else if matches!(entry.record, Record::Reply(_)) {
            self.code.append(&mut self.untried_code);
        }
        match &entry.record {
            Record::Open(opening) => {
                (self.opened, self.most_in_flight) = (true, 1);
                return self.compare(opening);
            }
            _ if !self.opened => return Err(another_run("the folder holds a ledger that is not a run's")),
            Record::Close(_) => self.closed = true,
            Record::Text { text } => drop(self.texts.insert(sha256_hex(text), entry.seq)),
            Record::Resume { in_flight, .. } => {
                (0..*in_flight).for_each(|_| self.spent.count_call(before, &self.subject));
                let lost = std::mem::replace(&mut self.most_in_flight, 1).min(*in_flight);
                (0..lost).for_each(|_| self.spent.pay_aside(None, &self.subject));
            }
            Record::Pause { .. } => self.most_in_flight = 0,
            Record::Charge { tokens } => {
                self.spent.pay_aside(*tokens, &self.subject);
                return Ok(());
            }
            Record::Retry { free: true, .. } | Record::Wait { .. } => return Ok(()),
            Record::Retry { .. } | Record::Probe { .. } => {
                self.spent.count_call(entry.at, &self.subject);
                // A product charges for a trial alert as for any other.
                if entry.record == (Record::Probe { answered: true }) && !self.subject.kind().takes_turns() {
                    self.spent.count_attempt();
                }
                return Ok(());
            }
            Record::Checkpoint(checkpoint) if !checkpoint.is_charged() => {}
            Record::Checkpoint(_) | Record::Gap { .. } | Record::Reply(_) => self.charge(&entry),
            Record::Void { .. } => {
                self.charge(&entry);
                self.spent.count_attempt();
            }
            Record::Request(_)
            | Record::Export { .. }
            | Record::QueryLog(_)
            | Record::Import(_)
            | Record::Module { .. }
            | Record::Search { .. }
            | Record::Tests(_)
            | Record::Query { .. }
            | Record::Act { .. }
            | Record::Report(_)
            | Record::Misuse { .. }
            | Record::End(_)
            | Record::BaselineRun { .. }
            | Record::Baseline { .. } => {}
        }
        if let Some(attempt) = entry.attempt {
            self.attempts.entry(attempt).or_default().push_back((entry.seq, entry.record));
        }
        Ok(())
    }

    /// After a kill, a program may have worked on for a moment past the last entry.
    pub(super) fn went_on_at(&self, time: DateTime<Utc>) -> bool {
        let moment = TimeDelta::seconds(if self.has_stopped { 0 } else { 5 });
        (self.started..=self.latest + moment).contains(&time)
    }

    /// A call is charged once: at its checkpoint if it has one, and else at its end.
    fn charge(&mut self, entry: &Entry) {
        let earlier = entry.attempt.as_ref().and_then(|attempt| self.attempts.get(attempt));
        if let Some(step) = earlier.and_then(unpaid_step) {
            self.spent.count_call(entry.at, &self.subject);
            if step == 0 && !matches!(entry.record, Record::Gap { .. }) {
                self.spent.count_attempt();
            }
        }
        if let Record::Reply(reply) | Record::Void { reply: Some(reply), .. } = &entry.record {
            self.spent.pay(reply, &self.subject);
            self.most_in_flight += 1;
        }
    }

    fn compare(&self, recorded: &Opening) -> Result<()> {
        if (recorded.format, recorded.rules) != (self.expected.format, self.expected.rules) {
            return Err(other_rules(recorded.rules));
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

    /// Requests that have neither a reply nor a checkpoint, and so are sent again.
    pub(super) fn in_flight(&self) -> u64 {
        self.attempts.values().filter_map(unpaid_step).count() as u64
    }

    /// A request that was in flight may have been sent, so it counts against the caps.
    pub(super) fn spent(&self) -> Spent {
        let mut spent = self.spent.clone();
        (0..self.in_flight()).for_each(|_| spent.count_call(self.latest, &self.subject));
        (0..self.in_flight().min(self.most_in_flight)).for_each(|_| spent.pay_aside(None, &self.subject));
        spent
    }
}

/// The step of the attempt's last request, if nothing that is charged for has come of it.
fn unpaid_step(entries: &VecDeque<(Seq, Record)>) -> Option<u32> {
    let is_free = |record: &Record| record.is_move() || matches!(record, Record::Checkpoint(it) if !it.is_charged());
    match entries.iter().rfind(|(_, record)| !is_free(record))? {
        (_, Record::Request(prompt)) => Some(prompt.step),
        _ => None,
    }
}

/// The lane of a watched attempt that a stop left open, and its user. The product may still be at work on that login.
pub(super) fn open_lane(entries: &VecDeque<(Seq, Record)>) -> Option<(usize, &str)> {
    let mut records = entries.iter().rev().map(|(_, record)| record).take_while(|it| !matches!(it, Record::End(_)));
    records.find_map(
        |record| if let Record::Request(prompt) = record { prompt.lane.zip(prompt.login.as_deref()) } else { None },
    )
}

fn another_run(cause: &str) -> Error {
    Error::input(cause).remedy("put the plan and its cases back as they were, or name a new folder with --out")
}

pub(super) fn other_rules(rules: Rules) -> Error {
    Error::input(format!(
        "the run in this folder began under rules {rules}, and this release runs rules {}",
        Rules::CURRENT
    ))
    .remedy("name a new folder with --out, or finish a paused run with the release that began it")
}
