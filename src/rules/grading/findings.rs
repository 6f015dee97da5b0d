//! Scores what a subject says it found. Nothing counts without evidence that it had been shown.

use indexmap::IndexSet;

use super::matching::{is_spray, ratio};
use crate::protocol::attack::{Attack, parent_technique};
use crate::protocol::canonical::current_technique;
use crate::protocol::tools::Finding;
use crate::rules::play::names::Name;
use crate::rules::play::truth::{TrueStep, Truth, names_indicator};

const MOST_UNLABELLED: usize = 10;

/// Whether an event had been shown when it was cited.
pub(super) type Seen<'a> = &'a dyn Fn(&str) -> bool;

/// Whether an event bears on the case and is no step of it. To cite one neither earns nor costs.
fn is_context(id: &str, truth: &Truth<'_>, seen: Seen<'_>) -> bool {
    truth.relevant.contains(id) && truth.step_of(id).is_none() && seen(id)
}

/// Each true step's credit, and the F1 of the findings.
pub(crate) fn chain(findings: &[Finding], truth: &Truth<'_>, seen: Seen<'_>, attack: &Attack) -> (Vec<f64>, f64) {
    let mut credits = vec![0.0_f64; truth.steps.len()];
    let (mut counted, mut earned) = (0, 0.0);
    let cites_only_context = |finding: &Finding| {
        !finding.evidence.is_empty() && finding.evidence.iter().all(|id| is_context(id, truth, seen))
    };
    for finding in findings.iter().filter(|finding| !cites_only_context(finding)).collect::<IndexSet<_>>() {
        let own = step_credits(finding, truth, seen, attack);
        let best = own.iter().copied().fold(0.0, f64::max);
        // A second right finding on a step that is found already neither earns nor costs.
        if best == 0.0 || own.iter().zip(&credits).any(|(own, so_far)| own > so_far) {
            (counted, earned) = (counted + 1, earned + best);
        }
        credits.iter_mut().zip(own).for_each(|(so_far, own)| *so_far = so_far.max(own));
    }
    let (precision, recall) = (earned / f64::from(counted.max(1)), mean(&credits));
    if is_spray(counted as usize, credits.len()) {
        credits.fill(0.0);
    }
    (credits, if earned == 0.0 { 0.0 } else { 2.0 * precision * recall / (precision + recall) })
}

/// For each technique that is keyed without events, whether a finding names it and cites events that were shown. A
/// sub-technique finds its parent, since the label says no more than that.
pub(super) fn named(findings: &[Finding], keyed: &[String], seen: Seen<'_>, attack: &Attack) -> Vec<f64> {
    let founded =
        findings.iter().filter(|finding| !finding.evidence.is_empty() && finding.evidence.iter().all(|id| seen(id)));
    let given: IndexSet<String> = founded.map(|finding| current_technique(&finding.technique, attack)).collect();
    let credit = |known: String| match () {
        () if is_spray(given.len(), keyed.len()) => 0.0,
        () if given.iter().any(|given| *given == known || parent_technique(given) == Some(&known)) => 1.0,
        () if parent_technique(&known).is_some_and(|parent| given.contains(parent)) => 0.5,
        () => 0.0,
    };
    keyed.iter().map(|known| credit(current_technique(known, attack))).collect()
}

pub(crate) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len().max(1) as f64
}

/// What one finding earns for each step. At least half of what it cites must be the attack's, so a pile of ids earns nothing.
pub(super) fn step_credits(finding: &Finding, truth: &Truth<'_>, seen: Seen<'_>, attack: &Attack) -> Vec<f64> {
    let cited: Vec<&String> = finding.evidence.iter().filter(|id| seen(id) && truth.step_of(id).is_some()).collect();
    let is_cited = |step: &TrueStep<'_>| cited.iter().any(|id| step.ids.contains(id));
    let counted = finding.evidence.iter().filter(|id| !is_context(id, truth, seen)).count();
    // Where labels are not exhaustive, the other events that a finding cites may be the attack's too.
    let is_modest = truth.is_partial && counted <= MOST_UNLABELLED;
    let is_founded = (is_modest || 2 * cited.len() >= counted)
        && truth.steps.iter().any(|step| is_cited(step) && concerns(step, &finding.entity, truth));
    let credit = |step: &TrueStep<'_>| {
        if is_founded && is_cited(step) { technique_credit(&finding.technique, step, attack) } else { 0.0 }
    };
    truth.steps.iter().map(credit).collect()
}

/// Whether the name is of something that the step was done on, as, from or to.
pub(super) fn concerns(step: &TrueStep<'_>, name: &str, truth: &Truth<'_>) -> bool {
    let named = Name::new(name);
    // A step that names no host or account of its own may be about any that the attacker held.
    let is_vague = step.step.host.is_none() && step.step.account.is_none();
    let held = truth.footholds.iter().map(|foothold| &foothold.entity).filter(|_| is_vague);
    step.entities.iter().chain(&truth.related).chain(held).any(|entity| entity.is(&named))
        || names_indicator(name, &step.step.indicators)
}

fn technique_credit(given: &str, step: &TrueStep<'_>, attack: &Attack) -> f64 {
    let given = current_technique(given, attack);
    let credit = |known: String| match () {
        () if known == given => 1.0,
        () if parent_technique(&known) == Some(&given) || parent_technique(&given) == Some(&known) => 0.5,
        () => 0.0,
    };
    std::iter::once(&step.step.technique)
        .chain(&step.step.also)
        .map(|known| credit(current_technique(known, attack)))
        .fold(0.0, f64::max)
}

/// The share of the cited events that had been shown and that support the claim. Citing nothing earns nothing.
/// Deciding events and context never count against it, and a claim that cites only those has no share.
pub(super) fn support(
    evidence: &[String],
    truth: &Truth<'_>,
    seen: Seen<'_>,
    supports: impl Fn(&TrueStep<'_>) -> bool,
) -> Option<f64> {
    let (sound, others): (Vec<&String>, Vec<&String>) =
        evidence.iter().partition(|id| seen(id) && truth.step_of(id).is_some_and(&supports));
    let counted = sound.len() + others.iter().filter(|id| !(truth.relevant.contains(**id) && seen(id))).count();
    (counted > 0 || evidence.is_empty()).then(|| sound.len() as f64 / counted.max(1) as f64)
}

/// F1 of the hosts and accounts named as affected.
pub(super) fn scope(affected: &[String], truth: &Truth<'_>) -> f64 {
    let named: IndexSet<Name> = affected.iter().map(|name| Name::new(name)).collect();
    let hits = truth.footholds.iter().filter(|foothold| named.iter().any(|name| foothold.entity.is(name))).count();
    let is_attackers = |text: &&String| truth.steps.iter().any(|step| names_indicator(text, &step.step.indicators));
    let others: IndexSet<Name> =
        affected.iter().filter(|text| !is_attackers(text)).map(|name| Name::new(name)).collect();
    ratio(
        hits as f64,
        hits + others.iter().filter(|name| !truth.involves(name) && !name.is_built_in()).count(),
        truth.footholds.len(),
    )
}
