//! A comparison is checked against the packages that it names. Any scores that it held would be its signer's word too.

use std::collections::HashMap;
use std::path::PathBuf;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::earlier::{mark_weaker_gates, outdated};
use crate::base::error::{Error, Result};
use crate::base::json::json_value;
use crate::evidence::package::Package;
use crate::job::compare::{Comparison, MOST_PACKAGES};
use crate::job::register::packages::candidates_in;
use crate::job::verify::derived::{Basis, Claimed, ComparedRun, Outcome, Recomputed, RestsOn};
use crate::job::verify::differences::Against;
use crate::job::verify::verified::VerifiedPackage;
use crate::report::wording::listed;
use crate::rules::series::scorecard::Metric;

const AGAINST: Against = Against { gives: "its packages give", is_wording: |_, name| name == "reason" };

/// What whoever compared chose.
#[derive(Deserialize)]
struct Choices {
    by: Metric,
    recommendation: Option<IgnoredAny>,
    subjects: Vec<Named>,
}

#[derive(Deserialize)]
struct Named {
    package: String,
    newer_rules: Option<IgnoredAny>,
}

pub(super) fn recompute(claimed: &Claimed<'_>, places: &[PathBuf]) -> Result<Outcome> {
    let Choices { by, recommendation, subjects } = claimed.read()?;
    if !(2..=MOST_PACKAGES).contains(&subjects.len()) {
        return Err(Error::unverified(format!("it does not name 2 to {MOST_PACKAGES} packages")));
    }
    if places.is_empty() {
        return Ok(Outcome::Lacking("give --packages with the packages that it ranks".to_owned()));
    }
    let whole = |path: PathBuf| Some((Package::open(&path).ok().filter(|it| !it.is_partial())?.digest(), path));
    let at_hand: HashMap<String, PathBuf> = candidates_in(places)?.into_iter().filter_map(whole).collect();
    let lacking = subjects.iter().map(|each| each.package.as_str()).filter(|digest| !at_hand.contains_key(*digest));
    let lacking: Vec<String> =
        lacking.map(|digest| digest.chars().filter(char::is_ascii_hexdigit).take(12).collect()).collect();
    if !lacking.is_empty() {
        return Ok(Outcome::Lacking(format!("--packages holds no package with the digest {}", listed(&lacking))));
    }
    let packages: Vec<VerifiedPackage> =
        subjects.iter().map(|each| VerifiedPackage::open(&at_hand[&each.package])).collect::<Result<_>>()?;
    let comparison = Comparison::of(&packages, Some(by))?;
    let comparison = if recommendation.is_some() { comparison } else { comparison.into_first_released() };
    let (mut data, expected) = (claimed.data.clone(), json_value(&comparison));
    mark_weaker_gates(&mut data, &expected, "subjects", packages.iter().map(|each| Some(each.results.rules)));
    let faults = AGAINST.faults(&claimed.kind.data_file(), &data, &expected);
    let is_outdated = |(evidence, named): (&VerifiedPackage, &Named)| {
        evidence.results.revision.is_some() && named.newer_rules.is_none()
    };
    if !faults.is_empty() && packages.iter().zip(&subjects).any(is_outdated) {
        return Ok(outdated("compare"));
    }
    let run = |evidence: &VerifiedPackage| ComparedRun {
        plan_digest: evidence.results.plan_digest.clone(),
        head: evidence.results.ledger.head.clone(),
    };
    Ok(Outcome::Recomputed(Recomputed {
        basis: Basis::Packages,
        detail: format!("recomputed from the recorded replies in its {} packages, and equal", packages.len()),
        faults,
        stated: comparison.stated(),
        rests_on: RestsOn::Runs(packages.iter().map(run).collect()),
    }))
}
