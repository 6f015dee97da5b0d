//! Loads an attempt's logs into the buyer's SIEM, where the product will look for them.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;
use uuid::Uuid;

use super::layout::Layout;
use super::submission::{Event, Submission, time_of};
use crate::base::error::{Error, Result};
use crate::base::notices;
use crate::base::text::{clip, pattern};
use crate::protocol::reply::Checkpoint;
use crate::protocol::settings::product::{Method, Preset, SiemSettings};
use crate::subject::secrets::Secrets;
use crate::subject::web::{Client, Outgoing, Response, ending_in};
use crate::subject::{Attempted, Fault, FaultKind, Progress};

/// The field that says which of the case's logs an event is from.
pub(super) const TABLE_FIELD: &str = "log_source";
const TIME_FIELD: &str = "@timestamp";
const CHANNEL: &str = "x-splunk-request-channel";
const WAIT_FOR_QUEUE: Duration = Duration::from_secs(1);
/// Under the 1 MB that Splunk Cloud takes in one request.
const LARGEST_BATCH: usize = 900_000;

pub(super) struct Siem {
    client: Client,
    url: Url,
    stage: SiemSettings,
}

/// An attempt's logs, ready to be loaded.
pub(super) struct Load {
    pub(super) submission: Submission,
    layout: Layout,
}

type Sent<T> = std::result::Result<T, Fault>;

impl Siem {
    pub(super) fn new(
        stage: &SiemSettings,
        timeout: Duration,
        folder: &Path,
        workers: usize,
        secrets: &Secrets,
    ) -> Result<Self> {
        let client = Client::new(&stage.access, timeout, folder, workers, secrets)?;
        Ok(Self { client, url: Url::parse(&stage.url).map_err(Error::input)?, stage: stage.clone() })
    }

    /// The attempt's own index. In Splunk, where only an administrator makes indexes, its own `source`.
    pub(super) fn place(&self, handle: &str) -> String {
        format!("{}-{handle}", self.stage.index.as_deref().unwrap_or("huntproof"))
    }

    pub(super) fn prepare(&self, submission: Submission) -> Load {
        let is_indexed = self.stage.preset != Preset::Splunk;
        let layout =
            Layout::of(submission.events().filter(|_| is_indexed).map(|(table, event)| document(table, event)));
        for (name, new) in &layout.renamed {
            notices::leave(format!(
                "The logs' field `{name}` was staged as `{new}`, since an index cannot hold it under that name."
            ));
        }
        Load { submission, layout }
    }

    /// Loads the next batch, which starts after the events that are `loaded`.
    pub(super) fn load(&self, Load { submission, layout }: &Load, handle: &str, loaded: usize) -> Attempted {
        let (index, mut batch, mut events) = (self.place(handle), String::new(), loaded);
        let mut lines =
            submission.events().skip(loaded).map(|(table, event)| self.line(&index, layout, table, event)).peekable();
        while let Some(line) = lines.next_if(|line| batch.is_empty() || batch.len() + line.len() <= LARGEST_BATCH) {
            batch += &line;
            events += 1;
        }
        let is_whole = lines.peek().is_none();
        let sent = match self.stage.preset {
            Preset::Splunk if batch.is_empty() => Ok(Duration::ZERO),
            Preset::Splunk => self.collect(&index, &batch),
            Preset::Elasticsearch | Preset::Opensearch => {
                (if loaded == 0 { self.create(&index, layout) } else { Ok(()) })
                    .and_then(|()| self.bulk(&index, &batch, is_whole))
                    .map(|()| Duration::ZERO)
            }
        };
        let wait = sent.map_err(not_the_subjects)? + if is_whole { self.stage.settle } else { Duration::ZERO };
        Ok(Progress::Reached(Checkpoint::Staged { index, events, is_whole }, wait))
    }

    /// Deletes the attempt's index, since a cluster has room for only so many. A failure costs no result.
    pub(super) fn clear(&self, handle: &str) {
        if self.stage.keep || self.stage.preset == Preset::Splunk {
            return;
        }
        let url = ending_in(self.url.clone(), &format!("/{}", self.place(handle)));
        let response = self.send(Method::Delete, &url, "application/json", "");
        if !response.is_ok_and(|response| response.succeeded() || response.status == 404) {
            let names = self.place("*");
            notices::leave(format!(
                "Some indexes {names} could not be deleted. Delete them, and let the stage's login do so."
            ));
        }
    }

    fn line(&self, index: &str, layout: &Layout, table: &str, event: &Event) -> String {
        if self.stage.preset == Preset::Splunk {
            let mut envelope = json!({"source": index, "sourcetype": table, "event": event});
            let seconds = time_of(event).map(|time| time.timestamp_millis() as f64 / 1000.0);
            seconds.into_iter().for_each(|seconds| envelope["time"] = seconds.into());
            self.stage.index.iter().for_each(|index| envelope["index"] = json!(index));
            return format!("{envelope}\n");
        }
        // With its own id, an event that is sent twice is stored once.
        let action = json!({"index": {"_id": event.get("event_id")}});
        format!("{action}\n{}\n", Value::Object(layout.fit(document(table, event))))
    }

    fn send(&self, method: Method, url: &Url, content_type: &str, body: &str) -> Sent<Response> {
        self.client.send(&Outgoing { method, url, headers: &[("content-type", content_type)], body })?.whole()
    }

    fn create(&self, index: &str, layout: &Layout) -> Sent<()> {
        const REPLICAS: &str = "index.number_of_replicas";
        let mut properties = layout.mappings();
        properties.insert(TIME_FIELD.to_owned(), json!({"type": "date"}));
        let most_fields = layout.fields() + 1000;
        let mut body = json!({
            "settings": {"index.mapping.ignore_malformed": true, "index.mapping.total_fields.limit": most_fields, REPLICAS: 0},
            "mappings": {"_meta": {"renamed": layout.renamed}, "date_detection": false, "properties": properties},
        });
        let url = ending_in(self.url.clone(), &format!("/{index}"));
        let mut response = self.send(Method::Put, &url, "application/json", &body.to_string())?;
        // A managed service may keep that choice to itself.
        if response.status == 400 && pattern!("number_of_replicas|total copies").is_match(&response.body) {
            body["settings"].as_object_mut().map(|settings| settings.shift_remove(REPLICAS));
            response = self.send(Method::Put, &url, "application/json", &body.to_string())?;
        }
        if response.json()["error"]["type"] == "resource_already_exists_exception" {
            return Ok(());
        }
        response.holding("acknowledgement", |body| body.get("acknowledged").map(drop))
    }

    /// A bulk request succeeds even when its events are refused, so each one's fate is read.
    fn bulk(&self, index: &str, batch: &str, is_last: bool) -> Sent<()> {
        if batch.is_empty() {
            return Ok(());
        }
        let mut url = ending_in(self.url.clone(), &format!("/{index}/_bulk"));
        url.query_pairs_mut().append_pair("filter_path", "errors,items.*.error,items.*.status");
        url.query_pairs_mut().append_pair("refresh", &is_last.to_string());
        let response = self.send(Method::Post, &url, "application/x-ndjson", batch)?;
        if !response.holding("`errors`", |body| body["errors"].as_bool())? {
            return Ok(());
        }
        let body = response.json();
        let refused: Vec<&Value> = body["items"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|item| &item["index"])
            .filter(|it| !it["error"].is_null())
            .collect();
        let may_pass =
            refused.iter().all(|item| item["status"].as_u64().is_some_and(|code| code == 429 || code >= 500));
        let first = refused.first().map(|item| item["error"].to_string()).unwrap_or_default();
        let kind = if may_pass { FaultKind::Passing } else { FaultKind::Rejected };
        Err(kind.because(format!("{} events were refused, the first with {}", refused.len(), clip(&first, 400))))
    }

    /// Gives the time to wait before the next batch.
    fn collect(&self, source: &str, batch: &str) -> Sent<Duration> {
        let is_whole_address = self.url.path().contains("/services/collector");
        let url =
            if is_whole_address { self.url.clone() } else { ending_in(self.url.clone(), "/services/collector/event") };
        // A token with acknowledgement needs a channel, and any other passes it over.
        let channel = Uuid::new_v5(&Uuid::NAMESPACE_OID, source.as_bytes()).to_string();
        let outgoing = Outgoing { method: Method::Post, url: &url, headers: &[(CHANNEL, &channel)], body: batch };
        self.client.send(&outgoing)?.whole()?.holding("code 0", |body| match body["code"].as_u64()? {
            0 => Some(Duration::ZERO),
            // The events were taken, and a queue is nearly full.
            24 | 25 => Some(WAIT_FOR_QUEUE),
            _ => None,
        })
    }
}

/// An event with the fields that an index adds.
fn document(table: &str, event: &Event) -> Event {
    // Names that start with an underscore are the server's own.
    let name = |name: &String| if name.starts_with('_') { format!("log{name}") } else { name.clone() };
    let mut document: Event = event.iter().map(|(field, value)| (name(field), value.clone())).collect();
    document.insert(TABLE_FIELD.to_owned(), table.into());
    document.extend(time_of(event).map(|time| (TIME_FIELD.to_owned(), json!(time))));
    document
}

/// A product that got only part of the logs must not be scored, so this never ends as a gap.
fn not_the_subjects(fault: Fault) -> Fault {
    let kind = fault
        .kind
        .if_rejected(FaultKind::Blocked("check `stage`, and that its login may make indexes and write to them"));
    Fault { cause: format!("the logs cannot be staged: {}", fault.cause), kind, is_outage: true }
}
