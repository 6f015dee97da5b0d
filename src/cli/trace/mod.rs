//! `huntproof trace`

mod failure;

use std::collections::HashMap;
use std::path::PathBuf;

use clap::Args;
use serde_json::Value;

use super::Exit;
use super::terminal::Terminal;
use crate::base::error::Result;
use crate::base::json::pretty_json;
use crate::base::text::clip;
use crate::job::verify::trace::{CitedRow, Trace, TracedFigure, TracedStatement};
use crate::model::results::Results;
use crate::model::results::controls::ControlStatus;
use crate::model::results::gates::GateResult;
use crate::model::route::Route;
use crate::protocol::attack::Attack;
use crate::report::conclusions::Conclusion;
use crate::report::trail::{TracedAttempt, TracedControl};
use crate::report::{route, wording};

const LONGEST_VALUE: usize = 240;

#[derive(Args)]
pub(super) struct Arguments {
    /// A package's folder, or its ZIP
    package: PathBuf,
    /// A figure, a control such as CA-7 or one of its statements, a technique, a case, an attempt, an entry's number, or `verdict`
    figure: String,
}

impl Arguments {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        let evidence = super::package::open(&self.package, None, terminal)?;
        let trace = evidence.trace(&self.figure)?;
        terminal.result(&trace, || {
            let control = trace.control.iter().flat_map(control_lines);
            let gates = trace.gates.iter().map(|gate| format!("gate {}", gate_line(gate, &evidence.results)));
            let attempts = match trace.statements.len() {
                0 => attempts_lines(&trace, &evidence.plan.mappings.attack),
                _ => vec![String::new(), "Trace a statement or a figure to list the attempts behind it.".to_owned()],
            };
            (trace.route.map(route::in_words).into_iter())
                .chain(trace.conclusion.iter().flat_map(conclusion_lines))
                .chain(control)
                .chain(whole_control_lines(&trace.statements, &evidence.results))
                .chain(trace.case.iter().flat_map(failure::case_lines))
                .chain(gates)
                .chain(trace.figures.iter().map(figure_line))
                .chain(attempts)
                .chain(entry_lines(&trace))
                .chain(trace.cited.iter().map(|cited| cited_line(cited, trace.route)))
                .collect()
        })?;
        Ok(Exit::Done)
    }
}

fn conclusion_lines(conclusion: &Conclusion) -> Vec<String> {
    let answer = format!("Conclusion on {}: {}", conclusion.control, conclusion.answer);
    let reasons = conclusion.reasons.iter().map(|reason| format!("  - {reason}"));
    [answer].into_iter().chain(reasons).chain([String::new()]).collect()
}

fn control_lines(control: &TracedControl) -> Vec<String> {
    let [first, last] = control.entries;
    let mut lines =
        vec![format!("control {}: {}. {} {}", control.id, control.status, control.summary, control.rationale)];
    lines.extend(control.official.iter().map(|text| format!("  The catalogue says: {text}")));
    lines.extend(control.parameters.iter().map(|parameter| format!("  Parameter {parameter}")));
    lines.extend(control.attestations.iter().map(|each| format!("  {}", wording::attestation(each))));
    lines.push(format!(
        "  Entry {first} binds the mapping and the plan's attestations. It and entry {last} date the run."
    ));
    lines
}

fn gate_line(gate: &GateResult, results: &Results) -> String {
    format!("{}: {}; {}", gate.figure, gate.status, wording::gate(gate, results))
}

fn whole_control_lines(statements: &[TracedStatement], results: &Results) -> Vec<String> {
    if statements.is_empty() {
        return Vec::new();
    }
    let tally = |status: &ControlStatus| {
        let number = statements.iter().filter(|statement| statement.control.status == *status).count();
        (number > 0).then(|| format!("{number} {status}"))
    };
    let tally: Vec<String> = ControlStatus::ALL.iter().filter_map(tally).collect();
    let mut lines = vec![format!("{}: {}", wording::count(statements.len(), "statement"), tally.join(", "))];
    for TracedStatement { control, label, checks } in statements {
        lines.extend([String::new(), format!("{label} ({}): {}. {}", control.id, control.status, control.summary)]);
        lines.push(format!("  {}", control.rationale));
        lines.extend(checks.iter().map(|check| format!("  check {}", gate_line(check, results))));
        lines.extend(control.attestations.iter().map(|each| format!("  {}", wording::attestation(each))));
    }
    lines.push(String::new());
    lines
}

fn figure_line(traced: &TracedFigure) -> String {
    let measured = traced.estimate.as_ref().map_or_else(
        || "not assessed".to_owned(),
        |estimate| {
            format!(
                "{} ({} to {}) over {}",
                estimate.value,
                estimate.interval.low,
                estimate.interval.high,
                wording::count(estimate.cases, "case")
            )
        },
    );
    format!("figure {}: {measured}. {}.", traced.figure, traced.meaning)
}

/// Of a case's many failed attempts only the gravest has its timeline, since theirs differ only in what was seen.
fn attempts_lines(trace: &Trace<'_>, attack: &Attack) -> Vec<String> {
    let failures: HashMap<&str, _> = trace.failures.iter().map(|failure| (failure.attempt.as_str(), failure)).collect();
    let mut lines = Vec::new();
    for attempt in trace.failed_first() {
        lines.extend(attempt_lines(attempt, trace));
        lines.extend(failures.get(attempt.attempt.as_str()).into_iter().flat_map(|it| failure::cause_lines(it)));
    }
    let gravest = trace.failures.iter().min_by_key(|failure| failure.diagnosis.fault);
    if let Some(gravest) = gravest.filter(|failure| !failure.timeline.is_empty()) {
        lines.extend([String::new(), format!("timeline of {}", gravest.attempt)]);
        let explanation = trace.case.as_ref().and_then(|case| case.explanation).unwrap_or_default();
        lines.extend(failure::timeline_lines(&gravest.timeline, explanation, attack));
    }
    lines
}

fn attempt_lines(attempt: &TracedAttempt, trace: &Trace<'_>) -> Vec<String> {
    let short = |value: &Value| {
        let whole = value.to_string();
        format!("{}{}", clip(&whole, LONGEST_VALUE), if whole.len() > LONGEST_VALUE { "…" } else { "" })
    };
    let entries: Vec<String> =
        attempt.entries.iter().filter_map(|seq| Some(format!("{seq} {}", trace.entries.get(seq)?.kind))).collect();
    let mut lines = vec![
        String::new(),
        format!("attempt {}: {}, score {}", attempt.attempt, attempt.outcome, attempt.score),
        format!("  answer   {}", short(&attempt.answer)),
        format!("  key      {}", short(&attempt.key)),
        format!("  entries  {}", entries.join(", ")),
    ];
    let summary = |seq| Some(format!("  {seq:>7}  {}", trace.entries.get(seq)?.summary.as_ref()?));
    lines.extend(attempt.entries.iter().filter(|_| trace.attempts.len() == 1).filter_map(summary));
    lines
}

fn cited_line(CitedRow { event_id, entry, row }: &CitedRow, route: Option<Route>) -> String {
    match (entry, row) {
        (Some(entry), Some(row)) => format!("cites {event_id}, shown in entry {entry}: {row}"),
        (Some(entry), None) => format!("cites {event_id}, shown in entry {entry}"),
        (None, _) if route.is_some_and(|route| !route.is_watched()) => format!("cites {event_id}"),
        (None, _) => format!("cites {event_id}, which no query had shown"),
    }
}

/// The entries that are shown in full, the traced one first. Of the queries behind an action, the cited rows say enough.
fn entry_lines(trace: &Trace<'_>) -> Vec<String> {
    let mut lines = Vec::new();
    for (seq, entry) in trace
        .entries
        .iter()
        .rev()
        .filter(|(_, entry)| !entry.body.is_null() && (trace.cited.is_empty() || entry.kind != "query"))
    {
        let attempt = entry.attempt.as_ref().map_or_else(String::new, |attempt| format!(" of {attempt}"));
        lines.extend([
            format!("entry {seq}: {}{attempt}", entry.kind),
            format!("  hash     {}", entry.hash),
            format!("  parents  {:?}", entry.parents),
        ]);
        lines.extend(entry.summary.iter().map(|summary| format!("  summary  {summary}")));
        lines.extend(pretty_json(&entry.body).lines().map(|line| format!("  {line}")));
    }
    lines
}
