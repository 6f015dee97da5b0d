//! An event as Splunk's users have it: in its source's own form, under the source type of that source's add-on.

use serde_json::{Value, json};

use crate::base::json::plain_text;
use crate::protocol::export::native::Format;
use crate::protocol::export::text;
use crate::protocol::staging::{Event, PhaseLogs};
use crate::subject::handover::submission::time_of;
use crate::subject::handover::{collector, fresh};

const HOST_FIELDS: [&str; 5] = ["Computer", "node", "s_computername", "DeviceName", "host"];

pub(super) struct Envelopes<'a> {
    pub(super) index: &'a str,
    /// What the names of our own indexed fields start with.
    pub(super) prefix: &'a str,
    pub(super) logs: &'a PhaseLogs,
    pub(super) days: i64,
}

impl Envelopes<'_> {
    /// Only `set` and `row` say where an event came from, and the product never sees them.
    pub(super) fn line(&self, table: &str, mut event: Event, set: &str, row: u32) -> String {
        let id = event.shift_remove("event_id").unwrap_or_default();
        fresh::shift_event(&mut event, self.days);
        let format = self.logs.domain.as_ref().and(Format::of(table));
        let mut fields = Event::new();
        if matches!(format, Some(Format::W3c)) {
            // An add-on takes these names from a file's header, which the collector has no place for.
            let given = event.iter().filter(|(name, value)| *name != "timestamp" && !value.is_null() && *value != "");
            fields.extend(given.map(|(name, value)| (name.clone(), plain_text(value).into())));
        }
        fields.insert("event_id".to_owned(), id.clone());
        let ours = [("id", id), ("set", set.into()), ("row", row.to_string().into())];
        fields.extend(ours.map(|(name, value)| (format!("{}{name}", self.prefix), value)));
        let (sourcetype, source) = format.and(names_of(table)).unwrap_or((table, table));
        let host = HOST_FIELDS.iter().map(|field| text(&event, field)).find(|host| !host.is_empty()).unwrap_or(table);
        let raw =
            format.map_or_else(|| Value::from(event.clone()).to_string(), |format| self.raw(format, table, &event));
        let envelope = json!({
            "index": self.index, "sourcetype": sourcetype, "source": source, "host": host, "event": raw, "fields": fields,
        });
        collector::line(envelope, &event)
    }

    fn raw(&self, format: Format, table: &str, event: &Event) -> String {
        let columns = self.logs.fields.iter().find(|(name, _)| name == table).map_or(&[][..], |(_, columns)| columns);
        // Numbered by its place in its log, a record would show that it is one of the case's few.
        let by_time = time_of(event).map_or(0, |time| time.timestamp_millis().unsigned_abs() % 10_000_000_000);
        let number = if matches!(format, Format::WindowsXml) { by_time } else { 1 };
        format.record(table, columns, event.clone(), number, self.logs.domain.as_deref().unwrap_or_default())
    }
}

/// The source type and the source. A table whose form is not the one that an add-on reads keeps its own name.
fn names_of(table: &str) -> Option<(&'static str, &'static str)> {
    Some(match table {
        "sysmon" => ("XmlWinEventLog", "XmlWinEventLog:Microsoft-Windows-Sysmon/Operational"),
        "security" => ("XmlWinEventLog", "XmlWinEventLog:Security"),
        "powershell" => ("XmlWinEventLog", "XmlWinEventLog:Microsoft-Windows-PowerShell/Operational"),
        "auditd" => ("linux_audit", "/var/log/audit/audit.log"),
        "dns" => ("bro:dns:json", "dns.log"),
        "conn" => ("bro:conn:json", "conn.log"),
        "tls" => ("bro:ssl:json", "ssl.log"),
        "proxy" => ("bluecoat:proxysg:access:file", "proxy"),
        "web" => ("ms:iis:auto", "web"),
        "cloudtrail" => ("aws:cloudtrail", "cloudtrail"),
        "cloud_audit" => ("o365:management:activity", "cloud_audit"),
        "okta" => ("OktaIM2:log", "okta"),
        _ => return None,
    })
}
