//! The exchange with an `offline` subject. It reads only the run's ledger, which holds no key.

pub(crate) mod attachments;
pub(crate) mod export;
pub(crate) mod import;
pub(super) mod inbox;
mod ledger;
mod worksheet;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::history::other_rules;
use crate::base::error::{Error, Result};
use crate::model::ledger::entry::{Entry, Record};
use crate::model::ledger::fault;
use crate::model::ledger::{LEDGER_FILE, Seq};
use crate::model::rules::Rules;
use crate::protocol::reply::Checkpoint;
use crate::protocol::settings::file::SubjectFile;
use crate::protocol::settings::result_format::ResultFormat;
use crate::subject::product::offline::AnswerForm;
use ledger::Ledger;

/// A run's questions.
struct Questions {
    ledger: Ledger,
    /// By id, and so in an order that says nothing of the cases.
    all: BTreeMap<String, ParkedQuestion>,
    /// With the pointers and maps of the run's last sitting.
    subject: SubjectFile,
}

struct ParkedQuestion {
    attempt: String,
    checkpoint: Seq,
    form: AnswerForm,
    suffix: Option<String>,
    /// Emptied once it has an answer.
    handout: String,
    answer: Option<Record>,
}

impl Questions {
    fn open(run: &Path) -> Result<Self> {
        let refuse = |cause: &str, remedy: &str| Err(Error::input(cause).in_file(run).remedy(remedy));
        if !run.join(LEDGER_FILE).is_file() {
            return refuse(
                "this folder holds no run",
                "start one with `huntproof run PLAN --out DIR`, and name DIR here",
            );
        }
        let (mut all, mut ids, mut is_closed) = (BTreeMap::new(), HashMap::new(), false);
        let mut format = ResultFormat::default();
        let ledger = Ledger::open(run, |Entry { seq, attempt, record, .. }| {
            let attempt = attempt.unwrap_or_default();
            // Its questions may hold what this release would not send, and it could not be sealed.
            if let Record::Open(opening) = &record
                && opening.rules != Rules::CURRENT
            {
                return Err(other_rules(opening.rules).in_file(run));
            }
            record.result_format().into_iter().for_each(|latest| format.clone_from(latest));
            is_closed |= matches!(record, Record::Close(_));
            if let Record::Checkpoint(Checkpoint::Handout { id, form, suffix, handout }) = record {
                let form = serde_json::from_value(form).map_err(|error| fault(seq, error))?;
                ids.insert(attempt.clone(), id.clone());
                all.insert(id, ParkedQuestion { attempt, checkpoint: seq, form, suffix, handout, answer: None });
            } else if matches!(record, Record::Void { .. }) {
                ids.remove(&attempt).map(|id| all.remove(&id));
            } else if matches!(record, Record::Reply(_) | Record::Gap { .. })
                && let Some(question) = ids.get(&attempt).and_then(|id| all.get_mut(id))
            {
                (question.handout, question.answer) = (String::new(), Some(record));
                ids.remove(&attempt);
            }
            Ok(())
        })?;
        let is_up = matches!(ledger, Ledger::Up { .. });
        // A question that is not watched is taken up once the run has paused.
        all.retain(|_, question: &mut ParkedQuestion| {
            !is_up || question.form.login.is_some() || question.answer.is_some()
        });
        match (all.is_empty(), is_closed) {
            (true, _) if is_up => refuse("the run has shown no question yet", "wait until it does"),
            (true, _) => {
                refuse("this run has no questions for an operator", "write `kind: offline` in the plan of a new run")
            }
            (_, true) => refuse("this run has all its answers, and is closed", "start a new run to ask again"),
            _ => Ok(Self { ledger, all, subject: format.of_offline().map_err(|cause| fault(0, cause))? }),
        }
    }

    fn waiting(&self) -> impl Iterator<Item = (&String, &ParkedQuestion)> {
        self.all.iter().filter(|(_, question)| question.answer.is_none())
    }
}
