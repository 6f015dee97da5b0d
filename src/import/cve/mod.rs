//! CVE JSON 5 records as prioritization cases.

mod mask;
mod record;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;
use walkdir::WalkDir;

use self::record::Record;
use crate::case::hunt::HuntFile;
use crate::error::{Error, Result};
use crate::input::{Document, MIB};

const LARGEST_RECORD: u64 = 16 * MIB;
const WHAT_TO_NAME: &str = "name CVE JSON 5 records, or folders of them";

#[derive(Debug, Default)]
pub(crate) struct Imported {
    pub(crate) cases: Vec<HuntFile>,
    pub(crate) skipped: Vec<Skipped>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Skipped {
    #[serde(serialize_with = "as_displayed")]
    pub(crate) path: PathBuf,
    pub(crate) id: Option<String>,
    pub(crate) reason: String,
}

/// Serde would refuse a path that is not UTF-8.
fn as_displayed<S: serde::Serializer>(path: &Path, out: S) -> std::result::Result<S::Ok, S::Error> {
    out.collect_str(&path.display())
}

/// Reads the named files, and the `.json` files anywhere in the named folders, in order of name.
pub(crate) fn import(paths: &[PathBuf]) -> Result<Imported> {
    Error::gather(paths.iter().filter_map(|path| path.metadata().map_err(Error::reading(path)).err()))?;
    let mut importer = Importer::default();
    for path in paths {
        if path.is_dir() {
            importer.add_folder(path);
        } else {
            let json = read_json(path).map_err(|error| error.remedy(WHAT_TO_NAME))?;
            importer.add(path, json);
        }
    }
    let imported = importer.imported;
    if imported.cases.is_empty() { Err(nothing_imported(paths, &imported.skipped)) } else { Ok(imported) }
}

#[derive(Default)]
struct Importer {
    imported: Imported,
    /// The file that each case came from, by id.
    origins: HashMap<String, PathBuf>,
}

impl Importer {
    fn add_folder(&mut self, folder: &Path) {
        let walk = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter();
        let visible = |entry: &walkdir::DirEntry| !entry.file_name().to_string_lossy().starts_with('.');
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || visible(entry)) {
            match entry {
                Ok(entry) if entry.file_type().is_dir() || !has_json_name(entry.path()) => {}
                Ok(entry) => match read_json(entry.path()) {
                    Ok(json) => self.add(entry.path(), json),
                    Err(error) => self.skip(entry.path(), None, error.cause().to_owned()),
                },
                Err(error) => self.skip(error.path().unwrap_or(folder), None, format!("cannot read: {error}")),
            }
        }
    }

    fn add(&mut self, path: &Path, json: Value) {
        let record = match Record::read(json) {
            Ok(record) => record,
            Err(reason) => return self.skip(path, None, reason),
        };
        let case = match self.origins.get(record.id()) {
            Some(first) => Err(format!("a duplicate of {}", first.display())),
            None => record.to_case(),
        };
        match case {
            Ok(case) => {
                self.origins.insert(case.id.clone(), path.to_owned());
                self.imported.cases.push(case);
            }
            Err(reason) => self.skip(path, Some(record.id().to_owned()), reason),
        }
    }

    fn skip(&mut self, path: &Path, id: Option<String>, reason: String) {
        self.imported.skipped.push(Skipped { path: path.to_owned(), id, reason });
    }
}

fn has_json_name(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
}

fn read_json(path: &Path) -> Result<Value> {
    serde_json::from_str(Document::open(path, LARGEST_RECORD)?.text())
        .map_err(|error| Error::input(format!("not JSON: {error}")).in_file(path).on_line(error.line().max(1) as u64))
}

fn nothing_imported(paths: &[PathBuf], skipped: &[Skipped]) -> Error {
    let Some(first) = skipped.first() else {
        let error = Error::input("no `.json` file was found").remedy(WHAT_TO_NAME);
        return if let [only] = paths { error.in_file(only) } else { error };
    };
    let others = match skipped.len() - 1 {
        0 => String::new(),
        count => format!(" ({count} more skipped)"),
    };
    Error::input(format!("no case could be made: {}{others}", first.reason))
        .in_file(&first.path)
        .remedy("name published CVE JSON 5 records that have English text and a CVSS 3.0 or 3.1 vector")
}

#[cfg(test)]
mod tests {
    use std::fs;

    use serde_json::json;

    use super::*;
    use crate::error::ErrorKind;

    fn record(id: &str) -> String {
        let cna = json!({
            "descriptions": [{"lang": "en", "value": "A flaw."}],
            "metrics": [{"cvssV3_1": {"vectorString": "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H"}}],
        });
        json!({"cveMetadata": {"cveId": id, "state": "PUBLISHED"}, "containers": {"cna": cna}}).to_string()
    }

    fn folder_of(files: &[(&str, &str)]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        folder
    }

    #[test]
    fn a_folder_is_read_in_order_and_each_skip_says_why() {
        let folder = folder_of(&[
            ("b.JSON", &format!("\u{feff}{}", record("CVE-2099-0001"))),
            ("a/deep/a.json", &record("CVE-2099-0002")),
            ("c.json", &record("CVE-2099-0001")),
            ("d.json", "{\n\n  oops"),
            ("e.json", "[1]"),
            ("f.json", &record("../CVE-2099-0003")),
            ("README.md", "text"),
            (".git/x.json", "text"),
        ]);
        let imported = import(&[folder.path().to_owned()]).unwrap();
        assert_eq!(imported.cases.iter().map(|case| &case.id).collect::<Vec<_>>(), ["CVE-2099-0002", "CVE-2099-0001"]);
        let reasons = ["a duplicate of", "at line 3", "not a CVE JSON 5 record", "is not a CVE id"];
        assert_eq!(imported.skipped.len(), reasons.len());
        for (skipped, reason) in imported.skipped.iter().zip(reasons) {
            assert!(skipped.reason.contains(reason), "{skipped:?}");
        }
        assert_eq!(imported.skipped[0].id.as_deref(), Some("CVE-2099-0001"));
    }

    #[test]
    fn a_missing_path_a_named_file_that_is_not_json_and_no_case_are_bad_input() {
        let folder = folder_of(&[("good.json", &record("CVE-2099-0001")), ("notes/a.txt", "\nno"), ("o.json", "{}")]);
        for (names, expected) in [
            (&["good.json", "absent"][..], "cannot read"),
            (&["good.json", "notes/a.txt"], "a.txt:2"),
            (&["notes"], "no `.json` file"),
            (&["o.json"], "no case could be made: not a CVE JSON 5 record"),
        ] {
            let error = import(&names.iter().map(|name| folder.path().join(name)).collect::<Vec<_>>()).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Input);
            assert!(error.to_string().contains(expected) && error.to_string().contains("help:"), "{error}");
        }
    }
}
