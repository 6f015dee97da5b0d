//! Goes through a product's whole route once, with a planted event, and says how each link held.

mod judge;
pub(crate) mod link;
mod planted;
mod trip;

use std::sync::atomic::AtomicBool;

use crate::base::error::Result;
use crate::model::plan::Plan;
use crate::model::route::Route;
use crate::subject;
use crate::subject::baseline::Baseline;
use link::{Pace, Probed};
use planted::Planted;
use trip::Trip;

/// What it stages, it deletes again where the SIEM can. `notify` gets what the operator must know while it waits.
pub(crate) fn probe(plan: &Plan, route: Route, notify: &dyn Fn(&str), interrupted: &AtomicBool) -> Result<Probed> {
    let subject = subject::connect(&plan.subject, plan.file.concurrency, Baseline::new(plan.mappings.attack.clone()))?;
    let planted = Planted::new(plan)?;
    let trip = Trip::make(plan, route, subject.as_ref(), &planted, notify, interrupted);
    subject.close(true);
    let probed = judge::links(plan, route, &planted, &trip?);
    let lanes = subject.watched().map(|watched| watched.gateway().lanes());
    Ok(Probed { pace: probed.pace.map(|pace| Pace { lanes, ..pace }), ..probed })
}
