//! Takes from root the rights by which it could undo a confinement. Its rights over ordinary files and the network stay.

use std::io;

use caps::{CapSet, Capability};

/// To unmount, to look into another process or the kernel, and to open a file by its handle.
const UNDOING: [Capability; 8] = [
    Capability::CAP_SYS_ADMIN,
    Capability::CAP_SYS_PTRACE,
    Capability::CAP_SYS_MODULE,
    Capability::CAP_SYS_RAWIO,
    Capability::CAP_BPF,
    Capability::CAP_PERFMON,
    Capability::CAP_CHECKPOINT_RESTORE,
    Capability::CAP_DAC_READ_SEARCH,
];

pub(super) fn give_up() -> io::Result<()> {
    for capability in UNDOING {
        // Root gets back what is in its bounding set with each program that it starts, unless it may gain nothing.
        let is_bounded = caps::has_cap(None, CapSet::Bounding, capability).unwrap_or(false);
        if is_bounded && caps::drop(None, CapSet::Bounding, capability).is_err() {
            nix::sys::prctl::set_no_new_privs()?;
        }
        for set in [CapSet::Inheritable, CapSet::Effective, CapSet::Permitted] {
            caps::drop(None, set, capability).map_err(io::Error::other)?;
        }
    }
    Ok(())
}
