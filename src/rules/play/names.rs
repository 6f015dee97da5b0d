//! Whether two names are of one host or account, however a log or a subject spells them.

use crate::protocol::aliases::Aliases;
use crate::protocol::canonical::NameKind;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Name(String);

impl Name {
    pub(crate) fn new(text: &str) -> Self {
        Self(NameKind::HostOrAccount.spell(text))
    }

    /// An account that every machine has. No key lists one, and naming one is no mistake.
    pub(crate) fn is_built_in(&self) -> bool {
        ["system", "root", "www-data", "defaultapppool", "network service", "local service"].contains(&self.0.as_str())
    }
}

fn is_same(own: &str, other: &str) -> bool {
    // A host's full name has a domain of two labels or more, which keeps `j` from being `j.doe`.
    let qualifies = |full: &str, short: &str| {
        full.strip_prefix(short).is_some_and(|rest| rest.starts_with('.') && rest.matches('.').count() >= 2)
            && !short.contains('.')
            && short.parse::<u8>().is_err()
    };
    !own.is_empty() && (own == other || qualifies(own, other) || qualifies(other, own))
}

/// One host or account, by all its names in the case.
#[derive(Clone, Debug)]
pub(crate) struct Entity(Vec<Name>);

impl Entity {
    pub(crate) fn new(text: &str, aliases: &Aliases) -> Self {
        let name = Name::new(text);
        let lists = aliases.spelled(NameKind::HostOrAccount).iter();
        let others = lists.filter(|names| names.iter().any(|alias| is_same(alias, &name.0))).flatten();
        Self(std::iter::once(&name.0).chain(others).cloned().map(Name).collect())
    }

    pub(crate) fn is(&self, name: &Name) -> bool {
        self.0.iter().any(|own| is_same(&own.0, &name.0))
    }

    pub(crate) fn spellings(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|name| !name.0.is_empty() && !name.is_built_in()).map(|name| name.0.as_str())
    }

    /// Each name without its domain, which is what all spellings of it hold.
    pub(crate) fn short_names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|Name(name)| match name.split_once('.') {
            Some((host, domain)) if domain.contains('.') && host.parse::<u8>().is_err() => host,
            _ => name.as_str(),
        })
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        self.is(&other.0[0])
    }
}

/// The address or domain in a URL, a sender or a wildcard.
pub(crate) fn indicator_in(text: &str) -> String {
    let host = NameKind::Host.spell(text);
    host.rsplit('@').next().unwrap_or_default().trim_start_matches(['*', '.']).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_or_account_is_known_by_each_of_its_spellings_and_no_other() {
        let aliases = Aliases::from_iter([vec!["ws-12".to_owned(), "10.0.0.12".to_owned()]]);
        let is = |entity, name| Entity::new(entity, &aliases).is(&Name::new(name));
        for name in ["WS-12.corp.example", r"CORP\WS-12$", "10.0.0.12"] {
            assert!(is("ws-12", name), "{name}");
        }
        for name in [r"CORP\J.Doe", "j.doe@corp.example", "arn:aws:iam::1:user/j.doe"] {
            assert!(is("j.doe", name), "{name}");
        }
        for (entity, name) in
            [("ws-12", "ws-120"), ("j.doe", "j"), (r"CORP\kim", r"CORP\lee"), ("ws-12", "10"), ("ws-12", "")]
        {
            assert!(!is(entity, name), "{name}");
        }
    }
}
