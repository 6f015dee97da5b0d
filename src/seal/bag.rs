//! Seals a folder as a signed BagIt 1.0 bag (RFC 8493).

use std::fs::{self, File};
use std::io::{self, BufReader, Write};
use std::path::Path;

use chrono::{DateTime, Utc};
use walkdir::WalkDir;

use super::Signer;
use super::manifest::{Manifest, is_plain_name, measure};
use super::store::name_within;
use crate::digest::sha256_hex;
use crate::error::{Error, Result};

pub(super) const DECLARATION: &str = "bagit.txt";
pub(super) const INFO: &str = "bag-info.txt";
pub(super) const MANIFEST: &str = "manifest-sha256.txt";
pub(super) const TAG_MANIFEST: &str = "tagmanifest-sha256.txt";
pub(super) const CERTIFICATE: &str = "signatures/signer.crt";
pub(super) const SIGNATURE: &str = "signatures/tagmanifest.sig";
const SIGNATURES: &str = "signatures";
/// A fixed name, so that sealing again uses up the draft that a kill left.
const SIGNATURE_DRAFT: &str = "signatures/tagmanifest.sig.draft";

/// The field of bag-info.txt that puts the whole certificate, and not only its key, under the signature.
pub(super) const FINGERPRINT_FIELD: &str = "Signer-Certificate-SHA256";

/// The top-level names that sealing creates.
pub(crate) const TAG_FILES: [&str; 5] = [DECLARATION, INFO, MANIFEST, TAG_MANIFEST, SIGNATURES];

/// Whether sealing finished. It says nothing of whether the seal holds.
pub(crate) fn is_sealed(folder: &Path) -> bool {
    folder.join(SIGNATURE).symlink_metadata().is_ok()
}

/// Seals all that is under `data/`. Safe to repeat after a kill; a finished seal is never replaced.
pub(crate) fn seal(folder: &Path, signer: &Signer, at: DateTime<Utc>, info: &[(&str, String)]) -> Result<()> {
    let (payload, octets) = measure_payload(folder)?;
    let (manifest, certificate) = (payload.to_text(), signer.certificate().to_pem());
    if is_sealed(folder) {
        let holds = |name, text: &str| fs::read(folder.join(name)).is_ok_and(|bytes| bytes == text.as_bytes());
        if holds(MANIFEST, &manifest) && holds(CERTIFICATE, &certificate) {
            return Ok(());
        }
        return Err(Error::input("this package is already sealed, with other contents or by another signer")
            .in_file(folder)
            .remedy("check it with `huntproof verify`, or name a new folder"));
    }

    let own = [
        ("Bagging-Date", at.format("%Y-%m-%d").to_string()),
        ("Payload-Oxum", format!("{octets}.{}", payload.0.len())),
        (FINGERPRINT_FIELD, signer.identity().fingerprint),
    ];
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
    replace(&draft, &signer.sign(tags.as_bytes()))?;
    sync_where_possible(folder);
    fs::rename(&draft, &signature).map_err(Error::writing(&signature))?;
    sync_where_possible(&signatures);
    Ok(())
}

fn measure_payload(folder: &Path) -> Result<(Manifest, u64)> {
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
            let measured = File::open(path).and_then(|file| measure(&mut BufReader::with_capacity(1 << 16, file)));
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
