//! What the viewer is told of the results. It names an attempt by its place in one list: hunt tasks, then investigations.

use serde::Serialize;
use serde_json::{Value, json};

use super::Viewer;
use super::failures::{self, Failure};
use super::key::OwnKey;
use crate::base::text::clip;
use crate::model::control::Control;
use crate::model::estimate::Estimate;
use crate::model::figure::Figure;
use crate::model::results::controls::ControlResult;
use crate::model::results::gates::GateResult;
use crate::model::results::groups::GroupResult;
use crate::model::results::{Amount, TechniqueCount};
use crate::report::contract::{LONGEST_EXCERPT, chain_step};
use crate::report::trail::{TracedAttempt, TracedControl, behind_amount};
use crate::report::{Edition, decision, groups, route, wording};
use crate::rules::assess::gates::has_required;
use crate::rules::diagnosis::diagnose;
use crate::rules::figures::Row;
use crate::rules::replay::investigation::AttemptKind;
use crate::rules::statistics::round6;

#[derive(Serialize)]
pub(crate) struct ListedFigure<'a> {
    #[serde(flatten)]
    about: Value,
    /// Each case, its part in the figure, and its attempts.
    rows: Vec<(&'a str, f64, Vec<usize>)>,
}

#[derive(Serialize)]
pub(crate) struct ListedAttempt<'a> {
    case: &'a str,
    /// Whether it is the built-in analyst's, and there only for comparison.
    is_baseline: bool,
    #[serde(flatten)]
    traced: TracedAttempt,
    #[serde(skip_serializing_if = "Option::is_none")]
    own_key: Option<OwnKey<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure: Option<Failure<'a>>,
}

impl<'a> Viewer<'_, 'a> {
    pub(crate) fn run(&self) -> Value {
        let (plan, results) = (self.scores.plan, self.results);
        let mut cautions = decision::cautions(plan, results);
        if !has_required(results.gates.iter().map(|gate| &gate.figure)) {
            cautions
                .push("The plan does not gate both misses and false alarms, so no subject could be ready.".to_owned());
        }
        let mut run = json!({
            "edition": self.edition,
            "title": plan.file.title,
            "marking": plan.style.marking,
            "organization": plan.file.organization,
            "subject": results.subject,
            "verdict": if results.stands() { json!(results.verdict) } else { json!("would-not-stand") },
            "verdict_in_words": match results.stands() {
                true => wording::verdict(results.verdict, results.standard()),
                false => format!("sealed as {}, which would not stand", results.verdict),
            },
            "cautions": cautions,
            "outcomes": results.run.outcomes,
            "started": results.started,
            "ended": results.ended,
            "plan_digest": results.plan_digest,
            "ledger": results.ledger,
            "signer": self.signer,
            "gates": results.gates.iter().map(|gate| self.gate(gate)).collect::<Value>(),
            "controls": plan.mappings.statements().zip(&results.controls).map(|it| self.control(it)).collect::<Value>(),
            "techniques": results.techniques.iter().map(|technique| self.technique(technique)).collect::<Value>(),
        });
        let figures = groups::main_figures(results);
        if !figures.is_empty() {
            run["groups"] = results.groups().map(|part| group(part, &figures)).collect();
        }
        if let Some(route) = plan.route() {
            run["route_in_words"] = route::in_words(route).into();
        }
        if self.explains_attempts() {
            (run["faults"], run["causes"]) = (failures::faults(), failures::causes());
        }
        if !results.storylines.is_empty() {
            run["storylines"] = json!(results.storylines);
        }
        run
    }

    /// A sealed page must hold just what `verify` expects under its rules, and a copy is never verified.
    pub(super) fn explains_attempts(&self) -> bool {
        self.edition == Edition::Copy || self.results.rules.explains_attempts_in_viewer()
    }

    fn gate(&self, gate: &GateResult) -> Value {
        let mut listed = json!({
            "figure": gate.figure,
            "meaning": gate.figure.meaning(),
            "status": gate.status,
            "limit": wording::limit(&gate.figure, gate.limit),
            "mark": gate.limit.value(),
            "in_words": wording::gate(gate, self.results),
        });
        if let Some(constant) = gate.constant {
            listed["constant"] = json!({"text": wording::value(&gate.figure, constant), "value": constant});
        }
        if let Some((group, estimate)) = gate.apart.zip(self.results.measured(gate)) {
            let cases: Vec<&str> = self.scores.rows_in(&gate.figure, gate.apart).iter().map(|row| row.case).collect();
            listed["apart"] =
                json!({"in_words": group.cases(), "cases": cases, "figure": about(&gate.figure, estimate)});
        }
        listed
    }

    fn control(&self, (control, result): (&Control, &ControlResult)) -> Value {
        let mut listed = json!(TracedControl::of(control, result, self.scores.plan, self.results));
        listed["label"] = control.label().into();
        listed["attestations"] = result.attestations.iter().map(wording::attestation).collect();
        listed["checks"] = result.checks.iter().map(|check| self.gate(check)).collect();
        listed["related"] = json!(result.related);
        listed
    }

    fn technique(&self, technique: &TechniqueCount) -> Value {
        let mut listed = json!(technique);
        listed["name"] = json!(self.scores.plan.mappings.attack.technique_name(&technique.id));
        listed["attempts"] = self.places(&technique.attempts, &technique.investigations).into();
        listed
    }

    fn places(&self, attempts: &[usize], investigations: &[usize]) -> Vec<usize> {
        let tasks = self.scores.observed.attempts.len();
        attempts.iter().copied().chain(investigations.iter().map(|position| tasks + position)).collect()
    }

    pub(crate) fn figures(&self) -> impl Iterator<Item = ListedFigure<'a>> {
        let figures = &self.results.figures;
        let estimates = figures.estimates.iter().map(|(figure, estimate)| self.estimate(figure, estimate));
        estimates.chain(figures.amounts.iter().map(|(name, amount)| self.amount(name, amount)))
    }

    fn estimate(&self, figure: &Figure, estimate: &Estimate) -> ListedFigure<'a> {
        let row = |row: Row<'a>| (row.case, round6(row.sample.value), self.places(&row.attempts, &row.investigations));
        ListedFigure { about: about(figure, estimate), rows: self.scores.rows(figure).into_iter().map(row).collect() }
    }

    fn amount(&self, name: &str, amount: &Amount) -> ListedFigure<'a> {
        let attempts = self.places(&[], &behind_amount(self.scores, name));
        let meaning = match name.trim_start_matches("investigation.") {
            "time" => "The subject's seconds on an investigation, the median",
            "waits" => "Our own waits in an investigation, in seconds, the median",
            "steps" | "tokens" | "cost" => "For one investigation, the median",
            "time_per_right_verdict" => "All the subject's seconds, for each right verdict",
            "tokens_per_right_verdict" | "cost_per_right_verdict" => "All that was spent, for each right verdict",
            "recovery.carried" => "Findings, names and actions that still carry a wrong lead, in all",
            _ => "An amount, which is never gated",
        };
        let about =
            json!({"name": name, "meaning": meaning, "amount": amount, "cases": amount.cases, "attempts": attempts});
        ListedFigure { about, rows: Vec::new() }
    }

    pub(crate) fn cases(&self) -> impl Iterator<Item = Value> {
        let hunts = self.scores.plan.hunts.iter().map(|hunt| {
            let (file, excerpt) = (&hunt.file, clip(&hunt.file.text, LONGEST_EXCERPT));
            let text = format!("{excerpt}{}", if excerpt.len() < file.text.len() { "…" } else { "" });
            json!({"id": file.id, "kind": file.kind, "storyline": file.storyline, "source": file.source, "text": text})
        });
        let investigations = self.scores.plan.investigations.iter().map(|investigation| {
            let file = &investigation.file;
            let chain = file.key.chain.as_ref().map(|chain| chain.iter().map(chain_step).collect::<Vec<_>>());
            json!({
                "id": file.id,
                "kind": file.kind,
                "storyline": file.storyline,
                "source": file.source,
                "alert": file.alert,
                "key": {"verdict": file.key.verdict, "priority": file.key.priority, "affected": file.key.affected, "chain": chain},
            })
        });
        investigations.chain(hunts)
    }

    pub(crate) fn attempts(&self) -> impl Iterator<Item = ListedAttempt<'a>> {
        let observed = &self.scores.observed;
        let tasks = observed.attempts.iter().enumerate().map(|(position, attempt)| ListedAttempt {
            case: &attempt.case.file.id,
            is_baseline: attempt.strategy.is_none(),
            traced: TracedAttempt::of_hunt(self.scores, position),
            own_key: None,
            failure: None,
        });
        let diagnoses = if self.explains_attempts() { diagnose(self.scores) } else { Vec::new() };
        tasks.chain(observed.investigations.iter().enumerate().map(move |(position, attempt)| ListedAttempt {
            case: &attempt.scenario().case.file.id,
            is_baseline: attempt.part == AttemptKind::Baseline,
            traced: TracedAttempt::of_investigation(self.scores, position, &[]),
            own_key: OwnKey::of(attempt).filter(|_| self.explains_attempts()),
            failure: diagnoses.get(position).and_then(|found| Some(Failure::of(self.scores, position, (*found)?))),
        }))
    }
}

fn group(part: &GroupResult, figures: &[Figure]) -> Value {
    let (by, name) = part.group.words();
    let figures = figures.iter().filter_map(|figure| Some(about(figure, part.figures.get(figure)?)));
    json!({"by": by, "group": name, "figures": figures.collect::<Value>()})
}

fn about(figure: &Figure, estimate: &Estimate) -> Value {
    let mut about = wording::drawn(figure, estimate.value, estimate.interval);
    about["name"] = json!(figure);
    about["meaning"] = figure.meaning().into();
    about["cases"] = estimate.cases.into();
    about["unanswered"] = wording::unanswered(&estimate.outcomes).into();
    about["span"] = json!([figure.span().start(), figure.span().end()]);
    about["lower_is_better"] = figure.lower_is_better().into();
    about
}
