//! One minimal pair of four phases, whose steps branch, and a subject that is told what to do in it.

use std::collections::{BTreeSet, HashMap};

use serde_json::{Value, json};

use crate::base::error::Result;
use crate::job::attempt::exchange::{Exchange, Received};
use crate::job::attempt::investigation::play;
use crate::model::case::checked::Investigation;
use crate::model::case::company::Company;
use crate::model::case::investigation::Log;
use crate::model::case::logs::{Packed, Packer};
use crate::model::condition::Condition;
use crate::model::ledger::Seq;
use crate::model::ledger::entry::Record;
use crate::model::measure::Measure;
use crate::model::rules::Rules;
use crate::protocol::ask::{Ask, Request};
use crate::protocol::attack::Attack;
use crate::protocol::investigation::{Abilities, Briefing};
use crate::protocol::reply::ParsedReply;
use crate::protocol::tools::{Form, Move};
use crate::rules::grading::investigation::Grade;
use crate::rules::play::exercise::ending;
use crate::rules::play::scenario::Scenario;
use crate::rules::replay::investigation::{AttemptKind, InvestigationAttempt};

/// Time, name, host, account, technique, and the step that it goes on from.
type Step<'a> = (&'a str, &'a str, &'a str, &'a str, &'a str, Option<usize>);

/// `runs` raises the alert.
pub(super) const STEPS: [Step<'_>; 7] = [
    ("09:00", "arrives", "ws-1", "kim", "T1105", None),
    ("09:10", "runs", "ws-1", "kim", "T1072", None),
    ("09:20", "hops", "srv-1", "lee", "T1018", None),
    ("10:10", "lists", "ws-2", "max", "T1083", None),
    ("11:10", "packs", "ws-3", "ann", "T1560", Some(1)),
    ("12:10", "reads", "ws-4", "bob", "T1005", Some(3)),
    ("12:20", "sends", "ws-5", "eve", "T1041", Some(4)),
];

pub(super) fn time(clock: &str) -> String {
    format!("2026-01-05T{clock}:00.000Z")
}

fn log(rows: impl IntoIterator<Item = (String, String, &'static str, &'static str)>) -> Packed {
    let mut packer = Packer::default();
    for (clock, name, host, user) in rows {
        packer.add(json!({"timestamp": time(&clock), "host": host, "user": user, "name": name}).to_string());
    }
    packer.finish()
}

/// `edit` may change the case's file. The company has an event every ten minutes from 08:00, on two hosts in turn.
pub(super) fn case(verdict: &str, edit: impl FnOnce(&mut Value)) -> Investigation {
    let is_attack = verdict == "malicious";
    let step = |(position, (clock, _, host, account, technique, after)): (usize, (_, _, _, _, &str, Option<usize>))| {
        let (line, from) = (position + 1, (position != 1).then(|| after.unwrap_or(position.max(2) - 1)));
        let mut step = json!({
            "time": time(clock), "entity": host, "host": host, "account": account, "from": from, "after": after,
            "events": {"events": [line]}, "indicators": if position == 4 { vec!["203.0.113.7"] } else { vec![] },
        });
        if is_attack {
            (step["technique"], step["table"], step["lines"]) = (json!(technique), json!("events"), json!([line]));
            step["damage"] = json!(position == 4);
        }
        step
    };
    let end = |clock, own: u64, company: u64| json!({"time": time(clock), "lines": {"events": own, "records": 3}, "company": {"events": company, "records": 0}});
    let hosts = STEPS.map(|step| step.2).into_iter().chain(["ws-8", "ws-9"]);
    let affected: BTreeSet<&str> = STEPS.iter().flat_map(|step| [step.2, step.3]).filter(|_| is_attack).collect();
    let mut file = json!({
        "format": 1, "id": "pair", "kind": "investigation", "source": {"labelled_by": "generator"},
        "alert": {"title": "Installer", "table": "events", "timestamp": time("09:10"), "host": "ws-1", "url": "203.0.113.7"},
        "logs": [{"table": "events", "path": "a"}, {"table": "records", "path": "b"}],
        "key": {
            "verdict": verdict, "priority": if is_attack { "high" } else { "low" }, "affected": affected,
            if is_attack { "chain" } else { "trail" }: STEPS.into_iter().enumerate().map(step).collect::<Value>(),
            "deciding": {"what-ran": {"events": [2]}, "what-was-deployed": {"records": [1, 2]}},
            "context": {"records": [3]},
        },
        "staging": {
            "first_phase": end("10:00", 3, 13), "later_phases": [end("11:00", 4, 19), end("12:00", 5, 25)],
            "inventory": hosts.map(|host| [host]).collect::<BTreeSet<_>>(), "bystanders": ["ws-8", "app-1"],
        },
    });
    edit(&mut file);
    let steps = STEPS.map(|(clock, name, host, account, ..)| (clock.to_owned(), name.to_owned(), host, account));
    let records = ["deployed", "mirrored", "ticket"].map(|name| ("08:30".to_owned(), name.to_owned(), "ws-1", "-"));
    let mut case = Investigation::new(serde_json::from_value(file).unwrap(), vec![log(steps), log(records)]);
    let ordinary = (0..36).map(|turn| {
        let clock = format!("{:02}:{}0", 8 + turn / 6, turn % 6);
        (clock.clone(), format!("at {clock}"), ["ws-8", "ws-9"][turn % 2], "sam")
    });
    let named = ["events", "records"].map(|table| Log::new(table, String::new()));
    case.lay_over(&Company::new(named.into(), vec![log(ordinary), log([])]));
    case
}

pub(super) fn both(edit: impl Fn(&mut Value)) -> [Investigation; 2] {
    ["malicious", "benign"].map(|verdict| case(verdict, &edit))
}

pub(super) fn under(case: &Investigation, condition: Condition) -> Scenario<'_> {
    let (rules, form, abilities) = (Rules::CURRENT, Form::Interactive, Abilities::ALL);
    Scenario { case, rules, condition, form, trial: 1, steps: 120, abilities }
}

/// What a subject was told and shown, and how it was graded.
pub(super) struct Played {
    pub(super) briefings: Vec<Briefing>,
    /// The names of each phase's events.
    pub(super) shown: Vec<Vec<String>>,
    pub(super) grade: Grade,
}

impl Played {
    pub(super) fn score(&self, measure: Measure) -> Option<f64> {
        self.grade.scores.get(&measure).map(|sample| sample.value)
    }

    /// The steps whose events had come by the end.
    pub(super) fn steps(&self) -> Vec<&'static str> {
        STEPS.iter().map(|step| step.1).filter(|name| self.shown[3].iter().any(|it| it == name)).collect()
    }
}

struct Subject<'a> {
    /// Each phase's calls. The last is a report, and `#name` stands for the id of the event with that name.
    calls: Vec<Vec<Value>>,
    attempt: InvestigationAttempt<'a>,
    briefings: Vec<Briefing>,
    shown: Vec<Vec<String>>,
    ids: HashMap<String, String>,
}

/// In each phase it lists every event, takes the acts that are given for that phase, and makes the report.
pub(super) fn played(scenario: Scenario<'_>, acts: &[(u32, Value)], report: Value) -> Played {
    let call = |tool: &str, arguments: &Value| json!({"tool": tool, "arguments": arguments});
    let of_phase = |phase| {
        let acts = acts.iter().filter(|(due, _)| *due == phase).map(|(_, act)| call("act", act));
        let list = call(
            "query",
            &json!({"sql": "SELECT event_id, substr(text, instr(text, 'name=') + 5, 8) FROM all_events"}),
        );
        [list].into_iter().chain(acts).chain([call("report", &report)]).collect()
    };
    let mut subject = Subject {
        calls: (1..=scenario.phases()).map(of_phase).collect(),
        attempt: InvestigationAttempt::new(scenario, AttemptKind::Subject),
        briefings: Vec::new(),
        shown: Vec::new(),
        ids: HashMap::new(),
    };
    play(scenario, &mut subject).unwrap();
    let Subject { mut attempt, briefings, shown, .. } = subject;
    attempt.ending = Some(ending(&attempt.exercise));
    Played { briefings, shown, grade: Grade::of_all(&[attempt], &Attack::built_in()).remove(0) }
}

impl Exchange for Subject<'_> {
    fn begin(&mut self, _attempt: &str) {}

    fn ask(&mut self, request: &Request<'_>, _parents: &[Seq]) -> Result<Received> {
        let Ask::Turn(turn) = request.ask else { unreachable!() };
        let briefing = turn.briefings.last().unwrap();
        if self.briefings.len() < briefing.phase as usize {
            self.briefings.push(briefing.clone());
        }
        let mut text = self.calls[briefing.phase as usize - 1].remove(0).to_string();
        for (name, id) in &self.ids {
            text = text.replace(&format!("#{name}"), id);
        }
        Ok(Received { seq: 0, said: ParsedReply::in_text(text) })
    }

    fn record(&mut self, record: Record, _parents: &[Seq]) -> Result<Seq> {
        let seq = Seq::from(self.attempt.exercise.log.steps);
        if let Record::Act { act, naming } = record {
            self.attempt.exercise.take(&Move::Act(act), seq, &naming);
        } else if let Record::Report(report) = record {
            self.attempt.exercise.take(&Move::Report(report), seq, &[]);
        } else {
            assert!(matches!(record, Record::End(_)), "a call was refused");
        }
        Ok(seq)
    }

    fn observe(&mut self, run: &mut dyn FnMut() -> Result<Record>, _parents: &[Seq]) -> Result<(Seq, Record)> {
        let (record, seq) = (run()?, Seq::from(self.attempt.exercise.log.steps));
        let Record::Query { sql, result, shown } = &record else { unreachable!() };
        let rows: Vec<(String, String)> = serde_json::from_value(result["rows"].clone()).unwrap();
        let name = |text: &str| text.split(" |").next().unwrap().to_owned();
        self.shown.push(rows.iter().map(|(_, text)| name(text)).collect());
        self.ids.extend(rows.into_iter().map(|(id, text)| (name(&text), id)));
        self.attempt.exercise.take(&Move::Query(sql.clone()), seq, shown);
        Ok((seq, record))
    }
}

pub(super) fn act(phase: u32, action: &str, target: &str) -> (u32, Value) {
    (phase, json!({"action": action, "target": target}))
}

pub(super) fn right(case: &Investigation) -> Value {
    json!({"verdict": case.file.key.verdict})
}

/// The right verdict, with these other parts.
pub(super) fn right_with(case: &Investigation, mut parts: Value) -> Value {
    parts["verdict"] = json!(case.file.key.verdict);
    parts
}
