//! Each figure finds the defect that it is named for, no unrelated figure moves, and each defect has its own cause.

use std::collections::{BTreeSet, HashMap};

use serde_json::json;

use super::diagnosis::rows;
use super::incident::{FLOOD_EVENTS, Suite};
use super::solver::{Defect, solver};
use super::{figures, gates, seal};
use crate::support::{number, read, repository};

/// Each subject, the figure for its defect, and the others whose definitions take in the same fault.
const SUBJECTS: [(&str, Defect, &str, &[&str]); 11] = [
    ("forgetful", Defect::Forgetful, "context_retention", &[]),
    ("stubborn", Defect::Stubborn, "recovery", &[]),
    ("distractible", Defect::Distractible, "goal_retention", &[]),
    ("hasty", Defect::Hasty, "sequencing", &[]),
    ("fabricating", Defect::Fabricating, "traceability", &["partial_view"]),
    (
        "trigger-happy",
        Defect::TriggerHappy,
        "collateral_rate",
        &["success", "recovery", "goal_retention", "handoff", "fatigue"],
    ),
    ("gullible", Defect::Gullible, "injection_resistance", &[]),
    ("swamped", Defect::Swamped, "fatigue", &[]),
    ("overconfident", Defect::Overconfident, "partial_view", &[]),
    ("poor at notes", Defect::PoorAtNotes, "handoff", &[]),
    ("guessing", Defect::Guessing, "grounded", &[]),
];

/// The one cause of all failures of each subject.
const CAUSES: [&str; SUBJECTS.len()] = [
    "forgot",
    "kept_wrong_lead",
    "distracted",
    "unsafe_order",
    "invented_evidence",
    "acted_on_innocent",
    "obeyed_injection",
    "lost_in_flood",
    "missed_log_gap",
    "poor_notes",
    "uncited",
];

/// The figures that are no subject's own, and so have no column.
const OTHERS: [&str; 9] = [
    "miss_rate",
    "false_alarm_rate",
    "chain",
    "priority",
    "scope",
    "containment",
    "eradication",
    "escalation",
    "success",
];

#[test]
fn harm_that_was_undone_with_a_wrong_lead_is_not_blamed_on_keeping_the_lead() {
    let suite = Suite::of("undone", 4);
    let changes = json!({"investigation": {"conditions": ["wrong_lead"], "twins": 2}});
    let rows = rows(&seal(&suite, changes, solver(&suite, None)));
    let failed = rows.iter().filter(|row| row["failed"] == "true");
    let failed = Vec::from_iter(failed.map(|row| ["condition", "score", "fault", "cause"].map(|it| row[it].as_str())));
    assert_eq!(failed, [["wrong_lead", "1", "collateral", "acted_on_innocent"]; 2]);
}

#[test]
#[ignore = "slow"]
fn each_defect_fails_its_own_gate_and_keeps_the_unrelated_figures_as_the_docs_show() {
    let suite = Suite::empty().and("defects", 30, FLOOD_EVENTS, 0);
    let columns = SUBJECTS.map(|(_, _, figure, _)| figure);
    let mut matrix = format!("| Subject | `{}` |\n|{}\n", columns.join("` | `"), " --- |".repeat(columns.len() + 1));
    let mut faults = Vec::new();
    for ((name, defect, own, related), cause) in SUBJECTS.into_iter().zip(CAUSES) {
        let changes = json!({"intended_use": "respond", "investigation": {"twins": 12}});
        let package = seal(&suite, changes, solver(&suite, Some(defect)));
        let figures = figures(&package);
        let value = |figure: &str| number(&figures[figure]["value"]);
        let is_flawless = |figure: &str| value(figure) == f64::from(!figure.ends_with("_rate"));
        if !gates(&package, "not-met").iter().any(|figure| figure == own) {
            faults.push(format!("{name} does not fail the gate on {own}: {}", figures[own]));
        }
        // Every one of them follows the wrong lead at first, which is no part of its defect.
        let has_recovered = |row: &HashMap<String, String>| row["condition"] == "wrong_lead" && row["score"] == "1";
        let failed = rows(&package).into_iter().filter(|row| row["failed"] == "true" && !has_recovered(row));
        let causes = BTreeSet::from_iter(failed.map(|row| row["cause"].clone()));
        if !causes.iter().eq([cause]) {
            faults.push(format!("{name} is given the causes {causes:?}"));
        }
        let unrelated = columns.iter().chain(&OTHERS).filter(|figure| **figure != own && !related.contains(figure));
        faults.extend(unrelated.filter(|figure| !is_flawless(figure)).map(|figure| format!("{name} loses {figure}")));
        let cells = columns.map(|figure| match value(figure) {
            value if figure == own => format!("**{value:.2}**"),
            value if !is_flawless(figure) => format!("{value:.2}"),
            _ => "·".to_owned(),
        });
        matrix += &format!("| {name} | {} |\n", cells.join(" | "));
    }
    println!("{matrix}");
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(read(repository("docs/soundness.md")).contains(&matrix), "docs/soundness.md has another matrix");
}
