//! From a figure, gate, control, technique or case down to the ledger entries behind it.

pub(crate) mod case;
mod whole_control;

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;
use serde_json::Value;

use super::verified::VerifiedPackage;
use crate::base::error::{Error, Result, did_you_mean};
use crate::base::json::json_value;
use crate::base::text::clip;
use crate::evidence::ledger::walk;
use crate::model::estimate::Estimate;
use crate::model::figure::Figure;
use crate::model::ledger::entry::{Entry, Record};
use crate::model::ledger::{LEDGER_FILE, Seq};
use crate::model::results::gates::GateResult;
use crate::model::route::Route;
use crate::protocol::settings::SubjectKind;
use crate::report::conclusions::{self, Conclusion};
use crate::report::trail::{TracedAttempt, TracedControl, behind_amount};
use crate::report::wording::count;
use crate::rules::statistics::round6;
use case::{TracedCase, TracedFailure};

const LONGEST_REQUEST: usize = 160;

#[derive(Default, Serialize)]
pub(crate) struct Trace<'a> {
    /// For a product: what it was given, and what was observed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) route: Option<Route>,
    /// When GV.OV-01, CA-7 or IR-4 is traced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) conclusion: Option<Conclusion>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) control: Option<TracedControl>,
    /// The statements of a whole control.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) statements: Vec<TracedStatement>,
    /// When an investigation's case, or one attempt on it, is what is traced.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) case: Option<TracedCase<'a>>,
    pub(crate) gates: Vec<GateResult>,
    pub(crate) figures: Vec<TracedFigure>,
    pub(crate) attempts: Vec<TracedAttempt>,
    /// Those of the investigations that failed.
    pub(crate) failures: Vec<TracedFailure<'a>>,
    /// For an action or a report, each event that it cites.
    pub(crate) cited: Vec<CitedRow>,
    pub(crate) entries: BTreeMap<Seq, TracedEntry>,
    /// For each attempt behind a figure, how far its case fell short: the most, if it is behind several.
    #[serde(skip)]
    shortfalls: HashMap<String, f64>,
}

impl Trace<'_> {
    /// The attempts of the cases that did worst come first. Equal ones keep the run's order.
    pub(crate) fn failed_first(&self) -> Vec<&TracedAttempt> {
        let shortfall = |attempt: &TracedAttempt| self.shortfalls.get(&attempt.attempt).copied().unwrap_or_default();
        let mut attempts = Vec::from_iter(&self.attempts);
        attempts.sort_by(|one, other| shortfall(other).total_cmp(&shortfall(one)));
        attempts
    }
}

#[derive(Serialize)]
pub(crate) struct TracedStatement {
    #[serde(flatten)]
    pub(crate) control: TracedControl,
    pub(crate) label: String,
    pub(crate) checks: Vec<GateResult>,
}

#[derive(Serialize)]
pub(crate) struct TracedFigure {
    pub(crate) figure: Figure,
    pub(crate) meaning: String,
    /// None if it was not assessed.
    pub(crate) estimate: Option<Estimate>,
    /// Each case's part in it.
    pub(crate) cases: Vec<(String, f64)>,
}

#[derive(Serialize)]
pub(crate) struct TracedEntry {
    pub(crate) hash: String,
    pub(crate) kind: String,
    pub(crate) attempt: Option<String>,
    pub(crate) parents: Vec<Seq>,
    /// Of a request to a product, and of the product's own requests to the gateway: what became of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) summary: Option<String>,
    /// Given only when an entry is what is traced.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub(crate) body: Value,
}

#[derive(Serialize)]
pub(crate) struct CitedRow {
    pub(crate) event_id: String,
    /// The query that first showed it, and its row there, if the ledger kept that much. None if no query had shown it.
    pub(crate) entry: Option<Seq>,
    pub(crate) row: Option<Value>,
}

impl VerifiedPackage {
    /// `target` is a figure, a control or one of its statements, a technique, a case, an attempt, an entry's number, or
    /// `verdict`.
    pub(crate) fn trace(&self, target: &str) -> Result<Trace<'_>> {
        let is_case = self.plan.hunts.iter().any(|hunt| hunt.file.id == target)
            || self.plan.investigations.iter().any(|case| case.file.id == target);
        if let Some(seq) = target.parse::<Seq>().ok().filter(|seq| *seq < self.results.ledger.entries || !is_case) {
            return self.trace_entry(seq);
        }
        let (scores, results) = (self.scores()?, &self.results);
        let mut trace = Trace { route: self.plan.route(), ..Trace::default() };
        let (mut attempts, mut investigations) = (BTreeSet::new(), BTreeSet::new());
        let mut controls = self.plan.mappings.statements().zip(&results.controls);
        let mut figures: Vec<Figure> = Figure::named(target, &self.plan.mappings.workflow).into_iter().collect();
        if target == "verdict" || !figures.is_empty() {
            trace.gates = results
                .gates
                .iter()
                .filter(|gate| figures.is_empty() || figures.contains(&gate.figure))
                .cloned()
                .collect();
        } else if let Some((control, result)) = controls.find(|(control, _)| control.is_called(target)) {
            trace.control = Some(TracedControl::of(control, result, &self.plan, results));
            figures.extend(result.checks.iter().map(|check| &check.figure).chain(&result.related).cloned());
            trace.gates = result.checks.clone();
        } else if let Some(technique) =
            results.techniques.iter().find(|technique| technique.id.eq_ignore_ascii_case(target))
        {
            attempts.extend(&technique.attempts);
            investigations.extend(&technique.investigations);
        } else if let Some(position) =
            scores.observed.investigations.iter().position(|investigation| investigation.id == target)
        {
            investigations.insert(position);
            trace.case = Some(TracedCase::of(&scores, position));
        } else if results.figures.amounts.contains_key(target) {
            investigations.extend(behind_amount(&scores, target));
        } else if let Some(position) = scores.observed.attempts.iter().position(|attempt| attempt.id == target) {
            attempts.insert(position);
        } else if let Some((of_hunts, of_investigations)) = case::attempts_on(&scores, target) {
            trace.case = of_investigations.first().map(|position| TracedCase::of(&scores, *position));
            attempts.extend(of_hunts);
            investigations.extend(of_investigations);
        } else {
            (trace.statements, figures) = self.statements_of(target).ok_or_else(|| self.unknown(target))?;
        }
        let of_whole = trace.statements.first().and_then(|first| first.control.id.split('_').next());
        let traced = of_whole.or(trace.control.as_ref().map(|control| control.id.as_str()));
        trace.conclusion = traced.and_then(|control| conclusions::on(control, &self.plan, results));
        if figures.is_empty() {
            figures.extend(trace.gates.iter().map(|gate| gate.figure.clone()));
        }
        for figure in figures {
            let rows = scores.rows(&figure);
            attempts.extend(rows.iter().flat_map(|row| &row.attempts));
            investigations.extend(rows.iter().flat_map(|row| &row.investigations));
            for row in &rows {
                let of_hunts = row.attempts.iter().map(|&position| &scores.observed.attempts[position].id);
                let others = row.investigations.iter().map(|&position| &scores.observed.investigations[position].id);
                for id in of_hunts.chain(others) {
                    let most = trace.shortfalls.entry(id.clone()).or_default();
                    *most = most.max(shortfall(&figure, row.sample.value));
                }
            }
            let cases = rows.iter().map(|row| (row.case.to_owned(), round6(row.sample.value))).collect();
            trace.figures.push(TracedFigure {
                meaning: figure.meaning(),
                estimate: results.figures.get(&figure).cloned(),
                cases,
                figure,
            });
        }
        let traced: Vec<&Figure> = trace.figures.iter().map(|traced| &traced.figure).collect();
        trace.attempts = attempts.into_iter().map(|position| TracedAttempt::of_hunt(&scores, position)).collect();
        let investigations = Vec::from_iter(investigations);
        trace.failures = case::failures(&scores, &investigations, trace.case.is_some().then_some(&self.package))?;
        trace.attempts.extend(
            investigations.into_iter().map(|position| TracedAttempt::of_investigation(&scores, position, &traced)),
        );
        let of_attempts = trace.attempts.iter().flat_map(|attempt| &attempt.entries);
        let controls = trace.control.iter().chain(trace.statements.iter().map(|statement| &statement.control));
        let wanted = of_attempts.chain(controls.flat_map(|control| &control.entries));
        trace.entries = self.entries(&wanted.copied().collect(), false)?;
        Ok(trace)
    }

    /// Those of a whole control, and the figures that any of them rests on.
    fn statements_of(&self, name: &str) -> Option<(Vec<TracedStatement>, Vec<Figure>)> {
        let (mut statements, mut figures) = (Vec::new(), indexmap::IndexSet::new());
        let all = self.plan.mappings.statements().zip(&self.results.controls);
        for (statement, result) in all.filter(|(statement, _)| whole_control::holds(name, statement)) {
            let control = TracedControl::of(statement, result, &self.plan, &self.results);
            statements.push(TracedStatement {
                control,
                label: statement.label().to_owned(),
                checks: result.checks.clone(),
            });
            figures.extend(result.checks.iter().map(|check| &check.figure).chain(&result.related).cloned());
        }
        (!statements.is_empty()).then(|| (statements, Vec::from_iter(figures)))
    }

    /// The entry and those that it was derived from, in full.
    fn trace_entry(&self, seq: Seq) -> Result<Trace<'_>> {
        let entry = self.entries(&BTreeSet::from([seq]), false)?.remove(&seq).ok_or_else(|| {
            Error::input(format!("there is no entry {seq}"))
                .remedy(format!("give a number below {}", self.results.ledger.entries))
        })?;
        let entries = self.entries(&entry.parents.into_iter().chain([seq]).collect(), true)?;
        let cited = cited_rows(&entries[&seq].body, &entries);
        Ok(Trace { route: self.plan.route(), cited, entries, ..Trace::default() })
    }

    fn entries(&self, wanted: &BTreeSet<Seq>, with_bodies: bool) -> Result<BTreeMap<Seq, TracedEntry>> {
        let mut entries = BTreeMap::new();
        let keep = |entry: Entry, hash: &str| {
            if wanted.contains(&entry.seq) {
                let summary = summary(&entry.record, self.plan.subject.kind());
                let mut record = json_value(&entry.record);
                let (kind, body) = (
                    record["kind"].as_str().unwrap_or_default().to_owned(),
                    if with_bodies { record["body"].take() } else { Value::Null },
                );
                entries.insert(
                    entry.seq,
                    TracedEntry {
                        hash: hash.to_owned(),
                        kind,
                        attempt: entry.attempt,
                        parents: entry.parents,
                        summary,
                        body,
                    },
                );
            }
            Ok(())
        };
        self.package.with_reader(LEDGER_FILE, |ledger| walk(ledger, keep))?;
        Ok(entries)
    }

    fn unknown(&self, target: &str) -> Error {
        let controls = self.results.controls.iter().map(|control| control.id.clone());
        let cases = self.plan.investigations.iter().map(|case| case.file.id.clone());
        let figures = self.results.figures.estimates.keys().map(Figure::to_string);
        let names: Vec<String> = figures.chain(controls).chain(cases).collect();
        let remedy = "name a figure, control or technique from data/results.json, a case, an attempt, an entry's number, or `verdict`";
        Error::input(format!("the package has nothing called `{target}`"))
            .remedy(did_you_mean(target, names.iter().map(String::as_str)).as_deref().unwrap_or(remedy))
    }
}

/// How far a case's value lies from a faultless one. A difference is at fault only on the bad side of 0.
fn shortfall(figure: &Figure, value: f64) -> f64 {
    match (figure.lower_is_better(), figure.is_difference()) {
        (true, _) => value,
        (false, true) => -value,
        (false, false) => 1.0 - value,
    }
}

fn cited_rows(body: &Value, entries: &BTreeMap<Seq, TracedEntry>) -> Vec<CitedRow> {
    let claims = body["findings"].as_array().into_iter().flatten().chain([body]);
    let ids: indexmap::IndexSet<&str> =
        claims.filter_map(|claim| claim["evidence"].as_array()).flatten().filter_map(Value::as_str).collect();
    let cite = |id: &str| {
        let shows =
            |entry: &TracedEntry| entry.body["shown"].as_array().is_some_and(|shown| shown.contains(&id.into()));
        let query = entries.iter().find(|(_, entry)| shows(entry));
        let row = query.and_then(|(_, entry)| row_in(&entry.body["result"], id));
        CitedRow { event_id: id.to_owned(), entry: query.map(|(seq, _)| *seq), row }
    };
    ids.into_iter().map(cite).collect()
}

fn row_in(result: &Value, id: &str) -> Option<Value> {
    if let Some(response) = result["response"].as_str() {
        return item_in(&serde_json::from_str(response).ok()?, id).cloned();
    }
    let cells = result["rows"].as_array()?.iter().find(|row| row.to_string().contains(id))?.as_array()?;
    Some(result["columns"].as_array()?.iter().filter_map(Value::as_str).zip(cells.iter().cloned()).collect())
}

/// In a SIEM's response, the innermost hit, result or row that holds the id.
fn item_in<'a>(value: &'a Value, id: &str) -> Option<&'a Value> {
    if let Some(fields) = value.as_object() {
        return fields.values().find_map(|field| item_in(field, id));
    }
    let item = value.as_array()?.iter().find(|item| !item.is_string() && item.to_string().contains(id))?;
    item_in(item, id).or(Some(item))
}

fn summary(record: &Record, kind: SubjectKind) -> Option<String> {
    let start = |request: &str| clip(request, LONGEST_REQUEST).replace('\n', " ");
    if let Record::Request(prompt) = record {
        return match &prompt.sent {
            Some(sent) => Some(format!("sent to {}", start(&sent.to))),
            None if kind == SubjectKind::Offline => Some("handed to an operator".to_owned()),
            None => (kind == SubjectKind::Http)
                .then(|| "not sent as it stands: the product got only what `submit.body` names".to_owned()),
        };
    }
    if let Record::Misuse { cause, request: Some(request) } = record {
        return Some(format!("{}: refused by the gateway, since {}", start(request), start(cause)));
    }
    let Record::Query { sql, result, shown } = record else { return None };
    let (status, steps) = (result["status"].as_u64()?, result["steps"].as_u64()? as usize);
    Some(format!("{}: status {status}, {} shown, {}", start(sql), count(shown.len(), "event"), count(steps, "step")))
}
