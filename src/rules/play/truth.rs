//! What really happened, given what the subject did: each branch goes on between phases unless it was cut.

use std::collections::HashSet;

use super::exercise::TakenAction;
use super::names::indicator_in;
use super::names::{Entity, Name};
use super::scenario::Scenario;
use crate::model::case::graph::Node;
use crate::model::case::investigation::ChainStep;
use crate::model::case::investigation::priority_of;
use crate::protocol::aliases::Aliases;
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
    /// The phase that brings it.
    pub(crate) phase: u32,
    pub(crate) ids: Vec<String>,
    /// Its host and account, and those of the step that it went on from.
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
pub(crate) fn standing<'t>(acts: &'t [TakenAction], aliases: &Aliases) -> Vec<&'t TakenAction> {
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

/// The actions that were in time to change a phase.
pub(in crate::rules) fn before_phase(acts: &[TakenAction], phase: u32) -> &[TakenAction] {
    &acts[..acts.partition_point(|taken| taken.phase < phase)]
}

/// For each step, hostile or harmless, whether the actions kept it from happening. They do if they cut what it needs
/// before its phase, or did so to a step that it goes on from. To lift them later brings no such step back.
pub(super) fn prevented(scenario: &Scenario<'_>, graph: &[Node<'_>], acts: &[TakenAction]) -> Vec<bool> {
    let aliases = &scenario.case.file.staging.aliases;
    let in_time: Vec<_> = (0..=scenario.phases()).map(|phase| standing(before_phase(acts, phase), aliases)).collect();
    let (mut is_cut_off, mut prevented) = (Vec::new(), Vec::new());
    for node in graph {
        let phase = scenario.case.phase_of_step(&node.lines).min(scenario.phases());
        let in_time = &in_time[phase as usize];
        let is_cut = || {
            let path = node.parent.map(|parent| &graph[parent]).into_iter().chain([node]);
            let target = node.entity.filter(|_| scenario.rules.stops_steps_at_their_target());
            let target = target.map(|name| Foothold { entity: Entity::new(name, aliases), cut_by: FOR_EITHER });
            let mut needed = path.flat_map(|node| footholds(node.host, node.account, aliases)).chain(target);
            needed.any(|foothold| foothold.is_cut(in_time)) || in_time.iter().any(|it| blocks(it, node.indicators))
        };
        let is_stopped = node.parent.is_some_and(|parent| is_cut_off[parent]) || !in_time.is_empty() && is_cut();
        is_cut_off.push(is_stopped);
        prevented.push(is_stopped && phase > 1);
    }
    prevented
}

impl<'a> Truth<'a> {
    pub(crate) fn new(scenario: &Scenario<'a>, acts: &[TakenAction]) -> Self {
        let (case, staging) = (scenario.case, &scenario.case.file.staging);
        let entity = |name: &str| Entity::new(name, &staging.aliases);
        let graph = case.graph();
        let is_prevented = prevented(scenario, &graph, acts);
        let (mut steps, mut prevented) = (Vec::new(), Vec::new());
        for (position, (step, node)) in case.chain().iter().zip(&graph).enumerate() {
            if is_prevented[position] {
                prevented.push(step);
            } else {
                let path = node.parent.map(|parent| &graph[parent]).into_iter().chain([node]);
                let names = path.flat_map(|node| [node.host, node.account]).chain([node.entity]).flatten();
                let (entities, ids) = (names.map(entity).collect(), scenario.event_ids(&node.lines));
                let phase = if scenario.abilities.follow_ups { case.phase_of_step(&node.lines) } else { 1 };
                steps.push(TrueStep { position, step, phase, ids, entities });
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
pub(crate) fn held(step: &ChainStep, aliases: &Aliases) -> Vec<Foothold> {
    footholds(step.host.as_deref(), step.account.as_deref(), aliases)
}

fn footholds(host: Option<&str>, account: Option<&str>, aliases: &Aliases) -> Vec<Foothold> {
    let foothold = |(name, cut_by): (Option<&str>, _)| Some(Foothold { entity: Entity::new(name?, aliases), cut_by });
    [(host, FOR_HOSTS), (account, FOR_ACCOUNTS)].into_iter().filter_map(foothold).collect()
}

/// Whether the action blocks one of a step's outside addresses or domains, also by a URL, a sender or a parent domain.
pub(crate) fn blocks(taken: &TakenAction, indicators: &[String]) -> bool {
    taken.act.action == ResponseAction::BlockIndicator && names_indicator(&taken.act.target, indicators)
}

pub(crate) fn names_indicator(text: &str, indicators: &[String]) -> bool {
    let named = indicator_in(text);
    let is_named = |indicator: &String| {
        let indicator = NameKind::Host.spell(indicator);
        indicator == named
            || named.contains('.') && named.contains(char::is_alphabetic) && indicator.ends_with(&format!(".{named}"))
    };
    indicators.iter().any(is_named)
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
