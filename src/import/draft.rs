//! The suite that an import writes: whole, or not at all.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::input::MIB;
use crate::base::json::yaml;
use crate::base::output::fill_folder;
use crate::base::text::pattern;
use crate::model::case::hunt::HuntFile;
use crate::model::case::investigation::InvestigationFile;
use crate::model::case::read::{LARGEST_CASE, id_flaw};
use crate::model::case::tlp::Tlp;
use crate::model::case::{Origin, Source};
use crate::protocol::attack::Attack;
use crate::protocol::workflow::Workflow;
use crate::suite::imported_files;
use crate::suite::lint::{self, Level};

pub(crate) struct Draft {
    folder: PathBuf,
    /// What the user says of the source, which overrides what the data says.
    stated: Source,
    allow_tlp: Option<Tlp>,
    /// The strictest marking for which a case was left out.
    barred: Option<Tlp>,
    workflow: Arc<Workflow>,
    /// The file that each case came from, by id.
    came_from: HashMap<String, PathBuf>,
    file_names: HashSet<String>,
    summary: Summary,
}

#[derive(Debug, Default, Serialize)]
pub(crate) struct Summary {
    pub(crate) imported: usize,
    /// Of anything else that a format counts, such as events.
    #[serde(flatten)]
    pub(crate) counts: IndexMap<&'static str, u64>,
    /// How many hunts have a key for each task.
    pub(crate) keyed: IndexMap<String, usize>,
    pub(crate) skipped: Vec<Skipped>,
    /// Keys that were left out, because the text is at odds with them or gives them away.
    pub(crate) unkeyed: Vec<Skipped>,
    pub(crate) notes: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Skipped {
    pub(crate) path: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) line: Option<u64>,
    pub(crate) id: Option<String>,
    pub(crate) reason: String,
}

impl Skipped {
    fn new(path: &Path, line: Option<u64>, id: Option<&str>, reason: impl Display) -> Self {
        Self { path: path.display().to_string(), line, id: id.map(str::to_owned), reason: reason.to_string() }
    }
}

/// Writes the cases that `import` adds. An import that gives none is an error, and `what_to_name` is its remedy.
pub(crate) fn write(
    out: &Path,
    stated: Source,
    what_to_name: &str,
    import: impl FnOnce(&mut Draft) -> Result<()>,
) -> Result<Summary> {
    let (summary, files) = fill_folder(out, |folder| {
        let mut draft = Draft {
            folder: folder.to_owned(),
            stated,
            allow_tlp: None,
            barred: None,
            workflow: Workflow::built_in(),
            came_from: HashMap::new(),
            file_names: HashSet::new(),
            summary: Summary::default(),
        };
        import(&mut draft)?;
        if draft.summary.imported == 0 {
            let remedy = draft.barred.map_or(format!("name {what_to_name}"), |marking| {
                format!("add --allow-tlp {marking} if the subject and all who get the package may read it")
            });
            return Err(nothing_imported(&draft.summary).remedy(remedy));
        }
        if let Some(marking) = draft.barred {
            draft.note(format!("To import the marked cases too, add --allow-tlp {marking}."));
        }
        Ok((draft.summary, draft.came_from.into_values().collect::<HashSet<_>>()))
    })?;
    imported_files::remember(out, files.into_iter().filter(|file| file.is_file()));
    Ok(summary)
}

fn nothing_imported(Summary { skipped, unkeyed, .. }: &Summary) -> Error {
    let Some(first) = unkeyed.first().or(skipped.first()) else {
        return Error::input("no case could be made: the input holds none");
    };
    let others = match skipped.len().saturating_sub(1) {
        0 => String::new(),
        count => format!(" ({count} more skipped)"),
    };
    let error = Error::input(format!("no case could be made: {}{others}", first.reason)).in_file(&first.path);
    first.line.into_iter().fold(error, Error::on_line)
}

impl Draft {
    /// Where the cases go. Their logs belong in `logs` under it.
    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn allow_tlp(&mut self, strictest: Option<Tlp>) {
        self.allow_tlp = strictest;
    }

    pub(crate) fn hunt(&mut self, from: &Path, case: HuntFile) -> Result<()> {
        self.hunt_on_line(from, None, case)
    }

    /// Adds a case that was made from the file `from`, without any key that `suite lint` would refuse.
    pub(super) fn hunt_on_line(&mut self, from: &Path, line: Option<u64>, mut case: HuntFile) -> Result<()> {
        case.source = self.source(from, line, &case.id, case.source.unwrap_or_default());
        if case.source.is_none() {
            return Ok(());
        }
        let refusals: Vec<(String, String)> = match case.clone().check(&self.workflow) {
            Ok(hunt) => {
                let findings = lint::examine_text(&hunt, &self.workflow, &Attack::built_in()).findings.into_iter();
                findings.filter(|it| it.level == Level::Error).map(|it| (it.task, it.cause)).collect()
            }
            Err(_) if case.key.is_empty() => Vec::new(),
            Err(flaws) => {
                self.skip_line(from, line, Some(&case.id), &flaws[0].cause);
                return Ok(());
            }
        };
        for (task, cause) in refusals {
            if case.remove_key(&task) {
                self.summary.unkeyed.push(Skipped::new(from, line, Some(&case.id), format!("{task}: {cause}")));
            }
        }
        if case.key.is_empty() {
            self.skip_line(from, line, Some(&case.id), format!("{} has no label that its text supports", case.id));
        } else if self.save(from, line, &case.id, &yaml(&case))? {
            case.key.into_keys().for_each(|task| *self.summary.keyed.entry(task).or_default() += 1);
        }
        Ok(())
    }

    pub(crate) fn investigation(&mut self, from: &Path, case: InvestigationFile) -> Result<()> {
        self.investigation_on_line(from, None, case).map(drop)
    }

    /// Says whether the case was added, and not skipped.
    pub(super) fn investigation_on_line(
        &mut self,
        from: &Path,
        line: Option<u64>,
        mut case: InvestigationFile,
    ) -> Result<bool> {
        case.source = self.source(from, line, &case.id, case.source.unwrap_or_default());
        Ok(case.source.is_some() && self.save(from, line, &case.id, &yaml(&case))?)
    }

    /// What the user states, over what the data does, but with the data's markings. None if those bar the case.
    fn source(&mut self, from: &Path, line: Option<u64>, id: &str, own: Source) -> Option<Source> {
        // A team's own rows are its own to import. A plan still needs leave to send them.
        if let Some(marking) = own.marking_over(self.allow_tlp).filter(|_| own.origin() != Origin::Own) {
            self.skip_line(from, line, Some(id), format!("{id} is marked {:.300}", own.licence.unwrap_or_default()));
            self.barred = self.barred.max(Some(marking));
            return None;
        }
        let markings: Vec<Tlp> = Tlp::all_in(own.licence.as_deref().unwrap_or_default()).collect();
        let source = self.stated.clone().or(own).marked(markings);
        if let Some(marking) = source.marking_over(None) {
            self.note(format!(
                "To send {} cases to a subject, a plan needs `allow_tlp: {marking}` on the suite.",
                marking.label()
            ));
        }
        Some(source)
    }

    fn save(&mut self, from: &Path, line: Option<u64>, id: &str, text: &str) -> Result<bool> {
        let duplicate = self.came_from.get(id).map(|first| format!("a duplicate of {}", first.display()));
        let too_long = (text.len() as u64 > LARGEST_CASE)
            .then(|| format!("the case is over the limit of {} MiB", LARGEST_CASE / MIB));
        if let Some(reason) = duplicate.or(too_long).or(id_flaw(id).map(|flaw| flaw.cause)) {
            self.skip_line(from, line, Some(id), reason);
            return Ok(false);
        }
        let name = self.file_name(id);
        fs::write(self.folder.join(name), text).map_err(Error::writing(&self.folder))?;
        self.came_from.insert(id.to_owned(), from.to_owned());
        self.summary.imported += 1;
        Ok(true)
    }

    /// A name that is safe and new, also where file names ignore letter case.
    fn file_name(&mut self, id: &str) -> String {
        let mut stem = pattern!("^[.-]|[^A-Za-z0-9._-]+").replace_all(id, "_").into_owned();
        while !self.file_names.insert(stem.to_lowercase()) {
            stem = format!("{stem}-{}", self.summary.imported + 1);
        }
        format!("{stem}.yaml")
    }

    pub(crate) fn skip(&mut self, path: &Path, id: Option<&str>, reason: impl Display) {
        self.skip_line(path, None, id, reason);
    }

    pub(super) fn skip_line(&mut self, path: &Path, line: Option<u64>, id: Option<&str>, reason: impl Display) {
        self.summary.skipped.push(Skipped::new(path, line, id, reason));
    }

    /// Something that the user should know of the cases. It is said once.
    pub(crate) fn note(&mut self, note: impl Display) {
        let note = note.to_string();
        if !self.summary.notes.contains(&note) {
            self.summary.notes.push(note);
        }
    }

    pub(crate) fn count(&mut self, what: &'static str, more: u64) {
        *self.summary.counts.entry(what).or_default() += more;
    }
}
