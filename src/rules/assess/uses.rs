//! Judges one run for each of the four uses.

use super::gates::{Grounds, waivers};
use crate::model::gate::{Gate, Standard, Use};
use crate::model::results::gates::{GateResult, GateStatus, Verdict};
use crate::model::results::uses::UseResult;
use crate::rules::figures::Scores;

/// `own` are the run's gates. They stand for the intended use, and bind each wider one too. If they are weaker than
/// that use's, the run clears the subject for none, so none is judged. Nor is any by a rerun of failures.
pub(super) fn judge(scores: &Scores<'_>, grounds: &Grounds<'_>, own: &[GateResult]) -> Vec<UseResult> {
    let (plan, intended) = (scores.plan, scores.plan.file.intended_use);
    let waivers = waivers(plan, &scores.observed.schedule);
    let limits = own.iter().map(|gate| (&gate.figure, gate.limit));
    let is_weaker = || Standard::of(intended, plan.file.gates.is_some(), waivers, limits).is_weaker;
    if !plan.rules.judges_every_use() || grounds.is_rerun || is_weaker() {
        return Vec::new();
    }
    let of_use = |&name: &Use| {
        let mut gates = if name >= intended { own.to_vec() } else { Vec::new() };
        let written = plan.mappings.profiles.gates(name, plan.file.first_strategy());
        let usual = written.iter().filter(|_| name != intended);
        let usual = usual.filter_map(|gate| gate.check(&plan.mappings.workflow, &[]).ok());
        for gate in usual.filter(|gate| !waivers.cover(&gate.figure)) {
            add(&mut gates, &gate, grounds);
        }
        let only_advises = plan.subject.abilities.recommends && name == Use::Respond;
        let mut gates: Vec<GateResult> = gates.into_iter().map(|it| it.unless_recommended(only_advises)).collect();
        let verdict = match Verdict::of(&gates) {
            // An interval holds for a sample whose size did not depend on its results.
            Verdict::Ready if scores.observed.schedule.stop.is_some() => Verdict::Inconclusive,
            verdict @ (Verdict::Ready | Verdict::NotReady | Verdict::Inconclusive) => verdict,
        };
        gates.retain(|gate| gate.status != GateStatus::Met);
        UseResult { name, verdict, gates }
    };
    Use::ALL.iter().map(of_use).collect()
}

/// Of two gates on one figure, the stricter stays.
fn add(gates: &mut Vec<GateResult>, gate: &Gate, grounds: &Grounds<'_>) {
    if !gates.iter().any(|held| held.figure == gate.figure && held.limit.is_as_strict_as(gate.limit)) {
        gates.retain(|held| held.figure != gate.figure);
        gates.push(grounds.judge(gate));
    }
}

/// The widest use for which it is ready, as it is for each narrower one.
pub(super) fn highest(uses: &[UseResult]) -> Option<Use> {
    uses.iter().take_while(|each| each.verdict == Verdict::Ready).last().map(|each| each.name)
}
