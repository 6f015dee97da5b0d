//! Finds the fields that may say when an event happened, and ranks them by their names.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use super::event::Event;
use crate::base::text::{pattern, squash};
use crate::base::zone::Zone;
use crate::model::case::fields::{each_field, fields_of, unquoted};

/// Best first, in each list.
const OWN: &str = "eventtime eventtimestamp eventdatetime systemtime timecreated timecreatedsystemtime activitydatetime \
    requestreceivedtimestamp sourcerealtimetimestamp devicetimestamp devicetime edgestarttimestamp generatetime \
    messagetime occurredat timestamp isotimestamp ts createddatetime datetime dateandtime datumunduhrzeit unixtime time \
    timeofday localtime uhrzeit zeit heure hora eventdate";
const COLLECTED: &str = "timegenerated realtimetimestamp";
const CREATED: &str = "date datum fecha published creationtime createdat createdtime creationdate created createdon \
    createtime datecreate detecteddatetime starttime start rt";
/// Objects in which a collector or a service puts the event that it passes on.
const ENVELOPES: &str = "properties data detail event eventdata metadata udm id attributes fields source raw message log \
    json jsonpayload payload body record content auditdata winlog win system aws office365 o365 audit gcp azure msgraph \
    github okta osquery docker suricata zeek";
const DEEPEST_ENVELOPE: usize = 4;
const MOST_REMEMBERED: usize = 100_000;

/// How far a field's name can be trusted. The best comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    /// The user named it.
    Chosen,
    /// The source wrote it, for when the event happened.
    Own,
    /// Wazuh wrote it when the event arrived, which is mostly at once.
    Relayed,
    /// A collector wrote it: the event's time if it could read that, and else the time of arrival.
    Collected,
    /// Sysmon's `UtcTime`, which the other channels of its host lack.
    Sysmon,
    /// Beside another time, it may be the age of a file or an account, or the date that a mail claims.
    Created,
    /// It is a time only by its ending, or by its value.
    Vague,
    Arrival,
}

impl Standing {
    pub(super) fn is_a_collectors(self) -> bool {
        matches!(self, Self::Relayed | Self::Collected)
    }
}

/// A product in whose events a name means more or less than usual.
#[derive(Clone, Copy, PartialEq)]
enum Product {
    GuardDuty,
    Office,
    Okta,
    Wazuh,
}

/// What a field's path says.
#[derive(Clone, Default)]
struct Meaning {
    time: Option<(Standing, usize)>,
    /// The product in whose events it is the event's own time.
    own_in: Option<Product>,
    /// What it is in Wazuh's alerts, if that differs.
    in_wazuh: Option<(Standing, usize)>,
    /// The product that it is a sign of.
    sign: Option<Product>,
    zone: Option<Zone>,
    is_zone: bool,
    is_envelope: bool,
}

pub(super) struct TimeField<'a> {
    pub(super) path: Cow<'a, str>,
    pub(super) text: Cow<'a, str>,
    pub(super) standing: Standing,
    /// The zone that its name or its product states.
    pub(super) zone: Option<Zone>,
    /// Among the event's own fields, unless it is nested.
    pub(super) position: Option<usize>,
    rank: usize,
    own_in: Option<Product>,
    in_wazuh: Option<(Standing, usize)>,
}

#[derive(Default)]
pub(super) struct Found<'a> {
    /// Best first.
    pub(super) times: Vec<TimeField<'a>>,
    /// The path and the text of each field that names a zone.
    zones: Vec<(String, String)>,
    products: Vec<Product>,
}

impl Found<'_> {
    /// The path and the text of a field such as `tz` beside this one.
    pub(super) fn zone_beside(&self, field: &TimeField<'_>) -> Option<&(String, String)> {
        let beside = self.zones.iter().find(|(path, _)| parent(path) == parent(&field.path));
        beside.filter(|_| !field.standing.is_a_collectors())
    }

    /// The day that goes with a time of day.
    pub(super) fn date_beside(&self, field: &TimeField<'_>) -> Option<&TimeField<'_>> {
        let is_a_date = |other: &&TimeField<'_>| pattern!("(?i)date|datum|fecha").is_match(&other.path);
        self.times
            .iter()
            .filter(is_a_date)
            .find(|other| parent(&other.path) == parent(&field.path) && other.path != field.path)
    }
}

fn parent(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(parent, _)| parent)
}

pub(super) struct TimeFields {
    /// The squashed paths that the user named.
    chosen: Vec<String>,
    /// Those of them that some event had.
    pub(super) seen: HashSet<String>,
    /// By the field's number.
    outer: Vec<Meaning>,
    nested: HashMap<String, Meaning>,
}

impl TimeFields {
    pub(super) fn new(chosen: &[String]) -> Self {
        let chosen = chosen.iter().map(|path| squash(path)).collect();
        Self { chosen, seen: HashSet::new(), outer: Vec::new(), nested: HashMap::new() }
    }

    pub(super) fn find<'a>(&mut self, event: &'a Event) -> Found<'a> {
        let mut found = Found::default();
        while self.outer.len() < event.names().count() {
            let meaning = self.meaning(event.names().name(self.outer.len()));
            self.outer.push(meaning);
        }
        for (position, field) in event.fields.iter().enumerate() {
            let meaning = &self.outer[field.number];
            if let Some(product) = meaning.sign {
                found.products.push(product);
            }
            if meaning.time.is_some() || meaning.is_zone || meaning.is_envelope {
                let (path, value, is_envelope) = (event.name(field), event.value(field), meaning.is_envelope);
                found.add(meaning, || (path.into(), time_text(value)), Some(position));
                if is_envelope {
                    self.look_into(path, value, 1, &mut found);
                }
            }
        }
        for field in &mut found.times {
            if let Some(product) = field.own_in.filter(|product| found.products.contains(product)) {
                field.standing = Standing::Own;
                // Microsoft 365 writes UTC with no mark.
                field.zone = field.zone.take().or((product == Product::Office).then_some(Zone::UTC));
            } else if let Some(ranked) = field.in_wazuh.filter(|_| found.products.contains(&Product::Wazuh)) {
                (field.standing, field.rank) = ranked;
            }
        }
        // Of two that are named alike, the inner is the source's.
        found.times.sort_by_key(|field| (field.standing, field.rank, std::cmp::Reverse(parent(&field.path).len())));
        found
    }

    /// An envelope is an object, or a text that holds one.
    fn look_into(&mut self, outer: &str, value: &str, depth: usize, found: &mut Found<'_>) {
        if depth > DEEPEST_ENVELOPE || !value.starts_with('{') && !value.starts_with("\"{") {
            return;
        }
        let _ = each_field(&unquoted(value), |name, value| {
            let path = format!("{outer}.{name}");
            let meaning = self.nested.get(&path).cloned().unwrap_or_else(|| {
                let meaning = self.meaning(&path);
                self.nested.extend((self.nested.len() < MOST_REMEMBERED).then(|| (path.clone(), meaning.clone())));
                meaning
            });
            found.products.extend(meaning.sign);
            found.add(&meaning, || (path.clone().into(), time_text(value).into_owned().into()), None);
            if meaning.is_envelope {
                self.look_into(&path, value, depth + 1, found);
            }
        });
    }

    /// A path reads alike whether the event is nested or has dots in its names.
    fn meaning(&mut self, path: &str) -> Meaning {
        let (bare, zone) = without_zone(path);
        let parts: Vec<String> = bare.split('.').map(squash).collect();
        let (name, outer) = parts.split_last().expect("a split has a part");
        let is_within_reach = outer.iter().all(|part| rank(ENVELOPES, part).is_some());
        let zone = zone.or_else(|| pattern!("^(?:utc|gmt)|(?:utc|gmt)(?:time)?$").is_match(name).then_some(Zone::UTC));
        let whole = squash(path);
        let mut meaning = Meaning {
            time: standing(bare.rsplit('.').next().unwrap_or(bare), name, is_within_reach),
            own_in: own_in(name).filter(|_| is_within_reach),
            in_wazuh: in_wazuh(name, outer, is_within_reach),
            sign: sign(&parts),
            zone,
            is_zone: rank("tz timezone tzoffset utcoffset gmtoffset timezoneoffset dtz", name).is_some(),
            is_envelope: is_within_reach && (rank(ENVELOPES, name).is_some() || outer == ["data"])
                || self.chosen.iter().any(|chosen| chosen.len() > whole.len() && chosen.starts_with(&whole)),
        };
        if let Some(position) = self.chosen.iter().position(|chosen| *chosen == whole || *chosen == squash(bare)) {
            self.seen.insert(self.chosen[position].clone());
            (meaning.time, meaning.own_in, meaning.in_wazuh) = (Some((Standing::Chosen, position)), None, None);
        }
        meaning
    }
}

impl<'a> Found<'a> {
    fn add(
        &mut self,
        meaning: &Meaning,
        field: impl FnOnce() -> (Cow<'a, str>, Cow<'a, str>),
        position: Option<usize>,
    ) {
        if meaning.is_zone {
            let (path, text) = field();
            self.zones.push((path.into_owned(), text.into_owned()));
        } else if let Some((standing, rank)) = meaning.time {
            let ((path, text), Meaning { zone, own_in, in_wazuh, .. }) = (field(), meaning.clone());
            // A number in `ResponseTime` is no date.
            let is_amount = standing >= Standing::Created
                && text.parse::<f64>().is_ok_and(|number| number < 5e8)
                && !path.eq_ignore_ascii_case("date");
            if !is_amount && !["", "-", "null"].contains(&&*text) {
                self.times.push(TimeField { path, text, standing, zone, position, rank, own_in, in_wazuh });
            }
        }
    }
}

/// The fields of any name that hold a date with a time of day, for an event that has no usual one.
pub(super) fn by_value(event: &Event) -> Found<'_> {
    let timed = pattern!(r#"(?-u)^"(?:[ -~]{0,24}\d{4}[ -~]{0,12}\d:\d\d[ -~]{0,30}|\\?/Date\(\d+[ -~]{0,8})"$"#);
    let mut found = Found::default();
    for field in event.fields.iter().filter(|field| timed.is_match(&event.value(field).replace('\u{202f}', " "))) {
        let path = event.name(field);
        let meaning = Meaning { time: Some((Standing::Vague, 0)), zone: without_zone(path).1, ..Meaning::default() };
        found.add(&meaning, || (path.into(), unquoted(event.value(field))), None);
    }
    found
}

fn rank(names: &str, name: &str) -> Option<usize> {
    names.split_whitespace().position(|known| known == name)
}

/// Portals add the zone to a header, as in `TimeGenerated [UTC]`, and Sentinel adds `_t` to a custom log's times.
fn without_zone(path: &str) -> (&str, Option<Zone>) {
    let found = pattern!(r"^(.+?)(?:_t|\s*[\[(]([^\[\]()]*)[\])])$").captures(path);
    let part = |group: usize| Some(found.as_ref()?.get(group)?.as_str());
    (part(1).unwrap_or(path), part(2).and_then(|zone| zone.parse().ok()))
}

/// `name` is `written`, squashed.
fn standing(written: &str, name: &str, is_within_reach: bool) -> Option<(Standing, usize)> {
    let plain = pattern!("^(?:utc|gmt)|(?:utc|gmt)$").replace(name, "");
    let listed = |standing: Standing, names: &str| rank(names, &plain).map(|rank| (standing, rank));
    let known = match written {
        _ if !is_within_reach => None,
        "@timestamp" | "_time" => Some((Standing::Collected, 0)),
        _ if name == "utctime" => Some((Standing::Sysmon, 0)),
        _ => (listed(Standing::Own, OWN).or_else(|| listed(Standing::Collected, COLLECTED)))
            .or_else(|| listed(Standing::Created, CREATED)),
    };
    let is_a_time = pattern!("(?:time|timestamp|date|utc|edat|ingested)$|^time").is_match(name);
    let is_arrival = pattern!("ingest|receiv|receipt|index|collect|arriv|processed|insert|backend").is_match(name);
    known.or(is_a_time.then_some((if is_arrival { Standing::Arrival } else { Standing::Vague }, 0)))
}

fn own_in(name: &str) -> Option<Product> {
    match name {
        "published" => Some(Product::Okta),
        "creationtime" | "creationdate" => Some(Product::Office),
        "createdat" => Some(Product::GuardDuty),
        _ => None,
    }
}

/// Wazuh puts each source's event under `data`, often within an object of that source's name.
fn in_wazuh(name: &str, outer: &[String], is_within_reach: bool) -> Option<(Standing, usize)> {
    let created = || rank(CREATED, name).filter(|_| is_within_reach).map(|rank| OWN.len() + rank);
    match outer.iter().map(String::as_str).find(|part| *part != "source") {
        None => (name == "timestamp").then_some((Standing::Relayed, 0)),
        Some("data") => rank(OWN, name).or_else(created).map(|rank| (Standing::Own, rank)),
        Some(_) => None,
    }
}

fn sign(parts: &[String]) -> Option<Product> {
    let has = |names: &str| parts.iter().any(|part| rank(names, part).is_some());
    match () {
        () if has("workload recordtype auditdata office365") => Some(Product::Office),
        () if has("eventtype eventtypes") => Some(Product::Okta),
        () if has("schemaversion detectorid") => Some(Product::GuardDuty),
        () if has("decoder predecoder manager fulllog") => Some(Product::Wazuh),
        () => None,
    }
}

/// A time's text, also from a list of one, and from the objects of Windows, PowerShell, MongoDB and Protocol Buffers.
fn time_text(value: &str) -> Cow<'_, str> {
    if let Some(only) = value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        return unquoted(only.trim());
    }
    if !value.starts_with('{') {
        return unquoted(value);
    }
    let members = fields_of(value);
    let member =
        |names: &str| members.iter().find(|(name, _)| rank(names, &squash(name)).is_some()).map(|(_, it)| unquoted(it));
    match (member("seconds"), member("nanos")) {
        (Some(seconds), nanos) => format!("{seconds}.{:0>9}", nanos.unwrap_or_default()).into(),
        (None, _) => member("systemtime value date").unwrap_or_default(),
    }
}
