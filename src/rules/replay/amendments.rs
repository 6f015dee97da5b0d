//! Follows how a product's results were read in each sitting of a run.

use std::collections::HashMap;

use crate::base::error::Result;
use crate::model::ledger::entry::{Entry, Record};
use crate::model::ledger::{Seq, fault};
use crate::model::results::reading::Amendment;
use crate::protocol::settings::Settings;
use crate::protocol::settings::file::SubjectFile;
use crate::protocol::settings::result_format::ResultFormat;
use crate::rules::play::schedule::Schedule;

pub(super) struct Amendments<'a> {
    file: &'a SubjectFile,
    settings: Settings,
    /// None where nothing can be mended.
    format: Option<ResultFormat>,
    /// By attempt, a reply that nothing has come of yet. The run may have paused for the plan to be mended.
    held: HashMap<String, Entry>,
    pub(super) made: Vec<Amendment>,
}

impl<'a> Amendments<'a> {
    pub(super) fn new(schedule: &Schedule<'a>) -> Self {
        let (file, latest) = (schedule.subject_file, schedule.subject);
        // A run that is being sealed has its latest settings, and a stored plan its first.
        let settings = file.parse().map_or_else(|_| latest.clone(), |it| Settings { decoding: latest.decoding, ..it });
        let format = ResultFormat::of(file).filter(|_| schedule.rules.reads_results_in_full());
        Self { file, settings, format, held: HashMap::new(), made: Vec::new() }
    }

    /// Shows `take` the entries in each attempt's order, with the settings by which they were scored.
    pub(super) fn pass(&mut self, entry: Entry, take: &mut impl FnMut(Entry, &Settings) -> Result<()>) -> Result<()> {
        entry.record.result_format().into_iter().try_for_each(|format| self.amend(entry.seq, format))?;
        let Some(attempt) = entry.attempt.as_ref().filter(|_| self.format.is_some()) else {
            return take(entry, &self.settings);
        };
        self.held.remove(attempt).into_iter().try_for_each(|reply| take(reply, &self.settings))?;
        if matches!(entry.record, Record::Reply(_)) {
            self.held.insert(attempt.clone(), entry);
            return Ok(());
        }
        take(entry, &self.settings)
    }

    fn amend(&mut self, entry: Seq, format: &ResultFormat) -> Result<()> {
        if self.format.as_ref() == Some(format) {
            return Ok(());
        }
        let earlier = self.format.as_ref().filter(|_| entry > 0);
        let earlier = earlier.ok_or_else(|| fault(entry, "reads results in another way than the plan"))?;
        let forbidden = |cause: String| fault(entry, format!("changes the plan as no run may: {cause}"));
        let changes = format.changes_since(earlier, self.file).map_err(forbidden)?;
        self.made.extend(changes.into_iter().map(|change| Amendment { entry, change }));
        self.settings = Settings { decoding: self.settings.decoding, ..format.settings(self.file).map_err(forbidden)? };
        self.format = Some(format.clone());
        Ok(())
    }
}
