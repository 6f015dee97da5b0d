//! Finds the plans, cases, packages, registers and signing keys that a run does not name. Each is known by its content.

use std::collections::{BTreeSet, HashSet, VecDeque};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::base::text::pattern;

/// For each place, nearest first. It keeps a run that starts in a large folder from waiting long.
const MOST_ENTRIES: usize = 20_000;
const LONGEST_START: u64 = 32 << 10;
const NEVER_OURS: [&str; 4] = [".git", "node_modules", "site-packages", "__pycache__"];
const OF_SYSTEM: [&str; 4] = ["/", "/proc", "/sys", "/dev"];

/// Real paths in or under these places, other than those that are `known`.
pub(super) fn search(places: impl Iterator<Item = PathBuf>, known: &BTreeSet<PathBuf>) -> Vec<PathBuf> {
    let (mut found, mut listed) = (Vec::new(), HashSet::new());
    for place in places {
        let (mut folders, mut entries) = (VecDeque::from([place]), 0);
        while let Some(folder) = folders.pop_front().filter(|_| entries < MOST_ENTRIES) {
            if OF_SYSTEM.iter().any(|own| folder == Path::new(own)) || !listed.insert(folder.clone()) {
                continue;
            }
            for entry in folder.read_dir().into_iter().flatten().flatten().take(MOST_ENTRIES) {
                let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
                let Ok(path) = (if is_link { entry.path().canonicalize() } else { Ok(entry.path()) }) else { continue };
                if known.contains(&path) || NEVER_OURS.iter().any(|name| entry.file_name() == *name) {
                    continue;
                }
                entries += 1;
                match path.is_dir() {
                    true if is_package(&path) => found.push(path),
                    true => folders.push_back(path),
                    false => found.extend(is_private_file(&path).then_some(path)),
                }
            }
        }
    }
    found
}

pub(super) fn is_package(folder: &Path) -> bool {
    start_of(&folder.join("data/ledger.jsonl")).is_some_and(|start| is_ledger(&start))
        || folder.join("data/inputs/plan.json").is_file()
}

fn is_ledger(start: &str) -> bool {
    start.starts_with(r#"{"seq":0,"prev":"0000"#)
}

fn is_private_file(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    if name.ends_with(".zip") {
        let archive = path.is_file().then(|| zip::ZipArchive::new(File::open(path).ok()?).ok()).flatten();
        return archive.is_some_and(|zip| zip.file_names().flatten().any(|name| name.ends_with("data/ledger.jsonl")));
    }
    // An editor's copy, such as `plan.yaml~`, has more after its ending.
    let start = pattern!(r"\.(?:ya?ml|json|html)|^plan\b").is_match(&name).then(|| start_of(path)).flatten();
    name.starts_with("signer.key") || start.is_some_and(|start| is_private_text(&start))
}

fn is_private_text(start: &str) -> bool {
    let has_format = pattern!(r#"(?-u:\b)format["']?[ ]*:[ ]*1(?-u:\b)"#).is_match(start);
    let is_plan =
        || pattern!(r#"subject["']?[ ]*:"#).is_match(start) && pattern!(r#"suites["']?[ ]*:"#).is_match(start);
    let of_kind = pattern!(r#"kind["']?[ ]*:[ ]*["']?(?i-u:hunt|investigation|register entry)(?-u:\b)"#);
    let is_viewer = || start.contains("<title>Evidence</title>") && start.contains("require-trusted-types-for");
    has_format && (is_plan() || of_kind.is_match(start)) || is_ledger(start) || is_viewer()
}

/// A pipe or a device is not opened, since that could stall.
fn start_of(path: &Path) -> Option<String> {
    let mut start = Vec::new();
    path.is_file().then(|| File::open(path).ok()?.take(LONGEST_START).read_to_end(&mut start).ok())??;
    Some(String::from_utf8_lossy(&start).into_owned())
}

/// The objects of each git repository that tracks one of these files, since `git show` would give it.
pub(super) fn histories(files: &[PathBuf]) -> Vec<PathBuf> {
    let folders: BTreeSet<&Path> = files.iter().flat_map(|file| file.ancestors().skip(1)).collect();
    let objects = |root: &Path| {
        // In a second worktree, a file names the worktree's folder, and one in that names the repository's.
        let follow = |from: &Path, file: &str| {
            let text = fs::read_to_string(from.join(file)).ok()?;
            Some(from.join(text.trim_start_matches("gitdir:").trim()))
        };
        let own = follow(root, ".git").unwrap_or_else(|| root.join(".git"));
        let index = fs::read(own.join("index")).ok()?;
        let is_tracked = |name: &Path| {
            memchr::memmem::find(&index, &[name.as_os_str().as_encoded_bytes(), b"\0"].concat()).is_some()
        };
        files.iter().filter_map(|file| file.strip_prefix(root).ok()).any(is_tracked).then_some(())?;
        follow(&own, "commondir").unwrap_or(own).join("objects").canonicalize().ok()
    };
    folders.into_iter().filter_map(objects).collect()
}
