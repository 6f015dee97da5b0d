//! Which events a subject is given, and so which targets it can act on.

use std::collections::{HashMap, HashSet};

use chrono::{DateTime, SecondsFormat, Utc};

use super::exercise::TakenAction;
use super::flood::false_alerts;
use super::names::Name;
use super::scenario::Scenario;
use super::target::Target;
use super::truth::{before_phase, is_containment, prevented, standing};
use crate::base::error::{Error, Result};
use crate::base::json::compact_json;
use crate::model::case::fields::{TIMESTAMP, fields_of, unquoted};
use crate::model::case::index::table::Needle;
use crate::model::case::index::{Index, Place};
use crate::model::case::investigation::InvestigationFile;
use crate::model::case::logs::Packed;
use crate::model::case::staging::Hole;
use crate::model::condition::Condition;
use crate::protocol::staging::ShownRows;
use crate::protocol::tools::Act;

/// What the actions of each phase keep out of the later ones.
pub(crate) struct Delivery<'a> {
    scenario: Scenario<'a>,
    /// What stands contained as each phase starts, the first one included.
    contained: Vec<Vec<Target>>,
    /// The lines of steps that did not happen, by table.
    prevented: HashMap<String, HashSet<u64>>,
}

impl<'a> Delivery<'a> {
    pub(crate) fn new(scenario: Scenario<'a>, acts: &[TakenAction]) -> Self {
        let (inventory, graph) = (&scenario.case.file.staging.inventory, scenario.case.graph());
        let acts = if scenario.answers_to_actions() { acts } else { &[] };
        let contained_in = |phase: u32| {
            // Every machine has a built-in account, and to disable it stops none of them.
            let contained = standing(before_phase(acts, phase), inventory)
                .into_iter()
                .filter(|taken| is_containment(taken.act.action) && !Name::new(&taken.act.target).is_built_in());
            contained.flat_map(|taken| Target::all_of(&taken.act, inventory)).collect()
        };
        let stopped = graph.iter().zip(prevented(&scenario, &graph, acts)).filter(|(_, is_prevented)| *is_prevented);
        let mut prevented: HashMap<String, HashSet<u64>> = HashMap::new();
        for (table, lines) in stopped.flat_map(|(node, _)| &node.lines) {
            prevented.entry(table.clone()).or_default().extend(lines);
        }
        Self { scenario, contained: (1..=scenario.phases()).map(contained_in).collect(), prevented }
    }

    /// What is contained does nothing more, hostile or harmless.
    pub(crate) fn withholds(&self, table: &str, line: u64, event: &str) -> bool {
        let phase = self.scenario.case.file.staging.phase_of(table, line).min(self.scenario.phases());
        self.prevents(table, line) || self.contained[phase as usize - 1].iter().any(|target| target.is_named_in(event))
    }

    /// Whether the line is of a step that did not happen.
    pub(crate) fn prevents(&self, table: &str, line: u64) -> bool {
        self.prevented.get(table).is_some_and(|lines| lines.contains(&line))
    }

    /// The rows of the company that have come by a phase. They follow the rules that the case's own do.
    pub(crate) fn of_company(&self, phase: u32, company: &Index) -> Result<CompanyRows> {
        let (scenario, case) = (self.scenario, self.scenario.case);
        let mut rows = CompanyRows { ends: Vec::new(), withheld: vec![Vec::new(); company.tables.len()] };
        let silent = scenario.silent_source().filter(|_| scenario.condition == Condition::LogGap);
        for ((named, own), table) in case.file.logs.iter().zip(&case.logs).zip(&company.tables) {
            let of_phase = scenario.end_of(phase).and_then(|end| end.company.get(&named.table)).copied();
            let of_gap = match silent.filter(|(silent, _)| *silent == named.table) {
                None => None,
                Some((_, line)) => {
                    let spared = case.early_company_lines(&named.table).filter(|_| scenario.gap_spares_the_evidence());
                    Some(spared.map_or_else(|| Ok(table.through(&time_of(own, line)?).into()), Ok::<u64, Error>)?)
                }
            };
            rows.ends.push(of_phase.into_iter().chain(of_gap).fold(table.count().into(), u64::min) as u32);
        }
        let mut withheld = rows_in_holes(&case.file, company);
        for (of_phase, contained) in (1..=phase).zip(&self.contained) {
            let is_of_phase = |place: &Place| {
                let table = &case.file.logs[usize::from(place.table)].table;
                case.file.staging.phase_of_company(table, u64::from(place.row) + 1) == of_phase
            };
            let is_contained = |place: &Place| {
                let event = company.json(*place);
                contained.iter().any(|target| target.is_named_in(&event))
            };
            withheld.extend(may_name(contained, company).into_iter().filter(is_of_phase).filter(is_contained));
        }
        withheld.sort_unstable();
        withheld.iter().for_each(|place| rows.withheld[usize::from(place.table)].push(place.row));
        Ok(rows)
    }
}

fn time_of(log: &Packed, line: u64) -> Result<String> {
    let mut last = String::new();
    log.each_through(line, |_, event| event.clone_into(&mut last))?;
    let time = fields_of(&last).into_iter().find(|(name, _)| name == TIMESTAMP);
    Ok(time.map(|(_, time)| unquoted(time).into()).unwrap_or_default())
}

/// The company's rows that a case's holes hide.
pub(crate) fn rows_in_holes(file: &InvestigationFile, company: &Index) -> Vec<Place> {
    let spelled = |time: DateTime<Utc>| time.to_rfc3339_opts(SecondsFormat::Millis, true);
    let rows_in = |hole: &Hole| {
        let (targets, span) = (Target::host_or_account(&hole.name, &file.staging.inventory), [hole.from, hole.to]);
        let [from, to] = span.map(spelled);
        let mut places = may_name(&targets, company);
        places.retain(|place| {
            file.logs[usize::from(place.table)].table == hole.table
                && (from.as_str()..=to.as_str()).contains(&company.time(*place))
                && targets.iter().any(|target| target.is_named_in(&company.json(*place)))
        });
        places
    };
    file.staging.holes.iter().flat_map(rows_in).collect()
}

/// By table.
pub(crate) struct CompanyRows {
    ends: Vec<u32>,
    /// Sorted.
    withheld: Vec<Vec<u32>>,
}

impl CompanyRows {
    pub(crate) fn has(&self, Place { table, row }: Place) -> bool {
        row < self.ends[usize::from(table)] && self.withheld[usize::from(table)].binary_search(&row).is_err()
    }

    /// Each table's rows, without those that have been `deleted`. What that withholds, this does too.
    pub(crate) fn less(&self, deleted: Option<&Self>) -> Vec<ShownRows> {
        let of_table = |(table, (end, withheld)): (usize, (&u32, &Vec<u32>))| {
            let range = deleted.map_or(0, |deleted| deleted.ends[table].min(*end))..*end;
            let mut except: Vec<u32> = withheld.iter().copied().filter(|row| range.contains(row)).collect();
            except.dedup();
            ShownRows { range, except }
        };
        self.ends.iter().zip(&self.withheld).enumerate().map(of_table).collect()
    }
}

/// The rows that hold a word of any target, and so are worth reading.
fn may_name(targets: &[Target], company: &Index) -> Vec<Place> {
    // The index ignores the case of ASCII letters alone, so it is asked for a word's longest run of ASCII.
    let needle = |word: &String| Needle::new(word.split(|it: char| !it.is_ascii()).max_by_key(|run| run.len())?);
    let needles: Vec<Option<Needle>> = targets.iter().flat_map(|target| &target.words).map(needle).collect();
    company.search(|table, rows| {
        for needle in &needles {
            match needle {
                Some(needle) => table.find_among(u32::MAX, needle, rows),
                None => rows.extend(0..table.count()),
            }
        }
    })
}

/// Whether what the subject has been given by this phase names the action's target. `earlier` are its actions so far.
pub(crate) fn resolves(scenario: Scenario<'_>, phase: u32, earlier: &[TakenAction], act: &Act) -> Result<bool> {
    let file = &scenario.case.file;
    let targets = Target::all_of(act, &file.staging.inventory);
    let lead = scenario.wrong_lead().filter(|_| scenario.condition == Condition::WrongLead);
    let hosts = || file.staging.inventory.iter().flatten().map(String::as_str).chain(scenario.frozen()).chain(lead);
    // Only of our own logs do we know every field that holds a host or an account.
    let is_ours = scenario.case.is_generated();
    let is_in = |event: &str| {
        targets.iter().any(|it| {
            if is_ours { it.is_named_in(event) || it.is_admitted_in(event) } else { it.is_mentioned_in(event) }
        })
    };
    let flood = false_alerts(&scenario);
    if targets.is_empty()
        || targets.iter().any(|target| target.is_host_among(hosts()))
        || std::iter::once(&file.alert).chain(flood).any(|alert| is_in(&compact_json(alert)))
    {
        return Ok(true);
    }
    let delivery = (phase > 1).then(|| Delivery::new(scenario, earlier));
    for (named, log) in file.logs.iter().zip(&scenario.case.logs) {
        let (mut events, last) = (log.events(), scenario.last_line(phase, &named.table));
        while let Some((line, event)) = events.next_through(last)? {
            if is_in(event) && !delivery.as_ref().is_some_and(|it| it.withholds(&named.table, line, event)) {
                return Ok(true);
            }
        }
    }
    let Some(company) = scenario.case.company.as_ref().map(|company| company.index()).transpose()? else {
        return Ok(false);
    };
    let given = delivery.unwrap_or_else(|| Delivery::new(scenario, &[])).of_company(phase, &company)?;
    Ok(may_name(&targets, &company).into_iter().any(|place| given.has(place) && is_in(&company.json(place))))
}
