//! Turns one incident into a hunt case: a report, a library of look-alikes, and an exact key for every task.

mod attribution;
mod behaviour;
mod clock;
mod controls;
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
#[cfg(test)]
mod tests;
mod tradecraft;
mod weakness;

use super::incident::truth::Incident;
use crate::base::error::Result;
use crate::model::case::Source;
use crate::model::case::hunt::HuntFile;
use crate::model::case::seed::CaseSeed;
use crate::protocol::workflow::Workflow;
use draft::Draft;
use intelligence::Intelligence;
use prose::ProseWriter;
use weakness::Weakness;

/// The case for an incident, which must have been built from the same recipe. Its id is `hunt-` and the index, from 1.
pub(crate) fn case(incident: &Incident, case_seed: &CaseSeed<'_>) -> Result<HuntFile> {
    let writer = &mut ProseWriter::new(case_seed);
    let mut draft = Draft::default();

    let observations = observation::observe(incident, writer);
    let intelligence = Intelligence::gather(incident, &observations, writer);
    let weakness = Weakness::find(incident, &observations, writer)?;
    let text = report::write(incident, &observations, &intelligence, &weakness, writer, &mut draft)?;

    behaviour::key(incident, &observations, &mut draft);
    tradecraft::shelve(&observations, writer, &mut draft);
    let decoy_country = registry::shelve(&observations, &intelligence, writer, &mut draft);
    let decoys = attribution::shelve(incident, &observations, &intelligence, writer, &mut draft);
    weakness.key(&mut draft);
    response::shelve(incident, &observations, &weakness, writer, &mut draft);
    controls::key(incident, &observations, &mut draft);
    lead::plant(&observations, &intelligence.bulletin, &decoy_country, &decoys, writer, &mut draft);

    writer.start_part("shelving");
    writer.structure.shuffle(&mut draft.library);
    let workflow = Workflow::built_in();
    draft.key.sort_by_cached_key(|task, _| workflow.task_ids().position(|id| id == task));
    Ok(HuntFile {
        library: draft.library,
        source: Some(Source::generated(crate::simulate::VERSION)),
        storyline: Some(incident.storyline.clone()),
        scoring: draft.scoring,
        ..HuntFile::new(case_seed.hunt_id(), text, draft.key)
    })
}
