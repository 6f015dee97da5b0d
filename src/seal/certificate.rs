//! An X.509 certificate: who it names, and whether its key made a signature.

use std::path::Path;

use chrono::{DateTime, Utc};
use der::pem::LineEnding;
use der::{Decode, Encode};
use p256::ecdsa::signature::Verifier;
use p256::ecdsa::{Signature, VerifyingKey};
use p256::pkcs8::DecodePublicKey;
use serde::Serialize;
use x509_cert::ext::pkix::KeyUsage;
use x509_cert::time::Time;

use super::pem::{self, Block};
use super::printable;
use crate::digest::sha256_hex;
use crate::error::{Error, Result};

const LABEL: &str = "CERTIFICATE";

/// Two certificates are equal when every byte is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Certificate {
    der: Vec<u8>,
    parsed: Box<x509_cert::Certificate>,
}

/// What a certificate says of its holder. Only the fingerprint is more than a claim.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Identity {
    pub(crate) name: String,
    /// SHA-256 of the DER, in lower-case hex.
    pub(crate) fingerprint: String,
    /// It names itself as its issuer. Another issuer's name is not checked, so it earns no trust.
    pub(crate) self_signed: bool,
    pub(crate) not_before: DateTime<Utc>,
    pub(crate) not_after: DateTime<Utc>,
}

impl Certificate {
    /// Reads a user's PEM file, or the leaf of the chain in it. Any kind of key and any dates will do.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        Self::leaf_in(path).map(|(certificate, _)| certificate)
    }

    pub(super) fn leaf_in(path: &Path) -> Result<(Self, Block<'_>)> {
        let (blocks, others): (Vec<_>, Vec<_>) = pem::blocks(path)?.into_iter().partition(|block| block.label == LABEL);
        let mut chain: Vec<(Self, Block)> = Vec::new();
        for block in blocks {
            let certificate = Self::from_der(&block.der()?).ok_or_else(|| {
                block.refuse("this is not a well-formed X.509 certificate", "export the certificate again")
            })?;
            if chain.iter().all(|(known, _)| *known != certificate) {
                chain.push((certificate, block));
            }
        }
        let is_leaf: Vec<bool> =
            chain.iter().map(|(one, _)| !chain.iter().any(|(other, _)| one.issued(other))).collect();
        let mut leaves = chain.into_iter().zip(is_leaf).filter_map(|(entry, is_leaf)| is_leaf.then_some(entry));
        match (leaves.next(), leaves.next(), others.iter().find(|block| block.is_private_key())) {
            (Some(leaf), None, _) => Ok(leaf),
            (_, Some((_, second)), _) => Err(second.refuse(
                "the file holds the certificates of more than one signer",
                "keep only the signer's certificate, with or without its chain",
            )),
            (None, _, Some(key)) => Err(key.refuse(
                "this is a private key, not a certificate",
                "name the certificate (signer.crt); the two files may be swapped",
            )),
            (None, _, None) => Err(Error::input("the file holds no signer's certificate")
                .in_file(path)
                .on_line(1)
                .remedy("name a file with a `-----BEGIN CERTIFICATE-----` line")),
        }
    }

    /// Takes strict DER only, so that one certificate has one fingerprint.
    pub(super) fn from_der(der: &[u8]) -> Option<Self> {
        let parsed = Box::new(x509_cert::Certificate::from_der(der).ok()?);
        (parsed.to_der().ok()? == der).then(|| Self { der: der.to_vec(), parsed })
    }

    /// Takes only what [`Self::to_pem`] writes, so that no byte of the file is free to change.
    pub(super) fn from_canonical_pem(pem: &[u8]) -> Option<Self> {
        let (_, der) = der::pem::decode_vec(pem).ok()?;
        Self::from_der(&der).filter(|certificate| certificate.to_pem().as_bytes() == pem)
    }

    pub(super) fn to_pem(&self) -> String {
        der::pem::encode_string(LABEL, LineEnding::LF, &self.der).expect("the label is valid and DER is short enough")
    }

    pub(super) fn der(&self) -> &[u8] {
        &self.der
    }

    pub(super) fn x509(&self) -> &x509_cert::Certificate {
        &self.parsed
    }

    pub(crate) fn identity(&self) -> Identity {
        let fields = self.parsed.tbs_certificate();
        let common_name = fields.subject().common_name().ok().flatten();
        let utc = |time: Time| DateTime::UNIX_EPOCH + time.to_unix_duration();
        Identity {
            name: printable(&common_name.map_or_else(|| fields.subject().to_string(), String::from)),
            fingerprint: sha256_hex(&self.der),
            self_signed: fields.subject() == fields.issuer(),
            not_before: utc(fields.validity().not_before),
            not_after: utc(fields.validity().not_after),
        }
    }

    /// `None` for any key but P-256.
    pub(super) fn public_key(&self) -> Option<VerifyingKey> {
        VerifyingKey::from_public_key_der(&self.parsed.tbs_certificate().subject_public_key_info().to_der().ok()?).ok()
    }

    pub(super) fn may_sign_documents(&self) -> bool {
        let usage = self.parsed.tbs_certificate().get_extension::<KeyUsage>();
        usage.is_ok_and(|usage| usage.is_none_or(|(_, usage)| usage.digital_signature() || usage.non_repudiation()))
    }

    /// Whether `signature` is this key's ECDSA signature, in strict DER, over the SHA-256 of `message`.
    pub(super) fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        let (Some(key), Ok(parsed)) = (self.public_key(), Signature::from_der(signature)) else { return false };
        parsed.to_der().as_bytes() == signature && key.verify(message, &parsed).is_ok()
    }

    fn issued(&self, other: &Self) -> bool {
        let (own, other) = (self.parsed.tbs_certificate(), other.parsed.tbs_certificate());
        other.issuer() == own.subject() && other.subject() != own.subject()
    }
}
