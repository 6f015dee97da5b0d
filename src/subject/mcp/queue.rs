//! Where workers and the agent meet. A task is reached only by its own random token, so none can see another.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use tokio::sync::oneshot;

/// The blocks of text that a tool call gets back.
pub(super) type Blocks = Vec<String>;

/// One call of the agent's on a task. To drop it tells the agent that the task is over.
pub(super) struct AgentCall {
    pub(super) raw: String,
    pub(super) respond: oneshot::Sender<Blocks>,
}

#[derive(Default)]
pub(super) struct TaskQueue {
    state: Mutex<State>,
    has_seeker: Condvar,
}

#[derive(Default)]
struct State {
    /// Calls to `next_task` that are waiting for one.
    seekers: VecDeque<oneshot::Sender<Blocks>>,
    tasks: HashMap<String, OpenTask>,
    last_contact: Option<Instant>,
    has_left: bool,
    /// `finished` or `paused`, once no more tasks will come.
    ending: Option<&'static str>,
}

struct OpenTask {
    calls: mpsc::Sender<AgentCall>,
    pages: Arc<[Blocks]>,
    /// The furthest page that the agent has had, and when it got it.
    reached: (usize, Instant),
}

impl TaskQueue {
    /// The agent asks for a task. The channel closes empty once the run has ended.
    pub(super) fn seek(&self) -> oneshot::Receiver<Blocks> {
        let (sender, receiver) = oneshot::channel();
        let mut state = self.state.lock();
        state.last_contact = Some(Instant::now());
        state.seekers.retain(|seeker| !seeker.is_closed());
        if state.ending.is_none() {
            state.seekers.push_back(sender);
            self.has_seeker.notify_one();
        }
        receiver
    }

    /// The agent calls a tool on a task. None if no such task is open.
    pub(super) fn pass_on(&self, token: &str, raw: String) -> Option<oneshot::Receiver<Blocks>> {
        let (respond, receiver) = oneshot::channel();
        let mut state = self.state.lock();
        state.last_contact = Some(Instant::now());
        state.tasks.get(token)?.calls.send(AgentCall { raw, respond }).ok().map(|()| receiver)
    }

    /// A page of an open task, counted from 1.
    pub(super) fn page(&self, token: &str, number: usize) -> Option<Blocks> {
        let mut state = self.state.lock();
        state.last_contact = Some(Instant::now());
        let task = state.tasks.get_mut(token)?;
        let page = task.pages.get(number.checked_sub(1)?)?.clone();
        if number > task.reached.0 {
            task.reached = (number, Instant::now());
        }
        Some(page)
    }

    /// How long ago the agent got a new page, counted from `since` at the earliest. Our pages must not use up its time.
    pub(super) fn since_reading(&self, token: &str, since: Instant) -> Duration {
        self.state.lock().tasks.get(token).map_or(since, |task| task.reached.1.max(since)).elapsed()
    }

    /// Gives the task to an agent that asks within this time, and gives the channel of its calls.
    pub(super) fn offer(
        &self,
        token: &str,
        pages: &Arc<[Blocks]>,
        patience: Duration,
    ) -> Option<mpsc::Receiver<AgentCall>> {
        let mut state = self.state.lock();
        self.has_seeker.wait_while_for(&mut state, |state| state.seekers.is_empty(), patience);
        std::iter::from_fn(|| state.seekers.pop_front()).find_map(|seeker| seeker.send(pages[0].clone()).ok())?;
        let (sender, calls) = mpsc::channel();
        state
            .tasks
            .insert(token.to_owned(), OpenTask { calls: sender, pages: pages.clone(), reached: (1, Instant::now()) });
        Some(calls)
    }

    pub(super) fn withdraw(&self, token: &str) {
        self.state.lock().tasks.remove(token);
    }

    /// How long the agent has made no call, counted from `since` at the earliest.
    pub(super) fn silence(&self, since: Instant) -> Duration {
        self.state.lock().last_contact.map_or(since, |contact| contact.max(since)).elapsed()
    }

    pub(super) fn was_contacted_since(&self, moment: Instant) -> bool {
        self.state.lock().last_contact.is_some_and(|contact| contact > moment)
    }

    pub(super) fn leave(&self) {
        self.state.lock().has_left = true;
    }

    pub(super) fn has_left(&self) -> bool {
        self.state.lock().has_left
    }

    pub(super) fn end(&self, ending: &'static str) {
        let mut state = self.state.lock();
        state.ending = Some(ending);
        state.seekers.clear();
    }

    pub(super) fn ending(&self) -> Option<&'static str> {
        self.state.lock().ending
    }
}
