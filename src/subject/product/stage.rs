//! Loads an attempt's logs into the buyer's SIEM, where the product will look for them.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use super::submission::{Event, Submission, time_of};
use crate::base::error::{Error, Result};
use crate::base::text::clip;
use crate::protocol::reply::Checkpoint;
use crate::protocol::settings::product::{Method, Preset, SiemSettings};
use crate::subject::secrets::Secrets;
use crate::subject::web::{Client, Outgoing, Response, ending_in};
use crate::subject::{Attempted, Fault, FaultKind, Progress};

/// The field that says which of the case's logs an event is from.
pub(super) const TABLE_FIELD: &str = "log_source";
/// Under the 1 MB that Splunk Cloud takes in one request.
const LARGEST_BATCH: usize = 900_000;

pub(super) struct Siem {
    client: Client,
    url: Url,
    stage: SiemSettings,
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

    /// Loads the next batch, which starts after the events that are `loaded`.
    pub(super) fn load(&self, submission: &Submission, handle: &str, loaded: usize) -> Attempted {
        let (index, mut batch, mut events) = (self.place(handle), String::new(), loaded);
        let mut lines =
            submission.events().skip(loaded).map(|(table, event)| self.line(&index, table, event)).peekable();
        while let Some(line) = lines.next_if(|line| batch.is_empty() || batch.len() + line.len() <= LARGEST_BATCH) {
            batch += &line;
            events += 1;
        }
        let is_whole = lines.peek().is_none();
        let sent = match self.stage.preset {
            Preset::Splunk if batch.is_empty() => Ok(()),
            Preset::Splunk => self.collect(&batch),
            Preset::Elasticsearch | Preset::Opensearch => (if loaded == 0 { self.create(&index) } else { Ok(()) })
                .and_then(|()| self.bulk(&index, &batch, is_whole)),
        };
        sent.map_err(not_the_subjects)?;
        let wait = if is_whole { self.stage.settle } else { Duration::ZERO };
        Ok(Progress::Reached(Checkpoint::Staged { index, events, is_whole }, wait))
    }

    fn line(&self, index: &str, table: &str, event: &Event) -> String {
        let time = time_of(event);
        if self.stage.preset == Preset::Splunk {
            let mut envelope = json!({"source": index, "sourcetype": table, "event": event});
            time.into_iter().for_each(|time| envelope["time"] = (time.timestamp_millis() as f64 / 1000.0).into());
            self.stage.index.iter().for_each(|index| envelope["index"] = json!(index));
            return format!("{envelope}\n");
        }
        // Names that start with an underscore are the server's own.
        let name = |name: &String| if name.starts_with('_') { format!("log{name}") } else { name.clone() };
        let mut document: Event = event.iter().map(|(field, value)| (name(field), value.clone())).collect();
        document.insert(TABLE_FIELD.to_owned(), table.into());
        document.extend(time.map(|time| ("@timestamp".to_owned(), json!(time))));
        // With its own id, an event that is sent twice is stored once.
        format!("{}\n{}\n", json!({"index": {"_id": event.get("event_id")}}), Value::Object(document))
    }

    fn send(&self, method: Method, url: &Url, content_type: &str, body: &str) -> Sent<Response> {
        self.client.send(&Outgoing { method, url, headers: &[("content-type", content_type)], body })?.whole()
    }

    /// Logs disagree on a field's type, and that must not cost an event.
    fn create(&self, index: &str) -> Sent<()> {
        let layout = json!({
            "settings": {"index.mapping.ignore_malformed": true, "index.mapping.total_fields.limit": 5000},
            "mappings": {"date_detection": false, "properties": {"@timestamp": {"type": "date"}}},
        });
        let url = ending_in(self.url.clone(), &format!("/{index}"));
        let response = self.send(Method::Put, &url, "application/json", &layout.to_string())?;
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

    fn collect(&self, batch: &str) -> Sent<()> {
        let is_whole_address = self.url.path().contains("/services/collector");
        let url =
            if is_whole_address { self.url.clone() } else { ending_in(self.url.clone(), "/services/collector/event") };
        self.send(Method::Post, &url, "application/json", batch)?
            .holding("code 0", |body| (body["code"] == 0).then_some(()))
    }
}

/// A product that got only part of the logs must not be scored, so this never ends as a gap.
fn not_the_subjects(fault: Fault) -> Fault {
    let kind = fault
        .kind
        .if_rejected(FaultKind::Blocked("check `stage`, and that its login may make indexes and write to them"));
    Fault { cause: format!("the logs cannot be staged: {}", fault.cause), kind, is_outage: true }
}
