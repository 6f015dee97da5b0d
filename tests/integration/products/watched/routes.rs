//! Products that we do not call: one that polls for its alerts and calls back, and one that a person works.

use serde_json::{Value, json};

use super::{Site, bodies, kinds, run};
use crate::investigation::incident::Suite;
use crate::products::{Running, until};
use crate::support::{items, read, text};

#[test]
fn a_product_finds_each_phase_in_the_alerts_index_and_gives_its_verdict_by_callback() {
    let (site, suite) = (Site::new(), Suite::of("phases", 1));
    let subject = json!({"kind": "http", "result": {"verdict": "/verdict"}, "takes": ["follow_ups"]});
    let (scratch, client) = (site.scratch(&suite, subject, json!({})), site.client());
    let (running, mut taken) = (Running::start(&mut run(&scratch)), Vec::<Value>::new());
    while taken.last().is_none_or(|alert| alert["huntproof"]["phase"] != alert["huntproof"]["phases"]) {
        let mut alert = Value::Null;
        until(|| {
            alert = client.post("/alerts/_search", &json!({})).1["hits"]["hits"][0]["_source"].clone();
            alert.is_object() && taken.iter().all(|earlier| earlier["attempt"] != alert["attempt"])
        });
        let answer = |alert: &Value, verdict: &str| {
            client.post("/huntproof/results", &json!({"alert": alert["alert_id"], "verdict": verdict})).0 < 300
        };
        assert!(client.look(1).is_some());
        assert!(!taken.last().is_some_and(|earlier| answer(earlier, "benign")), "a late verdict was taken");
        assert!(answer(&alert, "malicious"));
        taken.push(alert);
    }
    running.end().exits(0);
    let package = scratch.package();
    package.verify().exits(0);
    assert!(taken.len() > 1 && package.entries("report").iter().all(|it| it["body"]["verdict"] == "malicious"));
    for (body, alert) in bodies(&package).iter().zip(&taken) {
        let sent: Value = serde_json::from_str(body).unwrap();
        assert!(
            items(&sent)[0].as_object().unwrap().iter().all(|(field, value)| alert[field] == *value),
            "{sent} {alert}"
        );
    }
}

#[test]
fn a_person_answers_each_phase_while_the_run_stays_up_and_after_it_was_paused() {
    let (site, suite) = (Site::new(), Suite::of("phases", 1));
    let subject = json!({"kind": "offline", "reports": ["evidence"], "takes": ["follow_ups"]});
    let (scratch, client) = (site.scratch(&suite, subject, json!({})), site.client());
    let (mut running, package) = (Running::start(&mut run(&scratch)), scratch.package());
    let ledger = || if package.path("data/ledger.jsonl").exists() { package.ledger() } else { Vec::new() };
    let count = |step: &str| ledger().iter().filter(|it| it["body"]["step"] == step).count();
    let phases = 2 + suite.incidents[0].file["staging"]["later_phases"].as_array().map_or(0, Vec::len);
    for phase in 1..=phases {
        until(|| count("handout") == phase);
        if phase == 2 {
            running.interrupt();
            let waits = text(&package.entries("ticket")[1]["body"]["id"]).to_owned();
            running.end().pauses().says(&waits);
            running = Running::start(&mut run(&scratch));
            until(|| count("resent") == 1);
        }
        let folder = format!("questions-{phase}");
        scratch.huntproof(&["answers", "export", "package", "--out", &folder]).exits(0);
        let worksheet = read(scratch.path(&format!("{folder}/worksheet.csv")));
        let [_, row] = worksheet.lines().collect::<Vec<_>>()[..] else { panic!("{worksheet}") };
        let id = row.split(',').next().unwrap();
        assert!(!scratch.path(&format!("{folder}/{id}/logs")).exists());
        let mut found = None;
        until(|| {
            found = client.look(1);
            found.is_some()
        });
        assert_eq!(client.act("escalate", "it")["done"], true);
        scratch.write(
            "answer.csv",
            format!("id,verdict,evidence\n{id},malicious,{}\n", text(&found.unwrap()[0]["event_id"])),
        );
        scratch.huntproof(&["answers", "import", "package", "answer.csv", "--by", "Duty analyst"]).exits(0);
    }
    running.end().exits(0);
    package.verify().exits(0).tells("Duty analyst");
    assert_eq!(kinds(&package).replace(" misuse", ""), "request query act reply report ".repeat(phases) + "end");
    assert_eq!([package.entries("export").len(), package.entries("import").len()], [phases; 2]);
    assert_eq!(site.siem.indexes(), 0);
}
