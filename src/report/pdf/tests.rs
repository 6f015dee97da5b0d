use serde_json::{Value, json};

use super::render;
use crate::base::error::Result;
use crate::base::fonts::Fonts;
use crate::base::legible;
use crate::model::plan::style::Style;

const LIST: &str = r#"#set document(title: "Report")
#import "shown.typ": shown
#for text in json("data.json") { shown(text) }"#;
const PARTS: &str = "#let shown(text) = [#par(text) #par(strong(emph(text))) #par(raw(text))]";

fn typeset(main: &str, data: &Value) -> Result<Vec<u8>> {
    render(
        &[("main.typ", main), ("shown.typ", PARTS)],
        data,
        &Style::default(),
        &[],
        "2026-01-05T12:00:00Z".parse().unwrap(),
        "report",
    )
}

fn shown(text: &str) -> String {
    legible::text(text, &Fonts::with(&[]))
}

#[test]
fn the_same_arguments_give_the_same_archival_pdf() {
    let pdf = typeset(LIST, &json!(["one"])).unwrap();
    assert_eq!(pdf, typeset(LIST, &json!(["one"])).unwrap());
    assert_ne!(pdf, typeset(LIST, &json!(["two"])).unwrap());
    let text = String::from_utf8_lossy(&pdf);
    for claim in ["<pdfaid:part>3<", "<pdfaid:conformance>A<", "<pdfuaid:part>1<", "2026-01-05T12:00:00"] {
        assert!(text.contains(claim), "{claim}");
    }
}

#[test]
fn hostile_text_is_typeset_as_text() {
    let long = "QUJD".repeat(100);
    let data = json!([
        "#panic(\"x\") $ ] */",
        "漢字 한글 🦀",
        "\0\u{1b}[31m\u{7f}\u{ffff}",
        "\u{feff}\u{e000}\u{202e}",
        "",
        long
    ]);
    typeset(LIST, &data).unwrap();
}

#[test]
fn every_character_that_a_font_claims_can_be_exported() {
    let fonts = Fonts::with(&[]);
    let covered: Vec<char> =
        ('\0'..=char::MAX).take(0x2_0000).filter(|character| fonts.has_glyph(*character)).collect();
    assert!(covered.len() > 3000);
    typeset(LIST, &covered.chunks(200).map(String::from_iter).collect()).unwrap();
}

#[test]
fn what_cannot_be_seen_is_spelled_out_and_no_text_adds_a_line() {
    assert_eq!(
        shown("a\u{202e}b\u{200b} c\u{1b}\u{ad} d\u{e000}漢").replace('\u{200b}', ""),
        "a<U+202E>b<U+200B> c<U+001B><U+00AD> d<U+E000><U+6F22>"
    );
    assert_eq!(shown(" Zoë ≥ 5\u{a0}%\tпривет\r\n\nend\n"), "Zoë ≥ 5\u{a0}% привет end");
    let data = legible::value(&json!({"\0": [{"a": "\0"}, 1.5]}), &Fonts::with(&[]));
    assert_eq!(data, json!({"<U+0000>": [{"a": "<U+0000>"}, 1.5]}));
}

#[test]
fn a_letter_keeps_a_few_marks_and_no_pile_of_them() {
    assert_eq!(shown("Zoe\u{308} 1\u{308}"), "Zoe\u{308} 1<U+0308>");
    assert_eq!(shown("e\u{301}\u{301}\u{301}\u{301}"), "e\u{301}\u{301}\u{301}<U+0301>");
}

#[test]
fn right_to_left_words_are_set_apart_from_ours() {
    assert_eq!(shown("אב גד 4.2 beats הו."), "\u{2067}אב גד\u{2069} 4.2 beats \u{2067}הו\u{2069}.");
    assert_eq!(shown("אב, גד 4"), "\u{2067}אב, גד 4\u{2069}");
}

#[test]
fn long_stretches_can_wrap_and_our_ids_stay_whole() {
    for whole in ["investigation.injection_resistance.drop", "It fell short in 2 of 8 cases (25%), as before."] {
        assert_eq!(shown(whole), whole);
    }
    for long in ["QUJD".repeat(100), "x\u{a0}".repeat(50), "! ".repeat(50) + "!", "( ".repeat(50) + "a"] {
        let broken = shown(&long);
        assert_eq!(broken.replace('\u{200b}', ""), long);
        assert!(broken.split('\u{200b}').all(|piece| piece.chars().count() <= 12));
    }
}

#[test]
fn a_text_is_shortened_by_the_room_that_it_takes_in_print() {
    let shorten = |text: &str| Style::default().shorten(text, 12);
    assert_eq!(["abcdefghijkl", "WWWWWWW", "漢字"].map(shorten), ["abcdefghijkl", "WWWWWW…", "漢…"]);
}

#[test]
fn a_template_cannot_reach_the_disk_and_its_faults_have_lines() {
    for reach in [r#"#read("Cargo.toml")"#, r#"#import "@preview/cetz:0.4.0""#] {
        let error = typeset(&format!("Text\n{reach}"), &Value::Null).unwrap_err().one_line();
        assert!(error.starts_with("main.typ:2: ") && error.contains("not found"), "{error}");
    }
}
