//! CVSS values that a reply states twice, as in `Network (N)` or `9.8 (Critical)`.

use serde_json::Value;

use super::cvss::{BaseVector, METRICS, rating};
use super::shape::Shape;
use crate::base::text::{pattern, squash};

/// The answer with each such value stated once. One whose statements differ stays as it is, and so cannot be read.
pub(crate) fn stated_once(answer: &Value, shape: &Shape) -> Value {
    match shape {
        Shape::Label { labels } => {
            let metric = METRICS.iter().find(|(.., known)| labels.iter().eq(known.iter()));
            metric.map_or_else(|| answer.clone(), |(.., labels)| with_labels(answer, labels))
        }
        Shape::Severity | Shape::Ratings { .. } => match answer.as_str().and_then(score) {
            Some(score) => score.into(),
            None => with_labels(answer, &[]),
        },
        Shape::Names { .. }
        | Shape::Schedule
        | Shape::Profile { .. }
        | Shape::Facts { .. }
        | Shape::Sequence
        | Shape::Ranking
        | Shape::Rules
        | Shape::Code => answer.clone(),
    }
}

fn with_labels(value: &Value, labels: &[&'static str]) -> Value {
    let field = |(name, value): (&String, &Value)| {
        let metric = METRICS.iter().find(|metric| metric.1.eq_ignore_ascii_case(name));
        (name.clone(), with_labels(value, metric.map_or(&[], |metric| metric.2)))
    };
    match value {
        Value::String(text) => label(text, labels).map_or_else(|| value.clone(), Value::from),
        Value::Array(items) => items.iter().map(|item| with_labels(item, labels)).collect(),
        Value::Object(fields) => fields.iter().map(field).collect(),
        Value::Null | Value::Bool(_) | Value::Number(_) => value.clone(),
    }
}

fn statements(text: &str) -> impl Iterator<Item = &str> {
    pattern!(r"[()\[\],=–—（）［］【】，]|\s[-/]\s").split(text).map(str::trim).filter(|piece| !piece.is_empty())
}

/// Each statement is a word or its letter, or the metric's name or abbreviation.
fn label(text: &str, labels: &[&'static str]) -> Option<&'static str> {
    let is_the_metric = |given: &str| {
        let given = squash(given);
        // The specification has "User Interaction", "Privileges Required" and "Integrity Impact".
        let short = pattern!("^user|(?:required|impact)$").replace(&given, "");
        let mut own = METRICS.iter().filter(|(.., own)| *own == labels);
        own.any(|(abbreviation, name, _)| abbreviation.eq_ignore_ascii_case(&given) || squash(name) == short)
    };
    let parts = statements(text).flat_map(|statement| statement.split([':', '：']));
    let values = parts.filter(|part| !part.is_empty() && !is_the_metric(part)).flat_map(|part| part.split('/'));
    let mut read = values.map(|value| {
        let value = squash(value).replace("adjacentnetwork", "adjacent");
        labels.iter().copied().find(|label| *label == value || label[..1] == value)
    });
    let first = read.next()??;
    read.all(|other| other == Some(first)).then_some(first)
}

/// Each statement is a score, a vector or a rating.
fn score(text: &str) -> Option<f64> {
    let number = |statement: &str| {
        let score = statement.strip_suffix("/10").unwrap_or(statement).trim().parse().ok();
        score.or_else(|| statement.parse().ok().map(BaseVector::score)).filter(|score| (0.0..=10.0).contains(score))
    };
    let score = statements(text).find_map(number)?;
    statements(text).all(|other| number(other) == Some(score) || squash(other) == rating(score)).then_some(score)
}
