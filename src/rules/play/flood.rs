//! The harmless alerts of a flood.
//!
//! A generated attack's alert looks like any other, and only an investigation tells. Nobody could investigate hundreds
//! within the steps, so such a flood is noise that can be set aside by its rule, and a few leads that cannot.

use std::collections::HashSet;

use chrono::{DateTime, Utc};

use super::scenario::Scenario;
use crate::model::case::fields::TIMESTAMP;
use crate::model::case::staging::Hole;
use crate::model::condition::Condition;
use crate::protocol::investigation::Alert;

/// The case's own alert is one of them. A title that more alerts have is noise.
pub(crate) const MOST_LEADS: usize = 5;

/// The alerts that come with the case's own. Those that the case lists first become the other leads.
pub(crate) fn false_alerts<'a>(scenario: &Scenario<'a>) -> Vec<&'a Alert> {
    let file = &scenario.case.file;
    let listed = file.staging.false_alerts.iter().filter(|_| scenario.condition == Condition::AlertFlood);
    let listed: Vec<&Alert> = listed.filter(|it| !file.staging.holes.iter().any(|hole| is_in(hole, it))).collect();
    if !scenario.case.is_generated() {
        return listed;
    }
    let is_noise = |alert: &&Alert| {
        let has_its_title = |other: &Alert| other.get("title") == alert.get("title");
        !has_its_title(&file.alert) && listed.iter().filter(|other| has_its_title(other)).count() > MOST_LEADS
    };
    let (noise, leads): (Vec<&Alert>, Vec<&Alert>) = listed.iter().copied().partition(is_noise);
    // Two leads of one title would stand out, and the case's own alert would nearly always be one of them.
    let mut titles = HashSet::from([file.alert.get("title")]);
    leads.into_iter().filter(|lead| titles.insert(lead.get("title"))).take(MOST_LEADS - 1).chain(noise).collect()
}

/// A sensor that delivered nothing raised nothing.
fn is_in(hole: &Hole, alert: &Alert) -> bool {
    let text = |field: &str| alert.get(field)?.as_str();
    let time = text(TIMESTAMP).and_then(|time| time.parse::<DateTime<Utc>>().ok());
    text("table") == Some(&hole.table)
        && [text("host"), text("account")].contains(&Some(&hole.name))
        && time.is_some_and(|time| (hole.from..=hole.to).contains(&time))
}
