//! A hunt case from a text and a publisher's labels. Only a label that the text supports becomes a key.

use indexmap::{IndexMap, IndexSet};
use serde_json::json;

use super::mask::MASK;
use crate::import::mask;
use crate::model::case::Source;
use crate::model::case::hunt::HuntFile;
use crate::protocol::attack::{Attack, technique_ids};
use crate::suite::lint::evidence::Prose;

pub(super) struct Labelled {
    pub(super) case: HuntFile,
    /// Ids that the publisher printed in the text, where they are now masked.
    printed: Vec<String>,
}

/// One thing's names, its usual one first.
pub(super) type Aliases = Vec<String>;

impl Labelled {
    pub(super) fn new(id: &str, text: &str, source: Source) -> Self {
        let masked = mask::techniques(text.replace("\r\n", "\n").trim());
        let case = HuntFile { source: Some(source), ..HuntFile::new(id.to_owned(), masked, IndexMap::new()) };
        Self { case, printed: technique_ids(text).collect() }
    }

    /// Takes technique ids, each with the passage that shows it, or with none. `of_whole_text` need no passage.
    pub(super) fn techniques(&mut self, labels: &[(String, String)], of_whole_text: &[String]) {
        let attack = Attack::built_in();
        let current = |id: &String| {
            let id = attack.techniques.current(id);
            attack.techniques.objects.get(id).filter(|technique| technique.is_active()).map(|_| id.to_owned())
        };
        let shown: Vec<(String, String)> =
            labels.iter().filter_map(|(id, passage)| Some((current(id)?, self.what_is_left(passage)?))).collect();
        let all = labels.iter().map(|(id, _)| id).chain(&self.printed).filter_map(current).collect();
        let keyed = shown.iter().map(|(id, _)| id.clone()).chain(of_whole_text.iter().filter_map(current));
        self.recall_only("ttps", keyed.collect(), all);
        self.support("ttps", shown.into_iter().map(|(_, passage)| passage).collect());
    }

    /// The passage if the masking spared it, or else its longest piece that still says something.
    fn what_is_left(&self, passage: &str) -> Option<String> {
        const FEWEST_WORDS: usize = 4;
        let passage = passage.replace("\r\n", "\n").replace('\u{a0}', " ");
        let (passage, text) = (passage.trim(), &self.case.text);
        if !passage.is_empty() && text.contains(passage) {
            return Some(passage.to_owned());
        }
        let words = |piece: &str| piece.split_whitespace().filter(|word| word.contains(char::is_alphabetic)).count();
        let masked = mask::techniques(passage);
        let pieces = masked.split(MASK).map(str::trim).filter(|piece| words(piece) >= FEWEST_WORDS);
        pieces.filter(|piece| text.contains(piece)).max_by_key(|piece| piece.len()).map(str::to_owned)
    }

    /// Keys those of `central` that the text names. The rest, and `others`, neither earn nor cost.
    pub(super) fn names(&mut self, task: &str, central: &[Aliases], others: &[Aliases]) {
        let prose = Prose::new(&self.case.text);
        let named: Vec<&Aliases> = central.iter().filter(|names| names.iter().any(|name| prose.holds(name))).collect();
        let all = central.iter().chain(others).map(|names| names[0].clone()).collect();
        self.recall_only(task, named.iter().map(|names| names[0].clone()).collect(), all);
        for names in named.into_iter().filter(|names| names.len() > 1) {
            self.case.scoring.aliases.push(names.clone());
        }
    }

    fn recall_only(&mut self, task: &str, keyed: IndexSet<String>, labelled: IndexSet<String>) {
        if self.list(task, keyed, labelled) {
            self.case.scoring.recall_only.push(task.to_owned());
        }
    }

    /// Says whether there was anything to key. An empty list would claim that the right answer is "none".
    pub(super) fn list(&mut self, task: &str, keyed: IndexSet<String>, defensible: IndexSet<String>) -> bool {
        if keyed.is_empty() {
            return false;
        }
        let tolerated = &defensible - &keyed;
        self.case.scoring.tolerated.extend((!tolerated.is_empty()).then(|| (task.to_owned(), json!(tolerated))));
        self.case.key.insert(task.to_owned(), json!(keyed));
        true
    }

    pub(super) fn support(&mut self, task: &str, passages: IndexSet<String>) {
        if !passages.is_empty() {
            self.case.scoring.support.insert(task.to_owned(), passages.into_iter().collect());
        }
    }
}
