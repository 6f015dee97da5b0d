//! The subject that a comparison recommends, or the reason that there is none.

use serde::Serialize;
use serde_json::json;

use super::{ComparedSubject, Comparison, Pair};
use crate::model::results::gates::Verdict;
use crate::report::wording::{count, listed};
use crate::rules::figures::Scores;
use crate::rules::series::pairing::{Pairing, Side};
use crate::rules::series::recommendation::{Basis, Candidate, Field};
use crate::rules::series::scorecard::Scorecard;

#[derive(Serialize)]
pub(crate) struct Recommendation {
    /// A position among the subjects.
    pub(crate) subject: Option<usize>,
    name: Option<String>,
    basis: Basis,
    pub(crate) reason: String,
    /// The best of those that are ready, and then each that keeps it from being named.
    shortlist: Vec<usize>,
}

impl Recommendation {
    pub(super) fn of(comparison: &Comparison, scores: &[Scores<'_>]) -> Self {
        let field = Field {
            candidates: candidates(&comparison.subjects, scores),
            compares_errors: comparison.error_rates.iter().all(|rate| rate.shared),
            order: comparison.order(),
            wins: comparison.ranking.pairs.iter().filter_map(Pair::winner_and_loser).collect(),
            trade_offs: comparison.trade_offs().map(|(_, pair)| (pair.subject, pair.against)).collect(),
        };
        let (basis, shortlist) = field.recommend();
        let subject = shortlist.first().copied().filter(|_| basis.names_a_subject());
        let reason = match shortlist.first() {
            Some(best) => reason(comparison, &field, *best, basis),
            None => none_is_ready(&comparison.subjects),
        };
        Self { subject, name: subject.map(|side| comparison.subjects[side].name.clone()), basis, reason, shortlist }
    }

    /// `verify` seeks it in reports that are sealed, so its words are fixed.
    pub(crate) fn headline(&self) -> String {
        self.name.as_ref().map_or_else(|| "No recommendation".to_owned(), |name| format!("Recommended: {name}"))
    }
}

/// They go by the cases that were planned, since a run that stopped early has the verdict that all of those would have given.
fn candidates(subjects: &[ComparedSubject], scores: &[Scores<'_>]) -> Vec<Candidate> {
    let planned: Vec<Scorecard> = scores.iter().map(Scorecard::as_planned).collect();
    let sides = subjects.iter().zip(&planned).map(|(subject, card)| Side { name: subject.name.clone(), card });
    let shared = Pairing::of(sides.collect()).shared.len();
    let of_side = |side: usize| candidate(&subjects[side], &scores[side], planned[side].cases.len() == shared);
    (0..subjects.len()).map(of_side).collect()
}

fn candidate(subject: &ComparedSubject, scores: &Scores<'_>, has_only_shared_cases: bool) -> Candidate {
    let file = &scores.plan.file;
    let cap = file.budget.attempts.filter(|_| scores.observed.schedule.left_out > 0);
    let terms =
        json!([file.intended_use, file.gates, subject.rules, file.form(), file.investigation.steps, file.trials, cap]);
    // An outage or a spent budget is no fault of the subject's, and may be all that kept it from being ready.
    let was_held_back = subject.verdict == Verdict::Inconclusive && scores.observed.ledger_summary.counts.gaps > 0;
    Candidate {
        verdict: subject.verdict,
        intended: subject.intended_use,
        has_weaker_gates: subject.weaker_gates,
        test: (has_only_shared_cases && !was_held_back).then(|| terms.to_string()),
    }
}

fn none_is_ready(subjects: &[ComparedSubject]) -> String {
    let with = |verdict: Verdict| {
        let names = Vec::from_iter(subjects.iter().filter(|it| it.verdict == verdict).map(|it| it.name.as_str()));
        (!names.is_empty()).then(|| listed(&names))
    };
    let sentences = [
        Some("None is shown to be ready for its use.".to_owned()),
        with(Verdict::NotReady).map(|names| format!("{names} failed at least one gate.")),
        with(Verdict::Inconclusive)
            .map(|names| format!("{names} neither passed nor failed, and a fuller test may settle that.")),
        with(Verdict::Ready).map(|names| format!("{names} met only gates that are too weak for the use.")),
    ];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

fn reason(comparison: &Comparison, field: &Field, best: usize, basis: Basis) -> String {
    let (subject, others) = (&comparison.subjects[best], field.order.iter().copied().filter(|side| *side != best));
    let names =
        |sides: &[usize]| listed(&Vec::from_iter(sides.iter().map(|it| comparison.subjects[*it].name.as_str())));
    let rivals = Vec::from_iter(others.clone().filter(|rival| field.objection(best, *rival) == Some(basis)));
    let (name, those) = (&subject.name, names(&rivals));
    let ready = format!("ready to {} (use: {})", subject.intended_use.meaning(), subject.intended_use);
    let reason = match basis {
        Basis::OnlyReady | Basis::NoneReady => {
            let unbeaten = Vec::from_iter(others.filter(|rival| !field.wins.contains(&(best, *rival))));
            let rest = match unbeaten.is_empty() {
                true => "It is also better than every other on these cases.".to_owned(),
                false => format!("The ranking does not show it to be better than {}.", names(&unbeaten)),
            };
            format!("It is the only one that is shown to be {ready}. {rest}")
        }
        Basis::BestReady => format!("It is {ready}, and on these cases it is better than every other that is ready."),
        Basis::CannotTell => {
            let pairs = comparison.ranking.pairs.iter().filter(|it| it.subject == best && rivals.contains(&it.against));
            // Cases that would only show them to be alike are no help in choosing.
            let to_part = |pair: &Pair| pair.difference.more_cases.filter(|_| !pair.difference.would_be_alike);
            let more = pairs.map(to_part).collect::<Option<Vec<usize>>>();
            let more = more.and_then(|more| more.into_iter().max());
            let or = more
                .map(|more| format!(", or run about {} to part them", count(more, "more case")))
                .unwrap_or_default();
            format!(
                "More than one is ready, and these cases cannot tell {name} from {those}. Choose among them on cost, time and terms{or}."
            )
        }
        Basis::TradeOff => format!(
            "More than one is ready. {name} is ahead of {those} overall, and behind on misses or false alarms. Choose by the error that costs you more."
        ),
        Basis::Unsettled => format!(
            "{name} is {ready}, but is worse on these cases than {those}, whose verdict is still open. Settle that with a fuller test before you choose."
        ),
        Basis::OtherTests => format!(
            "{name} is {ready}, but was not judged on the same cases, gates and terms as {those}. Run them from one plan, changing only the subject, and leave no gaps."
        ),
    };
    match basis.names_a_subject() && subject.effort.supplied {
        true => reason + " Its answers were supplied by an operator, so confirm them in a run that is observed.",
        false => reason,
    }
}
