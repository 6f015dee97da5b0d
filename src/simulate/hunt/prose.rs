//! Writes sentences and invents names from the templates in `storylines/hunt`.
//!
//! An entry is a list of alternatives. In each, `<a|b>` is one of its choices, and `{x}` is the slot `x`, or else the
//! entry `x`, or else random characters such as `{hex8}`.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::Captures;

use crate::base::input::built_in;
use crate::base::rng::SeededRng;
use crate::base::text::{pattern, squash};
use crate::model::case::seed::CaseSeed;
use crate::protocol::attack::Attack;

static WORDING: LazyLock<HashMap<String, Vec<String>>> = LazyLock::new(|| {
    let files = [
        include_str!("../../../storylines/hunt/flaw.yaml"),
        include_str!("../../../storylines/hunt/levels.yaml"),
        include_str!("../../../storylines/hunt/library.yaml"),
        include_str!("../../../storylines/hunt/names.yaml"),
        include_str!("../../../storylines/hunt/report.yaml"),
    ];
    built_in(&files.concat())
});

pub(super) type Slots<'a> = [(&'a str, &'a str)];

pub(super) struct ProseWriter<'a> {
    case_seed: &'a CaseSeed<'a>,
    /// For what happens, and how it is worded.
    pub(super) structure: SeededRng,
    /// For names, addresses and times.
    pub(super) surface: SeededRng,
    taken: HashSet<String>,
}

impl<'a> ProseWriter<'a> {
    pub(super) fn new(case_seed: &'a CaseSeed<'a>) -> Self {
        Self {
            case_seed,
            structure: case_seed.structure("hunt"),
            surface: case_seed.surface("hunt"),
            taken: HashSet::new(),
        }
    }

    /// Starts fresh streams, so that one part of a case does not depend on how much another drew.
    pub(super) fn start_part(&mut self, part: &str) {
        self.structure = self.case_seed.structure("hunt").fork(part);
        self.surface = self.case_seed.surface("hunt").fork(part);
    }

    pub(super) fn say(&mut self, entry: &str, slots: &Slots<'_>) -> String {
        expand(entry, slots, &mut self.structure)
    }

    /// A name that neither this case nor ATT&CK already uses.
    pub(super) fn invent(&mut self, entry: &str) -> String {
        let attack = Attack::built_in();
        loop {
            let name = expand(entry, &[], &mut self.surface);
            let known = [&attack.software, &attack.groups, &attack.campaigns];
            if known.iter().all(|table| table.resolve(&name).is_empty()) && self.reserve(&name) {
                return name;
            }
        }
    }

    /// Keeps a name from being invented, and says whether it was still free.
    pub(super) fn reserve(&mut self, name: &str) -> bool {
        self.taken.insert(if name.starts_with(|first: char| first.is_ascii_digit()) {
            name.into()
        } else {
            squash(name)
        })
    }
}

/// The alternatives of an entry, unexpanded. There are none if it does not exist.
pub(super) fn alternatives(entry: &str) -> &'static [String] {
    WORDING.get(entry).map_or(&[], Vec::as_slice)
}

fn expand(entry: &str, slots: &Slots<'_>, rng: &mut SeededRng) -> String {
    let template = match (alternatives(entry), pattern!(r"^(hex|digits|caps)([0-9]+)$").captures(entry)) {
        ([], Some(random)) => {
            let alphabet = match &random[1] {
                "hex" => "0123456789abcdef",
                "digits" => "123456789",
                _ => "BCDFGHJKLMNPQRSTVWXZ23456789",
            };
            return rng.text(alphabet, random[2].parse().unwrap_or(1));
        }
        ([], None) => return format!("{{{entry}}}"),
        (templates, _) => rng.pick(templates),
    };
    let choose = |found: &Captures<'_>| (*rng.pick(&found[1].split('|').collect::<Vec<_>>())).to_owned();
    let chosen = pattern!(r"<([^<>]*\|[^<>]*)>").replace_all(template, choose);
    let fill = |found: &Captures<'_>| match slots.iter().find(|(slot, _)| *slot == &found[1]) {
        Some((_, value)) => (*value).to_owned(),
        None => expand(&found[1], slots, rng),
    };
    pattern!(r"\{([a-z0-9_.-]+)\}").replace_all(&chosen, fill).into_owned()
}

/// A country's name as it stands in a sentence.
pub(super) fn with_article(country: &str) -> String {
    if country.starts_with("United ") { format!("the {country}") } else { country.to_owned() }
}

/// "a", "a and b", or "a, b and c", with the given conjunction.
pub(super) fn listed(items: &[String], conjunction: &str) -> String {
    match items {
        [most @ .., last] if !most.is_empty() => format!("{} {conjunction} {last}", most.join(", ")),
        _ => items.concat(),
    }
}
