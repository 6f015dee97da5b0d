//! The tradecraft shelf: habits that the attacker showed, among habits of harmless steps and mixtures of the two.

use super::draft::{Draft, distinct};
use super::observation::{Observation, Observations};
use super::prose::{ProseWriter, alternatives};

const NOTES: usize = 7;
const EXECUTION: &str = "tradecraft.execution";
/// The entry that words each kind of record, and the two fields that it speaks of.
const FROM_RECORDS: [(&str, &str, &str); 3] = [
    ("tradecraft.call", "eventSource", "eventName"),
    ("tradecraft.operation", "Workload", "Operation"),
    ("tradecraft.sign-in", "AppDisplayName", "AuthenticationMethod"),
];

#[derive(Clone, Copy, PartialEq)]
struct Habit<'a> {
    entry: &'static str,
    a: &'a str,
    b: &'a str,
}

pub(super) fn shelve<'a>(observations: &'a Observations<'_>, writer: &mut ProseWriter<'_>, draft: &mut Draft) {
    writer.start_part("tradecraft");
    let shown_by = |habit: &Habit<'_>| observations.hostile().find(|seen| seen.shows(habit.a) && seen.shows(habit.b));
    let real = distinct(observations.hostile().flat_map(habits));
    let wanted = *writer.structure.pick(&[0, 1, 1, 1, 2, 2, 2, 2, 3, 3]);
    let right = writer.structure.sample(real.iter().copied(), wanted);

    let usual: Vec<Habit<'_>> = distinct(real.iter().map(|habit| habit.entry)).into_iter().flat_map(stock).collect();
    let harmless: Vec<Habit<'_>> = observations.harmless().flat_map(habits).collect();
    let others = [&real[..], &harmless, &usual].concat();
    let mut draw = |habits: Vec<Habit<'a>>, count| {
        writer
            .structure
            .sample(habits, usize::MAX)
            .into_iter()
            .filter(|habit| shown_by(habit).is_none())
            .take(count)
            .collect()
    };
    // Each half of a real habit also turns up in wrong ones, so neither half alone picks out the right note.
    let wrong: [Vec<Habit<'_>>; 6] = [
        draw(observations.second().flat_map(habits).collect(), 2),
        draw(harmless, 2),
        draw(mixtures(&real, &others), 2),
        draw(mixtures(&others, &real), 2),
        draw(usual, NOTES),
        draw(stock(EXECUTION), NOTES),
    ];
    let wrong = distinct(wrong.concat());

    let (mut key, mut support) = (Vec::new(), Vec::new());
    for habit in right.iter().copied().chain(wrong).take(NOTES) {
        let text = writer.say(habit.entry, &[("a", habit.a), ("b", habit.b)]);
        let note = draft.shelve("tradecraft", writer.invent("name.habit"), text, writer);
        if right.contains(&habit) {
            let showing = observations.hostile().find(|seen| habits(seen).contains(&habit));
            support.extend(showing.map(|seen| seen.text.clone()).into_iter().chain([note.text]));
            key.push(note.id);
        }
    }
    if key.is_empty() {
        support = draft.support("timeline");
    }
    draft.answer("signatures", key, support);
}

fn stock<'a>(entry: &'static str) -> Vec<Habit<'a>> {
    let pairs = alternatives(&format!("{entry}.stock")).iter().filter_map(|pair| pair.split_once(' '));
    pairs.map(|(a, b)| Habit { entry, a, b }).collect()
}

/// Each parent in `firsts` with each child in `seconds`. Other habits do not mix: a call belongs to one service.
fn mixtures<'a>(firsts: &[Habit<'a>], seconds: &[Habit<'a>]) -> Vec<Habit<'a>> {
    let pairs = firsts.iter().flat_map(|first| seconds.iter().map(move |second| (first, second)));
    let alike = pairs.filter(|(first, second)| [first.entry, second.entry] == [EXECUTION; 2] && first.a != second.b);
    alike.map(|(first, second)| Habit { b: second.b, ..*first }).collect()
}

fn habits<'a>(seen: &'a Observation<'_>) -> Vec<Habit<'a>> {
    let started = seen.step.facts.execution.iter().filter(|[_, parent, process]| parent != process);
    let started = started.map(|[_, parent, process]| Habit { entry: EXECUTION, a: parent, b: process });
    let called = seen.records.iter().flat_map(|record| {
        FROM_RECORDS.iter().filter_map(|(entry, a, b)| Some(Habit { entry, a: record.get(a)?, b: record.get(b)? }))
    });
    started.chain(called).collect()
}
