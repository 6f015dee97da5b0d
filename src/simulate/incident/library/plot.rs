//! The orders in which steps may come, and how to draw one of an exact length.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::action::unknown;
use super::script::Script;
use crate::base::flaw::Flaw;
use crate::base::rng::SeededRng;

const MOST_REPEATS: usize = 16;
const MOST_STAGES: usize = 64;
const DEEPEST: usize = 16;

/// A set of lengths below 32, one bit each.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lengths(u32);

impl Lengths {
    const EMPTY_RUN: Self = Self(1);

    pub(crate) fn has(self, length: usize) -> bool {
        length < 32 && self.0 >> length & 1 == 1
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = usize> {
        (0..32 - self.0.leading_zeros() as usize).filter(move |length| self.has(*length))
    }

    fn then(self, next: Self) -> Self {
        Self(self.iter().fold(0, |sums, length| sums | next.0 << length))
    }
}

#[derive(Debug)]
pub(crate) struct Plot {
    pub(crate) lengths: Lengths,
    shape: Shape,
}

#[derive(Debug)]
enum Shape {
    Step(Arc<Script>),
    OneOf(Vec<Arc<Plot>>),
    /// Each stage, with the lengths of all that follows it.
    Sequence(Vec<(Arc<Plot>, Lengths)>),
}

impl Plot {
    fn one_of(choices: Vec<Arc<Self>>) -> Arc<Self> {
        let lengths = Lengths(choices.iter().fold(0, |all, choice| all | choice.lengths.0));
        Arc::new(Self { lengths, shape: Shape::OneOf(choices) })
    }

    pub(crate) fn sequence(stages: Vec<Arc<Self>>) -> Arc<Self> {
        let mut lengths = Lengths::EMPTY_RUN;
        let mut with_rest = Vec::new();
        for stage in stages.into_iter().rev() {
            let rest = lengths;
            lengths = stage.lengths.then(rest);
            with_rest.push((stage, rest));
        }
        with_rest.reverse();
        Arc::new(Self { lengths, shape: Shape::Sequence(with_rest) })
    }

    fn optional(plot: Arc<Self>) -> Arc<Self> {
        Self::one_of(vec![Self::sequence(Vec::new()), plot])
    }

    /// The orders that hold only steps which `keep` accepts. Plots share their parts, so `done` holds those already met.
    pub(crate) fn only(
        plot: &Arc<Self>,
        keep: &impl Fn(&Script) -> bool,
        done: &mut HashMap<*const Self, Arc<Self>>,
    ) -> Arc<Self> {
        if let Some(known) = done.get(&Arc::as_ptr(plot)) {
            return Arc::clone(known);
        }
        let kept = match &plot.shape {
            Shape::Step(script) if keep(script) => Arc::clone(plot),
            Shape::Step(_) => Self::one_of(Vec::new()),
            Shape::OneOf(choices) => Self::one_of(choices.iter().map(|each| Self::only(each, keep, done)).collect()),
            Shape::Sequence(all) => Self::sequence(all.iter().map(|(each, _)| Self::only(each, keep, done)).collect()),
        };
        done.insert(Arc::as_ptr(plot), Arc::clone(&kept));
        kept
    }

    /// Adds exactly `length` steps to `drawn`. `length` must be one of `self.lengths`.
    pub(crate) fn draw<'a>(&'a self, length: usize, rng: &mut SeededRng, drawn: &mut Vec<&'a Script>) {
        match &self.shape {
            _ if length == 0 => {}
            Shape::Step(script) => drawn.push(script),
            Shape::OneOf(choices) => {
                let mut fitting: Vec<&Arc<Self>> = choices.iter().filter(|choice| choice.lengths.has(length)).collect();
                rng.shuffle(&mut fitting);
                if let Some(choice) = fitting.iter().min_by_key(|choice| choice.is_among(drawn)) {
                    choice.draw(length, rng, drawn);
                }
            }
            Shape::Sequence(stages) => {
                let mut left = length;
                for (stage, rest) in stages {
                    let shares: Vec<usize> =
                        stage.lengths.iter().filter(|share| *share <= left && rest.has(left - share)).collect();
                    let share = *rng.pick(&shares);
                    stage.draw(share, rng, drawn);
                    left -= share;
                }
            }
        }
    }

    /// Whether the step that opens this plot was drawn already. Attackers repeat themselves, but dull cases teach little.
    fn is_among(&self, drawn: &[&Script]) -> bool {
        match &self.shape {
            Shape::Step(script) => drawn.iter().any(|earlier| earlier.id == script.id),
            Shape::Sequence(stages) => stages.first().is_some_and(|(stage, _)| stage.is_among(drawn)),
            Shape::OneOf(_) => false,
        }
    }
}

/// Reads stages such as `a | b > c ?`, whose names are steps or parts.
pub(super) struct Reader<'a> {
    steps: &'a BTreeMap<String, Arc<Script>>,
    parts: &'a BTreeMap<String, Vec<String>>,
    pub(super) read: Parts,
    depth: usize,
    deepest: usize,
}

/// Each part that has been read, with the depth of the parts within it.
pub(super) type Parts = BTreeMap<String, (Arc<Plot>, usize)>;

type ParsedPlot = Result<Arc<Plot>, (String, String)>;

impl<'a> Reader<'a> {
    /// `read` holds the parts of earlier files, which `parts` replace.
    pub(super) fn new(
        steps: &'a BTreeMap<String, Arc<Script>>,
        parts: &'a BTreeMap<String, Vec<String>>,
        mut read: Parts,
    ) -> Self {
        read.retain(|name, _| !parts.contains_key(name));
        Self { steps, parts, read, depth: 0, deepest: 0 }
    }

    pub(super) fn stages(&mut self, stages: &[String]) -> ParsedPlot {
        if stages.len() > MOST_STAGES {
            return Err((format!("there are over {MOST_STAGES} stages"), "remove some".to_owned()));
        }
        Ok(Plot::sequence(stages.iter().map(|stage| self.stage(stage)).collect::<Result<_, _>>()?))
    }

    pub(super) fn stage(&mut self, stage: &str) -> ParsedPlot {
        let stage = stage.trim();
        let body = stage.strip_suffix(['?', '*']).unwrap_or(stage);
        let mut choices = Vec::new();
        for choice in body.split('|') {
            let run = choice.split('>').map(|name| self.named(name.trim()));
            choices.push(Plot::sequence(run.collect::<Result<_, _>>()?));
        }
        let plot = Plot::one_of(choices);
        Ok(match &stage[body.len()..] {
            "?" => Plot::optional(plot),
            "*" => Plot::sequence(vec![Plot::optional(plot); MOST_REPEATS]),
            _ => plot,
        })
    }

    fn named(&mut self, name: &str) -> ParsedPlot {
        if let Some(script) = self.steps.get(name) {
            return Ok(Arc::new(Plot { lengths: Lengths(0b10), shape: Shape::Step(Arc::clone(script)) }));
        }
        let (known, parts) = (self.read.get(name).cloned(), self.parts);
        if self.depth + known.as_ref().map_or(1, |(_, height)| *height) > DEEPEST {
            let cause = format!("part `{name}` holds itself, or lies over {DEEPEST} parts deep");
            return Err((cause, "end a stage with `*` to repeat it".to_owned()));
        }
        let (plot, height) = match (known, parts.get(name)) {
            (Some(known), _) => known,
            (None, Some(stages)) => self.part(name, stages)?,
            (None, None) => {
                let names = self.steps.keys().chain(parts.keys()).chain(self.read.keys());
                return Err(unknown("step or part", name, &Vec::from_iter(names.map(String::as_str))));
            }
        };
        self.deepest = self.deepest.max(self.depth + height);
        Ok(plot)
    }

    fn part(&mut self, name: &str, stages: &[String]) -> Result<(Arc<Plot>, usize), (String, String)> {
        self.depth += 1;
        let outer = std::mem::replace(&mut self.deepest, self.depth);
        let plot = self.stages(stages);
        self.depth -= 1;
        let height = std::mem::replace(&mut self.deepest, outer) - self.depth;
        Ok(self.read.entry(name.to_owned()).or_insert((plot?, height)).clone())
    }
}

pub(super) fn read_stages(reader: &mut Reader<'_>, stages: &[String], at: &[&str]) -> Result<Arc<Plot>, Flaw> {
    for (position, stage) in stages.iter().enumerate() {
        let position = position.to_string();
        reader.stage(stage).map_err(|(cause, remedy)| Flaw::new(&[at, &[&position]].concat(), cause, remedy))?;
    }
    reader.stages(stages).map_err(|(cause, remedy)| Flaw::new(at, cause, remedy))
}
