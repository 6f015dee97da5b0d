//! What a program must not read: all that this process has noted as private, and whatever of the same kinds lies nearby.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::nearby;
use crate::base::private;

/// In one folder. Each is a mount or a rule, made at every start of the program.
const MOST_COVERS: usize = 500;

pub(super) struct Hidden {
    /// Real paths, none of them inside another.
    pub(super) paths: Vec<PathBuf>,
    /// The run's own, each with the number that the file system gave it.
    noted: Vec<(Option<u64>, PathBuf)>,
}

impl Hidden {
    /// `words` are those of the program's command. The files that they name are its own, and so is its folder.
    pub(super) fn gather<'a>(folder: &Path, words: impl Iterator<Item = &'a String>) -> Self {
        let real = |path: &PathBuf| path.canonicalize().ok();
        let (noted, places) = {
            let private = private::noted();
            // A key may have come through a pipe or a terminal.
            let stored = private.paths.iter().filter_map(real).filter(|path| path.is_file() || path.is_dir());
            (stored.collect::<BTreeSet<_>>(), private.places.clone())
        };
        let in_use = [Some(folder.join(".")), dirs::home_dir(), Some(std::env::temp_dir())].into_iter().flatten();
        let in_use: Vec<PathBuf> = in_use.filter_map(|path| real(&path)).collect();
        let named = words.flat_map(|word| word.split([' ', '='])).filter_map(|word| real(&folder.join(word)));
        let own: Vec<PathBuf> = named.filter(|path| path.is_file() && !noted.contains(path)).collect();
        // A folder that the program needs cannot be hidden whole, so it is searched.
        let is_needed = |path: &Path| {
            let holds = |own: &PathBuf| own.starts_with(path) && !nearby::is_package(path);
            path.is_dir() && (in_use.iter().any(|used| used.starts_with(path)) || own.iter().any(holds))
        };
        let (searched, noted): (Vec<_>, Vec<_>) = noted.into_iter().partition(|path| is_needed(path));

        let near = [folder.join("."), ".".into()].into_iter().chain(searched).chain(places).chain([folder.join("..")]);
        let mut paths: BTreeSet<PathBuf> = noted.iter().cloned().collect();
        let found = nearby::search(near.filter_map(|place| real(&place)), &paths);
        paths.extend(found.into_iter().filter(|path| !is_needed(path)));
        paths.extend(users_key_folders().filter_map(|path| real(&path)).filter(|path| !is_needed(path)));
        paths.extend(nearby::histories(&noted));
        join_full_folders(&mut paths, is_needed);
        // A folder sorts just before all that is in it.
        let mut paths: Vec<PathBuf> = paths.into_iter().collect();
        paths.dedup_by(|path, earlier| path.starts_with(earlier));
        Self { paths, noted: noted.into_iter().map(|path| (number_of(&path), path)).collect() }
    }

    /// One that is no longer where it was. A program that moved it could read it once it is started again.
    pub(super) fn moved(&self) -> Option<&Path> {
        self.noted.iter().find(|(number, path)| number_of(path) != *number).map(|(_, path)| path.as_path())
    }
}

/// Where the key that is made for a user is, whether or not this run signs with it.
fn users_key_folders() -> impl Iterator<Item = PathBuf> {
    let usual = dirs::home_dir().map(|home| home.join(".config"));
    dirs::config_dir().into_iter().chain(usual).map(|folder| folder.join("huntproof"))
}

/// Hides a folder in place of its entries if all of them are hidden, so that a large suite takes one cover. The program
/// can then write nothing there, so a small folder is left as it is.
fn join_full_folders(paths: &mut BTreeSet<PathBuf>, is_needed: impl Fn(&Path) -> bool) {
    let of_files = paths.iter().filter(|path| path.is_file()).filter_map(|path| path.parent());
    let folders: BTreeSet<PathBuf> = of_files.map(Path::to_owned).collect();
    for folder in folders.into_iter().rev().filter(|folder| !is_needed(folder)) {
        let Ok(mut entries) = folder.read_dir() else { continue };
        let hidden = entries.try_fold(0, |count, entry| paths.contains(&entry.ok()?.path()).then_some(count + 1));
        if hidden.is_some_and(|count| count > MOST_COVERS) {
            paths.insert(folder);
        }
    }
}

fn number_of(path: &Path) -> Option<u64> {
    #[cfg(unix)]
    return path.metadata().ok().map(|metadata| std::os::unix::fs::MetadataExt::ino(&metadata));
    #[cfg(not(unix))]
    return path.exists().then_some(0);
}
