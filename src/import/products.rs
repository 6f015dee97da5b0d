//! The affected products of an advisory, in one line.

use indexmap::IndexSet;

/// Some advisories list hundreds, which would bury the description.
const MOST_PRODUCTS: usize = 8;

pub(super) fn listed(names: impl Iterator<Item = String>) -> Option<String> {
    let names: IndexSet<String> = names.collect();
    let shown = names.iter().take(MOST_PRODUCTS).map(String::as_str).collect::<Vec<_>>().join("; ");
    match names.len() {
        0 => None,
        1..=MOST_PRODUCTS => Some(shown),
        count => Some(format!("{shown}; and {} more", count - MOST_PRODUCTS)),
    }
}
