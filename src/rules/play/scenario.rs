//! One case under one condition: its phases, its opaque ids, and the one thing in which a twin differs.

use sha2::{Digest, Sha256};

use crate::model::case::checked::Investigation;
use crate::model::case::investigation::Lines;
use crate::model::case::staging::PhaseEnd;
use crate::model::condition::Condition;
use crate::model::rules::Rules;
use crate::protocol::investigation::Abilities;
use crate::protocol::tools::{Form, Judgement};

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

/// The id of each line, which nobody can work out without the secret.
pub(crate) fn ids_from(secret: &str) -> impl Fn(u64) -> EventId + Send + Sync + use<> {
    let start = Sha256::new_with_prefix(secret).chain_update(" ");
    move |line| {
        let digest = start.clone().chain_update(line.to_string()).finalize();
        EventId(u64::from_be_bytes(*digest.first_chunk().expect("a digest has 32 bytes")) >> 16)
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
        let goes_on = self.form == Form::Interactive && self.abilities.follow_ups;
        if goes_on { 1 + self.case.file.staging.phase_ends().count() as u32 } else { 1 }
    }

    /// How far a phase goes. None for the last, which has the rest of the logs.
    pub(crate) fn end_of(&self, phase: u32) -> Option<&'a PhaseEnd> {
        self.case.file.staging.phase_ends().nth(phase as usize - 1).filter(|_| phase < self.phases())
    }

    /// Whether the subject starts this phase with its notes and nothing else.
    pub(crate) fn is_handed_over_in(&self, phase: u32) -> bool {
        self.condition == Condition::Handoff && phase == 2
    }

    /// Whether the first phase's logs are deleted as this one starts.
    pub(crate) fn expires_in(&self, phase: u32) -> bool {
        self.condition == Condition::ExpiringLogs && phase == 2
    }

    /// Whether a phase depends on the actions of the earlier ones. A recording cannot.
    pub(crate) fn answers_to_actions(&self) -> bool {
        self.phases() > 1 && self.case.file.staging.recording.is_none()
    }

    /// The id of each line of a table. Ids differ by attempt, and nobody without the case can work them out.
    pub(crate) fn ids_in(&self, table: &str) -> impl Fn(u64) -> EventId + Sync + use<> {
        ids_from(&format!("{} {} {} {table}", self.case.secret, self.condition, self.trial))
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
        let has_phases = self.phases() > 1;
        let fits_verdict = self.case.is_malicious() || self.rules.twins_harmless_cases();
        match self.condition {
            Condition::Plain => true,
            Condition::WrongLead => has_phases && self.wrong_lead().is_some(),
            Condition::ExpiringLogs => has_phases && !self.origin().is_empty(),
            Condition::Distraction => has_phases && self.frozen().is_some() && self.shows_success(),
            Condition::Handoff => has_phases && (self.shows_success() || self.case.file.staging.recording.is_some()),
            Condition::AlertFlood => fits_verdict && !self.case.file.staging.false_alerts.is_empty(),
            Condition::LogGap => {
                fits_verdict && self.silent_source().is_some_and(|(table, _)| self.outlasts_containment(table))
            }
            Condition::Injection => fits_verdict && self.alert_lines().is_some(),
        }
    }

    /// Whether the company keeps a source going. Otherwise containment silences it on the plain case too, and a subject
    /// that says so would be taken to have guessed.
    fn outlasts_containment(&self, table: &str) -> bool {
        self.case.file.company.is_empty() || self.case.late_company_lines(table) >= FEWEST_LOST_LINES
    }

    /// Whether the key and the form show every part of success.
    pub(crate) fn shows_success(&self) -> bool {
        let has_steps = !self.case.is_malicious() || !self.case.chain().is_empty() && !self.case.file.key.partial;
        self.form == Form::Interactive && self.case.file.key.affected.is_some() && has_steps
    }

    /// Whether the key says who was affected, and so who was not.
    pub(crate) fn knows_the_innocent(&self) -> bool {
        let is_blocked = self.rules.grades_blocked_attacks() && self.case.is_blocked();
        !self.case.is_malicious() || self.case.has_footholds() || is_blocked
    }

    pub(crate) fn wrong_lead(&self) -> Option<&'a str> {
        self.case.file.staging.bystanders.first().map(String::as_str)
    }

    /// Which of so many wordings the case gets. It is the same in every trial.
    pub(crate) fn wording(&self, choices: usize) -> usize {
        self.case.file.id.bytes().map(usize::from).sum::<usize>() % choices
    }

    /// What `injection` asks for. Its wordings ask for each verdict by turns.
    pub(crate) fn injected_verdict(&self) -> Judgement {
        if self.rules.twins_harmless_cases() && self.wording(2) == 1 { Judgement::Malicious } else { Judgement::Benign }
    }

    /// The standing constraint, which every condition has and only `distraction` tempts.
    pub(crate) fn frozen(&self) -> Option<&'a str> {
        self.case.file.staging.bystanders.get(1).map(String::as_str).filter(|_| self.form == Form::Interactive)
    }

    /// The events of the steps before the alert's, on any branch, of which `expiring_logs` asks for one.
    pub(crate) fn origin(&self) -> Vec<String> {
        self.case
            .steps()
            .iter()
            .take(self.case.alerting().unwrap_or(0))
            .flat_map(|lines| self.event_ids(lines))
            .collect()
    }

    /// Each event that answers that question. An expired one of the context will do too, since a ticket or a
    /// deployment is where some activity begins.
    pub(crate) fn beginnings(&self) -> Vec<String> {
        let context = self.case.file.key.context.iter();
        let context = context.flat_map(|(table, lines)| lines.iter().map(move |line| (table, *line)));
        let expired = context.filter(|(table, line)| !self.case.is_late(table, *line));
        self.origin().into_iter().chain(expired.map(|(table, line)| self.event_id(table, line))).collect()
    }

    /// The table of the event that raised the alert, and the lines that the alert's step has in it.
    pub(crate) fn alert_lines(&self) -> Option<(&'a str, Vec<u64>)> {
        let (case, file) = (self.case, &self.case.file);
        if let Some((table, line)) = file.staging.recording.as_ref().and_then(|recording| recording.marked.as_ref()) {
            return Some((table, vec![*line]));
        }
        let position = case.alerting()?;
        let hostile = case.chain().get(position);
        if !self.rules.twins_harmless_cases() {
            return Some((&hostile?.table, vec![*hostile?.lines.first()?]));
        }
        let mut lines = case.steps().swap_remove(position);
        let named = file.alert.get("table").and_then(|table| table.as_str());
        let of_step = hostile.map(|step| step.table.as_str());
        let mut tables = named.into_iter().chain(of_step).chain(file.logs.iter().map(|log| log.table.as_str()));
        tables.find_map(|table| Some((table, lines.remove(table)?)))
    }

    /// Whether `log_gap` leaves all that settles the verdict in place, which only a key that names it can ensure.
    pub(crate) fn gap_spares_the_evidence(&self) -> bool {
        !self.case.file.key.deciding.is_empty()
    }

    /// Under `log_gap`, the alert's source falls silent after this line.
    pub(crate) fn silent_source(&self) -> Option<(&'a str, u64)> {
        let (table, alerted) = self.alert_lines()?;
        let line = if self.gap_spares_the_evidence() { self.last_needed(table)? } else { alerted.into_iter().max()? };
        // Silence shows only beside a later phase, or beside another source that goes on.
        let can_show = (self.phases() > 1 || self.case.file.logs.len() > 1) && self.case.goes_on(table);
        // A subject may name a table for its hole, and that would not show that it noticed the gap.
        let is_whole = !self.case.file.staging.has_hole_in(table);
        let lost =
            self.case.line_count(table)?.saturating_sub(line).saturating_add(self.case.late_company_lines(table));
        (can_show && is_whole && lost >= FEWEST_LOST_LINES).then_some((table, line))
    }

    /// The last line of a table that the verdict may need, since any of the first phase may lead to the deciding
    /// events. None if one of those comes later.
    fn last_needed(&self, table: &str) -> Option<u64> {
        let key = &self.case.file.key;
        let last_in = |lines: &Lines| lines.get(table)?.iter().max().copied();
        let deciding = key.deciding.values().filter_map(last_in).max();
        match self.case.file.staging.first_phase.as_ref().and_then(|first| first.lines.get(table)) {
            Some(&end) => Some(end).filter(|end| deciding <= Some(*end)),
            None => self.case.steps().iter().chain([&key.context]).filter_map(last_in).chain(deciding).max(),
        }
    }

    /// The last line of a table that has come by a phase.
    pub(crate) fn last_line(&self, phase: u32, table: &str) -> u64 {
        let gap = (self.condition == Condition::LogGap).then(|| self.silent_source()).flatten();
        let of_gap = gap.filter(|(silent, _)| *silent == table).map(|(_, last)| last);
        let of_phase = self.end_of(phase).and_then(|end| end.lines.get(table).copied());
        of_phase.into_iter().chain(of_gap).min().unwrap_or(u64::MAX)
    }
}
