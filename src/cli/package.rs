//! Opens a package for the commands that read from one.

use std::path::Path;

use super::terminal::Terminal;
use crate::base::error::Result;
use crate::job::verify::verified::VerifiedPackage;
use crate::report::wording;

/// Says first what newer rules would change. `trust` is the certificate of the signer that is required, or of its root.
pub(super) fn open(path: &Path, trust: Option<&Path>, terminal: Terminal) -> Result<VerifiedPackage> {
    let package = VerifiedPackage::open_trusting(path, trust)?;
    if let Some(revision) = &package.results.revision {
        terminal.tell(format!("{}: {}", path.display(), wording::revision(revision).join(" ")));
    }
    Ok(package)
}
