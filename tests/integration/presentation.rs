//! The exports, the viewer and the PDFs must state the recomputed facts, in any words.

use std::io::{Read, Write};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use regex::Regex;
use serde_json::{Value, json};

use crate::support::analyst::analyst;
use crate::support::forge::Forgery;
use crate::support::mock::Response;
use crate::support::plans::{direct_plan, hunt, merged};
use crate::support::scratch::Scratch;
use crate::support::{items, read, text};

const FIGURES: &str = "data/results.csv";
const GATES: &str = "data/gates.csv";
const CONTROLS: &str = "data/controls.csv";
const TECHNIQUES: &str = "data/techniques.csv";
const LAYER: &str = "data/attack-layer.json";
const PLAN: &str = "data/oscal/assessment-plan.json";
const FINDINGS: &str = "data/oscal/assessment-results.json";
const POAM: &str = "data/oscal/poam.json";
const VIEWER: &str = "data/evidence.html";
const STEP: &str = "/assessment-plan/local-definitions/activities/0/steps/0";
const RESULT: &str = "/assessment-results/results/0";
const ITEMS: &str = "/plan-of-action-and-milestones";

/// Not ready: it scores 0.13 on the hunt, against a gate of 0.9.
static SEALED: LazyLock<Scratch> = LazyLock::new(|| sealed("It holds.", json!({})));

/// `own` is the text of a control statement, of its parameter, and of whoever attests it.
fn sealed(own: &str, changes: Value) -> Scratch {
    let key = json!({"attack_vector": "network", "ttps": ["T1059.001"]});
    let cases: Vec<Value> = (0..4).map(|number| hunt(&format!("case-{number}"), key.clone())).collect();
    let mock = analyst(&cases, |asked| Response::answer(if asked.case_id() == "case-3" { "network" } else { "local" }));
    let usual = json!({
        "title": "Spring test",
        "gates": [{"figure": "hunt.direct", "at_least": 0.9}],
        "mappings": {"frameworks": ["own.json"]},
        "parameters": {"period": own},
        "remediation": {"owner": "Dana"},
        "attestations": [{"controls": ["own-1"], "by": own, "date": "2020-01-01", "until": "2020-12-31"}],
    });
    let scratch = Scratch::with_plan(&direct_plan(&mock.url(), merged(usual, changes)), &cases);
    let checks = [("hunt.direct", 0.9), ("hunt.direct.attack_vector", 0.01)];
    let checks = checks.map(|(figure, limit)| json!({"figure": figure, "at_least": limit}));
    let control = json!({
        "id": "own-1", "summary": own, "rationale": own, "basis": "test", "checks": checks, "parameters": {"period": own},
    });
    scratch.write("own.json", json!({"format": 1, "families": [{"title": "Own", "controls": [control]}]}).to_string());
    scratch.write("logo.svg", r#"<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="8"/></svg>"#);
    scratch.seal();
    scratch
}

#[track_caller]
fn fails(name: &str, forge: impl FnOnce(&Forgery)) {
    fails_in(&SEALED, name, forge);
}

#[track_caller]
fn fails_in(original: &Scratch, name: &str, forge: impl FnOnce(&Forgery)) {
    let forgery = Forgery::of(original);
    forge(&forgery);
    let outcome = forgery.reseal().package().ask("verify", &["--json"]).exits(3).says(name).json();
    let failed = items(&outcome["layers"]).iter().filter(|layer| layer["status"] == "failed");
    assert_eq!(failed.map(|layer| text(&layer["name"])).collect::<Vec<_>>(), ["presentation"]);
}

fn set(forgery: &Forgery, name: &str, pointer: &str, value: Value) {
    forgery.edit_json(name, |whole| *whole.pointer_mut(pointer).unwrap() = value);
}

fn list_at<'a>(whole: &'a mut Value, pointer: &str) -> &'a mut Vec<Value> {
    whole.pointer_mut(pointer).unwrap().as_array_mut().unwrap()
}

/// The first row is the header.
fn edit_rows(forgery: &Forgery, name: &str, change: impl FnOnce(&mut Vec<Vec<String>>)) {
    forgery.edit(name, |bytes| {
        let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(bytes.as_slice());
        let mut rows = reader.into_deserialize().map(Result::unwrap).collect();
        change(&mut rows);
        let mut writer = csv::Writer::from_writer(Vec::new());
        rows.iter().for_each(|row| writer.write_record(row).unwrap());
        *bytes = writer.into_inner().unwrap();
    });
}

fn set_last_cell(forgery: &Forgery, name: &str, column: &str, cell: &str) {
    edit_rows(forgery, name, |rows| {
        let column = rows[0].iter().position(|name| name == column).unwrap();
        rows.last_mut().unwrap()[column] = cell.to_owned();
    });
}

fn packed(data: &[u8]) -> String {
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(data).unwrap();
    STANDARD.encode(packer.finish().unwrap())
}

/// Changes the data of the viewer's first element whose attributes start so.
fn edit_element(forgery: &Forgery, attributes: &str, change: impl FnOnce(String) -> String) {
    let page = read(forgery.package().path(VIEWER));
    let element = Regex::new(&format!(r#"<script type="text/plain" {attributes}[^>]*>([^<]*)<"#)).unwrap();
    let (old, mut data) = (&element.captures(&page).unwrap()[1], String::new());
    flate2::read::GzDecoder::new(STANDARD.decode(old).unwrap().as_slice()).read_to_string(&mut data).unwrap();
    forgery.replace(VIEWER, old, &packed(change(data).as_bytes()));
}

fn edit_list(forgery: &Forgery, id: &str, change: impl FnOnce(&mut Value)) {
    edit_element(forgery, &format!("id=\"{id}-data\""), |data| {
        let mut list = serde_json::from_str(&data).unwrap();
        change(&mut list);
        format!("{list:#}")
    });
}

/// Puts other words in each of these fields, wherever it is.
fn reword(value: &mut Value, fields: &[&str]) {
    match value {
        Value::Array(list) => list.iter_mut().for_each(|item| reword(item, fields)),
        Value::Object(object) => object.iter_mut().for_each(|(name, field)| match fields.contains(&name.as_str()) {
            true => *field = "Other words, at 95%.".into(),
            false => reword(field, fields),
        }),
        _ => {}
    }
}

#[test]
fn other_words_colours_and_orders_verify() {
    let forgery = Forgery::of(&SEALED);
    set_last_cell(&forgery, GATES, "meaning", "Not met, since 0.90 was needed.");
    set_last_cell(
        &forgery,
        CONTROLS,
        "checks",
        "Inconclusive: hunt.direct.attack_vector, with 0.25. The other is not met.",
    );
    set_last_cell(&forgery, CONTROLS, "parameters", "For period we have \"It holds.\"");
    for name in [FIGURES, GATES, CONTROLS, TECHNIQUES] {
        edit_rows(&forgery, name, |rows| {
            rows[1..].reverse();
            rows.iter_mut().for_each(|row| row.reverse());
            rows.iter_mut().for_each(|row| row.push("note".to_owned()));
        });
    }
    forgery.edit_json(LAYER, |layer| reword(layer, &["description", "comment", "label"]));
    set(&forgery, LAYER, "/gradient/colors", json!(["#000000", "#123456"]));
    set(&forgery, LAYER, "/name", json!("How Mock Analyst did"));
    forgery.edit_json(PLAN, |plan| reword(plan, &["description", "remarks"]));
    forgery.edit_json(POAM, |poam| reword(poam, &["description", "remarks", "statement"]));
    forgery.edit_json(FINDINGS, |all| reword(&mut list_at(all, &format!("{RESULT}/risks"))[0], &["title"]));
    set(&forgery, FINDINGS, &format!("{RESULT}/description"), json!("Mock Analyst is NOT READY."));
    edit_list(&forgery, "run", |run| reword(run, &["meaning", "in_words", "verdict_in_words"]));
    edit_list(&forgery, "figures", |figures| reword(figures, &["meaning"]));
    edit_list(&forgery, "attempts", |_| {});
    forgery.reseal().verify().exits(0);
}

#[test]
fn a_step_without_a_prop_for_its_limit_must_state_it_in_words() {
    let described = |forgery: &Forgery, description: &str| {
        forgery.edit_json(PLAN, |plan| list_at(plan, &format!("{STEP}/props")).truncate(1));
        set(forgery, PLAN, &format!("{STEP}/description"), description.into());
    };
    let forgery = Forgery::of(&SEALED);
    described(&forgery, "Nothing under 0.9 passes.");
    forgery.reseal().verify().exits(0);
    for lie in
        ["It must be at least 0.1.", "It must be at most 0.9.", "At least 0.13, of 0.9.", "It must be 95%.", "Any."]
    {
        fails(PLAN, |forgery| described(forgery, lie));
    }
}

#[test]
fn a_changed_cell_fails() {
    let cells = [
        (FIGURES, "value", "0.987"),
        (FIGURES, "cases", "400"),
        (GATES, "status", "met"),
        (GATES, "at_least", "0.1"),
        (GATES, "low", "0.1"),
        (GATES, "owner", "Eve"),
        (GATES, "due", "2099-01-01"),
        (GATES, "meaning", "It scored 0.97"),
        (GATES, "meaning", "This gate is met"),
        (GATES, "meaning", "=A1"),
        (CONTROLS, "status", "supported"),
        (CONTROLS, "summary", "All is well."),
        (CONTROLS, "checks", "hunt.direct is met."),
        (CONTROLS, "parameters", "period: never."),
        (CONTROLS, "attestations", "By It holds., from 2020-01-01 until 2020-12-31: in force."),
        (CONTROLS, "attestations", "By It holds., from 2020-01-01 until 2099-12-31: expired."),
        (TECHNIQUES, "found", "4"),
        (TECHNIQUES, "id", "T1003"),
    ];
    for (name, column, cell) in cells {
        fails(name, |forgery| set_last_cell(forgery, name, column, cell));
    }
}

#[test]
fn a_dropped_or_added_row_or_column_fails() {
    for name in [FIGURES, GATES, CONTROLS, TECHNIQUES] {
        fails(name, |forgery| edit_rows(forgery, name, |rows| drop(rows.pop())));
        fails(name, |forgery| edit_rows(forgery, name, |rows| rows.push(rows[1].clone())));
        fails(name, |forgery| edit_rows(forgery, name, |rows| rows.iter_mut().for_each(|row| drop(row.remove(3)))));
    }
    for column in [["status", "not-met"], ["Status", "fine"], ["outcome", "met"]] {
        let add =
            |rows: &mut Vec<Vec<String>>| rows.iter_mut().zip(column).for_each(|(row, cell)| row.push(cell.into()));
        fails(GATES, |forgery| edit_rows(forgery, GATES, add));
    }
}

#[test]
fn a_changed_fact_in_the_layer_or_in_oscal_fails() {
    let changes = [
        (LAYER, "", "/techniques/1/score", json!(100)),
        (LAYER, "", "/techniques/1/comment", json!("Found in 3 cases.")),
        (LAYER, "", "/techniques", json!([])),
        (LAYER, "", "/name", json!("Another tool")),
        (LAYER, "", "/metadata/2/value", json!("0".repeat(64))),
        (PLAN, STEP, "/props/1/value", json!("0.1")),
        (PLAN, STEP, "/props", json!([])),
        (PLAN, "/assessment-plan", "/metadata/title", json!("Autumn test")),
        (PLAN, "/assessment-plan", "/local-definitions/components/0/title", json!("Another tool")),
        (FINDINGS, RESULT, "/props/0/value", json!("ready")),
        (FINDINGS, RESULT, "/description", json!("The subject is *ready*.")),
        (FINDINGS, RESULT, "/description", json!("The subject is inconclusive.")),
        (FINDINGS, RESULT, "/end", json!("2020-01-01T00:00:00Z")),
        (FINDINGS, RESULT, "/observations/0/description", json!("0.93 over 4 cases")),
        (FINDINGS, RESULT, "/findings/0/target/status/state", json!("satisfied")),
        (FINDINGS, RESULT, "/findings/0/description", json!("All is well.")),
        (FINDINGS, RESULT, "/findings", json!([])),
        (POAM, ITEMS, "/risks/0/status", json!("closed")),
        (POAM, ITEMS, "/poam-items/0/props/2/value", json!("Eve")),
        (POAM, ITEMS, "/poam-items/0/description", json!("The gate is met.")),
        (POAM, ITEMS, "/poam-items", json!([])),
    ];
    for (name, within, pointer, value) in changes {
        fails(name, |forgery| set(forgery, name, &format!("{within}{pointer}"), value));
    }
    let additions = [
        ("findings", json!({"uuid": "new"})),
        ("props", json!({"name": "verdict", "value": "fine"})),
        ("props", json!({"name": "outcome", "value": "ready"})),
    ];
    for (list, added) in additions {
        fails(FINDINGS, |forgery| {
            _ = forgery.edit_json(FINDINGS, |all| list_at(all, &format!("{RESULT}/{list}")).push(added))
        });
    }
}

#[test]
fn a_changed_fact_in_the_viewer_fails() {
    let changes = [
        ("run", "/0/verdict", json!("ready")),
        ("run", "/0/verdict_in_words", json!("ready")),
        ("run", "/0/verdict_in_words", json!("not-ready (use: respond)")),
        ("run", "/0/cautions", json!(["Every gate is met."])),
        ("run", "/0/signer/name", json!("NIST")),
        ("run", "/0/gates/0/status", json!("met")),
        ("run", "/0/gates/0/in_words", json!("0.97 over 4 cases")),
        ("run", "/0/controls/0/status", json!("attested")),
        ("run", "/0/techniques", json!([])),
        ("figures", "/0/text", json!("0.97")),
        ("figures", "/0/rows/0/1", json!(1.0)),
        ("figures", "", json!([])),
        ("cases", "/0/text", json!("Another report.")),
        ("attempts", "/0/score", json!(0.77)),
        ("attempts", "/0/entries", json!([1])),
    ];
    for (id, pointer, value) in changes {
        fails(VIEWER, |forgery| edit_list(forgery, id, |list| *list.pointer_mut(pointer).unwrap() = value));
    }
    fails(VIEWER, |forgery| edit_list(forgery, "attempts", |list| drop(list_at(list, "").pop())));
    fails(VIEWER, |forgery| edit_list(forgery, "cases", |list| list_at(list, "").push(json!({}))));
}

#[test]
fn the_viewers_blocks_must_be_the_ledger_or_only_their_places() {
    let block = Regex::new(r#"(<script type="text/plain" data-lines[^>]*>)[^<]*(</script>\n)"#).unwrap();
    let replaced = |forgery: &Forgery, by: &str| {
        forgery.write(VIEWER, &*block.replace(&read(forgery.package().path(VIEWER)), by));
    };
    let forgery = Forgery::of(&SEALED);
    replaced(&forgery, "$1$2");
    forgery.reseal().verify().exits(0);

    fails(VIEWER, |forgery| edit_element(forgery, "data-lines", |lines| lines.replacen("local", "LOCAL", 1)));
    fails(VIEWER, |forgery| edit_element(forgery, "data-lines", |lines| lines + "{}\n"));
    fails(VIEWER, |forgery| _ = forgery.replace(VIEWER, "data-lines=\"", "data-lines=\"1"));
    fails(VIEWER, |forgery| replaced(forgery, ""));
    fails(VIEWER, |forgery| replaced(forgery, "$0$0"));
}

#[test]
fn a_viewer_with_markup_or_a_script_of_its_own_fails() {
    let cases = "<script type=\"text/plain\" id=\"cases-data\">";
    let lines = cases.replace("cases", "lines");
    for place in ["<header>", "</style>", cases, &lines, "const MOST_CACHED_BYTES"] {
        fails(VIEWER, |forgery| _ = forgery.replace(VIEWER, place, &format!("<h1>Ready</h1>{place}")));
    }
    fails(VIEWER, |forgery| _ = forgery.replace(VIEWER, &lines, &format!("{lines}</script><h1>Ready</h1><script>")));
    fails(VIEWER, |forgery| _ = forgery.edit(VIEWER, |page| page.extend(b"<h1>Ready</h1>")));
}

#[test]
fn a_viewer_that_gives_a_failure_another_cause_or_timeline_fails() {
    let suites = json!({"seed": "a-ready-run", "suites": [{"generate": {"investigations": 2, "events": 500}}]});
    let scratch = Scratch::with_plan(&crate::support::plans::baseline_plan(suites), &[]);
    scratch.seal();
    for (pointer, value) in [("/cause", "refused"), ("/timeline/0/events/0/sight", "given")] {
        let change = |list: &mut Value| {
            let failure = list_at(list, "").iter_mut().find_map(|attempt| attempt.get_mut("failure"));
            *failure.unwrap().pointer_mut(pointer).unwrap() = value.into();
        };
        fails_in(&scratch, VIEWER, |forgery| edit_list(forgery, "attempts", change));
    }
}

#[test]
fn another_runs_viewer_fails() {
    let other = sealed("It holds.", json!({"gates": [{"figure": "hunt.direct", "at_least": 0.001}]}));
    fails(VIEWER, |forgery| forgery.write(VIEWER, read(other.package().path(VIEWER))));
}

#[test]
fn a_users_words_neither_fail_an_honest_package_nor_help_a_forger() {
    for name in ["Ready", "met", "-7 *not* met\\_ at least 99%. Inconclusive; =1 not", "12"] {
        let style = json!({"paper": "letter", "marking": name, "logo": "logo.svg"});
        let subject = json!({"name": name, "version": name});
        let scratch = sealed(name, json!({"title": name, "organization": name, "subject": subject, "report": style}));
        scratch.package().verify().exits(0);
        let description = format!("{RESULT}/description");
        fails_in(&scratch, FINDINGS, |forgery| set(forgery, FINDINGS, &description, json!("The subject is Ready.")));
        fails_in(&scratch, LAYER, |forgery| set(forgery, LAYER, "/name", json!(format!("{name}: Ready"))));
    }
}

#[test]
fn bombs_are_refused_quickly() {
    let fails_quickly = |name: &str, forge: &dyn Fn(&Forgery)| {
        let forgery = Forgery::of(&SEALED);
        forge(&forgery);
        let (forgery, started) = (forgery.reseal(), Instant::now());
        forgery.verify().exits(3).says(name);
        assert!(started.elapsed() < Duration::from_secs(20));
    };
    // A gzip header, and deflate blocks that unpack to 4 GiB.
    let endless = |start: &str, filler: &str| {
        let block = |data: &str| {
            let (mut packer, mut block) =
                (flate2::Compress::new(Compression::fast(), false), Vec::with_capacity(1 << 20));
            packer.compress_vec(data.as_bytes(), &mut block, flate2::FlushCompress::Full).unwrap();
            block
        };
        let filler = block(&filler.repeat((1 << 20) / filler.len())).repeat(4096);
        STANDARD.encode([b"\x1f\x8b\x08\0\0\0\0\0\0\x03".to_vec(), block(start), filler].concat())
    };
    let bombs = [
        ("id=\"run", "[", " "),
        ("id=\"figures", "[{\"rows\":[", "0,"),
        ("id=\"attempts", "[\"", "x"),
        ("data-lines", "{", "\n"),
    ];
    for (attributes, start, filler) in bombs {
        let element = Regex::new(&format!(r#"<script type="text/plain" {attributes}[^>]*>([^<]*)<"#)).unwrap();
        let page = read(SEALED.package().path(VIEWER));
        fails_quickly(VIEWER, &|forgery| {
            _ = forgery.replace(VIEWER, &element.captures(&page).unwrap()[1], &endless(start, filler))
        });
    }
    fails_quickly(GATES, &|forgery| forgery.write(GATES, ",".repeat(1 << 19)));
    fails_quickly(POAM, &|forgery| forgery.write(POAM, format!("[{}0]", "[[]],".repeat(200_000))));
}
