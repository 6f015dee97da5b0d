//! What a plan or an agent holds of credentials and of this machine's paths reaches no package, register or terminal.

use serde_json::{Value, json};

use super::command::agent;
use super::{alerts, plan_for, run};
use crate::support::mock::{Mock, Response};
use crate::support::plans::{hunt, vector_hunts};
use crate::support::scratch::{Ended, Scratch};
use crate::support::{files_holding, read, repository, text};

/// Runs into a register, and gives the stored plan.
#[track_caller]
fn sealed_without(scratch: &Scratch, variables: &[(&str, &str)], secrets: &[&str]) -> Value {
    let mut ended = Ended::of(run(scratch).args(["--register", "register"]).envs(variables.iter().copied())).exits(0);
    for secret in secrets {
        ended = ended.never_says(secret);
        for folder in ["package", "register"] {
            assert_eq!(files_holding(&scratch.path(folder), secret), [""; 0], "{secret}");
        }
    }
    scratch.package().verify().exits(0);
    serde_json::from_str(&read(scratch.path("package/data/inputs/plan.json"))).unwrap()
}

#[test]
fn a_command_gets_its_credentials_and_the_package_keeps_only_what_is_harmless() {
    let body = r#"echo "$OPENAI_API_KEY $INNER $*" >got; [ -e tried ] || { : >tried; cat got >&2; exit 1; }
        say "\"answer\": \"network\", \"note\": \"$OPENAI_API_KEY $INNER $2\"""#;
    let script = "export INNER=tr0ub4dor-3; exec sh agent.sh --api-key open-sesame -c swordfish -p c3dvcmQ= --dsn=db://me:pa55-word@db.example \
        -H 'X-Id: q8Zk2LmP0vXc7RtY' marmalade --model small-1 --top 5";
    let command = json!(["env", "OPENAI_API_KEY=sk-one-0123", "sh", "-c", script]);
    let scratch = agent(body, json!({"subject": {"command": command}}), &vector_hunts(1));
    let secrets = [
        "sk-one-0123",
        "tr0ub4dor",
        "open-sesame",
        "swordfish",
        "c3dvcmQ",
        "pa55-word",
        "q8Zk2LmP0vXc7RtY",
        "marmalade",
    ];
    let stored = sealed_without(&scratch, &[], &secrets)["subject"]["command"].to_string();
    assert!(secrets.iter().all(|secret| read(scratch.path("got")).contains(secret)));
    assert!(
        ["OPENAI_API_KEY=", "sh agent.sh --api-key", "--model small-1 --top 5"].iter().all(|it| stored.contains(it))
    );
    assert_eq!(scratch.package().value("hunt.direct"), 1.0);

    let digest_with = |from: &str, to: &str| {
        scratch.write("other.yaml", read(scratch.path("plan.yaml")).replace(from, to));
        scratch.huntproof(&["check", "other.yaml", "--json"]).json()["plan_digest"].clone()
    };
    let digest = &scratch.package().results()["plan_digest"];
    assert_eq!(&digest_with("sk-one-0123", "sk-two-4567"), digest);
    assert_ne!(&digest_with("marmalade", "honey"), digest);
}

#[test]
fn an_address_is_sent_whole_and_stored_without_its_login_its_tokens_or_their_echo() {
    let product = Mock::serve(|call| match call.number {
        0 => Response::error(500, &format!("no {} for {:?}", call.path, call.authorization)),
        _ => Response::json(200, json!({"verdict": "malicious", "self": call.path.split('&').next()})),
    });
    let url = product.origin().replace("//", "//me:pa55-word@")
        + "/hooks/Zx81kQ0pLm27VbN4?private_token=glpat-abcdef&k=swordfish&api-version=2025-01-01&of={{ attempt }}";
    let submit = json!({"url": url, "body": r#"{"tenant": "u7Hs92KdLq0Pw3Zr", "alert": {{ alert }}}"#});
    let subject = json!({"kind": "http", "submit": submit, "result": {"verdict": "/verdict"}, "headers": {"X-Shop": "marmalade"}});
    let changes = json!({"ssp": "https://docs.example/ssp.json?sig=c2lnbmVk&page=two"});
    let scratch = Scratch::with_plan(&plan_for(subject, changes), &alerts(1));
    let login = "bWU6cGE1NS13b3Jk";
    let secrets = [
        "pa55-word",
        login,
        "Zx81kQ0pLm27VbN4",
        "glpat-abcdef",
        "swordfish",
        "u7Hs92KdLq0Pw3Zr",
        "marmalade",
        "c2lnbmVk",
    ];
    let stored = sealed_without(&scratch, &[], &secrets);
    assert!(text(&stored["subject"]["submit"]["url"]).ends_with("&api-version=2025-01-01&of={{ attempt }}"));
    assert!(text(&stored["ssp"]).ends_with("&page=two"));
    let call = &product.chats()[1];
    assert!(call.path.contains("Zx81kQ0pLm27VbN4?private_token=glpat-abcdef&k=swordfish"));
    assert_eq!(
        (call.authorization.clone(), call.header("x-shop")),
        (Some(format!("Basic {login}")), Some("marmalade"))
    );
}

#[test]
fn what_an_agent_echoes_of_a_variable_is_scrubbed_and_a_word_of_its_task_is_not() {
    let body = r#"part=${DATABASE_URL#*//app:}; echoed="$DATABASE_URL ${part%@*} s3cr/et99 $STORE ${STORE##*=} $OTHER $(echo $LONG | cut -c1-20)"
        [ -e tried ] || { : >tried; echo "$echoed" >&2; exit 1; }; say "\"answer\": [\"Emotet-Loader\"], \"note\": \"$echoed\"""#;
    let variables = [
        ("DATABASE_URL", "postgres://app:s3cr%2Fet99@db.example/soc"),
        ("STORE", "Server=db.example;Uid=app;Pwd=hunter2"),
        ("OTHER", "tr0ub4dor&3"),
        ("LONG", "q8Zk2LmP0vXc7RtYu7Hs92KdLq0Pw3Zr"),
        ("SEARCH_KEYWORD", "Emotet-Loader"),
    ];
    let mut case = hunt("echo", json!({"malware": ["Emotet-Loader"]}));
    case["text"] = "It dropped Emotet-Loader.".into();
    let scratch = agent(body, json!({"subject": {"env": variables.map(|(name, _)| name)}}), &[case]);
    sealed_without(&scratch, &variables, &["s3cr", "hunter2", "tr0ub4dor", "q8Zk2LmP"]);
    assert_eq!(scratch.package().value("hunt.direct"), 1.0);
}

#[test]
fn no_path_of_this_machine_is_stored_from_the_plan_or_from_an_error() {
    let body = r#"[ -e tried ] || { : >tried; echo "File \"$PWD/agent.sh\", in /home/alice/lib/tool.py" >&2; exit 1; }
        say '"answer": "network"'"#;
    let scratch = agent(body, json!({}), &vector_hunts(1));
    scratch.write("logo.svg", r#"<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>"#);
    scratch.write("policy.yaml", read(repository("examples/frameworks/policy.yaml")));
    let command = json!(["/bin/sh", scratch.path("agent.sh"), "--cache", scratch.path("cache")]);
    let changes = json!({
        "suites": [{"path": scratch.path("cases")}], "report": {"logo": scratch.path("logo.svg")},
        "mappings": {"frameworks": [scratch.path("policy.yaml")]}, "ssp": format!("file://{}", scratch.path("ssp.json").display()),
    });
    scratch.write_plan(&plan_for(json!({"kind": "command", "command": command}), changes));
    let own_name = scratch.root().file_name().unwrap().to_str().unwrap();
    let stored = sealed_without(&scratch, &[], &[own_name, "alice"]);
    assert_eq!([&stored["suites"][0]["path"], &stored["report"]["logo"]], ["cases", "logo.svg"]);
    assert!(text(&scratch.package().entries("retry")[0]["body"]["cause"]).contains("tool.py"));
}

#[test]
fn a_product_whose_tickets_and_states_repeat_its_address_is_still_understood() {
    const TENANT: &str = "0b1f6471-1bf0-4dda-aec3-cb9272f09590";
    let ticket = format!("{TENANT}-acme-prod-01-7");
    let product = Mock::serve(move |call| match call.path.contains("/jobs/") {
        true if !call.path.ends_with(&ticket) => Response::error(401, "no such ticket"),
        true => Response::json(200, json!({"state": "completed", "InvestigationVerdict": "malicious"})),
        false => Response::json(202, json!({"id": ticket})),
    });
    let url = format!(
        "{}/{TENANT}/createInvestigationV2?shop=acme-prod-01&until=state:completed&state_key=completed&keywords=malicious",
        product.origin()
    );
    let changes = json!({"subject": {"submit": {"url": url}, "poll": {"done": ["completed"]}, "result": {"verdict": "/InvestigationVerdict"}}});
    let scratch = Scratch::with_plan(&plan_for(super::http::subject(&product), changes), &alerts(1));
    assert!(!sealed_without(&scratch, &[], &[]).to_string().contains(TENANT));
    assert_eq!(scratch.package().value("investigation.miss_rate"), 0.0);
}

#[test]
fn a_small_number_under_a_name_that_hints_at_a_secret_stays_in_the_plans_digest() {
    let digest = |passes: &str| {
        let subject = json!({"kind": "command", "command": ["sh", "agent.sh", "--passes", passes]});
        let scratch = Scratch::with_plan(&plan_for(subject, json!({})), &alerts(1));
        scratch.huntproof(&["--json", "check", "plan.yaml"]).exits(0).json()["plan_digest"].take()
    };
    assert_ne!(digest("1"), digest("5"));
}
