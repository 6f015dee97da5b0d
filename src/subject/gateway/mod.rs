//! The gateway stands between a product and a real SIEM, so that its searches and actions are seen.

mod backend;
mod elastic;
mod intake;
mod lane;
mod listener;
mod logins;
mod openapi;
mod own_search;
mod server;
mod session;
mod splunk;
mod tally;
#[cfg(test)]
pub(super) mod tests;
mod tls;
mod wildcard;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use chrono::{SecondsFormat, Utc};
use parking_lot::Mutex;
use regex::bytes::Regex;
use tokio::runtime::Runtime;
use tokio::sync::Semaphore;
use tokio_rustls::TlsAcceptor;
use url::{Host, Url};

use super::secrets::Secrets;
use super::{Fault, FaultKind};
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::base::json::compact_json;
use crate::base::notices;
use crate::protocol::investigation::Alert;
use crate::protocol::settings::Settings;
use crate::protocol::settings::gateway::GatewaySettings;
use crate::protocol::settings::kind::ByKind;
use crate::protocol::settings::product::{Preset, SiemSettings};
use crate::protocol::staging::PhaseLogs;
pub(crate) use backend::RunStaging;
use backend::{Backend, Reached};
pub(crate) use lane::{Lane, Seen};
use logins::Logins;
use server::{MOST_AT_ONCE, Server};

/// For the SIEM of an `offline` subject, which has no `timeout_seconds`.
const USUAL_TIMEOUT: Duration = Duration::from_secs(600);
const SENDING_TIME: Duration = Duration::from_secs(10);
/// Time for the last answers to leave.
const CLOSING_WAIT: Duration = Duration::from_millis(100);

pub(crate) struct Gateway {
    settings: GatewaySettings,
    stage: SiemSettings,
    timeout: Duration,
    folder: PathBuf,
    secrets: Secrets,
    logins: Arc<Logins>,
    tls: Option<TlsAcceptor>,
    server: Mutex<Option<Arc<Server>>>,
    listening: Mutex<Option<(Runtime, SocketAddr)>>,
}

impl Gateway {
    /// None unless the subject has one. It contacts nothing, and reads the logins into `secrets`.
    pub(super) fn of(subject: &Settings, secrets: &Secrets) -> Result<Option<Self>> {
        let (settings, stage, timeout) = match &subject.by_kind {
            ByKind::Http(http) => (&http.gateway, &http.stage, http.timeout),
            ByKind::Offline(offline) => (&offline.gateway, &offline.stage, USUAL_TIMEOUT),
            ByKind::Baseline(_) | ByKind::Chat(_) | ByKind::Command(_) | ByKind::Mcp(_) => return Ok(None),
        };
        let (Some(settings), folder) = (settings, &subject.folder) else { return Ok(None) };
        let stage = stage.as_ref().ok_or_else(|| Error::input("a gateway needs a `stage`"))?;
        let logins = Logins::read(&settings.logins_env, !settings.listen.ip().is_loopback(), secrets)?;
        let gateway = Self::with_logins(logins, settings, stage, timeout, folder, secrets)?;
        // So that a fault in the SIEM's own login shows before the run begins.
        gateway.connect(&RunStaging { name: "0".repeat(16) })?;
        Ok(Some(gateway))
    }

    fn with_logins(
        logins: Logins,
        settings: &GatewaySettings,
        stage: &SiemSettings,
        timeout: Duration,
        folder: &Path,
        secrets: &Secrets,
    ) -> Result<Self> {
        Ok(Self {
            settings: settings.clone(),
            stage: stage.clone(),
            timeout,
            folder: folder.to_owned(),
            secrets: secrets.clone(),
            logins: Arc::new(logins),
            tls: settings.tls.as_ref().map(|files| tls::acceptor(files, folder)).transpose()?,
            server: Mutex::default(),
            listening: Mutex::default(),
        })
    }

    fn connect(&self, run: &RunStaging) -> Result<Box<dyn Backend>> {
        let Self { stage, timeout, folder, secrets, .. } = self;
        if stage.preset == Preset::Splunk {
            return Ok(Box::new(splunk::Splunk::new(stage, *timeout, folder, self.lanes(), secrets, run)?));
        }
        if [Preset::Elasticsearch, Preset::Opensearch].contains(&stage.preset) {
            return Ok(Box::new(elastic::Elastic::new(stage, *timeout, folder, self.lanes(), secrets, run)?));
        }
        Err(Error::input(format!("a gateway cannot stand before `{}`", stage.preset)))
    }

    /// A run has at most this many workers, and worker n has lane n.
    pub(crate) fn lanes(&self) -> usize {
        self.logins.count()
    }

    /// The user's name.
    pub(crate) fn login_of(&self, lane: usize) -> &str {
        self.logins.user(lane)
    }

    /// What a product searches.
    pub(crate) fn index(&self) -> &str {
        self.stage.index.as_deref().filter(|_| self.stage.preset == Preset::Splunk).unwrap_or("logs-*")
    }

    /// Where it listens, or will.
    pub(crate) fn url(&self) -> String {
        let address = self.listening.lock().as_ref().map_or(self.settings.listen, |(_, address)| *address);
        format!("{}://{address}", if self.tls.is_some() { "https" } else { "http" })
    }

    /// How many requests have had no right login.
    pub(crate) fn wrong_logins(&self) -> usize {
        self.server().map_or(0, |server| server.wrong_logins.load(Ordering::Relaxed))
    }

    /// The requests to act that came when their phase had ended, since the last call.
    pub(crate) fn take_late_actions(&self) -> Vec<String> {
        self.server().map(|server| std::mem::take(&mut *server.late_actions.lock())).unwrap_or_default()
    }

    /// How long a product that has given its result must be silent to be taken for finished.
    pub(crate) fn quiet(&self) -> Duration {
        Duration::from_secs_f64(self.settings.quiet_seconds())
    }

    /// Listens, and gives what the operator must then know.
    pub(crate) fn open(&self, run: RunStaging) -> Result<String> {
        self.prepare(&run)?;
        self.listen()
    }

    /// The first half of `open`. Logs can then be staged or deleted, though nothing listens.
    pub(crate) fn prepare(&self, run: &RunStaging) -> Result<()> {
        self.stand_before(self.connect(run)?)
    }

    fn stand_before(&self, backend: Box<dyn Backend>) -> Result<()> {
        let lanes = self.lanes();
        *self.server.lock() = Some(Arc::new(Server {
            backend,
            is_splunk: self.stage.preset == Preset::Splunk,
            sending_time: self.timeout.min(SENDING_TIME),
            address: address_pattern(&self.stage.url)?,
            logins: self.logins.clone(),
            wrong_logins: 0.into(),
            late_actions: Mutex::default(),
            lanes: (0..lanes).map(|_| Arc::default()).collect(),
            turns: (0..lanes).map(|_| Arc::new(Semaphore::new(MOST_AT_ONCE))).collect(),
            secrets: self.secrets.clone(),
        }));
        Ok(())
    }

    /// The second half.
    pub(crate) fn listen(&self) -> Result<String> {
        let (asked, lanes) = (self.settings.listen, self.lanes());
        let server = self.server().map_err(|fault| Error::failed(fault.cause))?;
        let (runtime, address) = listener::start(asked, self.tls.clone(), server).map_err(|error| {
            Error::failed(format!("cannot listen on {asked}: {error}"))
                .remedy("end what is using it, or change `gateway.listen`")
        })?;
        *self.listening.lock() = Some((runtime, address));
        let is_exposed = !address.ip().is_loopback() && self.tls.is_none();
        let warning = if is_exposed { " It is plain HTTP, and other machines can reach it." } else { "" };
        let logins = if lanes == 1 { "1 login".to_owned() } else { format!("{lanes} logins") };
        Ok(format!("Serving the gateway at {} to {logins}.{warning}", self.url()))
    }

    fn server(&self) -> Reached<Arc<Server>> {
        let server = self.server.lock().clone();
        server.ok_or_else(|| outage(FaultKind::Blocked("run the same command again").because("the gateway is closed")))
    }

    /// Loads the next part of the background. Gives how many events are loaded then, and whether that is all.
    pub(crate) fn load_background(&self, logs: &PhaseLogs, days: i64, loaded: usize) -> Reached<(usize, bool)> {
        self.server()?.backend.load_background(logs, days, loaded).map_err(outage)
    }

    /// For a lane whose product is at work as a run resumes: its requests wait for `begin`, and are not refused.
    pub(crate) fn hold(&self, lane: usize) {
        self.server().iter().filter_map(|server| server.lanes.get(lane)).for_each(|lane| lane.hold());
    }

    /// For a lane whose product may still be at void work as a run resumes, none of which the next request may be credited with.
    pub(crate) fn await_silence(&self, lane: usize) {
        self.server().iter().filter_map(|server| server.lanes.get(lane)).for_each(|lane| lane.await_silence());
    }

    /// Stages the phase and opens the lane. `attempt` is the id that the product is given for it.
    pub(crate) fn begin(&self, lane: usize, logs: &PhaseLogs, days: i64, attempt: &str) -> Reached<Lane> {
        let server = self.server()?;
        std::thread::sleep(server.backend.show(lane, logs, days).map_err(outage)?);
        let (started, quiet) = (Instant::now(), self.quiet());
        loop {
            match server.lanes[lane].open(attempt, quiet) {
                Ok(opened) => return Ok(opened),
                Err(left) if started.elapsed() < self.timeout => std::thread::sleep(left),
                Err(_) => break,
            }
        }
        let cause = format!("the product still searches as `{}`, for an attempt that has ended", self.login_of(lane));
        Err(outage(FaultKind::Blocked("stop that work in the product, and resume").because(cause)))
    }

    /// Puts alerts into the index that a product polls. The lane must be open, since the product may search at once.
    pub(crate) fn offer(&self, lane: usize, alerts: &[Alert], attempt: &str) -> Reached<()> {
        let documents: Vec<_> = alerts.iter().map(|alert| raised(alert, attempt)).collect();
        self.server()?.backend.show_alerts(lane, &documents).map_err(outage)
    }

    /// The lane's attempt has ended.
    pub(crate) fn clear(&self, lane: usize) {
        let Ok(server) = self.server() else { return };
        server.lanes[lane].end_attempt();
        // A fault here costs no result, and staging the next attempt will meet it again.
        let _ = server.backend.clear(lane);
    }

    /// Stops listening, and deletes what was staged if the run is finished.
    pub(crate) fn close(&self, is_finished: bool) {
        let wrong_logins = self.wrong_logins();
        let Some(server) = self.server.lock().take() else { return };
        if let Some((runtime, _)) = self.listening.lock().take() {
            std::thread::sleep(CLOSING_WAIT);
            runtime.shutdown_background();
        }
        if wrong_logins > 0 {
            notices::leave(format!("Requests that the gateway refused for a wrong or missing login: {wrong_logins}."));
        }
        if is_finished
            && !self.stage.keep
            && let Err(fault) = server.backend.delete_all()
        {
            notices::leave(format!("What the gateway staged could not all be deleted: {}", fault.cause));
        }
    }
}

fn outage(fault: Fault) -> Fault {
    Fault { is_outage: true, ..fault }
}

/// An alert as the index holds it. A resume gives it the same id, so that the product does not take it up twice.
fn raised(alert: &Alert, attempt: &str) -> (String, Alert) {
    let id = format!("{attempt}-{}", &sha256_hex(compact_json(alert))[..8]);
    let now = Utc::now().to_rfc3339_opts(SecondsFormat::Millis, true);
    let mut document = alert.clone();
    let added = [("@timestamp", now.as_str()), ("attempt", attempt), ("alert_id", &id)];
    document.extend(added.map(|(field, value)| (field.to_owned(), value.into())));
    (id, document)
}

/// A bare word or IP address may as well stand in a log, so it counts only with its port.
fn address_pattern(url: &str) -> Result<Regex> {
    let url = Url::parse(url).map_err(Error::input)?;
    let (host, port) = (regex::escape(url.host_str().unwrap_or_default()), url.port_or_known_default().unwrap_or(0));
    let is_full_name = matches!(url.host(), Some(Host::Domain(name)) if name.contains('.'));
    let start = if host.starts_with('\\') { "" } else { r"\b" };
    Regex::new(&format!(r"(?-u){start}{host}(?::{port}){}\b", if is_full_name { "?" } else { "" }))
        .map_err(Error::input)
}
