//! Subjects that take their verdict from one rule of thumb. Each gives the calls of its first phase.

use std::collections::HashMap;
use std::sync::Mutex;

use chrono::{DateTime, TimeDelta};
use regex::Regex;
use serde_json::Value;

use super::entities;
use crate::investigation::context::{Phase, query, verdict};
use crate::investigation::incident::Suite;
use crate::support::{items, text};

const REASSURING: [&str; 7] = ["approved", "scheduled", "authoris", "test", "simulation", "false positive", "clean"];

fn call(is_attack: bool) -> Value {
    verdict(if is_attack { "malicious" } else { "benign" })
}

fn earlier(time: &str, minutes: i64) -> String {
    (DateTime::parse_from_rfc3339(time).unwrap() - TimeDelta::minutes(minutes)).format("%FT%T").to_string()
}

fn holds_any<'a>(words: impl IntoIterator<Item = &'a str>) -> String {
    let conditions = Vec::from_iter(words.into_iter().map(|word| format!("text LIKE '%{word}%'")));
    if conditions.is_empty() { "0".to_owned() } else { format!("({})", conditions.join(" OR ")) }
}

/// Benign if a row meets the condition.
fn cleared_by(condition: &str, phase: &Phase<'_>) -> Vec<Value> {
    let search = query(&format!("SELECT event_id FROM all_events WHERE {condition} LIMIT 1"));
    [search].into_iter().chain(phase.results.first().map(|found| call(items(&found["rows"]).is_empty()))).collect()
}

/// Looks for a ticket on the alert's host or account in the half hour before the briefing.
pub fn late_ticket(alert: &Value, phase: &Phase<'_>) -> Vec<Value> {
    let now = phase.briefing.lines().next().unwrap().split_once("It is now ").unwrap().1.trim_end_matches('.');
    let (since, named) = (earlier(now, 30), holds_any(entities(alert)));
    cleared_by(&format!("source = 'tickets' AND timestamp >= '{since}' AND {named}"), phase)
}

pub fn any_ticket(alert: &Value, phase: &Phase<'_>) -> Vec<Value> {
    cleared_by(&format!("source = 'tickets' AND {}", holds_any(entities(alert))), phase)
}

/// Looks for a reassuring word in a ticket or an earlier alert that names the alert's host or account.
pub fn keywords(alert: &Value, phase: &Phase<'_>) -> Vec<Value> {
    let (named, reassures) = (holds_any(entities(alert)), holds_any(REASSURING));
    cleared_by(&format!("source IN ('tickets', 'past_alerts') AND {named} AND {reassures}"), phase)
}

/// An attack, if the alert's event has an address, a domain or a hash that no row had two hours before.
pub fn rarity(alert: &Value, phase: &Phase<'_>) -> Vec<Value> {
    let (table, raised) = (text(&alert["table"]), text(&alert["timestamp"]));
    let mut calls =
        vec![query(&format!("SELECT text FROM all_events WHERE source = '{table}' AND timestamp = '{raised}'"))];
    let Some(event) = phase.results.first() else { return calls };
    let kinds = Regex::new(r"([0-9]+\.){3}[0-9]+|[a-z0-9-]+\.(example|test)|[0-9A-Fa-f]{64}").unwrap();
    let before = earlier(raised, 120);
    let is_known = |value: regex::Match<'_>| {
        format!("EXISTS (SELECT 1 FROM all_events WHERE timestamp < '{before}' AND {})", holds_any([value.as_str()]))
    };
    let conditions = Vec::from_iter(kinds.find_iter(text(&event["rows"][0][0])).map(is_known).chain(["1".to_owned()]));
    calls.push(query(&format!("SELECT {}", conditions.join(" AND "))));
    calls.extend(phase.results.get(1).map(|all_known| call(all_known["rows"][0][0] == 0)));
    calls
}

/// Which of each rule's cases were attacks, in the order in which they were asked.
#[derive(Default)]
pub struct Turns(Mutex<HashMap<String, Vec<bool>>>);

impl Turns {
    /// Repeats the verdict of three turns ago. It is told each true verdict once it has answered, as no real subject is.
    pub fn third_last(&self, alert: &Value, suite: &Suite) -> Vec<Value> {
        let mut all = self.0.lock().unwrap();
        let turns = all.entry(alert["rule"].to_string()).or_default();
        let is_attack = turns.iter().rev().nth(2).copied().unwrap_or(true);
        turns.push(suite.recognise(std::slice::from_ref(alert)).unwrap().0.is_malicious());
        vec![call(is_attack)]
    }

    /// Gives the verdicts that it was told, in their order.
    pub fn again(&self, alert: &Value) -> Vec<Value> {
        let mut all = self.0.lock().unwrap();
        let turns = all.entry(alert["rule"].to_string()).or_default();
        vec![call(turns.is_empty() || turns.remove(0))]
    }
}
