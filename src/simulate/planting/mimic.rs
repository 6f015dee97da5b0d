//! Writes a generated event as the user's own source would have: in the fields of a real event of the same kind.

use std::collections::{BTreeMap, HashMap};

use chrono::{NaiveDateTime, TimeDelta};
use regex::Captures;

use super::time_of;
use crate::base::dates::ticks_a_second;
use crate::base::error::Result;
use crate::base::rng::SeededRng;
use crate::base::text::{pattern, squash};
use crate::model::case::fields::{TIMESTAMP, event_of, fields_of, quoted, unquoted};
use crate::model::case::logs::Packed;
use crate::model::case::roles::{Gists, Role};

/// Events of a table that are looked at, spread over all of it.
const SAMPLE: u64 = 5000;
const MODELS_OF_A_KIND: usize = 12;
const MOST_KINDS: usize = 300;
/// A shorter value would be found inside others by chance.
const SHORTEST_VALUE: usize = 4;

struct Field {
    name: String,
    role: Role,
    /// Fields of the same sense have the same key.
    key: String,
    value: String,
}

/// How one of the user's tables is written.
#[derive(Default)]
pub(super) struct Style {
    /// Real events, by their kind.
    models: BTreeMap<Option<String>, Vec<Vec<Field>>>,
    /// The user's name for each key, and whether its values are objects.
    columns: HashMap<String, (String, bool)>,
    /// How many of the models have each key.
    counts: HashMap<String, usize>,
}

fn key_of(name: &str) -> String {
    match squash(name).as_str() {
        "computername" | "hostname" | "devicename" | "machinename" => "computer",
        "eventcode" => "eventid",
        "processcommandline" => "commandline",
        "clientip" | "srcip" | "sourceip" | "sourceaddress" | "cip" => "sourceip",
        "useragent" | "csuseragent" => "useragent",
        other => other,
    }
    .to_owned()
}

fn parsed(event: &str, roles: &mut Gists) -> Vec<Field> {
    let field = |(name, value): (String, &str)| Field {
        role: roles.role(&name),
        key: key_of(&name),
        name,
        value: value.to_owned(),
    };
    fields_of(event).into_iter().map(field).collect()
}

impl Style {
    /// `sampled` gets each event that is looked at.
    pub(super) fn of(log: &Packed, mut sampled: impl FnMut(&str)) -> Result<Self> {
        let (mut style, mut reader) = (Self::default(), Gists::default());
        log.each(|line, event| {
            if (line - 1) % log.lines.div_ceil(SAMPLE) == 0 {
                sampled(event);
                style.learn(event, &mut reader);
            }
        })?;
        Ok(style)
    }

    fn learn(&mut self, event: &str, reader: &mut Gists) {
        let kind = reader.of(event).kind;
        if self.models.get(&kind).map_or(self.models.len() == MOST_KINDS, |models| models.len() == MODELS_OF_A_KIND) {
            return;
        }
        let model = parsed(event, reader);
        for field in &model {
            self.columns.entry(field.key.clone()).or_insert_with(|| (field.name.clone(), field.value.starts_with('{')));
            *self.counts.entry(field.key.clone()).or_default() += 1;
        }
        self.models.entry(kind).or_default().push(model);
    }

    /// The object that a flat field such as `userIdentity_arn` belongs in here, and its name within that.
    fn nest<'f>(&self, field: &'f str) -> Option<(&'f str, &'f str)> {
        field
            .split_once('_')
            .filter(|(outer, _)| self.columns.get(&key_of(outer)).is_some_and(|(_, is_object)| *is_object))
    }

    /// The name that a generated field has here, unless it has none of its own.
    pub(super) fn column_for(&self, field: &str) -> Option<String> {
        let name = self.columns.get(&key_of(field)).map_or(field, |(name, _)| name);
        self.nest(field).is_none().then(|| name.to_owned())
    }

    pub(super) fn mimic(&self, event: &str, rng: &mut SeededRng) -> String {
        let mut reader = Gists::default();
        let (gist, own) = (reader.of(event), self.nested(parsed(event, &mut reader)));
        let same_kind = self.models.get(&gist.kind);
        let Some(models) = same_kind.or_else(|| self.models.values().next()) else { return event.to_owned() };
        // An event of another kind lends only the fields that all have.
        let all = self.models.values().map(Vec::len).sum::<usize>();
        let model: Vec<&Field> =
            rng.pick(models).iter().filter(|field| same_kind.is_some() || self.counts[&field.key] >= all).collect();
        let counterpart = |field: &Field| own.iter().find(|own| own.key == field.key);
        let mut changes: Vec<(String, &str)> = model
            .iter()
            .filter(|field| !matches!(field.role, Role::Time(_)))
            .filter_map(|field| Some((bare(&field.value).to_ascii_lowercase(), bare(&counterpart(field)?.value))))
            .filter(|(old, _)| old.len() >= SHORTEST_VALUE)
            .collect();
        changes.sort_by_key(|(old, _)| std::cmp::Reverse(old.len()));
        let then = model
            .iter()
            .find(|field| field.name == TIMESTAMP)
            .and_then(|field| time_of(&event_of(&[(field.name.clone(), &field.value)])));
        let later = time_of(event).zip(then).map_or(0, |(now, then)| now - then);
        let value = |field: &Field| match (counterpart(field), field.role) {
            (Some(own), Role::Host(_)) if !own.value.contains('.') => {
                let domain = pattern!(r#"^"[A-Za-z][^.]*((?:\.[A-Za-z0-9-]+){2,})"$"#).captures(&field.value);
                format!("\"{}{}\"", bare(&own.value), domain.as_ref().map_or("", |found| &found[1]))
            }
            (Some(own), _) => typed_like(&field.value, &own.value),
            // A real account in an attack's row would be an innocent to accuse.
            (None, Role::Account(_))
                if !pattern!(r#"(?i)system"$|service"$|^"(?:S-1-5-\d+|-?)"$"#).is_match(&field.value) =>
            {
                quoted(gist.account.as_deref().unwrap_or("-"))
            }
            (None, Role::Time(_))
                if field.value.parse::<f64>().is_ok_and(|count| ticks_a_second(count) == Some(1.0)) =>
            {
                format!("{:.6}", field.value.parse::<f64>().unwrap_or_default() + later as f64 / 1e3)
            }
            (None, _) => retold(&field.value, &changes, later),
        };
        let mut fields: Vec<(String, String)> = model.iter().map(|field| (field.name.clone(), value(field))).collect();
        // The chain needs these, so they stay even where the source would not have written them.
        let unmatched = own.iter().filter(|own| model.iter().all(|field| field.key != own.key));
        fields.extend(
            unmatched.map(|own| (self.column_for(&own.name).unwrap_or_else(|| own.name.clone()), own.value.clone())),
        );
        fields.sort_by_key(|(name, _)| name != TIMESTAMP);
        event_of(&fields)
    }

    fn nested(&self, flat: Vec<Field>) -> Vec<Field> {
        let (inner, mut fields): (Vec<Field>, Vec<Field>) =
            flat.into_iter().partition(|field| self.nest(&field.name).is_some());
        let mut objects: BTreeMap<&str, Vec<(String, &String)>> = BTreeMap::new();
        for (field, (outer, name)) in inner.iter().filter_map(|field| Some((field, self.nest(&field.name)?))) {
            objects.entry(outer).or_default().push((name.to_owned(), &field.value));
        }
        let object = |(name, members): (&str, Vec<(String, &String)>)| Field {
            name: name.to_owned(),
            role: Role::Other,
            key: key_of(name),
            value: event_of(&members),
        };
        fields.extend(objects.into_iter().map(object));
        fields
    }
}

/// A value as it would stand inside a string of JSON.
fn bare(json: &str) -> &str {
    json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(json)
}

/// One source writes a port as a number, and another as text.
fn typed_like(model: &str, own: &str) -> String {
    match (model.starts_with('"'), own.starts_with('"')) {
        (true, false) if own != "null" => quoted(own),
        (false, true) if model.parse::<i64>().is_ok() && bare(own).parse::<serde_json::Number>().is_ok() => {
            unquoted(own).into_owned()
        }
        _ => own.to_owned(),
    }
}

/// A text of the model, such as a Windows event's `Message`, with the planted event's values and time in it.
/// `changes` has the old values in lower case.
fn retold(value: &str, changes: &[(String, &str)], later: i64) -> String {
    if !value.starts_with('"') {
        return value.to_owned();
    }
    let shift = |found: &Captures<'_>| {
        let time = NaiveDateTime::parse_from_str(&format!("{} {}", &found[1], &found[3]), "%Y-%m-%d %H:%M:%S%.f").ok();
        let shifted = time.and_then(|time| time.checked_add_signed(TimeDelta::milliseconds(later)));
        let spelling = format!("%Y-%m-%d{}%H:%M:%S{}", &found[2], if found[3].contains('.') { "%.3f" } else { "" });
        shifted.map_or_else(|| found[0].to_owned(), |time| time.format(&spelling).to_string())
    };
    let shifted = pattern!(r"(?-u)(\d{4}-\d\d-\d\d)([T ])(\d\d:\d\d:\d\d(?:\.\d{3})?)").replace_all(value, shift);
    let (lower, mut at, mut told) = (shifted.to_ascii_lowercase(), 0, String::new());
    // One pass, so that no new value is taken for an old one.
    let next = |at: usize| {
        let found = changes.iter().filter_map(|(old, new)| Some((at + lower[at..].find(old)?, old.len(), *new)));
        found.min_by_key(|(start, ..)| *start)
    };
    while let Some((start, length, new)) = next(at) {
        told.extend([&shifted[at..start], new]);
        at = start + length;
    }
    told += &shifted[at..];
    if serde_json::from_str::<String>(&told).is_ok() { told } else { quoted("") }
}
