//! What a product was given, and how much of its work was observed.

use serde::{Deserialize, Serialize};

use super::plan::Plan;
use crate::base::text::pattern;
use crate::base::words::words;
use crate::protocol::settings::kind::ByKind;
use crate::protocol::settings::product::{Preset, Submit};

words! {
    /// How an alert reaches a product.
    AlertRoute {
        /// In our call to it.
        Request = "request",
        /// In the gateway's index, which it polls.
        Index = "index",
        /// In files, which a person puts to it.
        Operator = "operator",
    }
}

words! {
    Searches {
        Unobserved = "unobserved",
        /// The SIEM's own log is asked for their text, and has none of their rows.
        Text = "text",
        Observed = "observed",
    }
}

words! {
    Actions {
        Unobserved = "unobserved",
        /// They are read from its result.
        Recommended = "recommended",
        Observed = "observed",
    }
}

/// The route of an `http` or `offline` subject. Any other is sent our prompts, and makes its moves in its replies.
#[derive(Clone, Copy, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Route {
    pub(crate) alerts: AlertRoute,
    /// Whether the question in words, with the rules, goes with the alert.
    pub(crate) prompt: bool,
    /// Whether the case's events do.
    pub(crate) events: bool,
    /// Where the logs are staged.
    pub(crate) siem: Option<Preset>,
    /// Whether an incident's later phases are put to it.
    pub(crate) follow_ups: bool,
    /// Whether it takes no other question, so that the hunt's gate does not apply.
    pub(crate) only_alerts: bool,
    pub(crate) searches: Searches,
    pub(crate) actions: Actions,
}

impl Route {
    pub(crate) fn has_logs(self) -> bool {
        self.events || self.siem.is_some()
    }

    pub(crate) fn is_watched(self) -> bool {
        self.searches == Searches::Observed
    }
}

impl Plan {
    pub(crate) fn route(&self) -> Option<Route> {
        let (abilities, is_watched) = (self.subject.abilities, self.subject.is_watched());
        let (alerts, prompt, events, stage, takes_questions) = match &self.subject.by_kind {
            ByKind::Http(http) => {
                let sends = |names: &[&str]| http.submit.iter().any(|submit| uses(submit, names));
                let alerts = if http.submit.is_some() { AlertRoute::Request } else { AlertRoute::Index };
                let prompt = sends(&["prompt", "messages"]);
                (
                    alerts,
                    prompt,
                    prompt || sends(&["events", "logs"]),
                    &http.stage,
                    prompt && http.result.text.is_some(),
                )
            }
            // A person can put any question to a product, so only the suites say whether it takes hunts.
            ByKind::Offline(offline) => (AlertRoute::Operator, true, true, &offline.stage, !self.hunts.is_empty()),
            ByKind::Baseline(_) | ByKind::Chat(_) | ByKind::Command(_) | ByKind::Mcp(_) => return None,
        };
        Some(Route {
            alerts,
            prompt,
            events: events && !is_watched,
            siem: stage.as_ref().map(|stage| stage.preset),
            follow_ups: is_watched && abilities.follow_ups,
            only_alerts: !takes_questions,
            searches: match stage.as_ref().and_then(|stage| stage.query_log.as_ref()) {
                _ if is_watched => Searches::Observed,
                Some(_) => Searches::Text,
                None => Searches::Unobserved,
            },
            actions: match (abilities.recommends, is_watched) {
                (true, _) => Actions::Recommended,
                (false, true) => Actions::Observed,
                (false, false) => Actions::Unobserved,
            },
        })
    }

    /// Whether gates on the hunt do not apply to its subject.
    pub(crate) fn waives_hunts(&self) -> bool {
        self.rules.describes_routes() && self.route().is_some_and(|route| route.only_alerts)
    }
}

/// Whether a call's templates use any of these values. It goes by their words, since a verifier compiles no template.
fn uses(call: &Submit, names: &[&str]) -> bool {
    let tags = [&call.url, &call.body].into_iter().flat_map(|text| {
        pattern!(r"(?s)\{#.*?#\}|\{\{.*?\}\}|\{%.*?%\}").find_iter(text).filter(|tag| !tag.as_str().starts_with("{#"))
    });
    // A string, a field and a filter each match whole, and so are no name.
    let mut words = tags.flat_map(|tag| pattern!(r#""[^"]*"|'[^']*'|[.|]\s*\w+|\w+"#).find_iter(tag.as_str()));
    words.any(|word| names.contains(&word.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_used_only_where_a_template_names_it() {
        let sends_events = |body: &str| {
            uses(&Submit { url: String::new(), method: None, body: body.to_owned(), id: None }, &["events"])
        };
        for body in
            ["{{events}}", r#"{"a": {{ events | tojson }}}"#, "[{% for each in events %}{{ each }}{% endfor %}]"]
        {
            assert!(sends_events(body), "{body}");
        }
        for body in
            [r#"{"events": {{ alert }}}"#, "{{ alert.events }}", r#"{{ alert["events"] }}"#, "{# {{ events }} #}"]
        {
            assert!(!sends_events(body), "{body}");
        }
    }
}
