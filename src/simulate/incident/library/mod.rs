//! Reads storyline files into checked steps, plots and routines.

pub(crate) mod action;
pub(crate) mod plot;
pub(crate) mod program;
pub(crate) mod routine;
pub(crate) mod script;
pub(crate) mod template;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use indexmap::IndexMap;
use serde::Deserialize;

use super::detection::Detections;
use super::truth::HostRole;
use crate::base::error::{Error, Result};
use crate::base::flaw::Flaw;
use crate::base::input::Document;
use crate::base::input::MIB;
use crate::base::input::files::open_document;
use crate::base::private;
use plot::{Parts, Plot, Reader};
use program::{Program, Programs};
use routine::{Routine, RoutineFile, Start};
use script::{Script, stray_label};
use template::BUILT_IN_VALUES;

static BUILT_IN: [Dir<'_>; 2] =
    [include_dir!("$CARGO_MANIFEST_DIR/storylines/incident"), include_dir!("$CARGO_MANIFEST_DIR/storylines/routines")];

/// The library of steps, and the storylines and ordinary routines made of them.
#[derive(Clone, Debug)]
pub(crate) struct Storylines {
    /// In the order of their ids.
    pub(super) storylines: Vec<Storyline>,
    pub(super) routines: Vec<Routine>,
    pub(super) programs: Programs,
    pub(super) detections: Arc<Detections>,
}

#[derive(Clone, Debug)]
pub(super) struct Storyline {
    pub(super) id: String,
    /// Whether it is the user's own.
    pub(super) private: bool,
    pub(super) class: String,
    pub(super) motives: Vec<String>,
    pub(super) product: ProductFile,
    pub(super) start: Start,
    pub(super) alert: Arc<Script>,
    pub(super) reason: String,
    pub(super) attack: Track,
    pub(super) look_alike: Track,
}

/// One way for things to go around the alert.
#[derive(Clone, Debug)]
pub(super) struct Track {
    pub(super) before: Arc<Plot>,
    pub(super) after: Arc<Plot>,
    /// `after`, and then the attacker's aim or the evidence that clears the alert.
    pub(super) to_the_end: Arc<Plot>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ProductFile {
    pub(super) kind: String,
    pub(super) host: HostRole,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    format: u32,
    #[serde(default)]
    programs: BTreeMap<String, Program>,
    #[serde(default)]
    steps: IndexMap<String, Script>,
    #[serde(default)]
    parts: IndexMap<String, Vec<String>>,
    #[serde(default)]
    storylines: IndexMap<String, StorylineFile>,
    #[serde(default)]
    routines: Vec<RoutineFile>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct StorylineFile {
    class: String,
    motives: Vec<String>,
    product: ProductFile,
    start: Start,
    alert: String,
    /// What the ticket that clears the look-alike says.
    reason: String,
    attack: TrackFile,
    look_alike: TrackFile,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TrackFile {
    before: Vec<String>,
    after: Vec<String>,
    end: Vec<String>,
}

type Files = [(Document, File)];

type Steps = BTreeMap<String, Arc<Script>>;

/// Tries out what a user added. The library itself cannot play anything.
#[derive(Clone, Copy)]
pub(super) struct DryRun {
    pub(super) storyline: fn(&Storylines, &Storyline) -> super::Played<()>,
    pub(super) routine: fn(&Storylines, &Routine) -> super::Played<()>,
}

/// What the files that have been read define, and later ones may use.
#[derive(Default)]
struct Names {
    steps: Steps,
    parts: Parts,
    values: BTreeSet<String>,
}

impl Storylines {
    /// The built-in files, and then the `.yaml` files in `folders`.
    pub(super) fn read(folders: &[PathBuf], detections: Detections, dry_run: DryRun) -> Result<Self> {
        let mut built_in: Vec<_> = BUILT_IN.iter().flat_map(Dir::files).collect();
        built_in.sort_by_key(|file| file.path());
        let built_in = built_in.iter().map(|file| Document::new(file.path(), String::from_utf8_lossy(file.contents())));
        let added: Vec<Vec<Document>> = folders.iter().map(|folder| read_folder(folder)).collect::<Result<_>>()?;
        let (mut built_in, mut added) = (parse(built_in)?, parse(added.into_iter().flatten())?);
        let programs = read_programs(&built_in, &added)?;
        let mut library =
            Self { storylines: Vec::new(), routines: Vec::new(), programs, detections: Arc::new(detections) };
        let mut names = Names::default();
        library.add(&mut built_in, &mut names)?;
        library.add(&mut added, &mut names)?;
        for storyline in &mut library.storylines {
            storyline.private = added.iter().any(|(_, file)| file.storylines.contains_key(&storyline.id));
        }
        library.dry_run(&added, dry_run)?;
        Ok(library)
    }

    /// Plays what users added, since only that shows whether its steps fit together.
    fn dry_run(&self, added: &Files, dry_run: DryRun) -> Result<()> {
        let mut routine = self.routines.len()
            - added.iter().flat_map(|(_, file)| &file.routines).map(RoutineFile::count).sum::<usize>();
        for (document, file) in added {
            let mut flaws = Vec::new();
            for storyline in self.storylines.iter().filter(|storyline| file.storylines.contains_key(&storyline.id)) {
                let fault = (dry_run.storyline)(self, storyline).err();
                flaws.extend(fault.map(|fault| fault.flaw(&["storylines", &storyline.id])));
            }
            for (position, written) in file.routines.iter().enumerate() {
                let own = &self.routines[routine..][..written.count()];
                let fault = own.iter().find_map(|routine| (dry_run.routine)(self, routine).err());
                flaws.extend(fault.map(|fault| fault.flaw(&["routines", &position.to_string()])));
                routine += own.len();
            }
            document.refuse(flaws)?;
        }
        Ok(())
    }

    /// In these files their own names hide those of earlier ones, so that no new built-in name can break a user's file.
    fn add(&mut self, files: &mut Files, names: &mut Names) -> Result<()> {
        refuse_repeated_names(files)?;
        let parts: BTreeMap<_, _> = files.iter().flat_map(|(_, file)| file.parts.clone()).collect();
        names.steps.retain(|name, _| !parts.contains_key(name));
        names.steps.extend(prepare_steps(files, &mut names.values, &self.detections)?);
        let steps = &names.steps;
        let mut reader = Reader::new(steps, &parts, std::mem::take(&mut names.parts));
        for (document, file) in &*files {
            self.storylines.retain(|earlier| !file.storylines.contains_key(&earlier.id));
            let mut flaws = Vec::new();
            for (name, stages) in &file.parts {
                flaws.extend(read_stages(&mut reader, stages, &["parts", name]).err());
            }
            for (id, written) in &file.storylines {
                match written.read(id, &mut reader, steps) {
                    Ok(storyline) => self.storylines.push(storyline),
                    Err(flaw) => flaws.push(flaw),
                }
            }
            for (position, written) in file.routines.iter().enumerate() {
                match written.read(&mut reader) {
                    Ok(routines) => self.routines.extend(routines),
                    Err((cause, remedy)) => flaws.push(Flaw::new(&["routines", &position.to_string()], cause, remedy)),
                }
            }
            document.refuse(flaws)?;
        }
        self.storylines.sort_by(|one, other| one.id.cmp(&other.id));
        names.parts = reader.read;
        Ok(())
    }
}

impl StorylineFile {
    fn read(&self, id: &str, reader: &mut Reader<'_>, steps: &Steps) -> std::result::Result<Storyline, Flaw> {
        let flaw =
            |field: &str, (cause, remedy): (String, String)| Flaw::new(&["storylines", id, field], cause, remedy);
        if self.motives.is_empty() {
            return Err(flaw("motives", ("there is no motive".into(), "list at least one".into())));
        }
        if let Some(fault) = self.motives.iter().find_map(|motive| stray_label("victims", "motive", motive)) {
            return Err(flaw("motives", fault));
        }
        let alert = steps.get(&self.alert).filter(|script| script.alert.is_some()).ok_or_else(|| {
            let cause = format!("`{}` is not a step that raises an alert", self.alert);
            flaw("alert", (cause, "name a step that has an `alert`".into()))
        })?;
        let mut track = |side: &str, written: &TrackFile| {
            let mut read =
                |field: &str, stages: &[String]| read_stages(reader, stages, &["storylines", id, side, field]);
            let (before, after) = (read("before", &written.before)?, read("after", &written.after)?);
            let to_the_end = Plot::sequence(vec![Arc::clone(&after), read("end", &written.end)?]);
            Ok(Track { before, after, to_the_end })
        };
        Ok(Storyline {
            id: id.to_owned(),
            private: false,
            class: self.class.clone(),
            motives: self.motives.clone(),
            product: self.product.clone(),
            start: self.start,
            alert: Arc::clone(alert),
            reason: self.reason.clone(),
            attack: track("attack", &self.attack)?,
            look_alike: track("look_alike", &self.look_alike)?,
        })
    }
}

fn read_stages(reader: &mut Reader<'_>, stages: &[String], at: &[&str]) -> std::result::Result<Arc<Plot>, Flaw> {
    for (position, stage) in stages.iter().enumerate() {
        let position = position.to_string();
        reader.stage(stage).map_err(|(cause, remedy)| Flaw::new(&[at, &[&position]].concat(), cause, remedy))?;
    }
    reader.stages(stages).map_err(|(cause, remedy)| Flaw::new(at, cause, remedy))
}

/// A command line alone, under a name that is built in, leaves that program as it is in all else.
fn read_programs(built_in: &Files, added: &Files) -> Result<Programs> {
    let mut all: BTreeMap<String, Program> = built_in.iter().flat_map(|(_, file)| file.programs.clone()).collect();
    for (name, program) in added.iter().flat_map(|(_, file)| &file.programs) {
        let known = all.remove(name).filter(|_| program.is_only_a_command);
        all.insert(name.clone(), known.map_or_else(|| program.clone(), |known| known.with_command(&program.command)));
    }
    let programs = Programs::from_iter(all);
    for (document, file) in added {
        document.refuse(file.programs.keys().filter_map(|name| programs.flaw(name)).collect())?;
    }
    Ok(programs)
}

fn parse(documents: impl Iterator<Item = Document>) -> Result<Vec<(Document, File)>> {
    let parsed = |document: Document| {
        let file: File = document.yaml()?;
        document.refuse(Flaw::unless_format_1(file.format).into_iter().collect())?;
        Ok((document, file))
    };
    documents.map(parsed).collect()
}

fn read_folder(folder: &Path) -> Result<Vec<Document>> {
    let entries = std::fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.map_err(Error::reading(folder))?;
    paths.retain(|path| path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml"));
    paths.sort();
    if paths.is_empty() {
        let error = Error::input("this folder holds no storyline files").in_file(folder);
        return Err(error.remedy("put `.yaml` files directly in it"));
    }
    paths.iter().for_each(|path| private::note(path));
    paths.iter().map(|path| open_document(path, MIB)).collect()
}

fn refuse_repeated_names(files: &Files) -> Result<()> {
    let mut taken = BTreeSet::new();
    for (document, file) in files {
        let names = (file.steps.keys().map(|name| ("steps", name)))
            .chain(file.parts.keys().map(|name| ("parts", name)))
            .chain(file.storylines.keys().map(|name| ("storylines", name)));
        let repeated = names.filter(|&(section, name)| !taken.insert((section == "storylines", name)));
        let flaw = |(section, name): (&str, &String)| {
            Flaw::new(&[section, name], format!("the name `{name}` is taken"), "choose another name")
        };
        document.refuse(repeated.map(flaw).collect())?;
    }
    Ok(())
}

fn prepare_steps(files: &mut Files, known: &mut BTreeSet<String>, detections: &Detections) -> Result<Steps> {
    let scripts = files.iter().flat_map(|(_, file)| file.steps.values());
    let defined = scripts.flat_map(|script| script.cast.keys().chain(script.values.keys())).cloned();
    known.extend(defined.chain(BUILT_IN_VALUES.iter().map(ToString::to_string)));
    let mut steps = Steps::new();
    for (document, file) in files {
        let mut flaws = Vec::new();
        for (id, mut script) in std::mem::take(&mut file.steps) {
            flaws.extend(script.prepare(&id, known, detections));
            for name in BUILT_IN_VALUES.iter().filter(|name| script.defines(name)) {
                flaws.push(Flaw::new(&["steps", &id], format!("`{name}` is a built-in value"), "choose another name"));
            }
            steps.insert(id, Arc::new(script));
        }
        document.refuse(flaws)?;
    }
    Ok(steps)
}
