//! A package: its ZIP, each file of its seal, and each stored input.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use serde_json::Value;
use tempfile::TempDir;

use super::sample::{FILES, PACKAGE, RUNS, chained, lines, score};
use super::{picked, seed};
use crate::evidence::package::Package;

/// A partial copy has the sample's real signature, and is small.
const KEPT: [&str; 2] = ["data/gates.csv", "data/inputs/catalogs.json"];
const SEALED: [&str; 7] = [
    "copy.zip",
    "copy/bagit.txt",
    "copy/bag-info.txt",
    "copy/manifest-sha256.txt",
    "copy/tagmanifest-sha256.txt",
    "copy/signatures/signer.crt",
    "copy/signatures/tagmanifest.sig",
];
const MAPPINGS: [&str; 6] =
    ["workflow.json", "gates.json", "controls.json", "frameworks.json", "catalogs.json", "attack.json"];
/// From here on, each run has two first bytes: for its plan, and for its case.
const BY_RUN: usize = SEALED.len() + MAPPINGS.len();
static COPIES: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    ["copy", "copy.zip"].iter().for_each(|name| PACKAGE.write_partial(&KEPT, &folder.path().join(name)).unwrap());
    folder
});

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let sealed = SEALED.map(|name| fs::read(COPIES.path().join(name)).unwrap());
    let mappings = MAPPINGS.map(|name| {
        let mut mapping: Value = serde_json::from_slice(RUNS[0].input(name)).unwrap();
        if name == "attack.json" {
            for table in ["techniques", "groups", "software", "campaigns", "mitigations"] {
                mapping[table] = mapping[table].as_object().unwrap().clone().into_iter().take(5).collect();
            }
        }
        mapping.to_string().into_bytes()
    });
    let own = RUNS.iter().flat_map(|run| ["plan.json", "cases.jsonl"].map(|name| run.input(name).to_vec()));
    sealed.into_iter().chain(mappings).chain(own).enumerate().map(|(pick, bytes)| seed(pick, bytes)).collect()
}

pub(super) fn run(input: &[u8]) -> bool {
    let (pick, bytes) = picked(input);
    let (run, name) = match pick.checked_sub(BY_RUN) {
        Some(own) => (&RUNS[own / 2 % RUNS.len()], ["plan.json", "cases.jsonl"][own % 2]),
        None if pick < SEALED.len() => return is_intact_with(SEALED[pick], bytes),
        None => (&RUNS[0], MAPPINGS[pick - SEALED.len()]),
    };
    run.plan_with(name, bytes).and_then(|plan| score(&plan, &chained(&lines(&run.entries)), input)).is_ok()
}

fn is_intact_with(name: &str, bytes: &[u8]) -> bool {
    let (path, (copy, _)) = (COPIES.path().join(name), name.split_once('/').unwrap_or((name, "")));
    let original = fs::read(&path).unwrap();
    fs::write(&path, bytes).unwrap();
    let is_intact = is_intact(&COPIES.path().join(copy));
    fs::write(&path, &original).unwrap();
    // A ZIP has dates and other fields that no signature covers.
    assert!(!is_intact || name == copy || bytes == original, "{name} was changed, and passed");
    is_intact
}

fn is_intact(path: &Path) -> bool {
    let Ok(package) = Package::open(path) else { return false };
    let (faults, signed, stamped) = (package.check_kept_files(), package.check_signature(), package.check_timestamp());
    let is_intact = package.is_partial() && faults.is_empty() && signed.is_ok() && stamped.is_ok();
    if is_intact {
        assert_eq!(package.digest(), PACKAGE.digest());
        for name in package.names().filter(|name| package.holds(name)) {
            assert!(package.read(name, u64::MAX).unwrap() == FILES[name], "{name} was changed, and passed");
        }
    }
    is_intact
}
