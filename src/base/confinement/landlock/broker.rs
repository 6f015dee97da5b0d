//! Opens for the program the files that are neither hidden nor granted: those that are newer than its start.
//!
//! It judges a file that it already holds, never a name, so the program gains nothing by changing a name meanwhile.

use std::collections::HashSet;
use std::ffi::{CStr, OsStr};
use std::fs::{self, File, Metadata};
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use nix::fcntl::{OFlag, OpenHow, ResolveFlag, open, openat, openat2};
use nix::libc::{AT_FDCWD, PATH_MAX, mode_t};
use nix::sys::stat::Mode;

use super::seccomp::{Listener, Open};
use crate::base::output::parent_of;

/// A file's device and number, which no new name changes.
pub(super) type Identity = (u64, u64);

pub(super) fn identity(metadata: &Metadata) -> Identity {
    (metadata.dev(), metadata.ino())
}

pub(super) struct Broker {
    pub(super) hidden: HashSet<Identity>,
    pub(super) granted: HashSet<Identity>,
}

impl Broker {
    pub(super) fn serve(&self, listener: &Listener) {
        while let Some(call) = listener.next() {
            listener.answer(&call, self.open(&call));
        }
    }

    /// None leaves the call, and its error, to the kernel.
    fn open(&self, call: &Open) -> Option<File> {
        let flags = OFlag::from_bits_retain(call.flags) | OFlag::O_CLOEXEC;
        let is_unnamed = flags.contains(OFlag::O_TMPFILE);
        let reads_no_file = flags.intersects(OFlag::O_WRONLY | OFlag::O_PATH | OFlag::O_DIRECTORY);
        let caller = PathBuf::from(format!("/proc/{}", call.thread));
        // One that has become another user must not get our rights back.
        if reads_no_file && !is_unnamed || caller.metadata().ok()?.uid() != nix::unistd::geteuid().as_raw() {
            return None;
        }
        let path = path_of(call, &caller)?;
        let base =
            if call.folder == AT_FDCWD || path.is_absolute() { "cwd".into() } else { format!("fd/{}", call.folder) };
        let base = open(&caller.join(base), OFlag::O_PATH | OFlag::O_CLOEXEC, Mode::empty()).ok()?;
        let find = |path: &Path, flags: OFlag| {
            // A link under /proc/self would lead to our files, and not to the caller's.
            let how = OpenHow::new().flags(flags | OFlag::O_PATH | OFlag::O_CLOEXEC);
            openat2(&base, path, how.resolve(ResolveFlag::RESOLVE_NO_MAGICLINKS)).map(File::from)
        };
        let create = |folder: &Path, name: &OsStr, flags: OFlag| {
            let folder = find(folder, OFlag::O_DIRECTORY).ok().filter(|folder| self.is_new(folder))?;
            let mode = Mode::from_bits_truncate(call.mode as mode_t & !mask_of(&caller)?);
            openat(&folder, name, flags, mode).ok()
        };
        let opened = match find(&path, flags & OFlag::O_NOFOLLOW) {
            _ if is_unnamed => create(&path, ".".as_ref(), flags),
            Err(_) if flags.contains(OFlag::O_CREAT) => {
                create(parent_of(&path), path.file_name()?, flags | OFlag::O_EXCL)
            }
            Ok(file) if !flags.contains(OFlag::O_CREAT | OFlag::O_EXCL) && file.metadata().ok()?.is_file() => {
                let flags = flags - OFlag::O_CREAT - OFlag::O_NOFOLLOW;
                self.is_new(&file).then(|| open(&link_to(&file), flags, Mode::empty()).ok())?
            }
            Ok(_) | Err(_) => None,
        };
        opened.map(File::from)
    }

    /// Whether neither it nor any folder above it is hidden or granted.
    fn is_new(&self, file: &File) -> bool {
        let is_neither = |own: Identity| !self.hidden.contains(&own) && !self.granted.contains(&own);
        // Each folder is held while the next is opened, and they must lead to this very file.
        let walk = || {
            let (path, mut at) = (link_to(file).read_link().ok()?, File::open("/").ok()?);
            for name in path.strip_prefix("/").ok()? {
                at =
                    openat(&at, name, OFlag::O_PATH | OFlag::O_NOFOLLOW | OFlag::O_CLOEXEC, Mode::empty()).ok()?.into();
                is_neither(identity(&at.metadata().ok()?)).then_some(())?;
            }
            Some(identity(&at.metadata().ok()?) == identity(&file.metadata().ok()?))
        };
        walk() == Some(true)
    }
}

fn link_to(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

fn path_of(call: &Open, caller: &Path) -> Option<PathBuf> {
    let mut bytes = [0; PATH_MAX as usize];
    let length = File::open(caller.join("mem")).ok()?.read_at(&mut bytes, call.path).ok()?;
    Some(OsStr::from_bytes(CStr::from_bytes_until_nul(&bytes[..length]).ok()?.to_bytes()).into())
}

fn mask_of(caller: &Path) -> Option<mode_t> {
    let status = fs::read_to_string(caller.join("status")).ok()?;
    mode_t::from_str_radix(status.lines().find_map(|line| line.strip_prefix("Umask:"))?.trim(), 8).ok()
}
