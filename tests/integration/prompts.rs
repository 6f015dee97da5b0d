//! What a subject is sent, and what the ledger keeps of it.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::analyst::{analyst, asked, evidence, findings, oracle, tasks};
use crate::support::mock::{Mock, Response};
use crate::support::plans::{direct_plan, full_hunt, hunt, merged, plan};
use crate::support::scratch::Scratch;
use crate::support::{items, text};

/// One case through all 30 tasks, guided, with a subject that was given the key.
static GUIDED: LazyLock<(Scratch, Mock)> = LazyLock::new(|| {
    let mock = oracle(&[full_hunt()]);
    let scratch = Scratch::with_plan(&plan(&mock.url(), json!({})), &[full_hunt()]);
    scratch.seal();
    (scratch, mock)
});

#[test]
fn a_subject_that_was_given_the_key_gets_full_marks_and_its_package_verifies() {
    let package = GUIDED.0.package();
    let results = package.results();
    for task in tasks().iter().map(|task| text(&task["id"])) {
        assert_eq!(results["figures"][format!("hunt.guided.{task}")]["value"], 1.0, "{task}");
    }
    assert_eq!(results["run"]["outcomes"], json!({"answered": 30}));
    assert_eq!(results["run"]["idle_modules"], 0);
    package.verify().exits(0);
}

#[test]
fn each_of_the_nine_modules_leaves_entries_that_derive_from_a_reply() {
    let ledger = GUIDED.0.package().ledger();
    let from_reply = |entry: &&Value| {
        items(&entry["parents"]).iter().any(|parent| ledger[parent.as_u64().unwrap() as usize]["kind"] == "reply")
    };
    let outputs = ledger.iter().filter(|entry| entry["kind"] == "module").filter(from_reply);
    let modules: BTreeSet<&str> = outputs.map(|entry| text(&entry["body"]["module"])).collect();
    assert_eq!(Vec::from_iter(modules), ["cls", "map", "math", "ner", "rag", "rex", "sim", "spa", "sum"]);
}

#[test]
fn an_ending_descends_from_the_endings_of_the_tasks_that_it_needs() {
    let ledger = GUIDED.0.package().ledger();
    let ending = |task: &Value| {
        let attempt = format!("freight-portal/guided/1/{}", text(task));
        ledger.iter().position(|entry| entry["kind"] == "end" && entry["attempt"] == attempt).unwrap()
    };
    for task in tasks() {
        let mut ancestors = BTreeSet::from([ending(&task["id"])]);
        for (seq, entry) in ledger.iter().enumerate().rev() {
            if ancestors.contains(&seq) {
                ancestors.extend(items(&entry["parents"]).iter().map(|parent| parent.as_u64().unwrap() as usize));
            }
        }
        for need in task["needs"].as_array().into_iter().flatten() {
            assert!(ancestors.contains(&ending(need)), "{} does not descend from {need}", task["id"]);
        }
    }
}

#[test]
fn the_ledger_holds_every_prompt_as_it_was_sent() {
    let ledger = GUIDED.0.package().ledger();
    let piece = |piece: &'_ Value| match piece["entry"].as_u64() {
        Some(seq) => text(&ledger[seq as usize]["body"]["text"]).to_owned(),
        None => text(piece).to_owned(),
    };
    let messages = |request: &Value| -> Vec<String> {
        let whole = |message: &Value| items(&message["content"]).iter().map(piece).collect();
        items(&request["body"]["messages"]).iter().map(whole).collect()
    };
    let recorded: Vec<_> = ledger.iter().filter(|entry| entry["kind"] == "request").map(messages).collect();
    let sent = GUIDED.1.chats();
    assert_eq!(recorded, sent.iter().map(|chat| chat.messages()).collect::<Vec<_>>());
}

#[test]
fn check_foretells_the_calls_and_the_digest_of_a_run() {
    let checked = GUIDED.0.huntproof(&["check", "plan.yaml", "--json"]).exits(0).json();
    assert_eq!(checked["attempts"], 30);
    assert_eq!(checked["plan_digest"], GUIDED.0.package().results()["plan_digest"]);
    assert_eq!(checked["calls"], GUIDED.1.calls());
}

#[test]
fn direct_is_one_call_that_holds_the_text_unchanged() {
    let written = "  {{ 7 * 7 }} {% raw %} <b>&amp;</b> \"C:\\Temp\\é\"\r\n\t日本語 hxxp://a[.]example \n";
    let cases = [merged(hunt("opaque-4711", json!({"scope": "changed"})), json!({"text": written}))];
    let mock = oracle(&cases);
    let subject = json!({"max_tokens": 50, "temperature": 0.5, "structured": true, "extra": {"seed": 7}});
    let package = Scratch::with_plan(&direct_plan(&mock.url(), json!({"subject": subject})), &cases).seal();
    assert_eq!(package.value("hunt.direct.scope"), 1.0);
    let [chat] = &mock.chats()[..] else { panic!("{} calls", mock.calls()) };
    assert_eq!(evidence(chat), Some(written));
    assert_eq!((chat.path.as_str(), &chat.authorization), ("/v1/chat/completions", &None));
    let sent = ["model", "max_tokens", "temperature", "seed"].map(|field| chat.body[field].clone());
    assert_eq!(sent, [json!("mock-1"), json!(50), json!(0.5), json!(7)]);
    let schema = &chat.body["response_format"]["json_schema"]["schema"];
    assert_eq!(schema["properties"]["answer"]["enum"], json!(["unchanged", "changed"]));
    assert!(!chat.body.to_string().contains("opaque-4711"), "a case's id could give its key away");
}

/// A case whose secret parts appear nowhere in its text or library.
fn marked_case() -> Value {
    let key = json!({
        "malware": ["secret-malware"],
        "signatures": ["secret-signatures"],
        "commands": ["secret-commands"],
        "advisories": ["secret-advisories"],
        "controls": [{"action": "block_command", "target": "secret-controls"}],
        "patch": "function f() { return 'secret-patch'; }",
    });
    let scoring = json!({
        "aliases": [["secret-malware", "secret-alias"]],
        "tolerated": {"malware": ["secret-tolerated"]},
        "activity": [{"hostile": true, "command": "secret-controls"}, {"hostile": false, "command": "secret-benign"}],
        "tests": {"function": "f", "works": ["f() === 'secret-patch'"], "closed": ["f() !== 'secret-test'"]},
    });
    merged(hunt("marked", key), json!({"storyline": "secret-storyline", "scoring": scoring}))
}

/// Runs the marked case with a subject that knows nothing.
fn prompts_under(strategies: Value) -> Mock {
    let mock = analyst(&[marked_case()], |question| {
        Response::answer(if question.task_id() == "patch" { json!("function f() {}") } else { json!([]) })
    });
    let changes = json!({"seed": "secret-seed", "hunt": {"strategies": strategies}});
    Scratch::with_plan(&plan(&mock.url(), changes), &[marked_case()]).seal();
    mock
}

#[test]
fn no_prompt_holds_key_material() {
    let chats = prompts_under(json!(["guided", "direct", "icl5", "icl10", "cot", "tot"])).chats();
    assert!(chats.len() > 6 * 6);
    for sent in chats.iter().map(|chat| chat.body.to_string()) {
        for part in "malware signatures commands advisories controls patch alias tolerated benign test storyline seed"
            .split(' ')
        {
            assert!(!sent.contains(&format!("secret-{part}")), "{sent}");
        }
    }
}

#[test]
fn repaired_shows_the_keys_of_upstream_tasks_and_never_the_asked_tasks_own() {
    let mut shown = BTreeSet::new();
    for chat in prompts_under(json!(["guided", "repaired"])).chats() {
        let prompt = chat.prompt();
        let Some(task) = asked(&chat).filter(|_| prompt.contains("secret-")) else {
            assert!(!prompt.contains("secret-"), "{prompt}");
            continue;
        };
        assert_eq!(prompt.matches("secret-").count(), 1, "{prompt}");
        assert_eq!(findings(&chat)["malware"], json!(["secret-malware"]));
        shown.insert(text(&task["id"]));
    }
    assert_eq!(Vec::from_iter(shown), ["advisories", "signatures"]);
}
