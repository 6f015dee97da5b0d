//! The report's pages on ATT&CK.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::model::plan::Plan;
use crate::model::results::{Results, TechniqueCount};
use crate::protocol::attack::Tactic;

/// The rest are in results.json.
const MOST_TECHNIQUES: usize = 10;
/// What fits a page that is turned on its side.
const MOST_TACTICS: usize = 16;
const MOST_CELLS: usize = 9;

/// How many of the current techniques the cases hold, and how many there are. A key may also name a retired one.
pub(super) fn coverage(plan: &Plan, results: &Results, tactic: Option<&Tactic>) -> (usize, usize) {
    let held: HashSet<&str> = results.techniques.iter().map(|technique| technique.id.as_str()).collect();
    let current = plan.mappings.attack.techniques.active();
    let current = current.filter(|(_, known)| tactic.is_none_or(|tactic| known.tactics.contains(&tactic.id)));
    current.fold((0, 0), |(tested, known), (id, _)| (tested + usize::from(held.contains(id)), known + 1))
}

pub(super) fn attack(plan: &Plan, results: &Results) -> Value {
    let attack = &plan.mappings.attack;
    let serves_tactic = |id: &str, tactic: &Tactic| {
        attack
            .techniques
            .objects
            .get(attack.techniques.current(id))
            .is_some_and(|known| known.tactics.contains(&tactic.id))
    };
    let short = |text: &str, width: usize| plan.style.shorten(text, width);
    let cell = |technique: &&TechniqueCount| {
        let name = attack.techniques.objects.get(attack.techniques.current(&technique.id)).map_or("", |it| &it.name);
        json!([short(&technique.id, 12), short(name, 44), technique.found, technique.cases])
    };
    let tactic_row = |tactic: &Tactic| {
        let mut tested: Vec<&TechniqueCount> =
            results.techniques.iter().filter(|technique| serves_tactic(&technique.id, tactic)).collect();
        // The smallest share found comes first, and of equal shares the one with more cases.
        tested.sort_by(|one, other| {
            (one.found * other.cases).cmp(&(other.found * one.cases)).then(other.cases.cmp(&one.cases))
        });
        json!({
            "name": short(&tactic.name, 30),
            "cells": tested.iter().take(MOST_CELLS).map(cell).collect::<Value>(),
            "tested": tested.len(),
            "coverage": coverage(plan, results, Some(tactic)),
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
        json!([short(&technique.id, 12), short(&name, 110), technique.cases, technique.found, technique.near])
    };
    json!({
        "version": short(&attack.version, 30),
        "notice": short(&attack.notice, 3000),
        "tested": results.techniques.len(),
        "coverage": coverage(plan, results, None),
        "tactics": attack.tactics.iter().take(MOST_TACTICS).map(tactic_row).collect::<Vec<_>>(),
        "more_tactics": attack.tactics.len().saturating_sub(MOST_TACTICS),
        "missed": missed.len(),
        "most_missed": missed.iter().take(MOST_TECHNIQUES).map(technique_row).collect::<Vec<_>>(),
        "unknown": results.techniques_not_in_version.len(),
        "some_unknown": results.techniques_not_in_version.iter().take(MOST_TECHNIQUES).collect::<Vec<_>>(),
    })
}
