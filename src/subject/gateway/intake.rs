//! Reads a stranger's request within limits, and lets only known headers pass either way.

use std::io::Read;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody, to_bytes};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Request, Response, StatusCode, header};
use flate2::read::{MultiGzDecoder, ZlibDecoder};
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::server::{MOST_AT_ONCE, Refusal, Server, Visit};
use super::session;
use crate::base::input::MIB;
use crate::subject::FaultKind;

pub(super) const LARGEST_BODY: usize = MIB as usize;
const HEADERS_IN: [&str; 4] = ["content-type", "accept", "user-agent", "x-elastic-client-meta"];
const HEADERS_OUT: [&str; 2] = ["content-type", "x-elastic-product"];

/// `lane` is that of the request's login, if it has a right one.
pub(super) async fn answer(server: Arc<Server>, lane: Option<usize>, request: Request<Body>) -> Response<Bytes> {
    while lane.is_some_and(|lane| server.lanes[lane].is_held()) {
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    let (head, body) = request.into_parts();
    let mut response = match lane {
        _ if server.is_splunk && session::is_login(&head) => {
            let form = read(&head, body, session::LARGEST_FORM, server.sending_time).await.unwrap_or_default();
            session::log_in(&server.logins, &head, &form).unwrap_or_else(|| turn_away(&server, &head))
        }
        Some(lane) => admit(Visit::new(server, lane), head, body).await,
        None => turn_away(&server, &head),
    };
    *response.headers_mut() = only(response.headers(), &HEADERS_OUT);
    if response.status() == StatusCode::UNAUTHORIZED {
        // Some clients show their login only when asked.
        response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static(r#"Basic realm="gateway""#));
    }
    response
}

fn turn_away(server: &Arc<Server>, head: &Parts) -> Response<Bytes> {
    const CAUSE: &str = "the login is wrong or missing";
    server.wrong_logins.fetch_add(1, Ordering::Relaxed);
    // Anyone may send this, so a phase records it once, and with none of the sender's words.
    let meant = server.logins.lane_meant(&head.headers).map(|lane| Visit::new(server.clone(), lane));
    if let Some(visit) = meant.filter(|visit| visit.is_first(CAUSE)) {
        visit.record_refusal("(not recorded)", CAUSE);
    }
    as_asked(server, head, server.backend.error(StatusCode::UNAUTHORIZED, CAUSE))
}

/// An error in the format that a request asks for, as far as its head says.
fn as_asked(server: &Server, head: &Parts, error: Response<Bytes>) -> Response<Bytes> {
    server.backend.as_asked(&Request::from_parts(head.clone(), Bytes::new()), error)
}

async fn admit(visit: Visit, mut head: Parts, body: Body) -> Response<Bytes> {
    let line = format!("{} {}", head.method, head.uri.path_and_query().map_or("", |target| target.as_str()));
    let refuse = |refusal| as_asked(&visit.server, &head, visit.refuse(&line, refusal));
    let Ok(turn) = visit.server.turns[visit.lane].clone().try_acquire_owned() else {
        let cause = format!("a login may have {MOST_AT_ONCE} requests open at once");
        return refuse((StatusCode::TOO_MANY_REQUESTS, cause));
    };
    let body = match read(&head, body, LARGEST_BODY, visit.server.sending_time).await {
        Ok(body) => body,
        Err(refusal) => return refuse(refusal),
    };
    head.headers = only(&head.headers, &HEADERS_IN);
    let text = if body.is_empty() { line } else { format!("{line}\n{}", String::from_utf8_lossy(&body)) };
    let working = visit.clone();
    // The turn goes with the work, which goes on if the client hangs up.
    let answered = spawn_blocking(move || (working.answer(&Request::from_parts(head, body), &text), turn).0);
    answered.await.unwrap_or_else(|_| visit.fail(FaultKind::Passing.because("the gateway failed on a request")))
}

async fn read(head: &Parts, body: Body, most: usize, time: Duration) -> Result<Bytes, Refusal> {
    let too_large =
        || (StatusCode::PAYLOAD_TOO_LARGE, format!("a request's body must come whole, within {most} bytes"));
    let too_slow = format!("a request's body must come within {} seconds", time.as_secs());
    if body.size_hint().lower() > most as u64 {
        return Err(too_large());
    }
    let sent = timeout(time, to_bytes(body, most)).await.map_err(|_| (StatusCode::REQUEST_TIMEOUT, too_slow))?;
    let sent = sent.map_err(|_| too_large())?;
    let encoding = head.headers.get(header::CONTENT_ENCODING).filter(|_| !sent.is_empty());
    let unpacking: Box<dyn Read> = match encoding.map(|name| name.as_bytes().to_ascii_lowercase()).as_deref() {
        None | Some(b"identity") => return Ok(sent),
        Some(b"gzip") => Box::new(MultiGzDecoder::new(&sent[..])),
        Some(b"deflate") => Box::new(ZlibDecoder::new(&sent[..])),
        Some(_) => return Err((StatusCode::UNSUPPORTED_MEDIA_TYPE, "pack a body with gzip or deflate".to_owned())),
    };
    let mut unpacked = Vec::new();
    match unpacking.take(most as u64 + 1).read_to_end(&mut unpacked) {
        Ok(size) if size > most => Err(too_large()),
        Ok(_) => Ok(unpacked.into()),
        Err(error) => Err((StatusCode::BAD_REQUEST, format!("the body cannot be unpacked: {error}"))),
    }
}

fn only(headers: &HeaderMap, names: &[&str]) -> HeaderMap {
    let known = headers.iter().filter(|(name, _)| names.contains(&name.as_str()));
    known.map(|(name, value)| (name.clone(), value.clone())).collect()
}
