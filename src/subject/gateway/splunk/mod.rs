//! The gateway before Splunk. All logs lie in one index, and a role's search filter holds each lane to its own.

mod events;
mod management;
mod output;
mod pipeline;
mod route;
mod serve;
mod spl;
#[cfg(test)]
mod tests;
mod view;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::sleep;
use std::time::{Duration, Instant};

use axum::body::Bytes;
use axum::http::{Request, Response, StatusCode};
use parking_lot::Mutex;
use url::Url;

use super::backend::{Backend, Kind, Reached, RunStaging, Served};
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::base::notices;
use crate::protocol::settings::product::{Method, SiemSettings};
use crate::protocol::staging::PhaseLogs;
use crate::subject::handover::collector;
use crate::subject::secrets::Secrets;
use crate::subject::web::Client;
use crate::subject::{Fault, FaultKind};
use events::Envelopes;
use management::{Caller, Management, random_name};
use output::{Cause, Mode};
use route::{Parameters, Route, owned};
use serve::Visit;
use spl::Scope;
use view::{Counts, View};

const FIRST_WAIT: Duration = Duration::from_millis(100);
const LONGEST_WAIT: Duration = Duration::from_secs(5);

pub(super) struct Splunk {
    collector: Client,
    collector_url: Url,
    management: Management,
    index: String,
    /// What the names of this run's indexed fields start with.
    prefix: String,
    timeout: Duration,
    settle: Duration,
    lanes: Vec<Lane>,
}

#[derive(Default)]
struct Lane {
    /// Whether its user was made in this sitting.
    has_user: AtomicBool,
    view: Mutex<Arc<View>>,
}

impl Splunk {
    /// Contacts nothing.
    pub(super) fn new(
        stage: &SiemSettings,
        timeout: Duration,
        folder: &Path,
        lanes: usize,
        secrets: &Secrets,
        run: &RunStaging,
    ) -> Result<Self> {
        let (Some(index), Some(management)) = (&stage.index, &stage.management) else {
            return Err(Error::input("Splunk's gateway needs `stage.index` and `stage.management`"));
        };
        Ok(Self {
            collector: Client::new(&stage.access, timeout, folder, lanes, secrets)?,
            collector_url: Url::parse(&stage.url).map_err(Error::input)?,
            management: Management::new(management, timeout, folder, lanes, secrets, &run.name)?,
            index: index.clone(),
            prefix: format!("r{}_", &sha256_hex(&run.name)[..12]),
            timeout,
            settle: stage.settle,
            lanes: (0..lanes).map(|_| Lane::default()).collect(),
        })
    }

    fn view(&self, lane: usize) -> Arc<View> {
        self.lanes[lane].view.lock().clone()
    }

    fn scope(&self, view: &View) -> Scope<'_> {
        Scope { index: &self.index, prefix: &self.prefix, has_copies: view.has_copies }
    }

    fn envelopes<'a>(&'a self, logs: &'a PhaseLogs, days: i64) -> Envelopes<'a> {
        Envelopes { index: &self.index, prefix: &self.prefix, logs, days }
    }

    fn collect(&self, batch: &str) -> Reached<()> {
        let refused = FaultKind::Blocked("check `stage`, and that the collector's token may write to `stage.index`");
        let sent = collector::send(&self.collector, &self.collector_url, &self.prefix, batch);
        sent.map(sleep).map_err(|fault| Fault {
            cause: format!("the logs cannot be staged: {}", fault.cause),
            kind: fault.kind.if_rejected(refused),
            ..fault
        })
    }

    /// Waits until the lane's user finds just these events, which proves both that they are indexed and that its
    /// filter holds. Gives whether any is there twice.
    fn await_counts(&self, lane: usize, expected: &Counts) -> Reached<bool> {
        let (started, mut wait) = (Instant::now(), FIRST_WAIT);
        loop {
            let (found, has_copies) = self.management.count(Caller::Lane(lane), "index=*", &self.prefix)?;
            if found == *expected {
                return Ok(has_copies);
            } else if started.elapsed() + wait > self.timeout {
                let has_more = found.iter().any(|(set, count)| count > expected.get(set).unwrap_or(&0));
                let (cause, remedy) = match has_more {
                    true => {
                        ("events that its search filter should hide", "see that new roles inherit no search filter")
                    }
                    false => ("only part of its logs", "see that Splunk is indexing, or raise `timeout_seconds`"),
                };
                return Err(FaultKind::Blocked(remedy).because(format!("a lane's user in Splunk finds {cause}")));
            }
            sleep(wait);
            wait = LONGEST_WAIT.min(wait * 2);
        }
    }

    /// From now on the gateway knows none of the lane's jobs. One that cannot be cancelled ends by itself.
    fn end_jobs(&self, lane: usize) {
        let view = std::mem::take(&mut *self.lanes[lane].view.lock());
        let (jobs, cancel) = (std::mem::take(&mut *view.jobs.lock()), [owned(("action", "cancel"))]);
        let _ = jobs.into_values().try_for_each(|job| {
            let path = format!("search/jobs/{}/control", job.sid);
            self.management.call(Caller::Lane(lane), Method::Post, &path, &cancel)?.whole().map(drop)
        });
    }
}

impl Backend for Splunk {
    fn load_background(&self, logs: &PhaseLogs, days: i64, loaded: usize) -> Reached<(usize, bool)> {
        let Some((background, _)) = &logs.background else { return Ok((0, true)) };
        let tables = background.tables().iter().enumerate();
        let tables = Vec::from_iter(tables.map(|(table, it)| (table, view::set_of(&**background, days, table), it)));
        let all = tables.iter().map(|(.., (_, rows))| *rows as usize).sum();
        if loaded == 0 {
            let ours = format!("index={} {}set::*", self.index, self.prefix);
            let (found, _) = self.management.count(Caller::Operator, &ours, &self.prefix)?;
            if tables.iter().all(|(_, set, (_, rows))| found.get(set).copied().unwrap_or(0) == u64::from(*rows)) {
                return Ok((all, true));
            }
        }
        let envelopes = self.envelopes(logs, days);
        let places =
            tables.iter().flat_map(|(table, set, (name, rows))| (0..*rows).map(move |row| (*table, set, name, row)));
        let lines = places
            .skip(loaded)
            .map(|(table, set, name, row)| envelopes.line(name, background.event(table, row), set, row));
        let (batch, count) = collector::next_batch(&mut lines.peekable());
        if count > 0 {
            self.collect(&batch)?;
        }
        Ok((loaded + count, loaded + count >= all))
    }

    /// The collector can take nothing back, so each phase sends the attempt's events anew, as a set of their own.
    fn show(&self, lane: usize, logs: &PhaseLogs, days: i64) -> Reached<Duration> {
        self.end_jobs(lane);
        let (set, envelopes) = (random_name()?[..16].to_owned(), self.envelopes(logs, days));
        let own = logs.own.iter().flat_map(|(table, events)| events.iter().map(move |event| (table, event)));
        let mut lines =
            own.zip(0..).map(|((table, event), row)| envelopes.line(table, event.clone(), &set, row)).peekable();
        while lines.peek().is_some() {
            self.collect(&collector::next_batch(&mut lines).0)?;
        }
        let (filter, expected) = view::filter(&self.prefix, logs, days, &set);
        let Lane { has_user, view } = &self.lanes[lane];
        match has_user.swap(false, Ordering::Relaxed) {
            true => self.management.set_filter(lane, &filter)?,
            false => self.management.create(lane, &self.index, &filter)?,
        }
        let has_copies = self.await_counts(lane, &expected)?;
        has_user.store(true, Ordering::Relaxed);
        *view.lock() = Arc::new(View::of(logs, expected.values().sum(), has_copies));
        Ok(self.settle)
    }

    fn clear(&self, lane: usize) -> Reached<()> {
        self.end_jobs(lane);
        match self.lanes[lane].has_user.load(Ordering::Relaxed) {
            true => self.management.set_filter(lane, &format!("{}set::none", self.prefix)),
            false => Ok(()),
        }
    }

    fn delete_all(&self) -> Reached<()> {
        let index = &self.index;
        notices::leave(format!("Splunk's collector can delete nothing, so the logs are still in the index `{index}`."));
        (0..self.lanes.len()).try_for_each(|lane| self.management.delete(lane))
    }

    fn kind_of(&self, lane: usize, request: &Request<Bytes>) -> Kind {
        match Route::of(request, &Parameters::of(request), &self.scope(&self.view(lane))) {
            Ok(Route::Server | Route::User | Route::Indexes | Route::Status(_) | Route::Control { .. }) => {
                Kind::Information
            }
            Ok(Route::Rows { form, .. }) if form.iter().all(|(name, _)| name != "search") => Kind::Page,
            Ok(Route::Dispatch(_) | Route::Oneshot { .. } | Route::Rows { .. }) => Kind::Search(1),
            Err((status, cause)) => Kind::Refused(status, cause),
        }
    }

    fn serve(&self, lane: usize, request: &Request<Bytes>) -> Reached<Served> {
        let (view, parameters) = (self.view(lane), Parameters::of(request));
        let (scope, mode) = (self.scope(&view), parameters.mode().unwrap_or(Mode::Xml));
        match Route::of(request, &parameters, &scope) {
            Ok(route) => Visit {
                management: &self.management,
                lane,
                view: &view,
                scope,
                parameters,
                mode,
                timeout: self.timeout,
            }
            .serve(route),
            Err((status, cause)) => Ok(Served { response: mode.error(status, &cause), shown: Vec::new() }),
        }
    }

    fn error(&self, status: StatusCode, cause: &str) -> Response<Bytes> {
        let mut response = Mode::Xml.error(status, cause);
        response.extensions_mut().insert(Cause(cause.to_owned()));
        response
    }

    fn as_asked(&self, request: &Request<Bytes>, response: Response<Bytes>) -> Response<Bytes> {
        match response.extensions().get().zip(Parameters::of(request).mode()) {
            Some((Cause(cause), mode)) => mode.error(response.status(), cause),
            None => response,
        }
    }
}
