//! A folder of prompt templates. Case text is only ever a value in a template, never a template.

use std::sync::Arc;

use include_dir::Dir;
use minijinja::{Environment, Value};

use crate::base::json::compact_json;

pub(crate) struct Templates {
    folder: &'static Dir<'static>,
    environment: Environment<'static>,
}

impl Templates {
    pub(crate) fn new(folder: &'static Dir<'static>) -> Self {
        let mut templates = Self { folder, environment: Environment::new() };
        templates.environment.add_filter("json", |value: Value| compact_json(&value));
        for (name, source) in templates.sources() {
            templates.environment.add_template(name, source).expect("tests render every template");
        }
        templates
    }

    /// Each template by name.
    pub(crate) fn sources(&self) -> std::collections::BTreeMap<&'static str, &'static str> {
        self.folder.files().filter_map(|file| Some((file.path().to_str()?, file.contents_utf8()?))).collect()
    }

    pub(crate) fn render(&self, name: &str, values: impl Into<Value>) -> Arc<str> {
        self.environment
            .get_template(name)
            .and_then(|template| template.render(values))
            .expect("tests render every template")
            .into()
    }
}
