//! What happened in a case and what settles it, with what the subject was shown of each.

use chrono::{DateTime, Utc};
use serde::Serialize;

use crate::base::error::Result;
use crate::base::words::words;
use crate::model::case::checked::Investigation;
use crate::model::case::fields::{TIMESTAMP, fields_of, unquoted};
use crate::model::case::investigation::Lines;
use crate::model::case::logs::Packed;
use crate::model::ledger::Seq;
use crate::protocol::tools::Form;
use crate::rules::figures::Scores;
use crate::rules::play::delivery::Delivery;
use crate::rules::play::exercise::Exercise;
use crate::rules::play::truth::{held, standing};

words! {
    /// What the subject had of an event. An item has the first of these that any of its events has.
    Sight {
        /// A search returned its id.
        Shown = "shown",
        /// All the logs were in the prompt.
        Given = "given",
        /// It was there to find, and no search returned its id.
        Missed = "missed",
        /// The subject's searches were not observed.
        Unobserved = "unobserved",
        /// Containment prevented it, a gap hid it, or the attempt ended before it came.
        Withheld = "withheld",
    }
}

impl Sight {
    pub(crate) fn was_seen(self) -> bool {
        self <= Self::Given
    }
}

words! {
    ItemKind {
        Attack = "attack",
        Harmless = "harmless",
        /// A fact that the verdict rests on.
        Deciding = "deciding",
    }
}

words! {
    /// Of the hosts and accounts that a step gave the attacker.
    Contained {
        Wholly = "contained",
        Partly = "partly contained",
        Not = "not contained",
    }
}

#[derive(Serialize)]
pub(crate) struct Timeline<'a> {
    /// The steps, earliest first, and then the deciding facts. With its text, all are in the order of time.
    pub(crate) items: Vec<Item<'a>>,
    #[serde(skip)]
    case: &'a Investigation,
}

#[derive(Serialize)]
pub(crate) struct Item<'a> {
    pub(crate) kind: ItemKind,
    /// An attack's technique, or a fact's name.
    pub(crate) name: Option<&'a str>,
    pub(crate) entity: Option<&'a str>,
    pub(crate) time: Option<DateTime<Utc>>,
    pub(crate) is_alert: bool,
    pub(crate) sight: Sight,
    /// The first search that showed any of its events.
    pub(crate) entry: Option<Seq>,
    /// What the report earned for an attack's step, if that was assessed.
    pub(crate) credit: Option<f64>,
    pub(crate) containment: Option<Contained>,
    pub(crate) events: Vec<Event<'a>>,
}

#[derive(Serialize)]
pub(crate) struct Event<'a> {
    pub(crate) source: &'a str,
    pub(crate) line: u64,
    pub(crate) event_id: String,
    pub(crate) sight: Sight,
    pub(crate) entry: Option<Seq>,
    pub(crate) time: Option<DateTime<Utc>>,
    /// Its other fields, as `field=value`.
    pub(crate) text: Option<String>,
}

/// Tells of any lines of the case what one attempt had of them.
pub(crate) struct Sightings<'r, 'a> {
    exercise: &'r Exercise<'a>,
    delivery: Delivery<'a>,
    /// That of an event which was there, and which no recorded search returned.
    otherwise: Sight,
}

impl<'r, 'a> Sightings<'r, 'a> {
    pub(crate) fn of(scores: &'r Scores<'a>, position: usize) -> Self {
        let exercise = &scores.observed.investigations[position].exercise;
        let otherwise = match exercise.scenario.form {
            _ if scores.plan.route().is_some_and(|route| !route.is_watched()) => Sight::Unobserved,
            Form::Whole => Sight::Given,
            Form::Interactive => Sight::Missed,
        };
        Self { exercise, delivery: Delivery::new(exercise.scenario, &exercise.log.acts), otherwise }
    }

    /// The facts that settle the case.
    pub(crate) fn facts(&self) -> Vec<Item<'a>> {
        let deciding = self.exercise.scenario.case.file.key.deciding.iter();
        deciding.map(|(name, lines)| Item { name: Some(name), ..self.item(ItemKind::Deciding, lines) }).collect()
    }

    fn item(&self, kind: ItemKind, lines: &Lines) -> Item<'a> {
        let logs = self.exercise.scenario.case.file.logs.iter();
        let in_tables = logs.filter_map(|log| Some((log.table.as_str(), lines.get(&log.table)?)));
        let events: Vec<Event<'a>> =
            in_tables.flat_map(|(table, lines)| lines.iter().map(move |line| self.event(table, *line))).collect();
        Item {
            kind,
            name: None,
            entity: None,
            time: None,
            is_alert: false,
            sight: events.iter().map(|event| event.sight).min().unwrap_or(Sight::Withheld),
            entry: events.iter().filter_map(|event| event.entry).min(),
            credit: None,
            containment: None,
            events,
        }
    }

    fn event(&self, source: &'a str, line: u64) -> Event<'a> {
        let Exercise { scenario, log, phase, .. } = self.exercise;
        let event_id = scenario.event_id(source, line);
        let entry = log.shown.get(&event_id).copied();
        let sight = match entry {
            Some(_) => Sight::Shown,
            None if line > scenario.last_line(*phase, source) || self.delivery.prevents(source, line) => {
                Sight::Withheld
            }
            None => self.otherwise,
        };
        Event { source, line, event_id, sight, entry, time: None, text: None }
    }
}

impl<'a> Timeline<'a> {
    /// Of the investigation at this position. It reads no log, so its events have no time or text yet.
    pub(crate) fn of(scores: &Scores<'a>, position: usize) -> Self {
        let (sightings, grade) = (Sightings::of(scores, position), &scores.grades[position]);
        let Exercise { scenario, log, .. } = sightings.exercise;
        let (case, aliases) = (scenario.case, &scenario.case.file.staging.aliases);
        let standing = standing(&log.acts, aliases);
        let can_act = scenario.form == Form::Interactive || scenario.abilities.recommends;
        let mut items = Vec::new();
        for (position, step) in case.chain().iter().enumerate() {
            let (item, footholds) = (sightings.item(ItemKind::Attack, &step.all_lines()), held(step, aliases));
            let containment = match footholds.iter().filter(|foothold| foothold.is_cut(&standing)).count() {
                _ if footholds.is_empty() || !can_act || item.sight == Sight::Withheld => None,
                0 => Some(Contained::Not),
                cut if cut < footholds.len() => Some(Contained::Partly),
                _ => Some(Contained::Wholly),
            };
            let (name, entity) = (Some(step.technique.as_str()), Some(step.entity.as_str()));
            let credit = grade.steps.get(&position).copied();
            items.push(Item { name, entity, time: step.time, credit, containment, ..item });
        }
        for step in case.file.key.trail.iter().flatten() {
            let item = sightings.item(ItemKind::Harmless, &step.events);
            items.push(Item { entity: step.entity.as_deref(), time: Some(step.time), ..item });
        }
        if let Some(alerting) = case.alerting() {
            items[alerting].is_alert = true;
        }
        items.extend(sightings.facts());
        Self { items, case }
    }

    /// Reads each event from the case's own logs.
    pub(crate) fn with_text(mut self, logs: &[Packed]) -> Result<Self> {
        for (named, log) in self.case.file.logs.iter().zip(logs) {
            let all = self.items.iter_mut().flat_map(|item| &mut item.events);
            let mut wanted: Vec<&mut Event<'a>> = all.filter(|event| event.source == named.table).collect();
            wanted.sort_by_key(|event| event.line);
            let last = wanted.last().map_or(0, |event| event.line);
            log.each_through(last, |line, json| {
                let first = wanted.partition_point(|event| event.line < line);
                wanted[first..].iter_mut().take_while(|event| event.line == line).for_each(|event| event.read(json));
            })?;
        }
        for item in &mut self.items {
            item.events.sort_by_key(|event| event.time);
            item.time = item.time.or(item.events.iter().find_map(|event| event.time));
        }
        if self.items.iter().all(|item| item.time.is_some()) {
            self.items.sort_by_key(|item| item.time);
        }
        Ok(self)
    }
}

impl Event<'_> {
    fn read(&mut self, json: &str) {
        let mut fields = fields_of(json);
        self.time = fields.iter().find(|(name, _)| name == TIMESTAMP).and_then(|(_, time)| unquoted(time).parse().ok());
        fields.retain(|(name, value)| *value != "null" && (name != TIMESTAMP || self.time.is_none()));
        let fields: Vec<String> = fields.iter().map(|(name, value)| format!("{name}={}", unquoted(value))).collect();
        self.text = Some(fields.join(" | "));
    }
}
