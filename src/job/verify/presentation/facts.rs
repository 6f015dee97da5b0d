//! The facts of each item of a run, taken from the results and the stored plan, and never from a sentence.

use std::collections::HashMap;

use chrono::NaiveDate;
use serde_json::Value;

use super::prose::Prose;
use super::sentence::{self, Truths, fold};
use crate::base::json::{json_value, plain_text};
use crate::model::control::Control;
use crate::model::estimate::Estimate;
use crate::model::figure::{Figure, Scope};
use crate::model::measure::Measure;
use crate::model::plan::Plan;
use crate::model::results::controls::{ControlResult, ControlStatus};
use crate::model::results::gates::{GateResult, GateStatus, Verdict};
use crate::model::results::{Results, TechniqueCount};
use crate::protocol::reply::Outcome;
use crate::report::contract::{self, CONSTANTS, NOT_GIVEN, SCALE};

pub(super) struct Run<'a> {
    pub(super) plan: &'a Plan,
    pub(super) results: &'a Results,
    estimates: HashMap<String, (&'a Figure, &'a Estimate)>,
    controls: HashMap<&'a str, (&'a Control, &'a ControlResult)>,
    /// What may be said anywhere.
    common: Truths,
}

/// What a part of a file is about. With nothing set, it is the run as a whole.
#[derive(Clone, Copy, Default)]
pub(super) struct Item<'a> {
    control: Option<(&'a Control, &'a ControlResult)>,
    figure: Option<&'a str>,
    /// Tells apart two gates on one figure.
    limit: Option<f64>,
    technique: Option<&'a TechniqueCount>,
}

pub(super) fn prop<'v>(object: &'v Value, name: &str) -> Option<&'v Value> {
    object["props"].as_array()?.iter().find(|prop| prop["name"] == name)?.get("value")
}

impl<'a> Run<'a> {
    pub(super) fn of(plan: &'a Plan, results: &'a Results) -> Self {
        let (mut common, subject) = (Truths::default(), &results.subject);
        let names = [&subject.version, &subject.model, &plan.file.title, &plan.file.organization];
        names.into_iter().flatten().chain([&subject.name]).for_each(|name| common.add_numbers(name));
        common.add_numbers(CONSTANTS);
        common.add_states(&format!("use: {}", results.intended_use));
        // Of an item, "inconclusive" would be read as its own status.
        if results.verdict != Verdict::Inconclusive {
            common.add_states(results.verdict.word());
        }
        let estimates = results.figures.estimates.iter().map(|each| (each.0.to_string(), each)).collect();
        let controls = plan.mappings.statements().zip(&results.controls).map(|each| (each.0.id.as_str(), each));
        Self { plan, results, estimates, controls: controls.collect(), common }
    }

    /// What an object that this release wrote is about, by its ids. Without any, it is part of the `outer` item.
    pub(super) fn item(&self, outer: Item<'a>, object: &'a Value) -> Item<'a> {
        let field = |name: &str| object.get(name).or_else(|| prop(object, name));
        let is_figure =
            |name: &&str| self.estimates.contains_key(*name) || self.results.figures.amounts.contains_key(*name);
        if let Some(figure) = field("figure").and_then(Value::as_str).or(object["name"].as_str().filter(is_figure)) {
            let limits = ["mark", "at_least", "at_most", "at-least", "at-most"].into_iter().filter_map(field);
            let limit = limits.filter_map(|limit| plain_text(limit).parse().ok()).next();
            return Item { figure: Some(figure), limit, ..outer };
        }
        let id = prop(object, "statement").or(object.get("id")).or(object.get("techniqueID")).and_then(Value::as_str);
        let Some(id) = id else { return outer };
        let technique = self.results.techniques.iter().find(|technique| technique.id == id);
        Item { control: self.controls.get(id).copied(), technique, ..Item::default() }
    }

    /// What is wrong with a field of wording, if anything is.
    pub(super) fn fault(&self, item: Item<'a>, prose: Prose, text: &str) -> Option<String> {
        let (text, mut quotations) = (fold(text), self.quotations(item, prose));
        if let Some(lacking) = sentence::unquoted(&text, &quotations) {
            return Some(format!("does not quote `{lacking}`"));
        }
        let mut common = self.common.clone();
        if prose == Prose::Cautions {
            quotations.extend(self.results.subject.supplied.iter().flat_map(|it| &it.transcribers).cloned());
            self.add_cautions(&mut common);
        }
        quotations.iter().for_each(|quotation| common.add_numbers(quotation));
        let digests = [self.results.plan_digest.as_str(), &self.results.ledger.head];
        let own = digests.iter().fold(sentence::without(text, &quotations), |text, digest| text.replace(digest, "#"));
        let whole = self.truths(item, common.clone());
        let untruth = match prose == Prose::Decoration {
            true => whole.untrue_state(&own),
            false => own.split(". ").find_map(|each| match self.narrowed(item, each, &common) {
                Some(narrow) => narrow.untruth(each),
                None => whole.untruth(each),
            }),
        };
        untruth.map(|untruth| format!("states `{untruth}`, which the ledger does not give for it"))
    }

    /// Whether a gate's limit is in a prop of its step, or else in the step's description.
    pub(super) fn states_limit(&self, item: Item<'a>, step: &Value, description: &str) -> bool {
        let description = fold(description);
        self.gates(item).any(|gate| {
            let spellings = format!("{} {}", contract::limit(&gate.figure, gate.limit), gate.limit.value());
            let spellings: Vec<String> = sentence::numbers(&spellings).collect();
            prop(step, contract::limit_prop(gate.limit)).is_some()
                || sentence::numbers(&description).any(|number| spellings.contains(&number))
        })
    }

    /// The stored text that a field must hold, whatever stands around it.
    fn quotations(&self, item: Item<'a>, prose: Prose) -> Vec<String> {
        let (control, result) = item.control.unzip();
        match prose {
            Prose::Plain | Prose::Decoration | Prose::Cautions | Prose::Limit => Vec::new(),
            Prose::Title => self.plan.file.title.iter().cloned().collect(),
            Prose::Subject => vec![self.results.subject.name.clone()],
            Prose::Statement => control.iter().flat_map(|it| [it.summary.clone(), it.rationale.clone()]).collect(),
            Prose::Parameters => (result.iter().flat_map(|it| &it.parameters))
                .flat_map(|(id, value)| [id.clone(), value.as_deref().unwrap_or(NOT_GIVEN).to_owned()])
                .collect(),
            Prose::Attestations => (result.iter().flat_map(|it| &it.attestations))
                .flat_map(|it| [it.by.clone(), it.date.to_string(), it.until.to_string(), it.standing.to_string()])
                .collect(),
        }
    }

    fn gates(&self, item: Item<'a>) -> impl Iterator<Item = &'a GateResult> {
        let gates = item.control.map_or(&self.results.gates, |(_, result)| &result.checks).iter();
        gates.filter(move |gate| {
            item.figure.is_none_or(|name| gate.figure.to_string() == name)
                && item.limit.is_none_or(|limit| gate.limit.value() == limit)
        })
    }

    /// A sentence that names some of a control's checks is held to those, so that it cannot borrow another's status.
    fn narrowed(&self, item: Item<'a>, sentence: &str, common: &Truths) -> Option<Truths> {
        let (control, _) = item.control.filter(|_| item.figure.is_none())?;
        let mut named = self.gates(item).filter(|check| sentence.contains(&fold(&check.figure.to_string()))).peekable();
        named.peek()?;
        let mut truths = common.clone();
        truths.add_name(&control.id);
        named.for_each(|check| self.add_gate(&mut truths, check));
        Some(truths)
    }

    fn truths(&self, item: Item<'a>, mut truths: Truths) -> Truths {
        if let Some(name) = item.figure {
            self.add_figure(&mut truths, name);
            self.gates(item).for_each(|gate| self.add_gate(&mut truths, gate));
            let due = self.plan.file.remediation.due(self.results.ended);
            due.into_iter().for_each(|due| add_day(&mut truths, due));
        } else if let Some((control, result)) = item.control {
            self.add_control(&mut truths, control, result);
        } else if let Some(technique) = item.technique {
            truths.add_numbers(json_value(technique));
            truths.add_numbers(format!("{0} {0}%", (100 * technique.found).checked_div(technique.cases).unwrap_or(0)));
        } else {
            self.add_run(&mut truths);
        }
        truths
    }

    fn add_figure(&self, truths: &mut Truths, name: &str) {
        truths.add_name(name);
        if let Some(amount) = self.results.figures.amounts.get(name) {
            truths.add_numbers(json_value(amount));
        }
        if let Some((figure, estimate)) = self.estimates.get(name) {
            add_estimate(truths, figure, estimate);
        }
    }

    fn add_gate(&self, truths: &mut Truths, gate: &GateResult) {
        self.add_figure(truths, &gate.figure.to_string());
        self.results.measured(gate).into_iter().for_each(|estimate| add_estimate(truths, &gate.figure, estimate));
        gate.constant.into_iter().for_each(|score| truths.add_numbers(contract::value(&gate.figure, score)));
        truths.add_states(gate.status.word());
        truths.add_limit(&contract::limit(&gate.figure, gate.limit));
        truths.add_limit(&format!("{} {}", contract::limit_prop(gate.limit), gate.limit.value()));
        gate.more_cases.into_iter().chain(gate.more_storylines).for_each(|more| truths.add_numbers(more));
    }

    fn add_control(&self, truths: &mut Truths, control: &Control, result: &ControlResult) {
        truths.add_name(&control.id);
        truths.add_numbers(control.label());
        truths.add_states(result.status.word());
        result.checks.iter().for_each(|check| self.add_gate(truths, check));
        for attested in &result.attestations {
            truths.add_numbers(attested.number);
            add_day(truths, attested.date);
            add_day(truths, attested.until);
        }
    }

    fn add_run(&self, truths: &mut Truths) {
        let (results, suite) = (self.results, &self.results.suite);
        truths.add_states(results.verdict.word());
        for status in GateStatus::ALL {
            let gates = results.gates.iter().filter(|gate| gate.status == *status).count();
            truths.add_numbers(gates);
            // Of the run, "inconclusive" would be read as its verdict.
            if gates > 0 && *status != GateStatus::Inconclusive {
                truths.add_states(status.word());
            }
        }
        let tasks = self.plan.mappings.workflow.tasks.len();
        let counts = [suite.hunts, suite.investigations, suite.malicious, suite.tasks, tasks, results.gates.len()];
        counts.iter().for_each(|count| truths.add_numbers(count));
        truths.add_numbers(format!("{SCALE} {} {} {}", results.rules, results.attack_version, results.run.trials));
        add_day(truths, results.started.date_naive());
        add_day(truths, results.ended.date_naive());
    }

    fn add_cautions(&self, truths: &mut Truths) {
        let results = self.results;
        let contradicted = results.controls.iter().filter(|each| each.status == ControlStatus::Contradicted).count();
        let attachments = results.subject.supplied.as_ref().map(|supplied| supplied.attachments);
        let counts = [contradicted, results.run.left_out, results.suite.without_logs, results.suite.copies];
        let of_gateway =
            results.run.gateway.into_iter().flat_map(|it| [it.without_search, it.refusals, it.late_actions]);
        let amendments = results.reading.as_ref().map(|reading| reading.amendments.len());
        counts
            .into_iter()
            .chain(attachments)
            .chain(of_gateway)
            .chain(amendments)
            .for_each(|count| truths.add_numbers(count));
        for gate in results.origins.iter().flat_map(|part| &part.gates).filter(|gate| gate.status == GateStatus::NotMet)
        {
            truths.add_name(&gate.figure.to_string());
            truths.add_states(gate.status.word());
        }
        for same_rate in results.always_wrong.chunk_by(|one, other| one.figure == other.figure) {
            truths.add_numbers(same_rate.len());
            same_rate.iter().for_each(|storyline| truths.add_name(&format!("{} {}", storyline.id, storyline.cases)));
        }
        for partial in &results.recall_only {
            truths.add_name(&partial.task);
            // Its precision is.
            truths.add_states(GateStatus::NotAssessed.word());
        }
        for figure in [Figure::Constant(Scope::All), Figure::Investigation(Measure::Escalated)] {
            self.add_figure(truths, &figure.to_string());
        }
    }
}

fn add_estimate(truths: &mut Truths, figure: &Figure, estimate: &Estimate) {
    let Estimate { value, interval, cases, outcomes, .. } = estimate;
    truths.add_numbers(format!("{value} {} {} {cases}", interval.low, interval.high));
    truths.add_numbers(contract::value(figure, *value));
    truths.add_numbers(contract::range(figure, *interval));
    outcomes.values().for_each(|count| truths.add_numbers(count));
    let unanswered = outcomes.iter().filter(|(outcome, _)| **outcome != Outcome::Answered);
    unanswered
        .map(|(_, count)| *count)
        .reduce(|sum, count| sum + count)
        .into_iter()
        .for_each(|sum| truths.add_numbers(sum));
}

fn add_day(truths: &mut Truths, day: NaiveDate) {
    truths.add_numbers(day.format("%Y-%m-%d %-d %Y"));
}
