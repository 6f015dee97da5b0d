//! The blocks in a user's PEM text, with their lines. Errors never quote the text, which may hold a key.

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use p256::elliptic_curve::zeroize::Zeroizing;

use crate::base::error::{Error, Result};

/// A key or a certificate, not yet read.
pub(super) struct Block {
    place: PathBuf,
    line: Option<u64>,
    pub(super) label: String,
    body: Zeroizing<String>,
}

impl Block {
    /// One that came from a binary file.
    pub(super) fn of_der(place: &Path, label: &str, der: &[u8]) -> Self {
        Self { place: place.to_owned(), line: None, label: label.to_owned(), body: BASE64_STANDARD.encode(der).into() }
    }

    pub(super) fn is_private_key(&self) -> bool {
        self.label.ends_with("PRIVATE KEY")
    }

    /// As OpenSSL did before PKCS#8.
    pub(super) fn has_legacy_encryption(&self) -> bool {
        self.body.contains("Proc-Type:")
    }

    pub(super) fn der(&self) -> Result<Zeroizing<Vec<u8>>> {
        let der = BASE64_STANDARD.decode(&*self.body).ok().filter(|der| !der.is_empty());
        der.map(Zeroizing::new).ok_or_else(|| self.refuse("this PEM block is damaged", "copy or export the file again"))
    }

    pub(super) fn refuse(&self, cause: impl std::fmt::Display, remedy: &str) -> Error {
        self.locate(Error::input(cause).remedy(remedy))
    }

    pub(super) fn locate(&self, error: Error) -> Error {
        self.line.into_iter().fold(error.in_file(&self.place), Error::on_line)
    }
}

/// Every block in the text. Text around the blocks is skipped, as openssl skips it.
pub(super) fn blocks(place: &Path, text: &str) -> Result<Vec<Block>> {
    let mut lines = (1..).zip(text.lines().map(str::trim));
    let mut blocks = Vec::new();
    while let Some((line, text)) = lines.next() {
        let Some(label) = text.strip_prefix("-----BEGIN ").and_then(|rest| rest.strip_suffix("-----")) else {
            continue;
        };
        let mut block = Block { line: Some(line), ..Block::of_der(place, label, &[]) };
        let end = format!("-----END {label}-----");
        loop {
            match lines.next() {
                Some((_, text)) if text == end => break,
                Some((_, text)) => block.body.push_str(text),
                None => return Err(block.refuse("this PEM block has no END line", "copy the whole file again")),
            }
        }
        blocks.push(block);
    }
    Ok(blocks)
}
