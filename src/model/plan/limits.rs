//! The limits of format 1, which a stored plan must keep too. They may be widened, and never narrowed.

use super::Mappings;
use super::attestation::Attestation;
use super::cadence::Cadence;
use super::file::PlanFile;
use super::file::{MOST_STEPS, SuiteEntry};
use super::frameworks::{LONGEST_NAME, LONGEST_PROSE, text_flaw};
use super::workload::{Workload, currency_flaw};
use crate::base::error::did_you_mean;
use crate::base::flaw::{Flaw, MOST_FLAWS};
use crate::model::figure::MOST_TRIALS;

const MOST_ATTESTATIONS: usize = 200;
const MOST_ATTESTED: usize = 3000;
const MOST_DAYS: u32 = 3650;

impl PlanFile {
    pub(super) fn past_limits(&self) -> Vec<Flaw> {
        let mut flaws: Vec<Flaw> = Flaw::unless_format_1(self.format).into_iter().collect();
        if !(1..=MOST_TRIALS).contains(&self.trials) {
            flaws.push(Flaw::new(&["trials"], "`trials` is out of range", format!("give 1 to {MOST_TRIALS}")));
        }
        if !(2..=MOST_STEPS).contains(&self.investigation.steps) {
            let remedy = format!("give 2 to {MOST_STEPS}");
            flaws.push(Flaw::new(&["investigation", "steps"], "`steps` is out of range", remedy));
        }
        let mut listed = std::collections::HashSet::new();
        if let Some(repeat) = self.strategies().iter().find(|strategy| !listed.insert(**strategy)) {
            flaws.push(Flaw::new(&["hunt", "strategies"], format!("`{repeat}` is listed twice"), "list it once"));
        }
        flaws.extend(self.cadence.and_then(Cadence::flaw));
        flaws.extend(self.currency.as_deref().and_then(currency_flaw));
        flaws.extend(self.workload.into_iter().flat_map(Workload::flaws));
        let past_limit = |(position, suite): (usize, &SuiteEntry)| {
            let (cause, remedy) = suite.generate.as_ref()?.fault()?;
            Some(Flaw::new(&["suites", &position.to_string()], cause, remedy))
        };
        flaws.extend(self.suites.iter().enumerate().filter_map(past_limit).take(MOST_FLAWS));
        flaws
    }

    pub(super) fn attestation_flaws(&self, mappings: &Mappings) -> Vec<Flaw> {
        let attested: usize = self.attestations.iter().map(|attestation| attestation.controls.len()).sum();
        if self.attestations.len() > MOST_ATTESTATIONS || attested > MOST_ATTESTED {
            let cause =
                format!("there are over {MOST_ATTESTATIONS} attestations, or {MOST_ATTESTED} statements in them");
            return vec![Flaw::new(&["attestations"], cause, "remove those that have expired")];
        }
        let each = self.attestations.iter().enumerate().flat_map(|(position, each)| each.flaws(position, mappings));
        let mut flaws: Vec<Flaw> = each.take(MOST_FLAWS).collect();
        let known: Vec<&str> =
            mappings.statements().flat_map(|control| control.parameters.keys()).map(String::as_str).collect();
        let parameter_flaw = |(id, value): (&String, &String)| {
            if known.contains(&id.as_str()) {
                return text_flaw(&["parameters", id], Some(value), LONGEST_NAME);
            }
            let remedy = did_you_mean(id, known.iter().copied())
                .unwrap_or_else(|| "the manual's page on controls lists the parameters".to_owned());
            Some(Flaw::new(&["parameters", id], format!("unknown parameter `{id}`"), remedy))
        };
        flaws.extend(self.parameters.iter().filter_map(parameter_flaw).take(MOST_FLAWS));
        flaws.extend(text_flaw(&["remediation", "owner"], self.remediation.owner.as_deref(), LONGEST_NAME));
        if self.remediation.days.is_some_and(|days| !(1..=MOST_DAYS).contains(&days)) {
            flaws.push(Flaw::new(&["remediation", "days"], "`days` is out of range", format!("give 1 to {MOST_DAYS}")));
        }
        flaws
    }
}

impl Attestation {
    fn flaws(&self, position: usize, mappings: &Mappings) -> Vec<Flaw> {
        let position = position.to_string();
        let at = |field: &'static str| ["attestations", position.as_str(), field];
        let mut flaws: Vec<Flaw> = [
            text_flaw(&at("by"), Some(&self.by), LONGEST_NAME),
            text_flaw(&at("statement"), self.statement.as_deref(), LONGEST_PROSE),
            text_flaw(&at("reference"), self.reference.as_deref(), LONGEST_NAME),
            (self.until < self.date)
                .then(|| Flaw::new(&at("until"), "the attestation ends before it is made", "correct one of the days")),
            self.controls.is_empty().then(|| {
                Flaw::new(&at("controls"), "the attestation names no statement", "list some, such as ir-4_obj.a-2")
            }),
        ]
        .into_iter()
        .flatten()
        .collect();
        let is_unknown = |name: &&String| !mappings.statements().any(|control| control.is_called(name));
        for name in self.controls.iter().filter(is_unknown).take(MOST_FLAWS) {
            let parts = mappings.statements().filter(|control| control.control_id().eq_ignore_ascii_case(name));
            let parts: Vec<&str> = parts.map(|control| control.id.as_str()).collect();
            let remedy = if parts.is_empty() {
                did_you_mean(name, mappings.statements().flat_map(|control| [control.id.as_str(), control.label()]))
                    .unwrap_or_else(|| "the manual's page on controls lists the statements".to_owned())
            } else {
                format!("name each of its statements that is attested: {}", parts.join(", "))
            };
            flaws.push(Flaw::new(&at("controls"), format!("unknown statement `{name}`"), remedy));
        }
        flaws
    }
}
