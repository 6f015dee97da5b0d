//! Signatures: the PDF and its CMS, signed statements, timestamps, and certificates in PEM and DER.

use std::ops::Range;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use chrono::Utc;
use serde_json::Value;

use super::sample::FILES;
use super::{picked, seed};
use crate::base::error::Result;
use crate::base::json::pretty_json;
use crate::evidence::signing::pades;
use crate::evidence::signing::signatory::Signatory;
use crate::evidence::signing::signer::Signer;
use crate::evidence::signing::statement::Statement;
use crate::evidence::signing::trust::Trust;
use crate::report::REPORT_FILE;

/// Signed under chains that OpenSSL issued, with timestamps that it made. Their keys were thrown away.
const REVIEWS: [&str; 2] = [include_str!("../seeds/review-p256.json"), include_str!("../seeds/review-rsa.json")];
const ROOTS: &str = include_str!("../seeds/roots.crt");
const ATTACHMENTS: &str = "<</EmbeddedFiles<</Names[(a)<</F(a)/UF(a)/EF<</F 5 0 R/UF 5 0 R>>>>]>>>>";
const ATTACHED: &[u8] = b"{}";
const PARSERS: [fn(&[u8]) -> bool; 7] = [
    pdf,
    attachments,
    cms,
    statement,
    |reply| timestamp(REVIEWS[0], reply),
    |reply| timestamp(REVIEWS[1], reply),
    certificates,
];
static SIGNER: LazyLock<Signer> = LazyLock::new(|| Signer::generate("Example Corp").unwrap());
static SIGNATORY: LazyLock<Signatory> =
    LazyLock::new(|| review(&Statement::sign("review", &(), &SIGNER, Utc::now()).unwrap()).unwrap().signatory);
static SMALL_PDF: LazyLock<Vec<u8>> = LazyLock::new(|| signed_pdf(ATTACHMENTS.as_bytes()).unwrap());
static SIGNED: LazyLock<[Statement<Value>; 2]> = LazyLock::new(|| REVIEWS.map(|text| review(text).unwrap()));
static TRUSTED: LazyLock<Trust> = LazyLock::new(|| trust(ROOTS.as_bytes()).unwrap());
/// The digits of the signature in the sample's report.
static CONTENTS: LazyLock<Range<usize>> = LazyLock::new(|| {
    let report = &FILES[REPORT_FILE];
    let start = memchr::memmem::rfind(report, b"/Contents<").unwrap() + "/Contents<".len();
    start..start + memchr::memchr(b'>', &report[start..]).unwrap()
});

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let mut cms = hex::decode(&FILES[REPORT_FILE][CONTENTS.clone()]).unwrap();
    cms.truncate(cms.iter().rposition(|byte| *byte != 0).unwrap() + 1);
    let mut seeds = vec![seed(0, &*SMALL_PDF), seed(1, ATTACHMENTS), seed(2, cms), seed(6, ROOTS)];
    for (position, text) in REVIEWS.into_iter().enumerate() {
        let envelope: Value = serde_json::from_str(text).unwrap();
        let binary = |text: &Value| BASE64_STANDARD.decode(text.as_str().unwrap()).unwrap();
        seeds.extend([seed(3, text), seed(4 + position, binary(&envelope["timestamp"]))]);
        seeds.extend(envelope["certificates"].as_array().unwrap().iter().map(|one| seed(6, binary(one))));
    }
    seeds
}

pub(super) fn run(input: &[u8]) -> bool {
    let (pick, bytes) = picked(input);
    PARSERS[pick % PARSERS.len()](bytes)
}

fn pdf(bytes: &[u8]) -> bool {
    // A corpus may hold the seed of an earlier process, which had another key.
    let is_valid = pades::check(bytes).and_then(|pdf| pdf.require_signed_like(&SIGNATORY)).is_ok();
    assert!(!is_valid || bytes == *SMALL_PDF, "a changed PDF passed");
    is_valid
}

fn signed_pdf(names: &[u8]) -> Result<Vec<u8>> {
    let objects: [&[u8]; 5] = [
        b"<</Type/Catalog/Pages 2 0 R/Names 4 0 R>>",
        b"<</Type/Pages/Count 1/Kids[3 0 R]>>",
        b"<</Type/Page/Parent 2 0 R>>",
        names,
        &[b"<</Length 2>>\nstream\n", ATTACHED, b"\nendstream"].concat(),
    ];
    let (mut pdf, mut table) = (b"%PDF-1.7\n".to_vec(), "xref\n0 6\n0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", pdf.len());
        pdf.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }
    pdf.extend(format!("{table}trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", pdf.len()).bytes());
    pades::sign(&pdf, &SIGNER, Utc::now())
}

/// A PDF that its signer made hostile.
fn attachments(names: &[u8]) -> bool {
    let attached = signed_pdf(names).and_then(|pdf| pades::check(&pdf)?.attachment("a"));
    attached.inspect(|bytes| assert!(bytes == ATTACHED || names.windows(6).any(|word| word == b"stream"))).is_ok()
}

fn cms(der: &[u8]) -> bool {
    let mut report = FILES[REPORT_FILE].clone();
    let digits = hex::encode_upper(der).into_bytes().into_iter().chain(std::iter::repeat(b'0'));
    report[CONTENTS.clone()].iter_mut().zip(digits).for_each(|(place, digit)| *place = digit);
    pades::check(&report).inspect(|_| assert!(report == FILES[REPORT_FILE], "a changed signature passed")).is_ok()
}

fn review(text: &str) -> Result<Statement<Value>> {
    Statement::check("review", text)
}

fn statement(bytes: &[u8]) -> bool {
    let Ok(found) = review(&String::from_utf8_lossy(bytes)) else { return false };
    let signed = SIGNED.iter().find(|signed| signed.digest == found.digest).expect("a changed statement passed");
    assert_eq!((&found.body, found.signatory.identity()), (&signed.body, signed.signatory.identity()));
    let [found, signed] = [&found, signed].map(|each| each.signatory.timestamp.as_ref().unwrap());
    assert_eq!(found.time, signed.time, "a changed time passed");
    // Nothing signs the certificates in a token, so only trust tells a changed one.
    assert!(found.authority() == signed.authority() || TRUSTED.admits_authority(found).is_err());
    true
}

fn timestamp(text: &str, reply: &[u8]) -> bool {
    let mut envelope: Value = serde_json::from_str(text).unwrap();
    envelope["timestamp"] = BASE64_STANDARD.encode(reply).into();
    statement(pretty_json(&envelope).as_bytes())
}

fn trust(bytes: &[u8]) -> Result<Trust> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), bytes).unwrap();
    Trust::open(file.path())
}

fn certificates(bytes: &[u8]) -> bool {
    let Ok(trust) = trust(bytes) else { return false };
    let _ = trust.admits(&SIGNED[0].signatory);
    assert!(trust.admits(&SIGNATORY).is_err(), "a signer that nobody vouches for passed");
    true
}
