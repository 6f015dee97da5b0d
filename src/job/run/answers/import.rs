//! Takes one batch of supplied answers into the ledger, whole or not at all.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::attachments::{self, Source};
use super::worksheet::{self, ANSWER, ATTACHMENTS, Columns, ID, OUTCOME, SECONDS, TRANSCRIBER};
use super::{ParkedQuestion, Questions};
use crate::base::error::{Error, Result};
use crate::base::input::table::{Row, Table, Wanted};
use crate::base::output::parent_of;
use crate::base::text::clip;
use crate::model::ledger::entry::{Batch, Record};
use crate::protocol::reply::{Reply, Wire};
use crate::protocol::tools::ReportPart;
use crate::protocol::wire::product::PASTED;

const LONGEST_NAME: usize = 200;
const LARGEST_ANSWER: usize = 1 << 20;

/// Who vouches for a batch, and what backs all of it.
pub(crate) struct Supplier<'a> {
    /// For rows that name nobody.
    pub(crate) transcriber: Option<&'a str>,
    pub(crate) attachments: &'a [PathBuf],
}

#[derive(Serialize)]
pub(crate) struct Imported {
    pub(crate) imported: usize,
    /// Rows that repeat an answer of an earlier batch.
    pub(crate) repeated: usize,
    pub(crate) attachments: usize,
    pub(crate) waiting: usize,
}

struct Answer {
    fields: Map<String, Value>,
    transcriber: String,
    attachments: Vec<Source>,
}

pub(crate) fn import(run: &Path, file: &Path, supplier: &Supplier<'_>) -> Result<Imported> {
    let questions = Questions::open(run)?;
    let table = Table::open(file, &Wanted { columns: &[ID, ANSWER, ReportPart::Answers.word(), PASTED], sheet: None })?;
    let reader = Reader { columns: Columns::of(&table, &questions)?, table: &table, questions: &questions, supplier };
    let (mut answers, mut faults, mut repeated) = (BTreeMap::new(), Vec::new(), 0);
    for row in &table.rows {
        match reader.read(row, &answers) {
            Ok(ParsedRow::Blank) => {}
            Ok(ParsedRow::Repeated) => repeated += 1,
            Ok(ParsedRow::New(id, answer)) => drop(answers.insert(id, answer)),
            Err(fault) => faults.push(fault),
        }
    }
    Error::gather(faults)?;
    if answers.is_empty() && repeated == 0 {
        return Err(Error::input("no row has an answer").in_file(file).remedy("fill in the worksheet, and save it"));
    }
    let attachments = if answers.is_empty() { 0 } else { record(run, file, &questions, &answers, supplier)? };
    Ok(Imported {
        imported: answers.len(),
        repeated,
        attachments,
        waiting: questions.waiting().count() - answers.len(),
    })
}

/// Gives the number of attachments.
fn record(
    run: &Path,
    file: &Path,
    questions: &Questions,
    answers: &BTreeMap<&str, Answer>,
    supplier: &Supplier<'_>,
) -> Result<usize> {
    let of_batch: Vec<Source> = supplier.attachments.iter().map(|path| Source::open(path)).collect::<Result<_>>()?;
    let of_rows = answers.values().flat_map(|answer| &answer.attachments);
    let sources: BTreeMap<&str, &Source> =
        of_batch.iter().chain(of_rows).map(|source| (source.attachment.sha256.as_str(), source)).collect();
    sources.values().try_for_each(|source| attachments::keep(source, run))?;
    let own = Source::open(file)?.attachment;
    let batch = Batch {
        file: own.name,
        sha256: own.sha256,
        transcribers: answers.values().map(|answer| answer.transcriber.clone()).collect::<BTreeSet<_>>(),
        attachments: sources.values().map(|source| source.attachment.clone()).collect(),
    };
    let batch = questions.ledger.append(None, &[], Record::Import(batch))?;
    let mut last = batch;
    for (id, answer) in answers {
        let question = &questions.all[*id];
        last =
            questions.ledger.append(Some(&question.attempt), &[question.checkpoint, batch], answer.record(question))?;
    }
    questions.ledger.sync_through(last).map(|()| sources.len())
}

impl Answer {
    fn is_gap(&self) -> bool {
        self.fields.get(OUTCOME).is_some_and(|outcome| outcome == "unreachable")
    }

    fn record(&self, question: &ParkedQuestion) -> Record {
        if self.is_gap() {
            return Record::Gap { cause: format!("{} could not put the question to the subject", self.transcriber) };
        }
        let mut raw = Value::Object(self.fields.clone());
        raw[TRANSCRIBER] = json!(self.transcriber);
        raw[ATTACHMENTS] = self.attachments.iter().map(|source| source.attachment.sha256.as_str()).collect();
        let took = raw[SECONDS].as_f64().map(Duration::from_secs_f64);
        Record::Reply(Reply { suffix: question.suffix.clone(), ..Reply::new(Wire::Supplied, raw.to_string(), took) })
    }

    fn repeats(&self, recorded: &Record) -> bool {
        let Record::Reply(reply) = recorded else { return self.is_gap() };
        let mut fields: Map<String, Value> = serde_json::from_str(&reply.raw).unwrap_or_default();
        fields.retain(|name, _| ![TRANSCRIBER, ATTACHMENTS].contains(&name.as_str()));
        fields == self.fields
    }
}

enum ParsedRow<'a> {
    Blank,
    Repeated,
    New(&'a str, Answer),
}

struct Reader<'a> {
    table: &'a Table,
    columns: Columns,
    questions: &'a Questions,
    supplier: &'a Supplier<'a>,
}

impl<'a> Reader<'a> {
    fn read(&self, row: &Row, so_far: &BTreeMap<&str, Answer>) -> Result<ParsedRow<'a>> {
        let refuse = |cause: String, remedy: &str| self.table.fault(row.line, cause).remedy(remedy);
        let cell = |name: &str| self.columns.cell(row, name);
        let (id, question) = self.questions.all.get_key_value(&cell(ID).to_lowercase()).ok_or_else(|| {
            refuse(
                format!("this run has no question `{}`", clip(cell(ID), 60)),
                "use the ids of this run's own worksheet",
            )
        })?;
        let fields = self
            .columns
            .answer(row, &question.form, &self.questions.subject)
            .map_err(|(cause, remedy)| refuse(cause, &remedy))?;
        let Some(fields) = fields else { return Ok(ParsedRow::Blank) };
        if row.cells.iter().map(String::len).sum::<usize>() > LARGEST_ANSWER {
            return Err(refuse("the row is over 1 MiB".to_owned(), "put long text in an attachment"));
        }
        let mut answer = Answer { fields, transcriber: String::new(), attachments: Vec::new() };
        match (&question.answer, so_far.get(id.as_str())) {
            (Some(recorded), _) if answer.repeats(recorded) => return Ok(ParsedRow::Repeated),
            (_, Some(above)) if above.fields == answer.fields => return Ok(ParsedRow::Repeated),
            (Some(_), _) => {
                return Err(refuse(
                    format!("`{id}` has another answer already"),
                    "remove the row: an imported answer is final",
                ));
            }
            (_, Some(_)) => return Err(refuse(format!("`{id}` has another answer further up"), "keep one row for it")),
            (None, None) => {}
        }
        let named = [cell(TRANSCRIBER), self.supplier.transcriber.unwrap_or_default().trim()]
            .into_iter()
            .find(|name| !name.is_empty());
        answer.transcriber = named.filter(|name| name.len() <= LONGEST_NAME).map(str::to_owned).ok_or_else(|| {
            refuse(
                "nobody is named as having transcribed this".to_owned(),
                "give a short name in `transcribed_by`, or with --by",
            )
        })?;
        let names: Vec<String> = serde_json::from_str(cell(ATTACHMENTS))
            .unwrap_or_else(|_| worksheet::items(cell(ATTACHMENTS), &[';', '\n']).map(str::to_owned).collect());
        for name in names {
            let source = Source::within(parent_of(self.table.path()), &name);
            answer.attachments.push(
                source.map_err(|error| refuse(error.one_line(), "give a file in or below the worksheet's folder"))?,
            );
        }
        Ok(ParsedRow::New(id, answer))
    }
}
