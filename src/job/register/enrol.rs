//! A run's way through a register: its start is recorded before any call, and its package once it is sealed.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use super::Register;
use super::entry::{Event, Sealed, Start};
use crate::base::error::{Error, Result};
use crate::base::output::require_outside;
use crate::evidence::ledger::reader::Reader;
use crate::evidence::signing::signer::Signer;
use crate::job::verify::verified::VerifiedPackage;
use crate::model::ledger::LEDGER_FILE;
use crate::model::ledger::entry::{Opening, Record};
use crate::model::ledger::link::Link;
use crate::model::plan::Plan;

pub(super) fn opening_of(ledger: impl BufRead) -> Result<Option<Opening>> {
    let first = Reader::new(ledger).next_entry()?.map(|entry| entry.record);
    Ok(if let Some(Record::Open(opening)) = first { Some(opening) } else { None })
}

/// The default folder for a run. It has the run's number, so that the same plan runs anew each period, and yet resumes.
pub(crate) fn folder_for(register: &Path, plan_digest: &str, usual: &Path) -> Result<PathBuf> {
    let register = Register::open_or_new(register)?;
    let (runs, folder) = (register.runs(), |run: usize| PathBuf::from(format!("{}-run-{run}", usual.display())));
    let unfinished = runs.last().filter(|run| run.seal.is_none() && run.start.plan_digest == plan_digest);
    Ok(unfinished
        .map(|run| folder(run.start.run))
        .filter(|folder| folder.exists())
        .unwrap_or_else(|| folder(runs.len() + 1)))
}

pub(crate) fn require_whole_run(plan: &Plan) -> Result<()> {
    let cause = "a register takes no plan with `stop_early`, since its trends need every case of each run";
    if plan.file.stop_early {
        Err(Error::input(cause).remedy("remove that key, or leave out --register"))
    } else {
        Ok(())
    }
}

/// Records the start, unless the folder holds a run that is being resumed. Gives what the run's ledger must hold,
/// and whether the register has yet to record its package.
pub(crate) fn begin(
    folder: &Path,
    plan: &Plan,
    plan_digest: &str,
    out: &Path,
    signer: &Signer,
    warn: impl Fn(String),
) -> Result<(Link, bool)> {
    if plan.file.rerun.is_some() {
        return Err(Error::input("a register takes no rerun of failures, since those cases are no fair sample")
            .in_file(folder)
            .remedy("leave out --register, or run the whole plan with a new `seed`"));
    }
    require_outside(folder, out)?;
    require_whole_run(plan)?;
    let mut register = Register::open_or_new(folder)?;
    register.require_all_seen(None)?;
    let ledger = File::open(out.join(LEDGER_FILE)).ok().map(BufReader::new);
    if let Some(opening) = ledger.map(opening_of).transpose()?.flatten() {
        let cause = if opening.register.is_some() {
            "this register has no record of the start of the run in this folder"
        } else {
            "the run in this folder began outside any register, and none takes in a run afterwards"
        };
        let refusal = || {
            Error::input(cause).in_file(out).remedy("name the register that it began in, or a new folder with --out")
        };
        let run = opening.register.and_then(|link| register.linked(&link)).ok_or_else(refusal)?;
        return Ok((register.link_of(run), run.seal.is_none()));
    }
    register.require_new_seed(plan)?.into_iter().for_each(warn);
    let run = register.runs().len() + 1;
    let start = Start { replaces: register.replaced(), ..Start::of(plan, plan_digest, run, register.previous()) };
    register.append(Event::Start(Box::new(start)), signer)?;
    Ok((register.link_of(register.runs()[run - 1]), true))
}

/// Verifies the sealed package and records it, unless that was done before. Gives the register's head.
pub(crate) fn finish(folder: &Path, out: &Path, signer: &Signer) -> Result<String> {
    let (evidence, mut register) = (VerifiedPackage::open(out)?, Register::open(folder)?);
    let run = evidence.results.register.as_ref().and_then(|link| register.linked(link));
    let run = run.ok_or_else(|| super::broken("the start of this run is no longer in the register").in_file(folder))?;
    match run.sealed() {
        Some(sealed) if sealed.package == evidence.package.digest() => {}
        Some(sealed) => {
            let cause = format!("the register has another package for run {}, {}", sealed.run, sealed.package);
            return Err(Error::input(cause)
                .in_file(out)
                .remedy("a run is sealed once; for a new one, give another --out"));
        }
        None => register.append(Event::Seal(Box::new(Sealed::of(&evidence, run.start.run)?)), signer)?,
    }
    Ok(register.head().to_owned())
}
