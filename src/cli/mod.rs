//! The command line: one file for each command, and the only code that prints.

mod answers;
mod attack;
mod check;
mod compare;
mod completions;
mod demo;
mod diff;
mod feedback;
mod gateway;
mod help;
mod import;
mod init;
mod keygen;
mod man;
mod package;
mod register;
mod report;
mod review;
mod run;
mod schema;
mod share;
mod signing;
mod styling;
mod suite;
mod terminal;
mod trace;
mod verifier;
mod verify;
mod viewer;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::base::error::{ErrorKind, Result};
use crate::base::{confinement, notices, private};
use crate::sandbox::patch;
use terminal::Terminal;

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Do the whole job with the built-in subject: no configuration, no network
    Demo(demo::Arguments),
    /// Write a commented plan with a fresh random seed
    Init(init::Arguments),
    /// Make a signing key and its certificate
    Keygen(keygen::Arguments),
    /// Validate a plan, and say what it will take and what it can show
    Check(check::Arguments),
    /// Serve one practice incident, so that a vendor can connect before the test
    Gateway(gateway::Arguments),
    /// Run a plan and seal the evidence; the same command resumes
    Run(run::Arguments),
    /// Check a package, and score its replies again
    Verify(verify::Arguments),
    /// Go from a figure, gate, control or case down to the ledger entries behind it
    Trace(trace::Arguments),
    /// Render a package's report or its evidence viewer again, marked as a copy
    Report(report::Arguments),
    /// Sign a decision on a package, a comparison or a trend, as evidence for CSF 2.0 GV.OV-01
    Review(review::Arguments),
    /// Copy a package without its keys, seed, logs or transcripts
    Share(share::Arguments),
    /// Tell a vendor how its product did, without the seed, the keys or any other vendor
    Feedback(feedback::Arguments),
    /// Write verify.html, which checks a package in a browser, offline
    Verifier(verifier::Arguments),
    /// Rank the subjects of two or more packages, in a signed report
    Compare(compare::Arguments),
    /// List the cases that flipped between two runs
    Diff(diff::Arguments),
    /// Follow a subject from run to run: regressions, missed runs and open items
    #[command(subcommand)]
    Register(register::Command),
    /// Generate, import and check suites of cases
    #[command(subcommand)]
    Suite(suite::Command),
    /// Exchange questions and answers with an offline subject
    #[command(subcommand)]
    Answers(answers::Command),
    /// Work with MITRE ATT&CK releases
    #[command(subcommand)]
    Attack(attack::Command),
    /// Print the script that completes these commands in a shell
    Completions(completions::Arguments),
    /// Print the man page
    Man,
    /// Print the JSON Schema of a stored format
    Schema(schema::Arguments),
    #[command(name = patch::WORKER_COMMAND, hide = true)]
    SandboxWorker,
    #[cfg(unix)]
    #[command(name = confinement::SUPERVISOR_COMMAND, hide = true)]
    Supervisor { length: u64 },
}

#[derive(Clone, Copy)]
enum Exit {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    Unverified = 3,
    Paused = 4,
    NotReady = 10,
    Inconclusive = 11,
    Partial = 12,
}

/// Runs the program on this process's arguments.
pub fn main() -> ExitCode {
    let matches = help::added_to(Cli::command()).get_matches();
    let cli = Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let terminal = Terminal { json: cli.json };
    matches.subcommand_matches("run").into_iter().for_each(note_outputs);
    let exit = execute(cli.command, terminal);
    notices::take().into_iter().for_each(|notice| terminal.tell(notice));
    let exit = exit.unwrap_or_else(|error| {
        terminal.tell(&error);
        match error.kind() {
            ErrorKind::Failed => Exit::Failed,
            ErrorKind::Input => Exit::BadInput,
            ErrorKind::Unverified => Exit::Unverified,
            ErrorKind::Paused => Exit::Paused,
        }
    });
    ExitCode::from(exit as u8)
}

/// What a run writes is hidden from its agent, and so is what earlier runs wrote beside it.
fn note_outputs(run: &ArgMatches) {
    for path in ["out", "zip", "register"].into_iter().filter_map(|option| run.get_one::<PathBuf>(option)) {
        private::note(path);
        private::note_place_of(path);
    }
    private::noted().places.push("evidence".into());
}

fn execute(command: Command, terminal: Terminal) -> Result<Exit> {
    match command {
        Command::Demo(arguments) => arguments.execute(terminal),
        Command::Init(arguments) => arguments.execute(terminal),
        Command::Keygen(arguments) => arguments.execute(terminal),
        Command::Check(arguments) => arguments.execute(terminal),
        Command::Gateway(arguments) => arguments.execute(terminal),
        Command::Run(arguments) => arguments.execute(terminal),
        Command::Verify(arguments) => arguments.execute(terminal),
        Command::Trace(arguments) => arguments.execute(terminal),
        Command::Report(arguments) => arguments.execute(terminal),
        Command::Review(arguments) => arguments.execute(terminal),
        Command::Share(arguments) => arguments.execute(terminal),
        Command::Feedback(arguments) => arguments.execute(terminal),
        Command::Verifier(arguments) => arguments.execute(terminal),
        Command::Compare(arguments) => arguments.execute(terminal),
        Command::Diff(arguments) => arguments.execute(terminal),
        Command::Register(command) => command.execute(terminal),
        Command::Suite(command) => command.execute(terminal),
        Command::Answers(command) => command.execute(terminal),
        Command::Attack(command) => command.execute(terminal),
        Command::Completions(arguments) => arguments.execute(terminal),
        Command::Man => man::execute(terminal),
        Command::Schema(arguments) => arguments.execute(terminal),
        Command::SandboxWorker => {
            patch::worker::serve(std::io::stdin().lock(), std::io::stdout().lock()).map(|()| Exit::Done)
        }
        #[cfg(unix)]
        #[allow(clippy::exit)]
        Command::Supervisor { length } => {
            use std::io::{stderr, stdin, stdout};
            std::process::exit(confinement::supervisor::serve(length, stdin(), stdout(), stderr()).into())
        }
    }
}
