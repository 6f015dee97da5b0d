//! Reads storyline files into checked steps, plots and routines.

pub(crate) mod action;
pub(crate) mod pair;
pub(crate) mod plot;
pub(crate) mod program;
pub(crate) mod routine;
pub(crate) mod script;
pub(crate) mod storyline;
pub(crate) mod template;
pub(crate) mod work;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};
use indexmap::IndexMap;
use serde::Deserialize;

use super::detection::Detections;
use crate::base::digest::short_digest;
use crate::base::error::{Error, Result};
use crate::base::flaw::Flaw;
use crate::base::input::Document;
use crate::base::input::MIB;
use crate::base::input::files::open_document;
use crate::base::private;
use pair::{EpisodeFile, Neighbour, Pair};
use plot::{Parts, Reader, read_stages};
use program::{Program, Programs};
use routine::{Routine, RoutineFile};
use script::Script;
use storyline::{Intrusion, Storyline, StorylineFile};
use template::{BUILT_IN_VALUES, UNRESERVED_VALUES};
use work::{Task, TaskFile};

static BUILT_IN: [Dir<'_>; 3] = [
    include_dir!("$CARGO_MANIFEST_DIR/storylines/exam"),
    include_dir!("$CARGO_MANIFEST_DIR/storylines/incident"),
    include_dir!("$CARGO_MANIFEST_DIR/storylines/routines"),
];

/// The library of steps, and the storylines and ordinary routines made of them.
#[derive(Clone, Debug)]
pub(crate) struct Storylines {
    /// In the order of their ids.
    pub(super) storylines: Vec<Storyline>,
    pub(super) intrusions: Vec<Arc<Intrusion>>,
    pub(super) neighbours: Vec<Neighbour>,
    pub(super) routines: Vec<Routine>,
    pub(super) programs: Programs,
    pub(super) detections: Arc<Detections>,
    /// Of the text of the user's own files.
    pub(super) own_digest: String,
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
    work: IndexMap<String, Vec<TaskFile>>,
    #[serde(default)]
    pairs: IndexMap<String, EpisodeFile>,
    #[serde(default)]
    neighbours: IndexMap<String, EpisodeFile>,
    #[serde(default)]
    storylines: IndexMap<String, StorylineFile>,
    #[serde(default)]
    routines: Vec<RoutineFile>,
}

type Files = [(Document, File)];

type Steps = BTreeMap<String, Arc<Script>>;

/// Tries out what a user added. The library itself cannot play anything.
#[derive(Clone, Copy)]
pub(super) struct DryRun {
    pub(super) storyline: fn(&Storylines, &Storyline) -> super::Played<()>,
    pub(super) intrusion: fn(&Storylines, &Intrusion) -> super::Played<()>,
    pub(super) neighbour: fn(&Storylines, &Neighbour) -> super::Played<()>,
    pub(super) routine: fn(&Storylines, &Routine) -> super::Played<()>,
}

/// What the files that have been read define, and later ones may use.
#[derive(Default)]
struct Names {
    steps: Steps,
    parts: Parts,
    work: BTreeMap<String, Vec<Task>>,
    pairs: BTreeMap<String, Arc<Pair>>,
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
        let mut library = Self {
            storylines: Vec::new(),
            intrusions: Vec::new(),
            neighbours: Vec::new(),
            routines: Vec::new(),
            programs,
            detections: Arc::new(detections),
            own_digest: short_digest(&added.iter().flat_map(|(document, _)| document.text().lines()).collect()),
        };
        let mut names = Names::default();
        library.add(&mut built_in, false, &mut names)?;
        library.add(&mut added, true, &mut names)?;
        library.dry_run(&added, dry_run)?;
        Ok(library)
    }

    /// Plays what users added, since only that shows whether its steps fit together.
    fn dry_run(&self, added: &Files, dry_run: DryRun) -> Result<()> {
        let mut routine = self.routines.len()
            - added.iter().flat_map(|(_, file)| &file.routines).map(RoutineFile::count).sum::<usize>();
        for (document, file) in added {
            let mut flaws = Vec::new();
            for id in file.storylines.keys() {
                let hunts = self.intrusions.iter().filter(|it| it.id == *id).map(|it| (dry_run.intrusion)(self, it));
                let cases = self.storylines.iter().filter(|it| it.id == *id).map(|it| (dry_run.storyline)(self, it));
                flaws.extend(hunts.chain(cases).find_map(|tried| Some(tried.err()?.flaw(&["storylines", id]))));
            }
            for neighbour in self.neighbours.iter().filter(|neighbour| file.neighbours.contains_key(&neighbour.id)) {
                let fault = (dry_run.neighbour)(self, neighbour).err();
                flaws.extend(fault.map(|fault| fault.flaw(&["neighbours", &neighbour.id])));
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
    fn add(&mut self, files: &mut Files, private: bool, names: &mut Names) -> Result<()> {
        refuse_repeated_names(files)?;
        let parts: BTreeMap<_, _> = files.iter().flat_map(|(_, file)| file.parts.clone()).collect();
        names.steps.retain(|name, _| !parts.contains_key(name));
        names.steps.extend(prepare_steps(files, &mut names.values, &self.detections)?);
        let steps = names.steps.clone();
        let mut reader = Reader::new(&steps, &parts, std::mem::take(&mut names.parts));
        // Each section may name what the one before it defines in any file.
        each_file(files, |file| self.add_work(file, &mut reader, names))?;
        each_file(files, |file| self.add_episodes(file, private, names))?;
        each_file(files, |file| self.add_storylines(file, private, &mut reader, names))?;
        self.storylines.sort_by(|one, other| one.id.cmp(&other.id));
        self.intrusions.sort_by(|one, other| one.id.cmp(&other.id));
        names.parts = reader.read;
        Ok(())
    }

    fn add_work(&mut self, file: &File, reader: &mut Reader<'_>, names: &mut Names) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        for (name, stages) in &file.parts {
            flaws.extend(read_stages(reader, stages, &["parts", name]).err());
        }
        for (kind, written) in &file.work {
            let mut tasks = Vec::new();
            for (position, task) in written.iter().enumerate() {
                match task.read(reader) {
                    Ok(task) => tasks.push(task),
                    Err((cause, remedy)) => {
                        flaws.push(Flaw::new(&["work", kind, &position.to_string()], cause, remedy))
                    }
                }
            }
            names.work.insert(kind.clone(), tasks);
        }
        for (position, written) in file.routines.iter().enumerate() {
            match written.read(reader) {
                Ok(routines) => self.routines.extend(routines),
                Err((cause, remedy)) => flaws.push(Flaw::new(&["routines", &position.to_string()], cause, remedy)),
            }
        }
        flaws
    }

    fn add_episodes(&mut self, file: &File, private: bool, names: &mut Names) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        for (id, written) in &file.pairs {
            flaws.extend(
                written.pair(id, private, names).map(|pair| names.pairs.insert(id.clone(), Arc::new(pair))).err(),
            );
        }
        self.neighbours.retain(|earlier| !file.neighbours.contains_key(&earlier.id));
        for (id, written) in &file.neighbours {
            flaws.extend(written.neighbour(id, names).map(|neighbour| self.neighbours.push(neighbour)).err());
        }
        flaws
    }

    fn add_storylines(&mut self, file: &File, private: bool, reader: &mut Reader<'_>, names: &Names) -> Vec<Flaw> {
        let hidden =
            Vec::from_iter(self.storylines.extract_if(.., |earlier| file.storylines.contains_key(&earlier.id)));
        self.intrusions.retain(|earlier| !file.storylines.contains_key(&earlier.id));
        let mut add = |(id, written): (&String, &StorylineFile)| {
            let (storyline, intrusion) = written.read(id, private, reader, names)?;
            let hides_built_in = hidden.iter().any(|earlier| earlier.id == *id);
            self.storylines.extend(storyline.map(|storyline| Storyline { hides_built_in, ..storyline }));
            self.intrusions.extend(intrusion);
            Ok(())
        };
        file.storylines.iter().filter_map(|entry| add(entry).err()).collect()
    }
}

fn each_file(files: &Files, mut flaws: impl FnMut(&File) -> Vec<Flaw>) -> Result<()> {
    files.iter().try_for_each(|(document, file)| document.refuse(flaws(file)))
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
            .chain(file.work.keys().map(|name| ("work", name)))
            .chain(file.pairs.keys().map(|name| ("pairs", name)))
            .chain(file.neighbours.keys().map(|name| ("neighbours", name)))
            .chain(file.storylines.keys().map(|name| ("storylines", name)));
        // A stage may name either a step or a part.
        let repeated = names.filter(|&(section, name)| !taken.insert((section.replace("parts", "steps"), name)));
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
    let episodes = files.iter().flat_map(|(_, file)| file.pairs.values().chain(file.neighbours.values()));
    known.extend(defined.chain(episodes.flat_map(EpisodeFile::defined).cloned()));
    known.extend(BUILT_IN_VALUES.iter().chain(&UNRESERVED_VALUES).map(ToString::to_string));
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
