//! As much of OpenSearch as a gateway needs to stage logs, and a product to search them for words and times.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use indexmap::IndexMap;
use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::products::until;
use crate::support::mock::{Chat, Mock, Response};
use crate::support::{items, text};

pub struct Siem {
    pub mock: Mock,
    cluster: Arc<Mutex<Cluster>>,
    pub is_down: Arc<AtomicBool>,
    /// While this is set, it holds each call without an answer.
    pub is_stalled: Arc<AtomicBool>,
}

#[derive(Default)]
struct Cluster {
    /// Each document by its id, with its text in lower case.
    indexes: HashMap<String, IndexMap<String, (Value, String)>>,
    /// The index and the filter of each.
    aliases: HashMap<String, (String, Value)>,
}

impl Siem {
    pub fn start() -> Self {
        let (cluster, is_down, is_stalled): (Arc<Mutex<Cluster>>, Arc<AtomicBool>, Arc<AtomicBool>) =
            Default::default();
        let shared = (cluster.clone(), is_down.clone(), is_stalled.clone());
        let mock = Mock::serve(move |call| {
            until(|| !shared.2.load(Ordering::SeqCst));
            match shared.1.load(Ordering::SeqCst) {
                true => Response::HangUp,
                false => Response::json(200, shared.0.lock().answer(call)),
            }
        });
        Self { mock, cluster, is_down, is_stalled }
    }

    pub fn indexes(&self) -> usize {
        self.cluster.lock().indexes.len()
    }
}

impl Cluster {
    fn answer(&mut self, call: &Chat) -> Value {
        let path: Vec<&str> = call.path.split('?').next().unwrap().split('/').skip(1).collect();
        let (name, query) = (path[0].to_owned(), &call.body["query"]);
        match (call.head[0].split(' ').next().unwrap(), &path[1..]) {
            ("GET", []) => return json!({"version": {"distribution": "opensearch", "number": "3.5.0"}}),
            ("PUT", []) if self.indexes.contains_key(&name) => {
                return json!({"error": {"type": "resource_already_exists_exception"}});
            }
            ("PUT", []) => drop(self.indexes.insert(name, IndexMap::new())),
            ("DELETE", []) => drop(self.indexes.remove(&name)),
            ("PUT", ["_alias", alias]) => {
                drop(self.aliases.insert((*alias).into(), (name, call.body["filter"].clone())))
            }
            ("GET", ["_alias"]) => return self.indexes.keys().map(|name| (name.clone(), json!({}))).collect(),
            (_, ["_bulk"]) => {
                let lines: Vec<Value> = call.raw.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
                let stored = |pair: &[Value]| {
                    (text(&pair[0]["index"]["_id"]).to_owned(), (pair[1].clone(), text_of(&pair[1]).to_lowercase()))
                };
                self.indexes.get_mut(&name).unwrap().extend(lines.chunks(2).map(stored));
            }
            (_, ["_refresh"]) => {}
            (_, ["_delete_by_query"]) => self.indexes.get_mut(&name).unwrap().retain(|_, it| !meets(it, query)),
            (_, ["_count"]) => return json!({"count": self.hits(&name, query).len()}),
            (_, ["_search"]) => {
                let mut hits = self.hits(&name, query);
                let total = json!({"value": hits.len(), "relation": "eq"});
                hits.truncate(call.body["size"].as_u64().unwrap_or(10) as usize);
                return json!({"_shards": {"failed": 0}, "hits": {"total": total, "hits": hits}});
            }
            _ => panic!("the mock has no {}", call.head[0]),
        }
        json!({"acknowledged": true, "errors": false, "deleted": 0, "_shards": {"successful": 1}})
    }

    /// In order of time.
    fn hits(&self, name: &str, query: &Value) -> Vec<Value> {
        let (index, filter) = self.aliases.get(name).map_or((name, &Value::Null), |(index, filter)| (index, filter));
        let mut found =
            Vec::from_iter(self.indexes[index].iter().filter(|(_, it)| meets(it, query) && meets(it, filter)));
        found.sort_by_key(|(_, (document, _))| document["@timestamp"].as_str());
        found.into_iter().map(|(id, (document, _))| json!({"_id": id, "_source": document})).collect()
    }
}

fn meets(stored: &(Value, String), query: &Value) -> bool {
    let Some((kind, body)) = query.as_object().and_then(|query| query.iter().next()) else { return true };
    let of_field =
        || body.as_object().unwrap().iter().map(|(field, wanted)| (&stored.0[field], wanted)).next().unwrap();
    let clauses = |name: &str| match &body[name] {
        Value::Null => &[][..],
        clause => clause.as_array().map_or(std::slice::from_ref(clause), Vec::as_slice),
    };
    match kind.as_str() {
        "match_all" => true,
        "bool" => {
            let is_met = |clause: &Value| meets(stored, clause);
            clauses("must").iter().chain(clauses("filter")).all(is_met)
                && !clauses("must_not").iter().any(is_met)
                && (clauses("should").is_empty() || clauses("should").iter().any(is_met))
        }
        "term" => of_field().0 == of_field().1,
        "terms" => items(of_field().1).contains(of_field().0),
        "range" => of_field().1.as_object().unwrap().iter().all(|(bound, limit)| {
            let value = of_field().0;
            let order = (value.as_u64(), value.as_str()).cmp(&(limit.as_u64(), limit.as_str()));
            order.is_eq() && bound.ends_with('e')
                || order.is_gt() && bound.starts_with('g')
                || order.is_lt() && bound.starts_with('l')
        }),
        "multi_match" => stored.1.contains(text(&body["query"])),
        other => panic!("the mock has no query `{other}`"),
    }
}

/// A document as one line, which for any but a Windows event is that of `all_events`.
pub fn text_of(document: &Value) -> String {
    let own = document["huntproof"].as_object().and_then(|tables| tables.values().next()).filter(|it| it.is_object());
    let mut fields = vec![format!("timestamp={}", document["@timestamp"].as_str().unwrap_or_default())];
    gather("", own.unwrap_or(document), &mut fields);
    fields.join(" | ")
}

fn gather(name: &str, value: &Value, fields: &mut Vec<String>) {
    match value {
        Value::Object(inner) => inner.iter().for_each(|(name, value)| gather(name, value, fields)),
        Value::String(text) => fields.push(format!("{name}={}", text.replace(['\n', '\r'], " "))),
        other => fields.push(format!("{name}={other}")),
    }
}
