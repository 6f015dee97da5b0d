//! What only the organisation can say: its attestations, its parameters, and who mends a failed gate by when.

use chrono::{DateTime, Datelike, Days, NaiveDate, Utc};
use serde::{Deserialize, Deserializer, Serialize};

use super::Mappings;
use super::file::PlanFile;
use crate::error::did_you_mean;
use crate::input::dates::Dates;
use crate::input::{Flaw, MOST_FLAWS};
use crate::protocol::words;

const MOST_ATTESTATIONS: usize = 200;
const MOST_ATTESTED: usize = 3000;
const MOST_DAYS: u32 = 3650;
pub(super) const LONGEST_NAME: usize = 300;
pub(super) const LONGEST_PROSE: usize = 1000;

/// Someone's word that statements hold. It is the plan's claim: the attester does not sign it.
#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Attestation {
    /// Statements, by id or label.
    pub(crate) controls: Vec<String>,
    pub(crate) by: String,
    #[serde(deserialize_with = "day")]
    pub(crate) date: NaiveDate,
    /// The last day on which it holds.
    #[serde(deserialize_with = "day")]
    pub(crate) until: NaiveDate,
    pub(crate) statement: Option<String>,
    pub(crate) reference: Option<String>,
}

words! {
    Standing {
        InForce = "in-force",
        Expired = "expired",
        Future = "future",
    }
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Remediation {
    pub(crate) owner: Option<String>,
    pub(crate) days: Option<u32>,
}

fn day<'de, D: Deserializer<'de>>(deserializer: D) -> Result<NaiveDate, D::Error> {
    let written = String::deserialize(deserializer)?;
    let refuse = |cause: String| serde::de::Error::custom(format!("{cause}; write the day as 2027-01-31"));
    let day = Dates::default().date(&written).map_err(|bad| refuse(bad.cause))?;
    if (2000..2100).contains(&day.year()) {
        Ok(day)
    } else {
        Err(refuse(format!("`{written}` is not in this century")))
    }
}

impl Standing {
    /// An attestation for these days counts only if it held from start to end, in UTC.
    pub(crate) fn of(days: std::ops::RangeInclusive<NaiveDate>, started: DateTime<Utc>, ended: DateTime<Utc>) -> Self {
        match () {
            () if *days.start() > started.date_naive() => Self::Future,
            () if *days.end() < ended.date_naive() => Self::Expired,
            () => Self::InForce,
        }
    }
}

impl Attestation {
    pub(crate) fn standing(&self, started: DateTime<Utc>, ended: DateTime<Utc>) -> Standing {
        Standing::of(self.date..=self.until, started, ended)
    }

    fn flaws(&self, position: usize, mappings: &Mappings) -> Vec<Flaw> {
        let position = position.to_string();
        let at = |field: &'static str| ["attestations", position.as_str(), field];
        let mut flaws: Vec<Flaw> = [
            text_flaw(&at("by"), Some(&self.by), LONGEST_NAME),
            text_flaw(&at("statement"), self.statement.as_deref(), LONGEST_PROSE),
            text_flaw(&at("reference"), self.reference.as_deref(), LONGEST_NAME),
            (self.until < self.date)
                .then(|| Flaw::new(&at("until"), "the attestation ends before it is made", "correct one of the days")),
            self.controls.is_empty().then(|| {
                Flaw::new(&at("controls"), "the attestation names no statement", "list some, such as ir-4_obj.a-2")
            }),
        ]
        .into_iter()
        .flatten()
        .collect();
        let is_unknown = |name: &&String| !mappings.statements().any(|control| control.is_called(name));
        for name in self.controls.iter().filter(is_unknown).take(MOST_FLAWS) {
            let parts = mappings.statements().filter(|control| control.control_id().eq_ignore_ascii_case(name));
            let parts: Vec<&str> = parts.map(|control| control.id.as_str()).collect();
            let remedy = if parts.is_empty() {
                did_you_mean(name, mappings.statements().flat_map(|control| [control.id.as_str(), control.label()]))
                    .unwrap_or_else(|| "the manual's page on controls lists the statements".to_owned())
            } else {
                format!("name each of its statements that is attested: {}", parts.join(", "))
            };
            flaws.push(Flaw::new(&at("controls"), format!("unknown statement `{name}`"), remedy));
        }
        flaws
    }
}

impl Remediation {
    pub(crate) fn due(&self, opened: DateTime<Utc>) -> Option<NaiveDate> {
        opened.date_naive().checked_add_days(Days::new(self.days?.into()))
    }
}

/// Refuses text that is blank, or too long for the report.
pub(super) fn text_flaw(at: &[&str], text: Option<&str>, longest: usize) -> Option<Flaw> {
    let (text, field) = (text?, at.last()?);
    if !text.chars().any(char::is_alphanumeric) {
        return Some(Flaw::new(at, format!("`{field}` says nothing"), "fill it in"));
    }
    (text.chars().count() > longest)
        .then(|| Flaw::new(at, format!("`{field}` is over {longest} characters"), "shorten it"))
}

impl PlanFile {
    pub(super) fn attestation_flaws(&self, mappings: &Mappings) -> Vec<Flaw> {
        let attested: usize = self.attestations.iter().map(|attestation| attestation.controls.len()).sum();
        if self.attestations.len() > MOST_ATTESTATIONS || attested > MOST_ATTESTED {
            let cause =
                format!("there are over {MOST_ATTESTATIONS} attestations, or {MOST_ATTESTED} statements in them");
            return vec![Flaw::new(&["attestations"], cause, "remove those that have expired")];
        }
        let each = self.attestations.iter().enumerate().flat_map(|(position, each)| each.flaws(position, mappings));
        let mut flaws: Vec<Flaw> = each.take(MOST_FLAWS).collect();
        let known: Vec<&str> =
            mappings.statements().flat_map(|control| control.parameters.keys()).map(String::as_str).collect();
        let parameter_flaw = |(id, value): (&String, &String)| {
            if known.contains(&id.as_str()) {
                return text_flaw(&["parameters", id], Some(value), LONGEST_NAME);
            }
            let remedy = did_you_mean(id, known.iter().copied())
                .unwrap_or_else(|| "the manual's page on controls lists the parameters".to_owned());
            Some(Flaw::new(&["parameters", id], format!("unknown parameter `{id}`"), remedy))
        };
        flaws.extend(self.parameters.iter().filter_map(parameter_flaw).take(MOST_FLAWS));
        flaws.extend(text_flaw(&["remediation", "owner"], self.remediation.owner.as_deref(), LONGEST_NAME));
        if self.ssp.as_ref().is_some_and(|url| url.password().is_some() || !url.username().is_empty()) {
            flaws.push(Flaw::new(&["ssp"], "the address holds a login, which the package would keep", "remove it"));
        }
        if self.remediation.days.is_some_and(|days| !(1..=MOST_DAYS).contains(&days)) {
            flaws.push(Flaw::new(&["remediation", "days"], "`days` is out of range", format!("give 1 to {MOST_DAYS}")));
        }
        flaws
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attestation_holds_on_both_its_days_and_is_judged_by_the_run_alone() {
        let written = "{controls: [GV.OV-01], by: CISO, date: 2020-03-01, until: 31 March 2020}";
        let attestation: Attestation = crate::input::built_in(written);
        for (started, ended, standing) in [
            ("2020-03-01T00:00:00Z", "2020-03-31T23:59:59Z", Standing::InForce),
            ("2020-02-29T23:59:59Z", "2020-03-01T00:10:00Z", Standing::Future),
            ("2020-03-31T23:50:00Z", "2020-04-01T00:00:00Z", Standing::Expired),
        ] {
            assert_eq!(attestation.standing(started.parse().unwrap(), ended.parse().unwrap()), standing);
        }
    }
}
