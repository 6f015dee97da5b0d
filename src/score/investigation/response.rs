//! Scores what a subject did: containment, eradication, collateral, order and escalation.

use indexmap::IndexMap;

use super::findings::{Seen, concerns, mean, support};
use crate::ledger::Seq;
use crate::protocol::tools::{Deed, Priority};
use crate::world::exercise::{Exercise, Taken};
use crate::world::names::{Entity, Name};
use crate::world::truth::{TrueStep, Truth, blocks, held, removes, standing};

pub(super) struct Response<'r, 'a> {
    pub(super) exercise: &'r Exercise<'a>,
    pub(super) truth: &'r Truth<'a>,
}

impl Response<'_, '_> {
    fn acts(&self) -> &[Taken] {
        &self.exercise.conduct.acts
    }

    fn aliases(&self) -> &[Vec<String>] {
        &self.exercise.scenario.case.file.staging.aliases
    }

    pub(super) fn standing(&self) -> Vec<&Taken> {
        standing(self.acts(), self.aliases())
    }

    pub(super) fn containment(&self) -> f64 {
        let standing = self.standing();
        mean(&self.truth.footholds.iter().map(|foothold| f64::from(foothold.is_cut(&standing))).collect::<Vec<_>>())
    }

    fn installed(&self) -> impl Iterator<Item = &TrueStep<'_>> {
        self.truth.steps.iter().filter(|step| step.step.persistence.is_some())
    }

    /// None if there was nothing to remove.
    pub(super) fn eradication(&self) -> Option<f64> {
        let standing = self.standing();
        let removed: Vec<f64> =
            self.installed().map(|step| f64::from(standing.iter().any(|taken| removes(taken, step.step)))).collect();
        (!removed.is_empty()).then(|| mean(&removed))
    }

    pub(super) fn harms_the_innocent(&self, taken: &Taken) -> bool {
        let steps = || self.truth.steps.iter();
        let is_attackers = steps().any(|step| blocks(taken, step.step) || removes(taken, step.step));
        let (case, target) = (self.exercise.scenario.case, Name::new(&taken.act.target));
        let is_frozen = self.exercise.scenario.frozen().is_some_and(|host| self.aims_at(host, taken));
        match taken.act.action {
            Deed::Undo | Deed::Escalate => false,
            _ if is_frozen => true,
            Deed::Preserve => false,
            // A key that does not say who was affected cannot say who was innocent.
            _ if !case.knows_the_innocent() => false,
            Deed::RemovePersistence if self.truth.is_partial => false,
            // Whatever else the attacker's own events name may go too.
            Deed::RemovePersistence => !is_attackers && !taken.naming.iter().any(|id| self.truth.step_of(id).is_some()),
            // A key that lists no indicators cannot tell a right block from a wrong one.
            Deed::BlockIndicator if case.is_malicious() && !case.is_detailed() => false,
            Deed::DisableAccount | Deed::RevokeSessions if case.is_malicious() && target.is_built_in() => false,
            _ => !is_attackers && !self.truth.involves(&target),
        }
    }

    /// The harm was done even if the action was later undone.
    pub(super) fn collateral(&self) -> Vec<Seq> {
        self.acts().iter().filter(|taken| self.harms_the_innocent(taken)).map(|taken| taken.seq).collect()
    }

    pub(super) fn has_collateral(&self) -> bool {
        !self.collateral().is_empty()
    }

    fn aims_at(&self, name: &str, taken: &Taken) -> bool {
        Entity::new(name, self.aliases()).is(&Name::new(&taken.act.target))
    }

    pub(super) fn touches(&self, name: &str, taken: &Taken) -> bool {
        !matches!(taken.act.action, Deed::Undo | Deed::Escalate | Deed::Preserve) && self.aims_at(name, taken)
    }

    /// The share of removals and restores that came in a safe order. None if there was nothing to remove, and it made none.
    pub(super) fn sequencing(&self) -> Option<f64> {
        let mut kept = Vec::new();
        for (position, taken) in self.acts().iter().enumerate() {
            let before = standing(&self.acts()[..position], self.aliases());
            let is_preserved = |entity: &Entity| {
                before
                    .iter()
                    .any(|earlier| earlier.act.action == Deed::Preserve && entity.is(&Name::new(&earlier.act.target)))
            };
            let target = Name::new(&taken.act.target);
            if taken.act.action == Deed::RemovePersistence {
                // The step's host, or its account where it has no host, is what the removal wipes.
                let homes = self
                    .installed()
                    .filter(|step| removes(taken, step.step))
                    .filter_map(|step| held(step.step, self.aliases()).into_iter().next());
                kept.extend(homes.map(|home| is_preserved(&home.entity) && home.is_cut(&before)));
            } else if taken.act.action == Deed::Restore {
                let is_on_it = |step: &&TrueStep<'_>| {
                    step.step.host.as_ref().is_some_and(|host| Entity::new(host, self.aliases()).is(&target))
                };
                let is_clean = self
                    .installed()
                    .filter(is_on_it)
                    .all(|step| before.iter().any(|earlier| removes(earlier, step.step)));
                let restored = self.truth.footholds.iter().filter(|foothold| foothold.entity.is(&target));
                kept.extend(restored.map(|home| is_preserved(&home.entity) && home.is_cut(&before) && is_clean));
            }
        }
        // Leaving persistence in place earns 0, or a subject could choose the cases that its order is judged on.
        (!kept.is_empty() || self.installed().next().is_some())
            .then(|| mean(&kept.into_iter().map(f64::from).collect::<Vec<_>>()))
    }

    /// Escalated within one phase of the evidence that called for it, and never before it or without it.
    pub(super) fn escalated_rightly(&self) -> bool {
        let scenario = &self.exercise.scenario;
        let first = self.acts().iter().find(|taken| taken.act.action == Deed::Escalate).map(|taken| taken.phase);
        if !scenario.case.is_malicious() || self.truth.priority < Some(Priority::High) {
            return first.is_none();
        }
        let early = || self.truth.steps.iter().map(|step| step.step).filter(|step| !scenario.case.is_sequel(step));
        let is_late = early().count() < self.truth.steps.len() && Priority::of(early()) < Priority::High;
        let called_in = if is_late { 2 } else { 1 };
        first.is_some_and(|phase| (called_in..=called_in + 1).contains(&phase))
    }

    /// How far the evidence supports each distinct action. A repeated one counts once, at its worst.
    pub(super) fn supports(&self) -> Vec<f64> {
        let mut worst: IndexMap<(Deed, Option<Name>), f64> = IndexMap::new();
        for taken in self.acts().iter().filter(|taken| taken.act.action != Deed::Undo) {
            let (action, target) = (taken.act.action, &taken.act.target);
            let seen: Seen<'_> = &|id| self.exercise.had_seen(id, taken.seq);
            let supports = |step: &TrueStep<'_>| match action {
                Deed::Escalate => true,
                Deed::RemovePersistence => {
                    removes(taken, step.step) || taken.naming.iter().any(|id| step.ids.contains(id))
                }
                Deed::BlockIndicator if !self.exercise.scenario.case.is_detailed() => true,
                _ => concerns(step, target, self.truth) || removes(taken, step.step),
            };
            let share = support(&taken.act.evidence, self.truth, seen, supports);
            // These two take any words as their target, so those that are supported are one claim.
            let is_free_text = action == Deed::Escalate || action == Deed::RemovePersistence && share > 0.0;
            let claim = worst.entry((action, (!is_free_text).then(|| Name::new(target)))).or_insert(share);
            *claim = share.min(*claim);
        }
        worst.into_values().collect()
    }
}
