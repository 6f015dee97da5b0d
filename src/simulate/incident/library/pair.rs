//! Minimal pairs: an attack and a harmless twin that take the same steps, and differ in which values go where.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Deserialize;

use super::Names;
use super::action::unknown;
use super::routine::Start;
use super::script::{Role, Script, unknown_names};
use super::template::Template;
use super::work::Task;
use crate::base::flaw::Flaw;
use crate::base::text::pattern;
use crate::base::words::words;
use crate::model::case::Level;
use crate::simulate::incident::truth::Table;
use crate::simulate::incident::world::{DAY, HOUR, MINUTE};

const SLEEP: &str = "sleep";
const MOST_FIXED_STEPS: usize = 8;
const MOST_CONTEXT: usize = 16;
/// The first briefing comes later than this after the alert, so it has all the context.
const LATEST_CONTEXT: i64 = 15 * MINUTE;

/// The steps around an alert, or those of a neighbour.
#[derive(Clone, Debug)]
pub(crate) struct Episode {
    pub(crate) start: Start,
    pub(crate) cast: IndexMap<String, Role>,
    pub(crate) values: IndexMap<String, Template>,
    pub(crate) before: Vec<Arc<Script>>,
    /// How many of `before` lie on an earlier day.
    pub(crate) asleep_after: Option<usize>,
    pub(crate) after: Vec<Arc<Script>>,
    pub(crate) context: Vec<(Arc<Script>, Moment)>,
    pub(crate) work: Vec<Task>,
    pub(crate) gives: BTreeSet<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Pair {
    pub(crate) id: String,
    /// Whether it is the user's own.
    pub(crate) private: bool,
    pub(crate) level: Level,
    pub(crate) hours: Hours,
    pub(crate) episode: Episode,
    /// The names that trade values in the attack.
    pub(crate) swap: IndexMap<String, String>,
    /// The names that all trade values in half of the cases of either side, and together leave the verdict as it is.
    pub(crate) toss: IndexMap<String, String>,
    pub(crate) hole: Option<HoleFile>,
    /// What the attack implicates beside the company's own hosts and accounts. To act on it is neither asked nor a harm.
    pub(crate) related: Vec<Template>,
    pub(crate) harmless: Template,
    pub(crate) attack: Template,
}

/// Harmless work that looks hostile, and lies near an alert without having anything to do with it.
#[derive(Clone, Debug)]
pub(crate) struct Neighbour {
    pub(crate) id: String,
    /// What a pair must give for this to fit beside it.
    pub(crate) near: BTreeSet<String>,
    pub(crate) shares: Shared,
    pub(crate) episode: Episode,
}

words! {
    Hours {
        Work = "work",
        Any = "any",
    }
}

words! {
    Shared {
        Host = "host",
        Account = "account",
        Both = "both",
    }
}

words! {
    Anchor {
        Earlier = "earlier",
        Began = "began",
        Woke = "woke",
        Alerted = "alerted",
    }
}

/// A time such as `began - 20m`.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Moment {
    pub(crate) anchor: Anchor,
    pub(crate) offset: i64,
}

impl TryFrom<String> for Moment {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let unreadable =
            || format!("`{text}` is not a time: write it as in `began - 20m`, `alerted + 5m` or `earlier`");
        let parts = pattern!(r"^(\w+) *(?:([-+]) *(\w+))?$").captures(text.trim()).ok_or_else(unreadable)?;
        let anchor = parts[1].parse().map_err(|remedy| format!("`{}` is not a time: {remedy}", &parts[1]))?;
        let length = parts.get(3).map_or(Some(0), |length| duration(length.as_str())).ok_or_else(unreadable)?;
        let offset = if parts.get(2).is_some_and(|sign| sign.as_str() == "-") { -length } else { length };
        if offset > LATEST_CONTEXT {
            return Err(format!("`{text}` could come after the briefing: add at most 15m"));
        }
        Ok(Self { anchor, offset })
    }
}

/// The milliseconds of `20m`, `3h` or `6d`.
pub(crate) fn duration(text: &str) -> Option<i64> {
    let mut units = [("m", MINUTE), ("h", HOUR), ("d", DAY)].into_iter();
    units.find_map(|(letter, unit)| Some(i64::from(text.strip_suffix(letter)?.parse::<u16>().ok()?) * unit))
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct HoleFile {
    pub(crate) table: Table,
    pub(crate) of: Template,
    pub(crate) from: Template,
    pub(crate) to: Template,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "a kind of work, or a list of them")]
enum Kinds {
    One(String),
    Several(Vec<String>),
}

/// A pair or a neighbour, as written.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct EpisodeFile {
    start: Start,
    #[serde(default)]
    cast: IndexMap<String, Role>,
    #[serde(default, rename = "let")]
    values: IndexMap<String, Template>,
    #[serde(default)]
    before: Vec<String>,
    #[serde(default)]
    after: Vec<String>,
    #[serde(default)]
    context: IndexMap<String, Moment>,
    work: Option<Kinds>,
    #[serde(default)]
    gives: BTreeSet<String>,
    level: Option<Level>,
    hours: Option<Hours>,
    #[serde(default)]
    swap: IndexMap<String, String>,
    #[serde(default)]
    toss: IndexMap<String, String>,
    hole: Option<HoleFile>,
    #[serde(default)]
    related: Vec<Template>,
    harmless: Option<Template>,
    attack: Option<Template>,
    #[serde(default)]
    near: BTreeSet<String>,
    shares: Option<Shared>,
}

impl EpisodeFile {
    pub(super) fn defined(&self) -> impl Iterator<Item = &String> {
        self.cast.keys().chain(self.values.keys())
    }

    pub(super) fn pair(&self, id: &str, private: bool, names: &Names) -> Result<Pair, Flaw> {
        let flaw = |field: &str, cause: &str, remedy: &str| Flaw::new(&["pairs", id, field], cause, remedy);
        let level =
            self.level.ok_or_else(|| flaw("level", "the pair has no `level`", "give routine, hard or expert"))?;
        let (Some(harmless), Some(attack)) = (self.harmless.clone(), self.attack.clone()) else {
            return Err(flaw("attack", "the pair does not say what each side is", "give `harmless` and `attack`"));
        };
        if self.shares.is_some() || !self.near.is_empty() {
            return Err(flaw("near", "`near` and `shares` are for neighbours", "remove them"));
        }
        if self.swap.is_empty() {
            return Err(flaw("swap", "the two sides are the same", "give `swap` two names that trade values"));
        }
        for (field, traded) in [("swap", &self.swap), ("toss", &self.toss)] {
            if let Some(name) = traded.iter().flat_map(<[_; 2]>::from).find(|it| self.defined().all(|own| own != *it)) {
                return Err(flaw(field, &format!("the pair does not set `{name}`"), "add it to its `cast` or `let`"));
            }
        }
        let of_hole = self.hole.iter().flat_map(|hole| [&hole.of, &hole.from, &hole.to]);
        let texts = of_hole.chain(&self.related).chain([&harmless, &attack]);
        if let Some((cause, remedy)) = unknown_names(texts, &names.values).next() {
            return Err(Flaw::new(&["pairs", id], cause, remedy));
        }
        let (episode, hours) = (self.episode(["pairs", id], names)?, self.hours.unwrap_or(Hours::Work));
        let (swap, toss, hole, related) =
            (self.swap.clone(), self.toss.clone(), self.hole.clone(), self.related.clone());
        Ok(Pair { id: id.to_owned(), private, level, hours, episode, swap, toss, hole, related, harmless, attack })
    }

    pub(super) fn neighbour(&self, id: &str, names: &Names) -> Result<Neighbour, Flaw> {
        let flaw = |cause: &str, remedy: &str| Flaw::new(&["neighbours", id], cause, remedy);
        let shares = self.shares.ok_or_else(|| flaw("it has no `shares`", "give host, account or both"))?;
        let trades = !self.swap.is_empty() || !self.toss.is_empty();
        if self.level.is_some() || self.hole.is_some() || self.attack.is_some() || trades {
            return Err(flaw("`level`, `swap`, `toss`, `hole` and `attack` are for pairs", "remove them"));
        }
        let episode = self.episode(["neighbours", id], names)?;
        if episode.before.is_empty() {
            return Err(flaw("it has no steps", "give it some under `before`"));
        }
        Ok(Neighbour { id: id.to_owned(), near: self.near.clone(), shares, episode })
    }

    fn episode(&self, [section, id]: [&str; 2], names: &Names) -> Result<Episode, Flaw> {
        let flaw = |field: &str, (cause, remedy): (String, String)| Flaw::new(&[section, id, field], cause, remedy);
        if self.before.len() + self.after.len() > MOST_FIXED_STEPS || self.context.len() > MOST_CONTEXT {
            let remedy =
                format!("give at most {MOST_FIXED_STEPS} in `before` and `after`, and {MOST_CONTEXT} in `context`");
            return Err(Flaw::new(&[section, id], "there are too many steps", remedy));
        }
        if let Some(fault) = unknown_names(self.values.values(), &names.values).next() {
            return Err(flaw("let", fault));
        }
        let step = |field: &str, name: &String| find("step", name, &names.steps).cloned().map_err(|it| flaw(field, it));
        let kinds = match &self.work {
            Some(Kinds::One(kind)) => std::slice::from_ref(kind),
            Some(Kinds::Several(kinds)) => kinds,
            None => &[],
        };
        let mut work = Vec::new();
        for kind in kinds {
            work.extend_from_slice(find("kind of work", kind, &names.work).map_err(|fault| flaw("work", fault))?);
        }
        let before = self.before.iter().filter(|name| *name != SLEEP);
        let context = self.context.iter().map(|(name, moment)| Ok((step("context", name)?, *moment)));
        Ok(Episode {
            start: self.start,
            cast: self.cast.clone(),
            values: self.values.clone(),
            before: before.map(|name| step("before", name)).collect::<Result<_, _>>()?,
            asleep_after: self.before.iter().position(|name| name == SLEEP).filter(|steps| *steps > 0),
            after: self.after.iter().map(|name| step("after", name)).collect::<Result<_, _>>()?,
            context: context.collect::<Result<_, Flaw>>()?,
            work,
            gives: self.gives.clone(),
        })
    }
}

pub(super) fn find<'a, T>(what: &str, name: &str, all: &'a BTreeMap<String, T>) -> Result<&'a T, (String, String)> {
    all.get(name).ok_or_else(|| unknown(what, name, &Vec::from_iter(all.keys().map(String::as_str))))
}

impl Episode {
    /// Those that are played every time.
    pub(crate) fn fixed_steps(&self) -> impl Iterator<Item = &Arc<Script>> {
        self.before.iter().chain(&self.after).chain(self.context.iter().map(|(script, _)| script))
    }
}
