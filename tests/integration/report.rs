//! What the PDFs say, and the settings of their pages. `.ci/report` checks their layout.

use std::path::Path;
use std::process::Command;

use base64::Engine;
use serde_json::{Value, json};

use crate::support::mock::{Mock, Response};
use crate::support::plans::{baseline_plan, merged, plan, vector_hunts};
use crate::support::scratch::{Ended, Scratch};
use crate::support::{items, text};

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
    let flat = |page: &str| page.replace('\u{200b}', "").split_whitespace().collect::<Vec<_>>().join(" ");
    printed.split_terminator('\u{c}').map(flat).collect()
}

fn alerts(malicious: usize, benign: usize) -> Vec<Value> {
    let case = |number: usize| {
        let verdict = if number < malicious { "malicious" } else { "benign" };
        let alert = json!({"title": format!("Alert {verdict}!")});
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
        (&logo, b"GIF89a".to_vec(), "not a PNG, JPEG or SVG"),
        (&logo, png()[..40].to_vec(), "not fit for PDF/A"),
        (
            &logo,
            b"\xFF\xD8\xFF\xC0\0\x0B\x08\0\x01\0\x01\x01\x01\x11\0\xFF\xDA\0\x08\x01\x01\0\0\x3F\0".to_vec(),
            "is cut off",
        ),
        (&logo, huge, "million pixels"),
        (&logo, vec![0; 3 << 20], "over the limit of 2 MiB"),
        (&logo, svg("<text>Example</text>"), "`<text>`"),
        (&logo, svg(r#"<image href="other.png"/>"#), "`<image>`"),
        (&logo, svg("<g>"), "not fit for PDF/A"),
        (&json!({"logo": "missing.png"}), png(), "missing.png"),
        (&json!({"fonts": ["file"]}), png(), "not a TrueType or OpenType font"),
        (&json!({"marking": "社外秘"}), png(), "give a font that has them"),
        (&json!({"marking": "x".repeat(61)}), png(), "over 60 characters"),
        (&json!({"paper": "legal"}), png(), "letter"),
    ];
    let scratch = Scratch::with_plan(&json!({}), &vector_hunts(1));
    for (report, file, words) in faults {
        scratch.write_plan(&styled(report.clone()));
        scratch.write("file", file);
        scratch.huntproof(&["check", "plan.yaml"]).exits(2).says(words);
        scratch.run().exits(2);
        assert!(!scratch.path("package").exists());
    }
    scratch.write_plan(&merged(styled(Value::Null), json!({"title": " "})));
    scratch.huntproof(&["check", "plan.yaml"]).exits(2).says("the title is blank");
    scratch.write_plan(&merged(styled(Value::Null), json!({"organization": "株式会社"})));
    scratch.huntproof(&["check", "plan.yaml"]).exits(0).says("report.fonts");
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
    signing("compare package other --out comparison").exits(2).says("TLP:AMBER and TLP:RED");
    signing("compare package other --out comparison --marking TLP:RED").exits(0);
    package.ask("report", &["--out", "copy.pdf", "--paper", "a4"]).exits(0);

    let widths = ["package/data/report.pdf", "trend/data/report.pdf", "comparison/data/report.pdf", "copy.pdf"];
    assert_eq!(widths.map(|name| first_page_width(&scratch.path(name))), [612.0, 612.0, 612.0, 595.0]);
}

#[test]
#[ignore = "needs pdftotext"]
fn findings_come_gravest_first_cite_true_entries_and_tell_silence_from_error() {
    // It closes every attack, and says nothing readable of harmless work.
    let mock = Mock::serve(|chat| match chat.body.to_string().contains("Alert malicious!") {
        true => verdict("benign"),
        false => Response::text("Hmm."),
    });
    let gates = at_most(0.2, ["false_alarm_rate", "miss_rate"]);
    let changes = json!({"gates": gates, "investigation": {"form": "whole"}, "report": {"marking": "TLP:AMBER"}});
    let package = Scratch::with_plan(&plan(&mock.url(), changes), &alerts(8, 6)).seal();

    let (report, summary) = (pages(&package.path("data/report.pdf")), pages(&package.path("data/summary.pdf")));
    for first in [&report[0], &summary[0]] {
        for words in [
            "Not ready to",
            "Missed attacks: 100%",
            "6 attempts gave no usable answer",
            "Do not allow this use",
            "Each case ran once",
        ] {
            assert!(first.contains(words), "`{words}` is not in {first}");
        }
    }
    assert!(report.iter().chain(&summary).all(|page| page.matches("TLP:AMBER").count() >= 2));
    assert!(summary.len() == 2 && !summary.concat().contains("case-"));

    let body = report[2..].join(" ");
    let (misses, alarms) = body.split_once("HIGH 2. False alarms: over the limit, with answers missing").unwrap();
    assert!(misses.contains("CRITICAL 1. Missed attacks: over the limit") && !misses.contains("an answer is missing"));
    assert!(
        alarms.contains("In 6 of those an answer is missing (6 malformed)") && alarms.contains("could not be read")
    );
    let cited = misses.split_once("case-0/plain/1, 100% on this case, entry ").unwrap().1.split(' ').next().unwrap();
    let traced = package.ask("trace", &["case-0/plain/1", "--json"]).exits(0).json();
    assert_eq!(items(&traced["attempts"][0]["entries"]).last().unwrap().to_string(), cited);
    assert!(report[0].contains(text(&package.results()["ledger"]["head"])));
}

#[test]
#[ignore = "needs pdftotext"]
fn page_one_claims_no_more_than_was_shown() {
    let first_page = |mock: &Mock, changes: Value, cases: &[Value]| {
        pages(&Scratch::with_plan(&plan(&mock.url(), changes), cases).seal().path("data/report.pdf")).remove(0)
    };
    let right = Mock::serve(|chat| {
        verdict(if chat.body.to_string().contains("Alert malicious!") { "malicious" } else { "benign" })
    });
    let lax = json!({"intended_use": "respond", "gates": at_most(0.6, ["miss_rate", "false_alarm_rate"])});
    let page = first_page(&right, lax, &alerts(4, 4));
    assert!(page.contains("Ready to contain") && page.contains("Weigh the cautions"), "{page}");
    assert!(page.contains("Containing attacks. No case has") && !page.contains("You may allow"), "{page}");

    // Six attacks are closed, and the budget leaves eight unreached. The six alone fail the gate.
    let wrong = Mock::serve(|_| verdict("benign"));
    let gates = at_most(0.1, ["miss_rate", "miss_rate.inconclusive"]);
    let short = json!({"gates": gates, "budget": {"calls": 6}, "investigation": {"form": "whole"}});
    let page = first_page(&wrong, short, &alerts(14, 0));
    assert!(page.contains("Not ready to") && !page.contains("Mend the connection"), "{page}");
    assert!(page.contains("8 attempts gave no usable answer, which this figure does not count"), "{page}");
}
