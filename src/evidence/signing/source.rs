//! Where keys and certificates come from: a file or a variable, in PEM, DER or PKCS#12.

use std::fs::File;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use p12_keystore::Pkcs12Archive;
use p12_keystore::error::Error as Pkcs12Error;
use p256::elliptic_curve::zeroize::Zeroizing;

use super::certificate::{Certificate, LABEL};
use super::pem::{self, Block};
use crate::base::error::{Error, Result};
use crate::base::input::Document;
use crate::base::input::MIB;
use crate::base::input::read_within;

/// The first byte of every DER file that we read.
const SEQUENCE: u8 = 0x30;
const FORMS: &str =
    "name a PEM file, a PKCS#12 file or a DER certificate; a variable holds PEM, or the others in base64";

/// An environment variable that is set. It has no `Debug`, since it may hold a secret.
pub(crate) struct Variable {
    name: String,
    pub(crate) value: Zeroizing<String>,
}

impl Variable {
    /// A name that is not set may be the secret itself, so the error gives the option instead.
    pub(crate) fn read(name: &str, option: &str) -> Result<Self> {
        let value = std::env::var(name).map_err(|_| {
            Error::input(format!("the variable that {option} names is not set, or is not text"))
                .remedy("give the variable's name, never its value, and export it")
        })?;
        Ok(Self { name: name.to_owned(), value: value.into() })
    }
}

pub(crate) enum Source {
    File(PathBuf),
    Variable(Variable),
}

impl Source {
    pub(crate) fn place(&self) -> PathBuf {
        match self {
            Self::File(path) => path.clone(),
            Self::Variable(variable) => format!("${}", variable.name).into(),
        }
    }

    /// Its keys and certificates, and at least one.
    pub(super) fn blocks(&self, password: Option<&Variable>) -> Result<Vec<Block>> {
        let place = self.place();
        let bytes = match self {
            Self::File(path) => read_file(path)?,
            Self::Variable(variable) => Zeroizing::new(variable.value.as_bytes().to_vec()),
        };
        let text = Document::decode(&place, &bytes[..], MIB).ok();
        let text = text.as_ref().map_or_else(|| String::from_utf8_lossy(&bytes), |document| document.text().into());
        let blocks = pem::blocks(&place, &text)?;
        if !blocks.is_empty() {
            return Ok(blocks);
        }
        let decoded = BASE64_STANDARD.decode(text.split_whitespace().collect::<String>());
        let binary = decoded.map_or_else(|_| bytes.clone(), Zeroizing::new);
        if binary.first() != Some(&SEQUENCE) {
            return Err(Error::input("there is no `-----BEGIN` line").in_file(place).on_line(1).remedy(FORMS));
        }
        match Certificate::from_der(&binary) {
            Some(_) => Ok(vec![Block::of_der(&place, LABEL, &binary)]),
            None => pkcs12_blocks(&place, &binary, password).map_err(|error| error.in_file(&place)),
        }
    }
}

/// Takes a pipe too, so that a key from a vault need not touch the disk.
fn read_file(path: &Path) -> Result<Zeroizing<Vec<u8>>> {
    // It may be a pipe from a store of secrets.
    read_within(path, File::open(path).map_err(Error::reading(path))?, MIB).map(Zeroizing::new)
}

fn pkcs12_blocks(place: &Path, der: &[u8], password: Option<&Variable>) -> Result<Vec<Block>> {
    let opened = Pkcs12Archive::from_pkcs12(der, password.map_or("", |password| &password.value));
    let archive = opened.map_err(|error| match error {
        Pkcs12Error::MacError(_) | Pkcs12Error::UnpadError | Pkcs12Error::Pkcs5Error(_) => locked(password),
        Pkcs12Error::DerError(_) => Error::input("this is neither PKCS#12 nor a certificate").remedy(FORMS),
        other => Error::input(format!("this PKCS#12 file cannot be read: {other}"))
            .remedy("convert it to PEM with `openssl pkcs12`"),
    })?;
    let keys = archive.keys.iter().map(|bag| Block::of_der(place, "PRIVATE KEY", bag.key.as_der()));
    let blocks: Vec<_> =
        keys.chain(archive.certs.iter().map(|bag| Block::of_der(place, LABEL, bag.cert.as_der()))).collect();
    if blocks.is_empty() {
        return Err(Error::input("this PKCS#12 file is empty").remedy("export it again, with the key and its chain"));
    }
    Ok(blocks)
}

/// For something encrypted that did not open.
pub(super) fn locked(password: Option<&Variable>) -> Error {
    match password {
        Some(Variable { name, .. }) => Error::input(format!("the password in ${name} does not open it"))
            .remedy("check the password, and that no space or line break follows it"),
        None => Error::input("it is encrypted, and no password was given")
            .remedy("to sign, put the password in a variable and name that with --password-env; to trust, use PEM"),
    }
}
