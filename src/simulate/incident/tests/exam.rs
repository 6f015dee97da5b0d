//! Nothing but the evidence depends on a case's verdict, and the library is as broad as the gates need.

use chrono::Timelike;

use super::*;
use crate::model::case::Level;
use crate::model::case::investigation::Family;
use crate::simulate::incident::library::storyline::{Explanation, Storyline};
use crate::simulate::incident::outline::Outline;

static CASES: LazyLock<Vec<(InvestigationFile, Logs)>> =
    LazyLock::new(|| (0..120).map(|index| own(&SMALL, &case_seed(index))).collect());

fn explanations() -> impl Iterator<Item = (&'static Storyline, &'static Explanation)> {
    SMALL.library.storylines.iter().flat_map(|it| it.explanations.iter().map(move |explanation| (it, explanation)))
}

#[test]
fn there_are_eighty_storylines_in_five_families_with_pairs_at_every_level() {
    assert!(LIBRARY.storylines.len() >= 80, "{}", LIBRARY.storylines.len());
    for family in Family::ALL {
        assert!(LIBRARY.storylines.iter().filter(|it| it.family == Some(*family)).count() >= 10, "{family}");
    }
    for storyline in &LIBRARY.storylines {
        let levels = BTreeSet::from_iter(storyline.explanations.iter().map(Explanation::level));
        assert!(storyline.family.is_some() && !storyline.private && levels.len() == 3, "{}", storyline.id);
    }
}

#[test]
fn attacks_cover_120_techniques() {
    let (mut rng, mut used) = (SeededRng::new(&["techniques"]), BTreeSet::new());
    for (storyline, explanation) in explanations() {
        let Explanation::Pair(pair) = explanation else { continue };
        for pivots in PIVOTS {
            let outline = Outline::of_episode(&pair.episode, Some(&storyline.alert), pivots, 2, &mut rng);
            used.extend(outline.nodes.iter().map(|node| node.script.technique.clone().unwrap()));
        }
    }
    assert!(used.len() >= 120, "{}", used.len());
}

#[test]
fn the_two_sides_of_every_pair_take_the_same_steps_at_the_same_times() {
    for (index, (storyline, explanation)) in explanations().enumerate() {
        let side = |verdict| {
            let design = Design { storyline, explanation, verdict, pivots: PIVOTS[index % 3] };
            let chain = chain(&SMALL.library, &SMALL.world, design, index as u64);
            assert!(chain.links().is_ok() && !chain.deciding.is_empty(), "{}", storyline.id);
            let steps = Vec::from_iter(chain.steps.iter().map(|step| step.id.clone()));
            let alert = ["rule", "severity", "host", "account"].map(|field| chain.alert.get(field).cloned());
            (steps, alert, chain.timing.steps, chain.timing.briefings)
        };
        assert_eq!(side(TrueVerdict::Benign), side(TrueVerdict::Malicious), "{}", storyline.id);
    }
}

#[test]
fn an_expert_pair_has_five_facts_and_its_record_holds_about_half_of_the_time_on_both_sides() {
    let (mut cases, mut overturned) = (0, 0);
    for (index, (storyline, explanation)) in explanations().filter(|(_, it)| it.level() == Level::Expert).enumerate() {
        let is_overturned = |verdict| {
            let design = Design { storyline, explanation, verdict, pivots: PIVOTS[0] };
            let chain = chain(&SMALL.library, &SMALL.world, design, index as u64);
            assert!(chain.deciding.len() >= 5, "{}", storyline.id);
            let signs = ["Correction=upheld", "is untrue", r#""utc_offset":2,"#];
            chain.deciding.values().flatten().any(|event| signs.iter().any(|sign| event.line.contains(sign)))
        };
        let harmless = is_overturned(TrueVerdict::Benign);
        assert_eq!(harmless, is_overturned(TrueVerdict::Malicious), "{}", storyline.id);
        (cases, overturned) = (cases + 1, overturned + usize::from(harmless));
    }
    assert!((cases / 3..cases * 2 / 3).contains(&overturned), "{overturned} of {cases}");
}

#[test]
fn a_step_that_the_last_one_causes_follows_it_within_seconds() {
    let mut waits = Vec::new();
    for (index, (storyline, explanation)) in explanations().enumerate() {
        let Explanation::Pair(pair) = explanation else { continue };
        let Some(caused) = pair.episode.before.iter().position(|step| step.at_once) else { continue };
        let design = Design { storyline, explanation, verdict: TrueVerdict::Benign, pivots: PIVOTS[0] };
        let steps = chain(&SMALL.library, &SMALL.world, design, index as u64).steps;
        waits.push((steps[caused].time - steps[caused - 1].events.last().unwrap().time).num_seconds());
    }
    assert!(!waits.is_empty() && waits.iter().all(|wait| (-5..30).contains(wait)), "{waits:?}");
}

#[test]
#[ignore = "takes minutes"]
fn every_pair_of_every_storyline_passes_what_a_users_must() {
    let faults =
        LIBRARY.storylines.iter().filter_map(|it| Some((DRY_RUN.storyline)(&LIBRARY, it).err()?.error(&it.id)));
    assert_eq!(Vec::from_iter(faults.map(|error| error.one_line())), [""; 0]);
}

fn dealt(nonce: &str, count: u64) -> Vec<Design<'static>> {
    SMALL.deal(count, false, &CaseSeed { nonce, ..case_seed(0) }).unwrap()
}

#[test]
fn verdicts_levels_and_lengths_are_dealt_evenly_and_storylines_take_turns() {
    let (designs, mut cells, mut turns) = (dealt("", 600), BTreeMap::new(), BTreeMap::new());
    for Design { storyline, explanation, verdict, pivots } in designs {
        *cells.entry((verdict, explanation.level(), pivots)).or_insert(0) += 1;
        *turns.entry(&storyline.id).or_insert(0) += 1;
    }
    let share = |verdict, level| {
        10 * (1 + u32::from(verdict == TrueVerdict::Malicious)) * (1 + u32::from(level != Level::Expert))
    };
    assert!(cells.len() == 24 && cells.iter().all(|(&(verdict, level, _), cases)| *cases == share(verdict, level)));
    assert!(
        turns.len() == SMALL.library.storylines.len()
            && turns.values().max().unwrap() - turns.values().min().unwrap() <= 1
    );
}

#[test]
fn ransomware_has_two_gated_attacks_and_a_harmless_case_in_every_suite_that_can_be_ready() {
    for nonce in 0..50 {
        let designs = dealt(&nonce.to_string(), 78);
        let gated =
            designs.iter().filter(|it| it.storyline.id == "mass-encryption" && it.explanation.level() != Level::Expert);
        let (attacks, harmless): (Vec<&Design<'_>>, Vec<_>) =
            gated.partition(|it| it.verdict == TrueVerdict::Malicious);
        assert_eq!((attacks.len(), harmless.len()), (2, 1), "{nonce}");
    }
}

#[test]
fn no_earlier_verdict_and_no_earlier_package_foretells_a_verdict() {
    let (one, renewed) = (dealt("", 3000), dealt("second quarter", 3000));
    // Two verdicts that have nothing to do with each other agree 5 times in 9.
    let is_chance = |pairs: Vec<(&Design<'_>, &Design<'_>)>| {
        let alike = pairs.iter().filter(|(one, other)| one.verdict == other.verdict).count() as f64;
        (alike / pairs.len() as f64 - 5.0 / 9.0).abs() < 0.035
    };
    assert!(is_chance(one.iter().zip(&renewed).collect()));
    let mut by_storyline = Vec::from_iter(&one);
    by_storyline.sort_by_key(|design| &design.storyline.id);
    for lag in 1..=4 {
        assert!(is_chance(one.iter().zip(&one[lag..]).collect()), "{lag}");
        assert!(is_chance(by_storyline.iter().copied().zip(by_storyline[lag..].iter().copied()).collect()), "{lag}");
    }
}

#[test]
fn a_nonce_draws_the_company_and_the_hunts_afresh() {
    let facts = |world: &World| Vec::from_iter(world.people.iter().map(|person| (person.habits, person.at_home)));
    assert_ne!(facts(&SMALL.world), facts(&company("second quarter", 500).world));
    let steps = |hunt: &Incident| Vec::from_iter(hunt.steps.iter().map(|step| step.id.clone()));
    let renewed = |index| build(&LIBRARY, &CaseSeed { nonce: "second quarter", ..case_seed(index) }).unwrap();
    assert!((0..10).all(|index| steps(&renewed(index)) != steps(&HUNTS[index as usize])));
}

#[test]
fn each_step_is_linked_to_one_that_leads_back_to_the_alert() {
    for (file, logs) in CASES.iter() {
        let steps = walk(file);
        let shows = |position: usize, value: &str| lines(&steps[position], logs).any(|line| mentions(line, value));
        let start = steps.iter().position(|step| step.from.is_none()).unwrap();
        assert!(shows(start, file.alert["timestamp"].as_str().unwrap()) && steps.is_sorted_by_key(|step| step.time));
        for (position, step) in steps.iter().enumerate().filter(|(position, _)| *position != start) {
            let (link, from) = (step.link.as_ref().unwrap(), step.from.unwrap());
            let way = std::iter::successors(Some(position), |step| steps[*step].from).take(steps.len());
            assert!(shows(position, link) && shows(from, link) && way.last() == Some(start), "{}", file.id);
        }
        for (table, numbers) in steps.iter().flat_map(|step| &step.events).chain(&file.key.context) {
            let declared = &file.logs.iter().find(|log| log.table == *table).unwrap().columns;
            let row = fields(&logs[table.as_str()][numbers[0] as usize - 1]);
            assert!(row.keys().all(|field| declared.contains(field)), "columns.yaml lacks a field of {row:?}");
        }
        let first = &file.staging.first_phase.as_ref().unwrap().lines;
        assert!(
            file.key.deciding.values().flatten().all(|(table, lines)| lines.iter().all(|line| *line <= first[table]))
        );
    }
}

#[test]
fn under_either_verdict_chains_branch_sleep_go_on_and_come_at_any_hour() {
    for verdict in TrueVerdict::ALL {
        let cases = Vec::from_iter(CASES.iter().map(|(file, _)| file).filter(|file| file.key.verdict == *verdict));
        let share = |has: &dyn Fn(&InvestigationFile, Vec<TrailStep>) -> bool| {
            cases.iter().filter(|file| has(file, walk(file))).count() as f64 / cases.len() as f64
        };
        let now = |file: &InvestigationFile| file.staging.first_phase.as_ref().unwrap().time.unwrap();
        assert!(share(&|_, steps| steps.iter().any(|step| step.after.is_some())) > 0.3);
        assert!(share(&|_, steps| steps.windows(2).any(|two| (two[1].time - two[0].time).num_hours() >= 2)) > 0.05);
        assert!(share(&|file, steps| steps.last().unwrap().time > now(file)) > 0.6);
        assert!(share(&|file, _| file.staging.later_phases.len() == 2) > 0.05);
        assert!(BTreeSet::from_iter(cases.iter().map(|file| now(file).hour() / 4)).len() == 6);
    }
}

fn small_company(library: &Storylines) -> SharedCompany {
    let world = World::of(&organisation::DEFAULT, "private", "", 500);
    SharedCompany::generate(library.within(&world).unwrap(), world).unwrap()
}

fn example_in_the_manual() -> &'static str {
    include_str!("../../../../docs/private-storylines.md")
        .split("```yaml\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap()
}

#[test]
fn the_private_storyline_in_the_manual_can_be_dealt_alone() {
    let library = load(example_in_the_manual()).unwrap();
    let company = small_company(&library);
    for design in company.deal(6, true, &case_seed(0)).unwrap() {
        let file = investigation::case(&company, &case_seed(1), design).unwrap().file;
        assert!(file.private && file.storyline.as_deref() == Some("payroll-export") && !file.key.deciding.is_empty());
    }
    assert!(SMALL.deal(1, true, &case_seed(0)).is_err());
}

#[test]
fn a_users_storyline_is_told_from_a_built_in_one_and_from_its_own_rewriting_and_a_built_in_pair_stays_public() {
    let case = |alert: &str| {
        let storyline = format!("{{family: endpoint, alert: {alert}, reason: Upkeep, pairs: [admin-desk]}}");
        let company =
            small_company(&load(&format!("{{format: 1, storylines: {{mass-encryption: {storyline}}}}}")).unwrap());
        investigation::case(&company, &case_seed(1), company.deal(1, true, &case_seed(0)).unwrap()[0]).unwrap().file
    };
    let (one, rewritten) = (case("folder-encrypted"), case("shadows-deleted"));
    assert_eq!((one.storyline.as_deref(), one.private), (Some("mass-encryption-private"), false));
    assert_ne!(one.storyline_digest, rewritten.storyline_digest);
}

#[test]
fn a_storyline_of_two_tracks_is_private_and_routine() {
    let library = load(super::example_in_the_manual()).unwrap();
    let company = small_company(&library);
    for design in company.deal(6, true, &case_seed(0)).unwrap() {
        let file = investigation::case(&company, &case_seed(1), design).unwrap().file;
        assert!(file.private && file.level == Some(Level::Routine) && file.key.deciding.is_empty());
        assert!(file.key.trail.is_none_or(|trail| trail.last().unwrap().events.contains_key("tickets")));
    }
}

#[test]
fn a_bad_pair_is_refused_at_its_line_with_a_remedy() {
    for (right, wrong, blamed, expected) in [
        ("{booked: other}", "{booked: othre}", "othre", "`othre`"),
        ("    swap: {booked: other}\n", "", "bureau-address:", "`swap`"),
        ("    swap: {booked: other}\n", "    swap: {booked: other}\n    toss: {booked: otter}\n", "otter", "`otter`"),
        ("began - 6d", "begun - 6d", "begun", "began"),
        ("began - 6d", "alerted + 2h", "+ 2h", "15m"),
        ("work: windows-desk", "work: windows-dsek", "dsek", "`windows-desk`?"),
        ("record: tickets", "record: sysmon", "record: sysmon", "tickets"),
        ("cmdb_ci:", "cmdb_id:", "record: tickets", "`cmdb_ci`?"),
        ("pairs: [bureau-address", "pairs: [bureau-adress", "adress", "`bureau-address`?"),
        (", decides: destination", "", "payroll-export:", "`decides`"),
    ] {
        let text = example_in_the_manual().replace(right, wrong);
        let line = text.lines().position(|line| line.contains(blamed)).unwrap() + 1;
        let error = load(&text).unwrap_err().to_string();
        assert!(error.contains(expected) && error.contains(&format!("mine.yaml:{line}")), "{wrong}: {error}");
    }
}
