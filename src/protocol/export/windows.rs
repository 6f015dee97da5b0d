//! A Windows event as `wevtutil` writes it.

use std::fmt::Write;

use serde_json::Value;

use super::{Row, full_name};
use crate::base::json::plain_text;

/// A row taken apart into what Windows keeps in `System` and in `EventData`.
pub(super) struct WindowsEvent {
    pub(super) time: String,
    pub(super) id: i64,
    pub(super) channel: &'static str,
    pub(super) provider: String,
    provider_guid: &'static str,
    pub(super) keywords: String,
    pub(super) computer: String,
    pub(super) user_sid: Option<String>,
    pub(super) process: Option<String>,
    pub(super) data: Vec<(String, String)>,
}

impl WindowsEvent {
    pub(super) fn of(table: &str, mut row: Row, domain: &str) -> Option<Self> {
        let (channel, provider, provider_guid) = match table {
            "sysmon" => ("Microsoft-Windows-Sysmon/Operational", "Sysmon", "5770385f-c22a-43e0-bf4c-06f5698ffbd9"),
            "security" => ("Security", "Security-Auditing", "54849625-5478-4994-a5ba-3e3b0328c30d"),
            "powershell" => {
                ("Microsoft-Windows-PowerShell/Operational", "PowerShell", "a0c1853b-5c40-4b15-8766-3cf1c58f985a")
            }
            _ => return None,
        };
        let mut take = |name: &str| row.shift_remove(name).as_ref().map(plain_text);
        let id = take("EventID").and_then(|id| id.parse().ok()).unwrap_or_default();
        let (user_sid, process) = match table {
            "powershell" => (take("User").and(take("UserID")), take("ProcessId")),
            "sysmon" => (Some("S-1-5-18".to_owned()), None),
            _ => (None, None),
        };
        take("Channel");
        Some(Self {
            time: take("timestamp").unwrap_or_default(),
            provider: take("Provider_Name").unwrap_or_else(|| format!("Microsoft-Windows-{provider}")),
            provider_guid: if id == 1102 { "fc65ddd8-d6ef-4962-83d5-6e5cfe9ce148" } else { provider_guid },
            keywords: take("Keywords")
                .unwrap_or_else(|| if table == "sysmon" { "0x8000000000000000" } else { "0x0" }.to_owned()),
            computer: full_name(&take("Computer").unwrap_or_default(), domain),
            data: row.iter().map(|(name, value)| (spelling(table, id, name), text_of(value))).collect(),
            id,
            channel,
            user_sid,
            process,
        })
    }

    /// The version of its schema, its level and its task.
    fn class(&self) -> (u8, u8, i64) {
        let task = match self.id {
            1102 => return (0, 4, 104),
            4104 => return (1, 5, 2),
            1 | 3 | 22 | 26 => return (5, 4, self.id),
            5 | 7 | 10 => return (3, 4, self.id),
            17 | 18 => return (1, 4, self.id),
            ..100 => return (2, 4, self.id),
            4624 | 4625 | 4648 => 12_544,
            4634 => 12_545,
            4672 => 12_548,
            4656 | 4663 => 12_800,
            4697 => 12_289,
            4698..=4702 => 12_804,
            4719 => 13_568,
            4728..=4733 | 4756 | 4799 => 13_826,
            4720..=4767 | 4781 => 13_824,
            4768 | 4771 => 14_339,
            4769 => 14_337,
            4776 => 14_336,
            4662 => 14_080,
            5140 => 12_808,
            5145 => 12_811,
            _ => 0,
        };
        (if self.id == 4624 { 2 } else { 0 }, 0, task)
    }
}

/// SQL ignores case, so the tables have one spelling where Windows has two.
fn spelling(table: &str, id: i64, name: &str) -> String {
    match (table, id, name) {
        ("sysmon", 10, "SourceProcessGuid" | "TargetProcessGuid") => name.replace("Guid", "GUID"),
        ("security", 5156, "ProcessId") => "ProcessID".to_owned(),
        _ => name.to_owned(),
    }
}

fn text_of(value: &Value) -> String {
    if value.is_null() { String::new() } else { plain_text(value) }
}

/// Each event keeps to one line, and XML has no way to hold most control characters.
fn escaped(text: &str) -> String {
    let unwritable = |letter: char| letter.is_ascii_control() && !['\t', '\r', '\n'].contains(&letter);
    quick_xml::escape::escape(text.replace(unwritable, "\u{fffd}")).replace('\r', "&#13;").replace('\n', "&#10;")
}

pub(crate) fn xml(table: &str, row: Row, number: u64, domain: &str) -> String {
    let Some(event) = WindowsEvent::of(table, row, domain) else { return String::new() };
    let ((version, level, task), keywords) = (event.class(), escaped(&event.keywords));
    let WindowsEvent { id, channel, provider_guid, .. } = event;
    let (provider, computer, time) = (escaped(&event.provider), escaped(&event.computer), escaped(&event.time));
    let (time, process) = (time.trim_end_matches('Z'), escaped(event.process.as_deref().unwrap_or("4")));
    let user = event.user_sid.map(|sid| format!(" UserID='{}'", escaped(&sid))).unwrap_or_default();
    let mut xml = format!(
        "<Event xmlns='http://schemas.microsoft.com/win/2004/08/events/event'><System>\
         <Provider Name='{provider}' Guid='{{{provider_guid}}}'/><EventID>{id}</EventID><Version>{version}</Version>\
         <Level>{level}</Level><Task>{task}</Task><Opcode>0</Opcode><Keywords>{keywords}</Keywords>\
         <TimeCreated SystemTime='{time}0000Z'/><EventRecordID>{number}</EventRecordID><Correlation/>\
         <Execution ProcessID='{process}' ThreadID='0'/><Channel>{channel}</Channel><Computer>{computer}</Computer>\
         <Security{user}/></System><EventData>"
    );
    for (name, value) in &event.data {
        let _ = write!(xml, "<Data Name='{}'>{}</Data>", escaped(name), escaped(value));
    }
    xml + "</EventData></Event>"
}
