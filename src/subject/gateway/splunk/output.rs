//! Writes answers as Splunk does. Splunk is always asked for JSON, so that only what was read here reaches the product.

use axum::body::Bytes;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderValue, Response, StatusCode};
use serde_json::{Map, Value, json};

use crate::base::json::plain_text;
use crate::base::words::words;

const DECLARATION: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
const NAMESPACES: &str = "xmlns=\"http://www.w3.org/2005/Atom\" xmlns:s=\"http://dev.splunk.com/ns/rest\"";

words! {
    Mode {
        Xml = "xml",
        Atom = "atom",
        Json = "json",
        JsonRows = "json_rows",
        JsonCols = "json_cols",
        Csv = "csv",
        Raw = "raw",
    }
}

pub(super) type Row = Map<String, Value>;

/// A search's rows. A value is a text, or a list of them.
pub(super) struct Table {
    pub(super) fields: Vec<String>,
    pub(super) rows: Vec<Row>,
    /// Each has a `type` and a `text`.
    pub(super) messages: Vec<Value>,
    pub(super) offset: u64,
    pub(super) is_preview: bool,
}

/// What an error says, kept with it until the form that was asked for is known.
#[derive(Clone)]
pub(super) struct Cause(pub(super) String);

/// One thing of the REST API, such as a job or an index.
pub(super) struct Entity {
    pub(super) name: String,
    pub(super) path: String,
    pub(super) content: Value,
}

impl Mode {
    fn is_json(self) -> bool {
        matches!(self, Self::Json | Self::JsonRows | Self::JsonCols)
    }

    fn either(self, status: StatusCode, json: Value, xml: &str) -> Response<Bytes> {
        match self.is_json() {
            true => response(status, "application/json; charset=UTF-8", json.to_string()),
            false => response(status, "text/xml; charset=UTF-8", format!("{DECLARATION}{xml}\n")),
        }
    }

    pub(super) fn messages(self, status: StatusCode, messages: &[Value]) -> Response<Bytes> {
        self.either(status, json!({"messages": messages}), &format!("<response>{}</response>", messages_xml(messages)))
    }

    pub(super) fn error(self, status: StatusCode, cause: &str) -> Response<Bytes> {
        self.messages(status, &[json!({"type": "ERROR", "text": cause})])
    }

    /// An answer of one value, such as a new job's `sid`.
    pub(super) fn value(self, status: StatusCode, name: &str, value: &str) -> Response<Bytes> {
        self.either(status, json!({name: value}), &format!("<response><{name}>{}</{name}></response>", escaped(value)))
    }

    /// In XML, Splunk gives a job as an entry with no feed around it.
    pub(super) fn entity(self, entity: Option<&Entity>, is_in_feed: bool) -> Response<Bytes> {
        // Splunk's SDK makes its next address from these.
        let acl = json!({"app": "search", "owner": "nobody", "sharing": "global"});
        let in_json = |Entity { name, path, content }: &Entity| {
            let links = json!({"alternate": path});
            json!({"name": name, "id": path, "links": links, "acl": acl, "content": content})
        };
        let in_xml = |Entity { name, path, content }: &Entity| {
            let mut content = content.clone();
            content["eai:acl"] = acl.clone();
            let (name, path, content) = (escaped(name), escaped(path), dictionary(&content));
            format!(
                "<entry {NAMESPACES}><title>{name}</title><id>{path}</id><link href=\"{path}\" rel=\"alternate\"/>\
                 <content type=\"text/xml\">{content}</content></entry>"
            )
        };
        let (entries, entry) = (Vec::from_iter(entity.map(in_json)), entity.map(in_xml).unwrap_or_default());
        let json = json!({"entry": entries, "paging": {"total": entries.len(), "perPage": 30, "offset": 0}});
        self.either(
            StatusCode::OK,
            json,
            &if is_in_feed { format!("<feed {NAMESPACES}>{entry}</feed>") } else { entry },
        )
    }

    pub(super) fn table(self, table: &Table, is_export: bool) -> Response<Bytes> {
        let Table { fields, rows, messages, offset, is_preview } = table;
        let with = |key: &str, fields: Value, values: Value| {
            let json = json!({
                "preview": is_preview, "init_offset": offset, "messages": messages, "fields": fields, key: values,
            });
            self.either(StatusCode::OK, json, "")
        };
        let cell = |row: &Row, field: &String| row.get(field).cloned().unwrap_or_default();
        match self {
            Self::Json if is_export => response(StatusCode::OK, "application/json; charset=UTF-8", table.lines()),
            Self::Json => with("results", fields.iter().map(|name| json!({"name": name})).collect(), json!(rows)),
            Self::JsonRows => {
                let values = rows.iter().map(|row| Value::from_iter(fields.iter().map(|field| cell(row, field))));
                with("rows", json!(fields), values.collect())
            }
            Self::JsonCols => {
                let values = fields.iter().map(|field| Value::from_iter(rows.iter().map(|row| cell(row, field))));
                with("columns", json!(fields), values.collect())
            }
            Self::Xml | Self::Atom => self.either(StatusCode::OK, Value::Null, &table.xml()),
            Self::Csv => response(StatusCode::OK, "text/csv; charset=UTF-8", table.csv()),
            Self::Raw => {
                let lines = rows.iter().map(|row| values(row.get("_raw")).concat() + "\n");
                response(StatusCode::OK, "text/plain; charset=UTF-8", lines.collect::<String>())
            }
        }
    }
}

impl Table {
    /// An export has one object on each line.
    fn lines(&self) -> String {
        let messages = (!self.messages.is_empty()).then(|| json!({"preview": false, "messages": self.messages}));
        let rows = self
            .rows
            .iter()
            .enumerate()
            .map(|(offset, row)| json!({"preview": false, "offset": offset, "result": row}));
        let mut lines = Vec::from_iter(messages.into_iter().chain(rows));
        if self.rows.is_empty() {
            lines.push(json!({"preview": false}));
        }
        lines.last_mut().into_iter().for_each(|last| last["lastrow"] = true.into());
        lines.iter().map(|line| format!("{line}\n")).collect()
    }

    fn xml(&self) -> String {
        let field = |(name, value): (&String, &Value)| {
            let each = values(Some(value)).into_iter().map(|value| match name.as_str() {
                "_raw" => format!("<v xml:space=\"preserve\" trunc=\"0\">{}</v>", escaped(&value)),
                _ => format!("<value><text>{}</text></value>", escaped(&value)),
            });
            format!("<field k=\"{}\">{}</field>", escaped(name), String::from_iter(each))
        };
        let order = String::from_iter(self.fields.iter().map(|name| format!("<field>{}</field>", escaped(name))));
        let rows = (self.offset..).zip(&self.rows).map(|(offset, row)| {
            format!("<result offset=\"{offset}\">{}</result>\n", String::from_iter(row.iter().map(field)))
        });
        format!(
            "<results preview=\"{}\"><meta><fieldOrder>{order}</fieldOrder></meta>{}\n{}</results>",
            u8::from(self.is_preview),
            messages_xml(&self.messages),
            String::from_iter(rows)
        )
    }

    fn csv(&self) -> Vec<u8> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let cells = |row: &Row| Vec::from_iter(self.fields.iter().map(|field| values(row.get(field)).join("\n")));
        let header = (!self.rows.is_empty()).then(|| self.fields.clone());
        for record in header.into_iter().chain(self.rows.iter().map(cells)) {
            writer.write_record(record).expect("it is in memory, and the records are of one length");
        }
        writer.into_inner().expect("it is in memory")
    }
}

fn response(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Response<Bytes> {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}

fn values(value: Option<&Value>) -> Vec<String> {
    match value {
        None | Some(Value::Null) => Vec::new(),
        Some(Value::Array(items)) => items.iter().map(plain_text).collect(),
        Some(value) => vec![plain_text(value)],
    }
}

/// XML has no way to hold most control characters.
fn escaped(text: &str) -> String {
    let unwritable = |letter: char| letter.is_ascii_control() && !"\t\r\n".contains(letter);
    quick_xml::escape::escape(text.replace(unwritable, " ")).into_owned()
}

fn messages_xml(messages: &[Value]) -> String {
    let text = |value: &Value| escaped(&plain_text(value));
    let each = messages.iter().map(|it| format!("<msg type=\"{}\">{}</msg>", text(&it["type"]), text(&it["text"])));
    format!("<messages>{}</messages>", String::from_iter(each))
}

fn dictionary(value: &Value) -> String {
    match value {
        Value::Object(keys) => {
            let each = keys
                .iter()
                .map(|(name, value)| format!("<s:key name=\"{}\">{}</s:key>", escaped(name), dictionary(value)));
            format!("<s:dict>{}</s:dict>", String::from_iter(each))
        }
        Value::Array(items) => {
            let each = items.iter().map(|item| format!("<s:item>{}</s:item>", dictionary(item)));
            format!("<s:list>{}</s:list>", String::from_iter(each))
        }
        Value::Bool(is_so) => u8::from(*is_so).to_string(),
        Value::Null => String::new(),
        Value::Number(_) | Value::String(_) => escaped(&plain_text(value)),
    }
}
