//! Runs a subject's JavaScript against hidden tests, away from everything else.
