//! The plan's templates for `submit` and `poll`. Each value is put in once, and escaped for where it stands.

use std::collections::{BTreeMap, HashSet};

use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use super::submission::Submission;
use crate::base::error::did_you_mean;
use crate::base::flaw::Flaw;
use crate::protocol::settings::Settings;

const OF_SUBMIT: [&str; 11] =
    ["attempt", "ask", "alert", "alerts", "logs", "events", "prompt", "messages", "index", "start", "end"];
const OF_POLL: [&str; 2] = ["attempt", "id"];

pub(super) type Values = BTreeMap<&'static str, Value>;

fn environment() -> Environment<'static> {
    let mut environment = Environment::new();
    // A field that one alert lacks is null, and does not stop a run.
    environment.set_undefined_behavior(UndefinedBehavior::Chainable);
    environment
}

pub(super) fn url(template: &str, values: &Values) -> Result<Url, String> {
    let mut environment = environment();
    environment.set_formatter(|out, _, value| {
        let encoded: String = form_urlencoded::byte_serialize(value.to_string().as_bytes()).collect();
        Ok(out.write_str(&encoded.replace('+', "%20"))?)
    });
    let text = environment.render_str(template, Serde(values)).map_err(|error| error.to_string())?;
    Url::parse(&text).map_err(|error| error.to_string())
}

pub(crate) fn body(template: &str, values: &Values) -> Result<String, String> {
    let mut environment = environment();
    environment.set_auto_escape_callback(|_| AutoEscape::Json);
    let text = environment.render_str(template, Serde(values)).map_err(|error| error.to_string())?;
    serde_json::from_str::<IgnoredAny>(&text).map(|_| text).map_err(|error| format!("it does not give JSON: {error}"))
}

fn names_in(template: &str) -> HashSet<String> {
    environment().template_from_str(template).map(|template| template.undeclared_variables(false)).unwrap_or_default()
}

fn names_in_submit(settings: &Settings) -> HashSet<String> {
    settings.submit.iter().flat_map(|submit| [&submit.url, &submit.body]).flat_map(|text| names_in(text)).collect()
}

/// Whether `submit` holds any of these values.
pub(crate) fn sends(settings: &Settings, values: &[&str]) -> bool {
    names_in_submit(settings).iter().any(|name| values.contains(&name.as_str()))
}

/// Only those that `submit` uses, since some are as large as the logs.
pub(super) fn of_submit(
    settings: &Settings,
    submission: &Submission,
    attempt: &str,
    ask: &str,
    index: Option<&str>,
) -> Values {
    let with_table = |(table, event): (&str, &super::submission::Event)| {
        let mut event = event.clone();
        event.insert(super::stage::TABLE_FIELD.to_owned(), table.into());
        Value::Object(event)
    };
    let value = |name: &str| match name {
        "attempt" => json!(attempt),
        "ask" => json!(ask),
        "alert" => json!(submission.alerts.first()),
        "alerts" => json!(submission.alerts),
        "logs" => json!(submission.logs),
        "events" => submission.events().map(with_table).collect(),
        "prompt" => json!(submission.prompt()),
        "messages" => json!(submission.messages),
        "index" => json!(index),
        "start" => json!(submission.span().map(|(first, _)| first)),
        _ => json!(submission.span().map(|(_, last)| last)),
    };
    let used = names_in_submit(settings);
    OF_SUBMIT.into_iter().filter(|name| used.contains(*name)).map(|name| (name, value(name))).collect()
}

pub(super) fn of_poll(attempt: &str, id: &str) -> Values {
    OF_POLL.into_iter().zip([attempt, id].map(Value::from)).collect()
}

/// Tries each template on a trial alert. A verifier never calls this, since it runs no template.
pub(crate) fn flaws(settings: &Settings) -> Vec<Flaw> {
    let (of_submit, of_poll) = (of_submit(settings, &Submission::trial(), "a", "turn", Some("i")), of_poll("a", "t"));
    let submit = settings.submit.iter().map(|call| ("submit", &call.url, Some(&call.body), &OF_SUBMIT[..], &of_submit));
    let poll = settings.poll.iter().map(|call| ("poll", &call.url, call.body.as_ref(), &OF_POLL[..], &of_poll));
    let mut flaws = Vec::new();
    for (call, of_url, of_body, known, values) in submit.chain(poll) {
        let tried = [
            ("url", Some(of_url), url(of_url, values).err()),
            ("body", of_body, of_body.and_then(|text| body(text, values).err())),
        ];
        for (part, template, fault) in tried {
            let at = ["subject", call, part];
            let is_known =
                |name: &String| known.contains(&name.as_str()) || environment().globals().any(|(it, _)| it == name);
            if let Some(name) =
                template.into_iter().flat_map(|text| names_in(text)).filter(|name| !is_known(name)).min()
            {
                let remedy = did_you_mean(&name, known.iter().copied()).unwrap_or(format!("use {}", known.join(", ")));
                flaws.push(Flaw::new(&at, format!("`{call}` has no value `{name}`"), remedy));
            } else if let Some(fault) = fault {
                let remedy = r#"each value is written whole, quotes and all: {"title": {{ alert.title }}}"#;
                flaws.push(Flaw::new(&at, format!("the template fails on a trial alert: {fault}"), remedy));
            }
        }
    }
    flaws
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_never_a_template_and_never_leaves_its_place() {
        let hostile = r#"a/../b?c=d#e {{ 7*7 }} ", "admin": true, "x": ""#;
        let values = of_poll("a", hostile);
        let sent: Value = serde_json::from_str(
            &body(r#"{"a": {{ id }}, "b": {{ id | tojson }}, "c": {{ id.x.y }}}"#, &values).unwrap(),
        )
        .unwrap();
        assert_eq!(sent, json!({"a": hostile, "b": hostile, "c": null}));
        let address = url("http://product.example/jobs/{{ id }}?of={{ id }}", &values).unwrap();
        assert_eq!((address.path_segments().unwrap().count(), address.fragment()), (2, None));
        assert_eq!(address.query_pairs().collect::<Vec<_>>(), [("of".into(), hostile.into())]);
    }
}
