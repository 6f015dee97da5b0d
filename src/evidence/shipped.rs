//! The built-in mappings and the viewer of every release, by their digests.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::base::input::built_in;
use crate::model::rules::Rules;

#[derive(Deserialize)]
struct Shipped {
    rules: Rules,
    digests: BTreeMap<String, Vec<String>>,
}

static SHIPPED: LazyLock<Vec<Shipped>> = LazyLock::new(|| built_in(include_str!("../../mappings/shipped.yaml")));

pub(crate) fn is_shipped(rules: Rules, name: &str, digest: &str) -> bool {
    let of_rules = SHIPPED.iter().filter(|shipped| shipped.rules == rules);
    of_rules.filter_map(|shipped| shipped.digests.get(name)).flatten().any(|listed| listed == digest)
}
