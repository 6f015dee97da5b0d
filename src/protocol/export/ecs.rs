//! A row as a document of the Elastic Common Schema.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::sync::LazyLock;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::windows::WindowsEvent;
use super::{Row, leaves, nest, text};
use crate::base::input::built_in;
use crate::base::json::plain_text;

const VERSION: &str = "8.11.0";

/// For each table, or each kind of event in one, the ECS field that takes each of its own.
static FIELDS: LazyLock<BTreeMap<String, IndexMap<String, String>>> =
    LazyLock::new(|| built_in(include_str!("../../../storylines/sources/ecs.yaml")));

/// A row of generated logs, which have a `domain`, gets ECS's fields beside its own. Any other gets its time alone.
pub(crate) fn document(table: &str, mut row: Row, domain: Option<&str>) -> Value {
    let mut document = Row::new();
    let mut set = |field: &str, value: Value| nest(&mut document, field.split('.'), value);
    if let Some(time) = row.get("timestamp") {
        set("@timestamp", time.clone());
    }
    set("ecs.version", VERSION.into());
    set("event.dataset", format!("huntproof.{table}").into());
    if domain.is_some() {
        let kind = row.get("EventID").map(|id| format!("{table} {}", plain_text(id))).unwrap_or_default();
        for (own, field) in [table, &kind].into_iter().filter_map(|name| FIELDS.get(name)).flatten() {
            if let Some(value) = row.get(own).and_then(|value| typed(field, value)) {
                set(field, value);
            }
        }
        let hashes = text(&row, "Hashes").split(',').filter_map(|hash| hash.split_once('='));
        let owner = if kind == "sysmon 1" { "process" } else { "file" };
        for (name, hash) in hashes.map(|(name, hash)| (name.to_lowercase(), hash.to_lowercase())) {
            set(&format!("{owner}.{}.{name}", if name == "imphash" { "pe" } else { "hash" }), hash.into());
        }
    }
    match domain.and_then(|domain| WindowsEvent::of(table, row.clone(), domain)) {
        Some(event) => {
            set("event.code", event.id.to_string().into());
            set("event.provider", event.provider.as_str().into());
            match event.keywords.as_str() {
                "0x8010000000000000" => set("winlog.keywords", json!(["Audit Failure"])),
                "0x8020000000000000" | "0x4020000000000000" => set("winlog.keywords", json!(["Audit Success"])),
                _ => {}
            }
            set("winlog.channel", event.channel.into());
            set("winlog.provider_name", event.provider.into());
            set("winlog.event_id", event.id.to_string().into());
            set("winlog.computer_name", event.computer.into());
            set("winlog.event_data", Value::from_iter(event.data));
        }
        None => {
            row.shift_remove("timestamp");
            nest(&mut document, ["huntproof", table].into_iter(), row.into());
        }
    }
    document.into()
}

/// Every field that a document of a table with these columns can have.
pub(crate) fn fields(table: &str, columns: &[String], domain: Option<&str>) -> BTreeSet<String> {
    // The kinds of event that have fields or spellings of their own, with values that fit every type.
    let rows = [0, 1, 7, 10, 5156].into_iter().flat_map(|kind| ["1", "192.0.2.1"].map(|filler| (kind, filler)));
    let documents = rows.map(|(kind, filler)| {
        let value = |column: &str| match column {
            "EventID" => json!(kind),
            "Hashes" => json!("MD5=0,SHA1=0,SHA256=0,IMPHASH=0"),
            "Keywords" => json!("0x8010000000000000"),
            _ => json!(filler),
        };
        document(table, columns.iter().map(|column| (column.clone(), value(column))).collect(), domain)
    });
    documents.flat_map(|document| Vec::from_iter(leaves(&document).into_iter().map(|(name, _)| name))).collect()
}

/// Whether a field is one of the row's own, under its own name.
pub(crate) fn is_own_field(name: &str) -> bool {
    name.starts_with("huntproof.") || name.starts_with("winlog.event_data.")
}

/// Whether a field has what Windows keeps outside an event's data.
pub(crate) fn is_system_field(name: &str) -> bool {
    ["winlog.computer_name", "winlog.event_id", "winlog.keywords", "user.name", "user.id", "process.pid"]
        .contains(&name)
}

/// A value in the type that ECS gives the field, if it has one.
fn typed(field: &str, value: &Value) -> Option<Value> {
    let text = plain_text(value);
    match field.rsplit('.').next()? {
        _ if value.is_null() || text.is_empty() => None,
        "ip" => Some(text.parse::<IpAddr>().ok()?.to_canonical().to_string().into()),
        "pid" | "port" => match text.strip_prefix("0x") {
            Some(hex) => i64::from_str_radix(hex, 16).ok().map(Value::from),
            None => text.parse::<i64>().ok().map(Value::from),
        },
        "direction" if value.is_boolean() => Some(if value == true { "egress" } else { "ingress" }.into()),
        "code" | "id" => Some(text.into()),
        _ => Some(value.clone()),
    }
}

/// Makes texts keywords that match in any case, as Sigma's do. Sigma's ECS pipeline asks for some as `caseless`.
pub(crate) fn index_template() -> Value {
    let keyword = json!({"type": "keyword", "normalizer": "lowercase", "ignore_above": 8191});
    let mut with_caseless = keyword.clone();
    with_caseless["fields"] = json!({"caseless": keyword});
    json!({
        "index_patterns": ["huntproof-ecs*"],
        "template": {
            "settings": {"index.mapping.total_fields.limit": 5000},
            "mappings": {
                "date_detection": false,
                "properties": {"@timestamp": {"type": "date"}},
                "dynamic_templates": [
                    {"addresses": {"match": "ip", "mapping": {"type": "ip"}}},
                    {"programs": {"match": "executable", "mapping": with_caseless}},
                    {"texts": {"match_mapping_type": "string", "mapping": keyword}},
                ],
            },
        },
    })
}
