//! Lays a package's tree of values beside the one that this release would write, and says where their facts differ.

use std::collections::VecDeque;

use indexmap::IndexMap;
use serde_json::Value;

use super::facts::{Item, Run};
use super::prose::{Form, Prose};
use crate::base::json::plain_text;
use crate::base::json_limits::require_unique_keys_within;
use crate::base::text::clip;
use crate::job::verify::differences::MOST_DIFFERENCES;
use crate::report::contract::FIRST_NAMES;

/// The fields by which an item of a list is found again, in whatever order the list is.
const IDS: [&str; 4] = ["uuid", "figure", "id", "techniqueID"];
const PROPS: &str = "props";
const MISSING: &str = "is missing";
const ADDED: &str = "is given, and the ledger gives no such thing";

/// Refuses JSON that holds far more than ours does, which is `our_length` bytes long.
pub(super) fn parse(text: &str, our_length: usize) -> serde_json::Result<Value> {
    require_unique_keys_within(text, our_length + 1000)?;
    serde_json::from_str(text)
}

pub(super) fn compare<'a>(run: &Run<'a>, form: Form, claimed: &Value, expected: &'a Value) -> Vec<String> {
    let mut walk = Walk { run, form, found: Vec::new() };
    walk.value(&Place { path: String::new(), within: "", item: Item::default() }, claimed, expected);
    walk.found
}

struct Walk<'r, 'a> {
    run: &'r Run<'a>,
    form: Form,
    found: Vec<String>,
}

struct Place<'a> {
    path: String,
    /// The name of the nearest field around it.
    within: &'a str,
    item: Item<'a>,
}

impl Place<'_> {
    fn inside(&self, step: &str) -> Self {
        let joint = if self.path.is_empty() { "" } else { " > " };
        Self { path: format!("{}{joint}{}", self.path, clip(step, 100)), ..*self }
    }
}

impl<'a> Walk<'_, 'a> {
    fn fault(&mut self, place: &Place<'_>, what: &str) {
        if self.found.len() < MOST_DIFFERENCES {
            self.found.push(format!("{} {what}", if place.path.is_empty() { "it" } else { &place.path }));
        }
    }

    fn value(&mut self, place: &Place<'a>, claimed: &Value, expected: &'a Value) {
        match (claimed, expected) {
            (Value::Object(_), Value::Object(_)) => self.object(place, claimed, expected),
            (Value::Array(claimed), Value::Array(expected)) if expected.iter().any(Value::is_object) => {
                self.list(place, claimed, expected);
            }
            _ if claimed == expected => {}
            _ => {
                let [claimed, expected] = [claimed, expected].map(Value::to_string);
                let what =
                    format!("is given as {}, and the ledger gives {}", clip(&claimed, 100), clip(&expected, 100));
                self.fault(place, &what);
            }
        }
    }

    fn object(&mut self, outer: &Place<'a>, claimed: &Value, expected: &'a Value) {
        let (item, is_row) = (self.run.item(outer.item, expected), self.form == Form::Table);
        let names =
            |object: &'_ Value| Vec::from_iter(object.as_object().into_iter().flat_map(|it| it.keys().cloned()));
        let added = names(claimed).into_iter().filter(|name| expected.get(name).is_none());
        for name in names(expected).into_iter().chain(added) {
            let ours = expected.as_object().and_then(|fields| fields.get_key_value(&name));
            let place = Place { within: ours.map_or("", |ours| ours.0), item, ..outer.inside(&name) };
            if let Some(prose) = Prose::of(self.form, outer.within, expected, &name) {
                let text = text_of(&claimed[&name]);
                self.wording(&place, prose, &text);
                if prose == Prose::Limit && !self.run.states_limit(item, claimed, &text) {
                    self.fault(&place, "does not state the gate's limit");
                }
                continue;
            }
            match (claimed.get(&name), ours.map(|ours| ours.1)) {
                (Some(claimed), Some(expected)) => self.value(&place, claimed, expected),
                (Some(Value::Array(props)), None) if name == PROPS => {
                    self.list(&Place { within: PROPS, ..place }, props, &[]);
                }
                (None, Some(Value::Array(props))) if name == PROPS => self.list(&place, &[], props),
                (Some(cell), None) if is_row && !is_first(&name) => self.unknown(&place, &name, cell),
                (Some(_), None) => self.fault(&place, ADDED),
                (None, _) if is_row && !is_first(&name) => {}
                (None, _) => self.fault(&place, MISSING),
            }
        }
    }

    fn list(&mut self, outer: &Place<'a>, claimed: &[Value], expected: &'a [Value]) {
        let is_props = outer.within == PROPS;
        let mut unpaired: IndexMap<Option<&str>, VecDeque<&Value>> = IndexMap::new();
        claimed.iter().for_each(|each| unpaired.entry(id_of(each, is_props)).or_default().push_back(each));
        for (position, expected) in expected.iter().enumerate() {
            let id = id_of(expected, is_props);
            let place = outer.inside(id.unwrap_or(&position.to_string()));
            match unpaired.get_mut(&id).and_then(VecDeque::pop_front) {
                Some(claimed) => self.value(&place, claimed, expected),
                None if is_props && id.is_some_and(|name| !is_first(name)) => {}
                None => self.fault(&place, MISSING),
            }
        }
        for (id, added) in unpaired.iter().flat_map(|(id, added)| added.iter().map(move |each| (*id, each))) {
            let place = outer.inside(id.unwrap_or("an item"));
            let is_unknown = |name: &&str| !is_first(name) && expected.iter().all(|prop| prop["name"] != *name);
            match id.filter(|_| is_props).filter(is_unknown) {
                Some(name) => {
                    self.unknown(&place, name, &Value::from(vec![added["value"].clone(), added["remarks"].clone()]))
                }
                None => self.fault(&place, ADDED),
            }
        }
    }

    /// A column or prop that this release does not write is held to what wording is.
    fn unknown(&mut self, place: &Place<'a>, name: &str, value: &Value) {
        let words = name.replace(|character: char| character.is_ascii_digit(), "");
        self.wording(place, Prose::Plain, &format!("{words} {}", text_of(value)));
    }

    fn wording(&mut self, place: &Place<'a>, prose: Prose, text: &str) {
        if self.found.len() < MOST_DIFFERENCES
            && let Some(fault) = self.run.fault(place.item, prose, text)
        {
            self.fault(place, clip(&fault, 300));
        }
    }
}

fn id_of(item: &Value, is_prop: bool) -> Option<&str> {
    if is_prop { item["name"].as_str() } else { IDS.iter().find_map(|field| item[field].as_str()) }
}

/// In any letter case, so that an added `Status` cannot pass for the real one.
fn is_first(name: &str) -> bool {
    FIRST_NAMES.split(' ').any(|first| first.eq_ignore_ascii_case(name.trim()))
}

/// All the text in a value, whatever its shape.
fn text_of(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::Array(items) => items.iter().map(text_of).collect::<Vec<_>>().join(" "),
        Value::Object(fields) => fields.values().map(text_of).collect::<Vec<_>>().join(" "),
        Value::Bool(_) | Value::Number(_) | Value::String(_) => plain_text(value),
    }
}
