//! Writes the questions that still wait, and a worksheet for their answers.

use std::path::Path;

use super::{ParkedQuestion, Questions, worksheet};
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::base::json::{compact_json, pretty_json};
use crate::base::output::{fill_folder, require_outside, write_over};
use crate::model::ledger::entry::Record;
use crate::model::ledger::fault;
use crate::subject::handover::submission::Submission;

pub(crate) const WORKSHEET: &str = "worksheet.csv";
const LISTING: &str = "SHA256SUMS";

/// Gives the number of questions.
pub(crate) fn export(run: &Path, out: &Path) -> Result<usize> {
    let questions = Questions::open(run)?;
    require_outside(out, run)?;
    let waiting: Vec<_> = questions.waiting().collect();
    if waiting.is_empty() {
        return Err(Error::input("every question has its answer")
            .in_file(run)
            .remedy("repeat the `run` command to go on"));
    }
    fill_folder(out, |draft| {
        let mut listing = String::new();
        for (id, question) in &waiting {
            for (name, text) in files(question)? {
                listing += &format!("{}  {id}/{name}\n", sha256_hex(&text));
                write_over(&draft.join(id).join(name), text.as_bytes())?;
            }
        }
        write_over(&draft.join(LISTING), listing.as_bytes())?;
        write_over(&draft.join(WORKSHEET), worksheet::blank(&waiting, &questions.subject).as_bytes())?;
        write_over(&draft.join("README.md"), include_bytes!("../../../../report_templates/ANSWERS.md"))?;
        let checkpoints: Vec<_> = waiting.iter().map(|(_, question)| question.checkpoint).collect();
        let record = Record::Export { questions: waiting.len(), listing: sha256_hex(listing) };
        questions.ledger.sync_through(questions.ledger.append(None, &checkpoints, record)?)?;
        Ok(waiting.len())
    })
}

fn files(question: &ParkedQuestion) -> Result<Vec<(String, String)>> {
    let submission =
        Submission::unpack(&question.handout).ok_or_else(|| fault(question.checkpoint, "holds no question"))?;
    let mut files = vec![("prompt.txt".to_owned(), submission.prompt() + "\n")];
    match &submission.alerts[..] {
        [] => {}
        [alert] => files.push(("alert.json".to_owned(), pretty_json(alert))),
        alerts => files.push(("alerts.json".to_owned(), pretty_json(&alerts))),
    }
    let lines = |events: &[_]| events.iter().map(|event| compact_json(event) + "\n").collect();
    files.extend(submission.logs.iter().map(|(table, events)| (format!("logs/{table}.jsonl"), lines(events))));
    Ok(files)
}
