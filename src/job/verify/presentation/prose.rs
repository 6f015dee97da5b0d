//! Which fields hold our own wording. Every other field is a fact, and must be equal.

use serde_json::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    Table,
    Layer,
    Oscal,
    Viewer,
}

/// A field of wording, by what it holds beside that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Prose {
    Plain,
    /// Colours, a legend or a format's version, whose numbers are no results.
    Decoration,
    /// The plan's title.
    Title,
    /// The subject's name.
    Subject,
    /// A control statement's summary and rationale.
    Statement,
    Parameters,
    Attestations,
    /// What qualifies the verdict, which may name figures, tasks and transcribers.
    Cautions,
    /// A gate's limit, unless a prop beside it does.
    Limit,
}

impl Prose {
    /// Of a field of `object`, which is as this release writes it and stands under the name `within`.
    pub(super) fn of(form: Form, within: &str, object: &Value, field: &str) -> Option<Self> {
        match form {
            Form::Table | Form::Viewer => match field {
                "checks" if form == Form::Table => Some(Self::Plain),
                "meaning" | "in_words" | "verdict_in_words" | "route_in_words" => Some(Self::Plain),
                "parameters" => Some(Self::Parameters),
                "attestations" => Some(Self::Attestations),
                "cautions" => Some(Self::Cautions),
                _ => None,
            },
            Form::Layer => match (within, field) {
                ("", "name") => Some(Self::Subject),
                (_, "name" | "description" | "comment") => Some(Self::Plain),
                (_, "colors" | "legendItems" | "navigator" | "layer") => Some(Self::Decoration),
                _ => None,
            },
            Form::Oscal => Self::in_oscal(within, object, field),
        }
    }

    fn in_oscal(within: &str, object: &Value, field: &str) -> Option<Self> {
        let kind = if within == "parts" { object["name"].as_str().unwrap_or(within) } else { within };
        match (kind, field) {
            // These hold stored text, and nothing else.
            ("components" | "findings" | "statement" | "parameter", "title")
            | ("target", "description")
            | ("attestation", "prose") => None,
            ("observations", "title") if object.get("types").is_some() => None,
            ("metadata", "title") => Some(Self::Title),
            ("metadata", "oscal-version") => Some(Self::Decoration),
            ("results", "title") => Some(Self::Subject),
            ("findings", "description") | ("statement", "prose") => Some(Self::Statement),
            ("steps", "description") => Some(Self::Limit),
            (_, "title" | "description" | "remarks" | "prose" | "statement") => Some(Self::Plain),
            _ => None,
        }
    }
}
