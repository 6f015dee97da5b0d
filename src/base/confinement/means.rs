//! The ways in which a system can hide files from a program.

use crate::base::words::words;

words! {
    /// How the plan, the suites, the packages and the signing keys were hidden from an agent.
    Confinement {
        MountNamespace = "mount-namespace",
        Landlock = "landlock",
        SandboxExec = "sandbox-exec",
        None = "none",
    }
}
