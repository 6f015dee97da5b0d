//! Judges the statements that only a history of runs can bear on.

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

use crate::model::control::{Control, Pattern};
use crate::model::plan::Plan;
use crate::model::plan::attestation::Validity;
use crate::model::plan::cadence::Cadence;
use crate::model::results::controls::{Attested, ControlStatus};

/// Two runs give a difference. A direction takes a third.
const RUNS_FOR_A_TREND: usize = 3;

/// What a register holds, as of one moment.
#[derive(Clone, Default)]
pub(crate) struct RunSeries {
    pub(crate) as_of: DateTime<Utc>,
    /// When each sealed run began, oldest first.
    pub(crate) runs: Vec<DateTime<Utc>>,
    pub(crate) cadence: Option<Cadence>,
    /// How many of `runs` came before that cadence took effect, and so cannot have kept it.
    pub(crate) before_cadence: usize,
    /// The times that the cadence was not kept, a run that is overdue now among them.
    pub(crate) missed: usize,
    /// Runs whose figures were paired with an earlier run's.
    pub(crate) compared: usize,
    /// Runs of another version or model of the subject than the run before.
    pub(crate) changes: usize,
    /// Items that a later run or a signed acceptance of the risk has settled.
    pub(crate) settled_items: usize,
    /// With those that are overdue.
    pub(crate) open_items: usize,
    pub(crate) overdue_items: usize,
}

/// A statement as a run's plan has it. A register keeps it, to judge it later without the plan.
#[derive(Clone, Deserialize, Serialize, schemars::JsonSchema)]
pub(crate) struct SeriesStatement {
    pub(crate) id: String,
    pub(crate) label: String,
    summary: String,
    rationale: String,
    official: Option<String>,
    shown_by: Pattern,
    pub(crate) attestations: Vec<Attested>,
}

#[derive(Serialize)]
pub(crate) struct SeriesResult {
    #[serde(flatten)]
    pub(crate) statement: SeriesStatement,
    pub(crate) status: ControlStatus,
    /// What the history shows, in a sentence.
    finding: String,
}

impl SeriesStatement {
    pub(crate) fn all_in(plan: &Plan, at: DateTime<Utc>) -> Vec<Self> {
        let of_control = |control: &Control| {
            Some(Self {
                shown_by: control.shown_by?,
                id: control.id.clone(),
                label: control.label().to_owned(),
                summary: control.summary.clone(),
                rationale: control.rationale.clone(),
                official: plan.official_text(control),
                attestations: Attested::all(control, plan, at, at),
            })
        };
        plan.mappings.statements().filter_map(of_control).collect()
    }

    pub(crate) fn judge(&self, history: &RunSeries) -> SeriesResult {
        let (mut statement, (shown, finding)) = (self.clone(), history.shows(self.shown_by));
        for each in &mut statement.attestations {
            each.standing = Validity::of(each.date..=each.until, history.as_of, history.as_of);
        }
        SeriesResult { status: shown.with(&statement.attestations), statement, finding }
    }
}

impl RunSeries {
    fn shows(&self, pattern: Pattern) -> (ControlStatus, String) {
        use ControlStatus::{Contradicted, Inconclusive, NotAssessed, Supported};
        let Self { missed, compared, changes, settled_items, open_items, overdue_items, .. } = *self;
        let runs = self.runs.len();
        match pattern {
            Pattern::Cadence if missed > 0 => (Contradicted, format!("Times that the cadence was not kept: {missed}.")),
            Pattern::Response if overdue_items > 0 => {
                (Contradicted, format!("Items open past their due date: {overdue_items}."))
            }
            _ if runs < 2 => (NotAssessed, "One run is never evidence of ongoing monitoring.".to_owned()),
            Pattern::Cadence => match self.cadence {
                None => (NotAssessed, "The plan sets no cadence to judge the runs by.".to_owned()),
                Some(cadence) => kept(cadence, &self.runs[self.before_cadence..]),
            },
            Pattern::Comparison | Pattern::Trend if compared == 0 => {
                (NotAssessed, "No run could be compared with an earlier one.".to_owned())
            }
            Pattern::Trend if compared + 1 < RUNS_FOR_A_TREND => {
                (Inconclusive, format!("A trend takes {RUNS_FOR_A_TREND} comparable runs."))
            }
            Pattern::Comparison | Pattern::Trend => {
                (Supported, format!("Runs compared with an earlier one: {compared} of {runs}."))
            }
            Pattern::Response if settled_items + open_items == 0 => {
                (NotAssessed, "No gate has called for a response.".to_owned())
            }
            Pattern::Response => (
                if open_items == 0 { Supported } else { Inconclusive },
                format!("Items closed or accepted as a risk: {settled_items}. Still open: {open_items}."),
            ),
            Pattern::Retest if changes == 0 => (NotAssessed, "No run is of a changed subject.".to_owned()),
            Pattern::Retest => (Supported, format!("Runs that followed a change of the subject: {changes}.")),
        }
    }
}

/// Judges the runs that were made under the cadence.
fn kept(cadence: Cadence, runs: &[DateTime<Utc>]) -> (ControlStatus, String) {
    let is_late = |pair: &&[DateTime<Utc>]| {
        cadence.due_after(pair[0].date_naive()).next().is_some_and(|due| cadence.is_late(due, pair[1].date_naive()))
    };
    let days = runs.first().zip(runs.last()).map_or(0, |(first, last)| (*last - *first).num_days());
    match (runs.windows(2).filter(is_late).count(), runs.len()) {
        // Runs made in one afternoon show nothing ongoing.
        (0, runs) if days < i64::from(cadence.shortest_days()) => (
            ControlStatus::Inconclusive,
            format!("Runs since the present cadence took effect: {runs}. They do not yet span one period of it."),
        ),
        (0, runs) => (ControlStatus::Supported, format!("{runs} runs over {days} days kept the cadence: {cadence}.")),
        (late, _) => (ControlStatus::Contradicted, format!("Times that the cadence was not kept: {late}.")),
    }
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;

    use super::*;
    use crate::model::results::controls::ControlStatus::*;

    fn on_days(days: &[i64]) -> RunSeries {
        let runs = days.iter().map(|day| DateTime::UNIX_EPOCH + TimeDelta::days(*day)).collect();
        RunSeries {
            runs,
            cadence: crate::base::input::built_in("days: 90"),
            compared: days.len() - 1,
            ..RunSeries::default()
        }
    }

    #[test]
    fn one_run_supports_nothing_whatever_else_is_claimed() {
        let history = RunSeries { compared: 5, changes: 5, settled_items: 5, ..on_days(&[0]) };
        assert!(Pattern::ALL.iter().all(|pattern| history.shows(*pattern).0 == NotAssessed));
    }

    #[test]
    fn each_pattern_needs_its_own_evidence() {
        let year = on_days(&[0, 90, 180, 270]);
        for (history, pattern, status) in [
            (year.clone(), Pattern::Cadence, Supported),
            (on_days(&[0, 0, 1]), Pattern::Cadence, Inconclusive),
            (on_days(&[0, 523]), Pattern::Cadence, Contradicted),
            (RunSeries { before_cadence: 1, ..on_days(&[0, 523]) }, Pattern::Cadence, Inconclusive),
            (RunSeries { before_cadence: 1, ..on_days(&[0, 523, 613]) }, Pattern::Cadence, Supported),
            (RunSeries { missed: 1, ..year.clone() }, Pattern::Cadence, Contradicted),
            (RunSeries { cadence: None, ..year.clone() }, Pattern::Cadence, NotAssessed),
            (on_days(&[0, 90]), Pattern::Comparison, Supported),
            (on_days(&[0, 90]), Pattern::Trend, Inconclusive),
            (year.clone(), Pattern::Trend, Supported),
            (RunSeries { compared: 0, ..year.clone() }, Pattern::Trend, NotAssessed),
            (year.clone(), Pattern::Response, NotAssessed),
            (RunSeries { settled_items: 1, ..year.clone() }, Pattern::Response, Supported),
            (RunSeries { settled_items: 1, open_items: 1, ..year.clone() }, Pattern::Response, Inconclusive),
            (RunSeries { settled_items: 1, overdue_items: 1, ..year.clone() }, Pattern::Response, Contradicted),
            (year.clone(), Pattern::Retest, NotAssessed),
            (RunSeries { changes: 1, ..year.clone() }, Pattern::Retest, Supported),
        ] {
            let (shown, finding) = history.shows(pattern);
            assert_eq!(shown, status, "{pattern}: {finding}");
        }
    }
}
