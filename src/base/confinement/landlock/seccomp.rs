//! Is told of each file that the program opens, and can give it one that we opened.
//!
//! This only ever adds to what Landlock allows: a call that is let through meets Landlock as any other. No safe
//! interface reaches these four system calls without a C library.
#![expect(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use nix::errno::Errno;
use nix::libc::{self, c_long};

/// The kernel's name for the calling convention, and the number of the older `open`, if there is one.
#[cfg(target_arch = "x86_64")]
const MACHINE: Option<(u32, c_long)> = Some((0xc000_003e, libc::SYS_open));
#[cfg(target_arch = "aarch64")]
const MACHINE: Option<(u32, c_long)> = Some((0xc000_00b7, libc::SYS_openat));
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
const MACHINE: Option<(u32, c_long)> = None;

pub(super) struct Listener(OwnedFd);

/// A call to `openat` that waits for its answer.
pub(super) struct Open {
    id: u64,
    pub(super) thread: u32,
    pub(super) folder: i32,
    /// An address in the caller's memory.
    pub(super) path: u64,
    pub(super) flags: i32,
    pub(super) mode: u32,
}

impl Listener {
    /// For this thread, and for all that it starts.
    pub(super) fn install() -> io::Result<Self> {
        const NUMBER: u32 = 0;
        const CONVENTION: u32 = 4;
        let (convention, open) = MACHINE.ok_or(io::ErrorKind::Unsupported)?;
        let step = |code: u32, k: u32, jt: u8, jf: u8| libc::sock_filter { code: code as u16, jt, jf, k };
        let (load, skip) = (libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, libc::BPF_JMP | libc::BPF_JEQ | libc::BPF_K);
        let mut steps = [
            step(load, CONVENTION, 0, 0),
            step(skip, convention, 0, 3),
            step(load, NUMBER, 0, 0),
            step(skip, libc::SYS_openat as u32, 2, 0),
            step(skip, open as u32, 1, 0),
            step(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0),
            step(libc::BPF_RET, libc::SECCOMP_RET_USER_NOTIF, 0, 0),
        ];
        let filter = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
        // Once we have a call, no signal may restart it: we may have made its file already.
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
        // SAFETY: the kernel copies the filter, which outlives the call.
        let listener = unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &filter) };
        let listener = Errno::result(listener)?;
        // SAFETY: the descriptor is new, so nothing else owns it.
        Ok(Self(unsafe { OwnedFd::from_raw_fd(listener as i32) }))
    }

    /// Waits for a call. None once there can be no more.
    pub(super) fn next(&self) -> Option<Open> {
        loop {
            let data = libc::seccomp_data { nr: 0, arch: 0, instruction_pointer: 0, args: [0; 6] };
            let mut call = libc::seccomp_notif { id: 0, pid: 0, flags: 0, data };
            // SAFETY: this request writes one `seccomp_notif`.
            match Errno::result(unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) }) {
                Ok(_) => {}
                Err(Errno::EINTR | Errno::ENOENT) => continue,
                Err(_) => return None,
            }
            let [first, second, third, fourth, ..] = call.data.args;
            let (folder, path, flags, mode) = match c_long::from(call.data.nr) == libc::SYS_openat {
                true => (first as i32, second, third, fourth),
                false => (libc::AT_FDCWD, first, second, third),
            };
            return Some(Open { id: call.id, thread: call.pid, folder, path, flags: flags as i32, mode: mode as u32 });
        }
    }

    /// Gives the caller this file, or with none lets its own call go on.
    pub(super) fn answer(&self, call: &Open, file: Option<File>) {
        let give = |file: File| {
            let (flags, newfd_flags) = (libc::SECCOMP_ADDFD_FLAG_SEND as u32, (call.flags & libc::O_CLOEXEC) as u32);
            let gift =
                libc::seccomp_notif_addfd { id: call.id, flags, srcfd: file.as_raw_fd() as u32, newfd: 0, newfd_flags };
            // SAFETY: this request reads one `seccomp_notif_addfd`.
            unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, &gift) >= 0 }
        };
        if !file.is_some_and(give) {
            let flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
            let mut response = libc::seccomp_notif_resp { id: call.id, val: 0, error: 0, flags };
            // SAFETY: this request reads one `seccomp_notif_resp`. It fails only if the caller is gone.
            unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response) };
        }
    }
}
