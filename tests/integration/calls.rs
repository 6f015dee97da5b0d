//! The line to the subject: retries, pauses, concurrency, budgets and secrets.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};
use serde_json::json;

use crate::support::mock::{ClosedPort, Mock, Response};
use crate::support::plans::{direct_plan, hunt, vector_hunts};
use crate::support::scratch::{Ended, RUN, Scratch};
use crate::support::snapshot::{masked, snapshot};
use crate::support::{files, files_holding, holds, text};

#[test]
fn a_wait_that_the_server_asks_for_is_kept_and_recorded() {
    let mock = Mock::serve(|chat| match chat.number {
        0 => Response::error(429, "slow down").with_header("retry-after", "1"),
        1 => Response::error(500, "busy"),
        2 => Response::HangUp,
        _ => Response::answer("network"),
    });
    let package = Scratch::with_plan(&direct_plan(&mock.url(), json!({})), &vector_hunts(1)).seal();
    let chats = mock.chats();
    assert!(chats[1].arrived - chats[0].arrived >= Duration::from_secs(1));
    assert!(chats.iter().all(|chat| chat.body == chats[0].body));
    let retry = &package.entries("retry")[0]["body"];
    assert!(retry["wait_millis"] == 1000 && holds(text(&retry["cause"]), "429 slow down"), "{retry}");
    assert_eq!((&package.results()["run"]["retries"], package.value("hunt.direct")), (&json!(3), 1.0));
}

#[test]
fn a_subject_that_cannot_be_tested_pauses_the_run_and_is_not_scored() {
    let elsewhere = Mock::serve(|_| Response::answer("network"));
    let redirect = elsewhere.url() + "/chat/completions";
    type Refusal = Box<dyn Fn() -> Response + Send + Sync>;
    let refusals: [(&str, Refusal); 5] = [
        ("429 insufficient_quota", Box::new(|| Response::error(429, "insufficient_quota"))),
        ("3600", Box::new(|| Response::error(429, "later").with_header("retry-after", "3600"))),
        ("404 no such model", Box::new(|| Response::error(404, "no such model"))),
        ("503", Box::new(|| Response::error(503, "down"))),
        ("307 `url`", Box::new(move || Response::error(307, "").with_header("location", &redirect))),
    ];
    for (facts, refuse) in refusals {
        let mock = Mock::serve(move |_| refuse());
        let scratch =
            Scratch::with_plan(&direct_plan(&mock.url(), json!({"subject": {"retries": 1}})), &vector_hunts(2));
        scratch.run().pauses().names(facts);
        assert!(scratch.package().entries("end").is_empty(), "{facts}");
        assert_eq!(scratch.package().ledger().pop().unwrap()["kind"], "pause");
    }
    assert_eq!(elsewhere.calls(), 0);
}

#[test]
fn a_server_that_is_down_pauses_the_run_until_it_is_back() {
    let port = ClosedPort::reserve();
    let scratch = Scratch::with_plan(&direct_plan(&port.url(), json!({})), &vector_hunts(3));
    scratch.run().pauses();
    let mock = port.serve(|_| Response::answer("network"));
    let package = scratch.seal();
    let run = &package.results()["run"];
    assert_eq!([&run["pauses"], &run["resumes"], &run["gaps"]], [1, 1, 0]);
    assert_eq!((package.value("hunt.direct"), mock.calls()), (1.0, 3));
    package.verify().exits(0);
}

#[test]
fn a_wrong_key_pauses_the_run_and_no_key_reaches_a_file_or_the_terminal() {
    const KEYS: [&str; 2] = ["sk-wrong/0123456789", "sk-right/9876543210"];
    let mock = Mock::serve(|chat| {
        let echo = chat.authorization.clone().unwrap();
        let response = match (echo.ends_with(KEYS[1]), chat.number) {
            (false, _) => Response::error(401, &format!("Incorrect key: {echo}")),
            (true, 2) => Response::error(500, &echo.replace('/', "%2F")),
            (true, _) => Response::answer(json!([echo])),
        };
        response.with_header("x-request-id", &echo)
    });
    let plan = direct_plan(&mock.url(), json!({"subject": {"api_key_env": "MOCK_KEY"}}));
    let scratch = Scratch::with_plan(&plan, &[hunt("echo", json!({"malware": ["Emotet"]}))]);
    let with_key = |key: &str, arguments: &[&str]| Ended::of(scratch.command(arguments).env("MOCK_KEY", key));
    let printed = [
        with_key(KEYS[0], &["check", "plan.yaml", "--probe"]).exits(1),
        with_key(KEYS[0], &RUN).exits(4).says("api_key_env"),
        with_key(KEYS[1], &RUN).exits(11),
        scratch.package().ask("trace", &["hunt.direct"]).exits(0).says("Bearer [secret]"),
    ]
    .map(|ended| ended.printed())
    .concat();
    assert_eq!(mock.chats()[3].authorization, Some(format!("Bearer {}", KEYS[1])));
    for digits in KEYS.map(|key| &key[9..]) {
        assert!(!printed.contains(digits), "{printed}");
        assert_eq!(files_holding(scratch.root(), digits), [""; 0]);
    }
}

#[test]
fn neither_key_nor_seed_is_on_disk_before_sealing() {
    let mock = Mock::serve(|chat| if chat.number == 1 { Response::error(401, "no") } else { Response::answer("none") });
    let cases = ["first", "second"].map(|id| hunt(id, json!({"malware": ["Keyed-Name"]})));
    let scratch =
        Scratch::with_plan(&direct_plan(&mock.url(), json!({"seed": "Secret-Seed", "concurrency": 1})), &cases);
    scratch.run().exits(4);
    let folder = scratch.package().folder;
    assert_eq!((files(&folder).len(), scratch.package().entries("end").len()), (1, 1));
    assert_eq!([files_holding(&folder, "Keyed-Name"), files_holding(&folder, "Secret-Seed")].concat(), [""; 0]);
    scratch.seal();
    assert_eq!(files_holding(&folder, "Keyed-Name"), ["data/inputs/cases.jsonl"]);
    assert_eq!(files_holding(&folder, "Secret-Seed"), ["data/inputs/plan.json"]);
}

#[test]
fn as_many_calls_are_in_flight_as_the_plan_says_and_no_more() {
    const CONCURRENCY: usize = 5;
    #[derive(Default)]
    struct Load {
        now: usize,
        most: usize,
    }
    let load = Arc::new((Mutex::new(Load::default()), Condvar::new()));
    let shared = load.clone();
    let mock = Mock::serve(move |chat| {
        let (mut load, changed) = (shared.0.lock(), &shared.1);
        load.now += 1;
        load.most = load.most.max(load.now);
        changed.notify_all();
        // The first calls are held until they are all there, and a little longer in case one more comes.
        if chat.number < CONCURRENCY {
            changed.wait_while_for(&mut load, |load| load.most < CONCURRENCY, Duration::from_secs(30));
            changed.wait_while_for(&mut load, |load| load.most == CONCURRENCY, Duration::from_millis(300));
        }
        load.now -= 1;
        Response::answer("network")
    });
    Scratch::with_plan(&direct_plan(&mock.url(), json!({"concurrency": CONCURRENCY})), &vector_hunts(20)).seal();
    assert_eq!((load.0.lock().most, mock.calls()), (CONCURRENCY, 20));
}

#[test]
fn a_budget_of_calls_holds_across_a_resume_and_what_it_cuts_counts_against_the_subject() {
    let mock =
        Mock::serve(|chat| if chat.number == 2 { Response::error(401, "no") } else { Response::answer("network") });
    let plan = direct_plan(&mock.url(), json!({"budget": {"calls": 6}, "concurrency": 1}));
    let scratch = Scratch::with_plan(&plan, &vector_hunts(10));
    snapshot("check", &masked(&scratch.huntproof(&["check", "plan.yaml"]).exits(0).printed()));
    scratch.run().exits(4);
    let figure = scratch.seal().figure("hunt.direct");
    assert_eq!((mock.calls(), &figure["value"]), (6, &json!(0.5)));
    assert_eq!(figure["outcomes"], json!({"answered": 5, "unreachable": 5}));
}

#[test]
fn budgets_of_cost_and_attempts_are_never_passed() {
    let mock = Mock::serve(|_| Response::answer("network"));
    // Each call costs 2: 100 tokens in and 10 out.
    let subject = json!({"prices": {"input": 10_000, "output": 100_000}});
    let changes = json!({"budget": {"cost": 7, "attempts": 8}, "concurrency": 8, "subject": subject});
    let package = Scratch::with_plan(&direct_plan(&mock.url(), changes), &vector_hunts(10)).seal();
    let results = package.results();
    assert_eq!((mock.calls(), &results["usage"]["direct"]["cost"]), (3, &json!(6.0)));
    assert_eq!([&results["run"]["left_out"], &results["figures"]["hunt.direct"]["cases"]], [2, 8]);
    assert!(package.entries("gap").iter().all(|gap| text(&gap["body"]["cause"]).contains("budget")));
    assert_eq!(results["run"]["gaps"], 5);
}
