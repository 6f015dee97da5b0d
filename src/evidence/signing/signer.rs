//! A key, its certificates and its timestamp authority: all that signing needs.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use chrono::{DateTime, Datelike, TimeDelta, Utc};
use rcgen::{CertificateParams, DistinguishedName, DnType, IsCa, KeyPair, KeyUsagePurpose};

use super::authority::Authority;
use super::certificate::{Certificate, Chain, Identity};
use super::key::Key;
use super::source::{Source, Variable};
use super::timestamp::Timestamp;
use crate::base::error::{Error, Result};
use crate::base::output::{already_there, write_new};

const VALID_FOR: TimeDelta = TimeDelta::days(3653);
/// X.509's bound on a common name.
const LONGEST_NAME: usize = 64;
/// PDF/A allows a signature 32 KiB, which the chain shares with a timestamp.
const LARGEST_CHAIN: usize = 12 << 10;

/// Its `Debug` shows no key material.
#[derive(Clone, Debug)]
pub(crate) struct Signer {
    key: Key,
    pub(crate) chain: Chain,
    authority: Option<Authority>,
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
        let leaf = Certificate::from_der(issued.der()).ok_or_else(|| cannot(&"its certificate is malformed"))?;
        let key = Key::from_pkcs8(pair.serialized_der()).ok_or_else(|| cannot(&"it is malformed"))?;
        Ok(Self { key, chain: Chain::of(leaf, Vec::new()), authority: None })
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
        let pem = self.key.to_pem().ok_or_else(|| Error::failed("cannot encode the key"))?;
        fs::create_dir_all(folder).map_err(Error::writing(folder))?;
        // A temporary file has mode 0600 from its first moment.
        let mut draft = tempfile::NamedTempFile::new_in(folder).map_err(Error::writing(folder))?;
        draft.write_all(pem.as_bytes()).and_then(|()| draft.as_file().sync_all()).map_err(Error::writing(&key_path))?;
        write_new(&certificate_path, self.chain.to_pem().as_bytes())?;
        draft.persist_noclobber(&key_path).map(drop).map_err(|refused| {
            let _ = fs::remove_file(&certificate_path);
            match refused.error.kind() {
                ErrorKind::AlreadyExists => already_there(&key_path),
                _ => Error::writing(&key_path)(refused.error),
            }
        })
    }

    /// Reads a pair of plain files.
    pub(crate) fn load(key: &Path, certificate: &Path) -> Result<Self> {
        Self::read(&Source::File(key.to_owned()), Some(&Source::File(certificate.to_owned())), None)
    }

    /// Reads a key with its certificates, which may be in the same source. Refuses one that could not seal now.
    pub(crate) fn read(key: &Source, certificates: Option<&Source>, password: Option<&Variable>) -> Result<Self> {
        let key_blocks = key.blocks(password)?;
        let (key_place, key) = (key.place(), Key::among(&key_blocks, password)?);
        let blocks = certificates.map_or(Ok(key_blocks), |source| source.blocks(password))?;
        let certificates = Certificate::all_in(&blocks)?;
        let trial = key.sign(b"")?;
        let mut own = certificates.iter().filter(|(certificate, _)| certificate.verifies(b"", &trial));
        let (leaf, block) = own.next().ok_or_else(|| {
            let cause = format!("the certificate does not match the key in {}", key_place.display());
            certificates[0].1.refuse(cause, "name the certificate that was issued for this key")
        })?;
        if let Some((_, second)) = own.next() {
            return Err(second.refuse("there is more than one certificate for this key", "keep only the one to use"));
        }
        if !leaf.may_sign_documents() {
            let remedy = "use a certificate whose key usage has digitalSignature or nonRepudiation";
            return Err(block.refuse("the certificate's key usage does not allow signing documents", remedy));
        }
        let chain = Chain::of(leaf.clone(), certificates.iter().map(|(other, _)| other.clone()).collect());
        if chain.all().map(|certificate| certificate.der().len()).sum::<usize>() > LARGEST_CHAIN {
            let cause = format!("the chain is over the limit of {LARGEST_CHAIN} bytes");
            return Err(block.refuse(cause, "leave out its root, which a verifier gets by another route"));
        }
        let signer = Self { key, chain, authority: None };
        signer.require_valid_at(Utc::now()).map_err(|error| block.locate(error))?;
        Ok(signer)
    }

    /// Every signature is then timestamped, and signing pauses if the authority gives no timestamp.
    pub(crate) fn stamped_by(self, authority: Option<Authority>) -> Self {
        Self { authority, ..self }
    }

    pub(crate) fn timestamps(&self) -> bool {
        self.authority.is_some()
    }

    pub(crate) fn require_valid_at(&self, time: DateTime<Utc>) -> Result<()> {
        let Identity { not_before, not_after, .. } = self.identity();
        if time > not_after {
            return Err(Error::input(format!("the certificate expired on {not_after}"))
                .remedy("renew it, or make a new pair with `huntproof keygen`"));
        }
        if time < not_before {
            return Err(Error::input(format!("the certificate is not yet valid: it starts on {not_before}"))
                .remedy("check this machine's clock, or use a certificate that is valid now"));
        }
        Ok(())
    }

    pub(crate) fn identity(&self) -> Identity {
        self.chain.leaf.identity()
    }

    pub(crate) fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        self.key.sign(message)
    }

    /// A timestamp on the signature, if this signer has an authority.
    pub(crate) fn stamp(&self, signature: &[u8]) -> Result<Option<Timestamp>> {
        let Some(authority) = &self.authority else { return Ok(None) };
        let timestamp = authority.stamp(signature)?;
        if !self.chain.leaf.is_valid_at(timestamp.time) {
            return Err(
                authority.failure(format!("at its time, {}, the signer's certificate is not valid", timestamp.time))
            );
        }
        Ok(Some(timestamp))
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
