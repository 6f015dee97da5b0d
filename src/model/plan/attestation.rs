//! What only the organisation can say: its attestations, its parameters, and who mends a failed gate by when.

use chrono::{DateTime, Datelike, Days, NaiveDate, Utc};
use serde::{Deserialize, Deserializer, Serialize};

use crate::base::dates::Dates;
use crate::base::words::words;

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
    Validity {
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

impl Validity {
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
    pub(crate) fn standing(&self, started: DateTime<Utc>, ended: DateTime<Utc>) -> Validity {
        Validity::of(self.date..=self.until, started, ended)
    }
}

impl Remediation {
    pub(crate) fn due(&self, opened: DateTime<Utc>) -> Option<NaiveDate> {
        opened.date_naive().checked_add_days(Days::new(self.days?.into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_attestation_holds_on_both_its_days_and_is_judged_by_the_run_alone() {
        let written = "{controls: [GV.OV-01], by: CISO, date: 2020-03-01, until: 31 March 2020}";
        let attestation: Attestation = crate::base::input::built_in(written);
        for (started, ended, standing) in [
            ("2020-03-01T00:00:00Z", "2020-03-31T23:59:59Z", Validity::InForce),
            ("2020-02-29T23:59:59Z", "2020-03-01T00:10:00Z", Validity::Future),
            ("2020-03-31T23:50:00Z", "2020-04-01T00:00:00Z", Validity::Expired),
        ] {
            assert_eq!(attestation.standing(started.parse().unwrap(), ended.parse().unwrap()), standing);
        }
    }
}
