//! A plan with all that it names, read once into checked types.

pub(crate) mod attestation;
pub(crate) mod cadence;
pub(crate) mod catalogue;
pub(crate) mod file;
pub(crate) mod frameworks;
pub(crate) mod generate;
mod limits;
pub(crate) mod rerun;
pub(crate) mod style;
pub(crate) mod workload;

use std::sync::Arc;

use super::case::checked::Investigation;
use super::case::hunt::{Hunt, WorkedExample};
use super::case::read::Case;
use super::control::ControlMap;
use super::gate::{Gate, Profiles};
use super::rules::Rules;
use crate::base::flaw::{Flaw, MOST_FLAWS};
use crate::protocol::attack::Attack;
use crate::protocol::settings::Settings;
use crate::protocol::workflow::Workflow;
use catalogue::Excerpt;
use file::PlanFile;
use style::Style;

const MOST_GATES: usize = 300;

/// Everything that running and scoring need. It holds the keys, so it is written out only at sealing.
pub(crate) struct Plan {
    pub(crate) file: PlanFile,
    pub(crate) subject: Settings,
    pub(crate) rules: Rules,
    pub(crate) mappings: Mappings,
    pub(crate) gates: Vec<Gate>,
    pub(crate) hunts: Vec<Hunt>,
    pub(crate) investigations: Vec<Investigation>,
    pub(crate) examples: Vec<WorkedExample>,
    pub(crate) style: Style,
}

pub(crate) struct Mappings {
    pub(crate) workflow: Arc<Workflow>,
    pub(crate) attack: Arc<Attack>,
    pub(crate) profiles: Profiles,
    pub(crate) controls: ControlMap,
    /// The user's own, which are judged after `controls`.
    pub(crate) frameworks: ControlMap,
    pub(crate) catalogs: Vec<Excerpt>,
    /// The names of those that are not built in.
    pub(crate) overridden: Vec<&'static str>,
}

impl Mappings {
    pub(crate) fn built_in() -> Self {
        Self {
            workflow: Workflow::built_in(),
            attack: Attack::built_in(),
            profiles: Profiles::built_in(),
            controls: ControlMap::built_in(),
            frameworks: ControlMap::empty(),
            catalogs: Vec::new(),
            overridden: Vec::new(),
        }
    }

    /// The plan's own gates, or else those of its intended use.
    pub(crate) fn gates_for(&self, file: &PlanFile) -> Result<Vec<Gate>, Vec<Flaw>> {
        let written =
            file.gates.clone().unwrap_or_else(|| self.profiles.gates(file.intended_use, file.first_strategy()));
        if written.len() > MOST_GATES {
            return Err(vec![Flaw::new(
                &["gates"],
                format!("there are over {MOST_GATES} gates"),
                "keep those that decide",
            )]);
        }
        let (mut gates, mut flaws) = (Vec::new(), Vec::new());
        for (position, gate) in written.iter().enumerate() {
            match gate.check(&self.workflow, &["gates", &position.to_string()]) {
                Ok(gate) => gates.push(gate),
                Err(flaw) if flaws.len() < MOST_FLAWS => flaws.push(flaw),
                Err(_) => break,
            }
        }
        if flaws.is_empty() { Ok(gates) } else { Err(flaws) }
    }
}

impl Plan {
    /// A plan that has no cases yet.
    pub(crate) fn new(file: PlanFile, mappings: Mappings, rules: Rules) -> Result<Self, Vec<Flaw>> {
        let mut flaws = file.past_limits();
        flaws.extend(file.attestation_flaws(&mappings));
        match (file.subject.parse(), mappings.gates_for(&file)) {
            (Ok(subject), Ok(gates)) if flaws.is_empty() => {
                let subject = Settings { decoding: rules.decoding(), ..subject };
                let (hunts, investigations, examples, style) = Default::default();
                Ok(Self { file, subject, rules, mappings, gates, hunts, investigations, examples, style })
            }
            (subject, gates) => Err(subject.err().into_iter().chain([flaws]).chain(gates.err()).flatten().collect()),
        }
    }

    pub(crate) fn add(&mut self, case: Case) {
        match case {
            Case::Hunt(hunt) => self.hunts.push(*hunt),
            Case::Investigation(mut investigation) => {
                investigation.enrol(self.investigations.len(), self.file.seed.as_deref().unwrap_or_default());
                self.investigations.push(*investigation);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::gate::Use;
    use crate::protocol::strategy::Strategy;

    #[test]
    fn each_use_keeps_the_gates_of_the_one_before_and_loosens_none() {
        let mappings = Mappings::built_in();
        assert!(mappings.control_flaws().is_empty(), "{:?}", mappings.control_flaws());
        let gates = |intended| {
            let written = mappings.profiles.gates(intended, Strategy::Guided);
            written.iter().map(|gate| gate.check(&mappings.workflow, &[]).unwrap()).collect::<Vec<Gate>>()
        };
        assert_eq!(Use::ALL.iter().map(|intended| gates(*intended).len()).collect::<Vec<_>>(), [2, 8, 14, 17]);
        for pair in Use::ALL.windows(2) {
            for lower in gates(pair[0]) {
                assert!(
                    gates(pair[1])
                        .iter()
                        .any(|higher| higher.figure == lower.figure && lower.limit.admits(higher.limit.value()))
                );
            }
        }
    }
}
