//! `huntproof answers`

use std::path::PathBuf;

use clap::Subcommand;
use serde_json::json;

use super::Exit;
use super::terminal::{Terminal, quoted};
use crate::base::error::Result;
use crate::job::run::answers::export::WORKSHEET;
use crate::job::run::answers::import::Supplier;
use crate::job::run::answers::{export, import};
use crate::report::wording::count;

#[derive(Subcommand)]
pub(super) enum Command {
    /// Write the questions that still wait, without their keys, and a worksheet
    Export {
        /// The folder of the paused run
        #[arg(value_name = "DIR")]
        run: PathBuf,
        /// A new folder for the questions
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Take in a batch of answers: the worksheet as CSV or xlsx, or JSON lines
    Import {
        /// The folder of the paused run
        #[arg(value_name = "DIR")]
        run: PathBuf,
        /// The filled worksheet, or the JSON lines
        file: PathBuf,
        /// Who transcribed the rows that name nobody
        #[arg(long, value_name = "NAME", alias = "transcribed-by")]
        by: Option<String>,
        /// A screenshot or export that backs the whole batch; may be repeated
        #[arg(long, value_name = "FILE")]
        attach: Vec<PathBuf>,
    },
}

impl Command {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        match self {
            Self::Export { run, out } => {
                let (questions, worksheet) = (export::export(&run, &out)?, out.join(WORKSHEET));
                terminal.result(&json!({"questions": questions, "worksheet": worksheet.to_string_lossy()}), || {
                    vec![
                        format!(
                            "Wrote {} to {}. Its README.md says how to answer.",
                            count(questions, "question"),
                            out.display()
                        ),
                        format!("Then: huntproof answers import {} {} --by NAME", quoted(&run), quoted(&worksheet)),
                    ]
                })
            }
            Self::Import { run, file, by, attach } => {
                let batch =
                    import::import(&run, &file, &Supplier { transcriber: by.as_deref(), attachments: &attach })?;
                let repeated = (batch.repeated > 0)
                    .then(|| format!("Passed over {} imported before.", count(batch.repeated, "answer")));
                let next = match batch.waiting {
                    0 => "No question waits now. Repeat the `huntproof run` command to go on.".to_owned(),
                    waiting => format!("Still waiting: {}.", count(waiting, "question")),
                };
                let taken = format!(
                    "Imported {} and {}.",
                    count(batch.imported, "answer"),
                    count(batch.attachments, "attachment")
                );
                terminal.result(&batch, || [taken].into_iter().chain(repeated).chain([next]).collect())
            }
        }
        .map(|()| Exit::Done)
    }
}
