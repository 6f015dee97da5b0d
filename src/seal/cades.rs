//! The detached CMS signature that PAdES B-B asks for (ETSI EN 319 142-1), in exactly one form.

use cms::cert::{CertificateChoices, IssuerAndSerialNumber};
use cms::content_info::{CmsVersion, ContentInfo};
use cms::signed_data::{EncapsulatedContentInfo, SignedAttributes, SignedData, SignerIdentifier, SignerInfo};
use der::asn1::{ObjectIdentifier, OctetString};
use der::{Any, Decode, Encode, Sequence, SliceReader};
use sha2::{Digest, Sha256};
use x509_cert::attr::Attribute;
use x509_cert::spki::AlgorithmIdentifierOwned;

use super::{Certificate, Signer};
use crate::error::{Error, Result};

const DATA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.7.1");
const SIGNED_DATA: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.7.2");
const CONTENT_TYPE: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.3");
const MESSAGE_DIGEST: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.4");
const SIGNING_CERTIFICATE_V2: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.16.2.47");
const SHA_256: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.16.840.1.101.3.4.2.1");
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
pub(super) fn sign(digest: &[u8], signer: &Signer) -> der::Result<Vec<u8>> {
    let attributes = signed_attributes(digest, signer.certificate())?;
    let signature = signer.sign(&attributes.to_der()?);
    assemble(signer.certificate(), attributes, &signature)
}

/// Checks a signature, which zeros may follow, and gives its signer.
pub(super) fn check(digest: &[u8], padded: &[u8]) -> Result<Certificate> {
    let malformed = |error: der::Error| Error::unverified(format!("the PDF's signature is malformed: {error}"));
    let foreign = || Error::unverified("the PDF's signature is not in the form that huntproof writes");
    let content =
        SliceReader::new(padded).and_then(|mut reader| ContentInfo::decode(&mut reader)).map_err(malformed)?;
    let signed: SignedData = content.content.decode_as().map_err(malformed)?;
    let certificates = signed.certificates.as_ref().map_or(&[][..], |set| set.0.as_slice());
    let ([CertificateChoices::Certificate(certificate)], [signer]) = (certificates, signed.signer_infos.0.as_slice())
    else {
        return Err(foreign());
    };
    let certificate = Certificate::from_der(&certificate.to_der().map_err(malformed)?).ok_or_else(foreign)?;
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
    // Most of a CMS structure is not signed. Building it again leaves none of that free to change.
    let rebuilt = assemble(&certificate, expected, signer.signature.as_bytes()).map_err(malformed)?;
    if padded.strip_prefix(rebuilt.as_slice()).ok_or_else(foreign)?.iter().any(|byte| *byte != 0) {
        return Err(Error::unverified("data is hidden in the padding of the PDF's signature"));
    }
    Ok(certificate)
}

/// PAdES forbids a signing-time attribute: the time goes in the signature dictionary.
fn signed_attributes(digest: &[u8], certificate: &Certificate) -> der::Result<SignedAttributes> {
    let attribute = |oid, value: Any| der::Result::Ok(Attribute { oid, values: vec![value].try_into()? });
    let hash = OctetString::new(Sha256::digest(certificate.der()).to_vec())?;
    let signing_certificate = SigningCertificateV2 { certificates: vec![EssCertIdV2 { hash }] };
    SignedAttributes::try_from(vec![
        attribute(CONTENT_TYPE, Any::encode_from(&DATA)?)?,
        attribute(MESSAGE_DIGEST, Any::encode_from(&OctetString::new(digest)?)?)?,
        attribute(SIGNING_CERTIFICATE_V2, Any::encode_from(&signing_certificate)?)?,
    ])
}

fn assemble(certificate: &Certificate, attributes: SignedAttributes, signature: &[u8]) -> der::Result<Vec<u8>> {
    let algorithm = |oid| AlgorithmIdentifierOwned { oid, parameters: None };
    let fields = certificate.x509().tbs_certificate();
    let signer = SignerInfo {
        version: CmsVersion::V1,
        sid: SignerIdentifier::IssuerAndSerialNumber(IssuerAndSerialNumber {
            issuer: fields.issuer().clone(),
            serial_number: fields.serial_number().clone(),
        }),
        digest_alg: algorithm(SHA_256),
        signed_attrs: Some(attributes),
        signature_algorithm: algorithm(ECDSA_WITH_SHA_256),
        signature: OctetString::new(signature)?,
        unsigned_attrs: None,
    };
    let signed = SignedData {
        version: CmsVersion::V1,
        digest_algorithms: vec![algorithm(SHA_256)].try_into()?,
        encap_content_info: EncapsulatedContentInfo { econtent_type: DATA, econtent: None },
        certificates: Some(vec![CertificateChoices::Certificate(certificate.x509().clone())].try_into()?),
        crls: None,
        signer_infos: vec![signer].try_into()?,
    };
    ContentInfo { content_type: SIGNED_DATA, content: Any::encode_from(&signed)? }.to_der()
}
