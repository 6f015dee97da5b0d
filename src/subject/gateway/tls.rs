//! The certificate that the gateway shows.

use std::path::Path;
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::TlsAcceptor;

use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::base::input::files::open_document;
use crate::protocol::settings::gateway::ServerCertificate;

pub(super) fn acceptor(files: &ServerCertificate, folder: &Path) -> Result<TlsAcceptor> {
    let open = |path: &Path| open_document(&folder.join(path), MIB);
    let (chain_file, key_file) = (open(&files.cert)?, open(&files.key)?);
    let chain: Vec<_> = CertificateDer::pem_slice_iter(chain_file.text().as_bytes()).map_while(|it| it.ok()).collect();
    if chain.is_empty() {
        return Err(Error::input("there is no certificate here").in_file(chain_file.path()).remedy("give a PEM file"));
    }
    let refuse = |cause: String| {
        Error::input(cause).in_file(key_file.path()).remedy("give the certificate's own key, as PEM with no password")
    };
    let key = PrivateKeyDer::from_pem_slice(key_file.text().as_bytes())
        .map_err(|_| refuse("there is no key here".to_owned()))?;
    #[expect(deprecated, reason = "the other provider is a long C build, and ring is here for certificates already")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .and_then(|config| config.with_no_client_auth().with_single_cert(chain, key))
        .map_err(|error| refuse(format!("the key does not go with the certificate: {error}")))?;
    Ok(Arc::new(config).into())
}
