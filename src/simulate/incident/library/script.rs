//! A step of the library: what it does, what that means, and how an analyst would put it.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;

use super::action::{Action, Verb, unknown};
use super::template::{Template, split_name};
use crate::base::error::did_you_mean;
use crate::base::flaw::Flaw;
use crate::base::words::words;
use crate::protocol::attack::Attack;
use crate::protocol::shape::Shape;
use crate::protocol::tools::Priority;
use crate::protocol::workflow::Workflow;
use crate::simulate::incident::detection::{Detections, Rule};
use crate::simulate::incident::truth::{AccountRole, HostRole};

const MOST_EVENTS: usize = 40;
/// A step must end before the next is due.
const MOST_SECONDS: u32 = 180;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Script {
    #[serde(skip)]
    pub(crate) id: String,
    pub(crate) technique: Option<String>,
    #[serde(default)]
    pub(crate) also: Vec<String>,
    /// The alert that it raises, when a storyline turns on it.
    pub(crate) alert: Option<Detection>,
    #[serde(default)]
    pub(crate) cast: IndexMap<String, Role>,
    #[serde(default, rename = "let")]
    pub(crate) values: IndexMap<String, Template>,
    /// Names of `cast` and `let` that keep their value if an earlier step has set one.
    #[serde(default)]
    pub(crate) keeps: Vec<String>,
    #[serde(rename = "events")]
    written: Vec<IndexMap<String, Template>>,
    #[serde(skip)]
    pub(crate) actions: Vec<Action>,
    #[serde(default)]
    pub(crate) credentials: IndexMap<String, Template>,
    #[serde(default)]
    pub(crate) escalation: IndexMap<String, Template>,
    #[serde(default)]
    pub(crate) evasion: IndexMap<String, Template>,
    pub(crate) tool: Option<ToolScript>,
    pub(crate) persistence: Option<Template>,
    #[serde(default)]
    pub(crate) damage: bool,
    /// Whether the step before causes it, as a client's connection does a logon, so that no minutes lie between them.
    #[serde(default)]
    pub(crate) at_once: bool,
    /// What the actor holds after it, where that is not what its events suggest.
    pub(crate) holds: Option<Vec<Held>>,
    /// Whether it exploits a flaw in the storyline's product.
    #[serde(default)]
    pub(crate) exploit: bool,
    #[serde(default)]
    pub(crate) says: Vec<Template>,
    /// The names that its events take from earlier steps.
    #[serde(skip)]
    pub(crate) takes: BTreeSet<String>,
}

words! {
    Held {
        Host = "host",
        Account = "account",
    }
}

#[derive(Debug, Deserialize)]
#[serde(try_from = "DetectionFile")]
pub(crate) enum Detection {
    /// Any of these rules. `prepare` finds them by their names.
    Rules { names: String, rules: Vec<Arc<Rule>> },
    /// Raised on the step's first event, whatever that holds.
    Stated { title: String, severity: Priority },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DetectionFile {
    rule: Option<String>,
    title: Option<String>,
    severity: Option<Priority>,
}

impl TryFrom<DetectionFile> for Detection {
    type Error = &'static str;

    fn try_from(written: DetectionFile) -> Result<Self, Self::Error> {
        match (written.rule, written.title, written.severity) {
            (Some(names), None, None) => Ok(Self::Rules { names, rules: Vec::new() }),
            (None, Some(title), Some(severity)) => Ok(Self::Stated { title, severity }),
            _ => Err("an alert has either a `rule`, or a `title` and a `severity`"),
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ToolScript {
    pub(crate) program: Template,
    pub(crate) name: Option<String>,
}

/// What a name in `cast` stands for.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) enum Role {
    Host(HostRole),
    Account(AccountRole),
    /// A site that is the attacker's, when the step is.
    Outside,
    /// A site that is never the attacker's.
    Familiar,
}

impl TryFrom<String> for Role {
    type Error = String;

    fn try_from(word: String) -> Result<Self, String> {
        let hosts = HostRole::ALL.iter().map(|role| (role.word(), Self::Host(*role)));
        let accounts = AccountRole::ALL.iter().map(|role| (role.word(), Self::Account(*role)));
        let (words, roles): (Vec<_>, Vec<_>) =
            hosts.chain(accounts).chain([("outside", Self::Outside), ("familiar", Self::Familiar)]).unzip();
        let found = words.iter().position(|known| known.eq_ignore_ascii_case(&word));
        found.map(|at| roles[at]).ok_or_else(|| format!("unknown role `{word}`, expected one of {}", words.join(", ")))
    }
}

impl Script {
    pub(crate) fn defines(&self, name: &str) -> bool {
        self.cast.contains_key(name) || self.values.contains_key(name)
    }

    /// Whether it ends on another host, or as another of the company's accounts.
    pub(crate) fn moves_the_actor(&self) -> bool {
        let names = |action: &Action, option: &str| action.option(option).is_some_and(|it| it.literal().is_none());
        self.actions.iter().any(|action| names(action, "on") || names(action, "as"))
    }

    /// Whether it only adds to the tables that analysts look things up in.
    pub(crate) fn is_paperwork(&self) -> bool {
        self.actions.iter().all(|action| matches!(action.verb, Verb::Record | Verb::Ticket))
    }

    /// Reads the events, and says what is wrong. `known` holds every name that a template may use.
    pub(super) fn prepare(&mut self, id: &str, known: &BTreeSet<String>, detections: &Detections) -> Vec<Flaw> {
        self.id = id.to_owned();
        let mut flaws = Vec::new();
        let mut refuse = |at: &[&str], (cause, remedy): (String, String)| {
            flaws.push(Flaw::new(&[&["steps", id], at].concat(), format!("step `{id}`: {cause}"), remedy));
        };
        if !(1..=MOST_EVENTS).contains(&self.written.len()) {
            refuse(&["events"], ("it has no events, or too many".into(), format!("give it 1 to {MOST_EVENTS}")));
        }
        if let Some(Detection::Rules { names, rules }) = &mut self.alert {
            for name in names.split('|').map(str::trim) {
                match detections.rule(name) {
                    Some(rule) => rules.push(Arc::clone(rule)),
                    None => {
                        let remedy = did_you_mean(name, detections.names());
                        let remedy = remedy.unwrap_or_else(|| "name the rule's folder under `detections`".into());
                        refuse(&["alert"], (format!("there is no rule `{name}`"), remedy));
                    }
                }
            }
        }
        let purposes = labels("network", "purpose");
        for (position, written) in std::mem::take(&mut self.written).into_iter().enumerate() {
            let at = ["events", &position.to_string()];
            match Action::read(written, &purposes) {
                Ok(action) => {
                    unknown_names(action.templates(), known).for_each(|fault| refuse(&at, fault));
                    self.actions.push(action);
                }
                Err(fault) => refuse(&at, fault),
            }
        }
        if self.actions.iter().map(|action| action.times * (action.wait + 3)).sum::<u32>() > MOST_SECONDS {
            let cause = format!("it could last over {MOST_SECONDS} seconds, at three an event");
            refuse(&["events"], (cause, "lower `times` or `wait`, or split the step".into()));
        }
        unknown_names(self.values.values(), known).for_each(|fault| refuse(&["let"], fault));
        unknown_names(self.says.iter(), known).for_each(|fault| refuse(&["says"], fault));
        unknown_names(self.persistence.iter(), known).for_each(|fault| refuse(&["persistence"], fault));
        unknown_names(self.tool.iter().map(|tool| &tool.program), known).for_each(|fault| refuse(&["tool"], fault));
        for (task, facts) in
            [("credentials", &self.credentials), ("escalation", &self.escalation), ("evasion", &self.evasion)]
        {
            unknown_names(facts.values(), known).for_each(|fault| refuse(&[task], fault));
            facts
                .keys()
                .filter_map(|method| stray_label(task, "method", method))
                .for_each(|fault| refuse(&[task], fault));
        }
        let privileges = self.escalation.values().map(|privilege| privilege.literal().unwrap_or("<...>"));
        privileges
            .filter_map(|privilege| stray_label("escalation", "privilege", privilege))
            .for_each(|fault| refuse(&["escalation"], fault));
        for (field, ids) in [("technique", self.technique.as_slice()), ("also", &self.also)] {
            ids.iter().filter_map(|id| inactive(id)).for_each(|fault| refuse(&[field], fault));
        }
        let used = self.actions.iter().flat_map(Action::templates).flat_map(Template::names);
        self.takes = used.map(|name| split_name(name).0).filter(|name| !self.defines(name)).map(Into::into).collect();
        self.takes.extend(self.keeps.iter().cloned());
        for name in self.keeps.iter().filter(|name| !self.defines(name)) {
            refuse(&["keeps"], (format!("it keeps `{name}`, but never sets it"), "add it to `cast` or `let`".into()));
        }
        flaws
    }
}

pub(super) fn unknown_names<'a>(
    templates: impl Iterator<Item = &'a Template>,
    known: &BTreeSet<String>,
) -> impl Iterator<Item = (String, String)> {
    let strays = templates.flat_map(Template::names).filter(|name| !known.contains(split_name(name).0));
    strays.map(|name| unknown("value", name, &Vec::from_iter(known.iter().map(String::as_str))))
}

/// The labels that the workflow allows for one part of a task's answer.
fn labels(task: &str, part: &str) -> Vec<String> {
    let workflow = Workflow::built_in();
    let Some(Shape::Facts { parts } | Shape::Profile { parts }) = workflow.task(task).map(|task| &task.answer) else {
        return Vec::new();
    };
    parts.iter().filter(|each| each.name == part).flat_map(|each| each.labels.clone()).collect()
}

pub(super) fn stray_label(task: &str, part: &str, word: &str) -> Option<(String, String)> {
    let labels = labels(task, part);
    let labels: Vec<&str> = labels.iter().map(String::as_str).collect();
    (!labels.contains(&word)).then(|| unknown(part, word, &labels))
}

fn inactive(id: &str) -> Option<(String, String)> {
    let attack = Attack::built_in();
    if attack.techniques.objects.get(id).is_some_and(|technique| technique.is_active()) {
        return None;
    }
    let current = attack.techniques.current(id);
    let remedy =
        if current == id { "use an id such as T1059.001".to_owned() } else { format!("use its successor, {current}") };
    Some((format!("`{id}` is not an active technique of ATT&CK {}", attack.version), remedy))
}
