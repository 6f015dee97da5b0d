//! A gateway's settings that cannot work are refused before anything listens.

use serde_json::json;

use super::{alerts, plan_for};
use crate::support::plans::merged;
use crate::support::scratch::{Ended, Scratch};

#[test]
fn each_mistake_in_a_gateway_is_named_with_its_line_and_no_login_is_shown() {
    let (stage, gateway) =
        (json!({"preset": "opensearch", "url": "http://127.0.0.1:9"}), json!({"logins_env": "LOGINS"}));
    let with = |changes| json!({"kind": "offline", "stage": stage, "gateway": merged(gateway.clone(), changes)});
    let splunk = json!({"preset": "splunk", "url": "http://127.0.0.1:9"});
    let scratch = Scratch::with_plan(&plan_for(with(json!({})), json!({})), &alerts(1));
    let try_with =
        |command: &str, logins: &str| Ended::of(scratch.command(&[command, "plan.yaml"]).env("LOGINS", logins));
    try_with("check", "ann:hidden").exits(0);
    try_with("gateway", "").exits(2).names("logins_env");
    try_with("gateway", "ann:hidden\nhidden").exits(2).says("line 2").never_says("hidden");
    for (subject, key, facts) in [
        (json!({"kind": "offline", "gateway": gateway}), "gateway", "`stage` opensearch"),
        (json!({"kind": "offline", "stage": stage}), "stage", "`gateway`"),
        (
            json!({"kind": "http", "result": {"verdict": "/v"}, "stage": splunk, "gateway": gateway}),
            "gateway",
            "`submit`",
        ),
        (with(json!({"listen": "127.0.0.1:9"})), "listen", "port"),
        (with(json!({"listen": "localhost"})), "listen", "127.0.0.1:9201"),
        (with(json!({"logins_env": "ann:hidden"})), "logins_env", "variable"),
        (with(json!({"quiet_seconds": -1})), "quiet_seconds", "600"),
    ] {
        scratch.write_plan(&plan_for(subject, json!({})));
        try_with("check", "ann:hidden").exits(2).at_key(&scratch, key).names(facts).never_says("hidden");
    }
    scratch.write_plan(&plan_for(json!({"kind": "offline"}), json!({})));
    try_with("gateway", "ann:hidden").exits(2).at_key(&scratch, "subject").names("`gateway`");
}
