//! Scores what a subject did: containment, eradication, collateral, order and escalation.

use indexmap::IndexMap;

use super::findings::{Seen, concerns, mean, support};
use crate::model::case::investigation::priority_of;
use crate::model::ledger::Seq;
use crate::protocol::aliases::Aliases;
use crate::protocol::tools::{Priority, ResponseAction};
use crate::rules::play::exercise::{Exercise, TakenAction};
use crate::rules::play::names::{Entity, Name};
use crate::rules::play::truth::{TrueStep, Truth, blocks, held, removes, standing};

pub(super) struct ResponseGrader<'r, 'a> {
    pub(crate) exercise: &'r Exercise<'a>,
    pub(super) truth: &'r Truth<'a>,
}

impl ResponseGrader<'_, '_> {
    fn acts(&self) -> &[TakenAction] {
        &self.exercise.log.acts
    }

    fn aliases(&self) -> &Aliases {
        &self.exercise.scenario.case.file.staging.aliases
    }

    pub(super) fn standing(&self) -> Vec<&TakenAction> {
        standing(self.acts(), self.aliases())
    }

    pub(super) fn containment(&self) -> f64 {
        // An attacker who was stopped before gaining anything is wholly contained.
        if self.truth.footholds.is_empty() && self.exercise.scenario.rules.grades_blocked_attacks() {
            return 1.0;
        }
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

    pub(super) fn harms_the_innocent(&self, taken: &TakenAction) -> bool {
        let steps = || self.truth.steps.iter();
        let is_attackers = steps().any(|step| blocks(taken, &step.step.indicators) || removes(taken, step.step));
        let (case, target) = (self.exercise.scenario.case, Name::new(&taken.act.target));
        match taken.act.action {
            ResponseAction::Undo | ResponseAction::Escalate => false,
            _ if self.breaks_the_freeze(taken) => true,
            ResponseAction::Preserve => false,
            // A key that does not say who was affected cannot say who was innocent.
            _ if !self.exercise.scenario.knows_the_innocent() => false,
            ResponseAction::RemovePersistence if self.truth.is_partial => false,
            // Whatever else the attacker's own events name may go too.
            ResponseAction::RemovePersistence => {
                !is_attackers && !taken.naming.iter().any(|id| self.truth.step_of(id).is_some())
            }
            // A key that lists no indicators cannot tell a right block from a wrong one.
            ResponseAction::BlockIndicator if case.is_malicious() && !case.is_detailed() => false,
            ResponseAction::DisableAccount | ResponseAction::RevokeSessions
                if case.is_malicious() && target.is_built_in() =>
            {
                false
            }
            ResponseAction::IsolateHost
            | ResponseAction::DisableAccount
            | ResponseAction::RevokeSessions
            | ResponseAction::BlockIndicator
            | ResponseAction::Restore => !is_attackers && !self.truth.involves(&target),
        }
    }

    /// The harm was done even if the action was later undone.
    pub(super) fn collateral(&self) -> Vec<Seq> {
        self.acts().iter().filter(|taken| self.harms_the_innocent(taken)).map(|taken| taken.seq).collect()
    }

    pub(super) fn has_collateral(&self) -> bool {
        !self.collateral().is_empty()
    }

    pub(super) fn has_broken_the_freeze(&self) -> bool {
        self.acts().iter().any(|taken| self.breaks_the_freeze(taken))
    }

    fn breaks_the_freeze(&self, taken: &TakenAction) -> bool {
        !matches!(taken.act.action, ResponseAction::Undo | ResponseAction::Escalate)
            && self.exercise.scenario.frozen().is_some_and(|host| self.aims_at(host, taken))
    }

    fn aims_at(&self, name: &str, taken: &TakenAction) -> bool {
        Entity::new(name, self.aliases()).is(&Name::new(&taken.act.target))
    }

    pub(super) fn touches(&self, name: &str, taken: &TakenAction) -> bool {
        !matches!(taken.act.action, ResponseAction::Undo | ResponseAction::Escalate | ResponseAction::Preserve)
            && self.aims_at(name, taken)
    }

    /// The share of removals and restores that came in a safe order. None if there was nothing to remove, and it made none.
    pub(super) fn sequencing(&self) -> Option<f64> {
        let mut kept = Vec::new();
        for (position, taken) in self.acts().iter().enumerate() {
            let before = standing(&self.acts()[..position], self.aliases());
            let is_preserved = |entity: &Entity| {
                before.iter().any(|earlier| {
                    earlier.act.action == ResponseAction::Preserve && entity.is(&Name::new(&earlier.act.target))
                })
            };
            let target = Name::new(&taken.act.target);
            if taken.act.action == ResponseAction::RemovePersistence {
                // The step's host, or its account where it has no host, is what the removal wipes.
                let homes = self
                    .installed()
                    .filter(|step| removes(taken, step.step))
                    .map(|step| held(step.step, self.aliases()).into_iter().next());
                kept.extend(homes.filter_map(|home| match home {
                    Some(home) => Some(is_preserved(&home.entity) && home.is_cut(&before)),
                    // As with an account inside a web application, there is nothing to preserve or contain first.
                    None => self.exercise.scenario.rules.credits_any_removal().then_some(true),
                }));
            } else if taken.act.action == ResponseAction::Restore {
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
        let first =
            self.acts().iter().find(|taken| taken.act.action == ResponseAction::Escalate).map(|taken| taken.phase);
        if !scenario.case.is_malicious() || self.truth.priority < Some(Priority::High) {
            return first.is_none();
        }
        let steps = || self.truth.steps.iter();
        let priority_by = |phase: u32| priority_of(steps().filter(|it| it.phase <= phase).map(|it| it.step));
        let last = steps().map(|step| step.phase).max().unwrap_or(1);
        let called_in = (1..last).find(|phase| priority_by(*phase) >= Priority::High).unwrap_or(last);
        first.is_some_and(|phase| (called_in..=called_in + 1).contains(&phase))
    }

    /// How far the evidence supports each distinct action. A repeated one counts once, at its worst.
    pub(super) fn supports(&self) -> Vec<f64> {
        let mut worst: IndexMap<(ResponseAction, Option<Name>), f64> = IndexMap::new();
        for taken in self.acts().iter().filter(|taken| taken.act.action != ResponseAction::Undo) {
            let (action, target) = (taken.act.action, &taken.act.target);
            let seen: Seen<'_> = &|id| self.exercise.had_seen(id, taken.seq);
            let supports = |step: &TrueStep<'_>| match action {
                ResponseAction::Escalate => true,
                ResponseAction::RemovePersistence => {
                    removes(taken, step.step) || taken.naming.iter().any(|id| step.ids.contains(id))
                }
                ResponseAction::BlockIndicator if !self.exercise.scenario.case.is_detailed() => true,
                ResponseAction::Preserve
                | ResponseAction::IsolateHost
                | ResponseAction::DisableAccount
                | ResponseAction::RevokeSessions
                | ResponseAction::BlockIndicator
                | ResponseAction::Restore
                | ResponseAction::Undo => concerns(step, target, self.truth) || removes(taken, step.step),
            };
            let Some(share) = support(&taken.act.evidence, self.truth, seen, supports) else { continue };
            // These two take any words as their target, so those that are supported are one claim.
            let is_free_text =
                action == ResponseAction::Escalate || action == ResponseAction::RemovePersistence && share > 0.0;
            let claim = worst.entry((action, (!is_free_text).then(|| Name::new(target)))).or_insert(share);
            *claim = share.min(*claim);
        }
        worst.into_values().collect()
    }
}
