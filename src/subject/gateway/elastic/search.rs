//! One search: as it is sent to the server, and its result under the names that the product knows.

use serde_json::{Value, json};

use super::cluster::Failed;
use super::parameters::Parameters;
use super::query::{Guard, Object};
use super::refusal::Allowed;
use super::schema::INDEX_NAME;
use super::store::Store;
use super::view::Target;
use crate::base::text::pattern;
use crate::subject::FaultKind;
use crate::subject::gateway::backend::Reached;

const AS_NUMBER: &str = "rest_total_hits_as_int";

#[derive(Clone)]
pub(super) struct Search {
    pub(super) target: Target,
    pub(super) body: Object,
    /// Those that shape the response, and are passed on.
    pub(super) options: Vec<(&'static str, &'static str)>,
    /// Whether the `sort` of each hit ends in the key that breaks ties, so that a next page loses none.
    pub(super) is_paged: bool,
}

pub(super) type Found = Result<Value, Failed>;

impl Search {
    pub(super) fn new(target: Target, mut body: Object, parameters: &Parameters) -> Allowed<Self> {
        parameters.add_to(&mut body)?;
        Guard { id_field: target.view.schema.id_field() }.search(&mut body)?;
        if target.indexes.len() < target.view.schema.indexes.len() {
            let query = body.shift_remove("query").unwrap_or_else(|| json!({"match_all": {}}));
            let within = json!({"bool": {"must": query, "filter": {"terms": {INDEX_NAME: target.indexes}}}});
            body.insert("query".to_owned(), within);
        }
        let options = ["typed_keys", AS_NUMBER].into_iter().filter(|name| parameters.is_on(name));
        Ok(Self { target, body, options: options.map(|name| (name, "true")).collect(), is_paged: false })
    }

    pub(super) fn run(&self, store: &Store) -> Reached<Found> {
        let Some(place) = &self.target.view.place else { return Ok(Ok(self.nothing())) };
        let index = place.alias.as_ref().unwrap_or(&place.index);
        Ok(match store.cluster.search(index, &self.options, self.body.clone().into())? {
            Ok(mut found) => {
                self.rewrite(store, &mut found["hits"], self.is_paged)?;
                found.get_mut("aggregations").map(|found| self.rewrite(store, found, false)).transpose()?;
                let known = ["took", "timed_out", "_shards", "hits", "aggregations"];
                found.as_object_mut().into_iter().for_each(|found| found.retain(|key, _| known.contains(&&**key)));
                Ok(found)
            }
            Err((status, mut error)) => {
                self.disguise(store, &mut error);
                Err((status, error))
            }
        })
    }

    fn nothing(&self) -> Value {
        let is_number = self.options.iter().any(|(name, _)| *name == AS_NUMBER);
        let total = if is_number { json!(0) } else { json!({"value": 0, "relation": "eq"}) };
        json!({"took": 0, "timed_out": false, "_shards": one_shard(), "hits": {"total": total, "max_score": null, "hits": []}})
    }

    /// A hit is known by its `_id`, which a product cannot imitate in a name or in `meta`.
    fn rewrite(&self, store: &Store, value: &mut Value, is_paged: bool) -> Reached<()> {
        match (value["_id"].as_str().and_then(|id| store.public_id(id)).map(str::to_owned), value) {
            (Some(id), Value::Object(hit)) => {
                let index = self.target.view.index_of(&id).ok_or_else(|| {
                    FaultKind::Blocked("let nothing else change the run's indexes and aliases")
                        .because("it returned a document that the lane's alias should hide")
                })?;
                *hit = public_hit(std::mem::take(hit), index, id, is_paged);
                Ok(())
            }
            (_, Value::Object(inner)) => inner.values_mut().try_for_each(|it| self.rewrite(store, it, is_paged)),
            (_, Value::Array(inner)) => inner.iter_mut().try_for_each(|it| self.rewrite(store, it, is_paged)),
            _ => Ok(()),
        }
    }

    /// Takes the cluster's own names out of an error.
    fn disguise(&self, store: &Store, error: &mut Value) {
        match error {
            Value::Object(parts) => {
                parts.retain(|key, _| !["index_uuid", "node", "stack_trace"].contains(&&**key));
                parts.values_mut().for_each(|part| self.disguise(store, part));
            }
            Value::Array(parts) => parts.iter_mut().for_each(|part| self.disguise(store, part)),
            Value::String(text) => {
                let name = if let [one] = &self.target.indexes[..] { one.as_str() } else { "logs-*" };
                let mut parts = text.split(&store.start);
                let first = parts.next().unwrap_or_default().to_owned();
                let rest_of_name = pattern!(r"^[0-9a-z-]*(?:/[\w-]+)?");
                let renamed = parts.fold(first, |text, part| text + &rest_of_name.replace(part, regex::NoExpand(name)));
                *text = renamed.replace(INDEX_NAME, "_index");
            }
            _ => {}
        }
    }
}

pub(super) fn one_shard() -> Value {
    json!({"total": 1, "successful": 1, "skipped": 0, "failed": 0})
}

fn public_hit(stored: Object, index: String, id: String, is_paged: bool) -> Object {
    let mut hit = Object::from_iter([("_index".to_owned(), index.into()), ("_id".to_owned(), id.into())]);
    for (key, mut value) in stored {
        match (key.as_str(), &mut value) {
            ("_score" | "matched_queries", _) => {}
            ("_version" | "_primary_term", _) => value = 1.into(),
            ("_seq_no", _) => value = 0.into(),
            ("_source", Value::Object(fields)) => fields.retain(|name, _| !name.starts_with('_')),
            ("fields" | "highlight", Value::Object(fields)) => {
                let index = fields.shift_remove(INDEX_NAME);
                fields.retain(|name, _| !name.starts_with('_'));
                fields.extend(index.map(|index| ("_index".to_owned(), index)));
                if fields.is_empty() {
                    continue;
                }
            }
            ("sort", Value::Array(_)) if is_paged => {}
            ("sort", Value::Array(keys)) => {
                keys.pop();
                // Hits in the order of their scores have no `sort`.
                if matches!(&keys[..], [only] if only.is_number() && hit.get("_score") == Some(only)) {
                    continue;
                }
            }
            _ => continue,
        }
        hit.insert(key, value);
    }
    hit
}
