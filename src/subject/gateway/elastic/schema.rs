//! The indexes that a product sees, the fields of each, and an event as a document of one.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Map, Value, json};

use crate::base::text::pattern;
use crate::protocol::export::{ecs, leaves, nest};
use crate::protocol::investigation::Alert;
use crate::protocol::staging::{Event, PhaseLogs};
use crate::subject::handover::fresh::shift_event;
use crate::subject::handover::layout::Layout;
use crate::subject::handover::submission::time_of;

// Our own fields start with an underscore, as the server's do, and a product can name neither.
/// A number by which a lane's alias picks its documents.
pub(super) const ROW: &str = "_row";
/// The index that the product takes a document to be in.
pub(super) const INDEX_NAME: &str = "_index_name";
/// The words of every field, for a search that names none.
pub(super) const ALL_TEXT: &str = "_text";

pub(super) const ALERTS: &str = "alerts";
const EVENT_ID: &str = "event_id";
const TIME: &str = "@timestamp";
/// So many rows of each of the company's tables say which of its fields hold numbers.
const SAMPLE: usize = 250;

/// Of the first three, each can hold the values of those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Type {
    Long,
    Double,
    Keyword,
    /// A keyword whose words are in the field `text` inside it.
    Words,
    Text,
    Ip,
    Date,
}

pub(super) type Fields = BTreeMap<String, Type>;

#[derive(Default)]
pub(super) struct Schema {
    pub(super) indexes: BTreeMap<String, Fields>,
    /// By table.
    layouts: HashMap<String, Layout>,
    domain: Option<String>,
    pub(super) is_of_alerts: bool,
}

impl Type {
    fn of_value(value: &Value) -> Option<Self> {
        match value {
            Value::Null => None,
            _ if value.is_i64() => Some(Self::Long),
            Value::Number(_) => Some(Self::Double),
            _ => Some(Self::Keyword),
        }
    }

    fn of_ecs_field(name: &str) -> Self {
        match name.rsplit('.').next().unwrap_or_default() {
            TIME => Self::Date,
            "ip" => Self::Ip,
            "message" => Self::Text,
            "pid" | "port" | "bytes" | "packets" | "status_code" | "size" | "number" | "sequence" | "total" => {
                Self::Long
            }
            "command_line" | "executable" | "path" | "full" | "original" | "subject" | "script_block_text" => {
                Self::Words
            }
            _ => Self::Keyword,
        }
    }

    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Long => "long",
            Self::Double => "double",
            Self::Keyword | Self::Words => "keyword",
            Self::Text => "text",
            Self::Ip => "ip",
            Self::Date => "date",
        }
    }

    /// As the product is told it.
    pub(super) fn mapping(self) -> Value {
        let mut mapping = json!({"type": self.word()});
        if self == Self::Words {
            mapping["fields"] = json!({"text": {"type": "text"}});
        }
        mapping
    }
}

pub(super) fn index_of_table(table: &str) -> String {
    format!("logs-{}-default", pattern!("[^a-z0-9_]").replace_all(&table.to_lowercase(), "_"))
}

impl Schema {
    /// Over a company, it takes nothing from the case's own events.
    pub(super) fn of_logs(logs: &PhaseLogs) -> Self {
        let mut schema = Self { domain: logs.domain.clone(), ..Self::default() };
        for (table, columns) in logs.fields.iter() {
            let layout = Layout::of([columns.iter().map(|name| (name.clone(), Value::Null)).collect()].into_iter());
            let named = |name: &String| layout.renamed.get(name).unwrap_or(name).clone();
            let names = ecs::fields(table, &Vec::from_iter(columns.iter().map(named)), schema.domain.as_deref());
            schema.layouts.insert(table.clone(), layout);
            let mut seen = Fields::new();
            for event in sample(logs, table) {
                for (name, value) in leaves(&schema.ecs_document(table, event)) {
                    widen(&mut seen, name, value);
                }
            }
            let typed = names.into_iter().chain([TIME, EVENT_ID, "event.id"].map(str::to_owned)).map(|name| {
                let of_values = || seen.get(&name).copied().unwrap_or(Type::Keyword);
                let kind = if ecs::is_own_field(&name) { of_values() } else { Type::of_ecs_field(&name) };
                (name, kind)
            });
            schema.indexes.entry(index_of_table(table)).or_default().extend(typed);
        }
        schema
    }

    pub(super) fn of_alerts(alerts: &[(String, Alert)]) -> Self {
        let layout = Layout::of(alerts.iter().map(|(_, alert)| without_underscores(alert)));
        let mut fields = Fields::from([("alert_id".to_owned(), Type::Keyword)]);
        let mut objects = Vec::new();
        for (name, value) in alerts.iter().flat_map(|(_, alert)| layout.fit(without_underscores(alert))) {
            match value.as_array().map_or(value.is_object(), |items| items.iter().any(Value::is_object)) {
                true => objects.push(name),
                false => widen(&mut fields, name, &value),
            }
        }
        fields.retain(|name, _| !objects.contains(name));
        fields.extend([TIME, "timestamp"].map(|name| (name.to_owned(), Type::Date)));
        let (indexes, layouts) = ([(ALERTS.to_owned(), fields)].into(), [(ALERTS.to_owned(), layout)].into());
        Self { indexes, layouts, domain: None, is_of_alerts: true }
    }

    /// The field that holds what the product knows as `_id`.
    pub(super) fn id_field(&self) -> &'static str {
        if self.is_of_alerts { "alert_id" } else { EVENT_ID }
    }

    pub(super) fn alert_document(&self, alert: &Alert) -> Value {
        let mut document = self.fit(ALERTS, without_underscores(alert));
        document.insert(INDEX_NAME.to_owned(), ALERTS.into());
        document.into()
    }

    pub(super) fn document(&self, table: &str, mut event: Event, days: i64) -> Value {
        shift_event(&mut event, days);
        let id = event.get(EVENT_ID).cloned().unwrap_or_default();
        let time = self.domain.is_none().then(|| time_of(&event)).flatten();
        let mut document = self.ecs_document(table, event);
        time.into_iter().for_each(|time| document[TIME] = json!(time));
        document["event"]["id"] = id.clone();
        document[EVENT_ID] = id;
        document[INDEX_NAME] = index_of_table(table).into();
        document
    }

    fn ecs_document(&self, table: &str, mut event: Event) -> Value {
        event.shift_remove(EVENT_ID);
        for nested in event.values_mut().filter(|value| value.is_object() || value.is_array()) {
            *nested = nested.to_string().into();
        }
        ecs::document(table, self.fit(table, event), self.domain.as_deref())
    }

    fn fit(&self, table: &str, event: Event) -> Event {
        match self.layouts.get(table).filter(|layout| !layout.renamed.is_empty()) {
            Some(layout) => layout.fit(event),
            None => event,
        }
    }

    /// The settings and mappings of the one index that holds them all.
    pub(super) fn definition(&self) -> Value {
        let stored = |(name, kind): (&String, &Type)| {
            let mut mapping = kind.mapping();
            if matches!(kind, Type::Keyword | Type::Words) {
                mapping["normalizer"] = "lower".into();
                mapping["ignore_above"] = 8191.into();
            }
            // A row's ECS fields mostly repeat its own.
            if self.is_of_alerts || ecs::is_own_field(name) || ecs::is_system_field(name) || name == EVENT_ID {
                mapping["copy_to"] = ALL_TEXT.into();
            }
            (name.clone(), mapping)
        };
        let mut properties: Map<String, Value> = self.indexes.values().flatten().map(stored).collect();
        properties.insert(ROW.to_owned(), json!({"type": "long"}));
        properties.insert(INDEX_NAME.to_owned(), json!({"type": "keyword"}));
        properties.insert(
            ALL_TEXT.to_owned(),
            json!({"type": "text", "analyzer": "with_parts", "search_analyzer": "standard", "norms": false}),
        );
        // So `powershell` finds `powershell.exe`, and a domain finds the names under it.
        let parts = json!({"type": "pattern_capture", "patterns": ["([^._:']+)", r"\.(?=(.+\..+))"]});
        json!({
            "settings": {
                // With one shard, nothing that is done shard by shard can set a case's events apart.
                "index.number_of_shards": 1,
                "index.number_of_replicas": 0,
                "index.search.concurrent_segment_search.mode": "none",
                // Any other score depends on how often a word is in the documents that are hidden.
                "index.similarity.default.type": "boolean",
                "index.refresh_interval": -1,
                "index.query.default_field": ALL_TEXT,
                "index.mapping.ignore_malformed": true,
                "index.mapping.total_fields.limit": 3 * properties.len() + 1000,
                "index.analysis": {
                    "normalizer": {"lower": {"type": "custom", "filter": ["lowercase"]}},
                    "filter": {"parts": parts},
                    "analyzer": {"with_parts": {"tokenizer": "standard", "filter": ["lowercase", "parts"]}},
                },
            },
            "mappings": {"dynamic": false, "properties": properties},
        })
    }
}

/// Fields as `properties` has them, with an object for each dot.
pub(super) fn nested_mappings(fields: &Fields) -> Value {
    let mut mappings = Map::new();
    for (name, kind) in fields {
        let path = Vec::from_iter(name.split('.').flat_map(|part| ["properties", part]));
        nest(&mut mappings, path.into_iter(), kind.mapping());
    }
    mappings.into()
}

fn sample(logs: &PhaseLogs, table: &str) -> Vec<Event> {
    let Some((background, _)) = &logs.background else { return logs.own.get(table).cloned().unwrap_or_default() };
    let tables = background.tables().iter().enumerate().filter(|(_, (name, _))| name == table);
    let rows = |(at, (_, rows)): (usize, &(String, u32))| {
        (0..*rows).step_by(*rows as usize / SAMPLE + 1).map(move |row| background.event(at, row))
    };
    tables.flat_map(rows).collect()
}

fn widen(fields: &mut Fields, name: String, value: &Value) {
    if let Some(kind) = Type::of_value(value) {
        fields.entry(name).and_modify(|known| *known = kind.max(*known)).or_insert(kind);
    }
}

fn without_underscores(alert: &Alert) -> Event {
    let name = |name: &String| if name.starts_with('_') { format!("log{name}") } else { name.clone() };
    alert.iter().map(|(field, value)| (name(field), value.clone())).collect()
}
