//! The connection's rules: whom it trusts, what it shows, and which proxy it goes through.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use secrecy::ExposeSecret;
use ureq::tls::{Certificate, ClientCert, PemItem, PrivateKey, RootCerts, TlsConfig, parse_pem};
use ureq::{Agent, Proxy, ProxyProtocol};
use url::Url;

use crate::base::error::{Error, Result};
use crate::base::input::Document;
use crate::base::input::MIB;
use crate::base::input::files::open_document;
use crate::protocol::settings::access::{Access, Tls};
use crate::subject::secrets::Secrets;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub(super) fn build(
    access: &Access,
    folder: &Path,
    timeout: Duration,
    workers: usize,
    secrets: &Secrets,
) -> Result<Agent> {
    let config = Agent::config_builder()
        .http_status_as_error(false)
        // Only the plan's hosts are contacted: no redirect, and no proxy from the environment.
        .max_redirects(0)
        .proxy(access.proxy.as_ref().map(|url| proxy(url, access.proxy_login_env.as_deref(), secrets)).transpose()?)
        .user_agent(concat!("huntproof/", env!("CARGO_PKG_VERSION")))
        .max_idle_connections(workers)
        .max_idle_connections_per_host(workers)
        .timeout_connect(Some(CONNECT_TIMEOUT))
        .timeout_send_body(Some(timeout.max(CONNECT_TIMEOUT)))
        .timeout_recv_response(Some(timeout))
        .timeout_recv_body(Some(timeout))
        .tls_config(tls(access.tls.as_ref(), folder)?);
    Ok(config.build().new_agent())
}

fn proxy(url: &str, login_env: Option<&str>, secrets: &Secrets) -> Result<Proxy> {
    let url = Url::parse(url).map_err(Error::input)?;
    let protocol = if url.scheme() == "https" { ProxyProtocol::Https } else { ProxyProtocol::Http };
    let mut proxy = Proxy::builder(protocol)
        .host(url.host_str().unwrap_or_default())
        .port(url.port_or_known_default().unwrap_or_default());
    if let Some(variable) = login_env {
        let login = secrets.read(variable, "proxy_login_env")?;
        let (user, password) = login.expose_secret().split_once(':').unwrap_or((login.expose_secret(), ""));
        secrets.add(password);
        proxy = proxy.username(user).password(password);
    }
    proxy.build().map_err(|_| Error::input("the proxy's address or login cannot be used").remedy("check `proxy`"))
}

fn tls(files: Option<&Tls>, folder: &Path) -> Result<TlsConfig> {
    let open = |path: &Path| open_document(&folder.join(path), 4 * MIB);
    #[expect(deprecated, reason = "the other provider is a long C build, and ring is here for certificates already")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let roots = match files.and_then(|files| files.ca.as_deref()) {
        Some(path) => RootCerts::new_with_certs(&certificates(&open(path)?)?),
        None => RootCerts::PlatformVerifier,
    };
    let own = files.and_then(|files| files.cert.as_deref().zip(files.key.as_deref()));
    let own = own.map(|(chain, key)| client_certificate(&open(chain)?, &open(key)?, &provider)).transpose()?;
    let config = TlsConfig::builder().root_certs(roots).client_cert(own).unversioned_rustls_crypto_provider(provider);
    Ok(config.build())
}

fn certificates(file: &Document) -> Result<Vec<Certificate<'static>>> {
    let certificate = |item| if let Ok(PemItem::Certificate(certificate)) = item { Some(certificate) } else { None };
    let found: Vec<_> = parse_pem(file.text().as_bytes()).filter_map(certificate).collect();
    if found.is_empty() {
        return Err(Error::input("there is no certificate here").in_file(file.path()).remedy("give a PEM file"));
    }
    Ok(found)
}

fn client_certificate(
    chain: &Document,
    key_file: &Document,
    provider: &rustls::crypto::CryptoProvider,
) -> Result<ClientCert> {
    let refuse = |cause: String| {
        Error::input(cause).in_file(key_file.path()).remedy("give the certificate's own key, as PEM with no password")
    };
    let key =
        PrivateKey::from_pem(key_file.text().as_bytes()).map_err(|_| refuse("there is no key here".to_owned()))?;
    let chain = certificates(chain)?;
    // A pair that does not match would otherwise show only as the first call fails.
    let key_der = key.der().to_vec().try_into().map_err(|cause: &str| refuse(cause.to_owned()))?;
    rustls::sign::CertifiedKey::from_der(vec![chain[0].der().to_vec().into()], key_der, provider)
        .map_err(|error| refuse(format!("the key does not go with the certificate: {error}")))?;
    Ok(ClientCert::new_with_certs(&chain, key))
}
