//! Which neighbours lie beside a chain, and when. No host, account, hour or phase may set the chain apart from them.

use crate::base::rng::SeededRng;
use crate::simulate::incident::chain::Chain;
use crate::simulate::incident::library::pair::{Neighbour, Pair, Shared};
use crate::simulate::incident::outline::Outline;
use crate::simulate::incident::timing::Timing;
use crate::simulate::incident::world::{MINUTE, World};

/// Whoever reports all that looks hostile near the alert is then right about one step in six.
const NEIGHBOURS: usize = 5;
/// The fewest and the most. Longer neighbours would fill an excerpt.
const PIVOTS: (usize, usize) = (3, 10);
/// How much earlier or later than the chain a neighbour may begin and end.
const LEEWAY: i64 = 10 * MINUTE;

/// Those that fit take turns. They act as the alert's account if it names one, and otherwise only share its host.
pub(super) fn draw<'a>(
    all: &'a [Neighbour],
    pair: &Pair,
    beside: &Chain<'_>,
    rng: &mut SeededRng,
) -> Vec<&'a Neighbour> {
    let mut fitting = rng.sample(all.iter().filter(|it| it.near.is_subset(&pair.episode.gives)), usize::MAX);
    let is_close = |it: &&Neighbour| (it.shares != Shared::Host) == beside.alert.contains_key("account");
    if fitting.iter().any(is_close) {
        fitting.retain(is_close);
    }
    fitting.into_iter().cycle().take(NEIGHBOURS).collect()
}

pub(super) fn pivots(of_chain: usize) -> usize {
    of_chain.clamp(PIVOTS.0, PIVOTS.1)
}

/// Spreads a neighbour's first phase over the chain's, and puts each later step in the chain's phase of that number.
pub(super) fn timing(
    world: &World,
    outline: &Outline<'_>,
    account: &str,
    beside: &Chain<'_>,
    rng: &mut SeededRng,
) -> Timing {
    let (chain, mut about) = (&beside.timing, |time: i64| time + rng.between(-LEEWAY, LEEWAY));
    let (begins, ends) = (about(chain.woke), about(end_of_first_phase(&beside.outline, chain)));
    let mut own = Timing::new(world, outline, (account, begins), chain.briefings.len() + 1, rng);
    let length = (end_of_first_phase(outline, &own) - begins).max(1);
    for (node, time) in outline.nodes.iter().zip(&mut own.steps).skip(outline.alerting + 1) {
        *time = match node.phase.checked_sub(1) {
            None => begins + (*time - begins) * (ends - begins).max(length) / length,
            Some(last) => *time - own.briefings[last] + chain.briefings[last],
        };
    }
    own
}

fn end_of_first_phase(outline: &Outline<'_>, timing: &Timing) -> i64 {
    let steps = outline.nodes.iter().zip(&timing.steps).filter(|(node, _)| node.phase == 0);
    steps.map(|(_, time)| *time).max().unwrap_or(timing.alerted)
}
