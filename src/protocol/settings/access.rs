//! How a server is reached and logged in to. A plan names the variables that hold secrets, never the secrets.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::base::words::words;

/// The settings that the subject and the stage each have.
#[derive(Clone, Debug)]
pub(crate) struct Access {
    pub(crate) key_env: Option<String>,
    /// With none, the key goes in `Authorization`.
    pub(crate) key_header: Option<String>,
    pub(crate) key_prefix: Option<String>,
    pub(crate) oauth: Option<OAuth>,
    pub(crate) headers: IndexMap<String, String>,
    pub(crate) tls: Option<Tls>,
    pub(crate) proxy: Option<String>,
    pub(crate) proxy_login_env: Option<String>,
}

/// The client-credentials grant of RFC 6749, section 4.4.
#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct OAuth {
    pub(crate) token_url: String,
    pub(crate) client_id: String,
    pub(crate) client_secret_env: String,
    pub(crate) scope: Option<String>,
    pub(crate) audience: Option<String>,
    #[serde(default)]
    pub(crate) credentials_in: CredentialsIn,
}

words! {
    #[derive(Default)]
    CredentialsIn {
        #[default]
        Body = "body",
        Header = "header",
    }
}

/// PEM files.
#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Tls {
    /// The roots to trust, in place of the system's.
    pub(crate) ca: Option<PathBuf>,
    pub(crate) cert: Option<PathBuf>,
    pub(crate) key: Option<PathBuf>,
}
