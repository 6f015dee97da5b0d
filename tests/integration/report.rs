//! What the PDFs say, and the settings of their pages. `.ci/report` checks their layout.

use std::path::Path;
use std::process::Command;
use std::sync::LazyLock;

use base64::Engine;
use regex::Regex;
use serde_json::{Value, json};

use crate::support::mock::{Mock, Response};
use crate::support::package::Package;
use crate::support::plans::{baseline_plan, merged, plan, vector_hunts};
use crate::support::scratch::{Ended, Scratch};
use crate::support::snapshot::{masked, snapshot};
use crate::support::{assert_distinct, holds, items, text};

const KEY: [&str; 4] = ["--key", "keys/signer.key", "--cert", "keys/signer.crt"];
const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

fn png() -> Vec<u8> {
    base64::engine::general_purpose::STANDARD.decode(PIXEL).unwrap()
}

fn svg(inside: &str) -> Vec<u8> {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9">{inside}</svg>"#).into()
}

fn styled(report: Value) -> Value {
    baseline_plan(json!({"hunt": {"strategies": ["direct"]}, "report": report}))
}

fn first_page_width(pdf: &Path) -> f32 {
    let document = lopdf::Document::load(pdf).unwrap();
    let page = document.get_dictionary(document.get_pages()[&1]).unwrap();
    page.get(b"MediaBox").unwrap().as_array().unwrap()[2].as_float().unwrap().round()
}

/// Each page's words, as Poppler reads them.
fn pages(pdf: &Path) -> Vec<String> {
    let printed = Ended::of(Command::new("pdftotext").arg("-raw").arg(pdf).arg("-")).exits(0).stdout;
    printed.split_terminator('\u{c}').map(|page| page.replace('\u{200b}', "")).collect()
}

fn alerts(malicious: usize, benign: usize) -> Vec<Value> {
    let case = |number: usize| {
        let verdict = if number < malicious { "malicious" } else { "benign" };
        let alert = json!({"title": format!("Alert {verdict}!"), "host": format!("ws-{number}")});
        json!({"format": 1, "id": format!("case-{number}"), "kind": "investigation", "alert": alert, "key": {"verdict": verdict}})
    };
    (0..malicious + benign).map(case).collect()
}

fn verdict(word: &str) -> Response {
    Response::text(&json!({"tool": "report", "arguments": {"verdict": word}}).to_string())
}

fn at_most(limit: f64, measures: [&str; 2]) -> Value {
    measures.map(|name| json!({"figure": format!("investigation.{name}"), "at_most": limit})).into()
}

#[test]
fn a_logo_font_or_marking_that_cannot_be_printed_is_refused_before_any_call() {
    let mut huge = png();
    huge[16..24].copy_from_slice(&[0, 0, 0x40, 0, 0, 0, 0x40, 0]);
    let logo = json!({"logo": "file"});
    let faults = [
        (&logo, b"GIF89a".to_vec(), "file", "PNG JPEG SVG"),
        (&logo, png()[..40].to_vec(), "file", "PDF/A"),
        (
            &logo,
            b"\xFF\xD8\xFF\xC0\0\x0B\x08\0\x01\0\x01\x01\x01\x11\0\xFF\xDA\0\x08\x01\x01\0\0\x3F\0".to_vec(),
            "file",
            "",
        ),
        (&logo, huge, "file", "4"),
        (&logo, vec![0; 3 << 20], "file", "2 MiB"),
        (&logo, svg("<text>Example</text>"), "file", "<text>"),
        (&logo, svg(r#"<image href="other.png"/>"#), "file", "<image>"),
        (&logo, svg("<g>"), "file", "PDF/A"),
        (&json!({"logo": "missing.png"}), png(), "missing.png", ""),
        (&json!({"fonts": ["file"]}), png(), "file", "TrueType OpenType"),
        (&json!({"marking": "ลับ"}), png(), "plan.yaml", "U+0E25 report.fonts"),
        (&json!({"marking": "x".repeat(61)}), png(), "plan.yaml", "60"),
        (&json!({"paper": "legal"}), png(), "plan.yaml:", "letter"),
    ];
    let scratch = Scratch::with_plan(&json!({}), &vector_hunts(1));
    let mut messages = Vec::new();
    for (report, file, place, facts) in faults {
        scratch.write_plan(&styled(report.clone()));
        scratch.write("file", file);
        messages.push(scratch.huntproof(&["check", "plan.yaml"]).exits(2).at(place).names(facts).stderr);
        scratch.run().exits(2);
        assert!(!scratch.path("package").exists());
    }
    assert_distinct(&messages);
    scratch.write_plan(&merged(styled(Value::Null), json!({"title": " "})));
    scratch.huntproof(&["check", "plan.yaml"]).exits(2).at_key(&scratch, "title");
    scratch.write_plan(&merged(styled(Value::Null), json!({"organization": "บริษัท"})));
    scratch.huntproof(&["check", "plan.yaml"]).exits(0).says("report.fonts");
}

#[test]
#[ignore = "needs pdftotext and a Japanese font"]
fn a_japanese_name_is_set_in_the_systems_font_which_the_package_does_not_hold() {
    // Spelled out, each of these names would be cut before its last words.
    let (name, seed) = ("株式会社サンプル情報システム安全対策本部 Ready", "a-seed-that-stays-private");
    let names = json!({"organization": name, "title": format!("{} {seed}", "評価".repeat(10)), "seed": seed});
    let scratch = Scratch::with_plan(&merged(styled(json!({"marking": "社外秘"})), names), &vector_hunts(1));
    scratch.huntproof(&["check", "plan.yaml"]).exits(0).never_says("report.fonts");
    let package = scratch.seal();
    package.verify().exits(0);
    assert!(!package.path("data/inputs/report-font-1").exists());
    let report = pages(&package.path("data/report.pdf"));
    let unspaced = |text: &str| text.replace([' ', '\n', '\u{200B}'], "");
    assert!(unspaced(&report[0]).contains(&unspaced(name)), "{}", report[0]);
    assert!(report.iter().all(|page| page.contains("社外秘") && !page.contains("<U+")));
    let shared = package.ask("share", &["--out", "copy", "--json"]).exits(0).json();
    assert!(shared["withheld"].get("data/report.pdf").is_some(), "{shared}");
}

#[test]
fn the_logo_is_sealed_and_later_reports_inherit_the_page() {
    let report = json!({"paper": "Letter", "marking": "TLP:AMBER", "logo": "logo.png"});
    let scratch = Scratch::with_plan(&styled(report), &vector_hunts(1));
    scratch.write("logo.png", png());
    let signing = |arguments: &str| scratch.huntproof(&[&arguments.split(' ').collect::<Vec<_>>()[..], &KEY].concat());
    signing("run plan.yaml --out package --register register --fail-on never").exits(0);
    let package = scratch.package();
    assert_eq!(std::fs::read(package.path("data/inputs/report-logo")).unwrap(), png());

    scratch.write("logo.png", svg(r#"<circle r="4"/>"#));
    let checked = scratch.huntproof(&["--json", "check", "plan.yaml"]).exits(0).json();
    assert_ne!(checked["plan_digest"], package.results()["plan_digest"]);
    signing("register report register --out trend").exits(0);
    scratch.write_plan(&styled(json!({"marking": "TLP:RED"})));
    signing("run plan.yaml --out other --fail-on never").exits(0);
    signing("compare package other --out comparison").exits(2).names("TLP:AMBER TLP:RED --marking");
    signing("compare package other --out comparison --marking TLP:RED").exits(0);
    package.ask("report", &["--out", "copy.pdf", "--paper", "a4"]).exits(0);

    let widths = ["package/data/report.pdf", "trend/data/report.pdf", "comparison/data/report.pdf", "copy.pdf"];
    assert_eq!(widths.map(|name| first_page_width(&scratch.path(name))), [612.0, 612.0, 612.0, 595.0]);
}

#[test]
fn the_next_step_names_the_gate_that_more_cases_would_settle() {
    let right = Mock::serve(|chat| {
        verdict(if chat.body.to_string().contains("Alert malicious!") { "malicious" } else { "benign" })
    });
    let scratch = Scratch::with_plan(&plan(&right.url(), json!({"intended_use": "screen"})), &alerts(20, 4));
    let report = lopdf::Document::load(scratch.seal().path("data/report.pdf")).unwrap();
    let letters = report.extract_text(&[1]).unwrap().replace(|it: char| !it.is_alphabetic(), "");
    let step = letters.split_once("wouldsettle").map(|(_, rest)| rest.chars().take(40).collect::<String>());
    assert!(step.is_some_and(|step| step.contains("falsealarms") && !step.contains("missedattacks")), "{letters}");
}

/// Its subject closes every attack, and says nothing readable of harmless work.
static NOT_READY: LazyLock<Package> = LazyLock::new(|| {
    let mock = Mock::serve(|chat| match chat.body.to_string().contains("Alert malicious!") {
        true => verdict("benign"),
        false => Response::text("Hmm."),
    });
    let gates = at_most(0.2, ["false_alarm_rate", "miss_rate"]);
    // One call at a time, so that the findings cite the same entries in every run.
    let changes = json!({
        "gates": gates, "concurrency": 1, "investigation": {"form": "whole"}, "report": {"marking": "TLP:AMBER"},
    });
    Scratch::with_plan(&plan(&mock.url(), changes), &alerts(8, 6)).seal()
});

/// The page with the findings, and where the first two start in it.
fn findings(report: &[String]) -> (&str, [usize; 2]) {
    let starts = |page: &str| Some([page.find("CRITICAL 1.")?, page.find("HIGH 2.")?]);
    report[2..].iter().find_map(|page| Some((page.as_str(), starts(page)?))).unwrap()
}

#[test]
#[ignore = "needs pdftotext"]
fn findings_come_gravest_first_cite_true_entries_and_tell_silence_from_error() {
    let package = &*NOT_READY;

    let (report, summary) = (pages(&package.path("data/report.pdf")), pages(&package.path("data/summary.pdf")));
    // The summary's first page is the report's, but for the line that names it and the one that counts the pages.
    let own: Vec<&str> = report[0].lines().filter(|line| !summary[0].contains(line)).collect();
    assert!(own.len() <= 2, "{own:?}");
    assert!(report.iter().chain(&summary).all(|page| page.matches("TLP:AMBER").count() >= 2));
    assert!(summary.len() == 2 && !summary.concat().contains("case-"));

    let (page, [first, second]) = findings(&report);
    let (misses, alarms) = (&page[first..second], &page[second..]);
    assert!(holds(misses, "8") && !misses.contains("malformed"), "{misses}");
    assert!(holds(alarms, "6 malformed"), "{alarms}");
    let citation = Regex::new(r"case-0/plain/1\D+100%\D+(\d+)").unwrap();
    let cited = &citation.captures(misses).unwrap()[1];
    let traced = package.ask("trace", &["case-0/plain/1", "--json"]).exits(0).json();
    assert_eq!(items(&traced["attempts"][0]["entries"]).last().unwrap().to_string(), cited);
    assert!(report[0].contains(text(&package.results()["ledger"]["head"])));
}

#[test]
#[ignore = "needs pdftotext"]
fn page_one_and_the_findings_claim_no_more_than_was_shown() {
    let seal =
        |mock: &Mock, changes: Value, cases: &[Value]| Scratch::with_plan(&plan(&mock.url(), changes), cases).seal();
    let right = Mock::serve(|chat| {
        verdict(if chat.body.to_string().contains("Alert malicious!") { "malicious" } else { "benign" })
    });
    let lax = json!({"intended_use": "respond", "gates": at_most(0.6, ["miss_rate", "false_alarm_rate"])});
    // With no error, the interval reaches 0.522 on five cases, and 0.602 on four.
    let ready = seal(&right, lax, &alerts(5, 5));
    assert_eq!(ready.results()["verdict"], "ready");

    // Six attacks are closed, and the budget leaves eight unreached. The six alone fail the gate.
    let wrong = Mock::serve(|_| verdict("benign"));
    let gates = at_most(0.1, ["miss_rate", "miss_rate.inconclusive"]);
    let short = json!({"gates": gates, "budget": {"calls": 6}, "investigation": {"form": "whole"}});
    let cut_short = seal(&wrong, short, &alerts(14, 0));
    assert_eq!(cut_short.results()["verdict"], "not-ready");

    let [ready, cut_short, not_ready] = [&ready, &cut_short, &*NOT_READY].map(|it| pages(&it.path("data/report.pdf")));
    let shown = [
        ("Ready, by lax gates and with no test of containment", &*ready[0]),
        ("Not ready, whatever the unreached cases would have given", &*cut_short[0]),
        ("Not ready, with wrong answers and unreadable ones", &*not_ready[0]),
        ("Its findings", findings(&not_ready).0),
    ];
    snapshot("report", &masked(&shown.map(|(title, page)| format!("# {title}\n{page}\n")).concat()));
}
