//! A product that only a person can reach. Each question is parked in the ledger until its answer is imported.

use std::io::Read;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::read::{GzDecoder, GzEncoder};
use serde::{Deserialize, Serialize};

use crate::base::input::MIB;
use crate::base::json::{compact_json, json_value};
use crate::protocol::ask::Ask;
use crate::protocol::reply::Checkpoint;
use crate::protocol::settings::kind::OfflineSettings;
use crate::protocol::tools::ReportPart;
use crate::subject::gateway::Gateway;
use crate::subject::handover::fresh;
use crate::subject::handover::submission::Submission;
use crate::subject::{Attempted, Call, Progress, Subject};

const LARGEST_HANDOUT: u64 = 512 * MIB;

pub(crate) struct Offline {
    settings: OfflineSettings,
    /// For a product that is watched.
    gateway: Option<Arc<Gateway>>,
}

/// What an answer to one question may hold. The plan stays out of the folder until sealing, so the checkpoint has this.
#[derive(Deserialize, Serialize)]
pub(crate) struct AnswerForm {
    pub(crate) title: String,
    /// Empty for a question that is no investigation.
    pub(crate) parts: Vec<ReportPart>,
    /// The gateway's login on which it is watched, while the run stays up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) login: Option<String>,
}

impl Offline {
    pub(crate) fn new(settings: &OfflineSettings, gateway: Option<Arc<Gateway>>) -> Self {
        Self { settings: settings.clone(), gateway }
    }

    fn form(&self, ask: Ask<'_>, submission: &Submission, login: Option<&str>) -> AnswerForm {
        let is_given = |part: &ReportPart| *part == ReportPart::Verdict || self.settings.reports.contains(part);
        let title = match (ask, &submission.alerts[..]) {
            (Ask::Hunt(ask), _) => ask.task.question.clone(),
            (Ask::Turn(_) | Ask::Pivot(_) | Ask::Probe, [alert]) => {
                alert.get("title").and_then(|title| title.as_str()).unwrap_or("An alert").to_owned()
            }
            (Ask::Turn(_), []) => "A handoff".to_owned(),
            (Ask::Pivot(_) | Ask::Probe, []) => "The next step of an attack".to_owned(),
            (Ask::Turn(_) | Ask::Pivot(_) | Ask::Probe, alerts) => format!("{} alerts", alerts.len()),
        };
        AnswerForm {
            title,
            login: login.map(str::to_owned),
            parts: ReportPart::ALL
                .iter()
                .copied()
                .filter(|part| matches!(ask, Ask::Turn(_) | Ask::Probe) && is_given(part))
                .collect(),
        }
    }
}

impl Subject for Offline {
    fn advance(&self, call: &Call<'_>) -> Attempted {
        if !self.charges_for(call) {
            return Ok(Progress::Parked);
        }
        let mut submission = Submission::of(call.request);
        let gateway = self.gateway.as_ref().filter(|_| Submission::has_alert(call.request));
        let refreshes = self.settings.fresh_logs && gateway.is_none() && !submission.alerts.is_empty();
        let suffix = refreshes.then(|| fresh::suffix(call.handle));
        if let Some(suffix) = &suffix {
            let days = fresh::days_to_present(&submission);
            fresh::refresh(&mut submission, days, suffix);
        }
        // A spreadsheet would turn an id of digits alone into a number.
        let mut id = format!("case-{}", &call.handle[..10]);
        id.extend(gateway.map(|_| format!("-{}", call.step + 1)));
        let login = gateway.map(|gateway| gateway.login_of(call.worker));
        let form = json_value(&self.form(call.request.ask, &submission, login));
        Ok(Progress::Reached(Checkpoint::Handout { id, form, suffix, handout: submission.pack() }, Duration::ZERO))
    }

    fn charges_for(&self, call: &Call<'_>) -> bool {
        !call.checkpoints.iter().any(Checkpoint::is_charged)
    }
}

impl Submission {
    fn pack(&self) -> String {
        let mut packed = Vec::new();
        GzEncoder::new(compact_json(self).as_bytes(), Compression::fast())
            .read_to_end(&mut packed)
            .expect("it is in memory");
        BASE64_STANDARD.encode(packed)
    }

    pub(crate) fn unpack(handout: &str) -> Option<Self> {
        let mut json = Vec::new();
        GzDecoder::new(&BASE64_STANDARD.decode(handout).ok()?[..]).take(LARGEST_HANDOUT).read_to_end(&mut json).ok()?;
        serde_json::from_slice(&json).ok()
    }
}
