//! The figures again by origin, family, level and library, so that one kind of case cannot hide another.

use indexmap::IndexMap;
use rayon::prelude::*;

use crate::model::case::investigation::Family;
use crate::model::case::{Level, Origin};
use crate::model::condition::Condition;
use crate::model::estimate::Estimate;
use crate::model::figure::Figure;
use crate::model::gate::Gate;
use crate::model::group::{Group, Library};
use crate::model::results::gates::GateResult;
use crate::model::results::groups::GroupResult;
use crate::rules::figures::Scores;

/// Each list has those of its groups that have cases.
pub(super) struct Groups {
    pub(super) origins: Vec<GroupResult>,
    pub(super) families: Vec<GroupResult>,
    pub(super) levels: Vec<GroupResult>,
    pub(super) libraries: Vec<GroupResult>,
}

impl Groups {
    pub(super) fn of(scores: &Scores<'_>, pooled: &IndexMap<Figure, Estimate>, gates: &[&Gate]) -> Self {
        let mut origins = counted(scores, Origin::ALL.iter().copied().map(Group::Origin));
        let described =
            |groups: Vec<Group>| counted(scores, groups.into_iter().filter(|_| scores.rules.describes_groups()));
        let mut families = described(Family::ALL.iter().copied().map(Group::Family).collect());
        let mut levels = described(Level::ALL.iter().copied().map(Group::Level).collect());
        let mut libraries = described(Library::ALL.iter().copied().map(Group::Library).collect());
        if libraries.iter().all(|part| part.group != Group::Library(Library::Private)) {
            libraries.clear();
        }
        let apart = match &mut origins[..] {
            [only] => {
                only.figures = pooled.clone();
                &mut []
            }
            several => several,
        };
        measure(scores, apart.iter_mut().chain(&mut families).chain(&mut levels).chain(&mut libraries).collect());
        for part in origins.iter_mut().chain(&mut families).chain(&mut libraries) {
            let judged = gates.iter().map(|gate| GateResult::judge(gate, &part.figures, scores.rules));
            part.gates = judged.map(|gate| gate.unless_rerun(scores.plan.file.rerun.is_some())).collect();
        }
        Self { origins, families, levels, libraries }
    }

    /// Those that can fail a gate alone, in the order in which they are named: the user's own cases first.
    pub(super) fn judged_apart(&self) -> Vec<&GroupResult> {
        self.origins.iter().rev().chain(self.libraries.iter().rev()).chain(&self.families).collect()
    }
}

/// With no figures yet.
fn counted(scores: &Scores<'_>, groups: impl Iterator<Item = Group>) -> Vec<GroupResult> {
    let schedule = &scores.observed.schedule;
    let count = |group: Group| {
        let is_in = |case: &&str| scores.labels(case).is_in(group);
        let hunts = schedule.hunts().map(|round| round.case.file.id.as_str());
        let investigations = schedule.under(Condition::Plain).map(|scenario| scenario.case.file.id.as_str());
        GroupResult {
            group,
            hunts: scores.copies.distinct(hunts.filter(is_in)),
            investigations: scores.copies.distinct(investigations.filter(is_in)),
            gates: Vec::new(),
            figures: IndexMap::new(),
        }
    };
    groups.map(count).filter(|part| part.hunts + part.investigations > 0).collect()
}

fn measure(scores: &Scores<'_>, mut parts: Vec<&mut GroupResult>) {
    let groups: Vec<Group> = parts.iter().map(|part| part.group).collect();
    let mut figures = Figure::all_in(&scores.plan.mappings.workflow);
    // The horizon is read off all cases. Success at each length, from which it follows, is here.
    figures.retain(|figure| !figure.is_length() && !groups.is_empty());
    let estimates: Vec<_> = figures.par_iter().map(|figure| scores.estimates_in(figure, &groups)).collect();
    for (figure, estimates) in figures.iter().zip(estimates) {
        for (part, estimate) in parts.iter_mut().zip(estimates) {
            part.figures.extend(estimate.map(|estimate| (figure.clone(), estimate)));
        }
    }
}
