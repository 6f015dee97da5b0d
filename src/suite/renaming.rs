//! Gives a case new names, addresses and dates, alike in its logs, its alerts and its key.

use std::borrow::Cow;
use std::collections::HashMap;
use std::net::Ipv4Addr;

use chrono::{NaiveDate, TimeDelta};
use regex::{Regex, RegexBuilder};

use super::rewrite::rewrite;
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::base::json::compact_json;
use crate::base::text::pattern;
use crate::model::case::checked::Investigation;
use crate::model::case::investigation::InvestigationFile;
use crate::model::case::logs::Packer;

const DAY: i64 = 86_400;
/// A number this near to the recording's time is taken to be a Unix time.
const NEAR: i64 = 60 * DAY;

pub(crate) struct Renaming {
    words: Regex,
    /// By the old name in lower case.
    names: HashMap<String, String>,
    days: i64,
    /// What is added to one part of each private address.
    subnet: u8,
    /// The Unix time of the recording.
    around: Option<i64>,
}

impl Renaming {
    pub(crate) fn new(names: HashMap<String, String>, days: i64) -> Result<Self> {
        let mut old: Vec<&String> = names.keys().collect();
        old.sort_by_key(|name| (std::cmp::Reverse(name.len()), *name));
        let others = [r"\d{4}[-/]\d\d[-/]\d\d(?:T\d\d)?", r"(?:10|172|192)(?:\.\d{1,3}){3}", r"1\d{9}(?:\d{3})?"];
        let source: Vec<String> =
            old.into_iter().map(|name| regex::escape(name)).chain(others.map(str::to_owned)).collect();
        let mut words = RegexBuilder::new(&source.join("|"));
        let words = words.case_insensitive(true).unicode(false).size_limit(1 << 27).dfa_size_limit(1 << 26).build();
        let words =
            words.map_err(|_| Error::input("the case lists too many names").remedy("shorten `staging.recording`"))?;
        Ok(Self { words, names, days, subnet: 0, around: None })
    }

    pub(crate) fn line<'a>(&self, json: &'a str) -> Cow<'a, str> {
        rewrite(json, &self.words, |word| match self.names.get(&word.to_ascii_lowercase()) {
            Some(name) if word.contains(|letter: char| letter.is_ascii_lowercase()) => Some(name.clone()),
            Some(name) => Some(name.to_ascii_uppercase()),
            None if word.contains('.') => self.address(word.parse().ok()?),
            None if word.contains(['-', '/']) => self.date(word),
            None => self.unix_time(word),
        })
    }

    /// Renames what a case says of its logs.
    pub(crate) fn case(&self, file: &mut InvestigationFile) -> Result<()> {
        let text = compact_json(&(&file.alert, &file.key, &file.staging));
        (file.alert, file.key, file.staging) = serde_json::from_str(&self.line(&text)).map_err(|error| {
            Error::input(format!("the case `{}` cannot take new names: {error}", file.id))
                .remedy("remove ordinary words from the names in `staging.recording`")
        })?;
        Ok(())
    }

    /// Hosts that shared a subnet still do. Public addresses are evidence, and stay.
    fn address(&self, address: Ipv4Addr) -> Option<String> {
        let mut parts = address.octets();
        let moved = &mut parts[if address.octets()[0] == 10 { 1 } else { 2 }];
        *moved = moved.wrapping_add(self.subnet);
        address.is_private().then(|| Ipv4Addr::from(parts).to_string())
    }

    /// Years before 1990 stand for "never" or "unknown".
    fn date(&self, word: &str) -> Option<String> {
        let (year, month, day) = (word[..4].parse().ok()?, word[5..7].parse().ok()?, word[8..10].parse().ok()?);
        let date = NaiveDate::from_ymd_opt(year, month, day).filter(|_| (1990..2200).contains(&year))?;
        Some((date + TimeDelta::days(self.days)).to_string().replace('-', &word[4..5]) + &word[10..])
    }

    fn unix_time(&self, word: &str) -> Option<String> {
        let seconds: i64 = word[..10].parse().ok()?;
        ((seconds - self.around?).abs() < NEAR).then(|| format!("{}{}", seconds + self.days * DAY, &word[10..]))
    }
}

/// A recording as a nonce shows it. Lines keep their numbers, so runs under different nonces stay paired.
pub(crate) fn under_nonce(mut case: Investigation, nonce: &str) -> Result<Investigation> {
    case.file.staging.recording.iter_mut().for_each(|recording| recording.original = None);
    let Some(recording) = case.file.staging.recording.as_ref().filter(|_| !nonce.is_empty()) else {
        return Ok(case);
    };
    let digest = sha256_hex(compact_json(&(nonce, &case.file.id)));
    let roll = |part: usize| u32::from_str_radix(&digest[6 * part..6 * part + 6], 16).unwrap_or_default();
    let is_a_table =
        |name: &str| case.file.logs.iter().any(|log| format!("_{}_", log.table).contains(&format!("_{name}_")));
    let kinds = [("host", &recording.hosts), ("user", &recording.accounts), ("corp", &recording.domains)];
    let listed =
        kinds.into_iter().flat_map(|(kind, names)| names.iter().map(move |name| (kind, name.to_ascii_lowercase())));
    let listed = listed.filter(|(_, name)| pattern!("^[a-z][a-z0-9._-]*$").is_match(name) && !is_a_table(name));
    let rename = |(position, (kind, name)): (u32, (&str, String))| {
        // The priority depends on whether a server or an administrator is held, and names are how that shows.
        let part =
            pattern!(r"dc\d*$|^dc|srv|server|sql|^adm|admin|^svc").find(&name).map_or(kind, |part| part.as_str());
        let number = position.wrapping_mul(roll(0) | 1).wrapping_add(roll(1)) & 0xf_ffff;
        (name.clone(), format!("{part}-{number:05x}"))
    };
    // Whole weeks, so that a working day stays one.
    let mut renaming = Renaming::new((0..).zip(listed).map(rename).collect(), -7 * i64::from(1 + roll(2) % 150))?;
    (renaming.subnet, renaming.around) = (1 + (roll(3) % 255) as u8, recording.time.map(|time| time.timestamp()));
    let original = case.content_digest();
    renaming.case(&mut case.file)?;
    case.file.staging.recording.iter_mut().for_each(|recording| recording.original = Some(original.clone()));
    let mut logs = Vec::new();
    for log in &case.logs {
        let (mut packer, mut written) = (Packer::default(), 0);
        log.each(|line, event| {
            (written + 1..line).for_each(|_| _ = packer.add(""));
            written = packer.add(renaming.line(event).as_bytes());
        })?;
        logs.push(packer.finish());
    }
    Ok(Investigation::new(case.file, logs))
}
