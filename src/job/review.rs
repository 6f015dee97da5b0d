//! What a reviewer decides on: a package, a comparison or a trend, verified first.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::derived::verify;
use super::register::status::Concern;
use super::verify::Expectations;
use super::verify::differences::json_in;
use super::verify::review::{About, Decision};
use super::verify::verified::VerifiedPackage;
use crate::base::error::{Error, Result};
use crate::evidence::package::Package;
use crate::model::results::gates::Verdict;
use crate::report::derived::Kind;
use crate::report::wording::listed;

pub(crate) struct Reviewable {
    pub(crate) digest: String,
    pub(crate) about: About,
    /// Of a comparison, the subject that is accepted.
    pub(crate) choice: Option<String>,
    /// Why to accept it needs a reason, if it does.
    pub(crate) doubt: Option<String>,
}

/// What a review needs of `comparison.json`.
#[derive(Deserialize)]
struct Comparison {
    recommendation: Option<Recommendation>,
    subjects: Vec<Subject>,
}

#[derive(Deserialize)]
struct Recommendation {
    name: Option<String>,
}

#[derive(Deserialize)]
struct Subject {
    label: String,
    name: String,
}

/// What a review needs of `trend.json`.
#[derive(Deserialize)]
struct Trend {
    notices: Vec<Notice>,
    runs: Vec<Run>,
}

#[derive(Deserialize)]
struct Notice {
    concern: Concern,
    current: bool,
}

#[derive(Deserialize)]
struct Run {
    verdict: Option<Verdict>,
    #[serde(default)]
    weaker_gates: bool,
}

impl Reviewable {
    pub(crate) fn run(VerifiedPackage { package, results, .. }: &VerifiedPackage) -> Self {
        let about = About::Run {
            subject: results.subject.name.clone(),
            verdict: results.verdict.word().to_owned(),
            intended_use: results.intended_use.word().to_owned(),
        };
        let doubt =
            (results.verdict != Verdict::Ready).then(|| format!("the package's verdict is {}", results.verdict));
        Self { digest: package.digest(), about, choice: None, doubt }
    }

    /// `trust` is the certificate of the report's signer, or of its root.
    pub(crate) fn report(
        path: &Path,
        kind: Kind,
        trust: Option<PathBuf>,
        packages: &[PathBuf],
        decision: Decision,
        chosen: Option<&str>,
    ) -> Result<Self> {
        let package = Package::open(path)?;
        let verification = verify(path, &Expectations { trust, packages: packages.to_vec(), ..Default::default() })?;
        if let Some(fault) = verification.faults().next() {
            return Err(Error::unverified(format!("the {kind} report does not verify: {fault}"))
                .in_file(path)
                .remedy("`huntproof verify` lists every fault"));
        }
        if !verification.is_verified() {
            let lacking =
                verification.checks.iter().filter(|check| check.name == "results").map(|it| it.detail.as_str());
            return Err(Error::unverified(format!("the results of this {kind} report are only its signer's claim"))
                .in_file(path)
                .remedy(format!("they were {}", lacking.collect::<String>())));
        }
        let data = json_in(&package, &kind.data_file())?;
        let (choice, doubt) = match kind {
            Kind::Comparison if decision == Decision::Reject => (None, None),
            Kind::Comparison => {
                let (choice, doubt) = Comparison::deserialize(&data).map_err(Error::unverified)?.choose(chosen)?;
                (Some(choice), doubt)
            }
            Kind::Trend => (None, Trend::deserialize(&data).map_err(Error::unverified)?.doubt()),
        };
        Ok(Self { digest: package.digest(), about: About::Report { report: kind }, choice, doubt })
    }
}

impl Comparison {
    /// The subject that is accepted, and any doubt about it.
    fn choose(&self, chosen: Option<&str>) -> Result<(String, Option<String>)> {
        let chosen = chosen.map(|name| self.called(name.trim())).transpose()?;
        let Some(recommended) = self.recommendation.as_ref().and_then(|it| it.name.as_ref()) else {
            let doubt = "the comparison recommends no subject";
            let remedy = "name the one that is accepted with --choose, and say why with --reason";
            return Ok((chosen.ok_or_else(|| Error::input(doubt).remedy(remedy))?, Some(doubt.to_owned())));
        };
        let choice = chosen.unwrap_or_else(|| recommended.clone());
        let doubt = (choice != *recommended).then(|| format!("the comparison recommends {recommended}"));
        Ok((choice, doubt))
    }

    fn called(&self, name: &str) -> Result<String> {
        let find = |is_called: &dyn Fn(&Subject) -> bool| self.subjects.iter().find(|subject| is_called(subject));
        let found = find(&|it| it.name == name)
            .or_else(|| find(&|it| it.name.eq_ignore_ascii_case(name)))
            .or_else(|| find(&|it| it.label.eq_ignore_ascii_case(name)));
        found.map(|subject| subject.name.clone()).ok_or_else(|| {
            let known = Vec::from_iter(self.subjects.iter().map(|it| format!("{} for {}", it.label, it.name)));
            Error::input(format!("the comparison has no subject `{name}`"))
                .remedy(format!("give --choose a name or a letter; the letters are {}", listed(&known)))
        })
    }
}

impl Trend {
    fn doubt(&self) -> Option<String> {
        let latest = self.runs.iter().rfind(|run| run.verdict.is_some());
        if !latest.is_some_and(|run| run.verdict == Some(Verdict::Ready) && !run.weaker_gates) {
            return Some("the trend's latest run does not show the subject to be ready for its use".to_owned());
        }
        let concern = self.notices.iter().find(|notice| notice.current)?.concern;
        Some(format!("the trend has the concern `{concern}`"))
    }
}
