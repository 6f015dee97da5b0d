//! From the file's shape to [`Settings`]. A stored plan comes this way too, so only what is missing is refused.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use super::access::Access;
use super::file::{SiemFile, SubjectFile, Transport};
use super::kind::{
    Azure, ByKind, CapField, ChatSettings, CommandSettings, Dialect, HttpSettings, Listener, McpSettings,
    OfflineSettings, OpenaiApi, SubjectKind,
};
use super::product::{Preset, SiemSettings, Vocabulary};
use super::{Decoding, Settings};
use crate::base::flaw::Flaw;

const USUAL_MCP_ADDRESS: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::LOCALHOST), 8765);

type Parsed<T> = Result<T, Vec<Flaw>>;

impl SubjectFile {
    pub(crate) fn parse(&self) -> Parsed<Settings> {
        let by_kind = match self.kind {
            SubjectKind::Baseline => ByKind::Baseline(self.defect),
            SubjectKind::Openai => {
                let cap_field = self.max_tokens_field.unwrap_or(CapField::MaxTokens);
                let azure = self.azure.then(|| Azure { api_version: self.api_version.clone() });
                let api = self.api.unwrap_or_else(|| OpenaiApi::usual_at(self.url.as_deref().unwrap_or_default()));
                self.chat(Dialect::Openai { api, cap_field, azure }, self.azure.then_some("api-key"))?
            }
            SubjectKind::Anthropic => {
                self.chat(Dialect::Anthropic { cache: self.cache.unwrap_or(true) }, Some("x-api-key"))?
            }
            SubjectKind::Command => self.command()?,
            SubjectKind::Mcp => self.mcp()?,
            SubjectKind::Http => self.http()?,
            SubjectKind::Offline => self.offline(),
        };
        Ok(Settings {
            name: self.name.as_deref().or(self.model.as_deref()).unwrap_or(self.kind.word()).to_owned(),
            version: self.version.clone(),
            model: self.model.clone(),
            prices: self.prices,
            retries: self.retries,
            rate: self.rate,
            abilities: self.abilities(),
            folder: PathBuf::new(),
            by_kind,
            decoding: Decoding::LATEST,
        })
    }

    fn chat(&self, dialect: Dialect, usual_key_header: Option<&str>) -> Parsed<ByKind> {
        let (url, model) = both(self.needs("url", self.url.clone()), self.needs("model", self.model.clone()))?;
        let mut access = self.access();
        access.key_header = access.key_header.or(usual_key_header.map(str::to_owned));
        Ok(ByKind::Chat(Box::new(ChatSettings {
            dialect,
            url,
            model,
            access,
            timeout: self.timeout(),
            max_tokens: self.max_tokens,
            temperature: self.temperature,
            structured: self.structured,
            tools: self.tools,
            extra: self.extra.clone(),
        })))
    }

    fn command(&self) -> Parsed<ByKind> {
        let (program, arguments) = self.needs("command", self.command.split_first())?;
        Ok(ByKind::Command(CommandSettings {
            program: program.clone(),
            arguments: arguments.to_vec(),
            env: self.env.clone(),
            confine: self.confine.unwrap_or(true),
            key_env: self.api_key_env.clone(),
            timeout: self.timeout(),
        }))
    }

    fn mcp(&self) -> Parsed<ByKind> {
        let no_token = || {
            let remedy = "put a long random token in a variable, name it in `api_key_env`, and give it to the agent";
            vec![Flaw::new(&["subject", "kind"], "the MCP server needs a token", remedy)]
        };
        let listener = match self.transport {
            Some(Transport::Stdio) => None,
            Some(Transport::Http) | None => Some(Listener {
                address: self.listen.unwrap_or(USUAL_MCP_ADDRESS),
                public_url: self.url.clone(),
                token_env: self.api_key_env.clone().ok_or_else(no_token)?,
            }),
        };
        Ok(ByKind::Mcp(McpSettings { listener, timeout: self.timeout() }))
    }

    fn http(&self) -> Parsed<ByKind> {
        let submit = Some(self.submit.clone()).filter(|submit| submit.is_some() || self.is_watched());
        let (submit, result) = both(self.needs("submit", submit), self.needs("result", self.result.clone()))?;
        Ok(ByKind::Http(Box::new(HttpSettings {
            access: self.access(),
            timeout: self.timeout(),
            callback: self.callback.or_else(|| (submit.is_none() && self.poll.is_none()).then(Default::default)),
            submit,
            follow_up: self.follow_up.clone(),
            poll: self.poll.clone(),
            result,
            stage: self.stage.as_ref().map(SiemFile::parse),
            gateway: self.gateway.clone(),
            vocabulary: self.vocabulary(),
            fresh_logs: self.fresh_logs.unwrap_or(self.stage.is_some()),
        })))
    }

    fn offline(&self) -> ByKind {
        ByKind::Offline(Box::new(OfflineSettings {
            reports: self.reports.clone(),
            result: self.result.clone(),
            stage: self.stage.as_ref().map(SiemFile::parse),
            gateway: self.gateway.clone(),
            vocabulary: self.vocabulary(),
            fresh_logs: self.fresh_logs.unwrap_or(self.stage.is_some()),
        }))
    }

    fn timeout(&self) -> Duration {
        Duration::from_secs(self.timeout_seconds.into())
    }

    pub(crate) fn vocabulary(&self) -> Vocabulary {
        Vocabulary {
            verdicts: self.verdict_map.clone(),
            priorities: self.priority_map.clone(),
            actions: self.action_map.clone(),
        }
    }

    fn needs<T>(&self, name: &str, value: Option<T>) -> Parsed<T> {
        let kind = self.kind;
        value.ok_or_else(|| {
            let remedy = format!("add it; `huntproof init --subject {kind}` writes an example");
            vec![Flaw::new(&["subject", name], format!("a subject of kind `{kind}` needs a `{name}`"), remedy)]
        })
    }
}

impl SiemFile {
    pub(crate) fn parse(&self) -> SiemSettings {
        let usual_prefix = match self.preset {
            Preset::Elasticsearch => Some("ApiKey"),
            Preset::Opensearch => Some("Basic"),
            Preset::Splunk => Some("Splunk"),
            Preset::Sentinel | Preset::Http => None,
        };
        let with_prefix = |access: Access, usual: Option<&str>| Access {
            key_prefix: access.key_prefix.or(usual.filter(|_| access.key_header.is_none()).map(str::to_owned)),
            ..access
        };
        SiemSettings {
            preset: self.preset,
            url: self.url.clone(),
            index: self.index.clone(),
            keep: self.keep,
            settle: Duration::from_secs(self.settle_seconds.into()),
            access: with_prefix(Access { key_header: self.api_key_header.clone(), ..self.access() }, usual_prefix),
            management: self.management.as_ref().map(|api| (api.url.clone(), with_prefix(api.access(), Some("Basic")))),
            rule: self.rule.clone(),
            query_log: self.query_log.clone(),
        }
    }
}

/// Both values, or the flaws of both.
fn both<A, B>(one: Parsed<A>, other: Parsed<B>) -> Parsed<(A, B)> {
    match (one, other) {
        (Ok(one), Ok(other)) => Ok((one, other)),
        (one, other) => Err(one.err().into_iter().chain(other.err()).flatten().collect()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn parsed(subject: Value) -> Parsed<Settings> {
        serde_json::from_value::<SubjectFile>(subject).unwrap().parse()
    }

    #[test]
    fn each_setting_that_a_kind_needs_is_named_when_it_is_missing() {
        for (kind, missing) in [
            ("baseline", &[][..]),
            ("openai", &["url", "model"]),
            ("anthropic", &["url", "model"]),
            ("command", &["command"]),
            ("mcp", &["kind"]),
            ("http", &["submit", "result"]),
            ("offline", &[]),
        ] {
            let flaws = parsed(json!({"kind": kind})).err().unwrap_or_default();
            assert_eq!(flaws.iter().map(|flaw| &flaw.at[1]).collect::<Vec<_>>(), missing, "{kind}");
        }
    }

    #[test]
    fn a_stored_subject_need_not_be_one_that_may_be_run() {
        let subject = json!({"kind": "openai", "url": "no address", "model": "m", "retries": 9999, "env": ["A=b"]});
        assert_eq!(parsed(subject).unwrap().kind(), SubjectKind::Openai);
    }
}
