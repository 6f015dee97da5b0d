//! Random choices that come out the same on every machine: ChaCha, seeded by SHA-256, with integer sampling only.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use sha2::{Digest, Sha256};

#[derive(Clone, Debug)]
pub(crate) struct SeededRng(ChaCha8Rng);

impl SeededRng {
    /// The stream that `labels` name. Other labels give an unrelated stream.
    pub(crate) fn new(labels: &[&str]) -> Self {
        let mut hash = Sha256::new();
        for label in labels {
            hash.update((label.len() as u64).to_le_bytes());
            hash.update(label);
        }
        Self(ChaCha8Rng::from_seed(hash.finalize().into()))
    }

    /// A stream of its own, which does not depend on how much of this one has been used.
    pub(crate) fn fork(&self, label: &str) -> Self {
        Self::new(&[&hex::encode(self.0.get_seed()), label])
    }

    pub(crate) fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// From 0 up to but not including `bound`, and 0 if there is no such number. Always uses one draw.
    pub(crate) fn below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.bits()) * u128::from(bound)) >> 64) as u64
    }

    /// From `low` to `high`, both included.
    pub(crate) fn between(&mut self, low: i64, high: i64) -> i64 {
        low + self.below((high - low + 1).max(0) as u64) as i64
    }

    pub(crate) fn index(&mut self, length: usize) -> usize {
        self.below(length as u64) as usize
    }

    pub(crate) fn chance(&mut self, percent: u64) -> bool {
        self.below(100) < percent
    }

    /// One of `items`, which must not be empty.
    pub(crate) fn pick<'a, T>(&mut self, items: &'a [T]) -> &'a T {
        &items[self.index(items.len())]
    }

    pub(crate) fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.index(last + 1));
        }
    }

    /// At most `count` of `items`, in random order.
    pub(crate) fn sample<T>(&mut self, items: impl IntoIterator<Item = T>, count: usize) -> Vec<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        self.shuffle(&mut items);
        items.truncate(count);
        items
    }

    /// `length` characters of an ASCII `alphabet`.
    pub(crate) fn text(&mut self, alphabet: &str, length: usize) -> String {
        (0..length).map(|_| char::from(*self.pick(alphabet.as_bytes()))).collect()
    }

    pub(crate) fn hex(&mut self, digits: usize) -> String {
        let mut text = String::with_capacity(digits + 16);
        while text.len() < digits {
            text += &format!("{:016x}", self.bits());
        }
        text.truncate(digits);
        text
    }

    pub(crate) fn uuid(&mut self) -> String {
        uuid(u128::from(self.bits()) << 64 | u128::from(self.bits()))
    }
}

/// The version 4 UUID with these random bits.
pub(crate) fn uuid(bits: u128) -> String {
    let (high, low) = ((bits >> 64) as u64, bits as u64);
    let (version, variant) = (0x4000 | high & 0xfff, 0x8000 | low >> 50);
    format!("{:08x}-{:04x}-{version:04x}-{variant:04x}-{:012x}", high >> 32, high >> 16 & 0xffff, low << 16 >> 16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_not_run_together() {
        assert_ne!(SeededRng::new(&["ab", "c"]).bits(), SeededRng::new(&["a", "bc"]).bits());
    }

    #[test]
    fn a_fork_ignores_how_much_was_drawn() {
        let mut rng = SeededRng::new(&["seed"]);
        let before = rng.fork("part").bits();
        rng.bits();
        assert_eq!(rng.fork("part").bits(), before);
        assert_ne!(rng.fork("other").bits(), before);
    }

    #[test]
    fn a_range_includes_both_ends_and_nothing_else() {
        let mut rng = SeededRng::new(&["seed"]);
        let seen: std::collections::BTreeSet<i64> = (0..200).map(|_| rng.between(-2, 2)).collect();
        assert_eq!(Vec::from_iter(seen), [-2, -1, 0, 1, 2]);
    }
}
