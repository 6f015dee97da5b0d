mod exam;
mod techniques;

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;
use std::sync::LazyLock;

use serde_json::{Map, Value};

use super::chain::Chain;
use super::design::{Design, PIVOTS};
use super::investigation::scene::Scene;
use super::library::Storylines;
use super::organisation::OrganisationFile;
use super::rehearsal::DRY_RUN;
use super::row::mentions;
use super::shared::SharedCompany;
use super::truth::{Facts, Incident, Table};
use super::world::World;
use super::*;
use crate::base::digest::sha256_hex;
use crate::base::error::Result;
use crate::base::json::compact_json;
use crate::base::text::pattern;
use crate::model::case::checked;
use crate::model::case::investigation::{InvestigationFile, Key, TrailStep, TrueVerdict};
use crate::model::case::seed::CaseSeed;
use crate::protocol::attack::Attack;
use crate::protocol::tools::Priority;
use crate::suite::excerpt::{EXCERPT_EVENTS, excerpt, merged};

static LIBRARY: LazyLock<Storylines> =
    LazyLock::new(|| Storylines::load(&[]).unwrap_or_else(|error| panic!("{error}")));
static HUNTS: LazyLock<Vec<Incident>> =
    LazyLock::new(|| (0..200).map(|index| build(&LIBRARY, &case_seed(index)).unwrap()).collect());

static SMALL: LazyLock<SharedCompany> = LazyLock::new(|| company("", 500));
static LARGER: LazyLock<SharedCompany> = LazyLock::new(|| company("", LARGER_EVENTS));
const LARGER_EVENTS: u64 = 20_000;

type Logs = BTreeMap<String, Vec<String>>;

fn case_seed(index: u64) -> CaseSeed<'static> {
    CaseSeed { seed: "test", nonce: "", index }
}

fn company(nonce: &str, events: u64) -> SharedCompany {
    organised("default", nonce, events)
}

fn organised(name: &str, nonce: &str, events: u64) -> SharedCompany {
    let organisation = OrganisationFile::load(Some(name.as_ref()), "".as_ref()).unwrap();
    let world = World::of(&organisation, "test", nonce, events);
    SharedCompany::generate(LIBRARY.within(&world).unwrap(), world).unwrap()
}

fn unpacked(case: checked::Investigation) -> (InvestigationFile, Logs) {
    let mut logs = Logs::new();
    for (named, log) in case.file.logs.iter().zip(&case.logs) {
        log.each(|_, line| logs.entry(named.table.clone()).or_default().push(line.to_owned())).unwrap();
    }
    (case.file, logs)
}

/// One of an order of 300.
fn case(company: &SharedCompany, case_seed: &CaseSeed<'_>) -> checked::Investigation {
    let designs = company.deal(300, false, &CaseSeed { index: 0, ..*case_seed }).unwrap();
    investigation::case(company, case_seed, designs[case_seed.index as usize % designs.len()]).unwrap()
}

/// The chain that a case is about, without what lies around it.
pub(super) fn chain<'a>(library: &'a Storylines, world: &'a World, design: Design<'a>, index: u64) -> Chain<'a> {
    let played = Scene::new(library, world, &case_seed(index), 0).main(design);
    played.unwrap_or_else(|fault| panic!("{}", fault.error(&design.storyline.id)))
}

/// A case with its own events alone.
fn own(company: &SharedCompany, case_seed: &CaseSeed<'_>) -> (InvestigationFile, Logs) {
    unpacked(case(company, case_seed))
}

/// A case with the company's rows among its own.
fn generate(company: &SharedCompany, case_seed: &CaseSeed<'_>) -> (InvestigationFile, Logs) {
    unpacked(merged(case(company, case_seed)).unwrap())
}

/// The chain or the trail, whichever the case has.
fn walk(file: &InvestigationFile) -> Vec<TrailStep> {
    let chain = file.key.chain.iter().flatten().cloned().map(|step| TrailStep {
        entity: Some(step.entity),
        after: step.after,
        indicators: step.indicators,
        time: step.time.unwrap(),
        host: step.host,
        account: step.account,
        link: step.link,
        from: step.from,
        events: step.events,
    });
    chain.chain(file.key.trail.iter().flatten().cloned()).collect()
}

fn lines<'a>(step: &'a TrailStep, logs: &'a Logs) -> impl Iterator<Item = &'a String> {
    step.events.iter().flat_map(|(table, lines)| lines.iter().map(|line| &logs[table.as_str()][*line as usize - 1]))
}

fn fields(line: &str) -> Map<String, Value> {
    serde_json::from_str(line).unwrap()
}

#[test]
fn every_intrusion_routine_and_neighbour_plays() {
    let hunts = LIBRARY.intrusions.iter().filter_map(|it| Some((DRY_RUN.intrusion)(&LIBRARY, it).err()?.error(&it.id)));
    let neighbours =
        LIBRARY.neighbours.iter().filter_map(|it| Some((DRY_RUN.neighbour)(&LIBRARY, it).err()?.error(&it.id)));
    let faults = hunts.chain(neighbours);
    let routines =
        LIBRARY.routines.iter().filter_map(|routine| Some(background::dry_run(&LIBRARY, routine).err()?.cause));
    let faults: Vec<String> = faults.map(|error| error.one_line()).chain(routines).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn hunts_cover_eighty_techniques_and_every_tactic_that_logs_can_show() {
    let attack = Attack::built_in();
    let used: BTreeSet<&String> = HUNTS.iter().flat_map(|hunt| &hunt.steps).flat_map(|step| &step.technique).collect();
    let tactics: BTreeSet<&String> = used.iter().flat_map(|id| &attack.techniques.objects[*id].tactics).collect();
    assert!(used.len() >= 80, "{}", used.len());
    assert_eq!(tactics.len(), 14);
    assert!(LIBRARY.intrusions.len() >= 16);
    for id in LIBRARY.intrusions.iter().map(|storyline| storyline.id.as_str()) {
        let hunts = HUNTS.iter().filter(|hunt| hunt.storyline == id);
        let orders: BTreeSet<Vec<&String>> =
            hunts.map(|hunt| hunt.steps.iter().map(|step| &step.id).collect()).collect();
        assert!(orders.len() >= 8, "{id} has only {} forms in ten hunts", orders.len());
    }
}

#[test]
fn an_attacker_keeps_to_their_shift_over_several_days() {
    use chrono::{Datelike, Timelike};
    for Incident { steps, .. } in HUNTS.iter() {
        let times: Vec<_> = steps.iter().flat_map(|step| &step.events).map(|event| event.time).collect();
        assert!((9..=14).contains(&steps.len()) && steps.is_sorted_by_key(|step| step.time));
        // Two clocks differ by up to 500 ms, and Sysmon is up to 2,100 ms late. An EDR takes its time.
        let prompt = steps.iter().flat_map(|step| &step.events).filter(|event| event.table != Table::EdrAlerts);
        prompt.fold(times[0], |latest, event| {
            assert!((latest - event.time).num_milliseconds() <= 2600, "{}", event.line);
            latest.max(event.time)
        });
        let hours: BTreeSet<u32> = times.iter().map(Timelike::hour).collect();
        assert!(hours.last().unwrap() - hours.first().unwrap() < 10, "{hours:?}");
        let mut weekdays: Vec<_> = times.iter().map(Datelike::weekday).collect();
        weekdays.dedup();
        assert!(weekdays.len() > 1);
    }
}

#[test]
fn every_fact_is_shown_by_the_events_of_its_step() {
    let mut unshown = BTreeSet::new();
    for step in HUNTS.iter().flat_map(|hunt| &hunt.steps) {
        let Facts { files, network, credentials, execution, commands, evasion, .. } = &step.facts;
        let named = [files, network, credentials, evasion].into_iter().flatten().map(|[_, name]| name);
        let claimed = named.chain(execution.iter().flatten()).chain(commands).chain(&step.persistence);
        let claimed = claimed.chain(step.tool.iter().map(|tool| &tool.program));
        unshown.extend(claimed.filter(|name| !step.shows(name)).map(|name| (&step.id, name)));
        assert!(step.host.is_some() || step.account.is_some(), "{}", step.id);
    }
    assert!(unshown.is_empty(), "{unshown:#?}");
}

#[test]
fn sentences_state_no_label() {
    let attack = Attack::built_in();
    let labels = pattern!(
        r"(?i)\b(T1\d{3}|phishing|exfiltration|lateral|guessing|keylogging|masquerad|obfuscat|inject|exploit)"
    );
    for step in HUNTS.iter().flat_map(|hunt| &hunt.steps) {
        let name = attack.techniques.objects[step.technique.as_ref().unwrap()].name.to_lowercase();
        assert!(step.sentences.len() >= 2);
        for sentence in &step.sentences {
            let words = sentence.split(' ').filter(|word| !word.contains(['/', '\\']) && !word.contains(".exe"));
            let prose = words.collect::<Vec<_>>().join(" ").to_lowercase();
            assert!(!labels.is_match(sentence) && !mentions(&prose, &name), "{}: {sentence}", step.id);
        }
    }
}

#[test]
fn harmless_steps_have_no_labels_and_share_no_indicator() {
    for hunt in HUNTS.iter() {
        assert!(hunt.look_alike.len() >= 3 && hunt.distractors.len() == 10);
        for step in hunt.look_alike.iter().chain(&hunt.distractors) {
            assert!(step.technique.is_none() && step.tool.is_none() && !step.sentences.is_empty());
            assert!(!hunt.adversary.addresses.iter().chain(&hunt.adversary.domains).any(|name| step.shows(name)));
        }
    }
}

#[test]
fn logs_have_the_size_asked_for_and_are_in_order() {
    let total: u64 = LARGER.logs.logs.iter().map(|log| log.lines).sum();
    assert!(total.abs_diff(LARGER_EVENTS) < LARGER_EVENTS / 20, "{total}");
    let (file, logs) = generate(&LARGER, &case_seed(0));
    assert!(logs.len() >= 12 && file.logs.len() == Table::ALL.iter().filter(|it| LARGER.world.collects(**it)).count());
    for lines in logs.values() {
        let rows: Vec<_> = lines.iter().map(|line| fields(line)).collect();
        assert!(rows.is_sorted_by_key(|row| row["timestamp"].as_str().unwrap().to_owned()));
        assert!(rows.iter().flat_map(Map::values).all(|value| !value.is_object() && !value.is_array()));
        let columns: BTreeSet<&String> = rows.iter().flat_map(Map::keys).collect();
        let folded: BTreeSet<String> = columns.iter().map(|name| name.to_lowercase()).collect();
        assert_eq!(columns.len(), folded.len(), "SQL ignores the case of a column's name");
    }
}

#[test]
fn planted_events_have_the_fields_of_ordinary_ones() {
    let shape = |line: &String| {
        let row = fields(line);
        // A search cannot tell a null from a field that is absent.
        let filled = row.iter().filter(|(_, value)| !value.is_null()).map(|(name, _)| name.clone());
        (row.get("EventID").map(Value::to_string), Vec::from_iter(filled))
    };
    let (_, logs) = generate(&LARGER, &case_seed(1));
    let ordinary: BTreeSet<_> = logs.values().flatten().map(shape).collect();
    let planted: BTreeSet<_> = HUNTS
        .iter()
        .flat_map(|hunt| &hunt.steps)
        .flat_map(|step| &step.events)
        .map(|event| shape(&event.line))
        .collect();
    let kinds: BTreeSet<_> = ordinary.iter().map(|(id, _)| id).collect();
    let odd: Vec<_> = planted.difference(&ordinary).filter(|(id, _)| kinds.contains(id)).collect();
    assert!(odd.is_empty(), "{odd:?}");
}

/// An empty text hides from the test above, but not from a search. Every routine is played, since a small company may
/// lack the rare ones.
#[test]
fn no_field_is_filled_by_attacks_alone() {
    let filled = |event: &truth::Event| {
        let row = event.fields().into_iter().filter(|(_, value)| !value.is_null() && value != "" && value != "-");
        Vec::from_iter(row.map(|(name, _)| (event.table, name)))
    };
    let (seed, mut ordinary) = (case_seed(0), BTreeSet::new());
    let world = World::new(&seed, "routines");
    let mut simulator = simulator::Simulator::background(&LIBRARY, &world, seed.structure(""), seed.surface(""));
    for routine in LIBRARY.routines.iter().flat_map(|routine| [routine; 20]) {
        let scripts = background::draw(&mut simulator, routine);
        let outputs = background::play(&mut simulator, &scripts, world.local_time(world.calendar.last(), 11)).unwrap();
        ordinary.extend(outputs.into_iter().flat_map(|output| output.into_events()).flat_map(|event| filled(&event)));
    }
    let hostile = HUNTS.iter().flat_map(|hunt| &hunt.steps).flat_map(|step| step.all_events()).flat_map(filled);
    let odd = BTreeSet::from_iter(hostile.filter(|field| !ordinary.contains(field)));
    assert!(odd.is_empty(), "{odd:?}");
}

#[test]
fn names_and_addresses_are_reserved() {
    let reserved = ["192.0.2.0/24", "198.51.100.0/24", "203.0.113.0/24", "10.0.0.0/8", "0.0.0.0/32", "127.0.0.1/32"];
    let reserved = reserved.map(|net| net.parse::<ipnet::IpNet>().unwrap());
    let companies = [company("", 3000), organised("cloud-first", "", 3000)];
    let logs = companies.iter().flat_map(|company| generate(company, &case_seed(2)).1.into_values().flatten());
    let planted = HUNTS.iter().take(60).flat_map(|hunt| &hunt.steps).flat_map(|step| step.all_events());
    for line in logs.chain(planted.map(|event| event.line.clone())) {
        // Versions and a task's XML namespace name no machine.
        let line = &pattern!(r#""FileVersion":"[^"]*"|Chrome/\d+\.0\.0\.0 |xmlns=\\"http://schemas\.microsoft\.com/"#)
            .replace_all(&line, "");
        for address in pattern!(r"(?-u)\b\d+\.\d+\.\d+\.\d+\b")
            .find_iter(line)
            .filter_map(|found| found.as_str().parse::<IpAddr>().ok())
        {
            assert!(reserved.iter().any(|net| net.contains(&address)), "{line}");
        }
        for found in pattern!(r"(?:://|@)([a-z0-9-]+\.[a-z0-9.-]*[a-z])").captures_iter(line) {
            assert!(found[1].ends_with(".example") || found[1].ends_with(".test"), "{line}");
        }
    }
}

#[test]
fn the_same_recipe_gives_the_same_bytes_everywhere() {
    let cases: Vec<_> = (0..4).map(|index| generate(&SMALL, &case_seed(index))).collect();
    let hunts =
        HUNTS.iter().take(20).flat_map(|hunt| &hunt.steps).flat_map(|step| &step.events).map(|event| &event.line);
    let digest = sha256_hex(compact_json(&(cases, Vec::from_iter(hunts))));
    assert_eq!(
        digest, "4f8c298c166b7b88d1f6b8c5845faf6066c278a89b00dacde371c7581a07d5b1",
        "the storylines or the engine changed: see `simulate::VERSION`"
    );
}

#[test]
fn every_priority_occurs() {
    let priorities: BTreeSet<Priority> =
        (0..120).flat_map(|index| own(&SMALL, &case_seed(index)).0.key.priority).collect();
    assert_eq!(priorities.len(), 4);
}

#[test]
fn false_alerts_point_at_events_outside_the_chain() {
    let (file, logs) =
        (0..).map(|index| generate(&LARGER, &case_seed(index))).find(|(file, _)| file.key.chain.is_some()).unwrap();
    let alerts = file.staging.false_alerts.clone();
    let steps = walk(&file);
    let planted: BTreeSet<&String> = steps.iter().flat_map(|step| lines(step, &logs)).collect();
    assert!((50..=200).contains(&alerts.len()), "{}", alerts.len());
    assert!(alerts.iter().any(|alert| alert["title"] == file.alert["title"]));
    for alert in &alerts {
        let (table, time) = (alert["table"].as_str().unwrap(), alert["timestamp"].as_str().unwrap());
        assert!(logs[table].iter().any(|line| line[14..].starts_with(time) && !planted.contains(line)));
    }
}

#[test]
fn an_excerpt_has_the_cases_events_and_rows_that_touch_its_alert_whatever_the_key_says() {
    for index in 0..6 {
        let case = || case(&LARGER, &case_seed(index));
        let ((own_file, own), (file, logs)) = (unpacked(case()), unpacked(excerpt(case()).unwrap()));
        let as_given = |line: &String| Vec::from_iter(fields(line).into_iter().filter(|(_, value)| !value.is_null()));
        let keyed = |file: &InvestigationFile, logs: &Logs| {
            let of_step =
                |step: &TrailStep| BTreeSet::from_iter(lines(step, logs).map(|it| compact_json(&as_given(it))));
            Vec::from_iter(walk(file).iter().map(of_step))
        };
        assert_eq!(keyed(&file, &logs), keyed(&own_file, &own));
        let [all, own] =
            [&logs, &own].map(|it| BTreeSet::from_iter(it.values().flatten().map(|it| compact_json(&as_given(it)))));
        let count = logs.values().map(Vec::len).sum::<usize>();
        assert!(own.is_subset(&all) && file.company.is_empty() && count % 100 == 0);
        assert!(count == EXCERPT_EVENTS || count > EXCERPT_EVENTS && own.len() > EXCERPT_EVENTS / 2, "{count}");
        let name = file.alert.get("host").unwrap_or_else(|| &file.alert["account"]).as_str().unwrap();
        let touching = |lines: &mut dyn Iterator<Item = &String>| lines.filter(|line| line.contains(name)).count();
        let (_, whole) = generate(&LARGER, &case_seed(index));
        let in_company = touching(&mut whole.values().flatten()) - touching(&mut own.iter());
        assert!(touching(&mut all.difference(&own)) >= in_company.min(15), "{name}");
        for alert in &file.staging.false_alerts {
            let time = alert["timestamp"].as_str().unwrap();
            assert!(logs[alert["table"].as_str().unwrap()].iter().any(|line| line[14..].starts_with(time)));
        }

        let mut keyless = case();
        keyless.file.key = Key::of(TrueVerdict::Benign);
        assert_eq!(unpacked(excerpt(keyless).unwrap()).1, logs);
    }
}

fn load(text: &str) -> Result<Storylines> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("mine.yaml"), text).unwrap();
    Storylines::load(&[folder.path().to_owned()])
}

fn example_in_the_manual() -> &'static str {
    include_str!("../../../docs/intrusions.md").split("```yaml\n").nth(1).unwrap().split("```").next().unwrap()
}

#[test]
fn a_user_can_add_the_storyline_in_the_manual() {
    let library = load(example_in_the_manual()).unwrap();
    let count = library.intrusions.len() as u64;
    assert!((0..count).any(|index| build(&library, &case_seed(index)).unwrap().storyline == "stolen-laptop"));
}

#[test]
fn a_bad_file_is_refused_at_its_line_with_a_remedy() {
    let good = example_in_the_manual();
    for (right, wrong, blamed, expected) in [
        ("T1005", "T1562.001", "T1562.001", "T1685"),
        ("- run:", "- rnu:", "- rnu:", "`run`?"),
        ("- create: <copy>", "- create: <cpoy>", "<cpoy>", "`copy`?"),
        ("- create: <copy>", "- {create: <copy>, times: 9999999}", "9999999", " 50"),
        ("times: 5, wait: 10", "times: 9, wait: 60", "events:", " 180 "),
        ("[financial]", "[greed]", "greed", "financial"),
        ("[windows-intrusion]", "[windows-intrusoin]", "intrusoin", "`windows-intrusion`?"),
        ("[windows-intrusion]", "[]", "stolen-laptop:", "`?`"),
        ("- create: <copy>", "- create: <lure>", "stolen-laptop:", "`<lure>`"),
        ("- create: <copy>", "- connect: elsewhere.example", "stolen-laptop:", "`elsewhere.example`"),
        ("steps:", "parts: {loop: [loop]}\nsteps:", "loop", "`loop`"),
        ("storylines:", "parts: {copy-desktop: [browse]}\nstorylines:", "parts:", "`copy-desktop`"),
    ] {
        let text = good.replacen(right, wrong, 1);
        let line = text.lines().position(|line| line.contains(blamed)).unwrap() + 1;
        let error = load(&text).unwrap_err().to_string();
        assert!(error.contains("help:"), "{wrong}: {error}");
        assert!(error.contains(expected) && error.contains(&format!("mine.yaml:{line}\n")), "{wrong}: {error}");
    }
}

#[test]
fn a_users_names_hide_built_in_ones_in_their_own_files_alone() {
    let renamed =
        [("copy-desktop", "encrypt-files"), ("thief-logs-on", "windows-ransom"), ("stolen-laptop", "infected-stick")];
    let text = renamed.iter().fold(example_in_the_manual().to_owned(), |text, (own, taken)| text.replace(own, taken));
    let library = load(&text).unwrap();
    let last_technique = |id: &str| {
        let storyline = library.intrusions.iter().find(|storyline| storyline.id == id).unwrap();
        intrusion::build(&library, storyline, &case_seed(0)).unwrap().steps.pop().unwrap().technique.unwrap()
    };
    assert_eq!(["infected-stick", "document-to-ransomware"].map(last_technique), ["T1005", "T1486"]);
    assert_eq!(library.intrusions.len(), LIBRARY.intrusions.len());
}

#[test]
fn a_users_storyline_plays_on_any_kind_of_host_or_is_refused() {
    let on_a_server =
        example_in_the_manual().replace("{host: workstation, account: staff}", "{host: file_server, account: admin}");
    let library = load(&on_a_server).unwrap();
    assert!(library.missing_from(&library.within(&SMALL.world).unwrap()).is_empty());
    let cloud_first =
        World::of(&OrganisationFile::load(Some("cloud-first".as_ref()), "".as_ref()).unwrap(), "test", "", 500);
    assert!(library.within(&cloud_first).unwrap_err().cause.contains("`stolen-laptop`"));
}

#[test]
fn a_users_programs_keep_what_is_built_in_and_must_be_able_to_start() {
    let library = load(r"{format: 1, programs: {explorer.exe: 'C:\Windows\Explorer.EXE'}}").unwrap();
    let explorer = library.programs.get("explorer.exe").unwrap();
    assert_eq!((explorer.image(), explorer.parent.as_deref()), (r"C:\Windows\Explorer.EXE", Some("userinit.exe")));
    for (fields, expected) in
        [("parent: servces.exe", "`servces.exe`"), ("parent: own", "loop"), ("account: sytem", "`sytem`")]
    {
        let error =
            load(&format!("format: 1\nprograms:\n  own: {{command: own.exe, starts: boot, {fields}}}")).unwrap_err();
        assert!(error.to_string().contains(expected) && error.place().unwrap().ends_with(":3"), "{error}");
    }
}

#[test]
fn a_folder_without_storylines_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for (path, value) in [(folder.path().to_owned(), "`.yaml`"), (folder.path().join("missing"), "os error 2")] {
        let error = Storylines::load(std::slice::from_ref(&path)).unwrap_err();
        assert_eq!((error.kind(), error.place()), (crate::ErrorKind::Input, Some(path.display().to_string())));
        assert!(error.to_string().contains(value), "{error}");
    }
}

#[test]
#[ignore = "takes a minute"]
fn thousands_of_cases_can_be_made() {
    for index in 0..4000 {
        let case_seed = CaseSeed { seed: "many", nonce: "", index };
        build(&LIBRARY, &case_seed).unwrap();
        case(&SMALL, &case_seed);
    }
}
