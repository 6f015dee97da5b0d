//! Cases that people write or import. Generated cases are broken on purpose beside the generator.

use super::{Examination, Level, Tally, examine_text};
use crate::base::input::built_in;
use crate::model::case::hunt::HuntFile;
use crate::protocol::attack::Attack;
use crate::protocol::workflow::Workflow;

fn examined(text: &str, key: &str) -> Examination {
    let file = HuntFile::new("case".to_owned(), text.to_owned(), built_in(key));
    let workflow = Workflow::built_in();
    examine_text(&file.check(&workflow).unwrap(), &workflow, &Attack::built_in())
}

fn levels(examination: &Examination) -> Vec<(&str, Level)> {
    examination.findings.iter().map(|finding| (finding.task.as_str(), finding.level)).collect()
}

#[test]
fn a_published_description_is_counted_and_not_failed() {
    let found = examined(
        "A local file read lets an attacker with low privileges disclose data over the network, in CVSS 3.1 terms.",
        "{attack_vector: network, privileges: low, severity: 3.1, actor: [APT29], ttps: [T1059.001]}",
    );
    assert_eq!((levels(&found), found.tally), (vec![], Tally { unchecked: 5, ..Tally::default() }));
}

#[test]
fn a_name_is_found_in_any_of_its_spellings() {
    let found = examined(
        r"Cozy Bear ran C:\\Temp\\A.EXE, which called hxxps://cdn[.]example/x and 2001:0db8:0:0:0:0:0:7 in the Netherlands.",
        "{actor: [APT29], infrastructure: [cdn.example, '2001:db8::7'], geography: [NL],
          files: [{operation: read, path: 'c:/temp/a.exe'}]}",
    );
    assert_eq!((levels(&found), found.tally), (vec![], Tally { stated: 5, unchecked: 1, ..Tally::default() }));
}

#[test]
fn part_of_a_longer_name_is_not_that_name() {
    let found = examined("It called 203.0.113.71 and cdn.example.net.", "infrastructure: [203.0.113.7, example.net]");
    assert_eq!(levels(&found), [("infrastructure", Level::Error); 2]);
}

#[test]
fn an_order_at_odds_with_the_times_is_a_warning() {
    let text = "E1 at 2026-03-02 09:00 UTC-5.\n\nE2 at 2026-03-02 12:00 UTC.";
    assert_eq!(levels(&examined(text, "timeline: [E1, E2]")), [("timeline", Level::Warning)]);
    assert_eq!(examined(text, "{timeline: [E2, E1], schedule: {hours: [12, 14]}}").tally.derived, 4);
}

#[test]
fn a_leak_is_an_error_only_for_a_task_that_is_keyed() {
    let text = "Uses T1059.001. CVSS 3.1 Base Score 9.8 (AV:N/AC:L).";
    let expected = ["ttps", "attack_vector", "severity"].map(|task| (task, Level::Error));
    assert_eq!(levels(&examined(text, "{ttps: [T1059.001], attack_vector: network, severity: 9.8}")), expected);
    assert_eq!(levels(&examined(text, "{ttps: [T1003.001], scope: changed}")), []);
}
