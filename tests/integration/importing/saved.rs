//! Files as people save them.

use std::io::{Cursor, Write};

use serde_json::json;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::{Import, import, shell};
use crate::support::plans::vector_hunts;
use crate::support::scratch::Scratch;
use crate::support::snapshot::snapshot;

const CLEAN: &str =
    "Id,Created,Title,Verdict\n7,2026-03-04 17:30,\"Odd, \"\"café\"\"\nlogon\",TP\n8,2026-03-25 09:00,Scan,FP\n";

fn alerts(name: &str, bytes: impl AsRef<[u8]>, flags: &str) -> Import {
    import("table", name, bytes, &format!("--id Id --key verdict=Verdict {flags}"))
}

fn separated_by(separator: u8) -> String {
    let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
    for record in csv::ReaderBuilder::new().has_headers(false).from_reader(CLEAN.as_bytes()).records() {
        writer.write_record(&record.unwrap()).unwrap();
    }
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

/// A workbook whose sheets each hold a title and then the clean table, with its times as date cells.
fn workbook(sheets: &[&str]) -> Vec<u8> {
    let text = |value: &str| format!("<c t=\"inlineStr\"><is><t>{value}</t></is></c>");
    let number = |value: f64, style: u8| format!("<c s=\"{style}\"><v>{value}</v></c>");
    let rows = [
        text("Closed alerts"),
        ["Id", "Created", "Title", "Verdict"].map(text).concat(),
        [number(7.0, 0), number(46085.0 + 17.5 / 24.0, 1), text("Odd, \"café\"\nlogon"), text("TP")].concat(),
        [number(8.0, 0), number(46106.375, 1), text("Scan"), text("FP")].concat(),
    ];
    let listed: String =
        sheets.iter().map(|name| format!("<sheet name=\"{name}\" sheetId=\"1\" r:id=\"s\"/>")).collect();
    let link = |id: &str, kind: &str, target: &str| {
        let kind = format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!("<Relationships><Relationship Id=\"{id}\" Type=\"{kind}\" Target=\"{target}\"/></Relationships>")
    };
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in [
        ("_rels/.rels", link("w", "officeDocument", "xl/workbook.xml")),
        ("xl/workbook.xml", format!("<workbook><sheets>{listed}</sheets></workbook>")),
        ("xl/_rels/workbook.xml.rels", link("s", "worksheet", "worksheets/sheet1.xml")),
        (
            "xl/styles.xml",
            r#"<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="22"/></cellXfs></styleSheet>"#.to_owned(),
        ),
        (
            "xl/worksheets/sheet1.xml",
            format!("<worksheet><sheetData><row>{}</row></sheetData></worksheet>", rows.join("</row><row>")),
        ),
    ] {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn every_saving_of_a_table_gives_the_same_cases() {
    let clean = alerts("a.csv", CLEAN, "").cases();
    assert_eq!(clean[0]["alert"], json!({"created": "2026-03-04T17:30:00Z", "title": "Odd, \"café\"\nlogon"}));
    let dated = |one: &str, other: &str| CLEAN.replace("2026-03-04 17:30", one).replace("2026-03-25 09:00", other);
    let texts = [
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.trim_end().to_owned(),
        separated_by(b';'),
        format!("sep=|\n{}", separated_by(b'|')),
        format!("Closed alerts, March\nExported:;today;;\n\n{};;;\n\n", separated_by(b';')),
        CLEAN.replace("Id,Created,Title,Verdict", " ID ,CREATED,title,verdict"),
        CLEAN.replace("\n8,", "\n\nId,Created,Title,Verdict\n8,"),
        dated("04/03/2026 17:30", "25/03/2026 09:00"),
        dated("3/4/26 5:30 PM", "3/25/26 9:00 AM"),
        dated("4 Mar 2026 18:30 +01:00", "1774429200"),
    ];
    for text in texts {
        assert_eq!(alerts("a.csv", &text, "").cases(), clean, "{text}");
    }
    let wide: Vec<u8> = format!("\u{feff}{}", separated_by(b'\t')).encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(alerts("a.txt", wide, "").cases(), clean);
    assert_eq!(alerts("a.xlsx", workbook(&["March"]), "").cases(), clean);
    let first = json!({"id": 7, "created": "2026-03-04T17:30:00Z", "title": "Odd, \"café\"\nlogon", "verdict": "TP"});
    let second = json!({"verdict": "FP", "id": "8", "title": "Scan", "created": "2026-03-25T09:00:00Z", "host": null});
    assert_eq!(alerts("a.jsonl", format!("{first}\r\n\r\n{second}"), "").cases(), clean);
    assert_eq!(alerts("a.json", format!("{:#}", json!([first, second])), "").cases(), clean);
}

#[test]
fn two_possible_readings_are_named_and_a_flag_settles_them() {
    let table = "Id,Created,Verdict\n7,03/04/2026,TP\n";
    alerts("a.csv", table, "").refused("2026-04-03 2026-03-04 --dates").at("a.csv:2");
    assert_eq!(alerts("a.csv", table, "--dates month-first").cases()[0]["alert"]["created"], "2026-03-04");
    alerts("a.xlsx", workbook(&["March", "April"]), "").refused("March April");
    assert_eq!(alerts("a.xlsx", workbook(&["March", "April"]), "--sheet april").cases().len(), 2);
    alerts("a.csv", "Id,verdict,VERDICT\n7,TP,FP\n", "").refused("Verdict 2 3").at("a.csv:1");
}

#[test]
fn a_bad_row_is_refused_on_its_own_line() {
    let start = CLEAN.replace('\n', "\r\n") + "\r\n";
    assert_eq!(alerts("a.csv", format!("{start}9,,a,\"TP\""), "").cases().len(), 3);
    for (row, facts) in [
        (&b"9,,a,b,TP\r\n"[..], "5 4"),
        (b"9,,\"a,TP\r\n10,,b,TP", ""),
        (b"9,,a,\"TP", ""),
        (b"9,,caf\xe9,TP", "UTF-8"),
    ] {
        alerts("a.csv", [start.as_bytes(), row].concat(), "").refused(facts).at("a.csv:6");
    }
    alerts("a.jsonl", "{\"Id\": 1}\n\n{\"Id\": \n", "").refused("JSON").at("a.jsonl:");
    alerts("a.jsonl", "// mine\n{\"Id\": 1}", "").refused("").at("a.jsonl:1");
    alerts("a.xlsx", &workbook(&["March"])[..300], "").refused("xlsx").at("a.xlsx");
    alerts("a.csv", "\n\n", "").refused("").at("a.csv");
    alerts("a.csv", "Id,Verdikt\n7,TP\n", "").refused("Verdict verdikt");
    alerts("a.csv", format!("Id,Verdict{}\n7,TP{0}\n", ",x".repeat(2000)), "").refused("2000");
}

#[test]
fn cases_saved_as_an_array_or_with_bare_returns_are_read() {
    let cases = vector_hunts(2);
    for (name, text) in
        [("a.json", format!("{:#}", json!(cases))), ("a.jsonl", format!("{}\r{}\r", cases[0], cases[1]))]
    {
        let scratch = Scratch::empty();
        scratch.write(name, text);
        assert_eq!(scratch.huntproof(&["suite", "lint", name, "--json"]).exits(0).json()["cases"], 2);
    }
}

#[test]
fn what_an_editor_did_to_a_plan_or_case_is_named() {
    let mistakes = [
        ("check", "p.yaml", "```yaml\nformat: 1\n```\n", 1),
        ("check", "p.yaml", "format:\u{a0}1\ntitle: x\n", 1),
        ("check", "p.yaml", "format: \"1\"\n", 1),
        ("check", "p.yaml", "subject:\n\tkind: baseline\n", 2),
        ("check", "p.yaml", "\n", 2),
        ("suite lint", "c.json", "// mine\n{}", 1),
        ("suite lint", "c.json", "[\n{\"format\": 1.0}]", 2),
        ("suite lint", "c.json", "{\"format\": 1,}", 1),
    ];
    let errors = mistakes.map(|(command, name, text, line)| {
        let scratch = Scratch::empty();
        scratch.write(name, text);
        let ended = shell(&scratch, &format!("{command} {name}")).exits(2).at(&format!("{name}:{line}"));
        format!("# {text:?}\n{}", ended.printed())
    });
    snapshot("errors", &errors.join("\n"));
}
