//! How far up the four uses the subject gets, and what the next would take. The first page may state only the run's
//! own verdict, so the other uses have words of their own.

use serde_json::{Value, json};

use super::wording::{self, count, listed};
use super::{advice, contract};
use crate::model::gate::Use;
use crate::model::results::Results;
use crate::model::results::gates::{GateResult, GateStatus, Verdict};
use crate::model::results::uses::UseResult;

/// Of the gates that one sentence names, and that the table gives for one use.
const MOST_NAMED: usize = 4;

pub(super) fn model(results: &Results) -> Value {
    let of_use = |name: &Use| {
        let judged = results.uses.iter().find(|each| each.name == *name);
        json!({
            "use": name,
            "meaning": name.meaning(),
            "verdict": judged.map(|each| each.verdict),
            "needs": judged.map(|each| needs(each, results)),
            "gates": judged.map(|each| deciding(each, results)),
        })
    };
    Use::ALL.iter().map(of_use).collect()
}

/// None if the run judges no use but its own.
pub(super) fn reach(results: &Results) -> Option<[String; 2]> {
    let lead = (!results.uses.is_empty()).then(|| contract::reach(results.highest_use).to_owned())?;
    // The verdict's own reasons say what the intended use lacks.
    let next = results.uses.iter().find(|each| each.verdict != Verdict::Ready);
    let next = next.filter(|next| next.name != results.intended_use).map(|next| {
        let state = if next.verdict == Verdict::NotReady { "out of its reach" } else { "undecided" };
        format!("The next step, {}, is {state}. {}", next.name, needs(next, results))
    });
    Some([lead, next.unwrap_or_default()])
}

fn with(gates: &[GateResult], status: GateStatus) -> impl Iterator<Item = &GateResult> {
    gates.iter().filter(move |gate| gate.status == status)
}

fn topics<'a>(gates: impl Iterator<Item = &'a GateResult>) -> Option<String> {
    let mut topics: Vec<String> = gates.map(|gate| advice::topic(&gate.figure).to_lowercase()).collect();
    if topics.len() > MOST_NAMED {
        let rest = topics.split_off(MOST_NAMED - 1).len();
        topics.push(count(rest, "other gate"));
    }
    (!topics.is_empty()).then(|| listed(&topics))
}

/// What stands between the subject and a use.
fn needs(judged: &UseResult, results: &Results) -> String {
    if judged.verdict == Verdict::Ready {
        return "It met every gate.".to_owned();
    }
    if let Some(failed) = topics(with(&judged.gates, GateStatus::NotMet)) {
        return format!("It fails on {failed}.");
    }
    if results.stopped_early.is_some() {
        return format!("A run that stops early clears no use. Run a plan whose intended use is {}.", judged.name);
    }
    let untested = topics(with(&judged.gates, GateStatus::NotAssessed)).map(|topics| {
        let how = match results.subject.route.is_some_and(|route| !route.is_watched()) {
            true => "Test the product through the gateway, with the plan",
            false if judged.name == results.intended_use => "Add the cases or conditions of the plan",
            false => "To judge it, run the plan",
        };
        format!("Nothing tested {topics}. {how} that huntproof init --use {} writes.", judged.name)
    });
    let is_short = |gate: &&GateResult| results.measured(gate).is_some_and(|it| !gate.limit.admits(it.value));
    let short =
        topics(judged.gates.iter().filter(is_short)).map(|topics| format!("So far it falls short on {topics}."));
    short.into_iter().chain(untested).chain(to_settle(&judged.gates, results)).collect::<Vec<_>>().join(" ")
}

/// The measured gates that keep it from a use, each beside its limit.
fn deciding(judged: &UseResult, results: &Results) -> Vec<String> {
    let status = if judged.verdict == Verdict::NotReady { GateStatus::NotMet } else { GateStatus::Inconclusive };
    let told = |gate: &GateResult| format!("{}: {}.", advice::topic(&gate.figure), wording::gate(gate, results));
    with(&judged.gates, status).take(MOST_NAMED).map(told).collect()
}

/// What would settle those of the gates that are inconclusive, in sentences.
pub(super) fn to_settle(gates: &[GateResult], results: &Results) -> Vec<String> {
    if results.rerun_of.is_some() {
        return vec!["Run the whole plan, on cases that the vendor has not seen.".to_owned()];
    }
    let open = || with(gates, GateStatus::Inconclusive);
    let growth = |gate: &GateResult| {
        let cases = results.figures.get(&gate.figure)?.cases;
        Some((cases + gate.more_cases?) as f64 / cases as f64)
    };
    let (settled, stuck): (Vec<&GateResult>, Vec<&GateResult>) =
        open().filter(|gate| !gate.recommended).partition(|gate| growth(gate).is_some());
    let growths: Vec<f64> = settled.iter().copied().filter_map(growth).collect();
    let times = |pick: fn(f64, f64) -> f64| {
        let times = growths.iter().copied().reduce(pick)?;
        Some(if times < 3.0 { (times * 10.0).ceil() / 10.0 } else { times.ceil() })
    };
    let parts = [
        gates.iter().any(|gate| gate.recommended).then(|| "Let it act through the gateway.".to_owned()),
        times(f64::min).zip(times(f64::max)).zip(topics(settled.into_iter())).map(|((least, most), topics)| {
            let range = if least == most { least.to_string() } else { format!("{least} to {most}") };
            format!(
                "If results stay alike, about {range} times as many cases would settle whether it passes on {topics}."
            )
        }),
        (open().filter_map(|gate| gate.more_storylines).max())
            .map(|more| format!("They must follow up to {}.", count(more, "more storyline"))),
        topics(stuck.into_iter()).map(|topics| format!("More such cases alone may not settle it on {topics}.")),
    ];
    parts.into_iter().flatten().collect()
}
