//! Rows of a text and its labels, as hunts.

use serde_json::Value;

use super::{CVSS, Ids, Options, Sheet, all};
use crate::base::error::{Error, Result};
use crate::base::input::table::Row;
use crate::base::json::json_value;
use crate::base::text::pattern;
use crate::import::draft::Draft;
use crate::import::mask;
use crate::import::vectors::{self, Key};
use crate::model::case::hunt::HuntFile;
use crate::protocol::attack::{Attack, technique_ids};
use crate::protocol::canonical::NameKind;
use crate::protocol::indicators::indicators;
use crate::protocol::restated::stated_once;
use crate::protocol::shape::{Author, Shape};
use crate::protocol::workflow::{Task, Workflow};

pub(super) fn add<'s>(
    sheet: &'s Sheet<'_>,
    ids: &mut Ids<'s, Key>,
    options: &Options,
    suite: &mut Draft,
) -> Result<()> {
    if sheet.texts.is_empty() {
        return Err(Error::input("no column is named as the text").remedy("add --text COLUMN"));
    }
    let workflow = Workflow::built_in();
    if let Some(task) =
        options.recall_only.iter().find(|id| !workflow.task(id).is_some_and(|task| task.answer.is_set()))
    {
        return Err(
            Error::input(format!("the answer to `{task}` is no set of items")).remedy("leave it out of --recall-only")
        );
    }
    let has_text = |row: &Row| sheet.texts.iter().any(|column| !row.get(*column).is_empty());
    let key_of = |row: &Row| if has_text(row) { key(sheet, row, &workflow) } else { Ok(Key::new()) };
    let rows = all(sheet.table.rows.iter().map(|row| Ok((row, key_of(row)?))))?;
    let (bare, rows): (Vec<_>, Vec<_>) = rows.into_iter().partition(|(_, key)| key.is_empty());
    for (row, _) in bare {
        sheet.skip(row, if has_text(row) { "the row has no key" } else { "the row has no text" }, suite);
    }
    let rows = sheet.distinct(rows, ids, suite)?;
    let cases: Vec<(String, &Key)> = rows.iter().map(|(row, key)| (text(sheet, row), key)).collect();
    let ids = sheet.ids(rows.iter().map(|(row, _)| *row), &cases);
    for ((id, (mut text, key)), (row, _)) in ids.into_iter().zip(cases).zip(&rows) {
        let tasks: Vec<&Task> = key.keys().filter_map(|task| workflow.task(task)).collect();
        if tasks.iter().any(|task| matches!(task.answer, Shape::Names { form: NameKind::Technique })) {
            text = mask::techniques(&text);
        }
        if tasks.iter().any(|task| task.stage == "prioritization") {
            text = mask::ratings(&text);
        }
        let mut case = HuntFile { source: Some(sheet.source(row)), ..HuntFile::new(id, text, key.clone()) };
        // "None" is a whole answer.
        let lists_some = |task: &&String| {
            case.key.get(*task).is_some_and(|key| key.as_array().is_none_or(|items| !items.is_empty()))
        };
        case.scoring.recall_only = options.recall_only.iter().filter(lists_some).cloned().collect();
        suite.hunt_on_line(sheet.table.path(), Some(row.line), case)?;
    }
    Ok(())
}

fn text(sheet: &Sheet<'_>, row: &Row) -> String {
    if let [only] = sheet.texts[..] {
        return row.get(only).to_owned();
    }
    let filled = sheet.texts.iter().filter(|column| !row.get(**column).is_empty());
    let parts = filled.map(|&column| format!("{}: {}", sheet.table.headers[column].to_lowercase(), row.get(column)));
    parts.collect::<Vec<_>>().join("\n\n")
}

/// An empty cell gives no key, since "nobody filled this in" is not "none". A task's own column overrides `cvss`.
fn key(sheet: &Sheet<'_>, row: &Row, workflow: &Workflow) -> Result<Key> {
    let mut key = Key::new();
    for &(task, column) in &sheet.keys {
        let cell = row.get(column);
        if pattern!(r"(?i)^(?:|[-–—?]|#?n/?a|null|nan|unknown|tbd)$").is_match(cell) {
            continue;
        }
        let refuse = |cause: String, expected: &str| {
            let cause = format!("`{}` cannot be read as {task}: {cause}", sheet.table.headers[column]);
            sheet.table.fault(row.line, cause).remedy(format!("write {expected}, or leave the cell empty"))
        };
        match workflow.task(task).filter(|_| task != CVSS) {
            Some(known) => {
                let value = value(cell, &known.answer).map_err(|cause| refuse(cause, &known.answer.describe()))?;
                key.insert(task.to_owned(), value);
            }
            None => {
                for (task, value) in vectors::key(cell).map_err(|cause| refuse(cause, "a vector of CVSS 3 or 4.0"))? {
                    key.entry(task).or_insert(value);
                }
            }
        }
    }
    Ok(key)
}

fn value(cell: &str, shape: &Shape) -> std::result::Result<Value, String> {
    let json = serde_json::from_str(cell).ok().filter(|json: &Value| json.is_array() || json.is_object());
    let written = json.unwrap_or_else(|| match shape {
        Shape::Names { form } => items(cell, *form).into(),
        Shape::Sequence | Shape::Ranking => items(cell, NameKind::Note).into(),
        Shape::Severity => cell.replace(',', ".").into(),
        Shape::Schedule
        | Shape::Profile { .. }
        | Shape::Facts { .. }
        | Shape::Label { .. }
        | Shape::Ratings { .. }
        | Shape::Rules
        | Shape::Code => cell.into(),
    });
    let answer = shape.read(&stated_once(&written, shape), Author::Key)?;
    if !matches!(shape, Shape::Names { form: NameKind::Technique }) {
        return Ok(json_value(&answer));
    }
    let attack = Attack::built_in();
    let id = |name: &str| match attack.techniques.resolve(name) {
        [only] => Ok(technique_ids(name).next().unwrap_or(only.clone())),
        [] => Err(format!("ATT&CK {} has no technique `{name}`", attack.version)),
        several => Err(format!("`{name}` could be {}", several.join(" or "))),
    };
    answer.texts().into_iter().map(id).collect()
}

fn items(cell: &str, form: NameKind) -> Vec<&str> {
    let only_indicators = || cell.split_whitespace().all(|word| !indicators(word).is_empty());
    let separators: &[char] = if form == NameKind::Command {
        &['\n']
    } else if form == NameKind::Indicator && only_indicators() {
        &['\n', ';', ',', '|', ' ']
    } else {
        &['\n', ';', ',', '|']
    };
    // Some programs print a list as ['a', 'b'].
    let listed = cell.strip_prefix("['").and_then(|inner| inner.strip_suffix("']"));
    let items: Vec<&str> =
        listed.map_or_else(|| cell.split(separators).collect(), |inner| pattern!("', ?'").split(inner).collect());
    items.into_iter().map(str::trim).filter(|item| !item.is_empty()).collect()
}
