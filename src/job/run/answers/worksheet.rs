//! The worksheet's columns, and what one filled row says.

use serde_json::{Map, Value, json};

use super::ParkedQuestion;
use crate::base::error::{Result, did_you_mean};
use crate::base::input::table::{Row, Table};
use crate::base::text::pattern;
use crate::base::text::{clip, squash};
use crate::protocol::investigation::ALERT_QUESTION;
use crate::protocol::reply::Outcome;
use crate::protocol::tools::{Move, ReportPart};
use crate::report::tables::csv;
use crate::subject::product::offline::AnswerForm;

pub(super) const ID: &str = "id";
pub(super) const TRANSCRIBER: &str = "transcribed_by";
pub(super) const ATTACHMENTS: &str = "attachments";
pub(super) const SECONDS: &str = "seconds";
pub(super) const OUTCOME: &str = "outcome";
const QUESTION: &str = "question";
pub(super) const ANSWER: &str = "answer";
const NOTES: &str = "notes";
const TOKENS: [&str; 2] = ["input_tokens", "output_tokens"];
const OF_EVERY_ROW: [&str; 5] = [SECONDS, OUTCOME, TRANSCRIBER, ATTACHMENTS, NOTES];

/// A cause, and its remedy.
pub(super) type Refusal = (String, String);

pub(super) fn blank(waiting: &[(&String, &ParkedQuestion)]) -> String {
    let forms = || waiting.iter().map(|(_, question)| &question.form);
    let parts =
        ReportPart::ALL.iter().filter(|part| forms().any(|form| form.parts.contains(part))).map(|part| part.word());
    let answer = forms().any(|form| form.parts.is_empty()).then_some(ANSWER);
    let header: Vec<&str> = [ID, QUESTION].into_iter().chain(parts).chain(answer).chain(OF_EVERY_ROW).collect();
    let row = |(id, question): &(&String, &ParkedQuestion)| {
        let mut cells = vec![id.to_string(), question.form.title.clone()];
        cells.resize(header.len(), String::new());
        cells
    };
    csv(&header, waiting.iter().map(row))
}

/// A table's columns, by our names for them.
pub(super) struct Columns {
    known: Vec<(&'static str, usize)>,
    /// The operator's own, which are recorded and not scored.
    others: Vec<(String, usize)>,
}

impl Columns {
    /// A filled column whose name is nearly one of ours would be an answer lost, so it is refused.
    pub(super) fn of(table: &Table) -> Result<Self> {
        table.column(ID)?;
        let parts = ReportPart::ALL.iter().map(|part| part.word());
        let known: Vec<&str> =
            [ID, QUESTION, ANSWER].into_iter().chain(parts).chain(OF_EVERY_ROW).chain(TOKENS).collect();
        let mut found = Vec::new();
        for name in &known {
            found.extend(table.find(name)?.map(|column| (*name, column)));
        }
        let columns = table.headers.iter().cloned().zip(0..);
        let others: Vec<(String, usize)> =
            columns.filter(|(_, at)| found.iter().all(|(_, known)| known != at)).collect();
        for (header, column) in &others {
            let filled = table.rows.iter().find(|row| !row.get(*column).is_empty());
            if let Some((row, remedy)) = filled.zip(did_you_mean(&squash(header), known.iter().copied())) {
                let cause = format!("the column `{}` is not one of the worksheet's", clip(header, 60));
                return Err(table.fault(row.line, cause).remedy(remedy));
            }
        }
        Ok(Self { known: found, others })
    }

    pub(super) fn cell<'r>(&self, row: &'r Row, name: &str) -> &'r str {
        self.known.iter().find(|(known, _)| *known == name).map_or("", |(_, column)| row.get(*column))
    }

    /// The row's answer, in the product's own words. None if it has none yet.
    pub(super) fn answer(
        &self,
        row: &Row,
        form: &AnswerForm,
    ) -> std::result::Result<Option<Map<String, Value>>, Refusal> {
        let filled = |name: &str| Some(self.cell(row, name)).filter(|cell| !cell.is_empty());
        let outcome: Option<Outcome> = filled(OUTCOME)
            .map(|word| word.parse().map_err(|remedy| (format!("`{}` is no outcome", clip(word, 60)), remedy)))
            .transpose()?
            .filter(|outcome| *outcome != Outcome::Answered);
        let mut answer = Map::new();
        // Where the plan does not score `evidence`, a column of that name is the operator's own.
        let is_own = |part: &ReportPart| *part == ReportPart::Evidence && !form.parts.contains(part);
        let (own, parts): (Vec<ReportPart>, Vec<ReportPart>) = ReportPart::ALL.iter().copied().partition(is_own);
        for (part, cell) in parts.into_iter().filter_map(|part| Some((part, filled(part.word())?))) {
            if !form.parts.contains(&part) {
                let remedy =
                    "clear it: only the parts in the plan's `reports` are scored, and only of an investigation";
                return Err((format!("this question takes no `{part}`"), remedy.to_owned()));
            }
            answer.insert(part.to_string(), read_part(part, cell)?);
        }
        if let Some(cell) = filled(ANSWER) {
            if !form.parts.is_empty() {
                return Err(("an investigation takes no `answer`".to_owned(), "give its `verdict`".to_owned()));
            }
            let value: Value = serde_json::from_str(cell).unwrap_or_else(|_| cell.into());
            answer.insert(ANSWER.to_owned(), value.get(ANSWER).cloned().unwrap_or(value));
        }
        match outcome {
            Some(outcome) => {
                if filled("verdict").is_some_and(|word| form.verdict_map.read(word).is_some()) {
                    return Err((
                        format!("the row has a verdict, and yet is `{outcome}`"),
                        "clear one of the two".to_owned(),
                    ));
                }
                answer.insert(OUTCOME.to_owned(), json!(outcome));
            }
            None if answer.is_empty() => return Ok(None),
            None if form.parts.is_empty() => {}
            None => check_report(&answer, form)?,
        }
        for name in [SECONDS].into_iter().chain(TOKENS) {
            answer.extend(
                filled(name).map(|cell| amount(name, cell)).transpose()?.map(|amount| (name.to_owned(), amount)),
            );
        }
        answer.extend(filled(NOTES).map(|notes| (NOTES.to_owned(), notes.into())));
        let others = self.others.iter().map(|(header, column)| [header.as_str(), row.get(*column)]);
        let own = own.iter().map(|part| [part.word(), self.cell(row, part.word())]);
        let others: Vec<[&str; 2]> = others.chain(own).filter(|[_, cell]| !cell.is_empty()).collect();
        answer.extend((!others.is_empty()).then(|| ("other_columns".to_owned(), json!(others))));
        Ok(Some(answer))
    }
}

/// A slip of the operator's is refused here, where it can be mended, and is not scored against the subject.
fn check_report(answer: &Map<String, Value>, form: &AnswerForm) -> std::result::Result<(), Refusal> {
    let word = |part: &str| answer.get(part).and_then(Value::as_str);
    let verdict =
        word("verdict").ok_or(("the row has no verdict".to_owned(), "give it, or an `outcome`".to_owned()))?;
    let unforeseen = |map: &str, word: &str, known: Vec<&str>, otherwise: &str| {
        (format!("the plan's `{map}` has no `{}`", clip(word, 60)), format!("it has {}; {otherwise}", known.join(", ")))
    };
    let verdict = form.verdict_map.read(verdict).ok_or_else(|| {
        let known = form.verdict_map.words().chain(["malicious", "benign", "inconclusive"]).collect();
        unforeseen("verdict_map", verdict, known, "if the product really said this, put malformed in `outcome`")
    })?;
    if let Some(priority) = word("priority").filter(|word| form.priority_map.read(word).is_none()) {
        let known = form.priority_map.words().chain(["low", "medium", "high", "critical"]).collect();
        return Err(unforeseen("priority_map", priority, known, "if the product really said this, move it to `notes`"));
    }
    let mut report = Value::Object(answer.clone());
    (report["verdict"], report["priority"]) = (json!(verdict), Value::Null);
    let Move::Misuse(cause) = Move::read("report", &report) else { return Ok(()) };
    Err((cause, "see README.md beside the worksheet".to_owned()))
}

/// A cell holds JSON, or what a person would type.
fn read_part(part: ReportPart, cell: &str) -> std::result::Result<Value, Refusal> {
    let finding = |text: &str| match text.split([' ', ',']).filter(|word| !word.is_empty()).collect::<Vec<_>>()[..] {
        [technique, entity, ref evidence @ ..] => {
            Ok(json!({"technique": technique, "entity": entity, "evidence": evidence}))
        }
        _ => Err((
            format!("the finding `{}` is not whole", clip(text, 60)),
            "write its technique, its host or account, and its event ids, with `;` between findings".to_owned(),
        )),
    };
    match part {
        ReportPart::Verdict | ReportPart::Priority => Ok(cell.into()),
        _ if cell.starts_with(['[', '{']) => serde_json::from_str(cell)
            .map_err(|error| (format!("`{part}` is not JSON: {error}"), "mend it, or write a plain list".to_owned())),
        ReportPart::Evidence => Ok(items(cell, &[';', ',', ' ', '\n']).collect()),
        ReportPart::Findings => items(cell, &[';', '\n']).map(finding).collect(),
        ReportPart::Affected | ReportPart::Unknown => Ok(items(cell, &[';', ',', '\n']).collect()),
        ReportPart::Answers => Ok(json!({ALERT_QUESTION: cell})),
    }
}

pub(super) fn items<'a>(cell: &'a str, separators: &'a [char]) -> impl Iterator<Item = &'a str> {
    cell.split(separators).map(str::trim).filter(|item| !item.is_empty())
}

fn amount(name: &str, cell: &str) -> std::result::Result<Value, Refusal> {
    let refuse = |cause: &str| {
        Err((
            format!("`{}` in `{name}` {cause}", clip(cell, 60)),
            "write plain digits with at most two decimals, such as 95".to_owned(),
        ))
    };
    if pattern!(r"(?-u)^[1-9]\d{0,2}[,.]\d{3}$").is_match(cell) {
        return refuse("could have thousands or decimals after its separator");
    }
    match cell.replacen(',', ".", 1).parse::<f64>() {
        Ok(number) if (0.0..1e9).contains(&number) && number.fract() == 0.0 => Ok(json!(number as u64)),
        Ok(number) if (0.0..1e9).contains(&number) && name == SECONDS => Ok(json!(number)),
        _ => refuse("is not an amount"),
    }
}
