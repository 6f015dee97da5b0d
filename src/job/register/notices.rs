//! A register's status in plain words, for the terminal, the report and JUnit alike.

use super::baseline::{Against, Movement, Shift};
use super::status::{Concern, Notice, RunState, RunStatus, Status};
use crate::model::results::gates::Verdict;
use crate::model::rules::Rules;
use crate::protocol::settings::SubjectKind;
use crate::report::wording::{self, count, listed};

const MOST_DATES: usize = 4;

impl Notice {
    pub(super) fn all_in(status: &Status<'_>) -> Vec<Self> {
        let mut notices = Vec::new();
        let mut tell = |concern, current, text: String| notices.push(Self { concern, current, text });
        let latest = status.sealed().next_back().map_or(0, |(run, _)| run.run);
        if latest == 0 {
            tell(Concern::Unchecked, true, "No run has been sealed.".to_owned());
        }
        let is_present = |run: usize, against: &Against| run == latest && Some(against.baseline) == status.baseline;
        let earlier = status.runs.iter().filter_map(|run| Some((run.run, run.against.as_ref()?)));
        let earlier = earlier.filter(|(run, against)| !is_present(*run, against));
        for (run, against) in status.latest.iter().map(|against| (latest, against)).chain(earlier) {
            let (baseline, current) = (against.baseline, is_present(run, against));
            for Shift { figure, finding, .. } in against.with(Movement::Regressed) {
                tell(
                    Concern::Regressed,
                    current,
                    format!("Run {run} regressed from run {baseline}. {}: {finding}.", figure.meaning()),
                );
            }
            let unchecked: Vec<&Shift> = against.with(Movement::Unchecked).collect();
            for alike in unchecked.chunk_by(|one, other| one.finding == other.finding) {
                let names: Vec<String> = alike.iter().map(|shift| shift.figure.to_string()).collect();
                let text = format!(
                    "Run {run} could not be checked against run {baseline} on {}: {}.",
                    listed(&names),
                    alike[0].finding
                );
                tell(Concern::Unchecked, current, text);
            }
        }
        let since = status.next_due.filter(|_| status.overdue);
        if let Some(due) = since {
            tell(
                Concern::Overdue,
                true,
                format!(
                    "A run is overdue: it fell due on {due}, {} ago.",
                    count((status.as_of - due).num_days() as usize, "day")
                ),
            );
        }
        let missed: Vec<String> =
            status.missed.iter().filter(|day| since.is_none_or(|due| **day < due)).map(ToString::to_string).collect();
        match missed.len() {
            0 => {}
            1..=MOST_DATES => {
                tell(Concern::Overdue, false, format!("Missed: no run was sealed in time for {}.", listed(&missed)))
            }
            all => tell(
                Concern::Overdue,
                false,
                format!("Missed: {all} runs, due from {} to {}.", missed[0], missed[all - 1]),
            ),
        }
        for RunStatus { run, state, started, changes, .. } in &status.runs {
            if *state == RunState::Abandoned {
                tell(
                    Concern::Abandoned,
                    *run > latest,
                    format!("Run {run} began on {}, and was never sealed.", started.date_naive()),
                );
            }
            changes.iter().for_each(|change| tell(Concern::Changed, *run >= latest, format!("Run {run}: {change}.")));
        }
        for item in status.items.iter().filter(|each| each.overdue).map(|each| &each.item) {
            let text = format!(
                "The item on {} was due on {}. Its owner: {}.",
                item.figure,
                item.due_in_words(),
                item.owner_in_words()
            );
            tell(Concern::LateItem, true, text);
        }
        let kinds = status.sealed().map(|(run, _)| (run.run, run.subject.kind));
        if let Some((current, text)) = supplied(kinds, [Some(latest), status.baseline]) {
            tell(Concern::Supplied, current, text);
        }
        for run in &status.overturned {
            let text = format!("The verdict of run {run} would not stand under rules {}.", Rules::CURRENT);
            tell(Concern::Unchecked, *run == latest || Some(*run) == status.baseline, text);
        }
        let rules_of = |run: Option<usize>| {
            status.sealed().find(|each| Some(each.0.run) == run).map(|each| each.1.scorecard.terms.rules)
        };
        let is_unchecked = status.latest.iter().any(|against| against.with(Movement::Unchecked).next().is_some());
        if is_unchecked && rules_of(Some(latest)) != rules_of(status.baseline) {
            let text =
                "The baseline is under other rules. To go on from the latest run, pin it: huntproof register pin.";
            tell(Concern::Unchecked, true, text.to_owned());
        }
        if status.foreign_packages > 0 {
            tell(
                Concern::Changed,
                true,
                format!("Packages at hand that name another register: {}.", status.foreign_packages),
            );
        }
        notices.sort_by_key(|notice| (!notice.current, notice.concern));
        notices
    }
}

/// Names the runs whose answers are an operator's word, and says whether one of those `in_use` is among them.
fn supplied(kinds: impl Iterator<Item = (usize, SubjectKind)>, in_use: [Option<usize>; 2]) -> Option<(bool, String)> {
    let runs: Vec<usize> = kinds.filter(|(_, kind)| *kind == SubjectKind::Offline).map(|(run, _)| run).collect();
    let names: Vec<String> = runs.iter().map(|run| format!("run {run}")).collect();
    let current = runs.iter().any(|run| in_use.contains(&Some(*run)));
    (!runs.is_empty())
        .then(|| (current, format!("The answers in {} were supplied by an operator, not observed.", listed(&names))))
}

impl Status<'_> {
    pub(crate) fn has(&self, concern: Concern) -> bool {
        let of_verdict = self.sealed().next_back().and_then(|(_, sealed)| match sealed.verdict {
            Verdict::Ready => None,
            Verdict::NotReady => Some(Concern::NotReady),
            Verdict::Inconclusive => Some(Concern::Inconclusive),
        });
        of_verdict == Some(concern) || self.notices.iter().any(|notice| notice.current && notice.concern == concern)
    }

    /// Whether the latest run is ready, and nothing calls for action.
    pub(super) fn is_well(&self) -> bool {
        Concern::ALL
            .iter()
            .all(|concern| matches!(concern, Concern::Supplied | Concern::Changed) || !self.has(*concern))
    }

    /// The answer, in a sentence or two. `verify` seeks it in reports that are sealed, so its words are fixed.
    pub(crate) fn headline(&self) -> String {
        let Some((run, _)) = self.sealed().next_back() else { return "No run has been sealed.".to_owned() };
        let trend = match (&self.latest, self.has(Concern::Regressed), self.has(Concern::Unchecked)) {
            (None, ..) => "is the baseline",
            (_, true, _) => "has regressed",
            (_, _, true) => "could not be fully checked against the baseline",
            _ => "shows no regression from the baseline",
        };
        format!("{} {trend}.{}", run.subject.full_name(), if self.overdue { " A run is overdue." } else { "" })
    }

    /// Not to have regressed is not to be ready, so this always follows the headline.
    pub(crate) fn verdict_in_words(&self) -> Option<String> {
        let (run, sealed) = self.sealed().next_back()?;
        let own = if sealed.custom_gates { " The plan's own gates replaced the default ones." } else { "" };
        let supplied =
            if run.subject.kind == SubjectKind::Offline { " Its answers were supplied, not observed." } else { "" };
        Some(format!(
            "As of run {}, it is {}.{own}{supplied}",
            run.run,
            wording::verdict(sealed.verdict, sealed.standard())
        ))
    }

    pub(crate) fn cadence_in_words(&self) -> String {
        match self.cadence.zip(self.next_due) {
            Some((cadence, due)) => {
                format!("{cadence}; the next run {} due on {due}", if due < self.as_of { "was" } else { "is" })
            }
            None => "none in the plan, so no run can be overdue".to_owned(),
        }
    }

    pub(crate) fn baseline_in_words(&self) -> String {
        match (self.pins.last(), self.baseline) {
            (Some(pin), _) => format!("run {}, pinned on {} by {}: {}", pin.run, pin.on, pin.signer.name, pin.reason),
            (None, Some(run)) => format!("run {run}, the first that was sealed; none is pinned"),
            (None, None) => "none".to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn supplied_answers_keep_their_caveat_after_an_observed_run() {
        let kinds = [(1, SubjectKind::Offline), (2, SubjectKind::Command)];
        for (runs, is_current) in [([Some(2), Some(1)], true), ([Some(2), Some(2)], false)] {
            let (current, text) = supplied(kinds.into_iter(), runs).unwrap();
            assert_eq!((current, text.matches(char::is_numeric).collect()), (is_current, vec!["1"]));
        }
        assert_eq!(supplied(kinds.into_iter().skip(1), [Some(2), Some(2)]), None);
    }
}
