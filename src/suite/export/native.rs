//! Each generated table as its source writes it.

use serde_json::{Value, json};

use super::{Row, auditd, milliseconds, nest, text, windows};
use crate::base::json::plain_text;
use crate::model::case::investigation::Log;

/// The objects that the tables flatten. Any other `_` is part of a name.
const OBJECTS: [&str; 14] = [
    "DeviceDetail",
    "InitiatedBy",
    "LocationDetails",
    "Status",
    "actor",
    "authenticationContext",
    "client",
    "debugContext",
    "device",
    "outcome",
    "securityContext",
    "tlsDetails",
    "transaction",
    "userIdentity",
];
/// Fields that the tables hold as the text of their JSON.
const JSON_IN_TEXT: [&str; 9] = [
    "AdditionalDetails",
    "Folders",
    "InitiatedBy_user_roles",
    "OperationProperties",
    "TargetResources",
    "additionalEventData",
    "requestParameters",
    "responseElements",
    "target",
];
const ZEEK_LISTS: [&str; 5] = ["answers", "TTLs", "tunnel_parents", "cert_chain_fps", "client_cert_chain_fps"];

#[derive(Clone, Copy)]
pub(super) enum Format {
    WindowsXml,
    Auditd,
    Zeek,
    W3c,
    CloudTrail,
    UnifiedAudit,
    /// JSON lines, with this name for the time.
    Json(&'static str),
}

impl Format {
    /// What analysts look up has no form but ours.
    pub(super) fn of(table: &str) -> Option<Self> {
        Some(match table {
            "sysmon" | "security" | "powershell" => Self::WindowsXml,
            "auditd" => Self::Auditd,
            "dns" | "conn" | "tls" => Self::Zeek,
            "proxy" | "web" => Self::W3c,
            "cloudtrail" => Self::CloudTrail,
            "cloud_audit" => Self::UnifiedAudit,
            "signin" | "entra_audit" => Self::Json("TimeGenerated"),
            "mail" | "edr_alerts" => Self::Json("Timestamp"),
            "okta" => Self::Json("published"),
            "vpn" => Self::Json("time_generated"),
            _ => return None,
        })
    }

    pub(super) fn file_name(self, table: &str) -> String {
        match self {
            Self::WindowsXml => format!("{table}.xml"),
            Self::Auditd => "audit.log".to_owned(),
            Self::Zeek if table == "tls" => "ssl.log".to_owned(),
            Self::Zeek | Self::W3c => format!("{table}.log"),
            Self::CloudTrail => format!("{table}.json"),
            Self::UnifiedAudit | Self::Json(_) => format!("{table}.jsonl"),
        }
    }

    pub(super) fn header(self, columns: &[String]) -> String {
        match self {
            Self::W3c => {
                let names = columns.iter().map(|column| match column.as_str() {
                    "timestamp" => "date time".to_owned(),
                    "cs_user_agent" => "cs(User-Agent)".to_owned(),
                    "cs_referer" => "cs(Referer)".to_owned(),
                    "rs_content_type" => "rs(Content-Type)".to_owned(),
                    other => other.replace('_', "-"),
                });
                format!("#Version: 1.0\n#Fields: {}\n", Vec::from_iter(names).join(" "))
            }
            Self::CloudTrail => "{\"Records\":[\n".to_owned(),
            Self::WindowsXml | Self::Auditd | Self::Zeek | Self::UnifiedAudit | Self::Json(_) => String::new(),
        }
    }

    pub(super) fn footer(self) -> &'static str {
        if matches!(self, Self::CloudTrail) { "]}\n" } else { "" }
    }

    /// The row at line `number` of its log.
    pub(super) fn record(self, log: &Log, mut row: Row, number: u64, domain: &str) -> String {
        let time = text(&row, "timestamp").to_owned();
        let to_the_second = time.split('.').next().unwrap_or_default();
        match self {
            Self::WindowsXml => windows::xml(&log.table, row, number, domain),
            Self::Auditd => auditd::records(&row),
            Self::Zeek => zeek(row),
            Self::W3c => {
                let cell = |column: &String| match row.get(column).filter(|value| !value.is_null()).map(plain_text) {
                    _ if column == "timestamp" => to_the_second.replace('T', " "),
                    Some(text) if !text.is_empty() => text.replace(char::is_whitespace, "+"),
                    _ => "-".to_owned(),
                };
                Vec::from_iter(log.columns.iter().map(cell)).join(" ")
            }
            Self::CloudTrail => {
                // CloudTrail leaves out what does not apply, but for a call's request and response.
                let is_always_there = |name: &str| ["requestParameters", "responseElements"].contains(&name);
                row.retain(|name, value| is_always_there(name) || !value.is_null() && value != "");
                format!(
                    "{}{}",
                    if number > 1 { "," } else { "" },
                    nested(row, "eventTime", &format!("{to_the_second}Z"))
                )
            }
            Self::UnifiedAudit => {
                let pairs = text(&row, "Parameters").split("; ").filter(|pair| !pair.is_empty());
                let pairs = pairs.map(|pair| pair.split_once('=').unwrap_or((pair, "")));
                let parameters = pairs.map(|(name, value)| json!({"Name": name, "Value": value})).collect();
                row.insert("Parameters".to_owned(), parameters);
                row.retain(|_, value| !value.is_null());
                nested(row, "CreationTime", to_the_second).to_string()
            }
            Self::Json(time_field) if log.table == "vpn" => renamed(row, time_field, &time).to_string(),
            Self::Json(time_field) => nested(row, time_field, &time).to_string(),
        }
    }
}

fn renamed(row: Row, time_field: &str, time: &str) -> Value {
    let rest = row.into_iter().filter(|(name, _)| name != "timestamp");
    std::iter::once((time_field.to_owned(), time.into())).chain(rest).collect()
}

fn nested(row: Row, time_field: &str, time: &str) -> Value {
    let mut object = Row::from_iter([(time_field.to_owned(), time.into())]);
    for (name, value) in row.into_iter().filter(|(name, _)| name != "timestamp") {
        let value = match value.as_str().filter(|_| JSON_IN_TEXT.contains(&name.as_str())) {
            Some("") => Value::Null,
            Some(json) => serde_json::from_str(json).unwrap_or(value),
            None => value,
        };
        let is_nested = name.split_once('_').is_some_and(|(outer, _)| OBJECTS.contains(&outer));
        nest(&mut object, name.split(|letter| is_nested && letter == '_'), value);
    }
    object.into()
}

/// Zeek's JSON leaves out what is not set.
fn zeek(row: Row) -> String {
    let time = ("ts".to_owned(), Value::from(milliseconds(&row) as f64 / 1e3));
    let set = row.into_iter().filter(|(name, value)| name != "timestamp" && !value.is_null() && value != "-");
    let fields = set.map(|(name, value)| {
        let value = match value.as_str().filter(|_| ZEEK_LISTS.contains(&name.as_str())) {
            Some(list) if name == "TTLs" => list.split(',').filter_map(|item| item.parse::<f64>().ok()).collect(),
            Some(list) => list.split_terminator(',').collect(),
            None => value,
        };
        (name.strip_prefix("id_").map_or_else(|| name.clone(), |rest| format!("id.{rest}")), value)
    });
    Value::from_iter(std::iter::once(time).chain(fields)).to_string()
}
