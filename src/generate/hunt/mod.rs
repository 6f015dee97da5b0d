//! Turns one incident into a hunt case: a report, a library of look-alikes, and an exact key for every task.

mod attribution;
mod behaviour;
mod clock;
mod controls;
mod draft;
mod example;
mod intelligence;
mod lead;
mod observation;
mod pen;
mod record;
mod registry;
mod report;
mod response;
#[cfg(test)]
mod tests;
mod tradecraft;
mod weakness;

pub(crate) use example::{Example, example};

use self::draft::Draft;
use self::intelligence::Intelligence;
use self::pen::Pen;
use self::weakness::Weakness;
use super::incident::{Incident, Recipe};
use crate::case::Source;
use crate::case::hunt::HuntFile;
use crate::error::Result;
use crate::protocol::workflow::Workflow;

/// The case for an incident, which must have been built from the same recipe. Its id is `hunt-` and the index, from 1.
pub(crate) fn case(incident: &Incident, recipe: &Recipe<'_>) -> Result<HuntFile> {
    let pen = &mut Pen::new(recipe);
    let mut draft = Draft::default();

    let observations = observation::observe(incident, pen);
    let intelligence = Intelligence::gather(incident, &observations, pen);
    let weakness = Weakness::find(incident, &observations, pen)?;
    let text = report::write(incident, &observations, &intelligence, &weakness, pen, &mut draft)?;

    behaviour::key(incident, &observations, &mut draft);
    tradecraft::shelve(&observations, pen, &mut draft);
    let decoy_country = registry::shelve(&observations, &intelligence, pen, &mut draft);
    let decoys = attribution::shelve(incident, &observations, &intelligence, pen, &mut draft);
    weakness.key(&mut draft);
    response::shelve(incident, &observations, &weakness, pen, &mut draft);
    controls::key(incident, &observations, &mut draft);
    lead::plant(&observations, &intelligence.bulletin, &decoy_country, &decoys, pen, &mut draft);

    pen.turn_to("shelving");
    pen.structure.shuffle(&mut draft.library);
    let workflow = Workflow::built_in();
    draft.key.sort_by_cached_key(|task, _| workflow.task_ids().position(|id| id == task));
    Ok(HuntFile {
        library: draft.library,
        source: Some(Source::generated()),
        storyline: Some(incident.storyline.clone()),
        scoring: draft.scoring,
        ..HuntFile::new(recipe.hunt_id(), text, draft.key)
    })
}
