//! Fits a plan to what its kind of subject can be asked.

use crate::base::flaw::Flaw;
use crate::base::input::MIB;
use crate::model::case::logs::LARGEST_WHOLE;
use crate::model::case::logs::Packed;
use crate::model::plan::Plan;
use crate::model::plan::file::PlanFile;
use crate::protocol::settings::SubjectKind;
use crate::protocol::settings::kind::HttpSettings;
use crate::protocol::strategy::Strategy;
use crate::protocol::tools::Form;
use crate::rules::play::schedule::Schedule;
use crate::subject::product::templates::sends;

impl PlanFile {
    /// Writes the form and the strategies out, so that the stored plan says what ran.
    pub(super) fn fit_to_subject(&mut self) {
        (self.investigation.form, self.hunt.strategies) = (Some(self.form()), Some(self.strategies().to_vec()));
        if self.subject.is_watched() && self.subject.takes.is_none() {
            self.subject.takes = Some(self.subject.sent_inputs().unwrap_or_default());
        }
    }

    pub(super) fn fit_flaws(&self) -> Vec<Flaw> {
        let (kind, abilities) = (self.subject.kind, self.subject.abilities());
        let mut flaws = Vec::new();
        if !kind.takes_turns() && !abilities.is_watched && self.form() == Form::Interactive {
            let cause = format!("a subject of kind `{kind}` takes no turns");
            flaws.push(Flaw::new(&["investigation", "form"], cause, "write `form: whole`, or give it a `gateway`"));
        }
        if abilities.is_watched && self.form() == Form::Whole {
            let cause = "a product with a gateway searches the logs, and does not get them whole";
            flaws.push(Flaw::new(&["investigation", "form"], cause, "remove `form`, or the `gateway`"));
        }
        flaws.extend(self.subject.watch_flaws());
        let takes_rounds = |strategy: &&Strategy| strategy.is_pipeline() || **strategy == Strategy::Tot;
        if let Some(strategy) = self.strategies().iter().find(takes_rounds).filter(|_| kind == SubjectKind::Offline) {
            let cause = format!("`{strategy}` asks in many rounds, and an `offline` subject is asked once");
            flaws.push(Flaw::new(&["hunt", "strategies"], cause, "write `strategies: [direct]`"));
        }
        let remedy = if kind == SubjectKind::Mcp {
            "remove it, or write `fresh_context: true` if the agent starts each task with an empty context"
        } else if abilities.is_watched {
            "remove it, or see in docs/subjects/watched.md what the product must take and give for it"
        } else {
            "remove it: alert_flood needs a report's `answers`, and log_gap its `unknown`, in `result` or `reports`"
        };
        for condition in self.investigation.conditions.iter().flatten().filter(|it| !it.can_assess(abilities)) {
            let cause = format!("this subject cannot be assessed under `{condition}`");
            flaws.push(Flaw::new(&["investigation", "conditions"], cause, remedy));
        }
        flaws
    }
}

impl Plan {
    pub(super) fn schedule_flaws(&self) -> Vec<Flaw> {
        let is_too_large = |logs: &[Packed]| logs.iter().map(|log| log.unpacked_bytes).sum::<u64>() > LARGEST_WHOLE;
        if let Some(case) =
            self.investigations.iter().find(|case| self.file.form() == Form::Whole && is_too_large(&case.logs))
        {
            let cause =
                format!("the logs of `{}` are over {} MiB, too much for one prompt", case.file.id, LARGEST_WHOLE / MIB);
            return vec![Flaw::new(
                &["investigation", "form"],
                cause,
                "use the interactive form, or fewer events: `suite import logs` takes --from and --until",
            )];
        }
        let schedule = Schedule::of(self);
        match (schedule.attempts(), schedule.left_out) {
            (0, 0) => vec![Flaw::new(
                &["hunt", "tasks"],
                "no case has a key for any task that would run",
                "list tasks that the cases have keys for",
            )],
            (0, _) => vec![Flaw::new(
                &["budget", "attempts"],
                "the budget does not cover one whole case",
                "raise it, or run fewer tasks, strategies or trials",
            )],
            _ => Vec::new(),
        }
    }

    /// Questions that an `http` subject would be paid for and never shown, or whose answers nothing points at.
    pub(super) fn unaskable(&self) -> Vec<Flaw> {
        let Some(HttpSettings { submit, result, callback, .. }) = self.subject.http() else { return Vec::new() };
        let sends = |names: &[&str]| submit.as_ref().is_some_and(|submit| sends(submit, names));
        let schedule = Schedule::of(self);
        let has_questions = !(schedule.rounds.is_empty() && schedule.pivots.is_empty());
        let mut flaws = Vec::new();
        if has_questions && !(sends(&["prompt", "messages"]) && result.text.is_some() && callback.is_none()) {
            let remedy = "put {{ prompt }} in `submit.body` and add `result.text`, with no `callback`, or run no hunts and no short questions";
            flaws.push(Flaw::new(
                &["subject", "submit"],
                "the plan has questions that this product is not sent",
                remedy,
            ));
        }
        if submit.is_some() && !schedule.investigations.is_empty() && !sends(&["alert", "alerts", "prompt", "messages"])
        {
            let remedy = "put {{ alert }} or {{ prompt }} in it";
            flaws.push(Flaw::new(&["subject", "submit", "body"], "the product is never sent the alert", remedy));
        }
        if self.subject.abilities.answers
            && result.verdict.is_some()
            && !self.subject.is_watched()
            && !sends(&["alerts", "prompt", "messages"])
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
}

/// Whether an `http` subject gets none of the logs that the cases have.
pub(crate) fn withholds_logs(plan: &Plan) -> bool {
    let Some(HttpSettings { submit: Some(submit), stage: None, .. }) = plan.subject.http() else { return false };
    let has_logs = plan.investigations.iter().any(|case| !case.logs.is_empty());
    has_logs && !sends(submit, &["logs", "events", "prompt", "messages"])
}
