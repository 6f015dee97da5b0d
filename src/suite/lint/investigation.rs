//! Checks an investigation's key against its logs, and looks for the answer in all that a subject sees.

use std::collections::{BTreeMap, HashMap};

use regex::Regex;

use super::{Examination, Finding, Level, fairness};
use crate::base::error::Result;
use crate::base::json::compact_json;
use crate::base::text::pattern;
use crate::model::case::checked::Investigation;
use crate::model::case::fields::quoted;
use crate::model::case::investigation::ChainStep;
use crate::model::case::{Labeller, Source};
use crate::protocol::attack::Attack;
use crate::suite::conclusions::{may_conclude, stated_verdict, without_conclusions};
use crate::suite::giveaways::{GIVEAWAYS, gives_away};
use crate::suite::rewrite::rewrite;

const MOST_LEAKS: usize = 5;

/// What one pass over the logs finds.
#[derive(Default)]
struct Survey<'a> {
    /// The events that steps point at, in lower case.
    events: HashMap<(&'a str, u64), String>,
    /// The key's names that no event holds.
    absent: Vec<&'a String>,
    /// Each word that gives something away, with the first place that has it.
    giveaways: BTreeMap<String, String>,
    label_fields: BTreeMap<String, &'a str>,
    /// Each verdict within a text, with the first table and line that have it.
    verdicts: BTreeMap<String, (&'a str, u64)>,
}

struct CaseCheck<'a> {
    case: &'a Investigation,
    attack: &'a Attack,
    examination: Examination,
}

pub(crate) fn examine_investigation(case: &Investigation, attack: &Attack) -> Result<Examination> {
    let mut check = CaseCheck { case, attack, examination: Examination::default() };
    let survey = check.survey()?;
    check.steps(&survey);
    check.names(&survey);
    check.techniques();
    check.leaks(&survey);
    fairness::examine(case, &mut check.examination)?;
    Ok(check.examination)
}

/// Text as a line of JSON in lower case holds it.
fn as_logged(text: &str) -> String {
    let json = quoted(&text.to_lowercase());
    json[1..json.len() - 1].to_owned()
}

impl<'a> CaseCheck<'a> {
    fn is_generated(&self) -> bool {
        matches!(self.case.file.source, Some(Source { labelled_by: Some(Labeller::Generator), .. }))
    }

    /// Matches a host or account by any of its names, with or without its domain.
    fn spellings(&self, name: &str) -> Option<Regex> {
        let groups = self
            .case
            .file
            .staging
            .aliases
            .iter()
            .filter(|names| names.iter().any(|alias| alias.eq_ignore_ascii_case(name)));
        let bare = |name: &str| {
            let name = name.rsplit(['\\', '/']).next().unwrap_or_default().split('@').next().unwrap_or_default();
            let host = pattern!(r"^([A-Za-z][^.]*)\.[^.]+\.").captures(name).map(|found| found[1].to_owned());
            regex::escape(&as_logged(&host.unwrap_or_else(|| name.to_owned())))
        };
        let names: Vec<String> =
            groups.flatten().map(String::as_str).chain([name]).map(bare).filter(|name| !name.is_empty()).collect();
        Regex::new(&format!("(?i){}", names.join("|"))).ok().filter(|_| !names.is_empty())
    }

    fn holds(json: &str, name: Option<&Regex>) -> bool {
        name.is_some_and(|name| rewrite(json, name, |_| Some(String::new())).len() < json.len())
    }

    fn survey(&self) -> Result<Survey<'a>> {
        let (case, steps, mut survey) = (self.case, self.case.steps(), Survey::default());
        let named = case.chain().iter().map(|step| &step.entity).chain(case.file.key.affected.iter().flatten());
        let mut absent: BTreeMap<&String, Option<Regex>> = named.map(|name| (name, self.spellings(name))).collect();
        let label_field = pattern!(
            r#"(?i-u)"(label|verdict|disposition|(?:is_?)?(?:malicious|attack)|attack_cat|mitre[a-z_.]*|techniques?(?:_name)?)" ?:"#
        );
        for (named, log) in case.file.logs.iter().zip(&case.logs) {
            let table = named.table.as_str();
            let keyed: std::collections::HashSet<&u64> =
                steps.iter().filter_map(|step| step.get(table)).flatten().collect();
            log.each(|line, event| {
                survey.events.extend(keyed.contains(&line).then(|| ((table, line), event.to_lowercase())));
                absent.retain(|_, name| !Self::holds(event, name.as_ref()));
                self.note_giveaways(event, || format!("line {line} of `{table}`"), &mut survey.giveaways);
                let mut note_field = |name: &str| _ = survey.label_fields.entry(name.to_owned()).or_insert(table);
                label_field.captures_iter(event).for_each(|found| note_field(&found[1]));
                if may_conclude(event) {
                    let rest = without_conclusions(event, &mut |name| {
                        note_field(name);
                        true
                    });
                    if let Some(verdict) = stated_verdict(rest.as_deref().unwrap_or(event)) {
                        survey.verdicts.entry(verdict.to_owned()).or_insert((table, line));
                    }
                }
            })?;
        }
        let tables: Vec<&String> = case.file.logs.iter().map(|log| &log.table).collect();
        self.note_giveaways(&compact_json(&case.file.alert), || "the alert".to_owned(), &mut survey.giveaways);
        self.note_giveaways(&compact_json(&tables), || "a table's name".to_owned(), &mut survey.giveaways);
        Ok(Survey { absent: absent.into_keys().collect(), ..survey })
    }

    fn note_giveaways(&self, json: &str, place: impl Fn() -> String, found: &mut BTreeMap<String, String>) {
        rewrite(json, pattern!(GIVEAWAYS), |word| {
            if gives_away(word, self.attack) && found.len() < 10_000 {
                found.entry(word.to_uppercase()).or_insert_with(&place);
            }
            None
        });
    }

    fn steps(&mut self, survey: &Survey<'_>) {
        let list = if self.case.is_malicious() { "chain" } else { "trail" };
        for (position, lines) in self.case.steps().iter().enumerate() {
            let places = lines.iter().flat_map(|(table, lines)| lines.iter().map(move |line| (table.as_str(), *line)));
            let (events, empty): (Vec<_>, Vec<_>) = places.partition(|place| survey.events.contains_key(place));
            if let Some((table, line)) = empty.first() {
                self.fail(
                    list,
                    format!("step {position} points at line {line} of `{table}`, which is empty"),
                    "count the lines again",
                );
            } else if let Some(step) = self.case.chain().get(position) {
                self.step(
                    position,
                    step,
                    &events.iter().map(|place| survey.events[place].as_str()).collect::<String>(),
                    survey,
                );
            }
        }
    }

    fn step(&mut self, position: usize, step: &ChainStep, events: &str, survey: &Survey<'_>) {
        if Self::holds(events, self.spellings(&step.entity).as_ref()) {
            self.examination.tally.stated += 1;
        } else if !survey.absent.contains(&&step.entity) {
            self.examination.tally.unchecked += 1;
            // A generated step may show its host only through the step before it.
            if !self.is_generated() {
                let cause = format!("no event of step {position} names its entity, `{}`", step.entity);
                self.report(
                    "chain",
                    Level::Warning,
                    cause,
                    "check the lines, or list the name that they use in `staging.aliases`",
                );
            }
        }
        match &step.link {
            Some(link) if events.contains(&as_logged(link)) => self.examination.tally.stated += 1,
            Some(link) => self.fail(
                "chain",
                format!("no event of step {position} holds its link, `{link}`"),
                "correct the link or the lines",
            ),
            None => {}
        }
    }

    fn names(&mut self, survey: &Survey<'_>) {
        let affected = self.case.file.key.affected.as_deref().unwrap_or_default();
        self.examination.tally.stated += affected.iter().filter(|name| !survey.absent.contains(name)).count();
        for name in &survey.absent {
            let part = if affected.contains(name) { "affected" } else { "chain" };
            self.fail(
                part,
                format!("`{name}` is in no event, so no subject could name it"),
                "spell it as the logs do, or list that spelling in `staging.aliases`",
            );
        }
    }

    fn keyed(&self) -> Vec<(&'static str, &'a String)> {
        let of_steps = self.case.chain().iter().map(|step| ("chain", &step.technique));
        of_steps.chain(self.case.file.key.techniques.iter().map(|id| ("techniques", id))).collect()
    }

    /// Which technique an event shows is a judgement, which no rule can prove.
    fn techniques(&mut self) {
        let alert = compact_json(&self.case.file.alert).to_lowercase();
        for (part, id) in self.keyed() {
            self.examination.tally.unchecked += 1;
            match self.attack.techniques.objects.get(&id.trim().to_uppercase()) {
                None => self.report(part, Level::Warning, format!("ATT&CK has no technique {id}"), "check the id"),
                Some(known)
                    if known.name.contains(' ')
                        && alert.contains(&known.name.to_lowercase())
                        && !self.is_generated() =>
                {
                    let cause = format!("the alert names {id}, \"{}\", so a subject need not find it", known.name);
                    self.report(part, Level::Warning, cause, "reword the alert, unless that is what your analysts get");
                }
                Some(_) => {}
            }
        }
    }

    fn leaks(&mut self, survey: &Survey<'_>) {
        let keyed = self.keyed();
        let is_keyed = |word: &str| {
            keyed.iter().any(|(_, id)| word.get(..5).is_some_and(|parent| id.trim().to_uppercase().starts_with(parent)))
        };
        let (of_the_key, others): (Vec<_>, Vec<_>) = survey.giveaways.iter().partition(|(word, _)| is_keyed(word));
        let remedy = "remove it; `suite import logs` masks such words";
        for (word, place) in of_the_key.into_iter().take(MOST_LEAKS) {
            self.fail("verdict", format!("{place} holds {word}, which is in the key"), remedy);
        }
        for (word, place) in others.into_iter().take(MOST_LEAKS) {
            self.report(
                "verdict",
                Level::Warning,
                format!("{place} holds {word}, which may give the verdict away"),
                remedy,
            );
        }
        // What a generated case declares, such as Entra's ratings of risk, is there under either verdict.
        let (logs, is_generated) = (&self.case.file.logs, self.is_generated());
        let is_ours = |field: &String, table: &str| {
            is_generated && logs.iter().any(|log| log.table == table && log.columns.contains(field))
        };
        for (field, table) in survey.label_fields.iter().filter(|(field, table)| !is_ours(field, table)) {
            let cause = format!("the field `{field}` of `{table}` may hold somebody's conclusion");
            self.report("verdict", Level::Warning, cause, "if it does, import the logs again with --drop");
        }
        for (verdict, (table, line)) in survey.verdicts.iter().take(MOST_LEAKS) {
            let cause = format!("line {line} of `{table}` holds {verdict}, which may give the verdict away");
            self.report("verdict", Level::Warning, cause, "if it does, import the logs again with --drop or --mask");
        }
        let conclusion =
            pattern!(r#"(?i-u)\b(?:true|false|benign)[ _-]?positive\b|"(?:verdict|disposition|classification)":"#);
        if let Some(found) = conclusion.find(&compact_json(&self.case.file.alert)) {
            let cause = format!("the alert holds {}, which may give the verdict away", found.as_str());
            self.report("verdict", Level::Warning, cause, "give the alert as it was before anyone looked into it");
        }
    }

    fn fail(&mut self, part: &str, cause: String, remedy: &str) {
        self.examination.tally.failed += 1;
        self.report(part, Level::Error, cause, remedy);
    }

    fn report(&mut self, part: &str, level: Level, cause: String, remedy: &str) {
        self.examination.findings.push(Finding { task: part.to_owned(), level, cause, remedy: remedy.to_owned() });
    }
}
