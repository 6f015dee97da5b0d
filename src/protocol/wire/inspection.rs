//! Looks in a product's result for signs that the plan reads it wrongly, which must not count against the product.

use std::collections::HashSet;

use serde_json::Value;

use super::parts::{PartReader, Problem, TEXT, event_id_in};
use super::product::{PASTED, body_of, failed_state, pasted_in, stated_failure};
use crate::base::error::did_you_mean;
use crate::base::text::{clip, pattern, squash};
use crate::protocol::reply::{Failure, Reply, Wire};
use crate::protocol::settings::Settings;
use crate::protocol::settings::product::{Pointers, Vocabulary};
use crate::protocol::settings::selector::{Selector, items, texts};
use crate::protocol::tools::ReportPart;

const LONGEST_PLACE: usize = 120;

#[derive(Default)]
pub(crate) struct Inspection {
    /// The keys of `result` that this result shows to be right.
    pub(crate) proven: Vec<&'static str>,
    pub(crate) problems: Vec<Problem>,
}

impl Settings {
    /// It finds nothing in a reply that no pointer reads, or in which the product says that it failed.
    pub(crate) fn inspect(&self, reply: &Reply, is_investigation: bool) -> Inspection {
        let is_result = matches!(reply.wire, Wire::Http | Wire::Supplied) && Failure::if_crowded(&reply.raw).is_none();
        let Some(body) = is_result.then(|| body_of(reply, self.decoding)) else { return Inspection::default() };
        if let Some(http) = self.http().filter(|http| failed_state(&body, http).is_none()) {
            return match is_investigation && http.result.verdict.is_some() {
                true => Inspection::of_report(&body, &http.result, &http.vocabulary),
                false => Inspection::of_text(&body, http.result.text.as_deref().unwrap_or_default()),
            };
        }
        let offline = self.offline().filter(|_| body.get(PASTED).is_some() && stated_failure(&body).is_none());
        let inspect = |pointers, vocabulary| Inspection::of_report(&pasted_in(&body), pointers, vocabulary);
        offline.and_then(|it| Some(inspect(it.result.as_ref()?, &it.vocabulary))).unwrap_or_default()
    }
}

impl Inspection {
    fn of_text(body: &Value, pointer: &str) -> Self {
        match body.pointer(pointer).filter(|text| !text.is_null()) {
            Some(_) => Self { proven: vec![TEXT], problems: Vec::new() },
            None => {
                let cause = format!("`result.text` finds nothing at `{pointer}`");
                Self { proven: Vec::new(), problems: vec![Problem::of_pointer(TEXT, cause)] }
            }
        }
    }

    fn of_report(body: &Value, pointers: &Pointers, vocabulary: &Vocabulary) -> Self {
        let (mut inspection, unread) = (Self::default(), Unread::of(body, pointers, vocabulary));
        for (part, selector) in pointers.of_parts() {
            let mut reader = PartReader::new(vocabulary, true);
            let is_given = reader.read(part, selector, body).is_some_and(|value| !is_blank(&value));
            // A product may leave any field but its verdict empty, and that the field is there bears the pointer out.
            let is_left_empty =
                part != ReportPart::Verdict && selector.as_pointer().is_some() && selector.locate(body).is_some();
            match (reader.problems.is_empty(), is_given || is_left_empty) {
                (true, true) => inspection.proven.push(part.word()),
                (true, false) => inspection.problems.extend(unread.problem(part, selector)),
                (false, _) => inspection.problems.extend(reader.problems),
            }
        }
        inspection
    }
}

fn is_blank(value: &Value) -> bool {
    texts(value).iter().all(|text| text.trim().is_empty())
}

/// What a result holds beside that which the plan takes whole.
struct Unread<'a> {
    body: &'a Value,
    taken: HashSet<*const Value>,
    vocabulary: &'a Vocabulary,
}

impl<'a> Unread<'a> {
    fn of(body: &'a Value, pointers: &Pointers, vocabulary: &'a Vocabulary) -> Self {
        let selectors = pointers.of_parts().map(|(_, selector)| selector).chain(&pointers.notes);
        let located = selectors.filter(|it| !it.has_pattern()).filter_map(|it| it.locate(body)).flatten();
        let text = pointers.text.as_ref().and_then(|pointer| body.pointer(pointer));
        Self { body, taken: located.chain(text).map(std::ptr::from_ref).collect(), vocabulary }
    }

    /// For a part in which the selector found nothing. A product need give none but its verdict.
    fn problem(&self, part: ReportPart, selector: &Selector) -> Option<Problem> {
        let nothing = format!("`result.{part}` finds nothing at `{}`", selector.pointers().join("`, `"));
        let has_text = selector.locate(self.body).is_some_and(|found| !found.into_iter().all(is_blank));
        if part == ReportPart::Verdict && has_text {
            return Some(Problem::of_meaning(part.word(), "the pattern of `result.verdict` does not match".to_owned()));
        }
        let place = self.find("", self.body, &|key, value| self.looks_like(part, selector, key, value));
        let elsewhere = place.map(|it| format!("{nothing}, and it may be at `{}`", clip(&it, LONGEST_PLACE)));
        match (part == ReportPart::Verdict, elsewhere) {
            (true, Some(cause)) => Some(Problem::of_meaning(part.word(), cause)),
            (true, None) => Some(Problem::of_pointer(part.word(), nothing)),
            (false, cause) => cause.map(|cause| Problem::of_pointer(part.word(), cause)),
        }
    }

    /// The pointer to the first value that is sought.
    fn find(&self, key: &str, value: &Value, is_sought: &dyn Fn(&str, &Value) -> bool) -> Option<String> {
        let under = |key: &str, value: &Value| {
            let rest = self.find(key, value, is_sought)?;
            Some(format!("/{}{rest}", key.replace('~', "~0").replace('/', "~1")))
        };
        match value {
            _ if self.taken.contains(&std::ptr::from_ref(value)) => None,
            _ if is_sought(key, value) => Some(String::new()),
            Value::Object(fields) => fields.iter().find_map(|(key, value)| under(key, value)),
            Value::Array(_) => items(value).find_map(|item| under("*", item)),
            Value::Null | Value::Bool(_) | Value::Number(_) | Value::String(_) => None,
        }
    }

    fn looks_like(&self, part: ReportPart, selector: &Selector, key: &str, value: &Value) -> bool {
        let text = value.as_str().unwrap_or_default();
        let is_named = |usual: &[&str]| {
            let steps = selector.pointers().into_iter().filter_map(|it| it.rsplit('/').find(|step| *step != "*"));
            let names: Vec<String> = steps.chain([part.word()]).map(squash).filter(|it| it.len() > 3).collect();
            let key = squash(key);
            let is_near = did_you_mean(&key, names.iter().map(String::as_str)).is_some();
            // A pattern may rightly find nothing in the place that it is given.
            (is_near || usual.iter().any(|name| key.contains(name)))
                && !is_blank(value)
                && selector.locate(self.body).is_none()
        };
        match part {
            ReportPart::Verdict => self.vocabulary.verdicts.read(text).is_some(),
            ReportPart::Priority => self.vocabulary.priorities.read(text).is_some(),
            ReportPart::Evidence => event_id_in(text).is_some(),
            ReportPart::Findings => {
                let cites = |text: &&str| event_id_in(text).is_some();
                let names_technique = |text: &&str| pattern!(r"(?-u)\bT\d{4}\b").is_match(text);
                let is_finding = || [cites, names_technique].iter().all(|holds| texts(value).iter().any(holds));
                is_named(&[]) || (key == "*" || value.is_string()) && is_finding()
            }
            ReportPart::Affected => is_named(&["affected", "impacted", "entities", "assets"]),
            ReportPart::Actions => is_named(&["recommend", "remediat", "actions"]),
            ReportPart::Unknown | ReportPart::Answers => is_named(&[]),
        }
    }
}
