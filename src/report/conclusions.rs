//! An auditor's conclusion on GV.OV-01, CA-7 and IR-4, from the statuses of each one's statements.

use serde::Serialize;

use super::wording::{self, count, listed};
use super::{advice, derived};
use crate::model::control::{Basis, Control};
use crate::model::plan::Plan;
use crate::model::results::Results;
use crate::model::results::controls::{ControlResult, ControlStatus};
use crate::model::results::gates::{GateStatus, Verdict};
use crate::rules::series::statements::SeriesResult;

/// Of one list. Only a plan's own mapping has more.
const MOST_NAMED: usize = 6;

#[derive(Serialize)]
pub(crate) struct Conclusion {
    pub(crate) control: &'static str,
    pub(crate) title: &'static str,
    pub(crate) answer: &'static str,
    /// Whether the answer counts for the control or against it.
    pub(crate) status: ControlStatus,
    /// Why, and what is still needed, in sentences.
    pub(crate) reasons: Vec<String>,
}

const TOPICS: [Topic; 3] = [Topic::Oversight, Topic::Monitoring, Topic::Handling];

#[derive(Clone, Copy)]
enum Topic {
    Oversight,
    Monitoring,
    Handling,
}

type Judged<'a> = (&'a Control, &'a ControlResult);

/// One for each of the three controls that the plan's mapping has.
pub(crate) fn of_run(plan: &Plan, results: &Results) -> Vec<Conclusion> {
    TOPICS.iter().filter_map(|topic| topic.conclude(plan, results)).collect()
}

pub(crate) fn on(control: &str, plan: &Plan, results: &Results) -> Option<Conclusion> {
    TOPICS.iter().find(|topic| topic.names().0.eq_ignore_ascii_case(control))?.conclude(plan, results)
}

/// On CA-7 alone, since a register judges only what takes a series of runs.
pub(crate) fn of_series(statements: &[SeriesResult]) -> Option<Conclusion> {
    use ControlStatus::*;
    let (control, title) = Topic::Monitoring.names();
    let own: Vec<_> = statements.iter().filter(|it| it.statement.id.starts_with("ca-7_")).collect();
    let (status, answer) = match weakest(own.iter().map(|it| it.status))? {
        Contradicted => (Contradicted, "The record shows a lapse in monitoring this tool."),
        Inconclusive | NotAssessed | NeedsAttestation => {
            (Inconclusive, "The record does not yet show all that continuous monitoring of this tool takes.")
        }
        Supported | Attested => (Supported, "The record supports that this tool is monitored continuously."),
    };
    let tell = |lead: &str, statuses: &[ControlStatus]| {
        let with = own.iter().filter(|it| statuses.contains(&it.status));
        Some(format!("{lead} {}.", some_of(with.map(|it| it.statement.label.clone()).collect())?.trim_end_matches('.')))
    };
    let reasons = [
        tell("It contradicts", &[Contradicted]),
        tell("It supports", &[Supported, Attested]),
        tell("It does not yet show", &[Inconclusive, NotAssessed]),
        Some(
            "The control's other statements rest on the organisation's word, which each run's report gives.".to_owned(),
        ),
    ];
    Some(Conclusion { control, title, answer, status, reasons: reasons.into_iter().flatten().collect() })
}

impl Topic {
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Oversight => ("GV.OV-01", "Oversight"),
            Self::Monitoring => ("CA-7", "Continuous monitoring"),
            Self::Handling => ("IR-4", "Incident handling"),
        }
    }

    fn conclude(self, plan: &Plan, results: &Results) -> Option<Conclusion> {
        let (control, title) = self.names();
        let all = || plan.mappings.statements().zip(&results.controls);
        let own: Vec<Judged<'_>> = all().filter(|it| it.0.control_id().eq_ignore_ascii_case(control)).collect();
        let is_unfit = matches!(self, Self::Handling) && results.verdict == Verdict::NotReady;
        let (status, answer) = match self.answer(&own)? {
            // The statements' checks are only some of the gates.
            (ControlStatus::Supported | ControlStatus::Attested, _) if is_unfit => (
                ControlStatus::Inconclusive,
                "The tool passes this control's own checks, but it is not ready for its use.",
            ),
            answer => answer,
        };

        let is_enhancement =
            |it: &Judged<'_>| it.0.control_id().to_ascii_uppercase().starts_with(&format!("{control}."));
        let failed = all().filter(is_enhancement).filter(|it| it.1.status == ControlStatus::Contradicted);
        let failed = some_of(failed.map(|it| it.0.label().to_owned()).collect());
        let cautions = [
            derived::shortfall(&results.gates).filter(|_| is_unfit).map(|gates| gates.replacen("Fails", "It fails", 1)),
            results.revision.as_ref().filter(|it| !it.stands).map(|it| wording::revision(it)[0].clone()),
            (plan.mappings.overridden.contains(&"controls.json"))
                .then(|| "The plan's own mapping chose the statements and their limits.".to_owned()),
        ];
        let mut reasons: Vec<String> = cautions.into_iter().flatten().chain(tested(&own)).collect();
        reasons.extend(in_series(&own, results));
        match self {
            Self::Oversight => reasons.extend(review(&own, results)),
            Self::Monitoring | Self::Handling => reasons.extend(vouched_for(&own)),
        }
        reasons.extend(failed.map(|labels| format!("Of its enhancements, the results contradict {labels}.")));
        Some(Conclusion { control, title, answer, status, reasons })
    }

    /// The evidence speaks first. Only where there can be none does the organisation's word decide.
    fn answer(self, own: &[Judged<'_>]) -> Option<(ControlStatus, &'static str)> {
        use ControlStatus::*;
        let of_evidence = weakest(own.iter().filter(|it| it.0.basis != Basis::Attestation).map(|it| it.1.status));
        let of_all = weakest(own.iter().map(|it| it.1.status))?;
        let status = of_evidence.map_or(of_all, |it| if it == Attested && of_all != Attested { Supported } else { it });
        let answer = match (self, status) {
            (Self::Handling, Contradicted) => "The results count against relying on this tool to handle incidents.",
            (Self::Handling, Inconclusive) => "The results do not show whether this tool can do its share of the work.",
            (Self::Handling, NotAssessed) => "This run did not test all of the tool's share of the work.",
            (Self::Monitoring, NotAssessed) => "One run cannot show continuous monitoring.",
            (Self::Oversight, NeedsAttestation) => "This package holds no evidence that leaders review their strategy.",
            (_, Contradicted) => "The results count against this control.",
            (_, Inconclusive | NotAssessed) => "This run does not show whether the control holds.",
            (_, Supported) => "The results support the tool's share. The organisation has yet to vouch for all of it.",
            (_, NeedsAttestation) => "Only the organisation can vouch for this control, and it has not.",
            (_, Attested) if of_evidence.is_some() => {
                "The results support the tool's share, and the organisation vouches for every statement."
            }
            (_, Attested) => "The organisation vouches for this control. The test did not check that.",
        };
        Some((status, answer))
    }
}

fn weakest(statuses: impl Iterator<Item = ControlStatus>) -> Option<ControlStatus> {
    statuses.min_by_key(|status| match status {
        ControlStatus::Contradicted => 0,
        ControlStatus::Inconclusive => 1,
        ControlStatus::NotAssessed => 2,
        ControlStatus::NeedsAttestation => 3,
        ControlStatus::Supported => 4,
        ControlStatus::Attested => 5,
    })
}

fn some_of(mut names: Vec<String>) -> Option<String> {
    if names.len() > MOST_NAMED {
        let more = names.split_off(MOST_NAMED - 1).len();
        names.push(format!("{more} more"));
    }
    (!names.is_empty()).then(|| listed(&names))
}

/// A sentence for each statement that has checks.
fn tested(own: &[Judged<'_>]) -> Vec<String> {
    let tell = |(control, result): &Judged<'_>| {
        let topics = |status: GateStatus| {
            let checks = result.checks.iter().filter(|check| check.status == status);
            some_of(checks.map(|check| advice::topic(&check.figure)).collect()).map(|topics| topics.to_lowercase())
        };
        let finding = match topics(GateStatus::NotMet) {
            Some(failed) => format!("the figures on {failed} contradict this"),
            None => {
                let open = [
                    topics(GateStatus::Inconclusive).map(|topics| format!("does not settle {topics}")),
                    topics(GateStatus::NotAssessed).map(|topics| format!("has no figure for {topics}")),
                ];
                match Vec::from_iter(open.into_iter().flatten()).join(", and ") {
                    open if open.is_empty() && result.status == ControlStatus::Inconclusive => {
                        "this is not shown, since the run stopped early".to_owned()
                    }
                    open if open.is_empty() => "the results support this, on these cases".to_owned(),
                    open => format!("this is not shown, since the run {open}"),
                }
            }
        };
        format!("{} ({}): {finding}.", control.summary.trim_end_matches('.'), control.label())
    };
    let mut tested: Vec<&Judged<'_>> = own.iter().filter(|it| it.0.basis == Basis::Test).collect();
    tested.sort_by_key(|it| it.1.status != ControlStatus::Contradicted);
    tested.into_iter().take(MOST_NAMED).map(tell).collect()
}

fn in_series(own: &[Judged<'_>], results: &Results) -> Option<String> {
    let statements = own.iter().filter(|it| it.0.basis == Basis::Series).count();
    let next = match &results.register {
        Some(link) => format!("This is run {} of a register, whose trend report judges that", link.run),
        None => "This run is in no register. Record each run in one, and its trend report will judge that".to_owned(),
    };
    (statements > 0).then(|| format!("A series of runs is needed for {statements} of its statements. {next}."))
}

fn vouched_for(own: &[Judged<'_>]) -> Option<String> {
    let by_word = || own.iter().filter(|it| it.0.basis == Basis::Attestation);
    let (all, attested) = (by_word().count(), by_word().filter(|it| it.1.status == ControlStatus::Attested).count());
    let in_force = match attested {
        0 => "none".to_owned(),
        _ if attested == all => "each".to_owned(),
        _ => attested.to_string(),
    };
    (all > 0).then(|| {
        let statements = count(all, "statement");
        format!("Only the organisation can vouch for {statements}, and an attestation is in force for {in_force}.")
    })
}

/// An attestation is part of the plan, so it is older than the result and can be no review of it.
fn review(own: &[Judged<'_>], results: &Results) -> Vec<String> {
    let is_attested = own.iter().any(|it| it.1.status == ControlStatus::Attested);
    let sentences = [
        Some(format!(
            "This report is an input to such a review. It finds that the tool is {}.",
            wording::verdict(results.verdict, results.standard())
        )),
        is_attested.then(|| "The attestation was made before the run, so it is no review of this result.".to_owned()),
        Some(
            "Ask for the signed record of who reviewed this report, what they decided and what changed in the strategy. \
            The command huntproof review makes that record, which is kept beside the package."
                .to_owned(),
        ),
    ];
    sentences.into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::control::ControlMap;
    use crate::model::results::controls::ControlStatus::*;

    /// Of IR-4, given the statuses of its three tested statements and the one status of all the others.
    fn handling(tested: [ControlStatus; 3], others: ControlStatus) -> ControlStatus {
        let (map, mut tested) = (ControlMap::built_in(), tested.into_iter());
        let controls: Vec<&Control> = map.controls().filter(|control| control.control_id() == "ir-4").collect();
        let result = |control: &&Control| ControlResult {
            id: control.id.clone(),
            status: if control.basis == Basis::Test { tested.next().unwrap() } else { others },
            basis: control.basis,
            checks: Vec::new(),
            related: Vec::new(),
            parameters: Default::default(),
            attestations: Vec::new(),
        };
        let results: Vec<ControlResult> = controls.iter().map(result).collect();
        Topic::Handling.answer(&Vec::from_iter(controls.into_iter().zip(&results))).unwrap().0
    }

    #[test]
    fn a_conclusion_is_no_stronger_than_its_weakest_statement() {
        for (tested, others, expected) in [
            ([Attested, Attested, Contradicted], Attested, Contradicted),
            ([Inconclusive, NotAssessed, Contradicted], NeedsAttestation, Contradicted),
            ([Attested, Inconclusive, Attested], Attested, Inconclusive),
            ([Attested, NotAssessed, NotAssessed], Attested, NotAssessed),
            ([Supported; 3], NeedsAttestation, Supported),
            ([Supported, Attested, Attested], Attested, Supported),
            ([Attested; 3], NeedsAttestation, Supported),
            ([Attested; 3], Attested, Attested),
        ] {
            assert_eq!(handling(tested, others), expected, "{tested:?}, {others}");
        }
    }
}
