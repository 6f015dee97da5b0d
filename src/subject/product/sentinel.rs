//! Azure Monitor's Logs Ingestion API. Every event goes into one stream, and the user's rule sorts them into tables.

use chrono::{TimeDelta, Utc};
use serde_json::json;
use url::Url;

use crate::base::json::compact_json;
use crate::base::notices;
use crate::protocol::settings::access::Access;
use crate::protocol::settings::product::Method;
use crate::subject::handover::submission::{Event, Submission, time_of};
use crate::subject::web::{Client, Outgoing, ending_in};
use crate::subject::{Fault, FaultKind};

/// As `examples/sentinel.json` declares it.
const STREAM: &str = "Custom-Huntproof";
const API_VERSION: &str = "2023-01-01";
const SCOPE: &str = "https://monitor.azure.com/.default";
/// Azure gives an older event the time at which it arrived.
const OLDEST: TimeDelta = TimeDelta::days(2);
/// Azure cuts a longer value, and says nothing.
const LONGEST_VALUE: usize = 64 * 1024;

pub(super) fn with_usual_scope(mut access: Access) -> Access {
    access.oauth.iter_mut().for_each(|oauth| _ = oauth.scope.get_or_insert_with(|| SCOPE.to_owned()));
    access
}

/// Tells the operator what Azure will change of these logs.
pub(super) fn note_changes(submission: &Submission) {
    if submission.events().filter_map(|(_, event)| time_of(event)).any(|time| Utc::now() - time > OLDEST) {
        let notice = "Some events are over two days old, so Azure may have put the time of their arrival in \
            `TimeGenerated`. Their own time is in `EventTime`.";
        notices::leave(notice.to_owned());
    }
    if submission.events().any(|(_, event)| compact_json(event).len() > LONGEST_VALUE) {
        notices::leave("Some events are over 64 KB, so Azure has cut them.".to_owned());
    }
}

pub(super) fn line(attempt: &str, table: &str, event: &Event) -> String {
    let time = time_of(event).unwrap_or_else(Utc::now);
    format!("{},", json!({"EventTime": time, "Attempt": attempt, "LogSource": table, "Event": event}))
}

pub(super) fn upload(client: &Client, endpoint: &Url, rule: &str, lines: &str) -> Result<(), Fault> {
    let mut url = ending_in(endpoint.clone(), &format!("/dataCollectionRules/{rule}/streams/{STREAM}"));
    url.query_pairs_mut().append_pair("api-version", API_VERSION);
    let body = format!("[{}]", lines.trim_end_matches(','));
    let response = client.send(&Outgoing { method: Method::Post, url: &url, headers: &[], body: &body })?.whole()?;
    // Any other success is that of some other server.
    let stored = response.holding("status 204", |_| (response.status == 204).then_some(()));
    let remedy =
        "check `stage.url` and `stage.rule`, and that the application is a Monitoring Metrics Publisher on the rule";
    stored.map_err(|fault| Fault { kind: fault.kind.if_rejected(FaultKind::Blocked(remedy)), ..fault })
}
