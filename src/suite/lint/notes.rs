//! Keys that are found in the library: the keyed notes must fit the evidence, and no other note on the shelf may.

use std::net::IpAddr;

use super::evidence::{Evidence, Passage, Prose, Side};
use super::marks::{Mark, marks};
use super::{Check, Level, names};
use crate::protocol::canonical::NameKind;
use crate::protocol::note::Note;
use crate::protocol::shape::Shape;

/// Three guesses among fewer notes than this hit more than a third of the time.
const FEWEST_TO_RANK: usize = 9;

pub(super) fn check(check: &mut Check<'_>, form: NameKind, keyed: &[String]) {
    let evidence = check.evidence;
    let shelf: Vec<&Note> = evidence.notes(check.task).collect();
    if matches!(check.task.answer, Shape::Ranking) && (1..FEWEST_TO_RANK).contains(&shelf.len()) {
        let cause = format!("with {} notes to choose from, a guess scores well", shelf.len());
        check.report(Level::Warning, cause, "add look-alikes to the shelf");
    }
    // A list of notes names things that the attacker did, so each must fit one event and not the case as a whole.
    let one_event = matches!(check.task.answer, Shape::Names { form: NameKind::Note });
    let is_about = |note: &Note, name: &str| {
        let synonyms = evidence.synonyms(form, name);
        synonyms.iter().any(|name| [&note.id, &note.title].iter().any(|own| form.spell(own) == form.spell(name)))
    };
    let fitting: Vec<&Note> = shelf.iter().copied().filter(|note| fits(evidence, note, one_event)).collect();
    let rival = fitting.iter().find(|note| !keyed.iter().any(|name| is_about(note, name)));
    let settle = |check: &mut Check<'_>, name: &str| match rival {
        Some(rival) => {
            let cause = format!("note `{}` fits the evidence but is not in the key", rival.id);
            check.unproved(name, cause, "key it too, or make it differ in a detail that the text settles");
        }
        None => check.derived(),
    };
    match keyed {
        [] if shelf.is_empty() || shelf.iter().any(|note| marks(note).is_empty()) => check.judgement("none"),
        [] => settle(check, "none"),
        _ => {}
    }
    for name in keyed {
        match shelf.iter().find(|note| is_about(note, name)) {
            Some(note) if fitting.contains(note) => settle(check, name),
            Some(note) => {
                let cause = format!("the details of note `{}` are not borne out by the attacker's activity", note.id);
                check.unproved(name, cause, "correct the key, the note or the text");
            }
            None if form == NameKind::Note => check.fail(
                format!("there is no note `{name}` on the shelves {}", check.task.shelves.join(", ")),
                "correct the id, or the note's `kind`",
            ),
            None => names::list(check, form, std::slice::from_ref(name)),
        }
    }
}

fn fits(evidence: &Evidence<'_>, note: &Note, one_event: bool) -> bool {
    let marks = marks(note);
    let agree = |passages: &[&Passage]| marks.iter().all(|mark| mark.agrees(evidence, passages));
    match one_event {
        _ if marks.is_empty() => false,
        true => evidence.on(Side::Attacker).any(|passage| agree(&[passage])),
        false => agree(&evidence.relevant().collect::<Vec<_>>()),
    }
}

/// Looks up each keyed address in the narrowest range that a note gives.
pub(super) fn places(check: &mut Check<'_>, keyed: &[String]) {
    let evidence = check.evidence;
    let ranges_of = |note| marks(note).iter().filter_map(Mark::range).map(|range| (range, note)).collect::<Vec<_>>();
    let ranges: Vec<_> = evidence.notes(check.task).flat_map(ranges_of).collect();
    let addresses =
        evidence.keyed(NameKind::Indicator).into_iter().filter_map(|name| NameKind::Host.spell(name).parse().ok());
    let locate = |address: IpAddr| {
        let holding = ranges.iter().filter(|(range, _)| range.contains(&address));
        holding.max_by_key(|(range, _)| range.prefix_len()).map(|(_, note)| (address, *note))
    };
    let located: Vec<(IpAddr, &Note)> = addresses.filter_map(locate).collect();
    if located.is_empty() && !check.is_generated() {
        return names::list(check, NameKind::Place, keyed);
    }
    let names_place = |note: &Note, place: &String| Prose::new(&note.text).mentions(NameKind::Place, place);
    for (address, note) in &located {
        if !keyed.iter().any(|place| names_place(note, place)) {
            check.doubt(format!("the library puts {address} in a country that the key lacks"), "add that country");
        }
    }
    if keyed.is_empty() && located.is_empty() {
        check.derived();
    }
    for place in keyed {
        if located.iter().any(|(_, note)| names_place(note, place)) {
            check.derived();
        } else {
            let cause = format!("the library puts none of the attacker's addresses in `{place}`");
            check.unproved(place, cause, "correct the key, or add a note for the address range");
        }
    }
}
