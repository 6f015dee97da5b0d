//! What the sensors log of a generated company: its causes, each verb's records, and the export.

mod causes;
mod export;
mod verbs;

use serde_json::Value;

use crate::support::logs::lines_of;
use crate::support::scratch::Scratch;
use crate::support::{items, read_yaml, text};

/// A row, with the name of its table.
type Row = (String, Value);

struct Suite {
    scratch: Scratch,
    cases: Vec<Value>,
}

impl Suite {
    fn generate(options: &str) -> Self {
        Self::generate_in(Scratch::empty(), options)
    }

    fn generate_in(scratch: Scratch, options: &str) -> Self {
        scratch.huntproof(&Vec::from_iter(format!("suite generate --out cases {options}").split(' '))).exits(0);
        let paths = std::fs::read_dir(scratch.path("cases")).unwrap().map(|entry| entry.unwrap().path());
        let mut cases: Vec<Value> = paths.filter(|path| path.is_file()).map(read_yaml).collect();
        cases.sort_by_key(|case| case["id"].to_string());
        Self { scratch, cases }
    }

    /// The rows of a case's `logs` or `company`. Each must keep to its table's declared columns.
    fn rows(&self, logs: &Value) -> Vec<Row> {
        let mut rows = Vec::new();
        for (log, declaring) in items(logs).iter().zip(items(&self.cases[0]["logs"])) {
            let declared = std::collections::HashSet::<&str>::from_iter(items(&declaring["columns"]).iter().map(text));
            for line in lines_of(&self.scratch.path("cases").join(text(&log["path"]))) {
                let row: Value = serde_json::from_str(&line).unwrap();
                assert!(row.as_object().unwrap().keys().all(|field| declared.contains(field.as_str())), "{line}");
                rows.push((text(&log["table"]).to_owned(), row));
            }
        }
        rows
    }

    fn company(&self) -> Vec<Row> {
        self.rows(&self.cases[0]["company"])
    }
}
