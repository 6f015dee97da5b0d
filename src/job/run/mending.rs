//! Takes a plan whose pointers or maps were mended back to the run that it began, so that nothing is paid for again.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use crate::base::digest::sha256_hex;
use crate::base::error::Result;
use crate::base::json::pretty_json;
use crate::evidence::bag;
use crate::evidence::inputs::{Inputs, PLAN_FILE};
use crate::evidence::ledger::reader::Reader;
use crate::job::attempt;
use crate::model::ledger::LEDGER_FILE;
use crate::model::ledger::entry::{Opening, Record};
use crate::model::plan::Plan;
use crate::model::plan::file::PlanFile;
use crate::protocol::settings::result_format::ResultFormat;

/// A run that began with the same plan, but for how results are read.
pub(crate) struct Mended {
    pub(crate) folder: PathBuf,
    /// As the plan has it now.
    pub(crate) format: ResultFormat,
}

/// Where a run may have begun.
pub(crate) enum Place<'a> {
    Folder(&'a Path),
    /// Any folder in this one, whose names come from the digests of their plans.
    Within {
        parent: &'a Path,
        has_register: bool,
    },
}

/// If there is such a run, puts the plan's file back as that run has bound it. Its settings stay as they are now.
pub(crate) fn find(plan: &mut Plan, place: Place<'_>) -> Result<Option<Mended>> {
    let Some(format) = ResultFormat::of(&plan.file.subject) else { return Ok(None) };
    let mut begun = Vec::new();
    for folder in place.folders() {
        let Some((opening, file)) = begun_with(&plan.file, &folder) else { continue };
        if place.admits(&folder, &opening, &format) {
            begun.push((folder, opening, file));
        }
    }
    if begun.is_empty() {
        return Ok(None);
    }
    let mut digests = Inputs::of(plan, &attempt::prompts())?.digests;
    if begun.iter().any(|(_, opening, _)| opening.inputs == digests) {
        return Ok(None);
    }
    for (folder, opening, file) in begun {
        digests.insert(PLAN_FILE.to_owned(), digest_of(&file));
        if opening.inputs == digests {
            plan.file = file;
            return Ok(Some(Mended { folder, format }));
        }
    }
    Ok(None)
}

impl Place<'_> {
    fn folders(&self) -> Vec<PathBuf> {
        match self {
            Self::Folder(folder) => vec![folder.to_path_buf()],
            Self::Within { parent, .. } => {
                let mut all = Vec::from_iter(fs::read_dir(parent).into_iter().flatten().flatten().map(|it| it.path()));
                all.sort();
                all
            }
        }
    }

    /// A run that has ended is this plan's only if it ended with this format. A register gives each run a new folder.
    fn admits(&self, folder: &Path, opening: &Opening, format: &ResultFormat) -> bool {
        let Self::Within { has_register, .. } = self else { return true };
        opening.register.is_some() == *has_register
            && (!bag::is_sealed(folder) || !has_register && last_format(folder).as_ref() == Some(format))
    }
}

/// Whatever is wrong with a ledger is told when it is resumed.
fn records(folder: &Path) -> impl Iterator<Item = Record> + use<> {
    let mut reader = File::open(folder.join(LEDGER_FILE)).ok().map(|file| Reader::new(BufReader::new(file)));
    std::iter::from_fn(move || Some(reader.as_mut()?.next_entry().ok()??.record))
}

fn last_format(folder: &Path) -> Option<ResultFormat> {
    records(folder).filter_map(|record| record.result_format().cloned()).last()
}

/// The run's first entry and its plan's file, if that differs from this one in its format at most.
fn begun_with(now: &PlanFile, folder: &Path) -> Option<(Opening, PlanFile)> {
    let Record::Open(opening) = records(folder).next()? else { return None };
    let subject = opening.sitting.result_format.as_ref()?.put_in(&now.subject).ok()?;
    let file = PlanFile { subject, ..now.clone() };
    (opening.inputs.get(PLAN_FILE) == Some(&digest_of(&file))).then_some((opening, file))
}

fn digest_of(file: &PlanFile) -> String {
    sha256_hex(pretty_json(file))
}
