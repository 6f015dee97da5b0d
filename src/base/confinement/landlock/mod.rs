//! Hides files with Landlock, which needs no privilege.
//!
//! Landlock can only grant, and a grant holds for all that is under a folder. So no folder above a hidden file is
//! granted, and each of its other entries is. That leaves out what is made there later, such as a new file in the
//! working folder. A thread outside the restriction opens those for the program.

mod broker;
mod seccomp;

use std::collections::{BTreeSet, HashSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use ::landlock::{AccessFs, CompatLevel, Compatible, PathBeneath, Ruleset, RulesetAttr, RulesetCreatedAttr};
use nix::fcntl::{OFlag, open};
use nix::sys::stat::Mode;

use broker::{Broker, identity};

pub(super) fn restrict_this_thread(hidden: &[PathBuf]) -> io::Result<()> {
    let above: BTreeSet<&Path> = hidden.iter().flat_map(|path| path.ancestors().skip(1)).collect();
    let identities = |path: &Path| path.metadata().ok().map(|metadata| identity(&metadata));
    let mut broker =
        Broker { hidden: hidden.iter().filter_map(|path| identities(path)).collect(), granted: HashSet::new() };
    let of_above: HashSet<_> = above.iter().filter_map(|path| identities(path)).collect();
    // Without `Refer`, no file could be moved to another folder.
    let ruleset = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
    let ruleset = ruleset.handle_access(AccessFs::ReadFile | AccessFs::Refer).and_then(Ruleset::create);
    let mut ruleset = ruleset.map_err(io::Error::other)?;
    for entry in above.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten() {
        // A grant goes to the file and not to its name, so a second name of a hidden file must get none.
        let Ok(file) = open(&entry.path(), OFlag::O_PATH | OFlag::O_NOFOLLOW | OFlag::O_CLOEXEC, Mode::empty()) else {
            continue;
        };
        let file = std::fs::File::from(file);
        let Ok(metadata) = file.metadata() else { continue };
        let own = identity(&metadata);
        if metadata.is_symlink() || broker.hidden.contains(&own) || of_above.contains(&own) {
            continue;
        }
        let access = if metadata.is_dir() { AccessFs::ReadFile | AccessFs::Refer } else { AccessFs::ReadFile.into() };
        ruleset = ruleset.add_rule(PathBeneath::new(file, access)).map_err(io::Error::other)?;
        broker.granted.insert(own);
    }
    // This thread shares its memory with the broker, so the program must not be able to attach to it.
    nix::sys::prctl::set_dumpable(false)?;
    let (listeners, listener) = mpsc::channel();
    std::thread::spawn(move || listener.recv().map(|listener| broker.serve(&listener)));
    ruleset.restrict_self().map_err(io::Error::other)?;
    listeners.send(seccomp::Listener::install()?).map_err(io::Error::other)
}
