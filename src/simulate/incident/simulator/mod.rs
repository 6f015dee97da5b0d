//! Plays steps. Attacks, look-alikes and background all go through here, so no field can tell them apart.

mod activity;
mod branches;
mod cloud;
mod episode;
mod facets;
mod host;
mod logon;
mod network;
mod pace;
mod process;
mod records;
pub(crate) mod sensors;
mod standing;
#[cfg(test)]
mod tests;
mod values;

use std::collections::BTreeMap;
use std::rc::Rc;

use super::library::Storylines;
use super::library::action::{Action, Carrier, Verb};
use super::library::program::Programs;
use super::library::script::Script;
use super::row::{instant, mentions};
use super::truth::{Event, Facts, Host, Step, Tool};
use super::world::{SECOND, Site, World};
use super::{Fault, Played};
use crate::base::rng::SeededRng;
use activity::{Activity, FileOperation, Logon, Part, Principal, Process, Session};
pub(super) use branches::{Bookmark, Handover};
use sensors::Sensors;
use standing::PID_INTERVAL;
use values::Value;

/// Accounts that every host has, which are nobody's to disable.
const LOCAL_ACCOUNTS: [&str; 4] = ["system", "apppool", "root", "www-data"];
/// The milliseconds before a step in which it opens what it needs, so that its first event is on time whatever came before.
const LEAD: i64 = 900;

/// Who acts and where, at the start of a run of steps.
#[derive(Clone, Copy)]
pub(super) struct FirstActor<'a> {
    pub(super) host: &'a Host,
    pub(super) account: &'a str,
    /// Why a look-alike's work was approved.
    reason: &'a str,
}

/// What one step has produced so far.
#[derive(Default)]
pub(super) struct StepOutput {
    pub(super) events: Vec<Event>,
    /// What came with them: their causes, their ends, and what other sensors saw.
    pub(super) incidental: Vec<Event>,
    /// The values that an analyst could pivot on.
    pub(super) tokens: Vec<String>,
    /// Where and as whom its first event happened.
    pub(super) first: (Option<String>, Option<String>),
    /// The events that show each fact.
    pub(super) deciding: Vec<(String, Vec<Event>)>,
    facts: Facts,
    /// The carriers that this step made, which no earlier step can show.
    fresh: Vec<Carrier>,
    /// The names that this step gave a new value.
    defined: Vec<String>,
    has_begun: bool,
    on_host: bool,
    as_account: bool,
}

impl StepOutput {
    pub(super) fn into_events(self) -> impl Iterator<Item = Event> {
        self.events.into_iter().chain(self.incidental)
    }
}

pub(super) struct Simulator<'a> {
    pub(super) world: &'a World,
    programs: &'a Programs,
    pub(super) structure: SeededRng,
    pub(super) surface: SeededRng,
    /// The hosts and accounts that storylines have used. Background keeps no such list, and meets familiar sites only.
    taken: Option<Vec<&'a str>>,
    /// Those on which a verdict turns.
    reserved: Vec<&'a str>,
    /// The sites that storylines have used.
    outside: Vec<&'a Site>,
    now: i64,
    /// The time of the step's first event.
    due: i64,
    actor: Actor<'a>,
    output: StepOutput,
}

/// What one run of steps carries along.
#[derive(Clone)]
struct Actor<'a> {
    opening: FirstActor<'a>,
    host: &'a Host,
    /// The host on which the step began.
    origin: &'a Host,
    account: String,
    seat: Seat,
    /// The server and the client's port of their last connection.
    connection: Option<(String, i64)>,
    /// When they connected to the VPN.
    tunnel: Option<i64>,
    /// The outside address that they work from.
    source: Option<String>,
    session: Option<Session>,
    principal: Option<Principal>,
    values: BTreeMap<&'a str, Value<'a>>,
}

/// What the actor has on the host that they are on.
#[derive(Clone, Default)]
struct Seat {
    logon: Option<Rc<Logon>>,
    /// The last is the parent of the next command.
    shells: Vec<Rc<Process>>,
    /// The process that this step started last.
    last: Option<Rc<Process>>,
    /// Programs that were started because a step took them to be running.
    opened: Vec<Rc<Process>>,
    /// What this step ran, which ends with it, and the consoles of those.
    passing: Vec<Rc<Process>>,
    consoles: Vec<Rc<Process>>,
    /// The names that this step has looked up.
    resolved: Vec<String>,
}

impl<'a> Actor<'a> {
    fn new(opening: FirstActor<'a>) -> Self {
        Self {
            opening,
            host: opening.host,
            origin: opening.host,
            account: opening.account.to_owned(),
            seat: Seat::default(),
            connection: None,
            tunnel: None,
            source: None,
            session: None,
            principal: None,
            values: BTreeMap::new(),
        }
    }
}

impl<'a> Simulator<'a> {
    pub(super) fn background(
        library: &'a Storylines,
        world: &'a World,
        structure: SeededRng,
        surface: SeededRng,
    ) -> Self {
        let organisation = &world.organisation;
        let actor = Actor::new(FirstActor {
            host: &organisation.hosts[0],
            account: &organisation.accounts[0].name,
            reason: "",
        });
        let (programs, output) = (&library.programs, StepOutput::default());
        Self {
            world,
            programs,
            structure,
            surface,
            taken: None,
            reserved: Vec::new(),
            outside: Vec::new(),
            now: 0,
            due: 0,
            actor,
            output,
        }
    }

    pub(super) fn for_storylines(
        library: &'a Storylines,
        world: &'a World,
        structure: SeededRng,
        surface: SeededRng,
    ) -> Self {
        Self { taken: Some(Vec::new()), ..Self::background(library, world, structure, surface) }
    }

    /// Starts a new run of steps, which knows nothing of the last.
    pub(super) fn open(&mut self, opening: FirstActor<'a>) {
        self.actor = Actor::new(opening);
        self.now = 0;
    }

    /// Plays a step at `time`, or as soon after as the step before has ended.
    pub(super) fn perform(&mut self, script: &'a Script, time: i64) -> Played<()> {
        self.due = time.max(self.now + SECOND);
        self.now = self.due - LEAD;
        self.output = StepOutput::default();
        self.actor.origin = self.actor.host;
        self.actor.seat.last = None;
        self.actor.seat.resolved.clear();
        self.act_out(script).map_err(|fault| fault.within(&format!("step `{}`", script.id)))
    }

    fn act_out(&mut self, script: &'a Script) -> Played<()> {
        self.define(script)?;
        for action in &script.actions {
            for _ in 0..action.times {
                let opens = !self.output.has_begun;
                if !opens {
                    self.now += self.pause(action);
                }
                let (own, incidental) = (self.output.events.len(), self.output.incidental.len());
                self.act(action)?;
                if let Some(fact) = self.option(action, "decides")? {
                    let events = [&self.output.events[own..], &self.output.incidental[incidental..]].concat();
                    self.output.deciding.push((fact, events));
                }
                if opens {
                    self.output.first = self.place();
                }
            }
        }
        self.end_passing();
        Ok(())
    }

    fn act(&mut self, action: &Action) -> Played<()> {
        let came_from = self.actor.host;
        self.shift(action)?;
        let object = self.fill(&action.object)?;
        match action.verb {
            Verb::Run | Verb::Start => self.run(action, object),
            Verb::Create => self.touch(action, FileOperation::Create, object),
            Verb::Modify => self.touch(action, FileOperation::Modify, object),
            Verb::Read => self.touch(action, FileOperation::Read, object),
            Verb::Delete => self.touch(action, FileOperation::Delete, object),
            Verb::Registry => self.change_registry(action, &object),
            Verb::Stop => self.stop_shell(),
            Verb::Script => self.run_script(action, &object),
            Verb::Load => self.load(action, &object),
            Verb::Pipe => self.open_pipe(action, &object),
            Verb::Detect => self.detect(action, &object),
            Verb::Access | Verb::Inject => self.reach_into(action, &object),
            Verb::Security => self.record(action, &object),
            Verb::Logon => self.log_on(action, came_from),
            Verb::Logoff => self.log_off(),
            Verb::Vpn => self.use_vpn(action, object == "connect"),
            Verb::Connect => self.connect(action, &object),
            Verb::Resolve => self.resolve(action, &object),
            Verb::Http | Verb::Visit => self.fetch(action, &object),
            Verb::Request => self.serve(action, &object),
            Verb::Mail => self.mail(action, &object),
            Verb::Signin => self.sign_in(action, &object),
            Verb::Audit => {
                let (workload, operation) = object.split_once(':').unwrap_or(("Exchange", &object));
                self.operate(action, Some(workload), operation)
            }
            Verb::Okta => self.operate(action, None, &object),
            Verb::Aws => self.call_aws(action, &object),
            Verb::Assume => {
                self.assume(&object);
                Ok(())
            }
            Verb::Ticket => self.ticket(action, &object),
            Verb::Record => self.add_record(action),
        }
    }

    /// Follows `on`, `as` and `from`, which hold from this event on.
    fn shift(&mut self, action: &Action) -> Played<()> {
        if let Some(name) = self.option(action, "on")? {
            let unknown = || Fault::new(format!("`{name}` is not a host"), "give `on` a host from `cast`");
            let host = self.world.host(&name).ok_or_else(unknown)?;
            if host.name != self.actor.host.name {
                self.leave_seat();
                self.actor.host = host;
            }
        }
        if let Some(account) = self.option(action, "as")?.filter(|account| *account != self.actor.account) {
            self.actor.account = account;
            (self.actor.session, self.actor.principal) = (None, None);
            // Linux keeps the login's own user and session through sudo.
            self.actor.seat.logon.take_if(|_| !self.actor.host.role.is_linux());
            self.actor.seat.opened.clear();
        }
        if let Some(source) = self.option(action, "from")? {
            self.output.tokens.push(source.clone());
            self.actor.source = Some(source);
        }
        Ok(())
    }

    fn leave_seat(&mut self) {
        self.end_passing();
        self.actor.seat = Seat::default();
    }

    /// Does something on a host, and comes back to the actor's own as it was.
    fn on_host<T>(&mut self, host: &'a Host, work: impl FnOnce(&mut Self) -> T) -> T {
        if host.name == self.actor.host.name {
            return work(self);
        }
        let left = (std::mem::replace(&mut self.actor.host, host), std::mem::take(&mut self.actor.seat));
        let result = work(self);
        (self.actor.host, self.actor.seat) = left;
        result
    }

    fn place(&self) -> (Option<String>, Option<String>) {
        let named = self.output.as_account && !LOCAL_ACCOUNTS.contains(&self.actor.account.as_str());
        (self.output.on_host.then(|| self.actor.host.name.clone()), named.then(|| self.actor.account.clone()))
    }

    pub(super) fn cut(&mut self) -> StepOutput {
        std::mem::take(&mut self.output)
    }

    /// The step that was just played, with its meaning. Only a `hostile` one has labels.
    pub(super) fn describe(&mut self, script: &Script, hostile: bool) -> Played<(Step, StepOutput)> {
        let (host, account) = self.place();
        let mut output = self.cut();
        let events = std::mem::take(&mut output.events);
        let mut step = Step {
            id: script.id.clone(),
            technique: None,
            also: Vec::new(),
            time: events.first().map_or(instant(self.now), |event| event.time),
            host,
            account,
            events,
            incidental: std::mem::take(&mut output.incidental),
            facts: std::mem::take(&mut output.facts),
            tool: None,
            sentences: script.says.iter().map(|sentence| self.fill(sentence)).collect::<Played<_>>()?,
            indicators: Vec::new(),
            persistence: None,
            damage: false,
        };
        if hostile {
            self.label(script, &mut step).map_err(|fault| fault.within(&format!("step `{}`", script.id)))?;
        }
        // To name the shell in a sentence may have opened it.
        step.incidental.append(&mut self.output.incidental);
        Ok((step, output))
    }

    fn label(&mut self, script: &Script, step: &mut Step) -> Played<()> {
        if script.technique.is_none() {
            return Err(Fault::new("it is part of an attack, but has no label", "give it a `technique`"));
        }
        (step.technique, step.also, step.damage) = (script.technique.clone(), script.also.clone(), script.damage);
        for (written, facts) in [
            (&script.credentials, &mut step.facts.credentials),
            (&script.escalation, &mut step.facts.escalation),
            (&script.evasion, &mut step.facts.evasion),
        ] {
            for (method, target) in written {
                facts.push([method.clone(), self.fill(target)?]);
            }
        }
        if let Some(tool) = &script.tool {
            let program = host::file_name(&self.fill(&tool.program)?).to_owned();
            step.tool = Some(Tool { program, name: tool.name.clone() });
        }
        step.persistence = script.persistence.as_ref().map(|name| self.fill(name)).transpose()?;
        let names = self.outside.iter().flat_map(|site| [&site.address, &site.domain]);
        step.indicators = names.filter(|name| step.shows(name)).cloned().collect();
        Ok(())
    }

    /// Lets a moment pass before the next activity.
    fn advance(&mut self, part: Part) {
        let pause = self.surface.between(PID_INTERVAL, 70);
        self.advance_by(part, pause);
    }

    fn advance_by(&mut self, part: Part, pause: i64) {
        self.now += pause;
        if part == Part::Own && !self.output.has_begun {
            (self.now, self.output.has_begun) = (self.now.max(self.due), true);
        }
    }

    /// Shows the sensors what happens now.
    fn see(&mut self, part: Part, activity: Activity<'_>) {
        let (standing, now) = (self.standing(), self.now);
        let (structure, surface, output) = (&mut self.structure, &mut self.surface, &mut self.output);
        Sensors { world: self.world, host: standing.host, standing, now, part, structure, surface, output }
            .see(activity);
    }

    fn observe(&mut self, part: Part, activity: Activity<'_>) {
        let pause = self.pause_before(&activity);
        self.advance_by(part, pause);
        self.see(part, activity);
    }
}

impl Step {
    pub(crate) fn all_events(&self) -> impl Iterator<Item = &Event> {
        self.events.iter().chain(&self.incidental)
    }

    pub(crate) fn shows(&self, value: &str) -> bool {
        self.events.iter().any(|event| mentions(&event.line, value))
    }
}

fn note<T: PartialEq>(facts: &mut Vec<T>, fact: T) {
    if !facts.contains(&fact) {
        facts.push(fact);
    }
}
