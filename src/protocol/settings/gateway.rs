//! Where the gateway listens for a product, and whom it lets in.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Gateway")]
pub(crate) struct GatewaySettings {
    #[serde(default = "usual_address", deserialize_with = "address")]
    #[schemars(with = "SocketAddr")]
    pub(crate) listen: SocketAddr,
    /// The variable that holds the logins, as `user:password`, one on a line. Each is a lane.
    pub(crate) logins_env: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tls: Option<ServerCertificate>,
    /// How long a lane must be silent between one attempt and the next.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) quiet_seconds: Option<f64>,
}

impl GatewaySettings {
    pub(crate) fn quiet_seconds(&self) -> f64 {
        self.quiet_seconds.unwrap_or(1.0)
    }
}

/// PEM files, relative to the plan.
#[derive(Clone, Debug, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct ServerCertificate {
    pub(crate) cert: PathBuf,
    pub(crate) key: PathBuf,
}

fn usual_address() -> SocketAddr {
    SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 9201)
}

fn address<'de, D: serde::Deserializer<'de>>(given: D) -> Result<SocketAddr, D::Error> {
    let remedy =
        |_| serde::de::Error::custom(format!("`listen` takes an IP address and a port, such as {}", usual_address()));
    String::deserialize(given)?.parse().map_err(remedy)
}
