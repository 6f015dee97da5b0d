//! A product behind a gateway. Each phase is staged and its lane opened, and then the product is asked as any other is.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use chrono::{DateTime, Utc};
use parking_lot::Mutex;

use super::http::Service;
use super::offline::Offline;
use super::submission::Submission;
use crate::base::error::{Error, Result};
use crate::protocol::reply::{Checkpoint, Reply, Sent, Wire};
use crate::protocol::settings::Settings;
use crate::protocol::staging::{PhaseLogs, Staged};
use crate::subject::gateway::{Gateway, Lane, RunStaging, Seen};
use crate::subject::secrets::Secrets;
use crate::subject::{Attempted, Call, Fault, FaultKind, Progress, Subject};

/// How often a worker looks up from its lane, to see whether the call has ended.
const TICK: Duration = Duration::from_millis(10);
/// A callback is acknowledged once its result is on disk, or after this long, since the submit may be waiting for that.
const LONGEST_RECEIPT: Duration = Duration::from_millis(500);

pub(crate) struct Watched {
    gateway: Arc<Gateway>,
    product: Product,
    has_callback: bool,
    /// By name: how many of its events are loaded, and whether that is all.
    backgrounds: Mutex<HashMap<String, (usize, bool)>>,
    lanes: Vec<Mutex<LaneUse>>,
}

enum Product {
    Http(Box<Service>),
    Offline(Box<Offline>),
}

/// What has happened on a lane since the last phase ended.
#[derive(Default)]
struct LaneUse {
    open: Option<OpenPhase>,
    failure: Option<Fault>,
    /// Whether the product ran out of time, and so may still be searching.
    is_overdue: bool,
}

struct OpenPhase {
    lane: Arc<Lane>,
    call: String,
    /// Nothing that a product does for a trial alert is credited to an attempt.
    is_trial: bool,
    /// Nor is anything from before it was asked.
    is_asked: bool,
    callback: Option<(String, DateTime<Utc>)>,
}

impl Watched {
    /// None unless the settings have a gateway.
    pub(in crate::subject) fn new(settings: &Settings, workers: usize) -> Result<Option<Self>> {
        let (secrets, folder) = (Secrets::default(), &settings.folder);
        let Some(gateway) = Gateway::of(settings, &secrets)?.map(Arc::new) else { return Ok(None) };
        let product = match (settings.http(), settings.offline()) {
            (Some(http), _) => {
                Product::Http(Service::new(http, folder, workers, &secrets, Some(gateway.clone()))?.into())
            }
            (_, Some(offline)) => Product::Offline(Offline::new(offline, Some(gateway.clone())).into()),
            (None, None) => return Ok(None),
        };
        Ok(Some(Self {
            has_callback: settings.http().is_some_and(|http| http.callback.is_some()),
            backgrounds: Mutex::default(),
            lanes: (0..gateway.lanes()).map(|_| Mutex::default()).collect(),
            gateway,
            product,
        }))
    }

    pub(crate) fn gateway(&self) -> &Gateway {
        &self.gateway
    }

    /// Listens, and gives what the operator must then know.
    pub(crate) fn open(&self, run: RunStaging) -> Result<String> {
        self.gateway.open(run)
    }

    /// Does the work on a thread of its own, since a product may search before it answers a call. Meanwhile `serve` gets
    /// its searches, its actions and the gateway's refusals. If that fails, the lane is closed.
    pub(crate) fn during<T: Send>(
        &self,
        worker: usize,
        work: impl FnOnce() -> T + Send,
        serve: &mut dyn FnMut(Seen) -> Result<()>,
    ) -> Result<T> {
        let (sender, ended) = channel();
        std::thread::scope(|scope| {
            scope.spawn(move || drop(sender.send(work())));
            let mut done = None;
            loop {
                let state = self.lanes[worker].lock();
                let open = state.open.as_ref().map(|open| (open.lane.clone(), open.callback.is_some()));
                drop(state);
                if done.is_none() {
                    let wait = open.as_ref().map_or(TICK, |(_, has_result)| LONGEST_RECEIPT * u32::from(*has_result));
                    done = match ended.recv_timeout(wait) {
                        Err(RecvTimeoutError::Disconnected) => return Err(Error::failed("a call was given up")),
                        received => received.ok(),
                    };
                }
                // Once the call has ended, all that is left to look for is a failure that the product may have met.
                let lane = open.filter(|(_, has_result)| !(*has_result && done.is_some())).map(|(lane, _)| lane);
                let seen = lane.as_ref().and_then(|lane| lane.next(if done.is_some() { Duration::ZERO } else { TICK }));
                match (lane.zip(seen), done.take()) {
                    (None, Some(done)) => return Ok(done),
                    (seen, outcome) => {
                        done = outcome;
                        let credited = seen.and_then(|(lane, seen)| self.sift(worker, &lane, seen));
                        if let Some(Err(error)) = credited.filter(|_| done.is_none()).map(&mut *serve) {
                            let fault = FaultKind::Passing.because(error.cause());
                            *self.lanes[worker].lock() = LaneUse { failure: Some(fault), ..LaneUse::default() };
                            return Err(error);
                        }
                    }
                }
            }
        })
    }

    /// Deals with what is no move of the attempt's. To drop a search or an action refuses it.
    fn sift(&self, worker: usize, lane: &Arc<Lane>, seen: Seen) -> Option<Seen> {
        let mut state = self.lanes[worker].lock();
        if let Seen::Failed(fault) = seen {
            (state.failure, state.open) = (Some(fault), None);
            return None;
        }
        let open = state.open.as_mut().filter(|open| Arc::ptr_eq(&open.lane, lane) && open.callback.is_none())?;
        match seen {
            Seen::Result { body } if self.has_callback && open.is_asked => open.callback = Some((body, Utc::now())),
            Seen::Result { body } if !open.is_trial && open.is_asked => {
                let request = format!("POST /huntproof/results\n{body}");
                return Some(Seen::Refused { request, cause: "the plan has no `callback`".to_owned() });
            }
            seen if !open.is_trial && open.is_asked => return Some(seen),
            Seen::Search { verdict, steps, shown, .. } if open.is_trial || steps == 0 && shown.is_empty() => {
                _ = verdict.send(Ok(()))
            }
            Seen::Action { result, .. } if open.is_trial => _ = result.send(serde_json::json!({"done": true})),
            Seen::Search { .. }
            | Seen::Action { .. }
            | Seen::Refused { .. }
            | Seen::Result { .. }
            | Seen::Failed(_) => {}
        }
        None
    }

    /// How the SIEM or the gateway failed in this phase, if either did.
    pub(crate) fn failure(&self, worker: usize) -> Option<String> {
        self.lanes[worker].lock().failure.as_ref().map(|fault| fault.cause.clone())
    }

    /// Closes the lane, and gives that failure.
    pub(crate) fn end_phase(&self, worker: usize) -> Option<Fault> {
        let LaneUse { open, failure, is_overdue } = std::mem::take(&mut *self.lanes[worker].lock());
        open.filter(|_| is_overdue).inspect(|open| open.lane.give_up());
        failure
    }

    fn product(&self) -> &dyn Subject {
        match &self.product {
            Product::Http(service) => service.as_ref(),
            Product::Offline(offline) => offline.as_ref(),
        }
    }

    /// Whether the call has logs that its lane does not show yet. A resume and a trial call both leave it so.
    fn awaits_staging(&self, call: &Call<'_>) -> bool {
        let is_open = || self.lanes[call.worker].lock().open.as_ref().is_some_and(|open| open.call == call.id());
        Submission::has_alert(call.request) && !is_open()
    }

    /// Loads the next part of the background, or else opens the lane.
    fn stage(&self, call: &Call<'_>) -> Attempted {
        let staged = call.request.ask.briefing().and_then(|briefing| briefing.staged.clone());
        let is_trial = staged.is_none();
        let Staged { logs, days, .. } = staged.unwrap_or_else(trial_logs);
        if let Some((background, _)) = &logs.background {
            let mut backgrounds = self.backgrounds.lock();
            let (loaded, is_whole) = backgrounds.entry(background.name().to_owned()).or_default();
            if !*is_whole {
                (*loaded, *is_whole) = self.gateway.load_background(&logs, days, *loaded).map_err(unstaged)?;
                return Ok(Progress::Pending(Duration::ZERO));
            }
        }
        self.lanes[call.worker].lock().open = None;
        let lane = Arc::new(self.gateway.begin(call.worker, &logs, days, &call.id()).map_err(unstaged)?);
        let is_asked = call.checkpoints.iter().any(|it| it.is_charged() || *it == Checkpoint::Resent);
        self.lanes[call.worker].lock().open =
            Some(OpenPhase { lane, call: call.id(), is_trial, is_asked, callback: None });
        if let Product::Http(service) = &self.product
            && call.checkpoints.iter().any(Checkpoint::is_charged)
        {
            service.offer(call).map_err(unstaged).inspect_err(|_| self.lanes[call.worker].lock().open = None)?;
        }
        if !call.checkpoints.is_empty() {
            return Ok(Progress::Pending(Duration::ZERO));
        }
        let shown =
            logs.background.iter().flat_map(|(_, shown)| shown).map(|rows| rows.range.len() - rows.except.len());
        let events = shown.chain(logs.own.values().map(Vec::len)).sum();
        let checkpoint = Checkpoint::Staged { index: self.gateway.index().to_owned(), events, is_whole: true };
        Ok(Progress::Reached(checkpoint, Duration::ZERO))
    }

    /// Notes that the product is being asked, and gives its result if that has come by callback.
    fn called_back(&self, call: &Call<'_>) -> Option<Reply> {
        let mut state = self.lanes[call.worker].lock();
        let open = state.open.as_mut().filter(|open| open.call == call.id())?;
        open.is_asked = true;
        let ((body, came), submitted) = open.callback.as_ref().zip(Checkpoint::submitted_at(&call.checkpoints))?;
        Some(Reply::new(Wire::Http, body, (*came - submitted).to_std().ok()))
    }
}

fn trial_logs() -> Staged {
    let own = Submission::trial().logs;
    let fields = own.iter().map(|(table, events)| (table.clone(), events[0].keys().cloned().collect())).collect();
    Staged { logs: PhaseLogs { own, fields, ..PhaseLogs::default() }, ..Staged::default() }
}

fn unstaged(fault: Fault) -> Fault {
    Fault { cause: format!("the logs cannot be staged: {}", fault.cause), ..fault }
}

impl Subject for Watched {
    fn advance(&self, call: &Call<'_>) -> Attempted {
        if self.failure(call.worker).is_some() {
            return Ok(Progress::Parked);
        }
        if self.awaits_staging(call) {
            return self.stage(call);
        }
        let progress =
            self.called_back(call).map_or_else(|| self.product().advance(call), |it| Ok(Progress::Replied(it)));
        let mut state = self.lanes[call.worker].lock();
        state.is_overdue |= matches!(&progress, Ok(Progress::Replied(Reply { wire: Wire::Overrun, .. })));
        // An error of a product that could not search is no sign that it is down.
        if state.failure.is_some() && progress.is_err() { Ok(Progress::Parked) } else { progress }
    }

    fn compose(&self, call: &Call<'_>) -> std::result::Result<Option<(Sent, String)>, Fault> {
        self.product().compose(call)
    }

    fn watched(&self) -> Option<&Watched> {
        Some(self)
    }

    fn charges_for(&self, call: &Call<'_>) -> bool {
        !self.awaits_staging(call) && self.product().charges_for(call)
    }

    fn dismiss(&self, worker: usize) {
        self.end_phase(worker);
        self.gateway.clear(worker);
    }

    fn close(&self, is_finished: bool) {
        (0..self.lanes.len()).for_each(|worker| drop(self.end_phase(worker)));
        self.gateway.close(is_finished);
    }
}
