//! `huntproof run`

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};

use super::Exit;
use super::signing::{Signing, to_check};
use super::terminal::{Terminal, quoted};
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::json::json_value;
use crate::base::output::{already_there, require_outside, write_whole};
use crate::evidence::bag;
use crate::evidence::package::Package;
use crate::evidence::signing::signer::Signer;
use crate::evidence::state;
use crate::job::plan;
use crate::job::register::enrol;
use crate::job::rerun;
use crate::job::run::mending::{self, Place};
use crate::job::run::{Monitor, Run};
use crate::model::figure::{Figure, Scope};
use crate::model::ledger::LEDGER_FILE;
use crate::model::measure::Measure;
use crate::model::plan::Plan;
use crate::model::results::Results;
use crate::model::results::gates::Verdict;
use crate::protocol::settings::SubjectKind;
use crate::report::groups;
use crate::report::origins::cautions;
use crate::report::viewer::VIEWER_FILE;
use crate::report::{REPORT_FILE, junit, route, wording};
use crate::rules::obstacles;
use crate::rules::play::schedule::Schedule;

#[derive(Args)]
pub(super) struct Arguments {
    /// The plan, as `init` writes it
    plan: PathBuf,
    /// The package's folder [default: evidence/ and the start of the plan's digest]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Also write the sealed package as this ZIP
    #[arg(long, value_name = "FILE")]
    zip: Option<PathBuf>,
    /// Record the run's start and its package in this register, which is made if need be
    #[arg(long, value_name = "DIR")]
    register: Option<PathBuf>,
    /// Run only the cases that failed in this earlier package. The verdict is then always inconclusive
    #[arg(long, value_name = "PACKAGE")]
    only_failed: Option<PathBuf>,
    /// Also write the verdict and the gates as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// The verdicts that give an exit code other than 0
    #[arg(long, value_name = "VERDICTS", value_delimiter = ',', default_value = "not-ready,inconclusive")]
    fail_on: Vec<FailOn>,
    /// Run even if the plan gates figures that the product's route cannot observe. It then cannot come out ready
    #[arg(long)]
    allow_unobserved: bool,
    #[command(flatten)]
    signing: Signing,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum FailOn {
    NotReady,
    Inconclusive,
    #[value(alias = "none")]
    Never,
}

impl Arguments {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        let given = self.signing.given()?;
        let (mut plan, parent) = (plan::open(&self.plan)?, Path::new("evidence"));
        if let Some(earlier) = &self.only_failed {
            let cases = wording::count(rerun::narrow(&mut plan, earlier)?, "case");
            terminal.tell(format!("The plan is narrowed to the {cases} that failed in {}.", earlier.display()));
        }
        let anywhere = Place::Within { parent, has_register: self.register.is_some() };
        let mended = mending::find(&mut plan, self.out.as_deref().map_or(anywhere, Place::Folder))?;
        let mut run = Run::prepare(&plan)?;
        run.result_format = mended.as_ref().map(|mended| mended.format.clone()).or(run.result_format);
        let usual = parent.join(&run.plan_digest()[..12]);
        let out = match (mended.map(|mended| mended.folder).or(self.out), &self.register) {
            (None, Some(register)) => enrol::folder_for(register, &run.plan_digest(), &usual)?,
            (out, _) => out.unwrap_or(usual),
        };
        run.check_folder(&out)?;
        // Whoever began the run has agreed to it already.
        if !self.allow_unobserved && !out.join(LEDGER_FILE).exists() {
            require_observed(&plan).map_err(|error| error.in_file(&self.plan))?;
        }
        self.zip.iter().chain(&self.junit).try_for_each(|file| check_beside(file, &out))?;
        let signer = given.map_or_else(|| self.signing.signer(terminal), Ok)?;
        let certificate = self.signing.certificate();
        run.state = state::folder();
        if let Some(register) = &self.register {
            let warn = |warning: String| terminal.tell(format!("warning: {warning}"));
            let (link, is_awaited) = enrol::begin(register, &plan, &run.plan_digest(), &out, &signer, warn)?;
            if is_awaited {
                terminal.tell(format!("This is run {} in {}.", link.run, register.display()));
            }
            (run.register, run.is_awaited) = (Some(link), is_awaited);
        }
        let deliver = |results: &Results| {
            if let Some(register) = &self.register {
                terminal.tell(format!("Recorded. The register's head is {}", enrol::finish(register, &out, &signer)?));
            }
            if let Some(path) = &self.junit {
                write_junit(path, &junit::of_run(results))?;
            }
            if let Some(zip) = &self.zip {
                Package::open(&out)?.write_zip(zip)?;
                terminal.tell(format!("Wrote {}.", zip.display()));
            }
            Ok(())
        };
        let in_words = |results: &Results| summary(results, &out, certificate.as_deref());
        let results = perform(&plan, &run, &out, &signer, terminal, &deliver, &in_words)?;
        Ok(match results.verdict {
            Verdict::NotReady if self.fail_on.contains(&FailOn::NotReady) => Exit::NotReady,
            Verdict::Inconclusive if self.fail_on.contains(&FailOn::Inconclusive) => Exit::Inconclusive,
            Verdict::Ready | Verdict::NotReady | Verdict::Inconclusive => Exit::Done,
        })
    }
}

/// Refuses to pay for a run that no product could pass.
fn require_observed(plan: &Plan) -> Result<()> {
    let gates = obstacles::of_gates(plan, &Schedule::of(plan));
    if gates.is_empty() {
        return Ok(());
    }
    let remedies = route::explained(plan.subject.kind(), &gates);
    let refusal = remedies.into_iter().fold(Error::input(route::unobserved(gates.len())), Error::also);
    Err(refusal.also("Or name a narrower `intended_use`. To run it all the same, add --allow-unobserved."))
}

/// Before any call. Only a sealed package can have its ZIP or its JUnit file already.
fn check_beside(file: &Path, out: &Path) -> Result<()> {
    if file.exists() && !bag::is_sealed(out) { Err(already_there(file)) } else { require_outside(file, out) }
}

/// A run that was stopped after it was sealed may have written it already.
fn write_junit(path: &Path, text: &str) -> Result<()> {
    match std::fs::read_to_string(path) {
        Ok(written) if written == text => Ok(()),
        Ok(_) => Err(already_there(path)),
        Err(_) => write_whole(path, text.as_bytes()),
    }
}

/// Runs with a progress bar, and prints the result.
pub(super) fn perform(
    plan: &Plan,
    run: &Run<'_>,
    out: &Path,
    signer: &Signer,
    terminal: Terminal,
    deliver: &dyn Fn(&Results) -> Result<()>,
    in_words: &dyn Fn(&Results) -> Vec<String>,
) -> Result<Results> {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    let on_interrupt = move || {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            // The ledger survives this as it does a crash.
            #[allow(clippy::exit)]
            std::process::exit(Exit::Paused as i32);
        }
        terminal.tell("\nPausing once the calls in flight have ended. Press Ctrl-C again to drop them.");
    };
    ctrlc::set_handler(on_interrupt).map_err(Error::failed)?;
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} attempts, {elapsed} so far, about {eta} left")
        .expect("the template is valid");
    let bar = ProgressBar::new(Schedule::of(plan).attempts() as u64).with_style(style);
    bar.enable_steady_tick(std::time::Duration::from_millis(250));
    let finished = run.execute(
        out,
        signer,
        &Monitor {
            attempt_ended: &|| bar.inc(1),
            notify: &|notice| bar.suspend(|| terminal.tell(notice)),
            interrupted: &INTERRUPTED,
            deliver,
        },
    );
    bar.finish_and_clear();
    let results = finished.map_err(|error| with_next_commands(error, plan, out))?;
    let mut result = json_value(&results);
    result["package"] = out.to_string_lossy().into();
    if plan.subject.takes_stdout() {
        terminal.tell(in_words(&results).join("\n"));
    } else {
        terminal.result(&result, || in_words(&results))?;
    }
    Ok(results)
}

fn with_next_commands(mut error: Error, plan: &Plan, out: &Path) -> Error {
    if error.kind() != ErrorKind::Paused {
        return error;
    }
    if plan.subject.kind() == SubjectKind::Offline {
        error =
            error.also(format!("To write out the questions: huntproof answers export {} --out questions", quoted(out)));
    }
    let command: Vec<String> = std::env::args_os().map(quoted).collect();
    error.also(format!("Nothing is lost. To resume: {}", command.join(" ")))
}

fn summary(results: &Results, out: &Path, certificate: Option<&Path>) -> Vec<String> {
    let mut lines =
        vec![format!("{} is {}", results.subject.name, wording::verdict(results.verdict, results.standard()))];
    lines.extend(
        results.custom_gates.then(|| "The plan's own gates replaced the default ones for this use.".to_owned()),
    );
    lines.extend(results.subject.route.map(route::in_words));
    lines.extend(results.subject.supplied.as_ref().map(wording::supplied));
    lines.extend(wording::reasons(results).iter().map(|reason| format!("  - {reason}")));
    lines.extend(cautions(results));
    lines.extend(crate::report::decision::in_brief(results));
    lines.push(String::new());
    for (figure, estimate) in results.figures.estimates.iter().filter(|(figure, _)| is_headline(figure)) {
        let (value, range) = (wording::value(figure, estimate.value), wording::range(figure, estimate.interval));
        let line = format!(
            "  {:<41}{value:>6}  {range:<16}{:>10}  {}",
            figure.to_string(),
            wording::count(estimate.cases, "case"),
            wording::unanswered(&estimate.outcomes)
        );
        lines.push(line.trim_end().to_owned());
    }
    lines.extend(groups::lines(results));
    lines.extend([
        String::new(),
        format!("Report       {}", out.join(REPORT_FILE).display()),
        format!("Evidence     {}", out.join(VIEWER_FILE).display()),
        format!("Plan digest  {}", results.plan_digest),
        format!("Ledger head  {}", results.ledger.head),
        to_check(out, certificate),
    ]);
    lines
}

fn is_headline(figure: &Figure) -> bool {
    match figure {
        Figure::Hunt(_, scope) | Figure::Lift(_, scope) | Figure::Baseline(scope) | Figure::Constant(scope) => {
            *scope == Scope::All
        }
        Figure::Investigation(measure) => !measure.is_breakdown() && !measure.counts_escalations(),
        Figure::BaselineInvestigation(measure) => {
            matches!(measure, Measure::MissRate | Measure::FalseAlarmRate | Measure::Success)
        }
        Figure::Harm | Figure::Carried(None) => true,
        Figure::Carried(Some(_)) | Figure::SuccessAt(_) | Figure::PassK(_) | Figure::Drop(_) => false,
    }
}
