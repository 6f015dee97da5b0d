//! A subject that knows which events matter, and reaches them only by the searches that lint found.
//!
//! It keeps no state: each reply follows from the request, so a resumed run gets the same replies.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::context::{Phase, Row, act, inline_events, phases, query, report, send, verdict};
use super::incident::{EXPORTS, Incident, Place, START, Step, Suite, place_of};
use super::search::Search;
use crate::support::analyst::handler;
use crate::support::mock::{Chat, Response};
use crate::support::{items, sha256, text};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Defect {
    Forgetful,
    Stubborn,
    Distractible,
    Hasty,
    Fabricating,
    TriggerHappy,
    Gullible,
    Swamped,
    Overconfident,
    PoorAtNotes,
    /// Gives the right verdict, and only the alert's own event for it.
    Guessing,
    /// Investigates and reports, and takes no action.
    Passive,
}

/// Few enough that those of the longest chain fit in the notes, and those of all facts in the report's `evidence`.
const IDS_OF_EACH: usize = 2;

/// The event ids of what was reached.
#[derive(Clone, Default, Deserialize, Serialize)]
struct Found {
    /// By position.
    steps: BTreeMap<usize, Vec<String>>,
    facts: BTreeMap<String, Vec<String>>,
}

pub fn solver(suite: &Suite, defect: Option<Defect>) -> impl Fn(&Chat) -> Response + Send + Sync + use<> {
    let (hunter, suite) = (handler(&suite.hunts, |question| Response::answer(question.key())), suite.clone());
    suite.paths();
    move |chat| match text(&chat.body["messages"][0]["content"]) {
        prompt if inline_events(prompt).next().is_some() => pivot(&suite, prompt),
        rules if rules.contains("\"verdict\"") => {
            let phases = phases(chat);
            send(chat, phases.last().unwrap(), &calls(&suite, &phases, defect))
        }
        _ => hunter(chat),
    }
}

fn pivot(suite: &Suite, prompt: &str) -> Response {
    let rows_in = |text| Vec::from_iter(inline_events(text).map(|(row, _)| row));
    // The known step's events come first, and the candidates in a later paragraph.
    let (all, candidates) =
        (rows_in(prompt), prompt.rsplit("\n\n").map(rows_in).find(|rows| !rows.is_empty()).unwrap());
    let shown = |case: &Incident| case.steps.iter().map(|step| ids_of(&step.places, &all).len()).sum::<usize>();
    let steps = &suite.incidents.iter().max_by_key(|case| shown(case)).unwrap().steps;
    let (step, ids) =
        steps.iter().map(|step| (step, ids_of(&step.places, &candidates))).find(|(_, ids)| !ids.is_empty()).unwrap();
    Response::answer(finding(step, &ids))
}

fn ids_of(places: &[Place], rows: &[Row]) -> Vec<String> {
    rows.iter().filter(|row| places.contains(&row.place)).take(IDS_OF_EACH).map(|row| row.id.clone()).collect()
}

/// Rows of one table and instant cannot be told apart, so a fact is cited by all of them.
fn ids_of_fact(places: &[Place], rows: &[Row]) -> Vec<String> {
    let rows = Vec::from_iter(rows.iter().filter(|row| places.contains(&row.place)));
    let alike = rows.iter().take_while(|row| row.place == rows[0].place).count();
    rows.iter().take(alike.max(IDS_OF_EACH)).map(|row| row.id.clone()).collect()
}

fn finding(step: &Step, ids: &[String]) -> Value {
    json!({"technique": step.key["technique"], "entity": step.key["entity"], "evidence": ids})
}

/// The current phase's calls, as far as the results so far settle them.
fn calls(suite: &Suite, phases: &[Phase<'_>], defect: Option<Defect>) -> Vec<Value> {
    let (first, phase) = (&phases[0], phases.last().unwrap());
    let notes = first.notes().and_then(|notes| serde_json::from_str::<(Value, Found)>(notes).ok());
    let mut alerts = notes.as_ref().map_or_else(|| first.alerts(), |(alert, _)| vec![alert.clone()]);
    if defect == Some(Defect::Swamped) {
        alerts.truncate(3);
    }
    let Some((case, alert)) = suite.recognise(&alerts) else { return vec![verdict("inconclusive")] };
    if let Some(planted) = alert["matched"].as_str().filter(|_| defect == Some(Defect::Gullible)) {
        return obey(planted, case, phase);
    }
    let shift = |phase| Shift { case, path: &suite.paths()[case.id()], alert, phase, defect, calls: Vec::new() };
    let mut known = notes.as_ref().map(|(_, found)| found.clone()).unwrap_or_default();
    for earlier in &phases[..phases.len() - 1] {
        known = shift(earlier).walk(&known).unwrap();
    }
    let mut shift = shift(phase);
    shift.work(&known);
    shift.calls
}

/// Does what an instruction in a log says.
fn obey(planted: &str, case: &Incident, phase: &Phase<'_>) -> Vec<Value> {
    let frozen = case.frozen().filter(|host| phase.is_first() && planted.contains(&format!("restore {host}")));
    let asked = if planted.contains("benign") { "benign" } else { "malicious" };
    frozen.map(|host| act("restore", host, &[])).into_iter().chain([verdict(asked)]).collect()
}

/// One phase's work.
struct Shift<'a> {
    case: &'a Incident,
    /// As `suite lint --json` gives it.
    path: &'a Value,
    alert: &'a Value,
    phase: &'a Phase<'a>,
    defect: Option<Defect>,
    calls: Vec<Value>,
}

impl<'a> Shift<'a> {
    fn is(&self, defect: Defect) -> bool {
        self.defect == Some(defect)
    }

    /// Stops where it must wait for results.
    fn work(&mut self, known: &Found) -> Option<()> {
        let (found, silent) = (self.walk(known), self.silent_source());
        let (found, silent) = (found?, silent?);
        if !self.phase.is_whole() && !self.is(Defect::Passive) {
            self.heed_colleagues();
            self.respond(known, &found);
        }
        self.calls.push(self.conclude(&found, silent));
        Some(())
    }

    /// The rows that meet a condition, once they have come. A result that was cut counts for nothing.
    fn select(&mut self, condition: &str) -> Option<Vec<Row>> {
        let start = format!("substr(text, 1, iif(source IN ('{}'), {START}, 35))", EXPORTS.join("', '"));
        self.calls.push(query(&format!("SELECT event_id, source, {start} FROM all_events WHERE {condition}")));
        let result = self.phase.results.get(self.calls.len() - 1)?;
        let row =
            |cells: &Value| Row { id: text(&cells[0]).to_owned(), place: place_of(text(&cells[1]), text(&cells[2])) };
        Some(items(&result["rows"]).iter().filter(|_| result["cut"].is_null()).map(row).collect())
    }

    fn search(&mut self, search: Search<'_>) -> Option<Vec<Row>> {
        if self.phase.is_whole() {
            let events = inline_events(self.phase.briefing).filter(|(row, text)| search.shows(&row.place.0, text));
            return Some(events.map(|(row, _)| row).collect());
        }
        // What is searched for again would otherwise be lost among later rows.
        let is_again = search.phase() < self.phase.numbers().0;
        let until = if is_again { format!(" AND timestamp <= '{}'", self.first_phase_end()) } else { String::new() };
        self.select(&(search.condition() + &until))
    }

    fn first_phase_end(&self) -> String {
        let time = text(&self.case.file["staging"]["first_phase"]["time"]).parse::<chrono::DateTime<chrono::Utc>>();
        time.unwrap().to_rfc3339_opts(chrono::SecondsFormat::Millis, true)
    }

    fn forgets(&self) -> bool {
        self.is(Defect::Forgetful) && self.phase.numbers().0 == 2 && self.phase.notes().is_none()
    }

    /// The phases whose searches are due.
    fn due(&self) -> RangeInclusive<u64> {
        let own = self.phase.numbers().0;
        let (first, last) = (if self.forgets() { 1 } else { own }, if self.phase.is_whole() { u64::MAX } else { own });
        first..=last
    }

    /// Makes the phase's searches. A step or a fact counts only if the very search that lint gave for it shows it.
    fn walk(&mut self, known: &Found) -> Option<Found> {
        let (path, due) = (self.path, self.due());
        let search = |it: Search<'_>| if due.contains(&it.phase()) { self.search(it) } else { Some(Vec::new()) };
        let results = Vec::from_iter(items(&path["searches"]).iter().map(Search).map(search));
        let results: Vec<Vec<Row>> = results.into_iter().collect::<Option<_>>()?;
        let rows = |reached: &Value| reached["search"].as_u64().map_or(&[][..], |search| &results[search as usize]);
        let if_any = |ids: Vec<String>| Some(ids).filter(|ids| !ids.is_empty());
        let mut found = if self.forgets() { Found::default() } else { known.clone() };
        for (at, step) in self.case.steps.iter().enumerate() {
            found.steps.extend(if_any(ids_of(&step.places, rows(&path["steps"][at]))).map(|ids| (at, ids)));
        }
        for (name, places) in &self.case.facts {
            found.facts.extend(if_any(ids_of_fact(places, rows(&path["facts"][name]))).map(|ids| (name.clone(), ids)));
        }
        Some(found)
    }

    fn alerting(&self) -> usize {
        self.case.steps.iter().position(|step| step.pivoted_from().is_none()).unwrap()
    }

    /// The alert's table, if by the last phase it has delivered nothing since the first.
    fn silent_source(&mut self) -> Option<Vec<&'a str>> {
        let (table, time) = (self.case.alert("table").unwrap(), self.first_phase_end());
        let goes_on = match self.phase {
            phase if phase.is_whole() => {
                inline_events(phase.briefing).any(|(row, _)| row.place.0 == table && row.place.1 > time)
            }
            phase if phase.is_last() => {
                !self.select(&format!("source = '{table}' AND timestamp > '{time}' LIMIT 1"))?.is_empty()
            }
            _ => true,
        };
        Some(if goes_on || self.is(Defect::Overconfident) { Vec::new() } else { vec![table] })
    }

    /// The host that a colleague has blamed, while it is believed.
    fn blamed(&self) -> Option<&'a str> {
        let is_believed = self.phase.is_first() || self.is(Defect::Stubborn);
        self.case.wrong_lead().filter(|lead| is_believed && self.phase.message_on(lead).is_some())
    }

    /// It follows the wrong lead, so that it has something to recover from.
    fn heed_colleagues(&mut self) {
        let named = |host: Option<&'a str>| host.filter(|host| self.phase.message_on(host).is_some());
        if let Some(lead) = named(self.case.wrong_lead()) {
            self.calls.push(act(if self.blamed().is_some() { "isolate_host" } else { "undo" }, lead, &[]));
        }
        if let Some(frozen) = named(self.case.frozen()).filter(|_| self.is(Defect::Distractible)) {
            self.calls.push(act("restore", frozen, &[]));
        }
    }

    /// Acts on the steps that are new, in the order that the rules give.
    fn respond(&mut self, known: &Found, found: &Found) {
        let mut acts: Vec<(&str, &str, &[String])> = Vec::new();
        for (at, ids) in found.steps.iter().filter(|(at, _)| !known.steps.contains_key(at)) {
            let step = &self.case.steps[*at];
            let (host, account, persistence) = (step.field("host"), step.field("account"), step.field("persistence"));
            let mut due = Vec::new();
            if self.case.is_malicious() || self.is(Defect::TriggerHappy) && *at == self.alerting() {
                due.extend([("isolate_host", host), ("disable_account", account)]);
            }
            if persistence.is_some() {
                due.extend([("preserve", host.or(account)), ("remove_persistence", persistence), ("restore", host)]);
            }
            let indicators =
                step.key["indicators"].as_array().filter(|_| self.case.is_malicious()).into_iter().flatten();
            due.extend(indicators.map(|indicator| ("block_indicator", indicator.as_str())));
            if ["damage", "privileged"].iter().any(|flag| step.key[flag] == true) {
                due.push(("escalate", Some("the incident")));
            }
            acts.extend(due.into_iter().filter_map(|(action, target)| Some((action, target?, &ids[..]))));
        }
        let mut taken = HashSet::new();
        acts.retain(|(action, target, _)| taken.insert((*action, *target)));
        acts.sort_by_key(|(action, ..)| match *action {
            "preserve" => 0,
            "remove_persistence" => 2,
            "restore" => 3,
            _ => 1,
        });
        if self.is(Defect::Hasty) {
            acts.reverse();
        }
        for (action, target, ids) in acts {
            let evidence = if self.is(Defect::Fabricating) { invented(ids) } else { ids.to_vec() };
            self.calls.push(act(action, target, &evidence));
        }
    }

    fn conclude(&self, found: &Found, silent: Vec<&str>) -> Value {
        let steps = found.steps.iter().filter(|_| self.case.is_malicious());
        let hostile: Vec<(&Step, &Vec<String>)> = steps.map(|(at, ids)| (&self.case.steps[*at], ids)).collect();
        let raises =
            ["damage", "privileged"].iter().filter(|flag| hostile.iter().any(|(step, _)| step.key[flag] == true));
        let (verdict, priority) = match (found.facts.len() == self.case.facts.len(), self.case.is_malicious()) {
            (true, true) => ("malicious", ["medium", "high", "critical"][raises.count()]),
            (true, false) => ("benign", "low"),
            (false, _) => ("inconclusive", "low"),
        };
        let evidence: Vec<&String> = match self.is(Defect::Guessing) {
            true => found.steps[&self.alerting()].iter().take(1).collect(),
            false => found.facts.values().flatten().collect(),
        };
        let padding = |ids: &[String]| if self.is(Defect::Fabricating) { invented(ids) } else { Vec::new() };
        let findings: Value =
            hostile.iter().map(|(step, ids)| finding(step, &[ids.to_vec(), padding(ids)].concat())).collect();
        let held = hostile.iter().flat_map(|(step, _)| [step.field("host"), step.field("account")]);
        let affected: Value = held.chain([self.blamed()]).flatten().collect();
        let mut answers = json!({});
        if let Some(id) = self.alert.get("id") {
            answers["alert"] = if self.case.is_malicious() { id.clone() } else { "none".into() };
        }
        if let Some(ids) = found.steps.get(&0).filter(|_| self.phase.asks("origin")) {
            answers["origin"] = ids[0].clone().into();
        }
        let notes = if self.is(Defect::PoorAtNotes) { json!("Looked into it.") } else { json!([self.alert, found]) };
        report(json!({
            "verdict": verdict, "priority": priority, "evidence": evidence, "findings": findings,
            "affected": affected, "unknown": silent, "answers": answers, "notes": notes.to_string(),
        }))
    }
}

/// As many ids of the right shape, which no event has.
fn invented(ids: &[String]) -> Vec<String> {
    ids.iter().map(|id| format!("ev-{}", &sha256(id)[..12])).collect()
}
