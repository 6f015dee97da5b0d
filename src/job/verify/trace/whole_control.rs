//! Finds the statements of a control by the name that an auditor gives it.

use crate::base::text::pattern;
use crate::model::control::Control;

/// Whether a statement is of this control, or of one of its enhancements. `DE.AE` has each outcome of that category.
pub(super) fn holds(name: &str, statement: &Control) -> bool {
    is_within(statement.control_id(), name)
}

fn is_within(id: &str, name: &str) -> bool {
    plain(id).strip_prefix(&plain(name)).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// `IR-04(01)`, `IR-4 (1)` and `ir-4.1` are all `ir.4.1`.
fn plain(name: &str) -> String {
    let parts = pattern!(r"[\p{L}\p{N}]+").find_iter(name).map(|part| part.as_str().trim_start_matches('0'));
    parts.collect::<Vec<_>>().join(".").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_control_has_its_enhancements_and_no_neighbour() {
        let ids = ["ir-4", "ir-4.1", "ir-4.12", "ir-40", "ca-7", "DE.AE-02"];
        let found = |name: &str| Vec::from_iter(ids.into_iter().filter(|id| is_within(id, name))).join(" ");
        for (name, expected) in [
            ("IR-4", "ir-4 ir-4.1 ir-4.12"),
            ("ir-04 (1)", "ir-4.1"),
            ("CA 7", "ca-7"),
            ("de.ae", "DE.AE-02"),
            ("I", ""),
            ("", ""),
        ] {
            assert_eq!(found(name), expected, "{name}");
        }
    }
}
