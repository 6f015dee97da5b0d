//! What a pair or a neighbour sets before its steps: its cast, its values and its times.

use indexmap::IndexMap;

use super::values::Value;
use super::{FirstActor, Simulator};
use crate::model::case::staging::Hole;
use crate::simulate::incident::library::pair::{Episode, HoleFile};
use crate::simulate::incident::library::script::Role;
use crate::simulate::incident::library::template::Template;
use crate::simulate::incident::row::instant;
use crate::simulate::incident::timing::Timing;
use crate::simulate::incident::{Fault, Played};

impl<'a> Simulator<'a> {
    /// Gives the values among them that an analyst could pivot on.
    pub(in crate::simulate::incident) fn set_scene(
        &mut self,
        episode: &'a Episode,
        timing: &Timing,
    ) -> Played<Vec<String>> {
        let (began, ended) = (timing.steps[0], timing.steps[timing.steps.len() - 1]);
        let times = [("began", began), ("woke", timing.woke), ("alerted", timing.alerted), ("ended", ended)];
        self.actor.values.extend(times.map(|(name, time)| (name, Value::Time(time))));
        self.now = began;
        let mut tokens = Vec::new();
        for (name, role) in &episode.cast {
            // The pair may rate an outside site itself, so it takes one that the company's feed does not.
            let world = self.world;
            let is_rated =
                |value: &Value<'_>| matches!((value, role), (Value::Site(site), Role::Outside) if world.is_rated(site));
            let mut drawn = std::iter::repeat_with(|| self.cast(*role)).take(world.spare.len());
            let value = drawn.find(|value| !is_rated(value)).unwrap_or_else(|| self.cast(*role));
            if let Value::Site(site) = value {
                tokens.extend([site.domain.clone(), site.address.clone()]);
            }
            self.actor.values.insert(name, value);
        }
        for (name, template) in &episode.values {
            let value = self.value_of(template)?;
            if let (Value::Text(text), Some(_)) = (&value, template.names().next()) {
                tokens.push(text.clone());
            }
            self.actor.values.insert(name, value);
        }
        self.now = 0;
        if self.reserved.is_empty() {
            self.reserved = self.taken.clone().unwrap_or_default();
        }
        Ok(tokens)
    }

    /// The hosts and accounts of the first episode's cast, which no later chain takes while there are others.
    pub(in crate::simulate::incident) fn reserve_cast(&mut self) -> Vec<&'a str> {
        if self.reserved.is_empty() {
            self.reserved = vec![self.actor.opening.account, &self.actor.opening.host.name];
        }
        self.reserved.clone()
    }

    pub(in crate::simulate::incident) fn swap(&mut self, names: &'a IndexMap<String, String>) {
        for (one, other) in names {
            let values = &mut self.actor.values;
            if let (Some(first), Some(second)) = (values.remove(one.as_str()), values.remove(other.as_str())) {
                values.extend([(one.as_str(), second), (other.as_str(), first)]);
            }
        }
    }

    /// Notes where and as whom the alert's step ended. For a built-in account, that is the first actor's.
    pub(in crate::simulate::incident) fn note_alerted(&mut self) -> FirstActor<'a> {
        let (world, actor) = (self.world, &mut self.actor);
        let known =
            world.account_number(&actor.account).map(|number| world.organisation.accounts[number].name.as_str());
        actor.values.entry("alert_host").or_insert(Value::Host(actor.host));
        actor.values.entry("alert_user").or_insert_with(|| Value::Account(actor.account.clone()));
        FirstActor::new(actor.host, known.unwrap_or(actor.opening.account))
    }

    pub(in crate::simulate::incident) fn hole(&mut self, hole: &HoleFile) -> Played<Hole> {
        let name = self.fill(&hole.of)?;
        let mut time = |template: &Template| match self.value_of(template)? {
            Value::Time(time) => Ok(instant(time)),
            Value::Text(_) | Value::Host(_) | Value::Account(_) | Value::Site(_) => {
                Err(Fault::new("a hole's `from` or `to` is not a time", "write it as in `<began.minus30m>`"))
            }
        };
        Ok(Hole { table: hole.table.word().to_owned(), name, from: time(&hole.from)?, to: time(&hole.to)? })
    }
}
