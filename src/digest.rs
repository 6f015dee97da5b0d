//! SHA-256, as the lower-case hex that manifests and the ledger use.

use sha2::{Digest, Sha256};

pub(crate) fn sha256_hex(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// Half the SHA-256 of a value's compact JSON, where many are kept and size matters.
pub(crate) fn short_digest(value: &serde_json::Value) -> String {
    sha256_hex(value.to_string())[..32].to_owned()
}
