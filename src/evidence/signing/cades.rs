//! The detached CMS signature that PAdES B-B and B-T ask for (ETSI EN 319 142-1), in exactly one form.

use cms::cert::{CertificateChoices, IssuerAndSerialNumber};
use cms::content_info::{CmsVersion, ContentInfo};
use cms::signed_data::{EncapsulatedContentInfo, SignedAttributes, SignedData, SignerIdentifier, SignerInfo};
use der::asn1::{ObjectIdentifier, OctetString};
use der::{Any, Decode, Encode, Sequence, SliceReader};
use sha2::{Digest, Sha256};
use x509_cert::attr::Attribute;
use x509_cert::spki::AlgorithmIdentifierOwned;

use super::certificate::{Certificate, Chain, RSA};
use super::signer::Signer;
use super::timestamp::{CONTENT_TYPE, MESSAGE_DIGEST, SHA_256, SIGNED_DATA, Timestamp};
use crate::base::error::{Error, Result};

const DATA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.7.1");
const SIGNING_CERTIFICATE_V2: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.16.2.47");
const SIGNATURE_TIMESTAMP: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.16.2.14");
const ECDSA_WITH_SHA_256: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.10045.4.3.2");

/// RFC 5035, without its optional fields.
#[derive(Sequence)]
struct SigningCertificateV2 {
    certificates: Vec<EssCertIdV2>,
}

/// The hash algorithm is left at its default, SHA-256.
#[derive(Sequence)]
struct EssCertIdV2 {
    hash: OctetString,
}

/// Signs the document whose SHA-256 is `digest`.
pub(crate) fn sign(digest: &[u8], signer: &Signer) -> Result<Vec<u8>> {
    let cannot = |error: der::Error| Error::failed(format!("cannot encode a signature: {error}"));
    let attributes = signed_attributes(digest, &signer.chain.leaf).map_err(cannot)?;
    let signature = signer.sign(&attributes.to_der().map_err(cannot)?)?;
    assemble(&signer.chain, attributes, &signature, signer.stamp(&signature)?.as_ref()).map_err(cannot)
}

/// Checks a signature, which zeros may follow, and gives its signer and its timestamp.
pub(crate) fn check(digest: &[u8], padded: &[u8]) -> Result<(Chain, Option<Timestamp>)> {
    let malformed = |error: der::Error| Error::unverified(format!("the PDF's signature is malformed: {error}"));
    let foreign = || Error::unverified("the PDF's signature is not in the form that huntproof writes");
    let content =
        SliceReader::new(padded).and_then(|mut reader| ContentInfo::decode(&mut reader)).map_err(malformed)?;
    let signed: SignedData = content.content.decode_as().map_err(malformed)?;
    let [signer] = signed.signer_infos.0.as_slice() else { return Err(foreign()) };
    let certificates = signed.certificates.iter().flat_map(|set| set.0.iter());
    let certificates: Option<Vec<_>> =
        certificates.map(|choice| Certificate::from_der(&choice.to_der().ok()?)).collect();
    let certificates = certificates.ok_or_else(foreign)?;
    let certificate = certificates.iter().find(|certificate| identifier(certificate) == signer.sid).cloned();
    let certificate = certificate
        .ok_or_else(|| Error::unverified("the PDF's signature was made for another certificate than the one in it"))?;
    let found = signer.signed_attrs.as_ref().ok_or_else(foreign)?;
    let expected = signed_attributes(digest, &certificate).map_err(malformed)?;
    let agree_on = |oid| [found, &expected].map(|set| set.iter().find(|attribute| attribute.oid == oid));
    for (oid, cause) in [
        (MESSAGE_DIGEST, "the PDF was changed after it was signed"),
        (SIGNING_CERTIFICATE_V2, "the PDF's signature was made for another certificate than the one in it"),
    ] {
        let [found, expected] = agree_on(oid);
        if found != expected {
            return Err(Error::unverified(cause));
        }
    }
    if !certificate.verifies(&found.to_der().map_err(malformed)?, signer.signature.as_bytes()) {
        return Err(Error::unverified("the PDF's signature does not match its certificate"));
    }
    let token = signer.unsigned_attrs.as_ref().and_then(|attributes| attributes.iter().next()?.values.iter().next());
    let timestamp = token
        .map(|token| Timestamp::check_token(&token.to_der().map_err(malformed)?, signer.signature.as_bytes()))
        .transpose()?;
    let chain = Chain::of(certificate, certificates);
    // Most of a CMS structure is not signed. Building it again leaves none of that free to change.
    let rebuilt = assemble(&chain, expected, signer.signature.as_bytes(), timestamp.as_ref()).map_err(malformed)?;
    if padded.strip_prefix(rebuilt.as_slice()).ok_or_else(foreign)?.iter().any(|byte| *byte != 0) {
        return Err(Error::unverified("data is hidden in the padding of the PDF's signature"));
    }
    Ok((chain, timestamp))
}

fn attribute(oid: ObjectIdentifier, value: Any) -> der::Result<Attribute> {
    Ok(Attribute { oid, values: vec![value].try_into()? })
}

fn identifier(certificate: &Certificate) -> SignerIdentifier {
    let fields = certificate.x509().tbs_certificate();
    SignerIdentifier::IssuerAndSerialNumber(IssuerAndSerialNumber {
        issuer: fields.issuer().clone(),
        serial_number: fields.serial_number().clone(),
    })
}

/// PAdES forbids a signing-time attribute: the time goes in the signature dictionary.
fn signed_attributes(digest: &[u8], certificate: &Certificate) -> der::Result<SignedAttributes> {
    let hash = OctetString::new(Sha256::digest(certificate.der()).to_vec())?;
    let signing_certificate = SigningCertificateV2 { certificates: vec![EssCertIdV2 { hash }] };
    SignedAttributes::try_from(vec![
        attribute(CONTENT_TYPE, Any::encode_from(&DATA)?)?,
        attribute(MESSAGE_DIGEST, Any::encode_from(&OctetString::new(digest)?)?)?,
        attribute(SIGNING_CERTIFICATE_V2, Any::encode_from(&signing_certificate)?)?,
    ])
}

fn assemble(
    chain: &Chain,
    attributes: SignedAttributes,
    signature: &[u8],
    timestamp: Option<&Timestamp>,
) -> der::Result<Vec<u8>> {
    let algorithm = |oid| AlgorithmIdentifierOwned { oid, parameters: None };
    let stamped =
        |timestamp: &Timestamp| vec![attribute(SIGNATURE_TIMESTAMP, Any::from_der(&timestamp.token)?)?].try_into();
    let signer = SignerInfo {
        version: CmsVersion::V1,
        sid: identifier(&chain.leaf),
        digest_alg: algorithm(SHA_256),
        signed_attrs: Some(attributes),
        signature_algorithm: match chain.leaf.has_rsa_key() {
            true => AlgorithmIdentifierOwned { oid: RSA, parameters: Some(Any::null()) },
            false => algorithm(ECDSA_WITH_SHA_256),
        },
        signature: OctetString::new(signature)?,
        unsigned_attrs: timestamp.map(stamped).transpose()?,
    };
    let certificates: Vec<_> = chain.all().map(|one| CertificateChoices::Certificate(one.x509().clone())).collect();
    let signed = SignedData {
        version: CmsVersion::V1,
        digest_algorithms: vec![algorithm(SHA_256)].try_into()?,
        encap_content_info: EncapsulatedContentInfo { econtent_type: DATA, econtent: None },
        certificates: Some(certificates.try_into()?),
        crls: None,
        signer_infos: vec![signer].try_into()?,
    };
    ContentInfo { content_type: SIGNED_DATA, content: Any::encode_from(&signed)? }.to_der()
}
