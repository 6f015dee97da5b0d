//! Carries an actor from one step to the next, and back to where a chain branches.

use super::{Actor, Simulator};
use crate::simulate::incident::library::action::{Action, Carrier};
use crate::simulate::incident::library::script::Script;
use crate::simulate::incident::world::SECOND;

/// An actor as a step left them.
pub(crate) struct Bookmark<'a> {
    actor: Actor<'a>,
    now: i64,
}

#[derive(Clone, Copy)]
pub(crate) struct Handover<'s> {
    pub(crate) next: &'s Script,
    /// Whether `next` raises the alert.
    pub(crate) alerts: bool,
    /// Whether a session takes a new address, and a key a new role, so that each link is new.
    pub(crate) renews_sessions: bool,
}

impl<'a> Simulator<'a> {
    pub(crate) fn bookmark(&self) -> Bookmark<'a> {
        Bookmark { actor: self.actor.clone(), now: self.now }
    }

    pub(crate) fn resume(&mut self, Bookmark { actor, now }: Bookmark<'a>) {
        (self.actor, self.now) = (actor, now);
    }

    /// The first actor again, with no session or shell, who knows the names that were set so far.
    pub(crate) fn start_afresh(&mut self) {
        let values = std::mem::take(&mut self.actor.values);
        self.open(self.actor.opening);
        self.actor.values = values;
    }

    /// Hands on to one of several steps that go on from this one, and stays where this one ended.
    pub(crate) fn branch(&mut self, handover: Handover<'_>) -> Bookmark<'a> {
        let (ended, fresh) = (self.actor.clone(), self.output.fresh.clone());
        self.hand_on(handover);
        self.output.fresh = fresh;
        Bookmark { actor: std::mem::replace(&mut self.actor, ended), now: self.now }
    }

    /// Ends a step with a new shell, address or key for the next to use, unless the two share something new already.
    /// Before an alert the shell is always new and plain, so that the alert's own events do not show where it came from.
    pub(crate) fn hand_on(&mut self, Handover { next, alerts, renews_sessions }: Handover<'_>) {
        let Some(carrier) = next.actions.first().and_then(Action::carrier) else { return };
        let shared =
            self.output.fresh.contains(&carrier) || next.takes.iter().any(|name| self.output.defined.contains(name));
        if shared && !(alerts && carrier == Carrier::Shell) || carrier != Carrier::Shell && !renews_sessions {
            return;
        }
        self.now += self.surface.between(2 * SECOND, 20 * SECOND);
        match carrier {
            Carrier::Shell => self.open_shell(alerts),
            Carrier::Session => self.roam(),
            Carrier::Key => self.change_role(),
        }
    }
}
