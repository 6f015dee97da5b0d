//! The options in a request's address. Only those that are read here have any effect.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::query::Object;
use super::refusal::{Allowed, Refusal};

pub(super) struct Parameters(HashMap<String, String>);

impl Parameters {
    pub(super) fn of(query: Option<&str>) -> Self {
        Self(url::form_urlencoded::parse(query.unwrap_or_default().as_bytes()).into_owned().collect())
    }

    pub(super) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub(super) fn is_on(&self, name: &str) -> bool {
        self.get(name).is_some_and(|value| !value.eq_ignore_ascii_case("false"))
    }

    /// Writes them into the body of a search, so that there is one thing to check.
    pub(super) fn add_to(&self, body: &mut Object) -> Allowed<()> {
        if let Some(name) = ["source", "explain", "suggest_field", "search_pipeline"].iter().find(|it| self.is_on(it)) {
            return Err(Refusal::unsupported("parameter", name));
        }
        let given = |name: &'static str| Some((name.to_owned(), typed(self.get(name)?)));
        let list = |name: &str| self.get(name).map(|items| items.split(','));
        if let Some(text) = self.get("q") {
            let mut query = Object::from_iter([("query".to_owned(), text.into())]);
            query.extend(["default_operator", "analyzer", "analyze_wildcard", "lenient"].into_iter().filter_map(given));
            query.extend(self.get("df").map(|field| ("default_field".to_owned(), field.into())));
            body.insert("query".to_owned(), json!({"query_string": query}));
        }
        let same = ["from", "size", "min_score", "track_total_hits", "track_scores", "version", "seq_no_primary_term"];
        body.extend(same.into_iter().filter_map(given));
        for name in ["docvalue_fields", "stored_fields"] {
            body.extend(list(name).map(|fields| (name.to_owned(), fields.collect())));
        }
        let sort_key =
            |key: &str| key.rsplit_once(':').map_or_else(|| key.into(), |(name, order)| json!({name: order}));
        body.extend(list("sort").map(|keys| ("sort".to_owned(), keys.map(sort_key).collect())));
        match (given("_source"), list("_source_includes").or_else(|| list("_source")), list("_source_excludes")) {
            (Some((name, Value::Bool(false))), ..) => drop(body.insert(name, false.into())),
            (_, None, None) => {}
            (_, includes, excludes) => {
                let includes: Value = includes.into_iter().flatten().filter(|field| *field != "true").collect();
                let excludes: Value = excludes.into_iter().flatten().collect();
                body.insert("_source".to_owned(), json!({"includes": includes, "excludes": excludes}));
            }
        }
        Ok(())
    }
}

fn typed(text: &str) -> Value {
    match text.to_ascii_lowercase().as_str() {
        "" | "true" => true.into(),
        "false" => false.into(),
        _ => text.parse::<serde_json::Number>().map_or_else(|_| text.into(), Value::from),
    }
}
