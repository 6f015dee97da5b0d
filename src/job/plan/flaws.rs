//! What is wrong with a plan that is to be run.

use crate::base::error::did_you_mean;
use crate::base::flaw::{Flaw, MOST_FLAWS};
use crate::model::plan::file::{HuntOptions, InvestigationOptions, MOST_CONCURRENCY, PlanFile};
use crate::protocol::strategy::Strategy;
use crate::protocol::tools::Form;
use crate::protocol::workflow::Workflow;

const LONGEST_TITLE: usize = 300;

impl InvestigationOptions {
    fn flaws(&self) -> Vec<Flaw> {
        let flaw = |field: &str, cause: String, remedy: String| Flaw::new(&["investigation", field], cause, remedy);
        let impossible = self
            .conditions
            .iter()
            .flatten()
            .filter(|condition| self.form == Some(Form::Whole) && condition.needs_turns());
        impossible
            .map(|condition| {
                flaw(
                    "conditions",
                    format!("`{condition}` needs turns, and the `whole` form has none"),
                    "remove it".to_owned(),
                )
            })
            .collect()
    }
}

impl PlanFile {
    pub(super) fn flaws(&self, workflow: &Workflow) -> Vec<Flaw> {
        let mut flaws = self.subject.flaws();
        let mut refuse = |at: &[&str], cause: &str, remedy: &str| flaws.push(Flaw::new(at, cause, remedy));
        let shown = [
            (&["title"][..], &self.title),
            (&["organization"], &self.organization),
            (&["subject", "name"], &self.subject.name),
            (&["subject", "version"], &self.subject.version),
            (&["subject", "model"], &self.subject.model),
        ];
        for (at, _) in
            shown.iter().filter(|(_, text)| text.as_ref().is_some_and(|text| text.chars().count() > LONGEST_TITLE))
        {
            refuse(
                at,
                &format!("`{}` is over {LONGEST_TITLE} characters", at.join(".")),
                "shorten it, so that it fits the report's first page",
            );
        }
        if self.title.as_ref().is_some_and(|title| title.trim().is_empty()) {
            refuse(&["title"], "the title is blank", "fill it in, or leave it out");
        }
        if self.seed.as_ref().is_some_and(|seed| seed.contains('\n')) {
            refuse(&["seed"], "the seed holds a line break", "write it on one line");
        }
        if self.ssp.as_ref().is_some_and(|url| url.password().is_some() || !url.username().is_empty()) {
            refuse(&["ssp"], "the address holds a login, which the package would keep", "remove it");
        }
        if !(1..=MOST_CONCURRENCY).contains(&self.concurrency) {
            refuse(&["concurrency"], "`concurrency` is out of range", &format!("give 1 to {MOST_CONCURRENCY}"));
        }
        if self.budget.attempts == Some(0)
            || self.budget.calls == Some(0)
            || self.budget.cost.is_some_and(|cost| !cost.is_normal() || cost < 0.0)
        {
            refuse(&["budget"], "the budget allows nothing", "give each cap a number above 0, or leave it out");
        }
        if self.budget.cost.is_some() && self.subject.prices.is_none() {
            refuse(
                &["budget", "cost"],
                "a cap on cost needs prices",
                "add `prices` to the subject: `input` and `output` per million tokens, or the price of an `attempt`",
            );
        }
        if self.gates.as_ref().is_some_and(Vec::is_empty) {
            refuse(
                &["gates"],
                "`gates` is empty, so nothing would be judged",
                "list some, or remove the key to get those of `intended_use`",
            );
        }
        flaws.extend(self.fit_flaws());
        flaws.extend(self.suite_flaws());
        flaws.extend(self.hunt.flaws(self.strategies(), workflow));
        flaws.extend(self.investigation.flaws());
        flaws
    }

    fn suite_flaws(&self) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        if self.suites.is_empty() {
            flaws.push(Flaw::new(&["suites"], "there is no suite", "add `- path: FOLDER` or `- generate: {hunts: N}`"));
        }
        for (position, suite) in self.suites.iter().enumerate() {
            let at = ["suites", &position.to_string()];
            match (&suite.generate, &suite.path) {
                (None, Some(_)) => {}
                (Some(_), None) if self.seed.as_ref().is_none_or(|seed| seed.trim().is_empty()) => {
                    flaws.push(Flaw::new(
                        &at,
                        "generated cases need a `seed`",
                        "add one that is random, and keep it from the subject's maker",
                    ));
                }
                (Some(_), None) => {}
                _ => flaws.push(Flaw::new(
                    &at,
                    "a suite is either `generate` or `path`",
                    "give exactly one of them in each item",
                )),
            }
        }
        flaws
    }
}

impl HuntOptions {
    fn flaws(&self, strategies: &[Strategy], workflow: &Workflow) -> Vec<Flaw> {
        let mut flaws = Vec::new();
        let mut refuse = |cause: String, remedy: &str| flaws.push(Flaw::new(&["hunt", "strategies"], cause, remedy));
        if strategies.is_empty() {
            refuse("there is no strategy".to_owned(), "list some, or remove the key to get `guided`");
        }
        for (position, strategy) in strategies.iter().enumerate() {
            if strategy.is_diagnostic() && (position == 0 || !strategies.contains(&Strategy::Guided)) {
                refuse(
                    format!("`{strategy}` only explains the errors of `guided`, and is not the subject's own score"),
                    "list `guided` before it",
                );
            }
        }
        if self.tasks.as_ref().is_some_and(Vec::is_empty) {
            flaws.push(Flaw::new(
                &["hunt", "tasks"],
                "`tasks` is empty",
                "list some, or remove the key to run every task",
            ));
        }
        for (position, task) in
            self.tasks.iter().flatten().enumerate().filter(|(_, task)| workflow.task(task).is_none()).take(MOST_FLAWS)
        {
            let remedy = did_you_mean(task, workflow.task_ids())
                .unwrap_or_else(|| "the manual's page on the hunt lists the tasks".to_owned());
            flaws.push(Flaw::new(&["hunt", "tasks", &position.to_string()], format!("unknown task `{task}`"), remedy));
        }
        flaws
    }
}
