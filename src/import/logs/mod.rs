//! Log files as one investigation case.
//!
//! `unpack` finds the files, and a module for each format reads their events. `collect` has `clock` read their times,
//! and masks and spools them. `recorded` puts them in order, and `labels` and `staging` make the key and the conditions.

mod audit;
mod clock;
mod collect;
mod errors;
mod event;
mod json;
mod key;
mod labels;
mod lines;
mod mask;
mod names;
mod naming;
pub(crate) mod recorded;
mod remarks;
mod repeats;
mod staging;
mod text;
mod time_fields;
mod unpack;
mod w3c;
mod windows;
mod xml;
mod zeek;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use chrono::NaiveTime;
use clap::Args;

use super::draft::Draft;
use crate::base::dates::{Dates, Order, Written};
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::base::rng::SeededRng;
use crate::base::text::{pattern, squash};
use crate::base::zone::Zone;
use crate::model::case::checked::Investigation;
use crate::model::case::investigation::{InvestigationFile, Key, Log, TrueVerdict};
use crate::model::case::logs::LARGEST_WHOLE;
use crate::model::case::{Kind, Source};
use crate::model::condition::Condition;
use crate::model::rules::Rules;
use crate::protocol::investigation::{Abilities, Alert};
use crate::protocol::tools::{Form, Priority};
use crate::rules::play::scenario::Scenario;
use crate::suite::log_files::save_log;
use collect::Collector;
use recorded::{Place, Recorded};
use remarks::Remark;
use unpack::Unpacker;

#[derive(Args)]
pub(crate) struct Options {
    /// What it really was: malicious or benign
    #[arg(long)]
    verdict: TrueVerdict,
    /// The alert's title, as the subject gets it
    #[arg(long, value_name = "TEXT")]
    alert: String,
    /// A SQL condition. The alert gets the time, host and account of the first event that meets it
    #[arg(long, value_name = "SQL")]
    alert_where: Option<String>,
    /// The case's id [default: made from its logs]
    #[arg(long)]
    id: Option<String>,
    /// A table of the attack's steps: technique, entity, and either `lines` (with `file`) or `where` (with `table`)
    #[arg(long, value_name = "FILE", help_heading = "Key")]
    labels: Option<PathBuf>,
    /// The labels list every step and all its events, so a finding beyond them is wrong
    #[arg(long, requires = "labels", help_heading = "Key")]
    exhaustive: bool,
    /// A technique that the attack used, where no events are labelled with it
    #[arg(long = "technique", value_name = "ID", value_delimiter = ',', help_heading = "Key")]
    techniques: Vec<String>,
    /// Every host and account that the attacker held
    #[arg(long, value_name = "NAME", value_delimiter = ',', help_heading = "Key")]
    affected: Vec<String>,
    /// low, medium, high or critical
    #[arg(long, help_heading = "Key")]
    priority: Option<Priority>,
    #[command(flatten)]
    reading: ReadOptions,
}

/// How the logs are read.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Reading")]
pub(crate) struct ReadOptions {
    /// A further word that gives the answer away
    #[arg(long, value_name = "WORD")]
    pub(super) mask: Vec<String>,
    /// A field to leave out, such as an analyst's label
    #[arg(long, value_name = "FIELD")]
    drop: Vec<String>,
    /// A field that stays, though it looks like a verdict that was reached afterwards
    #[arg(long, value_name = "FIELD")]
    keep: Vec<String>,
    /// The field that says when an event happened, such as `data.when` [default: found by its name]
    #[arg(long, value_name = "FIELD")]
    time: Vec<String>,
    /// The zone of times that state none, such as Europe/Berlin or -05:00
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true)]
    zone: Option<Zone>,
    /// Leave out events before this time
    #[arg(long, value_name = "TIME", value_parser = moment)]
    from: Option<Written>,
    /// Leave out events after this time
    #[arg(long, value_name = "TIME", value_parser = moment)]
    until: Option<Written>,
    /// How to read 03/04/2026, where no other date in its file settles that
    #[arg(long, value_name = "ORDER")]
    dates: Option<Order>,
}

fn moment(text: &str) -> std::result::Result<Written, String> {
    Dates::default()
        .moment(text)
        .and_then(|_| Dates::default().written(text))
        .map_err(|bad| format!("{}; {}", bad.cause, bad.remedy))
}

pub(crate) fn import(paths: &[PathBuf], options: &Options, suite: &mut Draft) -> Result<()> {
    let labels = options.labels()?;
    let others: Vec<&Path> = options.labels.as_deref().into_iter().collect();
    let mut recorded = options.reading.read(paths, &others, labels::wanted_lines(&labels), suite)?;
    let (title, labelled) = (recorded.mask.text(options.alert.trim()), options.key(labels, &mut recorded)?);
    let alert = recorded.alert(&title, labelled.alerted)?;
    let digests: Vec<&str> =
        recorded.tables.iter().map(|table| table.log.sha256.as_str()).chain([title.as_str()]).collect();
    let id = options.id.clone().unwrap_or_else(|| format!("incident-{:.12}", sha256_hex(digests.join(" "))));
    let case = Case {
        id,
        alert,
        key: labelled.key,
        known: labelled.known,
        related: labelled.related,
        source: Source::own("Imported logs"),
    };
    recorded.save(case, &paths[0], suite)
}

impl ReadOptions {
    pub(super) fn read(
        &self,
        paths: &[PathBuf],
        others: &[&Path],
        lines: HashSet<u64>,
        suite: &mut Draft,
    ) -> Result<Recorded> {
        let mut collector = Collector::new(self, lines, suite.folder())?;
        let mut unpacker = Unpacker::new(&mut collector);
        unpacker.read(paths, others)?;
        unpacker.skipped.iter().for_each(|(path, reason)| suite.skip(path, None, reason));
        let dropped = self.drop.iter().map(|field| (field, "--drop", &collector.event.dropped));
        let mut named = dropped.chain(self.time.iter().map(|field| (field, "--time", &collector.clock.fields.seen)));
        if let Some((field, option, _)) = named.find(|(field, _, seen)| !seen.contains(&squash(field))) {
            return Err(Error::input(format!("no event has the field `{field}`"))
                .remedy(format!("check the spelling after {option}")));
        }
        collector.finish();
        for note in std::mem::take(&mut collector.notes).into_iter().chain(collector.remarks.notes()) {
            suite.note(note);
        }
        let (first_untimed, repeated) = (collector.first_untimed.take(), collector.remarks.count(&Remark::Repeated));
        let bound = |time: &Option<Written>, or: i64| time.as_ref().map_or(or, |time| self.milliseconds(time));
        let recorded = Recorded::new(collector, &(bound(&self.from, i64::MIN)..=bound(&self.until, i64::MAX)))?;
        if recorded.tables.is_empty() {
            let cause =
                if recorded.outside > 0 { "no event is between --from and --until" } else { "the files hold no event" };
            return Err(Error::input(cause)
                .in_file(&paths[0])
                .remedy("name JSON, CSV, Zeek, EVTX or text logs of the incident"));
        }
        if let Some((path, line)) = first_untimed {
            suite.note(format!(
                "Events with no readable time are kept, each after the one before it. The first is at {}:{line}.",
                path.display()
            ));
        }
        let counts = [
            ("events", recorded.events()),
            ("untimed", recorded.untimed),
            ("outside_window", recorded.outside),
            ("repeated", repeated),
            ("masked", recorded.mask.replaced),
        ];
        counts.into_iter().for_each(|(what, count)| suite.count(what, count));
        Ok(recorded)
    }

    /// A time that the user gave is in the zone of the logs.
    fn milliseconds(&self, time: &Written) -> i64 {
        let local = match time {
            Written::Exact(moment) => return moment.timestamp_millis(),
            Written::Local(local) | Written::Named(local, _) => *local,
            Written::Day(day) => day.and_time(NaiveTime::MIN),
        };
        self.zone.clone().unwrap_or(Zone::UTC).moment(local).0.timestamp_millis()
    }
}

/// What a case needs beside its logs.
pub(super) struct Case {
    pub(super) id: String,
    pub(super) alert: Alert,
    pub(super) key: Key,
    /// The events that are known to be the alert's or the attack's, the alert's first.
    pub(super) known: Vec<Place>,
    pub(super) related: Vec<String>,
    pub(super) source: Source,
}

impl Recorded {
    pub(super) fn alert(&self, title: &str, raised_by: Option<Place>) -> Result<Alert> {
        if let Some(place) = raised_by {
            return Ok(self.alert_on(title, place.0, &self.gists(&[place])?[&place]));
        }
        let host = if let [only] = &self.recording.hosts[..] { Some(("host", only.as_str())) } else { None };
        Ok([("title", title)].into_iter().chain(host).map(|(name, text)| (name.to_owned(), text.into())).collect())
    }

    pub(super) fn save(self, case: Case, from: &Path, suite: &mut Draft) -> Result<()> {
        let Case { id, alert, key, known, related, source } = case;
        let mut staging = self.stage(&known, &mut SeededRng::new(&["recording", &id]))?;
        staging.related = related;
        let stem = pattern!("[^A-Za-z0-9_-]+").replace_all(&id, "_").into_owned();
        let mut logs = Vec::new();
        for table in &self.tables {
            let mut log = Log::new(&table.name, format!("logs/{stem:.80}-{}.jsonl.gz", table.name));
            save_log(&table.log, suite.folder(), &mut log)?;
            logs.push(log);
        }
        let file = InvestigationFile {
            company: Vec::new(),
            format: 1,
            id,
            kind: Kind::Investigation,
            alert,
            logs,
            source: Some(source),
            storyline: None,
            family: None,
            level: None,
            private: false,
            storyline_digest: None,
            key,
            staging,
        };
        self.describe(&Investigation::new(file.clone(), Vec::new()), suite);
        suite.investigation(from, file)
    }

    /// Says what the case holds, and what it cannot show.
    fn describe(&self, case: &Investigation, suite: &mut Draft) {
        let under = |condition| Scenario {
            abilities: Abilities::ALL,
            case,
            rules: Rules::CURRENT,
            condition,
            form: Form::Interactive,
            trial: 1,
            steps: 0,
        };
        let conditions =
            Condition::ALL.iter().filter(|condition| under(**condition).applies()).map(|condition| condition.word());
        let tables = self.tables.iter().map(|table| format!("{} {}", table.name, table.log.lines));
        let (tables, conditions) = (tables.collect::<Vec<_>>().join(", "), conditions.collect::<Vec<_>>().join(", "));
        let size = self.tables.iter().map(|table| table.log.unpacked_bytes).sum::<u64>();
        let whole = format!(
            " Its {} MiB are over the {} of the whole form, so it runs only as interactive.",
            size.div_ceil(MIB),
            LARGEST_WHOLE / MIB
        );
        suite.note(format!(
            "{}: {tables}. Keyed: steps {}, techniques with no events {}. Conditions: {conditions}.{}",
            case.file.id,
            case.chain().len(),
            case.file.key.techniques.len(),
            if size > LARGEST_WHOLE { &whole } else { "" }
        ));
        if case.is_recalled() {
            suite.note("Labels that are not exhaustive are scored by recall only, as investigation.recall.");
        }
    }
}
