//! OpenSearch and Elasticsearch behind the gateway.

mod answer;
mod cluster;
mod filter_path;
mod lane;
mod listing;
mod parameters;
mod query;
mod refusal;
mod route;
mod schema;
mod search;
mod store;
mod view;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::http::{HeaderValue, Method, Request, Response, StatusCode};
use indexmap::IndexSet;
use parking_lot::Mutex;
use serde_json::Value;

use super::backend::{Backend, Kind, Reached, RunStaging, Served};
use crate::base::error::Result;
use crate::base::text::pattern;
use crate::protocol::investigation::Alert;
use crate::protocol::settings::product::{Preset, SiemSettings};
use crate::protocol::staging::PhaseLogs;
use crate::subject::secrets::Secrets;
use answer::Answerer;
use cluster::{Cluster, outage};
use lane::Lane;
use parameters::Parameters;
use refusal::{Refusal, error_body};
use route::{Documents, Route};
use schema::Schema;
use store::Store;
use view::View;

const JSON: &str = "application/json";
const STAGING: &str = "the logs cannot be staged";
const DELETING: &str = "the staged logs cannot be deleted";

pub(super) struct Elastic {
    store: Store,
    lanes: Vec<Mutex<Lane>>,
    settle: Duration,
    is_elasticsearch: bool,
}

impl Elastic {
    /// Contacts nothing.
    pub(super) fn new(
        stage: &SiemSettings,
        timeout: Duration,
        folder: &Path,
        lanes: usize,
        secrets: &Secrets,
        run: &RunStaging,
    ) -> Result<Self> {
        let cluster = Cluster::new(stage, timeout, folder, lanes, secrets)?;
        Ok(Self {
            store: Store::new(cluster, stage.index.as_deref().unwrap_or("huntproof"), &run.name),
            lanes: (0..lanes).map(|_| Mutex::default()).collect(),
            settle: stage.settle,
            is_elasticsearch: stage.preset == Preset::Elasticsearch,
        })
    }

    fn response(&self, status: StatusCode, content_type: &'static str, body: String) -> Response<Bytes> {
        let mut response = Response::new(Bytes::from(body));
        *response.status_mut() = status;
        response.headers_mut().insert("content-type", HeaderValue::from_static(content_type));
        // Elastic's clients refuse a server that does not say so.
        if self.is_elasticsearch {
            response.headers_mut().insert("x-elastic-product", HeaderValue::from_static("Elasticsearch"));
        }
        response
    }

    fn serve_once(&self, lane: &Mutex<Lane>, changes: u64, request: &Request<Bytes>) -> Reached<Served> {
        let (parameters, logs) = (Parameters::of(request.uri().query()), Arc::clone(&lane.lock().views().logs));
        let route = match Route::of(request, &parameters, lane) {
            Ok(route) => route,
            Err(Refusal(status, cause)) => {
                return Ok(Served { response: self.error(status, &cause), shown: Vec::new() });
            }
        };
        let shows_events = matches!(route.kind(), Kind::Search(_) | Kind::Page);
        let is_source_alone = matches!(route, Route::Documents(.., Documents::Source));
        let (status, mut body, mut ids) = match (Answerer { store: &self.store, lane, changes }).answer(route)? {
            Err((status, error)) => (status, error, Vec::new()),
            Ok(mut body) if is_source_alone => {
                (StatusCode::OK, body["_source"].take(), Vec::from_iter(body["_id"].as_str().map(str::to_owned)))
            }
            Ok(body) => (StatusCode::OK, body, Vec::new()),
        };
        if let Some(filter) = parameters.get("filter_path").filter(|_| status.is_success() && !body.is_string()) {
            let of_hits;
            (body, of_hits) = filter_path::apply(filter, body);
            ids.extend(of_hits);
        }
        let (content_type, mut text) = match body {
            Value::String(text) => ("text/plain; charset=UTF-8", text),
            _ if parameters.is_on("pretty") => (JSON, format!("{body:#}\n")),
            _ => (JSON, body.to_string()),
        };
        if request.method() == Method::HEAD {
            (text, ids) = Default::default();
        }
        let written = pattern!("ev-[0-9a-f]{12}").find_iter(&text).map(|id| id.as_str());
        let ids: IndexSet<&str> = written.chain(ids.iter().map(String::as_str)).filter(|_| shows_events).collect();
        let shown = ids.into_iter().filter(|id| logs.index_of(id).is_some()).map(str::to_owned).collect();
        Ok(Served { response: self.response(status, content_type, text), shown })
    }

    /// Deletes what a view had for its own, once the lane no longer has it.
    fn remove(&self, lane: usize, view: &View) -> Reached<()> {
        view.place.iter().try_for_each(|place| self.store.remove(lane, place)).map_err(outage(DELETING))
    }
}

impl Backend for Elastic {
    fn load_background(&self, logs: &PhaseLogs, days: i64, loaded: usize) -> Reached<(usize, bool)> {
        if let Some((background, _)) = logs.background.as_ref().filter(|_| loaded == 0) {
            // A product may ask for the indexes and their fields before its first alert.
            let (_, schema) = self.store.shared(&**background, logs, days);
            for mut lane in self.lanes.iter().map(Mutex::lock).filter(|it| it.views().logs.schema.indexes.is_empty()) {
                lane.change(|views| views.logs = View::empty(Arc::clone(&schema)));
            }
        }
        self.store.load_background(logs, days, loaded).map_err(outage(STAGING))
    }

    fn show(&self, lane: usize, logs: &PhaseLogs, days: i64) -> Reached<Duration> {
        let view = self.store.stage_logs(lane, logs, days).map_err(outage(STAGING))?;
        let before = self.lanes[lane].lock().change(|views| views.logs = view.into()).logs;
        // Over a background, the new documents have taken the place of the old.
        if before.background.is_none() {
            self.remove(lane, &before)?;
        }
        Ok(self.settle)
    }

    fn show_alerts(&self, lane: usize, alerts: &[(String, Alert)]) -> Reached<()> {
        let view = match alerts {
            [] => View::empty(Schema::of_alerts(&[]).into()),
            _ => self.store.stage_alerts(alerts).map_err(outage("the alerts cannot be staged"))?.into(),
        };
        let before = self.lanes[lane].lock().change(|views| views.alerts = view);
        self.remove(lane, &before.alerts)
    }

    fn clear(&self, lane: usize) -> Reached<()> {
        let before = self.lanes[lane].lock().change(|views| {
            views.logs = View::empty(Arc::clone(&views.logs.schema));
            views.alerts = View::empty(Arc::clone(&views.alerts.schema));
        });
        self.remove(lane, &before.logs).and(self.remove(lane, &before.alerts))
    }

    fn delete_all(&self) -> Reached<()> {
        self.store.delete_all().map_err(outage(DELETING))
    }

    fn kind_of(&self, lane: usize, request: &Request<Bytes>) -> Kind {
        match Route::of(request, &Parameters::of(request.uri().query()), &self.lanes[lane]) {
            Ok(route) => route.kind(),
            Err(Refusal(status, cause)) => Kind::Refused(status, cause),
        }
    }

    fn serve(&self, lane: usize, request: &Request<Bytes>) -> Reached<Served> {
        let lane = &self.lanes[lane];
        loop {
            let changes = lane.lock().changes;
            let served = self.serve_once(lane, changes, request);
            // An index that was taken away meanwhile is no fault of the server's.
            if served.is_ok() || lane.lock().changes == changes {
                return served.map_err(outage("the SIEM failed to answer"));
            }
        }
    }

    fn error(&self, status: StatusCode, cause: &str) -> Response<Bytes> {
        self.response(status, JSON, error_body(status, cause).to_string())
    }
}
