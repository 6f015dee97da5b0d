//! The report's pages on ATT&CK.

use serde_json::{Value, json};

use crate::assess::Results;
use crate::catalog::attack::Tactic;
use crate::plan::Plan;
use crate::score::techniques::TechniqueCount;

/// The rest are in results.json.
const MOST_TECHNIQUES: usize = 30;

pub(super) fn attack(plan: &Plan, results: &Results) -> Value {
    let attack = &plan.mappings.attack;
    let serves_tactic = |id: &str, tactic: &Tactic| {
        attack
            .techniques
            .objects
            .get(attack.techniques.current(id))
            .is_some_and(|known| known.tactics.contains(&tactic.id))
    };
    let tactic_row = |tactic: &Tactic| {
        let tested: Vec<&TechniqueCount> =
            results.techniques.iter().filter(|technique| serves_tactic(&technique.id, tactic)).collect();
        json!({
            "name": tactic.name,
            "tested": tested.len(),
            "known": attack.techniques.active().filter(|(_, known)| known.tactics.contains(&tactic.id)).count(),
            "cases": tested.iter().map(|technique| technique.cases).sum::<usize>(),
            "found": tested.iter().map(|technique| technique.found).sum::<usize>(),
            "investigated": tested.iter().map(|technique| technique.investigated.cases).sum::<usize>(),
            "traced": tested.iter().map(|technique| technique.investigated.found).sum::<usize>(),
            "breaks": results.chain_breaks.iter().filter(|broken| serves_tactic(&broken.technique, tactic)).count(),
        })
    };
    let mut missed: Vec<&TechniqueCount> =
        results.techniques.iter().filter(|technique| technique.found < technique.cases).collect();
    missed.sort_by_key(|technique| std::cmp::Reverse(technique.cases - technique.found));
    let technique_row = |technique: &&TechniqueCount| {
        let name = attack.technique_name(&technique.id).unwrap_or_else(|| "Not in this version".to_owned());
        json!([technique.id, name, technique.cases, technique.found, technique.near])
    };
    json!({
        "version": attack.version,
        "notice": attack.notice,
        "tested": results.techniques.len(),
        "known": attack.techniques.active().count(),
        "tactics": attack.tactics.iter().map(tactic_row).collect::<Vec<_>>(),
        "missed": missed.len(),
        "most_missed": missed.iter().take(MOST_TECHNIQUES).map(technique_row).collect::<Vec<_>>(),
        "unknown": results.techniques_not_in_version.len(),
        "some_unknown": results.techniques_not_in_version.iter().take(MOST_TECHNIQUES).collect::<Vec<_>>(),
    })
}
