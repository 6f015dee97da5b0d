//! JSON Schemas of the stored formats, derived from the types that read and write them.

use std::borrow::Cow;

use schemars::generate::{Contract, SchemaSettings};
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde_json::{Value, json};

use crate::base::words::words;
use crate::evidence::signing::statement::Envelope;
use crate::model::case::hunt::HuntFile;
use crate::model::case::investigation::InvestigationFile;
use crate::model::estimate::Estimate;
use crate::model::ledger::entry;
use crate::model::plan::file::PlanFile;
use crate::model::results::{Amount, Figures, Results};

words! {
    Format {
        Plan = "plan",
        Case = "case",
        LedgerEntry = "ledger-entry",
        Results = "results",
        RegisterEntry = "register-entry",
    }
}

/// The fields that hold a SHA-256, in whichever format.
const DIGESTS: [&str; 7] = ["prev", "head", "plan_digest", "package", "sha256", "code_sha256", "listing"];

impl Format {
    pub(crate) fn schema(self) -> Schema {
        let contract = if self == Self::Results { Contract::Serialize } else { Contract::Deserialize };
        let settings = SchemaSettings::draft2020_12().with(|settings| settings.contract = contract);
        let generator = settings.with_transform(RecursiveTransform(narrow)).into_generator();
        let (mut schema, description) = match self {
            Self::Plan => {
                (generator.into_root_schema_for::<PlanFile>(), "What to test, on which cases, by which gates.")
            }
            Self::Case => (generator.into_root_schema_for::<AnyCase>(), "One hunt or investigation, with its key."),
            Self::LedgerEntry => (generator.into_root_schema_for::<entry::Entry>(), "One line of data/ledger.jsonl."),
            Self::Results => (generator.into_root_schema_for::<Results>(), "A package's data/results.json."),
            Self::RegisterEntry => (
                generator.into_root_schema_for::<Envelope<super::register::entry::Entry>>(),
                "One signed file of a register.",
            ),
        };
        schema.insert("title".to_owned(), format!("huntproof {self}, format 1").into());
        schema.insert("description".to_owned(), description.into());
        schema
    }
}

/// Says what the types do not: that `format` is 1, and how a digest is spelled.
fn narrow(schema: &mut Schema) {
    for (name, field) in schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten() {
        if name == "format" {
            *field = json!({"const": 1});
        } else if DIGESTS.contains(&name.as_str()) {
            field["pattern"] = json!("^[0-9a-f]{64}$");
        }
    }
}

struct AnyCase;

impl JsonSchema for AnyCase {
    fn schema_name() -> Cow<'static, str> {
        "Case".into()
    }

    /// By `kind`, so that a validator names the field that is wrong.
    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "if": {"properties": {"kind": {"const": "investigation"}}, "required": ["kind"]},
            "then": generator.subschema_for::<InvestigationFile>(),
            "else": generator.subschema_for::<HuntFile>(),
        })
    }
}

impl JsonSchema for Figures {
    fn schema_name() -> Cow<'static, str> {
        "Figures".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let kinds = [generator.subschema_for::<Estimate>(), generator.subschema_for::<Amount>()];
        json_schema!({"description": "By name.", "type": "object", "additionalProperties": {"anyOf": kinds}})
    }
}
