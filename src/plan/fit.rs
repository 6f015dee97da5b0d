//! Fits a plan to what its kind of subject can be asked.

use super::Plan;
use super::file::PlanFile;
use crate::input::Flaw;
use crate::protocol::investigation::Form;
use crate::protocol::strategy::Strategy;
use crate::subject::product::templates::sends;
use crate::subject::settings::SubjectKind;

impl PlanFile {
    /// A product that takes no turns is by default asked each thing whole.
    pub(crate) fn form(&self) -> Form {
        self.investigation.form.unwrap_or(if self.subject.kind.takes_turns() { Form::Interactive } else { Form::Whole })
    }

    pub(crate) fn strategies(&self) -> &[Strategy] {
        let usual = if self.subject.kind.takes_turns() { &[Strategy::Guided] } else { &[Strategy::Direct] };
        self.hunt.strategies.as_deref().unwrap_or(usual)
    }

    /// Writes those two out, so that the stored plan says what ran.
    pub(super) fn fit_to_subject(&mut self) {
        (self.investigation.form, self.hunt.strategies) = (Some(self.form()), Some(self.strategies().to_vec()));
    }

    pub(super) fn fit_flaws(&self) -> Vec<Flaw> {
        let (kind, abilities) = (self.subject.kind, self.subject.abilities());
        let mut flaws = Vec::new();
        if !kind.takes_turns() && self.form() == Form::Interactive {
            let cause = format!("a subject of kind `{kind}` takes no turns");
            flaws.push(Flaw::new(&["investigation", "form"], cause, "write `form: whole`"));
        }
        let takes_rounds = |strategy: &&Strategy| strategy.is_pipeline() || **strategy == Strategy::Tot;
        if let Some(strategy) = self.strategies().iter().find(takes_rounds).filter(|_| kind == SubjectKind::Offline) {
            let cause = format!("`{strategy}` asks in many rounds, and an `offline` subject is asked once");
            flaws.push(Flaw::new(&["hunt", "strategies"], cause, "write `strategies: [direct]`"));
        }
        let remedy = match kind {
            SubjectKind::Mcp => {
                "remove it, or write `fresh_context: true` if the agent starts each task with an empty context"
            }
            _ => {
                "remove it: alert_flood needs a report's `answers`, and log_gap its `unknown`, in `result` or `reports`"
            }
        };
        for condition in self.investigation.conditions.iter().flatten().filter(|it| !abilities.suffice_for(**it)) {
            let cause = format!("this subject cannot be assessed under `{condition}`");
            flaws.push(Flaw::new(&["investigation", "conditions"], cause, remedy));
        }
        flaws
    }
}

impl Plan {
    /// Questions that an `http` subject would be paid for and never shown, or whose answers nothing points at.
    pub(super) fn unaskable(&self) -> Vec<Flaw> {
        let subject = &self.file.subject;
        let Some(result) = &subject.result else { return Vec::new() };
        let schedule = self.schedule();
        let has_questions = !(schedule.rounds.is_empty() && schedule.pivots.is_empty());
        let mut flaws = Vec::new();
        if has_questions && !(sends(subject, &["prompt", "messages"]) && result.text.is_some()) {
            let remedy =
                "put {{ prompt }} in `submit.body` and add `result.text`, or run no hunts and no short questions";
            flaws.push(Flaw::new(
                &["subject", "submit"],
                "the plan has questions that this product is not sent",
                remedy,
            ));
        }
        if !schedule.investigations.is_empty() && !sends(subject, &["alert", "alerts", "prompt", "messages"]) {
            let remedy = "put {{ alert }} or {{ prompt }} in it";
            flaws.push(Flaw::new(&["subject", "submit", "body"], "the product is never sent the alert", remedy));
        }
        if subject.abilities().answers && result.verdict.is_some() && !sends(subject, &["alerts", "prompt", "messages"])
        {
            let remedy = "put {{ alerts }} or {{ prompt }} in `submit.body`, or remove `answers`";
            flaws.push(Flaw::new(
                &["subject", "result", "answers"],
                "the product is never sent a queue of alerts",
                remedy,
            ));
        }
        flaws
    }

    /// Whether an `http` subject gets none of the logs that the cases have.
    pub(crate) fn withholds_logs(&self) -> bool {
        let subject = &self.file.subject;
        let has_logs = self.investigations.iter().any(|case| !case.logs.is_empty());
        subject.submit.is_some()
            && has_logs
            && subject.stage.is_none()
            && !sends(subject, &["logs", "events", "prompt", "messages"])
    }
}
