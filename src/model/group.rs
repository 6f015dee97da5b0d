//! The groups of cases whose figures are given apart.

use serde::Serialize;

use super::case::hunt::HuntFile;
use super::case::investigation::{Family, InvestigationFile};
use super::case::{Level, Origin, Source};
use crate::base::words::words;

words! {
    /// Whether a storyline is built in, so that a vendor may have studied it, or the user's own.
    Library {
        Public = "public",
        Private = "private",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Group {
    Origin(Origin),
    Family(Family),
    Level(Level),
    Library(Library),
}

impl Group {
    /// The kind of group and its name, as results.json has them.
    pub(crate) fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Origin(origin) => ("origin", origin.word()),
            Self::Family(family) => ("family", family.word()),
            Self::Level(level) => ("level", level.word()),
            Self::Library(library) => ("library", library.word()),
        }
    }

    /// Such as "mail cases".
    pub(crate) fn cases(self) -> String {
        match self {
            Self::Library(library) => format!("{library} storylines"),
            Self::Origin(_) | Self::Family(_) | Self::Level(_) => format!("{} cases", self.words().1),
        }
    }
}

/// What a case says of the groups that it is in.
#[derive(Clone, Copy)]
pub(crate) struct Labels<'a> {
    origin: Origin,
    pub(crate) storyline: Option<&'a str>,
    pub(crate) family: Option<Family>,
    pub(crate) level: Option<Level>,
    pub(crate) library: Option<Library>,
}

impl<'a> Labels<'a> {
    pub(crate) fn of_hunt(file: &'a HuntFile) -> Self {
        let origin = file.source.as_ref().map_or(Origin::Own, Source::origin);
        Self { origin, storyline: file.storyline.as_deref(), family: None, level: file.level, library: None }
    }

    pub(crate) fn of_investigation(file: &'a InvestigationFile) -> Self {
        let origin = file.source.as_ref().map_or(Origin::Own, Source::origin);
        let is_built_in = origin == Origin::Generated && file.storyline.is_some();
        let library = if file.private { Some(Library::Private) } else { is_built_in.then_some(Library::Public) };
        Self { origin, storyline: file.storyline.as_deref(), family: file.family, level: file.level, library }
    }

    pub(crate) fn is_in(&self, group: Group) -> bool {
        match group {
            Group::Origin(origin) => self.origin == origin,
            Group::Family(family) => self.family == Some(family),
            Group::Level(level) => self.level == Some(level),
            Group::Library(library) => self.library == Some(library),
        }
    }
}
