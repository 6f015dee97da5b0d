//! Reads a sealed bag as a stranger's input, and checks its files and its signature.

pub(super) mod container;
mod copy;

use std::io::BufRead;
use std::path::Path;

use chrono::Utc;
use rayon::prelude::*;

use super::bag::{
    CERTIFICATE, CHAIN_FIELD, DECLARATION, FINGERPRINT_FIELD, INFO, MANIFEST, SIGNATURE, TAG_MANIFEST, TIME_FIELD,
    TIMESTAMP, TIMESTAMP_FIELD,
};
use super::manifest::Manifest;
use super::signing::certificate::Chain;
use super::signing::signatory::Signatory;
use super::signing::timestamp::Timestamp;
use crate::base::digest::{measure, sha256_hex};
use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use container::{Container, MISSING, UNLISTED, fault, unreadable};

/// The most that the files may hold together, unpacked.
pub(super) const LARGEST_PACKAGE: u64 = 16 << 30;
const LARGEST_MANIFEST: u64 = 64 * MIB;
const LARGEST_TAG_FILE: u64 = MIB;
/// What the tag manifest lists.
const COVERED: [&str; 3] = [DECLARATION, INFO, MANIFEST];
/// What no manifest lists, since the signature vouches for it.
const SEAL: [&str; 3] = [TAG_MANIFEST, SIGNATURE, CERTIFICATE];
/// Nobody signs this file. It only says that the missing files were left out on purpose.
const PARTIAL: &str = "PARTIAL.txt";
const PARTIAL_NOTICE: &str = "This is a partial copy of an evidence package. Files that manifest-sha256.txt lists were withheld.\n\
    The original signature covers the files that are here. Their figures are the signer's claim, and cannot be recomputed.\n";

/// A package is intact only if `check_files` finds no fault, and `check_signature` and `check_timestamp` pass.
#[derive(Debug)]
pub(crate) struct Package {
    pub(super) store: Container,
    payload: Listing,
    tags: Listing,
    /// bag-info.txt, unless it changed. It is then no witness against another file, and `check_files` names it.
    info: Option<String>,
}

/// A manifest as it was read once, so that the bytes whose signature is checked are the bytes that were used.
#[derive(Debug)]
struct Listing {
    bytes: Result<Vec<u8>>,
    manifest: Manifest,
    faults: Vec<Error>,
}

impl Listing {
    fn read(store: &Container, name: &str, limit: u64, belongs: fn(&str) -> bool) -> Self {
        let bytes = read_whole(store, name, limit);
        let (manifest, faults) = match &bytes {
            Ok(bytes) => Manifest::parse(name, bytes, belongs),
            Err(error) => (Manifest::default(), vec![error.clone()]),
        };
        Self { bytes, manifest, faults }
    }

    /// A manifest that is lost is one fault, not one for each file that it listed.
    fn omits(&self, name: &str) -> bool {
        self.bytes.is_ok() && !self.manifest.0.contains_key(name)
    }
}

impl Package {
    /// Opens a folder or its ZIP. A damaged package opens, so that its faults can be named.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let store = Container::open(path)?;
        let payload = Listing::read(&store, MANIFEST, LARGEST_MANIFEST, is_payload);
        let tags = Listing::read(&store, TAG_MANIFEST, LARGEST_TAG_FILE, |name| COVERED.contains(&name));
        let info = read_whole(&store, INFO, LARGEST_TAG_FILE).ok().and_then(|bytes| String::from_utf8(bytes).ok());
        let info = info.filter(|info| tags.manifest.0.get(INFO) == Some(&sha256_hex(info)));
        Ok(Self { store, payload, tags, info })
    }

    /// Every file that is changed, missing, added or irregular, and every bad line of a manifest.
    pub(crate) fn check_files(&self) -> Vec<Error> {
        self.check_files_but(false)
    }

    /// Whether it says that it is a partial copy. Such a one never passes `check_files`.
    pub(crate) fn is_partial(&self) -> bool {
        read_whole(&self.store, PARTIAL, LARGEST_TAG_FILE).is_ok_and(|notice| notice == PARTIAL_NOTICE.as_bytes())
    }

    /// As `check_files`, for a partial copy, which may lack payload files.
    pub(crate) fn check_kept_files(&self) -> Vec<Error> {
        self.check_files_but(true)
    }

    /// Whether a listed payload file is there.
    pub(crate) fn holds(&self, name: &str) -> bool {
        self.listed_digest(name).is_some() && self.store.files.contains_key(name)
    }

    /// The length of a file that is there.
    pub(crate) fn size(&self, name: &str) -> Option<u64> {
        self.store.files.get(name).copied()
    }

    fn check_files_but(&self, withheld: bool) -> Vec<Error> {
        let mut faults = [&self.store.faults[..], &self.tags.faults, &self.payload.faults].concat();
        let uncovered = COVERED.into_iter().filter(|name| self.tags.omits(name));
        faults.extend(uncovered.map(|name| fault(name, format!("{TAG_MANIFEST} does not cover the file"))));
        let is_stamped = self.field(TIMESTAMP_FIELD).is_some();
        let seal = [SIGNATURE, CERTIFICATE].into_iter().chain(is_stamped.then_some(TIMESTAMP));
        let lost = seal.filter(|name| !self.store.files.contains_key(*name));
        faults.extend(lost.map(|name| fault(name, MISSING)));

        if self.store.size() > LARGEST_PACKAGE {
            let largest = self.store.files.iter().max_by_key(|(_, size)| **size);
            faults.extend(largest.map(|(name, _)| too_large(name, "the package", LARGEST_PACKAGE)));
            return faults;
        }
        for (listed_in, listing) in [(TAG_MANIFEST, &self.tags), (MANIFEST, &self.payload)] {
            let kept =
                listing.manifest.0.par_iter().filter(|(name, _)| !withheld || !is_payload(name) || self.holds(name));
            faults.par_extend(kept.filter_map(|(name, listed)| match self.digest_of(name) {
                Ok(digest) if digest == *listed => None,
                Ok(_) => Some(fault(name, format!("the file does not match its SHA-256 in {listed_in}"))),
                Err(error) => Some(error),
            }));
        }

        let added = self.store.files.keys().filter(|name| match name.as_str() {
            name if is_payload(name) => self.payload.omits(name),
            PARTIAL => !withheld,
            TIMESTAMP => !is_stamped && self.info.is_some(),
            name => !COVERED.contains(&name) && !SEAL.contains(&name),
        });
        faults.extend(added.map(|name| fault(name, UNLISTED)));
        let mut seen = std::collections::HashSet::new();
        faults.retain(|fault| seen.insert(fault.one_line()));
        faults
    }

    /// Checks the signature over the tag manifest. It does not judge the signer, and leaves the timestamp out.
    pub(crate) fn check_signature(&self) -> Result<Signatory> {
        let pem = read_whole(&self.store, CERTIFICATE, LARGEST_TAG_FILE)?;
        let chain = Chain::from_canonical_pem(&pem)
            .ok_or_else(|| fault(CERTIFICATE, "the file is not a certificate, in PEM as sealing writes it"))?;
        let signature = read_whole(&self.store, SIGNATURE, LARGEST_TAG_FILE)?;
        if !chain.leaf.verifies(self.tags.bytes.as_ref().map_err(Error::clone)?, &signature) {
            let cause =
                format!("the signature does not match {TAG_MANIFEST} and {CERTIFICATE}: one of the three changed");
            return Err(fault(SIGNATURE, cause));
        }
        let issuers = (!chain.issuers.is_empty()).then(|| sha256_hex(&pem));
        if self.field(FINGERPRINT_FIELD).is_some_and(|sealed| sealed != chain.leaf.identity().fingerprint)
            || self.info.is_some() && self.field(CHAIN_FIELD) != issuers.as_deref()
        {
            return Err(fault(CERTIFICATE, format!("this is not the certificate that {INFO} names")));
        }
        let signed_at = self.field(TIME_FIELD).and_then(|time| time.parse().ok()).unwrap_or_else(Utc::now);
        Ok(Signatory { chain, signed_at, timestamp: None })
    }

    /// None if the package was sealed without one.
    pub(crate) fn check_timestamp(&self) -> Result<Option<Timestamp>> {
        if self.field(TIMESTAMP_FIELD).is_none() {
            return Ok(None);
        }
        if !self.store.files.contains_key(TIMESTAMP) {
            return Err(fault(TIMESTAMP, format!("the timestamp that {INFO} names was removed")));
        }
        let [reply, signature] = [TIMESTAMP, SIGNATURE].map(|name| read_whole(&self.store, name, LARGEST_TAG_FILE));
        Timestamp::check_reply(&reply?, &signature?).map(Some).map_err(|error| error.in_file(TIMESTAMP))
    }

    /// The SHA-256 of the tag manifest, which stands for every file. It means something once the checks have passed.
    pub(crate) fn digest(&self) -> String {
        sha256_hex(self.tags.bytes.as_deref().unwrap_or_default())
    }

    /// A field of bag-info.txt.
    pub(crate) fn field(&self, label: &str) -> Option<&str> {
        self.info.as_ref()?.lines().find_map(|line| line.strip_prefix(label)?.strip_prefix(": "))
    }

    /// The listed payload files in order, each starting with `data/`.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.payload.manifest.0.keys().map(String::as_str)
    }

    /// The SHA-256 that the manifest gives for a payload file.
    pub(crate) fn listed_digest(&self, name: &str) -> Option<&str> {
        self.payload.manifest.0.get(name).map(String::as_str)
    }

    /// A listed file of at most `limit` bytes. Its hash is left to `check_files`, so a changed file can be examined.
    pub(crate) fn read(&self, name: &str, limit: u64) -> Result<Vec<u8>> {
        self.require_listed(name)?;
        read_whole(&self.store, name, limit)
    }

    /// Streams a listed file, whose hash is likewise left to `check_files`. Calls may nest.
    pub(crate) fn with_reader<T>(&self, name: &str, read: impl FnOnce(&mut dyn BufRead) -> Result<T>) -> Result<T> {
        self.require_listed(name)?;
        require_within(&self.store, name, LARGEST_PACKAGE)?;
        self.store.with_reader(name, read)
    }

    fn require_listed(&self, name: &str) -> Result<()> {
        match [&self.payload, &self.tags].iter().any(|listing| listing.manifest.0.contains_key(name)) {
            true => Ok(()),
            false if self.store.files.contains_key(name) => Err(fault(name, UNLISTED)),
            false => Err(fault(name, MISSING)),
        }
    }

    fn digest_of(&self, name: &str) -> Result<String> {
        if name == MANIFEST {
            return self.payload.bytes.as_ref().map(sha256_hex).map_err(Error::clone);
        }
        self.store.with_reader(name, |reader| Ok(measure(reader).map_err(|error| unreadable(name, error))?.0))
    }
}

fn is_payload(name: &str) -> bool {
    name.starts_with("data/")
}

fn too_large(name: &str, what: &str, limit: u64) -> Error {
    fault(name, format!("{what} is over the limit of {limit} bytes"))
}

fn require_within(store: &Container, name: &str, limit: u64) -> Result<()> {
    match store.files.get(name) {
        Some(size) if *size > limit => Err(too_large(name, "the file", limit)),
        _ => Ok(()),
    }
}

fn read_whole(store: &Container, name: &str, limit: u64) -> Result<Vec<u8>> {
    require_within(store, name, limit)?;
    store.with_reader(name, |reader| {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map_err(|error| unreadable(name, error))?;
        Ok(bytes)
    })
}
