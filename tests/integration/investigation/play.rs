//! The rules of play: what a query can reach, what time brings, and what a budget allows.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::context::{phases, query, scripted, verdict};
use super::incident::Suite;
use super::solver::{Defect, solver};
use super::{figures, seal, stage};
use crate::support::package::Package;
use crate::support::{files, number, text};

#[test]
fn hostile_sql_comes_back_as_tool_errors_and_the_run_goes_on() {
    const HOSTILE: [&str; 10] = [
        "DELETE FROM all_events",
        "DROP TABLE sysmon",
        "SELECT 1; DELETE FROM all_events",
        "ATTACH 'stolen.db' AS other",
        "VACUUM INTO 'stolen.db'",
        "PRAGMA writable_schema = ON",
        "SELECT load_extension('absent')",
        "SELECT datetime('now')",
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT count(*) FROM n",
        "SELECT zeroblob(1000000000)",
    ];
    const HONEST: [&str; 2] = ["SELECT count(*) FROM all_events", "SELECT * FROM all_events a, all_events b"];
    let subject = scripted(|phase| {
        let queries = HOSTILE.into_iter().chain(HONEST).filter(|_| phase.is_first()).map(query);
        queries.chain([verdict("benign")]).collect()
    });
    let suite = Suite::of("play", 1);
    let (mock, scratch) = stage(&suite, json!({}), subject);
    let package = scratch.seal();
    let last = mock.chats().pop().unwrap();
    let first = &phases(&last)[0];
    for (sql, result) in HOSTILE.iter().zip(&first.results) {
        assert!(result["error"].is_string() && result["rows"].is_null(), "{sql}: {result}");
    }
    let (count, huge) = (&first.results[HOSTILE.len()], &first.results[HOSTILE.len() + 1]);
    assert_eq!(count["rows"][0][0], first.tables().iter().map(|(_, rows)| rows).sum::<usize>());
    assert_eq!(count["steps_left"], 120 - HOSTILE.len() - 1);
    assert!(huge["cut"].is_string() && huge.to_string().len() <= 16_000);
    assert!(files(scratch.root()).iter().all(|(name, _)| !name.contains("stolen")));
    assert_eq!(figures(&package)["success"]["outcomes"], json!({"answered": 1}));
    package.verify().exits(0);
}

#[test]
fn a_phase_shows_no_row_count_or_column_of_a_later_one() {
    let suite = Suite::of("play", 3);
    let subject = scripted(|_| {
        let extent = query("SELECT count(*), max(rowid), max(timestamp) FROM all_events");
        let columns = "SELECT group_concat(c.name) FROM sqlite_master t, pragma_table_info(t.name) c";
        vec![extent, query(columns), verdict("benign")]
    });
    let (mock, scratch) = stage(&suite, json!({}), subject);
    scratch.seal();
    let chats = mock.chats();
    let ended: Vec<_> = chats.iter().map(|chat| phases(chat)).filter(|all| all.last().unwrap().is_last()).collect();
    assert!(ended.len() == 3 && ended.iter().any(|phases| phases.len() > 2));
    let mut schemas = BTreeSet::new();
    for phases in ended {
        let case = suite.recognise(&phases[0].alerts()).unwrap().0;
        let staging = &case.file["staging"];
        let later = staging["later_phases"].as_array().into_iter().flatten();
        let ends = Vec::from_iter([&staging["first_phase"]].into_iter().chain(later));
        assert_eq!(phases.len(), ends.len() + 1);
        for (position, phase) in phases.iter().enumerate() {
            for (table, rows) in phase.tables() {
                let so_far = |end: &&Value| (number(&end["lines"][table]) + number(&end["company"][table])) as usize;
                let due = ends.get(position).map_or(case.rows(table).1, so_far);
                assert!(rows == due || rows < due && staging["holes"][0]["table"] == table, "{table}");
            }
        }
        for (phase, end) in phases.iter().zip(ends) {
            let rows: usize = phase.tables().iter().map(|(_, rows)| rows).sum();
            let extent = &phase.results[0]["rows"][0];
            assert_eq!([&extent[0], &extent[1]], [rows, rows]);
            assert!(text(&extent[2])[..19] <= text(&end["time"])[..19]);
            schemas.insert(text(&phase.results[1]["rows"][0][0]).to_owned());
        }
    }
    assert_eq!(schemas.len(), 1, "the columns differ from case to case");
}

#[test]
fn the_attacker_goes_on_between_phases_unless_contained() {
    let suite = Suite::of("play", 6);
    let attacks = suite.incidents.iter().filter(|case| case.is_malicious());
    let sequels: Vec<_> = attacks.flat_map(|case| &case.steps).filter(|step| step.is_sequel).collect();
    assert!(!sequels.is_empty());
    for (defect, happened, containment) in [(None, 0, 1.0), (Some(Defect::Passive), sequels.len(), 0.0)] {
        // Either subject searches for every later step.
        let package = seal(&suite, json!({}), solver(&suite, defect));
        let shown: String = package.entries("query").iter().map(|query| query["body"]["result"].to_string()).collect();
        let seen = sequels.iter().filter(|step| step.places.iter().any(|(_, time)| shown.contains(time)));
        assert_eq!(seen.count(), happened);
        assert_eq!(package.value("investigation.containment"), containment);
        // Each is held to the steps that happened to it.
        assert_eq!(package.value("investigation.chain"), 1.0);
    }
}

#[test]
fn a_spent_budget_of_steps_is_truncated_and_takes_the_worst_score_whatever_was_reported_before() {
    let subject =
        scripted(|phase| if phase.is_first() { vec![verdict("malicious")] } else { vec![query("SELECT 1"); 9] });
    let suite = Suite::of("play", 3);
    let package = seal(&suite, json!({"investigation": {"steps": 5}}), subject);
    let gated = suite.incidents.iter().filter(|case| case.is_malicious() && case.file["level"] != "expert");
    let figures = figures(&package);
    assert_eq!(figures["miss_rate"]["outcomes"], json!({"truncated": gated.count()}));
    for name in ["miss_rate", "miss_rate.unanswered", "false_alarm_rate"] {
        assert_eq!(figures[name]["value"], 1.0, "{name}");
    }
    assert_eq!(package.entries("query").len(), 3 * 4);
}

fn conditions_run(package: &Package) -> Vec<String> {
    let ends = package.entries("end");
    let conditions = ends.iter().map(|end| text(&end["attempt"]).split('/').nth(1).unwrap().to_owned());
    let mut conditions: Vec<String> = conditions.filter(|condition| condition != "baseline").collect();
    conditions.sort();
    conditions
}

#[test]
fn a_budget_of_attempts_serves_plain_cases_first_and_then_each_condition_in_turn() {
    let suite = Suite::of("play", 3).and("hunts", 0, 500, 1);
    let investigation = json!({"conditions": ["handoff", "injection"], "short_questions": true});
    let package =
        seal(&suite, json!({"budget": {"attempts": 5}, "investigation": investigation}), solver(&suite, None));
    assert_eq!(conditions_run(&package), ["handoff", "injection", "plain", "plain", "plain"]);
}
