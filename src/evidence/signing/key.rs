//! A private key: P-256, or RSA.

use std::fmt;

use der::asn1::OctetString;
use der::pem::LineEnding;
use der::{Decode, Sequence};
use p256::SecretKey;
use p256::ecdsa::signature::{SignatureEncoding, Signer};
use p256::elliptic_curve::zeroize::Zeroizing;
use p256::pkcs8::{DecodePrivateKey, EncodePrivateKey};
use rsa::pkcs1::DecodeRsaPrivateKey;
use rsa::traits::PublicKeyParts;
use sha2::Sha256;

use super::certificate::LABEL;
use super::pem::Block;
use super::source::{Variable, locked};
use crate::base::error::{Error, Result};

const FEWEST_RSA_BITS: u32 = 2048;
const USE_ANOTHER: &str =
    "use a P-256 (prime256v1) key, or an RSA key of 2048 to 8192 bits; `huntproof keygen` makes one";

#[derive(Clone)]
pub(super) enum Key {
    P256(p256::ecdsa::SigningKey),
    Rsa(Box<rsa::pkcs1v15::SigningKey<Sha256>>),
}

/// RFC 5958.
#[derive(Sequence)]
struct EncryptedPrivateKeyInfo {
    scheme: pkcs5::EncryptionScheme,
    data: OctetString,
}

impl fmt::Debug for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("Key")
    }
}

impl Key {
    /// The one key among a source's blocks.
    pub(super) fn among(blocks: &[Block], password: Option<&Variable>) -> Result<Self> {
        let mut keys = blocks.iter().filter(|block| block.is_private_key());
        match (keys.next(), keys.next(), blocks.iter().find(|block| block.label == LABEL)) {
            (Some(key), None, _) => Self::decode(key, password),
            (_, Some(second), _) => Err(second.refuse("there is more than one key", "keep only the signer's key")),
            (None, _, Some(certificate)) => Err(certificate.refuse(
                "this is a certificate, not a private key",
                "name the private key (signer.key); the two files may be swapped",
            )),
            (None, _, None) => Err(blocks[0].refuse("there is no private key", "name a file with a PRIVATE KEY block")),
        }
    }

    fn decode(block: &Block, password: Option<&Variable>) -> Result<Self> {
        const CONVERT: &str = "convert it with `openssl pkcs8 -topk8 -v2 aes-256-cbc -in KEY -out COPY`";
        let outdated = || block.refuse("the key is encrypted in a form that is not read", CONVERT);
        if block.has_legacy_encryption() {
            return Err(outdated());
        }
        let der = block.der()?;
        let key = match block.label.as_str() {
            "PRIVATE KEY" => Self::from_pkcs8(&der),
            "EC PRIVATE KEY" => SecretKey::from_sec1_der(&der).ok().map(|key| Self::P256(key.into())),
            "RSA PRIVATE KEY" => rsa::PrivateKey::from_pkcs1_der(&der).ok().and_then(Self::from_rsa),
            "ENCRYPTED PRIVATE KEY" => {
                let info = EncryptedPrivateKeyInfo::from_der(&der).ok().filter(|info| info.scheme.pbes2().is_some());
                let info = info.ok_or_else(outdated)?;
                let plain =
                    password.and_then(|password| info.scheme.decrypt(&*password.value, info.data.as_bytes()).ok());
                // One wrong password in 256 gives valid padding.
                let plain = plain.map(Zeroizing::new).filter(|plain| der::AnyRef::from_der(plain).is_ok());
                Self::from_pkcs8(&plain.ok_or_else(|| block.locate(locked(password)))?)
            }
            _ => return Err(block.refuse("the key is not in PKCS#8, PKCS#1 or SEC1 form", USE_ANOTHER)),
        };
        key.ok_or_else(|| block.refuse("the key is neither P-256 nor RSA of a usable size, or is damaged", USE_ANOTHER))
    }

    pub(super) fn from_pkcs8(der: &[u8]) -> Option<Self> {
        let p256 = SecretKey::from_pkcs8_der(der).ok().map(|key| Self::P256(key.into()));
        p256.or_else(|| Self::from_rsa(rsa::PrivateKey::from_pkcs8_der(der).ok()?))
    }

    fn from_rsa(key: rsa::PrivateKey) -> Option<Self> {
        (key.n().bit_width() >= FEWEST_RSA_BITS).then(|| Self::Rsa(Box::new(rsa::pkcs1v15::SigningKey::new(key))))
    }

    pub(super) fn to_pem(&self) -> Option<Zeroizing<String>> {
        match self {
            Self::P256(key) => key.to_pkcs8_pem(LineEnding::LF).ok(),
            Self::Rsa(key) => key.to_pkcs8_pem(LineEnding::LF).ok(),
        }
    }

    /// Over the SHA-256 of `message`, as `openssl dgst` writes it. Signing again gives the same bytes.
    pub(super) fn sign(&self, message: &[u8]) -> Result<Vec<u8>> {
        let signed = match self {
            Self::P256(key) => key.try_sign(message).map(|signature: p256::ecdsa::DerSignature| signature.to_vec()),
            Self::Rsa(key) => key.try_sign(message).map(|signature| signature.to_vec()),
        };
        signed.map_err(|_| Error::failed("the key cannot sign").remedy(USE_ANOTHER))
    }
}
