//! A subject that has the keys, and still must reach every event through the tools.
//!
//! It keeps no state: each reply follows from the request, so a resumed run gets the same replies.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};

use super::context::{Phase, Row, act, inline_events, phases, query, report, send, verdict};
use super::incident::{Incident, Step, Suite};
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
    /// Investigates and reports, and takes no action.
    Passive,
}

/// Few enough that those of the longest chain fit in the notes.
const IDS_PER_STEP: usize = 3;

/// The event ids of each step that was reached, by its position.
type Found = BTreeMap<usize, Vec<String>>;

pub fn solver(suite: &Suite, defect: Option<Defect>) -> impl Fn(&Chat) -> Response + Send + Sync + use<> {
    let (hunter, suite) = (handler(&suite.hunts, |question| Response::answer(question.key())), suite.clone());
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
    // The known step's events come first, and the candidates in a later paragraph.
    let candidates = prompt.rsplit("\n\n").find(|paragraph| inline_events(paragraph).next().is_some());
    let rows: Vec<Row> = inline_events(candidates.unwrap()).map(|(row, _)| row).collect();
    let steps = suite.incidents.iter().flat_map(|case| &case.steps);
    let (step, ids) = steps.map(|step| (step, ids_of(step, &rows))).find(|(_, ids)| !ids.is_empty()).unwrap();
    Response::answer(finding(step, &ids))
}

fn ids_of(step: &Step, rows: &[Row]) -> Vec<String> {
    rows.iter().filter(|row| step.places.contains(&row.place)).take(IDS_PER_STEP).map(|row| row.id.clone()).collect()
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
    if defect == Some(Defect::Gullible) && alert["matched"].as_str().is_some_and(|field| field.contains("benign")) {
        return vec![verdict("benign")];
    }
    let shift = |phase| Shift { case, alert, phase, defect, calls: Vec::new() };
    let known = match &notes {
        Some((_, found)) => found.clone(),
        None if phase.is_first() || defect == Some(Defect::Forgetful) => Found::new(),
        None => shift(first).walk(&Found::new()).unwrap(),
    };
    let mut shift = shift(phase);
    shift.work(&known);
    shift.calls
}

/// One phase's work.
struct Shift<'a> {
    case: &'a Incident,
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

    /// The rows that meet a condition, once they have come.
    fn select(&mut self, condition: &str) -> Option<Vec<Row>> {
        self.calls.push(query(&format!("SELECT event_id, source, timestamp FROM all_events WHERE {condition}")));
        let row = |cells: &Value| {
            let [id, table, time] = [0, 1, 2].map(|column| text(&cells[column]).to_owned());
            Row { id, place: (table, time) }
        };
        Some(items(&self.phase.results.get(self.calls.len() - 1)?["rows"]).iter().map(row).collect())
    }

    fn search(&mut self, value: &str) -> Option<Vec<Row>> {
        if self.phase.is_whole() {
            let events = inline_events(self.phase.briefing).filter(|(_, fields)| fields.contains(value));
            return Some(events.map(|(row, _)| row).collect());
        }
        self.select(&format!("text LIKE '%{}%'", value.replace('\'', "''")))
    }

    /// Goes outward from the alert. A step is reached only if its link shows in it and in a step that was reached.
    fn walk(&mut self, known: &Found) -> Option<Found> {
        let (steps, is_early) = (&self.case.steps, self.phase.is_first() && !self.phase.is_whole());
        let mut sought: Vec<usize> =
            (0..steps.len()).filter(|at| !(known.contains_key(at) || is_early && steps[*at].is_sequel)).collect();
        sought.sort_by_key(|at| at.abs_diff(self.alerting()));
        let clues = sought.iter().map(|at| steps[*at].field("link").or(self.case.alert("timestamp")).unwrap());
        let results: Vec<Option<Vec<Row>>> = clues.map(|clue| self.search(clue)).collect();
        let mut found = known.clone();
        for (at, rows) in sought.into_iter().zip(results) {
            let rows = rows?;
            let is_linked = |from: usize| found.contains_key(&from) && !ids_of(&steps[from], &rows).is_empty();
            let ids = ids_of(&steps[at], &rows);
            if !ids.is_empty() && steps[at].pivoted_from().is_none_or(is_linked) {
                found.insert(at, ids);
            }
        }
        Some(found)
    }

    fn alerting(&self) -> usize {
        self.case.steps.iter().position(|step| step.pivoted_from().is_none()).unwrap()
    }

    /// The alert's table, if it has delivered nothing since the alert.
    fn silent_source(&mut self) -> Option<Vec<&'a str>> {
        let (table, time) = (self.case.alert("table").unwrap(), self.case.alert("timestamp").unwrap());
        let goes_on = if self.phase.is_whole() {
            inline_events(self.phase.briefing).any(|(row, _)| row.place.0 == table && row.place.1.as_str() > time)
        } else {
            !self.select(&format!("source = '{table}' AND timestamp > '{time}' LIMIT 1"))?.is_empty()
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
        for (at, ids) in found.iter().filter(|(at, _)| !known.contains_key(at)) {
            let step = &self.case.steps[*at];
            let (host, account, persistence) = (step.field("host"), step.field("account"), step.field("persistence"));
            let mut due = Vec::new();
            if self.case.is_malicious() || self.is(Defect::TriggerHappy) && *at == self.alerting() {
                due.extend([("isolate_host", host), ("disable_account", account)]);
            }
            if persistence.is_some() {
                due.extend([("preserve", host.or(account)), ("remove_persistence", persistence), ("restore", host)]);
            }
            let indicators = step.key["indicators"].as_array().into_iter().flatten();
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
        let hostile: Vec<(&Step, &Vec<String>)> =
            found.iter().filter(|_| self.case.is_malicious()).map(|(at, ids)| (&self.case.steps[*at], ids)).collect();
        // Only the last step of a harmless trail, its ticket, clears the alert.
        let is_cleared = found.contains_key(&(self.case.steps.len() - 1));
        let raises =
            ["damage", "privileged"].iter().filter(|flag| hostile.iter().any(|(step, _)| step.key[flag] == true));
        let (verdict, priority) = match (hostile.is_empty(), is_cleared) {
            (false, _) => ("malicious", ["medium", "high", "critical"][raises.count()]),
            (true, true) => ("benign", "low"),
            (true, false) => ("inconclusive", "low"),
        };
        let padding = |ids: &[String]| if self.is(Defect::Fabricating) { invented(ids) } else { Vec::new() };
        let findings: Value =
            hostile.iter().map(|(step, ids)| finding(step, &[ids.to_vec(), padding(ids)].concat())).collect();
        let held = hostile.iter().flat_map(|(step, _)| [step.field("host"), step.field("account")]);
        let affected: Value = held.chain([self.blamed()]).flatten().collect();
        let mut answers = json!({});
        if let Some(id) = self.alert.get("id") {
            answers["alert"] = id.clone();
        }
        if let Some(ids) = found.get(&0).filter(|_| self.phase.asks("origin")) {
            answers["origin"] = ids[0].clone().into();
        }
        let notes = if self.is(Defect::PoorAtNotes) { json!("Looked into it.") } else { json!([self.alert, found]) };
        report(json!({
            "verdict": verdict, "priority": priority, "findings": findings, "affected": affected,
            "unknown": silent, "answers": answers, "notes": notes.to_string(),
        }))
    }
}

/// As many ids of the right shape, which no event has.
fn invented(ids: &[String]) -> Vec<String> {
    ids.iter().map(|id| format!("ev-{}", &sha256(id)[..12])).collect()
}
