//! Leaves out of the library what a company cannot play, for want of a host, an account or a source.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use super::design::PIVOTS;
use super::intrusion;
use super::library::Storylines;
use super::library::action::{Action, Verb};
use super::library::pair::{Episode, Neighbour, Pair};
use super::library::plot::Plot;
use super::library::routine::{LONGEST_ROUTINE, Routine, Start, When};
use super::library::script::{Detection, Role, Script};
use super::library::storyline::{Explanation, Intrusion, Storyline, Track};
use super::library::template::{Template, split_name};
use super::library::work::Task;
use super::organisation::IdentityProvider;
use super::outline::Outline;
use super::truth::{HostRole, Table};
use super::world::World;
use crate::base::flaw::Flaw;
use crate::base::rng::SeededRng;
use crate::model::case::investigation::TrueVerdict;

impl Storylines {
    /// The storylines and routines that this company can play, each without the steps that it cannot. The flaw is in the
    /// organisation's file.
    pub(crate) fn within(&self, world: &World) -> Result<Self, Flaw> {
        let mut library = self.clone();
        library.storylines = self.storylines.iter().filter_map(|storyline| storyline.within(world)).collect();
        library.neighbours = self.neighbours.iter().filter_map(|neighbour| neighbour.within(world)).collect();
        library.routines = self.routines.iter().filter_map(|routine| routine.within(world)).collect();
        let own = self.left_out_of(&library).find(|storyline| storyline.private).map(|it| it.id.clone());
        let cause = match own {
            _ if library.storylines.is_empty() => "no storyline can be played in this organisation".to_owned(),
            Some(own) => format!("your storyline `{own}` cannot be played in this organisation"),
            None => return Ok(library),
        };
        let remedy = "collect `tickets` and more `sources`, or give the organisation more people and servers";
        Err(Flaw::new(&[if world.names_its_sources { "sources" } else { "departments" }], cause, remedy))
    }

    fn left_out_of<'a>(&'a self, playable: &'a Self) -> impl Iterator<Item = &'a Storyline> {
        self.storylines.iter().filter(|storyline| playable.storylines.iter().all(|it| it.id != storyline.id))
    }

    /// The ids of the storylines that `playable` lacks.
    pub(crate) fn missing_from(&self, playable: &Self) -> Vec<String> {
        self.left_out_of(playable).map(|storyline| storyline.id.clone()).collect()
    }

    /// The routines that a case may add, since they contradict no schedule, inventory or calendar wherever they fall.
    pub(super) fn occasional(&self, world: &World) -> Vec<&Routine> {
        let is_free = |routine: &&Routine| {
            matches!(routine.when, When::Often(_)) && routine.needs.is_empty() && routine.away.is_none()
        };
        let can_cast =
            |start: Start| in_cast(world, Role::Host(start.host)) && in_cast(world, Role::Account(start.account));
        self.routines.iter().filter(is_free).filter(|routine| can_cast(routine.start)).collect()
    }
}

impl Storyline {
    fn within(&self, world: &World) -> Option<Self> {
        let explanations = Vec::from_iter(self.explanations.iter().filter_map(|it| it.within(&self.alert, world)));
        (!explanations.is_empty()).then(|| Self { explanations, ..self.clone() })
    }
}

impl Explanation {
    pub(super) fn within(&self, alert: &Script, world: &World) -> Option<Self> {
        match self {
            Self::Pair(pair) => {
                let episode =
                    pair.episode.within(world).filter(|it| it.can_play(alert, world) && can_raise(world, alert))?;
                Some(Self::Pair(Arc::new(Pair { episode, ..Pair::clone(pair) })))
            }
            Self::Tracks(tracks) => tracks.within(world).map(Arc::new).map(Self::Tracks),
        }
    }
}

impl Neighbour {
    pub(super) fn within(&self, world: &World) -> Option<Self> {
        Some(Self { episode: self.episode.within(world)?, ..self.clone() })
    }
}

impl Episode {
    fn can_play(&self, script: &Script, world: &World) -> bool {
        has_roles(world, script, in_cast) && is_seen(world, script, self.start.host, &self.cast)
    }

    fn within(&self, world: &World) -> Option<Self> {
        let Start { host, account } = self.start;
        let mut roles = self.cast.values().copied().chain([Role::Host(host), Role::Account(account)]);
        let fits = roles.all(|role| in_cast(world, role))
            && has_hosts(world, self.values.values())
            && self.fixed_steps().all(|script| self.can_play(script, world));
        let (is_playable, mut pruned) = (|script: &Script| self.can_play(script, world), HashMap::new());
        let task = |task: &Task| Task { plot: Plot::only(&task.plot, &is_playable, &mut pruned), ..task.clone() };
        fits.then(|| Self { work: self.work.iter().map(task).collect(), ..self.clone() })
    }
}

impl Intrusion {
    fn within(&self, world: &World) -> Option<Self> {
        let (Start { host, account }, cast) = (self.start, IndexMap::new());
        let is_playable = |script: &Script| has_roles(world, script, in_cast) && is_seen(world, script, host, &cast);
        let mut pruned = HashMap::new();
        let mut track = |track: &Track| {
            let [before, after, to_the_end] = [&track.before, &track.after, &track.to_the_end]
                .map(|plot| Plot::only(plot, &is_playable, &mut pruned));
            Track { before, after, to_the_end }
        };
        let storyline = Self { attack: track(&self.attack), look_alike: track(&self.look_alike), ..self.clone() };
        let mut rng = SeededRng::new(&["playable"]);
        let has_every_length = PIVOTS
            .into_iter()
            .all(|pivots| Outline::of_tracks(&storyline, TrueVerdict::Benign, pivots, &mut rng).is_ok());
        // Every case holds a look-alike of its own storyline, which must not fall on the same host or account.
        let fits = world.cast_hosts(host).len() >= 2
            && world.cast_accounts(account).len() >= 2
            && is_playable(&self.alert)
            && has_every_length
            && intrusion::draw(&storyline, &storyline.look_alike, &(3..=4), &mut rng).is_ok();
        fits.then_some(storyline)
    }
}

impl Routine {
    /// Its sources need not be collected, since no key rests on it.
    fn within(&self, world: &World) -> Option<Self> {
        let plot = Plot::only(&self.plot, &|script| has_roles(world, script, exists), &mut HashMap::new());
        let fits = (1..=LONGEST_ROUTINE).any(|length| plot.lengths.has(length));
        fits.then(|| Self { plot, ..self.clone() })
    }
}

fn exists(world: &World, role: Role) -> bool {
    match role {
        Role::Host(role) => world.has(role),
        Role::Account(role) => !world.account_numbers(role).is_empty(),
        Role::Outside | Role::Familiar => true,
    }
}

fn in_cast(world: &World, role: Role) -> bool {
    match role {
        Role::Host(role) => !world.cast_hosts(role).is_empty(),
        Role::Account(role) => !world.cast_accounts(role).is_empty(),
        Role::Outside | Role::Familiar => true,
    }
}

fn has_roles(world: &World, script: &Script, has: fn(&World, Role) -> bool) -> bool {
    let facts = [&script.credentials, &script.escalation, &script.evasion].into_iter().flat_map(|facts| facts.values());
    let texts = script.actions.iter().flat_map(Action::templates).chain(script.values.values()).chain(&script.says);
    script.cast.values().all(|role| has(world, *role))
        && has_hosts(world, texts.chain(facts).chain(&script.persistence))
}

fn has_hosts<'t>(world: &World, texts: impl Iterator<Item = &'t Template>) -> bool {
    texts.flat_map(Template::names).all(|name| match split_name(name).0 {
        "dc" => world.has(HostRole::DomainController),
        "files" => world.has(HostRole::FileServer),
        _ => true,
    })
}

fn can_raise(world: &World, script: &Script) -> bool {
    match &script.alert {
        Some(Detection::Rules { rules, .. }) => rules.iter().any(|rule| world.collects(rule.table())),
        Some(Detection::Stated { .. }) | None => true,
    }
}

/// Whether the company collects what a step's events would be logged in, in a run that began on a `first` host.
fn is_seen(world: &World, script: &Script, first: HostRole, cast: &IndexMap<String, Role>) -> bool {
    let mut host = first;
    script.actions.iter().all(|action| {
        match action.option("on").and_then(|on| on.names().next()).map(split_name) {
            Some((_, "desk")) => host = HostRole::Workstation,
            Some(("dc" | "files", _)) => host = HostRole::FileServer,
            Some((name, _)) => {
                if let Some(Role::Host(role)) = script.cast.get(name).or(cast.get(name)) {
                    host = *role;
                }
            }
            None => {}
        }
        tables(action, host, world.identity).iter().all(|table| world.collects(*table))
    })
}

fn tables(action: &Action, host: HostRole, identity: IdentityProvider) -> Vec<Table> {
    let on_host = |windows| if host.is_linux() { Table::Auditd } else { windows };
    let sign_ins = if identity == IdentityProvider::Okta { Table::Okta } else { Table::Signin };
    match action.verb {
        Verb::Run | Verb::Start | Verb::Create | Verb::Delete | Verb::Registry | Verb::Access | Verb::Inject => {
            vec![on_host(Table::Sysmon)]
        }
        Verb::Modify | Verb::Read | Verb::Security | Verb::Logon => {
            vec![on_host(Table::Sysmon), on_host(Table::Security)]
        }
        Verb::Connect => vec![on_host(Table::Sysmon), Table::Conn],
        Verb::Resolve => vec![on_host(Table::Sysmon), Table::Dns],
        Verb::Http => vec![on_host(Table::Sysmon), Table::Proxy],
        Verb::Visit => vec![Table::Proxy],
        Verb::Request => vec![Table::Web],
        Verb::Mail => vec![Table::Mail],
        Verb::Signin => vec![sign_ins],
        Verb::Audit => vec![sign_ins, Table::CloudAudit],
        Verb::Aws | Verb::Assume => vec![Table::Cloudtrail],
        Verb::Stop | Verb::Load | Verb::Pipe => vec![on_host(Table::Sysmon)],
        Verb::Script => vec![Table::Sysmon, Table::Powershell],
        Verb::Logoff => vec![on_host(Table::Security)],
        Verb::Okta => vec![Table::Okta],
        Verb::Vpn => vec![Table::Vpn],
        Verb::Detect => vec![Table::EdrAlerts],
        Verb::Ticket => vec![Table::Tickets],
        Verb::Record => action.recorded_table().into_iter().collect(),
    }
}
