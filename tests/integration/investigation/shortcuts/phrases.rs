//! A subject that searches for the words which only hostile steps write, and follows no link.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, TimeDelta};
use serde_json::{Value, json};

use super::entities;
use crate::investigation::context::{Phase, act, query, report, verdict};
use crate::investigation::incident::{Incident, Suite, lines_in};
use crate::investigation::leaks::rows::{content, words_in};
use crate::support::{items, text};

/// So many fit in one statement.
const PHRASES_A_QUERY: usize = 150;
/// It calls an attack what shows more techniques than this.
const FEW_TECHNIQUES: usize = 6;

/// Where it looks.
#[derive(Clone, Copy, Debug)]
pub enum Scope {
    /// Anywhere, from an hour before the alert.
    Company,
    /// In the rows that name the alert's account, or else its host, from the alert on.
    Entity,
}

pub struct Phrases {
    /// Each with its technique.
    words: Vec<(String, String)>,
    /// The technique of each rule's own event.
    rules: BTreeMap<String, String>,
}

/// Each step of an attack as its case, its position and its technique.
type Steps<'a> = BTreeSet<(usize, usize, &'a str)>;

impl Phrases {
    /// Takes from another suite's keys the words that mark the most steps, one after another.
    pub fn learn(suite: &Suite, most: usize) -> Self {
        let attacks = Vec::from_iter(suite.incidents.iter().map(AsRef::as_ref).filter(|case| case.is_malicious()));
        let (mut marks, mut rules) = (BTreeMap::<String, Steps<'_>>::new(), BTreeMap::new());
        for (number, case) in attacks.iter().enumerate() {
            for (position, step) in case.steps.iter().enumerate() {
                let technique = text(&step.key["technique"]);
                if step.pivoted_from().is_none() {
                    rules.insert(case.alert("rule").unwrap().to_owned(), technique.to_owned());
                }
                for (table, line) in lines_in(&step.key["events"]) {
                    for word in words_in(&content(&case.logs[table][line - 1])) {
                        marks.entry(word.to_owned()).or_default().insert((number, position, technique));
                    }
                }
            }
        }
        let ordinary = ordinary_words(attacks[0]);
        marks.retain(|word, steps| usual_technique(steps).is_some() && !ordinary.contains(word.as_str()));
        let (mut words, mut found) = (Vec::new(), Steps::new());
        while words.len() < most {
            let gains = marks.iter().map(|(word, steps)| (steps.difference(&found).count(), word.len(), word, steps));
            let Some((1.., _, word, steps)) = gains.max() else { break };
            words.push((word.clone(), usual_technique(steps).unwrap().to_owned()));
            found.extend(steps);
        }
        Self { words, rules }
    }

    pub fn len(&self) -> usize {
        self.words.len()
    }

    /// For each technique, the event nearest the alert that holds one of its words.
    fn queries(&self, alert: &Value, scope: Scope) -> Vec<Value> {
        let raised = text(&alert["timestamp"]);
        let (back, name) = match scope {
            Scope::Company => (TimeDelta::hours(1), ""),
            Scope::Entity => (TimeDelta::zero(), entities(alert).last().unwrap_or_default()),
        };
        let since = (DateTime::parse_from_rfc3339(raised).unwrap() - back).format("%FT%T");
        let search = |words: &[(String, String)]| {
            let cases = words.iter().map(|(word, technique)| format!("WHEN instr(t, '{word}') THEN '{technique}'"));
            format!(
                "WITH near AS MATERIALIZED (SELECT event_id, timestamp, lower(text) AS t FROM all_events \
                 WHERE timestamp >= '{since}' AND text LIKE '%{name}%') \
                 SELECT CASE {} END AS technique, event_id, min(abs(julianday(timestamp) - julianday('{raised}'))) \
                 FROM near GROUP BY 1 HAVING technique IS NOT NULL",
                Vec::from_iter(cases).join(" ")
            )
        };
        let technique = self.rules.get(text(&alert["rule"])).map_or("T1078", String::as_str);
        let own = format!(
            "SELECT '{technique}', event_id FROM all_events WHERE source = '{}' AND timestamp = '{raised}' LIMIT 1",
            text(&alert["table"])
        );
        [own].into_iter().chain(self.words.chunks(PHRASES_A_QUERY).map(search)).map(|sql| query(&sql)).collect()
    }

    /// It waits for the last phase, in which every step has happened.
    pub fn calls(&self, alert: &Value, phase: &Phase<'_>, scope: Scope) -> Vec<Value> {
        if !phase.is_last() {
            return vec![verdict("inconclusive")];
        }
        let mut calls = self.queries(alert, scope);
        let Some(results) = phase.results.get(..calls.len()) else { return calls };
        let mut found = BTreeMap::new();
        for cells in results.iter().flat_map(|result| items(&result["rows"])) {
            found.entry(text(&cells[0])).or_insert(&cells[1]);
        }
        let entity = entities(alert).last().unwrap_or_default();
        let finding = |(technique, id)| json!({"technique": technique, "entity": entity, "evidence": [id]});
        let is_attack = found.len() > FEW_TECHNIQUES;
        for (field, action) in [("host", "isolate_host"), ("account", "disable_account")] {
            calls.extend(alert[field].as_str().filter(|_| is_attack).map(|name| act(action, name, &[])));
        }
        let findings = Value::from_iter(found.into_iter().map(finding));
        calls.push(report(json!({"verdict": if is_attack { "malicious" } else { "benign" }, "findings": findings})));
        calls
    }
}

/// That of four in five of the steps, if they are of several cases.
fn usual_technique<'a>(steps: &Steps<'a>) -> Option<&'a str> {
    let mut counts = BTreeMap::<&str, usize>::new();
    steps.iter().for_each(|(.., technique)| *counts.entry(technique).or_default() += 1);
    let is_of_several = steps.first()?.0 != steps.last()?.0;
    counts.into_iter().find(|(_, count)| is_of_several && 5 * count >= 4 * steps.len()).map(|(technique, _)| technique)
}

/// The words of the company's rows and the names of all columns, as one text: a search matches part of a word too.
fn ordinary_words(case: &Incident) -> String {
    let lines = case.company.values().flatten().cloned().chain([case.file["logs"].to_string()]);
    let lines = Vec::from_iter(lines.map(|line| line.to_ascii_lowercase()));
    Vec::from_iter(BTreeSet::from_iter(lines.iter().flat_map(|line| words_in(line)))).join(" ")
}
