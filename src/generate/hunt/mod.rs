//! An incident as a hunt case: its report, library and key.
