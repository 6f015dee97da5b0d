//! What `verify` seeks on a comparison's pages, in the order of its template.

use super::{Comparison, ExpertRanking, Pair, Ranking, wording};
use crate::model::gate::Standard;
use crate::model::results::gates::Verdict;
use crate::report::derived::Stated;
use crate::report::wording::{change, change_range, fine_change_range, range, value};
use crate::rules::series::contrast::Conclusion;
use crate::rules::series::scorecard::ERROR_RATES;

/// Past so many subjects, the first page has only the pairs of the one that is ahead.
const MOST_WITH_ALL_PAIRS: usize = 3;
const MOST_OTHERS: usize = 60;

impl Comparison {
    pub(crate) fn stated(&self) -> Stated {
        let (subjects, pairs) = (&self.subjects, &self.ranking.pairs);
        let names: Vec<&str> = subjects.iter().map(|subject| subject.name.as_str()).collect();
        let headlines = self.recommendation.iter().map(|it| it.headline()).chain([wording::headline(self)]);
        let mut first_page: Vec<String> = headlines.flat_map(|it| Stated::around(&it, names.clone())).collect();
        let is_none_ready = subjects.iter().all(|subject| subject.verdict != Verdict::Ready);
        first_page
            .extend((is_none_ready && self.recommendation.is_none()).then(|| "None is shown to be ready".to_owned()));
        first_page.extend(self.order().into_iter().flat_map(|side| self.row(side)));
        let is_cut = subjects.len() > MOST_WITH_ALL_PAIRS;
        let (early, late) = if is_cut { (Vec::new(), self.workloads()) } else { (self.workloads(), Vec::new()) };
        first_page.extend(early);
        first_page.extend(
            pairs.iter().take(if is_cut { subjects.len() - 1 } else { pairs.len() }).flat_map(|pair| self.pair(pair)),
        );
        let every_pair = pairs.iter().filter(|_| is_cut).flat_map(|pair| self.pair(pair));
        let others = self.others.iter().take(MOST_OTHERS).flat_map(|ranking| self.other(ranking));
        let expert = self.expert.iter().flat_map(|expert| self.expert_rows(expert));
        Stated { first_page, later_pages: late.into_iter().chain(every_pair).chain(expert).chain(others).collect() }
    }

    fn row(&self, side: usize) -> Vec<String> {
        let (subject, figure, score) = (&self.subjects[side], self.by.like(), &self.ranking.scores[side]);
        let standard = Standard { intended: subject.intended_use, is_weaker: subject.weaker_gates };
        let measured = format!("{} {} {}", subject.label, value(figure, score.value), range(figure, score.interval));
        [format!("{} {}", wording::rank(subject.rank), Stated::start_of(&subject.name)), measured]
            .into_iter()
            .chain(self.columns(side))
            .chain([Stated::verdict(subject.verdict, standard, subject.rules)])
            .collect()
    }

    /// What stands between a subject's score and its verdict. The first release had only the rates that were compared.
    fn columns(&self, side: usize) -> Vec<String> {
        if self.recommendation.is_none() {
            let rates = self.others.iter().filter(|ranking| ERROR_RATES.contains(&ranking.figure));
            return rates.map(|rate| value(rate.figure.like(), rate.scores[side].value)).collect();
        }
        let rates = self.other_error_rates().filter_map(|rate| {
            let (figure, score) = (rate.figure.like(), rate.scores[side].as_ref()?);
            Some(format!("{} {}", value(figure, score.value), range(figure, score.interval)))
        });
        let effort = &self.subjects[side].effort;
        rates.chain([wording::seconds(effort.median_seconds), wording::cost(effort, effort.cost_per_attempt)]).collect()
    }

    /// The attacks missed and the hours saved.
    fn workloads(&self) -> Vec<String> {
        let rows = self.order().into_iter().filter_map(|side| self.subjects[side].workload_row());
        rows.flat_map(|row| row.into_iter().take(2).flatten()).map(|shown| shown.join(" ")).collect()
    }

    fn expert_rows(&self, ExpertRanking { ranking, ranks }: &ExpertRanking) -> Vec<String> {
        let rows = self.order().into_iter().flat_map(|side| {
            let (subject, figure, score) = (&self.subjects[side], self.by.like(), &ranking.scores[side]);
            [
                format!("{} {}", wording::rank(ranks[side]), Stated::start_of(&subject.name)),
                format!("{} {} {}", subject.label, value(figure, score.value), range(figure, score.interval)),
            ]
        });
        rows.chain(ranking.pairs.iter().flat_map(|pair| self.pair(pair))).collect()
    }

    fn pair(&self, Pair { subject, against, difference }: &Pair) -> [String; 2] {
        let (figure, [one, other]) = (self.by.like(), [subject, against].map(|side| self.subjects[*side].label));
        let finding = match difference.finding {
            Conclusion::CannotTell => difference.finding.to_string(),
            Conclusion::Better | Conclusion::Worse => format!("{one} is {}", difference.finding),
        };
        // The first release, which made no recommendation, let a bound round to zero.
        let print = if self.recommendation.is_some() { fine_change_range } else { change_range };
        [format!("{other} {} {}", change(figure, difference.value), print(figure, difference.adjusted)), finding]
    }

    fn other(&self, ranking: &Ranking) -> Vec<String> {
        let scores = self.order().into_iter().map(|side| value(ranking.figure.like(), ranking.scores[side].value));
        let found = ranking.pairs.iter().filter_map(Pair::winner_and_loser);
        scores
            .chain(found.map(|(one, other)| format!("{} > {}", self.subjects[one].label, self.subjects[other].label)))
            .collect()
    }
}
