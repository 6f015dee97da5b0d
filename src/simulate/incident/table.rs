//! The tables of a company's logs, and their rows.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use chrono::{DateTime, Utc};
use serde::Serialize;

use super::row::{Fields, instant, timestamp};
use crate::base::input::built_in;
use crate::base::words::words;

static COLUMNS: LazyLock<BTreeMap<Table, Vec<String>>> =
    LazyLock::new(|| built_in(include_str!("../../../storylines/columns.yaml")));

words! {
    Table {
        Sysmon = "sysmon",
        Security = "security",
        Powershell = "powershell",
        Auditd = "auditd",
        Dns = "dns",
        Proxy = "proxy",
        Conn = "conn",
        Tls = "tls",
        Web = "web",
        Vpn = "vpn",
        Mail = "mail",
        Signin = "signin",
        EntraAudit = "entra_audit",
        Okta = "okta",
        CloudAudit = "cloud_audit",
        Cloudtrail = "cloudtrail",
        EdrAlerts = "edr_alerts",
        Tickets = "tickets",
        Assets = "assets",
        Directory = "directory",
        Deployments = "deployments",
        Absences = "absences",
        Schedules = "schedules",
        Reputation = "reputation",
        PastAlerts = "past_alerts",
    }
}

impl Table {
    /// Every field that the built-in steps can write.
    pub(crate) fn columns(self) -> &'static [String] {
        &COLUMNS[&self]
    }

    /// Whether it holds what analysts look up, and not what a sensor saw.
    pub(crate) fn is_context(self) -> bool {
        self >= Self::Tickets
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Event {
    pub(crate) table: Table,
    pub(crate) time: DateTime<Utc>,
    /// The log line: one flat JSON object, whose first field is `timestamp`.
    pub(crate) line: String,
}

/// A row that a sensor is writing.
pub(super) struct Line {
    pub(super) table: Table,
    time: DateTime<Utc>,
    fields: Fields,
}

impl Line {
    pub(super) fn new(table: Table, milliseconds: i64) -> Self {
        let (time, mut fields) = (instant(milliseconds), Fields(Vec::with_capacity(2048)));
        fields.add("{\"timestamp\":", &timestamp(time));
        Self { table, time, fields }
    }

    pub(super) fn add<T: Serialize + ?Sized>(&mut self, label: &str, value: &T) {
        self.fields.add(label, value);
    }

    pub(super) fn add_named(&mut self, name: &str, value: &str) {
        self.fields.add(",", name);
        self.fields.add(":", value);
    }

    pub(super) fn finish(mut self) -> Event {
        self.fields.0.push(b'}');
        // A copy, so that the next line is written in the same memory, which the processor has at hand.
        Event { table: self.table, time: self.time, line: self.fields.into_text().as_str().to_owned() }
    }
}

impl Event {
    /// `fields` come from `row!`.
    pub(crate) fn new(table: Table, milliseconds: i64, fields: &str) -> Self {
        let time = instant(milliseconds);
        Self { table, time, line: format!("{{\"timestamp\":\"{}\"{fields}}}", timestamp(time)) }
    }

    pub(crate) fn fields(&self) -> serde_json::Map<String, serde_json::Value> {
        serde_json::from_str(&self.line).expect("a line is written as a JSON object")
    }
}
