//! Takes the official text of the mapped statements from a user's OSCAL catalogue, and leaves the rest behind.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::Deserialize;

use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::base::input::files::open_document;
use crate::base::text::clip;
use crate::model::control::Control;
use crate::model::plan::catalogue::{Excerpt, insertion};

/// NIST's whole catalogue is about a sixth of this.
const LARGEST_CATALOGUE: u64 = 64 * MIB;
const LONGEST_STATEMENT: usize = 10_000;
const LONGEST_TITLE: usize = 300;

#[derive(Deserialize)]
struct CatalogueFile {
    catalog: Node,
}

/// The catalogue, a group, a control or a part.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Node {
    metadata: Metadata,
    id: String,
    name: String,
    prose: String,
    params: Vec<Parameter>,
    parts: Vec<Node>,
    controls: Vec<Node>,
    groups: Vec<Node>,
}

#[derive(Default, Deserialize)]
struct Metadata {
    title: String,
    version: String,
}

#[derive(Deserialize)]
struct Parameter {
    id: String,
    label: Option<String>,
}

impl Node {
    fn flatten(&self) -> Vec<&Self> {
        let inner = self.groups.iter().chain(&self.controls).chain(&self.parts).flat_map(Self::flatten);
        std::iter::once(self).chain(inner).collect()
    }

    /// A part's own prose, or else that of the parts within it. Of a control, only its statement.
    fn text(&self) -> String {
        if !self.prose.is_empty() && self.name == "assessment-objective" {
            return self.prose.clone();
        }
        let parts = self.parts.iter().filter(|part| !self.name.is_empty() || part.name == "statement");
        let pieces: Vec<String> = std::iter::once(self.prose.clone()).chain(parts.map(Self::text)).collect();
        pieces.join(" ").trim().to_owned()
    }
}

impl Excerpt {
    pub(super) fn open<'a>(path: &Path, wanted: impl Iterator<Item = &'a Control>) -> Result<Self> {
        let document = open_document(path, LARGEST_CATALOGUE)?;
        let is_yaml =
            path.extension().is_some_and(|end| ["yaml", "yml"].iter().any(|own| end.eq_ignore_ascii_case(own)));
        let remedy = "give an OSCAL catalogue in JSON or YAML; a profile must be resolved first";
        let file: CatalogueFile =
            if is_yaml { document.yaml() } else { document.json() }.map_err(|error| error.remedy(remedy))?;
        let nodes = file.catalog.flatten();
        let by_id: HashMap<&str, &Node> = nodes.iter().map(|node| (node.id.as_str(), *node)).collect();
        let text_of = |control: &Control| {
            let text = by_id.get(control.part()).or_else(|| by_id.get(control.id.as_str()))?.text();
            (!text.is_empty()).then(|| (control.id.clone(), text))
        };
        let statements: BTreeMap<String, String> = wanted.filter_map(text_of).collect();
        if statements.is_empty() {
            return Err(Error::input("the catalogue has none of the mapped statements").in_file(path).remedy(
                "give one with CSF 2.0, with the AI RMF, or with CA-7 or IR-4 and their SP 800-53A objectives",
            ));
        }
        if let Some((id, _)) = statements.iter().find(|(_, text)| text.chars().count() > LONGEST_STATEMENT) {
            return Err(Error::input(format!("the text of `{id}` is over {LONGEST_STATEMENT} characters"))
                .in_file(path)
                .remedy("map its parts one by one"));
        }
        let labels: HashMap<&str, &str> = nodes
            .iter()
            .flat_map(|node| &node.params)
            .filter_map(|each| Some((&*each.id, each.label.as_deref()?)))
            .collect();
        let inserted = statements.values().flat_map(|text| insertion().captures_iter(text));
        let parameters = inserted
            .filter_map(|found| Some((found[1].to_owned(), clip(labels.get(&found[1])?, LONGEST_TITLE).to_owned())))
            .collect();
        let Metadata { title, version } = &file.catalog.metadata;
        let [title, version] = [title, version].map(|text| clip(text, LONGEST_TITLE).to_owned());
        Ok(Self { title, version, statements, parameters })
    }
}
