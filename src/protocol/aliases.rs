//! A case's lists of names for one thing, such as a host and its address.

use std::ops::Deref;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::canonical::NameKind;

type Lists = Vec<Vec<String>>;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(transparent)]
pub(crate) struct Aliases {
    lists: Lists,
    /// By kind of name. Every name in every answer is held against the lists, so each is spelled only once.
    #[serde(skip)]
    spelled: OnceLock<Box<[OnceLock<Lists>; NameKind::COUNT]>>,
}

impl Aliases {
    pub(crate) fn none() -> &'static Self {
        static NONE: Aliases = Aliases { lists: Vec::new(), spelled: OnceLock::new() };
        &NONE
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }

    pub(crate) fn push(&mut self, names: Vec<String>) {
        self.lists.push(names);
        self.spelled.take();
    }

    /// The lists, with each name in its spelling as a name of this kind.
    pub(crate) fn spelled(&self, kind: NameKind) -> &[Vec<String>] {
        if self.is_empty() {
            return &[];
        }
        let spell = |names: &Vec<String>| names.iter().map(|name| kind.spell(name)).collect();
        self.spelled.get_or_init(Box::default)[kind as usize].get_or_init(|| self.lists.iter().map(spell).collect())
    }
}

impl Deref for Aliases {
    type Target = [Vec<String>];

    fn deref(&self) -> &Self::Target {
        &self.lists
    }
}

impl FromIterator<Vec<String>> for Aliases {
    fn from_iter<I: IntoIterator<Item = Vec<String>>>(lists: I) -> Self {
        Self { lists: lists.into_iter().collect(), spelled: OnceLock::new() }
    }
}

impl PartialEq for Aliases {
    fn eq(&self, other: &Self) -> bool {
        self.lists == other.lists
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_has_its_own_spellings_and_a_new_list_is_among_them() {
        let mut aliases = Aliases::from_iter([vec![r"CORP\Kim".to_owned()]]);
        assert_eq!(aliases.spelled(NameKind::Account), [["kim"]]);
        assert_eq!(aliases.spelled(NameKind::Path), [["corp/kim"]]);
        aliases.push(vec!["WS-1$".to_owned()]);
        assert_eq!(aliases.spelled(NameKind::HostOrAccount), [["kim"], ["ws-1"]]);
    }
}
