//! One thing that a step does: a verb, its object, and options.

use indexmap::IndexMap;

use super::template::Template;
use crate::base::error::did_you_mean;
use crate::simulate::incident::truth::Table;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Verb {
    Run,
    Start,
    Create,
    Modify,
    Read,
    Delete,
    Registry,
    Access,
    Inject,
    Security,
    Logon,
    Connect,
    Resolve,
    Http,
    Visit,
    Request,
    Mail,
    Signin,
    Audit,
    Aws,
    Assume,
    Ticket,
    Stop,
    Script,
    Load,
    Pipe,
    Logoff,
    Okta,
    Vpn,
    Detect,
    Record,
}

const VERBS: [(&str, Verb, &[&str]); 31] = [
    ("run", Verb::Run, &["image", "original", "integrity", "folder", "build"]),
    ("start", Verb::Start, &["image", "original", "integrity", "folder", "build"]),
    ("create", Verb::Create, &[]),
    ("modify", Verb::Modify, &[]),
    ("read", Verb::Read, &[]),
    ("delete", Verb::Delete, &[]),
    ("registry", Verb::Registry, &["value", "change"]),
    ("access", Verb::Access, &["rights", "through"]),
    ("inject", Verb::Inject, &[]),
    ("security", Verb::Security, &[]),
    ("logon", Verb::Logon, &["result", "package", "reason"]),
    ("connect", Verb::Connect, &["port", "purpose", "sent", "received", "state"]),
    ("resolve", Verb::Resolve, &["type", "purpose", "result"]),
    (
        "http",
        Verb::Http,
        &["method", "purpose", "sent", "received", "agent", "status", "result", "category", "referrer"],
    ),
    ("visit", Verb::Visit, &["method", "purpose", "sent", "received", "status", "result", "category", "referrer"]),
    ("request", Verb::Request, &["method", "purpose", "status", "received", "agent"]),
    ("mail", Verb::Mail, &["sender", "to", "id", "url", "file", "checks", "delivery", "threat"]),
    ("signin", Verb::Signin, &["result", "factor", "device", "app", "agent", "risk", "session"]),
    ("audit", Verb::Audit, &["object", "detail", "result", "session"]),
    ("aws", Verb::Aws, &["request", "response", "error", "key", "agent"]),
    ("assume", Verb::Assume, &[]),
    ("ticket", Verb::Ticket, &["number", "type", "text", "state", "item"]),
    ("stop", Verb::Stop, &[]),
    ("script", Verb::Script, &["path"]),
    ("load", Verb::Load, &["signer"]),
    ("pipe", Verb::Pipe, &["end"]),
    ("logoff", Verb::Logoff, &[]),
    ("okta", Verb::Okta, &["object", "detail", "result", "session"]),
    ("vpn", Verb::Vpn, &["result", "device"]),
    ("detect", Verb::Detect, &["severity", "category", "file", "threat", "action"]),
    ("record", Verb::Record, &[]),
];
const COMMON_OPTIONS: [&str; 7] = ["on", "as", "from", "by", "times", "wait", "decides"];
/// The objects of the verbs that take only certain words.
const OBJECTS: [(Verb, &str, &[&str]); 4] = [
    (Verb::Logon, "kind of logon", &["console", "network", "batch", "service", "remote", "unlock", "cached", "runas"]),
    (Verb::Stop, "thing to stop", &["shell"]),
    (Verb::Logoff, "thing to log off", &["session"]),
    (Verb::Vpn, "thing to do with the VPN", &["connect", "disconnect"]),
];
/// The options that take only certain words.
const CHOICES: [(&[Verb], &str, &[&str]); 10] = [
    (&[Verb::Registry], "change", &["set", "create", "delete", "delete_key"]),
    (&[Verb::Pipe], "end", &["server", "client"]),
    (&[Verb::Logon], "reason", &["password", "unknown", "locked", "disabled", "expired"]),
    (&[Verb::Resolve], "result", &["NOERROR", "NXDOMAIN", "SERVFAIL"]),
    (&[Verb::Http, Verb::Visit], "result", &["allowed", "blocked"]),
    (&[Verb::Audit, Verb::Okta, Verb::Vpn], "result", &["success", "failure"]),
    (&[Verb::Mail], "delivery", &["delivered", "junked", "quarantined", "blocked"]),
    (&[Verb::Signin], "risk", &["none", "low", "medium", "high"]),
    (&[Verb::Detect], "severity", &["informational", "low", "medium", "high"]),
    (&[Verb::Detect], "action", &["detected", "blocked", "quarantined"]),
];

/// What carries an actor from one step to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Carrier {
    Shell,
    Session,
    Key,
}

#[derive(Debug)]
pub(crate) struct Action {
    pub(crate) verb: Verb,
    pub(crate) object: Template,
    pub(crate) options: Vec<(String, Template)>,
    pub(crate) times: u32,
    /// Seconds before each time.
    pub(crate) wait: u32,
}

/// A cause and its remedy.
type Refusal = (String, String);

impl Action {
    pub(super) fn read(written: IndexMap<String, Template>, purposes: &[String]) -> Result<Self, Refusal> {
        let mut entries = written.into_iter();
        let (word, object) = entries.next().ok_or(("this event is empty".to_owned(), "remove it".to_owned()))?;
        let names = VERBS.map(|(name, ..)| name);
        let &(_, verb, own) =
            VERBS.iter().find(|(name, ..)| *name == word).ok_or_else(|| unknown("verb", &word, &names))?;
        if let Some((_, what, words)) = OBJECTS.iter().find(|(known, ..)| *known == verb) {
            one_of(what, &object, words)?;
        }
        if verb == Verb::Security {
            number("the event id", &object, 65_535)?;
        }
        let mut action = Self { verb, object, options: Vec::new(), times: 1, wait: 0 };
        let mut own = own.to_vec();
        if verb == Verb::Record {
            let tables = Table::ALL.iter().filter(|table| table.is_context()).map(|table| table.word());
            one_of("table of records", &action.object, &Vec::from_iter(tables))?;
            own.extend(action.recorded_table().into_iter().flat_map(|table| &table.columns()[1..]).map(String::as_str));
        }
        for (name, value) in entries {
            let is_field = verb == Verb::Security && name.starts_with(|first: char| first.is_ascii_uppercase());
            if !is_field && !own.contains(&name.as_str()) && !COMMON_OPTIONS.contains(&name.as_str()) {
                return Err(unknown(&format!("option of `{word}`"), &name, &[&own[..], &COMMON_OPTIONS].concat()));
            }
            if let Some((.., words)) = CHOICES.iter().find(|(verbs, known, _)| verbs.contains(&verb) && *known == name)
            {
                one_of(&format!("`{name}`"), &value, words)?;
            }
            match name.as_str() {
                "times" => action.times = number("`times`", &value, 50)?,
                "wait" => action.wait = number("`wait`", &value, 60)?,
                "port" | "status" if verb != Verb::Record => _ = number(&format!("`{name}`"), &value, 65_535)?,
                "sent" | "received" => _ = number(&format!("`{name}`"), &value, u32::MAX)?,
                "purpose" => one_of("purpose", &value, &Vec::from_iter(purposes.iter().map(String::as_str)))?,
                _ => {}
            }
            action.options.push((name, value));
        }
        Ok(action)
    }

    pub(crate) fn recorded_table(&self) -> Option<Table> {
        self.object.literal()?.parse().ok().filter(|_| self.verb == Verb::Record)
    }

    pub(crate) fn option(&self, name: &str) -> Option<&Template> {
        self.options.iter().find(|(key, _)| key == name).map(|(_, value)| value)
    }

    /// An option that was checked to be a number or one of some words.
    pub(crate) fn choice<T: std::str::FromStr>(&self, name: &str) -> Option<T> {
        self.option(name)?.literal()?.parse().ok()
    }

    pub(crate) fn says(&self, name: &str, word: &str) -> bool {
        self.option(name).and_then(Template::literal) == Some(word)
    }

    pub(crate) fn templates(&self) -> impl Iterator<Item = &Template> {
        std::iter::once(&self.object).chain(self.options.iter().map(|(_, value)| value))
    }

    /// What this action takes over from the step before.
    pub(crate) fn carrier(&self) -> Option<Carrier> {
        match self.verb {
            Verb::Audit | Verb::Okta => Some(Carrier::Session),
            Verb::Aws | Verb::Assume => Some(Carrier::Key),
            Verb::Logon | Verb::Visit | Verb::Request | Verb::Mail | Verb::Signin | Verb::Ticket => None,
            Verb::Stop | Verb::Logoff | Verb::Vpn | Verb::Record => None,
            Verb::Run
            | Verb::Start
            | Verb::Create
            | Verb::Modify
            | Verb::Read
            | Verb::Delete
            | Verb::Registry
            | Verb::Access
            | Verb::Inject
            | Verb::Security
            | Verb::Connect
            | Verb::Resolve
            | Verb::Script
            | Verb::Load
            | Verb::Pipe
            | Verb::Detect
            | Verb::Http => self.option("by").is_none().then_some(Carrier::Shell),
        }
    }
}

pub(super) fn unknown(what: &str, word: &str, known: &[&str]) -> Refusal {
    let listed = || if known.len() <= 24 { format!("use one of {}", known.join(", ")) } else { "define it".to_owned() };
    (format!("`{word}` is not a known {what}"), did_you_mean(word, known.iter().copied()).unwrap_or_else(listed))
}

fn one_of(what: &str, value: &Template, known: &[&str]) -> Result<(), Refusal> {
    let word = value.literal().unwrap_or("<...>");
    if known.contains(&word) { Ok(()) } else { Err(unknown(what, word, known)) }
}

fn number(what: &str, value: &Template, most: u32) -> Result<u32, Refusal> {
    let number = value.literal().and_then(|text| text.parse().ok()).filter(|number| (1..=most).contains(number));
    number.ok_or_else(|| (format!("{what} is not a number in range"), format!("write a whole number from 1 to {most}")))
}
