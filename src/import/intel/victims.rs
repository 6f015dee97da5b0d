//! The sectors and countries that a source labels as attacked, where its prose names them too.

use std::collections::HashMap;

use indexmap::IndexSet;
use serde_json::{Map, json};

use super::Intel;
use crate::base::text::pattern;
use crate::import::labelled::Labelled;
use crate::protocol::canonical::NameKind;
use crate::suite::lint::evidence::Prose;

/// Our sectors, with the words by which vocabularies and prose speak of each.
const SECTORS: [(&str, &str); 17] = [
    ("agriculture", "agriculture agricultural"),
    ("defence", "defence defense military"),
    ("education", "education educational universities university academia schools"),
    ("energy", "energy oil"),
    ("finance", "finance financial bank banks banking"),
    ("government", "government governments governmental ministry diplomatic diplomacy"),
    ("healthcare", "healthcare health hospital hospitals"),
    ("hospitality", "hospitality hotels"),
    ("legal", "legal"),
    ("manufacturing", "manufacturing manufacturers"),
    ("media", "media"),
    ("non-profit", "non-profit ngo ngos"),
    ("retail", "retail retailers"),
    ("technology", "technology"),
    ("telecommunications", "telecommunications telecommunication telecom telecoms"),
    ("transport", "transport transportation"),
    ("water", "water"),
];

pub(super) fn key(labelled: &mut Labelled, intel: &Intel) {
    let described = labelled.case.text.split("\n\n").filter(|paragraph| !paragraph.contains(":\n- "));
    let described = described.collect::<Vec<_>>().join("\n");
    let (prose, named) = (Prose::new(&described), proper_names(&described));
    let stated: Vec<String> = intel.sectors.iter().map(|sector| sector.to_lowercase()).collect();
    let is_stated =
        |word: &str| stated.iter().any(|name| name == word || name.split(['-', ' ', ',']).any(|part| part == word));
    let sectors = SECTORS.iter().filter(|(_, words)| words.split(' ').any(is_stated));
    let sectors: Vec<(&str, bool)> =
        sectors.map(|(sector, words)| (*sector, words.split(' ').any(|word| prose.holds(word)))).collect();
    let countries: IndexSet<String> = intel.places.iter().map(|place| NameKind::Place.spell(place)).collect();
    let places: Vec<(&str, bool)> = countries
        .iter()
        .map(|code| named.get(code).map_or((code.as_str(), false), |name| (name.as_str(), true)))
        .collect();
    let profile = |named: bool| -> Map<_, _> {
        let part = |(part, values): (&str, &[(&str, bool)])| {
            let values: Vec<&str> = values.iter().filter(|value| value.1 == named).map(|value| value.0).collect();
            (!values.is_empty()).then(|| (part.to_owned(), json!(values)))
        };
        [("sectors", &sectors[..]), ("places", &places[..])].into_iter().filter_map(part).collect()
    };
    let (keyed, tolerated, case) = (profile(true), profile(false), &mut labelled.case);
    if !keyed.is_empty() {
        case.key.insert("victims".to_owned(), keyed.into());
        case.scoring.tolerated.extend((!tolerated.is_empty()).then(|| ("victims".to_owned(), tolerated.into())));
        case.scoring.recall_only.push("victims".to_owned());
    }
}

/// Each run of capitalised words, by the country that it would name. Most short words are some country's code.
fn proper_names(text: &str) -> HashMap<String, String> {
    let mut names = HashMap::new();
    for run in pattern!(r"\p{Lu}\p{L}+(?: (?:of |and )?\p{Lu}\p{L}+)*").find_iter(text) {
        let words: Vec<&str> = run.as_str().split(' ').collect();
        let parts = (1..=4).flat_map(|length| words.windows(length)).map(|part| part.join(" "));
        let parts = parts.filter(|name| name.len() > 3 || ["US", "USA", "UK"].contains(&name.as_str()));
        names.extend(parts.map(|name| (NameKind::Place.spell(&name), name)));
    }
    names
}
