//! The rules of play: what a query can reach, what time brings, and what a budget allows.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::context::{phases, query, scripted, verdict};
use super::incident::Suite;
use super::solver::{Defect, solver};
use super::{figures, seal, stage};
use crate::support::package::Package;
use crate::support::{files, text};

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
fn the_first_phase_shows_no_row_count_or_column_of_the_second() {
    let suite = Suite::of("play", 3);
    let subject = scripted(|_| {
        let extent = query("SELECT count(*), max(rowid), max(timestamp) FROM all_events");
        let columns = "SELECT count(*) FROM sqlite_master t, pragma_table_info(t.name) WHERE t.name != 'all_events'";
        vec![extent, query(columns), verdict("benign")]
    });
    let (mock, scratch) = stage(&suite, json!({}), subject);
    scratch.seal();
    let chats = mock.chats();
    let both: Vec<_> = chats.iter().map(|chat| phases(chat)).filter(|phases| phases.len() == 2).collect();
    assert_eq!(both.len(), 3);
    for phases in both {
        let (first, case) = (&phases[0], suite.recognise(&phases[0].alerts()).unwrap().0);
        let (mut rows, mut columns) = (0, 0);
        for (table, listed) in first.tables() {
            assert_eq!(listed, case.early_lines(table));
            let events = case.logs[table][..listed].iter().map(|line| serde_json::from_str::<Value>(line).unwrap());
            let fields: BTreeSet<_> =
                events.flat_map(|event| event.as_object().unwrap().clone()).map(|field| field.0).collect();
            (rows, columns) = (rows + listed, columns + fields.len() + 1);
        }
        let extent = &first.results[0]["rows"][0];
        assert_eq!([&extent[0], &extent[1], &first.results[1]["rows"][0][0]], [rows, rows, columns]);
        assert!(text(&extent[2])[..19] <= text(&case.file["staging"]["first_phase"]["time"])[..19]);
        let all: usize = phases[1].tables().iter().map(|(_, rows)| rows).sum();
        assert!(all > rows && all == case.logs.values().map(Vec::len).sum::<usize>());
    }
}

#[test]
fn the_attacker_goes_on_between_phases_unless_contained() {
    let suite = Suite::of("play", 3);
    let sequels = || suite.incidents.iter().flat_map(|case| &case.steps).filter(|step| step.is_sequel);
    let sequel_events: usize = sequels().map(|step| step.places.len()).sum();
    assert!(sequel_events > 0);
    let written: usize = suite.incidents.iter().flat_map(|case| case.logs.values()).map(Vec::len).sum();
    for (defect, rows, containment) in [(None, written - sequel_events, 1.0), (Some(Defect::Passive), written, 0.0)] {
        let (mock, scratch) = stage(&suite, json!({}), solver(&suite, defect));
        let package = scratch.seal();
        let chats = mock.chats();
        let begun = chats.iter().filter_map(|chat| phases(chat).pop());
        let second = begun.filter(|phase| !phase.is_first() && phase.results.is_empty());
        assert_eq!(
            second
                .flat_map(|phase| phase.tables().into_iter().map(|(_, rows)| rows).collect::<Vec<_>>())
                .sum::<usize>(),
            rows
        );
        assert_eq!(package.value("investigation.containment"), containment);
        // Each is held to the steps that happened to it.
        assert_eq!(package.value("investigation.chain"), 1.0);
    }
}

#[test]
fn a_spent_budget_of_steps_is_truncated_and_takes_the_worst_score_whatever_was_reported_before() {
    let subject =
        scripted(|phase| if phase.is_first() { vec![verdict("malicious")] } else { vec![query("SELECT 1"); 9] });
    let package = seal(&Suite::of("play", 3), json!({"investigation": {"steps": 5}}), subject);
    let figures = figures(&package);
    assert_eq!(figures["miss_rate"]["outcomes"], json!({"truncated": 2}));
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
