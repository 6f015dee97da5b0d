//! A comparison in plain words, for the report and the terminal alike.

use super::effort::Effort;
use super::{ComparedSubject, Comparison, Pair, Ranking};
use crate::model::results::gates::Verdict;
use crate::report::money::in_currency;
use crate::report::wording::{change, count, fine_change_range, listed};
use crate::rules::series::contrast::{ALIKE, Conclusion, Difference};
use crate::rules::series::scorecard::{ERROR_RATES, Metric};

/// The answer, in one sentence. `verify` seeks it in reports that are sealed, so its words are fixed.
pub(crate) fn headline(comparison: &Comparison) -> String {
    let named = |wanted: &dyn Fn([usize; 2]) -> bool| {
        let ordered = comparison.order().into_iter().map(|side| &comparison.subjects[side]);
        ordered.filter(|entrant| wanted(entrant.rank)).map(|entrant| entrant.name.as_str()).collect::<Vec<_>>()
    };
    let (in_reach, behind) = (named(&|[best, _]| best == 1), named(&|[best, _]| best > 1));
    match (&named(&|[_, worst]| worst == 1)[..], behind.len()) {
        ([leader], _) => format!("{leader} is better than {}.", listed(&behind)),
        (_, 0) => format!("These cases cannot tell {} apart.", listed(&in_reach)),
        (_, others) => {
            let lead = match in_reach[..] {
                [leader] => format!("{leader} is ahead, and is not shown to be better than every other"),
                _ => format!("These cases cannot tell {} apart", listed(&in_reach)),
            };
            let first = comparison.order()[0];
            let beats_them_all = comparison.subjects.len() - comparison.subjects[first].rank[1] == others;
            let better = if beats_them_all { &comparison.subjects[first].name } else { "at least one other" };
            format!("{lead}. {} {} worse than {better}.", listed(&behind), if others == 1 { "is" } else { "are" })
        }
    }
}

/// A figure's name at the head of a column.
pub(crate) fn column(metric: &Metric) -> &'static str {
    match ERROR_RATES.iter().position(|rate| rate == metric) {
        Some(rate) => ["Misses", "False alarms"][rate],
        None if *metric.of_every_level() == Metric::WrongVerdicts => "Wrong verdicts",
        None => "Measured",
    }
}

pub(crate) fn verdict(subject: &ComparedSubject) -> String {
    let verdict = subject.verdict.word().replace('-', " ");
    if subject.weaker_gates {
        format!("{verdict} by weaker gates")
    } else {
        format!("{verdict} for {}", subject.intended_use)
    }
}

pub(crate) fn rank([best, worst]: [usize; 2]) -> String {
    if best == worst { best.to_string() } else { format!("{best} to {worst}") }
}

pub(super) fn finding(metric: &Metric, difference: &Difference) -> String {
    match (difference.finding, difference.more_cases) {
        (Conclusion::CannotTell, Some(more)) if difference.would_be_alike => {
            let margin = change(metric.like(), ALIKE).replace('+', "");
            format!("cannot tell; about {} would show them within {margin}", count(more, "more case"))
        }
        (Conclusion::CannotTell, Some(more)) => format!("cannot tell; about {}", count(more, "more case")),
        (Conclusion::CannotTell, None) => "cannot tell; more such cases would not settle it".to_owned(),
        (finding @ (Conclusion::Better | Conclusion::Worse), _) => finding.to_string(),
    }
}

pub(crate) fn pair(comparison: &Comparison, pair: &Pair) -> String {
    let ([one, other], by) = (names(comparison, pair), &comparison.by);
    let (value, range) =
        (change(by.like(), pair.difference.value), fine_change_range(by.like(), pair.difference.adjusted));
    format!("{one} against {other}: {}. The difference is {value} ({range}).", finding(by, &pair.difference))
}

fn names<'a>(comparison: &'a Comparison, pair: &Pair) -> [&'a str; 2] {
    [pair.subject, pair.against].map(|side| comparison.subjects[side].name.as_str())
}

/// What the `expert` cases show of the subject that is ahead.
fn on_expert(comparison: &Comparison, ranking: &Ranking) -> String {
    let first = comparison.order()[0];
    let those = |finding: Conclusion| {
        let pairs = ranking.pairs.iter().filter(|pair| pair.subject == first && pair.difference.finding == finding);
        Vec::from_iter(pairs.map(|pair| names(comparison, pair)[1]))
    };
    let relations = [
        (Conclusion::Worse, "is worse than"),
        (Conclusion::Better, "is better than"),
        (Conclusion::CannotTell, "cannot be told from"),
    ];
    let found = relations.map(|(finding, relation)| (those(finding), relation));
    let found = found.iter().filter(|(names, _)| !names.is_empty());
    let found = Vec::from_iter(found.map(|(names, relation)| format!("{relation} {}", listed(names))));
    format!(
        "On the {} alone, {} {}. They count in the rates here, and not in each run's own.",
        count(ranking.cases, "expert case"),
        comparison.subjects[first].name,
        found.join(", and ")
    )
}

/// What a reader must know before acting on the ranking, weightiest first.
pub(crate) fn cautions(comparison: &Comparison) -> Vec<String> {
    let subjects = &comparison.subjects;
    let those = |wanted: &dyn Fn(usize) -> bool| {
        let names: Vec<&str> =
            (0..subjects.len()).filter(|side| wanted(*side)).map(|side| subjects[side].name.as_str()).collect();
        (!names.is_empty()).then(|| listed(&names))
    };
    let differ =
        |part: fn(&ComparedSubject) -> String| subjects.iter().any(|entrant| part(entrant) != part(&subjects[0]));
    let trade_off = |(metric, pair): (&Metric, &Pair)| {
        let ([one, other], errors) = (names(comparison, pair), column(metric).to_lowercase());
        let gap = change(metric.like(), pair.difference.value).replace('+', "");
        format!("{one} is ahead of {other} overall, but has more {errors}: its rate is {gap} higher.")
    };
    let served =
        |side: usize| subjects[side].subject.served.as_ref().map(|served| &served.models).filter(|it| !it.is_empty());
    let is_served_otherwise = |side: usize| {
        let mut alike =
            (0..subjects.len()).filter(|other| subjects[*other].subject.model == subjects[side].subject.model);
        served(side).is_some() && alike.any(|other| served(other).is_some() && served(other) != served(side))
    };
    let first = &subjects[comparison.order()[0]];
    let was_given_away = |side: usize| subjects[side].newer_rules.as_ref().is_some_and(|it| !it.attempts.is_empty());
    let others = [
        those(&was_given_away).map(|names| {
            format!("For {names}, older rules gave the answer away in some attempts. Those count here as not observed, and huntproof verify says more.")
        }),
        (first.verdict != Verdict::Ready).then(|| {
            format!("To be ahead is not to be ready. The verdict on {} is {}, for the use {}.", first.name, first.verdict.word().replace('-', " "), first.intended_use)
        }),
        those(&|side| subjects[side].stopped_early).map(|names| {
            format!("The run stopped early for {names}, so all are ranked on the few cases before that. To rank the others on every case, compare them alone.")
        }),
        comparison.other_draws.then(|| {
            "No generated case is in the ranking. The packages have different ones, as another seed, nonce or setting gives.".to_owned()
        }),
        those(&|side| subjects[side].lacks_logs)
            .map(|names| format!("In some or all investigations, {names} had the alert alone, and no logs.")),
        subjects.iter().any(|subject| subject.has_model_labels).then(|| {
            "Some or all cases were labelled by a model. Their keys may be wrong, and so may a ranking on them.".to_owned()
        }),
        comparison.expert.as_ref().map(|expert| on_expert(comparison, &expert.ranking)),
        those(&is_served_otherwise).map(|names| format!("{names} asked for the same model, and were served different ones.")),
        those(&|side| served(side).is_some_and(|models| models.len() > 1))
            .map(|names| format!("For {names}, the model served changed during the run.")),
        comparison.by.is_of_hunts().then(|| "This ranks short tasks, which are no proof of skill at whole investigations.".to_owned()),
        those(&|side| subjects[side].effort.supplied)
            .map(|names| format!("For {names}, the operator supplied the answers and their times. Neither was observed.")),
        those(&|side| comparison.ranking.scores[side].gaps > 0 && !was_given_away(side))
            .map(|names| format!("Some attempts never reached {names}. The score counts them as failures, and the findings hold whatever the answers would have been.")),
        those(&|side| subjects[side].left_out > 0).map(|names| format!("Cases that not all ran are left out, for {names}.")),
        (comparison.same_id_only > 0).then(|| {
            format!("Left out, since only the id is the same and the content or key is not: {}.", count(comparison.same_id_only, "case"))
        }),
        (comparison.renewed_cases > 0).then(|| {
            format!("The same incident under another nonce, so with other names, addresses and times: {}.", count(comparison.renewed_cases, "case"))
        }),
        those(&|side| !subjects[side].overridden.is_empty()).map(|names| format!("The mappings are not the built-in ones, for {names}.")),
        differ(|entrant| entrant.effort.currency.clone().unwrap_or_default())
            .then(|| "The plans do not name one currency, and no cost is converted.".to_owned()),
        differ(|entrant| entrant.trials.to_string()).then(|| "The runs have different numbers of trials. Each case counts once.".to_owned()),
        differ(|entrant| entrant.signer.fingerprint.clone()).then(|| "The packages have different signers.".to_owned()),
    ];
    comparison.trade_offs().map(trade_off).chain(others.into_iter().flatten()).collect()
}

pub(crate) fn seconds(seconds: Option<f64>) -> String {
    match seconds {
        None => "unknown".to_owned(),
        Some(seconds) if seconds < 0.1 => "under 0.1 s".to_owned(),
        Some(seconds) if seconds < 120.0 => format!("{seconds:.1} s"),
        Some(seconds) => format!("{:.0} min", seconds / 60.0),
    }
}

/// One of this subject's costs.
pub(crate) fn cost(effort: &Effort, cost: Option<f64>) -> String {
    let amount = match cost {
        None => return "unknown".to_owned(),
        Some(cost) if cost > 0.0 && cost < 0.1 => format!("{cost:.*}", (1.0 - cost.log10().floor()) as usize),
        Some(cost) => format!("{cost:.2}"),
    };
    in_currency(amount, effort.currency.as_deref())
}
