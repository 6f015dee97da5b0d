//! OSCAL 1.2.1. Each document is a pure function of the evidence, its UUIDs too, so `verify` can hold its facts to the ledger.

pub(crate) mod actions;
pub(super) mod findings;
pub(super) mod plan;
mod values;

use chrono::{DateTime, Utc};
use indexmap::IndexSet;
use serde_json::{Value, json};

use super::items::named_uuid;
use crate::base::json::pretty_json;
use crate::model::plan::Plan;
use crate::model::results::Results;
use values::{line, markup, moment, prop, prune};

/// What every document says of itself and of the subject.
pub(crate) struct Heading {
    pub(crate) title: String,
    /// Tells this edition from any other, as a ledger's head does. The UUIDs derive from it.
    pub(crate) key: String,
    pub(crate) at: DateTime<Utc>,
    pub(crate) organization: Option<String>,
    pub(crate) subject: String,
    pub(crate) subject_version: Option<String>,
    /// The address of the organisation's system security plan.
    pub(crate) ssp: Option<String>,
}

impl Heading {
    pub(crate) fn of(plan: &Plan, results: &Results) -> Self {
        Self {
            title: plan.file.title.clone().unwrap_or_else(|| "Readiness report".to_owned()),
            key: results.ledger.head.clone(),
            at: results.ended,
            organization: plan.file.organization.clone(),
            subject: results.subject.name.clone(),
            subject_version: results.subject.version.clone(),
            ssp: plan.file.ssp.as_ref().map(ToString::to_string),
        }
    }

    fn uuid(&self, kind: &str, name: &str) -> String {
        named_uuid(&[&self.key, kind, name])
    }

    /// Wraps a model's own fields in what all three have.
    fn document(&self, model: &str, kind: &str, fields: Value) -> String {
        let party = |name| json!([{"uuid": self.uuid("party", ""), "type": "organization", "name": line(name)}]);
        let mut whole = json!({
            "uuid": self.uuid("document", model),
            "metadata": {
                "title": markup(&format!("{kind}: {}", self.title)),
                "last-modified": moment(self.at),
                "version": self.key,
                "oscal-version": "1.2.1",
                "parties": self.organization.as_deref().map(party),
                "remarks": "Made by huntproof. A test can support a control, and never satisfies one alone. \
                    The links from figures to controls are not NIST's, and NIST does not endorse them.",
            },
        });
        for (name, field) in fields.as_object().into_iter().flatten() {
            whole[name] = field.clone();
        }
        prune(&mut whole);
        pretty_json(&json!({model: whole}))
    }

    /// OSCAL requires a system security plan, so without one the link leads to a note that says so.
    fn import_ssp(&self) -> Value {
        json!({"href": self.ssp.clone().unwrap_or_else(|| format!("#{}", self.uuid("resource", "ssp")))})
    }

    fn missing_ssp(&self) -> Option<Value> {
        self.ssp.is_none().then(|| {
            json!({
                "uuid": self.uuid("resource", "ssp"),
                "title": "No system security plan was supplied",
                "description": "The test's plan names none. The subject is described in this assessment's local definitions.",
            })
        })
    }

    /// The same for every run of a subject of this name.
    fn subject_uuid(&self) -> String {
        named_uuid(&["subject", &self.subject])
    }

    fn component(&self) -> Value {
        json!({
            "uuid": self.subject_uuid(),
            "type": "software",
            "title": markup(&self.subject),
            "description": "The tool under test. Its name and version are the operator's word.",
            "props": [self.subject_version.as_ref().map(|version| prop("version", version))],
            "status": {"state": "other", "remarks": "A test does not show whether it is in use."},
        })
    }

    fn subjects(&self) -> Value {
        json!([{"subject-uuid": self.subject_uuid(), "type": "component"}])
    }
}

fn reviewed_controls(plan: &Plan) -> Value {
    let statements = || plan.mappings.statements();
    let controls: IndexSet<&str> = statements().map(|control| control.control_id()).collect();
    let objectives: IndexSet<&str> =
        statements().filter(|control| control.is_objective()).map(|control| control.part()).collect();
    let listed = |field: &str, ids: IndexSet<&str>| ids.iter().map(|id| json!({field: id})).collect::<Value>();
    json!({
        "control-selections": [{"include-controls": listed("control-id", controls)}],
        "control-objective-selections": [{"include-objectives": listed("objective-id", objectives)}],
    })
}
