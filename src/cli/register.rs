//! `huntproof register`

use std::path::PathBuf;

use chrono::{DateTime, Datelike, NaiveDate, Utc};
use clap::{Args, Subcommand};
use serde_json::json;

use super::Exit;
use super::signing::{Signing, to_check};
use super::styling::Styling;
use super::terminal::Terminal;
use crate::base::error::{Error, Result};
use crate::base::output::{require_vacant, write_new};
use crate::evidence::signing::trust::Trust;
use crate::job::register::entry::{Acceptance, Event, Pin};
use crate::job::register::packages::Checked;
use crate::job::register::status::{Concern, Status};
use crate::job::register::{Register, end_of};
use crate::report::REPORT_FILE;
use crate::report::items::ItemStatus;
use crate::report::wording::count;

const LONGEST_PROSE: usize = 500;

#[derive(Subcommand)]
pub(super) enum Command {
    /// Show regressions, overdue and abandoned runs, changes and open items
    Status {
        #[command(flatten)]
        reading: RegisterOptions,
        /// Also write the status as JUnit XML
        #[arg(long, value_name = "FILE")]
        junit: Option<PathBuf>,
        /// What gives an exit code other than 0: regressed, not-ready (10); inconclusive, unchecked, overdue, abandoned, late-item, supplied, changed (11); or never
        #[arg(long, value_name = "CONCERNS", value_delimiter = ',', value_parser = concern, default_value = "regressed,unchecked,overdue,abandoned,late-item")]
        fail_on: Vec<FailOn>,
    },
    /// Write a signed trend report, with the plan of action in OSCAL
    Report {
        #[command(flatten)]
        reading: RegisterOptions,
        /// A new or empty folder for the signed report
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
        #[command(flatten)]
        signing: Signing,
        #[command(flatten)]
        styling: Styling,
    },
    /// Make a sealed run the baseline
    Pin {
        /// The register's folder
        register: PathBuf,
        /// The run's number [default: the latest that is sealed]
        #[arg(long, value_name = "N")]
        run: Option<usize>,
        /// Why, as the report will show it
        #[arg(long, value_parser = prose)]
        reason: String,
        #[command(flatten)]
        signing: Signing,
    },
    /// Sign an acceptance of the risk of an open item
    Accept {
        /// The register's folder
        register: PathBuf,
        /// The item's figure, or its id
        item: String,
        /// Who accepts it, such as "Chief information security officer"
        #[arg(long, value_parser = prose)]
        role: String,
        /// Why, as the report will show it
        #[arg(long, value_parser = prose)]
        reason: String,
        /// The last day on which it holds, as 2027-01-31
        #[arg(long, value_name = "DAY", value_parser = day)]
        until: NaiveDate,
        #[command(flatten)]
        signing: Signing,
    },
}

#[derive(Args)]
pub(super) struct RegisterOptions {
    /// The register's folder
    register: PathBuf,
    /// Judge as of the end of this day in UTC, such as 2027-01-31, without any later entry
    #[arg(long, value_name = "DAY", value_parser = day)]
    as_of: Option<NaiveDate>,
    /// A certificate that may sign entries, or its root; give it once for each
    #[arg(long, value_name = "CERT")]
    trust: Vec<PathBuf>,
    /// The authority that must have timestamped every entry, or its root
    #[arg(long, value_name = "CERT")]
    trust_tsa: Option<PathBuf>,
    /// A head that was handed over earlier, and must still be in the chain
    #[arg(long, value_name = "HEX", value_parser = super::verify::digest)]
    head: Option<String>,
    /// A folder of packages, to verify and score again against their entries
    #[arg(long, value_name = "DIR")]
    packages: Option<PathBuf>,
}

/// None stands for `never`.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct FailOn(Option<Concern>);

fn concern(word: &str) -> std::result::Result<FailOn, String> {
    if word == "never" {
        Ok(FailOn(None))
    } else {
        word.parse().map(Some).map(FailOn).map_err(|known| format!("{known}, or never"))
    }
}

fn day(text: &str) -> std::result::Result<NaiveDate, &'static str> {
    let day = text.trim().parse::<NaiveDate>().ok().filter(|day| (2000..2100).contains(&day.year()));
    day.ok_or("write a day of this century with its year first, as 2027-01-31")
}

fn prose(text: &str) -> std::result::Result<String, String> {
    let is_fit = text.chars().any(char::is_alphanumeric) && text.chars().count() <= LONGEST_PROSE;
    is_fit.then(|| text.trim().to_owned()).ok_or_else(|| format!("give 1 to {LONGEST_PROSE} characters of text"))
}

impl RegisterOptions {
    fn open(&self) -> Result<(Register, DateTime<Utc>, Checked)> {
        let signers: Vec<Trust> = self.trust.iter().map(|path| Trust::open(path)).collect::<Result<_>>()?;
        let authority = self.trust_tsa.as_deref().map(Trust::open).transpose()?;
        let mut register = Register::open(&self.register)?;
        register.require_trusted(&signers, authority.as_ref())?;
        self.head.iter().try_for_each(|head| register.require_head(head))?;
        let checked = register.check_packages(self.packages.as_slice(), None)?;
        let until = self.as_of.map(end_of);
        // A trend report's copy is of its own day, and says so.
        if !register.is_in_a_report() {
            register.require_all_seen(until)?;
        }
        register.note_as_seen();
        let moment = register.rewind(until)?;
        Ok((register, moment, checked))
    }
}

impl Command {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        match self {
            Self::Status { reading, junit, fail_on } => {
                let (register, moment, checked) = reading.open()?;
                let status = Status::of(&register, moment, &checked);
                junit.iter().try_for_each(|path| write_new(path, status.junit().as_bytes()))?;
                terminal.result(&status, || in_words(&status, &reading))?;
                Ok(
                    match Concern::ALL.iter().find(|each| fail_on.contains(&FailOn(Some(**each))) && status.has(**each))
                    {
                        Some(Concern::Regressed | Concern::NotReady) => Exit::NotReady,
                        Some(_) => Exit::Inconclusive,
                        None => Exit::Done,
                    },
                )
            }
            Self::Report { reading, out, signing, styling } => {
                require_vacant(&out)?;
                if reading.as_of.is_some_and(|day| day > Utc::now().date_naive()) {
                    return Err(Error::input("a report cannot speak of a day that has not come")
                        .remedy("`register status --as-of` can look ahead"));
                }
                let (register, moment, checked) = reading.open()?;
                let status = Status::of(&register, moment, &checked);
                register
                    .report(&status, moment.min(Utc::now()), !reading.trust.is_empty(), styling.over(status.style())?)
                    .seal(&out, &signing.signer(terminal)?)?;
                let places = [
                    format!("Report       {}", out.join(REPORT_FILE).display()),
                    to_check(&out, signing.certificate().as_deref()),
                ];
                terminal.result(&status, || [in_words(&status, &reading), places.to_vec()].concat())?;
                Ok(Exit::Done)
            }
            Self::Pin { register, run, reason, signing } => add(&register, &signing, terminal, |status| {
                let mut sealed =
                    status.sealed().map(|(each, _)| each.run).filter(|each| run.is_none_or(|run| run == *each));
                let refusal =
                    || Error::input("there is no such sealed run").remedy("`huntproof register status` lists the runs");
                let run = sealed.next_back().ok_or_else(refusal)?;
                Ok((Event::Pin(Pin { run, reason }), format!("Run {run} is the baseline.")))
            }),
            Self::Accept { register, item, role, reason, until, signing } => {
                add(&register, &signing, terminal, |status| {
                    if until < status.as_of {
                        return Err(Error::input(format!("{until} has passed"))
                            .remedy("give the last day on which the acceptance holds"));
                    }
                    let open = || status.items.iter().filter(|each| each.item.status != ItemStatus::Closed);
                    let Some(found) = open().find(|each| each.item.figure == item || each.id == item) else {
                        let names: Vec<&str> = open().map(|each| each.item.figure.as_str()).collect();
                        let remedy = if names.is_empty() {
                            "no item is open".to_owned()
                        } else {
                            format!("name one of {}", names.join(", "))
                        };
                        return Err(Error::input(format!("`{item}` is not an open item")).remedy(remedy));
                    };
                    let said = format!("The risk on {} is accepted until {until}.", found.item.figure);
                    Ok((Event::Accept(Acceptance { figure: found.gated.clone(), role, reason, until }), said))
                })
            }
        }
    }
}

/// Signs and adds the event that `decide` gives, and says what it did.
fn add(
    folder: &std::path::Path,
    signing: &Signing,
    terminal: Terminal,
    decide: impl FnOnce(&Status<'_>) -> Result<(Event, String)>,
) -> Result<Exit> {
    let mut register = Register::open(folder)?;
    register.require_all_seen(None)?;
    let now = register.rewind(None)?;
    let (event, said) = decide(&Status::of(&register, now, &Checked::default()))?;
    let result = json!(event);
    register.append(event, &signing.signer(terminal)?)?;
    let head = register.head();
    terminal.result(&json!({"event": result, "head": head}), || vec![said, format!("Register head  {head}")])?;
    Ok(Exit::Done)
}

fn in_words(status: &Status<'_>, reading: &RegisterOptions) -> Vec<String> {
    let mut lines: Vec<String> =
        [status.headline()].into_iter().chain(status.verdict_in_words()).chain([String::new()]).collect();
    for run in &status.runs {
        let state = run.verdict.map_or(run.state.word(), |verdict| verdict.word());
        lines.push(format!("  run {:<4}{}  {state:<14}{}", run.run, run.started.date_naive(), run.subject.full_name()));
    }
    let mut section = |title: String, rows: Vec<String>| {
        lines.extend([String::new(), title].into_iter().filter(|_| !rows.is_empty()));
        lines.extend(rows.iter().map(|row| format!("  {row}")));
    };
    for (title, current) in [("Now", true), ("Earlier", false)] {
        let notices = status.notices.iter().filter(|notice| notice.current == current);
        section(title.to_owned(), notices.map(|notice| format!("{:<11}{}", notice.concern, notice.text)).collect());
    }
    if let Some(against) = &status.latest {
        let rows = against
            .figures
            .iter()
            .map(|shift| format!("{:<38}{:<12}{}", shift.figure.to_string(), shift.movement, shift.finding));
        section(format!("The latest run less run {}", against.baseline), rows.collect());
    }
    let items = status.items.iter().map(|each| &each.item);
    let items = items.map(|item| {
        format!("{:<38}{:<15}owner: {}; due: {}", item.figure, item.status, item.owner_in_words(), item.due_in_words())
    });
    section("Items".to_owned(), items.collect());
    let (sealed, recomputed) = (status.sealed().count(), status.runs.iter().filter(|run| run.recomputed).count());
    let signers = if reading.trust.is_empty() { "not checked; give --trust" } else { "all trusted" };
    let dates = match (status.timestamped, &reading.trust_tsa) {
        (0, _) => "the signers' claims; no entry has a timestamp".to_owned(),
        (_, Some(_)) => "all timestamped by the trusted authority".to_owned(),
        (stamped, None) => {
            format!("{stamped} of {} entries have a timestamp, whose authority was not checked", status.entries)
        }
    };
    lines.extend([
        String::new(),
        format!("As of        {}", status.as_of),
        format!("Cadence      {}", status.cadence_in_words()),
        format!("Baseline     {}", status.baseline_in_words()),
        format!("Signers      {signers}"),
        format!("Dates        {dates}"),
        format!("Packages     {recomputed} of {} scored again", count(sealed, "sealed run")),
        format!("Head         {}", status.head),
    ]);
    lines
}
