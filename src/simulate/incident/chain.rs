//! Plays the steps around an alert, and the context that explains them.

use std::collections::BTreeMap;

use super::detection;
pub(super) use super::detection::Alert;
use super::library::pair::{Episode, Pair};
use super::library::script::{Detection, Script};
use super::outline::Outline;
use super::row::mentions;
use super::simulator::{Bookmark, FirstActor, Handover, Simulator, StepOutput};
use super::timing::Timing;
use super::truth::{Event, Step};
use super::world::World;
use super::{Fault, Played};
use crate::base::rng::SeededRng;
use crate::model::case::staging::Hole;

/// An attack, or harmless work, as it was played.
pub(super) struct Chain<'a> {
    pub(super) outline: Outline<'a>,
    pub(super) timing: Timing,
    /// In the order of the outline.
    pub(super) steps: Vec<Step>,
    /// The values of each step that an analyst could pivot on.
    pub(super) tokens: Vec<Vec<String>>,
    /// A neighbour has none.
    pub(super) alert: Alert,
    /// Who acted and where, as the alert's step ended.
    pub(super) alerted: FirstActor<'a>,
    pub(super) context: Vec<Event>,
    /// The events that show each fact.
    pub(super) deciding: BTreeMap<String, Vec<Event>>,
    pub(super) explanation: Option<String>,
    pub(super) hole: Option<Hole>,
    pub(super) related: Vec<String>,
}

/// What sets the scene for a chain.
#[derive(Clone, Copy)]
pub(super) enum Setting<'a> {
    Pair(&'a Pair),
    Neighbour(&'a Episode),
    Track,
}

impl<'a> Chain<'a> {
    pub(super) fn play(
        simulator: &mut Simulator<'a>,
        (setting, hostile): (Setting<'a>, bool),
        opening: FirstActor<'a>,
        (outline, timing): (Outline<'a>, Timing),
        rng: &mut SeededRng,
    ) -> Played<Self> {
        simulator.open(opening);
        let (episode, pair) = match setting {
            Setting::Pair(pair) => (Some(&pair.episode), Some(pair)),
            Setting::Neighbour(episode) => (Some(episode), None),
            Setting::Track => (None, None),
        };
        let shared = episode.map(|episode| simulator.set_scene(episode, &timing)).transpose()?;
        pair.iter().filter(|it| !it.toss.is_empty() && rng.chance(50)).for_each(|pair| simulator.swap(&pair.toss));
        pair.iter().filter(|_| hostile).for_each(|pair| simulator.swap(&pair.swap));
        let mut chain = Self {
            outline,
            timing,
            steps: Vec::new(),
            tokens: Vec::new(),
            alert: Alert::new(),
            alerted: opening,
            context: Vec::new(),
            deciding: BTreeMap::new(),
            explanation: None,
            hole: None,
            related: Vec::new(),
        };
        let settled = chain.play_steps(simulator, setting, hostile)?;
        chain.tokens[chain.outline.alerting].extend(shared.into_iter().flatten());
        simulator.resume(settled);
        for (script, moment) in episode.iter().flat_map(|episode| &episode.context) {
            simulator.start_afresh();
            simulator.perform(script, chain.timing.of_context(simulator.world, script, *moment, rng))?;
            let mut output = simulator.cut();
            chain.note_deciding(&mut output);
            chain.context.extend(output.into_events());
        }
        if let Some(pair) = pair {
            simulator.start_afresh();
            chain.explanation = Some(simulator.fill(if hostile { &pair.attack } else { &pair.harmless })?);
            chain.hole = pair.hole.as_ref().map(|hole| simulator.hole(hole)).transpose()?;
            chain.related = pair.related.iter().map(|name| simulator.fill(name)).collect::<Played<_>>()?;
            chain.lose_events()?;
        }
        Ok(chain)
    }

    /// Gives the actor as the last of the fixed steps left them.
    fn play_steps(
        &mut self,
        simulator: &mut Simulator<'a>,
        setting: Setting<'a>,
        hostile: bool,
    ) -> Played<Bookmark<'a>> {
        let (nodes, alerting) = (self.outline.nodes.clone(), self.outline.alerting);
        let (mut waiting, mut settled) = (BTreeMap::new(), simulator.bookmark());
        // Labels take random draws, which must be the same on both sides of a pair.
        let is_labelled = hostile || matches!(setting, Setting::Pair(_));
        for (position, node) in nodes.iter().enumerate() {
            waiting.remove(&position).into_iter().for_each(|bookmark| simulator.resume(bookmark));
            simulator.perform(node.script, self.timing.steps[position])?;
            if position == alerting {
                self.alerted = simulator.note_alerted();
            }
            if !node.is_work {
                settled = simulator.bookmark();
            }
            for (next, later) in nodes.iter().enumerate().filter(|(_, later)| later.after == Some(position)) {
                let is_track = matches!(setting, Setting::Track);
                let handover = Handover { next: later.script, alerts: next == alerting, renews_sessions: is_track };
                waiting.insert(next, simulator.branch(handover));
            }
            let (step, mut output) = simulator.describe(node.script, is_labelled)?;
            if position == alerting && !matches!(setting, Setting::Neighbour(_)) {
                self.alert = raise(simulator.world, node.script, &step.events, &output)?;
            }
            if !node.is_work {
                self.note_deciding(&mut output);
            }
            self.steps.push(step);
            self.tokens.push(output.tokens);
        }
        Ok(settled)
    }

    fn note_deciding(&mut self, output: &mut StepOutput) {
        for (fact, events) in std::mem::take(&mut output.deciding) {
            self.deciding.entry(fact).or_default().extend(events);
        }
    }

    fn lose_events(&mut self) -> Played<()> {
        let Some(hole) = &self.hole else { return Ok(()) };
        let of_steps = self.steps.iter_mut().flat_map(|step| [&mut step.events, &mut step.incidental]);
        for events in of_steps.chain(self.deciding.values_mut()).chain([&mut self.context]) {
            events.retain(|event| !is_lost(hole, event));
        }
        let raised = self.alert.get("timestamp").and_then(|time| time.as_str()).unwrap_or_default();
        let is_gone = |(position, step): &(usize, &Step)| {
            step.events.is_empty() || *position == self.outline.alerting && !step.shows(raised)
        };
        match self.steps.iter().enumerate().find(is_gone) {
            Some((_, step)) => Err(Fault::new(format!("the hole hides step `{}`", step.id), "narrow the hole")),
            None => Ok(()),
        }
    }

    pub(super) fn events(&self) -> impl Iterator<Item = &Event> {
        self.steps.iter().flat_map(Step::all_events).chain(&self.context)
    }
}

pub(super) fn is_lost(hole: &Hole, event: &Event) -> bool {
    event.table.word() == hole.table && (hole.from..=hole.to).contains(&event.time) && mentions(&event.line, &hole.name)
}

/// The alert of a storyline's step, on the first of its events that one of its rules matches.
fn raise(world: &World, script: &Script, events: &[Event], output: &StepOutput) -> Played<Alert> {
    let Some(Detection::Rules { names, rules }) = &script.alert else {
        return Ok(stated_alert(script, events, output).unwrap_or_default());
    };
    events.iter().find_map(|event| rules.iter().find_map(|rule| rule.raise(world, event))).ok_or_else(|| {
        let cause = format!("the rule `{names}` matches no event of step `{}`", script.id);
        Fault::new(cause, "change the rule or the events, so that it matches one")
    })
}

/// The alert of a step that states one in place of naming a rule. It looks like any other, so a flood can hold both.
pub(super) fn stated_alert(script: &Script, events: &[Event], output: &StepOutput) -> Option<Alert> {
    let Some(Detection::Stated { title, severity }) = &script.alert else { return None };
    let words = title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
    let rule = Vec::from_iter(words).join("-").to_lowercase();
    Some(detection::alert(&rule, title, *severity, events.first()?, output.first.clone()))
}
