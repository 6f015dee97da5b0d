//! Checks that a case is fair: its key follows from its evidence, and no label leaks.
