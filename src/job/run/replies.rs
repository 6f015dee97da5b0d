//! Reads each reply that is on disk. One that the plan may be reading wrongly pauses the run, and is not scored.

use std::collections::HashSet;

use parking_lot::Mutex;
use serde_json::Value;

use super::history::History;
use crate::base::error::{Error, Result};
use crate::base::text::printable;
use crate::model::ledger::Seq;
use crate::model::ledger::entry::Record;
use crate::model::plan::Plan;
use crate::protocol::reply::{ParsedReply, Reply};
use crate::protocol::settings::Settings;
use crate::protocol::settings::result_format::ResultFormat;
use crate::protocol::wire::inspection::Inspection;
use crate::protocol::wire::parts::Problem;

const MOST_CAUSES: usize = 5;

pub(super) struct ReplyReader<'a> {
    settings: &'a Settings,
    /// The settings of each earlier sitting that changed them, from its first entry on.
    earlier: Vec<(Seq, Settings)>,
    /// How many unreadable results may be scored as they are.
    allowed: u32,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    /// The keys of `result` that some result has shown to be right.
    proven: HashSet<&'static str>,
    unreadable: u32,
}

/// A reply that the ledger holds.
struct Recorded<'h> {
    seq: Seq,
    reply: &'h Reply,
    is_investigation: bool,
    /// The attempt's next entry.
    scored_at: Option<Seq>,
}

impl<'a> ReplyReader<'a> {
    /// Refuses a format that changes what the run has scored.
    pub(super) fn new(plan: &'a Plan, format: Option<&ResultFormat>, history: &History) -> Result<Self> {
        let mut reader = Self { settings: &plan.subject, earlier: Vec::new(), allowed: 0, tally: Mutex::default() };
        let (Some(format), file) = (format, &plan.file.subject) else { return Ok(reader) };
        if let Some((_, last)) = history.result_formats.last() {
            format.changes_since(last, file).map_err(forbidden)?;
        }
        reader.allowed = format.put_in(file).map_err(forbidden)?.max_unreadable.unwrap_or_default();
        for (seq, format) in &history.result_formats {
            reader.earlier.push((*seq, format.settings(file).map_err(forbidden)?));
        }
        reader.catch_up(history).map(|()| reader)
    }

    fn catch_up(&self, history: &History) -> Result<()> {
        let (recorded, mut tally) = (recorded(history), self.tally.lock());
        for each in &recorded {
            tally.proven.extend(self.settings.inspect(each.reply, each.is_investigation).proven);
        }
        for (each, then) in recorded.iter().filter_map(|each| Some((each, self.settings_at(each.scored_at?)))) {
            if !keeps(&self.settings.decode(each.reply), &then.decode(each.reply)) {
                return Err(forbidden(format!("the result in entry {} is scored, and would read otherwise", each.seq)));
            }
            let problems = tally.open_problems(then.inspect(each.reply, each.is_investigation));
            tally.accept(&problems);
        }
        Ok(())
    }

    fn settings_at(&self, seq: Seq) -> &Settings {
        self.earlier.iter().rfind(|(since, _)| *since < seq).map_or(self.settings, |(_, settings)| settings)
    }

    /// `scored_at` is the attempt's next entry, if the ledger has one.
    pub(super) fn read(
        &self,
        (seq, reply): (Seq, &Reply),
        is_investigation: bool,
        scored_at: Option<Seq>,
    ) -> Result<ParsedReply> {
        if let Some(scored_at) = scored_at {
            return Ok(self.settings_at(scored_at).decode(reply));
        }
        let inspection = self.settings.inspect(reply, is_investigation);
        let mut tally = self.tally.lock();
        let problems = tally.open_problems(inspection);
        if !problems.is_empty() && tally.unreadable >= self.allowed {
            return Err(pause(seq, &problems, tally.unreadable + 1));
        }
        tally.accept(&problems);
        drop(tally);
        Ok(self.settings.decode(reply))
    }
}

impl Tally {
    fn open_problems(&mut self, Inspection { proven, mut problems }: Inspection) -> Vec<Problem> {
        self.proven.extend(proven);
        problems.retain(|problem| !(problem.doubts_only_the_pointer && self.proven.contains(problem.part)));
        problems
    }

    /// To allow for a result is to vouch for its pointers, but for those without which nothing is scored.
    fn accept(&mut self, problems: &[Problem]) {
        self.unreadable += u32::from(!problems.is_empty());
        self.proven.extend(problems.iter().filter(|problem| !problem.is_vital()).map(|problem| problem.part));
    }
}

fn recorded(history: &History) -> Vec<Recorded<'_>> {
    let mut all = Vec::new();
    for entries in history.attempts.values() {
        let is_investigation = entries.iter().any(|(_, it)| matches!(it, Record::Request(it) if it.ask == "turn"));
        for (position, (seq, record)) in entries.iter().enumerate() {
            let Record::Reply(reply) = record else { continue };
            let scored_at = entries.get(position + 1).map(|(next, _)| *next);
            all.push(Recorded { seq: *seq, reply, is_investigation, scored_at });
        }
    }
    all.sort_by_key(|each| each.seq);
    all
}

/// Whether a reply still says all that it was taken to say. A mended pointer may find more in it.
fn keeps(now: &ParsedReply, then: &ParsedReply) -> bool {
    let parts = |said: &ParsedReply| -> Value {
        said.calls.last().and_then(|report| serde_json::from_str(&report.arguments).ok()).unwrap_or_default()
    };
    let (new, old) = (parts(now), parts(then));
    let is_kept = |(part, value): (&String, &Value)| value.as_array().is_some_and(Vec::is_empty) || new[part] == *value;
    old.as_object().into_iter().flatten().all(is_kept) && (then.text.is_empty() || now.text == then.text)
}

fn pause(seq: Seq, problems: &[Problem], needed: u32) -> Error {
    let mut causes: Vec<String> = problems.iter().map(|problem| printable(&problem.cause)).collect();
    causes.dedup();
    causes.truncate(MOST_CAUSES);
    Error::paused(format!("the plan cannot read the result in entry {seq}: {}", causes.join("; ")))
        .remedy("add the word to the plan's map, or mend its `result`; this result is kept, and is not paid for again")
        .also(format!("If the plan is right, and the product at fault, set `max_unreadable: {needed}` or more."))
}

fn forbidden(cause: String) -> Error {
    Error::input(format!("the run in this folder cannot go on with this plan: {cause}"))
        .remedy("put that back: words may be added and pointers mended; for a new run, name a new folder with --out")
}
