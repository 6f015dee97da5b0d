//! Reads a plan from disk, with its mappings and cases. Any fault stops it before a call is made.

mod access;
mod catalogue;
pub(crate) mod cheapest;
pub(crate) mod fit;
mod flaws;
mod gateway;
mod markings;
pub(crate) mod practice;
mod result;
mod stage;
mod subject;
mod watched;
mod withheld;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

use crate::base::error::{Error, Result};
use crate::base::flaw::Flaw;
use crate::base::input::Document;
use crate::base::input::MIB;
use crate::base::input::files::open_document;
use crate::base::private;
use crate::evidence::inputs::LARGEST_MAPPING;
use crate::evidence::inputs::overridden;
use crate::model::case::read::Case;
use crate::model::plan::catalogue::Excerpt;
use crate::model::plan::file::PlanFile;
use crate::model::plan::style::Style;
use crate::model::plan::{Mappings, Plan};
use crate::model::rules::Rules;
use crate::protocol::attack::Attack;
use crate::protocol::tools::Form;
use crate::protocol::workflow::Workflow;
use crate::report::pdf::style::restyle;
use crate::rules::play::schedule::require_few_enough;
use crate::simulate::suite::{Generator, worked_examples};
use crate::subject::product::templates;
use crate::suite::excerpt::excerpt;
use crate::suite::load::{Located, load};
use crate::suite::renaming::under_nonce;

const LARGEST_PLAN: u64 = MIB;

pub(crate) fn open(path: &Path) -> Result<Plan> {
    private::note(path);
    read(&open_document(path, LARGEST_PLAN)?)
}

pub(crate) fn read(document: &Document) -> Result<Plan> {
    read_with(document, |_| {})
}

/// `change` comes once the file has been checked as it is written, and before its cases are gathered.
fn read_with(document: &Document, change: impl FnOnce(&mut PlanFile)) -> Result<Plan> {
    let mut file: PlanFile = document.yaml()?;
    let folder = document.path().parent().unwrap_or(Path::new(""));
    file.fit_to_subject();
    let mappings = mappings(&file, folder, document)?;
    let mut flaws = file.flaws(&mappings.workflow);
    let mut plan = match Plan::new(file, mappings, Rules::CURRENT) {
        Ok(plan) => document.refuse(flaws).map(|()| plan)?,
        Err(mut more) => {
            // Both name a setting that the subject lacks.
            more.retain(|flaw| !flaws.contains(flaw));
            flaws.extend(more);
            return Err(document.refusal(flaws));
        }
    };
    plan.subject.folder = folder.to_owned();
    document.refuse(plan.subject.http().map(templates::flaws).unwrap_or_default())?;
    let in_plan = |error: Error| if error.place().is_some() { error } else { error.in_file(document.path()) };
    plan.style = restyle(Style::default(), &plan.file.report, folder).map_err(in_plan)?;
    change(&mut plan.file);
    plan.gather_cases(folder, document)?;
    if plan.file.strategies().iter().any(|strategy| strategy.worked_examples() > 0) {
        plan.examples = worked_examples()?;
    }
    require_few_enough(&plan).map_err(|flaw| document.blame(flaw))?;
    document.refuse(plan.schedule_flaws())?;
    document.refuse(plan.unaskable())?;
    plan.file = withheld::storable(&plan.file).map_err(Error::failed)?;
    Ok(plan)
}

impl Plan {
    fn gather_cases(&mut self, folder: &Path, document: &Document) -> Result<()> {
        let file = self.file.clone();
        let mut generator =
            Generator::new(file.seed.as_deref().unwrap_or_default(), file.nonce.as_deref().unwrap_or_default());
        let mut ids = HashSet::new();
        for (position, entry) in file.suites.iter().enumerate() {
            let blame = |cause: String, remedy: &str| {
                document.blame(Flaw::new(&["suites", &position.to_string()], cause, remedy))
            };
            let cases = match (&entry.generate, entry.path.as_ref().map(|path| folder.join(path))) {
                (Some(order), _) => generator.fill(order, folder, &self.mappings.workflow)?,
                (None, Some(path)) if path.exists() => {
                    let (cases, nonce) =
                        (load(&path, &self.mappings.workflow)?, file.nonce.as_deref().unwrap_or_default());
                    let fresh = |located: Located| match located.case {
                        Case::Investigation(case) => Ok(Case::Investigation(Box::new(under_nonce(*case, nonce)?))),
                        hunt @ Case::Hunt(_) => Ok(hunt),
                    };
                    cases.into_par_iter().map(fresh).collect::<Result<_>>()?
                }
                (None, path) => {
                    return Err(blame(
                        format!("there is no suite at {}", path.unwrap_or_default().display()),
                        "give its path, relative to the plan",
                    ));
                }
            };
            if let Some(repeat) = cases.iter().find(|case| !ids.insert(case.id().to_owned())) {
                return Err(blame(
                    format!("the case `{}` is also in an earlier suite", repeat.id()),
                    "list each suite once, and give each case its own id",
                ));
            }
            document.refuse(markings::flaw(&file, position, &cases).into_iter().collect())?;
            let as_given = |case: Case| match case {
                Case::Investigation(it) if file.form() == Form::Whole => Ok(Case::Investigation(excerpt(*it)?.into())),
                Case::Investigation(_) | Case::Hunt(_) => Ok(case),
            };
            let cases: Vec<Case> = cases.into_par_iter().map(as_given).collect::<Result<_>>()?;
            cases.into_iter().for_each(|case| self.add(case));
        }
        Ok(())
    }
}

fn mappings(file: &PlanFile, folder: &Path, plan: &Document) -> Result<Mappings> {
    let open = |path: &Path| open_document(&folder.join(path), LARGEST_MAPPING);
    let mut mappings = Mappings::built_in();
    if let Some(path) = &file.mappings.attack {
        let document = open(path)?;
        let attack: Attack =
            document.json().map_err(|error| error.remedy("make the index with `huntproof attack import`"))?;
        document.refuse(Flaw::unless_format_1(attack.format).into_iter().collect())?;
        mappings.attack = Arc::new(attack);
    }
    if let Some(path) = &file.mappings.workflow {
        let document = open(path)?;
        let workflow: Workflow = document.yaml()?;
        document.refuse(workflow.flaws())?;
        mappings.workflow = Arc::new(workflow);
    }
    if let Some(path) = &file.mappings.controls {
        let document = open(path)?;
        mappings.controls = document.yaml()?;
        document.refuse(mappings.control_flaws())?;
    }
    let unfit = |flaw: Flaw| {
        Flaw::new(
            &["mappings", "workflow"],
            format!("the control mapping does not fit this workflow: {}", flaw.cause),
            "give `mappings.controls` too",
        )
    };
    plan.refuse(mappings.control_flaws().into_iter().map(unfit).collect())?;
    mappings.overridden = overridden(&mappings);
    for path in &file.mappings.frameworks {
        let document = open(path)?;
        let framework = document.yaml()?;
        if !mappings.overridden.contains(&"controls.json") {
            mappings.give_way_to(&framework);
        }
        mappings.add_framework(framework, &document)?;
    }
    let excerpts = file.mappings.catalogs.iter().map(|path| Excerpt::open(&folder.join(path), mappings.statements()));
    mappings.catalogs = excerpts.collect::<Result<_>>()?;
    Ok(mappings)
}
