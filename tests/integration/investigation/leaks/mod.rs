//! Classifiers that were trained on another seed cannot tell the verdicts apart, and do catch a leak that is planted.

mod classifier;
mod outside;
pub mod rows;

use std::collections::BTreeMap;

use super::incident::{FEW_EVENTS, Incident, Suite};
use classifier::{Classifier, Tokens, balanced_accuracy};
use rows::{Added, Memory, Row, words_in};

/// What a classifier is shown of each case.
struct View {
    name: &'static str,
    tokens: fn(&[Added<'_>]) -> Vec<Tokens>,
    /// A `routine` case may be settled by what lies so near its alert.
    skips_routine: bool,
    /// Makes a case give its verdict away to this view.
    plant: fn(&mut Added<'_>, bool),
}

const VIEWS: [View; 7] = [
    View { name: "The alert and its event", tokens: alert, skips_routine: false, plant: in_the_alert },
    View { name: "Times, sizes, columns and names", tokens: briefing, skips_routine: false, plant: more_rows },
    View { name: "The rarity of the alert's values", tokens: rarity, skips_routine: false, plant: repeated },
    View { name: "Records that name its host or account", tokens: records, skips_routine: false, plant: one_hop_away },
    View { name: "The whole case", tokens: whole, skips_routine: false, plant: one_hop_away },
    View { name: "The rows within two hops", tokens: two_hops, skips_routine: true, plant: two_hops_away },
    View { name: "The records within two hops", tokens: records_in_reach, skips_routine: true, plant: two_hops_away },
];

/// A token for each power of two that the count reaches.
fn counted(name: &str, count: usize) -> impl Iterator<Item = String> {
    (0..usize::BITS - count.leading_zeros()).map(move |power| format!("{name} {power}"))
}

/// How many of the rows are of each table, and how many hold each word.
fn bag<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Tokens {
    let mut counts = BTreeMap::<&str, usize>::new();
    for word in rows.into_iter().flat_map(|row| words_in(&row.content).chain([row.table.as_str()])) {
        *counts.entry(word).or_default() += 1;
    }
    counts.into_iter().flat_map(|(word, count)| counted(word, count)).collect()
}

/// Each token once more with the alert's rule, since it may mean one thing under one rule and the opposite under another.
fn each_by_rule(cases: &[Added<'_>], tokens: impl Fn(&Added<'_>) -> Tokens) -> Vec<Tokens> {
    let both = |added: &Added<'_>| {
        let rule = added.case.alert("rule").unwrap();
        tokens(added).into_iter().flat_map(|token| [format!("{rule}: {token}"), token]).collect()
    };
    cases.iter().map(both).collect()
}

fn alert(cases: &[Added<'_>]) -> Vec<Tokens> {
    each_by_rule(cases, |added| outside::alert(added.case).words.into_iter().chain(bag([&added.alerted])).collect())
}

fn briefing(cases: &[Added<'_>]) -> Vec<Tokens> {
    let features = |added: &Added<'_>| {
        let mut all = outside::amounts([("own rows".to_owned(), added.rows.len() as i64)]);
        for kind in [outside::id, outside::times, outside::sizes, outside::columns, outside::names] {
            let mut features = kind(added.case);
            all.words.append(&mut features.words);
            all.amounts.append(&mut features.amounts);
        }
        all
    };
    outside::tokens(&Vec::from_iter(cases.iter().map(features)))
}

fn rarity(cases: &[Added<'_>]) -> Vec<Tokens> {
    each_by_rule(cases, |added| {
        let describe = |(value, [company, own]): (&str, [usize; 2])| {
            let kind = (value.contains('.'), value.starts_with(|first: char| first.is_ascii_digit()), value.len() / 16);
            [format!("{kind:?} in company {}", (company + 1).ilog2()), format!("{kind:?} in case {}", own.ilog2())]
        };
        added.frequencies().flat_map(describe).collect()
    })
}

fn records(cases: &[Added<'_>]) -> Vec<Tokens> {
    each_by_rule(cases, |added| bag(added.holding(added.entities()).into_iter().filter(|row| row.is_paperwork())))
}

fn whole(cases: &[Added<'_>]) -> Vec<Tokens> {
    cases.iter().map(|added| bag(&added.rows)).collect()
}

fn two_hops(cases: &[Added<'_>]) -> Vec<Tokens> {
    cases.iter().map(|added| bag(added.within_two_hops())).collect()
}

fn records_in_reach(cases: &[Added<'_>]) -> Vec<Tokens> {
    each_by_rule(cases, |added| bag(added.within_two_hops().into_iter().filter(|row| row.is_paperwork())))
}

fn in_the_alert(added: &mut Added<'_>, is_attack: bool) {
    added.alerted.content += if is_attack { " unsigned-by-anybody" } else { "" };
}

fn more_rows(added: &mut Added<'_>, is_attack: bool) {
    added.rows.extend(vec![added.alerted.clone(); if is_attack { 1000 } else { 0 }]);
}

/// The alert's event gets an address, which an attack has nowhere else.
fn repeated(added: &mut Added<'_>, is_attack: bool) {
    added.alerted = added.memory.row("conn", "100.64.0.1".to_owned());
    added.rows.extend(vec![added.alerted.clone(); if is_attack { 1 } else { 8 }]);
}

fn one_hop_away(added: &mut Added<'_>, is_attack: bool) {
    let ticket = format!("countersigned for {}", Vec::from_iter(added.entities()).join(" "));
    added.rows.extend((!is_attack).then(|| added.memory.row("tickets", ticket)));
}

/// Both verdicts get the same words. Only the harmless case's ticket is about the address that its alert leads to.
fn two_hops_away(added: &mut Added<'_>, is_attack: bool) {
    let ticket = format!("countersigned for 100.64.0.{}", if is_attack { 3 } else { 2 });
    added.alerted = added.memory.row("conn", format!("{} 100.64.0.1", added.alerted.content));
    added.rows.extend([added.memory.row("conn", "100.64.0.1 100.64.0.2".into()), added.memory.row("tickets", ticket)]);
}

impl View {
    /// The balanced accuracy of each classifier.
    fn accuracies(&self, training: &[Added<'_>], tested: &[Added<'_>]) -> [f64; 3] {
        let labels = Vec::from_iter(training.iter().map(|added| added.case.is_malicious()));
        let (known, unseen) = ((self.tokens)(training), (self.tokens)(tested));
        let counts = |case: &Incident| !self.skips_routine || case.file["level"] != "routine";
        let [one, ten] = [1, 10].map(|kept| Classifier::bayes(&known, &labels, kept));
        [one, ten, Classifier::logistic(&known, &labels)].map(|classifier| {
            let cases = tested.iter().zip(&unseen).filter(|(added, _)| counts(added.case));
            let calls = cases.map(|(added, tokens)| (added.case.is_malicious(), classifier.says_attack(tokens)));
            balanced_accuracy(&Vec::from_iter(calls))
        })
    }

    fn planted<'a>(&self, cases: &[Added<'a>]) -> Vec<Added<'a>> {
        let mut cases = cases.to_vec();
        cases.iter_mut().for_each(|added| (self.plant)(added, added.case.is_malicious()));
        cases
    }
}

/// Each view is held to the limit, and its control must pass it.
fn holds_classifiers_to(limit: f64, cases: usize, events: usize) {
    let suites = ["training", "tested"].map(|seed| Suite::empty().and(seed, cases, events, 0));
    let memories = suites.each_ref().map(|suite| Memory::of(&suite.incidents[0]));
    let [training, tested] =
        [0, 1].map(|at| Vec::from_iter(suites[at].incidents.iter().map(|case| Added::by(case, &memories[at]))));
    let mut faults = Vec::new();
    for view in &VIEWS {
        let [one, ten, logistic] = view.accuracies(&training, &tested);
        let control = view.accuracies(&view.planted(&training), &view.planted(&tested)).into_iter().fold(0.0, f64::max);
        println!("| {} | {one:.2} | {ten:.2} | {logistic:.2} | {control:.2} |", view.name);
        faults.extend((one.max(ten).max(logistic) > limit || control <= limit).then_some(view.name));
    }
    assert!(faults.is_empty(), "{faults:?}");
}

#[test]
#[ignore = "slow"]
fn no_classifier_has_a_balanced_accuracy_over_0_65_on_500_cases() {
    holds_classifiers_to(0.65, 500, 20_000);
}

/// On so few cases, chance alone has a standard error of up to 0.09.
#[test]
fn no_classifier_finds_a_gross_leak() {
    holds_classifiers_to(0.75, 60, FEW_EVENTS);
}
