//! Which subject of a comparison to choose, if the evidence says. To be ahead is not enough: it must be ready.

use crate::base::words::words;
use crate::model::gate::Use;
use crate::model::results::gates::Verdict;

words! {
    /// The first two name a subject. The rest say why none is named.
    Basis {
        OnlyReady = "only-ready",
        /// It is shown to be better than every other that is ready.
        BestReady = "best-ready",
        NoneReady = "none-ready",
        /// Several are ready, and the best score is not shown to be better than the others.
        CannotTell = "cannot-tell",
        /// The best of those that are ready is worse than another on misses or false alarms.
        TradeOff = "trade-off",
        /// One whose verdict is inconclusive is better than the best of those that are ready.
        Unsettled = "unsettled",
        /// The verdicts rest on different tests, and the ranking does not make up for that.
        OtherTests = "other-tests",
    }
}

/// A subject's own verdict, and what it rests on.
pub(crate) struct Candidate {
    pub(crate) verdict: Verdict,
    pub(crate) intended: Use,
    pub(crate) has_weaker_gates: bool,
    /// Equal for subjects that had the same cases, gates and terms. None for one with cases that not all had,
    /// or with gaps that may have left it inconclusive.
    pub(crate) test: Option<String>,
}

/// What a comparison found. Subjects go by their positions.
pub(crate) struct Field {
    pub(crate) candidates: Vec<Candidate>,
    /// The best score first.
    pub(crate) order: Vec<usize>,
    /// Each winner, with the one that it is shown to be better than.
    pub(crate) wins: Vec<(usize, usize)>,
    /// Each subject that is ahead of another, and behind it on misses or false alarms.
    pub(crate) trade_offs: Vec<(usize, usize)>,
    /// Whether misses and false alarms could be paired. If not, no trade-off can show.
    pub(crate) compares_errors: bool,
}

impl Basis {
    pub(crate) fn names_a_subject(self) -> bool {
        matches!(self, Self::OnlyReady | Self::BestReady)
    }
}

impl Field {
    fn is_ready(&self, side: usize) -> bool {
        self.candidates[side].verdict == Verdict::Ready && !self.candidates[side].has_weaker_gates
    }

    /// With the shortlist: the best of those that are ready, and then each that keeps it from being named.
    pub(crate) fn recommend(&self) -> (Basis, Vec<usize>) {
        let Some(best) = self.order.iter().copied().find(|side| self.is_ready(*side)) else {
            return (Basis::NoneReady, Vec::new());
        };
        let rivals = || self.order.iter().copied().filter(|side| *side != best);
        let objections = Vec::from_iter(rivals().filter_map(|rival| Some((rival, self.objection(best, rival)?))));
        let unopposed = if rivals().any(|rival| self.is_ready(rival)) { Basis::BestReady } else { Basis::OnlyReady };
        let basis = objections.iter().map(|(_, basis)| *basis).max().unwrap_or(unopposed);
        (basis, std::iter::once(best).chain(objections.into_iter().map(|(rival, _)| rival)).collect())
    }

    /// Why this rival keeps the best from being named, if it does.
    pub(crate) fn objection(&self, best: usize, rival: usize) -> Option<Basis> {
        let (ours, theirs) = (&self.candidates[best], &self.candidates[rival]);
        let is_beaten = self.wins.contains(&(best, rival));
        if self.is_ready(rival) {
            return match () {
                () if theirs.intended > ours.intended || !self.compares_errors => Some(Basis::OtherTests),
                () if self.trade_offs.contains(&(best, rival)) => Some(Basis::TradeOff),
                () => (!is_beaten).then_some(Basis::CannotTell),
            };
        }
        if ours.test.is_none() || ours.test != theirs.test {
            return (!is_beaten).then_some(Basis::OtherTests);
        }
        (theirs.verdict == Verdict::Inconclusive && self.wins.contains(&(rival, best))).then_some(Basis::Unsettled)
    }
}

#[cfg(test)]
mod tests {
    use super::Basis::*;
    use super::*;
    use crate::model::results::gates::Verdict::{Inconclusive, NotReady, Ready};

    /// The subjects are in the order of their scores, and all had the same test.
    fn field(verdicts: &[Verdict], wins: &[(usize, usize)]) -> Field {
        let candidate = |verdict: &Verdict| Candidate {
            verdict: *verdict,
            intended: Use::Assist,
            has_weaker_gates: false,
            test: Some(String::new()),
        };
        Field {
            candidates: verdicts.iter().map(candidate).collect(),
            order: (0..verdicts.len()).collect(),
            wins: wins.to_vec(),
            trade_offs: Vec::new(),
            compares_errors: true,
        }
    }

    #[test]
    fn only_a_subject_that_is_ready_is_named() {
        assert_eq!(field(&[Inconclusive, NotReady], &[(0, 1)]).recommend(), (NoneReady, vec![]));
        assert_eq!(field(&[NotReady, Ready], &[(0, 1)]).recommend(), (OnlyReady, vec![1]));
        assert_eq!(field(&[Inconclusive, Ready], &[]).recommend(), (OnlyReady, vec![1]));
        assert_eq!(field(&[Inconclusive, Ready], &[(0, 1)]).recommend(), (Unsettled, vec![1, 0]));
        let mut lax = field(&[Ready, NotReady], &[(0, 1)]);
        lax.candidates[0].has_weaker_gates = true;
        assert_eq!(lax.recommend().0, NoneReady);
    }

    #[test]
    fn among_several_it_must_beat_each_and_lose_on_neither_error() {
        assert_eq!(field(&[Ready; 3], &[(0, 1), (0, 2)]).recommend(), (BestReady, vec![0]));
        assert_eq!(field(&[Ready; 3], &[(0, 1), (1, 2)]).recommend(), (CannotTell, vec![0, 2]));
        let mixed = Field { trade_offs: vec![(0, 1)], ..field(&[Ready; 2], &[(0, 1)]) };
        assert_eq!(mixed.recommend(), (TradeOff, vec![0, 1]));
    }

    #[test]
    fn a_verdict_on_another_test_rules_no_rival_out() {
        for (wins, basis) in [(&[][..], OtherTests), (&[(0, 1)], OnlyReady)] {
            let mut apart = field(&[Ready, NotReady], wins);
            apart.candidates[1].test = None;
            assert_eq!(apart.recommend().0, basis);
        }
        let mut wider = field(&[Ready; 2], &[(0, 1)]);
        wider.candidates[1].intended = Use::Triage;
        assert_eq!(wider.recommend().0, OtherTests);
        let unpaired = Field { compares_errors: false, ..field(&[Ready; 2], &[(0, 1)]) };
        assert_eq!(unpaired.recommend().0, OtherTests);
    }
}
