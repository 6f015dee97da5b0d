//! The code of a `command` subject, which no plan's digest covers. One run must not hold the answers of two programs.
//!
//! Only what is plainly code counts, since a program may write its own logs and data beside it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::BufReader;
use std::path::{Component, Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::base::digest::{measure, sha256_hex};
use crate::base::error::{Error, Result};
use crate::base::output::parent_of;
use crate::base::text::pattern;
use crate::protocol::settings::Settings;
use crate::protocol::settings::kind::{ByKind, CommandSettings};

const SOURCE: &str = r"(?i)\.(py|pyz|[cm]?[jt]s|rb|sh|bash|ps1|pl|php|lua|r|go|java|jar|wasm)$";
/// These count only if the command names them.
const SETTINGS: &str = r"(?i)\.(ya?ml|toml|ini|md|j2|jinja)$";
/// An update of the system is no change of the subject.
const RUNTIME: &str =
    r"^(python[\d.]*|node|deno|bun|npx|npm|uvx?|ruby|perl|php|java|go|cargo|pwsh|(ba|da|z)?sh|env|sudo|docker|podman)$";
const NOT_ITS_OWN: [&str; 4] = ["node_modules", "site-packages", "__pycache__", "target"];
const DEEPEST: usize = 6;
/// Under each folder, which may be a whole home.
const MOST_ENTRIES: usize = 20_000;
const MOST_FILES: usize = 2_000;
const DIGITS: usize = 16;

/// Each file's path and digest, by a digest of its name, which keeps the names out of the evidence.
#[derive(Default)]
pub(super) struct Code(BTreeMap<String, (PathBuf, String)>);

impl Code {
    pub(super) fn of(subject: &Settings) -> Self {
        let ByKind::Command(command) = &subject.by_kind else { return Self::default() };
        let folder = subject.folder.join(".");
        let mut files = named_files(command, &folder);
        let scripts = files.iter().filter(|(_, path)| is_source(path));
        let mut roots: Vec<_> = scripts.map(|(name, path)| (name.clone(), parent_of(path).to_owned())).collect();
        if roots.is_empty() && is_runtime(&command.program) {
            roots.push((String::new(), folder));
        }
        for (name, root) in roots {
            files
                .extend(sources_under(&root).map(|inside| (format!("{name}/{}", inside.display()), root.join(inside))));
        }
        let measured = |(name, path): (String, PathBuf)| {
            let (digest, _) = measure(&mut BufReader::new(File::open(&path).ok()?)).ok()?;
            Some((sha256_hex(name)[..DIGITS].to_owned(), (path, digest[..DIGITS].to_owned())))
        };
        Self(files.into_iter().filter_map(measured).collect())
    }

    pub(super) fn digests(&self) -> BTreeMap<String, String> {
        self.0.iter().map(|(name, (_, digest))| (name.clone(), digest.clone())).collect()
    }

    /// A file that was added or removed matters only through one that has changed.
    pub(super) fn require_same_as(&self, recorded: &BTreeMap<String, String>) -> Result<()> {
        let changed = self.0.iter().find(|(name, (_, digest))| recorded.get(*name).is_some_and(|then| then != digest));
        changed.map_or(Ok(()), |(_, (path, _))| {
            Err(Error::input("the subject's code has changed since it gave the answers in this run's folder")
                .in_file(PathBuf::from_iter(path.components().filter(|part| *part != Component::CurDir)))
                .remedy("name a new folder with --out, or put the file back as it was"))
        })
    }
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
