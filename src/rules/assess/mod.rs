//! From figures to gates, controls and a verdict.

mod controls;
pub(crate) mod gates;
mod groups;
mod storylines;
mod summary;
mod uses;
mod workload;

use super::figures::Scores;
use crate::model::gate::Use;
use crate::model::results::controls::ControlResult;
use crate::model::results::gates::{GateResult, Verdict};
use crate::model::results::summary::{RunSummary, SubjectSummary, SuiteSummary, Usage};
use crate::model::results::{Figures, Results};
use gates::{Grounds, held_and_waived};
use groups::Groups;

pub(crate) fn assess(scores: &Scores<'_>) -> Results {
    let (plan, ledger_summary) = (scores.plan, &scores.observed.ledger_summary);
    let figures = scores.figures();
    let (held, waived) = held_and_waived(plan, &scores.observed.schedule);
    let groups = Groups::of(scores, &figures, &held);
    let always_wrong = storylines::always_wrong(scores);
    let grounds = Grounds {
        rules: scores.rules,
        pooled: &figures,
        apart: groups.judged_apart(),
        always_wrong: &always_wrong,
        is_rerun: plan.file.rerun.is_some(),
    };
    let only_advises = plan.subject.abilities.recommends && plan.file.intended_use == Use::Respond;
    let gates: Vec<GateResult> = held.iter().map(|gate| grounds.judge(gate).unless_recommended(only_advises)).collect();
    let uses = uses::judge(scores, &grounds, &gates);
    let workload = workload::project(scores, &figures, &groups.origins, &gates);
    Results {
        format: 1,
        rules: plan.rules,
        verdict: Verdict::of(&gates),
        intended_use: plan.file.intended_use,
        custom_gates: plan.file.gates.is_some(),
        subject: SubjectSummary {
            confinement: ledger_summary.confinement.filter(|_| plan.rules.states_confinement()),
            ..SubjectSummary::observed(scores)
        },
        plan_digest: ledger_summary.opening.plan_digest.clone(),
        ledger: ledger_summary.tip.clone(),
        register: ledger_summary.opening.register.as_deref().cloned(),
        rerun_of: plan.file.rerun.as_ref().map(|rerun| rerun.of.clone()),
        unfinished_runs: ledger_summary.unfinished_runs.clone(),
        started: ledger_summary.started,
        ended: ledger_summary.ended,
        attack_version: plan.mappings.attack.version.clone(),
        suite: SuiteSummary::of(scores, storylines::weakest(scores, &always_wrong)),
        run: RunSummary::of(scores),
        stopped_early: scores.observed.schedule.stop.clone(),
        reading: scores.reading(),
        usage: Usage::by_strategy(scores),
        controls: plan.mappings.statements().map(|control| ControlResult::judge(control, scores, &grounds)).collect(),
        origins: groups.origins,
        families: groups.families,
        levels: groups.levels,
        libraries: groups.libraries,
        storylines: storylines::all(scores),
        always_wrong,
        recall_only: scores.recall_only(),
        techniques: scores.techniques(),
        techniques_not_in_version: scores.unknown_techniques(),
        chain_breaks: scores.chain_breaks(),
        revision: None,
        gates,
        waived,
        highest_use: uses::highest(&uses),
        uses,
        currency: plan.file.currency.clone().filter(|_| plan.rules.projects_workload()),
        workload,
        figures: Figures { estimates: figures, amounts: scores.amounts() },
    }
}
