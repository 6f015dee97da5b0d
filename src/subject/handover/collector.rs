//! Splunk's HTTP Event Collector.

use std::time::Duration;

use serde_json::Value;
use url::Url;
use uuid::Uuid;

use super::submission::{Event, time_of};
use crate::protocol::settings::product::Method;
use crate::subject::Fault;
use crate::subject::web::{Client, Outgoing, ending_in};

/// Under the 1 MB that Splunk Cloud and Azure's Logs Ingestion API take in one request.
const LARGEST_BATCH: usize = 900_000;
const CHANNEL: &str = "x-splunk-request-channel";
const WAIT_FOR_QUEUE: Duration = Duration::from_secs(1);

/// As many of the lines as one request takes, and how many those are.
pub(in crate::subject) fn next_batch(lines: &mut std::iter::Peekable<impl Iterator<Item = String>>) -> (String, usize) {
    let (mut batch, mut count) = (String::new(), 0);
    while let Some(line) = lines.next_if(|line| batch.is_empty() || batch.len() + line.len() <= LARGEST_BATCH) {
        batch += &line;
        count += 1;
    }
    (batch, count)
}

/// The line for an envelope, with the time of the event that it is for.
pub(in crate::subject) fn line(mut envelope: Value, event: &Event) -> String {
    let seconds = time_of(event).map(|time| time.timestamp_millis() as f64 / 1000.0);
    seconds.into_iter().for_each(|seconds| envelope["time"] = seconds.into());
    format!("{envelope}\n")
}

/// Gives the time to wait before the next batch.
pub(in crate::subject) fn send(client: &Client, url: &Url, sender: &str, batch: &str) -> Result<Duration, Fault> {
    let is_whole_address = url.path().contains("/services/collector");
    let url = if is_whole_address { url.clone() } else { ending_in(url.clone(), "/services/collector/event") };
    // A token with acknowledgement needs a channel, and any other passes it over.
    let channel = Uuid::new_v5(&Uuid::NAMESPACE_OID, sender.as_bytes()).to_string();
    let outgoing = Outgoing { method: Method::Post, url: &url, headers: &[(CHANNEL, &channel)], body: batch };
    client.send(&outgoing)?.whole()?.holding("code 0", |body| match body["code"].as_u64()? {
        0 => Some(Duration::ZERO),
        // The events were taken, and a queue is nearly full.
        24 | 25 => Some(WAIT_FOR_QUEUE),
        _ => None,
    })
}
