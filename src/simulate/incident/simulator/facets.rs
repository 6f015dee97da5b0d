//! What a value also has, such as a host's address or the date of a time.

use chrono::Datelike;

use super::Simulator;
use super::cloud::key_id;
use super::host::file_name;
use super::values::Value;
use crate::simulate::incident::library::pair::duration;
use crate::simulate::incident::library::program::Binary;
use crate::simulate::incident::row::{instant, timestamp};
use crate::simulate::incident::world::{HOUR, MINUTE};

impl<'a> Simulator<'a> {
    pub(super) fn facet(&self, value: Value<'a>, facet: &str) -> Option<Value<'a>> {
        let world = self.world;
        match (value, facet) {
            (Value::Text(text), _) => self.of_text(&text, facet).map(Value::Text),
            (Value::Account(name), _) => self.of_account(&name, facet),
            (Value::Time(time), _) => self.of_time(time, facet),
            (Value::Host(host), "address") => Some(Value::Text(host.address.clone())),
            (Value::Host(host), "owner") => Some(Value::Account(world.owner_of(&host.name)?.name.clone())),
            (Value::Site(site), "address") => Some(Value::Text(site.address.clone())),
            (Value::Site(site), "country") => Some(Value::Text(world.country_code(&site.address).to_owned())),
            (Value::Host(_) | Value::Site(_), _) => None,
        }
    }

    fn of_text(&self, text: &str, facet: &str) -> Option<String> {
        Some(match facet {
            "file" => file_name(text).to_owned(),
            "upper" => text.to_uppercase(),
            "lower" => text.to_lowercase(),
            "short" => text.chars().take(4).collect(),
            "sha256" => Binary::of_build(text).sha256(self.world),
            "hash" => self.programs.sha256(self.world, text),
            "session" => self.named_session(text),
            _ => return None,
        })
    }

    fn of_account(&self, name: &str, facet: &str) -> Option<Value<'a>> {
        let (world, accounts) = (self.world, &self.world.organisation.accounts);
        Some(Value::Text(match facet {
            "desk" => return world.workstation_of(name).map(Value::Host),
            "manager" => {
                // The head of a department answers to the first of the others.
                let head = usize::from(world.account_number(name)? == 0);
                return Some(Value::Account(accounts[world.person(name)?.manager.unwrap_or(head)].name.clone()));
            }
            "mail" => self.mail_address(name),
            "name" => accounts[world.account_number(name)?].full_name.clone(),
            "department" => world.person(name)?.department.clone(),
            "address" => world.homes[world.account_number(name)?].clone(),
            "away" => world.source_of(name, world.day_of(self.now)).to_owned(),
            "vpn" => world.vpn_address(name),
            "device" => world.lasting_uuid("device", name),
            "key" => key_id("AKIA", world.mark("key", name) as u64),
            _ => return None,
        }))
    }

    fn of_time(&self, time: i64, facet: &str) -> Option<Value<'a>> {
        let local = instant(time + i64::from(self.world.organisation.utc_offset) * MINUTE);
        let shift = |word: &str| duration(facet.strip_prefix(word)?);
        Some(match facet {
            "hour" => Value::Time(time - time.rem_euclid(HOUR)),
            "iso" => Value::Text(timestamp(instant(time))),
            "utc" => Value::Text(instant(time).format("%Y-%m-%d %H:%M").to_string()),
            "date" => Value::Text(local.date_naive().to_string()),
            "clock" => Value::Text(local.format("%H:%M").to_string()),
            "weekday" => Value::Text(local.weekday().to_string()),
            _ => Value::Time(time + shift("plus").or_else(|| Some(-shift("minus")?))?),
        })
    }
}

impl Value<'_> {
    pub(super) fn into_text(self) -> String {
        match self {
            Self::Text(text) | Self::Account(text) => text,
            Self::Host(host) => host.name.clone(),
            Self::Site(site) => site.domain.clone(),
            Self::Time(time) => instant(time).format("%Y-%m-%d %H:%M UTC").to_string(),
        }
    }
}
