//! Hides files under empty mounts that only this process and its children see.

use std::path::PathBuf;
use std::{fs, io};

use nix::errno::Errno;
use nix::mount::{MsFlags, mount};
use nix::sched::{CloneFlags, unshare};
use nix::unistd::{getegid, geteuid};

const NONE: Option<&str> = None;

/// The process must have one thread.
pub(super) fn cover(hidden: &[PathBuf]) -> io::Result<()> {
    // Root does without a user namespace, in which it would lose its rights over other users' files.
    unshare(CloneFlags::CLONE_NEWNS).or_else(|_| enter_user_namespace())?;
    // The system's later mounts still come in, and ours do not go out.
    mount(NONE, "/", NONE, MsFlags::MS_REC | MsFlags::MS_SLAVE, NONE)?;
    for path in hidden {
        let covered = match path.is_dir() {
            true => mount(Some("hidden"), path, Some("tmpfs"), MsFlags::MS_RDONLY, Some("mode=555")),
            false => mount(Some("/dev/null"), path, NONE, MsFlags::MS_BIND, NONE),
        };
        // What has been deleted since it was listed needs no cover.
        covered.or_else(|error| if error == Errno::ENOENT { Ok(()) } else { Err(error) })?;
    }
    Ok(())
}

/// The user keeps their own ids in it.
fn enter_user_namespace() -> io::Result<()> {
    let (user, group) = (geteuid(), getegid());
    unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNS)?;
    fs::write("/proc/self/setgroups", "deny")?;
    fs::write("/proc/self/uid_map", format!("{user} {user} 1"))?;
    fs::write("/proc/self/gid_map", format!("{group} {group} 1"))
}
