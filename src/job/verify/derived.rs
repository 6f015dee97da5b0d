//! A comparison or a trend report holds no ledger. It is verified only if its results can be worked out again.

use chrono::{DateTime, Utc};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Contents;
use super::check::Check;
use super::differences::json_in;
use super::layer::Layer;
use super::presentation;
use crate::base::error::{Error, ErrorKind, Result};
use crate::base::words::words;
use crate::evidence::package::Package;
use crate::evidence::signing::pades::SignedPdf;
use crate::report::derived::{Kind, Stated};

words! {
    /// What a report's results were worked out from.
    Basis {
        /// The recorded replies of every run.
        Packages = "packages",
        /// A register's signed entries. The scores in them are their signers' word.
        Entries = "entries",
    }
}

/// A report whose seal holds.
pub(crate) struct Claimed<'a> {
    pub(crate) package: &'a Package,
    pub(crate) kind: Kind,
    pub(crate) data: Value,
    pub(crate) signed_at: DateTime<Utc>,
}

pub(crate) enum Outcome {
    Recomputed(Recomputed),
    /// What it would take.
    Lacking(String),
}

pub(crate) struct Recomputed {
    pub(crate) basis: Basis,
    /// What was checked against what.
    pub(crate) detail: String,
    pub(crate) faults: Vec<Error>,
    pub(crate) stated: Stated,
    pub(crate) rests_on: RestsOn,
}

/// What `--head` and `--plan-digest` are sought in.
pub(crate) enum RestsOn {
    /// A comparison's.
    Runs(Vec<ComparedRun>),
    /// A trend's, with each head that it has had, oldest first.
    Register { heads: Vec<String> },
}

pub(crate) struct ComparedRun {
    pub(crate) plan_digest: String,
    pub(crate) head: String,
}

pub(crate) type Recompute<'a> = &'a dyn Fn(&Claimed<'_>) -> Result<Outcome>;

impl Claimed<'_> {
    pub(crate) fn read<T: DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(&self.data).map_err(|error| Error::unverified(format!("it cannot be read: {error}")))
    }
}

impl Contents {
    /// `signed_at` is None for a report whose seal is broken, which is read no further.
    pub(super) fn derived(
        package: &Package,
        kind: Kind,
        report: Option<&SignedPdf>,
        signed_at: Option<DateTime<Utc>>,
        recompute: Option<Recompute<'_>>,
    ) -> Result<Self> {
        let chain = Check::skipped("chain", &format!("a {kind} report has no ledger"));
        let mut contents = Self::new(chain, Check::skipped("results", "not recomputed, since the report is damaged"));
        let Some((signed_at, recompute)) = signed_at.zip(recompute) else { return Ok(contents) };
        let claimed = json_in(package, &kind.data_file()).map(|data| Claimed { package, kind, data, signed_at });
        let (mut faults, mut stated, mut detail) = (Vec::new(), Stated::default(), String::new());
        match claimed.and_then(|claimed| recompute(&claimed)) {
            Ok(Outcome::Recomputed(found)) => {
                (faults, stated, detail) = (found.faults, found.stated, found.detail);
                (contents.reached, contents.basis) = (Layer::Presentation, Some(found.basis));
                contents.rests_on = Some(found.rests_on);
            }
            Ok(Outcome::Lacking(what)) => {
                contents.results = Check::skipped("results", &format!("not recomputed: {what}"))
            }
            Err(error) if error.kind() == ErrorKind::Failed => return Err(error),
            Err(fault) if fault.place().is_none() => faults.push(fault.in_file(kind.data_file())),
            Err(fault) => faults.push(fault),
        }
        let strays = package.names().filter(|name| !kind.holds(name));
        let strays = strays.map(|name| Error::unverified(format!("it is no part of a {kind} report")).in_file(name));
        let pages = report.into_iter().flat_map(|report| presentation::derived_faults(package, kind, report, &stated));
        let shown: Vec<Error> = strays.chain(pages).collect();
        contents.failed.extend((!faults.is_empty()).then_some(Layer::Arithmetic));
        contents.failed.extend((!shown.is_empty()).then_some(Layer::Presentation));
        if contents.basis.is_some() || !contents.failed.is_empty() {
            contents.results = Check::made("results", detail, faults.into_iter().chain(shown));
        }
        Ok(contents)
    }
}
