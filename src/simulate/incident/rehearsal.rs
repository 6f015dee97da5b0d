//! Tries out what a user added, since only playing it shows whether its steps fit together.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::chain::Chain;
use super::design::{Design, PIVOTS};
use super::investigation::scene::Scene;
use super::library::pair::{Neighbour, Pair};
use super::library::storyline::{Explanation, Intrusion, Storyline};
use super::library::{DryRun, Storylines};
use super::organisation::OrganisationFile;
use super::world::{SMALL, World};
use super::{DRY_RUNS, Fault, Played, background, intrusion};
use crate::model::case::investigation::TrueVerdict::{Benign, Malicious};
use crate::model::case::seed::CaseSeed;

pub(super) const DRY_RUN: DryRun = DryRun { storyline, intrusion, neighbour, routine: background::dry_run };

/// A small form of each built-in company.
static WORLDS: LazyLock<Vec<World>> =
    LazyLock::new(|| OrganisationFile::built_in().map(|file| World::of(&file, "rehearsal", "", SMALL)).collect());

fn seeds() -> impl Iterator<Item = CaseSeed<'static>> {
    (0..DRY_RUNS).map(|index| CaseSeed { seed: "rehearsal", nonce: "", index })
}

fn intrusion(library: &Storylines, intrusion: &Intrusion) -> Played<()> {
    seeds().try_for_each(|case_seed| intrusion::build(library, intrusion, &case_seed).map(drop))
}

/// Plays both sides of each explanation at every length, in each company that has what it takes.
fn storyline(library: &Storylines, storyline: &Storyline) -> Played<()> {
    for explanation in &storyline.explanations {
        let Explanation::Pair(pair) = explanation else {
            both_sides(library, &WORLDS[0], storyline, explanation, seeds())?;
            continue;
        };
        let playable = WORLDS.iter().filter_map(|world| Some((world, explanation.within(&storyline.alert, world)?)));
        let playable = Vec::from_iter(playable);
        if playable.is_empty() {
            let cause = format!("pair `{}` needs hosts or sources that no built-in company has together", pair.id);
            return Err(Fault::new(cause, "keep to Entra ID or to Okta"));
        }
        for (number, (world, explanation)) in playable.iter().enumerate() {
            let seeds = seeds().skip(number).step_by(playable.len());
            both_sides(library, world, storyline, explanation, seeds)
                .map_err(|fault| fault.within(&format!("pair `{}`, on {}", pair.id, world.identity)))?;
        }
    }
    Ok(())
}

fn both_sides(
    library: &Storylines,
    world: &World,
    storyline: &Storyline,
    explanation: &Explanation,
    seeds: impl Iterator<Item = CaseSeed<'static>>,
) -> Played<()> {
    for (case_seed, pivots) in seeds.zip(PIVOTS.into_iter().cycle()) {
        let play = |verdict| {
            let chain =
                Scene::new(library, world, &case_seed, 0).main(Design { storyline, explanation, verdict, pivots })?;
            chain.links().map(|_| chain)
        };
        let (harmless, attack) = (play(Benign)?, play(Malicious)?);
        if let Explanation::Pair(pair) = explanation {
            require_twins(pair, &harmless, &attack)?;
        }
    }
    Ok(())
}

fn require_twins(pair: &Pair, harmless: &Chain<'_>, attack: &Chain<'_>) -> Played<()> {
    let says = |chain: &Chain<'_>| ["rule", "table", "host", "account"].map(|field| chain.alert.get(field).cloned());
    if says(harmless) != says(attack) {
        return Err(Fault::new("the alert differs between the two sides", "swap no value that the alert shows"));
    }
    if let Some((fact, _)) = harmless.deciding.iter().chain(&attack.deciding).find(|(_, events)| events.is_empty()) {
        return Err(Fault::new(
            format!("no event shows the fact `{fact}`"),
            "mark one that is logged, outside the hole",
        ));
    }
    let deciding = |chain: &Chain<'_>| BTreeSet::from_iter(chain.deciding.values().flatten().map(|it| it.line.clone()));
    if deciding(harmless) == deciding(attack) {
        let swapped = pair.swap.keys().next().map_or("", String::as_str);
        let cause = "no event with `decides` differs between the two sides";
        return Err(Fault::new(
            format!("{cause}, though `{swapped}` is swapped"),
            "add `decides` to one that shows it",
        ));
    }
    Ok(())
}

/// Plays it beside the alerts of some pairs that it fits.
fn neighbour(library: &Storylines, neighbour: &Neighbour) -> Played<()> {
    let world = &WORLDS[0];
    let (Some(neighbour), Ok(playable)) = (neighbour.within(world), library.within(world)) else { return Ok(()) };
    let all =
        playable.storylines.iter().flat_map(|it| it.explanations.iter().map(move |explanation| (it, explanation)));
    let fits = |(_, it): &(_, &Explanation)| matches!(it, Explanation::Pair(pair) if neighbour.near.is_subset(&pair.episode.gives));
    let fitting = Vec::from_iter(all.filter(fits));
    for case_seed in seeds() {
        for &(storyline, explanation) in case_seed.structure("neighbour").sample(&fitting, 1) {
            let mut scene = Scene::new(library, world, &case_seed, 0);
            // A fault of the pair is reported at its storyline.
            if let Ok(chain) = scene.main(Design { storyline, explanation, verdict: Benign, pivots: PIVOTS[0] }) {
                scene.neighbour(&neighbour, &chain, PIVOTS[2])?;
            }
        }
    }
    Ok(())
}
