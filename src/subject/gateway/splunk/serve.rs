//! Answers a product's request as its lane's user, and passes on only what cannot describe another's logs.

use std::time::Duration;

use axum::body::Bytes;
use axum::http::{Response, StatusCode};
use serde_json::{Value, json};

use super::management::{Caller, Management, fault_of, random_name};
use super::output::{Entity, Mode};
use super::route::{Form, Parameters, Route, owned};
use super::spl::Scope;
use super::view::{Job, View, messages};
use crate::protocol::settings::product::Method;
use crate::subject::gateway::backend::{Reached, Served};
use crate::subject::web::Delivery;
use crate::subject::{Fault, FaultKind};

const OF_SERVER: &str = "version build product_type instance_type isFree isTrial licenseState mode";
/// The others hold the filter, or count the events that it has hidden.
const OF_JOB: &str = "dispatchState doneProgress isDone isFailed isFinalized isPaused isPreviewEnabled isRealTimeSearch \
    isSaved isZombie eventCount eventAvailableCount eventIsTruncated resultCount resultPreviewCount runDuration ttl";

pub(super) struct Visit<'a> {
    pub(super) management: &'a Management,
    pub(super) lane: usize,
    pub(super) view: &'a View,
    pub(super) scope: Scope<'a>,
    pub(super) parameters: Parameters,
    pub(super) mode: Mode,
    pub(super) timeout: Duration,
}

/// Why a request has no answer of its own.
enum Stop {
    /// The product's doing, which it is told.
    Told(Box<Response<Bytes>>),
    Failed(Fault),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Failed(fault)
    }
}

type Step<T> = Result<T, Stop>;

impl Visit<'_> {
    pub(super) fn serve(&self, route: Route) -> Reached<Served> {
        match self.answer(route) {
            Ok(served) => Ok(served),
            Err(Stop::Told(response)) => Ok(Served { response: *response, shown: Vec::new() }),
            Err(Stop::Failed(fault)) => Err(fault),
        }
    }

    fn answer(&self, route: Route) -> Step<Served> {
        let response = match route {
            Route::Server => self.listed("server-info", "server/info", among(&self.server()?, OF_SERVER)),
            Route::User => {
                let content = json!({"username": "analyst", "roles": ["user"], "capabilities": ["search"]});
                self.listed("context", "authentication/current-context", content)
            }
            Route::Indexes => self.indexes(),
            Route::Dispatch(form) => self.dispatch(&self.bounded(form))?,
            Route::Oneshot { mut form, is_export } => {
                form.push(owned(("exec_mode", "oneshot")));
                return self.rows("search/jobs", &self.bounded(form), is_export);
            }
            Route::Status(id) => self.status(&id)?,
            Route::Rows { id, part, form } => {
                return self.rows(&format!("search/v2/jobs/{}/{part}", self.job(&id)?.sid), &form, false);
            }
            Route::Control { id, form } => {
                let done = self.call(Method::Post, &format!("search/jobs/{}/control", self.job(&id)?.sid), &form)?;
                self.mode.messages(StatusCode::OK, &messages(&done, self.scope.prefix))
            }
        };
        Ok(Served { response, shown: Vec::new() })
    }

    /// Splunk ends a search soon after the gateway has stopped waiting for it.
    fn bounded(&self, mut form: Form) -> Form {
        form.push(owned(("max_time", (self.timeout.as_secs() + 5).to_string())));
        form
    }

    fn call(&self, method: Method, path: &str, form: &[(String, String)]) -> Step<Value> {
        let response = match self.management.call(Caller::Lane(self.lane), method, path, form)? {
            Delivery::Answered(response) => response,
            Delivery::Overrun(limit, _) => {
                // Only if Splunk still answers was it the search that took too much.
                self.server()?;
                return Err(self.told(StatusCode::BAD_REQUEST, &format!("{limit}: ask for fewer events or fields")));
            }
        };
        let body = response.json();
        match StatusCode::from_u16(response.status) {
            Ok(status @ StatusCode::NO_CONTENT) => {
                let mut unready = Response::new(Bytes::new());
                *unready.status_mut() = status;
                Err(Stop::Told(unready.into()))
            }
            Ok(status @ (StatusCode::BAD_REQUEST | StatusCode::NOT_FOUND)) if body["messages"].is_array() => {
                Err(Stop::Told(self.mode.messages(status, &messages(&body, self.scope.prefix)).into()))
            }
            Ok(status) if status.is_success() && (body.is_object() || response.body.is_empty()) => Ok(body),
            Ok(_) | Err(_) => Err(fault_of(&response).into()),
        }
    }

    /// A warning or an error may be the search's doing, or that of a peer that is down. A count of the lane's logs tells which.
    fn require_whole_logs_if_warned(&self, holder: &Value) -> Reached<()> {
        if messages(holder, self.scope.prefix).is_empty() {
            return Ok(());
        }
        let (found, _) = self.management.count(Caller::Lane(self.lane), "index=*", self.scope.prefix)?;
        let cause = "Splunk warned, and now finds only part of a lane's logs";
        (found.values().sum::<u64>() >= self.view.events).then_some(()).ok_or_else(|| FaultKind::Passing.because(cause))
    }

    fn told(&self, status: StatusCode, cause: &str) -> Stop {
        Stop::Told(self.mode.error(status, cause).into())
    }

    /// As the operator, since a product may ask before its lane has a user.
    fn server(&self) -> Reached<Value> {
        let response = self.management.call(Caller::Operator, Method::Get, "server/info", &[])?.whole()?;
        let content = response.json()["entry"][0]["content"].take();
        if content["version"].is_string() { Ok(content) } else { Err(fault_of(&response)) }
    }

    fn listed(&self, name: &str, path: &str, content: Value) -> Response<Bytes> {
        self.mode.entity(Some(&Entity { name: name.to_owned(), path: format!("/services/{path}"), content }), true)
    }

    fn indexes(&self) -> Response<Bytes> {
        if self.parameters.get("offset").is_some_and(|offset| offset != "0") {
            return self.mode.entity(None, true);
        }
        let content =
            json!({"datatype": "event", "disabled": false, "isInternal": false, "totalEventCount": self.view.events});
        self.listed(self.scope.index, &format!("data/indexes/{}", self.scope.index), content)
    }

    /// The id is ours, so that only a product that was given it can read the job.
    fn dispatch(&self, form: &Form) -> Step<Response<Bytes>> {
        let created = self.call(Method::Post, "search/jobs", form)?;
        let sid = created["sid"].as_str().ok_or_else(|| FaultKind::Passing.because("Splunk gave a job no `sid`"))?;
        let (id, search) = (random_name()?, self.parameters.get("search").unwrap_or_default().to_owned());
        self.view.jobs.lock().insert(id.clone(), Job { sid: sid.to_owned(), search });
        Ok(self.mode.value(StatusCode::CREATED, "sid", &id))
    }

    fn job(&self, id: &str) -> Step<Job> {
        self.view.jobs.lock().get(id).cloned().ok_or_else(|| self.told(StatusCode::NOT_FOUND, "Unknown sid."))
    }

    fn status(&self, id: &str) -> Step<Response<Bytes>> {
        let Job { sid, search } = self.job(id)?;
        let status = self.call(Method::Get, &format!("search/jobs/{sid}"), &[])?["entry"][0]["content"].take();
        self.require_whole_logs_if_warned(&status)?;
        let mut content = among(&status, OF_JOB);
        content["sid"] = id.into();
        content["scanCount"] = status["eventCount"].clone();
        content["messages"] = messages(&status, self.scope.prefix).into();
        Ok(self
            .mode
            .entity(Some(&Entity { name: search, path: format!("/services/search/jobs/{id}"), content }), false))
    }

    fn rows(&self, path: &str, form: &Form, is_export: bool) -> Step<Served> {
        let body = self.call(Method::Post, path, form)?;
        self.require_whole_logs_if_warned(&body)?;
        let wanted = if self.mode == Mode::Raw { vec!["_raw"] } else { self.parameters.fields() };
        let (table, shown) = self.view.read(body, &wanted, self.scope.prefix);
        Ok(Served { response: self.mode.table(&table, is_export), shown })
    }
}

fn among(content: &Value, names: &str) -> Value {
    names.split_whitespace().filter_map(|name| Some((name, content.get(name)?.clone()))).collect()
}
