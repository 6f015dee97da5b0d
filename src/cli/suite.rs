//! `huntproof suite`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Subcommand;
use rayon::prelude::*;
use serde_json::json;

use super::Exit;
use super::import::Format;
use super::terminal::Terminal;
use crate::base::error::{Error, Result};
use crate::base::flaw::Flaw;
use crate::base::output::fill_folder;
use crate::model::case::read::Case;
use crate::model::plan::generate::GenerateOptions;
use crate::protocol::attack::Attack;
use crate::protocol::workflow::Workflow;
use crate::report::wording::count;
use crate::simulate::suite::Generator;
use crate::suite::export::{Schema, export};
use crate::suite::lint::{self, Level, Tally, investigation};
use crate::suite::load::{self, Located};

#[derive(Subcommand)]
pub(super) enum Command {
    /// Write generated cases, with their keys
    Generate {
        /// Any text; it fixes the incidents
        #[arg(long)]
        seed: String,
        /// Draws every case afresh
        #[arg(long, default_value = "")]
        nonce: String,
        /// How many hunts, each with every task
        #[arg(long, value_name = "N", default_value_t = 0)]
        hunts: u64,
        /// How many investigations
        #[arg(long, value_name = "N", default_value_t = 0)]
        investigations: u64,
        /// About how many events the investigations' company has [default: its full size, or 10000 with --background]
        #[arg(long, value_name = "N")]
        events: Option<u64>,
        /// The company: `default`, `cloud-first`, or an organisation file of your own
        #[arg(long, alias = "organization", value_name = "NAME|FILE")]
        organisation: Option<PathBuf>,
        /// A folder of your own steps and storylines, used beside the built-in ones
        #[arg(long, value_name = "DIR")]
        storylines: Vec<PathBuf>,
        /// Make the investigations of your own storylines alone
        #[arg(long, requires = "storylines")]
        only_private: bool,
        /// A folder of your own Sigma rules, used beside the built-in ones
        #[arg(long, value_name = "DIR")]
        detections: Vec<PathBuf>,
        /// A suite of your own benign logs, from `suite import logs`, to plant the investigations in
        #[arg(long, value_name = "DIR")]
        background: Option<PathBuf>,
        /// A new or empty folder for the cases
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Make cases from outside data
    #[command(subcommand, subcommand_value_name = "FORMAT", subcommand_help_heading = "Formats")]
    Import(Box<Format>),
    /// Count the events of a generated suite that each Sigma rule matches
    Detect {
        /// The suite's folder
        dir: PathBuf,
        /// A folder of your own Sigma rules, used beside the built-in ones
        #[arg(long, value_name = "DIR")]
        detections: Vec<PathBuf>,
    },
    /// Write the investigations' logs for other tools to load, without their keys
    Export {
        /// The suite's folder
        dir: PathBuf,
        /// How to write each event
        #[arg(long = "as", value_name = "SCHEMA")]
        schema: Schema,
        /// Write this case alone, with its company's events among its own
        #[arg(long, value_name = "ID")]
        case: Option<String>,
        /// A new or empty folder for the logs
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Check that each case is well formed, that its key follows from evidence that can be found, and that no label leaks
    Lint {
        /// The suite's folder
        dir: PathBuf,
    },
}

impl Command {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        match self {
            Self::Generate {
                seed,
                nonce,
                hunts,
                investigations,
                events,
                organisation,
                storylines,
                only_private,
                detections,
                background,
                out,
            } => {
                let order = GenerateOptions {
                    hunts,
                    investigations,
                    events,
                    organisation,
                    storylines,
                    only_private,
                    detections,
                    background,
                };
                order.fault().map_or(Ok(()), |(cause, remedy)| Err(Error::input(cause).remedy(remedy)))?;
                let left_out = fill_folder(&out, |draft| Generator::new(&seed, &nonce).write(&order, draft))?;
                let lost = format!(
                    "This organisation cannot play {}: {}",
                    count(left_out.len(), "storyline"),
                    left_out.join(", ")
                );
                let lost = (!left_out.is_empty()).then_some(lost);
                let wrote = format!(
                    "Wrote {} and {} to {}",
                    count(hunts as usize, "hunt"),
                    count(investigations as usize, "investigation"),
                    out.display()
                );
                terminal.result(&json!({"hunts": hunts, "investigations": investigations}), || {
                    [wrote].into_iter().chain(lost).collect()
                })?;
            }
            Self::Import(format) => format.execute(terminal)?,
            Self::Detect { dir, detections } => {
                let rules = crate::simulate::detect::detect(&dir, &detections)?;
                let lines = || rules.iter().map(|(name, matches)| format!("{:>8}  {name}", matches.events)).collect();
                terminal.result(&json!({"rules": rules}), lines)?;
            }
            Self::Export { dir, schema, case, out } => {
                let events = fill_folder(&out, |draft| export(&dir, case.as_deref(), schema, draft))?;
                let wrote = format!("Wrote {} to {}", count(events as usize, "event"), out.display());
                terminal.result(&json!({"events": events}), || vec![wrote])?;
            }
            Self::Lint { dir } => return check(&dir, terminal),
        }
        Ok(Exit::Done)
    }
}

fn check(folder: &Path, terminal: Terminal) -> Result<Exit> {
    let (workflow, attack) = (Workflow::built_in(), Attack::built_in());
    let cases = load::load(folder, &workflow)?;
    let examine = |located: &Located| match &located.case {
        Case::Hunt(hunt) => lint::examine(hunt, &workflow, &attack),
        Case::Investigation(case) => investigation::examine_investigation(case, &attack),
    };
    let (mut tally, mut findings, mut paths) = (Tally::default(), Vec::new(), BTreeMap::new());
    for (located, examination) in cases.iter().zip(cases.par_iter().map(examine).collect::<Result<Vec<_>>>()?) {
        tally += examination.tally;
        paths.extend(examination.path.map(|path| (located.case.id(), path)));
        for finding in examination.findings {
            let fault = located.document.blame(Flaw::new(&["key", &finding.task], &finding.cause, &finding.remedy));
            findings.push((located.case.id(), fault.place(), finding));
        }
    }
    let errors = findings.iter().filter(|(.., finding)| finding.level == Level::Error).count();
    let listed =
        findings.iter().map(|(case, place, finding)| json!({"case": case, "place": place, "finding": finding}));
    terminal.result(&json!({"cases": cases.len(), "errors": errors, "values": tally, "findings": listed.collect::<Vec<_>>(), "paths": paths}), || {
        let mut lines = Vec::new();
        for (_, place, finding) in &findings {
            let level = if finding.level == Level::Error { "error" } else { "warning" };
            lines.extend([format!("{level}: {}: {}", finding.task, finding.cause), format!("  --> {}", place.as_deref().unwrap_or_default()), format!("  help: {}", finding.remedy)]);
        }
        let Tally { stated, derived, quoted, unchecked, failed } = tally;
        lines.push(format!("{}: {}, {}.", count(cases.len(), "case"), count(errors, "error"), count(findings.len() - errors, "warning")));
        lines.push(format!("Keyed values: {stated} stated in the evidence, {derived} derived from it, {quoted} resting on a quoted passage, {unchecked} not checkable, {failed} at odds with it."));
        if let Some(most) = paths.values().map(|path| path.searches.len()).max() {
            let whole = paths.values().filter(|path| path.is_whole()).count();
            lines.push(format!("Ordinary searches, at most {most} a case, reach every fact and step in {whole} of {} with deciding evidence.", count(paths.len(), "case")));
        }
        lines
    })?;
    Ok(if errors == 0 { Exit::Done } else { Exit::BadInput })
}
