//! Casts hosts, accounts and sites, and fills templates with them.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{FirstActor, Simulator};
use crate::simulate::incident::library::action::Action;
use crate::simulate::incident::library::routine::Start;
use crate::simulate::incident::library::script::{Role, Script};
use crate::simulate::incident::library::template::{Piece, Template, split_name};
use crate::simulate::incident::names::{PAPERS, TRADES, WORDS, capitalised};
use crate::simulate::incident::organisation::Aws;
use crate::simulate::incident::people::{self, HABITS, USUAL_PEERS};
use crate::simulate::incident::row::timestamp;
use crate::simulate::incident::truth::{AccountRole, Host, HostRole};
use crate::simulate::incident::world::Site;
use crate::simulate::incident::{Fault, Played};

const LONGEST_TEXT: usize = 4000;
const POPULAR_SITES: usize = 12;

#[derive(Clone)]
pub(crate) enum Value<'a> {
    Text(String),
    Host(&'a Host),
    Account(String),
    Site(&'a Site),
    Time(i64),
}

impl<'a> FirstActor<'a> {
    pub(crate) fn new(host: &'a Host, account: &'a str) -> Self {
        Self { host, account, reason: "" }
    }
}

impl<'a> Simulator<'a> {
    /// A person starts at their own workstation.
    pub(crate) fn cast_opening(&mut self, start: Start) -> FirstActor<'a> {
        let world = self.world;
        let account = &self.least_used(&world.cast_accounts(start.account), |account| &account.name).name;
        let own = world.workstation_of(account).filter(|_| start.host == HostRole::Workstation);
        self.taken.iter_mut().for_each(|taken| taken.extend(own.map(|own| own.name.as_str())));
        FirstActor::new(
            own.unwrap_or_else(|| self.least_used(&world.cast_hosts(start.host), |host| &host.name)),
            account,
        )
    }

    pub(crate) fn cast_for(&mut self, start: Start, reason: &'a str) -> FirstActor<'a> {
        FirstActor { reason, ..self.cast_opening(start) }
    }

    fn cast_host(&mut self, role: HostRole) -> &'a Host {
        let world = self.world;
        if self.taken.is_some() {
            return self.least_used(&world.cast_hosts(role), |host| &host.name);
        }
        let hosts = &world.organisation.hosts;
        &hosts[self.usual(world.host_numbers(role), world.host_number(&self.actor.host.name))]
    }

    fn cast_account(&mut self, role: AccountRole) -> &'a str {
        let world = self.world;
        if self.taken.is_some() {
            return &self.least_used(&world.cast_accounts(role), |account| &account.name).name;
        }
        let accounts = &world.organisation.accounts;
        &accounts[self.usual(world.account_numbers(role), world.account_number(&self.actor.account))].name
    }

    /// One of the few hosts or accounts that the actor keeps going back to, but not their `own` or an absent person's.
    fn usual(&mut self, all: &[usize], own: Option<usize>) -> usize {
        let (first, day) = (self.habit(USUAL_PEERS) % all.len(), self.world.day_of(self.now));
        let is_at_work = |number: &usize| self.world.people.get(*number).is_none_or(|each| each.place(day).is_some());
        let mut from_first = all[first..].iter().chain(&all[..first]).copied();
        from_first.find(|number| Some(*number) != own && is_at_work(number)).unwrap_or(all[first])
    }

    /// One of so many numbers that never change for this person, or else for this host.
    fn habit(&mut self, count: usize) -> usize {
        let choice = self.structure.index(count);
        match self.world.person(&self.actor.account) {
            Some(person) => person.habits[choice],
            None => self.world.host_number(&self.actor.host.name).unwrap_or_default() * count + choice,
        }
    }

    /// Anyone but the actor. Storylines take the least used first, so that each hop reaches something new.
    fn least_used<T>(&mut self, all: &[&'a T], name: impl Fn(&'a T) -> &'a str) -> &'a T {
        let first = self.structure.index(all.len());
        let Some(taken) = &mut self.taken else { return all[first] };
        let uses = |item: &&'a T| match name(item) {
            name if taken.first() == Some(&name) => usize::MAX,
            name if name == self.actor.host.name => usize::MAX - 1,
            name if self.reserved.contains(&name) => usize::MAX - 2,
            name => taken.iter().filter(|used| **used == name).count(),
        };
        let chosen = all[first..].iter().chain(&all[..first]).copied().min_by_key(uses).unwrap_or(all[first]);
        taken.push(name(chosen));
        chosen
    }

    /// Each case starts at another of the spare sites, so that no site's place among them means anything.
    pub(super) fn cast_outside(&mut self) -> &'a Site {
        if self.taken.is_none() {
            return self.structure.pick(self.world.browsed());
        }
        let spare = &self.world.spare;
        let first = self.surface.fork("first site").index(spare.len());
        let site = &spare[(first + self.outside.len()) % spare.len()];
        self.outside.push(site);
        site
    }

    /// Everybody visits a few sites, each person has some of their own, and many get a rare visit.
    fn cast_familiar(&mut self) -> &'a Site {
        let sites = self.world.browsed();
        let position = match self.structure.below(100) {
            0..35 => self.structure.index(POPULAR_SITES),
            35..95 => self.habit(HABITS),
            _ => self.structure.index(sites.len()),
        };
        &sites[position % sites.len()]
    }

    pub(super) fn cast(&mut self, role: Role) -> Value<'a> {
        match role {
            Role::Host(role) => Value::Host(self.cast_host(role)),
            Role::Account(role) => Value::Account(self.cast_account(role).to_owned()),
            Role::Outside => Value::Site(self.cast_outside()),
            Role::Familiar => Value::Site(self.cast_familiar()),
        }
    }

    pub(super) fn define(&mut self, script: &'a Script) -> Played<()> {
        let kept: Vec<&String> =
            script.keeps.iter().filter(|name| self.actor.values.contains_key(name.as_str())).collect();
        for (name, role) in script.cast.iter().filter(|(name, _)| !kept.contains(name)) {
            let value = self.cast(*role);
            if let Value::Site(site) = value {
                self.output.tokens.extend([site.domain.clone(), site.address.clone()]);
                self.output.defined.push(name.clone());
            }
            self.actor.values.insert(name, value);
        }
        for (name, template) in script.values.iter().filter(|(name, _)| !kept.contains(name)) {
            let text = self.fill(template)?;
            if template.names().next().is_some() {
                self.output.tokens.push(text.clone());
                self.output.defined.push(name.clone());
            }
            self.actor.values.insert(name, Value::Text(text));
        }
        Ok(())
    }

    pub(super) fn option(&mut self, action: &Action, name: &str) -> Played<Option<String>> {
        action.option(name).map(|template| self.fill(template)).transpose()
    }

    pub(super) fn option_or(&mut self, action: &Action, name: &str, default: &str) -> Played<String> {
        Ok(self.option(action, name)?.unwrap_or_else(|| default.to_owned()))
    }

    pub(in crate::simulate::incident) fn fill(&mut self, template: &Template) -> Played<String> {
        let mut text = String::new();
        for piece in &template.0 {
            match piece {
                Piece::Text(literal) => text += literal,
                Piece::Choice(choices) => text += self.structure.pick(choices).as_str(),
                Piece::Value(name) => text += &self.value(name)?.into_text(),
            }
            if text.len() > LONGEST_TEXT {
                return Err(Fault::new(format!("a text grows past {LONGEST_TEXT} bytes"), "shorten it"));
            }
        }
        Ok(text)
    }

    /// A text that is one value alone keeps its kind.
    pub(super) fn value_of(&mut self, template: &Template) -> Played<Value<'a>> {
        match template.0.as_slice() {
            [Piece::Value(name)] => self.value(name),
            _ => self.fill(template).map(Value::Text),
        }
    }

    fn value(&mut self, full_name: &str) -> Played<Value<'a>> {
        let (name, facets) = split_name(full_name);
        if name == "aws" && matches!(facets, "bucket" | "role") {
            let prefix = self.world.organisation.netbios.to_lowercase();
            return Ok(Value::Text(match facets {
                "bucket" => format!("{prefix}-{}", self.own_in_aws(|aws| &aws.buckets, "data")),
                _ => self.own_in_aws(|aws| &aws.roles, "ReadOnly").to_owned(),
            }));
        }
        let value = self.actor.values.get(name).cloned().or_else(|| self.built_in(name)).ok_or_else(|| {
            Fault::new(
                format!("no earlier step sets `<{name}>`"),
                "put a step that sets it before, and not as optional",
            )
        })?;
        facets.split_terminator('.').try_fold(value, |value, facet| {
            let fault = || Fault::new(format!("`<{name}>` has no `{facet}`"), "see the values in docs/storylines.md");
            self.facet(value, facet).ok_or_else(fault)
        })
    }

    fn built_in(&mut self, name: &str) -> Option<Value<'a>> {
        let (world, rng) = (self.world, &mut self.surface);
        let organisation = &world.organisation;
        Some(Value::Text(match name {
            "host" => return Some(Value::Host(self.actor.host)),
            "origin" => return Some(Value::Host(self.actor.origin)),
            "dc" => return Some(Value::Host(world.main_host(HostRole::DomainController))),
            "files" => return Some(Value::Host(world.main_host(HostRole::FileServer))),
            "user" => return Some(Value::Account(self.actor.account.clone())),
            "anyone" => return Some(Value::Account(self.someone())),
            "anywhere" => return Some(Value::Site(self.cast_familiar())),
            "first_host" => return Some(Value::Host(self.actor.opening.host)),
            "first_user" => return Some(Value::Account(self.actor.opening.account.to_owned())),
            "newcomer" => return Some(Value::Account(people::newcomer(&organisation.accounts, rng))),
            "now" => return Some(Value::Time(self.now)),
            "office" => organisation.public_address.clone(),
            "utc_offset" => world.country.utc_offset.to_string(),
            "reason" => self.actor.opening.reason.to_owned(),
            "home" => self.home(),
            "shell" => super::host::file_name(&self.shell().image).to_owned(),
            "org" => organisation.name.clone(),
            "domain" => organisation.domain.clone(),
            "netbios" => organisation.netbios.clone(),
            "aws" => world.aws_account.clone(),
            "date" => timestamp(crate::simulate::incident::row::instant(self.now))[..10].to_owned(),
            "lsass" => self.resident("lsass.exe").pid.to_string(),
            "word" => (*rng.pick(&WORDS)).to_owned(),
            "name" => format!("{}{}{}", rng.pick(&WORDS), rng.pick(&TRADES), rng.between(10, 99)),
            "Name" => {
                let (word, trade) = (*rng.pick(&WORDS), *rng.pick(&TRADES));
                format!("{}{}{}", capitalised(word), capitalised(trade), rng.between(10, 99))
            }
            "paper" => format!("{}_{}", rng.pick(&PAPERS), rng.between(10_000, 99_999)),
            "number" => rng.between(100_000, 999_999).to_string(),
            "hex" => rng.hex(8),
            "uuid" => rng.uuid(),
            "blob" => rng.text("abcdefghijklmnopqrstuvwxyz234567", 40),
            "encoded" => encoded_command(&format!("Invoke-Command {{ Write-Output '{}' }}", rng.hex(12))),
            "key_id" => super::cloud::key_id("AKIA", rng.bits()),
            _ => return None,
        }))
    }

    /// The bucket or role that the actor always uses.
    fn own_in_aws(&mut self, names: fn(&Aws) -> &[String], usual: &'static str) -> &'a str {
        let names = self.world.cloud.aws.as_ref().map(names).unwrap_or_default();
        names.get(self.habit(1) % names.len().max(1)).map_or(usual, String::as_str)
    }

    /// A person other than the actor, who has not left.
    fn someone(&mut self) -> String {
        let (world, first) = (self.world, self.structure.index(self.world.people.len()));
        let people = world.people.iter().zip(&world.organisation.accounts).cycle().skip(first);
        let mut others = people.filter(|(person, _)| !person.has_left(world.calendar.last()));
        others.find(|(_, account)| account.name != self.actor.account).map_or("", |(_, other)| &other.name).to_owned()
    }

    pub(super) fn mail_address(&self, account: &str) -> String {
        format!("{account}@{}", self.world.organisation.domain)
    }
}

/// Base64 of UTF-16, as PowerShell's `-EncodedCommand` takes it.
fn encoded_command(script: &str) -> String {
    BASE64_STANDARD.encode(Vec::from_iter(script.encode_utf16().flat_map(u16::to_le_bytes)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn commands_are_encoded_as_powershell_expects() {
        assert_eq!(["dir", "ls", "a"].map(super::encoded_command), ["ZABpAHIA", "bABzAA==", "YQA="]);
    }
}
