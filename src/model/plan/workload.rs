//! The buyer's own queue of alerts, to which a run's error rates are applied.

use serde::{Deserialize, Serialize};

use crate::base::flaw::Flaw;

const LONGEST_CURRENCY: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Workload {
    pub(crate) alerts_per_month: f64,
    /// The share of those alerts that are attacks, from 0 to 1.
    pub(crate) attack_share: f64,
    /// What one alert takes an analyst.
    pub(crate) analyst_minutes: f64,
    /// In the plan's currency.
    pub(crate) analyst_hourly_cost: f64,
}

impl Workload {
    pub(super) fn flaws(self) -> Vec<Flaw> {
        let ranges = [
            ("alerts_per_month", self.alerts_per_month, 1.0..=1e9, "give 1 to 1000000000"),
            ("attack_share", self.attack_share, 1e-9..=1.0, "give a share above 0 and up to 1, such as 0.02 for 2%"),
            ("analyst_minutes", self.analyst_minutes, 0.01..=1e4, "give 0.01 to 10000"),
            ("analyst_hourly_cost", self.analyst_hourly_cost, 0.0..=1e9, "give 0 to 1000000000"),
        ];
        let outside = ranges.into_iter().filter(|(_, value, range, _)| !range.contains(value));
        outside
            .map(|(key, .., remedy)| Flaw::new(&["workload", key], format!("`{key}` is out of range"), remedy))
            .collect()
    }
}

pub(super) fn currency_flaw(currency: &str) -> Option<Flaw> {
    let is_code_or_sign = crate::base::text::pattern!(r"^[\p{L}\p{Sc}]+$").is_match(currency);
    (!is_code_or_sign || currency.chars().count() > LONGEST_CURRENCY).then(|| {
        Flaw::new(
            &["currency"],
            "`currency` is no currency's code or sign",
            "give up to three characters, such as EUR or $",
        )
    })
}
