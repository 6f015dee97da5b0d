//! Plays the steps around an alert, and finds the value that leads from each to the next.

use serde_json::Value;

use super::detection;
pub(super) use super::detection::Alert;
use super::library::script::{Detection, Script};
use super::row::mentions;
use super::simulator::{FirstActor, Simulator, StepOutput};
use super::truth::{Event, Step};
use super::world::World;
use super::{Fault, Played};

/// Steps in the order of time. From the alert's, one arm leads back to the cause and one on to what followed.
#[derive(Debug)]
pub(super) struct Chain {
    pub(super) steps: Vec<Step>,
    /// The position of the step that raised the alert.
    pub(super) alerting: usize,
    pub(super) alert: Alert,
    tokens: Vec<Vec<String>>,
}

/// What to play, and when.
pub(super) struct Outline<'a> {
    pub(super) opening: FirstActor<'a>,
    pub(super) scripts: Vec<&'a Script>,
    pub(super) times: Vec<i64>,
    pub(super) alerting: usize,
    pub(super) hostile: bool,
}

impl Chain {
    pub(super) fn play<'a>(simulator: &mut Simulator<'a>, outline: &Outline<'a>) -> Played<Self> {
        let mut chain = Self { steps: Vec::new(), alerting: outline.alerting, alert: Alert::new(), tokens: Vec::new() };
        simulator.open(outline.opening);
        for (position, (script, time)) in outline.scripts.iter().zip(&outline.times).enumerate() {
            simulator.perform(script, *time)?;
            if let Some(next) = outline.scripts.get(position + 1) {
                simulator.hand_on(next, position + 1 == outline.alerting);
            }
            let (step, output) = simulator.describe(script, outline.hostile)?;
            if position == outline.alerting {
                chain.alert = raise(simulator.world, script, &step.events, &output)?;
            }
            chain.steps.push(step);
            chain.tokens.push(output.tokens);
        }
        Ok(chain)
    }

    /// The step that this one is pivoted from.
    pub(super) fn nearer(&self, position: usize) -> Option<usize> {
        (position != self.alerting).then(|| if position < self.alerting { position + 1 } else { position - 1 })
    }

    /// Each step's link. The alert's step has none.
    pub(super) fn links(&self) -> Played<Vec<Option<String>>> {
        let mut links = vec![None; self.steps.len()];
        for position in (0..self.alerting).rev().chain(self.alerting + 1..self.steps.len()) {
            let Some(from) = self.nearer(position) else { continue };
            links[position] = Some(self.link(position, from, links[from].as_deref())?);
        }
        Ok(links)
    }

    /// A value that both steps show, and that nothing nearer the alert does. One that stands on a line with the last
    /// link is best, since the last query has then shown it already.
    fn link(&self, position: usize, from: usize, last_link: Option<&str>) -> Played<String> {
        let (step, source) = (&self.steps[position], &self.steps[from]);
        let distance = |position: usize| position.abs_diff(self.alerting);
        let alert = Value::Object(self.alert.clone()).to_string();
        let is_new = |token: &str| {
            let mut nearer =
                (0..self.steps.len()).filter(|other| *other != from && distance(*other) < distance(position));
            !mentions(&alert, token) && !nearer.any(|other| self.steps[other].shows(token))
        };
        let is_in_sight = |token: &str| match last_link {
            Some(last) => source.events.iter().any(|event| mentions(&event.line, last) && mentions(&event.line, token)),
            None => source.events.first().is_some_and(|event| mentions(&event.line, token)),
        };
        let tokens = self.tokens[from.min(position)].iter().chain(&self.tokens[from.max(position)]);
        let shared = tokens.filter(|token| step.shows(token) && source.shows(token) && is_new(token));
        shared.min_by_key(|token| !is_in_sight(token)).cloned().ok_or_else(|| {
            let cause = format!("steps `{}` and `{}` share no new value to pivot on", source.id, step.id);
            Fault::new(cause, "let the later step use a name that the earlier one sets in `let` or `cast`")
        })
    }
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
