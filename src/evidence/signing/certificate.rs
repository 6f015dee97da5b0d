//! An X.509 certificate: who it names, and whether its key made a signature.

use chrono::{DateTime, Utc};
use der::oid::ObjectIdentifier;
use der::pem::LineEnding;
use der::{Decode, Encode};
use p256::ecdsa::signature::Verifier;
use p256::ecdsa::{Signature, VerifyingKey};
use p256::pkcs8::DecodePublicKey;
use rustls::pki_types::{SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer};
use serde::Serialize;
use x509_cert::ext::pkix::{BasicConstraints, ExtendedKeyUsage, KeyUsage};
use x509_cert::time::Time;

use super::pem::Block;
use crate::base::digest::sha256_hex;
use crate::base::error::Result;
use crate::base::text::printable;

pub(super) const RSA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.1.1");
pub(super) const LABEL: &str = "CERTIFICATE";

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
    /// It names itself as its issuer. Another issuer's name earns no trust by itself.
    pub(crate) self_signed: bool,
    pub(crate) not_before: DateTime<Utc>,
    pub(crate) not_after: DateTime<Utc>,
}

impl Certificate {
    /// The different certificates among the blocks of a user's file, and at least one.
    pub(super) fn all_in(blocks: &[Block]) -> Result<Vec<(Self, &Block)>> {
        let mut found: Vec<(Self, &Block)> = Vec::new();
        for block in blocks.iter().filter(|block| block.label == LABEL) {
            let certificate = Self::from_der(&block.der()?).ok_or_else(|| {
                block.refuse("this is not a well-formed X.509 certificate", "export the certificate again")
            })?;
            if found.iter().all(|(known, _)| *known != certificate) {
                found.push((certificate, block));
            }
        }
        match blocks.iter().find(|block| block.is_private_key()) {
            _ if !found.is_empty() => Ok(found),
            Some(key) => Err(key.refuse(
                "this is a private key, not a certificate",
                "name the certificate (signer.crt) with --cert or --trust; the two files may be swapped",
            )),
            None => Err(blocks[0]
                .refuse("the file holds no certificate", "name a file with a `-----BEGIN CERTIFICATE-----` line")),
        }
    }

    /// Takes strict DER only, so that one certificate has one fingerprint.
    pub(crate) fn from_der(der: &[u8]) -> Option<Self> {
        let parsed = Box::new(x509_cert::Certificate::from_der(der).ok()?);
        (parsed.to_der().ok()? == der).then(|| Self { der: der.to_vec(), parsed })
    }

    fn to_pem(&self) -> String {
        der::pem::encode_string(LABEL, LineEnding::LF, &self.der).expect("the label is valid and DER is short enough")
    }

    pub(crate) fn der(&self) -> &[u8] {
        &self.der
    }

    pub(crate) fn x509(&self) -> &x509_cert::Certificate {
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

    pub(super) fn is_valid_at(&self, time: DateTime<Utc>) -> bool {
        let Identity { not_before, not_after, .. } = self.identity();
        (not_before..=not_after).contains(&time)
    }

    pub(super) fn public_key_der(&self) -> Vec<u8> {
        self.parsed.tbs_certificate().subject_public_key_info().to_der().expect("it was read as strict DER")
    }

    pub(super) fn has_rsa_key(&self) -> bool {
        self.parsed.tbs_certificate().subject_public_key_info().algorithm.oid == RSA
    }

    fn key_usage_allows(&self, allows: fn(&KeyUsage) -> bool) -> bool {
        let usage = self.parsed.tbs_certificate().get_extension::<KeyUsage>();
        usage.is_ok_and(|usage| usage.is_none_or(|(_, usage)| allows(&usage)))
    }

    pub(super) fn may_sign_documents(&self) -> bool {
        self.key_usage_allows(|usage| usage.digital_signature() || usage.non_repudiation())
    }

    pub(super) fn may_issue(&self) -> bool {
        let constraints = self.parsed.tbs_certificate().get_extension::<BasicConstraints>();
        matches!(constraints, Ok(Some((_, constraints))) if constraints.ca)
            && self.key_usage_allows(KeyUsage::key_cert_sign)
    }

    /// Its extended key usages. None if it does not restrict them.
    pub(super) fn purposes(&self) -> Option<Vec<ObjectIdentifier>> {
        let usage = self.parsed.tbs_certificate().get_extension::<ExtendedKeyUsage>();
        usage.map_or(Some(Vec::new()), |usage| usage.map(|(_, usage)| usage.0))
    }

    /// Whether this key signed the SHA-256 of `message`: by ECDSA on P-256 in strict DER, or by RSA PKCS#1 v1.5.
    pub(crate) fn verifies(&self, message: &[u8], signature: &[u8]) -> bool {
        if self.has_rsa_key() {
            return self.verifies_by(webpki::ring::RSA_PKCS1_2048_8192_SHA256, message, signature);
        }
        let key = VerifyingKey::from_public_key_der(&self.public_key_der());
        let (Ok(key), Ok(parsed)) = (key, Signature::from_der(signature)) else { return false };
        parsed.to_der().as_bytes() == signature && key.verify(message, &parsed).is_ok()
    }

    pub(super) fn verifies_by(
        &self,
        algorithm: &dyn SignatureVerificationAlgorithm,
        message: &[u8],
        signature: &[u8],
    ) -> bool {
        let key = SubjectPublicKeyInfoDer::from(self.public_key_der());
        webpki::RawPublicKeyEntity::try_from(&key)
            .is_ok_and(|key| key.verify_signature(algorithm, message, signature).is_ok())
    }

    /// By their names alone.
    pub(super) fn issued(&self, other: &Self) -> bool {
        let (own, other) = (self.parsed.tbs_certificate(), other.parsed.tbs_certificate());
        other.issuer() == own.subject() && other.subject() != own.subject()
    }
}

/// A certificate, and those that came with it as its issuers. Nothing here says that they are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Chain {
    pub(crate) leaf: Certificate,
    pub(crate) issuers: Vec<Certificate>,
}

impl Chain {
    /// Puts the leaf's issuers in order, and leaves out the rest.
    pub(super) fn of(leaf: Certificate, mut others: Vec<Certificate>) -> Self {
        let mut issuers = Vec::new();
        others.retain(|other| *other != leaf);
        while let Some(next) = others.iter().position(|other| other.issued(issuers.last().unwrap_or(&leaf))) {
            issuers.push(others.remove(next));
        }
        Self { leaf, issuers }
    }

    /// The first is the leaf.
    pub(super) fn from_ders(ders: impl IntoIterator<Item = Option<Vec<u8>>>) -> Option<Self> {
        let mut certificates = ders.into_iter().map(|der| Certificate::from_der(&der?));
        Some(Self { leaf: certificates.next()??, issuers: certificates.collect::<Option<_>>()? })
    }

    /// Takes only what [`Self::to_pem`] writes, so that no byte of the file is free to change.
    pub(crate) fn from_canonical_pem(pem: &[u8]) -> Option<Self> {
        let pem = str::from_utf8(pem).ok()?;
        let blocks = pem.split_inclusive("-----END CERTIFICATE-----\n");
        let ders = blocks.map(|block| der::pem::decode_vec(block.as_bytes()).ok().map(|(_, der)| der));
        Self::from_ders(ders).filter(|chain| chain.to_pem() == pem)
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &Certificate> {
        std::iter::once(&self.leaf).chain(&self.issuers)
    }

    pub(crate) fn to_pem(&self) -> String {
        self.all().map(Certificate::to_pem).collect()
    }
}
