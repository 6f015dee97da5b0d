//! CVE JSON 5 records as prioritization cases.

mod record;

use std::path::PathBuf;

use super::draft::Draft;
use super::files;
use crate::base::error::Result;
use record::Record;

pub(crate) fn import(paths: &[PathBuf], suite: &mut Draft) -> Result<()> {
    files::each_json(paths, &["json"], suite, |path, json, suite| {
        match Record::read(json).map(|record| (record.to_case(), record)) {
            Ok((Ok(case), _)) => suite.hunt(path, case)?,
            Ok((Err(reason), record)) => suite.skip(path, Some(record.id()), reason),
            Err(reason) => suite.skip(path, None, reason),
        }
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use std::fs;

    use serde_json::json;

    use super::*;
    use crate::base::error::ErrorKind;
    use crate::import::draft::Summary;
    use crate::import::draft::write;

    fn import(paths: &[PathBuf]) -> Result<Summary> {
        write(tempfile::tempdir().unwrap().path(), Default::default(), "records", |suite| super::import(paths, suite))
    }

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
        assert_eq!(imported.imported, 2);
        let named =
            [("c.json", "b.JSON"), ("d.json", "line 3"), ("e.json", "`cveMetadata`"), ("f.json", "../CVE-2099-0003")];
        assert_eq!(imported.skipped.len(), named.len());
        for (skipped, (file, value)) in imported.skipped.iter().zip(named) {
            assert!(skipped.path.ends_with(file) && skipped.reason.contains(value), "{skipped:?}");
        }
        assert_eq!(imported.skipped[0].id.as_deref(), Some("CVE-2099-0001"));
    }

    #[test]
    fn a_missing_path_a_named_file_that_is_not_json_and_no_case_are_bad_input() {
        let folder = folder_of(&[("good.json", &record("CVE-2099-0001")), ("notes/a.txt", "\nno"), ("o.json", "{}")]);
        for (names, place, value) in [
            (&["good.json", "absent"][..], "absent", "os error 2"),
            (&["good.json", "notes/a.txt"], "a.txt:2", ""),
            (&["notes"], "notes", "`.json`"),
            (&["o.json"], "o.json", "`cveMetadata`"),
        ] {
            let error = import(&names.iter().map(|name| folder.path().join(name)).collect::<Vec<_>>()).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::Input);
            assert!(error.place().unwrap().ends_with(place) && error.cause().contains(value), "{error}");
            assert!(error.to_string().contains("help:"), "{error}");
        }
    }
}
