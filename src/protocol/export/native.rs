//! Each generated table as its source writes it.

use serde_json::{Value, json};

use super::{Row, auditd, milliseconds, nest, text, windows};
use crate::base::json::plain_text;

/// The objects that the tables flatten. Any other `_` is part of a name.
const OBJECTS: [&str; 15] = [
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
    "request",
    "securityContext",
    "tlsDetails",
    "transaction",
    "userIdentity",
];
/// Fields that the tables hold as the text of their JSON.
const JSON_IN_TEXT: [&str; 21] = [
    "Actor",
    "AdditionalDetails",
    "AffectedItems",
    "AppAccessContext",
    "ConditionalAccessPolicies",
    "Folder",
    "Folders",
    "InitiatedBy_user_roles",
    "Item",
    "MfaDetail",
    "ModifiedProperties",
    "OperationProperties",
    "Target",
    "TargetResources",
    "additionalEventData",
    "requestParameters",
    "request_ipChain",
    "resources",
    "responseElements",
    "target",
    "transaction_detail",
];
const ZEEK_LISTS: [&str; 5] = ["answers", "TTLs", "tunnel_parents", "cert_chain_fps", "client_cert_chain_fps"];

#[derive(Clone, Copy)]
pub(crate) enum Format {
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
    pub(crate) fn of(table: &str) -> Option<Self> {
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

    pub(crate) fn file_name(self, table: &str) -> String {
        match self {
            Self::WindowsXml => format!("{table}.xml"),
            Self::Auditd => "audit.log".to_owned(),
            Self::Zeek if table == "tls" => "ssl.log".to_owned(),
            Self::Zeek | Self::W3c => format!("{table}.log"),
            Self::CloudTrail => format!("{table}.json"),
            Self::UnifiedAudit | Self::Json(_) => format!("{table}.jsonl"),
        }
    }

    pub(crate) fn header(self, columns: &[String]) -> String {
        match self {
            Self::W3c => {
                let names = columns.iter().map(|column| match column.as_str() {
                    "timestamp" => "date time".to_owned(),
                    "cs_user_agent" => "cs(User-Agent)".to_owned(),
                    "cs_cookie" => "cs(Cookie)".to_owned(),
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

    pub(crate) fn footer(self) -> &'static str {
        if matches!(self, Self::CloudTrail) { "]}\n" } else { "" }
    }

    /// The row at line `number` of its log.
    pub(crate) fn record(self, table: &str, columns: &[String], mut row: Row, number: u64, domain: &str) -> String {
        let time = text(&row, "timestamp").to_owned();
        let to_the_second = time.split('.').next().unwrap_or_default();
        match self {
            Self::WindowsXml => windows::xml(table, row, number, domain),
            Self::Auditd => auditd::records(&row),
            Self::Zeek => zeek(row),
            Self::W3c => {
                let cell = |column: &String| match row.get(column).filter(|value| !value.is_null()).map(plain_text) {
                    _ if column == "timestamp" => to_the_second.replace('T', " "),
                    Some(text) if !text.is_empty() => text.replace(char::is_whitespace, "+"),
                    _ => "-".to_owned(),
                };
                Vec::from_iter(columns.iter().map(cell)).join(" ")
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
                row.retain(|name, value| name == "ObjectId" || !value.is_null() && value != "");
                nested(row, "CreationTime", to_the_second).to_string()
            }
            Self::Json(time_field) => json_record(table, row, time_field, &time).to_string(),
        }
    }
}

fn json_record(table: &str, mut row: Row, time_field: &str, time: &str) -> Value {
    match table {
        "vpn" => {
            let time = text(&row, "receive_time").to_owned();
            return renamed(row, time_field, &time);
        }
        // The table repeats these from `DeviceDetail` and `AuthenticationDetails`.
        "signin" => row.retain(|name, _| !["DeviceId", "AuthenticationMethod"].contains(&name.as_str())),
        "mail" => {
            let checks = text(&row, "AuthenticationDetails").split(' ').filter_map(|check| check.split_once('='));
            let checks = Row::from_iter(checks.map(|(name, result)| (name.to_uppercase(), result.into())));
            let checks = if checks.is_empty() { String::new() } else { Value::from(checks).to_string() };
            row.insert("AuthenticationDetails".to_owned(), checks.into());
        }
        "okta" => {
            if text(&row, "device_id").is_empty() {
                row.retain(|name, _| !name.starts_with("device_"));
                row.insert("device".to_owned(), Value::Null);
            }
            row.retain(|name, value| !name.starts_with("debugContext_") || value != "");
            row.values_mut().filter(|value| **value == "").for_each(|value| *value = Value::Null);
        }
        _ => {}
    }
    nested(row, time_field, time)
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
        let depth = match name.split_once('_') {
            // Okta's own names within `device` have `_` in them.
            Some(("device", _)) => 2,
            Some((outer, _)) if OBJECTS.contains(&outer) => usize::MAX,
            _ => 1,
        };
        nest(&mut object, Vec::from_iter(name.splitn(depth, '_')).into_iter(), value);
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

#[cfg(test)]
mod tests {
    use super::*;

    fn exported(table: &str, row: Value) -> Value {
        json_record(table, serde_json::from_value(row).unwrap(), "time", "now")
    }

    #[test]
    fn a_record_takes_its_sources_own_shape() {
        let enrolled = json!({"device_id": "d", "device_os_platform": "WINDOWS", "request_ipChain": "[{}]"});
        assert_eq!(
            exported("okta", enrolled),
            json!({"time": "now", "device": {"id": "d", "os_platform": "WINDOWS"}, "request": {"ipChain": [{}]}})
        );
        let unknown = json!({"device_id": "", "device_managed": false, "outcome_reason": ""});
        assert_eq!(exported("okta", unknown), json!({"time": "now", "device": null, "outcome": {"reason": null}}));
        let sign_in = json!({"DeviceId": "d", "RiskEventTypes_V2": "[]", "LocationDetails_geoCoordinates_latitude": 1});
        assert_eq!(
            exported("signin", sign_in),
            json!({"time": "now", "RiskEventTypes_V2": "[]", "LocationDetails": {"geoCoordinates": {"latitude": 1}}})
        );
        let mail = exported("mail", json!({"AuthenticationDetails": "spf=pass dkim=none"}));
        assert_eq!(mail["AuthenticationDetails"], r#"{"SPF":"pass","DKIM":"none"}"#);
    }
}
