//! An agent that drives: we serve the tools over MCP, and each of its calls is the reply that a worker waits for.

mod pages;
mod queue;
mod tools;
mod transport;

use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};
use tokio::runtime::Runtime;
use tokio::sync::oneshot;
use url::Url;

use super::secrets::Secrets;
use super::{Attempted, Call, Fault, FaultKind, Progress, Subject, overrun, too_slow};
use crate::base::error::{Error, Result};
use crate::protocol::ask::{Message, Request, Role};
use crate::protocol::reply::{Reply, Wire};
use crate::protocol::settings::kind::{Listener, McpSettings};
use queue::{AgentCall, Blocks, TaskQueue};
use tools::Tools;

const SHORTEST_TOKEN: usize = 16;
/// How often a waiting worker checks whether the run is pausing.
const CHECK_EVERY: Duration = Duration::from_millis(100);
/// The server stays this long after the last call, so that each agent learns that the run has ended.
const CLOSING_WAIT: Duration = Duration::from_secs(1);

/// It fails if the agent is gone, or with no fault if the run is pausing.
type Awaited<T> = std::result::Result<T, Option<Fault>>;

pub(super) struct Agent {
    queue: Arc<TaskQueue>,
    /// Each worker's open task.
    conversations: Vec<Mutex<Option<AgentConversation>>>,
    runtime: Mutex<Option<Runtime>>,
    /// With the token that it asks for. None over stdio.
    listener: Option<(Listener, SecretString)>,
    secrets: Secrets,
    timeout: Duration,
}

/// One conversation. A handoff starts another, under another token.
struct AgentConversation {
    queue: Arc<TaskQueue>,
    token: String,
    calls: Receiver<AgentCall>,
    /// The agent's last call, which waits for its result.
    waiting: Option<oneshot::Sender<Blocks>>,
}

impl Drop for AgentConversation {
    fn drop(&mut self) {
        self.queue.withdraw(&self.token);
    }
}

impl Agent {
    pub(super) fn new(settings: &McpSettings, workers: usize) -> Result<Self> {
        let secrets = Secrets::default();
        let token = |listener: &Listener| {
            secrets.read(&listener.token_env, "api_key_env").map(|token| (listener.clone(), token))
        };
        let listener = settings.listener.as_ref().map(token).transpose()?;
        if listener.as_ref().is_some_and(|(_, token)| token.expose_secret().len() < SHORTEST_TOKEN) {
            return Err(Error::input(format!("the server's token has fewer than {SHORTEST_TOKEN} characters"))
                .remedy("make one with `openssl rand -hex 24`"));
        }
        let conversations = (0..workers).map(|_| Mutex::default()).collect();
        Ok(Self {
            queue: Arc::default(),
            conversations,
            runtime: Mutex::default(),
            listener,
            secrets,
            timeout: settings.timeout,
        })
    }

    /// Tries `attempt` until it gives something.
    fn await_agent<T>(&self, call: &Call<'_>, mut attempt: impl FnMut() -> Option<T>) -> Awaited<T> {
        let started = Instant::now();
        loop {
            let gone = match attempt() {
                Some(found) => return Ok(found),
                None if (call.is_stopping)() => return Err(None),
                None if self.queue.has_left() => "the agent closed the connection".to_owned(),
                None if self.queue.silence(started) > self.timeout => {
                    format!("no agent has called for {} s (`timeout_seconds`)", self.timeout.as_secs())
                }
                None => continue,
            };
            return Err(Some(FaultKind::Blocked("resume, and connect the agent").because(gone)));
        }
    }

    fn offer(&self, call: &Call<'_>) -> Awaited<AgentConversation> {
        let mut random = [0; 12];
        getrandom::fill(&mut random).map_err(|error| Some(FaultKind::Passing.because(error.to_string())))?;
        let token = format!("task-{}", hex::encode(random));
        let pages = Arc::from(pages::of(&token, call.request));
        let calls = self.await_agent(call, || self.queue.offer(&token, &pages, CHECK_EVERY))?;
        Ok(AgentConversation { queue: self.queue.clone(), token, calls, waiting: None })
    }

    fn converse(&self, place: &mut Option<AgentConversation>, call: &Call<'_>) -> Awaited<Progress> {
        let Request { messages, earlier, .. } = *call.request;
        let mut conversation = match place.take().filter(|_| earlier > 0) {
            Some(conversation) => conversation,
            None => self.offer(call)?,
        };
        if let Some(waiting) = conversation.waiting.take() {
            let _ = waiting.send(
                messages[earlier..].iter().filter(|each| each.role != Role::Assistant).map(Message::content).collect(),
            );
        }
        let started = Instant::now();
        let next = || {
            let is_late = || self.queue.since_reading(&conversation.token, started) > self.timeout;
            conversation.calls.recv_timeout(CHECK_EVERY).ok().map(Some).or_else(|| is_late().then_some(None))
        };
        if let Some(AgentCall { raw, respond }) = self.await_agent(call, next)? {
            conversation.waiting = Some(respond);
            *place = Some(conversation);
            return Ok(Progress::Replied(Reply::new(Wire::Mcp, self.secrets.scrub(&raw), Some(started.elapsed()))));
        }
        // Too slow, or dead? Only an agent that shows itself alive afterwards is charged with it.
        drop(conversation);
        let expired = Instant::now();
        self.await_agent(call, || {
            std::thread::sleep(CHECK_EVERY);
            self.queue.was_contacted_since(expired).then_some(())
        })?;
        Ok(overrun(too_slow(self.timeout), self.timeout))
    }
}

impl Subject for Agent {
    fn advance(&self, call: &Call<'_>) -> Attempted {
        self.converse(&mut self.conversations[call.worker].lock(), call)
            .or_else(|fault| fault.map_or(Ok(Progress::Pending(Duration::ZERO)), Err))
    }

    fn open(&self) -> Result<Option<String>> {
        let mut runtime = self.runtime.lock();
        let (runtime, tools) =
            (runtime.insert(transport::runtime().map_err(Error::failed)?), Tools(self.queue.clone()));
        let Some((Listener { address: asked, public_url, .. }, token)) = self.listener.clone() else {
            transport::serve_stdio(runtime, tools);
            return Ok(None);
        };
        let public_host = public_url.as_ref().and_then(|url| Some(Url::parse(url).ok()?.host_str()?.to_owned()));
        let address = transport::serve_http(runtime, tools, asked, public_host, token).map_err(|error| {
            Error::failed(format!("cannot listen on {asked}: {error}"))
                .remedy("end what is using it, or change `listen`")
        })?;
        let exposed =
            if address.ip().is_loopback() { "" } else { " It is plain HTTP, and other machines can reach it." };
        Ok(Some(format!("Serving MCP at http://{address}{} to an agent that has the token.{exposed}", transport::PATH)))
    }

    fn dismiss(&self, worker: usize) {
        *self.conversations[worker].lock() = None;
    }

    fn close(&self, is_finished: bool) {
        let Some(runtime) = self.runtime.lock().take() else { return };
        self.queue.end(if is_finished { "finished" } else { "paused" });
        (0..self.conversations.len()).for_each(|worker| self.dismiss(worker));
        let ended = Instant::now();
        while !self.queue.has_left() && self.queue.silence(ended) < CLOSING_WAIT && ended.elapsed() < 5 * CLOSING_WAIT {
            std::thread::sleep(CHECK_EVERY);
        }
        // A read of standard input cannot be cancelled, so it is not waited for.
        runtime.shutdown_background();
    }
}
