//! The company's logs.

use super::background::{Background, slots};
use super::library::Storylines;
use super::truth::Event;
use super::world::World;
use crate::base::error::{Error, Result};
use crate::model::case::seed::CaseSeed;

/// Hands about `world.events` events to `sink` in batches, in the order of time.
pub(crate) fn write(library: &Storylines, world: &World, mut sink: impl FnMut(Vec<Event>) -> Result<()>) -> Result<()> {
    let mut background = Background::new(library, world, &CaseSeed { seed: "company", nonce: "", index: 0 });
    let mut events = Vec::new();
    for slot in slots(world, world.calendar.dense.clone(), world.events) {
        while (events.len() as u64) < slot.quota {
            let played = background.next(&slot).map_err(|fault| Error::input(fault.cause).remedy(fault.remedy))?;
            events.extend(played.into_iter().flat_map(|(_, output)| output.events));
        }
    }
    events.sort_by_key(|event| event.time);
    sink(events)
}
