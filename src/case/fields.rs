//! Reads an event's fields without copying them, and knows what their usual names mean.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, Visitor};
use serde_json::value::RawValue;

/// The field in which generated and imported events hold their time, as RFC 3339 in UTC with milliseconds.
pub(crate) const TIMESTAMP: &str = "timestamp";

/// Visits each field of the object that `json` starts with, giving its value as JSON. Returns the object's length.
pub(crate) fn each_field<'a>(json: &'a str, visit: impl FnMut(&str, &'a str)) -> serde_json::Result<usize> {
    let mut source = serde_json::Deserializer::from_str(json);
    source.deserialize_map(Members(visit))?;
    Ok(source.into_iter::<IgnoredAny>().byte_offset())
}

/// The fields of a line that is known to be an event.
pub(crate) fn fields_of(json: &str) -> Vec<(String, &str)> {
    let mut fields = Vec::new();
    let _ = each_field(json, |name, value| fields.push((name.to_owned(), value)));
    fields
}

/// The inverse of [`fields_of`].
pub(crate) fn event_of(fields: &[(String, impl AsRef<str>)]) -> String {
    let member = |(name, value): &(String, _)| format!("{}:{}", quoted(name), AsRef::<str>::as_ref(value));
    format!("{{{}}}", fields.iter().map(member).collect::<Vec<_>>().join(","))
}

pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// A JSON string's text, or any other value as it is written.
pub(crate) fn unquoted(json: &str) -> Cow<'_, str> {
    match json.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        Some(inner) if inner.contains('\\') => serde_json::from_str(json).map_or(inner.into(), Cow::Owned),
        Some(inner) => inner.into(),
        None => json.into(),
    }
}

struct Members<F>(F);

impl<'a, F: FnMut(&str, &'a str)> Visitor<'a> for Members<F> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an event, as a JSON object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut members: A) -> Result<(), A::Error> {
        while let Some(name) = members.next_key_seed(Name)? {
            (self.0)(&name, members.next_value::<&RawValue>()?.get());
        }
        Ok(())
    }
}

/// serde's own `Cow` always copies.
struct Name;

impl<'a> DeserializeSeed<'a> for Name {
    type Value = Cow<'a, str>;

    fn deserialize<D: Deserializer<'a>>(self, source: D) -> Result<Self::Value, D::Error> {
        source.deserialize_str(self)
    }
}

impl<'a> Visitor<'a> for Name {
    type Value = Cow<'a, str>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a field's name")
    }

    fn visit_borrowed_str<E>(self, name: &'a str) -> Result<Self::Value, E> {
        Ok(name.into())
    }

    fn visit_str<E>(self, name: &str) -> Result<Self::Value, E> {
        Ok(name.to_owned().into())
    }
}

/// Numbers field names as they first come. Events repeat their order, so the next name is guessed before it is hashed.
#[derive(Default)]
pub(crate) struct FieldIndex {
    /// Each name, with the one that last came after it.
    names: Vec<(String, usize)>,
    numbers: HashMap<String, usize>,
    last: usize,
}

impl FieldIndex {
    pub(crate) fn number(&mut self, name: &str) -> usize {
        let guess = self.names.get(self.last).map(|(_, next)| *next).filter(|next| self.names[*next].0 == name);
        let number = guess.or_else(|| self.numbers.get(name).copied()).unwrap_or_else(|| {
            self.numbers.insert(name.to_owned(), self.names.len());
            self.names.push((name.to_owned(), 0));
            self.names.len() - 1
        });
        self.names[self.last].1 = number;
        self.last = number;
        number
    }

    pub(crate) fn name(&self, number: usize) -> &str {
        &self.names[number].0
    }

    pub(crate) fn count(&self) -> usize {
        self.names.len()
    }
}

/// What a field holds. Of several with one role, the lowest rank is the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Time(usize),
    Host(usize),
    Account(usize),
    /// What a rule would match on.
    Detail(usize),
    /// Which kind of event it is, within its source.
    Kind(usize),
    /// Which source it is from.
    Source,
    Other,
}

/// The rank of a time that is one only by its name's ending.
pub(crate) const VAGUE_TIME: usize = 100;

/// Sysmon's `UtcTime` comes late, since other channels lack it and a collector's clock may differ from it by hours.
const TIMES: &str = "timestamp timegenerated timecreated eventtime eventdatetime createddatetime activitydatetime \
    creationtime systemtime utctime ts datetime time date";
const HOSTS: &str = "computer computername hostname devicename node scomputername machinename host";
const ACCOUNTS: &str = "user username userprincipalname subjectusername targetusername sourceuser parentuser targetuser \
    accountname account acct csusername userid useridentity";
const DETAILS: &str = "commandline processcommandline proctitle scriptblocktext targetobject targetfilename imageloaded \
    targetimage queryname query url csuri uri objectname destinationip idresph \
    destaddress processname image exe message";
const KINDS: &str = "eventname operation operationname eventid eventcode type";

impl Role {
    pub(crate) fn of(name: &str) -> Self {
        if ["Channel", "_path", "@stream", "Type", "eventSource"].contains(&name) {
            return Self::Source;
        }
        let name = folded(name);
        let rank = |names: &str| names.split_whitespace().position(|known| known == name);
        let vague = ["time", "timestamp", "date", "utc"].iter().any(|end| name.ends_with(end)).then_some(VAGUE_TIME);
        (rank(TIMES).or(vague).map(Self::Time))
            .or_else(|| rank(HOSTS).map(Self::Host))
            .or_else(|| rank(ACCOUNTS).map(Self::Account))
            .or_else(|| rank(KINDS).map(Self::Kind))
            .or_else(|| rank(DETAILS).map(Self::Detail))
            .unwrap_or(Self::Other)
    }
}

/// A field's name in lower case, without its marks.
pub(crate) fn folded(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The text of a host's or an account's field. CloudTrail's account is inside an object.
pub(crate) fn name_in(value: &str) -> Cow<'_, str> {
    if !value.starts_with('{') {
        return unquoted(value);
    }
    let members = fields_of(value);
    let member = |wanted: &str| members.iter().find(|(name, _)| name == wanted).map(|(_, value)| unquoted(value));
    ["userName", "name", "arn"].into_iter().find_map(member).unwrap_or_default()
}

/// What an analyst would note of an event at a glance.
#[derive(Default)]
pub(crate) struct Gist {
    pub(crate) timestamp: Option<String>,
    pub(crate) host: Option<String>,
    pub(crate) account: Option<String>,
    pub(crate) kind: Option<String>,
    /// Its most telling field, and that field's text.
    pub(crate) detail: Option<(String, String)>,
}

/// Reads gists, and remembers the roles of names.
#[derive(Default)]
pub(crate) struct Gists {
    index: FieldIndex,
    roles: Vec<Role>,
}

impl Gists {
    pub(crate) fn role(&mut self, name: &str) -> Role {
        let number = self.index.number(name);
        if number == self.roles.len() {
            self.roles.push(Role::of(name));
        }
        self.roles[number]
    }

    pub(crate) fn of(&mut self, json: &str) -> Gist {
        let mut known = Vec::new();
        let _ = each_field(json, |name, value| match self.role(name) {
            Role::Other => {}
            _ if ["null", r#""""#, r#""-""#].contains(&value) => {}
            role => known.push((role, name.to_owned(), value)),
        });
        known.sort_by_key(|(role, ..)| *role);
        let best = |fits: fn(&Role) -> bool| known.iter().find(|(role, ..)| fits(role));
        let text = |fits| best(fits).map(|(.., value)| name_in(value).into_owned()).filter(|text| !text.is_empty());
        Gist {
            timestamp: known.iter().find(|(_, name, _)| name == TIMESTAMP).map(|(.., value)| unquoted(value).into()),
            host: text(|role| matches!(role, Role::Host(_))),
            account: text(|role| matches!(role, Role::Account(_))),
            kind: text(|role| matches!(role, Role::Kind(_))),
            detail: best(|role| matches!(role, Role::Detail(_)))
                .or_else(|| best(|role| matches!(role, Role::Kind(_))))
                .map(|(_, name, value)| (name.clone(), unquoted(value).into_owned())),
        }
    }
}
