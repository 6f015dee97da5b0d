//! The worksheet's columns, and what one filled row says.

use serde_json::{Map, Value, json};

use super::{ParkedQuestion, Questions};
use crate::base::error::{Result, did_you_mean};
use crate::base::input::table::{Row, Table};
use crate::base::text::pattern;
use crate::base::text::{clip, squash};
use crate::protocol::investigation::{ALERT_QUESTION, ORIGIN_QUESTION};
use crate::protocol::reply::Outcome;
use crate::protocol::settings::file::SubjectFile;
use crate::protocol::settings::selector::Selector;
use crate::protocol::tools::{Judgement, Priority, ReportPart, ResponseAction};
use crate::protocol::wire::parts::PartReader;
use crate::protocol::wire::product::{PASTED, pasted_in};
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

pub(super) fn blank(waiting: &[(&String, &ParkedQuestion)], subject: &SubjectFile) -> String {
    let forms = || waiting.iter().map(|(_, question)| &question.form);
    let is_typed = |part: &&ReportPart| forms().any(|form| is_typed(**part, form, subject));
    let pasted = forms().any(|form| is_pasted(form, subject)).then_some(PASTED);
    let parts = ReportPart::ALL.iter().filter(is_typed).map(|part| part.word()).chain(pasted);
    let answer = forms().any(|form| form.parts.is_empty()).then_some(ANSWER);
    let header: Vec<&str> = [ID, QUESTION].into_iter().chain(parts).chain(answer).chain(OF_EVERY_ROW).collect();
    let row = |(id, question): &(&String, &ParkedQuestion)| {
        let mut cells = vec![id.to_string(), question.form.title.clone()];
        cells.resize(header.len(), String::new());
        cells
    };
    csv(&header, waiting.iter().map(row))
}

/// A part that the plan finds in the product's result has no column of its own.
fn is_typed(part: ReportPart, form: &AnswerForm, subject: &SubjectFile) -> bool {
    form.parts.contains(&part) && !subject.result.as_ref().is_some_and(|result| result.has(part))
}

fn is_pasted(form: &AnswerForm, subject: &SubjectFile) -> bool {
    subject.result.is_some() && !form.parts.is_empty()
}

/// A table's columns, by our names for them.
pub(super) struct Columns {
    known: Vec<(&'static str, usize)>,
    /// The operator's own, which are recorded and not scored.
    others: Vec<(String, usize)>,
}

impl Columns {
    /// A filled column whose name is nearly one of ours would be an answer lost, so it is refused.
    pub(super) fn of(table: &Table, questions: &Questions) -> Result<Self> {
        table.column(ID)?;
        // Where the plan reads no `actions` or `result`, columns of such names are the operator's own.
        let has_actions = questions.all.values().any(|question| question.form.parts.contains(&ReportPart::Actions));
        let parts = ReportPart::ALL.iter().filter(|part| has_actions || **part != ReportPart::Actions);
        let parts = parts.map(|part| part.word()).chain(questions.subject.result.as_ref().map(|_| PASTED));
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
        subject: &SubjectFile,
    ) -> std::result::Result<Option<Map<String, Value>>, Refusal> {
        let filled = |name: &str| Some(self.cell(row, name)).filter(|cell| !cell.is_empty());
        let outcome: Option<Outcome> = filled(OUTCOME)
            .map(|word| word.parse().map_err(|remedy| (format!("`{}` is no outcome", clip(word, 60)), remedy)))
            .transpose()?
            .filter(|outcome| *outcome != Outcome::Answered);
        let mut answer = Map::new();
        // Where the plan does not score `evidence`, a column of that name is the operator's own.
        let is_own = |part: &ReportPart| *part == ReportPart::Evidence && !is_typed(*part, form, subject);
        let (own, parts): (Vec<ReportPart>, Vec<ReportPart>) = ReportPart::ALL.iter().copied().partition(is_own);
        for (part, cell) in parts.into_iter().filter_map(|part| Some((part, filled(part.word())?))) {
            if !is_typed(part, form, subject) {
                let remedy =
                    "clear it: only the parts in the plan's `reports` are scored, and only of an investigation";
                return Err((format!("this question takes no `{part}`"), remedy.to_owned()));
            }
            answer.insert(part.to_string(), read_part(part, cell)?);
        }
        if let Some(cell) = filled(PASTED) {
            if !is_pasted(form, subject) {
                return Err((format!("this question takes no `{PASTED}`"), format!("give its `{ANSWER}`")));
            }
            answer.insert(PASTED.to_owned(), cell.into());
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
                if filled("verdict").is_some_and(|word| subject.verdict_map.read(word).is_some()) {
                    return Err((
                        format!("the row has a verdict, and yet is `{outcome}`"),
                        "clear one of the two".to_owned(),
                    ));
                }
                answer.insert(OUTCOME.to_owned(), json!(outcome));
            }
            None if answer.is_empty() => return Ok(None),
            None if form.parts.is_empty() => {}
            None => check_report(&Value::Object(answer.clone()), subject)?,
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
fn check_report(answer: &Value, subject: &SubjectFile) -> std::result::Result<(), Refusal> {
    const MEND: &str = "to add a word or mend a pattern, edit the plan and repeat `huntproof run` first";
    let (vocabulary, pasted) = (subject.vocabulary(), pasted_in(answer));
    for &part in ReportPart::ALL {
        let (mut reader, typed) = (PartReader::new(&vocabulary, true), Selector::Pointer(format!("/{part}")));
        let of_plan = subject.result.iter().flat_map(|it| it.of_parts()).find(|(pointed_at, _)| *pointed_at == part);
        let given = match of_plan {
            // Whatever else was pasted is the product's own, and `run` looks into it.
            Some(_) if part != ReportPart::Verdict => continue,
            Some((_, selector)) => reader.read(part, selector, &pasted),
            None => reader.read(part, &typed, answer),
        };
        let missing = (part == ReportPart::Verdict && given.is_none()).then(|| "the row has no verdict".to_owned());
        let Some(cause) = reader.problems.pop().map(|problem| problem.cause).or(missing) else { continue };
        let (known, otherwise): (Vec<&str>, _) = match part {
            ReportPart::Verdict => (
                vocabulary.verdicts.known(Judgement::ALL.iter().map(|it| it.word())),
                "put malformed or empty in `outcome`",
            ),
            ReportPart::Priority => {
                (vocabulary.priorities.known(Priority::ALL.iter().map(|it| it.word())), "move it to `notes`")
            }
            ReportPart::Actions => {
                (vocabulary.actions.known(ResponseAction::ALL.iter().map(|it| it.word())), "move it to `notes`")
            }
            ReportPart::Evidence
            | ReportPart::Findings
            | ReportPart::Affected
            | ReportPart::Unknown
            | ReportPart::Answers => {
                return Err((cause, "see README.md beside the worksheet".to_owned()));
            }
        };
        return Err((
            cause,
            format!("the plan knows {}; {MEND}; if the product is at fault, {otherwise}", known.join(", ")),
        ));
    }
    Ok(())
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
    let recommendation = |text: &str| {
        let mut fields = text.splitn(3, ',').map(str::trim);
        let (action, target, evidence) = (fields.next(), fields.next(), fields.next().unwrap_or_default());
        json!({"action": action, "target": target, "evidence": items(evidence, &[' ', ',']).collect::<Value>()})
    };
    match part {
        ReportPart::Verdict | ReportPart::Priority => Ok(cell.into()),
        _ if cell.starts_with(['[', '{']) => serde_json::from_str(cell)
            .map_err(|error| (format!("`{part}` is not JSON: {error}"), "mend it, or write a plain list".to_owned())),
        ReportPart::Evidence => Ok(items(cell, &[';', ',', ' ', '\n']).collect()),
        ReportPart::Findings => items(cell, &[';', '\n']).map(finding).collect(),
        ReportPart::Affected | ReportPart::Unknown => Ok(items(cell, &[';', ',', '\n']).collect()),
        ReportPart::Actions => Ok(items(cell, &[';', '\n']).map(recommendation).collect()),
        ReportPart::Answers if cell.to_lowercase().starts_with("ev-") => Ok(json!({ORIGIN_QUESTION: cell})),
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
