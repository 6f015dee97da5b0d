//! How large a generated suite must be for a good subject to come out `ready`.

pub(crate) mod calls;
#[cfg(test)]
pub(super) mod tests;

use super::beta::rules_out;
use super::forecast::Forecast;
use crate::model::condition::Condition;
use crate::model::figure::Figure;
use crate::model::gate::{Gate, Limit};
use crate::model::measure::Measure;

/// A subject with this share of each allowed error rate is to be ready four times in five.
const GOOD_SUBJECT: f64 = 0.2;
/// A little over that, since the chance is worked out on a suite of the expected make-up, and a real one is dealt.
const WANTED_CHANCE: f64 = 0.82;
const MOST_INVESTIGATIONS: usize = 900;
const MOST_OTHERS: usize = 100;
/// A guided hunt takes about twice the calls of an investigation.
const HUNT_COST: usize = 2;
/// A fifth of the cases are `expert`.
const GATED: f64 = 0.8;
const BENIGN: f64 = 1.0 / 3.0;
/// Errors that fall together by chance make a storyline's further cases worth less than its first.
const WORTH_OF_A_REPEAT: f64 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Size {
    pub(crate) investigations: usize,
    /// Of each condition.
    pub(crate) twins: usize,
    pub(crate) hunts: usize,
}

impl Size {
    /// With so many cases for each figure, if no storyline came twice.
    pub(crate) fn least_for(needs: &[(&Figure, usize)]) -> Self {
        let mut size = Self { investigations: 0, twins: 0, hunts: 0 };
        for (figure, cases) in needs {
            let (pool, share) = denominator(figure);
            size.raise(pool, (*cases as f64 / share).ceil() as usize);
        }
        size
    }

    /// The next to try, after this size left some of these gates short. None if it would be past all reason.
    pub(crate) fn grown(self, gates: &[Forecast]) -> Option<Self> {
        let mut grown = self;
        for gate in gates.iter().filter(|gate| !gate.can_be_met) {
            // A condition may suit fewer cases than were to have twins.
            let pool = match denominator(&gate.figure).0 {
                Pool::Twins if gate.cases < self.twins => Pool::Investigations,
                pool @ (Pool::Investigations | Pool::Twins | Pool::Hunts) => pool,
            };
            // Where storylines repeat, a further case is less likely to bring a new one.
            let lacking = gate.cases_needed?.saturating_sub(gate.storylines).max(1) as f64;
            let for_one = (gate.cases as f64 / gate.storylines as f64).powi(2) / gate.cases as f64;
            let count = self.of(pool);
            let more = if gate.cases == 0 { count } else { (count as f64 * lacking * for_one).ceil() as usize };
            grown.raise(pool, count + more);
        }
        (grown.investigations <= MOST_INVESTIGATIONS && grown.hunts <= MOST_OTHERS).then_some(grown)
    }

    fn of(self, pool: Pool) -> usize {
        match pool {
            Pool::Investigations => self.investigations,
            Pool::Twins => self.twins,
            Pool::Hunts => self.hunts,
        }
    }

    fn raise(&mut self, pool: Pool, count: usize) {
        let count = count.max(self.of(pool));
        match pool {
            Pool::Investigations => self.investigations = count,
            Pool::Twins => self.twins = count,
            Pool::Hunts => self.hunts = count,
        }
    }
}

/// How many storylines the cases of each kind are drawn from.
#[derive(Clone, Copy)]
pub(crate) struct Variety {
    pub(crate) investigations: usize,
    pub(crate) hunts: usize,
}

impl Variety {
    fn of(self, pool: Pool) -> usize {
        if pool == Pool::Hunts { self.hunts } else { self.investigations }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Pool {
    Investigations,
    Twins,
    Hunts,
}

/// Where a figure's cases come from, and the share of those there that count for it.
fn denominator(figure: &Figure) -> (Pool, f64) {
    use Measure::{CollateralRate, Eradication, Escalation, FalseAlarmRate, Grounded, Sequencing};
    match figure {
        Figure::Investigation(measure) if Condition::of(*measure) != Condition::Plain => (Pool::Twins, 1.0),
        Figure::Investigation(FalseAlarmRate) => (Pool::Investigations, GATED * BENIGN),
        // Only some attacks install anything to remove.
        Figure::Investigation(Sequencing | Eradication) => (Pool::Investigations, GATED * (1.0 - BENIGN) / 4.0),
        Figure::Investigation(CollateralRate | Escalation | Grounded) => (Pool::Investigations, GATED),
        Figure::Investigation(_) => (Pool::Investigations, GATED * (1.0 - BENIGN)),
        Figure::SuccessAt(_) | Figure::PassK(_) => (Pool::Investigations, GATED * (1.0 - BENIGN)),
        Figure::Drop(_) => (Pool::Twins, 1.0),
        Figure::Hunt(..)
        | Figure::Lift(..)
        | Figure::Carried(_)
        | Figure::Harm
        | Figure::BaselineInvestigation(_)
        | Figure::Baseline(_)
        | Figure::Constant(_) => (Pool::Hunts, GATED),
    }
}

pub(super) fn allowed_rate(gate: &Gate) -> f64 {
    match gate.limit {
        Limit::AtMost(limit) => limit,
        Limit::AtLeast(limit) => 1.0 - limit,
    }
}

/// The chances of no error, of one, and so on, as far as they matter.
fn binomial(cases: f64, rate: f64) -> impl Iterator<Item = (f64, f64)> {
    let next = move |&(errors, chance): &(f64, f64)| {
        Some((errors + 1.0, chance * (cases - errors) / (errors + 1.0) * rate / (1.0 - rate)))
    };
    std::iter::successors(Some((0.0, (1.0 - rate).powf(cases))), next)
        .take_while(move |&(errors, chance)| errors <= cases * rate || chance > 1e-6)
}

/// The chance that the good subject meets a gate, when the storylines take turns at so many cases.
fn chance(gate: &Gate, pool: usize, storylines: usize) -> f64 {
    let (share, limit) = (denominator(&gate.figure).1, allowed_rate(gate));
    let (rounds, further) = ((pool / storylines) as f64, (pool % storylines) as f64);
    let over_storylines =
        |of: &dyn Fn(f64) -> f64| (storylines as f64 - further) * of(rounds) + further * of(rounds + 1.0);
    let whole = |count: f64| (count + 1e-9).floor();
    let cases = whole(pool as f64 * share);
    // Where storylines repeat, how many the cases follow depends on the deal, so it is taken as one fewer than usual.
    let unlucky = f64::from(pool > storylines && share < 1.0);
    let followed = whole(over_storylines(&|turns| 1.0 - (1.0 - share).powf(turns))) - unlucky;
    // An error in a storyline's only case is a whole storyline that failed.
    let lone = whole(over_storylines(&|turns| turns * share * (1.0 - share).powf((turns - 1.0).max(0.0))));
    let (effective, rate) = (followed + WORTH_OF_A_REPEAT * (cases - followed), GOOD_SUBJECT * limit);
    let passing = binomial(cases, rate).take_while(|(errors, _)| rules_out(limit, errors / cases, effective));
    let Some((allowed, _)) = passing.last() else { return 0.0 };
    let with_the_rest = |(errors, chance): (f64, f64)| {
        let rest = binomial(cases - lone, rate).take_while(|(more, _)| errors + more <= allowed);
        chance * rest.map(|(_, chance)| chance).sum::<f64>()
    };
    binomial(lone, rate)
        .take_while(|(errors, _)| rules_out(limit, errors / followed, followed))
        .map(with_the_rest)
        .sum()
}

/// The cheapest suite for a profile's gates, unless there are too few storylines for any. It takes the gates as
/// independent, which errs on the side of more cases.
pub(crate) fn size_for(gates: &[Gate], variety: Variety) -> Option<Size> {
    let options = |pool: Pool, counts: &mut dyn Iterator<Item = usize>| -> Vec<(usize, f64)> {
        let own: Vec<&Gate> = gates.iter().filter(|gate| denominator(&gate.figure).0 == pool).collect();
        if own.is_empty() {
            return vec![(0, 1.0)];
        }
        let mut options = Vec::new();
        for count in counts {
            let chance = own.iter().map(|gate| chance(gate, count, variety.of(pool))).product::<f64>();
            options.extend((chance >= WANTED_CHANCE).then_some((count, chance)));
            if chance > 0.999 {
                break;
            }
        }
        options
    };
    let conditions = gates.iter().filter(|gate| denominator(&gate.figure).0 == Pool::Twins).count();
    let (all_twins, all_hunts) =
        (options(Pool::Twins, &mut (1..=MOST_OTHERS)), options(Pool::Hunts, &mut (1..=MOST_OTHERS)));
    let mut sizes = Vec::new();
    for (investigations, first) in options(Pool::Investigations, &mut (3..=MOST_INVESTIGATIONS).step_by(3)) {
        // No twin is made of an `expert` case, and not every other case suits every condition.
        for &(twins, second) in all_twins.iter().filter(|(twins, _)| 5 * twins <= 2 * investigations) {
            let hunts = all_hunts.iter().find(|(_, third)| first * second * third >= WANTED_CHANCE);
            sizes.extend(hunts.map(|&(hunts, _)| Size { investigations, twins, hunts }));
        }
    }
    sizes.into_iter().min_by_key(|size| size.investigations + conditions * size.twins + HUNT_COST * size.hunts)
}
