//! Checks a register against the packages themselves. Each names its own start, so a lost entry shows.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use serde_json::{Value, json};
use walkdir::WalkDir;

use super::Register;
use super::enrol::opening_of;
use super::entry::{Sealed, Start};
use crate::base::error::{Error, ErrorKind, Result};
use crate::evidence::bag;
use crate::evidence::package::Package;
use crate::job::verify::verified::VerifiedPackage;
use crate::model::ledger::LEDGER_FILE;

const DEEPEST: usize = 4;

/// What a folder of packages bore out.
#[derive(Default)]
pub(crate) struct Checked {
    /// The runs that were verified, scored again, and found to be as recorded.
    pub(crate) runs: BTreeSet<usize>,
    /// Packages that name another register, as those of a register that was thrown away would.
    pub(crate) foreign: usize,
    /// The runs whose verdict this release's rules would not bear out.
    pub(crate) overturned: BTreeSet<usize>,
}

impl Register {
    /// A package that it does not record is passed over if it was sealed at `until` or later.
    pub(crate) fn check_packages(&self, places: &[PathBuf], until: Option<DateTime<Utc>>) -> Result<Checked> {
        let mut checked = Checked::default();
        let recorded: BTreeSet<&str> =
            self.runs().iter().filter_map(|run| Some(run.sealed()?.package.as_str())).collect();
        for path in candidates_in(places)? {
            if path.is_file() {
                File::open(&path).map_err(Error::reading(&path))?;
            }
            let package = match Package::open(&path) {
                // Another folder or archive. One that is damaged may be a package, so that is a fault.
                Err(error) if error.kind() == ErrorKind::Input && !bag::is_sealed(&path) => continue,
                opened => opened?,
            };
            if package.is_partial() && !package.holds(LEDGER_FILE) && package.check_kept_files().is_empty() {
                continue;
            }
            if recorded.contains(package.digest().as_str()) {
                self.check_package(&path, &mut checked)?;
                continue;
            }
            // A report has no ledger, and a run that is still being sealed has no signature.
            if package.listed_digest(LEDGER_FILE).is_none() || path.is_dir() && !bag::is_sealed(&path) {
                continue;
            }
            if until.is_some_and(|until| package.check_signature().is_ok_and(|signed| signed.signed_at >= until)) {
                continue;
            }
            let opening = package.with_reader(LEDGER_FILE, |ledger| opening_of(ledger)).ok().flatten();
            let opening = opening.ok_or_else(|| {
                Error::unverified("the first entry of this package's ledger cannot be read, so its register is unknown")
                    .in_file(&path)
                    .remedy("`huntproof verify` names its faults")
            })?;
            match opening.register {
                Some(link) if link.id == self.id() => self.check_package(&path, &mut checked)?,
                Some(_) => checked.foreign += 1,
                None => {}
            }
        }
        Ok(checked)
    }

    fn check_package(&self, path: &Path, checked: &mut Checked) -> Result<()> {
        let evidence = VerifiedPackage::open(path)?;
        let fault = |cause: &str| super::broken(cause).in_file(path);
        let run = evidence.results.register.as_ref().and_then(|link| self.linked(link));
        let run = run.ok_or_else(|| {
            fault("this package names a start that the register lacks: it was cut short, or written again")
        })?;
        let recorded = run.sealed().ok_or_else(|| {
            fault("this package is sealed, and the register has only its start")
                .remedy("repeat its `huntproof run` command, which records it")
        })?;
        let start = Start::of(&evidence.plan, &evidence.results.plan_digest, recorded.run, run.start.previous.clone());
        let start = Start { replaces: run.start.replaces.clone(), ..start };
        let is_same =
            start == *run.start && facts(&Sealed::of(&evidence, recorded.run)?, recorded) == facts(recorded, recorded);
        if !is_same {
            return Err(fault(&format!(
                "the register's record of run {} is not what this package gives",
                recorded.run
            )));
        }
        checked.runs.insert(recorded.run);
        checked.overturned.extend(evidence.results.gave_false_assurance().then_some(recorded.run));
        Ok(())
    }
}

/// Without the prose and the figures that a later release may add, which `recorded` lacks.
fn facts(sealed: &Sealed, recorded: &Sealed) -> Value {
    let card = &sealed.scorecard;
    let gates: Vec<Value> = sealed.gates.iter().map(|gate| json!([gate.figure, gate.limit, gate.status])).collect();
    let scores: Vec<_> = recorded.scorecard.scores.keys().map(|metric| card.scores.get(metric)).collect();
    let attestations: Vec<_> = sealed.statements.iter().map(|statement| &statement.attestations).collect();
    json!([
        sealed.package,
        sealed.head,
        sealed.ended,
        sealed.verdict,
        sealed.intended_use,
        sealed.custom_gates,
        sealed.remediation,
        sealed.served,
        sealed.unfinished_runs,
        gates,
        attestations,
        card.terms,
        card.cases,
        scores
    ])
}

/// Every folder and ZIP, since a package that has lost its signature must be found too.
pub(crate) fn candidates_in(places: &[PathBuf]) -> Result<Vec<PathBuf>> {
    Ok(places.iter().map(|place| candidates_under(place)).collect::<Result<Vec<_>>>()?.concat())
}

fn candidates_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut found, mut walk) = (Vec::new(), WalkDir::new(folder).max_depth(DEEPEST).sort_by_file_name().into_iter());
    while let Some(entry) = walk.next() {
        let entry = entry.map_err(|error| Error::reading(folder)(error.into()))?;
        if entry.file_type().is_dir() {
            if bag::is_sealed(entry.path()) {
                walk.skip_current_dir();
            }
            found.push(entry.into_path());
        } else if entry.path().extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
            found.push(entry.into_path());
        }
    }
    Ok(found)
}
