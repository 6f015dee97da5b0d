//! A program of the user's, as JSON lines over its standard input and output. Each worker has its own child.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Command, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::secrets::Secrets;
use super::{Attempted, Call, Fault, FaultKind, LARGEST_REPLY, Progress, Subject, overrun, too_large, too_slow};
use crate::base::digest::sha256_hex;
use crate::base::error::Result;
use crate::base::json::plain_text;
use crate::base::text::{clip, pattern};
use crate::protocol::ask::{Ask, Message};
use crate::protocol::reply::{Reply, Wire};
use crate::protocol::settings::kind::CommandSettings;
use crate::protocol::tools::Tool;

/// A child gets these and the plan's, and no others: one of ours may hold the signing key.
const USUAL_VARIABLES: &str = "PATH HOME USER LANG LC_ALL LC_CTYPE TZ TMPDIR TEMP SYSTEMROOT VIRTUAL_ENV PYTHONPATH";
/// How much of what a child wrote to its standard error explains its end.
const LAST_LINES: usize = 3;
/// How long a child may take to end once its input has.
const GRACE: Duration = Duration::from_secs(2);

pub(super) struct Program {
    settings: CommandSettings,
    folder: PathBuf,
    secrets: Secrets,
    children: Vec<Mutex<Option<Child>>>,
}

struct Child {
    process: process::Child,
    requests: Option<Sender<String>>,
    /// None stands for a line that is too long.
    lines: Receiver<Option<String>>,
    last_errors: Arc<Mutex<VecDeque<String>>>,
    error_reader: thread::JoinHandle<()>,
}

impl Program {
    pub(super) fn new(settings: &CommandSettings, folder: &Path, workers: usize) -> Result<Self> {
        let secrets = Secrets::default();
        settings.key_env.as_ref().map(|variable| secrets.read(variable, "api_key_env")).transpose()?;
        let is_secret = pattern!(r"(?i-u)key|token|secret|password|credential");
        for name in settings.env.iter().filter(|name| is_secret.is_match(name)) {
            secrets.add(std::env::var(name).unwrap_or_default().trim());
        }
        let children = (0..workers).map(|_| Mutex::default()).collect();
        Ok(Self { settings: settings.clone(), folder: folder.to_owned(), secrets, children })
    }

    fn start(&self) -> std::io::Result<Child> {
        let (folder, program) = (std::path::absolute(self.folder.join("."))?, &self.settings.program);
        let is_path = Path::new(program).components().count() > 1;
        let mut command = Command::new(if is_path { folder.join(program) } else { program.into() });
        command.args(&self.settings.arguments).current_dir(folder);
        let named = self.settings.env.iter().chain(&self.settings.key_env).map(String::as_str);
        let passed_on = USUAL_VARIABLES.split_whitespace().chain(named);
        command.env_clear().envs(passed_on.filter_map(|name| Some((name, std::env::var_os(name)?))));
        // In a group of its own, Ctrl-C does not reach it, and so its call in flight can end.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        Child::with_threads(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?)
    }

    fn exchange(&self, child: &mut Child, call: &Call<'_>) -> std::result::Result<Reply, Lost> {
        let id = format!("{}-{}", conversation(call), call.step);
        let (started, timeout) = (Instant::now(), self.settings.timeout);
        let _ = child.requests.as_ref().map(|requests| requests.send(request(&id, call).to_string() + "\n"));
        loop {
            let line = match child.lines.recv_timeout(timeout.saturating_sub(started.elapsed())) {
                Ok(Some(line)) if started.elapsed() <= timeout => line,
                Ok(None) => return Err(Lost::Overrun(too_large(), started.elapsed())),
                Ok(_) | Err(RecvTimeoutError::Timeout) => return Err(Lost::Overrun(too_slow(timeout), timeout)),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Lost::Broken(FaultKind::Passing.because(child.cause_of_exit())));
                }
            };
            // What is no JSON object is chatter, such as a banner.
            let Ok(reply @ Value::Object(_)) = serde_json::from_str(line.trim_start_matches('\u{feff}')) else {
                continue;
            };
            if reply["id"] != id {
                let remedy = "copy each request's `id` into its reply, and write logs to standard error";
                return Err(Lost::Broken(
                    FaultKind::Blocked(remedy).because(format!("a reply has not the request's id: {line}")),
                ));
            }
            return match reply.get("error").filter(|error| !error.is_null()) {
                Some(error) => Err(Lost::Declared(declared(error, &reply))),
                None => Ok(Reply::new(
                    Wire::Command,
                    self.secrets.scrub(line.trim_start_matches('\u{feff}')),
                    Some(started.elapsed()),
                )),
            };
        }
    }
}

/// Why a request got no reply. After any but `Declared`, a late reply could be taken for the next one's.
enum Lost {
    Overrun(String, Duration),
    Broken(Fault),
    Declared(Fault),
}

fn declared(error: &Value, reply: &Value) -> Fault {
    let wait = reply["retry_after"].as_f64().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let kind = match (reply["pause"] == true, wait) {
        (true, _) => FaultKind::Blocked("mend what the program reports"),
        (_, Some(wait)) => FaultKind::Throttled(Some(wait)),
        _ => FaultKind::Passing,
    };
    kind.because(format!("the program reports: {}", plain_text(error)))
}

impl Subject for Program {
    fn advance(&self, call: &Call<'_>) -> Attempted {
        const LONGEST_CAUSE: usize = 600;
        let mut place = self.children[call.worker].lock();
        // A handoff takes the program's memory too.
        place.take_if(|_| is_after_handoff(call) && call.request.earlier == 0);
        let mut child = place.take().map_or_else(|| self.start(), Ok).map_err(|error| {
            let cause = format!("`{}` cannot be started: {error}", self.settings.program);
            FaultKind::Blocked("install it, or check its path and permissions").because(cause)
        })?;
        let result = self.exchange(&mut child, call);
        *place = matches!(result, Ok(_) | Err(Lost::Declared(_))).then_some(child);
        match result {
            Ok(reply) => Ok(Progress::Replied(reply)),
            Err(Lost::Overrun(limit, took)) => Ok(overrun(limit, took)),
            Err(Lost::Broken(fault) | Lost::Declared(fault)) => {
                Err(Fault { cause: clip(&self.secrets.scrub_error(&fault.cause), LONGEST_CAUSE).to_owned(), ..fault })
            }
        }
    }

    fn close(&self, _is_finished: bool) {
        let mut children: Vec<Child> = self.children.iter().filter_map(|place| place.lock().take()).collect();
        children.iter_mut().for_each(|child| child.requests = None);
        let deadline = Instant::now() + GRACE;
        children.iter_mut().for_each(|child| child.wait_for_exit(deadline));
    }
}

fn is_after_handoff(call: &Call<'_>) -> bool {
    matches!(call.request.ask, Ask::Turn(turn) if turn.briefings.iter().any(|briefing| briefing.notes.is_some()))
}

/// A handoff brings a new id, so that nothing kept under the old one can be found.
fn conversation(call: &Call<'_>) -> String {
    if is_after_handoff(call) {
        sha256_hex(call.handle)[..call.handle.len()].to_owned()
    } else {
        call.handle.to_owned()
    }
}

/// Each request is whole, so a program need keep nothing between them.
fn request(id: &str, call: &Call<'_>) -> Value {
    let ask = call.request.ask;
    let message = |message: &Message| json!({"role": message.role, "content": message.content()});
    let mut request = json!({"id": id, "attempt": conversation(call), "ask": ask.name(), "schema": ask.reply_schema()});
    request["messages"] = call.request.messages.iter().map(message).collect();
    match ask {
        Ask::Hunt(ask) => {
            request["hunt"] = json!({"task": ask.task.id, "question": ask.task.question, "text": ask.text})
        }
        Ask::Turn(turn) => {
            let tool =
                |tool: Tool| json!({"name": tool.name, "description": tool.description, "parameters": tool.parameters});
            let results: Vec<&Value> = turn.history.iter().map(|(_, result)| result).collect();
            request["tools"] = ask.tools().into_iter().map(tool).collect();
            request["investigation"] =
                json!({"briefings": turn.briefings, "results": results, "steps_left": turn.steps_left});
        }
        Ask::Pivot(pivot) => request["pivot"] = json!(pivot),
        Ask::Probe => {}
    }
    request
}

impl Child {
    /// Threads do the writing and reading, so that a child that stops doing either can still be timed out.
    fn with_threads(mut process: process::Child) -> std::io::Result<Self> {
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

    fn wait_for_exit(&mut self, deadline: Instant) {
        while Instant::now() < deadline
            && !(self.error_reader.is_finished() && matches!(self.process.try_wait(), Ok(Some(_))))
        {
            thread::sleep(Duration::from_millis(5));
        }
    }

    fn cause_of_exit(&mut self) -> String {
        self.wait_for_exit(Instant::now() + GRACE);
        let status =
            self.process.try_wait().ok().flatten().map_or("closed its output".to_owned(), |it| format!("ended ({it})"));
        let words: Vec<String> = self.last_errors.lock().iter().map(|line| line.trim().to_owned()).collect();
        format!("the program {status} with no reply. Its last lines, newest first: {}", words.join(" | "))
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // The whole group ends, or an agent behind a wrapper would go on spending. A wrapper can pass on only the first signal.
        #[cfg(unix)]
        {
            use nix::sys::signal::{Signal, killpg};
            let group = nix::unistd::Pid::from_raw(self.process.id() as i32);
            if killpg(group, Signal::SIGTERM).is_ok() {
                self.wait_for_exit(Instant::now() + GRACE);
                let _ = killpg(group, Signal::SIGKILL);
            }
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
