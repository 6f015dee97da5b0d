//! RFC 3161 timestamps: the request, and the checks on a token.
//!
//! A token is walked as plain DER elements, since authorities order their sets and write their times in ways that the
//! typed decoders would change or refuse.

use chrono::{DateTime, NaiveDateTime, Utc};
use der::asn1::{Any, AnyRef, ObjectIdentifier, OctetString};
use der::{Decode, Encode, Reader, Sequence, SliceReader, Tag, TagNumber, Tagged};
use p256::ecdsa::signature::hazmat::PrehashVerifier;
use p256::pkcs8::DecodePublicKey;
use sha2::{Digest, Sha256, Sha384, Sha512};
use x509_cert::spki::AlgorithmIdentifierOwned;

use super::certificate::{Certificate, Chain, Identity};
use crate::base::error::{Error, Result};

/// A PDF keeps this much room for one.
pub(super) const LARGEST_TIMESTAMP: usize = 16 << 10;
pub(super) const TIME_STAMPING: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.6.1.5.5.7.3.8");
const TST_INFO: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.16.1.4");
const SHA_384: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.2.2");
const SHA_512: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.2.3");
const FIRST_OPTION: Tag = Tag::ContextSpecific { constructed: true, number: TagNumber(0) };
/// A reply's status: the sequence of the number 0.
const GRANTED: [u8; 5] = [0x30, 3, 2, 1, 0];
pub(super) const SIGNED_DATA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.7.2");
pub(super) const CONTENT_TYPE: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.3");
pub(super) const MESSAGE_DIGEST: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.4");
pub(super) const SHA_256: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.2.1");

/// A token that is on the signature it came with, and that a timestamping certificate in it signed.
#[derive(Clone, Debug)]
pub(crate) struct Timestamp {
    pub(crate) time: DateTime<Utc>,
    pub(crate) chain: Chain,
    pub(super) nonce: Option<u64>,
    pub(super) token: Vec<u8>,
}

#[derive(Sequence)]
struct Request {
    version: u8,
    imprint: Imprint,
    nonce: u64,
    wants_certificate: bool,
}

#[derive(Sequence)]
struct Imprint {
    algorithm: AlgorithmIdentifierOwned,
    digest: OctetString,
}

/// The parts of a token, none of them checked.
struct Token<'a> {
    info: &'a [u8],
    certificates: Vec<Certificate>,
    digest_algorithm: ObjectIdentifier,
    attributes: AnyRef<'a>,
    signature: &'a [u8],
}

pub(super) fn request(signature: &[u8], nonce: u64) -> Vec<u8> {
    let encode = || {
        let algorithm = AlgorithmIdentifierOwned { oid: SHA_256, parameters: Some(Any::null()) };
        let imprint = Imprint { algorithm, digest: OctetString::new(Sha256::digest(signature).to_vec())? };
        Request { version: 1, imprint, nonce, wants_certificate: true }.to_der()
    };
    encode().expect("its size is fixed")
}

fn malformed() -> Error {
    Error::unverified("the timestamp is not well-formed RFC 3161")
}

impl Timestamp {
    pub(crate) fn authority(&self) -> Identity {
        self.chain.leaf.identity()
    }

    /// Checks an authority's whole reply, as a `.tsr` file holds it.
    pub(crate) fn check_reply(reply: &[u8], signature: &[u8]) -> Result<Self> {
        let reply =
            Some(reply).filter(|reply| reply.len() <= LARGEST_TIMESTAMP).and_then(sequence).ok_or_else(malformed)?;
        let status = reply.first().and_then(|status| parts(*status)?.first()?.decode_as::<u8>().ok());
        match (status, reply.as_slice()) {
            (Some(0 | 1), [_, token]) => Self::check_token(&token.to_der().map_err(|_| malformed())?, signature),
            (Some(status @ 2..), _) => Err(Error::unverified(format!("the request was refused, with status {status}"))),
            _ => Err(malformed()),
        }
    }

    pub(super) fn check_token(der: &[u8], signature: &[u8]) -> Result<Self> {
        let token =
            Some(der).filter(|der| der.len() <= LARGEST_TIMESTAMP).and_then(Token::parse).ok_or_else(malformed)?;
        let info = sequence(token.info).ok_or_else(malformed)?;
        let [_version, _policy, imprint, _serial, time, optional @ ..] = info.as_slice() else {
            return Err(malformed());
        };
        let imprint: Imprint = imprint.decode_as().map_err(|_| malformed())?;
        if imprint.algorithm.oid != SHA_256 || *imprint.digest.as_bytes() != *Sha256::digest(signature) {
            return Err(Error::unverified("the timestamp is on another signature"));
        }
        let time = str::from_utf8(time.value()).ok();
        let time = time.and_then(|time| NaiveDateTime::parse_from_str(time, "%Y%m%d%H%M%S%.fZ").ok());
        let time = time.ok_or_else(malformed)?.and_utc();
        let nonce = optional.iter().find(|part| part.tag() == Tag::Integer).and_then(|nonce| nonce.decode_as().ok());
        let leaf = token.signer()?.clone();
        if leaf.purposes().is_none_or(|purposes| !purposes.contains(&TIME_STAMPING)) || !leaf.is_valid_at(time) {
            return Err(Error::unverified("the timestamp's certificate was not valid for timestamping at its time"));
        }
        Ok(Self { time, chain: Chain { leaf, issuers: token.certificates }, nonce, token: der.to_vec() })
    }

    /// As `openssl ts -verify` reads it.
    pub(crate) fn to_reply(&self) -> Vec<u8> {
        let reply = Any::new(Tag::Sequence, [&GRANTED, self.token.as_slice()].concat());
        reply.and_then(|reply| reply.to_der()).expect("a token is short")
    }
}

impl<'a> Token<'a> {
    fn parse(der: &'a [u8]) -> Option<Self> {
        let signed = parts(content(AnyRef::from_der(der).ok()?, SIGNED_DATA)?)?;
        let [_version, _algorithms, info, optional @ .., signers] = signed.as_slice() else { return None };
        let certificates = optional.iter().filter(|part| part.tag() == FIRST_OPTION).filter_map(|set| parts(*set));
        let certificates = certificates.flatten().filter_map(|one| Certificate::from_der(&one.to_der().ok()?));
        let [signer] = parts(*signers)?[..] else { return None };
        let [_version, _signer, digest, attributes, _algorithm, signature, ..] = parts(signer)?[..] else {
            return None;
        };
        Some(Self {
            info: content(*info, TST_INFO)?.value(),
            certificates: certificates.collect(),
            digest_algorithm: parts(digest)?.first()?.decode_as().ok()?,
            attributes,
            signature: signature.value(),
        })
    }

    /// The certificate whose key signed the token.
    fn signer(&self) -> Result<&Certificate> {
        let hash: fn(&[u8]) -> Vec<u8> = match self.digest_algorithm {
            SHA_256 => |bytes| Sha256::digest(bytes).to_vec(),
            SHA_384 => |bytes| Sha384::digest(bytes).to_vec(),
            SHA_512 => |bytes| Sha512::digest(bytes).to_vec(),
            _ => return Err(Error::unverified("the timestamp is not signed with SHA-256, SHA-384 or SHA-512")),
        };
        let attributes = parts(self.attributes).ok_or_else(malformed)?;
        let attribute = |oid| attributes.iter().find_map(|attribute| Some(content(*attribute, oid)?.value()));
        let is_bound =
            attribute(CONTENT_TYPE) == Some(TST_INFO.as_bytes()) && attribute(MESSAGE_DIGEST) == Some(&hash(self.info));
        let message = AnyRef::new(Tag::Set, self.attributes.value()).and_then(|set| set.to_der());
        let message = message.map_err(|_| malformed())?;
        let signed = |certificate: &&Certificate| is_bound && self.is_signed_by(certificate, &message, &hash(&message));
        let cause = "the timestamp's signature does not match its contents and a certificate in it";
        self.certificates.iter().find(signed).ok_or_else(|| Error::unverified(cause))
    }

    /// Some authorities use ECDSA with SHA-512, which webpki lacks.
    fn is_signed_by(&self, certificate: &Certificate, message: &[u8], digest: &[u8]) -> bool {
        let key = certificate.public_key_der();
        if let Ok(key) = p256::ecdsa::VerifyingKey::from_public_key_der(&key) {
            return p256::ecdsa::Signature::from_der(self.signature)
                .and_then(|it| key.verify_prehash(digest, &it))
                .is_ok();
        }
        if let Ok(key) = p384::ecdsa::VerifyingKey::from_public_key_der(&key) {
            return p384::ecdsa::Signature::from_der(self.signature)
                .and_then(|it| key.verify_prehash(digest, &it))
                .is_ok();
        }
        webpki::ALL_VERIFICATION_ALGS
            .iter()
            .any(|algorithm| certificate.verifies_by(*algorithm, message, self.signature))
    }
}

fn sequence(der: &[u8]) -> Option<Vec<AnyRef<'_>>> {
    parts(AnyRef::from_der(der).ok().filter(|whole| whole.tag() == Tag::Sequence)?)
}

fn parts(whole: AnyRef<'_>) -> Option<Vec<AnyRef<'_>>> {
    let (mut reader, mut parts) = (SliceReader::new(whole.value()).ok()?, Vec::new());
    while !reader.is_finished() {
        parts.push(AnyRef::decode(&mut reader).ok()?);
    }
    Some(parts)
}

/// The one value of a content or an attribute, if it has this type.
fn content(pair: AnyRef<'_>, oid: ObjectIdentifier) -> Option<AnyRef<'_>> {
    let [kind, wrapped] = parts(pair)?[..] else { return None };
    let [value] = parts(wrapped)?[..] else { return None };
    (kind.decode_as::<ObjectIdentifier>().ok()? == oid).then_some(value)
}
