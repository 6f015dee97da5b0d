//! A watched product before Splunk. `.ci/splunk` does it with Splunk's SDK, and a mock that runs the searches.

use std::collections::BTreeMap;
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::{plan_for, run};
use crate::support::mock::{Chat, Mock, Response};
use crate::support::scratch::{Ended, Scratch};
use crate::support::{files_holding, text};

const ADMIN: &str = "admin-pass-0123456789";

fn form(call: &Chat, name: &str) -> Option<String> {
    url::form_urlencoded::parse(call.raw.as_bytes()).find(|(given, _)| given == name).map(|(_, value)| value.into())
}

/// Every search finds the events whose set the last filter names, or all while `ignores_filters` is set.
pub(super) fn splunk(ignores_filters: Arc<AtomicBool>) -> Mock {
    let state = Mutex::new((Vec::<Value>::new(), String::new()));
    Mock::serve(move |call| {
        let (events, filter) = &mut *state.lock();
        form(call, "srchFilter").into_iter().for_each(|new| *filter = new);
        let ours = |event: &Value, end: &str| {
            let mut fields = event["fields"].as_object().unwrap().iter();
            fields
                .find(|(name, _)| name.ends_with(end))
                .map(|(name, value)| (name.clone(), text(value).to_owned()))
                .unwrap()
        };
        let found =
            events.iter().filter(|it| ignores_filters.load(Ordering::SeqCst) || filter.contains(&ours(it, "_set").1));
        let body = match form(call, "search") {
            Some(search) if search.contains("as stored") => {
                let mut sets = BTreeMap::new();
                found.for_each(|event| *sets.entry(ours(event, "_set")).or_insert(0) += 1);
                let row = |((name, set), count): ((String, String), u32)| {
                    let count = count.to_string();
                    json!({name: set, "stored": count, "events": count})
                };
                json!({"results": Value::from_iter(sets.into_iter().map(row))})
            }
            Some(_) if form(call, "exec_mode").unwrap() == "normal" => json!({"sid": "1700000000.1"}),
            Some(_) => {
                let row =
                    |event: &Value| json!({"host": event["host"], "_event": event["fields"]["event_id"], "_cd": "1:2"});
                json!({"results": Value::from_iter(found.map(row))})
            }
            None if call.path.starts_with("/services/collector") => {
                events.extend(call.raw.lines().map(|line| serde_json::from_str(line).unwrap()));
                json!({"code": 0})
            }
            None => json!({"entry": [{"content": {"isDone": true, "normalizedSearch": filter, "scanCount": 99}}]}),
        };
        Response::json(200, body)
    })
}

pub(super) fn ask(gateway: &str, path: &str, search: Option<&str>) -> (u16, Value) {
    let agent: ureq::Agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
    let url = format!("http://product:a-long-password-1@{gateway}/services/search/jobs{path}?output_mode=json");
    let sent = match search {
        Some(search) => agent.post(url).send_form([("search", search)]),
        None => agent.get(url).call(),
    };
    let mut response = sent.unwrap();
    (response.status().as_u16(), serde_json::from_str(&response.body_mut().read_to_string().unwrap()).unwrap())
}

#[test]
fn a_lane_is_a_user_whose_filter_is_proved_first_and_whose_jobs_end_with_its_attempt() {
    let ignores_filters = Arc::new(AtomicBool::new(true));
    let splunk = splunk(ignores_filters.clone());
    let gateway = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let (address, seen) = (gateway.clone(), Arc::new(Mutex::new(Vec::<[(u16, Value); 4]>::new())));
    let (answers, job) = (seen.clone(), Mutex::new("none".to_owned()));
    let product = Mock::serve(move |_| {
        let status = |job: &str| ask(&address, &format!("/{job}"), None);
        let earlier = status(&job.lock());
        *job.lock() = text(&ask(&address, "", Some("search *")).1["sid"]).to_owned();
        let [rows, refused] = ["search index=*", "search * | delete"].map(|spl| ask(&address, "/export", Some(spl)));
        answers.lock().push([earlier, status(&job.lock()), rows, refused]);
        Response::json(200, json!({"verdict": "malicious"}))
    });
    let subject = json!({
        "kind": "http", "timeout_seconds": 3, "result": {"verdict": "/verdict"},
        "submit": {"url": product.origin(), "body": r#"{"alert": {{ alert }}}"#},
        "gateway": {"listen": gateway, "logins_env": "LOGINS", "quiet_seconds": 0},
        "stage": {
            "preset": "splunk", "url": splunk.origin(), "index": "trial",
            "management": {"url": splunk.origin(), "api_key_env": "ADMIN"},
        },
    });
    let case = json!({
        "format": 1, "id": "attack", "kind": "investigation", "alert": {"title": "Odd", "host": "ws-12"},
        "logs": [{"table": "sysmon", "path": "logs/a.jsonl"}], "key": {"verdict": "malicious"},
    });
    let scratch = Scratch::with_plan(&plan_for(subject, json!({"trials": 2})), &[case]);
    scratch.write("cases/logs/a.jsonl", r#"{"timestamp": "2020-03-04T05:06:07Z", "Computer": "ws-12"}"#);
    let logins = [("LOGINS", "product:a-long-password-1".to_owned()), ("ADMIN", format!("admin:{ADMIN}"))];
    let attempt = || Ended::of(run(&scratch).envs(logins.clone()));

    // The first attempt's events are all that the index has, so only the second can show that no filter holds.
    attempt().exits(4).says("search filter");
    assert_eq!(product.calls(), 1);
    ignores_filters.store(false, Ordering::SeqCst);
    attempt().exits(0);

    assert_eq!(seen.lock().len(), 2);
    for [earlier, status, rows, refused] in seen.lock().iter() {
        assert_eq!((earlier.0, refused.0, &refused.1["messages"][0]["type"]), (404, 403, &json!("ERROR")));
        let content = &status.1["entry"][0]["content"];
        assert!(content["isDone"] == true && content["normalizedSearch"].is_null() && content["scanCount"] != 99);
        assert_eq!(rows.1["result"], json!({"host": "ws-12"}));
    }
    let (package, calls) = (scratch.package(), splunk.chats());
    let showing = package.entries("query").into_iter().filter(|query| query["body"]["shown"] != json!([]));
    assert_eq!((showing.count(), package.entries("misuse").len()), (2, 2));
    package.verify().exits(0);

    let searches = Vec::from_iter(calls.iter().filter(|call| form(call, "search").is_some()));
    let role = calls.iter().find(|call| form(call, "srchIndexesAllowed").is_some()).unwrap();
    assert!(searches.iter().all(|call| call.authorization != role.authorization && !call.raw.contains("delete")));
    let granted = ["srchIndexesAllowed", "capabilities"].map(|name| form(role, name).unwrap());
    assert_eq!(granted, ["trial", "search"]);
    let last = &calls.last().unwrap().head[0];
    assert!(last.starts_with(&format!("DELETE /services/authorization/roles/{}", form(role, "name").unwrap())));
    let passwords = calls.iter().filter_map(|call| form(call, "password")).chain([ADMIN.to_owned()]);
    passwords.for_each(|password| assert_eq!(files_holding(scratch.root(), &password), [""; 0]));
}
