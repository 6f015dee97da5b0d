//! A signed statement: one JSON file that people can read, and that suits git.
//!
//! The signature is over `statement` as compact JSON, which is what `jq -cj .statement` prints.

use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::{DateTime, SubsecRound, Utc};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::certificate::Chain;
use super::signatory::Signatory;
use super::signer::Signer;
use super::timestamp::Timestamp;
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::base::input::files::open_document;
use crate::base::json::{compact_json, json_value, pretty_json};
use crate::base::text::printable;

const LARGEST_STATEMENT: u64 = 16 * MIB;

/// A statement whose signature holds. The signer is not judged.
#[derive(Clone, Debug)]
pub(crate) struct Statement<T> {
    pub(crate) body: T,
    /// The SHA-256 of what was signed.
    pub(crate) digest: String,
    pub(crate) signatory: Signatory,
}

/// All but `statement` is in base64.
#[derive(Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Envelope<Body = Value> {
    statement: Signed<Body>,
    signature: String,
    certificates: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    timestamp: Option<String>,
}

#[derive(Deserialize, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
struct Signed<Body> {
    format: u32,
    /// So that a signature on one kind of statement cannot pass for another.
    kind: String,
    body: Body,
    signed_at: DateTime<Utc>,
    /// The fingerprint of each certificate, from the signer's own.
    signer: Vec<String>,
    timestamped: bool,
}

fn fingerprints(chain: &Chain) -> Vec<String> {
    chain.all().map(|certificate| sha256_hex(certificate.der())).collect()
}

impl<T: Serialize> Statement<T> {
    /// Gives the text of the file.
    pub(crate) fn sign(kind: &str, body: &T, signer: &Signer, at: DateTime<Utc>) -> Result<String> {
        let statement = Signed {
            format: 1,
            kind: kind.to_owned(),
            body: json_value(body),
            signed_at: at.trunc_subsecs(0),
            signer: fingerprints(&signer.chain),
            timestamped: signer.timestamps(),
        };
        let signature = signer.sign(compact_json(&statement).as_bytes())?;
        Ok(pretty_json(&Envelope {
            statement,
            timestamp: signer.stamp(&signature)?.map(|timestamp| BASE64_STANDARD.encode(timestamp.to_reply())),
            signature: BASE64_STANDARD.encode(signature),
            certificates: signer.chain.all().map(|certificate| BASE64_STANDARD.encode(certificate.der())).collect(),
        }))
    }
}

impl<T: DeserializeOwned> Statement<T> {
    pub(crate) fn open(kind: &str, path: &Path) -> Result<Self> {
        Self::check(kind, open_document(path, LARGEST_STATEMENT)?.text()).map_err(|error| error.in_file(path))
    }

    pub(crate) fn check(kind: &str, text: &str) -> Result<Self> {
        let unreadable = |error: serde_json::Error| {
            Error::unverified(format!("this is not a signed {kind}: {}", printable(&error.to_string())))
        };
        let envelope: Envelope = serde_json::from_str(text).map_err(unreadable)?;
        // Else a key that is given twice could show a reader one value, and us another. Git may change line ends.
        let is_as_written = pretty_json(&envelope).lines().eq(text.trim_end().lines());
        let Envelope { statement, signature, certificates, timestamp } = envelope;
        if statement.format != 1 {
            return Err(Error::failed(format!("format {} is not known", statement.format))
                .remedy("check it with the release that made it, or a later one"));
        }
        let decode = |text: &String| BASE64_STANDARD.decode(text).ok();
        let (signed, signature) = (compact_json(&statement), decode(&signature).unwrap_or_default());
        let chain = Chain::from_ders(certificates.iter().map(decode))
            .filter(|chain| fingerprints(chain) == statement.signer)
            .filter(|chain| is_as_written && chain.leaf.verifies(signed.as_bytes(), &signature))
            .ok_or_else(|| Error::unverified(format!("the {kind} was changed after it was signed")))?;
        if statement.kind != kind {
            return Err(Error::unverified(format!("this is a {}, not a {kind}", printable(&statement.kind))));
        }
        if statement.timestamped != timestamp.is_some() {
            return Err(Error::unverified("a timestamp was removed or added after signing"));
        }
        let timestamp = timestamp.map(|reply| Timestamp::check_reply(&decode(&reply).unwrap_or_default(), &signature));
        let signatory = Signatory { chain, signed_at: statement.signed_at, timestamp: timestamp.transpose()? };
        let body = serde_json::from_value(statement.body).map_err(unreadable)?;
        Ok(Self { body, digest: sha256_hex(signed), signatory })
    }
}
