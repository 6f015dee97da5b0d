//! What the report says of how a product's results were read.

use super::wording::{self, count, listed};
use crate::base::json::plain_text;
use crate::base::text::{clip, printable};
use crate::model::figure::Figure;
use crate::model::measure::Measure;
use crate::model::plan::Plan;
use crate::model::results::Results;
use crate::model::results::reading::Amendment;
use crate::model::route::Actions;

/// The rest are in results.json.
const MOST_AMENDMENTS: usize = 8;
const LONGEST_VALUE: usize = 80;

/// Most subjects never escalate.
pub(super) fn is_worth_a_row(measure: Measure, results: &Results) -> bool {
    !measure.counts_escalations() || escalated(results).is_some()
}

fn escalated(results: &Results) -> Option<String> {
    let figure = Figure::Investigation(Measure::Escalated);
    results.figures.get(&figure).filter(|share| share.value > 0.0).map(|share| wording::value(&figure, share.value))
}

pub(super) fn cautions(results: &Results) -> Vec<String> {
    let recommends = results.subject.route.is_some_and(|route| route.actions == Actions::Recommended);
    let reading = results.reading.as_ref();
    let cautions = [
        escalated(results).map(|share| {
            format!("It escalated {share} of the cases to a person. Those are no misses, and save no work.")
        }),
        recommends.then(|| "It only recommended its actions, which cannot earn `respond`.".to_owned()),
        reading.filter(|it| !it.amendments.is_empty()).map(|it| {
            let changes = count(it.amendments.len(), "change");
            format!("The way that its results are read was mended after the run began, by {changes} to the plan.")
        }),
        reading.filter(|it| !it.never_given.is_empty()).map(|it| {
            let parts = Vec::from_iter(it.never_given.iter().map(|part| format!("`result.{part}`")));
            format!("The plan's {} found nothing in any result.", listed(&parts))
        }),
    ];
    cautions.into_iter().flatten().collect()
}

pub(super) fn facts(plan: &Plan, results: &Results) -> Vec<(&'static str, String)> {
    let amendments = results.reading.as_ref().map_or(&[][..], |reading| &reading.amendments);
    let shown = amendments.iter().take(MOST_AMENDMENTS).map(|each| plan.style.shorten(&amendment(each), 240));
    let more = (amendments.len() > MOST_AMENDMENTS).then(|| "More are in results.json.".to_owned());
    shown.chain(more).map(|text| ("Mended on resuming", text)).collect()
}

pub(crate) fn amendment(Amendment { entry, change }: &Amendment) -> String {
    let quoted = |text: &str| format!("“{}”", printable(clip(text, LONGEST_VALUE)));
    let (setting, to) = (&change.setting, quoted(&plain_text(&change.to)));
    match (&change.word, &change.from) {
        (Some(word), _) => format!("From entry {entry}, {setting} reads {} as {to}.", quoted(word)),
        (None, Some(from)) => format!("From entry {entry}, {setting} is {to}. It was {}.", quoted(&plain_text(from))),
        (None, None) => format!("From entry {entry}, {setting} is {to}."),
    }
}
