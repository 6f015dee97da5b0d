//! `huntproof suite import`

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::terminal::Terminal;
use crate::base::error::Result;
use crate::import::draft::{self, Draft, Summary};
use crate::import::intel::{misp, stix};
use crate::import::{annoctr, csaf, cve, logs, otrf, table, tram};
use crate::model::case::tlp::Tlp;
use crate::model::case::{Labeller, Origin, Source};
use crate::report::wording::count;

/// `--json` lists them all.
const SKIPS_SHOWN: usize = 50;

#[derive(Subcommand)]
pub(super) enum Format {
    /// CSV, TSV, JSON lines or xlsx: closed alerts as investigations, or labelled texts as hunts
    Table {
        #[command(flatten)]
        common: Common,
        #[command(flatten, next_help_heading = "Columns")]
        options: Box<table::Options>,
    },
    /// CVE JSON 5 records, as prioritization cases
    Cve(Common),
    /// The logs of one incident or false alarm, as an investigation
    Logs {
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        options: logs::Options,
    },
    /// OTRF Security Datasets: captures with their metadata, as investigations
    Otrf {
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        reading: logs::ReadOptions,
    },
    /// CSAF advisories, as prioritization cases
    Csaf(Common),
    /// STIX 2.0 and 2.1 bundles, as hunts
    Stix(Common),
    /// MISP events, as hunts
    Misp(Common),
    /// Reports of the AnnoCTR corpus, as hunts
    Annoctr(Common),
    /// Reports annotated for TRAM, as hunts
    Tram(Common),
}

/// What every format takes.
#[derive(Args)]
pub(super) struct Common {
    /// Files, or folders of them
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A new or empty folder for the cases
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The name of the data, as the report prints it
    #[arg(long, value_name = "NAME", help_heading = "Credit")]
    source: Option<String>,
    /// Its licence, as the report prints it
    #[arg(long, alias = "license", value_name = "TEXT", help_heading = "Credit")]
    licence: Option<String>,
    /// Who made the labels: publisher, user, model or generator
    #[arg(long, alias = "labeled-by", value_name = "WHO", help_heading = "Credit")]
    labelled_by: Option<Labeller>,
    /// Which figures the cases count in: own, public or generated
    #[arg(long, value_name = "ORIGIN", help_heading = "Credit")]
    origin: Option<Origin>,
    /// The strictest TLP marking to import: amber, amber+strict or red [default: green]
    #[arg(long, value_name = "LEVEL", help_heading = "Credit")]
    allow_tlp: Option<Tlp>,
}

impl Format {
    pub(super) fn execute(self, terminal: Terminal) -> Result<()> {
        match self {
            Self::Cve(common) => common.import(terminal, "CVE JSON 5 records with a CVSS vector", cve::import),
            Self::Logs { common, options } => {
                common.import(terminal, "log files", |paths, suite| logs::import(paths, &options, suite))
            }
            Self::Otrf { common, reading } => {
                common.import(terminal, "a folder of captures with their YAML metadata", |paths, suite| {
                    otrf::import(paths, &reading, suite)
                })
            }
            Self::Csaf(common) => common.import(terminal, "CSAF advisories with CVSS vectors", csaf::import),
            Self::Stix(common) => {
                common.import(terminal, "STIX 2 bundles with indicators or descriptions", stix::import)
            }
            Self::Misp(common) => common.import(terminal, "MISP events with hosts or a written report", misp::import),
            Self::Annoctr(common) => {
                common.import(terminal, "folders with text.txt and linking.jsonl.gz", annoctr::import)
            }
            Self::Tram(common) => common.import(terminal, "TRAM's annotated .mjson reports", tram::import),
            Self::Table { common, options } => {
                common.import(terminal, "a table whose rows have keys", |paths, suite| {
                    table::import(paths, &options, suite)
                })
            }
        }
    }
}

impl Common {
    /// `what_to_name` is for the user whose files give no case.
    fn import(
        self,
        terminal: Terminal,
        what_to_name: &str,
        import: impl FnOnce(&[PathBuf], &mut Draft) -> Result<()>,
    ) -> Result<()> {
        let Self { paths, out, source, licence, labelled_by, origin, allow_tlp } = self;
        let stated = Source { name: source, labelled_by, licence, origin, generator: None };
        let summary = draft::write(&out, stated, what_to_name, |suite| {
            suite.allow_tlp(allow_tlp);
            import(&paths, suite)
        })?;
        terminal.result(&summary, || {
            let (cases, skipped) = (count(summary.imported, "case"), summary.skipped.len());
            let mut lines = details(&summary);
            lines.push(format!("Wrote {cases} to {}, and skipped {skipped}.", out.display()));
            lines
        })
    }
}

fn details(summary: &Summary) -> Vec<String> {
    let mut lines = Vec::new();
    for (what, all) in [("skipped", &summary.skipped), ("key left out", &summary.unkeyed)] {
        for each in all.iter().take(SKIPS_SHOWN) {
            let line = each.line.map(|line| format!(":{line}")).unwrap_or_default();
            lines.push(format!("{what} {}{line}: {}", each.path, each.reason));
        }
        if all.len() > SKIPS_SHOWN {
            lines.push(format!("and {} more, which --json lists", all.len() - SKIPS_SHOWN));
        }
    }
    lines.extend(summary.notes.iter().cloned());
    let keyed: Vec<String> = summary.keyed.iter().map(|(task, cases)| format!("{task} {cases}")).collect();
    let counts: Vec<String> = summary.counts.iter().map(|(what, count)| format!("{what} {count}")).collect();
    for (title, parts) in [("Cases with a key", keyed), ("Counts", counts)] {
        lines.extend((!parts.is_empty()).then(|| format!("{title}: {}.", parts.join(", "))));
    }
    lines
}
