//! CSAF 2 advisories, with one prioritization case for each vulnerability.

use std::path::PathBuf;

use indexmap::{IndexMap, IndexSet};
use serde::Deserialize;
use serde_json::Value;

use super::draft::Draft;
use super::{files, products, vectors};
use crate::base::error::Result;
use crate::base::text::pattern;
use crate::import::mask;
use crate::model::case::Source;
use crate::model::case::hunt::HuntFile;

#[derive(Deserialize)]
struct Advisory {
    document: Heading,
    #[serde(default)]
    product_tree: Value,
    #[serde(default)]
    vulnerabilities: Vec<Vulnerability>,
}

#[derive(Deserialize)]
struct Heading {
    title: String,
    publisher: Publisher,
    tracking: Tracking,
    #[serde(default)]
    distribution: Value,
    license_expression: Option<String>,
    #[serde(default)]
    notes: Vec<Note>,
}

#[derive(Deserialize)]
struct Publisher {
    name: String,
}

#[derive(Deserialize)]
struct Tracking {
    id: String,
}

#[derive(Deserialize)]
struct Note {
    category: String,
    text: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Vulnerability {
    cve: Option<String>,
    title: Option<String>,
    cwe: Value,
    /// CSAF 2.1 has a list in its place.
    cwes: Vec<Value>,
    notes: Vec<Note>,
    product_status: Value,
    /// CSAF 2.1 calls them metrics.
    #[serde(alias = "metrics")]
    scores: Vec<Value>,
}

pub(crate) fn import(paths: &[PathBuf], suite: &mut Draft) -> Result<()> {
    files::each_json(paths, &["json"], suite, |path, json, suite| {
        let Some(advisory) = files::typed::<Advisory>(path, json, "a CSAF advisory", suite) else { return Ok(()) };
        let mut products = IndexMap::new();
        find_products(&advisory.product_tree, &mut products);
        if advisory.vulnerabilities.is_empty() {
            suite.skip(path, Some(&advisory.document.tracking.id), "the advisory lists no vulnerability");
        }
        for (number, flaw) in (1..).zip(&advisory.vulnerabilities) {
            let id = format!("{}-{}", advisory.document.tracking.id, flaw.cve.clone().unwrap_or(format!("{number}")));
            match flaw.key().and_then(|key| Ok((key, advisory.text(flaw, &products)?))) {
                Ok((key, text)) => {
                    let case = HuntFile::new(id, mask::ratings(&text), key);
                    suite.hunt(path, HuntFile { source: Some(advisory.document.source()), ..case })?;
                }
                Err(reason) => suite.skip(path, Some(&id), format!("{id}: {reason}")),
            }
        }
        Ok(())
    })
}

/// Names by id, from anywhere in the tree.
fn find_products<'a>(tree: &'a Value, products: &mut IndexMap<&'a str, &'a str>) {
    products.extend(tree["product_id"].as_str().zip(tree["name"].as_str()));
    let inner = tree.as_array().into_iter().flatten().chain(tree.as_object().into_iter().flat_map(|all| all.values()));
    inner.for_each(|branch| find_products(branch, products));
}

impl Heading {
    fn source(&self) -> Source {
        let (publisher, marking) = (&self.publisher.name, self.distribution["tlp"]["label"].as_str());
        let marking = marking.map(|label| format!("TLP:{label}"));
        let terms = [self.license_expression.as_deref(), marking.as_deref(), self.distribution["text"].as_str()];
        let terms = terms.into_iter().flatten().collect::<Vec<_>>().join("; ");
        Source::published(&format!("{publisher} advisories"), &terms)
    }
}

impl Advisory {
    fn text(&self, flaw: &Vulnerability, products: &IndexMap<&str, &str>) -> std::result::Result<String, String> {
        // The advisory's summary speaks of all its flaws at once.
        let shared = self.document.notes.iter().filter(|_| self.vulnerabilities.len() == 1);
        let describes = |note: &&Note| ["summary", "description", "details"].contains(&note.category.as_str());
        let notes = flaw.notes.iter().chain(shared).filter(describes);
        let paragraphs: IndexSet<&str> = notes.map(|note| note.text.trim()).filter(|text| !text.is_empty()).collect();
        if paragraphs.is_empty() {
            return Err("no description".to_owned());
        }
        let ids = ["known_affected", "first_affected", "last_affected"].map(|status| &flaw.product_status[status]);
        let names = ids.into_iter().flat_map(files::texts).filter_map(|id| products.get(id));
        let affected = products::listed(names.map(ToString::to_string));
        let weaknesses = [&flaw.cwe].into_iter().chain(&flaw.cwes).filter_map(|cwe| cwe["name"].as_str());
        let weaknesses = Vec::from_iter(weaknesses.collect::<IndexSet<_>>()).join("; ");
        let heading = [
            ("Advisory", Some(self.document.title.as_str())),
            ("Title", flaw.title.as_deref().filter(|title| !pattern!(r"^CVE-[\d-]+$").is_match(title))),
            ("Weakness", Some(weaknesses.as_str()).filter(|names| !names.is_empty())),
            ("Affected", affected.as_deref()),
        ];
        let heading: String =
            heading.iter().filter_map(|(name, value)| Some(format!("{name}: {}\n", (*value)?))).collect();
        Ok(format!("{heading}\n{}", Vec::from_iter(paragraphs).join("\n\n")).replace("\r\n", "\n"))
    }
}

impl Vulnerability {
    fn key(&self) -> std::result::Result<vectors::Key, String> {
        let scores = || self.scores.iter().map(|score| score.get("content").unwrap_or(score));
        let of = |version| scores().filter_map(|score| score[version]["vectorString"].as_str()).collect::<Vec<_>>();
        let texts = ["cvss_v3", "cvss_v4"].into_iter().map(of).find(|vectors| !vectors.is_empty());
        vectors::agreed(texts.unwrap_or_default(), "the advisory")
    }
}
