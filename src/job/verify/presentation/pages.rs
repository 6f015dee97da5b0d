//! Holds the text on a PDF's pages to the verdict, the digests and the gates.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::sentence;
use crate::base::fonts::has_cjk;
use crate::base::legible;
use crate::base::text::pattern;
use crate::evidence::signing::drawn;
use crate::model::estimate::Interval;
use crate::model::figure::Figure;
use crate::model::gate::{Limit, Use};
use crate::model::plan::Plan;
use crate::model::results::Results;
use crate::model::results::gates::{GateResult, GateStatus, Verdict};
use crate::model::rules::Rules;
use crate::report::contract::{
    self, GATE_PAGES, HEAD_DIGITS, MOST_GATES, NAME_WIDTH, REASONS, SIGNER_WIDTH, TITLE_WIDTH, VERDICT_PHRASES,
    VERSION_WIDTH,
};

/// Of all pages, unpacked.
const MOST_CONTENT: usize = 32 << 20;
/// An SVG logo is drawn anew on each page.
const MOST_CONTENT_WITH_LOGO: usize = 1 << 30;
/// A gate's value, interval and status stand within so many words of its limit.
const NEAR: usize = 12;
/// On the first page, the interval follows the limit within so many words.
const LONGEST_REASON: usize = 120;
/// A longer limit may be wrapped or shortened in print, so only its side is sought.
const LONGEST_LIMIT: usize = 40;
/// Far above what a page has room for.
const LONGEST_PAGE: usize = 256 << 10;

/// What a run's pages must state.
pub(super) struct Facts<'a> {
    pub(super) verdict: Verdict,
    /// Whether the page must say that the gates are too weak for the use.
    pub(super) is_weaker: bool,
    /// The sentence on the widest use that it is cleared for, if the page must have one.
    pub(super) reach: Option<&'static str>,
    pub(super) head: &'a str,
    pub(super) plan_digest: &'a str,
    pub(super) gates: Vec<Gate>,
    /// None without the plan, when a user's text may hold anything.
    pub(super) in_names: Option<InNames>,
    pub(super) has_logo: bool,
}

pub(super) struct Gate {
    pub(super) figure: Figure,
    pub(super) limit: Limit,
    pub(super) status: GateStatus,
    pub(super) measured: Option<(f64, Interval)>,
}

/// The verdicts in a user's text that the first page surely shows, and all that it may show.
type InNames = (Vec<Verdict>, Vec<Verdict>);

impl<'a> Facts<'a> {
    pub(super) fn of(plan: &Plan, results: &'a Results, signer: &str) -> Self {
        let gate = |gate: &GateResult| Gate {
            figure: gate.figure.clone(),
            limit: gate.limit,
            status: gate.status,
            measured: results.measured(gate).map(|estimate| (estimate.value, estimate.interval)),
        };
        Self {
            verdict: results.verdict,
            is_weaker: results.standard().is_weaker && results.rules > Rules::One,
            reach: (!results.uses.is_empty()).then(|| contract::reach(results.highest_use)),
            head: &results.ledger.head,
            plan_digest: &results.plan_digest,
            gates: results.gates.iter().map(gate).collect(),
            in_names: Some(verdicts_in_names(plan, results, signer)),
            has_logo: plan.style.logo.is_some(),
        }
    }
}

/// The text of each page, of which there is at least one.
pub(super) fn read(pdf: &[u8], has_logo: bool) -> Result<Vec<String>, String> {
    let pages = drawn::pages(pdf, if has_logo { MOST_CONTENT_WITH_LOGO } else { MOST_CONTENT });
    let pages = pages.filter(|pages| !pages.is_empty() && pages.iter().all(|page| page.len() <= LONGEST_PAGE));
    pages.ok_or_else(|| {
        "its pages cannot be read: they are damaged, past a limit, or not in the form of a report".to_owned()
    })
}

pub(super) fn faults(pdf: &[u8], facts: &Facts<'_>) -> Vec<String> {
    let pages = match read(pdf, facts.has_logo) {
        Ok(pages) => pages,
        Err(fault) => return vec![fault],
    };
    let (first, rest, head) = (&pages[0], &pages[1..], facts.head);
    let mut faults = verdict_faults(first, facts);
    for (name, digest) in [("ledger's head", head), ("plan's digest", facts.plan_digest)] {
        faults.extend((!unspaced(first).contains(digest)).then(|| format!("its first page does not state the {name}")));
    }
    let stranger = rest.iter().position(|page| !unspaced(page).contains(head.get(..HEAD_DIGITS).unwrap_or(head)));
    faults.extend(stranger.map(|position| format!("its page {} does not name this run's ledger", position + 2)));

    if facts.verdict == Verdict::Ready && facts.is_weaker && !unspaced(first).contains(contract::WEAKER) {
        faults.push("its first page does not say that the gates are too weak for the use".to_owned());
    }
    faults.extend(reason_fault(first, facts));
    faults.extend(facts.reach.and_then(|reach| reach_fault(first, reach)));

    // Not the first page, where a title could stand in for a gate.
    let words: Vec<&str> = rest.iter().take(GATE_PAGES).flat_map(|page| words(page)).collect();
    let (stated, unstated): (Vec<_>, Vec<_>) = facts.gates.iter().partition(|gate| states_gate(&words, gate));
    if let (Some(gate), true) = (unstated.first(), stated.len() < MOST_GATES) {
        faults.push(format!("its pages do not state the gate on {} as the results give it", gate.figure));
    }
    faults
}

fn reach_fault(page: &str, reach: &str) -> Option<String> {
    let (page, uses) = (unspaced(page), Use::ALL.iter().copied().map(Some));
    let stated = uses.chain([None]).map(contract::reach).filter(|sentence| page.contains(&unspaced(sentence)));
    stated.ne([reach]).then(|| "its first page does not state the widest use that the run clears".to_owned())
}

/// The first page gives the gates that decide the verdict as its reasons.
fn reason_fault(page: &str, facts: &Facts<'_>) -> Option<String> {
    let (status, most) = match facts.verdict {
        Verdict::Ready => (GateStatus::Met, REASONS),
        Verdict::NotReady => (GateStatus::NotMet, REASONS),
        // What was not gated, and what was not assessed, may come first.
        Verdict::Inconclusive => (GateStatus::Inconclusive, REASONS - 2),
    };
    let page: Vec<&str> = words(page).collect();
    let is_reason = |gate: &&Gate| {
        let Some([value, range]) = gate.printed() else { return false };
        gate.places(&page).any(|place| {
            around(&page, place.start.saturating_sub(NEAR)..place.start).contains(&value)
                && around(&page, place.end..place.end + LONGEST_REASON).contains(&range)
        })
    };
    let (stated, unstated): (Vec<_>, Vec<_>) =
        facts.gates.iter().filter(|gate| gate.status == status).partition(is_reason);
    let gate = unstated.first().filter(|_| stated.len() < most)?;
    Some(format!("its first page does not state the gate on {} as the results give it", gate.figure))
}

/// A user's names may hold any verdict's words, so those are counted and taken off.
fn verdict_faults(page: &str, facts: &Facts<'_>) -> Vec<String> {
    let (stated, (surely, perhaps)) =
        (verdicts(page), facts.in_names.as_ref().map(|(one, other)| (one, other)).unzip());
    let fault = |verdict: &Verdict| {
        let times = |found: &Vec<Verdict>| found.iter().filter(|each| *each == verdict).count();
        match *verdict == facts.verdict {
            true => (times(&stated) <= surely.map_or(0, times))
                .then(|| format!("its first page does not state the verdict, {verdict}")),
            false => (times(&stated) > times(perhaps?))
                .then(|| format!("its first page states {verdict}, and the ledger gives {}", facts.verdict)),
        }
    };
    Verdict::ALL.iter().filter_map(fault).collect()
}

fn verdicts_in_names(plan: &Plan, results: &Results, signer: &str) -> InNames {
    let (style, subject) = (&plan.style, &results.subject);
    let names = [
        (plan.file.title.as_deref(), TITLE_WIDTH),
        (plan.file.organization.as_deref(), NAME_WIDTH),
        (Some(subject.name.as_str()), NAME_WIDTH),
        (subject.version.as_deref(), VERSION_WIDTH),
        (Some(signer), SIGNER_WIDTH),
    ];
    let mut surely = verdicts(&style.marking.as_deref().unwrap_or_default().repeat(2));
    let mut perhaps = surely.clone();
    for (name, width) in names.into_iter().filter_map(|(name, width)| Some((name?, width))) {
        // Reading the fonts is slow, and seldom needed.
        let start: String = name.chars().take(width).collect();
        if !verdicts(&start).is_empty() {
            let shown = verdicts(&legible::text(&style.shorten(name, width), style.fonts()));
            // A user's font, or a system's, fits more of a name than its characters' codes do.
            let is_cut_alike = plan.file.report.fonts.is_empty() && !has_cjk(&start);
            perhaps.extend(if is_cut_alike { shown.clone() } else { verdicts(&start) });
            surely.extend(shown);
        }
    }
    let transcribers = subject.supplied.iter().flat_map(|supplied| &supplied.transcribers);
    perhaps.extend(transcribers.flat_map(|name| verdicts(name)));
    perhaps.extend(results.always_wrong.iter().flat_map(|storyline| verdicts(&storyline.id)));
    // An id from a workflow of the user's own can be in a caution, in each reason and in a step.
    let workflow = &plan.mappings.workflow;
    let ids = workflow.tasks.iter().map(|task| task.id.as_str()).chain(workflow.stages.iter().map(|it| it.id.as_str()));
    perhaps.extend(ids.flat_map(|name| verdicts(name).repeat(MOST_GATES)));
    (surely, perhaps)
}

/// By letters alone, since a line may wrap anywhere in a user's text, and what the fonts lack is printed as its code.
fn verdicts(text: &str) -> Vec<Verdict> {
    static PHRASES: LazyLock<Regex> = LazyLock::new(|| {
        let groups = VERDICT_PHRASES.map(|(phrase, _)| format!("({phrase})"));
        Regex::new(&groups.join("|")).expect("the phrases are valid")
    });
    let letters = pattern!(r"<U\+[0-9A-F]+>|[^A-Za-z]").replace_all(&unspaced(text), "").into_owned();
    let meant = |found: regex::Captures<'_>| VERDICT_PHRASES[found.iter().skip(1).position(|it| it.is_some())?].1;
    PHRASES.captures_iter(&letters).filter_map(meant).collect()
}

pub(super) fn unspaced(text: &str) -> String {
    text.chars().filter(char::is_ascii_graphic).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|character: char| character.is_whitespace() || character == '\u{200B}');
    words.map(|word| word.trim_matches(['(', ')', ',', ';', ':', '.'])).filter(|word| !word.is_empty())
}

/// With a space at each end, so that only whole words are found in it.
fn around(page: &[&str], Range { start, end }: Range<usize>) -> String {
    format!(" {} ", page[start..end.min(page.len())].join(" "))
}

fn states_gate(page: &[&str], gate: &Gate) -> bool {
    gate.places(page).any(|place| {
        let near = around(page, place.start.saturating_sub(NEAR)..place.end + NEAR);
        gate.printed().iter().flatten().all(|part| near.contains(part))
            && sentence::states(&near).any(|state| state == gate.status.word())
    })
}

impl Gate {
    /// Its value and its interval, as whole words.
    fn printed(&self) -> Option<[String; 2]> {
        let (figure, (value, interval)) = (&self.figure, self.measured?);
        Some([contract::value(figure, value), contract::range(figure, interval)].map(|part| format!(" {part} ")))
    }

    /// Where its limit stands among a page's words.
    fn places(&self, page: &[&str]) -> impl Iterator<Item = Range<usize>> {
        let limit = contract::limit(&self.figure, self.limit);
        let limit: Vec<&str> = words(&limit).take(if limit.len() <= LONGEST_LIMIT { usize::MAX } else { 2 }).collect();
        let starts = (0..page.len()).filter(|start| page[*start..].starts_with(&limit));
        Vec::from_iter(starts.map(|start| start..start + limit.len())).into_iter()
    }
}
