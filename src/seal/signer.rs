//! A P-256 key and its certificate: made, saved and loaded as a pair.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use chrono::{DateTime, Datelike, TimeDelta, Utc};
use der::Decode;
use der::pem::LineEnding;
use p256::SecretKey;
use p256::ecdsa::signature::Signer as _;
use p256::ecdsa::{Signature, SigningKey};
use p256::pkcs8::{DecodePrivateKey, EncodePrivateKey, PrivateKeyInfoRef};
use rcgen::{CertificateParams, DistinguishedName, DnType, IsCa, KeyPair, KeyUsagePurpose};

use super::pem::{self, Block};
use super::{Certificate, Identity};
use crate::error::{Error, Result};
use crate::output::{already_there, write_new};

const VALID_FOR: TimeDelta = TimeDelta::days(3653);
/// X.509's bound on a common name.
const LONGEST_NAME: usize = 64;
const USE_P256: &str = "use a P-256 (prime256v1) key and its certificate; `huntproof keygen` makes a pair";

/// Its `Debug` shows no key material.
#[derive(Clone, Debug)]
pub(crate) struct Signer {
    key: SigningKey,
    certificate: Certificate,
}

impl Signer {
    pub(crate) const KEY_FILE: &str = "signer.key";
    pub(crate) const CERTIFICATE_FILE: &str = "signer.crt";

    /// A new key with a self-signed certificate, good for ten years.
    pub(crate) fn generate(name: &str) -> Result<Self> {
        let name = name.trim();
        if name.is_empty() || name.chars().count() > LONGEST_NAME || name.contains(char::is_control) {
            return Err(Error::input(format!("a signer's name is 1 to {LONGEST_NAME} characters on one line"))
                .remedy("give the name of the person or team that signs"));
        }
        let cannot = |cause: &dyn std::fmt::Display| Error::failed(format!("cannot make a key: {cause}"));
        let pair = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).map_err(|error| cannot(&error))?;
        let issued = parameters(name, Utc::now()).self_signed(&pair).map_err(|error| cannot(&error))?;
        Ok(Self {
            key: SigningKey::from_pkcs8_der(pair.serialized_der()).map_err(|error| cannot(&error))?,
            certificate: Certificate::from_der(issued.der()).ok_or_else(|| cannot(&"its certificate is malformed"))?,
        })
    }

    /// Writes both files or neither, and overwrites nothing.
    pub(crate) fn save(&self, folder: &Path) -> Result<()> {
        let (key_path, certificate_path) = (folder.join(Self::KEY_FILE), folder.join(Self::CERTIFICATE_FILE));
        if let Some(taken) = [&key_path, &certificate_path].into_iter().find(|path| path.symlink_metadata().is_ok()) {
            return Err(already_there(taken));
        }
        if folder.exists() && !folder.is_dir() {
            return Err(Error::input("this is not a folder").in_file(folder).remedy("name a folder for the two files"));
        }
        let pem = self.key.to_pkcs8_pem(LineEnding::LF).map_err(|_| Error::failed("cannot encode the key"))?;
        fs::create_dir_all(folder).map_err(Error::writing(folder))?;
        // A temporary file has mode 0600 from its first moment.
        let mut draft = tempfile::NamedTempFile::new_in(folder).map_err(Error::writing(folder))?;
        draft.write_all(pem.as_bytes()).and_then(|()| draft.as_file().sync_all()).map_err(Error::writing(&key_path))?;
        write_new(&certificate_path, self.certificate.to_pem().as_bytes())?;
        draft.persist_noclobber(&key_path).map(drop).map_err(|refused| {
            let _ = fs::remove_file(&certificate_path);
            match refused.error.kind() {
                ErrorKind::AlreadyExists => already_there(&key_path),
                _ => Error::writing(&key_path)(refused.error),
            }
        })
    }

    /// Reads a pair, and refuses one that could not seal a package now.
    pub(crate) fn load(key: &Path, certificate: &Path) -> Result<Self> {
        let key_path = key;
        let key = read_key(key_path)?;
        let (certificate, block) = Certificate::leaf_in(certificate)?;
        let public = certificate.public_key();
        if public.ok_or_else(|| block.refuse("the certificate's key is not P-256", USE_P256))? != *key.verifying_key() {
            let cause = format!("the certificate does not match the key in {}", key_path.display());
            return Err(block.refuse(cause, "name the certificate that was issued for this key"));
        }
        let (Identity { not_before, not_after, .. }, now) = (certificate.identity(), Utc::now());
        if now > not_after {
            let remedy = "renew it, or make a new pair with `huntproof keygen`";
            return Err(block.refuse(format!("the certificate expired on {not_after}"), remedy));
        }
        if now < not_before {
            let remedy = "check this machine's clock, or use a certificate that is valid now";
            return Err(block.refuse(format!("the certificate is not yet valid: it starts on {not_before}"), remedy));
        }
        if !certificate.may_sign_documents() {
            let remedy = "use a certificate whose key usage has digitalSignature or nonRepudiation";
            return Err(block.refuse("the certificate's key usage does not allow signing documents", remedy));
        }
        Ok(Self { key, certificate })
    }

    pub(crate) fn identity(&self) -> Identity {
        self.certificate.identity()
    }

    pub(crate) fn certificate(&self) -> &Certificate {
        &self.certificate
    }

    /// ECDSA over the SHA-256 of `message`, in DER. The nonce is RFC 6979's, so signing again gives the same bytes.
    pub(super) fn sign(&self, message: &[u8]) -> Vec<u8> {
        let signature: Signature = self.key.sign(message);
        signature.to_der().as_bytes().to_vec()
    }
}

fn parameters(name: &str, now: DateTime<Utc>) -> CertificateParams {
    let midnight = |time: DateTime<Utc>| rcgen::date_time_ymd(time.year(), time.month() as u8, time.day() as u8);
    let mut parameters = CertificateParams::default();
    parameters.distinguished_name = DistinguishedName::new();
    parameters.distinguished_name.push(DnType::CommonName, name);
    // From yesterday, for a verifier whose clock is behind.
    parameters.not_before = midnight(now - TimeDelta::days(1));
    parameters.not_after = midnight(now + VALID_FOR);
    parameters.is_ca = IsCa::ExplicitNoCa;
    parameters.key_usages = vec![KeyUsagePurpose::DigitalSignature, KeyUsagePurpose::ContentCommitment];
    parameters
}

fn read_key(path: &Path) -> Result<SigningKey> {
    let blocks = pem::blocks(path)?;
    let mut keys = blocks.iter().filter(|block| block.is_private_key());
    match (keys.next(), keys.next(), blocks.iter().find(|block| block.label == "CERTIFICATE")) {
        (Some(key), None, _) => decode_key(key),
        (_, Some(second), _) => Err(second.refuse("the file holds more than one key", "keep only the signer's key")),
        (None, _, Some(certificate)) => Err(certificate.refuse(
            "this is a certificate, not a private key",
            "name the private key (signer.key); the two files may be swapped",
        )),
        (None, _, None) => Err(Error::input("the file holds no private key")
            .in_file(path)
            .on_line(1)
            .remedy("name a PEM file with a PRIVATE KEY or EC PRIVATE KEY block")),
    }
}

fn decode_key(block: &Block) -> Result<SigningKey> {
    const RSA: der::oid::ObjectIdentifier = der::oid::ObjectIdentifier::new_unwrap("1.2.840.113549.1.1.1");
    if block.is_encrypted() {
        let remedy = "decrypt a copy with `openssl pkey -in KEY -out COPY`, and keep it private";
        return Err(block.refuse("the key is encrypted", remedy));
    }
    let der = block.der()?;
    if block.label.starts_with("RSA") || PrivateKeyInfoRef::from_der(&der).is_ok_and(|key| key.algorithm.oid == RSA) {
        return Err(block.refuse("this is an RSA key", USE_P256));
    }
    let key = match block.label.as_str() {
        "PRIVATE KEY" => SecretKey::from_pkcs8_der(&der).ok(),
        "EC PRIVATE KEY" => SecretKey::from_sec1_der(&der).ok(),
        _ => return Err(block.refuse("the key is in neither PKCS#8 nor SEC1 form", USE_P256)),
    };
    key.map(SigningKey::from)
        .ok_or_else(|| block.refuse("the key is not on the named curve P-256, or is damaged", USE_P256))
}
