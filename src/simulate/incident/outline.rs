//! Draws the steps of a chain: which they are, and which goes on from which.

use std::collections::BTreeSet;

use super::design::PIVOTS;
use super::library::pair::Episode;
use super::library::plot::Plot;
use super::library::script::Script;
use super::library::storyline::Intrusion;
use super::library::work::Task;
use super::{Fault, Played};
use crate::base::rng::SeededRng;
use crate::model::case::investigation::TrueVerdict;

/// Steps of a track before the alert. The rest come after it, so that most pivots lie on one arm.
const MOST_BEFORE: usize = 2;
const LONGEST_SEQUEL: usize = 3;
/// The chance in a hundred that work goes on from an earlier step than the last.
const BRANCHING: u64 = 25;
const DRAWS_A_TASK: usize = 4;

/// Steps in the order of time.
#[derive(Default)]
pub(super) struct Outline<'a> {
    pub(super) nodes: Vec<Node<'a>>,
    /// The position of the step that raises the alert. A neighbour has the last of its fixed steps here.
    pub(super) alerting: usize,
    /// The position of the first step after the sleep, if there is one.
    pub(super) waking: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub(super) script: &'a Script,
    /// The step that it goes on from.
    pub(super) after: Option<usize>,
    /// From 0.
    pub(super) phase: usize,
    /// Whether it was drawn as work, and so bears on no verdict.
    pub(super) is_work: bool,
}

impl<'a> Outline<'a> {
    /// Each step goes on from the one before.
    pub(super) fn line(scripts: &[&'a Script], alerting: usize) -> Self {
        let mut outline = Self { alerting, ..Self::default() };
        outline.extend(None, scripts.iter().copied(), 0, false);
        outline
    }

    /// Adds a run of steps, and gives the position of its last.
    fn extend(
        &mut self,
        mut after: Option<usize>,
        scripts: impl IntoIterator<Item = &'a Script>,
        phase: usize,
        is_work: bool,
    ) -> Option<usize> {
        for script in scripts {
            self.nodes.push(Node { script, after, phase, is_work });
            after = Some(self.nodes.len() - 1);
        }
        after
    }

    /// The first phase has `pivots` steps beside the alert's, or the next tested number that holds the fixed ones. It has
    /// fewer where the work runs out.
    pub(super) fn of_episode(
        episode: &'a Episode,
        alert: Option<&'a Script>,
        pivots: usize,
        phases: usize,
        rng: &mut SeededRng,
    ) -> Self {
        let fixed = episode.before.len() + episode.after.len();
        let pivots = if fixed <= pivots { pivots } else { PIVOTS.into_iter().find(|it| *it >= fixed).unwrap_or(fixed) };
        let mut work =
            Work { outline: Self::default(), tasks: &episode.work, tips: Vec::new(), done: vec![Vec::new()] };
        let origin = work.outline.extend(None, episode.before.iter().map(AsRef::as_ref), 0, false);
        if episode.after.is_empty() && alert.is_some() {
            work.open(origin, &episode.gives);
            work.grow(rng.index((pivots - fixed) / 3 + 1), 0, rng);
        }
        let alerting = work.outline.nodes.len() - usize::from(alert.is_none());
        let last =
            work.outline.extend(origin, alert.into_iter().chain(episode.after.iter().map(AsRef::as_ref)), 0, false);
        work.done[0].extend(work.outline.nodes.iter().map(|node| node.script.id.as_str()));
        work.open(last, &episode.gives);
        work.grow(pivots + 1 - work.outline.nodes.len(), 0, rng);
        (1..phases).for_each(|phase| work.grow(1 + rng.index(2), phase, rng));
        let waking = episode.asleep_after.map(|steps| if steps == episode.before.len() { alerting } else { steps });
        Self { alerting, waking, ..work.outline }
    }

    /// The position of the alert's step is the same under either verdict.
    pub(super) fn of_tracks(
        intrusion: &'a Intrusion,
        verdict: TrueVerdict,
        pivots: usize,
        rng: &mut SeededRng,
    ) -> Played<Self> {
        let Intrusion { attack, look_alike, alert, .. } = intrusion;
        let fits = |before: &usize| {
            [attack, look_alike]
                .iter()
                .all(|track| track.before.lengths.has(*before) && track.to_the_end.lengths.has(pivots - before))
        };
        let before = (0..=(pivots / 2).min(MOST_BEFORE)).rfind(fits).ok_or_else(|| {
            let cause = format!("the attack and the look-alike cannot both have {} steps", pivots + 1);
            Fault::new(cause, "let both have one step in `before`, and 1, 3, 7 or 15 in `after` and `end` together")
        })?;
        let after = pivots - before;
        let is_cut_short = rng.chance(35);
        // An attacker goes on for a step or two past the pivots, unless the subject stops them first.
        let with_sequel = |rest: &Plot| (after + 1..=after + LONGEST_SEQUEL).find(|length| rest.lengths.has(*length));
        let unfinished = with_sequel(&attack.after).filter(|_| is_cut_short);
        let (track, rest, length) = match (verdict, unfinished) {
            (TrueVerdict::Benign, _) => (look_alike, &look_alike.to_the_end, after),
            (TrueVerdict::Malicious, Some(length)) => (attack, &attack.after, length),
            (TrueVerdict::Malicious, None) => {
                (attack, &attack.to_the_end, with_sequel(&attack.to_the_end).unwrap_or(after))
            }
        };
        let mut scripts = Vec::new();
        track.before.draw(before, rng, &mut scripts);
        scripts.push(alert);
        rest.draw(length, rng, &mut scripts);
        let mut outline = Self::line(&scripts, before);
        outline.nodes.iter_mut().skip(pivots + 1).for_each(|node| node.phase = 1);
        Ok(outline)
    }

    /// The next step on the way from this one to the alert's.
    pub(super) fn nearer(&self, position: usize) -> Option<usize> {
        let mut leading_up = std::iter::successors(Some(self.alerting), |step| self.nodes[*step].after);
        let on_the_way = leading_up.find(|step| self.nodes[*step].after == Some(position));
        on_the_way.or(self.nodes[position].after).filter(|_| position != self.alerting)
    }
}

/// A step from which work can go on.
#[derive(Clone)]
struct Tip<'a> {
    node: usize,
    has: BTreeSet<&'a String>,
    /// Counts the hosts and accounts that the actor has moved to.
    place: usize,
}

struct Work<'a> {
    outline: Outline<'a>,
    tasks: &'a [Task],
    tips: Vec<Tip<'a>>,
    /// The steps that were taken in each place, which are not taken there again.
    done: Vec<Vec<&'a str>>,
}

impl<'a> Work<'a> {
    fn open(&mut self, node: Option<usize>, has: &'a BTreeSet<String>) {
        self.tips.extend(node.map(|node| Tip { node, has: has.iter().collect(), place: 0 }));
    }

    /// Adds `count` steps, as far as any task fits.
    fn grow(&mut self, count: usize, phase: usize, rng: &mut SeededRng) {
        let goal = self.outline.nodes.len() + count;
        while self.outline.nodes.len() < goal {
            let mut tips = Vec::from_iter(self.tips.iter().rev());
            if rng.chance(BRANCHING) {
                rng.shuffle(&mut tips);
            }
            let room = goal - self.outline.nodes.len();
            let drawn = tips.into_iter().find_map(|tip| Some((tip.clone(), self.draw(tip, room, rng)?)));
            let Some((mut tip, (task, scripts))) = drawn else { return };
            for script in &scripts {
                self.done[tip.place].push(&script.id);
                if script.moves_the_actor() {
                    tip.place = self.done.len();
                    self.done.push(Vec::new());
                }
            }
            tip.has.retain(|held| !task.spends.contains(*held));
            tip.has.extend(&task.gives);
            tip.node = self.outline.extend(Some(tip.node), scripts, phase, true).unwrap_or(tip.node);
            self.tips.push(tip);
        }
    }

    /// Half of the time a task that gives something new comes first, so that long chains get somewhere.
    fn draw(&self, tip: &Tip<'a>, room: usize, rng: &mut SeededRng) -> Option<(&'a Task, Vec<&'a Script>)> {
        let is_open = |task: &&Task| task.needs.iter().all(|need| tip.has.contains(need));
        let mut tasks = rng.sample(self.tasks.iter().filter(is_open), usize::MAX);
        if rng.chance(50) {
            tasks.sort_by_key(|task| task.gives.iter().all(|gift| tip.has.contains(gift)) && task.spends.is_empty());
        }
        let so_far = Vec::from_iter(self.outline.nodes.iter().map(|node| node.script));
        let mut tries = tasks.into_iter().flat_map(|task| std::iter::repeat_n(task, DRAWS_A_TASK));
        tries.find_map(|task| {
            let length = rng.sample(task.plot.lengths.iter().filter(|length| (1..=room).contains(length)), 1).pop()?;
            let mut scripts = so_far.clone();
            task.plot.draw(length, rng, &mut scripts);
            let scripts = scripts.split_off(so_far.len());
            (!self.done[tip.place].contains(&scripts[0].id.as_str())).then_some((task, scripts))
        })
    }
}
