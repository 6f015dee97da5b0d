//! Serves the tools over Streamable HTTP or over our own standard input and output.

use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;

use axum::body::Body;
use axum::extract::Request;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use rmcp::ServiceExt;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use secrecy::{ExposeSecret, SecretString};
use subtle::ConstantTimeEq;
use tokio::runtime::{Builder, Runtime};

use super::tools::Tools;
use crate::subject::LARGEST_REPLY;

pub(super) const PATH: &str = "/mcp";

pub(super) fn runtime() -> std::io::Result<Runtime> {
    Builder::new_multi_thread().worker_threads(1).enable_all().build()
}

pub(super) fn serve_stdio(runtime: &Runtime, tools: Tools) {
    runtime.spawn(async move {
        if let Ok(service) = tools.clone().serve(rmcp::transport::stdio()).await {
            let _ = service.waiting().await;
        }
        tools.0.leave();
    });
}

/// `public_host` is the name by which an agent comes through a tunnel or a reverse proxy.
pub(super) fn serve_http(
    runtime: &Runtime,
    tools: Tools,
    address: SocketAddr,
    public_host: Option<String>,
    token: SecretString,
) -> std::io::Result<SocketAddr> {
    let listener = TcpListener::bind(address)?;
    listener.set_nonblocking(true)?;
    let address = listener.local_addr()?;
    let mut config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(LARGEST_REPLY as usize)
        .enforce_origin_validation();
    config.allowed_hosts.extend(public_host.into_iter().chain([address.ip().to_string()]));
    // Checking the host guards a loopback server against DNS rebinding. Any other has names that we cannot know.
    let config = if address.ip().is_loopback() { config } else { config.disable_allowed_hosts() };
    let _inside = runtime.enter();
    let service =
        StreamableHttpService::new(move || Ok(tools.clone()), Arc::new(NeverSessionManager::default()), config);
    let handle = move |request: Request| async move {
        if !is_admitted(&request, &token) {
            return (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")]).into_response();
        }
        service.handle(request).await.map(Body::new)
    };
    let listener = axum::serve::ListenerExt::tap_io(tokio::net::TcpListener::from_std(listener)?, |stream| {
        drop(stream.set_nodelay(true))
    });
    runtime.spawn(axum::serve(listener, axum::Router::new().route(PATH, axum::routing::any(handle))).into_future());
    Ok(address)
}

fn is_admitted(request: &Request, token: &SecretString) -> bool {
    let given = request.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    given.is_some_and(|(scheme, given)| {
        scheme.eq_ignore_ascii_case("bearer")
            && bool::from(given.trim().as_bytes().ct_eq(token.expose_secret().as_bytes()))
    })
}
