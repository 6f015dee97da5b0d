//! Names that lead out of a package, files that are none, and ZIPs that tools read differently.

use std::process::Command;

use super::Fault::{In, Unopened};
use super::archive::{Entry, LINK, PIPE, REGULAR, end, entries_of, parts, zip};
use super::{ESCAPES, SEALED, copy, refused, refused_at, refused_zip};
use crate::support::forge::LEDGER;
use crate::support::{read, sha256};

const MANIFEST: &str = "manifest-sha256.txt";

/// The place of a line that is added to the manifest.
fn added_line() -> String {
    format!("{MANIFEST}:{}", read(SEALED.package().path(MANIFEST)).lines().count() + 1)
}

#[test]
fn a_signed_manifest_cannot_lead_out_of_the_package() {
    let outside = SEALED.path("plan.yaml");
    let digest = sha256(read(&outside));
    for name in [outside.to_str().unwrap(), "data/../../plan.yaml", "data\\..\\plan.yaml", "data/\u{1b}[2J"] {
        let forgery = copy();
        forgery.package().scratch.write("plan.yaml", read(&outside));
        forgery.edit(MANIFEST, |bytes| bytes.extend(format!("{digest}  {name}\n").bytes()));
        refused(forgery.sign(), In("files", &added_line(), ""));
    }
}

#[test]
fn a_signed_manifest_cannot_list_a_name_twice() {
    let forgery = copy();
    forgery.edit(MANIFEST, |bytes| bytes.extend(format!("{}  {LEDGER}\n", sha256("")).bytes()));
    refused(forgery.sign(), In("files", &added_line(), LEDGER));
}

#[test]
fn a_zip_cannot_hold_a_name_that_is_outside_or_repeated() {
    let with = |name: &str, bytes: &str| zip(&[entries_of(&copy()), vec![Entry::new(name, REGULAR, bytes)]].concat());
    // Any file that is added is refused, so these must be refused for more than that.
    let (_, unlisted) = refused_zip(&with("beside", ""), In("files", "beside", "")).faults("files").remove(0);
    for (name, place) in [
        ("../beside", "../beside"),
        ("/beside", "/beside"),
        ("data/../../beside/", "data/../../beside/"),
        (ESCAPES, ""),
    ] {
        assert_ne!(refused_zip(&with(name, ""), In("files", place, "")).faults("files")[0].1, unlisted);
    }
    refused_zip(&with(&"deep/".repeat(10_000), ""), In("files", "", "")).says("deep/deep/");
    // With the same bytes, so that only the repeat is at fault.
    refused_zip(&with(LEDGER, &read(SEALED.package().path(LEDGER))), In("files", LEDGER, ""));
}

#[test]
fn a_link_or_a_pipe_is_never_opened() {
    for (name, mode) in [(LEDGER, LINK), (LEDGER, PIPE), ("bag-info.txt", PIPE)] {
        let (forgery, fault) = (copy(), In("files", name, ""));
        let (package, target) = (forgery.package(), SEALED.package().path(name));
        forgery.remove(name);
        let missing = forgery.checks().faults("files");
        let irregular = Entry::new(name, mode, target.to_str().unwrap());
        let zipped = refused_zip(&zip(&[entries_of(&forgery), vec![irregular]].concat()), fault);
        match mode {
            LINK => std::os::unix::fs::symlink(target, package.path(name)).unwrap(),
            _ => assert!(Command::new("mkfifo").arg(package.path(name)).status().unwrap().success()),
        }
        for verified in [zipped, refused_at(&package.scratch, "package", fault)] {
            // It is not passed over as missing, and not read and held against a manifest.
            assert_ne!(verified.never_says(MANIFEST).faults("files"), missing);
        }
    }
}

#[test]
fn escapes_in_a_files_name_are_spelled_out() {
    let forgery = copy();
    forgery.write(&format!("data/{ESCAPES}"), "");
    refused(&forgery, In("files", "data/", ""));
    forgery.verify().says(r"data/\u{1b}[2J");
}

/// Python's zipfile and Info-ZIP go back from the end by the directory's length, and would unpack the second.
#[test]
fn a_zip_with_a_sound_and_a_forged_directory_is_refused() {
    let (sound, forged) = (entries_of(&copy()), entries_of(copy().replace("data/results.json", "format", "forged")));
    let (contents, directory) = parts(&sound, 0);
    let (other_contents, other_directory) = parts(&forged, 0);
    let end = end(sound.len(), contents.len(), other_directory.len());
    refused_zip(&[contents, directory, other_contents, other_directory, end].concat(), Unopened(""));
}
