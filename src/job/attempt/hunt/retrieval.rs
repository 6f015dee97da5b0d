//! BM25 over a case's library and the ATT&CK index, by SQLite's FTS5.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use indexmap::IndexSet;
use parking_lot::Mutex;
use rusqlite::Connection;

use crate::base::error::{Error, Result};
use crate::protocol::attack::{Attack, Object, Table};
use crate::protocol::canonical::NameKind;
use crate::protocol::note::Note;
use crate::protocol::shape::Shape;

const MOST_TERMS: usize = 200;
const ATTACK_HITS: usize = 20;
const MITIGATION_HITS: usize = 3;

struct Index(Connection);

impl Index {
    fn of<'a>(notes: impl IntoIterator<Item = &'a Note>) -> rusqlite::Result<Self> {
        let connection = crate::sandbox::memory::connect(":memory:")?;
        connection
            .execute_batch("CREATE VIRTUAL TABLE notes USING fts5(body, tokenize = 'porter unicode61'); BEGIN")?;
        for (position, note) in (0_i64..).zip(notes) {
            let body = format!("{} {} {}", note.id, note.title, note.text);
            connection.execute("INSERT INTO notes (rowid, body) VALUES (?1, ?2)", (position, body))?;
        }
        connection.execute_batch("COMMIT")?;
        Ok(Self(connection))
    }

    /// The positions of the best notes. The query is the subject's, so its words are quoted and never read as syntax.
    fn best(&self, query: &str, most: usize) -> rusqlite::Result<Vec<usize>> {
        let words = query.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        let terms: IndexSet<String> = words.map(|word| format!("\"{}\"", word.to_lowercase())).collect();
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        let any_term = terms.into_iter().take(MOST_TERMS).collect::<Vec<_>>().join(" OR ");
        let mut search =
            self.0.prepare("SELECT rowid FROM notes WHERE notes MATCH ?1 ORDER BY bm25(notes), rowid LIMIT ?2")?;
        search
            .query_map((any_term, most as i64), |row| row.get::<_, u32>(0).map(|position| position as usize))?
            .collect()
    }
}

fn failed(error: rusqlite::Error) -> Error {
    Error::failed(format!("the search failed: {error}"))
}

pub(super) fn rank_notes<'a>(notes: &[&'a Note], query: &str, most: usize) -> Result<Vec<&'a Note>> {
    if notes.is_empty() {
        return Ok(Vec::new());
    }
    let best = Index::of(notes.iter().copied()).and_then(|index| index.best(query, most)).map_err(failed)?;
    Ok(best.into_iter().map(|position| notes[position]).collect())
}

/// One index for each type of ATT&CK object, made when it is first searched.
#[derive(Default)]
pub(crate) struct AttackSearch(Mutex<HashMap<&'static str, (Vec<Note>, Index)>>);

impl AttackSearch {
    /// Searches the type of object that the task asks for, and otherwise the mitigations.
    pub(crate) fn find(&self, attack: &Attack, wanted: &Shape, query: &str) -> Result<Vec<Note>> {
        let (name, table, most) = match wanted {
            Shape::Names { form: NameKind::Technique } => ("techniques", &attack.techniques, ATTACK_HITS),
            Shape::Names { form: NameKind::Group } => ("groups", &attack.groups, ATTACK_HITS / 4),
            Shape::Names { form: NameKind::Software } => ("software", &attack.software, ATTACK_HITS / 4),
            Shape::Names { form: NameKind::Campaign } => ("campaigns", &attack.campaigns, ATTACK_HITS / 4),
            Shape::Names { .. }
            | Shape::Schedule
            | Shape::Profile { .. }
            | Shape::Facts { .. }
            | Shape::Sequence
            | Shape::Label { .. }
            | Shape::Ratings { .. }
            | Shape::Severity
            | Shape::Ranking
            | Shape::Rules
            | Shape::Code => ("mitigations", &attack.mitigations, MITIGATION_HITS),
        };
        let mut indexes = self.0.lock();
        let (notes, index) = match indexes.entry(name) {
            Entry::Occupied(made) => made.into_mut(),
            Entry::Vacant(slot) => {
                let notes = as_notes(table, attack);
                let index = Index::of(&notes).map_err(failed)?;
                slot.insert((notes, index))
            }
        };
        Ok(index.best(query, most).map_err(failed)?.into_iter().map(|position| notes[position].clone()).collect())
    }
}

fn as_notes(table: &Table, attack: &Attack) -> Vec<Note> {
    let note = |(id, object): (&str, &Object)| {
        let tactics =
            attack.tactics.iter().filter(|tactic| object.tactics.contains(&tactic.id)).map(|tactic| &tactic.name);
        let software =
            object.uses.iter().filter_map(|used| attack.software.objects.get(used)).map(|software| &software.name);
        let text =
            object.aliases.iter().chain(tactics).chain(software).map(String::as_str).collect::<Vec<_>>().join(", ");
        let title = attack.technique_name(id).unwrap_or_else(|| object.name.clone());
        Note { id: id.to_owned(), kind: None, title, text }
    };
    table.active().map(note).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_is_only_ever_words() {
        let techniques = Shape::Names { form: NameKind::Technique };
        let find = |query| AttackSearch::default().find(&Attack::built_in(), &techniques, query).unwrap();
        assert_eq!(find("dumping \"LSASS\" memory) NEAR( * '; --")[0].id, "T1003.001");
        assert!(find("\"*^").is_empty());
    }
}
