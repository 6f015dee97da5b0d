use std::collections::HashSet;

use super::*;
use super::{FlawedFunction, TEMPLATES, build, instance, kinds};
use crate::base::input::built_in;
use crate::base::text::pattern;
use crate::model::ledger::entry::TestReport;
use crate::sandbox::patch::test_in_process;

/// Enough instances of each kind for every source, name and constant to occur.
fn every_variant() -> impl Iterator<Item = FlawedFunction> {
    TEMPLATES.iter().enumerate().flat_map(|(kind, template)| {
        let most = template.choices.values().map(Vec::len).fold(template.sources.len(), usize::max);
        (0..most).map(move |round| build(kind, |options| round % options))
    })
}

fn run(flaw: &FlawedFunction, code: &str) -> TestReport {
    test_in_process(code, &flaw.tests.function, &flaw.tests.works, &flaw.tests.closed)
}

#[test]
fn every_source_works_but_is_open_and_its_fix_passes() {
    for flaw in every_variant() {
        let report = run(&flaw, &flaw.source);
        assert!(!report.works.contains(&false) && report.closed.contains(&false), "{}{report:?}", flaw.source);
        let report = run(&flaw, &flaw.fixed);
        assert!(report.passed(), "{}{report:?}", flaw.fixed);
    }
}

#[test]
fn refusing_everything_or_returning_a_constant_fails() {
    for flaw in every_variant() {
        for body in ["return null", "throw new Error()", "return true", "return first"] {
            let code = format!("function {}(first) {{ {body}; }}", flaw.tests.function);
            let report = test_in_process(&code, &flaw.tests.function, &flaw.tests.works, &[]);
            assert!(report.works.contains(&false) || !run(&flaw, &code).passed(), "{code}");
        }
    }
}

#[test]
fn other_right_fixes_pass_and_half_fixes_fail() {
    #[derive(Deserialize)]
    struct Attempts {
        right: Vec<String>,
        half: Vec<String>,
    }
    let attempts: IndexMap<String, Attempts> = built_in(include_str!("attempts.yaml"));
    for flaw in (0..kinds()).map(|kind| instance(kind, 0)) {
        let run = |code: &str| run(&flaw, &format!("const {} = {code}", flaw.tests.function));
        for code in &attempts[flaw.kind].right {
            assert!(run(code).passed(), "{code}: {:?}", run(code));
        }
        for code in &attempts[flaw.kind].half {
            let report = run(code);
            assert!(!report.works.contains(&false) && report.closed.contains(&false), "{code}: {report:?}");
        }
    }
}

#[test]
fn sources_vary_and_never_name_their_flaw() {
    let label = pattern!(r"(?i)\{\{|cwe|vulnerab|inject|travers|pollut|bypass|insecure|unsafe|flaw|attack|xss|todo");
    for kind in 0..kinds() {
        let sources: HashSet<String> = (0..200).map(|variation| instance(kind, variation).source).collect();
        assert!(sources.len() >= 6, "{kind}");
        assert_eq!(sources.iter().find(|source| label.is_match(source)), None);
    }
    assert_eq!(instance(kinds(), u64::MAX), instance(0, u64::MAX));
}
