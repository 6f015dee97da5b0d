//! The cheapest changes to a plan with which each of its gates can still be met.

use std::path::Path;

use indexmap::IndexMap;
use serde_json::Value;

use super::{LARGEST_PLAN, read_with};
use crate::base::input::files::open_document;
use crate::base::json::json_value;
use crate::model::figure::Figure;
use crate::model::measure::Measure;
use crate::model::plan::Plan;
use crate::model::plan::file::{PlanFile, SuiteEntry};
use crate::rules::assess::gates::has_required;
use crate::rules::forecast::{Forecast, Outlook};
use crate::rules::play::schedule::Schedule;
use crate::rules::sizing::Size;
use crate::rules::sizing::calls::Calls;

/// Another size deals other cases, so each is generated and counted.
const MOST_SIZES: usize = 6;
/// The deal is the same in a company of any size, and a small one is quick to make.
const FEW_EVENTS: u64 = 500;
/// All that an offer may change.
const KEYS: [&str; 8] = [
    "suites.0.generate.investigations",
    "suites.0.generate.hunts",
    "trials",
    "budget.attempts",
    "hunt.strategies",
    "investigation.conditions",
    "investigation.twins",
    "investigation.short_questions",
];

pub(crate) struct Cheapest {
    /// It is good for counting attempts, and not for running.
    pub(crate) plan: Plan,
    /// The new value of each key. Null removes one.
    pub(crate) changes: IndexMap<&'static str, Value>,
}

/// None if no such changes were found, or if the plan can decide and is as cheap already.
pub(crate) fn cheapest(path: &Path, mut plan: Plan, gates: &[Forecast]) -> Option<Cheapest> {
    if !has_required(gates.iter().map(|gate| &gate.figure)) || gates.iter().any(|gate| !gate.is_observed) {
        return None;
    }
    let (written, to_beat) = (json_value(&plan.file), can_decide(gates).then(|| calls(&plan)));
    drop_what_no_gate_needs(&mut plan, gates);
    let needs = gates.iter().map(|gate| Some((&gate.figure, gate.cases_needed?))).collect::<Option<Vec<_>>>()?;
    let size = Size::least_for(&needs);
    let plan = match regenerated(path, &plan, size).filter(|smaller| to_beat.is_none() || calls(smaller) < calls(&plan))
    {
        Some(smaller) => smaller,
        None => with_fewer_of_its_cases(to_beat.map(|_| plan)?, size),
    };
    let changed = json_value(&plan.file);
    let change = |key: &'static str| {
        let [old, new] = [&written, &changed].map(|file| file.pointer(&format!("/{}", key.replace('.', "/"))));
        (old != new).then(|| (key, new.cloned().unwrap_or_default()))
    };
    let changes = KEYS.into_iter().filter_map(change).collect();
    to_beat.is_none_or(|to_beat| calls(&plan) < to_beat).then_some(Cheapest { plan, changes })
}

fn forecast(plan: &Plan) -> Vec<Forecast> {
    Outlook::of(plan, &Schedule::of(plan)).gates()
}

fn can_decide(gates: &[Forecast]) -> bool {
    gates.iter().all(|gate| gate.can_be_met)
}

fn calls(plan: &Plan) -> usize {
    Calls::usual(&Schedule::of(plan))
}

/// Makes a change, and undoes it unless it saves calls and the gates are then as `is_enough` wants them.
fn try_change(plan: &mut Plan, change: impl FnOnce(&mut PlanFile), is_enough: impl Fn(&[Forecast]) -> bool) -> bool {
    let (before, calls_before) = (plan.file.clone(), calls(plan));
    change(&mut plan.file);
    let is_kept = calls(plan) < calls_before && is_enough(&forecast(plan));
    if !is_kept {
        plan.file = before;
    }
    is_kept
}

fn drop_what_no_gate_needs(plan: &mut Plan, gates: &[Forecast]) {
    let changes: [fn(&mut PlanFile); 4] = [
        |file| file.trials = 1,
        |file| file.hunt.strategies = Some(vec![file.first_strategy()]),
        |file| file.investigation.conditions = None,
        |file| file.investigation.short_questions = Some(false),
    ];
    for change in changes {
        try_change(plan, change, |now| now.iter().zip(gates).all(|(now, before)| now.cases >= before.cases));
    }
}

/// For a plan whose only suite is generated: the first that can decide, from the least size up.
fn regenerated(path: &Path, plan: &Plan, mut size: Size) -> Option<Plan> {
    let [SuiteEntry { generate: Some(order), .. }] = &plan.file.suites[..] else { return None };
    // Whether a gap in the logs suits a case depends on the company's own lines.
    let needs_company = plan.gates.iter().any(|gate| gate.figure == Figure::Investigation(Measure::PartialView));
    let events = if needs_company || order.background.is_some() { order.events } else { Some(FEW_EVENTS) };
    let document = open_document(path, LARGEST_PLAN).ok()?;
    for _ in 0..MOST_SIZES {
        let resize = |file: &mut PlanFile| {
            (file.trials, file.hunt) = (plan.file.trials, plan.file.hunt.clone());
            file.investigation = plan.file.investigation.clone();
            file.investigation.twins = Some(size.twins).filter(|twins| *twins > 0).or(file.investigation.twins);
            if let Some(order) = &mut file.suites[0].generate {
                (order.investigations, order.hunts, order.events) =
                    (size.investigations as u64, size.hunts as u64, events);
            }
        };
        let resized = read_with(&document, resize).ok()?;
        let gates = forecast(&resized);
        if can_decide(&gates) {
            return Some(resized);
        }
        size = size.grown(&gates)?;
    }
    None
}

/// For a plan that can decide: fewer twins, or where it has plain investigations alone, only the first of those.
fn with_fewer_of_its_cases(mut plan: Plan, least: Size) -> Plan {
    if least.twins > 0 {
        // Each storyline has one twin before any has two, so more than the least add no storyline.
        try_change(&mut plan, |file| file.investigation.twins = Some(least.twins), can_decide);
    } else {
        let (mut too_few, mut enough) = (0, Schedule::of(&plan).attempts());
        while too_few + 1 < enough {
            let middle = too_few.midpoint(enough);
            let is_enough = try_change(&mut plan, |file| file.budget.attempts = Some(middle), can_decide);
            *if is_enough { &mut enough } else { &mut too_few } = middle;
        }
    }
    plan
}
