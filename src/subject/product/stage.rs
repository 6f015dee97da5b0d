//! Loads an attempt's logs into the buyer's SIEM, where the product will look for them.

use std::path::Path;
use std::time::Duration;

use serde_json::{Value, json};
use url::Url;

use super::{query_log, sentinel};
use crate::base::error::{Error, Result};
use crate::base::notices;
use crate::base::text::{clip, pattern};
use crate::protocol::reply::Checkpoint;
use crate::protocol::settings::product::{Method, Preset, SiemSettings};
use crate::subject::handover::collector;
use crate::subject::handover::layout::Layout;
use crate::subject::handover::submission::{Event, Submission, time_of};
use crate::subject::secrets::Secrets;
use crate::subject::web::{Client, Outgoing, Response, ending_in};
use crate::subject::{Attempted, Fault, FaultKind, Progress};

/// The field that says which of the case's logs an event is from.
pub(super) const TABLE_FIELD: &str = "log_source";
/// For a collector that has no indexes, the field that says which attempt an event is for.
const ATTEMPT_FIELD: &str = "log_index";
const TIME_FIELD: &str = "@timestamp";

pub(super) struct Siem {
    client: Client,
    url: Url,
    stage: SiemSettings,
    pub(super) query_log: Option<query_log::Reader>,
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
        let access = stage.access.clone();
        let access = if stage.preset == Preset::Sentinel { sentinel::with_usual_scope(access) } else { access };
        let client = Client::new(&access, timeout, folder, workers, secrets)?;
        let reader = |log| query_log::Reader::new(log, &access, timeout, folder, secrets);
        let query_log = stage.query_log.as_ref().map(reader).transpose()?;
        Ok(Self { client, url: Url::parse(&stage.url).map_err(Error::input)?, stage: stage.clone(), query_log })
    }

    /// The attempt's own index. Where there are none to make, the name that each of its events carries.
    pub(super) fn place(&self, handle: &str) -> String {
        format!("{}-{handle}", self.stage.index.as_deref().unwrap_or("huntproof"))
    }

    fn has_indexes(&self) -> bool {
        matches!(self.stage.preset, Preset::Elasticsearch | Preset::Opensearch)
    }

    pub(super) fn prepare(&self, submission: Submission) -> Load {
        if self.stage.preset == Preset::Sentinel {
            sentinel::note_changes(&submission);
        }
        let is_indexed = self.has_indexes();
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
        let index = self.place(handle);
        let mut lines =
            submission.events().skip(loaded).map(|(table, event)| self.line(&index, layout, table, event)).peekable();
        let (batch, count) = collector::next_batch(&mut lines);
        let (events, is_whole) = (loaded + count, lines.peek().is_none());
        let sent = match self.stage.preset {
            Preset::Splunk | Preset::Sentinel | Preset::Http if batch.is_empty() => Ok(Duration::ZERO),
            Preset::Splunk => collector::send(&self.client, &self.url, &index, &batch),
            Preset::Sentinel => {
                let rule = self.stage.rule.as_deref().unwrap_or_default();
                sentinel::upload(&self.client, &self.url, rule, &batch).map(|()| Duration::ZERO)
            }
            Preset::Http => self.post_lines(&batch).map(|()| Duration::ZERO),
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
        if self.stage.keep || !self.has_indexes() {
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
        match self.stage.preset {
            Preset::Splunk => {
                let mut envelope = json!({"source": index, "sourcetype": table, "event": event});
                self.stage.index.iter().for_each(|index| envelope["index"] = json!(index));
                collector::line(envelope, event)
            }
            Preset::Sentinel => sentinel::line(index, table, event),
            Preset::Http => {
                let mut document = document(table, event);
                document.insert(ATTEMPT_FIELD.to_owned(), index.into());
                format!("{}\n", Value::Object(document))
            }
            Preset::Elasticsearch | Preset::Opensearch => {
                // With its own id, an event that is sent twice is stored once.
                let action = json!({"index": {"_id": event.get("event_id")}});
                format!("{action}\n{}\n", Value::Object(layout.fit(document(table, event))))
            }
        }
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

    /// Collectors agree on no reply, but many count what they refused in one of these fields of a success.
    fn post_lines(&self, batch: &str) -> Sent<()> {
        let response = self.send(Method::Post, &self.url, "application/x-ndjson", batch)?;
        let body = response.json();
        let says_some = |name: &&str| match &body[name] {
            Value::Null => false,
            Value::Bool(is_so) => *is_so,
            Value::Number(count) => count.as_f64() != Some(0.0),
            Value::String(text) => !text.is_empty(),
            Value::Array(items) => !items.is_empty(),
            Value::Object(fields) => !fields.is_empty(),
        };
        match ["error", "errors", "failed", "failures", "rejected"].into_iter().find(says_some) {
            _ if !response.succeeded() => Err(response.fault(body.get("error").unwrap_or(&body))),
            Some(name) => {
                let said = body[name].to_string();
                Err(FaultKind::Rejected.because(format!("the collector's `{name}` is {}", clip(&said, 400))))
            }
            None => Ok(()),
        }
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
    let kind = fault.kind.if_rejected(FaultKind::Blocked(
        "check `stage`, and that its login may write there, and make any index that it needs",
    ));
    Fault { cause: format!("the logs cannot be staged: {}", fault.cause), kind, is_outage: true }
}
