//! Small packages that would take gigabytes or hours, if they were read as they ask to be.

use flate2::{Compress, Compression, FlushCompress};
use serde_json::json;

use super::archive::{Entry, REGULAR, end, entries_of, parts, zip};
use super::contents::{with_cases, with_log};
use super::{ask, capped, copy, other_commands, refused, refused_at, refused_zip};
use crate::support::forge::{Forgery, LEDGER};
use crate::support::sha256;

const MIB: usize = 1 << 20;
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
fn large_is_refused(forgery: &Forgery, fault: &str) {
    let scratch = forgery.package().scratch;
    capped(&scratch, &["verify", "package"]).exits(3).says(fault);
    scratch.write("package.zip", zip(&entries_of(forgery)));
    ask(&scratch, &other_commands("package.zip")[0]).exits(3);
}

#[test]
fn a_zip_bomb_is_not_unpacked() {
    let mut entries = entries_of(&copy());
    let ledger = entries.iter_mut().find(|entry| entry.name == LEDGER).unwrap();
    (ledger.bytes, ledger.unpacked) = (deflated_zeros(4000), Some(4000 * MIB as u32));
    refused_zip(&zip(&entries), "as a ZIP bomb does");

    entries.iter_mut().for_each(|entry| entry.unpacked = entry.unpacked.map(|_| 1000));
    refused_zip(&zip(&entries), "data/ledger.jsonl: the file cannot be read");
}

#[test]
fn a_gzip_bomb_among_the_logs_is_not_unpacked() {
    let gzip = [&b"\x1f\x8b\x08\0\0\0\0\0\0\x03"[..], &deflated_zeros(4000), &[0; 8]].concat();
    refused(&with_log(&gzip), "the plan digest in entry 0");
}

#[test]
fn a_package_over_the_limit_is_not_hashed() {
    let package = copy().package();
    for name in ["data/results.csv", "data/gates.csv"] {
        std::fs::File::create(package.path(name)).unwrap().set_len(9 << 30).unwrap();
    }
    refused_at(&package.scratch, "package", "the package is over the limit");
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
        refused(forgery.reseal(), "data/report.pdf: the PDF ");
    }
}

#[test]
#[ignore = "writes large files"]
fn a_huge_line_is_refused() {
    for (name, fault) in [
        (LEDGER, "entry 0 is too long"),
        ("data/inputs/cases.jsonl", "the case is over the limit"),
        ("manifest-sha256.txt", "manifest-sha256.txt: the file is over the limit"),
    ] {
        let forgery = copy();
        forgery.write(name, "0".repeat(65 * MIB) + "\n");
        large_is_refused(if name.starts_with("data/") { forgery.reseal() } else { forgery.sign() }, fault);
    }
}

#[test]
#[ignore = "writes large files"]
fn json_that_swells_when_it_is_parsed_is_not_parsed() {
    let field = format!("{{\"crowd\":{},", crowd());
    for (name, place, fault) in [
        (LEDGER, "", "entry 0 is not an entry: it holds too many values"),
        (LEDGER, "\"output\":", "it holds too many values"),
        ("data/inputs/cases.jsonl", "\"alert\":", "it holds too many values"),
        ("data/inputs/plan.json", "\"subject\": ", "it holds too many values"),
        ("data/results.json", "", "results.json:1: it says"),
    ] {
        large_is_refused(copy().replace(name, &format!("{place}{{"), &(place.to_owned() + &field)).reseal(), fault);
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
        large_is_refused(forgery.rechain().reseal(), "gives another ending than the attempt's replies do");
    }
}

#[test]
#[ignore = "writes large files"]
fn a_plan_of_millions_of_attempts_is_not_laid_out() {
    large_is_refused(&with_cases(9_000, 100), "it is too short for the 1800000 attempts");
}

#[test]
#[ignore = "writes many files"]
fn too_many_files_are_not_listed() {
    let (contents, directory) = parts(&[Entry::new("bagit.txt", REGULAR, "")], 0);
    let end = end(1_000_000, contents.len(), 1_000_000 * directory.len());
    refused_zip(&[contents, directory.repeat(1_000_000), end].concat(), "more than 200000 entries");

    let (forgery, digest) = (copy(), sha256(""));
    let listed: String = (0..300_000).map(|number| format!("{digest}  data/{number}\n")).collect();
    forgery.edit("manifest-sha256.txt", |bytes| bytes.extend(listed.bytes()));
    large_is_refused(forgery.sign(), "a package may have at most 200000 files");

    let package = copy().package();
    (0..200_000).for_each(|number| drop(std::fs::File::create(package.path(&format!("data/{number}"))).unwrap()));
    refused_at(&package.scratch, "package", "more than 200000 entries");
}
