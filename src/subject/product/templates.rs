//! The plan's templates for `submit` and `poll`. Each value is put in once, and escaped for where it stands.

use std::collections::{BTreeMap, HashSet};

use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use url::{Url, form_urlencoded};

use crate::base::error::did_you_mean;
use crate::base::flaw::Flaw;
use crate::protocol::investigation::Briefing;
use crate::protocol::settings::kind::HttpSettings;
use crate::protocol::settings::product::Submit;
use crate::subject::handover::submission::Submission;

const OF_SUBMIT: [&str; 11] =
    ["attempt", "ask", "alert", "alerts", "logs", "events", "prompt", "messages", "index", "start", "end"];
/// What a watched product's calls have besides.
pub(super) const OF_PHASE: [&str; 6] = ["incident", "phase", "phases", "now", "comments", "notes"];
const OF_WATCHED: [&str; 2] = ["id", "login"];
const OF_POLL: [&str; 2] = ["attempt", "id"];
/// What an error calls a template.
const NAME: &str = "<string>";

pub(super) type Values = BTreeMap<&'static str, Value>;

/// One template, parsed.
struct Template {
    environment: Environment<'static>,
    /// The values that it uses.
    names: HashSet<String>,
}

impl Template {
    fn new(source: &str, mut environment: Environment<'static>) -> Result<Self, String> {
        // A field that one alert lacks is null, and does not stop a run.
        environment.set_undefined_behavior(UndefinedBehavior::Chainable);
        environment.add_template_owned(NAME, source.to_owned()).map_err(|error| error.to_string())?;
        let names = environment.get_template(NAME).map_err(|error| error.to_string())?.undeclared_variables(false);
        Ok(Self { environment, names })
    }

    fn of_url(source: &str) -> Result<Self, String> {
        let mut environment = Environment::new();
        environment.set_formatter(|out, _, value| {
            let encoded: String = form_urlencoded::byte_serialize(value.to_string().as_bytes()).collect();
            Ok(out.write_str(&encoded.replace('+', "%20"))?)
        });
        Self::new(source, environment)
    }

    fn of_body(source: &str) -> Result<Self, String> {
        let mut environment = Environment::new();
        environment.set_auto_escape_callback(|_| AutoEscape::Json);
        Self::new(source, environment)
    }

    fn render(&self, values: &Values) -> Result<String, String> {
        let rendered = self.environment.get_template(NAME).and_then(|template| template.render(Serde(values)));
        rendered.map_err(|error| error.to_string())
    }

    fn url(&self, values: &Values) -> Result<Url, String> {
        Url::parse(&self.render(values)?).map_err(|error| error.to_string())
    }

    fn body(&self, values: &Values) -> Result<String, String> {
        let text = self.render(values)?;
        let parsed = serde_json::from_str::<IgnoredAny>(&text);
        parsed.map(|_| text).map_err(|error| format!("it does not give JSON: {error}"))
    }

    /// The first value that it uses and is not given.
    fn unknown_name(&self, values: &Values) -> Option<&String> {
        let is_global = |name: &str| self.environment.globals().any(|(global, _)| global == name);
        self.names.iter().filter(|name| !values.contains_key(name.as_str()) && !is_global(name)).min()
    }
}

/// The templates of `submit`, or those of `poll`.
pub(super) struct CallTemplates {
    url: Template,
    body: Option<Template>,
}

impl CallTemplates {
    pub(super) fn new(url: &str, body: Option<&str>) -> Result<Self, String> {
        Ok(Self { url: Template::of_url(url)?, body: body.map(Template::of_body).transpose()? })
    }

    pub(super) fn uses(&self, name: &str) -> bool {
        self.body.iter().chain([&self.url]).any(|template| template.names.contains(name))
    }

    /// The address, and the body, which is empty if there is none.
    pub(super) fn render(&self, values: &Values) -> Result<(Url, String), String> {
        Ok((self.url.url(values)?, self.body.as_ref().map_or(Ok(String::new()), |body| body.body(values))?))
    }
}

/// Whether `submit` holds any of these values.
pub(crate) fn sends(submit: &Submit, names: &[&str]) -> bool {
    CallTemplates::new(&submit.url, Some(&submit.body)).is_ok_and(|call| names.iter().any(|name| call.uses(name)))
}

/// What a submission is for, and where its logs are.
#[derive(Default)]
pub(super) struct About<'a> {
    pub(super) attempt: &'a str,
    pub(super) incident: &'a str,
    pub(super) ask: &'a str,
    pub(super) index: Option<&'a str>,
    pub(super) login: Option<&'a str>,
    pub(super) briefing: Option<&'a Briefing>,
}

/// Only those that are used, since some are as large as the logs.
pub(super) fn of_submit(is_used: impl Fn(&str) -> bool, submission: &Submission, about: &About<'_>) -> Values {
    let About { attempt, incident, ask, index, login, briefing } = *about;
    let staged = briefing.and_then(|briefing| briefing.staged.as_ref());
    let span = || staged.and_then(Submission::staged_span).or_else(|| submission.span());
    let with_table = |(table, event): (&str, &crate::subject::handover::submission::Event)| {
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
        "start" => json!(span().map(|(first, _)| first)),
        "end" => json!(span().map(|(_, last)| last)),
        "incident" => json!(incident),
        "phase" => json!(briefing.map_or(1, |briefing| briefing.phase)),
        "phases" => json!(briefing.map_or(1, |briefing| briefing.phases)),
        "now" => json!(briefing.and_then(|briefing| briefing.now.as_ref())),
        "comments" => json!(briefing.map(Briefing::comments).unwrap_or_default()),
        "notes" => json!(briefing.and_then(|briefing| briefing.notes.as_ref())),
        "id" => json!(staged.and_then(|staged| staged.earlier.as_ref())),
        _ => json!(login),
    };
    OF_SUBMIT
        .into_iter()
        .chain(OF_PHASE)
        .chain(OF_WATCHED)
        .filter(|name| is_used(name))
        .map(|name| (name, value(name)))
        .collect()
}

pub(super) fn of_poll(attempt: &str, id: &str) -> Values {
    OF_POLL.into_iter().zip([attempt, id].map(Value::from)).collect()
}

/// Tries each template on a trial alert. A verifier never calls this, since it runs no template.
pub(crate) fn flaws(HttpSettings { submit, follow_up, poll, gateway, .. }: &HttpSettings) -> Vec<Flaw> {
    let mut known = OF_SUBMIT.to_vec();
    if gateway.is_some() {
        known.retain(|name| !["logs", "events"].contains(name));
        known.extend(OF_PHASE.iter().chain(&OF_WATCHED));
    }
    let about = About { attempt: "a", ask: "turn", index: Some("i"), login: Some("l"), ..About::default() };
    let values = of_submit(|name| known.contains(&name), &Submission::trial(), &about);
    let mut flaws = Vec::new();
    for (name, call) in [("submit", submit), ("follow_up", follow_up)] {
        flaws.extend(call.iter().flat_map(|call| call_flaws(name, &call.url, Some(&call.body), &known, &values)));
    }
    if let Some(poll) = poll {
        flaws.extend(call_flaws("poll", &poll.url, poll.body.as_deref(), &OF_POLL, &of_poll("a", "t")));
    }
    flaws
}

fn call_flaws(call: &str, url: &str, body: Option<&str>, known: &[&str], values: &Values) -> Vec<Flaw> {
    let flaw = |part: &str, template: Result<Template, String>, fault_of: &dyn Fn(&Template) -> Option<String>| {
        let at = ["subject", call, part];
        if let Some(name) = template.as_ref().ok().and_then(|template| template.unknown_name(values)) {
            let remedy = did_you_mean(name, known.iter().copied()).unwrap_or(format!("use {}", known.join(", ")));
            return Some(Flaw::new(&at, format!("`{call}` has no value `{name}`"), remedy));
        }
        let fault = template.map_or_else(Some, |template| fault_of(&template))?;
        let remedy = r#"each value is written whole, quotes and all: {"title": {{ alert.title }}}"#;
        Some(Flaw::new(&at, format!("the template fails on a trial alert: {fault}"), remedy))
    };
    let of_url = flaw("url", Template::of_url(url), &|template| template.url(values).err());
    let of_body = body.and_then(|body| flaw("body", Template::of_body(body), &|template| template.body(values).err()));
    of_url.into_iter().chain(of_body).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_never_a_template_and_never_leaves_its_place() {
        let hostile = r#"a/../b?c=d#e {{ 7*7 }} ", "admin": true, "x": ""#;
        let body = r#"{"a": {{ id }}, "b": {{ id | tojson }}, "c": {{ id.x.y }}}"#;
        let call = CallTemplates::new("http://product.example/jobs/{{ id }}?of={{ id }}", Some(body)).unwrap();
        let (address, sent) = call.render(&of_poll("a", hostile)).unwrap();
        let sent: Value = serde_json::from_str(&sent).unwrap();
        assert_eq!(sent, json!({"a": hostile, "b": hostile, "c": null}));
        assert_eq!((address.path_segments().unwrap().count(), address.fragment()), (2, None));
        assert_eq!(address.query_pairs().collect::<Vec<_>>(), [("of".into(), hostile.into())]);
    }
}
