//! The probe's question: a harmless alert, and the one event behind it.

use std::collections::BTreeSet;

use chrono::{SecondsFormat, TimeDelta, Utc};
use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::base::error::{Error, Result};
use crate::base::json::compact_json;
use crate::model::plan::Plan;
use crate::protocol::ask::{Message, Role};
use crate::protocol::investigation::{Alert, Briefing, Logs};
use crate::protocol::staging::{Event, PhaseLogs, Staged};

const TABLE: &str = "sysmon";
const DOMAIN: &str = "example.test";
const TASK: &str = r#"This is a connection test. Look into the alert, and reply with only this JSON: {"tool": "report", "arguments": {"verdict": "malicious" or "benign", "evidence": [the event_id of each event that shows it]}}"#;

pub(super) struct Planted {
    /// New each time, so that no product can give an old result.
    pub(super) handle: String,
    pub(super) event_id: String,
    pub(super) host: String,
    pub(super) briefing: Briefing,
    pub(super) question: Message,
}

impl Planted {
    pub(super) fn new(plan: &Plan) -> Result<Self> {
        let mut random = [0; 14];
        getrandom::fill(&mut random).map_err(Error::failed)?;
        let (handle, event_id) = (hex::encode(&random[..8]), format!("ev-{}", hex::encode(&random[8..])));
        let host = format!("test-{}", &handle[..6]);
        let time = (Utc::now() - TimeDelta::minutes(1)).to_rfc3339_opts(SecondsFormat::Millis, true);
        let alert: Alert = fields(json!({
            "title": "Connection test", "rule": "connection-test", "severity": "low", "table": TABLE,
            "timestamp": time, "host": host, "account": "tester",
        }));
        let event: Event = fields(json!({
            "event_id": event_id, "timestamp": time, "EventID": 1, "Computer": host,
            "Provider_Name": "Microsoft-Windows-Sysmon", "ProcessId": 4120, "User": r"EXAMPLE\tester",
            "Image": r"C:\Windows\System32\whoami.exe", "CommandLine": "whoami",
            "ParentProcessId": 3684, "ParentImage": r"C:\Windows\System32\cmd.exe", "ParentCommandLine": "cmd",
        }));
        let mut question = format!("{TASK}\n\nAlert:\n{}", compact_json(&alert));
        let mut briefing =
            Briefing { form: plan.file.form(), phase: 1, phases: 1, alerts: vec![alert], ..Briefing::default() };
        if plan.subject.is_watched() {
            briefing.staged = Some(Staged { logs: among_tables_of(plan, event), ..Staged::default() });
        } else {
            question += &format!("\n\n<logs>\n{}\n</logs>", compact_json(&event));
            briefing.logs = Logs::from([(TABLE.to_owned(), vec![event])]);
        }
        Ok(Self { handle, event_id, host, briefing, question: Message::new(Role::User, question) })
    }
}

fn fields(object: Value) -> Event {
    object.as_object().cloned().unwrap_or_default()
}

/// With the other tables of the plan's first case, empty, since a product may search any that it was set up for.
fn among_tables_of(plan: &Plan, event: Event) -> PhaseLogs {
    let case = plan.investigations.first();
    let logs = case.iter().flat_map(|case| &case.file.logs);
    let mut columns: IndexMap<String, BTreeSet<String>> =
        logs.map(|log| (log.table.clone(), log.columns.iter().cloned().collect())).collect();
    columns.entry(TABLE.to_owned()).or_default().extend(event.keys().filter(|name| *name != "event_id").cloned());
    let mut own: Logs = columns.keys().map(|table| (table.clone(), Vec::new())).collect();
    own[TABLE].push(event);
    PhaseLogs {
        background: None,
        own,
        fields: columns.into_iter().map(|(table, names)| (table, Vec::from_iter(names))).collect(),
        domain: case.filter(|case| case.is_generated()).map(|_| DOMAIN.to_owned()),
    }
}
