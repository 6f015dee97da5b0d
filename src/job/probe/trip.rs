//! Puts the planted alert to the product, and keeps all that was seen on the way.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::planted::Planted;
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::model::plan::Plan;
use crate::model::route::{AlertRoute, Route};
use crate::protocol::ask::{Ask, Request};
use crate::protocol::investigation::TurnAsk;
use crate::protocol::reply::{Checkpoint, Reply};
use crate::protocol::tools::Move;
use crate::subject::gateway::{RunStaging, Seen};
use crate::subject::product::watched::Watched;
use crate::subject::{Call, Fault, Progress, Subject, trial};

/// A client may try once without its login, to be asked for it. After this many, nobody waits for the deadline.
const MOST_WRONG_LOGINS: usize = 10;

#[derive(Default)]
pub(super) struct Trip {
    pub(super) is_staged: bool,
    pub(super) is_submitted: bool,
    /// None if the product was not asked, or was not waited for.
    pub(super) ending: Option<std::result::Result<Reply, Fault>>,
    pub(super) gateway: Option<AtGateway>,
}

#[derive(Default)]
pub(super) struct AtGateway {
    pub(super) url: String,
    pub(super) login: String,
    /// Why it does not listen.
    pub(super) deaf: Option<String>,
    /// The SIEM's, while the product searched.
    pub(super) failure: Option<Fault>,
    pub(super) wrong_logins: usize,
    pub(super) requests: usize,
    pub(super) searches: usize,
    pub(super) is_found: bool,
    /// Whether a search of our own finds the event. It is made only if the product's did not.
    pub(super) can_be_found: bool,
    /// The last request that was refused, or that the SIEM answered with an error, and why.
    pub(super) refusal: Option<(String, String)>,
    pub(super) actions: Vec<Move>,
}

impl Trip {
    pub(super) fn make(
        plan: &Plan,
        route: Route,
        subject: &dyn Subject,
        planted: &Planted,
        notify: &dyn Fn(&str),
        interrupted: &AtomicBool,
    ) -> Result<Self> {
        let (watched, is_heard) = (subject.watched(), AtomicBool::new(false));
        // A product that knows only the first login would search the wrong logs in a run, and fails on the last.
        let worker = watched.map_or(0, |watched| watched.gateway().lanes().min(plan.file.concurrency) - 1);
        let is_locked_out = |watched: &Watched| {
            !is_heard.load(Ordering::Relaxed) && watched.gateway().wrong_logins() >= MOST_WRONG_LOGINS
        };
        let is_stopping = || interrupted.load(Ordering::Relaxed) || watched.is_some_and(is_locked_out);
        let work = || Self::ask(subject, planted, worker, route.alerts != AlertRoute::Operator, &is_stopping);
        let tell_wait = || {
            let deadline = plan.subject.http().and_then(|http| http.waits()).map(|(_, deadline)| deadline.as_secs());
            deadline.inspect(|it| notify(&format!("Trying one alert, on {}. It may take up to {it} s.", planted.host)));
        };
        let trip = match watched {
            None => {
                tell_wait();
                work()
            }
            Some(watched) => {
                let gateway = watched.gateway();
                let mut at = AtGateway { login: gateway.login_of(worker).to_owned(), ..AtGateway::default() };
                // The product knows the handle, and must not learn what its logs are staged under.
                match watched.open(RunStaging { name: sha256_hex(&planted.event_id)[..16].to_owned() }) {
                    Ok(notice) => notify(&notice),
                    Err(error) => {
                        at.deaf = Some(error.cause().to_owned());
                        return Ok(Self { gateway: Some(at), ..Self::default() });
                    }
                }
                tell_wait();
                let trip = watched.during(worker, work, &mut |seen| {
                    is_heard.store(true, Ordering::Relaxed);
                    at.see(seen, &planted.event_id);
                    Ok(())
                })?;
                (at.url, at.wrong_logins, at.failure) =
                    (gateway.url(), gateway.wrong_logins(), watched.end_phase(worker));
                if trip.is_staged && !at.is_found && at.failure.is_none() {
                    match gateway.finds(worker, &planted.event_id) {
                        Ok(is_there) => at.can_be_found = is_there,
                        Err(fault) => at.failure = Some(fault),
                    }
                }
                Self { gateway: Some(at), ..trip }
            }
        };
        subject.dismiss(worker);
        if interrupted.load(Ordering::Relaxed) { Err(Error::failed("the probe was interrupted")) } else { Ok(trip) }
    }

    /// A product that only a person can reach gets its logs staged, and no question.
    fn ask(
        subject: &dyn Subject,
        planted: &Planted,
        worker: usize,
        can_be_called: bool,
        is_stopping: &dyn Fn() -> bool,
    ) -> Self {
        let turn = TurnAsk { briefings: std::slice::from_ref(&planted.briefing), history: &[], steps_left: 1 };
        let request = Request { ask: Ask::Turn(&turn), messages: std::slice::from_ref(&planted.question), earlier: 0 };
        let mut call =
            Call { request: &request, handle: &planted.handle, step: 0, worker, checkpoints: Vec::new(), is_stopping };
        let progress = match can_be_called {
            true => trial::advance(subject, &mut call, true),
            false => subject.advance(&call),
        };
        let ending = match progress {
            Ok(Progress::Replied(reply)) => Some(Ok(reply)),
            Ok(Progress::Reached(checkpoint, _)) => {
                call.checkpoints.push(checkpoint);
                None
            }
            Ok(Progress::Pending(_) | Progress::Parked) => None,
            Err(fault) => Some(Err(fault)),
        };
        Self {
            is_staged: call.checkpoints.iter().any(|it| matches!(it, Checkpoint::Staged { is_whole: true, .. })),
            is_submitted: call.checkpoints.iter().any(Checkpoint::is_charged),
            ending,
            gateway: None,
        }
    }
}

impl AtGateway {
    fn see(&mut self, seen: Seen, planted: &str) {
        self.requests += 1;
        match seen {
            Seen::Search { request, response, status, steps, shown, verdict } => {
                self.searches += steps as usize;
                self.is_found |= shown.iter().any(|id| id == planted);
                if status >= 400 {
                    self.refusal = Some((request, format!("HTTP {status}: {response}")));
                }
                _ = verdict.send(Ok(()));
            }
            Seen::Action { arguments, result } => {
                let action = Move::read("act", &arguments);
                let error = if let Move::Misuse(cause) = &action { Some(json!({"error": cause})) } else { None };
                _ = result.send(error.unwrap_or(json!({"done": true})));
                self.actions.push(action);
            }
            Seen::Refused { request, cause } => self.refusal = Some((request, cause)),
            Seen::Result { .. } | Seen::Failed(_) => {}
        }
    }
}
