//! What users stored with a release opens in every later one.

use huntproof::{Expectations, verify};

use crate::support::repository;

#[test]
fn a_package_of_format_1_verifies_through_the_library() {
    let verification = verify(&repository("evidence/format-1.zip"), &Expectations::default()).unwrap();
    assert_eq!(verification.faults().collect::<Vec<_>>(), Vec::<&str>::new());
    assert!(verification.is_verified());
    assert_eq!(verification.verdict(), Some("inconclusive"));
}
