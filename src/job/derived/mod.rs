//! Works a comparison or a trend out again, for `verify`. It lies apart since those are made of verified packages.

mod comparison;
mod earlier;
mod trend;

use std::path::Path;

use super::verify::derived::Claimed;
use super::verify::{Expectations, Verification, examine};
use crate::base::error::{Error, Result};
use crate::evidence::package::Package;
use crate::report::derived::Kind;

/// Verifies a package's folder or ZIP. A package that fails is `Ok`, with its faults.
///
/// # Errors
/// If the path or the certificate is bad input, or if the package's scoring rules are newer than this release.
pub fn verify(package: &Path, expected: &Expectations) -> Result<Verification> {
    let (path, package) = (package, Package::open(package)?);
    if Kind::of(&package).is_none() && !expected.packages.is_empty() {
        let cause = "this is a run's own package, which needs no others";
        return Err(Error::input(cause)
            .in_file(path)
            .remedy("give --packages only for a comparison or a trend report"));
    }
    expected.packages.iter().try_for_each(|path| path.metadata().map(drop).map_err(Error::reading(path)))?;
    let recompute = |claimed: &Claimed<'_>| match claimed.kind {
        Kind::Comparison => comparison::recompute(claimed, &expected.packages),
        Kind::Trend => trend::recompute(claimed, &expected.packages),
    };
    Ok(examine(&package, expected, Some(&recompute))?.0)
}
