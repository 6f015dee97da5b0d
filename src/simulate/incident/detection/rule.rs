//! One Sigma rule: read from its file, checked, and put to a record.
//!
//! `sigma_rust` evaluates it. Each test is handed over with a number for a name and its own copy of the field, in the plain
//! forms that the crate reads as Sigma's specification does.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use super::needles::{self, Needles};
use super::source::{Field, LogSource, SOURCES, Source};
use crate::base::error::Result;
use crate::base::flaw::Flaw;
use crate::base::input::Document;
use crate::base::json::plain_text;
use crate::model::case::fields::{quoted, unquoted};
use crate::protocol::tools::Priority;

/// Sigma's own limit.
const LONGEST_TITLE: usize = 256;
/// Conditions are read recursively.
const LONGEST_CONDITION: usize = 2000;
const ORDERINGS: [&str; 4] = ["gt", "gte", "lt", "lte"];
const REGEX_FLAGS: [&str; 3] = ["i", "m", "s"];

#[derive(Debug)]
pub(crate) struct Rule {
    pub(crate) name: String,
    pub(super) title: String,
    pub(super) severity: Priority,
    /// A position in `SOURCES`.
    pub(super) source: usize,
    pub(super) needles: Needles,
    inputs: Vec<Input>,
    compiled: sigma_rust::Rule,
}

/// What one test reads.
#[derive(Debug)]
enum Input {
    Text(Field),
    Number(Field),
    /// Keywords are looked for in every field.
    Everything,
}

#[derive(Deserialize)]
struct RuleFile {
    title: String,
    name: Option<String>,
    level: Option<Level>,
    #[serde(default)]
    logsource: LogSource,
    #[serde(default)]
    detection: IndexMap<String, Value>,
    correlation: Option<IgnoredAny>,
    filter: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Level {
    Informational,
    Low,
    Medium,
    High,
    Critical,
}

/// A cause and its remedy.
type Refusal = (String, String);

impl Rule {
    pub(super) fn read(document: &Document) -> Result<Self> {
        let stem = document.path().file_stem().unwrap_or_default().to_string_lossy();
        document.yaml::<RuleFile>()?.compile(&stem).map_err(|flaw| document.blame(flaw))
    }

    /// `row` holds a line's fields, each as JSON. It matches under its own type, or that of any record that it joins.
    pub(super) fn matches(&self, row: &[(String, &str)]) -> bool {
        let mut joined =
            SOURCES[self.source].records.iter().filter(|(_, sign)| row.iter().any(|(name, _)| name == *sign));
        self.matches_record(row)
            || joined.any(|(kind, _)| {
                let kind = quoted(kind);
                let retyped =
                    row.iter().map(|(name, value)| (name.clone(), if name == "type" { &*kind } else { *value }));
                self.matches_record(&Vec::from_iter(retyped))
            })
    }

    fn matches_record(&self, record: &[(String, &str)]) -> bool {
        let mut event = sigma_rust::Event::new();
        for (number, input) in self.inputs.iter().enumerate() {
            let name = number.to_string();
            let text = match input {
                Input::Text(field) | Input::Number(field) => field.text_in(record),
                Input::Everything => Some(Vec::from_iter(record.iter().map(|(_, value)| unquoted(value))).join("\n")),
            };
            match (input, text) {
                (_, None) => event.insert(name, None::<i32>),
                (Input::Number(_), Some(text)) => event.insert(name, text.parse().unwrap_or(f64::NAN)),
                (Input::Text(_) | Input::Everything, Some(text)) => event.insert(name, text),
            }
        }
        self.compiled.is_match(&event)
    }
}

impl Field {
    fn text_in(&self, record: &[(String, &str)]) -> Option<String> {
        let (_, value) = record.iter().find(|(name, value)| name == self.column && *value != "null")?;
        if self.path.is_empty() {
            return Some(unquoted(value).into_owned());
        }
        let outer: Value = serde_json::from_str(&unquoted(value)).ok()?;
        let inner = self.path.iter().try_fold(&outer, |value, name| value.get(0).unwrap_or(value).get(name))?;
        (!inner.is_null()).then(|| plain_text(inner))
    }
}

impl RuleFile {
    fn compile(mut self, stem: &str) -> std::result::Result<Rule, Flaw> {
        let single = "write a rule that matches single events";
        for (part, is_there) in [("correlation", self.correlation.is_some()), ("filter", self.filter.is_some())] {
            if is_there {
                return Err(Flaw::new(&[part], format!("a Sigma {part} is not supported"), single));
            }
        }
        let name = self.name.unwrap_or_else(|| stem.to_owned());
        for (field, text) in [("title", &self.title), ("name", &name)] {
            if !(1..=LONGEST_TITLE).contains(&text.trim().chars().count()) {
                let remedy = format!("give it 1 to {LONGEST_TITLE} characters");
                return Err(Flaw::new(&[field], format!("the {field} is empty or too long"), remedy));
            }
        }
        let source = self.logsource.find().ok_or_else(|| {
            let remedy = "give a category or a service, and not both, that the manual's page on detections lists";
            Flaw::new(&["logsource"], "the company has no such log source", remedy)
        })?;
        let at_condition = |cause: &str, remedy: &str| Flaw::new(&["detection", "condition"], cause, remedy);
        let condition = match self.detection.shift_remove("condition") {
            Some(Value::String(condition)) => Vec::from_iter(condition.split_whitespace()).join(" "),
            Some(Value::Array(any)) => {
                Vec::from_iter(any.iter().map(|it| format!("({})", plain_text(it)))).join(" or ")
            }
            _ => return Err(Flaw::new(&["detection"], "the rule has no condition", "add `condition` to `detection`")),
        };
        if condition.contains('|') || self.detection.contains_key("timeframe") {
            return Err(at_condition("counting events over time is not supported", single));
        }
        if condition.len() > LONGEST_CONDITION {
            return Err(at_condition(&format!("the condition is over {LONGEST_CONDITION} bytes"), "split the rule"));
        }
        let mut tests = Tests { source: &SOURCES[source], inputs: Vec::new() };
        let (mut detection, mut needles) = (Map::new(), BTreeMap::new());
        for (name, selection) in &self.detection {
            let alternatives = tests.selection(name, selection)?;
            needles.insert(name.as_str(), needles::of_selection(&alternatives, tests.source));
            detection.insert(name.clone(), json!(alternatives));
        }
        let needles = needles::of_condition(&condition, &needles)
            .map_err(|cause| at_condition(&cause, "join the names of selections with `and`, `or`, `not` and `1 of`"))?;
        detection.insert("condition".to_owned(), condition.into());
        let compiled = engine_rule(detection.into()).map_err(|cause| at_condition(&cause, "correct the condition"))?;
        let severity = match self.level {
            Some(Level::Informational | Level::Low) => Priority::Low,
            Some(Level::Medium) | None => Priority::Medium,
            Some(Level::High) => Priority::High,
            Some(Level::Critical) => Priority::Critical,
        };
        Ok(Rule { name, title: self.title, severity, source, needles, inputs: tests.inputs, compiled })
    }
}

fn engine_rule(detection: Value) -> std::result::Result<sigma_rust::Rule, String> {
    serde_json::from_value(json!({"title": "", "logsource": {}, "detection": detection})).map_err(|it| it.to_string())
}

/// The tests of a rule that is being read.
struct Tests<'a> {
    source: &'a Source,
    inputs: Vec<Input>,
}

impl Tests<'_> {
    /// Alternatives, each of tests that must all hold.
    fn selection(&mut self, name: &str, written: &Value) -> std::result::Result<Vec<Map<String, Value>>, Flaw> {
        let keywords = Map::from_iter([(String::new(), written.clone())]);
        let listed: Option<Vec<_>> = written.as_array().and_then(|items| items.iter().map(Value::as_object).collect());
        let maps = listed.unwrap_or_else(|| vec![written.as_object().unwrap_or(&keywords)]);
        if written.is_null() || maps.is_empty() || maps.iter().any(|map| map.is_empty()) {
            return Err(Flaw::new(&["detection", name], format!("`{name}` tests nothing"), "give it a field"));
        }
        let mut alternatives = vec![Map::new(); maps.len()];
        for (position, map) in maps.into_iter().enumerate() {
            for (key, values) in map {
                alternatives[position].extend(self.test(key, values).map_err(|(cause, remedy)| {
                    let position = position.to_string();
                    let within = [
                        written.is_array().then_some(position.as_str()),
                        Some(key.as_str()).filter(|it| !it.is_empty()),
                    ];
                    let at = Vec::from_iter(["detection", name].into_iter().chain(within.into_iter().flatten()));
                    Flaw::new(&at, cause, remedy)
                })?);
            }
        }
        Ok(alternatives)
    }

    fn test(&mut self, key: &str, written: &Value) -> std::result::Result<Map<String, Value>, Refusal> {
        let mut modifiers: Vec<&str> = key.split('|').collect();
        let name = modifiers.remove(0);
        let mut take = |words: &[&str]| Vec::from_iter(modifiers.extract_if(.., |it| words.contains(it))).concat();
        let (all, exists, flags) = (take(&["all"]), take(&["exists"]), take(&REGEX_FLAGS));
        let has = |word: &str| modifiers.contains(&word);
        let (is_ordering, is_reference, is_regex) = (ORDERINGS.into_iter().any(has), has("fieldref"), has("re"));
        let refuse = |cause: &str| (format!("`{key}`: {cause}"), "correct the test, or leave it out".to_owned());
        if !flags.is_empty() && !is_regex {
            return Err(refuse("`i`, `m` and `s` go with `re`"));
        }
        let mut values = Vec::new();
        for value in written.as_array().map_or(std::slice::from_ref(written), Vec::as_slice) {
            values.push(match value {
                Value::Array(_) | Value::Object(_) => return Err(refuse("a value is a list or a map")),
                Value::Bool(true) if !exists.is_empty() => "*".into(),
                Value::Bool(false) if !exists.is_empty() => Value::Null,
                _ if !exists.is_empty() => return Err(refuse("`exists` takes true or false")),
                _ if is_reference => self.input(Input::Text(self.source.field(&plain_text(value))?)).into(),
                _ if is_ordering => value.as_f64().ok_or_else(|| refuse("it takes a number"))?.into(),
                Value::Null => Value::Null,
                _ if !flags.is_empty() => format!("(?{flags}){}", plain_text(value)).into(),
                _ => plain_text(value).into(),
            });
        }
        if values.is_empty() || values.contains(&Value::Null) && !modifiers.is_empty() {
            return Err(refuse("it has no value"));
        }
        if !exists.is_empty() && values == ["*"] {
            // A bare `*` would match a field that is not there.
            values = vec!["?*".into()];
        }
        if name.is_empty() && modifiers.is_empty() {
            modifiers.push("contains");
        }
        // Under `all` each value is a test of its own, so that any of its spellings will do.
        let groups: Vec<&[Value]> = if all.is_empty() { vec![&values] } else { values.chunks(1).collect() };
        let mut tests = Map::new();
        for group in groups {
            let input = match name {
                "" => Input::Everything,
                _ if is_ordering => Input::Number(self.source.field(name)?),
                _ => Input::Text(self.source.field(name)?),
            };
            tests.insert([&[self.input(input).as_str()], &modifiers[..]].concat().join("|"), group.into());
        }
        engine_rule(json!({"test": tests, "condition": "test"})).map_err(|cause| refuse(&cause))?;
        Ok(tests)
    }

    fn input(&mut self, input: Input) -> String {
        self.inputs.push(input);
        (self.inputs.len() - 1).to_string()
    }
}
