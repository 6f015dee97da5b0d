//! Seals a folder as a signed BagIt 1.0 bag (RFC 8493).

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

use chrono::{DateTime, SecondsFormat, Utc};
use ring::digest::{Context, SHA256};
use walkdir::WalkDir;

use super::manifest::{Manifest, is_plain_name, name_within};
use super::signing::signer::Signer;
use crate::base::digest::{measure, sha256_hex};
use crate::base::error::{Error, Result};

pub(super) const DECLARATION: &str = "bagit.txt";
pub(super) const INFO: &str = "bag-info.txt";
pub(super) const MANIFEST: &str = "manifest-sha256.txt";
pub(super) const TAG_MANIFEST: &str = "tagmanifest-sha256.txt";
pub(crate) const CERTIFICATE: &str = "signatures/signer.crt";
pub(super) const SIGNATURE: &str = "signatures/tagmanifest.sig";
/// An authority's reply on the signature. In a folder that is not sealed yet, it shows that a timestamp is owed.
pub(crate) const TIMESTAMP: &str = "signatures/tagmanifest.tsr";
const SIGNATURES: &str = "signatures";
/// A fixed name, so that sealing again uses up the draft that a kill left.
const SIGNATURE_DRAFT: &str = "signatures/tagmanifest.sig.draft";
/// The field of bag-info.txt that puts the whole certificate, and not only its key, under the signature.
pub(super) const FINGERPRINT_FIELD: &str = "Signer-Certificate-SHA256";
/// Likewise for all of signer.crt, when issuers follow the certificate.
pub(super) const CHAIN_FIELD: &str = "Signer-Chain-SHA256";
pub(super) const TIME_FIELD: &str = "Signing-Time";
/// Under the signature, so that the timestamp cannot be taken off unnoticed.
pub(super) const TIMESTAMP_FIELD: &str = "Signature-Timestamp";
/// The top-level names that sealing creates.
pub(crate) const TAG_FILES: [&str; 5] = [DECLARATION, INFO, MANIFEST, TAG_MANIFEST, SIGNATURES];

/// Whether sealing finished. It says nothing of whether the seal holds.
pub(crate) fn is_sealed(folder: &Path) -> bool {
    folder.join(SIGNATURE).symlink_metadata().is_ok()
}

/// Refuses a signer without an authority if a timestamp is owed, and one with an authority if it is too late.
pub(crate) fn require_timestamp_as_asked(folder: &Path, signer: &Signer) -> Result<()> {
    let timestamp = folder.join(TIMESTAMP);
    match (is_sealed(folder), timestamp.symlink_metadata().is_ok(), signer.timestamps()) {
        (false, true, false) => Err(Error::input("this was begun with --tsa, and is not sealed without a timestamp")
            .in_file(folder)
            .remedy(format!("give --tsa again, with any authority; to do without, delete {}", timestamp.display()))),
        (true, false, true) => Err(Error::input("this package is already sealed, without a timestamp")
            .in_file(folder)
            .remedy("leave out --tsa, or name a new folder")),
        _ => Ok(()),
    }
}

/// Leaves an empty timestamp, if the signer has an authority. Sealing renames the real one over it, so no kill can lose it.
pub(crate) fn owe_timestamp(folder: &Path, signer: &Signer) -> Result<()> {
    let (signatures, timestamp) = (folder.join(SIGNATURES), folder.join(TIMESTAMP));
    if signer.timestamps() && timestamp.symlink_metadata().is_err() {
        fs::create_dir_all(&signatures).map_err(Error::writing(&signatures))?;
        replace(&timestamp, &[])?;
        sync_where_possible(&signatures);
        sync_where_possible(folder);
    }
    Ok(())
}

/// Reads a payload file for another purpose and hashes it on the way, so that sealing need not read it again.
pub(crate) struct Measured {
    name: &'static str,
    file: File,
    hasher: Context,
    length: u64,
}

impl Measured {
    pub(crate) fn open(folder: &Path, name: &'static str) -> Result<Self> {
        let path = folder.join(name);
        let file = File::open(&path).map_err(Error::reading(&path))?;
        Ok(Self { name, file, hasher: Context::new(&SHA256), length: 0 })
    }

    /// The digest and length of the whole file, however much of it was read before.
    fn finish(mut self) -> io::Result<(String, u64)> {
        io::copy(&mut self, &mut io::sink())?;
        Ok((hex::encode(self.hasher.finish()), self.length))
    }
}

impl Read for Measured {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.file.read(buffer)?;
        self.hasher.update(&buffer[..count]);
        self.length += count as u64;
        Ok(count)
    }
}

/// Seals all that is under `data/`. Safe to repeat after a kill; a finished seal is never replaced.
pub(crate) fn seal(folder: &Path, signer: &Signer, at: DateTime<Utc>, info: &[(&str, String)]) -> Result<()> {
    seal_with(folder, signer, at, info, None)
}

/// As [`seal`], with one file that was hashed already.
pub(crate) fn seal_with(
    folder: &Path,
    signer: &Signer,
    at: DateTime<Utc>,
    info: &[(&str, String)],
    known: Option<Measured>,
) -> Result<()> {
    require_timestamp_as_asked(folder, signer)?;
    let (payload, octets) = measure_payload(folder, known)?;
    let (manifest, certificate) = (payload.to_text(), signer.chain.to_pem());
    if is_sealed(folder) {
        let holds = |name, text: &str| fs::read(folder.join(name)).is_ok_and(|bytes| bytes == text.as_bytes());
        if holds(MANIFEST, &manifest) && holds(CERTIFICATE, &certificate) {
            return Ok(());
        }
        return Err(Error::input("this package is already sealed, with other contents or by another signer")
            .in_file(folder)
            .remedy("check it with `huntproof verify`, or name a new folder"));
    }

    let mut own = vec![
        ("Bagging-Date", at.format("%Y-%m-%d").to_string()),
        ("Payload-Oxum", format!("{octets}.{}", payload.0.len())),
        (FINGERPRINT_FIELD, signer.identity().fingerprint),
        (TIME_FIELD, at.to_rfc3339_opts(SecondsFormat::Secs, true)),
    ];
    own.extend((!signer.chain.issuers.is_empty()).then(|| (CHAIN_FIELD, sha256_hex(&certificate))));
    own.extend(signer.timestamps().then(|| (TIMESTAMP_FIELD, TIMESTAMP.to_owned())));
    let info: String = own.iter().chain(info).map(|(label, value)| format!("{label}: {}\n", one_line(value))).collect();
    let declaration = "BagIt-Version: 1.0\nTag-File-Character-Encoding: UTF-8\n";
    let covered = [(DECLARATION, declaration), (INFO, &info), (MANIFEST, &manifest)];
    let tags = Manifest(covered.iter().map(|(name, text)| (name.to_string(), sha256_hex(text))).collect()).to_text();

    let signatures = folder.join(SIGNATURES);
    fs::create_dir_all(&signatures).map_err(Error::writing(&signatures))?;
    for (name, text) in covered.into_iter().chain([(TAG_MANIFEST, tags.as_str()), (CERTIFICATE, &certificate)]) {
        replace(&folder.join(name), text.as_bytes())?;
    }
    let (draft, signature) = (folder.join(SIGNATURE_DRAFT), folder.join(SIGNATURE));
    let signed = signer.sign(tags.as_bytes())?;
    if let Some(timestamp) = signer.stamp(&signed)? {
        replace(&draft, &timestamp.to_reply())?;
        fs::rename(&draft, folder.join(TIMESTAMP)).map_err(Error::writing(&folder.join(TIMESTAMP)))?;
    }
    replace(&draft, &signed)?;
    sync_where_possible(&signatures);
    sync_where_possible(folder);
    fs::rename(&draft, &signature).map_err(Error::writing(&signature))?;
    sync_where_possible(&signatures);
    Ok(())
}

fn measure_payload(folder: &Path, mut known: Option<Measured>) -> Result<(Manifest, u64)> {
    let data = folder.join("data");
    let cannot =
        |path: &Path, cause: &dyn std::fmt::Display| Error::failed(format!("cannot seal: {cause}")).in_file(path);
    let (mut manifest, mut octets) = (Manifest::default(), 0);
    for entry in WalkDir::new(&data).follow_root_links(false) {
        let entry = entry.map_err(|error| cannot(&data, &error))?;
        let (path, name) = (entry.path(), name_within(folder, entry.path()));
        if !entry.file_type().is_dir() {
            if !entry.file_type().is_file() || entry.depth() == 0 || !is_plain_name(&name) {
                return Err(cannot(path, &"this is not a regular file with a plain name").remedy("move it away"));
            }
            let measured = match known.take_if(|known| known.name == name) {
                Some(known) => known.finish(),
                None => File::open(path).and_then(|file| measure(&mut BufReader::with_capacity(1 << 16, file))),
            };
            let (digest, length) = measured.map_err(|error| cannot(path, &error))?;
            manifest.0.insert(name, digest);
            octets += length;
        }
        sync_where_possible(path);
    }
    Ok((manifest, octets))
}

/// A line break in a value would start a field of its own.
fn one_line(value: &str) -> String {
    let words = value.split(|character: char| character.is_whitespace() || character.is_control());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Removes the old file first, so that a link in its place is not written through.
fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let write = || {
        fs::remove_file(path)
            .or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
        let mut file = File::create_new(path)?;
        file.write_all(bytes)?;
        file.sync_all()
    };
    write().map_err(Error::writing(path))
}

/// The signature must not reach the disk before what it covers. Some systems cannot sync a folder or a read handle.
fn sync_where_possible(path: &Path) {
    let _ = File::open(path).and_then(|file| file.sync_all());
}
