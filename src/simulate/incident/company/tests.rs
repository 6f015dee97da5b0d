use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use serde_json::{Map, Value};

use super::write;
use crate::base::error::Result;
use crate::model::case::investigation::TrueVerdict;
use crate::simulate::incident::design::{Design, PIVOTS};
use crate::simulate::incident::library::Storylines;
use crate::simulate::incident::organisation::{DEFAULT, OrganisationFile};
use crate::simulate::incident::tests::chain;
use crate::simulate::incident::truth::{Event, HostRole, Table};
use crate::simulate::incident::world::{HOUR, MINUTE, World};

static LIBRARY: LazyLock<Storylines> =
    LazyLock::new(|| Storylines::load(&[]).unwrap_or_else(|error| panic!("{error}")));
/// Small, but with a history and with routines at set times.
static COMPANY: LazyLock<(World, Vec<Event>)> = LazyLock::new(|| {
    let world = World::of(&DEFAULT, "test", "", 60_000);
    let events = logs(&world);
    (world, events)
});

fn logs(world: &World) -> Vec<Event> {
    let mut events = Vec::new();
    write(&LIBRARY.within(world).unwrap(), world, |batch| {
        events.extend(batch.events);
        Ok(())
    })
    .unwrap();
    events
}

fn rows(events: &[Event], table: Table) -> impl Iterator<Item = (i64, Map<String, Value>)> {
    events.iter().filter(move |event| event.table == table).map(|event| (event.time.timestamp_millis(), event.fields()))
}

fn text<'a>(row: &'a Map<String, Value>, field: &str) -> &'a str {
    row.get(field).and_then(Value::as_str).unwrap_or_default()
}

fn named(name: &str) -> OrganisationFile {
    OrganisationFile::load(Some(Path::new(name)), Path::new("")).unwrap()
}

fn load(text: &str) -> Result<OrganisationFile> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("ours.yaml"), text).unwrap();
    OrganisationFile::load(Some(Path::new("ours.yaml")), folder.path())
}

fn example_in_the_manual(position: usize) -> &'static str {
    let manual = include_str!("../../../../docs/organisations.md");
    manual.split("```yaml\n").nth(1 + position).unwrap().split("```").next().unwrap()
}

/// Plays one explanation of each storyline that is left, under both verdicts, and gives their ids.
fn play_all(world: &World, lengths: &[usize]) -> Vec<String> {
    let library = LIBRARY.within(world).unwrap();
    for (index, storyline) in library.storylines.iter().enumerate() {
        let explanation = &storyline.explanations[index % storyline.explanations.len()];
        for verdict in [TrueVerdict::Benign, TrueVerdict::Malicious] {
            let design = Design { storyline, explanation, verdict, pivots: lengths[index % lengths.len()] };
            let chain = chain(&library, world, design, index as u64);
            for step in &chain.steps {
                let is_seen = !step.events.is_empty() && step.events.iter().all(|event| world.collects(event.table));
                assert!(is_seen, "{} of {}", step.id, storyline.id);
                let person = step.account.as_ref().and_then(|account| world.person(account));
                assert!(person.is_none_or(|person| person.place(world.calendar.last()).is_some()), "{}", step.id);
            }
        }
    }
    library.storylines.iter().map(|storyline| storyline.id.clone()).collect()
}

#[test]
fn logs_have_the_size_asked_for_in_order_and_in_declared_columns() {
    let (_, events) = &*COMPANY;
    assert!((59_900..60_600).contains(&events.len()), "{}", events.len());
    assert!(events.is_sorted_by_key(|event| event.time));
    for event in events.iter().filter(|event| event.table.is_context()) {
        assert!(event.fields().keys().all(|field| event.table.columns().contains(field)), "{}", event.line);
    }
    let smallest = logs(&World::of(&DEFAULT, "test", "", 500)).len();
    assert!((490..600).contains(&smallest), "{smallest}");
}

#[test]
fn a_small_company_still_raises_enough_alerts_for_a_flood() {
    let (world, mut early) = (World::of(&DEFAULT, "test", "", 2500), 0);
    write(&LIBRARY.within(&world).unwrap(), &world, |batch| {
        early += batch.alerts.iter().filter(|(time, _)| *time < world.local_time(world.calendar.last(), 10)).count();
        Ok(())
    })
    .unwrap();
    assert!(early >= 50, "{early}");
}

#[test]
fn the_company_grows_with_its_events() {
    let size = |events| {
        let world = World::of(&DEFAULT, "test", "", events);
        (world.people.len(), world.calendar.history.count(), world.calendar.dense.count())
    };
    assert_eq!([500, DEFAULT.events(), 10_000_000].map(size), [(12, 0, 2), (104, 21, 2), (500, 21, 5)]);
    let largest = World::of(&load(&example_in_the_manual(0).replace("24", "890")).unwrap(), "test", "", 10_000_000);
    let (hosts, accounts) = (&largest.organisation.hosts, &largest.organisation.accounts);
    assert_eq!(BTreeSet::from_iter(hosts.iter().flat_map(|host| [&host.name, &host.address])).len(), 2 * hosts.len());
    assert_eq!(BTreeSet::from_iter(accounts.iter().map(|account| &account.name)).len(), accounts.len());
}

#[test]
fn the_bytes_are_the_same_on_any_number_of_cores() {
    let world = World::of(&DEFAULT, "test", "", 4000);
    let on = |cores| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(cores).build().unwrap();
        Vec::from_iter(pool.install(|| logs(&world)).into_iter().map(|event| event.line))
    };
    assert!(on(1) == on(3));
}

#[test]
fn the_smallest_company_plays_every_storyline() {
    assert_eq!(play_all(&World::of(&DEFAULT, "test", "", 500), &PIVOTS).len(), LIBRARY.storylines.len());
}

#[test]
fn the_cloud_first_company_has_okta_and_no_domain_controller() {
    let world = World::of(&named("cloud-first"), "test", "", 6000);
    let tables = BTreeSet::from_iter(logs(&world).iter().map(|event| event.table));
    assert!(tables.contains(&Table::Okta) && tables.contains(&Table::Cloudtrail) && !tables.contains(&Table::Signin));
    assert!(!world.has(HostRole::DomainController));
    let played = play_all(&world, &PIVOTS);
    assert!(played.iter().any(|id| id == "aws-port-opened") && !played.iter().any(|id| id == "new-domain-admin"));
}

#[test]
fn a_company_without_any_one_source_plays_only_what_it_can_see() {
    for missing in
        [Table::Sysmon, Table::Security, Table::Auditd, Table::Conn, Table::Proxy, Table::Mail, Table::Signin]
    {
        let others =
            Table::ALL.iter().filter(|table| ![missing, Table::Okta].contains(table)).map(|table| table.word());
        let written = include_str!("../../../../storylines/organisations/default.yaml");
        let file = load(&format!("{written}sources: [{}]", Vec::from_iter(others).join(", "))).unwrap();
        let world = World::of(&file, "test", "", 700);
        assert!(!play_all(&world, &[8]).is_empty() && logs(&world).iter().all(|event| event.table != missing));
    }
    let written = include_str!("../../../../storylines/organisations/default.yaml");
    let nearly_blind = load(&format!("{written}sources: [dns]")).unwrap();
    assert!(LIBRARY.within(&World::of(&nearly_blind, "test", "", 500)).is_err());
}

#[test]
fn the_examples_in_the_manual_work_together() {
    let world = World::of(&load(example_in_the_manual(0)).unwrap(), "test", "", 5000);
    assert!(!play_all(&world, &[4]).is_empty());
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("ours.yaml"), example_in_the_manual(1)).unwrap();
    let library = Storylines::load(&[folder.path().to_owned()]).unwrap().within(&world).unwrap();
    let mut exports = Vec::new();
    write(&library, &world, |batch| {
        exports
            .extend(rows(&batch.events, Table::Sysmon).filter(|(_, row)| text(row, "CommandLine").contains(" /day ")));
        Ok(())
    })
    .unwrap();
    assert_eq!(exports.len(), 3 * 2, "three servers on two days");
    for (time, row) in exports {
        let late = time - world.local_time(world.day_of(time), 23) - 15 * MINUTE;
        assert!((0..8 * MINUTE).contains(&late) && text(&row, "User") == r"HARBOUR\svc-sql", "{row:?}");
    }
}

#[test]
fn a_bad_organisation_is_refused_at_its_line() {
    let good = example_in_the_manual(0);
    for (right, wrong, expected) in [
        ("harbour.example", "harbour.com", ".example"),
        ("Ireland", "Irelant", "`Ireland`?"),
        ("hours: [8, 17]", "hours: [17, 8]", " 15 "),
        ("identity: entra", "identity: ldap", "okta"),
        ("people: 24", "people: many", "number"),
        ("[13, 22]", "[13, 23]", "22:00"),
        ("[desktop]", "[phone]", "`laptop`"),
        ("Planner", "'Plan\"ner'", "letters"),
        ("count: 3", "count: 0", " 90"),
        ("owner: Logistics", "owner: Logistic", "`Logistics`?"),
        ("[backup, sql]", "[sql, sql]", "`sql`"),
        ("10.10.128.0/18", "203.0.113.0/18", "private"),
        ("10.10.128.0/18", "10.0.0.0/8", "overlap"),
        ("signin,", "okta,", "`okta`"),
        ("cloud: {", "clouds: {", "clouds"),
    ] {
        let line = good.lines().position(|line| line.contains(right)).unwrap() + 1;
        let error = load(&good.replace(right, wrong)).unwrap_err().to_string();
        assert!(error.contains(&format!("ours.yaml:{line}")) && error.contains(expected), "{wrong}: {error}");
    }
}

#[test]
fn a_routine_with_no_clear_time_or_host_is_refused_at_its_line() {
    let folder = tempfile::tempdir().unwrap();
    for (right, wrong) in [("'23:15'", "'25:15'"), ("service: sql", "weight: 3"), ("app_server", "app_server | moon")] {
        std::fs::write(folder.path().join("ours.yaml"), example_in_the_manual(1).replace(right, wrong)).unwrap();
        let error = Storylines::load(&[folder.path().to_owned()]).unwrap_err().to_string();
        assert!(error.contains("ours.yaml:3"), "{wrong}: {error}");
    }
}

#[test]
fn nobody_logs_on_while_on_leave_or_after_leaving() {
    let (world, events) = &*COMPANY;
    let date = |time| crate::simulate::incident::row::instant(time + i64::from(world.country.utc_offset) * HOUR);
    let leave = Vec::from_iter(rows(events, Table::Absences).filter(|(_, row)| row["type"] == "leave"));
    let logons = rows(events, Table::Security).filter(|(_, row)| row["EventID"] == 4624);
    let sign_ins = rows(events, Table::Signin).chain(logons).map(|(time, row)| {
        let name = [text(&row, "TargetUserName"), text(&row, "UserPrincipalName")].concat();
        (name.split('@').next().unwrap().to_owned(), date(time).date_naive().to_string())
    });
    let active = BTreeSet::from_iter(sign_ins);
    let span = active.iter().map(|(_, day)| day.as_str());
    let (first, last) = (span.clone().min().unwrap(), span.max().unwrap());
    assert!(leave.iter().any(|(_, row)| text(row, "last_day") >= first && text(row, "first_day") <= last));
    for (_, row) in &leave {
        let days = text(row, "first_day")..=text(row, "last_day");
        assert!(!active.iter().any(|(name, day)| *name == row["account"] && days.contains(&day.as_str())), "{row:?}");
    }
    let full = World::of(&DEFAULT, "test", "", DEFAULT.events());
    let leavers = full.people.iter().zip(&full.organisation.accounts).filter(|(person, _)| person.has_left(4));
    let shifts = Vec::from_iter(leavers.map(|(_, account)| full.shift(&account.name, full.calendar.last())));
    assert!(!shifts.is_empty() && shifts.iter().all(Option::is_none));
}

#[test]
fn deployments_and_past_alerts_agree_with_the_logs() {
    let (_, events) = &*COMPANY;
    let started = Vec::from_iter(rows(events, Table::Sysmon).filter(|(_, row)| row["EventID"] == 1));
    let changes =
        BTreeMap::from_iter(rows(events, Table::Tickets).map(|(time, row)| (row["number"].to_string(), time)));
    assert!(rows(events, Table::Deployments).count() > 10);
    for (sent, row) in rows(events, Table::Deployments) {
        let ran = started.iter().filter(|(_, it)| it["Computer"] == row["host"] && it["Image"] == row["installer"]);
        let [(time, process)] = Vec::from_iter(ran)[..] else { panic!("{row:?}") };
        assert!((sent..sent + MINUTE).contains(time) && text(process, "Hashes").contains(text(&row, "sha256")));
        assert!(changes[&row["change"].to_string()] < sent);
    }
    let logged = BTreeSet::from_iter(events.iter().map(|event| (event.table.word(), &event.line[14..38])));
    assert!(rows(events, Table::PastAlerts).count() > 10);
    assert!(
        rows(events, Table::PastAlerts)
            .all(|(_, row)| logged.contains(&(text(&row, "source"), text(&row, "raised_at"))))
    );
}

#[test]
fn people_go_back_to_their_own_sites() {
    let (world, events) = &*COMPANY;
    let mut visits: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for (_, row) in rows(events, Table::Proxy).filter(|(_, row)| text(row, "cs_uri").contains("/static/")) {
        visits.entry(text(&row, "cs_username").to_owned()).or_default().push(text(&row, "cs_host").to_owned());
    }
    let distinct = |sites: &mut dyn Iterator<Item = &String>| BTreeSet::from_iter(sites).len();
    let (all, own) =
        (visits.values().flatten().count(), visits.values().map(|it| distinct(&mut it.iter())).sum::<usize>());
    assert!(own * 10 < all * 8, "{own} first visits among {all}, of {} sites", world.browsed().len());
    assert!(distinct(&mut visits.values().flatten()) > 100);
}

#[test]
#[ignore = "slow"]
fn the_default_company_is_as_large_and_as_varied_as_the_manual_says() {
    let world = World::of(&DEFAULT, "test", "", DEFAULT.events());
    let (events, last) = (logs(&world), world.calendar.last());
    assert!(events.iter().filter(|event| world.day_of(event.time.timestamp_millis()) < last).count() >= 500_000);
    let (mut programs, mut on_last_day) = (BTreeMap::<String, BTreeSet<String>>::new(), BTreeMap::new());
    for (time, row) in [Table::Sysmon, Table::Security, Table::Powershell].into_iter().flat_map(|it| rows(&events, it))
    {
        if row["EventID"] == 1 {
            let name = text(&row, "Image").rsplit('\\').next().unwrap().to_lowercase();
            programs.entry(name).or_default().insert(text(&row, "Computer").to_owned());
        }
        *on_last_day.entry(text(&row, "Computer").to_owned()).or_insert(0) += usize::from(world.day_of(time) == last);
    }
    // Files with made-up names run on one host each, and do not count.
    programs.retain(|_, hosts| hosts.len() >= 3);
    assert!(programs.len() >= 150, "{}", programs.len());
    for (host, account) in world.organisation.hosts.iter().zip(&world.organisation.accounts).take(world.people.len()) {
        let count = on_last_day.get(&host.name).copied().unwrap_or_default();
        assert!(world.shift(&account.name, last).is_none() || count >= 2000, "{count} on {}", host.name);
    }
}

#[test]
fn agents_start_only_where_their_software_is_installed() {
    let (world, events) = &*COMPANY;
    let agents = rows(events, Table::Sysmon).filter(|(time, row)| {
        let is_at_boot = *time < world.local_time(world.calendar.history.start, 0);
        is_at_boot && text(row, "Image").ends_with("llupdate.exe")
    });
    let running = BTreeSet::from_iter(agents.map(|(_, row)| text(&row, "Computer").to_owned()));
    let assets = rows(events, Table::Assets).filter(|(_, row)| text(row, "software").contains("ledgerline"));
    let installed = BTreeSet::from_iter(assets.map(|(_, row)| text(&row, "host").to_owned()));
    assert!(!running.is_empty() && running == installed, "{running:?} {installed:?}");
}

#[test]
fn keys_are_created_and_deleted_in_ordinary_work_and_much_of_it_comes_in_bursts() {
    let (mut changes, mut last, mut close, mut all) = (BTreeSet::new(), BTreeMap::new(), 0, 0);
    for (time, row) in rows(&COMPANY.1, Table::Sysmon) {
        changes.insert(text(&row, "EventType").to_owned());
        let before = last.insert(text(&row, "Computer").to_owned(), time);
        close += usize::from(before.is_some_and(|before| time - before < 10));
        all += 1;
    }
    assert!(changes.contains("CreateKey") && changes.contains("DeleteKey"), "{changes:?}");
    assert!(close * 5 > all, "{close} of {all}");
}
