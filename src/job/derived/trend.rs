//! A trend is worked out again from the register's entries that it holds, and those are checked against any packages.

use std::collections::BTreeSet;
use std::path::PathBuf;

use chrono::{DateTime, NaiveDate, Utc};
use serde::Deserialize;
use serde_json::Value;

use super::earlier::{mark_weaker_gates, outdated};
use crate::base::error::{Error, Result};
use crate::base::json::json_value;
use crate::job::register::packages::Checked;
use crate::job::register::report::{Trend, plan_of_action};
use crate::job::register::status::Status;
use crate::job::register::{Register, SKEW, end_of};
use crate::job::verify::derived::{Basis, Claimed, Outcome, Recomputed, RestsOn};
use crate::job::verify::differences::{Against, json_in};
use crate::model::rules::Rules;
use crate::report::derived::POAM_FILE;
use crate::rules::series::scorecard::Scorecard;

const AGAINST: Against = Against {
    gives: "its entries give",
    is_wording: |within, name| match name {
        "text" | "finding" | "changes" | "title" | "description" | "remarks" | "statement" => within != "difference",
        "reason" => within == "changes",
        _ => false,
    },
};

/// What its signer chose, or had at hand. No entry gives these.
#[derive(Deserialize)]
struct Choices {
    as_of: NaiveDate,
    trusted: bool,
    runs: Vec<Run>,
    foreign_packages: usize,
    #[serde(default)]
    overturned: BTreeSet<usize>,
}

#[derive(Deserialize)]
struct Run {
    run: usize,
    recomputed: bool,
}

pub(super) fn recompute(claimed: &Claimed<'_>, places: &[PathBuf]) -> Result<Outcome> {
    let Choices { as_of, trusted, runs, foreign_packages, overturned } = claimed.read()?;
    if as_of > (claimed.signed_at + SKEW).date_naive() {
        return Err(Error::unverified("it speaks of a day after it was signed"));
    }
    let mut register = Register::held_by(claimed.package)?;
    let (heads, latest) = (register.heads(), end_of(as_of));
    let checked = register.check_packages(places, Some(latest.min(claimed.signed_at)))?;
    register.rewind(Some(latest))?;
    let runs = runs.iter().filter(|run| run.recomputed).map(|run| run.run).collect();
    let said = Checked { runs, foreign: foreign_packages, overturned };
    let mut data = claimed.data.clone();
    // The first release had no such field.
    data.as_object_mut().map(|fields| fields.entry("overturned").or_insert(Value::Array(Vec::new())));

    // It was judged as it was signed, or with --as-of at the end of its day.
    let judged = |moment: DateTime<Utc>| {
        let status = Status::of(&register, moment, &said);
        let expected = json_value(&Trend::of(&status, trusted));
        let (mut data, rules) = (data.clone(), status.runs.iter().map(|run| Some(run.sealed?.scorecard.terms.rules)));
        mark_weaker_gates(&mut data, &expected, "runs", rules);
        (AGAINST.faults(&claimed.kind.data_file(), &data, &expected), status)
    };
    let by_then = Some(judged(latest.min(claimed.signed_at))).filter(|(faults, _)| faults.is_empty());
    let (mut faults, status) = by_then.unwrap_or_else(|| judged(latest));
    if !faults.is_empty()
        && status.sealed().all(|(_, sealed)| sealed.scorecard.terms.rules == Rules::One)
        && status.sealed().any(|(_, sealed)| has_copies(&sealed.scorecard))
    {
        return Ok(outdated("register report"));
    }
    faults.extend(plan_faults(claimed, &status).unwrap_or_else(|fault| vec![fault]));

    let (sealed, rescored) =
        (status.sealed().count(), status.sealed().filter(|(run, _)| checked.runs.contains(&run.run)).count());
    let basis = if sealed > 0 && rescored == sealed { Basis::Packages } else { Basis::Entries };
    let mut detail = format!(
        "recomputed from its {} signed entries, and equal; {rescored} of {sealed} sealed runs were scored again from their packages",
        status.entries
    );
    for run in &checked.overturned {
        detail += &format!("; the verdict of run {run} would not stand under rules {}", Rules::CURRENT);
    }
    let rests_on = RestsOn::Register { heads };
    Ok(Outcome::Recomputed(Recomputed { basis, detail, faults, stated: status.stated(), rests_on }))
}

fn has_copies(card: &Scorecard) -> bool {
    card.cases.iter().map(|case| &case.content).collect::<BTreeSet<_>>().len() < card.cases.len()
}

fn plan_faults(claimed: &Claimed<'_>, status: &Status<'_>) -> Result<Vec<Error>> {
    if status.sealed().next().is_none() && !claimed.package.holds(POAM_FILE) {
        return Ok(Vec::new());
    }
    let stated = json_in(claimed.package, POAM_FILE)?;
    let at = stated["plan-of-action-and-milestones"]["metadata"]["last-modified"].as_str();
    let at = at.and_then(|at| at.parse().ok()).unwrap_or(claimed.signed_at);
    let expected = plan_of_action(status, at).map(|text| serde_json::from_str(&text).expect("we write JSON"));
    Ok(AGAINST.faults(POAM_FILE, &stated, &expected.unwrap_or_default()))
}
