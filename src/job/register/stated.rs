//! What `verify` seeks on a trend report's pages, in the order of its template.

use super::baseline::{Against, Movement, Shift};
use super::status::{RunStatus, Status};
use crate::model::results::gates::Verdict;
use crate::report::derived::Stated;
use crate::report::items::ItemStatus;
use crate::report::wording::{change, change_range};

const WORST_FIRST: [Movement; 4] = [Movement::Regressed, Movement::Unchecked, Movement::Improved, Movement::NoneShown];
const FIRST_SHIFTS: usize = 4;
/// Of items, and of shifts.
const MOST_ITEMS: usize = 30;
const MOST_RUNS: usize = 40;
const MOST_CONTROLS: usize = 40;

impl Status<'_> {
    pub(crate) fn stated(&self) -> Stated {
        let latest = self.sealed().next_back();
        let name = latest.map(|(run, _)| run.subject.full_name());
        let mut first_page = Stated::around(&self.headline(), name.as_deref().into_iter().collect());
        first_page.extend(latest.into_iter().flat_map(|(_, sealed)| {
            [format!("run {}", sealed.run), sealed.verdict.to_string(), format!("use: {}", sealed.intended_use)]
        }));
        let mut shifts = self.latest.iter().flat_map(worst_first).take(MOST_ITEMS).map(shift);
        first_page.extend(shifts.by_ref().take(FIRST_SHIFTS).flatten());

        let runs = self.runs[self.runs.len().saturating_sub(MOST_RUNS)..].iter().flat_map(run);
        let (closed, open): (Vec<_>, Vec<_>) =
            self.items.iter().partition(|each| each.item.status == ItemStatus::Closed);
        let items = open.into_iter().chain(closed).take(MOST_ITEMS);
        let items = items.flat_map(|each| {
            [each.id.clone(), if each.overdue { "overdue" } else { each.item.status.word() }.to_owned()]
        });
        let controls = self.controls.iter().take(MOST_CONTROLS).map(|control| control.status.to_string());
        Stated { first_page, later_pages: shifts.flatten().chain(runs).chain(items).chain(controls).collect() }
    }
}

fn worst_first(against: &Against) -> impl Iterator<Item = &Shift> {
    WORST_FIRST.into_iter().flat_map(|movement| against.with(movement))
}

fn in_words(movement: Movement) -> String {
    if movement == Movement::NoneShown { "no change shown" } else { movement.word() }.to_owned()
}

fn shift(shift: &Shift) -> Vec<String> {
    let (figure, difference) =
        (shift.figure.like(), shift.difference.iter().filter(|_| shift.movement != Movement::Unchecked));
    let measured = difference.map(|it| format!("{} {}", change(figure, it.value), change_range(figure, it.interval)));
    measured.chain([in_words(shift.movement)]).collect()
}

fn run(run: &RunStatus<'_>) -> Vec<String> {
    let outcome = run
        .sealed
        .map_or(run.state.to_string(), |it| Stated::verdict(it.verdict, it.standard(), it.scorecard.terms.rules));
    // The name stands before the verdict, and may be cut anywhere. One that ends in "not" would deny it.
    let mut name = run.subject.full_name().to_lowercase();
    name.retain(|letter| letter.is_ascii_alphanumeric());
    let outcome = Some(outcome).filter(|_| run.verdict != Some(Verdict::Ready) || !name.contains("not"));
    let movement = run.against.iter().map(|against| {
        let worst = worst_first(against).next().map_or(Movement::Unchecked, |shift| shift.movement);
        format!("{} run {}", in_words(worst), against.baseline)
    });
    [format!("{} {}", run.run, run.started.date_naive())].into_iter().chain(outcome).chain(movement).collect()
}
