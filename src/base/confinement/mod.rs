//! Starts a program from which some files are hidden, and which does not outlive us. All else stays as it was for it.
//!
//! Our own binary does that as a supervisor: it confines itself, starts the program on its own pipes, and ends all of
//! the program's processes when we end. It relays nothing, so a request costs what it would without it.

#[cfg(target_os = "linux")]
mod capabilities;
#[cfg(target_os = "linux")]
mod landlock;
pub(crate) mod means;
#[cfg(target_os = "linux")]
mod mounts;
#[cfg(unix)]
pub(crate) mod supervisor;

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::json::compact_json;
use crate::base::private;
use means::Confinement;

pub(crate) const SUPERVISOR_COMMAND: &str = "agent-supervisor";
/// Starts the line in which the supervisor says why the program is not running.
pub(crate) const CANNOT_START: &str = "huntproof cannot start it: ";
/// How long a program may take to end once it is asked to.
pub(crate) const GRACE: Duration = Duration::from_secs(2);
/// The supervisor's first line, once it has seen that the files are hidden.
const READY: &str = "ready";

/// What the supervisor reads first. It may be too long for a command line.
#[derive(Deserialize, Serialize)]
struct Order {
    confinement: Confinement,
    hidden: Vec<OsString>,
    folder: OsString,
    /// Empty in a trial.
    words: Vec<OsString>,
    parent: u32,
}

/// The means by which this process hides files, if that is wanted.
pub(crate) fn chosen(is_wanted: bool) -> Confinement {
    static BEST: OnceLock<Confinement> = OnceLock::new();
    let best = || {
        let file = private::noted().paths.iter().filter_map(|path| path.canonicalize().ok()).find(|it| it.is_file());
        file.map_or(Confinement::None, best_for)
    };
    if is_wanted { *BEST.get_or_init(best) } else { Confinement::None }
}

/// The first means that is seen to hide this file. A system may have one and yet refuse it to this user.
fn best_for(file: PathBuf) -> Confinement {
    let known: &[Confinement] = match std::env::consts::OS {
        "linux" => &[Confinement::MountNamespace, Confinement::Landlock],
        "macos" => &[Confinement::SandboxExec],
        _ => &[],
    };
    let hidden = [file];
    let works = |confinement: &Confinement| {
        let trial = start(Command::new("").current_dir("/"), *confinement, &hidden);
        trial.and_then(|mut supervisor| supervisor.wait()).is_ok_and(|status| status.success())
    };
    known.iter().copied().find(works).unwrap_or(Confinement::None)
}

/// Starts the command in its folder, with pipes, and with only the variables that it sets. `hidden` holds real paths.
pub(crate) fn start(program: &mut Command, confinement: Confinement, hidden: &[PathBuf]) -> io::Result<Child> {
    if cfg!(not(unix)) {
        return with_pipes(program).spawn();
    }
    let hidden = if confinement == Confinement::None { &[] } else { hidden };
    let name = Some(program.get_program()).filter(|name| !name.is_empty());
    let order = compact_json(&Order {
        confinement,
        hidden: hidden.iter().map(Into::into).collect(),
        folder: program.get_current_dir().unwrap_or(".".as_ref()).into(),
        words: name.into_iter().chain(program.get_args()).map(Into::into).collect(),
        parent: std::process::id(),
    });
    let mut command = own_binary(confinement, hidden)?;
    command.args([SUPERVISOR_COMMAND, &order.len().to_string()]);
    command.env_clear().envs(program.get_envs().filter_map(|(name, value)| Some((name, value?))));
    // In a group of its own, Ctrl-C does not reach it, and so its call in flight can end.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut supervisor = with_pipes(&mut command).spawn()?;
    match hand_over(&mut supervisor, &order) {
        Ok(()) => Ok(supervisor),
        Err(error) => supervisor.kill().and_then(|()| supervisor.wait()).and(Err(error)),
    }
}

fn with_pipes(command: &mut Command) -> &mut Command {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped())
}

fn own_binary(confinement: Confinement, hidden: &[PathBuf]) -> io::Result<Command> {
    let binary = std::env::current_exe()?;
    if confinement != Confinement::SandboxExec {
        return Ok(Command::new(binary));
    }
    // As parameters, the paths cannot be read as part of the profile.
    let (mut command, mut profile) = (Command::new("/usr/bin/sandbox-exec"), "(version 1)(allow default)".to_owned());
    for (number, path) in hidden.iter().enumerate() {
        profile += &format!("(deny file-read-data file-write* (subpath (param \"HIDDEN{number}\")))");
        let mut parameter = OsString::from(format!("HIDDEN{number}="));
        parameter.push(path);
        command.arg("-D").arg(parameter);
    }
    command.arg("-p").arg(profile).arg(binary);
    Ok(command)
}

#[expect(clippy::unbuffered_bytes, reason = "what follows the first line is the program's")]
fn hand_over(supervisor: &mut Child, order: &str) -> io::Result<()> {
    let (input, output) = supervisor.stdin.as_mut().zip(supervisor.stdout.as_mut()).ok_or(io::ErrorKind::BrokenPipe)?;
    input.write_all(order.as_bytes())?;
    let line: Vec<u8> = output.bytes().take_while(|byte| !matches!(byte, Ok(b'\n'))).collect::<io::Result<_>>()?;
    match &*String::from_utf8_lossy(&line) {
        READY => Ok(()),
        said => Err(io::Error::other(said.strip_prefix(CANNOT_START).unwrap_or("its supervisor did not answer"))),
    }
}
