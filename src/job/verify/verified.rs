//! A package that verified, for the commands that read from one.

use std::path::Path;

use super::inputs::logs_of;
use super::recompute::{Scored, grade};
use super::{Expectations, examine};
use crate::base::error::{Error, Result};
use crate::evidence::inputs::INPUTS_FOLDER;
use crate::evidence::package::Package;
use crate::evidence::signing::certificate::Identity;
use crate::model::plan::Plan;
use crate::model::plan::style::{LARGEST_FONT, MOST_FONTS, font_input};
use crate::model::results::Results;
use crate::report::derived::Kind;
use crate::report::failures::worst;
use crate::rules::diagnosis::diagnose;
use crate::rules::figures::Scores;
use crate::rules::revision::under_current_rules;

/// A whole package that verified, for the commands that read from one.
pub(crate) struct VerifiedPackage {
    pub(crate) package: Package,
    pub(crate) plan: Plan,
    pub(crate) results: Results,
    pub(crate) signer: Identity,
}

impl VerifiedPackage {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        Self::open_trusting(path, None)
    }

    /// `trust` is the certificate of the signer that is required, or of its root.
    pub(crate) fn open_trusting(path: &Path, trust: Option<&Path>) -> Result<Self> {
        let package = Package::open(path)?;
        if package.is_partial() {
            return Err(Error::unverified("this is a partial copy, whose figures cannot be recomputed")
                .in_file(path)
                .remedy("ask its signer for the whole package"));
        }
        if let Some(kind) = Kind::of(&package) {
            let cause = format!("this is a {kind} report, and not the package of a run");
            return Err(Error::input(cause).in_file(path).remedy("name a folder that `huntproof run` sealed"));
        }
        let expected = Expectations { trust: trust.map(Path::to_owned), ..Expectations::default() };
        let (verification, scored) = examine(&package, &expected, None)?;
        let fault = verification.faults().next().unwrap_or_default().to_owned();
        match scored.zip(verification.signer) {
            Some((Scored { plan, results }, signer)) => Ok(Self { package, plan, results, signer }),
            None => Err(Error::unverified(format!("the package does not verify: {fault}"))
                .in_file(path)
                .remedy("`huntproof verify` lists every fault")),
        }
    }

    /// Reads back the fonts that its reports were set in, which decided where their texts were cut.
    pub(crate) fn with_fonts(mut self) -> Result<Self> {
        let read =
            |position: usize| self.package.read(&format!("{INPUTS_FOLDER}/{}", font_input(position)), LARGEST_FONT);
        let fonts =
            (0..self.plan.file.report.fonts.len().min(MOST_FONTS)).map(|position| read(position).map(Into::into));
        (self.plan.style.font_files, self.plan.style.fonts) = (fonts.collect::<Result<_>>()?, Default::default());
        // The fonts of the machine that sealed it are not stored, so no text is cut shorter than any could have left it.
        self.plan.style.fallback = Some(|_| true);
        Ok(self)
    }

    /// Reads back the logs that its report quotes. Those past the limits of unpacking go unquoted.
    pub(crate) fn with_quoted_logs(mut self) -> Result<Self> {
        let told: Vec<String> = {
            let scores = self.scores()?;
            let case = |position: usize| scores.observed.investigations[position].scenario().case.file.id.clone();
            worst(&scores, &diagnose(&scores)).into_iter().map(case).collect()
        };
        for case in self.plan.investigations.iter_mut().filter(|case| told.contains(&case.file.id)) {
            case.logs = logs_of(&self.package, case).unwrap_or_default();
        }
        Ok(self)
    }

    /// As the current rules would count them.
    pub(crate) fn revised_scores(&self) -> Result<Scores<'_>> {
        let scores = self.scores()?;
        Ok(match &self.results.revision {
            Some(revision) => under_current_rules(scores, &revision.attempts),
            None => scores,
        })
    }

    pub(crate) fn scores(&self) -> Result<Scores<'_>> {
        grade(&self.package, &self.plan)
    }
}
