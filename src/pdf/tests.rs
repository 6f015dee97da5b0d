use serde_json::{Value, json};

use super::{legible, render, world};
use crate::error::Result;

const LIST: &str = r#"#set document(title: "Report")
#import "parts.typ": shown
#for text in json("data.json") { shown(text) }"#;
const PARTS: &str = "#let shown(text) = [#par(text) #par(strong(emph(text))) #par(raw(text))]";

fn typeset(main: &str, data: &Value) -> Result<Vec<u8>> {
    render(&[("main.typ", main), ("parts.typ", PARTS)], data, &[], "2026-01-05T12:00:00Z".parse().unwrap(), "report")
}

fn shown(text: &str) -> String {
    legible::value(&text.into()).as_str().unwrap().to_owned()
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
    let covered: Vec<char> =
        ('\0'..=char::MAX).take(0x2_0000).filter(|character| world::has_glyph(*character)).collect();
    assert!(covered.len() > 3000);
    typeset(LIST, &covered.chunks(200).map(String::from_iter).collect()).unwrap();
}

#[test]
fn what_cannot_be_seen_is_spelled_out() {
    assert_eq!(
        shown("a\u{202e}b\u{200b} \u{1b}\u{ad} \u{e000}漢 \u{e0041}\r"),
        "a<U+202E>b<U+200B> <U+001B><U+00AD> <U+E000><U+6F22> <U+E0041><U+000D>"
    );
    assert_eq!(shown("Zoë ≥ 5\u{a0}%\tпривет\r\nend"), "Zoë ≥ 5\u{a0}% привет\nend");
    assert_eq!(legible::value(&json!({"\0": [{"a": "\0"}, 1.5]})), json!({"<U+0000>": [{"a": "<U+0000>"}, 1.5]}));
}

#[test]
fn long_tokens_can_wrap_but_hashes_and_ids_stay_whole() {
    let hash = crate::digest::sha256_hex("");
    for whole in [&hash, &format!("head {hash}\nnext"), "baseline.investigation.false_alarm_rate"] {
        assert_eq!(shown(whole), whole);
    }
    assert!(shown(&format!("https://example.org/files/{hash}.bin")).contains(&hash));
    for long in ["QUJD".repeat(100), hash.repeat(2), "x\u{a0}".repeat(50)] {
        let broken = shown(&long);
        assert_eq!(broken.replace('\u{200b}', ""), long);
        assert!(broken.split('\u{200b}').all(|piece| piece.chars().count() <= 8));
    }
}

#[test]
fn a_template_cannot_reach_the_disk_and_its_faults_have_lines() {
    for reach in [r#"#read("Cargo.toml")"#, r#"#import "@preview/cetz:0.4.0""#] {
        let error = typeset(&format!("Text\n{reach}"), &Value::Null).unwrap_err().one_line();
        assert!(error.starts_with("main.typ:2: ") && error.contains("not found"), "{error}");
    }
}
