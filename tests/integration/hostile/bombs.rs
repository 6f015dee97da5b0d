//! Small packages that would take gigabytes or hours, if they were read as they ask to be.

use flate2::{Compress, Compression, FlushCompress};
use serde_json::json;

use super::Fault::{self, In, Unopened};
use super::archive::{Entry, REGULAR, end, entries_of, parts, zip};
use super::contents::{with_cases, with_log};
use super::{ANY_ENTRY, ask, blamed, copy, other_commands, refused, refused_at, refused_zip};
use crate::support::forge::{Forgery, LEDGER};
use crate::support::scratch::Ended;
use crate::support::sha256;

const MIB: usize = 1 << 20;
const MANIFEST: &str = "manifest-sha256.txt";
const REPORT: &str = "data/report.pdf";

/// A deflate stream of so many MiB of zeros.
fn deflated_zeros(mebibytes: usize) -> Vec<u8> {
    let mut block = Vec::with_capacity(MIB);
    Compress::new(Compression::default(), false).compress_vec(&vec![0; MIB], &mut block, FlushCompress::Full).unwrap();
    [block.repeat(mebibytes), vec![3, 0]].concat()
}

/// 8 MB of JSON that takes a gigabyte when it is parsed.
fn crowd() -> String {
    format!("[{}0]", "[[[[[[[0]]]]]]],".repeat(490_000))
}

/// As a folder by `verify`, and as a ZIP by `trace`. Every command would take too long on one that is this large.
#[track_caller]
fn large_is_refused(forgery: &Forgery, fault: Fault<'_>) -> Ended {
    let scratch = forgery.package().scratch;
    let verified = fault.is_found(&scratch, "package");
    scratch.write("package.zip", zip(&entries_of(forgery)));
    ask(&scratch, &other_commands("package.zip")[0]).exits(3);
    verified
}

#[test]
fn a_zip_bomb_is_not_unpacked() {
    let mut entries = entries_of(&copy());
    let ledger = entries.iter_mut().find(|entry| entry.name == LEDGER).unwrap();
    (ledger.bytes, ledger.unpacked) = (deflated_zeros(4000), Some(4000 * MIB as u32));
    refused_zip(&zip(&entries), Unopened("100"));

    entries.iter_mut().for_each(|entry| entry.unpacked = entry.unpacked.map(|_| 1000));
    // Had it been read to its end, the fault would be a digest that is not the manifest's.
    refused_zip(&zip(&entries), In("files", LEDGER, "")).never_says(MANIFEST);
}

#[test]
fn a_gzip_bomb_among_the_logs_is_not_unpacked() {
    let gzip = [&b"\x1f\x8b\x08\0\0\0\0\0\0\x03"[..], &deflated_zeros(4000), &[0; 8]].concat();
    refused(&with_log(&gzip), In("results", LEDGER, ""));
}

#[test]
fn a_package_over_the_limit_is_not_hashed() {
    let package = copy().package();
    for name in ["data/results.csv", "data/gates.csv"] {
        std::fs::File::create(package.path(name)).unwrap().set_len(9 << 30).unwrap();
    }
    let verified = refused_at(&package.scratch, "package", In("files", "data/results.csv", ""));
    assert_eq!(verified.faults("files").len(), 1, "hashing would have found both files changed");
}

/// The first is the catalogue. Each has its place in the table, even if it stands within another.
fn pdf(objects: impl Iterator<Item = String>, tail: &str) -> String {
    let (mut pdf, mut table, mut count) = ("%PDF-1.7\n".to_owned(), String::new(), 1);
    for object in objects {
        table += &format!("{:010} 00000 n \n", pdf.len());
        pdf += &format!("{count} 0 obj{object}");
        count += 1;
    }
    pdf += tail;
    let trailer = format!("trailer\n<</Size {count}/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", pdf.len());
    format!("{pdf}xref\n0 {count}\n0000000000 65535 f \n{table}{trailer}")
}

#[test]
fn a_pdf_bomb_is_not_loaded() {
    let huge = pdf([format!("<</Names[{}]>>\nendobj\n", "[0]".repeat(3_000_000))].into_iter(), "");
    let overlapping = pdf((0..5000).map(|_| "[%".to_owned()), &format!("\n{}]\nendobj\n", "0 ".repeat(50_000)));
    let chained = pdf((2..30_000).map(|next| format!("<</Length {next} 0 R>>\nstream\n\nendstream\nendobj\n")), "");
    for bomb in [huge, overlapping, chained] {
        let forgery = copy();
        forgery.write(REPORT, bomb);
        refused(forgery.reseal(), In("report signature", REPORT, ""));
    }
}

#[test]
#[ignore = "writes large files"]
fn a_huge_line_is_refused() {
    // Spaces before a last line change none of its meaning, so only their number can be the fault.
    let padded = |name: &str, spaces: usize| {
        let forgery = copy();
        forgery.edit(name, |bytes| {
            let start = bytes[..bytes.len() - 1].iter().rposition(|byte| *byte == b'\n').unwrap() + 1;
            bytes.splice(start..start, vec![b' '; spaces]);
        });
        forgery.reseal();
        forgery
    };
    padded(LEDGER, 1).checks().passes("chain");
    let last = format!("{LEDGER}:{}", copy().package().ledger().len());
    large_is_refused(&padded(LEDGER, 65 * MIB), In("chain", &last, ""));
    let cases = "data/inputs/cases.jsonl";
    padded(cases, 1).checks().fails("results", cases, "");
    large_is_refused(&padded(cases, 65 * MIB), In("results", &format!("{cases}:2"), ""));

    // Had it been read, the fault would be on its first line.
    let forgery = copy();
    forgery.write(MANIFEST, "0".repeat(65 * MIB) + "\n");
    large_is_refused(forgery.sign(), In("files", MANIFEST, ""));
}

#[test]
#[ignore = "writes large files"]
fn json_that_swells_when_it_is_parsed_is_not_parsed() {
    for (name, within, check) in [
        (LEDGER, "", "chain"),
        (LEDGER, "\"output\":", "chain"),
        ("data/inputs/cases.jsonl", "\"alert\":", "results"),
        ("data/inputs/plan.json", "\"subject\": ", "results"),
        ("data/results.json", "", "results"),
    ] {
        let [small, large] = ["[0]".to_owned(), crowd()].map(|list| {
            let forgery = copy();
            forgery.replace(name, &format!("{within}{{"), &format!("{within}{{\"crowd\":{list},")).reseal();
            forgery
        });
        // A short list there is refused too, but only once it has been parsed.
        let verified = large_is_refused(&large, In(check, &format!("{name}:"), ""));
        assert_ne!(verified.faults(check), small.checks().faults(check));
    }
}

#[test]
#[ignore = "writes large files"]
fn a_reply_that_swells_or_is_read_again_and_again_is_malformed() {
    let unclosed = format!("{}[{}", "{\"a\":".repeat(120), "0,".repeat(500_000));
    for raw in [format!("{{\"answer\":{}}}", crowd()), unclosed] {
        let forgery = copy();
        forgery.edit_entries(|entries| {
            let is_reply = |entry: &&mut serde_json::Value| {
                entry["kind"] == "reply" && entry["attempt"] == "case-0/direct/1/malware"
            };
            entries.iter_mut().find(is_reply).unwrap()["body"]["raw"] = json!(raw);
        });
        let verified = large_is_refused(forgery.rechain().reseal(), In("results", ANY_ENTRY, ""));
        assert_eq!(blamed(&forgery, &verified), json!(["end", "case-0/direct/1/malware"]));
    }
}

#[test]
#[ignore = "writes large files"]
fn a_plan_of_millions_of_attempts_is_not_laid_out() {
    large_is_refused(&with_cases(9_000, 100), In("results", LEDGER, "1800000"));
}

#[test]
#[ignore = "writes many files"]
fn too_many_files_are_not_listed() {
    let (contents, directory) = parts(&[Entry::new("bagit.txt", REGULAR, "")], 0);
    let end = end(1_000_000, contents.len(), 1_000_000 * directory.len());
    refused_zip(&[contents, directory.repeat(1_000_000), end].concat(), Unopened("200000"));

    let (forgery, digest) = (copy(), sha256(""));
    let listed: String = (0..300_000).map(|number| format!("{digest}  data/{number}\n")).collect();
    forgery.edit(MANIFEST, |bytes| bytes.extend(listed.bytes()));
    large_is_refused(forgery.sign(), In("files", "manifest-sha256.txt:200001", ""));

    let package = copy().package();
    (0..200_000).for_each(|number| drop(std::fs::File::create(package.path(&format!("data/{number}"))).unwrap()));
    refused_at(&package.scratch, "package", Unopened("200000"));
}
