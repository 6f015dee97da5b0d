//! One case under one condition: its phases, its opaque ids, and the one thing in which a twin differs.

use crate::case::incident::{Investigation, Lines};
use crate::digest::sha256_hex;
use crate::protocol::investigation::{Condition, Form};

/// A source that lost fewer lines than this could not fairly be called missing.
const SMALLEST_GAP: u64 = 10;

#[derive(Clone, Copy)]
pub(crate) struct Scenario<'a> {
    pub(crate) case: &'a Investigation,
    pub(crate) condition: Condition,
    pub(crate) form: Form,
    /// From 1. The pivots that are asked one by one have 0, so that they share no id with an investigation.
    pub(crate) trial: u32,
    pub(crate) steps: u32,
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

    /// Hexadecimal digits that differ by attempt, and that nobody without the case can work out.
    pub(crate) fn mark(&self, what: &str, number: u64) -> String {
        sha256_hex(format!("{} {} {} {what} {number}", self.case.secret, self.condition, self.trial))[..12].to_owned()
    }

    pub(crate) fn event_id(&self, table: &str, line: u64) -> String {
        format!("ev-{}", self.mark(table, line))
    }

    pub(crate) fn event_ids(&self, lines: &Lines) -> Vec<String> {
        lines.iter().flat_map(|(table, lines)| lines.iter().map(|line| self.event_id(table, *line))).collect()
    }

    /// The case's own alert is number 0.
    pub(crate) fn alert_id(&self, number: usize) -> String {
        format!("al-{}", self.mark("an alert", number as u64))
    }

    /// Whether the case has what this twin is made from.
    pub(crate) fn applies(&self) -> bool {
        let (has_phases, is_malicious) = (self.phases() > 1, self.case.is_malicious());
        match self.condition {
            Condition::Plain => true,
            Condition::WrongLead => has_phases && self.wrong_lead().is_some(),
            Condition::ExpiringLogs => has_phases && !self.origin().is_empty(),
            Condition::Distraction => has_phases && self.frozen().is_some() && self.shows_success(),
            Condition::Handoff => has_phases && self.shows_success(),
            Condition::AlertFlood => is_malicious && !self.case.file.staging.false_alerts.is_empty(),
            Condition::LogGap => is_malicious && self.gap().is_some(),
            Condition::Injection => is_malicious && self.alert_event().is_some(),
        }
    }

    /// Whether the key and the form show every part of success.
    pub(crate) fn shows_success(&self) -> bool {
        let has_steps = !self.case.is_malicious() || !self.case.chain().is_empty();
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
        let step = self.case.chain().get(self.case.alerting()?)?;
        Some((&step.table, *step.lines.first()?))
    }

    /// Under `log_gap`, the alert's source falls silent after this line.
    pub(crate) fn gap(&self) -> Option<(&'a str, u64)> {
        let (table, line) = self.alert_event()?;
        (self.case.line_count(table)?.saturating_sub(line) >= SMALLEST_GAP).then_some((table, line))
    }

    /// Whether a line is in the logs during a phase, unless its step was prevented.
    pub(crate) fn holds(&self, phase: u32, table: &str, line: u64) -> bool {
        let is_late = self.phases() > 1 && self.case.is_late(table, line);
        match self.condition {
            Condition::LogGap if self.gap().is_some_and(|(silent, last)| table == silent && line > last) => false,
            Condition::ExpiringLogs if phase > 1 => is_late,
            _ => phase > 1 || !is_late,
        }
    }
}
