//! The refusals that all readers of logs share.

use std::io::{self};
use std::path::Path;

use crate::base::error::Error;

pub(super) fn unreadable(path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| {
        Error::input(format!("cannot read: {error}"))
            .in_file(path)
            .remedy("check that the file is whole, or unpack it first")
    }
}

pub(super) fn too_large() -> Error {
    Error::input("the logs are over the limit of 4 GiB or 20 million events for one case")
        .remedy("keep the days around the alert")
}
