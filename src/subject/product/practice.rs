//! What practice needs of a watched subject. The product is never called, so its own key need not be set.

use std::time::Duration;

use serde_json::json;

use super::submission::Submission;
use super::templates::{About, OF_PHASE, of_submit};
use crate::base::error::{Error, Result};
use crate::protocol::investigation::{Alert, Briefing};
use crate::protocol::settings::Settings;
use crate::subject::gateway::Gateway;
use crate::subject::secrets::Secrets;

const TIMEOUT: Duration = Duration::from_secs(600);

pub(crate) fn gateway(settings: &Settings) -> Result<Gateway> {
    let of_http = settings.http().and_then(|http| http.gateway.as_ref().zip(http.stage.as_ref()));
    let of_offline = settings.offline().and_then(|offline| offline.gateway.as_ref().zip(offline.stage.as_ref()));
    let (gateway, stage) = of_http.or(of_offline).ok_or_else(|| Error::input("the subject has no gateway"))?;
    let timeout = settings.http().map_or(TIMEOUT, |http| http.timeout);
    Gateway::new(gateway, stage, timeout, &settings.folder, &Secrets::default())
}

/// The documents for the alerts index, as a test has them.
pub(crate) fn raised(briefing: &Briefing, attempt: &str) -> Vec<Alert> {
    let about = About { attempt, incident: attempt, briefing: Some(briefing), ..About::default() };
    let about = json!(of_submit(|name| name == "attempt" || OF_PHASE.contains(&name), &Submission::default(), &about));
    let with_phase = |alert: &Alert| alert.clone().into_iter().chain([("huntproof".into(), about.clone())]).collect();
    briefing.alerts.iter().map(with_phase).collect()
}
