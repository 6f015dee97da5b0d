//! Names that lead out of a package, files that are none, and ZIPs that tools read differently.

use std::process::Command;

use super::archive::{Entry, LINK, PIPE, REGULAR, end, entries_of, parts, zip};
use super::{ESCAPES, SEALED, copy, refused, refused_at, refused_zip};
use crate::support::forge::LEDGER;
use crate::support::{read, sha256};

const MANIFEST: &str = "manifest-sha256.txt";

#[test]
fn a_signed_manifest_cannot_lead_out_of_the_package() {
    let outside = SEALED.path("plan.yaml");
    let digest = sha256(read(&outside));
    for name in [outside.to_str().unwrap(), "data/../../plan.yaml", "data\\..\\plan.yaml", "data/\u{1b}[2J"] {
        let forgery = copy();
        forgery.package().scratch.write("plan.yaml", read(&outside));
        forgery.edit(MANIFEST, |bytes| bytes.extend(format!("{digest}  {name}\n").bytes()));
        refused(forgery.sign(), "this manifest may not list");
    }
}

#[test]
fn a_signed_manifest_cannot_list_a_name_twice() {
    let forgery = copy();
    forgery.edit(MANIFEST, |bytes| bytes.extend(format!("{}  {LEDGER}\n", sha256("")).bytes()));
    refused(forgery.sign(), "is listed twice");
}

#[test]
fn a_zip_cannot_hold_a_name_that_is_outside_or_repeated() {
    for (name, fault) in [
        ("../beside", "../beside: no file in a package may have this name"),
        ("/beside", "/beside: no file in a package may have this name"),
        ("data/../../beside/", "no file in a package may have this name"),
        (ESCAPES, "no file in a package may have this name"),
        (&"deep/".repeat(10_000), "deep/deep/"),
        (LEDGER, "data/ledger.jsonl: the ZIP holds this name more than once"),
    ] {
        refused_zip(&zip(&[entries_of(&copy()), vec![Entry::new(name, REGULAR, "")]].concat()), fault);
    }
}

#[test]
fn a_link_or_a_pipe_is_never_opened() {
    for (name, mode) in [(LEDGER, LINK), (LEDGER, PIPE), ("bag-info.txt", PIPE)] {
        let (forgery, fault) = (copy(), format!("{name}: this is a link or another irregular file"));
        let (package, target) = (forgery.package(), SEALED.package().path(name));
        forgery.remove(name);
        let irregular = Entry::new(name, mode, target.to_str().unwrap());
        refused_zip(&zip(&[entries_of(&forgery), vec![irregular]].concat()), &fault);
        match mode {
            LINK => std::os::unix::fs::symlink(target, package.path(name)).unwrap(),
            _ => assert!(Command::new("mkfifo").arg(package.path(name)).status().unwrap().success()),
        }
        refused_at(&package.scratch, "package", &fault);
    }
}

#[test]
fn escapes_in_a_files_name_are_spelled_out() {
    let forgery = copy();
    forgery.write(&format!("data/{ESCAPES}"), "");
    refused(&forgery, r"data/\u{1b}[2J");
}

/// Python's zipfile and Info-ZIP go back from the end by the directory's length, and would unpack the second.
#[test]
fn a_zip_with_a_sound_and_a_forged_directory_is_refused() {
    let (sound, forged) = (entries_of(&copy()), entries_of(copy().replace("data/results.json", "format", "forged")));
    let (contents, directory) = parts(&sound, 0);
    let (other_contents, other_directory) = parts(&forged, 0);
    let end = end(sound.len(), contents.len(), other_directory.len());
    refused_zip(
        &[contents, directory, other_contents, other_directory, end].concat(),
        "its directory is not where it says",
    );
}
