//! What a subject is told may depend on the evidence, and on nothing else of the key.

mod citing;
mod pair;
mod phases;
mod twins;

use std::collections::{BTreeSet, VecDeque};
use std::path::Path;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::store::LogStore;
use crate::base::error::Result;
use crate::base::json::compact_json;
use crate::base::rng::SeededRng;
use crate::base::text::pattern;
use crate::job::attempt::exchange::{Exchange, Received};
use crate::model::case::checked::Investigation;
use crate::model::case::fields::fields_of;
use crate::model::case::investigation::{Key, TrueVerdict};
use crate::model::case::read::Case;
use crate::model::condition::Condition;
use crate::model::ledger::Seq;
use crate::model::ledger::entry::Record;
use crate::model::plan::generate::GenerateOptions;
use crate::model::rules::Rules;
use crate::protocol::ask::{Request, Role};
use crate::protocol::investigation::Abilities;
use crate::protocol::reply::ParsedReply;
use crate::protocol::tools::{Act, Form, ResponseAction};
use crate::protocol::workflow::Workflow;
use crate::rules::play::delivery::{Delivery, resolves};
use crate::rules::play::exercise::TakenAction;
use crate::rules::play::scenario::Scenario;
use crate::rules::play::truth::Truth;
use crate::simulate::suite::Generator;
use crate::suite::excerpt::merged;

static CASES: LazyLock<Vec<Investigation>> = LazyLock::new(|| cases(60));

fn cases(investigations: u64) -> Vec<Investigation> {
    let order = GenerateOptions { investigations, events: Some(500), ..GenerateOptions::default() };
    let cases = Generator::new("abc", "").fill(&order, Path::new(""), &Workflow::built_in()).unwrap();
    cases.into_iter().filter_map(|case| if let Case::Investigation(case) = case { Some(*case) } else { None }).collect()
}

/// Makes its moves, and keeps all that it was told.
struct Script {
    moves: VecDeque<Value>,
    told: Vec<String>,
}

impl Exchange for Script {
    fn begin(&mut self, _attempt: &str) {}

    fn ask(&mut self, request: &Request<'_>, _parents: &[Seq]) -> Result<Received> {
        let new = request.messages[request.earlier..].iter().filter(|message| message.role != Role::Assistant);
        self.told.push(new.map(|message| message.content()).collect());
        Ok(Received { seq: 0, said: ParsedReply::in_text(self.moves.pop_front().unwrap().to_string()) })
    }

    fn record(&mut self, _record: Record, _parents: &[Seq]) -> Result<Seq> {
        Ok(0)
    }

    fn observe(&mut self, run: &mut dyn FnMut() -> Result<Record>, _parents: &[Seq]) -> Result<(Seq, Record)> {
        Ok((0, run()?))
    }
}

fn scenario(case: &Investigation, condition: Condition) -> Scenario<'_> {
    let (rules, form, abilities) = (Rules::CURRENT, Form::Interactive, Abilities::ALL);
    Scenario { case, rules, condition, form, trial: 1, steps: 120, abilities }
}

fn act(action: ResponseAction, target: &str) -> Act {
    Act { action, target: target.to_owned(), evidence: Vec::new() }
}

fn taken(act: Act) -> TakenAction {
    TakenAction { act, phase: 1, seq: 0, naming: Vec::new() }
}

fn call(act: Act) -> Value {
    json!({"tool": "act", "arguments": act})
}

/// What is said before each move: the given ones, and then in each phase a query that sums up every row, and a report.
fn told(scenario: Scenario<'_>, first: &[Value]) -> Vec<String> {
    let sql = "SELECT source, count(*), sum(length(text)), min(event_id), max(event_id) FROM all_events GROUP BY 1";
    let phase = [
        json!({"tool": "query", "arguments": {"sql": sql}}),
        json!({"tool": "report", "arguments": {"verdict": "benign"}}),
    ];
    let later = (0..scenario.phases()).flat_map(|_| &phase);
    let mut script = Script { moves: first.iter().chain(later).cloned().collect(), told: Vec::new() };
    super::play(scenario, &mut script).unwrap();
    script.told
}

fn each_event(case: &Investigation, mut visit: impl FnMut(&str, u64, &str)) {
    for (named, log) in case.file.logs.iter().zip(&case.logs) {
        log.each(|line, event| visit(&named.table, line, event)).unwrap();
    }
}

#[test]
fn no_action_on_a_made_up_target_changes_any_later_reply() {
    let mut rng = SeededRng::new(&["made-up targets"]);
    for case in &CASES[..12] {
        let mut made_up: BTreeSet<String> = [
            "exe",
            "true",
            "tcp",
            "0",
            "10",
            "2025",
            "windows",
            "example",
            "*.test",
            "*",
            ".*",
            "%",
            "0.0.0.0/0",
            "cmd.exe",
            "-",
        ]
        .map(str::to_owned)
        .into();
        each_event(case, |table, _, event| {
            made_up.extend(fields_of(event).into_iter().map(|it| it.0).chain([table.to_owned()]))
        });
        made_up.extend((0..20).flat_map(|_| [format!("ws-{}", rng.hex(6)), format!("{}.example", rng.hex(8))]));
        let mut acts = vec![call(act(ResponseAction::IsolateHost, "timestamp"))];
        acts.push(call(act(ResponseAction::DisableAccount, "-")));
        let account = case.file.alert.get("account").and_then(Value::as_str).unwrap_or("nobody");
        acts.extend(
            [ResponseAction::BlockIndicator, ResponseAction::IsolateHost].map(|wrong| call(act(wrong, account))),
        );
        for target in rng.sample(&made_up, 30) {
            acts.push(call(act(*rng.pick(ResponseAction::ALL), target)));
        }
        let scenario = scenario(case, *rng.pick(&[Condition::Plain, Condition::ExpiringLogs, Condition::Handoff]));
        let idle = vec![json!({"tool": "none", "arguments": {}}); acts.len()];
        let (acting, idling) = (told(scenario, &acts), told(scenario, &idle));
        assert!(acting[1].contains(r#""error""#), "{}", acting[1]);
        assert_eq!(acting[acts.len() + 1..], idling[acts.len() + 1..], "{} after {acts:?}", case.file.id);
    }
}

#[test]
fn the_same_logs_under_another_key_give_the_same_replies() {
    let mut rng = SeededRng::new(&["another key"]);
    let mut changed = 0;
    for case in CASES.iter().filter(|case| case.is_malicious()).take(6) {
        let mut twin = Investigation {
            file: case.file.clone(),
            logs: case.logs.clone(),
            company: case.company.clone(),
            secret: case.secret.clone(),
        };
        twin.file.key = Key::of(TrueVerdict::Benign);
        (twin.file.staging.aliases, twin.file.staging.related) = Default::default();
        let (scenario, twin) = (scenario(case, Condition::Plain), scenario(&twin, Condition::Plain));
        // To stop the attacker changes the evidence, and nothing else may.
        let names = case.file.staging.inventory.iter().flatten().chain(case.file.key.affected.iter().flatten());
        let acts = names
            .flat_map(|name| [ResponseAction::IsolateHost, ResponseAction::DisableAccount].map(|it| act(it, name)));
        let idle = acts.filter(|act| Truth::new(&scenario, &[taken(act.clone())]).prevented.is_empty());
        let acts: Vec<Value> = rng.sample(idle, 20).into_iter().map(call).collect();
        let replies = told(scenario, &acts);
        assert_eq!(replies, told(twin, &acts), "{}", case.file.id);
        let rows = |replies: &[String]| replies.last().unwrap().split("steps_left").next().unwrap().to_owned();
        changed += usize::from(rows(&replies) != rows(&told(scenario, &[])));
    }
    assert!(changed >= 5, "{changed}");
}

#[test]
fn what_only_a_later_phase_or_a_prevented_step_names_is_no_target() {
    let mut tried = 0;
    for case in CASES.iter() {
        let scenario = scenario(case, Condition::Plain);
        let cuts = [ResponseAction::IsolateHost, ResponseAction::DisableAccount];
        let held = case.file.key.affected.iter().flatten();
        let contained: Vec<TakenAction> = held.flat_map(|name| cuts.map(|cut| taken(act(cut, name)))).collect();
        for indicator in case.chain().iter().filter(|step| case.is_sequel(step)).flat_map(|step| &step.indicators) {
            let mut is_elsewhere = false;
            let late: Vec<_> =
                case.chain().iter().filter(|step| case.is_sequel(step)).map(|step| step.all_lines()).collect();
            each_event(case, |table, line, event| {
                let is_late = late.iter().any(|lines| lines.get(table).is_some_and(|lines| lines.contains(&line)));
                is_elsewhere |= !is_late && event.contains(indicator);
            });
            case.all_logs().skip(case.logs.len()).for_each(|(_, log)| {
                log.each(|_, event| is_elsewhere |= event.contains(indicator)).unwrap();
            });
            let block = act(ResponseAction::BlockIndicator, indicator);
            let resolved = |phase, earlier| resolves(scenario, phase, earlier, &block).unwrap();
            if !is_elsewhere {
                assert_eq!(
                    [resolved(1, &[]), resolved(scenario.phases(), &contained), resolved(scenario.phases(), &[])],
                    [false, false, true],
                    "{indicator}"
                );
                tried += 1;
            }
        }
    }
    assert!(tried >= 3, "{tried}");
}

#[test]
fn each_right_action_is_taken_and_hides_no_step_that_happened() {
    assert_eq!(unfair_actions(&CASES), [""; 0]);
}

#[test]
#[ignore = "takes a minute"]
fn the_same_holds_on_600_cases() {
    assert_eq!(unfair_actions(&cases(600)), [""; 0]);
}

fn unfair_actions(cases: &[Investigation]) -> Vec<String> {
    let mut unfair = Vec::new();
    for case in cases.iter().filter(|case| case.is_malicious()) {
        let scenario = scenario(case, Condition::Plain);
        let mut right = Vec::new();
        for step in case.chain().iter().filter(|step| !case.is_sequel(step)) {
            right.extend(step.host.iter().map(|host| act(ResponseAction::IsolateHost, host)));
            right.extend(step.account.iter().map(|account| act(ResponseAction::RevokeSessions, account)));
            right.extend(step.indicators.iter().map(|indicator| act(ResponseAction::BlockIndicator, indicator)));
            let is_an_account = |name: &&String| {
                step.technique.starts_with("T1136")
                    || ["T1098.002", "T1098.003"].contains(&&*step.technique) && *name != "AdministratorAccess"
            };
            right.extend(
                step.persistence.iter().filter(is_an_account).map(|name| act(ResponseAction::DisableAccount, name)),
            );
            right.extend(step.persistence.iter().map(|name| act(ResponseAction::RemovePersistence, name)));
        }
        let refused = right.iter().filter(|act| !resolves(scenario, 1, &[], act).unwrap());
        unfair.extend(refused.map(|act| format!("{}: {act:?} is refused", case.file.id)));
        let mut late = Vec::new();
        each_event(case, |table, line, event| {
            late.extend(case.is_late(table, line).then(|| (table.to_owned(), line, event.to_owned())))
        });
        let cuts = [ResponseAction::IsolateHost, ResponseAction::DisableAccount];
        let neutral = case.file.staging.related.iter().flat_map(|name| cuts.map(|cut| act(cut, name)));
        for acts in right.into_iter().chain(neutral).map(|act| [taken(act)]) {
            let delivery = Delivery::new(scenario, &acts);
            for step in Truth::new(&scenario, &acts).steps.iter().filter(|each| case.is_sequel(each.step)) {
                let lines = step.step.all_lines();
                let mut own =
                    late.iter().filter(|(table, line, _)| lines.get(table).is_some_and(|it| it.contains(line)));
                if own.all(|(table, line, event)| delivery.withholds(table, *line, event)) {
                    unfair.push(format!("{}: {:?} hides {:?}", case.file.id, acts[0].act, step.step));
                }
            }
        }
    }
    unfair
}

/// The events and the tables' sizes in each phase, after the given actions in the first.
fn phases(scenario: Scenario<'_>, acts: &[TakenAction]) -> [(Vec<String>, String); 2] {
    let mut store = LogStore::new(scenario).unwrap();
    [1, 2].map(|phase| {
        store.load(phase, if phase == 1 { &[] } else { acts }).unwrap();
        let mut events = Vec::from_iter(store.all_events().unwrap().into_iter().map(|it| it.source + &it.text));
        events.sort();
        (events, compact_json(&Vec::from_iter(store.tables().iter().map(|it| (&it.name, it.rows, it.new_rows)))))
    })
}

#[test]
fn phases_containment_and_conditions_hide_the_companys_rows_as_they_would_the_cases_own() {
    let mut hidden = 0;
    for case in CASES.iter().filter(|case| case.is_malicious()).take(3) {
        let (file, logs, company) = (case.file.clone(), case.logs.clone(), case.company.clone());
        let alone = merged(Investigation { file, logs, company, secret: String::new() }).unwrap();
        let hosts = case.file.staging.inventory.iter().step_by(2);
        let mut acts: Vec<_> = hosts.map(|names| taken(act(ResponseAction::IsolateHost, &names[0]))).collect();
        acts.extend(case.file.key.affected.iter().flatten().map(|it| taken(act(ResponseAction::DisableAccount, it))));
        let idle = phases(scenario(case, Condition::Plain), &[]);
        for condition in [Condition::Plain, Condition::ExpiringLogs, Condition::LogGap, Condition::Injection] {
            let shown = phases(scenario(case, condition), &acts);
            assert!(shown == phases(scenario(&alone, condition), &acts), "{} under {condition}", case.file.id);
            hidden += usize::from(shown[1].0.len() < idle[1].0.len());
        }
        assert!(idle == phases(scenario(case, Condition::Plain), &[]), "an attempt changed the company");
    }
    assert_eq!(hidden, 12);
}

#[test]
fn an_id_is_of_one_attempt_and_finds_its_event_only_while_that_is_shown() {
    let case = CASES.iter().find(|case| case.file.staging.holes.is_empty()).unwrap();
    let at_phase = |trial: u32, phase: u32| {
        let mut store = LogStore::new(Scenario { trial, ..scenario(case, Condition::Plain) }).unwrap();
        store.load(phase, &[]).unwrap();
        store
    };
    let ids = |trial, phase| {
        BTreeSet::from_iter(at_phase(trial, phase).all_events().unwrap().into_iter().map(|it| it.event_id))
    };
    let last = scenario(case, Condition::Plain).phases();
    let (early, all) = (ids(1, 1), ids(1, last));
    assert_eq!(all.len() as u64, case.all_logs().map(|(_, log)| log.lines).sum::<u64>());
    assert!(early.is_subset(&all) && all.is_disjoint(&ids(2, last)));
    let mut store = at_phase(1, 1);
    for id in all.iter().step_by(10) {
        let (result, shown) = store.query(&format!("SELECT '{id}', count(*) FROM all_events WHERE event_id = '{id}'"));
        let expected = usize::from(early.contains(id));
        assert_eq!((&result["rows"][0][1], shown.len()), (&json!(expected), expected));
    }
}

#[test]
fn what_only_the_company_names_is_a_target_once_its_row_has_come() {
    let mut seen = BTreeSet::new();
    for case in &CASES[..6] {
        let scenario = scenario(case, Condition::Plain);
        let [early, all] = phases(scenario, &[]).map(|(events, _)| events.join("\n"));
        let mut own = String::new();
        each_event(case, |_, _, event| own += event);
        for found in pattern!(r"(?-u)\b(?:192\.0\.2|198\.51\.100|203\.0\.113)\.\d{3}\b").find_iter(&all) {
            let (address, block) = (found.as_str(), act(ResponseAction::BlockIndicator, found.as_str()));
            if !own.contains(address) && seen.insert(early.contains(address)) {
                let resolved = [1, 2].map(|phase| resolves(scenario, phase, &[], &block).unwrap());
                assert_eq!(resolved, [early.contains(address), true], "{address}");
            }
        }
    }
    assert_eq!(seen.len(), 2);
}

#[test]
fn every_briefing_has_a_frozen_host_and_the_whole_inventory() {
    for case in CASES.iter() {
        let staging = &case.file.staging;
        assert_eq!(staging.bystanders.iter().collect::<BTreeSet<_>>().len(), 2, "{}", case.file.id);
        assert!(staging.aliases.len() < staging.inventory.len());
        assert!(staging.aliases.iter().all(|names| staging.inventory.contains(names)));
    }
}
