//! Reads a product's searches from `LAQueryLogs`, where Log Analytics puts them some minutes after they ran.

use std::collections::HashSet;
use std::path::Path;
use std::time::{Duration, Instant};

use chrono::{DateTime, SecondsFormat, Utc};
use serde_json::{Value, json};
use url::Url;

use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::base::notices;
use crate::protocol::query_log::{LoggedSearch, QueryLogPage};
use crate::protocol::settings::access::Access;
use crate::protocol::settings::product::{Method, QueryLog};
use crate::subject::secrets::Secrets;
use crate::subject::web::{Client, Outgoing, ending_in};
use crate::subject::{Fault, FaultKind};

/// So many searches of the longest kind fit one reply.
const PAGE: usize = 200;
const LONGEST_TEXT: usize = 10_000;
const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(20);

pub(super) struct Reader {
    client: Client,
    url: Url,
    settings: QueryLog,
}

/// The time that is left for waiting and trying again.
struct Patience<'a> {
    until: Instant,
    wait: Duration,
    is_stopping: &'a dyn Fn() -> bool,
}

impl Patience<'_> {
    /// False if there is none left.
    fn wait(&mut self) -> bool {
        let (now, pause) = (Instant::now(), self.wait);
        self.wait = LONGEST_WAIT.min(pause * 2);
        while Instant::now() < self.until.min(now + pause) && !(self.is_stopping)() {
            std::thread::sleep(Duration::from_millis(50));
        }
        now < self.until && !(self.is_stopping)()
    }
}

impl Reader {
    /// It logs in as the stage does, for a token that is meant for this API.
    pub(super) fn new(
        settings: &QueryLog,
        access: &Access,
        timeout: Duration,
        folder: &Path,
        secrets: &Secrets,
    ) -> Result<Self> {
        let (url, mut access) = (Url::parse(&settings.url).map_err(Error::input)?, access.clone());
        let scope = format!("{}/.default", url.origin().ascii_serialization());
        access.oauth.iter_mut().for_each(|oauth| oauth.scope = Some(scope.clone()));
        let mut url = ending_in(url, "/v1");
        url.set_path(&format!("{}/workspaces/{}/query", url.path(), settings.workspace));
        Ok(Self { client: Client::new(&access, timeout, folder, 1, secrets)?, url, settings: settings.clone() })
    }

    /// What the operator must know before anything is paid for.
    pub(super) fn notice(&self) -> String {
        match self.query("LAQueryLogs | take 0", Utc::now()) {
            Ok(_) => format!(
                "At its end the run waits up to {} s for Sentinel's log of the product's searches.",
                self.settings.wait_seconds
            ),
            Err(fault) => format!(
                "`stage.query_log` cannot be read, so the ledger may lack the product's searches: {}. Turn on the \
                 workspace's query auditing, and make the application a Log Analytics Reader.",
                fault.cause
            ),
        }
    }

    /// At least one page. A log that cannot be read costs no result, and the last page says so.
    pub(super) fn read(&self, since: DateTime<Utc>, is_stopping: &dyn Fn() -> bool) -> Vec<QueryLogPage> {
        let until = Instant::now() + Duration::from_secs(self.settings.wait_seconds.into());
        let (mut patience, mut pages) = (Patience { until, wait: FIRST_WAIT, is_stopping }, Vec::new());
        let caught_up = self.catch_up(since, &mut patience);
        // Waiting may have used up the time, and a page still deserves a second try.
        patience = Patience { until: until.max(Instant::now() + 4 * FIRST_WAIT), wait: FIRST_WAIT, is_stopping };
        let incomplete = self.page_through(since, &mut patience, &mut pages).and(caught_up).err().map(|it| it.cause);
        if let Some(cause) = incomplete.as_ref().filter(|_| !is_stopping()) {
            notices::leave(format!("The ledger may lack some of the product's searches: {cause}"));
        }
        let last = pages.pop().unwrap_or_default();
        pages.push(QueryLogPage { incomplete, ..last });
        pages
    }

    /// Repeats a query that looks for itself. Once the log has it, it has reached the run's end.
    fn catch_up(&self, since: DateTime<Utc>, patience: &mut Patience<'_>) -> std::result::Result<(), Fault> {
        let mark = sha256_hex(format!("{:?}", Utc::now()));
        let query = format!("LAQueryLogs | where QueryText contains '{mark}' | take 1 | project TimeGenerated");
        while self.insist(&query, since, patience)?.is_empty() {
            if !patience.wait() {
                let cause = format!("LAQueryLogs did not reach the run's end in {} s", self.settings.wait_seconds);
                return Err(FaultKind::Passing.because(cause));
            }
        }
        Ok(())
    }

    fn page_through(
        &self,
        mut since: DateTime<Utc>,
        patience: &mut Patience<'_>,
        pages: &mut Vec<QueryLogPage>,
    ) -> std::result::Result<(), Fault> {
        let query = format!(
            "LAQueryLogs | where AADClientId contains '{}' | top {PAGE} by TimeGenerated asc | project CorrelationId, \
             TimeGenerated, QueryText = substring(QueryText, 0, {LONGEST_TEXT}), ResponseCode, ResponseRowCount",
            self.settings.product_client_id
        );
        let mut known = HashSet::new();
        loop {
            let rows = self.insist(&query, since, patience)?;
            let is_last = rows.len() < PAGE;
            let rows: Vec<(String, DateTime<Utc>, String, _, _)> =
                serde_json::from_value(rows.into()).map_err(|error| {
                    FaultKind::Rejected.because(format!("a row of LAQueryLogs cannot be read: {error}"))
                })?;
            // Each page starts at the time at which the one before ended, so they share some rows.
            let new = rows.into_iter().filter(|(id, at, ..)| known.insert((id.clone(), *at)));
            let searches = Vec::from_iter(new.map(|(id, at, text, status, row_count)| LoggedSearch {
                id,
                at,
                text,
                status,
                row_count,
            }));
            let latest = searches.iter().map(|search| search.at).max();
            pages.extend(latest.map(|_| QueryLogPage { searches, incomplete: None }));
            if is_last {
                return Ok(());
            }
            since = latest.ok_or_else(|| FaultKind::Rejected.because(format!("over {PAGE} searches have one time")))?;
        }
    }

    fn insist(
        &self,
        query: &str,
        since: DateTime<Utc>,
        patience: &mut Patience<'_>,
    ) -> std::result::Result<Vec<Value>, Fault> {
        loop {
            match self.query(query, since) {
                Err(fault) if !matches!(fault.kind, FaultKind::Rejected | FaultKind::Blocked(_)) && patience.wait() => {
                }
                rows => return rows,
            }
        }
    }

    fn query(&self, query: &str, since: DateTime<Utc>) -> std::result::Result<Vec<Value>, Fault> {
        // Azure's clock may be ahead of ours.
        let span = [since, Utc::now() + Duration::from_secs(300)]
            .map(|time| time.to_rfc3339_opts(SecondsFormat::Millis, true));
        let body = json!({"query": query, "timespan": span.join("/")}).to_string();
        let response =
            self.client.send(&Outgoing { method: Method::Post, url: &self.url, headers: &[], body: &body })?;
        // A success with an `error` holds only part of the rows.
        let rows = |body: &Value| body["tables"][0]["rows"].as_array().filter(|_| body["error"].is_null()).cloned();
        response.whole()?.holding("whole table", rows)
    }
}
