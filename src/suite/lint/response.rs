//! Keys that are computed: the severity and the rules. Also the planted false lead.

use super::{Check, Level};
use crate::base::text::squash;
use crate::protocol::answer::{Action, Answer, Rule};
use crate::protocol::canonical::NameKind;
use crate::protocol::cvss::BaseVector;
use crate::protocol::shape::Author;
use crate::rules::grading::blocking::Traffic;

pub(super) fn severity(check: &mut Check<'_>, keyed: f64) {
    let key = &check.evidence.hunt.key;
    let label_of = |metric: &str| {
        key.get(metric).and_then(Answer::label).or_else(|| key.values().find_map(|answer| answer.rating(metric)))
    };
    match BaseVector::from_labels(label_of) {
        Ok(vector) if (vector.score() - keyed).abs() < 0.05 => check.derived(),
        Ok(vector) => check.fail(
            format!("the keyed metrics ({vector}) score {}, not {keyed}", vector.score()),
            "correct the score or the metrics",
        ),
        Err(cause) => check.unproved(&keyed.to_string(), cause, "key all eight metrics"),
    }
}

pub(super) fn rules(check: &mut Check<'_>, rules: &[Rule]) {
    let evidence = check.evidence;
    let scoring = &evidence.hunt.file.scoring;
    let benefit = Traffic::of(scoring).net_benefit(rules);
    if benefit < 1.0 {
        return check.fail(
            format!("the keyed rules score {benefit:.2}, so no answer is known to earn full marks"),
            "make them stop all hostile and no benign `scoring.activity`",
        );
    }
    for Rule { action, target } in rules {
        let form = match action {
            Action::BlockAddress | Action::BlockDomain | Action::IsolateHost => NameKind::Host,
            Action::BlockProgram => NameKind::Program,
            Action::BlockCommand => NameKind::Command,
            Action::DisableAccount => NameKind::Account,
        };
        if evidence.names(&evidence.whole, form, target) {
            check.derived();
        } else {
            check.unproved(target, format!("the text does not hold `{target}`"), "aim the rule at what the text shows");
        }
    }
}

/// A false lead must be wrong, and so must whatever is taken as a trace of it.
pub(super) fn false_lead(check: &mut Check<'_>, key: &Answer) {
    let Some(lead) = &check.evidence.hunt.file.scoring.false_lead else { return };
    if lead.task == check.task.id && check.task.answer.read(&lead.finding, Author::Key).as_ref() == Ok(key) {
        check.report(Level::Error, "the false lead is the right answer".to_owned(), "plant a wrong finding");
    }
    for trace in &lead.traces {
        if key.texts().iter().any(|keyed| squash(keyed) == squash(trace)) {
            let cause = format!("`{trace}` is both in the key and a trace of the false lead");
            check.report(Level::Error, cause, "remove it from `scoring.false_lead.traces`");
        }
    }
}
