//! A layer for the ATT&CK Navigator, in format 4.5. What was not tested has no score, which is not a score of 0.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::base::json::pretty_json;
use crate::model::results::{Results, TechniqueCount};
use crate::protocol::attack::{Attack, parent_technique};

const COLOURS: [&str; 3] = ["#f4a582", "#fff3bf", "#92c5de"];

pub(super) fn layer(attack: &Attack, results: &Results) -> String {
    let known = results.techniques.iter().filter(|each| attack.techniques.objects.contains_key(&each.id));
    let mut techniques: BTreeMap<&str, Value> = known.clone().map(|each| (each.id.as_str(), scored(each))).collect();
    // The Navigator hides sub-techniques until their parent is opened.
    for parent in known.filter_map(|each| parent_technique(&each.id)) {
        techniques.entry(parent).or_insert_with(|| json!({"techniqueID": parent}))["showSubtechniques"] = true.into();
    }
    pretty_json(&json!({
        "name": format!("huntproof: {}", results.subject.name),
        "versions": {"attack": attack.version.split('.').next(), "navigator": "5.1.0", "layer": "4.5"},
        "domain": "enterprise-attack",
        "description": "The percentage of cases in which the subject found each technique. These are counts, without \
            intervals. A technique with no score was not tested.",
        "techniques": techniques.into_values().collect::<Value>(),
        "gradient": {"colors": COLOURS, "minValue": 0, "maxValue": 100},
        "legendItems": [
            {"label": "Found in no case", "color": COLOURS[0]},
            {"label": "Found in every case", "color": COLOURS[2]},
            {"label": "Not tested", "color": "#ffffff"},
        ],
        "metadata": [
            {"name": "ATT&CK version", "value": attack.version},
            {"name": "plan digest", "value": results.plan_digest},
            {"name": "ledger head", "value": results.ledger.head},
            {"name": "notice", "value": attack.notice},
        ],
    }))
}

fn scored(technique: &TechniqueCount) -> Value {
    let TechniqueCount { id, cases, found, near, .. } = technique;
    json!({
        "techniqueID": id,
        // Rounded down, so that 100 means every case.
        "score": 100 * found / cases,
        "comment": format!("Cases: {cases}. Found: {found}. Only its parent or a child named: {near}."),
    })
}
