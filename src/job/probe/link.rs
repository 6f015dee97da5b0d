//! The links of a product's route, and what a probe found of each.

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::words::words;
use crate::protocol::reply::{Reply, Tokens};
use crate::protocol::settings::Settings;

words! {
    /// In the order in which an alert passes them.
    Link {
        Listener = "listener",
        Siem = "siem",
        Staging = "staging",
        Submit = "submit",
        Login = "login",
        Search = "search",
        Actions = "actions",
        Poll = "poll",
        Callback = "callback",
        Pointer = "pointer",
        VerdictMap = "verdict_map",
        Citing = "citing",
    }
}

impl Link {
    fn in_words(self) -> &'static str {
        match self {
            Self::Listener => "the gateway's listener",
            Self::Siem => "the SIEM",
            Self::Staging => "staging",
            Self::Submit => "submit",
            Self::Login => "the product's login at the gateway",
            Self::Search => "the product's search",
            Self::Actions => "the product's actions",
            Self::Poll => "poll",
            Self::Callback => "the callback",
            Self::Pointer => "a pointer of `result`",
            Self::VerdictMap => "the verdict map (`verdict_map`)",
            Self::Citing => "citing",
        }
    }
}

words! {
    LinkStatus {
        Works = "works",
        /// A run would go on, and may score the product for something that the plan could mend.
        Doubtful = "doubtful",
        Broken = "broken",
        NotTried = "not-tried",
    }
}

#[derive(Serialize)]
pub(crate) struct Tried {
    pub(crate) link: Link,
    pub(crate) status: LinkStatus,
    pub(crate) detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) remedy: Option<String>,
}

impl Link {
    pub(super) fn works(self, detail: impl Into<String>) -> Tried {
        Tried { link: self, status: LinkStatus::Works, detail: detail.into(), remedy: None }
    }

    pub(super) fn not_tried(self, detail: &str) -> Tried {
        Tried { status: LinkStatus::NotTried, ..self.works(detail) }
    }

    pub(super) fn doubtful(self, detail: impl Into<String>) -> Tried {
        Tried { status: LinkStatus::Doubtful, ..self.works(detail) }
    }

    pub(super) fn broken(self, cause: impl Into<String>, remedy: impl Into<String>) -> Tried {
        Tried { status: LinkStatus::Broken, remedy: Some(remedy.into()), ..self.works(cause) }
    }
}

pub(crate) struct Probed {
    /// Those that the plan's route has.
    pub(crate) links: Vec<Tried>,
    pub(crate) summary: String,
    pub(crate) pace: Option<Pace>,
}

/// What a trial call took.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    pub(crate) seconds: f64,
    pub(crate) tokens: Option<Tokens>,
    /// How many alerts a watched product can have at once.
    pub(crate) lanes: Option<usize>,
}

impl Pace {
    pub(crate) fn of(reply: &Reply, subject: &Settings) -> Option<Self> {
        Some(Self { seconds: reply.millis? as f64 / 1000.0, tokens: subject.decode(reply).tokens, lanes: None })
    }
}

impl Probed {
    pub(crate) fn require_whole(&self) -> Result<()> {
        Error::gather(self.links.iter().filter_map(|Tried { link, detail, remedy, .. }| {
            let error = Error::failed(format!("the route is broken at {}: {detail}", link.in_words()));
            Some(error.remedy(remedy.as_ref()?))
        }))
    }
}
