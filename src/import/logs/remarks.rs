//! Counts what the import assumed of events or took out of them, to say each thing once.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::clock::Doubt;

/// Of each kind.
const MOST_SHOWN: usize = 10;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Remark {
    Time(Doubt),
    /// A field that holds somebody's verdict.
    Conclusion(String),
    Repeated,
}

/// How many events each is about, and the place of the first.
#[derive(Default)]
pub(super) struct Remarks(IndexMap<Remark, (u64, PathBuf, u64)>);

impl Remarks {
    pub(super) fn add(&mut self, remark: Remark, path: &Path, line: u64) {
        self.0.entry(remark).or_insert_with(|| (0, path.to_owned(), line)).0 += 1;
    }

    pub(super) fn count(&self, remark: &Remark) -> u64 {
        self.0.get(remark).map_or(0, |(events, ..)| *events)
    }

    /// For when every time that had no zone, or was a collector's, has been replaced.
    pub(super) fn forget_zones(&mut self) {
        self.0.retain(|remark, _| !matches!(remark, Remark::Time(Doubt::NoZone(_) | Doubt::PassedOver(..))));
    }

    pub(super) fn notes(&self) -> Vec<String> {
        let mut by_kind: IndexMap<_, Vec<String>> = IndexMap::new();
        for (remark, (events, path, line)) in &self.0 {
            let doubt = if let Remark::Time(doubt) = remark { Some(std::mem::discriminant(doubt)) } else { None };
            let which = if *events == 1 { "1 event, at".to_owned() } else { format!("{events} events, the first at") };
            let (what, remedy) = remark.words();
            let note = format!("{what} ({which} {}:{line}).{remedy}", path.display());
            by_kind.entry((std::mem::discriminant(remark), doubt)).or_default().push(note);
        }
        let shown = |mut notes: Vec<String>| {
            let more = notes.drain(MOST_SHOWN.min(notes.len())..).count();
            notes.into_iter().chain((more > 0).then(|| format!("The same holds for {more} more fields.")))
        };
        by_kind.into_values().flat_map(shown).collect()
    }
}

impl Remark {
    /// What was done, and how to have it otherwise.
    fn words(&self) -> (String, &'static str) {
        const OTHER_FIELD: &str = " If another field says when they happened, name it with --time.";
        match self {
            Self::Time(Doubt::NoZone(field)) => (
                format!("`{field:.80}` states no time zone, and was taken as UTC"),
                " If it is local time, give its zone, as in --zone Europe/Berlin or --zone -05:00.",
            ),
            Self::Time(Doubt::PassedOver(better, field)) => (
                format!("`{better:.80}` states no time zone or cannot be read, so the time is that in `{field:.80}`"),
                " That may be the time of arrival. If only the zone is missing, give it with --zone.",
            ),
            Self::Time(Doubt::ZoneBeside(field, other)) => (
                format!("`{field:.80}` states no time zone, and was read in that of `{other:.80}`"),
                " If that names a user's place, give the clock's own zone with --zone.",
            ),
            Self::Time(Doubt::SameClock(field, other)) => (
                format!("`{field:.80}` was taken as UTC, since `{other:.80}` shows the same time in UTC"),
                " To read it in the zone of --zone, name it with --time.",
            ),
            Self::Time(Doubt::UnusualField(field)) => {
                (format!("No usual field has the time, so it is that in `{field:.80}`"), OTHER_FIELD)
            }
            Self::Time(Doubt::Arrival(field)) => {
                (format!("The time is that of arrival, in `{field:.80}`"), OTHER_FIELD)
            }
            Self::Time(Doubt::DayOnly(field)) => {
                (format!("`{field:.80}` has only a day, and was taken as its midnight in UTC"), OTHER_FIELD)
            }
            Self::Time(Doubt::ClocksChanged(field)) => (
                format!("`{field:.80}` is in the hour when the clocks changed, and has the offset from before that"),
                " Export these events in UTC to be sure of their order.",
            ),
            Self::Conclusion(field) => (
                format!("`{field:.80}` was left out, since it may hold a verdict that was reached afterwards"),
                " If it was known when the alert fired, name it with --keep.",
            ),
            Self::Repeated => ("Copies of an event, with the same id and fields, were left out".to_owned(), ""),
        }
    }
}
