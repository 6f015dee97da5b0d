//! JSON Schemas of replies, for servers that can hold a model to one.

use serde_json::{Value, json};

use super::answer::WEEKDAYS;
use super::ask::{Ask, Step};
use super::cvss::METRICS;
use super::schema::{list, object, one_of, text};
use super::shape::{Part, Shape};
use super::tools::finding_schema;
use super::workflow::Module;

impl Ask<'_> {
    pub(crate) fn reply_schema(self) -> Value {
        let ask = match self {
            Self::Hunt(ask) => ask,
            Self::Turn(_) => {
                // OpenAI takes no choice at a schema's root.
                let (names, arguments): (Vec<_>, Vec<_>) =
                    self.tools().into_iter().map(|tool| (tool.name, tool.parameters)).unzip();
                return object([("tool", one_of(&names)), ("arguments", json!({"anyOf": arguments}))]);
            }
            Self::Pivot(_) => return object([("answer", finding_schema())]),
            Self::Probe => return object([("answer", text())]),
        };
        let answer = match (ask.step, ask.task.modules.last()) {
            (Step::Reason, _) => return object([("reasoning", text()), ("answer", ask.task.answer.schema())]),
            (Step::Conclude, Some(Module::Map)) => {
                return object([("links", list(list(text()))), ("answer", ask.task.answer.schema())]);
            }
            (Step::Conclude, Some(Module::Math)) => object(METRICS.map(|(_, name, labels)| (name, one_of(labels)))),
            (Step::Answer | Step::Conclude, _) => ask.task.answer.schema(),
            (Step::Entities, _) => list(object(["name", "type", "role"].map(|name| (name, text())))),
            (Step::Summarise | Step::Query, _) => text(),
            (Step::Pick | Step::Quote | Step::Select | Step::Propose, _) => list(text()),
            (Step::Rate, _) => list(json!({"type": "number"})),
        };
        object([("answer", answer)])
    }
}

impl Shape {
    pub(super) fn schema(&self) -> Value {
        let of_parts = |parts: &[Part], wrap: fn(Value) -> Value| {
            let value = |part: &Part| if part.labels.is_empty() { text() } else { one_of(&part.labels) };
            object(parts.iter().map(|part| (part.name.as_str(), wrap(value(part)))))
        };
        match self {
            Self::Names { .. } | Self::Sequence | Self::Ranking => list(text()),
            Self::Schedule => {
                object([("hours", list(json!({"type": "integer"}))), ("weekdays", list(one_of(&WEEKDAYS)))])
            }
            Self::Profile { parts } => of_parts(parts, list),
            Self::Facts { parts } => list(of_parts(parts, |value| value)),
            Self::Label { labels } => one_of(labels),
            Self::Ratings { parts } => of_parts(parts, |value| value),
            Self::Severity => json!({"type": "number"}),
            Self::Rules => list(object([("action", one_of(super::answer::Action::ALL)), ("target", text())])),
            Self::Code => text(),
        }
    }
}
