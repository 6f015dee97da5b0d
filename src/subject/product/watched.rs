//! A product behind a gateway. Each phase is staged and its lane opened, and then the product is asked as any other is.

use std::collections::HashMap;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use chrono::{DateTime, Utc};
use parking_lot::Mutex;

use super::http::Service;
use super::offline::Offline;
use super::templates::sends;
use crate::base::error::{Error, Result};
use crate::protocol::reply::{Checkpoint, Reply, Sent, Wire};
use crate::protocol::settings::Settings;
use crate::protocol::staging::{PhaseLogs, Staged};
use crate::subject::gateway::{Gateway, Lane, RunStaging, Seen};
use crate::subject::handover::submission::Submission;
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

/// What a phase still waits for once the product has given its result.
struct Ending {
    /// A search that the product gave up on may yet show that the SIEM had failed.
    in_flight: Weak<()>,
    /// Many products act on their verdict just after they give it.
    quiet_from: Instant,
}

impl Ending {
    fn is_over(&self) -> bool {
        self.in_flight.strong_count() == 0 && Instant::now() >= self.quiet_from
    }
}

impl Watched {
    /// None unless the settings have a gateway.
    pub(in crate::subject) fn new(settings: &Settings, workers: usize) -> Result<Option<Self>> {
        let (secrets, folder) = (Secrets::default(), &settings.folder);
        let Some(gateway) = Gateway::of(settings, &secrets)?.map(Arc::new) else { return Ok(None) };
        let submit = settings.http().and_then(|http| http.submit.as_ref());
        if gateway.lanes().min(workers) > 1 && submit.is_some_and(|submit| !sends(submit, &["login"])) {
            return Err(Error::input(
                "attempts would run on several logins, and the product is not told which is whose",
            )
            .remedy("send {{ login }} in `submit`, or give the gateway one login"));
        }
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
        let open_lane = || self.lanes[worker].lock().open.as_ref().map(|it| (it.lane.clone(), it.callback.is_some()));
        std::thread::scope(|scope| {
            scope.spawn(move || drop(sender.send(work())));
            let mut done: Option<(T, Ending)> = None;
            loop {
                if done.is_none() {
                    let wait = open_lane().map_or(TICK, |(_, has_result)| LONGEST_RECEIPT * u32::from(has_result));
                    done = match ended.recv_timeout(wait) {
                        Err(RecvTimeoutError::Disconnected) => return Err(Error::failed("a call was given up")),
                        received => received.ok().map(|outcome| (outcome, self.ending(worker))),
                    };
                }
                // Read after the wait, within which the work may both open a lane and end.
                let open = open_lane();
                let is_over = done.as_ref().is_some_and(|(_, ending)| open.is_none() || ending.is_over());
                // To look at the lane acknowledges a callback, so that waits for the ledger if it can.
                let lane = open.filter(|(_, has_result)| !(*has_result && is_over)).map(|(lane, _)| lane);
                let seen = lane.as_ref().and_then(|lane| lane.next(if is_over { Duration::ZERO } else { TICK }));
                let Some((lane, seen)) = lane.zip(seen) else {
                    match done.take_if(|_| is_over) {
                        Some((outcome, _)) => return Ok(outcome),
                        None => continue,
                    }
                };
                let credited = match (self.sift(worker, &lane, seen), &mut done) {
                    (Some(action @ Seen::Action { .. }), Some((_, ending))) => {
                        ending.quiet_from = Instant::now() + self.gateway.quiet();
                        Some(action)
                    }
                    (seen, done) => seen.filter(|_| done.is_none()),
                };
                if let Some(Err(error)) = credited.map(&mut *serve) {
                    let fault = FaultKind::Passing.because(error.cause());
                    *self.lanes[worker].lock() = LaneUse { failure: Some(fault), ..LaneUse::default() };
                    return Err(error);
                }
            }
        })
    }

    fn ending(&self, worker: usize) -> Ending {
        let in_flight = self.lanes[worker].lock().open.as_ref().map(|open| open.lane.in_flight()).unwrap_or_default();
        Ending { in_flight, quiet_from: Instant::now() + self.gateway.quiet() }
    }

    /// Deals with what is no move of the attempt's. To drop a search or an action refuses it.
    fn sift(&self, worker: usize, lane: &Arc<Lane>, seen: Seen) -> Option<Seen> {
        let mut state = self.lanes[worker].lock();
        if let Seen::Failed(fault) = seen {
            (state.failure, state.open) = (Some(fault), None);
            return None;
        }
        let is_action = matches!(seen, Seen::Action { .. });
        let open =
            state.open.as_mut().filter(|it| Arc::ptr_eq(&it.lane, lane) && (it.callback.is_none() || is_action))?;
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::protocol::settings::file::SubjectFile;
    use crate::subject::gateway::tests::{ANN, Rig};

    #[test]
    fn an_outage_is_heard_however_soon_the_product_then_answers() {
        let rig = Rig::new();
        let settings = serde_json::from_value::<SubjectFile>(json!({"kind": "offline"})).unwrap().parse().unwrap();
        let watched = Watched {
            gateway: rig.gateway.clone(),
            product: Product::Offline(Offline::new(settings.offline().unwrap(), None).into()),
            has_callback: false,
            backgrounds: Mutex::default(),
            lanes: vec![Mutex::default()],
        };
        for round in 0..20 {
            let work = || {
                // The watcher is then waiting, and has seen no lane open.
                std::thread::sleep(TICK / 10);
                let (lane, call) = (rig.begin(0, "attempt-1").into(), String::new());
                watched.lanes[0].lock().open =
                    Some(OpenPhase { lane, call, is_trial: false, is_asked: true, callback: None });
                rig.send("POST /down", ANN, "");
            };
            watched.during(0, work, &mut |_| Ok(())).unwrap();
            assert!(watched.end_phase(0).is_some_and(|fault| fault.is_outage), "in round {round}");
        }
    }
}
