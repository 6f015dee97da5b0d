//! Turns one incident into a hunt case: a report, a library of look-alikes, and an exact key for every task.

mod attribution;
mod behaviour;
mod clock;
mod controls;
mod disputes;
mod draft;
pub(crate) mod example;
mod intelligence;
mod lead;
mod observation;
mod prose;
mod record;
mod registry;
mod report;
mod response;
mod second_actor;
#[cfg(test)]
mod tests;
mod tradecraft;
mod weakness;

use super::incident::truth::Incident;
use crate::base::error::Result;
use crate::model::case::hunt::HuntFile;
use crate::model::case::seed::CaseSeed;
use crate::model::case::{Level, Source};
use crate::protocol::workflow::Workflow;
use disputes::Disputes;
use draft::Draft;
use intelligence::Intelligence;
use prose::ProseWriter;
use weakness::Weakness;

/// The case for an incident, which must have been built from the same recipe. Its id is `hunt-` and the index, from 1.
pub(crate) fn case(incident: &Incident, case_seed: &CaseSeed<'_>) -> Result<HuntFile> {
    let writer = &mut ProseWriter::new(case_seed);
    let mut draft = Draft::default();

    let mut observations = observation::observe(incident, writer);
    second_actor::add(incident, &mut observations, writer);
    let level = match case_seed.hunt_level() {
        Level::Expert if observations.second().next().is_none() => Level::Hard,
        level @ (Level::Routine | Level::Hard | Level::Expert) => level,
    };
    let mut intelligence = Intelligence::gather(incident, &observations, writer);
    let disputes = Disputes::at(level, incident, &observations, &mut intelligence, writer);
    let weakness = Weakness::find(incident, &observations, writer)?;
    let text = report::write(incident, &observations, &intelligence, &disputes, &weakness, writer, &mut draft)?;

    behaviour::key(incident, &observations, &mut draft);
    tradecraft::shelve(&observations, writer, &mut draft);
    let decoy_country = registry::shelve(&observations, &intelligence, &disputes.addresses, writer, &mut draft);
    let decoys = attribution::shelve(incident, &observations, &intelligence, writer, &mut draft);
    weakness.key(&mut draft);
    response::shelve(incident, &observations, &weakness, writer, &mut draft);
    controls::key(incident, &observations, disputes.ordinary, &mut draft);
    lead::plant(&observations, &intelligence.bulletin, &decoy_country, &decoys, writer, &mut draft);
    draft.scoring.overruled = disputes.overruled;

    writer.start_part("shelving");
    writer.structure.shuffle(&mut draft.library);
    let workflow = Workflow::built_in();
    draft.key.sort_by_cached_key(|task, _| workflow.task_ids().position(|id| id == task));
    Ok(HuntFile {
        library: draft.library,
        source: Some(Source::generated(crate::simulate::VERSION)),
        storyline: Some(incident.storyline.clone()),
        level: Some(level),
        scoring: draft.scoring,
        ..HuntFile::new(case_seed.hunt_id(), text, draft.key)
    })
}
