//! `evidence.html` as a file. `.ci/viewer` tries it in a browser.

use std::io::Read;
use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use regex::Regex;
use serde_json::{Value, json};

use crate::support::forge::{Forgery, LEDGER};
use crate::support::mock::{Mock, Response};
use crate::support::package::Package;
use crate::support::plans::{baseline_plan, direct_plan, vector_hunts};
use crate::support::scratch::Scratch;
use crate::support::{items, read, repository, text};

const VIEWER: &str = "data/evidence.html";
const HOSTILE: &str = "</script><!--<img src=x onerror=alert(1)>\u{202e}\0";

/// Its replies are long enough to fill more than one block.
static SEALED: LazyLock<Package> = LazyLock::new(|| {
    let mock = Mock::serve(|_| Response::text(&format!("{}\n{{\"answer\": \"network\"}}", HOSTILE.repeat(3000))));
    Scratch::with_plan(&direct_plan(&mock.url(), json!({"title": HOSTILE.replace('\0', "")})), &vector_hunts(4)).seal()
});

/// The contents of each element of data whose attributes start so.
fn unpacked(page: &str, attributes: &str) -> Vec<String> {
    let element = Regex::new(&format!(r#"<script type="text/plain" {attributes}[^>]*>([^<]*)<"#)).unwrap();
    let unpack = |packed: &str| {
        let mut text = String::new();
        flate2::read::GzDecoder::new(STANDARD.decode(packed).unwrap().as_slice()).read_to_string(&mut text).unwrap();
        text
    };
    element.captures_iter(page).map(|found| unpack(&found[1])).collect()
}

pub fn list(page: &str, id: &str) -> Value {
    serde_json::from_str(&unpacked(page, &format!("id=\"{id}-data\""))[0]).unwrap()
}

#[test]
fn the_viewer_holds_the_ledger_byte_for_byte_and_none_of_it_as_markup() {
    let page = read(SEALED.path(VIEWER));
    let blocks = unpacked(&page, "data-lines");
    assert!(blocks.len() > 1 && blocks.iter().all(|block| block.ends_with('\n')));
    assert!(blocks.concat() == read(SEALED.path(LEDGER)) && blocks[0].contains("onerror"));
    assert!(!page.contains("onerror"));
}

#[test]
fn the_viewer_leads_to_the_attempts_that_trace_does() {
    let page = read(SEALED.path(VIEWER));
    let (figures, attempts) = (list(&page, "figures"), list(&page, "attempts"));
    let figure = items(&figures).iter().find(|figure| figure["name"] == "hunt.direct").unwrap();
    let traced = SEALED.ask("trace", &["hunt.direct", "--json"]).exits(0).json();
    assert_eq!(items(&figure["rows"]).len(), 4);
    for (row, traced) in items(&figure["rows"]).iter().zip(items(&traced["attempts"])) {
        let listed = &attempts[row[2][0].as_u64().unwrap() as usize];
        assert!(traced.as_object().unwrap().iter().all(|(field, value)| listed[field] == *value), "{listed}");
    }
}

#[test]
fn the_viewer_is_only_hash_checked_and_report_renders_it_again() {
    let forgery = Forgery::of(&SEALED.scratch);
    forgery.write(VIEWER, "<h1>Ready</h1>");
    forgery.verify().exits(3).says(VIEWER);
    forgery.reseal().verify().exits(3).says(VIEWER);
    forgery.remove(VIEWER);
    forgery.reseal().verify().exits(0);

    let package = forgery.package();
    package.ask("report", &["--out", "mine.HTML"]).exits(0);
    package.ask("report", &["--out", "mine.HTML"]).exits(2).at("mine.HTML");
    let (sealed, copy) = (read(SEALED.path(VIEWER)), read(package.scratch.path("mine.HTML")));
    assert!(unpacked(&copy, "data-lines") == unpacked(&sealed, "data-lines"));
    assert_eq!(list(&copy, "figures"), list(&sealed, "figures"));
    assert_eq!([&sealed, &copy].map(|page| list(page, "run")[0]["edition"].clone()), ["original", "copy"]);
}

#[test]
fn a_copy_of_an_old_package_gives_each_attempts_own_key_and_each_failures_lines() {
    let (scratch, old) = (Scratch::empty(), repository("tests/corpus/rules-1/packages/openai.zip"));
    scratch.huntproof(&["report", old.to_str().unwrap(), "--out", "copy.html"]).exits(0);
    let page = read(scratch.path("copy.html"));
    let (attempts, lines) = (list(&page, "attempts"), list(&page, "lines"));
    for (kind, measure, given) in
        [("pivot", "short", "/answer/evidence/0"), ("expiring_logs", "context_retention", "/answer/answers/origin")]
    {
        let passed = |each: &&Value| each["own_key"]["kind"] == kind && each["score"][measure] == 1.0;
        let passed: Vec<&Value> = items(&attempts).iter().filter(passed).collect();
        let is_in_key = |each: &&Value| items(&each["own_key"]["events"]).contains(each.pointer(given).unwrap());
        assert!(!passed.is_empty() && passed.iter().all(is_in_key), "{kind}");
    }

    let mut quoted = 0;
    for attempt in items(&attempts).iter().filter(|each| each.get("failure").is_some()) {
        let own = &items(&lines).iter().find(|each| each["case"] == attempt["case"]).unwrap()["lines"];
        for event in items(&attempt["failure"]["timeline"]).iter().flat_map(|item| items(&item["events"])) {
            assert!(text(&own[format!("{}:{}", text(&event["source"]), event["line"])][1]).contains('='));
            quoted += 1;
        }
    }
    assert!(quoted > 0);
}

#[test]
fn a_partial_copy_has_no_viewer() {
    SEALED.ask("share", &["--out", "copy"]).exits(0).never_says(VIEWER);
    assert!(
        SEALED.scratch.path("copy/data/summary.json").exists() && !SEALED.scratch.path("copy").join(VIEWER).exists()
    );
}

#[test]
fn no_spelling_of_a_formula_reaches_a_csv_cell() {
    let formulas = ["=1+1", "+A1", "-A1", "@A1", " =A1", "\u{feff}=A1", "\u{200b}\u{1}=A1", "＝A1", "＠A1"];
    let control = |(number, summary): (usize, &&str)| json!({"id": format!("own-{number}"), "summary": summary, "basis": "attestation", "rationale": "a;=A1"});
    let controls: Value = formulas.iter().enumerate().map(control).collect();
    let scratch =
        Scratch::with_plan(&baseline_plan(json!({"mappings": {"frameworks": ["own.json"]}})), &vector_hunts(1));
    scratch.write("own.json", json!({"format": 1, "families": [{"title": "Own", "controls": controls}]}).to_string());
    let rows = csv::Reader::from_path(scratch.seal().path("data/controls.csv")).unwrap().into_records();
    let own: Vec<_> = rows.map(Result::unwrap).filter(|row| &row[2] == "Own").collect();
    assert_eq!(own.iter().map(|row| &row[5]).collect::<Vec<_>>(), formulas.map(|formula| format!("'{formula}")));
    assert_eq!(&own[0][7], "a;'=A1");
}
