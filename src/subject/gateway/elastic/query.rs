//! Holds the body of a search to what depends only on the documents that a lane can see.
//!
//! The lane's alias hides the other documents. What is left to stop is whatever reads past a filter, reads another index,
//! or tells when a document was written. So each query and aggregation must be on a list.

use serde_json::{Map, Value, json};

use super::refusal::{Allowed, Refusal};
use super::schema::{ALL_TEXT, INDEX_NAME, ROW};
use crate::base::json::plain_text;
use crate::base::text::pattern;
use crate::subject::gateway::wildcard::matches;

pub(super) type Object = Map<String, Value>;

/// The fields that a wildcard must not reach.
const HIDDEN: [&str; 3] = [ROW, "_seq_no", "_index"];
/// These work on the words of the whole index, and so could be made to count the hidden ones.
const EXPANSION_OPTIONS: [&str; 4] = ["rewrite", "fuzzy_rewrite", "max_expansions", "fuzzy_max_expansions"];
const AGGREGATIONS: &str = "terms multi_terms rare_terms composite missing range date_range ip_range histogram \
    date_histogram auto_date_histogram avg sum min max stats extended_stats value_count cardinality percentiles \
    percentile_ranks median_absolute_deviation weighted_avg bucket_sort avg_bucket sum_bucket min_bucket max_bucket \
    stats_bucket extended_stats_bucket percentiles_bucket cumulative_sum derivative serial_diff";

pub(super) struct Guard {
    /// The field that holds what the product knows as `_id`.
    pub(super) id_field: &'static str,
}

impl Guard {
    pub(super) fn search(&self, body: &mut Object) -> Allowed<()> {
        // Where a search stops early, it has read the background and not the case.
        body.retain(|key, value| !["timeout", "terminate_after", "stats"].contains(&&**key) && !is_unset(key, value));
        for (key, value) in body.iter_mut() {
            match key.as_str() {
                "query" | "post_filter" => self.query(value)?,
                "aggs" | "aggregations" => self.aggregations(value)?,
                "collapse" => self.options(value)?,
                "search_after" | "track_total_hits" | "min_score" => plain(key, value)?,
                _ => self.option_of_hits(key, value)?,
            }
        }
        let keys = self.break_ties(body);
        // As on any server, a page that does not say where a tie ended starts after all of it.
        if let Some(Value::Array(after)) = body.get_mut("search_after").filter(|it| each(it).count() == keys) {
            after.push("~".into());
        }
        Ok(())
    }

    fn option_of_hits(&self, key: &str, value: &mut Value) -> Allowed<()> {
        match key {
            "from" | "size" | "track_scores" | "version" | "seq_no_primary_term" => plain(key, value),
            // Our own fields are taken out of each hit.
            "_source" => Ok(()),
            "highlight" if !value.to_string().contains("\"highlight_query\"") => Ok(()),
            "sort" => each_mut(value).try_for_each(|key| self.sort_key(key)),
            "fields" | "docvalue_fields" | "stored_fields" => each_mut(value).try_for_each(|field| match field {
                Value::Object(_) => self.options(field),
                Value::String(name) if name == "_source" => Ok(()),
                // A hit always has its id.
                Value::String(name) if name == "_none_" => {
                    self.id_field.clone_into(name);
                    Ok(())
                }
                _ => self.rename(field),
            }),
            _ => Err(Refusal::unsupported("option", key)),
        }
    }

    fn sort_key(&self, key: &mut Value) -> Allowed<()> {
        let named = |name: &str| match name {
            "_score" => Ok(name.to_owned()),
            "_doc" | "_shard_doc" => Ok(self.id_field.to_owned()),
            _ => self.field(name),
        };
        match key {
            Value::String(name) => *name = named(name)?,
            Value::Object(keys) => {
                for (name, mut order) in std::mem::take(keys) {
                    self.options(&mut order)?;
                    keys.insert(named(&name)?, order);
                }
            }
            _ => return Err(Refusal::bad("[sort] takes fields, and objects of fields")),
        }
        Ok(())
    }

    /// The server leaves ties in the order of writing, with the case's events last. Ids are random.
    /// Gives the number of keys before the one that is added.
    fn break_ties(&self, body: &mut Object) -> usize {
        let mut keys = Vec::from_iter(body.get("sort").into_iter().flat_map(each).cloned());
        let count = keys.iter().map(|key| key.as_object().map_or(1, Map::len)).sum::<usize>();
        if count == 0 {
            keys = vec!["_score".into()];
            body.insert("track_scores".to_owned(), true.into());
        }
        keys.push(self.id_field.into());
        body.insert("sort".to_owned(), keys.into());
        count.max(1)
    }

    fn query(&self, query: &mut Value) -> Allowed<()> {
        let clauses = object("a query", query)?;
        for (mut kind, mut body) in std::mem::take(clauses) {
            match kind.as_str() {
                "bool" | "constant_score" | "dis_max" | "boosting" => {
                    for (key, value) in object(&kind, &mut body)? {
                        match key.as_str() {
                            "must" | "should" | "filter" | "must_not" | "queries" | "positive" | "negative" => {
                                each_mut(value).try_for_each(|inner| self.query(inner))?
                            }
                            _ => plain(key, value)?,
                        }
                    }
                }
                "term"
                | "terms"
                | "range"
                | "prefix"
                | "wildcard"
                | "regexp"
                | "fuzzy"
                | "match"
                | "match_phrase"
                | "match_phrase_prefix"
                | "match_bool_prefix" => self.by_field(&kind, &mut body)?,
                "match_all" | "match_none" | "exists" => self.options(&mut body)?,
                "multi_match" | "query_string" | "simple_query_string" => self.free_text(&kind, &mut body)?,
                "ids" => {
                    self.options(&mut body)?;
                    let ids = Vec::from_iter(each(&body["values"]));
                    (kind, body) = ("terms".to_owned(), json!({self.id_field: ids}));
                }
                _ => return Err(Refusal::unsupported("query", &kind)),
            }
            clauses.insert(kind, body);
        }
        Ok(())
    }

    fn by_field(&self, kind: &str, body: &mut Value) -> Allowed<()> {
        let fields = object(kind, body)?;
        for (name, mut value) in std::mem::take(fields) {
            if kind == "terms" && value.is_object() {
                return Err(Refusal::unsupported("lookup of terms for", &name));
            }
            self.options(&mut value)?;
            fields.insert(if kind == "terms" && name == "_name" { name } else { self.field(&name)? }, value);
        }
        Ok(())
    }

    fn free_text(&self, kind: &str, body: &mut Value) -> Allowed<()> {
        self.options(body)?;
        for (key, value) in object(kind, body)? {
            match key.as_str() {
                "fields" | "default_field" => each_mut(value).try_for_each(|field| {
                    let written = plain_text(field);
                    let (name, boost) = written.split_at(written.find('^').unwrap_or(written.len()));
                    let name = if name == "*" || name == "*.*" { ALL_TEXT.to_owned() } else { self.field(name)? };
                    *field = (name + boost).into();
                    Allowed::Ok(())
                })?,
                "query" if kind == "query_string" => *value = self.query_text(&plain_text(value))?.into(),
                "quote_field_suffix" => return Err(Refusal::unsupported("option", key)),
                _ => {}
            }
        }
        Ok(())
    }

    /// Lucene's syntax. All that could be a field's name is taken for one, even inside quotes.
    fn query_text(&self, text: &str) -> Allowed<String> {
        let text = pattern!(r"(^|[\s(+!-])(_index|_id)(\s*:)").replace_all(text, |found: &regex::Captures<'_>| {
            [&found[1], if &found[2] == "_id" { self.id_field } else { INDEX_NAME }, &found[3]].concat()
        });
        let unescaped =
            pattern!(r"(?s)\\(?:u([0-9A-Fa-f]{4})|(.))").replace_all(&text, |found: &regex::Captures<'_>| {
                let coded = found.get(1).and_then(|code| char::from_u32(u32::from_str_radix(code.as_str(), 16).ok()?));
                let letter = coded.or_else(|| found.get(2)?.as_str().chars().next());
                // An escaped colon ends no name.
                letter.filter(|letter| *letter != ':').unwrap_or('x').to_string()
            });
        let words = pattern!(r"\^[0-9.]+|\*:\*(?:$|[\s)])").replace_all(&unescaped, " ");
        for found in pattern!(r"([A-Za-z0-9_.*]+)\s*:").captures_iter(&words) {
            if HIDDEN.iter().any(|hidden| matches(&found[1], hidden)) {
                return Err(Refusal::unsupported("field", &found[1]));
            }
        }
        Ok(text.to_string())
    }

    fn aggregations(&self, named: &mut Value) -> Allowed<()> {
        for aggregation in object("aggs", named)?.values_mut() {
            for (kind, body) in object("an aggregation", aggregation)? {
                match kind.as_str() {
                    "meta" => {}
                    "aggs" | "aggregations" => self.aggregations(body)?,
                    "filter" => self.query(body)?,
                    "filters" | "adjacency_matrix" => {
                        for (key, value) in object(kind, body)? {
                            match (key.as_str(), value) {
                                ("filters", Value::Object(by_name)) => {
                                    by_name.values_mut().try_for_each(|query| self.query(query))?
                                }
                                ("filters", list) => each_mut(list).try_for_each(|query| self.query(query))?,
                                (_, value) => plain(key, value)?,
                            }
                        }
                    }
                    "top_hits" => {
                        let options = object(kind, body)?;
                        options.retain(|key, value| !is_unset(key, value));
                        options.iter_mut().try_for_each(|(key, value)| self.option_of_hits(key, value))?;
                        self.break_ties(options);
                    }
                    "bucket_selector" | "bucket_script" => arithmetic(&body["script"])?,
                    _ if AGGREGATIONS.split_whitespace().any(|known| known == kind) => {
                        if kind.ends_with("terms") {
                            // An empty bucket would be a hidden document's word.
                            object(kind, body)?.retain(|key, value| match key.as_str() {
                                "min_doc_count" => plain_text(value).parse::<u64>().is_ok_and(|least| least > 0),
                                key => !key.starts_with("shard_"),
                            });
                        }
                        self.sources(body)?
                    }
                    _ => return Err(Refusal::unsupported("aggregation", kind)),
                }
            }
        }
        Ok(())
    }

    /// Each `field` of an aggregation, however deep.
    fn sources(&self, body: &mut Value) -> Allowed<()> {
        match body {
            Value::Array(items) => items.iter_mut().try_for_each(|item| self.sources(item)),
            Value::Object(options) => options.iter_mut().try_for_each(|(key, value)| match key.as_str() {
                "script" => Err(Refusal::unsupported("option", key)),
                "field" if value.is_string() => self.rename(value),
                _ => self.sources(value),
            }),
            _ => Ok(()),
        }
    }

    /// A value, or options of which none holds a query or a script.
    fn options(&self, body: &mut Value) -> Allowed<()> {
        let Value::Object(options) = body else { return plain("value", body) };
        options.retain(|key, _| !EXPANSION_OPTIONS.contains(&key.as_str()));
        options.iter().try_for_each(|(key, value)| plain(key, value))?;
        self.sources(body)
    }

    fn rename(&self, field: &mut Value) -> Allowed<()> {
        *field = self.field(&plain_text(field))?.into();
        Ok(())
    }

    /// The name that the server knows a field by.
    fn field(&self, name: &str) -> Allowed<String> {
        match name {
            "_id" => Ok(self.id_field.to_owned()),
            "_index" => Ok(INDEX_NAME.to_owned()),
            _ if name.starts_with('_') || name != "*" && HIDDEN.iter().any(|hidden| matches(name, hidden)) => {
                Err(Refusal::unsupported("field", name))
            }
            _ => Ok(name.to_owned()),
        }
    }
}

/// A script may reckon with the numbers of a bucket, as `HAVING` does, and call nothing.
fn arithmetic(script: &Value) -> Allowed<()> {
    let source = script.as_str().or_else(|| script["source"].as_str()).unwrap_or_default();
    let has_only_source = script.as_object().is_none_or(|it| it.keys().all(|key| !["id", "inline"].contains(&&**key)));
    match pattern!(r"^(?:params\.\w+\b|[0-9\s.+*/%()<>=!&|?:-])+$").is_match(source) && has_only_source {
        true => Ok(()),
        false => Err(Refusal::bad("a bucket's script may hold only `params`, numbers and operators")),
    }
}

/// Clients spell out options that they do not use.
fn is_unset(key: &str, value: &Value) -> bool {
    let is_empty = value.as_object().is_some_and(Map::is_empty) || value.as_array().is_some_and(Vec::is_empty);
    value.is_null() || is_empty || ["explain", "profile"].contains(&key) && value == false
}

fn plain(key: &str, value: &Value) -> Allowed<()> {
    match each(value).any(|item| item.is_object() || item.is_array()) {
        true => Err(Refusal::unsupported("object in", key)),
        false => Ok(()),
    }
}

fn object<'v>(name: &str, value: &'v mut Value) -> Allowed<&'v mut Object> {
    value.as_object_mut().ok_or_else(|| Refusal::bad(format!("[{name}] must be an object")))
}

/// The items of a list, or the one value that stands for a list.
pub(super) fn each(value: &Value) -> std::slice::Iter<'_, Value> {
    match value {
        Value::Array(items) => items.iter(),
        Value::Null => [].iter(),
        one => std::slice::from_ref(one).iter(),
    }
}

fn each_mut(value: &mut Value) -> std::slice::IterMut<'_, Value> {
    match value {
        Value::Array(items) => items.iter_mut(),
        Value::Null => [].iter_mut(),
        one => std::slice::from_mut(one).iter_mut(),
    }
}
