//! Sigma's log sources and field names, in terms of our tables and columns.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use crate::base::error::did_you_mean;
use crate::base::input::built_in;
use crate::base::text::squash;
use crate::simulate::incident::truth::Table;

const JSON_COLUMNS: [&str; 7] = [
    "requestParameters",
    "responseElements",
    "additionalEventData",
    "resources",
    "target",
    "TargetResources",
    "ConditionalAccessPolicies",
];

pub(super) static SOURCES: LazyLock<Vec<Source>> = LazyLock::new(|| {
    let mut sources: Vec<Source> = built_in(include_str!("../../../../storylines/sources/sigma.yaml"));
    for Source { kinds, marks, .. } in &mut sources {
        marks.extend(kinds.iter().flat_map(|(name, values)| values.iter().map(move |it| format!("\"{name}\":{it},"))));
    }
    sources
});

#[derive(Debug, Default, Deserialize)]
pub(super) struct LogSource {
    product: Option<String>,
    category: Option<String>,
    service: Option<String>,
}

#[derive(Debug, Deserialize)]
pub(super) struct Source {
    #[serde(flatten)]
    name: LogSource,
    pub(super) table: Table,
    #[serde(default, rename = "where")]
    kinds: BTreeMap<String, Vec<Value>>,
    /// `kinds`, as a line spells them.
    #[serde(skip)]
    marks: Vec<String>,
    #[serde(default)]
    fields: BTreeMap<String, String>,
    /// The type of each record that a row may join, with a field that shows that it does.
    #[serde(default)]
    pub(super) records: BTreeMap<String, String>,
}

/// A column, or a place in the JSON that a column holds.
#[derive(Clone, Debug)]
pub(super) struct Field {
    pub(super) column: &'static str,
    pub(super) path: Vec<String>,
}

impl LogSource {
    /// Its position in `SOURCES`.
    pub(super) fn find(&self) -> Option<usize> {
        SOURCES.iter().position(|Source { name, .. }| {
            (name.product.is_none() || name.product == self.product)
                && (&name.category, &name.service) == (&self.category, &self.service)
        })
    }
}

impl Source {
    pub(super) fn holds(&self, table: Table, line: &str) -> bool {
        table == self.table && (self.marks.is_empty() || self.marks.iter().any(|mark| line.contains(mark)))
    }

    /// The error is a cause and its remedy.
    pub(super) fn field(&self, name: &str) -> Result<Field, (String, String)> {
        let columns = self.table.columns();
        let own = self.fields.get(name).map_or(name.trim_start_matches("properties."), String::as_str);
        let column = |name: &str| {
            let exact = columns.iter().find(|column| *column == name);
            exact.or_else(|| columns.iter().find(|column| squash(column) == squash(name)))
        };
        let within = || {
            let (outer, path) = own.split_once('.')?;
            let column = column(outer).filter(|column| JSON_COLUMNS.contains(&column.as_str()))?;
            Some(Field { column, path: path.split('.').map(str::to_owned).collect() })
        };
        column(own).map(|column| Field { column, path: Vec::new() }).or_else(within).ok_or_else(|| {
            let known = columns.iter().chain(self.fields.keys()).map(String::as_str);
            let remedy = did_you_mean(name, known).unwrap_or_else(|| "test one of its columns".to_owned());
            (format!("the table `{}` has no field `{name}`", self.table.word()), remedy)
        })
    }
}
