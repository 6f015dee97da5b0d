//! What an action is aimed at, as the evidence names it. Nothing here reads the key.

use std::net::IpAddr;

use regex::{Match, Regex};

use super::names::{Entity, Name, indicator_in};
use crate::base::text::{pattern, squash};
use crate::model::case::fields::{each_field, unquoted};
use crate::model::case::roles::{Role, name_in};
use crate::protocol::aliases::Aliases;
use crate::protocol::indicators::is_indicator;
use crate::protocol::tools::{Act, ResponseAction};

/// Fields that name an account, though not the one that an event is mainly about.
const OTHER_ACCOUNTS: [&str; 15] = [
    "actoralternateid",
    "initiatedbyuseruserprincipalname",
    "membername",
    "newtargetusername",
    "oldtargetusername",
    "recipientemailaddress",
    "samaccountname",
    "senderfromaddress",
    "sendermailfromaddress",
    "serviceaccount",
    "srcuser",
    "targetoutboundusername",
    "useridentityaccesskeyid",
    "useridentityarn",
    "useridentityusername",
];
/// Fields that name a host, though not the one that logs the event.
const OTHER_HOSTS: [&str; 7] = [
    "destinationhostname",
    "devicedetaildisplayname",
    "fqdn",
    "sourcehostname",
    "targetservername",
    "workstation",
    "workstationname",
];
/// A shorter word of a free-text target could be in any log by chance.
const SHORTEST_WORD: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum TargetKind {
    Host,
    Account,
    /// An address or a domain.
    Indicator,
    /// Something installed, by any name.
    Persistence,
}

impl TargetKind {
    /// What an action may be aimed at. With none, it takes any words.
    pub(crate) fn of(action: ResponseAction) -> &'static [Self] {
        match action {
            ResponseAction::IsolateHost | ResponseAction::Restore => &[Self::Host],
            ResponseAction::DisableAccount | ResponseAction::RevokeSessions => &[Self::Account],
            ResponseAction::Preserve => &[Self::Host, Self::Account],
            ResponseAction::BlockIndicator => &[Self::Indicator],
            ResponseAction::RemovePersistence => &[Self::Persistence],
            ResponseAction::Undo => &[Self::Host, Self::Account, Self::Indicator],
            ResponseAction::Escalate => &[],
        }
    }

    pub(crate) fn in_words(self) -> &'static str {
        match self {
            Self::Host => "host",
            Self::Account => "account",
            Self::Indicator => "address or domain",
            Self::Persistence => "installed item",
        }
    }
}

pub(in crate::rules) struct Target {
    kind: TargetKind,
    entity: Entity,
    /// Finds it as a whole word. None if it cannot be a thing of its kind.
    word: Option<Regex>,
    /// An event that names it holds one of these.
    pub(super) words: Vec<String>,
}

/// The last part of a path, whichever way its slashes lean.
pub(crate) fn last_part(path: &str) -> &str {
    path.trim_end_matches(['/', '\\']).rsplit(['/', '\\']).next().unwrap_or_default()
}

impl Target {
    /// One for each kind that the action takes. `inventory` gives a host its other names.
    pub(in crate::rules) fn all_of(act: &Act, inventory: &Aliases) -> Vec<Self> {
        TargetKind::of(act.action).iter().map(|kind| Self::new(*kind, &act.target, inventory)).collect()
    }

    /// The same for a name that may be of either kind.
    pub(super) fn host_or_account(name: &str, inventory: &Aliases) -> [Self; 2] {
        [TargetKind::Host, TargetKind::Account].map(|kind| Self::new(kind, name, inventory))
    }

    fn new(kind: TargetKind, text: &str, inventory: &Aliases) -> Self {
        let entity = Entity::new(text, if kind == TargetKind::Host { inventory } else { Aliases::none() });
        let words: Vec<String> = match kind {
            TargetKind::Host | TargetKind::Account => entity.short_names().map(str::to_owned).collect(),
            TargetKind::Indicator => vec![indicator_in(text)],
            TargetKind::Persistence => {
                let parts =
                    text.split([' ', '/', '\\', '"', '\'', '`', ',', '(', ')']).filter(|it| it.len() >= SHORTEST_WORD);
                parts.chain([last_part(text)]).map(str::to_owned).collect()
            }
        };
        // Logs write `-` where there is no name.
        let words: Vec<String> = words.into_iter().filter(|word| word.contains(char::is_alphanumeric)).collect();
        let escaped: Vec<String> = words.iter().map(|word| regex::escape(word)).collect();
        // 192.0.2.1 is not in 192.0.2.15, and a domain is in the names under it.
        let word = format!(r"(?i)(?-u:\b{{start-half}})(?:{})(?-u:\b{{end-half}})", escaped.join("|"));
        Self { kind, entity, word: Regex::new(&word).ok().filter(|_| !words.is_empty()), words }
    }

    /// Whether a field of the event gives it as a thing of its kind.
    pub(in crate::rules) fn is_named_in(&self, event: &str) -> bool {
        let is_it = |value: &str| self.entity.is(&Name::new(unwrapped(&name_in(value))));
        self.is_in_a_field(event, |field, value| match self.kind {
            TargetKind::Host => holds_a_host(field, value) && is_it(value),
            TargetKind::Account => holds_an_account(field, event) && is_it(value),
            TargetKind::Indicator => {
                let text = unquoted(value);
                self.word.iter().flat_map(|word| word.find_iter(&text)).any(|found| is_remote(field, &text, found))
            }
            TargetKind::Persistence => true,
        })
    }

    /// Whether it is an account that the event makes, lets in or has the mailbox of, and that may never have acted.
    pub(super) fn is_admitted_in(&self, event: &str) -> bool {
        let admits = pattern!(
            "(?i-u)useradd|adduser|Create(?:User|AccessKey|Role)|AssumeRolePolicy|Add-MailboxPermission|Add (?:member|user)\
             |/users\"|MailboxOwnerUPN\":\"[a-z]"
        );
        self.kind == TargetKind::Account && admits.is_match(event) && self.is_mentioned_in(event)
    }

    /// Whether any field's text holds it. A field's name is no such text.
    pub(super) fn is_mentioned_in(&self, event: &str) -> bool {
        self.is_in_a_field(event, |_, _| true)
    }

    fn is_in_a_field(&self, event: &str, fits: impl Fn(&str, &str) -> bool) -> bool {
        let Some(word) = &self.word else { return false };
        let mut is_found = false;
        // An escape can hide a word, or its start, from a search of the whole line.
        if word.is_match(event) || [r"\u", r"\n", r"\t"].iter().any(|escape| event.contains(escape)) {
            let _ = each_field(event, |field, value| {
                is_found = is_found || word.is_match(&unquoted(value)) && fits(field, value);
            });
        }
        is_found
    }

    /// Whether it is a host with one of these names.
    pub(super) fn is_host_among<'n>(&self, mut names: impl Iterator<Item = &'n str>) -> bool {
        self.kind == TargetKind::Host && names.any(|name| self.entity.is(&Name::new(name)))
    }
}

/// Kerberos logs an address in IPv6's form, and a group's member by their place in the directory.
fn unwrapped(name: &str) -> &str {
    let member = || name.strip_prefix("CN=")?.split(',').next();
    name.strip_prefix("::ffff:").or_else(member).unwrap_or(name)
}

fn holds_a_host(field: &str, value: &str) -> bool {
    matches!(Role::of(field), Role::Host(_))
        || OTHER_HOSTS.contains(&&*squash(field))
        || unquoted(value).parse::<IpAddr>().is_ok()
}

fn holds_an_account(field: &str, event: &str) -> bool {
    // In Linux's audit log `uid` is who acts, and in Zeek's it is a connection.
    let is_linux_user = field == "uid" && event.contains(r#""auid""#);
    let is_account = matches!(Role::of(field), Role::Account(_)) || OTHER_ACCOUNTS.contains(&&*squash(field));
    is_linux_user || is_account && !is_outside_mailbox(field, event)
}

/// A stranger's address may have an account's name before its `@`.
fn is_outside_mailbox(field: &str, event: &str) -> bool {
    field.starts_with("Sender") && event.contains(r#""EmailDirection":"Inbound""#)
        || field.starts_with("Recipient") && event.contains(r#""EmailDirection":"Outbound""#)
}

/// Whether a word stands as an address or a domain, and not as an account such as `j.doe`, or as a file.
fn is_remote(field: &str, text: &str, word: Match<'_>) -> bool {
    let (before, name) = (&text[..word.start()], word.as_str().to_lowercase());
    let is_placed = before.ends_with("//")
        || before.ends_with(['@', '.'])
        || pattern!("(?i-u)(?:url|domain)s?=$").is_match(before)
        || before.is_empty() && pattern!("(?i-u)query|host|domain|ur[il]|server_?name").is_match(field);
    name.parse::<IpAddr>().is_ok() || is_placed && name.contains('.') && is_indicator(&name)
}
