//! Reads a sealed bag as a stranger's input, and checks its files and its signature.

use std::io::BufRead;
use std::path::Path;

use super::Certificate;
use super::bag::{CERTIFICATE, DECLARATION, FINGERPRINT_FIELD, INFO, MANIFEST, SIGNATURE, TAG_MANIFEST};
use super::manifest::{Manifest, measure};
use super::store::{Store, fault, unreadable};
use crate::digest::sha256_hex;
use crate::error::{Error, Result};
use crate::input::MIB;

/// The most that the listed files may hold together, unpacked.
const LARGEST_PACKAGE: u64 = 16 << 30;
const LARGEST_MANIFEST: u64 = 64 * MIB;
const LARGEST_TAG_FILE: u64 = MIB;

/// What the tag manifest lists.
const COVERED: [&str; 3] = [DECLARATION, INFO, MANIFEST];
/// What no manifest lists, since the signature vouches for it.
const SEAL: [&str; 3] = [TAG_MANIFEST, SIGNATURE, CERTIFICATE];

/// A package is intact only if `check_files` finds no fault and `check_signature` passes.
#[derive(Debug)]
pub(crate) struct Package {
    store: Store,
    payload: Listing,
    tags: Listing,
}

/// A manifest as it was read once, so that the bytes whose signature is checked are the bytes that were used.
#[derive(Debug)]
struct Listing {
    bytes: Result<Vec<u8>>,
    manifest: Manifest,
    faults: Vec<Error>,
}

impl Listing {
    fn read(store: &Store, name: &str, limit: u64, belongs: fn(&str) -> bool) -> Self {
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
        let store = Store::open(path)?;
        let payload = Listing::read(&store, MANIFEST, LARGEST_MANIFEST, is_payload);
        let tags = Listing::read(&store, TAG_MANIFEST, LARGEST_TAG_FILE, |name| COVERED.contains(&name));
        Ok(Self { store, payload, tags })
    }

    /// Every file that is changed, missing, added or irregular, and every bad line of a manifest.
    pub(crate) fn check_files(&self) -> Vec<Error> {
        let mut faults = [&self.store.faults[..], &self.tags.faults, &self.payload.faults].concat();
        let uncovered = COVERED.into_iter().filter(|name| self.tags.omits(name));
        faults.extend(uncovered.map(|name| fault(name, format!("{TAG_MANIFEST} does not cover the file"))));
        let lost = [SIGNATURE, CERTIFICATE].into_iter().filter(|name| !self.store.files.contains_key(*name));
        faults.extend(lost.map(|name| fault(name, "the file is missing")));

        let mut total = 0_u64;
        for (listed_in, listing) in [(TAG_MANIFEST, &self.tags), (MANIFEST, &self.payload)] {
            for (name, listed) in &listing.manifest.0 {
                total = total.saturating_add(self.store.files.get(name).copied().unwrap_or(0));
                if total > LARGEST_PACKAGE {
                    faults.push(too_large(name, "the package", LARGEST_PACKAGE));
                    break;
                }
                match self.digest_of(name) {
                    Ok(digest) if digest == *listed => {}
                    Ok(_) => faults.push(fault(name, format!("the file does not match its SHA-256 in {listed_in}"))),
                    Err(error) => faults.push(error),
                }
            }
        }

        let added = self.store.files.keys().filter(|name| match name.as_str() {
            name if is_payload(name) => self.payload.omits(name),
            name => !COVERED.contains(&name) && !SEAL.contains(&name),
        });
        faults.extend(added.map(|name| fault(name, "the file is in no manifest")));
        let mut seen = std::collections::HashSet::new();
        faults.retain(|fault| seen.insert(fault.one_line()));
        faults
    }

    /// Checks the signature over the tag manifest, and gives its signer. It does not judge the signer.
    pub(crate) fn check_signature(&self) -> Result<Certificate> {
        let certificate = Certificate::from_canonical_pem(&read_whole(&self.store, CERTIFICATE, LARGEST_TAG_FILE)?)
            .ok_or_else(|| fault(CERTIFICATE, "the file is not one certificate, in PEM as sealing writes it"))?;
        let signature = read_whole(&self.store, SIGNATURE, LARGEST_TAG_FILE)?;
        if !certificate.verifies(self.tags.bytes.as_ref().map_err(Error::clone)?, &signature) {
            let cause =
                format!("the signature does not match {TAG_MANIFEST} and {CERTIFICATE}: one of the three changed");
            return Err(fault(SIGNATURE, cause));
        }
        if self.sealed_fingerprint().is_some_and(|sealed| sealed != certificate.identity().fingerprint) {
            return Err(fault(CERTIFICATE, format!("this is not the certificate that {INFO} names")));
        }
        Ok(certificate)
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
            false if self.store.files.contains_key(name) => Err(fault(name, "the file is in no manifest")),
            false => Err(fault(name, "the file is missing")),
        }
    }

    fn digest_of(&self, name: &str) -> Result<String> {
        if name == MANIFEST {
            return self.payload.bytes.as_ref().map(sha256_hex).map_err(Error::clone);
        }
        self.store.with_reader(name, |reader| Ok(measure(reader).map_err(|error| unreadable(name, error))?.0))
    }

    /// A changed bag-info.txt is no witness against the certificate: `check_files` names it instead.
    fn sealed_fingerprint(&self) -> Option<String> {
        let info = String::from_utf8(read_whole(&self.store, INFO, LARGEST_TAG_FILE).ok()?).ok()?;
        let fingerprint = info.lines().find_map(|line| line.strip_prefix(FINGERPRINT_FIELD)?.strip_prefix(": "))?;
        (*self.tags.manifest.0.get(INFO)? == sha256_hex(&info)).then(|| fingerprint.to_owned())
    }
}

fn is_payload(name: &str) -> bool {
    name.starts_with("data/")
}

fn too_large(name: &str, what: &str, limit: u64) -> Error {
    fault(name, format!("{what} is over the limit of {limit} bytes"))
}

fn require_within(store: &Store, name: &str, limit: u64) -> Result<()> {
    match store.files.get(name) {
        Some(size) if *size > limit => Err(too_large(name, "the file", limit)),
        _ => Ok(()),
    }
}

fn read_whole(store: &Store, name: &str, limit: u64) -> Result<Vec<u8>> {
    require_within(store, name, limit)?;
    store.with_reader(name, |reader| {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map_err(|error| unreadable(name, error))?;
        Ok(bytes)
    })
}
