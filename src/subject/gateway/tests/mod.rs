//! The server on a real socket, before a SIEM whose routes say what kind of request each is.

mod lanes;
mod logins;
mod refusals;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::body::Bytes;
use axum::http::{Request, Response, StatusCode};
use parking_lot::{Mutex, RwLock};
use serde_json::{Value, json};

use super::backend::{Backend, Kind, Reached, Served};
use super::logins::Logins;
use super::{Gateway, Lane, Seen};
use crate::protocol::investigation::Alert;
use crate::protocol::settings::file::SubjectFile;
use crate::protocol::settings::kind::ByKind;
use crate::protocol::settings::product::{Preset, SiemSettings};
use crate::protocol::staging::PhaseLogs;
use crate::subject::FaultKind;
use crate::subject::secrets::Secrets;

const LOGINS: &str = "ann:first-pass-1\nbob:second-pass-2";
pub(crate) const ANN: &str = "Authorization: Bearer first-pass-1\r\n";
const BOB: &str = "Authorization: Bearer second-pass-2\r\n";
const SIEM: &str = "https://siem.example:9200";
/// Only a test that has failed waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Default)]
struct Siem {
    served: AtomicUsize,
    deletions: AtomicUsize,
    alerts: Mutex<Value>,
    /// While a test holds it, every request waits in the SIEM.
    hold: RwLock<()>,
}

impl Backend for Arc<Siem> {
    fn load_background(&self, _: &PhaseLogs, _: i64, _: usize) -> Reached<(usize, bool)> {
        Ok((0, true))
    }

    fn show(&self, _: usize, _: &PhaseLogs, _: i64) -> Reached<Duration> {
        Ok(Duration::ZERO)
    }

    fn show_alerts(&self, _: usize, alerts: &[(String, Alert)]) -> Reached<()> {
        *self.alerts.lock() = json!(alerts);
        Ok(())
    }

    fn clear(&self, _: usize) -> Reached<()> {
        Ok(())
    }

    fn delete_all(&self) -> Reached<()> {
        self.deletions.fetch_add(1, Ordering::SeqCst);
        Ok(())
    }

    fn kind_of(&self, _: usize, request: &Request<Bytes>) -> Kind {
        match request.uri().path() {
            "/" => Kind::Information,
            "/alerts" => Kind::Alerts,
            "/page" => Kind::Page,
            "/three" => Kind::Search(3),
            "/write" => Kind::Refused(StatusCode::FORBIDDEN, "only reading is allowed".into()),
            _ => Kind::Search(1),
        }
    }

    fn serve(&self, lane: usize, request: &Request<Bytes>) -> Reached<Served> {
        self.served.fetch_add(1, Ordering::SeqCst);
        drop(self.hold.read());
        let headers: Vec<&str> = request.headers().keys().map(|name| name.as_str()).collect();
        let body = match request.uri().path() {
            "/down" => return Err(FaultKind::Absent.because(format!("nothing listens at {SIEM}"))),
            "/panic" => panic!("a fault of our own"),
            "/huge" => " ".repeat(5 << 20),
            "/alerts" => self.alerts.lock().to_string(),
            _ => json!({"lane": lane, "headers": headers, "body": String::from_utf8_lossy(request.body())}).to_string(),
        };
        let response = Response::builder().header("content-type", "application/json").header("set-cookie", "siem=1");
        Ok(Served { response: response.body(body.into()).unwrap(), shown: vec!["ev-1".into()] })
    }

    fn error(&self, status: StatusCode, cause: &str) -> Response<Bytes> {
        Response::builder().status(status).body(json!({"siem_error": cause}).to_string().into()).unwrap()
    }
}

pub(crate) struct Rig {
    pub(crate) gateway: Arc<Gateway>,
    siem: Arc<Siem>,
}

pub(crate) struct Answer {
    status: u16,
    head: String,
    body: String,
}

impl Answer {
    fn read(mut stream: impl Read) -> Self {
        let mut text = String::new();
        stream.read_to_string(&mut text).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Self { status: head[9..12].parse().unwrap(), head: head.to_lowercase(), body: body.to_owned() }
    }

    fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap()
    }

    #[track_caller]
    fn is_refusal(&self, status: u16) {
        assert_eq!((self.status, self.json()["siem_error"].is_string()), (status, true), "{}", self.body);
    }
}

impl Rig {
    pub(crate) fn new() -> Self {
        Self::with(Preset::Opensearch, json!({}), PATIENCE)
    }

    fn with(preset: Preset, mut settings: Value, timeout: Duration) -> Self {
        let usual = [("listen", json!("127.0.0.1:0")), ("logins_env", json!("UNUSED")), ("quiet_seconds", json!(0))];
        usual.into_iter().for_each(|(key, value)| _ = settings.as_object_mut().unwrap().entry(key).or_insert(value));
        let (secrets, siem) = (Secrets::default(), Arc::<Siem>::default());
        let (logins, settings) = (Logins::parse(LOGINS, false, &secrets), serde_json::from_value(settings).unwrap());
        let gateway =
            Gateway::with_logins(logins.unwrap(), &settings, &stage(preset), timeout, Path::new(""), &secrets).unwrap();
        gateway.stand_before(Box::new(siem.clone())).unwrap();
        gateway.listen().unwrap();
        Self { gateway: gateway.into(), siem }
    }

    pub(crate) fn begin(&self, lane: usize, attempt: &str) -> Lane {
        self.gateway.begin(lane, &PhaseLogs::default(), 0, attempt).unwrap()
    }

    fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(self.gateway.url().split_once("//").unwrap().1).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    /// Sends a request's head, and leaves the rest to the caller.
    fn start(&self, line: &str, headers: &str) -> TcpStream {
        let mut stream = self.connect();
        stream.write_all(head(line, headers).as_bytes()).unwrap();
        stream
    }

    fn post(&self, line: &str, headers: &str, body: impl AsRef<[u8]>) -> TcpStream {
        let mut stream = self.start(line, &format!("{headers}Content-Length: {}\r\n", body.as_ref().len()));
        stream.write_all(body.as_ref()).unwrap();
        stream
    }

    pub(crate) fn send(&self, line: &str, headers: &str, body: impl AsRef<[u8]>) -> Answer {
        Answer::read(self.post(line, headers, body))
    }

    /// Sends a request that the attempt lets through, and gives what the attempt saw of it.
    fn allowed(&self, lane: &Lane, line: &str, headers: &str, body: impl AsRef<[u8]>) -> (Answer, Seen) {
        let stream = self.post(line, headers, body);
        let seen = allow(lane);
        (Answer::read(stream), seen)
    }

    fn await_served(&self, count: usize) {
        while self.siem.served.load(Ordering::SeqCst) < count {
            std::thread::sleep(Duration::from_millis(1));
        }
    }
}

fn stage(preset: Preset) -> SiemSettings {
    let subject = json!({"kind": "offline", "stage": {"preset": preset, "url": SIEM}});
    match serde_json::from_value::<SubjectFile>(subject).unwrap().parse().unwrap().by_kind {
        ByKind::Offline(offline) => offline.stage.unwrap(),
        _ => unreachable!(),
    }
}

fn head(line: &str, headers: &str) -> String {
    format!("{line} HTTP/1.1\r\nHost: gateway\r\nConnection: close\r\n{headers}\r\n")
}

fn allow(lane: &Lane) -> Seen {
    let seen = lane.next(PATIENCE).unwrap();
    match &seen {
        Seen::Search { verdict, .. } => verdict.send(Ok(())).unwrap(),
        Seen::Action { result, .. } => result.send(json!({"done": true})).unwrap(),
        other => panic!("{other:?}"),
    }
    seen
}

fn waiting(lane: &Lane) -> Vec<Seen> {
    std::iter::from_fn(|| lane.next(Duration::ZERO)).collect()
}

/// The lane has recorded one refusal, and still answers a search.
#[track_caller]
fn goes_on(rig: &Rig, lane: &Lane) {
    let seen = waiting(lane);
    assert!(matches!(seen[..], [Seen::Refused { .. }]), "{seen:?}");
    assert_eq!(rig.allowed(lane, "POST /search", ANN, "{}").0.status, 200);
}
