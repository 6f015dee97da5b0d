//! The targets that `fuzz/run` fuzzes. They are part of the library only then, and in its tests.
//!
//! An input's first byte picks the parser, and the rest is what that reads. A target panics if it accepts what it must not.

mod ledger;
mod package;
mod replies;
mod sample;
mod signatures;

pub struct Target {
    pub name: &'static str,
    /// Made from `evidence/format-1.zip` and `fuzz/seeds`. Each is accepted.
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Says whether the input was accepted.
    pub run: fn(&[u8]) -> bool,
}

pub const TARGETS: [Target; 4] = [
    Target { name: "ledger", seeds: ledger::seeds, run: ledger::run },
    Target { name: "package", seeds: package::seeds, run: package::run },
    Target { name: "replies", seeds: replies::seeds, run: replies::run },
    Target { name: "signatures", seeds: signatures::seeds, run: signatures::run },
];

fn seed(pick: usize, rest: impl AsRef<[u8]>) -> Vec<u8> {
    [&[u8::try_from(pick).unwrap()], rest.as_ref()].concat()
}

fn picked(input: &[u8]) -> (usize, &[u8]) {
    input.split_first().map_or((0, input), |(pick, rest)| (usize::from(*pick), rest))
}

/// A number that any change to the input changes, and that is the same when a failure is run again.
fn dice(input: &[u8]) -> usize {
    input.iter().map(|byte| usize::from(*byte)).sum()
}

#[cfg(test)]
mod tests {
    use super::TARGETS;

    #[test]
    fn each_target_accepts_its_seeds_and_refuses_most_when_they_are_cut_short() {
        for target in TARGETS {
            let seeds = (target.seeds)();
            for (number, seed) in seeds.iter().enumerate() {
                assert!((target.run)(seed), "{} refuses seed {number}", target.name);
            }
            let refused = seeds.iter().filter(|seed| !(target.run)(&seed[..seed.len() / 2])).count();
            assert!(2 * refused > seeds.len(), "{} refuses {refused} of {}", target.name, seeds.len());
        }
    }
}
