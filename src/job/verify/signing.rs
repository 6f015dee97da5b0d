//! The checks on who signed, and when. Each stands apart, since each can be known without the others.

use chrono::Utc;

use super::check::Check;
use super::presentation::LARGEST_REPORT;
use crate::base::error::{Error, Result};
use crate::evidence::bag::CERTIFICATE;
use crate::evidence::package::Package;
use crate::evidence::signing::pades::{self, SignedPdf};
use crate::evidence::signing::signatory::Signatory;
use crate::evidence::signing::timestamp::Timestamp;
use crate::evidence::signing::trust::Trust;

/// A package's own signature and timestamp.
pub(super) struct Signing {
    pub(super) signatory: Result<Signatory>,
    timestamp_fault: Option<Error>,
}

impl Signing {
    pub(super) fn of(package: &Package) -> Self {
        let timestamp = package.check_timestamp();
        let signatory = package.check_signature().map(|mut signatory| {
            signatory.timestamp = timestamp.clone().ok().flatten();
            signatory
        });
        Self { signatory, timestamp_fault: timestamp.err() }
    }

    /// A PDF of the package, which must be signed as the package is.
    pub(super) fn report(&self, package: &Package, name: &str) -> Result<SignedPdf> {
        let report = pades::check(&package.read(name, LARGEST_REPORT)?).map_err(|error| error.in_file(name))?;
        if let (Ok(signatory), None) = (&self.signatory, &self.timestamp_fault) {
            report.require_signed_like(signatory).map_err(|error| error.in_file(name))?;
        }
        Ok(report)
    }

    pub(super) fn checks(
        &self,
        reports: &[Result<SignedPdf>],
        signers: Option<&Trust>,
        authorities: Option<&Trust>,
    ) -> [Check; 6] {
        let report_faults = reports.iter().filter_map(|report| report.as_ref().err().cloned());
        let own = self.signatory.as_ref().ok().and_then(|signatory| signatory.timestamp.as_ref());
        let of_reports = reports.iter().flatten().filter_map(|report| report.timestamp.as_ref());
        [
            Check::made("package signature", "valid", self.signatory.as_ref().err().cloned()),
            match reports {
                [] => Check::skipped("report signature", "the report was withheld"),
                _ => Check::made("report signature", "valid, over the whole PDF", report_faults),
            },
            self.certificate(),
            self.signer(signers),
            self.timestamp(own),
            authority(authorities, own.map(|own| std::iter::once(own).chain(of_reports).collect())),
        ]
    }

    fn certificate(&self) -> Check {
        let Ok(signatory) = &self.signatory else { return Check::skipped("certificate", "there is no valid signer") };
        let (signed, ends) = (signatory.signed_at.date_naive(), signatory.identity().not_after);
        let since = if Utc::now() > ends { "has since expired, on" } else { "is valid until" };
        Check::made(
            "certificate",
            format!("was valid at signing ({signed}), and {since} {}; revocation is not checked", ends.date_naive()),
            signatory.require_valid_when_signed().err().map(|error| error.in_file(CERTIFICATE)),
        )
    }

    fn signer(&self, trusted: Option<&Trust>) -> Check {
        let Some(trusted) = trusted else {
            return Check::skipped(
                "signer",
                "the signer was not checked: anyone can make a key, so give --trust with a certificate that you got another way",
            );
        };
        let signatory = self.signatory.as_ref().map_err(|_| Error::unverified("the package has no valid signer"));
        let admitted = signatory.and_then(|signatory| trusted.admits(signatory));
        Check::of("signer", admitted.map_err(|error| error.in_file(CERTIFICATE)))
    }

    fn timestamp(&self, timestamp: Option<&Timestamp>) -> Check {
        match (&self.timestamp_fault, timestamp) {
            (Some(fault), _) => Check::of("timestamp", Err(fault.clone())),
            (None, None) if self.signatory.is_err() => Check::skipped("timestamp", "there is no valid signature"),
            (None, None) => Check::skipped("timestamp", "there is none, so the times are the signer's claim"),
            (None, Some(timestamp)) => {
                let detail = format!("{}, on this signature, by {}", timestamp.time, timestamp.authority().name);
                Check::of("timestamp", Ok(detail))
            }
        }
    }
}

/// `timestamps` is None if the package has no valid one of its own.
fn authority(trusted: Option<&Trust>, timestamps: Option<Vec<&Timestamp>>) -> Check {
    const NAME: &str = "time authority";
    match (trusted, timestamps) {
        (None, None) => Check::skipped(NAME, "there is no timestamp"),
        (None, Some(_)) => Check::skipped(NAME, "anyone can run an authority, so give --trust-tsa with its root"),
        (Some(_), None) => Check::of(NAME, Err(Error::unverified("the package has no valid timestamp"))),
        (Some(trusted), Some(timestamps)) => {
            Check::of(NAME, timestamps.iter().rev().try_fold(String::new(), |_, one| trusted.admits_authority(one)))
        }
    }
}
