//! Which events a subject is given, and so which targets it can act on.

use std::collections::{HashMap, HashSet};

use super::exercise::TakenAction;
use super::names::Name;
use super::scenario::Scenario;
use super::target::Target;
use super::truth::{Truth, is_containment, of_first_phase, standing};
use crate::base::error::Result;
use crate::base::json::compact_json;
use crate::model::case::Labeller;
use crate::model::case::fields::{TIMESTAMP, fields_of, unquoted};
use crate::model::case::index::table::Needle;
use crate::model::case::index::{Index, Place};
use crate::model::condition::Condition;
use crate::protocol::tools::Act;

/// What the actions of the first phase keep out of the second.
pub(crate) struct Delivery<'a> {
    scenario: Scenario<'a>,
    contained: Vec<Target>,
    /// The lines of steps that did not happen, by table.
    prevented: HashMap<String, HashSet<u64>>,
}

impl<'a> Delivery<'a> {
    pub(crate) fn new(scenario: Scenario<'a>, acts: &[TakenAction]) -> Self {
        let inventory = &scenario.case.file.staging.inventory;
        let in_time = if scenario.answers_to_actions() { of_first_phase(acts) } else { &[] };
        // Every machine has a built-in account, and to disable it stops none of them.
        let contained = standing(in_time, inventory)
            .into_iter()
            .filter(|taken| is_containment(taken.act.action) && !Name::new(&taken.act.target).is_built_in());
        let mut prevented: HashMap<String, HashSet<u64>> = HashMap::new();
        for (table, lines) in Truth::new(&scenario, in_time).prevented.iter().flat_map(|step| step.all_lines()) {
            prevented.entry(table).or_default().extend(lines);
        }
        let contained = contained.flat_map(|taken| Target::all_of(&taken.act, inventory)).collect();
        Self { scenario, contained, prevented }
    }

    /// What is contained does nothing more, hostile or harmless.
    pub(crate) fn withholds(&self, table: &str, line: u64, event: &str) -> bool {
        self.scenario.case.is_late(table, line)
            && (self.prevented.get(table).is_some_and(|lines| lines.contains(&line))
                || self.contained.iter().any(|target| target.is_named_in(event)))
    }

    /// The rows of the company that have come by a phase. They follow the rules that the case's own do.
    pub(crate) fn of_company(&self, phase: u32, company: &Index) -> Result<CompanyRows> {
        let (scenario, case) = (self.scenario, self.scenario.case);
        let mut rows = CompanyRows { ends: Vec::new(), withheld: vec![Vec::new(); company.tables.len()] };
        let silent = scenario.silent_source().filter(|_| scenario.condition == Condition::LogGap);
        let mut early = Vec::new();
        for ((named, own), table) in case.file.logs.iter().zip(&case.logs).zip(&company.tables) {
            let count = u64::from(table.count());
            let by_first_phase = case.early_company_lines(&named.table).unwrap_or(count).min(count) as u32;
            let mut end = if phase < scenario.phases() { by_first_phase } else { table.count() };
            if let Some((_, line)) = silent.filter(|(silent, _)| *silent == named.table) {
                let mut last = String::new();
                own.each_through(line, |_, event| event.clone_into(&mut last))?;
                let time = fields_of(&last).into_iter().find(|(name, _)| name == TIMESTAMP).map(|(_, it)| unquoted(it));
                end = end.min(table.through(&time.unwrap_or_default()));
            }
            early.push(by_first_phase);
            rows.ends.push(end);
        }
        for place in may_name(&self.contained, company) {
            let table = usize::from(place.table);
            let is_late = (early[table]..rows.ends[table]).contains(&place.row);
            if is_late
                .then(|| company.json(place))
                .is_some_and(|it| self.contained.iter().any(|target| target.is_named_in(&it)))
            {
                rows.withheld[table].push(place.row);
            }
        }
        Ok(rows)
    }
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
    let is_ours = file.source.as_ref().is_some_and(|source| source.labelled_by == Some(Labeller::Generator));
    let is_in = |event: &str| {
        targets.iter().any(|it| {
            if is_ours { it.is_named_in(event) || it.is_admitted_in(event) } else { it.is_mentioned_in(event) }
        })
    };
    let flood = file.staging.false_alerts.iter().filter(|_| scenario.condition == Condition::AlertFlood);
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
