//! Makes the cases that a plan or `suite generate` orders.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::incident::{self, DEFAULT_EVENTS, Recipe, Storylines, Table};
use super::planting::Backgrounds;
use crate::case::hunt::{Hunt, HuntFile, WorkedExample};
use crate::case::incident::Investigation;
use crate::case::logs::Packer;
use crate::case::suite::Case;
use crate::error::{Error, Result};
use crate::output::yaml;
use crate::protocol::workflow::Workflow;

const MOST_CASES: u64 = 10_000;
const EVENTS: std::ops::RangeInclusive<u64> = 500..=2_000_000;
/// A run holds its logs packed in memory, at about 100 bytes an event.
const MOST_EVENTS_IN_ALL: u64 = 50_000_000;

#[derive(Clone, Debug, Default, Deserialize, Serialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Order {
    pub(crate) hunts: u64,
    pub(crate) investigations: u64,
    /// About how many events each investigation's logs hold.
    pub(crate) events: Option<u64>,
    /// Folders of the user's own steps and storylines.
    pub(crate) storylines: Vec<PathBuf>,
    /// A suite of the user's own benign logs, in which the investigations are planted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) background: Option<PathBuf>,
}

impl Order {
    /// The cause and the remedy, if the order cannot be filled.
    pub(crate) fn fault(&self) -> Option<(String, String)> {
        if self.hunts == 0 && self.investigations == 0 {
            Some(("nothing is to be generated".to_owned(), "ask for some hunts or investigations".to_owned()))
        } else if self.hunts.max(self.investigations) > MOST_CASES {
            Some((format!("over {MOST_CASES} cases of one kind are asked for"), "ask for fewer".to_owned()))
        } else if !EVENTS.contains(&self.events()) {
            Some(("`events` is out of range".to_owned(), format!("give {} to {}", EVENTS.start(), EVENTS.end())))
        } else if self.background.is_some() && self.investigations == 0 {
            Some(("only investigations are planted in a background".to_owned(), "ask for some".to_owned()))
        } else {
            self.excess(0)
        }
    }

    fn excess(&self, background_events: u64) -> Option<(String, String)> {
        let cause = format!("the logs would hold over {MOST_EVENTS_IN_ALL} events in all");
        let in_all = self.investigations.saturating_mul(self.events().saturating_add(background_events));
        (in_all > MOST_EVENTS_IN_ALL).then(|| (cause, "ask for fewer investigations or events".to_owned()))
    }

    fn backgrounds(&self, folder: &Path, nonce: &str) -> Result<Option<Backgrounds>> {
        let Some(path) = self.background.as_ref().map(|path| folder.join(path)) else { return Ok(None) };
        let backgrounds = Backgrounds::load(&path, nonce)?;
        match self.excess(backgrounds.most_events()) {
            Some((cause, remedy)) => Err(Error::input(cause).in_file(path).remedy(remedy).also("or import fewer days")),
            None => Ok(Some(backgrounds)),
        }
    }

    fn events(&self) -> u64 {
        self.events.unwrap_or(DEFAULT_EVENTS)
    }
}

/// Each order goes on where the last one stopped, so that no case comes twice.
pub(crate) struct Generator<'a> {
    seed: &'a str,
    nonce: &'a str,
    hunts: u64,
    investigations: u64,
}

fn take(next: &mut u64, count: u64) -> Range<u64> {
    *next += count;
    *next - count..*next
}

impl<'a> Generator<'a> {
    pub(crate) fn new(seed: &'a str, nonce: &'a str) -> Self {
        Self { seed, nonce, hunts: 0, investigations: 0 }
    }

    fn recipe(&self, index: u64) -> Recipe<'a> {
        Recipe { seed: self.seed, nonce: self.nonce, index }
    }

    fn hunt(&self, storylines: &Storylines, index: u64) -> Result<HuntFile> {
        let recipe = self.recipe(index);
        super::hunt::case(&incident::build(storylines, &recipe)?, &recipe)
    }

    /// The ids that [`Self::fill`] would give, without making the cases.
    pub(crate) fn ids(&mut self, order: &Order) -> Vec<String> {
        let (hunts, investigations) =
            (take(&mut self.hunts, order.hunts), take(&mut self.investigations, order.investigations));
        let hunts = hunts.map(|index| self.recipe(index).hunt_id());
        hunts.chain(investigations.map(|index| self.recipe(index).investigation_id())).collect()
    }

    /// The cases, in memory. Folders of storylines are relative to `folder`.
    pub(crate) fn fill(&mut self, order: &Order, folder: &Path, workflow: &Workflow) -> Result<Vec<Case>> {
        let storylines = Storylines::load(&order.storylines.iter().map(|path| folder.join(path)).collect::<Vec<_>>())?;
        let (hunts, investigations) =
            (take(&mut self.hunts, order.hunts), take(&mut self.investigations, order.investigations));
        let hunts = hunts
            .into_par_iter()
            .map(|index| Ok(Case::Hunt(Box::new(checked(self.hunt(&storylines, index)?, workflow)?))));
        let backgrounds = order.backgrounds(folder, self.nonce)?;
        let investigations = investigations.into_par_iter().map(|index| {
            let case = incident::Investigation::new(&storylines, &self.recipe(index))?;
            if let Some(backgrounds) = &backgrounds {
                let (file, logs) = backgrounds.plant(&case, &self.recipe(index), order.events())?;
                return Ok(Case::Investigation(Box::new(Investigation::new(file, logs))));
            }
            let mut logs = [(); Table::ALL.len()].map(|()| Packer::default());
            let file = case.write(order.events(), |table, line| {
                logs[table as usize].add(line);
                Ok(())
            })?;
            Ok(Case::Investigation(Box::new(Investigation::new(file, logs.map(Packer::finish).into()))))
        });
        hunts.chain(investigations).collect()
    }

    /// Writes the cases as a suite, streaming their logs.
    pub(crate) fn write(&self, order: &Order, suite: &Path) -> Result<()> {
        let (storylines, backgrounds) =
            (Storylines::load(&order.storylines)?, order.backgrounds(Path::new(""), self.nonce)?);
        let save =
            |id: &str, text: String| fs::write(suite.join(format!("{id}.yaml")), text).map_err(Error::writing(suite));
        (0..order.hunts)
            .into_par_iter()
            .try_for_each(|index| self.hunt(&storylines, index).and_then(|case| save(&case.id, yaml(&case))))?;
        (0..order.investigations).into_par_iter().try_for_each(|index| {
            let case = incident::Investigation::new(&storylines, &self.recipe(index))?;
            if let Some(backgrounds) = &backgrounds {
                let (mut file, logs) = backgrounds.plant(&case, &self.recipe(index), order.events())?;
                file.logs.iter_mut().zip(logs).try_for_each(|(log, packed)| packed.save(suite, log))?;
                return save(&file.id, yaml(&file));
            }
            let create = |table: &Table| {
                File::create(suite.join(format!("logs/{}-{}.jsonl", case.id(), table.word()))).map(BufWriter::new)
            };
            let opened = fs::create_dir_all(suite.join("logs"))
                .and_then(|()| Table::ALL.iter().map(create).collect::<std::io::Result<Vec<_>>>());
            let mut logs = opened.map_err(Error::writing(suite))?;
            let file = case.write(order.events(), |table, line| {
                writeln!(logs[table as usize], "{line}").map_err(Error::writing(suite))
            })?;
            logs.iter_mut().try_for_each(Write::flush).map_err(Error::writing(suite))?;
            save(&file.id, yaml(&file))
        })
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
            let super::hunt::Example { text, notes, answer } = super::hunt::example(&hunt, task)?;
            Some(WorkedExample { task: task.id.clone(), kin: kin.clone(), text, notes, answer })
        }));
    }
    Ok(examples)
}
