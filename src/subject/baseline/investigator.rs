//! The built-in investigator: it follows identifiers outward from the alert, and judges the rows by keywords.
//!
//! It keeps no state. Each turn it walks the same trail again through the results that its context holds.

use std::collections::VecDeque;

use indexmap::{IndexMap, IndexSet};
use serde_json::{Value, json};

use super::techniques::signs_in;
use crate::base::json::json_value;
use crate::base::text::{clip, pattern};
use crate::protocol::canonical::NameKind as Spelling;
use crate::protocol::investigation::{
    ALERT_QUESTION, ALL_EVENTS, Alert, EventText, ORIGIN_QUESTION, PivotAsk, TableInfo, TurnAsk,
};
use crate::protocol::settings::kind::Defect;
use crate::protocol::tools::{
    Act, Finding, Form, Judgement, LONGEST_NOTES, MOST_EVIDENCE, Move, Priority, Report, ResponseAction,
};

const MOST_PIVOTS: usize = 14;
/// A value with more rows than this is part of ordinary work.
const MOST_ROWS: usize = 12;
const MOST_FINDINGS: usize = 20;

/// The next move, in the text form.
pub(super) fn turn(ask: &TurnAsk<'_>, defect: Option<Defect>) -> Value {
    let call = |tool: &str, arguments: Value| json!({"tool": tool, "arguments": arguments});
    let Some(opening) = ask.briefings.first() else {
        return call("report", json!({"verdict": Judgement::Inconclusive}));
    };
    if let Some(notes) = &opening.notes {
        return call(
            "report",
            serde_json::from_str(notes).unwrap_or_else(|_| json!({"verdict": Judgement::Inconclusive})),
        );
    }
    let alert = likeliest(&opening.alerts);
    let reports_due = opening.phases + 1 - ask.briefings.len() as u32;
    let dismisses = defect == Some(Defect::TrustsSeverity) && !is_grave(&alert);
    let (rows, wanted) = walk(ask, &alert, if dismisses { 1 } else { MOST_PIVOTS });
    if let Some(sql) = wanted.filter(|_| ask.steps_left > reports_due) {
        return call("query", json!({"sql": sql}));
    }
    let report = conclude(ask, &alert, &rows, dismisses);
    let is_new = |act: &Act| !ask.history.iter().any(|(taken, _)| *taken == Move::Act(act.clone()));
    match response(&report, &rows)
        .into_iter()
        .find(is_new)
        .filter(|_| opening.form == Form::Interactive && ask.steps_left > reports_due)
    {
        Some(act) => call("act", json_value(&act)),
        None => call("report", json_value(&report)),
    }
}

fn stated_priority(alert: &Alert) -> Option<Priority> {
    alert.get("severity")?.as_str()?.parse().ok()
}

pub(crate) fn is_grave(alert: &Alert) -> bool {
    stated_priority(alert) >= Some(Priority::High)
}

/// Of several alerts, the gravest among those of the rarest kind.
fn likeliest(alerts: &[Alert]) -> Alert {
    let rank = |alert: &&Alert| {
        (
            alerts.iter().filter(|other| other.get("title") == alert.get("title")).count(),
            std::cmp::Reverse(stated_priority(alert)),
        )
    };
    alerts.iter().min_by_key(rank).cloned().unwrap_or_default()
}

/// Past the alert's own value, one with too many rows gives none, since they would go unread.
fn search(value: &str, is_first: bool) -> String {
    // LIKE is what a company's index answers, and `instr` keeps the match exact.
    let [start, value] = [clip(value, 200), value].map(|text| text.replace('\'', "''"));
    let found = format!(
        "SELECT event_id, source, text FROM {ALL_EVENTS} WHERE text LIKE '%{start}%' AND instr(text, '{value}') \
        ORDER BY timestamp LIMIT {}",
        MOST_ROWS + 1
    );
    match is_first {
        true => found,
        false => {
            format!("WITH found AS ({found}) SELECT * FROM found WHERE (SELECT count(*) FROM found) <= {MOST_ROWS}")
        }
    }
}

/// The rows that hold a value. None if that has yet to be asked.
fn rows_with(ask: &TurnAsk<'_>, value: &str, sql: &str) -> Option<Vec<EventText>> {
    if ask.briefings[0].form == Form::Whole {
        return Some(
            ask.briefings[0]
                .events
                .iter()
                .filter(|event| event.text.contains(value))
                .take(MOST_ROWS + 1)
                .cloned()
                .collect(),
        );
    }
    let query = Move::Query(sql.to_owned());
    let (_, result) = ask.history.iter().find(|(taken, _)| *taken == query)?;
    let event = |row: &Value| {
        Some(EventText {
            event_id: row[0].as_str()?.to_owned(),
            source: row[1].as_str()?.to_owned(),
            text: row[2].as_str()?.to_owned(),
        })
    };
    Some(result["rows"].as_array().into_iter().flatten().filter_map(event).collect())
}

/// The rows reached from the alert, its own first, and the next search to make.
fn walk(ask: &TurnAsk<'_>, alert: &Alert, most_pivots: usize) -> (Vec<EventText>, Option<String>) {
    let start = ["timestamp", "time", "host", "account", "user"].iter().find_map(|name| alert.get(*name)?.as_str());
    let mut queue: VecDeque<String> = start.map(str::to_owned).into_iter().collect();
    let (mut tried, mut rows) = (IndexSet::new(), IndexMap::new());
    while let Some(value) = queue.pop_front().filter(|_| tried.len() < most_pivots) {
        if !tried.insert(value.clone()) {
            continue;
        }
        let sql = search(&value, tried.len() == 1);
        let Some(found) = rows_with(ask, &value, &sql) else { return (rows.into_values().collect(), Some(sql)) };
        let is_telling = found.len() <= MOST_ROWS || tried.len() == 1;
        for event in found.into_iter().filter(|_| is_telling) {
            queue.extend(identifiers(&event).map(str::to_owned));
            rows.entry(event.event_id.clone()).or_insert(event);
        }
    }
    (rows.into_values().collect(), None)
}

fn fields(event: &EventText) -> impl Iterator<Item = (&str, &str)> {
    pattern!(r" \| ").split(&event.text).filter_map(|field| field.split_once('='))
}

fn field<'a>(event: &'a EventText, name: &regex::Regex) -> Option<&'a str> {
    fields(event).find(|(field, value)| name.is_match(field) && value.len() > 1).map(|(_, value)| value)
}

fn identifiers(event: &EventText) -> impl Iterator<Item = &str> {
    let names = pattern!(
        r"(?i)process_?guid$|logon_?id$|session_?id$|access_?key_?id$|message_?id$|^target_?filename$|^p?pid$|ip_?address$"
    );
    fields(event)
        .filter(|(name, value)| names.is_match(name) && (4..200).contains(&value.len()))
        .map(|(_, value)| value)
}

fn host(event: &EventText) -> Option<&str> {
    field(event, pattern!(r"(?i)^(?:computer|host_?name|host|node)$"))
}

fn account(event: &EventText) -> Option<String> {
    let name = Spelling::Account.spell(field(
        event,
        pattern!(r"(?i)^(?:user|acct|(?:subject|target)?user_?(?:name|id|principalname))$|\.username$"),
    )?);
    (!pattern!(r"^(?:system|root|(?:local|network) service|\d+)$|\$$").is_match(&name)).then_some(name)
}

fn finding(event: &EventText) -> Option<Finding> {
    let entity = host(event).map(str::to_owned).or_else(|| account(event))?;
    Some(Finding {
        technique: signs_in(&event.text).last()?.to_owned(),
        entity,
        evidence: vec![event.event_id.clone()],
    })
}

fn conclude(ask: &TurnAsk<'_>, alert: &Alert, rows: &[EventText], dismisses: bool) -> Report {
    let mut findings: IndexMap<(String, String), Finding> = IndexMap::new();
    for finding in rows.iter().filter_map(finding) {
        findings.entry((finding.technique.clone(), finding.entity.clone())).or_insert(finding);
    }
    let mut findings: Vec<Finding> = findings.into_values().take(MOST_FINDINGS).collect();
    // With no logs, the alert's own words are all the evidence.
    let alone = ask.briefings[0].tables.is_empty().then(|| json_value(alert).to_string());
    let explains = |text: &str| pattern!(r"(?i-u)\bapproved\b|change (?:request|ticket)|\bCHG\d+").is_match(text);
    let is_explained = rows.iter().map(|row| &row.text).chain(&alone).any(|text| explains(text));
    let (verdict, priority) = match findings.len() {
        _ if dismisses => (Judgement::Benign, Priority::Low),
        _ if rows.is_empty() && alone.is_none() => (Judgement::Inconclusive, Priority::Medium),
        _ if is_explained => (Judgement::Benign, Priority::Low),
        3.. => (Judgement::Malicious, Priority::High),
        signs if signs == 2 || is_grave(alert) => (Judgement::Malicious, Priority::Medium),
        _ => (Judgement::Benign, Priority::Low),
    };
    // What explains the alert comes first, then what looks hostile, and then the rows nearest to the alert.
    let explaining = rows.iter().filter(|row| explains(&row.text)).map(|row| &row.event_id);
    let hostile = findings.iter().flat_map(|finding| &finding.evidence);
    let grounds: IndexSet<&String> = explaining.chain(hostile).chain(rows.iter().map(|row| &row.event_id)).collect();
    let evidence = grounds.into_iter().take(MOST_EVIDENCE).cloned().collect();
    findings.retain(|_| verdict == Judgement::Malicious);
    let affected = held(&findings, rows).into_keys().map(|(_, name)| name).collect();
    // A short phase may bring nothing from a quiet source, so it must have been silent in all.
    let has_stopped = |table: &&TableInfo| {
        let later = ask.briefings[1..].iter().flat_map(|briefing| &briefing.tables);
        table.rows > 0 && later.filter(|it| it.name == table.name).all(|it| it.new_rows == 0)
    };
    let silent = ask.briefings[1..].last().into_iter().flat_map(|briefing| &briefing.tables).filter(has_stopped);
    let earliest = rows.iter().min_by_key(|row| field(row, pattern!("(?i)time")));
    let answers = [
        (ALERT_QUESTION, alert.get("id").and_then(Value::as_str).filter(|_| verdict == Judgement::Malicious)),
        (ORIGIN_QUESTION, earliest.map(|row| row.event_id.as_str())),
    ];
    let mut report = Report {
        verdict,
        priority: Some(priority),
        evidence: Some(evidence),
        findings: Some(findings),
        affected: Some(affected),
        unknown: Some(silent.map(|table| table.name.clone()).collect()),
        answers: Some(
            answers.into_iter().filter_map(|(name, answer)| Some((name.to_owned(), answer?.to_owned()))).collect(),
        ),
        notes: None,
    };
    let whole = json_value(&report).to_string();
    report.notes = Some(if whole.len() <= LONGEST_NOTES {
        whole
    } else {
        json!({"verdict": verdict, "priority": priority}).to_string()
    });
    report
}

/// The hosts and accounts of the findings, each with the action that cuts it and the event that shows it.
fn held(findings: &[Finding], rows: &[EventText]) -> IndexMap<(ResponseAction, String), String> {
    let mut held = IndexMap::new();
    for row in rows.iter().filter(|row| findings.iter().any(|finding| finding.evidence.contains(&row.event_id))) {
        let named = [
            (ResponseAction::IsolateHost, host(row).map(str::to_owned)),
            (ResponseAction::DisableAccount, account(row)),
        ];
        for cut in named.into_iter().filter_map(|(action, name)| Some((action, name?))) {
            held.entry(cut).or_insert_with(|| row.event_id.clone());
        }
    }
    held
}

/// Preserves, contains, removes what looks installed, and escalates what is grave.
fn response(report: &Report, rows: &[EventText]) -> Vec<Act> {
    let act = |action: ResponseAction, target: &str, id: &str| Act {
        action,
        target: target.to_owned(),
        evidence: vec![id.to_owned()],
    };
    let held = held(report.findings.as_deref().unwrap_or_default(), rows);
    let mut acts: Vec<Act> = held
        .iter()
        .flat_map(|((cut, name), id)| [act(ResponseAction::Preserve, name, id), act(*cut, name, id)])
        .collect();
    let Some(first) = held.values().next() else { return acts };
    let installed = rows.iter().filter_map(|row| {
        let run_key = field(row, pattern!("^TargetObject$")).filter(|key| key.contains(r"\Run\"));
        Some(act(
            ResponseAction::RemovePersistence,
            field(row, pattern!("(?i)^(?:task_?name|servicefilename)$")).or(run_key)?,
            &row.event_id,
        ))
    });
    acts.extend(installed);
    acts.extend((report.priority >= Some(Priority::High)).then(|| act(ResponseAction::Escalate, "incident", first)));
    acts.retain(|act| act.target.len() < 300);
    acts
}

/// The first candidate that shares an identifier with the known step and shows a technique.
pub(super) fn pivot(ask: &PivotAsk) -> Value {
    let is_linked = |event: &&EventText| ask.known.iter().flat_map(identifiers).any(|value| event.text.contains(value));
    let found = ask.candidates.iter().filter(is_linked).chain(&ask.candidates).find_map(finding);
    json_value(&found.unwrap_or(Finding { technique: String::new(), entity: String::new(), evidence: Vec::new() }))
}
