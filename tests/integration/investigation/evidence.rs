//! An investigation's ledger: it survives a stop, resists forgery, and leads from an action to its rows.

use std::process::Stdio;
use std::sync::{LazyLock, mpsc};
use std::time::Duration;

use serde_json::{Value, json};

use super::incident::Suite;
use super::search::time_in;
use super::solver::solver;
use super::{figures, seal, stage};
use crate::support::forge::{Forgery, LEDGER};
use crate::support::mock::Response;
use crate::support::package::Package;
use crate::support::scratch::RUN;
use crate::support::{items, text};

static SUITE: LazyLock<Suite> = LazyLock::new(|| Suite::of("play", 3));
static SEALED: LazyLock<Package> = LazyLock::new(|| seal(&SUITE, changes(), solver(&SUITE, None)));

fn changes() -> Value {
    json!({"concurrency": 1, "investigation": {"conditions": ["expiring_logs", "handoff"], "twins": 1}})
}

#[test]
fn an_investigation_that_is_paused_and_killed_resumes_to_the_same_figures() {
    // The calls at which it stops: within a first phase, within a second, and in the twins.
    const PAUSE: usize = 1;
    const KILLS: [usize; 3] = [4, 16, 22];
    let (solver, (sender, stalled)) = (solver(&SUITE, None), mpsc::channel());
    let (mock, scratch) = stage(&SUITE, changes(), move |chat| match chat.number {
        PAUSE => Response::error(401, "no"),
        number if KILLS.contains(&number) => sender.send(()).map(|()| Response::Stall).unwrap(),
        _ => solver(chat),
    });
    scratch.run().exits(4);
    for _ in KILLS {
        let mut run = scratch.command(&RUN).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let arrival = stalled.recv_timeout(Duration::from_secs(120));
        run.kill().unwrap();
        run.wait().unwrap();
        arrival.unwrap();
    }
    let package = scratch.seal();
    assert_eq!(figures(&package), figures(&SEALED));
    assert_eq!(package.value("investigation.success"), 1.0);
    assert_eq!(mock.calls(), SEALED.entries("reply").len() + 1 + KILLS.len());
    package.verify().exits(0);
}

#[test]
fn an_act_or_report_that_the_signer_forged_fails_verification() {
    Forgery::of(&SEALED.scratch).reseal().verify().exits(0);
    for (kind, field, forged) in [("act", "target", "another-host"), ("report", "verdict", "inconclusive")] {
        let (forgery, seq) = (Forgery::of(&SEALED.scratch), SEALED.entries(kind)[0]["seq"].as_u64().unwrap());
        forgery.edit_entries(|entries| entries[seq as usize]["body"][field] = forged.into()).rechain().reseal();
        forgery
            .checks()
            .fails("results", &format!("{LEDGER}:{}", seq + 1), "")
            .passes("package signature")
            .passes("chain");
    }
}

#[test]
fn trace_leads_from_an_action_to_the_rows_that_were_cited_for_it() {
    let (ledger, act) = (SEALED.ledger(), SEALED.entries("act").remove(0));
    let (seq, evidence) = (act["seq"].to_string(), items(&act["body"]["evidence"]));
    let traced = SEALED.ask("trace", &[&seq, "--json"]).exits(0).json();
    let cited = items(&traced["cited"]);
    assert!(!evidence.is_empty() && cited.iter().map(|row| &row["event_id"]).eq(evidence));
    for cited in cited {
        let query = &ledger[cited["entry"].as_u64().unwrap() as usize];
        assert!(query["attempt"] == act["attempt"] && items(&act["parents"]).contains(&query["seq"]));
        let shown = items(&query["body"]["result"]["rows"]).iter().find(|row| row[0] == cited["event_id"]).unwrap();
        let [id, table, start] = [0, 1, 2].map(|cell| text(&shown[cell]));
        assert!([id, table, time_in(start)].iter().all(|cell| cited["row"].to_string().contains(cell)), "{cited}");
    }
    SEALED.ask("trace", &[&seq]).exits(0).tells(&format!("{} {}", text(&evidence[0]), cited[0]["entry"]));
}
