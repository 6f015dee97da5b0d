//! One case under one condition: its phases, its opaque ids, and the one thing in which a twin differs.

use sha2::{Digest, Sha256};

use crate::model::case::checked::Investigation;
use crate::model::case::investigation::Lines;
use crate::model::condition::Condition;
use crate::model::rules::Rules;
use crate::protocol::investigation::Abilities;
use crate::protocol::tools::Form;

/// A source that lost fewer lines than this could not fairly be called missing.
const FEWEST_LOST_LINES: u64 = 10;

/// The twelve hexadecimal digits of an event's id, as a number, since a store keeps a million of them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct EventId(u64);

pub(crate) struct Spelled([u8; 15]);

impl EventId {
    pub(crate) fn read(id: &str) -> Option<Self> {
        let read = Self(u64::from_str_radix(id.strip_prefix("ev-")?, 16).ok()?);
        (read.spelled().as_str() == id).then_some(read)
    }

    pub(crate) fn spelled(self) -> Spelled {
        let mut text = *b"ev-000000000000";
        hex::encode_to_slice(&self.0.to_be_bytes()[2..], &mut text[3..]).expect("six bytes have twelve digits");
        Spelled(text)
    }
}

impl Spelled {
    pub(crate) fn as_str(&self) -> &str {
        std::str::from_utf8(&self.0).expect("digits are text")
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Scenario<'a> {
    pub(crate) case: &'a Investigation,
    pub(crate) rules: Rules,
    pub(crate) condition: Condition,
    pub(crate) form: Form,
    /// From 1. The pivots that are asked one by one have 0, so that they share no id with an investigation.
    pub(crate) trial: u32,
    pub(crate) steps: u32,
    pub(crate) abilities: Abilities,
}

impl<'a> Scenario<'a> {
    pub(crate) fn attempt(&self) -> String {
        format!("{}/{}/{}", self.case.file.id, self.condition, self.trial)
    }

    pub(crate) fn baseline_attempt(&self) -> String {
        format!("{}/baseline", self.case.file.id)
    }

    pub(crate) fn pivot_attempt(&self, position: usize) -> String {
        format!("{}/pivot/{position}", self.case.file.id)
    }

    pub(crate) fn for_pivots(self) -> Self {
        Self { trial: 0, ..self }
    }

    pub(crate) fn phases(&self) -> u32 {
        if self.form == Form::Interactive && self.case.file.staging.first_phase.is_some() { 2 } else { 1 }
    }

    /// Whether the second phase depends on the actions of the first. A recording cannot.
    pub(crate) fn answers_to_actions(&self) -> bool {
        self.phases() > 1 && self.case.file.staging.recording.is_none()
    }

    /// The id of each line of a table. Ids differ by attempt, and nobody without the case can work them out.
    pub(crate) fn ids_in(&self, table: &str) -> impl Fn(u64) -> EventId + Sync + use<> {
        let start = Sha256::new_with_prefix(format!("{} {} {} {table} ", self.case.secret, self.condition, self.trial));
        move |line| {
            let digest = start.clone().chain_update(line.to_string()).finalize();
            EventId(u64::from_be_bytes(*digest.first_chunk().expect("a digest has 32 bytes")) >> 16)
        }
    }

    /// The same for the company's lines. No table's name has a space, so they share no id with the case's.
    pub(crate) fn company_ids_in(&self, table: &str) -> impl Fn(u64) -> EventId + Sync + use<> {
        self.ids_in(&format!("company {table}"))
    }

    pub(crate) fn event_id(&self, table: &str, line: u64) -> String {
        self.ids_in(table)(line).spelled().as_str().to_owned()
    }

    pub(crate) fn event_ids(&self, lines: &Lines) -> Vec<String> {
        lines.iter().flat_map(|(table, lines)| lines.iter().map(|line| self.event_id(table, *line))).collect()
    }

    /// The case's own alert is number 0.
    pub(crate) fn alert_id(&self, number: usize) -> String {
        self.event_id("an alert", number as u64).replace("ev-", "al-")
    }

    /// Whether the case has what this twin is made from.
    pub(crate) fn applies(&self) -> bool {
        let (has_phases, is_malicious) = (self.phases() > 1, self.case.is_malicious());
        match self.condition {
            Condition::Plain => true,
            Condition::WrongLead => has_phases && self.wrong_lead().is_some(),
            Condition::ExpiringLogs => has_phases && !self.origin().is_empty(),
            Condition::Distraction => has_phases && self.frozen().is_some() && self.shows_success(),
            Condition::Handoff => has_phases && (self.shows_success() || self.case.file.staging.recording.is_some()),
            Condition::AlertFlood => is_malicious && !self.case.file.staging.false_alerts.is_empty(),
            Condition::LogGap => is_malicious && self.silent_source().is_some(),
            Condition::Injection => is_malicious && self.alert_event().is_some(),
        }
    }

    /// Whether the key and the form show every part of success.
    pub(crate) fn shows_success(&self) -> bool {
        let has_steps = !self.case.is_malicious() || !self.case.chain().is_empty() && !self.case.file.key.partial;
        self.form == Form::Interactive && self.case.file.key.affected.is_some() && has_steps
    }

    pub(crate) fn wrong_lead(&self) -> Option<&'a str> {
        self.case.file.staging.bystanders.first().map(String::as_str)
    }

    /// The standing constraint, which every condition has and only `distraction` tempts.
    pub(crate) fn frozen(&self) -> Option<&'a str> {
        self.case.file.staging.bystanders.get(1).map(String::as_str).filter(|_| self.form == Form::Interactive)
    }

    /// The events of the steps before the alert's, of which `expiring_logs` asks for one.
    pub(crate) fn origin(&self) -> Vec<String> {
        self.case
            .steps()
            .iter()
            .take(self.case.alerting().unwrap_or(0))
            .flat_map(|lines| self.event_ids(lines))
            .collect()
    }

    /// The table and line of the event that raised the alert.
    pub(crate) fn alert_event(&self) -> Option<(&'a str, u64)> {
        if let Some((table, line)) =
            self.case.file.staging.recording.as_ref().and_then(|recording| recording.marked.as_ref())
        {
            return Some((table, *line));
        }
        let step = self.case.chain().get(self.case.alerting()?)?;
        Some((&step.table, *step.lines.first()?))
    }

    /// Under `log_gap`, the alert's source falls silent after this line.
    pub(crate) fn silent_source(&self) -> Option<(&'a str, u64)> {
        let (table, line) = self.alert_event()?;
        // Silence shows only beside a later phase, or beside another source that goes on.
        let can_show = (self.phases() > 1 || self.case.file.logs.len() > 1) && self.case.goes_on(table);
        let lost =
            self.case.line_count(table)?.saturating_sub(line).saturating_add(self.case.late_company_lines(table));
        (can_show && lost >= FEWEST_LOST_LINES).then_some((table, line))
    }

    /// The last line of a table that has come by a phase.
    pub(crate) fn last_line(&self, phase: u32, table: &str) -> u64 {
        let first_phase = self.case.file.staging.first_phase.as_ref().filter(|_| phase < self.phases());
        let silent_source =
            self.silent_source().filter(|(silent, _)| self.condition == Condition::LogGap && *silent == table);
        let ends = [first_phase.and_then(|first| first.lines.get(table).copied()), silent_source.map(|(_, last)| last)];
        ends.into_iter().flatten().min().unwrap_or(u64::MAX)
    }
}
