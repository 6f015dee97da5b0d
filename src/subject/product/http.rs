//! A product behind its own HTTP API: stage the logs, submit the alert, and poll for the result.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use chrono::{DateTime, Utc};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::stage::{Load, Siem};
use super::templates::{self, About, CallTemplates, OF_PHASE, Values};
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::base::json::{compact_json, plain_text};
use crate::protocol::investigation::Alert;
use crate::protocol::query_log::QueryLogPage;
use crate::protocol::reply::{Checkpoint, Reply, Sent, Wire};
use crate::protocol::settings::kind::HttpSettings;
use crate::protocol::settings::product::{Method, Poll, Submit};
use crate::protocol::wire::product::State;
use crate::subject::gateway::Gateway;
use crate::subject::handover::fresh;
use crate::subject::handover::submission::Submission;
use crate::subject::secrets::Secrets;
use crate::subject::web::{Client, Delivery, Outgoing, Response};
use crate::subject::{Attempted, Call, Fault, FaultKind, Progress, Subject, overrun};

const ALERTS_INDEX: &str = "alerts index";

pub(crate) struct Service {
    client: Client,
    secrets: Secrets,
    siem: Option<Siem>,
    /// It stages the logs of a watched product, in the place of `siem`.
    gateway: Option<Arc<Gateway>>,
    submit: Option<CallTemplates>,
    follow_up: Option<CallTemplates>,
    poll: Option<CallTemplates>,
    settings: HttpSettings,
    /// The calls whose work this process saw unfinished. Any other ended while nobody watched, so its time is unknown.
    watched: Mutex<HashSet<String>>,
    /// By call, from its first batch until it is submitted, since making one rewrites every event.
    staged: Mutex<HashMap<String, Load>>,
    /// By worker, the handles under which its attempt, and any trial call during it, have staged logs.
    in_siem: Vec<Mutex<HashSet<String>>>,
}

/// The step that a call's checkpoints lead to.
enum Next<'a> {
    Shift,
    Stage(&'a Siem, usize),
    Submit,
    Poll(&'a Poll, &'a CallTemplates, &'a str, DateTime<Utc>),
    /// The result of what was submitted then comes to the gateway.
    Callback(DateTime<Utc>),
}

impl Service {
    pub(in crate::subject) fn new(
        settings: &HttpSettings,
        folder: &Path,
        workers: usize,
        secrets: &Secrets,
        gateway: Option<Arc<Gateway>>,
    ) -> Result<Self> {
        let HttpSettings { access, timeout, submit, follow_up, poll, stage, .. } = settings;
        let poll = poll.as_ref().map(|poll| CallTemplates::new(&poll.url, poll.body.as_deref()));
        let parsed = |call: &Option<Submit>| {
            call.as_ref().map(|call| CallTemplates::new(&call.url, Some(&call.body))).transpose().map_err(Error::input)
        };
        let stage = stage.as_ref().filter(|_| gateway.is_none());
        Ok(Self {
            client: Client::new(access, *timeout, folder, workers, secrets)?,
            secrets: secrets.clone(),
            siem: stage.map(|stage| Siem::new(stage, *timeout, folder, workers, secrets)).transpose()?,
            gateway,
            submit: parsed(submit)?,
            follow_up: parsed(follow_up)?,
            poll: poll.transpose().map_err(Error::input)?,
            settings: settings.clone(),
            watched: Mutex::default(),
            staged: Mutex::default(),
            in_siem: (0..workers).map(|_| Mutex::default()).collect(),
        })
    }

    fn next<'a>(&'a self, call: &'a Call<'_>) -> Next<'a> {
        let siem = self.siem.as_ref().filter(|_| Submission::has_alert(call.request));
        let poll = self.settings.poll.as_ref().zip(self.poll.as_ref());
        let stage_from = |loaded: usize| siem.map_or(Next::Submit, |siem| Next::Stage(siem, loaded));
        match call.checkpoints.last() {
            None if self.refreshes(call) => Next::Shift,
            None | Some(Checkpoint::Shift { .. }) => stage_from(0),
            Some(Checkpoint::Staged { events, is_whole: false, .. }) => stage_from(*events),
            Some(Checkpoint::Staged { is_whole: true, .. } | Checkpoint::Resent | Checkpoint::Handout { .. }) => {
                Next::Submit
            }
            Some(Checkpoint::Submitted { id, at, .. }) => {
                poll.map_or(Next::Callback(*at), |(poll, templates)| Next::Poll(poll, templates, id, *at))
            }
        }
    }

    /// A watched product's dates are moved once a run, and its names stay.
    fn refreshes(&self, call: &Call<'_>) -> bool {
        self.settings.fresh_logs && self.gateway.is_none() && Submission::has_alert(call.request)
    }

    /// The call that hands this request over, or None for the alerts index. After a handoff the incident is a new one.
    fn handover(&self, call: &Call<'_>) -> Option<(&Submit, &CallTemplates)> {
        let goes_on = call.request.ask.briefing().is_some_and(|it| it.phase > 1 && it.notes.is_none());
        let follow_up = self.settings.follow_up.as_ref().zip(self.follow_up.as_ref()).filter(|_| goes_on);
        follow_up.or(self.settings.submit.as_ref().zip(self.submit.as_ref()))
    }

    fn values(&self, call: &Call<'_>, submission: &Submission, is_used: impl Fn(&str) -> bool) -> Values {
        let (gateway, place) = (self.gateway.as_ref(), self.siem.as_ref().map(|siem| siem.place(call.handle)));
        let about = About {
            attempt: &call.id(),
            incident: call.handle,
            ask: call.request.ask.name(),
            index: gateway.map(|gateway| gateway.index()).or(place.as_deref()),
            login: gateway.map(|gateway| gateway.login_of(call.worker)),
            briefing: call.request.ask.briefing(),
        };
        templates::of_submit(is_used, submission, &about)
    }

    /// The documents for the alerts index. Each says what the phase brings, and after a handoff that is all there is.
    fn raised(&self, call: &Call<'_>) -> Vec<Alert> {
        let mut submission = Submission::of(call.request);
        let about = json!(self.values(call, &submission, |name| name == "attempt" || OF_PHASE.contains(&name)));
        if submission.alerts.is_empty() {
            submission.alerts.push(Alert::from_iter([("title".to_owned(), "Handoff".into())]));
        }
        submission.alerts.iter_mut().for_each(|alert| drop(alert.insert("huntproof".to_owned(), about.clone())));
        submission.alerts
    }

    /// Puts the call's alerts into the index, if that is how the product gets them. To do so again does no harm.
    pub(super) fn offer(&self, call: &Call<'_>) -> std::result::Result<(), Fault> {
        let gateway = self.gateway.as_ref().filter(|_| self.handover(call).is_none());
        gateway.map_or(Ok(()), |gateway| gateway.offer(call.worker, &self.raised(call), &call.id()))
    }

    fn send(
        &self,
        method: Method,
        templates: &CallTemplates,
        values: &Values,
        headers: &[(&str, &str)],
    ) -> std::result::Result<(Delivery, String), Fault> {
        let (url, body) = templates.render(values).map_err(unfit)?;
        Ok((self.client.send(&Outgoing { method, url: &url, headers, body: &body })?, body))
    }

    fn take_submission(&self, call: &Call<'_>) -> Submission {
        let kept = self.staged.lock().remove(&call.id());
        kept.map_or_else(|| submission(call), |load| load.submission)
    }

    fn stage(&self, call: &Call<'_>, siem: &Siem, loaded: usize) -> Attempted {
        let kept = self.staged.lock().remove(&call.id());
        let load = kept.unwrap_or_else(|| siem.prepare(submission(call)));
        let progress = siem.load(&load, call.handle, loaded)?;
        self.staged.lock().insert(call.id(), load);
        Ok(progress)
    }

    fn submit(&self, call: &Call<'_>) -> Attempted {
        let (key, at) = (call.id(), Utc::now());
        let Some((Submit { method, id, .. }, templates)) = self.handover(call) else {
            self.offer(call)?;
            return Ok(self.taken(call, key, at, &compact_json(&self.raised(call)), String::new()));
        };
        let values = self.values(call, &self.take_submission(call), |name| templates.uses(name));
        // A request whose reply was lost is sent again, and by this key a server can tell.
        let (response, sent) =
            match self.send(method.unwrap_or(Method::Post), templates, &values, &[("idempotency-key", &key)])? {
                (Delivery::Overrun(limit, took), _) => return Ok(overrun(limit, took)),
                (Delivery::Answered(response), sent) => (response, sent),
            };
        if self.settings.waits().is_none() {
            response.holding("result", |body| self.is_result(body).then_some(()))?;
            let took = response.took;
            return Ok(replied(response, call, Some(took)));
        }
        let Some(pointer) = id else {
            response.holding("acknowledgement", |body| body["error"].is_null().then_some(()))?;
            return Ok(self.taken(call, key, at, &sent, response.body));
        };
        let is_id = |id: &&Value| id.is_number() || id.as_str().is_some_and(|id| !id.is_empty());
        let found =
            response.holding(&format!("id at `{pointer}`"), |body| body.pointer(pointer).filter(is_id).map(plain_text));
        let id = found.map_err(|fault| match response.succeeded() && is_no_error(&response.json()) {
            // The work was taken, so each retry could be paid for.
            true => Fault { kind: FaultKind::Blocked("if `submit.id` is wrong, mend it and resume"), ..fault },
            false => fault,
        })?;
        Ok(self.taken(call, id, at, &sent, response.body))
    }

    fn taken(&self, call: &Call<'_>, id: String, at: DateTime<Utc>, sent: &str, raw: String) -> Progress {
        self.watched.lock().insert(call.id());
        let (every, deadline) = self.settings.waits().unwrap_or_default();
        Progress::Reached(Checkpoint::Submitted { id, at, sent: sha256_hex(sent), raw }, every.min(deadline))
    }

    fn await_callback(&self, since: DateTime<Utc>) -> Progress {
        let (every, deadline) = self.settings.waits().unwrap_or_default();
        match (Utc::now() - since).to_std().unwrap_or_default() {
            elapsed if elapsed < deadline => Progress::Pending(every),
            elapsed => overrun(format!("no result within {} s (`deadline_seconds`)", deadline.as_secs_f64()), elapsed),
        }
    }

    /// JSON with no verdict is an empty answer, unless it is an error inside a success.
    fn is_result(&self, body: &Value) -> bool {
        self.settings.result.has_answer(body) || is_no_error(body)
    }

    fn poll(
        &self,
        call: &Call<'_>,
        poll: &Poll,
        templates: &CallTemplates,
        id: &str,
        since: DateTime<Utc>,
    ) -> Attempted {
        let (values, deadline) = (templates::of_poll(&call.id(), id), Duration::from_secs_f64(poll.deadline_seconds));
        let elapsed = || (Utc::now() - since).to_std().unwrap_or_default();
        let method = poll.method.unwrap_or(if poll.body.is_some() { Method::Post } else { Method::Get });
        let polled = self.send(method, templates, &values, &[]).and_then(|(delivery, _)| {
            let response = delivery.whole()?;
            Ok((response.holding(&format!("state at `{}`", poll.state), |body| poll.state_in(body))?, response))
        });
        match polled {
            Ok((State::Working, _)) if elapsed() >= deadline => {
                Ok(overrun(format!("no result within {} s (`deadline_seconds`)", poll.deadline_seconds), elapsed()))
            }
            Ok((State::Working, _)) => {
                self.watched.lock().insert(call.id());
                Ok(Progress::Pending(
                    Duration::from_secs_f64(poll.every_seconds).min(deadline.saturating_sub(elapsed())),
                ))
            }
            Ok((State::Done | State::Failed(_), response)) => {
                Ok(replied(response, call, self.watched.lock().remove(&call.id()).then(elapsed)))
            }
            // The work is paid for, so until its deadline no fault gives it up. New work is often not found at first.
            Err(fault) if elapsed() < deadline => {
                let kind = fault.kind.if_rejected(FaultKind::Passing);
                Err(Fault { cause: format!("a poll failed: {}", fault.cause), kind, is_outage: true })
            }
            Err(fault) => Err(fault),
        }
    }
}

fn unfit(cause: String) -> Fault {
    FaultKind::Blocked("mend the template, and start a new run").because(format!("a template fails: {cause}"))
}

fn is_no_error(body: &Value) -> bool {
    !body.is_null() && body["error"].is_null()
}

fn shift(call: &Call<'_>) -> Option<i64> {
    call.checkpoints
        .iter()
        .find_map(|checkpoint| if let Checkpoint::Shift { days } = checkpoint { Some(*days) } else { None })
}

fn submission(call: &Call<'_>) -> Submission {
    shifted(call, shift(call))
}

fn shifted(call: &Call<'_>, days: Option<i64>) -> Submission {
    let mut submission = Submission::of(call.request);
    days.into_iter().for_each(|days| fresh::refresh(&mut submission, days, &fresh::suffix(call.handle)));
    submission
}

fn replied(response: Response, call: &Call<'_>, took: Option<Duration>) -> Progress {
    let (millis, suffix) = (took.map(|took| took.as_millis() as u64), shift(call).map(|_| fresh::suffix(call.handle)));
    Progress::Replied(Reply { millis, suffix, ..response.into_reply(Wire::Http) })
}

impl Subject for Service {
    fn advance(&self, call: &Call<'_>) -> Attempted {
        if Submission::has_alert(call.request) {
            self.in_siem[call.worker].lock().insert(call.handle.to_owned());
        }
        match self.next(call) {
            Next::Shift => Ok(Progress::Reached(
                Checkpoint::Shift { days: fresh::days_to_present(&submission(call)) },
                Duration::ZERO,
            )),
            Next::Stage(siem, loaded) => self.stage(call, siem, loaded),
            Next::Submit => self.submit(call),
            Next::Poll(poll, templates, id, since) => self.poll(call, poll, templates, id, since),
            Next::Callback(since) => Ok(self.await_callback(since)),
        }
    }

    fn compose(&self, call: &Call<'_>) -> std::result::Result<Option<(Sent, String)>, Fault> {
        let Some((Submit { method, .. }, templates)) = self.handover(call) else {
            return Ok(Some((Sent { to: ALERTS_INDEX.to_owned(), days: None }, compact_json(&self.raised(call)))));
        };
        let days = self.refreshes(call).then(|| fresh::days_to_present(&Submission::of(call.request)));
        let values = self.values(call, &shifted(call, days), |name| templates.uses(name));
        let (url, body) = templates.render(&values).map_err(unfit)?;
        let to = format!("{} {}{}", method.unwrap_or(Method::Post), url.origin().ascii_serialization(), url.path());
        Ok(Some((Sent { to: self.secrets.scrub_error(&to), days }, self.secrets.scrub(&body))))
    }

    fn charges_for(&self, call: &Call<'_>) -> bool {
        matches!(self.next(call), Next::Submit)
    }

    fn open(&self) -> Result<Option<String>> {
        Ok(self.siem.as_ref().and_then(|siem| siem.query_log.as_ref()).map(|log| log.notice()))
    }

    fn query_log(&self, since: DateTime<Utc>, is_stopping: &dyn Fn() -> bool) -> Vec<QueryLogPage> {
        self.siem.iter().flat_map(|siem| &siem.query_log).flat_map(|log| log.read(since, is_stopping)).collect()
    }

    /// The attempt's reply is on disk by now.
    fn dismiss(&self, worker: usize) {
        let handles = std::mem::take(&mut *self.in_siem[worker].lock());
        self.siem.iter().for_each(|siem| handles.iter().for_each(|handle| siem.clear(handle)));
    }

    /// After a pause, the product may still be reading an open attempt's logs.
    fn close(&self, is_finished: bool) {
        (0..self.in_siem.len()).filter(|_| is_finished).for_each(|worker| self.dismiss(worker));
    }
}
