//! An investigation case that has been checked, with its logs.

use std::sync::Arc;

use super::Labeller;
use super::company::Company;
use super::investigation::{ChainStep, InvestigationFile, Lines, Log, TrueVerdict};
use super::logs::Packed;
use crate::base::digest::sha256_hex;
use crate::base::flaw::Flaw;
use crate::base::json::{compact_json, json_value};
use crate::base::text::pattern;
use crate::protocol::attack::technique_ids;
use crate::protocol::investigation::ALL_EVENTS;
use crate::protocol::tools::MOST_EVIDENCE;

pub(crate) const MOST_TABLES: usize = 100;
const MOST_DECLARED: usize = 400;
const MOST_STEPS: usize = 500;

pub(crate) struct Investigation {
    pub(crate) file: InvestigationFile,
    /// In the order of the file's `logs`. Scoring needs none of them, so a verifier leaves this empty.
    pub(crate) logs: Vec<Packed>,
    /// The logs that the file's `company` names, which a verifier leaves out too.
    pub(crate) company: Option<Arc<Company>>,
    /// What event ids are derived from, so that a subject can guess none.
    pub(crate) secret: String,
}

impl Investigation {
    pub(crate) fn new(mut file: InvestigationFile, logs: Vec<Packed>) -> Self {
        for (log, packed) in file.logs.iter_mut().zip(&logs) {
            (log.lines, log.bytes, log.sha256) = (Some(packed.lines), None, Some(packed.sha256.clone()));
        }
        Self { file, logs, company: None, secret: String::new() }
    }

    pub(crate) fn lay_over(&mut self, company: &Arc<Company>) {
        (self.file.company, self.company) = (company.named.clone(), Some(company.clone()));
    }

    /// Its own logs and the company's, each with its name.
    pub(crate) fn all_logs(&self) -> impl Iterator<Item = (&Log, &Packed)> {
        let shared = self.file.company.iter().zip(self.company.iter().flat_map(|company| &company.logs));
        self.file.logs.iter().zip(&self.logs).chain(shared)
    }

    /// Names the logs as a package holds them, and fixes the secret.
    pub(crate) fn enrol(&mut self, position: usize, seed: &str) {
        for log in &mut self.file.logs {
            log.path = format!("logs/{:05}-{}.jsonl.gz", position + 1, log.table);
        }
        // Named by their content, so that a package holds each once.
        for log in &mut self.file.company {
            let digest = sha256_hex(log.sha256.as_deref().unwrap_or_default());
            log.path = format!("logs/company-{}-{}.jsonl.gz", &digest[..16], log.table);
        }
        // The key stays out of it, or a subject could try each verdict against an id that it was shown.
        self.secret = sha256_hex(compact_json(&(seed, &self.file.id, &self.file.logs)));
    }

    /// The same for any case with this evidence and key.
    pub(crate) fn content_digest(&self) -> String {
        let mut content = json_value(&self.file);
        // A log's path says only where the case stood in its plan. Its digest stays.
        for list in ["logs", "company"] {
            let logs = content.get_mut(list).and_then(serde_json::Value::as_array_mut);
            logs.into_iter().flatten().for_each(|log| log["path"] = serde_json::Value::Null);
        }
        // The inventory is neither evidence nor key.
        content.get_mut("staging").and_then(serde_json::Value::as_object_mut).map(|it| it.shift_remove("inventory"));
        super::content_digest(content)
    }

    pub(crate) fn is_malicious(&self) -> bool {
        self.file.key.verdict == TrueVerdict::Malicious
    }

    pub(crate) fn chain(&self) -> &[ChainStep] {
        self.file.key.chain.as_deref().unwrap_or_default()
    }

    /// Whether its steps say what the attacker held and used, as generated ones do.
    pub(crate) fn is_detailed(&self) -> bool {
        let is_generated = |step: &ChainStep| !step.events.is_empty() && self.file.staging.recording.is_none();
        self.chain().iter().any(|step| is_generated(step) || !step.indicators.is_empty())
    }

    /// Whether the key names a host or an account that the attacker held.
    pub(crate) fn has_footholds(&self) -> bool {
        self.is_malicious() && self.file.key.affected.as_ref().is_some_and(|names| !names.is_empty())
    }

    /// Whether it is an attack that gained nothing. In a thinner key, an empty `affected` may only mean "not known".
    pub(crate) fn is_blocked(&self) -> bool {
        let holds_nothing = self.chain().iter().all(|step| step.host.is_none() && step.account.is_none());
        self.is_detailed() && holds_nothing && self.file.key.affected.as_ref().is_some_and(Vec::is_empty)
    }

    pub(crate) fn is_generated(&self) -> bool {
        self.file.source.as_ref().is_some_and(|source| source.labelled_by == Some(Labeller::Generator))
    }

    /// Whether the key has labels that are scored by recall alone.
    pub(crate) fn is_recalled(&self) -> bool {
        !self.file.key.techniques.is_empty() || self.file.key.partial && !self.chain().is_empty()
    }

    pub(crate) fn line_count(&self, table: &str) -> Option<u64> {
        self.file.logs.iter().find(|log| log.table == table)?.lines
    }

    /// The lines of each step, hostile or harmless, earliest first.
    pub(crate) fn steps(&self) -> Vec<Lines> {
        let trail = self.file.key.trail.iter().flatten().map(|step| step.events.clone());
        self.chain().iter().map(ChainStep::all_lines).chain(trail).collect()
    }

    /// The position of the step that raised the alert: the one that is pivoted from no other.
    pub(crate) fn alerting(&self) -> Option<usize> {
        let trail = self.file.key.trail.iter().flatten().map(|step| step.from);
        self.chain().iter().map(|step| step.from).chain(trail).position(|from| from.is_none())
    }

    /// Whether a line comes only after the first phase.
    pub(crate) fn is_late(&self, table: &str, line: u64) -> bool {
        self.file.staging.phase_of(table, line) > 1
    }

    /// How many of the company's lines of a table exist by the first phase, if the case says so.
    pub(crate) fn early_company_lines(&self, table: &str) -> Option<u64> {
        self.file.staging.first_phase.as_ref()?.company.get(table).copied()
    }

    /// How many of them come only after the first phase.
    pub(crate) fn late_company_lines(&self, table: &str) -> u64 {
        let lines = self.file.company.iter().find(|log| log.table == table).and_then(|log| log.lines);
        lines.zip(self.early_company_lines(table)).map_or(0, |(all, early)| all.saturating_sub(early))
    }

    /// Whether a source would still be heard after the first phase. A recorded one may end early by itself, and a company
    /// has tables that seldom change.
    pub(crate) fn goes_on(&self, table: &str) -> bool {
        self.file.staging.recording.is_none() && self.file.company.is_empty()
            || self.is_late(table, self.line_count(table).unwrap_or(0))
            || self.late_company_lines(table) > 0
    }

    pub(crate) fn flaws(&self) -> Vec<Flaw> {
        let (file, mut flaws) = (&self.file, Vec::new());
        let mut refuse = |at: &[&str], cause: &str, remedy: &str| flaws.push(Flaw::new(at, cause, remedy));
        if file.alert.is_empty() {
            refuse(&["alert"], "the alert is empty", "give it at least a title");
        }
        if file.logs.len() > MOST_TABLES || self.steps().len() + file.key.techniques.len() > MOST_STEPS {
            refuse(&[], &format!("the case has over {MOST_TABLES} tables or {MOST_STEPS} steps"), "split it");
            return flaws;
        }
        for (position, log) in file.logs.iter().enumerate() {
            let name = log.table.to_lowercase();
            let taken = name == ALL_EVENTS
                || name.starts_with("sqlite_")
                || file.logs[..position].iter().any(|earlier| earlier.table.to_lowercase() == name);
            if log.columns.len() > MOST_DECLARED {
                refuse(
                    &["logs", &position.to_string()],
                    &format!("over {MOST_DECLARED} columns are declared"),
                    "list fewer",
                );
            }
            if taken || !pattern!("^[A-Za-z_][A-Za-z0-9_]{0,63}$").is_match(&log.table) {
                refuse(
                    &["logs", &position.to_string()],
                    &format!("`{}` cannot be a table's name", log.table),
                    "give each table a name of its own, in letters, digits and _",
                );
            }
        }
        if !file.company.is_empty()
            && !file.company.iter().map(|log| &log.table).eq(file.logs.iter().map(|log| &log.table))
        {
            refuse(&["company"], "the company's tables are not those of `logs`", "list the same, in the same order");
        }
        if !file.company.is_empty() && file.staging.recording.is_some() {
            refuse(&["company"], "a recording cannot be laid over a company", "remove `staging.recording`");
        }
        let (misplaced, verdict) = if self.is_malicious() {
            (file.key.trail.is_some(), "malicious")
        } else {
            (!self.chain().is_empty() || !file.key.techniques.is_empty(), "benign")
        };
        if misplaced {
            refuse(
                &["key"],
                &format!("the key's steps contradict its verdict, {verdict}"),
                "give a malicious case a `chain`, and a benign one a `trail`",
            );
        }
        let steps = if self.is_malicious() { "chain" } else { "trail" };
        let of_steps =
            self.steps().into_iter().enumerate().map(|(position, lines)| (steps, position.to_string(), lines));
        let of_facts = file.key.deciding.iter().map(|(name, lines)| ("deciding", name.clone(), lines.clone()));
        let of_context = file
            .key
            .context
            .iter()
            .map(|(table, lines)| ("context", table.clone(), Lines::from([(table.clone(), lines.clone())])));
        for (list, item, lines) in of_steps.chain(of_facts).chain(of_context) {
            let (at, noun) = (["key", list, &item], if list == steps { "step" } else { "evidence" });
            if lines.is_empty() && list == "deciding" {
                refuse(&at, "the fact has no events", "list the lines that show it, by table");
            }
            for (table, lines) in &lines {
                match self.line_count(table) {
                    None => refuse(
                        &at,
                        &format!("the {noun} is in the table `{table}`, which `logs` lacks"),
                        "name one of the case's tables",
                    ),
                    Some(count) if lines.is_empty() || lines.iter().any(|line| !(1..=count).contains(line)) => {
                        refuse(
                            &at,
                            &format!("the {noun}'s lines are not among the {count} of `{table}`"),
                            "list the lines that show it, counted from 1",
                        );
                    }
                    Some(_) => {}
                }
            }
        }
        if file.key.deciding.len() > MOST_EVIDENCE {
            let cause = format!("a report may cite only {MOST_EVIDENCE} events, and there are more facts");
            refuse(&["key", "deciding"], &cause, "keep those that the verdict rests on");
        }
        let marked = file.staging.recording.as_ref().and_then(|recording| recording.marked.as_ref());
        if marked.is_some_and(|(table, line)| !(1..=self.line_count(table).unwrap_or(0)).contains(line)) {
            refuse(
                &["staging", "recording", "marked"],
                "the marked event is not in the logs",
                "give a table and one of its lines",
            );
        }
        let of_steps = self.chain().iter().map(|step| &step.technique).enumerate().map(|each| ("chain", each));
        for (list, (position, id)) in
            of_steps.chain(file.key.techniques.iter().enumerate().map(|each| ("techniques", each)))
        {
            if technique_ids(id).count() != 1 {
                let cause = format!("`{id}` is not an ATT&CK technique id");
                refuse(&["key", list, &position.to_string()], &cause, "write one id, such as T1003.001");
            }
        }
        for (position, step) in self.chain().iter().enumerate() {
            let at = ["key", "chain", &position.to_string()];
            if step.from.is_some_and(|from| from == position || from >= self.chain().len()) {
                refuse(
                    &at,
                    "`from` names no other step",
                    "give the position, from 0, of the step that this one is pivoted from",
                );
            }
        }
        let of_trail = file.key.trail.iter().flatten().map(|step| step.after);
        for (position, after) in self.chain().iter().map(|step| step.after).chain(of_trail).enumerate() {
            if after.is_some_and(|after| after >= position) {
                let remedy = "give the position, from 0, of the step that this one goes on from";
                refuse(&["key", steps, &position.to_string()], "`after` names no earlier step", remedy);
            }
        }
        flaws.extend(file.staging.flaws(|table| file.logs.iter().any(|log| log.table == table)));
        flaws
    }
}
