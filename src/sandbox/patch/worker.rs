//! The child process, which keeps a crash or a hang of the engine away from the run.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use super::{Job, WORKER_COMMAND, engine};
use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::model::ledger::entry::TestReport;

/// For work inside built-in functions, which the step limit does not count. Honest patches take milliseconds.
const BACKSTOP: Duration = Duration::from_secs(30);
/// Sent before any of the patch runs. A failure before it is ours, and must not be charged to the subject.
const READY: &[u8] = b"ready\n";

pub(super) fn delegate(job: &Job) -> Result<TestReport> {
    let mut command = Command::new(std::env::current_exe().map_err(cannot_start)?);
    supervise(command.arg(WORKER_COMMAND), job, BACKSTOP)
}

fn supervise(command: &mut Command, job: &Job, backstop: Duration) -> Result<TestReport> {
    // In our process group, Ctrl-C would end the child, and that would read as the patch's crash.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let request = serde_json::to_vec(job).map_err(cannot_start)?;
    command.env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let (output, in_time) = exchange(command.spawn().map_err(cannot_start)?, &request, backstop);
    let reply = output.strip_prefix(READY).ok_or_else(|| cannot_start("it did not answer"))?;
    let cause = if in_time { "the patch crashed the engine" } else { "the patch ran out of time" };
    Ok(serde_json::from_slice(reply).unwrap_or_else(|_| job.failed(Some(cause.to_owned()))))
}

/// What the child wrote, and whether it finished by itself.
fn exchange(mut child: Child, request: &[u8], backstop: Duration) -> (Vec<u8>, bool) {
    let pipes = child.stdin.take().zip(child.stdout.take());
    let mut output = Vec::new();
    let (finished, wait) = mpsc::channel();
    let in_time = thread::scope(|scope| {
        scope.spawn(|| {
            // A broken pipe shows as missing output.
            if let Some((mut stdin, stdout)) = pipes {
                stdin.write_all(request).ok();
                drop(stdin);
                stdout.take(MIB).read_to_end(&mut output).ok();
            }
            finished.send(()).ok();
        });
        let in_time = wait.recv_timeout(backstop).is_ok();
        child.kill().ok();
        child.wait().ok();
        in_time
    });
    (output, in_time)
}

/// The child's side: reads a job, and writes its report.
pub(crate) fn serve(input: impl Read, mut output: impl Write) -> Result<()> {
    let job: Job = serde_json::from_reader(input).map_err(|error| {
        Error::input(format!("this is not a job for the sandbox: {error}")).remedy("leave this command to `run`")
    })?;
    output.write_all(READY).and_then(|()| output.flush()).map_err(Error::failed)?;
    // A child whose parent was killed has nobody to end it.
    let report = engine::start(job).map_err(Error::failed)?.recv_timeout(2 * BACKSTOP).map_err(Error::failed)?;
    serde_json::to_writer(&mut output, &report).map_err(Error::failed)?;
    output.flush().map_err(Error::failed)
}

fn cannot_start(cause: impl std::fmt::Display) -> Error {
    Error::failed(format!("cannot start the process that tests patches: {cause}"))
        .remedy("check that huntproof may start itself as a child process, then run the same command again")
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn job() -> Job {
        Job::new("const f = x => x", "f", &["f(true)".into()], &["f(false)".into()])
    }

    fn with_child(script: &str, backstop: Duration) -> Result<TestReport> {
        supervise(Command::new("/bin/sh").args(["-c", script]).env("SECRET", "1"), &job(), backstop)
    }

    #[test]
    fn what_is_served_is_read_back_from_a_child_with_no_environment() {
        let mut served = Vec::new();
        serve(serde_json::to_vec(&job()).unwrap().as_slice(), &mut served).unwrap();
        let script = format!("[ -z \"$SECRET$HOME\" ] && printf %s '{}'", String::from_utf8(served).unwrap());
        let expected = TestReport { works: vec![true], closed: vec![false], stopped: None };
        assert_eq!(with_child(&script, BACKSTOP).unwrap(), expected);
    }

    #[test]
    fn a_crash_or_a_hang_fails_the_patch() {
        let crashed = with_child("echo ready; kill -KILL $$", BACKSTOP).unwrap();
        assert_eq!(crashed, job().failed(Some("the patch crashed the engine".into())));
        let hung = with_child("echo ready; exec /bin/sleep 600", Duration::from_secs(3)).unwrap();
        assert_eq!(hung, job().failed(Some("the patch ran out of time".into())));
    }

    #[test]
    fn a_child_that_never_gets_ready_is_our_failure() {
        assert!(with_child("echo usage; exit 2", BACKSTOP).is_err());
        assert!(supervise(&mut Command::new("/no/such/program"), &job(), BACKSTOP).is_err());
    }
}
