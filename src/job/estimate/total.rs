//! What several plans would take together.

use super::{RunEstimate, duration};
use crate::report::money::money;
use crate::report::wording::{count, listed};
use crate::rules::statistics::round6;

/// A plan's name, and its estimate.
type Part<'a> = (&'a str, &'a RunEstimate);
type Amount = fn(&RunEstimate) -> Option<f64>;

impl RunEstimate {
    /// A sum is unknown if any part is, and its basis then gives the sum of the rest.
    pub(crate) fn total(parts: &[Part<'_>]) -> Self {
        // What is free, or has no price, is in no currency.
        let mut currencies = parts.iter().filter(|(_, it)| it.cost > Some(0.0)).map(|(_, it)| it.currency.as_deref());
        let currency = currencies.next().flatten();
        let is_one_currency = currencies.all(|other| other == currency);
        let sum = |amount: Amount| parts.iter().map(|(_, it)| amount(it)).sum::<Option<f64>>().map(round6);
        let plans = count(parts.len(), "plan");
        let cost_basis = match is_one_currency {
            true => lacking(parts, |it| it.cost, |cost| money(cost, currency)).unwrap_or(format!("for the {plans}")),
            false => "the plans do not name one currency, and no cost is converted".to_owned(),
        };
        Self {
            currency: currency.filter(|_| is_one_currency).map(str::to_owned),
            cost: sum(|it| it.cost).filter(|_| is_one_currency),
            most_cost: sum(|it| it.most_cost).filter(|_| is_one_currency),
            hours: sum(|it| it.hours),
            most_hours: sum(|it| it.most_hours),
            tokens: None,
            cost_basis,
            hours_basis: lacking(parts, |it| it.hours, duration)
                .unwrap_or(format!("if the {plans} run one after another")),
        }
    }
}

/// Names the plans for which an amount is unknown, if there are any.
fn lacking(parts: &[Part<'_>], amount: Amount, print: impl Fn(f64) -> String) -> Option<String> {
    let names: Vec<&str> = parts.iter().filter(|(_, it)| amount(it).is_none()).map(|(name, _)| *name).collect();
    let known = parts.iter().filter_map(|(_, it)| amount(it)).reduce(|sum, more| sum + more);
    let rest = known.map(|sum| format!(", and the rest comes to about {}", print(sum))).unwrap_or_default();
    (!names.is_empty()).then(|| format!("there is no estimate for {}{rest}", listed(&names)))
}
