//! The plan of action and milestones.

use serde_json::{Value, json};

use super::Heading;
use super::values::{end_of, markup, moment, prop};
use crate::report::items::{Change, Item, ItemStatus, item_id, named_uuid};

pub(crate) fn poam(heading: &Heading, items: &[Item]) -> String {
    let observation_uuid = |item: &Item| named_uuid(&[&item.ledger_head, "item-observation", &item.figure]);
    let observation = |item: &Item| {
        json!({
            "uuid": observation_uuid(item),
            "title": markup(&item.title),
            "description": markup(&item.finding),
            "props": [prop("figure", &item.figure), prop("ledger-head", &item.ledger_head)],
            "methods": ["TEST"],
            "subjects": heading.subjects(),
            "collected": moment(item.observed),
        })
    };
    let related = |item: &Item| json!([{"observation-uuid": observation_uuid(item)}]);
    let listed = |item: &Item| {
        let own = [
            prop("figure", &item.figure),
            prop("status", item.status),
            prop("owner", item.owner_in_words()),
            prop("due", item.due_in_words()),
        ];
        json!({
            "uuid": item_id(&item.figure),
            "title": markup(&item.title),
            "description": markup(&item.finding),
            "props": own.into_iter().chain(item.controls.iter().map(|id| prop("statement", id))).collect::<Value>(),
            "related-observations": related(item),
            "related-risks": [{"risk-uuid": risk_uuid(&item.figure)}],
        })
    };
    let placeholder = items.is_empty().then(|| {
        json!({
            "uuid": heading.uuid("placeholder", ""),
            "title": "No items",
            "description": "No gate calls for action. OSCAL requires one item, so this one stands in.",
            "props": [prop("placeholder", true)],
        })
    });
    let fields = json!({
        "import-ssp": heading.import_ssp(),
        "local-definitions": {"components": [heading.component()]},
        "observations": items.iter().map(observation).collect::<Value>(),
        "risks": items.iter().map(|item| risk(item, related(item))).collect::<Value>(),
        "poam-items": items.iter().map(listed).chain(placeholder).collect::<Value>(),
        "back-matter": {"resources": [heading.missing_ssp()]},
    });
    heading.document("plan-of-action-and-milestones", "Plan of action and milestones", fields)
}

pub(super) fn risk_uuid(figure: &str) -> String {
    named_uuid(&["risk", figure])
}

fn risk_status(status: ItemStatus) -> &'static str {
    match status {
        ItemStatus::Open => "open",
        ItemStatus::Closed => "closed",
        ItemStatus::RiskAccepted => "deviation-approved",
    }
}

pub(super) fn risk(item: &Item, related_observations: Value) -> Value {
    let logged = |(position, change): (usize, &Change)| {
        json!({
            "uuid": named_uuid(&["change", &item.figure, &position.to_string(), &moment(change.at)]),
            "description": markup(&change.reason),
            "start": moment(change.at),
            "status-change": risk_status(change.status),
        })
    };
    json!({
        "uuid": risk_uuid(&item.figure),
        "title": markup(&item.title),
        "description": markup(&item.finding),
        "statement": "Until a run meets this gate, the evidence does not show that the tool is fit for its intended use.",
        "props": [prop("figure", &item.figure), prop("owner", item.owner_in_words())],
        "status": risk_status(item.status),
        "deadline": item.due.map(end_of),
        "risk-log": {"entries": item.changes.iter().enumerate().map(logged).collect::<Value>()},
        "related-observations": related_observations,
    })
}
