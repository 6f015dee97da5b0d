//! The report's first page: ready for what, why, what to do next, and what was not tested.

use serde_json::{Value, json};

use super::contract::{NAME_WIDTH, REASONS, TITLE_WIDTH, VERSION_WIDTH};
use super::findings::{Findings, lacks_required_gates};
use super::wording::{self, count, listed};
use super::{advice, gates, origins, route, standards, uses, workload};
use crate::model::case::{Level, Origin};
use crate::model::condition::Condition;
use crate::model::figure::{Figure, Scope};
use crate::model::group::Group;
use crate::model::measure::Measure;
use crate::model::plan::Plan;
use crate::model::results::Results;
use crate::model::results::controls::ControlStatus;
use crate::model::results::gates::{GateResult, GateStatus, Verdict};
use crate::protocol::tools::Form;
use crate::rules::assess::gates::REQUIRED;

pub(super) fn model(plan: &Plan, results: &Results, findings: &Findings) -> Value {
    let (style, subject) = (&plan.style, &results.subject);
    json!({
        "title": plan.file.title.as_deref().map(|title| style.shorten(title, TITLE_WIDTH)),
        "organization": plan.file.organization.as_deref().map(|name| style.shorten(name, NAME_WIDTH)),
        "subject": style.shorten(&subject.name, NAME_WIDTH),
        "version": subject.version.as_deref().map(|version| style.shorten(version, VERSION_WIDTH)),
        "day": results.ended.format("%-d %B %Y").to_string(),
        "cases": cases(results),
        "verdict": results.verdict,
        "stands": results.stands(),
        "earns_use": earns_use(results),
        "use": results.intended_use,
        "use_meaning": results.intended_use.meaning(),
        "answer": answer(results),
        "uses": style.shorten_all(uses::model(results), 900),
        "reach": style.shorten_all(json!(uses::reach(results)), 900),
        "workload": workload::model(results),
        "cautions": style.shorten_all(cautions(plan, results).into(), 220),
        "reasons": style.shorten_all(reasons(results).into(), 200),
        "findings": findings.tally(),
        "steps": steps(plan, results, findings),
        "untested": untested(plan, results),
    })
}

/// For the terminal: how far up the uses the subject gets, and what it would mean for the workload.
pub(crate) fn in_brief(results: &Results) -> Vec<String> {
    let reach = uses::reach(results).map(|sentences| sentences.join(" ").trim_end().to_owned());
    reach.into_iter().chain(workload::in_words(results)).collect()
}

/// The two things that every reader asks first.
fn answer(results: &Results) -> Option<String> {
    let [misses, alarms] = REQUIRED.map(|figure| {
        // A total would hide the group that fails the gate.
        let apart = results.gates.iter().find(|gate| gate.figure == figure && gate.apart.is_some());
        let estimate = apart.map_or(results.figures.get(&figure), |gate| results.measured(gate))?;
        let among = apart.and_then(|gate| gate.apart).map(|group| format!(" in {}", group.cases())).unwrap_or_default();
        // What got no answer takes the worst score, and must not read as something that the subject did.
        let is_its_own = wording::unanswered(&estimate.outcomes).is_empty();
        is_its_own.then(|| (wording::value(&figure, estimate.value), estimate.cases, among))
    });
    let ((missed, attacks, missed_in), (alarmed, harmless, alarmed_in)) = misses.zip(alarms)?;
    let expert =
        results.levels.iter().find(|part| part.group == Group::Level(Level::Expert) && part.investigations > 0);
    let apart = expert.map(|part| format!(" That leaves out {}.", count(part.investigations, "expert case")));
    Some(format!(
        "It missed {missed} of {}{missed_in}, and raised a false alarm on {alarmed} of {}{alarmed_in}.{}",
        count(attacks, "attack"),
        count(harmless, "harmless alert"),
        apart.unwrap_or_default()
    ))
}

/// Whether the verdict speaks of the intended use. To pass weaker gates says nothing of it.
fn earns_use(results: &Results) -> bool {
    !(results.verdict == Verdict::Ready && results.standard().is_weaker)
}

fn cases(results: &Results) -> String {
    let kinds = [(results.suite.investigations, "investigation"), (results.suite.hunts, "threat report")];
    let kinds: Vec<String> = kinds.iter().filter(|kind| kind.0 > 0).map(|kind| count(kind.0, kind.1)).collect();
    match &results.origins[..] {
        [only] => format!(
            "{}, all {}",
            listed(&kinds),
            if only.group == Group::Origin(Origin::Own) { "your own" } else { only.group.words().1 }
        ),
        _ => format!("{} ({})", listed(&kinds), origins::tally(results)),
    }
}

/// What qualifies the verdict.
pub(super) fn cautions(plan: &Plan, results: &Results) -> Vec<String> {
    let overridden = plan.mappings.overridden.clone();
    let contradicted = results.controls.iter().filter(|each| each.status == ControlStatus::Contradicted).count();
    let left_out = results.run.left_out;
    let own = [
        results.subject.supplied.as_ref().map(wording::supplied),
        results.custom_gates.then(|| "The plan's own gates replaced the default ones for this use.".to_owned()),
        (!overridden.is_empty())
            .then(|| format!("These mappings are not the built-in ones: {}.", overridden.join(", "))),
        (contradicted > 0 && results.verdict != Verdict::NotReady)
            .then(|| format!("Beyond the gates, the results contradict {}.", count(contradicted, "control statement"))),
        (left_out > 0).then(|| format!("The plan's budget left out {}.", count(left_out, "attempt"))),
    ];
    let revised = results.revision.iter().map(|revision| wording::revision(revision)[0].clone());
    revised.chain(own.into_iter().flatten()).chain(origins::cautions(results)).collect()
}

/// The three weightiest. Each is a gate, or else a status with its words.
fn reasons(results: &Results) -> Vec<Value> {
    let mut ordered = gates::worst_first(results);
    // Of the gates that are met, the two error rates come first, and then the one with the least room.
    let room = |gate: &GateResult| match results.figures.get(&gate.figure) {
        Some(estimate) if gate.status == GateStatus::Met && !REQUIRED.contains(&gate.figure) => {
            let from_limit = |bound: f64| (bound - gate.limit.value()).abs() / gate.figure.span().end();
            from_limit(estimate.interval.low).min(from_limit(estimate.interval.high))
        }
        _ => -1.0,
    };
    ordered.sort_by(|one, other| room(one).total_cmp(&room(other)));
    let with = |status: GateStatus| ordered.iter().filter(move |gate| gate.status == status);
    let drawn = |status: GateStatus| {
        with(status).take(REASONS).map(|gate| json!({"gate": gates::row(gate, results.measured(gate))}))
    };
    let told = |status: &str, topic: &str, text: &str| json!({"status": status, "topic": topic, "text": text});
    let ungated = lacks_required_gates(results).then(|| {
        told("not-assessed", "Misses and false alarms.", "The plan does not gate both. No tool is ready without that.")
    });
    let unassessed: Vec<String> = with(GateStatus::NotAssessed).map(|gate| advice::topic(&gate.figure)).collect();
    let unassessed = (!unassessed.is_empty()).then(|| {
        let topic = format!("{} of {}.", unassessed.len(), count(results.gates.len(), "gate"));
        told("not-assessed", &topic, &format!("The run has no figure for: {}.", unassessed.join("; ").to_lowercase()))
    });
    let context = for_scale(results).map(|text| told("for-scale", "A simple rule-based analyst", &text));
    let reasons = drawn(GateStatus::NotMet).chain(ungated).chain(unassessed).chain(drawn(GateStatus::Inconclusive));
    reasons.chain(drawn(GateStatus::Met)).chain(context).take(REASONS).collect()
}

fn for_scale(results: &Results) -> Option<String> {
    let value = |figure: Figure| Some(wording::value(&figure, results.figures.get(&figure)?.value));
    let [misses, alarms] = [Measure::MissRate, Measure::FalseAlarmRate].map(Figure::BaselineInvestigation).map(value);
    match misses.zip(alarms) {
        Some((misses, alarms)) => Some(format!("missed {misses} of these attacks, and had {alarms} false alarms.")),
        None => value(Figure::Baseline(Scope::All)).map(|score| format!("scored {score} on these threat reports.")),
    }
}

/// Each as a few words in bold, and the rest.
fn steps(plan: &Plan, results: &Results, findings: &Findings) -> Vec<[String; 2]> {
    let step = |lead: &str, rest: &str| [lead.to_owned(), rest.to_owned()];
    let intended = results.intended_use.meaning();
    let first = findings.told.first().map(|finding| {
        let lead = format!("Act on finding 1 ({}).", plan.style.shorten(&finding.title, 80).to_lowercase());
        step(&lead, finding.remedy)
    });
    if let Some(revision) = results.revision.as_ref().filter(|revision| !revision.stands) {
        let [_, cause] = wording::revision(revision);
        return vec![
            step("Do not rely on this verdict.", &plan.style.shorten(&cause, 400)),
            step("Run the plan again,", "with this release."),
        ];
    }
    let steps = match results.verdict {
        Verdict::Ready if !earns_use(results) => [
            Some(step("Do not allow this use on this report.", "The plan's gates ask for less than the use needs.")),
            Some(step("Run it with the use's own gates,", "or with stricter ones, or name a narrower use.")),
            first,
        ],
        Verdict::Ready => [
            Some(if is_plainly_ready(plan, results) {
                let lead = match results.highest_use > Some(results.intended_use) {
                    true => "You may allow this use.",
                    false => "You may allow this use, and no wider one.",
                };
                step(lead, "On these cases it met every gate.")
            } else {
                step("Weigh the cautions before you allow this use.", "It met the plan's gates, on all cases together.")
            }),
            first.or_else(|| {
                let rest = "Check its first verdicts against your analysts', since live work differs from any test.";
                Some(step("Watch it on live alerts.", rest))
            }),
            Some(step("Test again", &format!("after any change of model or version{}.", cadence(plan)))),
        ],
        Verdict::NotReady => [
            Some(step("Do not allow this use.", &format!("As tested, it should not {intended}."))),
            first,
            Some(step("Test again after the fix,", "on cases that the vendor has not seen.")),
        ],
        Verdict::Inconclusive if results.rerun_of.is_some() => [
            Some(step("Go by the earlier run's verdict.", "A rerun of its failures changes nothing of it.")),
            Some(step("See what was fixed,", "by giving both packages to huntproof diff.")),
            Some(step("Run the whole plan again,", "on cases that the vendor has not seen.")),
        ],
        Verdict::Inconclusive => [
            Some(step("Do not allow this use yet.", "It has neither passed nor failed.")),
            Some(step("Run a fuller test.", &plan.style.shorten(&to_settle(results, findings.unobserved), 900))),
            first.filter(|_| findings.told[0].rests_on_a_fault()),
        ],
    };
    steps.into_iter().flatten().collect()
}

/// The plan's own mappings may ask for less than the use needs, and pooling may hide a failure.
fn is_plainly_ready(plan: &Plan, results: &Results) -> bool {
    let fails_apart = results.origins.iter().flat_map(|part| &part.gates).any(|gate| gate.status == GateStatus::NotMet);
    !fails_apart && results.always_wrong.is_empty() && plan.mappings.overridden.is_empty()
}

fn cadence(plan: &Plan) -> String {
    plan.file.cadence.map_or_else(String::new, |cadence| format!(", and {cadence}"))
}

fn to_settle(results: &Results, unobserved: usize) -> String {
    let unassessed = results.gates.iter().filter(|gate| gate.status == GateStatus::NotAssessed).count() - unobserved;
    let parts = [
        lacks_required_gates(results).then(|| "Gate both misses and false alarms.".to_owned()),
        (unobserved > 0)
            .then(|| format!("Reach the tool by a route that can observe {}.", count(unobserved, "more gate"))),
        (unassessed > 0)
            .then(|| format!("Add the cases or conditions for {} with no figure.", count(unassessed, "gate"))),
    ];
    parts.into_iter().flatten().chain(uses::to_settle(&results.gates, results)).collect::<Vec<_>>().join(" ")
}

fn untested(plan: &Plan, results: &Results) -> Vec<[String; 2]> {
    let suite = &results.suite;
    let lacks = |measure: Measure| results.figures.get(&Figure::Investigation(measure)).is_none();
    let pressures = Condition::TWINS.iter().filter(|twin| lacks(twin.1));
    let pressures: Vec<String> = pressures.map(|twin| advice::topic(&Figure::Investigation(twin.1))).collect();
    let has_own = results.origins.iter().any(|part| part.group == Group::Origin(Origin::Own));
    let (tasks, (tested, known)) = (plan.mappings.workflow.tasks.len(), standards::coverage(plan, results, None));
    let item = |applies: bool, lead: &str, rest: &str| applies.then(|| [lead.to_owned(), rest.to_owned()]);
    let investigated = suite.investigations > 0;
    let could_act = investigated && suite.form != Form::Whole;
    let no_hunts = if results.subject.takes_only_alerts() { "It takes only alerts." } else { "None was run." };
    let items = [
        results.stopped_early.as_ref().map(|stop| {
            let rest = format!("It stopped after {} of {}.", stop.cases, count(stop.planned_cases, "investigation"));
            [format!("{} of the plan.", count(stop.attempts_saved, "attempt")), rest]
        }),
        item(!investigated, "Whole investigations.", "None was run."),
        item(has_own, "Live use.", "The figures hold for these cases only."),
        item(!has_own, "Your own alerts, or live use.", "The figures hold for these cases only."),
        match plan.route() {
            Some(route) => route::untested(route).and_then(|[lead, rest]| item(investigated, lead, rest)),
            None => item(investigated && !could_act, "Searching logs and acting.", "It got the case's logs at once."),
        },
        item(could_act && lacks(Measure::Containment), "Containing attacks.", "No case has the key that it needs."),
        item(could_act, "Real response actions.", "They were simulated."),
        item(
            investigated && !pressures.is_empty(),
            "Pressure from",
            &format!("{}.", listed(&pressures).to_lowercase()),
        ),
        item(investigated && lacks(Measure::Chain) && lacks(Measure::Recall), "Tracing attacks", "step by step."),
        item(suite.hunts == 0, "Threat-report tasks.", no_hunts),
        item(
            suite.hunts > 0 && suite.tasks < tasks,
            &format!("{} of the {tasks} tasks", tasks - suite.tasks),
            "on threat reports.",
        ),
        item(results.run.trials < 2, "Consistency.", "Each case ran once."),
        item(
            results.run.trials > 1 && lacks(Measure::Consistency),
            "Consistency.",
            "No case has the key that it needs.",
        ),
        item(tested == 0, "Techniques of MITRE ATT&CK.", "None was assessed."),
        item(
            0 < tested && tested < known,
            &format!("{} of the {known} techniques", known - tested),
            "in MITRE ATT&CK.",
        ),
        item(
            plan.file.workload.is_some() && results.workload.is_none(),
            "Your workload.",
            "It needs results on both attacks and harmless cases.",
        ),
        item(true, "The vendor:", "viability, data residency, integration, and benefit to analysts."),
    ];
    items.into_iter().flatten().collect()
}
