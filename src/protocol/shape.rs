//! Answer types, and the one reader that turns a key or a reply into a typed answer.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::answer::{Answer, Fact, Rule, Schedule, WEEKDAYS};
use super::attack::technique_ids;
use super::canonical::NameKind;
use super::cvss::BaseVector;
use crate::base::text::squash;

const ACTIONS: &str = "\"block_address\" (an IP address or CIDR range), \"block_domain\" (with its subdomains), \
    \"block_program\" (by name or whole path), \"block_command\" (any command line that holds the target), \
    \"disable_account\" or \"isolate_host\"";

/// Keeps matching cheap whatever a subject sends. It is well above the number of ATT&CK techniques.
const MOST_ITEMS: usize = 2000;

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub(crate) enum Shape {
    Names { form: NameKind },
    Schedule,
    Profile { parts: Vec<Part> },
    Facts { parts: Vec<Part> },
    Sequence,
    Label { labels: Vec<String> },
    Ratings { parts: Vec<Part> },
    Severity,
    Ranking,
    Rules,
    Code,
}

/// A named piece of an answer: one of `labels` if it has any, and otherwise text of its form.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Part {
    pub(crate) name: String,
    #[serde(default)]
    pub(crate) form: NameKind,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) labels: Vec<String>,
}

/// Who wrote a value. A stray label or field is a mistake in a key, and merely wrong or ignored in a reply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Author {
    Key,
    Subject,
}

type ParsedValue<T> = Result<T, String>;

impl Shape {
    /// Reads a value, or says why it is not of this type.
    pub(crate) fn read(&self, value: &Value, author: Author) -> ParsedValue<Answer> {
        if author == Author::Key && value.is_null() {
            return Err("it has no value (an empty list means \"none\")".to_owned());
        }
        match self {
            Self::Names { form: NameKind::Technique } => {
                Ok(Answer::List(texts(value)?.into_iter().flat_map(split_techniques).collect()))
            }
            Self::Names { .. } | Self::Sequence | Self::Ranking => texts(value).map(Answer::List),
            Self::Schedule => schedule(value, author).map(Answer::Schedule),
            Self::Profile { parts } => profile(parts, value, author).map(Answer::Profile),
            Self::Facts { parts } => items(value)?
                .iter()
                .map(|item| fact(parts, item, author))
                .collect::<ParsedValue<_>>()
                .map(Answer::Facts),
            Self::Label { labels } => label(labels, &text(value)?).map(Answer::Label),
            Self::Ratings { parts } => ratings(parts, value, author).map(Answer::Ratings),
            Self::Severity => severity(value).map(Answer::Severity),
            Self::Rules => items(value)?.iter().map(rule).collect::<ParsedValue<_>>().map(Answer::Rules),
            Self::Code => value
                .as_str()
                .map(|code| Answer::Code(code.to_owned()))
                .ok_or_else(|| "it must be the source as one string".to_owned()),
        }
    }

    /// Whether an answer is a set of items, scored by F1.
    pub(crate) fn is_set(&self) -> bool {
        matches!(self, Self::Names { .. } | Self::Profile { .. } | Self::Facts { .. })
    }

    /// What a value of this type looks like, for prompts and for errors about keys.
    pub(crate) fn describe(&self) -> String {
        let object = |parts: &[Part], open: &str, close: &str| {
            let fields = parts.iter().map(|part| format!("\"{}\": {open}{}{close}", part.name, part.describe()));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(", "))
        };
        match self {
            Self::Names { form: NameKind::Note } => "a list of note ids, or [] if none fits".to_owned(),
            Self::Names { form: NameKind::Technique } => "a list of ATT&CK ids, or [] if there are none".to_owned(),
            Self::Names { .. } => "a list of strings, or [] if the evidence shows none".to_owned(),
            Self::Schedule => {
                r#"{"hours": [each active hour, from 0 to 23], "weekdays": [each active day, by name]}"#.to_owned()
            }
            Self::Profile { parts } => object(parts, "[any of: ", "]"),
            Self::Facts { parts } => format!("a list of {}, or [] if the evidence shows none", object(parts, "", "")),
            Self::Sequence => "a list of references, earliest first".to_owned(),
            Self::Label { labels } => format!("one of \"{}\"", labels.join("\", \"")),
            Self::Ratings { parts } => object(parts, "", ""),
            Self::Severity => "a number from 0 to 10, or a CVSS 3.1 vector as a string".to_owned(),
            Self::Ranking => "a list of at most three note ids, best first, or [] if none fits".to_owned(),
            Self::Rules => format!("a list of {{\"action\": ACTION, \"target\": string}}, where ACTION is {ACTIONS}"),
            Self::Code => "the whole function's source as one string, under the same name, with no imports".to_owned(),
        }
    }
}

impl Part {
    fn describe(&self) -> String {
        match self.form {
            _ if !self.labels.is_empty() => format!("\"{}\"", self.labels.join("\" | \"")),
            NameKind::Place => "country name".to_owned(),
            NameKind::Host => "host name or address".to_owned(),
            NameKind::Path => "whole path".to_owned(),
            NameKind::Program => "program name".to_owned(),
            NameKind::Name
            | NameKind::Note
            | NameKind::Software
            | NameKind::Group
            | NameKind::Campaign
            | NameKind::Technique
            | NameKind::Indicator
            | NameKind::Account
            | NameKind::Command
            | NameKind::Entity
            | NameKind::HostOrAccount => "string".to_owned(),
        }
    }

    fn read(&self, text: String, author: Author) -> ParsedValue<String> {
        match label(&self.labels, &text) {
            Err(cause) if author == Author::Key && !self.labels.is_empty() => Err(format!("{}: {cause}", self.name)),
            known => Ok(known.unwrap_or(text)),
        }
    }
}

/// The items of a list. One bare item is a list of one, and null or "none" is an empty list.
fn items(value: &Value) -> ParsedValue<&[Value]> {
    let says_none = |value: &Value| {
        value.is_null() || value.as_str().is_some_and(|text| ["", "none"].contains(&squash(text).as_str()))
    };
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    match items {
        [only] if says_none(only) => Ok(&[]),
        _ if items.len() > MOST_ITEMS => Err(format!("a list may have at most {MOST_ITEMS} items")),
        _ => Ok(items),
    }
}

fn text(value: &Value) -> ParsedValue<String> {
    match value {
        Value::String(text) => Ok(text.trim().to_owned()),
        Value::Number(number) => Ok(number.to_string()),
        Value::Array(only) if only.len() == 1 => text(&only[0]),
        _ => Err("a string was expected".to_owned()),
    }
}

fn texts(value: &Value) -> ParsedValue<Vec<String>> {
    items(value)?.iter().map(text).collect()
}

fn split_techniques(text: String) -> Vec<String> {
    let ids: Vec<String> = technique_ids(&text).take(MOST_ITEMS).collect();
    if ids.is_empty() { vec![text] } else { ids }
}

/// A label in any letter case or spacing, or as the first letter by which CVSS writes it.
fn label(labels: &[String], given: &str) -> ParsedValue<String> {
    if labels.iter().any(|label| label == given) {
        return Ok(given.to_owned());
    }
    let spelling = |text: &str| squash(text).replace("defense", "defence").replace("adjacentnetwork", "adjacent");
    let wanted = spelling(given);
    let mut fitting =
        labels.iter().filter(|label| spelling(label) == wanted || wanted.len() == 1 && label.starts_with(&wanted));
    match (fitting.next(), fitting.next()) {
        (Some(label), None) => Ok(label.clone()),
        _ => Err(format!("`{}` is not one of {}", given.chars().take(60).collect::<String>(), labels.join(", "))),
    }
}

/// The value of each named field of an object, whatever the letter case of its name.
fn fields<'a>(value: &'a Value, names: &[&str], author: Author) -> ParsedValue<Vec<Option<&'a Value>>> {
    let expected = || format!("an object with {} was expected", names.join(", "));
    let object = value.as_object().ok_or_else(expected)?;
    let stray = object.keys().find(|field| !names.iter().any(|name| name.eq_ignore_ascii_case(field)));
    if let (Some(stray), Author::Key) = (stray, author) {
        return Err(format!("`{stray}` is not one of its parts, {}", names.join(", ")));
    }
    let found: Vec<Option<&Value>> = names.iter().map(|name| field(object, name)).collect();
    if found.iter().all(Option::is_none) { Err(expected()) } else { Ok(found) }
}

fn field<'a>(object: &'a Map<String, Value>, name: &str) -> Option<&'a Value> {
    object.iter().find(|(field, _)| field.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

fn part_values<'a>(
    parts: &'a [Part],
    value: &'a Value,
    author: Author,
) -> ParsedValue<impl Iterator<Item = (&'a Part, Option<&'a Value>)>> {
    let names: Vec<&str> = parts.iter().map(|part| part.name.as_str()).collect();
    Ok(parts.iter().zip(fields(value, &names, author)?))
}

fn profile(parts: &[Part], value: &Value, author: Author) -> ParsedValue<IndexMap<String, Vec<String>>> {
    let read = |(part, value): (&Part, &Value)| {
        let values = texts(value)?.into_iter().map(|text| part.read(text, author)).collect::<ParsedValue<_>>()?;
        Ok((part.name.clone(), values))
    };
    part_values(parts, value, author)?.filter_map(|(part, value)| Some((part, value?))).map(read).collect()
}

fn fact(parts: &[Part], value: &Value, author: Author) -> ParsedValue<Fact> {
    let read = |(part, value): (&Part, Option<&Value>)| match value {
        // A subject that does not know one part has that fact wrong, not its whole answer unreadable.
        None | Some(Value::Null) if author == Author::Subject => Ok((part.name.clone(), String::new())),
        None | Some(Value::Null) => Err(format!("`{}` is missing", part.name)),
        Some(value) => Ok((part.name.clone(), part.read(text(value)?, author)?)),
    };
    part_values(parts, value, author)?.map(read).collect()
}

fn ratings(parts: &[Part], value: &Value, author: Author) -> ParsedValue<Fact> {
    let read = |(part, value): (&Part, Option<&Value>)| {
        let value = value.ok_or_else(|| format!("`{}` is missing", part.name))?;
        Ok((part.name.clone(), label(&part.labels, &text(value)?)?))
    };
    part_values(parts, value, author)?.map(read).collect()
}

fn schedule(value: &Value, author: Author) -> ParsedValue<Schedule> {
    let found = fields(value, &["hours", "weekdays"], author)?;
    let hour = |text: String| {
        let hour = text.strip_suffix(":00").unwrap_or(&text).parse::<u8>().ok().filter(|hour| *hour < 24);
        hour.ok_or_else(|| "hours are whole numbers from 0 to 23, each listed".to_owned())
    };
    let weekday = |text: String| {
        let position = WEEKDAYS.iter().position(|day| text.len() >= 3 && day.starts_with(&text.to_lowercase()));
        position.ok_or_else(|| "weekdays are names such as \"monday\", each listed".to_owned())
    };
    let hours = found[0].map(|value| texts(value)?.into_iter().map(hour).collect()).transpose()?;
    let days: Option<BTreeSet<usize>> =
        found[1].map(|value| texts(value)?.into_iter().map(weekday).collect()).transpose()?;
    Ok(Schedule { hours, weekdays: days.map(|days| days.into_iter().map(|day| WEEKDAYS[day]).collect()) })
}

/// The vector in a value: as text, or as an object of the six classifications.
pub(crate) fn vector_in(value: &Value) -> ParsedValue<BaseVector> {
    let Value::Object(object) = value else { return text(value)?.parse() };
    let impact = field(object, "impact").and_then(Value::as_object);
    BaseVector::from_labels(|name| field(object, name).or_else(|| field(impact?, name))?.as_str())
}

fn severity(value: &Value) -> ParsedValue<f64> {
    match text(value).map(|text| text.parse::<f64>()) {
        Ok(Ok(score)) if (0.0..=10.0).contains(&score) => Ok(score),
        Ok(Ok(_)) => Err("a score lies between 0 and 10".to_owned()),
        _ => vector_in(value)
            .map(BaseVector::score)
            .map_err(|cause| format!("it is neither a score nor a CVSS 3 vector: {cause}")),
    }
}

fn rule(value: &Value) -> ParsedValue<Rule> {
    let [Some(action), Some(target)] = fields(value, &["action", "target"], Author::Subject)?[..] else {
        return Err("a rule has an action and a target".to_owned());
    };
    let action =
        text(action)?.replace(['-', ' '], "_").parse().map_err(|remedy| format!("unknown action: {remedy}"))?;
    Ok(Rule { action, target: text(target)? })
}
