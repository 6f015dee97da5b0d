//! Works out the order of events and the attacker's hours again, from the times as they are written.

use std::collections::BTreeSet;

use chrono::{DateTime, Datelike, Timelike, Utc};

use super::Check;
use super::evidence::{Evidence, Prose, Side};
use crate::protocol::answer::{Schedule, WEEKDAYS};

pub(super) fn sequence(check: &mut Check<'_>, references: &[String]) {
    let mut latest: Option<(&str, DateTime<Utc>)> = None;
    for reference in references {
        let Some(at) = time_of(check.evidence, reference) else {
            let cause = format!("the text gives `{reference}` no single time");
            check.unproved(reference, cause, "put the reference and one dated time in the same paragraph or row");
            continue;
        };
        match latest.replace((reference, at)) {
            Some((earlier, then)) if then > at || then == at && check.is_generated() => check.doubt(
                format!("`{reference}` ({at}) is keyed after `{earlier}` ({then}), but is not later"),
                "correct the order or the times",
            ),
            _ => check.derived(),
        }
    }
}

fn time_of(evidence: &Evidence<'_>, reference: &str) -> Option<DateTime<Utc>> {
    let reference = Prose::new(reference);
    let citing = evidence.on(Side::Attacker).filter(|passage| passage.prose.holds_spelled(&reference));
    let mut times = citing.flat_map(|passage| passage.times.iter().copied());
    times.next().filter(|first| times.all(|other| other == *first))
}

pub(super) fn schedule(check: &mut Check<'_>, keyed: &Schedule) {
    let evidence = check.evidence;
    // Without a keyed sequence nothing says whose each time is, so only a text that dates nothing else can be proved.
    let sorted = evidence.on(Side::Attacker).any(|passage| !passage.times.is_empty());
    let side = if sorted { Side::Attacker } else { Side::Background };
    let times = || evidence.on(side).flat_map(|passage| &passage.times);
    let mut compare = |part: &str, keyed: BTreeSet<String>, written: BTreeSet<String>| {
        let cause = format!("the attacker's times give the UTC {part} {written:?}, but the key has {keyed:?}");
        match (keyed == written, sorted) {
            (true, _) => keyed.iter().for_each(|_| check.derived()),
            (false, true) => check.doubt(cause, "correct the key or the times"),
            (false, false) => check.unproved(part, cause, "key the timeline too, and date each of its events"),
        }
    };
    if let Some(hours) = &keyed.hours {
        let written = times().map(|at| at.hour().to_string());
        compare("hours", hours.iter().map(u8::to_string).collect(), written.collect());
    }
    if let Some(days) = &keyed.weekdays {
        let written = times().map(|at| WEEKDAYS[at.weekday().num_days_from_monday() as usize].to_owned());
        compare("weekdays", days.iter().map(ToString::to_string).collect(), written.collect());
    }
}
