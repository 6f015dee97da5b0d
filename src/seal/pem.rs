//! Finds the blocks in a user's PEM file, with their lines. Errors never quote the file, which may hold a key.

use std::path::Path;

use p256::elliptic_curve::zeroize::Zeroizing;

use crate::error::{Error, Result};
use crate::input::{Document, MIB};

pub(super) struct Block<'a> {
    path: &'a Path,
    line: u64,
    pub(super) label: String,
    body: Zeroizing<String>,
}

impl Block<'_> {
    pub(super) fn is_private_key(&self) -> bool {
        self.label.ends_with("PRIVATE KEY")
    }

    pub(super) fn is_encrypted(&self) -> bool {
        self.label.starts_with("ENCRYPTED") || self.body.contains("Proc-Type:")
    }

    pub(super) fn der(&self) -> Result<Zeroizing<Vec<u8>>> {
        let text = Zeroizing::new(format!("-----BEGIN DATA-----\n{}-----END DATA-----\n", *self.body));
        let decode = || {
            let width = self.body.find('\n').unwrap_or_default();
            let mut decoder = der::pem::Decoder::new_wrapped(text.as_bytes(), width)?;
            let mut der = Zeroizing::new(Vec::new());
            decoder.decode_to_end(&mut der).map(drop).map(|()| der)
        };
        decode().map_err(|_| self.refuse("this PEM block is damaged", "copy or export the file again"))
    }

    pub(super) fn refuse(&self, cause: impl std::fmt::Display, remedy: &str) -> Error {
        Error::input(cause).in_file(self.path).on_line(self.line).remedy(remedy)
    }
}

/// Every block in the file, and at least one. Text around the blocks is skipped, as openssl skips it.
pub(super) fn blocks(path: &Path) -> Result<Vec<Block<'_>>> {
    const CONVERT: &str = "name a PEM file; `openssl pkey`, `openssl x509` and `openssl pkcs12` convert other forms";
    let document = Document::open(path, MIB)
        .map_err(|error| if error.cause().contains("not UTF-8") { error.remedy(CONVERT) } else { error })?;
    let mut lines = (1..).zip(document.text().lines().map(str::trim));
    let mut blocks = Vec::new();
    while let Some((line, text)) = lines.next() {
        let Some(label) = text.strip_prefix("-----BEGIN ").and_then(|rest| rest.strip_suffix("-----")) else {
            continue;
        };
        let mut block = Block { path, line, label: label.to_owned(), body: Zeroizing::default() };
        let end = format!("-----END {label}-----");
        loop {
            match lines.next() {
                Some((_, text)) if text == end => break,
                Some((_, "")) => {}
                Some((_, text)) => block.body.extend([text, "\n"]),
                None => return Err(block.refuse("this PEM block has no END line", "copy the whole file again")),
            }
        }
        blocks.push(block);
    }
    if blocks.is_empty() {
        return Err(Error::input("the file has no `-----BEGIN` line").in_file(path).on_line(1).remedy(CONVERT));
    }
    Ok(blocks)
}
