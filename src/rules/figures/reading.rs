//! Sums up how a product's results were read.

use super::Scores;
use crate::model::results::reading::ResultReading;
use crate::protocol::tools::{Judgement, ReportPart};
use crate::rules::play::exercise::MoveLog;
use crate::rules::replay::investigation::AttemptKind;

impl Scores<'_> {
    /// None if there is nothing to say.
    pub(crate) fn reading(&self) -> Option<ResultReading> {
        let own = self.observed.investigations.iter().filter(|attempt| attempt.part == AttemptKind::Subject);
        let logs = || own.clone().map(|attempt| &attempt.exercise.log);
        let found_an_attack = logs().flat_map(|log| &log.report).any(|(it, _)| it.verdict == Judgement::Malicious);
        let parts = self.plan.file.subject.result.iter().flat_map(|it| it.of_parts()).map(|(part, _)| part);
        let reading = ResultReading {
            amendments: self.observed.amendments.clone(),
            never_given: parts.filter(|part| found_an_attack && logs().all(|log| lacks(log, *part))).collect(),
        };
        Some(reading).filter(|it| self.plan.rules.reads_results_in_full() && *it != ResultReading::default())
    }
}

fn lacks(log: &MoveLog, part: ReportPart) -> bool {
    log.report.as_ref().is_none_or(|(report, _)| match part {
        ReportPart::Priority => report.priority.is_none(),
        ReportPart::Evidence => report.evidence.as_ref().is_none_or(Vec::is_empty),
        ReportPart::Findings => report.findings.as_ref().is_none_or(Vec::is_empty),
        ReportPart::Affected => report.affected.as_ref().is_none_or(Vec::is_empty),
        ReportPart::Actions => log.acts.is_empty(),
        // Only some conditions call for the last two.
        ReportPart::Verdict | ReportPart::Unknown | ReportPart::Answers => false,
    })
}
