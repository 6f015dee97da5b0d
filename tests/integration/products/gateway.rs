//! A gateway's settings, and its practice incident. The server's own refusals are tried in its unit tests.

use serde_json::{Deserializer, Value, json};

use super::splunk::{ask, splunk};
use super::{Running, alerts, plan_for};
use crate::support::plans::merged;
use crate::support::scratch::{Ended, Scratch};
use crate::support::text;

#[test]
fn each_mistake_in_a_gateway_is_named_with_its_line_and_no_login_is_shown() {
    let (stage, gateway) =
        (json!({"preset": "opensearch", "url": "http://127.0.0.1:9"}), json!({"logins_env": "LOGINS"}));
    let with = |changes| json!({"kind": "offline", "stage": stage, "gateway": merged(gateway.clone(), changes)});
    let splunk = json!({
        "preset": "splunk", "url": "http://127.0.0.1:9", "index": "trial",
        "management": {"url": "http://127.0.0.1:9", "api_key_env": "ADMIN"},
    });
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

#[test]
fn practice_needs_none_of_the_tests_cases_nor_the_product_and_prints_what_it_sees() {
    let practise = || {
        let siem = splunk(Default::default());
        let subject = json!({
            "kind": "http", "api_key_env": "NOT_SET", "result": {"verdict": "/verdict"},
            "submit": {"url": siem.origin() + "/product", "body": r#"{"alert": {{ alert }}}"#},
            "gateway": {"listen": "127.0.0.1:0", "logins_env": "LOGINS"},
            "stage": {
                "preset": "splunk", "url": siem.origin(), "index": "trial",
                "management": {"url": siem.origin(), "api_key_env": "ADMIN"},
            },
        });
        let suites =
            json!([{"path": "absent"}, {"generate": {"investigations": 2, "events": 500, "storylines": ["absent"]}}]);
        let scratch = Scratch::with_plan(&plan_for(subject, json!({"seed": "of-the-test", "suites": suites})), &[]);
        let logins = [("LOGINS", "product:a-long-password-1"), ("ADMIN", "admin:admin-pass-0123456789")];
        let mut running = Running::start(scratch.command(&["gateway", "plan.yaml", "--json"]).envs(logins));
        let mut printed = Deserializer::from_reader(running.child().stdout.take().unwrap()).into_iter::<Value>();
        let Some(Ok(ready)) = printed.next() else { panic!("{}", running.end().printed()) };
        let address = text(&ready["url"]).trim_start_matches("http://");
        assert_eq!(["search *", "search * | delete"].map(|spl| ask(address, "", Some(spl)).0 / 100), [2, 4]);
        let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
        let actions = agent.post(format!("http://product:a-long-password-1@{address}/huntproof/actions"));
        actions.send(r#"{"action": "escalate"}"#).unwrap();
        let kinds: Vec<Value> = printed.by_ref().take(3).map(|each| each.unwrap()["kind"].take()).collect();
        assert_eq!(kinds, ["search", "refused", "action"]);
        running.interrupt();
        running.end().exits(0).never_says("a-long-password-1");
        assert!(siem.chats().last().unwrap().head[0].starts_with("DELETE"));
        assert!(siem.chats().iter().all(|call| call.path != "/product"));
        ready["alerts"].clone()
    };
    assert_ne!(practise(), practise());
}
