//! Calls to the real server, under its own login.

use std::path::Path;
use std::time::Duration;

use axum::http::StatusCode;
use serde_json::{Value, json};
use url::Url;

use super::refusal::error_body;
use crate::base::error::{Error, Result};
use crate::base::text::{clip, pattern};
use crate::protocol::settings::product::{Method, SiemSettings};
use crate::subject::gateway::backend::Reached;
use crate::subject::secrets::Secrets;
use crate::subject::web::{Client, Delivery, Outgoing, Response};
use crate::subject::{Fault, FaultKind, too_large};

const LONGEST_SEARCH: Duration = Duration::from_secs(30);
/// Settings that only some servers take, each with what a refusal of it says.
const OPTIONAL_SETTINGS: [(&str, &[&str]); 2] = [
    ("index.search.concurrent_segment_search.mode", &["concurrent_segment_search"]),
    ("index.number_of_replicas", &["number_of_replicas", "total copies"]),
];

pub(super) struct Cluster {
    client: Client,
    url: Url,
    /// Less than the client waits, so that a slow search is told from a silent server.
    longest_search: Duration,
}

/// The status and the body of a search's own error.
pub(super) type Failed = (StatusCode, Value);

impl Cluster {
    pub(super) fn new(
        stage: &SiemSettings,
        timeout: Duration,
        folder: &Path,
        lanes: usize,
        secrets: &Secrets,
    ) -> Result<Self> {
        let client = Client::new(&stage.access, timeout, folder, lanes, secrets)?;
        let url = Url::parse(&stage.url).map_err(Error::input)?;
        Ok(Self { client, url, longest_search: LONGEST_SEARCH.min(timeout / 2) })
    }

    fn deliver(&self, method: Method, path: &str, query: &[(&str, &str)], body: &str) -> Reached<Delivery> {
        let mut url = self.url.clone();
        url.set_path(&format!("{}/{path}", self.url.path().trim_end_matches('/')));
        for (name, value) in query {
            url.query_pairs_mut().append_pair(name, value);
        }
        let content_type = if path.ends_with("_bulk") { "application/x-ndjson" } else { "application/json" };
        self.client.send(&Outgoing { method, url: &url, headers: &[("content-type", content_type)], body })
    }

    fn send(&self, method: Method, path: &str, query: &[(&str, &str)], body: &str) -> Reached<Response> {
        self.deliver(method, path, query, body)?.whole()
    }

    /// What it says of its make and version.
    pub(super) fn about(&self) -> Reached<Value> {
        self.send(Method::Get, "", &[], "")?.holding("version", |body| body.get("version").map(|_| body.clone()))
    }

    /// Gives whether the index is new.
    pub(super) fn create(&self, index: &str, mut definition: Value) -> Reached<bool> {
        loop {
            let response = self.send(Method::Put, index, &[], &definition.to_string())?;
            if response.json()["error"]["type"] == "resource_already_exists_exception" {
                return Ok(false);
            }
            let is_refused =
                |words: &[&str]| !response.succeeded() && words.iter().any(|it| response.body.contains(it));
            let mut refused = OPTIONAL_SETTINGS.iter().filter(|(_, words)| is_refused(words));
            if refused.find_map(|(name, _)| definition["settings"].as_object_mut()?.shift_remove(*name)).is_none() {
                return acknowledged(&response).map(|()| true);
            }
        }
    }

    /// Makes the alias, or gives it a new filter.
    pub(super) fn alias(&self, index: &str, alias: &str, filter: &Value) -> Reached<()> {
        let body = json!({"filter": filter}).to_string();
        acknowledged(&self.send(Method::Put, &format!("{index}/_alias/{alias}"), &[], &body)?)
    }

    /// A bulk request succeeds even when its documents are refused, so each one's fate is read.
    pub(super) fn bulk(&self, index: &str, lines: &str) -> Reached<()> {
        let only_errors = [("filter_path", "errors,items.*.error")];
        let response = self.send(Method::Post, &format!("{index}/_bulk"), &only_errors, lines)?;
        if !response.holding("`errors`", |body| body["errors"].as_bool())? {
            return Ok(());
        }
        let first = response.json()["items"][0]["index"]["error"].to_string();
        let may_pass = pattern!("rejected_execution|circuit_breaking|unavailable_shards").is_match(&first);
        let kind = if may_pass { FaultKind::Passing } else { FaultKind::Rejected };
        Err(kind.because(format!("events were refused, the first with {}", clip(&first, 400))))
    }

    pub(super) fn refresh(&self, index: &str) -> Reached<()> {
        let response = self.send(Method::Post, &format!("{index}/_refresh"), &[], "")?;
        response.holding("refreshed shard", |body| (body["_shards"]["successful"].as_u64()? > 0).then_some(()))
    }

    pub(super) fn count(&self, index: &str, query: &Value) -> Reached<usize> {
        let response =
            self.send(Method::Post, &format!("{index}/_count"), &[], &json!({"query": query}).to_string())?;
        response.holding("count", |body| body["count"].as_u64()?.try_into().ok())
    }

    pub(super) fn delete_documents(&self, index: &str, query: &Value) -> Reached<()> {
        let (path, body) = (format!("{index}/_delete_by_query"), json!({"query": query}).to_string());
        let response = self.send(Method::Post, &path, &[("conflicts", "proceed")], &body)?;
        response.holding("`deleted`", |body| body.get("deleted").map(drop))
    }

    pub(super) fn indexes_starting(&self, start: &str) -> Reached<Vec<String>> {
        let response = self.send(Method::Get, &format!("{start}*/_alias"), &[], "")?;
        let names = |body: &Value| Some(body.as_object()?.keys().filter(|it| it.starts_with(start)).cloned().collect());
        response.holding("list of indexes", names)
    }

    pub(super) fn delete_index(&self, index: &str) -> Reached<()> {
        let response = self.send(Method::Delete, index, &[], "")?;
        if response.status == 404 { Ok(()) } else { acknowledged(&response) }
    }

    /// The outer error is the server's fault, and the inner one the search's.
    pub(super) fn search(
        &self,
        index: &str,
        options: &[(&str, &str)],
        mut body: Value,
    ) -> Reached<std::result::Result<Value, Failed>> {
        body["timeout"] = format!("{}ms", self.longest_search.as_millis()).into();
        let (path, body) = (format!("{index}/_search"), body.to_string());
        let own_error = |cause: String| Ok(Err((StatusCode::BAD_REQUEST, error_body(StatusCode::BAD_REQUEST, &cause))));
        let too_slow = || own_error(format!("the search took over {} s: narrow it", self.longest_search.as_secs()));
        let mut is_server_well = false;
        loop {
            let response = match self.deliver(Method::Post, &path, options, &body)? {
                Delivery::Answered(response) => response,
                Delivery::Overrun(limit, _) if limit == too_large() => {
                    return own_error(format!("{limit}: ask for fewer hits, fields or buckets"));
                }
                Delivery::Overrun(..) => return self.try_plain_search(&path).and_then(|()| too_slow()),
            };
            let found = response.json();
            let is_busy = pattern!("rejected_execution|no_shard_available|node_closed").is_match(&response.body);
            match response.status {
                200 if found["timed_out"] == true => return self.try_plain_search(&path).and_then(|()| too_slow()),
                200 if found["_shards"]["failed"] == 0 && found["hits"].is_object() => return Ok(Ok(found)),
                400 if found["error"].is_object() => {
                    // A closed index gets this status too.
                    return self.try_plain_search(&path).map(|()| Err((StatusCode::BAD_REQUEST, found)));
                }
                // Some bad searches get these too. They fail again on a server that has just answered a plain one.
                429 | 500.. if found["error"].is_object() && !is_busy => {
                    if is_server_well {
                        return Ok(Err((StatusCode::from_u16(response.status).unwrap_or_default(), found)));
                    }
                    self.try_plain_search(&path)?;
                    is_server_well = true;
                }
                _ => return Err(response.fault(&found["error"])),
            }
        }
    }

    fn try_plain_search(&self, path: &str) -> Reached<()> {
        let response = self.send(Method::Post, path, &[], r#"{"size":1}"#)?;
        response.holding("whole result", |body| (body["_shards"]["failed"] == 0).then_some(()))
    }
}

fn acknowledged(response: &Response) -> Reached<()> {
    response.holding("acknowledgement", |body| (body["acknowledged"] == true).then_some(()))
}

/// No fault of the server's may end as the product's gap.
pub(super) fn outage(doing: &str) -> impl Fn(Fault) -> Fault {
    const REMEDY: &str = "check `stage`, and that its login may make, write, search and delete its indexes and aliases";
    move |fault| Fault {
        cause: format!("{doing}: {}", fault.cause),
        kind: fault.kind.if_rejected(FaultKind::Blocked(REMEDY)),
        is_outage: true,
    }
}
