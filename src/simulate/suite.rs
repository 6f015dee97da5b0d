//! Makes the cases that a plan or `suite generate` orders.

use std::fs;
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;

use super::incident::design::Design;
use super::incident::library::Storylines;
use super::incident::organisation::OrganisationFile;
use super::incident::shared::SharedCompany;
use super::incident::world::World;
use super::incident::{self, investigation};
use super::planting::Backgrounds;
use crate::base::error::{Error, Result};
use crate::base::json::yaml;
use crate::model::case::checked::Investigation;
use crate::model::case::company::Company;
use crate::model::case::hunt::{Hunt, HuntFile, WorkedExample};
use crate::model::case::read::Case;
use crate::model::case::seed::CaseSeed;
use crate::model::plan::generate::GenerateOptions;
use crate::protocol::workflow::Workflow;
use crate::suite::excerpt::merged;
use crate::suite::log_files::{save_log, save_unpacked};

/// Each order goes on where the last one stopped, so that no case comes twice.
pub(crate) struct Generator<'a> {
    seed: &'a str,
    pub(crate) nonce: &'a str,
    pub(crate) hunts: u64,
    pub(crate) investigations: u64,
}

fn take(next: &mut u64, count: u64) -> Range<u64> {
    *next += count;
    *next - count..*next
}

impl<'a> Generator<'a> {
    pub(crate) fn new(seed: &'a str, nonce: &'a str) -> Self {
        Self { seed, nonce, hunts: 0, investigations: 0 }
    }

    fn case_seed(&self, index: u64) -> CaseSeed<'a> {
        CaseSeed { seed: self.seed, nonce: self.nonce, index }
    }

    fn hunt(&self, storylines: &Storylines, index: u64) -> Result<HuntFile> {
        let case_seed = self.case_seed(index);
        super::hunt::case(&incident::build(storylines, &case_seed)?, &case_seed)
    }

    /// The cases, in memory. Folders of storylines are relative to `folder`.
    pub(crate) fn fill(&mut self, order: &GenerateOptions, folder: &Path, workflow: &Workflow) -> Result<Vec<Case>> {
        let within = |paths: &[std::path::PathBuf]| Vec::from_iter(paths.iter().map(|path| folder.join(path)));
        let storylines = Storylines::load_with(&within(&order.storylines), &within(&order.detections))?;
        let (hunts, investigations) =
            (take(&mut self.hunts, order.hunts), take(&mut self.investigations, order.investigations));
        let hunts = hunts
            .into_par_iter()
            .map(|index| Ok(Case::Hunt(Box::new(checked(self.hunt(&storylines, index)?, workflow)?))));
        let mut cases = hunts.collect::<Result<Vec<Case>>>()?;
        if let Some(maker) = self.maker(order, &storylines, folder)? {
            let made = self.investigations(&maker, order, investigations)?;
            cases.extend(made.map(|case| Ok(Case::Investigation(Box::new(case?)))).collect::<Result<Vec<Case>>>()?);
        }
        Ok(cases)
    }

    /// Writes the cases as a suite, and gives the storylines that its company cannot play.
    pub(crate) fn write(&self, order: &GenerateOptions, suite: &Path) -> Result<Vec<String>> {
        let storylines = Storylines::load_with(&order.storylines, &order.detections)?;
        let maker = self.maker(order, &storylines, Path::new(""))?;
        let save =
            |id: &str, text: String| fs::write(suite.join(format!("{id}.yaml")), text).map_err(Error::writing(suite));
        (0..order.hunts)
            .into_par_iter()
            .try_for_each(|index| self.hunt(&storylines, index).and_then(|case| save(&case.id, yaml(&case))))?;
        let Some(maker) = maker else { return Ok(Vec::new()) };
        if maker.backgrounds.is_none() {
            let Company { named, logs, .. } = &*maker.company.logs;
            named.iter().zip(logs).try_for_each(|(log, packed)| save_log(packed, suite, &mut log.clone()))?;
        }
        self.investigations(&maker, order, 0..order.investigations)?.try_for_each(|case| {
            let Investigation { mut file, logs, .. } = case?;
            let save_own = if maker.backgrounds.is_some() { save_log } else { save_unpacked };
            file.logs.iter_mut().zip(logs).try_for_each(|(log, packed)| save_own(&packed, suite, log))?;
            save(&file.id, yaml(&file))
        })?;
        Ok(maker.left_out)
    }

    fn investigations(
        &self,
        maker: &CaseMaker,
        order: &GenerateOptions,
        indices: Range<u64>,
    ) -> Result<impl ParallelIterator<Item = Result<Investigation>>> {
        let designs = maker.company.deal(order.investigations, order.only_private, &self.case_seed(indices.start))?;
        let numbered = Vec::from_iter(indices.zip(designs)).into_par_iter();
        Ok(numbered.map(|(index, design)| maker.case(&self.case_seed(index), design)))
    }

    /// None if no investigation is ordered, since hunts need no company's logs.
    fn maker(&self, order: &GenerateOptions, storylines: &Storylines, folder: &Path) -> Result<Option<CaseMaker>> {
        let (organisation, document) = OrganisationFile::open(order.organisation.as_deref(), folder)?;
        if order.investigations == 0 {
            return Ok(None);
        }
        let backgrounds = backgrounds(order, folder, self.nonce)?;
        let world = World::of(&organisation, self.seed, self.nonce, order.events().unwrap_or(organisation.events()));
        let playable = storylines.within(&world).map_err(|flaw| document.blame(flaw))?;
        let left_out = storylines.missing_from(&playable);
        Ok(Some(CaseMaker { company: SharedCompany::generate(playable, world)?, backgrounds, left_out }))
    }
}

/// What the investigations of one order share.
struct CaseMaker {
    company: SharedCompany,
    backgrounds: Option<Backgrounds>,
    /// The storylines that the company cannot play.
    left_out: Vec<String>,
}

impl CaseMaker {
    fn case(&self, case_seed: &CaseSeed<'_>, design: Design<'_>) -> Result<Investigation> {
        let case = investigation::case(&self.company, case_seed, design)?;
        let Some(backgrounds) = &self.backgrounds else { return Ok(case) };
        let (file, logs) = backgrounds.plant(merged(case)?, self.company.organisation(), case_seed)?;
        Ok(Investigation::new(file, logs))
    }
}

/// Another workflow may lack some of the built-in tasks, and then their keys are left out.
fn checked(mut file: HuntFile, workflow: &Workflow) -> Result<Hunt> {
    let has = |task: &str| workflow.task(task).is_some();
    file.key.retain(|task, _| has(task));
    file.scoring.tolerated.retain(|task, _| has(task));
    file.scoring.false_lead.take_if(|lead| !has(&lead.task));
    let id = file.id.clone();
    file.check(workflow).map_err(|flaws| {
        let cause = flaws.into_iter().map(|flaw| flaw.cause).collect::<Vec<_>>().join("; ");
        Error::input(format!("the generated case {id} does not fit the workflow: {cause}"))
            .remedy("keep the built-in answer types and labels")
    })
}

/// Solved tasks for `icl5` and `icl10`, from cases of a seed of their own. It holds a line break, as no plan's seed may.
pub(crate) fn worked_examples() -> Result<Vec<WorkedExample>> {
    const CASES: u64 = 20;
    let (workflow, storylines, generator) =
        (Workflow::built_in(), Storylines::load(&[])?, Generator::new("worked\nexamples", ""));
    let mut examples = Vec::new();
    for index in 0..CASES {
        let hunt = checked(generator.hunt(&storylines, index)?, &workflow)?;
        let kin: Vec<String> = hunt.kin().map(str::to_owned).collect();
        examples.extend(workflow.tasks.iter().filter_map(|task| {
            let super::hunt::example::Example { text, notes, answer } = super::hunt::example::example(&hunt, task)?;
            Some(WorkedExample { task: task.id.clone(), kin: kin.clone(), text, notes, answer })
        }));
    }
    Ok(examples)
}

fn backgrounds(order: &GenerateOptions, folder: &Path, nonce: &str) -> Result<Option<Backgrounds>> {
    let Some(path) = order.background.as_ref().map(|path| folder.join(path)) else { return Ok(None) };
    let backgrounds = Backgrounds::load(&path, nonce)?;
    match order.excess(backgrounds.most_events()) {
        Some((cause, remedy)) => Err(Error::input(cause).in_file(path).remedy(remedy).also("or import fewer days")),
        None => Ok(Some(backgrounds)),
    }
}
