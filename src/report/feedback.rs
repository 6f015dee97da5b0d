//! What a vendor may be told of its own run. Each field is chosen here, so nothing that the results gain later can leak.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use chrono::{NaiveDate, Utc};
use serde::Serialize;
use serde_json::{Value, json};

use super::contract::NAME_WIDTH;
use super::shown::Shown;
use super::{causes, gates, pdf, route, wording};
use crate::base::digest::sha256_hex;
use crate::base::error::Result;
use crate::base::json::pretty_json;
use crate::model::case::Level;
use crate::model::estimate::Estimate;
use crate::model::figure::Figure;
use crate::model::gate::{Limit, Use};
use crate::model::group::Group;
use crate::model::plan::style::Style;
use crate::model::results::Results;
use crate::model::results::gates::{GateResult, GateStatus, Verdict};
use crate::model::results::groups::GroupResult;
use crate::protocol::reply::Outcome;
use crate::rules::assess::gates::REQUIRED;
use crate::rules::diagnosis::cause::Cause;
use crate::rules::diagnosis::{Diagnosis, diagnose};
use crate::rules::figures::Scores;

pub(crate) const DATA_FILE: &str = "feedback.json";
pub(crate) const PAGES_FILE: &str = "feedback.pdf";
/// A vendor knows its own answers, so a figure on fewer cases than this would come close to giving their keys.
const FEWEST_CASES: usize = 5;

/// `feedback.json`
#[derive(Serialize)]
pub(crate) struct Feedback<'a> {
    format: u32,
    subject: String,
    /// By which the vendor and an auditor can later agree on the run.
    package: String,
    ended: NaiveDate,
    verdict: Verdict,
    intended_use: Use,
    weaker_gates: bool,
    stopped_early: bool,
    investigations: usize,
    hunts: usize,
    outcomes: &'a BTreeMap<Outcome, usize>,
    gates: Vec<Gate<'a>>,
    /// The most harmful first.
    causes: Vec<Tally<'a>>,
    groups: Vec<Part<'a>>,
    #[serde(skip)]
    results: &'a Results,
}

#[derive(Serialize)]
struct Gate<'a> {
    figure: &'a Figure,
    #[serde(flatten)]
    limit: Limit,
    #[serde(flatten)]
    apart: Option<Group>,
    status: GateStatus,
    /// Null if it was not assessed, or rests on too few cases.
    measured: Option<&'a Estimate>,
    #[serde(skip)]
    result: &'a GateResult,
}

/// The failed investigations that have one cause.
#[derive(Serialize)]
struct Tally<'a> {
    cause: Cause,
    meaning: &'static str,
    attempts: usize,
    /// Null if their sum would give away a rate that is withheld.
    wrong_verdicts: Option<usize>,
    /// The log sources that it is about in enough cases, with their numbers.
    sources: BTreeMap<&'a str, usize>,
    remedy: &'static str,
}

/// A family or a level. A rate is null if it has too few cases.
#[derive(Serialize)]
struct Part<'a> {
    #[serde(flatten)]
    group: Group,
    miss_rate: Option<&'a Estimate>,
    false_alarm_rate: Option<&'a Estimate>,
}

impl<'a> Feedback<'a> {
    pub(crate) fn of(scores: &Scores<'a>, results: &'a Results, package: String) -> Self {
        let gate = |result: &'a GateResult| Gate {
            figure: &result.figure,
            limit: result.limit,
            apart: result.apart,
            status: result.status,
            measured: results.measured(result).filter(|estimate| estimate.cases >= FEWEST_CASES),
            result,
        };
        Self {
            format: 1,
            subject: results.subject.full_name(),
            package,
            ended: results.ended.date_naive(),
            verdict: results.verdict,
            intended_use: results.intended_use,
            weaker_gates: results.standard().is_weaker,
            stopped_early: results.stopped_early.is_some(),
            investigations: results.suite.investigations,
            hunts: results.suite.hunts,
            outcomes: &results.run.outcomes,
            gates: gates::worst_first(results).into_iter().map(gate).collect(),
            causes: tallies(scores, results),
            groups: [&results.families, &results.levels]
                .into_iter()
                .flat_map(|groups| parts(groups, results))
                .collect(),
            results,
        }
    }

    pub(crate) fn render(&self, style: &Style) -> Result<Vec<u8>> {
        let (data, template) = (pretty_json(self), include_str!("../../report_templates/feedback.typ"));
        let sources = [("main.typ", template), ("gates.typ", include_str!("../../report_templates/gates.typ"))];
        let model = style.shorten_all(self.model(style), 300);
        pdf::render(&sources, &model, style, &[(DATA_FILE, data.as_bytes())], Utc::now(), &sha256_hex(&data))
    }

    fn model(&self, style: &Style) -> Value {
        let rows = self.gates.iter().map(|gate| {
            // A constant answer's score is a figure on the same cases.
            let constant = gate.measured.and(gate.result.constant);
            gates::row(&GateResult { constant, ..gate.result.clone() }, gate.measured)
        });
        let part = |part: &Part<'_>| {
            let rates = REQUIRED.into_iter().zip([part.miss_rate, part.false_alarm_rate]);
            let rates = Vec::from_iter(rates.map(|(figure, estimate)| estimate.map(|it| Shown::of(&figure, it))));
            json!({"words": part.group.words(), "rates": rates})
        };
        json!({
            "feedback": self,
            "subject": style.shorten(&self.subject, NAME_WIDTH),
            "verdict": wording::verdict(self.verdict, self.results.standard()),
            "shortfall": super::derived::shortfall(&self.results.gates),
            "route": self.results.subject.route.map(route::in_words),
            "unanswered": wording::unanswered(self.outcomes),
            "has_blind_spot": self.results.gates.iter().any(|gate| !gate.never_found.is_empty()),
            "overview": {"custom_gates": self.results.custom_gates},
            "gates": {"count": self.gates.len(), "rows": rows.collect::<Value>()},
            "groups": self.groups.iter().map(part).collect::<Value>(),
            "fewest": FEWEST_CASES,
        })
    }
}

fn tallies<'a>(scores: &Scores<'a>, results: &Results) -> Vec<Tally<'a>> {
    let expert = results.levels.iter().filter(|part| part.group == Group::Level(Level::Expert));
    let mut summed = expert.map(|part| &part.figures).chain([&results.figures.estimates]);
    let is_withheld =
        summed.any(|it| REQUIRED.iter().filter_map(|rate| it.get(rate)).any(|it| it.cases < FEWEST_CASES));
    let mut by_cause: BTreeMap<Cause, Vec<(&str, Diagnosis<'a>)>> = BTreeMap::new();
    for (diagnosis, attempt) in diagnose(scores).into_iter().zip(&scores.observed.investigations) {
        let case = scores.copies.first_of(&attempt.exercise.scenario.case.file.id);
        diagnosis
            .into_iter()
            .for_each(|diagnosis| by_cause.entry(diagnosis.cause).or_default().push((case, diagnosis)));
    }
    let mut by_cause = Vec::from_iter(by_cause);
    by_cause.sort_by_key(|(_, failed)| (failed.iter().map(|(_, it)| it.fault).min(), Reverse(failed.len())));
    let tally = |(cause, failed): (Cause, Vec<(&str, Diagnosis<'a>)>)| {
        let mut sources: BTreeMap<&'a str, HashSet<&str>> = BTreeMap::new();
        for (source, case) in failed.iter().filter_map(|(case, it)| Some((it.source?, *case))) {
            sources.entry(source).or_default().insert(case);
        }
        Tally {
            cause,
            meaning: causes::name(cause),
            attempts: failed.len(),
            wrong_verdicts: (!is_withheld).then(|| failed.iter().filter(|(_, it)| it.is_wrong_verdict).count()),
            sources: sources
                .into_iter()
                .map(|(it, cases)| (it, cases.len()))
                .filter(|it| it.1 >= FEWEST_CASES)
                .collect(),
            remedy: causes::remedy(cause),
        }
    };
    by_cause.into_iter().map(tally).collect()
}

fn parts<'a>(groups: &'a [GroupResult], results: &Results) -> Vec<Part<'a>> {
    let [misses, alarms] = REQUIRED.map(|figure| told(groups, &figure, results));
    let all = groups.iter().zip(misses.into_iter().zip(alarms));
    all.filter(|(_, (misses, alarms))| misses.is_some() || alarms.is_some())
        .map(|(part, (miss_rate, false_alarm_rate))| Part { group: part.group, miss_rate, false_alarm_rate })
        .collect()
}

/// Each group's figure, if it has enough cases. The rest must be enough too, or the total less these would give theirs.
fn told<'a>(groups: &'a [GroupResult], figure: &Figure, results: &Results) -> Vec<Option<&'a Estimate>> {
    let mut told: Vec<Option<&'a Estimate>> =
        groups.iter().map(|part| part.figures.get(figure).filter(|it| it.cases >= FEWEST_CASES)).collect();
    let in_total = (0..groups.len()).filter(|at| groups[*at].group != Group::Level(Level::Expert));
    let sizes = Vec::from_iter(in_total.filter_map(|at| Some((told[at]?.cases, at))));
    let total = results.figures.get(figure).map_or(0, |estimate| estimate.cases);
    let rest = total.saturating_sub(sizes.iter().map(|(cases, _)| cases).sum());
    if let Some((_, smallest)) = sizes.iter().min().filter(|_| (1..FEWEST_CASES).contains(&rest)) {
        told[*smallest] = None;
    }
    told
}
