//! One running copy of the program, and its pipes.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};
use std::{process, thread};

use parking_lot::Mutex;

use crate::base::confinement::GRACE;
use crate::subject::LARGEST_REPLY;

/// How much of what a child wrote to its standard error explains its end.
const LAST_LINES: usize = 3;

pub(super) struct Child {
    process: process::Child,
    pub(super) requests: Option<Sender<String>>,
    /// None stands for a line that is too long.
    pub(super) lines: Receiver<Option<String>>,
    last_errors: Arc<Mutex<VecDeque<String>>>,
    error_reader: thread::JoinHandle<()>,
}

impl Child {
    /// Threads do the writing and reading, so that a child that stops doing either can still be timed out.
    pub(super) fn with_threads(mut process: process::Child) -> std::io::Result<Self> {
        let pipes = process.stdin.take().zip(process.stdout.take()).zip(process.stderr.take());
        let ((mut input, output), errors) = pipes.ok_or(std::io::ErrorKind::BrokenPipe)?;
        let (requests, due) = mpsc::channel::<String>();
        thread::spawn(move || due.iter().try_for_each(|request| input.write_all(request.as_bytes())));
        let (sender, lines) = mpsc::sync_channel(1);
        thread::spawn(move || bounded_lines(output).try_for_each(|line| sender.send(line)));
        let last_errors = Arc::new(Mutex::new(VecDeque::new()));
        let kept = last_errors.clone();
        let error_reader = thread::spawn(move || {
            for line in bounded_lines(errors).flatten().filter(|line| !line.trim().is_empty()) {
                let mut kept = kept.lock();
                kept.push_front(line);
                kept.truncate(LAST_LINES);
            }
        });
        Ok(Self { process, requests: Some(requests), lines, last_errors, error_reader })
    }

    pub(super) fn wait_for_exit(&mut self, deadline: Instant) {
        while Instant::now() < deadline
            && !(self.error_reader.is_finished() && matches!(self.process.try_wait(), Ok(Some(_))))
        {
            thread::sleep(Duration::from_millis(5));
        }
    }

    pub(super) fn cause_of_exit(&mut self) -> String {
        self.wait_for_exit(Instant::now() + GRACE);
        let status =
            self.process.try_wait().ok().flatten().map_or("closed its output".to_owned(), |it| format!("ended ({it})"));
        let words: Vec<String> = self.last_errors.lock().iter().map(|line| line.trim().to_owned()).collect();
        format!("the program {status} with no reply. Its last lines, newest first: {}", words.join(" | "))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // All its processes end, or an agent behind a wrapper would go on spending. The supervisor sees to that.
        #[cfg(unix)]
        {
            use nix::sys::signal::{Signal, kill, killpg};
            let supervisor = nix::unistd::Pid::from_raw(self.process.id() as i32);
            if matches!(self.process.try_wait(), Ok(None)) && kill(supervisor, Signal::SIGTERM).is_ok() {
                self.wait_for_exit(Instant::now() + 2 * GRACE);
            }
            // The program may have killed it.
            let _ = killpg(supervisor, Signal::SIGKILL);
        }
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn bounded_lines(source: impl Read) -> impl Iterator<Item = Option<String>> {
    let mut reader = BufReader::new(source);
    std::iter::from_fn(move || {
        let mut line = Vec::new();
        let length =
            reader.by_ref().take(LARGEST_REPLY + 1).read_until(b'\n', &mut line).ok().filter(|length| *length > 0)?;
        Some((length as u64 <= LARGEST_REPLY).then(|| String::from_utf8_lossy(&line).trim_end().to_owned()))
    })
}
