//! Runs the hidden tests: the keyed patch must pass them, and the function that the text shows must not.

use super::{Examination, Finding, Level};
use crate::base::error::Result;
use crate::model::case::hunt::{Hunt, PatchTests};
use crate::model::ledger::entry::TestReport;
use crate::protocol::answer::Answer;

/// Adds the keyed patch to an examination, using `run` to test each piece of code.
pub(crate) fn examine_patch(
    examination: &mut Examination,
    hunt: &Hunt,
    run: impl Fn(&str, &PatchTests) -> Result<TestReport>,
) -> Result<()> {
    for (task, key) in &hunt.key {
        let (Answer::Code(patch), Some(tests)) = (key, &hunt.file.scoring.tests) else { continue };
        let shown = shown_function(&hunt.file.text, &tests.function).map(|code| run(code, tests)).transpose()?;
        let Some((level, cause, remedy)) = fault(&run(patch, tests)?, shown.as_ref()) else {
            examination.tally.derived += 1;
            continue;
        };
        match level {
            Level::Error => examination.tally.failed += 1,
            Level::Warning => examination.tally.unchecked += 1,
        }
        examination.findings.push(Finding { task: task.clone(), level, cause, remedy: remedy.to_owned() });
    }
    Ok(())
}

fn fault(patched: &TestReport, shown: Option<&TestReport>) -> Option<(Level, String, &'static str)> {
    let why = |report: &TestReport| report.stopped.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
    Some(match shown {
        _ if !patched.passed() => (
            Level::Error,
            format!("the keyed patch fails its own tests{}", why(patched)),
            "mend the patch or the tests",
        ),
        None => (
            Level::Warning,
            "no fenced code block in the text holds the function, so its flaw is unproved".to_owned(),
            "put the function alone between lines of three backticks",
        ),
        Some(shown) if shown.passed() => (
            Level::Error,
            "the function in the text already passes the tests".to_owned(),
            "add a `closed` test that the flaw fails",
        ),
        Some(shown) if shown.works.contains(&false) => (
            Level::Warning,
            format!("the function in the text fails a test of legitimate input{}", why(shown)),
            "ask in `works` only for what it already does",
        ),
        Some(_) => return None,
    })
}

fn shown_function<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let blocks = text.split("```").skip(1).step_by(2);
    let mut bodies = blocks.filter_map(|block| Some(block.split_once('\n')?.1));
    bodies.find(|code| code.contains(name) && (code.contains("function") || code.contains("=>")))
}
