//! The code of a `command` subject, which no plan's digest covers. One run must not hold the answers of two programs.
//!
//! Only what is plainly code counts, since a program may write its own logs and data beside it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::{Component, Path, PathBuf};

use chrono::{DateTime, Utc};
use walkdir::{DirEntry, WalkDir};

use super::history::History;
use crate::base::digest::{measure, sha256_hex};
use crate::base::error::{Error, Result};
use crate::base::output::parent_of;
use crate::base::text::pattern;
use crate::protocol::settings::Settings;
use crate::protocol::settings::kind::{ByKind, CommandSettings};

const SOURCE: &str = r"(?i)\.(py|pyz|[cm]?[jt]s|rb|sh|bash|ps1|pl|php|lua|r|go|java|jar|wasm)$";
/// These count only if the command names them.
const SETTINGS: &str = r"(?i)\.(ya?ml|toml|ini|md|j2|jinja|txt|json)$";
/// An update of the system is no change of the subject.
const RUNTIME: &str =
    r"^(python[\d.]*|node|deno|bun|npx|npm|uvx?|ruby|perl|php|java|go|cargo|pwsh|(ba|da|z)?sh|env|sudo|docker|podman)$";
const NOT_ITS_OWN: [&str; 4] = ["node_modules", "site-packages", "__pycache__", "target"];
const DEEPEST: usize = 6;
/// Under each folder, which may be a whole home.
const MOST_ENTRIES: usize = 20_000;
const MOST_FILES: usize = 2_000;
const DIGITS: usize = 16;

/// Its parts, by a digest of each one's name, which keeps the names out of the evidence.
#[derive(Default)]
pub(super) struct Code(BTreeMap<String, Part>);

struct Part {
    path: PathBuf,
    digest: String,
    /// When it was last written, if it is a file that the program may write itself.
    written: Option<DateTime<Utc>>,
}

impl Code {
    pub(super) fn of(subject: &Settings) -> Self {
        let ByKind::Command(command) = &subject.by_kind else { return Self::default() };
        let folder = subject.folder.join(".");
        let named = named_files(command, &folder);
        let scripts = named.iter().filter(|(_, path)| is_source(path));
        let mut roots: Vec<_> = scripts.map(|(name, path)| (name.as_str(), parent_of(path))).collect();
        if roots.is_empty() && is_runtime(&command.program) {
            roots.push(("", &folder));
        }
        let beside = roots.into_iter().flat_map(|(name, root)| {
            // Beside a program in another language, a shell's scripts are the user's own errands.
            let sources = sources_under(root).filter(move |inside| is_shell(Path::new(name)) || !is_shell(inside));
            sources.map(move |inside| (format!("{name}/{}", inside.display()), root.join(inside), true))
        });
        let named = named.iter().map(|(name, path)| (name.clone(), path.clone(), pattern!(SETTINGS).is_match(name)));
        let measured = |(name, path, may_be_its_output): (String, PathBuf, bool)| {
            let file = File::open(&path).ok()?;
            let written = file.metadata().and_then(|it| it.modified()).ok().filter(|_| may_be_its_output);
            let (digest, _) = measure(&mut BufReader::new(file)).ok()?;
            Some((name, Part { path, digest, written: written.map(DateTime::from) }))
        };
        let short = |(name, part): (String, Part)| {
            (sha256_hex(name)[..DIGITS].to_owned(), Part { digest: part.digest[..DIGITS].to_owned(), ..part })
        };
        Self(named.chain(beside).filter_map(measured).chain(absolute_paths(command)).map(short).collect())
    }

    pub(super) fn digests(&self) -> BTreeMap<String, String> {
        self.0.iter().map(|(name, part)| (name.clone(), part.digest.clone())).collect()
    }

    /// A file that was added or removed matters only through one that has changed. One that was written while the run
    /// went on is taken for the program's own work.
    pub(super) fn require_same_as(&self, history: &History) -> Result<()> {
        let has_changed = |(name, part): &(&String, &Part)| {
            history.code.get(*name).is_some_and(|then| *then != part.digest)
                && part.written.is_none_or(|written| !history.went_on_at(written))
        };
        self.0.iter().find(has_changed).map_or(Ok(()), |(_, Part { path, .. })| {
            Err(Error::input("the subject's code has changed since it gave the answers in this run's folder")
                .in_file(PathBuf::from_iter(path.components().filter(|part| *part != Component::CurDir)))
                .remedy("name a new folder with --out, or put the file back as it was"))
        })
    }
}

/// The stored plan has only their last parts, so its digest cannot tell `/v1/agent.py` from `/v2/agent.py`.
fn absolute_paths(command: &CommandSettings) -> impl Iterator<Item = (String, Part)> {
    let words = [&command.program].into_iter().chain(&command.arguments).flat_map(|word| word.split([' ', '=']));
    let paths = words.enumerate().filter(|(_, word)| Path::new(word).is_absolute() && Path::new(word).exists());
    paths.map(|(position, word)| {
        (format!("\0{position}"), Part { path: word.into(), digest: sha256_hex(word), written: None })
    })
}

fn is_shell(path: &Path) -> bool {
    path.extension().is_some_and(|ending| ["sh", "bash", "ps1"].iter().any(|shell| ending.eq_ignore_ascii_case(shell)))
}

fn is_source(path: &Path) -> bool {
    pattern!(SOURCE).is_match(&path.to_string_lossy())
}

fn is_runtime(program: &str) -> bool {
    Path::new(program).file_name().is_some_and(|name| pattern!(RUNTIME).is_match(&name.to_string_lossy()))
}

/// The program and the files among its arguments, each by the word that names it.
fn named_files(command: &CommandSettings, folder: &Path) -> Vec<(String, PathBuf)> {
    let places = match Path::new(&command.program).components().count() {
        1 => std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect(),
        _ => vec![folder.to_owned()],
    };
    let program = places.iter().map(|place| place.join(&command.program)).find(|path| path.is_file());
    let program = program.filter(|_| !is_runtime(&command.program)).map(|path| (command.program.clone(), path));
    let words = command.arguments.iter().filter_map(|argument| argument.rsplit('=').next());
    let words = words.filter(|word| is_source(Path::new(word)) || pattern!(SETTINGS).is_match(word));
    let arguments = words.map(|word| (word.to_owned(), folder.join(word))).filter(|(_, path)| path.is_file());
    program.into_iter().chain(arguments).collect()
}

/// By their paths within the folder.
fn sources_under(root: &Path) -> impl Iterator<Item = PathBuf> {
    let is_its_own = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && !NOT_ITS_OWN.contains(&&*name)
    };
    // A folder's files come before its folders, so that the limits leave out what is furthest off.
    let order = |entry: &DirEntry| (entry.file_type().is_dir(), entry.file_name().to_owned());
    let entries = WalkDir::new(root).max_depth(DEEPEST).sort_by_key(order).into_iter().filter_entry(is_its_own);
    let sources =
        entries.take(MOST_ENTRIES).flatten().filter(|entry| is_source(entry.path()) && entry.path().is_file());
    sources.take(MOST_FILES).filter_map(move |entry| Some(entry.path().strip_prefix(root).ok()?.to_owned()))
}
