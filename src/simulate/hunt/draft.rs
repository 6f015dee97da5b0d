//! The library, key and scoring data of a case, while they are being put together.

use indexmap::IndexMap;
use serde_json::Value;

use super::prose::ProseWriter;
use crate::base::rng::SeededRng;
use crate::model::case::hunt::Scoring;
use crate::protocol::note::Note;

#[derive(Default)]
pub(super) struct Draft {
    pub(super) library: Vec<Note>,
    pub(super) key: IndexMap<String, Value>,
    pub(super) scoring: Scoring,
}

impl Draft {
    /// Keys a task, with the passages that settle it.
    pub(super) fn answer(
        &mut self,
        task: &str,
        key: impl Into<Value>,
        support: impl IntoIterator<Item = impl AsRef<str>>,
    ) {
        self.key.insert(task.to_owned(), key.into());
        let passages = distinct(support.into_iter().map(|passage| passage.as_ref().to_owned()));
        self.scoring.support.insert(task.to_owned(), passages);
    }

    pub(super) fn support(&self, task: &str) -> Vec<String> {
        self.scoring.support.get(task).cloned().unwrap_or_default()
    }

    /// Adds items that neither earn nor cost, unless they are in the key.
    pub(super) fn tolerate(&mut self, task: &str, items: impl IntoIterator<Item = impl Into<Value>>) {
        let keyed = self.key.get(task).and_then(Value::as_array);
        let extra = items.into_iter().map(Into::into).filter(|item| keyed.is_none_or(|keyed| !keyed.contains(item)));
        let extra = distinct(extra);
        if !extra.is_empty() {
            self.scoring.tolerated.insert(task.to_owned(), extra.into());
        }
    }

    pub(super) fn alias(&mut self, names: impl IntoIterator<Item = impl AsRef<str>>) {
        let names = distinct(names.into_iter().map(|name| name.as_ref().to_owned()));
        if names.len() > 1 && !self.scoring.aliases.contains(&names) {
            self.scoring.aliases.push(names);
        }
    }

    pub(super) fn shelve(&mut self, kind: &str, title: String, text: String, writer: &mut ProseWriter<'_>) -> Note {
        let note = Note { id: writer.invent("name.note"), kind: Some(kind.to_owned()), title, text };
        self.library.push(note.clone());
        note
    }
}

/// The items in order, each once.
pub(super) fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// One note's choice of value for each of its details, where 0 is the value that the report bears out.
pub(super) struct Variant(pub(super) Vec<usize>);

impl Variant {
    pub(super) fn is_right(&self) -> bool {
        self.0.iter().all(|choice| *choice == 0)
    }
}

/// `count` of the combinations of details that have `sizes` values each, with or without the right one.
///
/// The others are drawn evenly from the whole grid. Were they made by changing one detail of the right note, that note
/// would be the one most like all the rest, and could be found without reading the report.
pub(super) fn grid(sizes: &[usize], count: usize, with_right: bool, rng: &mut SeededRng) -> Vec<Variant> {
    let cell = |mut number: usize| {
        let digit = |size: &usize| {
            let choice = number % size;
            number /= size;
            choice
        };
        Variant(sizes.iter().map(digit).collect())
    };
    let mut numbers = rng.sample(1..sizes.iter().product(), count - usize::from(with_right));
    numbers.extend(with_right.then_some(0));
    rng.shuffle(&mut numbers);
    numbers.into_iter().map(cell).collect()
}
