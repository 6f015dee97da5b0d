use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::case;
use super::example::{Example, example};
use super::*;
use crate::base::json::json_value;
use crate::base::json::plain_text;
use crate::base::text::pattern;
use crate::model::case::hunt::{Hunt, HuntFile, PatchTests};
use crate::model::case::seed::CaseSeed;
use crate::protocol::answer::{Action, Answer, Rule};
use crate::protocol::attack::Attack;
use crate::protocol::canonical::refang;
use crate::protocol::cvss::METRICS;
use crate::protocol::indicators::{indicators, times};
use crate::protocol::note::Note;
use crate::protocol::workflow::Workflow;
use crate::rules::grading::blocking::Traffic;
use crate::sandbox::patch;
use crate::simulate::incident;
use crate::simulate::incident::library::Storylines;
use crate::suite::lint::{self, Examination, Finding, Level};

mod levels;

const HUNTS: u64 = 200;
static STORYLINES: LazyLock<Storylines> = LazyLock::new(|| Storylines::load(&[]).unwrap());
static SUITE: LazyLock<Vec<Hunt>> = LazyLock::new(|| (0..HUNTS).map(|index| checked(generate("", index))).collect());

fn generate(nonce: &str, index: u64) -> HuntFile {
    let case_seed = CaseSeed { seed: "tests", nonce, index };
    case(&incident::build(&STORYLINES, &case_seed).unwrap(), &case_seed).unwrap()
}

fn checked(file: HuntFile) -> Hunt {
    file.check(&Workflow::built_in()).unwrap()
}

fn examine(hunt: &Hunt) -> Examination {
    lint::examine_text(hunt, &Workflow::built_in(), &Attack::built_in())
}

fn examine_patch(hunt: &Hunt) -> Vec<Finding> {
    let run =
        |code: &str, tests: &PatchTests| Ok(patch::test_in_process(code, &tests.function, &tests.works, &tests.closed));
    let mut examination = Examination::default();
    crate::suite::lint::patch::examine_patch(&mut examination, hunt, run).unwrap();
    examination.findings
}

fn mean(of: impl Fn(&Hunt) -> f64) -> f64 {
    SUITE.iter().map(of).sum::<f64>() / HUNTS as f64
}

fn share(of: impl Fn(&Hunt) -> bool) -> f64 {
    mean(|hunt| f64::from(u8::from(of(hunt))))
}

#[test]
fn every_case_keys_every_task_and_passes_lint_with_nothing_unchecked() {
    let mut faults = Vec::new();
    for hunt in SUITE.iter() {
        assert!(hunt.key.keys().eq(Workflow::built_in().task_ids()), "{}", hunt.file.id);
        let Examination { findings, tally, .. } = examine(hunt);
        assert_eq!(tally.unchecked, 0, "{}", hunt.file.id);
        faults.extend(findings.iter().map(|found| format!("{} {}: {}", hunt.file.id, found.task, found.cause)));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_function_in_the_report_fails_the_tests_that_the_keyed_patch_passes() {
    SUITE[..12].iter().for_each(|hunt| assert_eq!(examine_patch(hunt), [], "{}", hunt.file.id));
}

#[test]
fn no_template_is_left_unfilled() {
    for Hunt { file, .. } in SUITE.iter() {
        let prose =
            file.text.split("```").step_by(2).chain(file.library.iter().flat_map(|note| [&*note.title, &note.text]));
        // That is bcdedit's own name for a boot entry.
        for text in prose.map(|text| text.replace("/set {default}", "")) {
            assert_eq!(pattern!(r"(?:^|[ `(])\{[a-z][a-z0-9_.-]*\}").find(&text), None, "{}", file.id);
        }
    }
}

#[test]
fn every_label_occurs_and_none_is_a_good_constant_guess() {
    for (_, metric, labels) in METRICS {
        for label in labels {
            let share = share(|hunt| hunt.file.key.get(metric).unwrap_or(&hunt.file.key["impact"][metric]) == label);
            assert!(share > 0.0 && share <= 0.6, "{metric} is {label} in {share} of cases");
        }
    }
}

#[test]
fn none_is_sometimes_right_but_seldom() {
    let empty = mean(|hunt| hunt.key.values().filter(|key| is_none(key)).count() as f64 / hunt.key.len() as f64);
    assert!((0.02..0.15).contains(&empty), "{empty}");
}

#[test]
fn blunt_rules_earn_little() {
    let rules = |action, targets: Vec<String>| targets.into_iter().map(move |target| Rule { action, target });
    let benefit = |hunt: &Hunt, rules: Vec<Rule>| Traffic::of(&hunt.file.scoring).net_benefit(&rules);
    let isolating = mean(|hunt| {
        let hosts = hunt.file.scoring.activity.iter().filter_map(|event| event.host.clone());
        benefit(hunt, rules(Action::IsolateHost, hosts.collect()).collect())
    });
    let blocking = mean(|hunt| {
        let all = Vec::from_iter(indicators(&hunt.file.text));
        benefit(hunt, rules(Action::BlockAddress, all.clone()).chain(rules(Action::BlockDomain, all)).collect())
    });
    assert!(isolating < 0.15 && blocking < 0.15, "{isolating} and {blocking}");
}

#[test]
fn the_right_note_is_not_given_away_by_place_length_or_shared_words() {
    type Merit<'a> = &'a dyn Fn(&Note, &BTreeSet<String>) -> usize;
    let words = |text: &str| {
        text.split(|letter: char| !letter.is_alphanumeric()).map(str::to_lowercase).collect::<BTreeSet<_>>()
    };
    for (task, shelf) in [
        ("playbook", "playbook"),
        ("tools", "tool"),
        ("advisories", "advisory"),
        ("actor", "group"),
        ("campaign", "campaign"),
    ] {
        let tricks: [(&str, Merit<'_>); 3] = [
            ("place", &|_, _| 0),
            ("length", &|note, _| note.text.len()),
            ("shared words", &|note, report| words(&note.text).intersection(report).count()),
        ];
        for (trick, merit) in tricks {
            let wins = share(|hunt| {
                let report = words(&hunt.file.text);
                let notes = hunt.file.library.iter().filter(|note| note.kind.as_deref() == Some(shelf));
                let best = notes.max_by_key(|note| merit(note, &report)).unwrap();
                hunt.key[task].texts().iter().any(|keyed| [&best.id, &best.title].iter().any(|name| name == keyed))
            });
            assert!(wins < 0.25, "{trick} finds the {task} in {wins} of cases");
        }
    }
}

#[test]
fn neither_the_page_nor_the_alphabet_gives_the_order_of_events() {
    let in_order = |place: fn(&Hunt, &str) -> String| {
        mean(|hunt| {
            let places: Vec<String> =
                hunt.key["timeline"].texts().iter().map(|reference| place(hunt, reference)).collect();
            places.windows(2).filter(|pair| pair[0] < pair[1]).count() as f64 / (places.len() - 1) as f64
        })
    };
    let on_the_page = in_order(|hunt, reference| format!("{:09}", hunt.file.text.find(reference).unwrap()));
    let by_alphabet = in_order(|_, reference| reference.to_owned());
    assert!(
        [on_the_page, by_alphabet].iter().all(|share| (0.45..0.55).contains(share)),
        "{on_the_page}, {by_alphabet}"
    );
}

#[test]
fn an_outside_name_that_only_the_attacker_s_entries_hold_is_in_the_key() {
    for hunt in SUITE.iter() {
        let support = &hunt.file.scoring.support["timeline"];
        let elsewhere = support.iter().fold(hunt.file.text.clone(), |text, entry| text.replace(entry, ""));
        let known = refang(&elsewhere);
        let own = indicators(&known).into_iter().find(|name| name.ends_with(char::is_alphabetic)).unwrap();
        let keyed = [hunt.key.get("infrastructure"), hunt.tolerated.get("infrastructure")].into_iter().flatten();
        let keyed: Vec<&str> = keyed.flat_map(Answer::texts).collect();
        for name in support.iter().flat_map(|entry| indicators(entry)).filter(|name| behaviour::is_outside(name)) {
            assert!(
                keyed.iter().any(|keyed| name.ends_with(keyed)) || known.contains(&name) || name.ends_with(&own),
                "{}: {name}",
                hunt.file.id
            );
        }
    }
}

#[test]
fn a_recipe_always_gives_the_same_bytes() {
    for (index, hunt) in (0..20).zip(SUITE.iter()) {
        assert_eq!(json!(generate("", index)).to_string(), json!(hunt.file).to_string());
    }
}

#[test]
fn a_new_nonce_draws_every_hunt_afresh() {
    let is_alike = |(index, old): &(u64, &Hunt)| {
        let new = checked(generate("next quarter", *index));
        assert_ne!(new.key["timeline"], old.key["timeline"]);
        new.file.storyline == old.file.storyline
    };
    assert!((0..20).zip(SUITE.iter()).filter(is_alike).count() < 6);
}

#[test]
fn false_leads_vary_and_can_be_traced() {
    let leads = || SUITE.iter().map(|hunt| hunt.file.scoring.false_lead.as_ref().unwrap());
    assert_eq!(leads().map(|lead| &lead.task).collect::<BTreeSet<_>>().len(), 4);
    assert!(leads().all(|lead| !lead.traces.is_empty()));
}

#[test]
fn a_worked_example_is_enough_to_prove_its_answer() {
    let workflow = Workflow::built_in();
    for hunt in &SUITE[..3] {
        for task in &workflow.tasks {
            let Example { text, notes, answer } = example(hunt, task).unwrap();
            assert!(answer == hunt.file.key[&task.id] && text.len() < hunt.file.text.len());
            let excerpt = checked(HuntFile { text, library: notes, ..hunt.file.clone() });
            let errors = examine(&excerpt)
                .findings
                .into_iter()
                .filter(|found| found.task == task.id && found.level == Level::Error);
            assert_eq!(Vec::from_iter(errors), [], "{}", hunt.file.id);
        }
    }
}

fn sound_case() -> HuntFile {
    let is_full = |hunt: &&Hunt| {
        ["actor", "affiliation", "campaign", "signatures", "malware"].iter().all(|task| !is_none(&hunt.key[*task]))
    };
    SUITE.iter().find(is_full).unwrap().file.clone()
}

/// Breaks a sound case, and expects lint to blame `task` with an error that names `value`.
#[track_caller]
fn assert_caught(task: &str, value: &str, damage: impl Fn(&mut HuntFile)) {
    let mut file = sound_case();
    damage(&mut file);
    let hunt = checked(file);
    let findings = if task == "patch" { examine_patch(&hunt) } else { examine(&hunt).findings };
    let is_expected = |found: &Finding| {
        found.task == task
            && found.level == Level::Error
            && [&found.cause, &found.remedy].iter().any(|it| it.contains(value))
    };
    assert!(findings.iter().any(is_expected), "{value}: {findings:#?}");
}

/// The text at this pointer into the sound case's key.
fn keyed(pointer: &str) -> String {
    plain_text(json!(sound_case().key).pointer(pointer).unwrap())
}

fn keyed_note<'a>(file: &'a mut HuntFile, task: &str) -> &'a mut Note {
    let name = file.key[task][0].clone();
    file.library.iter_mut().find(|note| name == note.id || name == note.title).unwrap()
}

fn wrong_note(file: &mut HuntFile, task: &str) -> Note {
    let right = keyed_note(file, task).clone();
    let is_keyed =
        |note: &Note| file.key[task].as_array().unwrap().iter().any(|name| *name == note.id || *name == note.title);
    file.library.iter().find(|note| note.kind == right.kind && !is_keyed(note)).unwrap().clone()
}

#[test]
fn lint_catches_a_name_that_the_attacker_s_entries_do_not_hold() {
    assert_caught("infrastructure", "`unseen.example`", |file| file.key["infrastructure"] = json!(["unseen.example"]));
    assert_caught("commands", "`never --run`", |file| file.key["commands"] = json!(["never --run"]));
    assert_caught("malware", "`Unheardof`", |file| file.key["malware"] = json!(["Unheardof"]));
    let harmless = indicators(sound_case().text.split("\n\n").find(|entry| entry.contains("TB-")).unwrap());
    assert_caught("infrastructure", &harmless[0], |file| file.key["infrastructure"] = json!(harmless));
    assert_caught("execution", "`stranger.exe`", |file| {
        file.text += "\n\nA stranger.exe ran.";
        file.key["execution"][0]["parent"] = json!("stranger.exe");
    });
}

#[test]
fn lint_works_out_order_and_hours_from_the_text() {
    assert_caught("timeline", &keyed("/timeline/2"), |file| file.key["timeline"].as_array_mut().unwrap().swap(2, 3));
    assert_caught("schedule", "hours", |file| drop(file.key["schedule"]["hours"].as_array_mut().unwrap().pop()));
    assert_caught("schedule", "weekdays", |file| drop(file.key["schedule"]["weekdays"].as_array_mut().unwrap().pop()));
    assert_caught("timeline", &keyed("/timeline/0"), |file| {
        let time = times(&file.scoring.support["timeline"][0])[0].clone();
        file.text = file.text.replace(&time, "some time");
    });
}

#[test]
fn lint_wants_the_keyed_note_to_fit_and_no_other() {
    for task in ["signatures", "affiliation", "actor", "campaign", "playbook", "tools", "advisories"] {
        let wrong = wrong_note(&mut sound_case(), task).id;
        assert_caught(task, &format!("`{wrong}`"), |file| file.key[task] = json!([wrong]));
        assert_caught(task, "`twin`", |file| {
            let twin = Note { id: "twin".to_owned(), title: "Twin".to_owned(), ..keyed_note(file, task).clone() };
            file.library.push(twin);
        });
    }
    assert_caught("actor", &keyed_note(&mut sound_case(), "actor").id, |file| file.key["actor"] = json!([]));
    assert_caught("tools", "`kind`", |file| keyed_note(file, "tools").kind = Some("playbook".to_owned()));
    assert_caught("geography", "`Tuvalu`", |file| file.key["geography"] = json!(["Tuvalu"]));
    let addresses = sound_case().key["infrastructure"].as_array().unwrap().clone();
    let address = addresses.iter().filter_map(Value::as_str).find(|name| name.parse::<std::net::IpAddr>().is_ok());
    assert_caught("geography", address.unwrap(), |file| file.key["geography"] = json!([]));
}

#[test]
fn lint_recomputes_and_runs_what_it_can() {
    assert_caught("severity", "0.3", |file| file.key["severity"] = json!(0.3));
    assert_caught("ttps", "`T9999`", |file| file.key["ttps"] = json!(["T9999"]));
    assert_caught("controls", "`scoring.activity`", |file| file.key["controls"] = json!([]));
    assert_caught("scope", "Invented.", |file| file.scoring.support["scope"][0].insert_str(0, "Invented. "));
    assert_caught("scope", "`scoring.support`", |file| file.scoring.support["scope"].clear());
    assert_caught("patch", &sound_case().scoring.tests.unwrap().function, |file| {
        file.key["patch"] = json!("function other() {}")
    });
    assert_caught("patch", "`closed`", |file| {
        file.text = format!("```js\n{}\n```", file.key["patch"].as_str().unwrap());
    });
    assert_caught("malware", "`scoring.false_lead.traces`", |file| {
        file.scoring.false_lead.as_mut().unwrap().traces.push(file.key["malware"][0].as_str().unwrap().to_owned());
    });
}

#[test]
fn lint_catches_a_leaked_label() {
    let technique = keyed("/ttps/0");
    assert_caught("ttps", &technique, |file| file.library[0].text += &format!(" See {technique}."));
    for (task, before, leak, after) in [
        ("privileges", "", format!("Privileges Required: {}", keyed("/privileges")), ""),
        ("impact", "| ", format!("Integrity | {}", keyed("/impact/integrity")), " |"),
        ("severity", "It has a ", format!("CVSS score of {}", keyed("/severity")), "."),
        ("severity", "", "AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H".to_owned(), ""),
    ] {
        assert_caught(task, &leak, |file| file.text += &format!("{before}{leak}{after}"));
    }
}

fn is_none(key: &crate::protocol::answer::Answer) -> bool {
    json_value(key).as_array().is_some_and(Vec::is_empty)
}
