//! A case with some or all of its company's rows in logs of its own, for whoever cannot search the company.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use chrono::DateTime;
use indexmap::{IndexMap, IndexSet};

use crate::base::error::Result;
use crate::base::rng::SeededRng;
use crate::model::case::checked::Investigation;
use crate::model::case::index::table::Needle;
use crate::model::case::index::{Index, Place};
use crate::model::case::investigation::InvestigationFile;
use crate::model::case::logs::Packer;
use crate::model::case::roles::Gists;
use crate::protocol::canonical::NameKind;
use crate::protocol::investigation::Alert;
use crate::rules::play::delivery::rows_in_holes;

/// An excerpt has this many events, or more if the case's own would leave less than `LEAST_ROOM` for the company's.
pub(crate) const EXCERPT_EVENTS: usize = 700;
const LEAST_ROOM: usize = 300;
/// Rows of the alert's table from the end of the logs, by whose absence a gap shows.
const LAST_ROWS: u32 = 12;
/// A field with more values than this holds times or ids, and not names.
const MOST_NAMES: u32 = 20_000;

/// The case with every row of its company.
pub(crate) fn merged(case: Investigation) -> Result<Investigation> {
    with_rows(case, |_, _, company| company.order.clone())
}

/// The case with the company's rows that touch it, and a sample of the rest. The key has no say in which, or how many.
pub(crate) fn excerpt(case: Investigation) -> Result<Investigation> {
    with_rows(case, |file, own, company| {
        let room = EXCERPT_EVENTS.max((own.order.len() + LEAST_ROOM).next_multiple_of(100)) - own.order.len();
        // Rows in a hole are left out in the end, so they take no room.
        let mut chosen: IndexSet<Place> = rows_in_holes(file, company).into_iter().collect();
        let room = room + chosen.len();
        fill(&mut chosen, room, staged(file, company));
        let third = (room - chosen.len()) / 3;
        let (alerted, others) = entities(&file.alert, own);
        for entities in [alerted, others] {
            let size = chosen.len() + third;
            fill(&mut chosen, size, touching(&entities, company).into_iter());
        }
        let mut rng = SeededRng::new(&["excerpt", &file.id]);
        if company.order.len() <= 2 * room {
            fill(&mut chosen, room, rng.sample(company.order.iter().copied(), usize::MAX).into_iter());
        } else {
            fill(&mut chosen, room, std::iter::repeat_with(|| *rng.pick(&company.order)));
        }
        chosen.into_iter().collect()
    })
}

fn fill(chosen: &mut IndexSet<Place>, size: usize, mut places: impl Iterator<Item = Place>) {
    while let Some(place) = places.next().filter(|_| chosen.len() < size) {
        chosen.insert(place);
    }
}

fn text<'a>(alert: &'a Alert, field: &str) -> Option<&'a str> {
    alert.get(field)?.as_str()
}

/// The rows that conditions need: the last of the alert's table, and one at the time of each false alert.
fn staged<'a>(file: &'a InvestigationFile, company: &'a Index) -> impl Iterator<Item = Place> + 'a {
    let table_of = move |alert: &Alert| {
        let table = file.logs.iter().position(|log| Some(log.table.as_str()) == text(alert, "table"))?;
        Some((table as u8, &company.tables[table]))
    };
    let last = table_of(&file.alert).into_iter().flat_map(|(table, rows)| {
        (rows.count().saturating_sub(LAST_ROWS)..rows.count()).map(move |row| Place { table, row })
    });
    let alerted = file.staging.false_alerts.iter().filter_map(move |alert| {
        let ((table, rows), time) = (table_of(alert)?, text(alert, "timestamp")?);
        let at_that_time = (0..rows.through(time)).rev().take_while(|row| rows.time(*row) == time);
        let names_it = |row: &u32| text(alert, "host").is_some_and(|host| rows.text(*row).contains(host));
        at_that_time.max_by_key(names_it).map(|row| Place { table, row })
    });
    last.chain(alerted)
}

/// Names of hosts and accounts, each with the time at which the case first shows it.
type Entities = IndexMap<String, i64>;

fn milliseconds(time: &str) -> i64 {
    DateTime::parse_from_rfc3339(time).map_or(0, |time| time.timestamp_millis())
}

/// Those of the alert, and those of all the case's own events, whatever their part in it.
fn entities(alert: &Alert, own: &Index) -> (Entities, Entities) {
    let raised = milliseconds(text(alert, "timestamp").unwrap_or_default());
    let alerted =
        ["host", "account"].iter().filter_map(|field| Some((text(alert, field)?.to_owned(), raised))).collect();
    let (mut others, mut reader) = (Entities::new(), Gists::default());
    for place in &own.order {
        let gist = reader.of(&own.json(*place));
        for name in gist.host.into_iter().chain(gist.account.map(|name| NameKind::Account.spell(&name))) {
            others.entry(name).or_insert_with(|| milliseconds(own.time(*place)));
        }
    }
    (alerted, others)
}

/// The rows that name the entities. First comes each one's nearest in time of each table, then the next nearest.
fn touching(entities: &Entities, company: &Index) -> Vec<Place> {
    let mut ranked = Vec::new();
    for (needle, time) in entities.iter().filter_map(|(name, time)| Some((Needle::new(name)?, *time))) {
        let found = company.search(|table, rows| table.find_among(MOST_NAMES, &needle, rows));
        for rows in found.chunk_by(|one, other| one.table == other.table) {
            let middle = rows.partition_point(|place| milliseconds(company.time(*place)) < time);
            let near = (middle.saturating_sub(LEAST_ROOM)..rows.len().min(middle + LEAST_ROOM))
                .map(|at| (at.abs_diff(middle), company.rank(rows[at]).1, rows[at]));
            ranked.extend(near);
        }
    }
    ranked.sort_unstable();
    ranked.into_iter().map(|(.., place)| place).collect()
}

/// Merges the rows that `choose` gives into the case's logs, and points the key at the lines that its events then have.
fn with_rows(
    case: Investigation,
    choose: impl FnOnce(&InvestigationFile, &Index, &Index) -> Vec<Place>,
) -> Result<Investigation> {
    let Some(company) = case.company.as_ref().map(|company| company.index()).transpose()? else { return Ok(case) };
    let own = Index::new(&case.file.logs, &case.logs)?;
    let mut chosen: BTreeSet<Place> = choose(&case.file, &own, &company).into_iter().collect();
    rows_in_holes(&case.file, &company).iter().for_each(|place| _ = chosen.remove(place));
    let mut rows: Vec<(&Index, Place, bool)> = own
        .order
        .iter()
        .map(|place| (&own, *place, true))
        .chain(chosen.into_iter().map(|place| (&*company, place, false)))
        .collect();
    rows.sort_by_key(|(index, place, _)| index.rank(*place));

    let mut packers: Vec<Packer> = case.logs.iter().map(|_| Packer::default()).collect();
    let staging = &case.file.staging;
    let empty: BTreeMap<String, u64> = case.file.logs.iter().map(|log| (log.table.clone(), 0)).collect();
    let mut ends = vec![empty; staging.phase_ends().count()];
    let mut moved = HashMap::new();
    for (index, place, is_own) in rows {
        let (table, old) = (&case.file.logs[usize::from(place.table)].table, u64::from(place.row) + 1);
        let line = packers[usize::from(place.table)].add(index.json(place));
        moved.extend(is_own.then_some(((table.as_str(), old), line)));
        let phase = if is_own { staging.phase_of(table, old) } else { staging.phase_of_company(table, old) };
        ends.iter_mut().skip(phase as usize - 1).for_each(|end| _ = end.insert(table.clone(), line));
    }
    let mut file = InvestigationFile { company: Vec::new(), ..case.file.clone() };
    file.key.follow(|table, line| moved[&(table, line)]);
    for (end, lines) in file.staging.phase_ends_mut().zip(ends) {
        (end.lines, end.company) = (lines, BTreeMap::new());
    }
    Ok(Investigation::new(file, packers.into_iter().map(Packer::finish).collect()))
}
