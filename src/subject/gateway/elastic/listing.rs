//! What a product is told of the cluster and its indexes. It is written here, so it holds nothing of the real one.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value, json};

use super::parameters::Parameters;
use super::query::Object;
use super::schema::{Fields, Type, nested_mappings};
use super::view::View;
use crate::base::json::plain_text;
use crate::subject::gateway::wildcard::matches;

const CLUSTER: &str = "siem";
const NODE: &str = "node-1";

pub(super) struct Listed(pub(super) Vec<(String, Arc<View>)>);

/// The real server's make and version, by which a client chooses how to speak.
pub(super) fn about(real: &Value) -> Value {
    json!({
        "name": NODE, "cluster_name": CLUSTER, "cluster_uuid": "_na_",
        "version": real["version"], "tagline": real["tagline"],
    })
}

impl Listed {
    fn fields(&self) -> impl Iterator<Item = (&String, &Fields)> {
        self.0.iter().map(|(index, view)| (index, &view.schema.indexes[index]))
    }

    fn names(&self) -> Vec<&String> {
        self.0.iter().map(|(index, _)| index).collect()
    }

    pub(super) fn health(&self) -> Value {
        json!({
            "cluster_name": CLUSTER, "status": "green", "timed_out": false, "number_of_nodes": 1,
            "number_of_data_nodes": 1, "active_primary_shards": self.0.len(), "active_shards": self.0.len(),
            "relocating_shards": 0, "initializing_shards": 0, "unassigned_shards": 0, "delayed_unassigned_shards": 0,
            "number_of_pending_tasks": 0, "number_of_in_flight_fetch": 0, "task_max_waiting_in_queue_millis": 0,
            "active_shards_percent_as_number": 100.0,
        })
    }

    /// Some of `aliases`, `mappings` and `settings`, for each index.
    pub(super) fn described(&self, parts: &[&str]) -> Value {
        let of_index = |(index, fields): (&String, &Fields)| {
            let part = |part: &&str| match *part {
                "mappings" => nested_mappings(fields),
                "settings" => {
                    json!({"index": {"number_of_shards": "1", "number_of_replicas": "0", "provided_name": index}})
                }
                _ => json!({}),
            };
            (index.clone(), Value::from_iter(parts.iter().map(|name| (*name, part(name)))))
        };
        self.fields().map(of_index).collect()
    }

    pub(super) fn field_mappings(&self, patterns: &str) -> Value {
        let of_field = |(name, kind): (&String, &Type)| {
            let last = name.rsplit('.').next().unwrap_or_default();
            (name.clone(), json!({"full_name": name, "mapping": {last: kind.mapping()}}))
        };
        let of_index = |(index, fields): (&String, &Fields)| {
            let mappings: Value = fields.iter().filter(|(name, _)| is_among(patterns, name)).map(of_field).collect();
            (index.clone(), json!({"mappings": mappings}))
        };
        self.fields().map(of_index).collect()
    }

    pub(super) fn capabilities(&self, patterns: &str) -> Value {
        let mut types = BTreeMap::new();
        for (name, kind) in self.fields().flat_map(|(_, fields)| fields) {
            types.extend(name.match_indices('.').map(|(dot, _)| (name[..dot].to_owned(), "object")));
            types.extend((*kind == Type::Words).then(|| (format!("{name}.text"), "text")));
            types.insert(name.clone(), kind.word());
        }
        let fields = types.into_iter().filter(|(name, _)| is_among(patterns, name)).map(|(name, kind)| {
            let (searchable, aggregatable) = (kind != "object", kind != "object" && kind != "text");
            (name, json!({kind: {"type": kind, "searchable": searchable, "aggregatable": aggregatable}}))
        });
        json!({"indices": self.names(), "fields": Value::from_iter(fields)})
    }

    pub(super) fn resolved(&self) -> Value {
        let indices: Value = self.names().iter().map(|name| json!({"name": name, "attributes": ["open"]})).collect();
        json!({"indices": indices, "aliases": [], "data_streams": []})
    }

    /// The rows of a table under `_cat`, if it is one that is answered.
    pub(super) fn rows(&self, table: &str) -> Option<Vec<Value>> {
        let counts = || self.0.iter().map(|(index, view)| (index, view.count(index)));
        let of_index = |(index, count): (&String, usize)| {
            json!({
                "health": "green", "status": "open", "index": index, "uuid": "_na_", "pri": "1", "rep": "0",
                "docs.count": count.to_string(), "docs.deleted": "0", "store.size": null, "pri.store.size": null,
            })
        };
        let of_shard = |(index, count): (&String, usize)| {
            json!({
                "index": index, "shard": "0", "prirep": "p", "state": "STARTED", "docs": count.to_string(),
                "store": null, "ip": null, "node": NODE,
            })
        };
        Some(match table {
            "indices" => counts().map(of_index).collect(),
            "shards" => counts().map(of_shard).collect(),
            "count" => vec![json!({"count": counts().map(|(_, count)| count).sum::<usize>().to_string()})],
            "health" => vec![json!({"cluster": CLUSTER, "status": "green", "node.total": "1", "node.data": "1"})],
            "aliases" => Vec::new(),
            _ => return None,
        })
    }
}

/// Rows as JSON, or as one text.
pub(super) fn table(rows: &[Value], parameters: &Parameters, wants_json: bool) -> Value {
    let columns = |row: &Value| -> Object {
        let cells = row.as_object().into_iter().flatten().map(|(name, cell)| (name.clone(), cell.clone()));
        let chosen = |pattern| cells.clone().filter(move |(name, _)| matches(pattern, name));
        parameters.get("h").unwrap_or("*").split(',').flat_map(chosen).collect()
    };
    let rows = Vec::from_iter(rows.iter().map(columns));
    if parameters.get("format").map_or(wants_json, |format| format == "json") {
        return rows.into();
    }
    let head = rows.first().filter(|_| parameters.is_on("v")).map(|row| row.keys().cloned().collect());
    let cell = |cell: &Value| if cell.is_null() { "-".to_owned() } else { plain_text(cell) };
    let lines = head.into_iter().chain(rows.iter().map(|row| Vec::from_iter(row.values().map(cell))));
    String::from_iter(lines.map(|cells: Vec<String>| cells.join(" ") + "\n")).into()
}

fn is_among(patterns: &str, name: &str) -> bool {
    patterns.split(',').any(|pattern| matches(pattern, name))
}
