//! The false lead that `misled` plants: a finding that a hasty reader might make, and that the report contradicts.

use serde_json::{Value, json};

use super::attribution::Decoys;
use super::behaviour::executions;
use super::draft::{Draft, distinct};
use super::intelligence::Bulletin;
use super::observation::Observations;
use super::prose::ProseWriter;
use crate::base::text::squash;
use crate::model::case::hunt::FalseLead;

pub(super) fn plant(
    observations: &Observations<'_>,
    bulletin: &Bulletin,
    bulletin_country: &str,
    decoys: &Decoys,
    writer: &mut ProseWriter<'_>,
    draft: &mut Draft,
) {
    writer.start_part("lead");
    let lead = |task: &str, finding: Value, own: &[&str], following: &[String]| FalseLead {
        task: task.to_owned(),
        finding,
        traces: own.iter().map(ToString::to_string).chain(following.iter().cloned()).collect(),
    };
    let Bulletin { family, address, domain, sector, country, .. } = bulletin;
    let victims = json!({"sectors": [sector], "places": [country]});
    let mut leads = vec![
        lead("infrastructure", json!([address, domain]), &[address, domain, bulletin_country], &decoys.by_server),
        lead("malware", json!([family]), &[family], &decoys.by_family),
        lead("victims", victims, &[], &decoys.by_sector),
    ];
    let keyed = draft.key.get("execution").and_then(Value::as_array);
    leads.extend(observations.harmless().find_map(|seen| {
        let started = executions(&seen.step.facts);
        let is_wrong =
            !started.is_empty() && started.iter().all(|fact| keyed.is_none_or(|keyed| !keyed.contains(fact)));
        is_wrong.then(|| lead("execution", started.into(), &[&seen.reference], &seen.step.facts.commands))
    }));

    let all_keys = squash(&json!(draft.key).to_string());
    let mut chosen = writer.structure.pick(&leads).clone();
    chosen.traces = distinct(chosen.traces.into_iter().filter(|trace| !all_keys.contains(&squash(trace))));
    draft.scoring.false_lead = Some(chosen);
}
