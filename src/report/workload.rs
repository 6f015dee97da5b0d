//! What the subject would mean for the buyer's own queue of alerts, in words.

use serde_json::{Value, json};

use super::contract;
use super::money::{exact, in_currency, money, rounded};
use crate::model::figure::Figure;
use crate::model::gate::Use;
use crate::model::measure::Measure;
use crate::model::results::Results;
use crate::model::results::workload::{Assumption, Projection, WorkloadResult};
use crate::rules::statistics::round6;

/// A value, and its interval rounded outwards.
type Shown = [String; 2];

fn amount(Projection { value, interval }: Projection, currency: Option<&str>) -> Shown {
    let range = format!("{} to {}", rounded(interval.low, f64::floor), rounded(interval.high, f64::ceil));
    [money(value, currency), range]
}

fn share(Projection { value, interval }: Projection) -> Shown {
    // Any rate prints as a percentage.
    let rate = Figure::Investigation(Measure::MissRate);
    [contract::value(&rate, value), contract::range(&rate, interval)]
}

/// For a row of a comparison: the attacks missed a year, the hours saved a month, and the cost of a month if it is known.
pub(crate) fn in_a_row(workload: &WorkloadResult, currency: Option<&str>) -> [Option<Shown>; 3] {
    let [missed, hours] = [workload.attacks_missed_per_year, workload.hours_saved_per_month].map(|it| amount(it, None));
    [Some(missed), Some(hours), workload.cost_per_month.map(|cost| amount(cost, currency))]
}

/// The figures describe a use that the run may not have cleared.
fn condition(results: &Results) -> &'static str {
    match results.highest_use >= Some(Use::Triage) {
        true => "If it closed each alert that it calls benign",
        false => "If it closed each alert that it calls benign, which this run does not clear it to do",
    }
}

fn given(workload: &WorkloadResult, currency: Option<&str>) -> String {
    let given = workload.given;
    format!(
        "{} alerts a month, {}% of them attacks, at {} minutes each and {} an hour",
        exact(given.alerts_per_month),
        exact(round6(given.attack_share * 1e4) / 1e2),
        exact(given.analyst_minutes),
        in_currency(exact(given.analyst_hourly_cost), currency)
    )
}

fn assumed(assumption: Assumption) -> [&'static str; 2] {
    match assumption {
        Assumption::AlertsLikeTheCases => [
            "Your alerts are like these cases.",
            "The rates are those of the cases that gates judge, with no added pressure. Your own mix may be easier or harder.",
        ],
        Assumption::OwnCasesAlone => [
            "Your own cases are the better guide.",
            "They fail a gate on an error rate that all cases together do not, so that rate is theirs alone.",
        ],
        Assumption::GapsLikeTheRest => [
            "What was not observed is like the rest.",
            "Some attempts never got through. The estimates leave them out, and the ranges allow for any result of theirs.",
        ],
        Assumption::ClosesWhatItCallsBenign => [
            "It closes each alert that it calls benign.",
            "Every other alert goes to an analyst, also one that it escalates, leaves open or does not answer.",
        ],
        Assumption::SameMinutesForEachAlert => [
            "Each alert takes an analyst the same time.",
            "The tool's notes save none, and nobody checks what it closed.",
        ],
        Assumption::WorkloadIsExact => [
            "The plan's workload is exact.",
            "The ranges hold only the doubt in what this run measured. They add its 95% intervals end to end.",
        ],
        Assumption::NoOtherCosts => [
            "There is no other cost.",
            "The tool costs what the plan's prices give. Licences, setting it up and the harm of a missed attack are left out.",
        ],
    }
}

pub(super) fn model(results: &Results) -> Option<Value> {
    let (workload, currency) = (results.workload.as_ref()?, results.currency.as_deref());
    let (closed, analysts) = (share(workload.closed_share), amount(workload.analyst_cost_per_month, currency));
    let [missed, unseen, hours] =
        [workload.attacks_missed_per_year, workload.attacks_closed_per_year, workload.hours_saved_per_month]
            .map(|each| amount(each, None));
    let [tool, total] =
        [workload.tool_cost_per_month, workload.cost_per_month].map(|each| each.map(|it| amount(it, currency)));
    let today = money(workload.cost_per_month_without_tool, currency);
    let cost = match &total {
        Some(total) => json!([format!("a month in all, against {today} with no tool"), total]),
        None => {
            json!([format!("a month for analysts, against {today} with no tool. Its own cost is unknown"), analysts])
        }
    };
    Some(json!({
        "condition": condition(results),
        "given": given(workload, currency),
        "headlines": [
            ["of alerts closed with no person", closed],
            ["attacks missed a year", missed],
            ["analyst hours saved a month", hours],
            cost,
        ],
        "rows": [
            ["Alerts closed with no person", closed, "Harmless alerts and attacks that it calls benign"],
            ["Attacks missed a year", missed, "A year's attacks, times the rate of missed attacks"],
            ["Of those, closed unseen", unseen, "It calls these benign. The rest reach an analyst with no warning"],
            ["Analyst hours saved a month", hours, "The closed alerts, times the minutes for each"],
            ["Analysts' cost a month", analysts, format!("The alerts that are not closed. With no tool it is {today}")],
            ["The tool's cost a month", tool, "Every alert, at the mean cost of an attack or of a harmless case"],
            ["Cost a month in all", total, "The analysts and the tool"],
        ],
        "assumptions": workload.assumptions.iter().copied().map(assumed).collect::<Vec<_>>(),
    }))
}

pub(super) fn in_words(results: &Results) -> Option<String> {
    let (workload, currency) = (results.workload.as_ref()?, results.currency.as_deref());
    let told = |[value, range]: Shown| format!("{value} ({range})");
    let cost = match workload.cost_per_month {
        Some(total) => format!("A month would cost {}", told(amount(total, currency))),
        None => format!("A month's analysts would cost {}", told(amount(workload.analyst_cost_per_month, currency))),
    };
    Some(format!(
        "{}, no person would see {} of your alerts. It would miss {} attacks a year, and save {} hours a month. {cost}, against {} with no tool.",
        condition(results),
        told(share(workload.closed_share)),
        told(amount(workload.attacks_missed_per_year, None)),
        told(amount(workload.hours_saved_per_month, None)),
        money(workload.cost_per_month_without_tool, currency),
    ))
}
