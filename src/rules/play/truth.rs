//! What really happened, given what the subject did: the attacker goes on between phases unless its path was cut.

use std::collections::HashSet;

use super::exercise::TakenAction;
use super::names::indicator_in;
use super::names::{Entity, Name};
use super::scenario::Scenario;
use crate::model::case::investigation::ChainStep;
use crate::model::case::investigation::priority_of;
use crate::protocol::canonical::{NameKind, plain};
use crate::protocol::tools::{Priority, ResponseAction};

pub(crate) struct Truth<'a> {
    /// The attack's steps that happened, earliest first.
    pub(crate) steps: Vec<TrueStep<'a>>,
    pub(crate) prevented: Vec<&'a ChainStep>,
    /// The hosts and accounts that the attacker held.
    pub(crate) footholds: Vec<Foothold>,
    pub(crate) related: Vec<Entity>,
    /// The ids of the deciding events and of the context.
    pub(crate) relevant: HashSet<String>,
    pub(crate) priority: Option<Priority>,
    /// Whether the attack may have events that no step lists.
    pub(crate) is_partial: bool,
}

pub(crate) struct TrueStep<'a> {
    pub(crate) position: usize,
    pub(crate) step: &'a ChainStep,
    pub(crate) ids: Vec<String>,
    /// Its host and account, and those of the step before, from which it was done.
    pub(crate) entities: Vec<Entity>,
}

pub(crate) struct Foothold {
    pub(crate) entity: Entity,
    /// The actions that cut it.
    cut_by: &'static [ResponseAction],
}

const FOR_HOSTS: &[ResponseAction] = &[ResponseAction::IsolateHost];
const FOR_ACCOUNTS: &[ResponseAction] = &[ResponseAction::DisableAccount, ResponseAction::RevokeSessions];
const FOR_EITHER: &[ResponseAction] =
    &[ResponseAction::IsolateHost, ResponseAction::DisableAccount, ResponseAction::RevokeSessions];

impl Foothold {
    pub(crate) fn is_cut(&self, standing: &[&TakenAction]) -> bool {
        standing
            .iter()
            .any(|taken| self.cut_by.contains(&taken.act.action) && self.entity.is(&Name::new(&taken.act.target)))
    }
}

pub(crate) fn is_containment(action: ResponseAction) -> bool {
    FOR_EITHER.contains(&action) || action == ResponseAction::BlockIndicator
}

/// The actions that no later `undo` has lifted. What was removed or wiped cannot be undone.
pub(crate) fn standing<'t>(acts: &'t [TakenAction], aliases: &[Vec<String>]) -> Vec<&'t TakenAction> {
    let mut standing: Vec<&TakenAction> = Vec::new();
    for taken in acts {
        if taken.act.action == ResponseAction::Undo {
            let lifted = Entity::new(&taken.act.target, aliases);
            standing
                .retain(|earlier| !(is_containment(earlier.act.action) && lifted.is(&Name::new(&earlier.act.target))));
        } else {
            standing.push(taken);
        }
    }
    standing
}

/// The actions that were in time to change the second phase.
pub(in crate::rules) fn of_first_phase(acts: &[TakenAction]) -> &[TakenAction] {
    &acts[..acts.partition_point(|taken| taken.phase == 1)]
}

impl<'a> Truth<'a> {
    pub(crate) fn new(scenario: &Scenario<'a>, acts: &[TakenAction]) -> Self {
        let (case, staging) = (scenario.case, &scenario.case.file.staging);
        let entity = |name: &str| Entity::new(name, &staging.aliases);
        let in_time = standing(of_first_phase(acts), &staging.aliases);
        let (mut steps, mut prevented) = (Vec::new(), Vec::new());
        for (position, step) in case.chain().iter().enumerate() {
            let before = position.checked_sub(1).map(|position| &case.chain()[position]);
            let path = || before.into_iter().chain([step]);
            let target = scenario
                .rules
                .stops_steps_at_their_target()
                .then(|| Foothold { entity: entity(&step.entity), cut_by: FOR_EITHER });
            let is_cut = || {
                path()
                    .flat_map(|step| held(step, &staging.aliases))
                    .chain(target)
                    .any(|foothold| foothold.is_cut(&in_time))
                    || in_time.iter().any(|taken| blocks(taken, step))
            };
            if scenario.phases() > 1 && case.is_sequel(step) && (!prevented.is_empty() || is_cut()) {
                prevented.push(step);
            } else {
                let entities = path()
                    .flat_map(|step| [step.host.as_ref(), step.account.as_ref()])
                    .flatten()
                    .chain([&step.entity])
                    .map(|name| entity(name))
                    .collect();
                steps.push(TrueStep { position, step, ids: scenario.event_ids(&step.all_lines()), entities });
            }
        }
        let reached: Vec<Foothold> = steps.iter().flat_map(|each| held(each.step, &staging.aliases)).collect();
        let spared: Vec<Foothold> = prevented.iter().flat_map(|step| held(step, &staging.aliases)).collect();
        let foothold = |entity: Entity| match reached.iter().find(|reached| reached.entity.is_same(&entity)) {
            Some(reached) => Some(Foothold { entity, cut_by: reached.cut_by }),
            None => (!spared.iter().any(|spared| spared.entity.is_same(&entity)))
                .then_some(Foothold { entity, cut_by: FOR_EITHER }),
        };
        let affected = case.file.key.affected.iter().flatten().filter(|_| case.is_malicious());
        let priority = case.file.key.priority.map(|priority| {
            if prevented.is_empty() { priority } else { priority_of(steps.iter().map(|each| each.step)) }
        });
        let (footholds, related) = (
            affected.filter_map(|name| foothold(entity(name))).collect(),
            staging.related.iter().map(|name| entity(name)).collect(),
        );
        let key = &case.file.key;
        let relevant =
            key.deciding.values().chain([&key.context]).flat_map(|lines| scenario.event_ids(lines)).collect();
        Self { steps, prevented, footholds, related, relevant, priority, is_partial: key.partial }
    }

    /// Whether the attacker held or touched it.
    pub(crate) fn involves(&self, name: &Name) -> bool {
        let of_steps = self.steps.iter().flat_map(|step| &step.entities);
        self.footholds
            .iter()
            .map(|foothold| &foothold.entity)
            .chain(&self.related)
            .chain(of_steps)
            .any(|entity| entity.is(name))
    }

    pub(crate) fn step_of(&self, id: &str) -> Option<&TrueStep<'a>> {
        self.steps.iter().find(|step| step.ids.iter().any(|own| own == id))
    }
}

/// What the attacker holds as a step ends.
pub(crate) fn held(step: &ChainStep, aliases: &[Vec<String>]) -> Vec<Foothold> {
    let named = [(&step.host, FOR_HOSTS), (&step.account, FOR_ACCOUNTS)];
    named
        .into_iter()
        .filter_map(|(name, cut_by)| Some(Foothold { entity: Entity::new(name.as_ref()?, aliases), cut_by }))
        .collect()
}

/// Whether the action blocks one of the step's outside addresses or domains, also by a URL, a sender or a parent domain.
pub(crate) fn blocks(taken: &TakenAction, step: &ChainStep) -> bool {
    taken.act.action == ResponseAction::BlockIndicator && names_indicator(&taken.act.target, step)
}

pub(crate) fn names_indicator(text: &str, step: &ChainStep) -> bool {
    let named = indicator_in(text);
    let is_named = |indicator: &String| {
        let indicator = NameKind::Host.spell(indicator);
        indicator == named
            || named.contains('.') && named.contains(char::is_alphabetic) && indicator.ends_with(&format!(".{named}"))
    };
    step.indicators.iter().any(is_named)
}

/// Whether the action removes what the step installed: by its whole name, or by the last part of its path.
pub(crate) fn removes(taken: &TakenAction, step: &ChainStep) -> bool {
    const SHORTEST: usize = 4;
    const MOST_WORDS: usize = 8;
    let Some(installed) = step.persistence.as_deref() else { return false };
    let (whole, target) = (plain(installed), plain(&taken.act.target));
    let last = whole.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    let is_a_list = target.contains([',', ';']) || target.split(' ').count() > MOST_WORDS;
    match taken.act.action {
        ResponseAction::RemovePersistence => {
            target == whole || last.len() >= SHORTEST && target.contains(last) && !is_a_list
        }
        // An account or key that the attacker made is gone once it is disabled.
        ResponseAction::DisableAccount => Name::new(&taken.act.target) == Name::new(installed),
        ResponseAction::Preserve
        | ResponseAction::IsolateHost
        | ResponseAction::RevokeSessions
        | ResponseAction::BlockIndicator
        | ResponseAction::Restore
        | ResponseAction::Undo
        | ResponseAction::Escalate => false,
    }
}
