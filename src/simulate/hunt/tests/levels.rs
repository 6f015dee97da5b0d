use std::collections::{BTreeMap, HashSet};

use super::*;
use crate::model::case::Level::{self, Expert, Hard, Routine};
use crate::simulate::hunt::observation::{Observation, observe};

fn at(level: Level) -> impl Iterator<Item = &'static Hunt> {
    SUITE.iter().filter(move |hunt| hunt.file.level == Some(level))
}

fn errors(file: HuntFile) -> BTreeSet<String> {
    let findings = examine(&checked(file)).findings.into_iter();
    findings.filter(|found| found.level == lint::Level::Error).map(|found| found.task).collect()
}

#[test]
fn levels_are_two_to_two_to_one_and_not_tied_to_storylines() {
    let [routine, hard, expert] = [Routine, Hard, Expert].map(|level| at(level).count());
    assert!(routine == 80 && hard + expert == 120 && expert >= 38, "{routine}, {hard} and {expert}");
    assert!(at(Expert).map(|hunt| &hunt.file.storyline).collect::<HashSet<_>>().len() >= 14);
    assert!(SUITE.iter().all(|hunt| hunt.file.scoring.overruled.is_empty() == (hunt.file.level == Some(Routine))));
}

#[test]
fn without_the_passages_that_overrule_claims_the_keys_do_not_follow() {
    let mut tasks = BTreeMap::<String, usize>::new();
    for hunt in at(Hard).take(20) {
        let overruled = &hunt.file.scoring.overruled;
        assert!(overruled.iter().all(|it| hunt.file.text.contains(&it.claim) && hunt.file.text.contains(&it.by)));
        let text = overruled.iter().fold(hunt.file.text.clone(), |text, it| text.replace(&it.by, ""));
        errors(HuntFile { text, ..hunt.file.clone() })
            .into_iter()
            .for_each(|task| *tasks.entry(task).or_default() += 1);
    }
    let often = ["timeline", "schedule", "affiliation", "actor", "campaign"].map(|task| tasks.get(task) >= Some(&10));
    assert_eq!(often, [true; 5], "{tasks:?}");
}

#[test]
fn a_name_that_only_an_overruled_claim_gives_the_attacker_is_neither_keyed_nor_tolerated() {
    for hunt in at(Hard).chain(at(Expert)) {
        let seen = refang(&hunt.file.scoring.support["timeline"].concat());
        let claimed = hunt.file.scoring.overruled.iter().flat_map(|it| indicators(&it.claim));
        let wrong =
            Vec::from_iter(claimed.filter(|name| behaviour::is_outside(name) && !indicators(&seen).contains(name)));
        let accepted = [hunt.key.get("infrastructure"), hunt.tolerated.get("infrastructure")].into_iter().flatten();
        let accepted: Vec<&str> = accepted.flat_map(Answer::texts).collect();
        assert!(wrong.len() >= 2 && wrong.iter().all(|name| !accepted.contains(&name.as_str())), "{}", hunt.file.id);
    }
}

#[test]
fn the_second_actor_is_found_by_links_from_the_entry_that_the_report_names_and_is_in_no_key() {
    for (index, hunt) in (0..60).zip(SUITE.iter()).filter(|(_, hunt)| hunt.file.level == Some(Expert)) {
        let case_seed = CaseSeed { seed: "tests", nonce: "", index };
        let (incident, writer) = (incident::build(&STORYLINES, &case_seed).unwrap(), &mut ProseWriter::new(&case_seed));
        let mut observations = observe(&incident, writer);
        second_actor::add(&incident, &mut observations, writer);
        let scope = hunt.file.text.split("\n\n").find(|paragraph| paragraph.starts_with("Scope")).unwrap();
        assert_eq!(observations.hostile().filter(|seen| scope.contains(&seen.reference)).count(), 1);

        let names = |seen: &Observation<'_>| second_actor::names(seen, &incident.organisation);
        let mut reached = Vec::from_iter(observations.second().filter(|seen| scope.contains(&seen.reference)));
        let mut left = Vec::from_iter(observations.hostile().chain(observations.second()));
        while let Some(next) =
            left.iter().position(|seen| reached.iter().any(|it| !names(it).is_disjoint(&names(seen))))
        {
            reached.push(left.remove(next));
        }
        assert_eq!(Vec::from_iter(left.iter().map(|seen| seen.reference.as_str())), hunt.key["timeline"].texts());

        let accepted = json!([hunt.file.key, hunt.file.scoring.tolerated]).to_string();
        for seen in observations.second() {
            assert!(hunt.file.text.contains(&seen.text));
            let mut own = seen.step.indicators.iter().filter(|name| seen.shows(name)).chain([&seen.reference]);
            assert!(own.all(|name| !accepted.contains(&format!("\"{name}\""))), "{}", hunt.file.id);
        }
    }
}
