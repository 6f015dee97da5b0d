//! Worked examples for few-shot prompts: the little of a case that one task needs.

use serde_json::Value;

use crate::base::text::pattern;
use crate::model::case::hunt::Hunt;
use crate::protocol::note::Note;
use crate::protocol::shape::Shape;
use crate::protocol::workflow::Task;

const WRONG_NOTES: usize = 2;

/// An excerpt that stands on its own, and the right answer to it.
#[derive(Clone, Debug)]
pub(crate) struct Example {
    pub(crate) text: String,
    pub(crate) notes: Vec<Note>,
    pub(crate) answer: Value,
}

/// The passages that support a task's key, with one harmless entry and a few wrong notes. `None` if the case has none.
pub(crate) fn example(hunt: &Hunt, task: &Task) -> Option<Example> {
    let file = &hunt.file;
    let (answer, support) = (file.key.get(&task.id)?.clone(), file.scoring.support.get(&task.id)?);

    let mut passages: Vec<&str> =
        support.iter().map(String::as_str).filter(|passage| file.text.contains(passage)).collect();
    let is_about_events = passages.iter().any(|passage| references(hunt).any(|reference| passage.contains(reference)));
    passages.extend(distractor(hunt).filter(|entry| is_about_events && !passages.contains(entry)));
    passages.sort_by_key(|passage| file.text.find(passage));

    let mut wrong = 0;
    let is_chosen = |note: &&Note| {
        let supports = support.contains(&note.text);
        wrong += usize::from(!supports);
        supports || wrong <= WRONG_NOTES
    };
    // For rules and code, notes are background reading and never the answer.
    let shelved = !matches!(task.answer, Shape::Rules | Shape::Code);
    let notes =
        file.library.iter().filter(|note| shelved && note.is_on(&task.shelves)).filter(is_chosen).cloned().collect();
    Some(Example { text: passages.join("\n\n"), notes, answer })
}

/// The references of the attacker's steps.
fn references(hunt: &Hunt) -> impl Iterator<Item = &str> {
    hunt.key.get("timeline").into_iter().flat_map(|key| key.texts())
}

/// The bulletin, which is the one entry that needs no other to be seen as harmless.
fn distractor(hunt: &Hunt) -> Option<&str> {
    hunt.file.text.split("\n\n").find(|paragraph| pattern!(r"\bTB-[0-9]{4}\b").is_match(paragraph))
}
