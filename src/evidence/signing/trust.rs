//! The certificates that a verifier got by another route, and whom they vouch for.

use std::path::{Path, PathBuf};

use chrono::{DateTime, Utc};
use der::oid::ObjectIdentifier;
use rustls::pki_types::{CertificateDer, UnixTime};
use webpki::{EndEntityCert, ExtendedKeyUsageValidator, KeyPurposeId, KeyPurposeIdIter};

use super::certificate::{Certificate, Chain};
use super::signatory::Signatory;
use super::source::Source;
use super::timestamp::{TIME_STAMPING, Timestamp};
use crate::base::error::{Error, Result};

const ANY_PURPOSE: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.5.29.37.0");
/// A web server's certificate from the same root has none of these.
const SIGNING: [ObjectIdentifier; 5] = [
    // Documents: RFC 9336's, Microsoft's and Adobe's.
    ObjectIdentifier::new_unwrap("1.3.6.1.5.5.7.3.36"),
    ObjectIdentifier::new_unwrap("1.3.6.1.4.1.311.10.3.12"),
    ObjectIdentifier::new_unwrap("1.2.840.113583.1.1.5"),
    // Code, and mail.
    ObjectIdentifier::new_unwrap("1.3.6.1.5.5.7.3.3"),
    ObjectIdentifier::new_unwrap("1.3.6.1.5.5.7.3.4"),
];

#[derive(Clone, Debug)]
pub(crate) struct Trust {
    path: PathBuf,
    certificates: Vec<Certificate>,
    /// Those that vouch for whomever they issued to.
    roots: Vec<Certificate>,
}

impl Trust {
    /// A file of signers' certificates, or of roots. A signer's chain in it widens nothing: only that signer passes.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let blocks = Source::File(path.to_owned()).blocks(None)?;
        let certificates: Vec<_> = Certificate::all_in(&blocks)?.into_iter().map(|(one, _)| one).collect();
        let leaves = certificates.iter().filter(|certificate| !certificate.may_issue());
        let carried: Vec<_> = leaves.flat_map(|leaf| Chain::of(leaf.clone(), certificates.clone()).issuers).collect();
        let roots = certificates.iter().filter(|one| one.may_issue() && !carried.contains(one)).cloned().collect();
        Ok(Self { path: path.to_owned(), certificates, roots })
    }

    /// Says why the signer is trusted, as the end of a sentence about them.
    pub(crate) fn admits(&self, signatory: &Signatory) -> Result<String> {
        signatory.require_valid_when_signed()?;
        let judge = |time| self.judge("signer", &signatory.chain, time, &SIGNING);
        signatory.times().try_fold(String::new(), |_, time| judge(time))
    }

    pub(crate) fn admits_authority(&self, timestamp: &Timestamp) -> Result<String> {
        self.judge("authority", &timestamp.chain, timestamp.time, &[TIME_STAMPING])
    }

    fn judge(&self, who: &str, chain: &Chain, at: DateTime<Utc>, purposes: &[ObjectIdentifier]) -> Result<String> {
        if self.certificates.contains(&chain.leaf) {
            return Ok("is the one trusted".to_owned());
        }
        let (found, trusted) = (chain.leaf.identity(), self.path.display());
        let why = match (self.root_of(chain, at, purposes), self.certificates.as_slice()) {
            (Ok(root), _) if chain.leaf.may_sign_documents() => {
                return Ok(format!("is {}, certified under the trusted root {}", found.name, root.identity().name));
            }
            (_, [only]) if self.roots.is_empty() => format!("the trusted one is {}", only.identity().fingerprint),
            _ if self.roots.is_empty() => format!("it is not in {trusted}"),
            (Err(webpki::Error::UnknownIssuer), _) => format!("its chain leads to no root in {trusted}"),
            (Ok(_) | Err(webpki::Error::RequiredEkuNotFoundContext(_)), _) => {
                "its chain was issued for another purpose".to_owned()
            }
            (Err(webpki::Error::CertExpired { .. } | webpki::Error::CertNotValidYet { .. }), _) => {
                format!("a certificate in its chain was not valid on {at}")
            }
            (Err(error), _) => format!("its chain to {trusted} does not hold: {error}"),
        };
        Err(Error::unverified(format!("it has another {who}, {} ({}); {why}", found.fingerprint, found.name)))
    }

    /// Path validation by webpki: signatures, dates, basic and name constraints, and purposes. Not revocation.
    fn root_of(
        &self,
        chain: &Chain,
        at: DateTime<Utc>,
        purposes: &[ObjectIdentifier],
    ) -> std::result::Result<&Certificate, webpki::Error> {
        let der = |certificate: &Certificate| CertificateDer::from(certificate.der().to_vec());
        let leaf = der(&chain.leaf);
        let leaf = EndEntityCert::try_from(&leaf)?;
        // webpki does not read an issuer's key usage.
        let issuers: Vec<_> = chain.issuers.iter().filter(|issuer| issuer.may_issue()).map(der).collect();
        let time = UnixTime::since_unix_epoch((at - DateTime::UNIX_EPOCH).to_std().unwrap_or_default());
        let mut refusal = webpki::Error::UnknownIssuer;
        for root in &self.roots {
            let (algorithms, root_der) = (webpki::ALL_VERIFICATION_ALGS, der(root));
            let Ok(anchor) = webpki::anchor_from_trusted_cert(&root_der) else { continue };
            match leaf.verify_for_usage(algorithms, &[anchor], &issuers, time, Purposes(purposes), None, None) {
                Ok(_) => return Ok(root),
                Err(webpki::Error::UnknownIssuer) => {}
                Err(error) => refusal = error,
            }
        }
        Err(refusal)
    }
}

/// A certificate that lists purposes must list one of these.
struct Purposes<'a>(&'a [ObjectIdentifier]);

impl ExtendedKeyUsageValidator for Purposes<'_> {
    fn validate(&self, listed: KeyPurposeIdIter<'_, '_>) -> std::result::Result<(), webpki::Error> {
        let listed = listed.collect::<std::result::Result<Vec<_>, _>>()?;
        let is_listed = |purpose: &ObjectIdentifier| listed.contains(&KeyPurposeId::new(purpose.as_bytes()));
        if listed.is_empty() || self.0.iter().chain([&ANY_PURPOSE]).any(is_listed) {
            return Ok(());
        }
        let (required, present) = (webpki::KeyUsage::required(&[]), Vec::new());
        Err(webpki::Error::RequiredEkuNotFoundContext(webpki::RequiredEkuNotFoundContext { required, present }))
    }
}
