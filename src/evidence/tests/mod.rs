mod keys;
mod packages;
mod reports;

use std::sync::LazyLock;

use chrono::{DateTime, Utc};

use super::signing::signer::Signer;

static SIGNER: LazyLock<Signer> = LazyLock::new(|| Signer::generate("Example Corp").unwrap());

fn noon() -> DateTime<Utc> {
    "2026-01-05T12:00:00Z".parse().unwrap()
}

/// Each copy of `bytes` with one bit of one byte changed. The bit varies along the file.
fn flips(bytes: &[u8]) -> impl Iterator<Item = (usize, Vec<u8>)> {
    (0..bytes.len()).map(|at| {
        let mut changed = bytes.to_vec();
        changed[at] ^= 1 << (at % 8);
        (at, changed)
    })
}
