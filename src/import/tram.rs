//! Reports annotated for TRAM, in MITRE Annotation Toolkit JSON, as technique cases.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value;

use super::draft::Draft;
use super::files;
use super::labelled::Labelled;
use crate::base::error::Result;
use crate::model::case::Source;
use crate::protocol::attack::technique_ids;

const LICENCE: &str =
    "The labels are Apache-2.0, © The MITRE Corporation. Each text stays under its publisher's terms.";

#[derive(Deserialize)]
struct Report {
    signal: String,
    asets: Vec<Annotations>,
}

#[derive(Deserialize)]
struct Annotations {
    /// Such as `Native API (T1106)`.
    #[serde(rename = "type")]
    label: String,
    /// Each starts with two offsets, in characters.
    annots: Vec<Vec<Value>>,
}

pub(crate) fn import(paths: &[PathBuf], suite: &mut Draft) -> Result<()> {
    files::each_json(paths, &["mjson", "json"], suite, |path, json, suite| {
        let Some(report) = files::typed::<Report>(path, json, "a TRAM report", suite) else { return Ok(()) };
        let letters: Vec<char> = report.signal.chars().collect();
        let passage = |span: &Vec<Value>| {
            let offset = |position: usize| usize::try_from(span.get(position)?.as_u64()?).ok();
            Some(letters.get(offset(0)?..offset(1)?)?.iter().collect::<String>())
        };
        let mut labels = Vec::new();
        for set in &report.asets {
            let Some(id) = technique_ids(&set.label).next() else { continue };
            let Some(passages) = set.annots.iter().map(passage).collect::<Option<Vec<_>>>() else {
                suite.skip(path, None, format!("a span of {id} lies outside the text"));
                return Ok(());
            };
            labels.extend(passages.into_iter().map(|passage| (id.clone(), passage)));
        }
        let source = Source::published("TRAM, Center for Threat-Informed Defense", LICENCE);
        let mut labelled = Labelled::new(&files::case_name(&files::stem(path), &report.signal), &report.signal, source);
        labelled.techniques(&labels, &[]);
        suite.hunt(path, labelled.case)
    })
}
