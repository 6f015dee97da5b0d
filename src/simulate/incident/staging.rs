//! What stages a generated investigation: who was merely touched, who stood by, and the alerts of a flood.

use super::chain::{Alert, Chain};
use super::row::mentions;
use super::truth::Host;
use super::truth::HostRole;
use super::world::World;
use crate::base::rng::SeededRng;
use crate::model::case::investigation::{Key, TrueVerdict};
use crate::model::case::staging::{PhaseEnd, Staging};

const FLOOD: (i64, i64) = (50, 200);

/// The alerts of the case's look-alikes, and a sample of the company's. Fewer would be no flood.
pub(super) fn flood(own: Vec<Alert>, of_company: &[Alert], rng: &mut SeededRng) -> Vec<Alert> {
    let size = rng.between(FLOOD.0, FLOOD.1) as usize;
    let sample = rng.sample(of_company, size.saturating_sub(own.len()));
    let alerts: Vec<Alert> = own.into_iter().chain(sample.into_iter().cloned()).collect();
    if alerts.len() < FLOOD.0 as usize { Vec::new() } else { alerts }
}

pub(super) struct StagingInput<'a> {
    pub(super) world: &'a World,
    pub(super) chain: &'a Chain<'a>,
    pub(super) others: &'a [Chain<'a>],
    pub(super) key: &'a Key,
}

impl StagingInput<'_> {
    pub(super) fn stage(&self, mut phases: Vec<PhaseEnd>, false_alerts: Vec<Alert>, rng: &mut SeededRng) -> Staging {
        let organisation = &self.world.organisation;
        let shows = |chain: &Chain<'_>, name: &str| {
            chain.steps.iter().any(|step| step.shows(name)) || chain.context.iter().any(|it| mentions(&it.line, name))
        };
        let shows_host = |chain: &Chain<'_>, name: &str, address: &str| {
            shows(chain, name) || shows(chain, &name.to_uppercase()) || shows(chain, address)
        };
        let is_affected = |name: &String| self.key.affected.iter().flatten().any(|affected| affected == name);
        // A domain controller logs everybody's tickets, which does not make it part of an attack.
        let hosts = organisation.hosts.iter().filter(|host| shows_host(self.chain, &host.name, &host.address));
        let hosts: Vec<_> =
            hosts.filter(|host| host.role != HostRole::DomainController || is_affected(&host.name)).collect();
        let accounts = organisation.accounts.iter().map(|account| &account.name).filter(|name| shows(self.chain, name));
        let touched = hosts.iter().map(|host| &host.name).chain(accounts);
        let related = touched.chain(&self.chain.related).filter(|name| !is_affected(name));
        let everything: Vec<&Chain<'_>> = self.others.iter().chain([self.chain]).collect();
        let mut bystanders: Vec<&Host> = Vec::new();
        for role in [HostRole::Workstation, HostRole::AppServer] {
            // An attack reaches more servers than harmless work does, so a briefing that had no frozen host would hint at it.
            let choices = [(role, &everything[..]), (role, &[self.chain]), (HostRole::Workstation, &everything)];
            let chosen = choices.into_iter().find_map(|(role, apart_from)| {
                let is_apart = |host: &&Host| {
                    let is_taken = bystanders.iter().any(|taken| taken.name == host.name);
                    !is_taken && !apart_from.iter().any(|chain| shows_host(chain, &host.name, &host.address))
                };
                rng.sample(organisation.hosts.iter().filter(|host| host.role == role).filter(is_apart), 1).pop()
            });
            bystanders.extend(chosen);
        }
        let names = |host: &Host| vec![host.name.clone(), host.address.clone()];
        let is_attack = self.key.verdict == TrueVerdict::Malicious;
        Staging {
            later_phases: phases.split_off(1),
            first_phase: phases.pop(),
            holes: self.chain.hole.iter().cloned().collect(),
            aliases: hosts.iter().chain(&bystanders).copied().map(names).collect(),
            inventory: organisation.hosts.iter().map(names).collect(),
            related: related.filter(|_| is_attack).cloned().collect(),
            bystanders: bystanders.iter().map(|host| host.name.clone()).collect(),
            // Harmless cases have them too, since an excerpt holds their rows.
            false_alerts,
            recording: None,
        }
    }
}
