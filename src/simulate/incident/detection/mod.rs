//! Detections: Sigma rules, built in and the user's, that turn records into alerts. They see records and nothing else.

mod needles;
mod rule;
mod source;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use include_dir::{Dir, include_dir};
use serde_json::{Map, Value};
use walkdir::WalkDir;

use super::row::timestamp;
use super::truth::{Event, Table};
use super::world::World;
use crate::base::error::{Error, Result};
use crate::base::flaw::{Flaw, MOST_FLAWS};
use crate::base::input::files::open_document;
use crate::base::input::{Document, MIB};
use crate::base::json::json_value;
use crate::base::private;
use crate::model::case::fields::{fields_of, unquoted};
use crate::protocol::tools::Priority;
pub(crate) use rule::Rule;
use source::{SOURCES, Source};

static BUILT_IN: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/detections");
const MOST_RULES: usize = 5000;
const HOSTS: [&str; 4] = ["Computer", "node", "s_computername", "DeviceName"];
const ADDRESSES: [&str; 3] = ["id_orig_h", "c_ip", "id_resp_h"];
/// Whoever acts comes before whoever is acted on.
const ACCOUNTS: [&str; 17] = [
    "User",
    "SourceUser",
    "SubjectUserName",
    "TargetUserName",
    "uid",
    "auid",
    "acct",
    "cs_username",
    "UserPrincipalName",
    "UserId",
    "InitiatedBy_user_userPrincipalName",
    "actor_alternateId",
    "userIdentity_userName",
    "userIdentity_arn",
    "srcuser",
    "AccountName",
    "RecipientEmailAddress",
];

pub(super) type Alert = Map<String, Value>;

#[derive(Debug)]
pub(crate) struct Detections {
    rules: BTreeMap<String, Arc<Rule>>,
    watches: Vec<Watch>,
}

/// The rules of one log source.
#[derive(Debug)]
struct Watch {
    source: &'static Source,
    rules: Vec<Arc<Rule>>,
    needles: AhoCorasick,
    /// For each needle, the position of its rule.
    owners: Vec<usize>,
    /// The positions of the rules that have no needles.
    always: BTreeSet<usize>,
}

impl Detections {
    /// The built-in rules, and those in and below the user's folders.
    pub(crate) fn load(folders: &[PathBuf]) -> Result<Self> {
        let built_in =
            BUILT_IN.files().map(|file| Document::new(file.path(), String::from_utf8_lossy(file.contents())));
        let mut documents = Vec::from_iter(built_in);
        for folder in folders {
            documents.extend(read_folder(folder)?);
        }
        Self::read(&documents)
    }

    fn read(documents: &[Document]) -> Result<Self> {
        let mut rules = BTreeMap::new();
        let mut add = |document: &Document| {
            let rule = Arc::new(Rule::read(document)?);
            let Some(taken) = rules.insert(rule.name.clone(), rule) else { return Ok(()) };
            let cause = format!("another rule has the name `{}`", taken.name);
            Err(document.blame(Flaw::new(&["name"], cause, "give this one a `name` of its own")))
        };
        Error::gather(Vec::from_iter(documents.iter().filter_map(|it| add(it).err()).take(MOST_FLAWS)))?;
        let watches = SOURCES.iter().enumerate().filter_map(|(number, source)| {
            let own = Vec::from_iter(rules.values().filter(|rule| rule.source == number).cloned());
            (!own.is_empty()).then(|| Watch::new(source, own))
        });
        Ok(Self { watches: watches.collect::<Result<_>>()?, rules })
    }

    pub(super) fn rule(&self, name: &str) -> Option<&Arc<Rule>> {
        self.rules.get(name)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.rules.keys().map(String::as_str)
    }

    /// The alerts on one piece of work, each with its time. A rule alerts once for a host and an account, as a SIEM would.
    pub(super) fn alerts<'e>(&self, world: &World, events: impl IntoIterator<Item = &'e Event>) -> Vec<(i64, Alert)> {
        let (mut alerts, mut raised) = (Vec::new(), BTreeSet::new());
        for event in events.into_iter().filter(|event| world.collects(event.table)) {
            for rule in self.matching(event.table, &event.line) {
                let place = place(world, event);
                if raised.insert((&rule.name, place.clone())) {
                    alerts.push((event.time.timestamp_millis(), rule.alert(event, place)));
                }
            }
        }
        alerts
    }

    pub(crate) fn matching(&self, table: Table, line: &str) -> Vec<&Rule> {
        let watches = self.watches.iter().filter(|watch| watch.source.holds(table, line));
        let mut rules = Vec::from_iter(watches.flat_map(|watch| watch.candidates(line)));
        if !rules.is_empty() {
            let record = fields_of(line);
            rules.retain(|rule| rule.matches(&record));
        }
        rules
    }
}

impl Watch {
    fn new(source: &'static Source, rules: Vec<Arc<Rule>>) -> Result<Self> {
        let numbered = || rules.iter().map(|rule| &rule.needles).enumerate();
        let always = numbered().filter(|(_, needles)| needles.is_none()).map(|(owner, _)| owner).collect();
        let (owners, texts): (Vec<usize>, Vec<&String>) =
            numbered().flat_map(|(owner, needles)| needles.iter().flatten().map(move |text| (owner, text))).unzip();
        let built = AhoCorasick::builder().ascii_case_insensitive(true).kind(Some(AhoCorasickKind::DFA)).build(texts);
        let needles = built.map_err(|error| Error::input(error).remedy("use fewer detections"))?;
        Ok(Self { source, rules, needles, owners, always })
    }

    fn candidates(&self, line: &str) -> impl Iterator<Item = &Rule> + use<'_> {
        let mut found = self.always.clone();
        found.extend(self.needles.find_overlapping_iter(line).map(|needle| self.owners[needle.pattern().as_usize()]));
        found.into_iter().map(|position| &*self.rules[position])
    }
}

/// A host and an account.
pub(super) type Place = (Option<String>, Option<String>);

impl Rule {
    /// Its alert on this event, if it matches.
    pub(super) fn raise(&self, world: &World, event: &Event) -> Option<Alert> {
        let fires = SOURCES[self.source].holds(event.table, &event.line) && self.matches(&fields_of(&event.line));
        fires.then(|| self.alert(event, place(world, event)))
    }

    pub(super) fn table(&self) -> Table {
        SOURCES[self.source].table
    }

    fn alert(&self, event: &Event, place: Place) -> Alert {
        alert(&self.name, &self.title, self.severity, event, place)
    }
}

/// Its table and exact time find the matched event. It quotes none of it, since what led up to the event shapes its values.
pub(super) fn alert(rule: &str, title: &str, severity: Priority, event: &Event, (host, account): Place) -> Alert {
    let fields = [
        ("title", Some(title.into())),
        ("rule", Some(rule.into())),
        ("severity", Some(json_value(&severity))),
        ("table", Some(event.table.word().into())),
        ("timestamp", Some(timestamp(event.time).into())),
        ("host", host.map(Value::from)),
        ("account", account.map(Value::from)),
    ];
    fields.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect()
}

/// The host that logged or caused an event, and the first of the company's accounts that it names.
fn place(world: &World, event: &Event) -> Place {
    let record = fields_of(&event.line);
    let text = |wanted: &str| record.iter().find(|(name, _)| name == wanted).map(|(_, value)| unquoted(value));
    let host = HOSTS.into_iter().filter_map(text).find_map(|name| world.host(&name));
    // A sensor on the network knows a host by its address.
    let at = |address: &str| world.organisation.hosts.iter().find(|host| host.address == address);
    let host = host.or_else(|| ADDRESSES.into_iter().filter_map(text).find_map(|address| at(&address)));
    let account = ACCOUNTS.into_iter().filter_map(text).find_map(|spelling| {
        let name = spelling.rsplit(['\\', '/']).next()?.split('@').next()?;
        let is_ours = spelling.strip_suffix(&world.organisation.domain).is_some_and(|rest| rest.ends_with('@'));
        (is_ours || world.account_number(name).is_some()).then(|| name.to_owned())
    });
    (host.map(|host| host.name.clone()), account)
}

fn read_folder(folder: &Path) -> Result<Vec<Document>> {
    let mut documents = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry.map_err(|error| Error::reading(folder)(error.into()))?.into_path();
        if !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("yml") || it.eq_ignore_ascii_case("yaml")) {
            continue;
        }
        if documents.len() == MOST_RULES {
            let error = Error::input(format!("this folder holds over {MOST_RULES} rules")).in_file(folder);
            return Err(error.remedy("name a folder with fewer"));
        }
        private::note(&path);
        documents.push(open_document(&path, MIB)?);
    }
    if documents.is_empty() {
        return Err(Error::input("this folder holds no Sigma rules").in_file(folder).remedy("put `.yml` files in it"));
    }
    Ok(documents)
}
