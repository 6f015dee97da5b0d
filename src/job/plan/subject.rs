//! What is wrong with a `subject` that is to be run. Nothing here reads a file or a variable, or runs a template.

use serde_json::{Value, json};

use super::access::{KEEP_OUT, names_secret, url_flaw};
use crate::base::flaw::Flaw;
use crate::base::json::json_value;
use crate::base::text::pattern;
use crate::protocol::settings::SubjectKind;
use crate::protocol::settings::file::SubjectFile;
use crate::protocol::settings::product::{Poll, plain};

const OF_ALL: &str = "name version kind";
const OF_CALLS: &str = "timeout_seconds retries rate";
const OF_ACCESS: &str = "api_key_env api_key_header api_key_prefix oauth headers tls proxy proxy_login_env";
const OF_CHAT: &str = "url model prices max_tokens temperature structured tools extra";
const OF_PRODUCTS: &str = "model prices verdict_map priority_map action_map result max_unreadable fresh_logs";

impl SubjectKind {
    fn takes(self, setting: &str) -> bool {
        let groups: &[&str] = match self {
            Self::Baseline => &[OF_ALL, "prices defect"],
            Self::Openai => &[OF_ALL, OF_CALLS, OF_ACCESS, OF_CHAT, "api max_tokens_field azure api_version"],
            Self::Anthropic => &[OF_ALL, OF_CALLS, OF_ACCESS, OF_CHAT, "cache"],
            Self::Command => &[OF_ALL, OF_CALLS, "model prices command env api_key_env confine"],
            Self::Mcp => &[OF_ALL, "model prices timeout_seconds transport listen url api_key_env fresh_context"],
            Self::Http => {
                &[OF_ALL, OF_CALLS, OF_ACCESS, OF_PRODUCTS, "submit poll stage gateway follow_up callback takes"]
            }
            Self::Offline => &[OF_ALL, OF_PRODUCTS, "reports stage gateway takes"],
        };
        groups.iter().flat_map(|group| group.split(' ')).any(|taken| taken == setting)
    }
}

fn flaw(at: &str, cause: impl std::fmt::Display, remedy: impl std::fmt::Display) -> Flaw {
    Flaw::new(&std::iter::once("subject").chain(at.split('.')).collect::<Vec<_>>(), cause, remedy)
}

impl SubjectFile {
    pub(super) fn flaws(&self) -> Vec<Flaw> {
        let mut flaws = self.foreign();
        flaws.extend(self.parse().err().into_iter().flatten());
        flaws.extend(self.url.as_ref().and_then(|url| url_flaw(&["subject", "url"], url)));
        flaws.extend(self.access().flaws(&["subject"]));
        flaws.extend(self.out_of_range());
        flaws.extend(self.credentials());
        flaws.extend(self.product_flaws());
        flaws.extend(self.result_flaws());
        flaws.extend(self.gateway_flaws());
        let reserved = ["model", "messages", "input", "system", "instructions", "stream", "tools"];
        if let Some(field) = reserved.iter().find(|field| self.extra.contains_key(**field)) {
            flaws.push(flaw("extra", format!("`extra` may not set `{field}`"), "remove it"));
        }
        if self.api_version.is_some() && !self.azure {
            flaws.push(flaw("api_version", "only Azure has an `api_version`", "add `azure: true`, or remove it"));
        }
        flaws
    }

    /// A setting of another kind would be ignored, and the run would not be the one that its author meant.
    fn foreign(&self) -> Vec<Flaw> {
        let (kind, given) = (self.kind, json_value(self));
        let bare =
            serde_json::from_value::<Self>(json!({"kind": kind})).map(|bare| json_value(&bare)).unwrap_or_default();
        let is_given = |name: &str| given[name] != bare[name];
        let names = given.as_object().into_iter().flatten().map(|(name, _)| name);
        let foreign = names.filter(|name| is_given(name) && !kind.takes(name)).map(|name| {
            let kinds: Vec<&str> =
                SubjectKind::ALL.iter().filter(|other| other.takes(name)).map(|it| it.word()).collect();
            let remedy = format!("remove it, or write one of these as `kind`: {}", kinds.join(", "));
            flaw(name, format!("a subject of kind `{kind}` has no `{name}`"), remedy)
        });
        foreign.collect()
    }

    fn out_of_range(&self) -> Vec<Flaw> {
        let poll = |seconds: fn(&Poll) -> f64| self.poll.as_ref().map(seconds);
        let prices = self.prices.iter().flat_map(|it| [it.input, it.output, it.cache_read, it.cache_write, it.attempt]);
        let ranges = [
            ("timeout_seconds", Some(self.timeout_seconds.into()), 1.0, 86_400.0),
            ("retries", Some(self.retries.into()), 0.0, 100.0),
            ("temperature", self.temperature, 0.0, 10.0),
            ("poll.every_seconds", poll(|poll| poll.every_seconds), 0.01, 3600.0),
            ("poll.deadline_seconds", poll(|poll| poll.deadline_seconds), 1.0, 604_800.0),
            ("stage.settle_seconds", self.stage.as_ref().map(|stage| stage.settle_seconds.into()), 0.0, 3600.0),
        ];
        let mut flaws: Vec<Flaw> = (ranges.into_iter().chain(prices.map(|price| ("prices", price, 0.0, 1e9))))
            .filter(|(_, value, least, most)| value.is_some_and(|value| !(*least..=*most).contains(&value)))
            .map(|(at, _, least, most)| flaw(at, format!("`{at}` is out of range"), format!("give {least} to {most}")))
            .collect();
        if let Some(prices) = self.prices
            && (prices.input.is_some() != prices.output.is_some()
                || prices.input.or(prices.attempt).is_none()
                || prices.input.is_none() && prices.cache_read.or(prices.cache_write).is_some())
        {
            let remedy = "give `input` and `output` per million tokens, or the price of an `attempt`, or all three";
            flaws.push(flaw("prices", "the prices are not whole", remedy));
        }
        flaws
    }

    fn credentials(&self) -> Vec<Flaw> {
        let in_body = |body: &String| {
            let fields = pattern!(r#""([\w-]+)"\s*:\s*"[^"{]"#).captures_iter(body);
            fields.into_iter().any(|field| field[1].len() > "code".len() && names_secret(&field[1]))
        };
        let places = [
            ("extra", has_secret_field(&json_value(&self.extra))),
            ("env", self.env.iter().any(|name| name.contains('='))),
            ("submit.body", self.submit.iter().map(|submit| &submit.body).any(in_body)),
            ("follow_up.body", self.follow_up.iter().map(|call| &call.body).any(in_body)),
            ("poll.body", self.poll.iter().flat_map(|poll| &poll.body).any(in_body)),
        ];
        let found = places.into_iter().filter(|(_, holds_one)| *holds_one);
        found
            .map(|(at, _)| flaw(at, format!("`{at}` holds a credential, which would enter the evidence"), KEEP_OUT))
            .collect()
    }

    fn product_flaws(&self) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        for (at, word) in [("verdict_map", self.verdict_map.clash()), ("priority_map", self.priority_map.clash())] {
            flaws.extend(word.map(|word| flaw(at, format!("`{word}` has two meanings"), "keep one spelling of it")));
        }
        let (submit, poll) = (self.submit.as_ref(), self.poll.as_ref());
        let follow_up = ("follow_up", self.follow_up.as_ref().map(|call| &call.url));
        for (call, url) in [("submit", submit.map(|it| &it.url)), follow_up, ("poll", poll.map(|it| &it.url))] {
            match url {
                Some(url) if pattern!(r"^[^/]*(?://[^/?]*)?\{").is_match(url) => {
                    let remedy = "write the host out, and keep templates to the path and the query";
                    flaws.push(flaw(&format!("{call}.url"), "only a host that the plan names is contacted", remedy));
                }
                url => flaws.extend(url.and_then(|url| url_flaw(&["subject", call, "url"], url))),
            }
        }
        let pointers = (self.result.iter().flat_map(|result| result.all()).map(|pointer| ("result", pointer)))
            .chain(submit.and_then(|submit| submit.id.as_deref()).map(|pointer| ("submit.id", pointer)))
            .chain(self.follow_up.iter().filter_map(|call| Some(("follow_up.id", call.id.as_deref()?))))
            .chain(poll.map(|poll| ("poll.state", poll.state.as_str())));
        for (at, pointer) in pointers.filter(|(_, pointer)| !pointer.is_empty() && !pointer.starts_with('/')) {
            let remedy = format!("write /{}", pointer.trim_start_matches(['$', '.']).replace('.', "/"));
            flaws.push(flaw(at, format!("`{pointer}` is not a JSON pointer"), remedy));
        }
        let has_other_use = poll.is_none() && (self.follow_up.is_some() || self.callback.is_some());
        if submit.is_some_and(|submit| submit.id.is_some() != poll.is_some()) && !has_other_use {
            let remedy = "give both, or neither if the reply to `submit` holds the result";
            flaws.push(flaw("submit", "`submit.id` and `poll` go together", remedy));
        }
        if let Some(poll) = poll
            && (poll.done.is_empty()
                || poll.done.iter().any(|done| poll.failed.iter().any(|it| plain(it) == plain(done))))
        {
            flaws.push(flaw("poll.done", "no state surely means done", "list such states here, and not in `failed`"));
        }
        flaws.extend(self.stage.iter().flat_map(|stage| stage.parse().flaws(self.gateway.is_some())));
        flaws
    }
}

fn has_secret_field(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.iter().any(|(name, value)| names_secret(name) || has_secret_field(value)),
        Value::Array(items) => items.iter().any(has_secret_field),
        _ => false,
    }
}
