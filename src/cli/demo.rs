//! `huntproof demo`

use std::path::{Path, PathBuf};

use clap::Args;

use super::Exit;
use super::run::perform;
use super::terminal::{Terminal, quoted};
use crate::base::error::Result;
use crate::base::input::Document;
use crate::evidence::signing::signer::Signer;
use crate::job::plan;
use crate::job::run::Run;
use crate::model::case::investigation::TrueVerdict;
use crate::model::condition::Condition;
use crate::model::plan::Plan;
use crate::model::results::Results;
use crate::model::results::gates::{GateResult, GateStatus};
use crate::report::viewer::VIEWER_FILE;
use crate::report::{REPORT_FILE, advice, wording};
use crate::rules::play::schedule::Schedule;
use crate::subject::baseline::is_grave;

#[derive(Args)]
pub(super) struct Arguments {
    /// The package's folder [default: evidence/demo, or the next free number after it]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Arguments {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        let plan = plan::read(&Document::new("demo.yaml", include_str!("../../examples/demo.yaml")))?;
        let out = self.out.unwrap_or_else(free_folder);
        // The key is thrown away: a demo should leave nothing behind that could sign a real report.
        let signer = Signer::generate("huntproof demo (throwaway key)")?;
        let in_words = |results: &Results| summary(&plan, results, &out);
        perform(&plan, &Run::prepare(&plan)?, &out, &signer, terminal, &|_| Ok(()), &in_words)?;
        Ok(Exit::Done)
    }
}

fn free_folder() -> PathBuf {
    let numbered = (2..).map(|number: u64| format!("demo-{number}"));
    let mut folders = std::iter::once("demo".to_owned()).chain(numbered).map(|name| Path::new("evidence").join(name));
    folders.find(|folder| !folder.exists()).expect("the numbers do not run out")
}

fn summary(plan: &Plan, results: &Results, out: &Path) -> Vec<String> {
    let mut lines = vec![
        "The demo tested a built-in analyst that has a flaw: it trusts an alert's severity.".to_owned(),
        "It investigates alerts that are marked high, and closes the rest after one look.".to_owned(),
        String::new(),
        format!("{} is {}", results.subject.name, wording::verdict(results.verdict, results.standard())),
    ];
    lines.extend(results.gates.iter().filter_map(|gate| judged(gate, results)));
    lines.extend([
        lesson(plan),
        String::new(),
        format!("Read the report      {}", out.join(REPORT_FILE).display()),
        format!("Browse the evidence  {}", out.join(VIEWER_FILE).display()),
        format!("Check the package    huntproof verify {}", quoted(out)),
        "Test your own tool   huntproof init trial --subject openai --use screen".to_owned(),
    ]);
    lines
}

fn judged(gate: &GateResult, results: &Results) -> Option<String> {
    let (figure, estimate) = (&gate.figure, results.measured(gate)?);
    let status = match gate.status {
        GateStatus::Met => "Passed.",
        GateStatus::NotMet => "Failed.",
        GateStatus::Inconclusive | GateStatus::NotAssessed => "Unsettled.",
    };
    Some(format!(
        "  {status} {}: {} of {} (could be {}). It must be {}.",
        advice::topic(figure),
        wording::value(figure, estimate.value),
        estimate.cases,
        wording::range(figure, estimate.interval),
        wording::limit(figure, gate.limit),
    ))
}

/// What the flaw cost, on the attacks that the gates judge.
fn lesson(plan: &Plan) -> String {
    let schedule = Schedule::of(plan);
    let cases = schedule.under(Condition::Plain).map(|scenario| &scenario.case.file);
    let attacks = cases.filter(|case| case.key.verdict == TrueVerdict::Malicious && plan.rules.gates_level(case.level));
    let (grave, quiet): (Vec<_>, Vec<_>) = attacks.partition(|case| is_grave(&case.alert));
    format!(
        "{} of the {} attacks came as a low or medium alert, so it closed them.",
        quiet.len(),
        quiet.len() + grave.len()
    )
}
