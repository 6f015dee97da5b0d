//! Takes connections, and ends those that say nothing or crowd others out.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::{Builder, Runtime};
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_rustls::TlsAcceptor;

use super::intake;
use super::server::Server;

/// With as many to the SIEM, that is within the 1,024 open files that a process usually may have.
pub(super) const MOST_CONNECTIONS: usize = 400;
const LARGEST_HEAD: usize = 64 * 1024;
/// A product thinks for minutes between searches, and not every client can reconnect.
const IDLE_TIME: Duration = Duration::from_secs(900);
/// To close on a client that is still sending would reset the connection before it has read its refusal.
const LINGER: Duration = Duration::from_secs(2);
const WAIT_FOR_FILES: Duration = Duration::from_millis(50);

/// In the order in which connections give way to a new one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    /// It has shown no login since it opened, at this time.
    Unknown(Instant),
    Idle(Instant),
    Busy,
}

impl Standing {
    fn deadline(self, sending_time: Duration) -> Instant {
        match self {
            // A moment more than a body may take, so that a slow one is told why it is refused.
            Self::Unknown(since) => since + sending_time + LINGER,
            Self::Idle(since) => since + IDLE_TIME,
            Self::Busy => Instant::now() + IDLE_TIME,
        }
    }
}

type Shared = Arc<Mutex<Standing>>;

/// Serves until the runtime is shut down.
pub(super) fn start(
    address: SocketAddr,
    tls: Option<TlsAcceptor>,
    server: Arc<Server>,
) -> std::io::Result<(Runtime, SocketAddr)> {
    let runtime = Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let listener = runtime.block_on(TcpListener::bind(address))?;
    let address = listener.local_addr()?;
    runtime.spawn(accept(listener, tls, server));
    Ok((runtime, address))
}

async fn accept(listener: TcpListener, tls: Option<TlsAcceptor>, server: Arc<Server>) {
    let mut open: Vec<(Shared, JoinHandle<()>)> = Vec::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            sleep(WAIT_FOR_FILES).await;
            continue;
        };
        open.retain(|(_, task)| !task.is_finished());
        if open.len() >= MOST_CONNECTIONS {
            let standings = open.iter().map(|(standing, _)| *standing.lock()).zip(0..);
            match standings.min().filter(|(standing, _)| *standing != Standing::Busy) {
                Some((_, first)) => open.swap_remove(first).1.abort(),
                None => continue,
            }
        }
        let standing = Arc::new(Mutex::new(Standing::Unknown(Instant::now())));
        open.push((standing.clone(), tokio::spawn(connection(stream, tls.clone(), server.clone(), standing))));
    }
}

async fn connection(mut stream: TcpStream, tls: Option<TlsAcceptor>, server: Arc<Server>, standing: Shared) {
    // Otherwise a response in two packets waits some 40 ms for the client's acknowledgement.
    let _ = stream.set_nodelay(true);
    match tls {
        None => converse(&mut stream, &server, &standing).await,
        Some(tls) => match timeout(server.sending_time, tls.accept(&mut stream)).await {
            Ok(Ok(secured)) => converse(secured, &server, &standing).await,
            _ => return,
        },
    }
    let _ = timeout(LINGER, tokio::io::copy(&mut stream, &mut tokio::io::sink())).await;
}

async fn converse(stream: impl AsyncRead + AsyncWrite + Unpin, server: &Arc<Server>, standing: &Shared) {
    let service = service_fn(|request: hyper::Request<hyper::body::Incoming>| async {
        let lane = server.logins.lane_of(request.headers());
        lane.inspect(|_| *standing.lock() = Standing::Busy);
        let response = intake::answer(server.clone(), lane, request.map(Body::new)).await;
        lane.inspect(|_| *standing.lock() = Standing::Idle(Instant::now()));
        Ok::<_, Infallible>(response.map(Body::from))
    });
    let mut serving =
        pin!(http1::Builder::new().max_buf_size(LARGEST_HEAD).serve_connection(TokioIo::new(stream), service));
    let deadline = || standing.lock().deadline(server.sending_time);
    while timeout_at(deadline(), &mut serving).await.is_err() && deadline() > Instant::now() {}
}
