//! Verdicts that were written into the logs afterwards.

use serde_json::{Value, json};

use super::events;
use crate::support::scratch::Scratch;
use crate::support::{items, text};

#[test]
fn a_later_verdict_is_left_out_wherever_it_is_and_whatever_it_says() {
    let risk =
        json!({"user": "a", "riskState": "confirmedCompromised", "riskDetail": "adminConfirmedSigninCompromised"});
    let rest = json!({"user": "a"});
    let forms = [
        (risk.clone(), rest.clone()),
        (json!({"user": "a", "RiskState": "none", "risk_detail": "none"}), rest.clone()),
        (json!({"properties": risk}), json!({"properties": rest})),
        (json!({"seen": [risk], "n": 1}), json!({"seen": [rest], "n": 1})),
        (json!({"_raw": risk.to_string()}), json!({"_raw": rest.to_string()})),
        (json!({"azure.signinlogs.properties.risk_state": "dismissed", "user": "a"}), rest.clone()),
        (json!({"classification": "truePositive", "determination": "malware", "user": "a"}), rest.clone()),
        (json!({"tags": ["x", "False Positive"], "kibana.alert.workflow_reason": "other", "user": "a"}), rest),
        (json!({"riskState": "atRisk"}), json!({})),
        (json!({"riskState": "atRisk", "status": 0}), json!({"status": 0})),
        (
            json!({"title": "a", "status": "Resolved", "determination": null, "assignedTo": "b", "comments": ["c"], "resolvedTime": "d"}),
            json!({"title": "a"}),
        ),
        (json!({"alert.determination": "x", "alert.status": "New", "http.status": 200}), json!({"http.status": 200})),
    ];
    let detected = json!({"classification": "Attempted Recon", "riskLevelDuringSignIn": "high"});
    let (written, expected): (Vec<Value>, Vec<Value>) = forms.into_iter().chain([(detected.clone(), detected)]).unzip();
    assert_eq!(events("a.json", json!(written).to_string(), &[]), expected);
    assert_eq!(events("a.csv", "User,Risk state\na,Confirmed safe\n", &[]), [json!({"User": "a"})]);
}

#[test]
fn the_import_names_what_it_left_out_and_lint_what_stayed() {
    let scratch = Scratch::empty();
    let event = json!({"riskState": "confirmedSafe", "riskDetail": "none", "note": "Closed as a false positive."});
    scratch.write("a.json", event.to_string());
    scratch.import_logs("a.json", "cases", &["--keep", "riskdetail"]).exits(0).tells("`riskState` a.json:1 --keep");
    let linted = scratch.huntproof(&["suite", "lint", "cases", "--json"]).exits(0).json();
    let [field, words] = items(&linted["findings"]) else { panic!("{linted}") };
    assert!(text(&field["finding"]["cause"]).contains("`riskDetail`"), "{field}");
    assert!(text(&words["finding"]["cause"]).contains("false positive"), "{words}");
}
