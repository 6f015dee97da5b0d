//! OTRF Security Datasets: each capture with its metadata, as an investigation.
//!
//! The metadata labels a capture as a whole, so the key has its verdict and techniques, and no events or entities.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use serde::Deserialize;
use serde_json::Value;

use super::draft::Draft;
use super::files;
use super::logs::recorded::{Place, Recorded};
use super::logs::{Case, ReadOptions};
use crate::base::error::Result;
use crate::base::input::MIB;
use crate::base::input::files::open_document;
use crate::base::output::parent_of;
use crate::base::text::pattern;
use crate::model::case::Source;
use crate::model::case::investigation::{Key, TrueVerdict};
use crate::model::case::roles::Gists;
use crate::protocol::attack::Attack;

/// The capture's own title would give the answer away.
const TITLE: &str = "Suspicious activity";
/// Reconnaissance and resource development happen on the attacker's side, which no capture records.
const UNSEEN_TACTICS: [&str; 2] = ["TA0042", "TA0043"];
/// A shorter command, such as `cmd`, is run by everybody.
const SHORTEST_COMMAND: usize = 6;
/// Further on, a shell has often filled in variables.
const TELLING_START: usize = 40;

#[derive(Deserialize)]
struct Metadata {
    id: String,
    attack_mappings: Option<Vec<Mapping>>,
    files: Vec<Link>,
    simulation: Option<Simulation>,
}

#[derive(Deserialize)]
struct Mapping {
    technique: Option<String>,
    #[serde(rename = "sub-technique")]
    sub_technique: Option<Value>,
    tactics: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Link {
    link: String,
}

#[derive(Deserialize)]
struct Simulation {
    adversary_view: Option<String>,
}

pub(crate) fn import(paths: &[PathBuf], reading: &ReadOptions, suite: &mut Draft) -> Result<()> {
    let folders: Vec<PathBuf> =
        paths.iter().map(|path| if path.is_file() { parent_of(path) } else { path }.to_owned()).collect();
    let described = files::find(paths, &["yaml", "yml"], suite)?;
    let captures = files::find(&folders, &["zip", "gz", "json", "log", "csv", "evtx"], suite)?;
    let (mut used, mut ids) = (HashSet::new(), HashSet::new());
    for path in described.iter().filter(|path| pattern!(r"(?i)\.ya?ml$").is_match(&path.to_string_lossy())) {
        let metadata: Metadata = match open_document(path, MIB).and_then(|document| document.yaml()) {
            Ok(metadata) => metadata,
            Err(error) if paths.contains(path) => return Err(error),
            Err(error) => {
                suite.skip(path, None, format!("not the metadata of a capture: {}", error.cause()));
                continue;
            }
        };
        let found: IndexSet<&PathBuf> =
            metadata.files.iter().filter_map(|file| nearest(&file.link, path, &captures)).collect();
        used.extend(found.iter().copied());
        if found.is_empty() || !ids.insert(metadata.id.clone()) {
            suite.skip(
                path,
                Some(&metadata.id),
                if found.is_empty() { "none of its files is here" } else { "a duplicate" },
            );
            continue;
        }
        if found.len() < metadata.files.len() {
            suite.note(format!(
                "{}: {} of its {} files are here, so a keyed technique may not show.",
                metadata.id,
                found.len(),
                metadata.files.len()
            ));
        }
        capture(&metadata, &found.into_iter().cloned().collect::<Vec<_>>(), path, reading, suite)?;
    }
    let is_named = |capture: &Path| paths.iter().any(|path| capture.starts_with(path));
    for capture in captures.iter().filter(|capture| !used.contains(capture) && is_named(capture)) {
        suite.skip(capture, None, "no metadata lists it: `suite import logs` reads it");
    }
    Ok(())
}

/// The file whose path ends most like the link. A capture's host and network files can have the same name.
fn nearest<'a>(link: &str, metadata: &Path, captures: &'a [PathBuf]) -> Option<&'a PathBuf> {
    let likeness = |path: &Path| {
        let ending = path
            .iter()
            .rev()
            .zip(link.rsplit('/'))
            .take_while(|(own, linked)| own.eq_ignore_ascii_case(linked))
            .count();
        (ending, path.iter().zip(metadata).take_while(|(own, other)| own == other).count())
    };
    captures.iter().filter(|path| likeness(path).0 > 0).min_by_key(|path| Reverse(likeness(path)))
}

fn capture(
    metadata: &Metadata,
    files: &[PathBuf],
    path: &Path,
    reading: &ReadOptions,
    suite: &mut Draft,
) -> Result<()> {
    let mut reading = reading.clone();
    // The operator often saved the capture on the recorded host, under a name that says what was done.
    reading.mask.extend(
        files.iter().filter_map(|file| file.file_stem()?.to_str()).filter(|stem| stem.contains('_')).map(str::to_owned),
    );
    let mut recorded = match reading.read(files, &[], HashSet::new(), suite) {
        Err(error) if error.cause() == "the files hold no event" => {
            suite.skip(path, Some(&metadata.id), "its files hold no event");
            return Ok(());
        }
        read => read?,
    };
    let transcript = metadata.simulation.as_ref().and_then(|simulation| simulation.adversary_view.as_deref());
    let transcript = recorded.mask.text(transcript.unwrap_or_default());
    let first = first_command(&recorded, &transcript)?;
    let case = Case {
        id: metadata.id.clone(),
        alert: recorded.alert(TITLE, first)?,
        key: Key { techniques: techniques(metadata, suite), partial: true, ..Key::of(TrueVerdict::Malicious) },
        known: first.into_iter().collect(),
        related: Vec::new(),
        source: Source::published("OTRF Security Datasets", "MIT; © 2021 Open Threat Research Forge"),
    };
    recorded.save(case, path, suite)
}

fn techniques(metadata: &Metadata, suite: &mut Draft) -> Vec<String> {
    let (attack, mut ids) = (Attack::built_in(), IndexSet::new());
    for mapping in metadata.attack_mappings.iter().flatten() {
        let Some(parent) = mapping.technique.as_deref().map(str::trim) else { continue };
        let id = match &mapping.sub_technique {
            Some(Value::String(digits)) if !digits.trim().is_empty() => format!("{parent}.{:0>3}", digits.trim()),
            Some(Value::Number(number)) => format!("{parent}.{:0>3}", number.to_string()),
            _ => parent.to_owned(),
        };
        let tactics = mapping.tactics.as_deref().unwrap_or_default();
        if !tactics.is_empty() && tactics.iter().all(|tactic| UNSEEN_TACTICS.contains(&tactic.trim())) {
            suite.note(format!("{}: {id} is not keyed, since it happened on the attacker's side.", metadata.id));
        } else if attack.techniques.objects.contains_key(&id) {
            ids.insert(id);
        } else {
            suite.note(format!("{}: {id} is not keyed, since ATT&CK has no such technique.", metadata.id));
        }
    }
    ids.into_iter().collect()
}

/// The earliest event whose command line the operator typed. It raises the alert, and is no part of the key.
fn first_command(recorded: &Recorded, transcript: &str) -> Result<Option<Place>> {
    let after_prompt = |line: &str| [line, line.split_once('>').map_or("", |(_, typed)| typed)].map(command_start);
    let typed: HashSet<String> =
        transcript.lines().flat_map(after_prompt).filter(|typed| typed.len() >= SHORTEST_COMMAND).collect();
    let (mut found, mut reader) = (Vec::new(), Gists::default());
    for (position, table) in recorded.tables.iter().enumerate().filter(|_| !typed.is_empty()) {
        let mut events = table.log.events();
        while let Some((line, event)) = events.next_through(u64::MAX)? {
            let gist = Some(event)
                .filter(|event| event.contains("\"CommandLine\":"))
                .map(|event| reader.of(event))
                .unwrap_or_default();
            if gist.detail.is_some_and(|(field, text)| field == "CommandLine" && typed.contains(&command_start(&text)))
            {
                found.push((gist.timestamp, (position, line)));
                break;
            }
        }
    }
    Ok(found.into_iter().min().map(|(_, place)| place))
}

/// A command's start, without what a shell changes: quotes, spaces, letter case, and its program's folder and ending.
fn command_start(command: &str) -> String {
    let command = command.trim().to_lowercase();
    let (program, arguments) = match command.strip_prefix('"') {
        Some(rest) => rest.split_once('"').unwrap_or((rest, "")),
        None => command.split_once(' ').unwrap_or((&command, "")),
    };
    let program = program.rsplit(['\\', '/']).next().unwrap_or_default().trim_end_matches(".exe");
    program
        .chars()
        .chain(arguments.chars())
        .filter(|letter| !letter.is_whitespace() && !"\"',".contains(*letter))
        .take(TELLING_START)
        .collect()
}
