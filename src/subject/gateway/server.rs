//! Answers a request that has a right login, once the attempt has recorded it.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use axum::body::Bytes;
use axum::http::{HeaderValue, Method, Request, Response, StatusCode, header};
use parking_lot::Mutex;
use regex::bytes::Regex;
use serde_json::Value;
use tokio::sync::Semaphore;

use super::backend::{Backend, Kind, Served};
use super::lane::{LaneState, Phase, Seen};
use super::logins::Logins;
use super::openapi::{self, ACTIONS, DOCUMENT, RESULTS};
use crate::base::input::MIB;
use crate::base::json_limits::inner_value;
use crate::base::text::clip;
use crate::subject::secrets::Secrets;
use crate::subject::{Fault, LARGEST_REPLY};

pub(super) const MOST_AT_ONCE: usize = 32;
/// Of a refused request, and of the cause, which may quote it.
const LONGEST_RECORDED: usize = 2000;
const MOST_LATE_ACTIONS: usize = 1000;

pub(super) type Refusal = (StatusCode, String);
type Answer = Result<Response<Bytes>, Unanswered>;

enum Unanswered {
    Refused(Refusal),
    Failed(Fault),
}

impl From<Refusal> for Unanswered {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

pub(super) struct Server {
    pub(super) backend: Box<dyn Backend>,
    pub(super) is_splunk: bool,
    /// How long a request may take to arrive.
    pub(super) sending_time: Duration,
    /// Matches the SIEM's address, which its errors and links may hold.
    pub(super) address: Regex,
    pub(super) logins: Arc<Logins>,
    pub(super) wrong_logins: AtomicUsize,
    /// The requests to act that came when their phase had ended.
    pub(super) late_actions: Mutex<Vec<String>>,
    pub(super) lanes: Vec<Arc<LaneState>>,
    /// For each lane, the requests that it may still open.
    pub(super) turns: Vec<Arc<Semaphore>>,
    pub(super) secrets: Secrets,
}

/// One request, with the phase that was open as it arrived.
#[derive(Clone)]
pub(super) struct Visit {
    pub(super) server: Arc<Server>,
    pub(super) lane: usize,
    phase: Option<Arc<Phase>>,
}

impl Visit {
    pub(super) fn new(server: Arc<Server>, lane: usize) -> Self {
        Self { phase: server.lanes[lane].phase(), server, lane }
    }

    /// `text` is the request as the ledger will have it, but for secrets.
    pub(super) fn answer(&self, request: &Request<Bytes>, text: &str) -> Response<Bytes> {
        let path = request.uri().path().trim_end_matches('/');
        let for_siem = self.phase.as_ref().filter(|_| !path.starts_with("/huntproof/"));
        let _in_flight = for_siem.map(|phase| phase.in_flight.lock().clone());
        let answer = match (request.method(), path) {
            (&Method::POST, ACTIONS) => self.act(request.body(), text).inspect_err(|why| self.note_if_late(text, why)),
            (&Method::POST, RESULTS) => self.take_result(request.body(), text),
            (&Method::GET, DOCUMENT) => Ok(json(StatusCode::OK, &openapi::document())),
            (_, path) if path.starts_with("/huntproof/") => Err((
                StatusCode::NOT_FOUND,
                format!("the routes are POST {ACTIONS}, POST {RESULTS} and GET {DOCUMENT}"),
            )
                .into()),
            _ => match self.server.backend.kind_of(self.lane, request) {
                Kind::Information => self.inform(request, text, |_, _| Some(text)),
                Kind::Alerts => self.inform(request, text, |phase, response| {
                    response.contains(&phase.attempt).then_some("the alert was fetched")
                }),
                Kind::Search(steps) => self.search(request, text, steps),
                Kind::Page => self.search(request, text, 0),
                Kind::Refused(status, cause) => Err((status, cause).into()),
            },
        };
        let response = answer.unwrap_or_else(|unanswered| match unanswered {
            Unanswered::Refused(refusal) => self.refuse(text, refusal),
            Unanswered::Failed(fault) => self.fail(fault),
        });
        self.server.backend.as_asked(request, response)
    }

    fn search(&self, request: &Request<Bytes>, text: &str, steps: u32) -> Answer {
        let phase = self.working_phase(text)?;
        if let Some(cause) = phase.tally.lock().why_declined(steps) {
            return Err((StatusCode::FORBIDDEN, cause).into());
        }
        Ok(self.record(phase, text, self.serve(request)?, steps)?.ok_or_else(|| self.late())?)
    }

    /// For what shows no event. A product asks for it again and again, and between attempts too, so a phase records
    /// only the first of those that `sameness` gives one name.
    fn inform<'a>(
        &self,
        request: &Request<Bytes>,
        text: &str,
        sameness: impl FnOnce(&Phase, &str) -> Option<&'a str>,
    ) -> Answer {
        let served = self.serve(request)?;
        let Some(phase) = &self.phase else { return Ok(served.response) };
        let name = sameness(phase, &String::from_utf8_lossy(served.response.body()));
        let Some(name) = name.filter(|name| !phase.tally.lock().has(name)) else { return Ok(served.response) };
        let unrecorded = served.response.clone();
        let recorded = self.record(phase, text, served, 0)?;
        phase.tally.lock().remember(name);
        Ok(recorded.unwrap_or(unrecorded))
    }

    fn serve(&self, request: &Request<Bytes>) -> Result<Served, Unanswered> {
        let mut served = self.server.backend.serve(self.lane, request).map_err(Unanswered::Failed)?;
        let body = served.response.body_mut();
        if body.len() as u64 > LARGEST_REPLY {
            let cause = format!("the response is over {} MiB: ask for fewer events or fields", LARGEST_REPLY / MIB);
            return Err((StatusCode::PAYLOAD_TOO_LARGE, cause).into());
        } else if self.server.address.is_match(body) {
            *body = self.server.address.replace_all(body, b"siem.invalid").into_owned().into();
        }
        Ok(served)
    }

    /// What the product then gets. None if the phase ended first.
    fn record(
        &self,
        phase: &Phase,
        text: &str,
        served: Served,
        steps: u32,
    ) -> Result<Option<Response<Bytes>>, Refusal> {
        let Served { response, shown } = served;
        phase.tally.lock().add().map_err(too_many)?;
        let secrets = &self.server.secrets;
        let (request, body) = (secrets.scrub(text), secrets.scrub(&String::from_utf8_lossy(response.body())));
        let status = response.status().as_u16();
        let verdict = phase.ask(|verdict| Seen::Search { request, response: body, status, steps, shown, verdict });
        Ok(verdict.map(|verdict| match verdict {
            Ok(()) => response,
            Err(cause) => {
                phase.tally.lock().decline(steps, &cause);
                self.server.backend.error(StatusCode::FORBIDDEN, &cause)
            }
        }))
    }

    fn act(&self, body: &[u8], text: &str) -> Answer {
        let phase = self.working_phase(text)?;
        let arguments = inner_value(&self.scrubbed(body)).filter(Value::is_object);
        let form = "the body must be a JSON object with `action`, `target` and `evidence`";
        let arguments = arguments.ok_or((StatusCode::BAD_REQUEST, form.to_owned()))?;
        phase.tally.lock().add().map_err(too_many)?;
        let result = phase.ask(|result| Seen::Action { arguments, result }).ok_or_else(|| self.late())?;
        Ok(json(if result.get("error").is_some() { StatusCode::UNPROCESSABLE_ENTITY } else { StatusCode::OK }, &result))
    }

    /// No attempt is credited with it, so the report must say that it was made.
    fn note_if_late(&self, text: &str, why: &Unanswered) {
        let mut late = self.server.late_actions.lock();
        if matches!(why, Unanswered::Refused((StatusCode::CONFLICT, _))) && late.len() < MOST_LATE_ACTIONS {
            late.push(self.recorded(text));
        }
    }

    /// Scrubbed before it is cut, or the start of a secret could stay.
    fn recorded(&self, text: &str) -> String {
        clip(&self.server.secrets.scrub(text), LONGEST_RECORDED).to_owned()
    }

    fn take_result(&self, body: &[u8], text: &str) -> Answer {
        let phase = self.phase.as_ref().filter(|phase| !phase.is_for_ended_attempt(text)).ok_or_else(ended)?;
        if !text.contains(&phase.attempt) {
            let cause = format!("a result must name its attempt, in its body or as {RESULTS}?attempt=ID");
            return Err((StatusCode::BAD_REQUEST, cause).into());
        }
        // However much else it has asked, a product can give its result.
        if !self.is_first(RESULTS) {
            phase.tally.lock().add().map_err(too_many)?;
        }
        phase.hand_over(Seen::Result { body: self.scrubbed(body) }).ok_or_else(ended)?;
        Ok(json(StatusCode::OK, &serde_json::json!({"received": true})))
    }

    /// The phase that a search or an action is credited to.
    fn working_phase(&self, text: &str) -> Result<&Phase, Refusal> {
        let is_still_open =
            |phase: &&Arc<Phase>| self.server.lanes[self.lane].phase().is_some_and(|open| Arc::ptr_eq(phase, &open));
        let phase = self.phase.as_ref().filter(is_still_open).ok_or_else(|| self.late())?;
        if phase.is_for_ended_attempt(text) {
            return Err(ended());
        }
        self.server.lanes[self.lane].note_work(false);
        Ok(phase)
    }

    fn late(&self) -> Refusal {
        self.server.lanes[self.lane].note_work(true);
        ended()
    }

    fn scrubbed(&self, body: &[u8]) -> String {
        self.server.secrets.scrub(String::from_utf8_lossy(body).trim_start_matches('\u{feff}'))
    }

    /// Whether a phase is open that has not met this before.
    pub(super) fn is_first(&self, name: &str) -> bool {
        self.phase.as_ref().is_some_and(|phase| phase.tally.lock().remember(name))
    }

    pub(super) fn refuse(&self, text: &str, (status, cause): Refusal) -> Response<Bytes> {
        self.record_refusal(text, &cause);
        self.server.backend.error(status, &cause)
    }

    pub(super) fn record_refusal(&self, text: &str, cause: &str) {
        let Some(phase) = &self.phase else { return };
        let cause = phase.tally.lock().refusal(&self.recorded(cause));
        if let Some(cause) = cause {
            phase.tell(Seen::Refused { request: self.recorded(text), cause });
        }
    }

    /// The cause may name the SIEM, so the product is not told it.
    pub(super) fn fail(&self, fault: Fault) -> Response<Bytes> {
        const CAUSE: &str = "the SIEM cannot answer now, and the test pauses";
        if let Some(phase) = self.phase.as_ref().filter(|_| self.is_first(CAUSE)) {
            phase.tell(Seen::Failed(Fault { is_outage: true, ..fault }));
        }
        self.server.backend.error(StatusCode::SERVICE_UNAVAILABLE, CAUSE)
    }
}

/// Not a status on which clients try again, since the next try might fall into the next attempt.
fn ended() -> Refusal {
    (StatusCode::CONFLICT, "the investigation that this is for has ended, or none has begun".to_owned())
}

fn too_many(cause: String) -> Refusal {
    (StatusCode::TOO_MANY_REQUESTS, cause)
}

fn json(status: StatusCode, body: &Value) -> Response<Bytes> {
    let mut response = Response::new(body.to_string().into());
    *response.status_mut() = status;
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}
