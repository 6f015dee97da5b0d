//! The ledger: its chain as it comes, and its entries behind a chain that a forger has made whole.

use serde_json::Value;

use super::sample::{RUNS, chained, lines, score};
use super::{dice, picked, seed};
use crate::base::digest::sha256_hex;
use crate::evidence::ledger::walk;

/// Any lower first byte picks a run.
const AS_IT_COMES: usize = 192;

pub(super) fn seeds() -> Vec<Vec<u8>> {
    let unchained = RUNS.iter().enumerate().map(|(pick, run)| seed(pick, lines(&run.entries)));
    unchained.chain([seed(AS_IT_COMES, chained(&lines(&RUNS[0].entries)))]).collect()
}

pub(super) fn run(input: &[u8]) -> bool {
    let (pick, rest) = picked(input);
    if pick >= AS_IT_COMES {
        return head_of(rest).inspect(|head| assert_eq!(*head, plain_head(rest))).is_some();
    }
    let ledger = chained(rest);
    if score(&RUNS[pick % RUNS.len()].plan, &ledger, input).is_err() {
        return false;
    }
    let mut changed = ledger.clone();
    changed[dice(input) % ledger.len()] ^= 1;
    assert_ne!(head_of(&changed), Some(plain_head(&ledger)), "a changed ledger has the same head");
    true
}

fn head_of(ledger: &[u8]) -> Option<String> {
    walk(ledger, |_, _| Ok(())).ok().map(|frame| frame.tip.head)
}

/// Checks the chain as the manual tells an auditor to, without our reader.
fn plain_head(ledger: &[u8]) -> String {
    let lines = ledger.strip_suffix(b"\n").unwrap().split(|byte| *byte == b'\n');
    lines.enumerate().fold("0".repeat(64), |prev, (seq, line)| {
        let entry: Value = serde_json::from_slice(line).unwrap();
        assert!(entry["seq"] == seq && entry["prev"] == prev, "entry {seq} is out of place");
        sha256_hex(line)
    })
}
