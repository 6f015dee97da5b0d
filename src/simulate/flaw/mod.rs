//! Small flawed functions for `patch`, with their fixes and hidden tests.
//!
//! Each kind is a file in `storylines/flaws`. Its tests demand only what its contract says, so any right fix passes.

#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use crate::model::case::hunt::PatchTests;

/// Ends every contract, so that no subject fails for assuming Node or a browser.
const RUNTIME: &str = "Runs as plain ECMAScript, with no modules, clock or I/O.";

macro_rules! embedded {
    ($($kind:literal),* $(,)?) => {
        [$(($kind, include_str!(concat!("../../../storylines/flaws/", $kind, ".yaml")))),*]
    };
}

/// A seed picks by position, so a new order changes every generated case.
const FILES: [(&str, &str); 16] = embedded![
    "path-traversal",
    "sql-injection",
    "html-escaping",
    "open-redirect",
    "prototype-pollution",
    "missing-ownership",
    "mass-assignment",
    "header-injection",
    "log-injection",
    "shell-injection",
    "negative-quantity",
    "unsigned-token",
    "url-allow-list",
    "unbounded-size",
    "origin-suffix",
    "expiry-unchecked",
];
static TEMPLATES: LazyLock<[FlawTemplate; FILES.len()]> =
    LazyLock::new(|| FILES.map(|(_, text)| crate::base::input::built_in(text)));

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FlawedFunction {
    /// Such as `path-traversal`. It names the flaw, so it is not for the evidence.
    pub(crate) kind: &'static str,
    /// The function under its contract, as the evidence shows it.
    pub(crate) source: String,
    pub(crate) fixed: String,
    pub(crate) tests: PatchTests,
    /// Alternative clauses, each of which could follow "In this release, ".
    pub(crate) symptoms: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct FlawTemplate {
    symptoms: Vec<String>,
    /// The values that each `{{placeholder}}` may take. `name` is the function's.
    choices: IndexMap<String, Vec<String>>,
    contract: String,
    sources: Vec<String>,
    fixed: String,
    /// A JavaScript function that tests call as `{{helper}}`.
    helper: String,
    /// One test a line.
    works: String,
    closed: String,
}

pub(crate) fn kinds() -> usize {
    FILES.len()
}

/// The flaw numbered `kind`, modulo [`kinds`]. Any `variation` picks one of its sources, names and constants.
pub(super) fn instance(kind: usize, mut variation: u64) -> FlawedFunction {
    build(kind % kinds(), |options| {
        let digit = variation % options as u64;
        variation /= options as u64;
        digit as usize
    })
}

/// `pick` gives a position below the number of options.
fn build(kind: usize, mut pick: impl FnMut(usize) -> usize) -> FlawedFunction {
    let template = &TEMPLATES[kind];
    let source = &template.sources[pick(template.sources.len())];
    let chosen: Vec<_> = template.choices.iter().map(|(name, values)| (name, &values[pick(values.len())])).collect();
    let fill = |text: &str| {
        chosen.iter().fold(text.to_owned(), |text, (name, value)| text.replace(&format!("{{{{{name}}}}}"), value))
    };
    let helper = template.helper.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    let test = |line: &str| match line.replace("{{helper}}", "check") {
        unchanged if unchanged == line => fill(line),
        body => fill(&format!("((check) => {body})({helper})")),
    };
    let contract: String = template.contract.lines().chain([RUNTIME]).map(|line| format!(" * {line}\n")).collect();
    FlawedFunction {
        kind: FILES[kind].0,
        source: fill(&format!("/**\n{contract} */\n{source}")),
        fixed: fill(&template.fixed),
        tests: PatchTests {
            flaw: Some(FILES[kind].0.to_owned()),
            function: fill("{{name}}"),
            works: template.works.lines().map(test).collect(),
            closed: template.closed.lines().map(test).collect(),
        },
        symptoms: template.symptoms.clone(),
    }
}
