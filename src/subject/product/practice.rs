//! What practice needs of a watched subject. The product is never called, so its own key need not be set.

use serde_json::json;

use super::templates::{About, OF_PHASE, of_submit};
use crate::base::error::{Error, Result};
use crate::protocol::investigation::{Alert, Briefing};
use crate::protocol::settings::Settings;
use crate::subject::gateway::Gateway;
use crate::subject::handover::submission::Submission;
use crate::subject::secrets::Secrets;

pub(crate) fn gateway(settings: &Settings) -> Result<Gateway> {
    Gateway::of(settings, &Secrets::default())?.ok_or_else(|| Error::input("the subject has no gateway"))
}

/// The documents for the alerts index, as a test has them.
pub(crate) fn raised(briefing: &Briefing, attempt: &str) -> Vec<Alert> {
    let about = About { attempt, incident: attempt, briefing: Some(briefing), ..About::default() };
    let about = json!(of_submit(|name| name == "attempt" || OF_PHASE.contains(&name), &Submission::default(), &about));
    let with_phase = |alert: &Alert| alert.clone().into_iter().chain([("huntproof".into(), about.clone())]).collect();
    briefing.alerts.iter().map(with_phase).collect()
}
