//! A program of the user's, as JSON lines over its standard input and output. Each worker has its own child.

mod child;
mod hidden;
mod nearby;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::secrets::Secrets;
use super::{Attempted, Call, Fault, FaultKind, Progress, Subject, overrun, too_large, too_slow};
use crate::base::confinement::means::Confinement;
use crate::base::confinement::{self, CANNOT_START, GRACE};
use crate::base::digest::sha256_hex;
use crate::base::error::Result;
use crate::base::json::plain_text;
use crate::base::private;
use crate::base::text::{clip, pattern};
use crate::protocol::ask::{Ask, Message};
use crate::protocol::reply::{Reply, Wire};
use crate::protocol::settings::credentials::secrets_of_program;
use crate::protocol::settings::kind::CommandSettings;
use crate::protocol::tools::Tool;
use child::Child;
use hidden::Hidden;

/// A child gets these and the plan's, and no others: one of ours may hold the signing key.
const USUAL_VARIABLES: &str = "PATH HOME USER LANG LC_ALL LC_CTYPE TZ TMPDIR TEMP SYSTEMROOT VIRTUAL_ENV PYTHONPATH";

pub(super) struct Program {
    settings: CommandSettings,
    folder: PathBuf,
    secrets: Secrets,
    /// Gathered at the first start, when the run's own folder is there.
    hidden: OnceLock<Hidden>,
    children: Vec<Mutex<Option<Child>>>,
}

impl Program {
    pub(super) fn new(settings: &CommandSettings, folder: &Path, workers: usize) -> Result<Self> {
        let secrets = Secrets::default();
        settings.key_env.as_ref().map(|variable| secrets.read(variable, "api_key_env")).transpose()?;
        for (name, value) in settings.env.iter().filter_map(|name| Some((name, std::env::var(name).ok()?))) {
            secrets_of_program(name, value.trim()).iter().for_each(|secret| secrets.add(secret));
            secrets.add_unsure(value.trim());
        }
        let children = (0..workers).map(|_| Mutex::default()).collect();
        Ok(Self { settings: settings.clone(), folder: folder.to_owned(), secrets, hidden: OnceLock::new(), children })
    }

    fn start(&self) -> std::result::Result<Child, Fault> {
        let CommandSettings { program, arguments, .. } = &self.settings;
        let confinement = confinement::chosen(self.settings.confine);
        let gather = || Hidden::gather(&self.folder, std::iter::once(program).chain(arguments));
        let hidden = (confinement != Confinement::None).then(|| self.hidden.get_or_init(gather));
        if let Some(path) = hidden.and_then(Hidden::moved) {
            let cause = format!("{} has been moved or replaced, so it cannot be hidden", path.display());
            return Err(FaultKind::Blocked("put it back, and see whether the program moved it").because(cause));
        }
        let paths = hidden.map_or(&[][..], |hidden| &hidden.paths);
        let started = self.command().and_then(|mut command| confinement::start(&mut command, confinement, paths));
        started.and_then(Child::with_threads).map_err(|error| self.cannot_start(&error.to_string()))
    }

    fn command(&self) -> std::io::Result<Command> {
        let (folder, program) = (std::path::absolute(self.folder.join("."))?, &self.settings.program);
        let is_path = Path::new(program).components().count() > 1;
        let mut command = Command::new(if is_path { folder.join(program) } else { program.into() });
        command.args(&self.settings.arguments).current_dir(folder);
        let of_signing = private::noted().variables.clone();
        let named = self.settings.env.iter().chain(&self.settings.key_env).filter(|name| !of_signing.contains(name));
        let passed_on = USUAL_VARIABLES.split_whitespace().chain(named.map(String::as_str));
        command.env_clear().envs(passed_on.filter_map(|name| Some((name, std::env::var_os(name)?))));
        Ok(command)
    }

    fn cannot_start(&self, error: &str) -> Fault {
        let cause = format!("`{}` cannot be started: {error}", self.settings.program);
        FaultKind::Blocked("install it, or check its path and permissions").because(cause)
    }

    /// The fault as it may be recorded: short, with no secret, and with no path of this machine's.
    fn recordable(&self, fault: Fault) -> Fault {
        const LONGEST_CAUSE: usize = 600;
        let mut cause = self.secrets.scrub_error(&fault.cause);
        // These first, since their names may hold spaces.
        let folders = [self.folder.join(".").canonicalize().ok(), dirs::home_dir()];
        for folder in folders.iter().flatten().filter(|folder| folder.parent().is_some()) {
            cause = cause.replace(&format!("{}/", folder.display()), "/.../");
        }
        let path = pattern!(r#"(^|[\s"'`(\[=,]|file://)(?:[A-Za-z]:)?(?:[/\\]+[^\s"'`/\\]+)+[/\\]+"#);
        Fault { cause: clip(&path.replace_all(&cause, "$1.../"), LONGEST_CAUSE).to_owned(), ..fault }
    }

    fn exchange(&self, child: &mut Child, call: &Call<'_>) -> std::result::Result<Reply, Lost> {
        let id = format!("{}-{}", conversation(call), call.step);
        let (started, timeout) = (Instant::now(), self.settings.timeout);
        let request = request(&id, call).to_string() + "\n";
        let _ = child.requests.as_ref().map(|requests| requests.send(request.clone()));
        loop {
            let line = match child.lines.recv_timeout(timeout.saturating_sub(started.elapsed())) {
                Ok(Some(line)) if started.elapsed() <= timeout => line,
                Ok(None) => return Err(Lost::Overrun(too_large(), started.elapsed())),
                Ok(_) | Err(RecvTimeoutError::Timeout) => return Err(Lost::Overrun(too_slow(timeout), timeout)),
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Lost::Broken(FaultKind::Passing.because(child.cause_of_exit())));
                }
            };
            if let Some(error) = line.strip_prefix(CANNOT_START) {
                return Err(Lost::Broken(self.cannot_start(error)));
            }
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
                    self.secrets.scrub_beyond(line.trim_start_matches('\u{feff}'), &request),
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
        let mut place = self.children[call.worker].lock();
        // A handoff takes the program's memory too.
        place.take_if(|_| is_after_handoff(call) && call.request.earlier == 0);
        let mut child = place.take().map_or_else(|| self.start(), Ok).map_err(|fault| self.recordable(fault))?;
        let result = self.exchange(&mut child, call);
        *place = matches!(result, Ok(_) | Err(Lost::Declared(_))).then_some(child);
        match result {
            Ok(reply) => Ok(Progress::Replied(reply)),
            Err(Lost::Overrun(limit, took)) => Ok(overrun(limit, took)),
            Err(Lost::Broken(fault) | Lost::Declared(fault)) => Err(self.recordable(fault)),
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
