//! Small flawed functions for `patch`, with their fixes and hidden tests.
