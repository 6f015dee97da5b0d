//! The company and the outside world in which storylines play.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hasher;

use siphasher::sip128::{Hasher128, SipHasher13};

use super::names::{self, COUNTRIES, Country, MAKERS, PREFIXES, SECTORS, WORDS, capitalised};
use super::organisation::{
    Cloud, Criticality, DEFAULT, IdentityProvider, Network, Networks, OrganisationFile, USUAL_OPENING,
};
use super::people::{self, Person, Place};
use super::size::{Calendar, Size};
use super::truth::{Account, AccountRole, Host, HostRole, Organisation, Table};
use crate::base::rng::SeededRng;
use crate::base::rng::uuid;
use crate::model::case::seed::CaseSeed;

pub(super) const SECOND: i64 = 1000;
pub(super) const MINUTE: i64 = 60 * SECOND;
pub(super) const HOUR: i64 = 60 * MINUTE;
pub(super) const DAY: i64 = 24 * HOUR;
/// 6 January 2025, a Monday.
const FIRST_MONDAY: i64 = 20_094 * DAY;
/// The reserved addresses are few, so familiar sites share theirs, and so do the homes of a large company.
const FAMILIAR_ADDRESSES: usize = 200;
const SPARE_SITES: usize = 100;
const SITES_A_PERSON: usize = 6;
/// The size of the company of a hunt or a dry run.
pub(super) const SMALL: u64 = 10_000;
/// Addresses end in 100 to 249, so that none starts with another.
const HOSTS_A_SUBNET: usize = 150;

#[derive(Clone, Debug)]
pub(super) struct Site {
    pub(super) domain: String,
    pub(super) address: String,
}

/// What the inventory knows of a host.
#[derive(Debug)]
pub(super) struct Asset {
    pub(super) service: String,
    pub(super) department: String,
    pub(super) criticality: Criticality,
    pub(super) software: Vec<String>,
}

/// One person's working day.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shift {
    pub(super) start: i64,
    pub(super) end: i64,
    pub(super) place: Place,
}

pub(crate) struct World {
    /// People come first among its accounts, and their workstations first among its hosts, in the same order.
    pub(super) organisation: Organisation,
    /// In the order of the accounts.
    pub(super) people: Vec<Person>,
    /// In the order of the hosts.
    pub(super) assets: Vec<Asset>,
    pub(super) identity: IdentityProvider,
    pub(super) cloud: Cloud,
    /// What every workstation has.
    pub(super) common_software: Vec<String>,
    pub(super) calendar: Calendar,
    /// About how many events the company's logs hold.
    pub(super) events: u64,
    pub(super) country: &'static Country,
    /// Where the addresses of `spare` lie, if the logs say so.
    pub(super) abroad: Option<&'static Country>,
    /// The sites of ordinary work. The last are those of the `MAKERS`.
    pub(super) familiar: Vec<Site>,
    /// Sites for storylines, drawn from the same pools.
    pub(super) spare: Vec<Site>,
    /// Where each account's owner works from when at home.
    pub(super) homes: Vec<String>,
    /// Midnight in UTC at the start of the last week, in milliseconds like every time in the engine.
    pub(super) monday: i64,
    pub(super) aws_account: String,
    pub(super) domain_sid: String,
    /// The streams from which the company's logs are forked.
    pub(super) structure: SeededRng,
    pub(super) surface: SeededRng,
    networks: Networks,
    resolver: String,
    sources: Vec<Table>,
    pub(super) names_its_sources: bool,
    salt: SipHasher13,
    /// Positions, by name.
    host_numbers: HashMap<String, usize>,
    account_numbers: HashMap<String, usize>,
    site_numbers: HashMap<String, usize>,
    /// Positions, by role.
    hosts_by_role: [Vec<usize>; HostRole::ALL.len()],
    accounts_by_role: [Vec<usize>; AccountRole::ALL.len()],
    /// The addresses of familiar sites that lie abroad.
    foreign: HashMap<String, &'static str>,
    spare_addresses: BTreeSet<String>,
}

impl World {
    /// The company of a whole suite.
    pub(crate) fn of(file: &OrganisationFile, seed: &str, nonce: &str, events: u64) -> Self {
        Self::drawn(file, &CaseSeed { seed, nonce, index: 0 }, "company", events)
    }

    /// A small company for one case that needs none of its logs.
    pub(super) fn new(case_seed: &CaseSeed<'_>, purpose: &str) -> Self {
        Self::drawn(&DEFAULT, case_seed, purpose, SMALL)
    }

    fn drawn(file: &OrganisationFile, case_seed: &CaseSeed<'_>, purpose: &str, events: u64) -> Self {
        let mut structure = case_seed.structure(purpose).fork("world");
        let mut surface = case_seed.surface(purpose).fork("world");
        let &(sector, trade) = named_or_drawn(&SECTORS, |(sector, _)| sector, &file.sector, &mut structure);
        let country = named_or_drawn(&COUNTRIES, |country| country.name, &file.country, &mut structure);
        let opens = structure.between(USUAL_OPENING.0.into(), USUAL_OPENING.1.into()) as u32;
        let working_hours = file.hours.unwrap_or((opens, opens + 9));
        let size = Size::of(file, events, &mut structure);

        let stem = format!("{}{}", surface.pick(&WORDS), surface.pick(&["field", "gate", "mont", "stead", "wick"]));
        let domain = file.domain.clone().unwrap_or_else(|| format!("{stem}.{}", surface.pick(&["example", "test"])));
        let stem = domain.split('.').next().unwrap_or_default();
        let (mut accounts, people) = people::draw(file, &size, working_hours, &mut structure, &mut surface);
        accounts.extend(file.service_accounts.iter().map(|job| Account {
            name: format!("svc-{job}"),
            full_name: format!("{} service", capitalised(job)),
            role: AccountRole::Service,
        }));
        let second = surface.between(10, 250) as u8;
        let [servers, workstations, vpn] = [0, 1, 2].map(|quarter| Network::quarter(second, quarter));
        let networks = file.networks.unwrap_or(Networks { servers, workstations, vpn });
        let (hosts, assets) = hosts(file, &size, &people, networks, &mut surface);
        let controller = hosts.iter().rfind(|host| host.role == HostRole::DomainController);
        let resolver = controller.map_or_else(|| networks.servers.address(0, 253), |host| host.address.clone());

        let mut addresses = names::outside_addresses(&mut surface);
        let public_address = addresses.next().unwrap_or_default();
        let (familiar, spare) = sites(people.len() * SITES_A_PERSON, &domain, &mut addresses, &mut surface);
        let homes = Vec::from_iter(addresses).into_iter().cycle().take(accounts.len()).collect();
        let mut sid_part = || surface.between(1_000_000_000, 4_000_000_000);
        let domain_sid = format!("S-1-5-21-{}-{}-{}", sid_part(), sid_part(), sid_part());
        let sources = file.sources.as_deref().unwrap_or(Table::ALL).iter().copied();
        Self {
            host_numbers: hosts.iter().map(|host| host.name.clone()).zip(0..).collect(),
            account_numbers: accounts.iter().map(|account| account.name.clone()).zip(0..).collect(),
            site_numbers: familiar.iter().chain(&spare).map(|site| site.domain.clone()).zip(0..).collect(),
            hosts_by_role: by_role(hosts.iter().map(|host| host.role as usize)),
            accounts_by_role: by_role(accounts.iter().map(|account| account.role as usize)),
            foreign: (familiar[..FAMILIAR_ADDRESSES].iter().step_by(4).map(|site| site.address.clone()))
                .zip(COUNTRIES.iter().map(|country| country.code).cycle())
                .collect(),
            spare_addresses: spare.iter().map(|site| site.address.clone()).collect(),
            organisation: Organisation {
                name: file.name.clone().unwrap_or_else(|| format!("{} {trade}", capitalised(stem))),
                sector,
                country: country.name,
                utc_offset: country.utc_offset * 60,
                working_hours,
                netbios: stem.to_uppercase(),
                domain,
                public_address,
                hosts,
                accounts,
            },
            people,
            assets,
            identity: file.identity,
            cloud: file.cloud.clone(),
            common_software: file.software.clone(),
            calendar: size.calendar,
            events,
            country,
            abroad: structure.sample(COUNTRIES.iter().filter(|other| other.code != country.code), 1).pop(),
            familiar,
            spare,
            homes,
            monday: FIRST_MONDAY + surface.between(0, 90) * 7 * DAY,
            aws_account: surface.between(100_000_000_000, 999_999_999_999).to_string(),
            domain_sid,
            networks,
            resolver,
            sources: sources.filter(|table| file.can_collect(*table)).collect(),
            names_its_sources: file.sources.is_some(),
            salt: SipHasher13::new_with_keys(surface.bits(), surface.bits()),
            structure,
            surface,
        }
    }

    /// Bits that stay the same for one thing throughout the company, such as a program's hash.
    pub(super) fn mark(&self, kind: &str, name: &str) -> u128 {
        let mut hasher = self.salt;
        [kind, " ", name].iter().for_each(|part| hasher.write(part.as_bytes()));
        hasher.finish128().as_u128()
    }

    pub(super) fn lasting_uuid(&self, kind: &str, name: &str) -> String {
        uuid(self.mark(kind, name))
    }

    pub(crate) fn collects(&self, table: Table) -> bool {
        self.sources.contains(&table)
    }

    pub(super) fn host(&self, name: &str) -> Option<&Host> {
        self.host_number(name).map(|number| &self.organisation.hosts[number])
    }

    pub(super) fn host_number(&self, name: &str) -> Option<usize> {
        self.host_numbers.get(name).copied()
    }

    pub(super) fn has(&self, role: HostRole) -> bool {
        !self.host_numbers(role).is_empty()
    }

    pub(super) fn host_numbers(&self, role: HostRole) -> &[usize] {
        &self.hosts_by_role[role as usize]
    }

    pub(super) fn account_numbers(&self, role: AccountRole) -> &[usize] {
        &self.accounts_by_role[role as usize]
    }

    /// The company must have one.
    pub(super) fn main_host(&self, role: HostRole) -> &Host {
        &self.organisation.hosts[*self.host_numbers(role).last().expect("steps that need a missing role are left out")]
    }

    /// The hosts that a case may use.
    pub(super) fn cast_hosts(&self, role: HostRole) -> Vec<&Host> {
        let numbers = self.host_numbers(role).iter().filter(|number| self.is_in_cast(**number));
        numbers.map(|number| &self.organisation.hosts[*number]).collect()
    }

    /// The accounts that a case may use.
    pub(super) fn cast_accounts(&self, role: AccountRole) -> Vec<&Account> {
        let numbers = self.account_numbers(role).iter().filter(|number| self.is_in_cast(**number));
        numbers.map(|number| &self.organisation.accounts[*number]).collect()
    }

    /// Cases take place in the head office's hours on the dense days, and must not put a person on leave to work.
    fn is_in_cast(&self, number: usize) -> bool {
        self.people.get(number).is_none_or(|person| {
            let is_there = |day| matches!(person.place(day), Some(Place::Office | Place::Home));
            let (opens, closes) = person.hours;
            opens <= 9 && closes >= 15 && self.calendar.dense.clone().all(is_there)
        })
    }

    /// Whether a host has this software, its owner this device, or the company this service.
    pub(super) fn offers(&self, host: usize, need: &str) -> bool {
        let devices = self.people.get(host).into_iter().flat_map(|person| &person.devices).map(|device| device.word());
        let services = [
            ("aws", self.cloud.aws.is_some()),
            ("microsoft365", self.cloud.microsoft365),
            (self.identity.word(), true),
        ];
        let mut own = self.assets[host].software.iter().map(String::as_str).chain(devices.map(|word| -> &str { word }));
        services.contains(&(need, true)) || own.any(|word| word.eq_ignore_ascii_case(need))
    }

    /// The address of the DNS server.
    pub(super) fn resolver(&self) -> &str {
        &self.resolver
    }

    /// The site of this name, or the one that it lies below.
    pub(super) fn site(&self, name: &str) -> Option<&Site> {
        let mut parents = std::iter::successors(Some(name), |name| Some(name.split_once('.')?.1));
        let number = *parents.find_map(|name| self.site_numbers.get(name))?;
        self.familiar.get(number).or_else(|| self.spare.get(number - self.familiar.len()))
    }

    /// Whether the company's reputation feed may know a site.
    pub(super) fn is_rated(&self, site: &Site) -> bool {
        self.mark("rated", &site.domain) % 5 < 3
    }

    /// The familiar sites that people choose to visit.
    pub(super) fn browsed(&self) -> &[Site] {
        &self.familiar[..self.familiar.len() - MAKERS.len()]
    }

    pub(super) fn account_number(&self, name: &str) -> Option<usize> {
        self.account_numbers.get(name).copied()
    }

    pub(super) fn role_of(&self, name: &str) -> Option<AccountRole> {
        self.account_number(name).map(|number| self.organisation.accounts[number].role)
    }

    pub(super) fn person(&self, account: &str) -> Option<&Person> {
        self.people.get(self.account_number(account)?)
    }

    /// The workstation of a person.
    pub(super) fn workstation_of(&self, name: &str) -> Option<&Host> {
        let host = self.organisation.hosts.get(self.account_number(name)?)?;
        (host.role == HostRole::Workstation).then_some(host)
    }

    /// The person whose workstation this is.
    pub(super) fn owner_of(&self, host: &str) -> Option<&Account> {
        self.organisation.accounts[..self.people.len()].get(*self.host_numbers.get(host)?)
    }

    /// The address that the VPN gives an account.
    pub(super) fn vpn_address(&self, account: &str) -> String {
        // The directory's accounts take the first addresses, and any other one of the 3,000 after them.
        let other = || self.organisation.accounts.len() + (self.mark("tunnel", account) % 3000) as usize;
        let number = self.account_number(account).unwrap_or_else(other);
        self.networks.vpn.address(number / HOSTS_A_SUBNET, 100 + number % HOSTS_A_SUBNET)
    }

    /// When and where a person works on a day, if they do. They arrive before their hours and leave after them.
    pub(super) fn shift(&self, account: &str, day: i64) -> Option<Shift> {
        let person = self.person(account)?;
        let place = person.place(day)?;
        // Multiplying by an odd constant scatters the days, at less cost than a stream for each.
        let bits = (person.habits[0] as u64).wrapping_add_signed(day).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let (early, late) = ((bits >> 40) as i64 % (45 * MINUTE), (bits >> 16 & 0xff_ffff) as i64 % (50 * MINUTE));
        let (opens, closes) = person.hours;
        let start = self.local_time(day, opens) - 5 * MINUTE - early;
        Some(Shift { start, end: self.local_time(day, closes) + late, place })
    }

    /// The outside address from which an account works on a day.
    pub(super) fn source_of(&self, account: &str, day: i64) -> &str {
        let Some(number) = self.account_number(account).filter(|number| *number < self.people.len()) else {
            return &self.organisation.public_address;
        };
        match self.people[number].place(day) {
            Some(Place::Office) => &self.organisation.public_address,
            Some(Place::Home) | None => &self.homes[number],
            Some(Place::Travel) => self.hotel(&self.people[number]),
        }
    }

    /// The address abroad from which a person works on their trip.
    pub(super) fn hotel(&self, person: &Person) -> &str {
        let places = (0..COUNTRIES.len()).filter(|place| COUNTRIES[*place].code != self.country.code);
        let place = places.cycle().nth(person.habits[1] % COUNTRIES.len()).unwrap_or_default();
        &self.familiar[place * 4].address
    }

    /// Where a sign-in seems to come from. Ordinary work, too, sometimes comes from abroad.
    pub(super) fn country_code(&self, address: &str) -> &'static str {
        if self.spare_addresses.contains(address) {
            return self.abroad.map_or("", |country| country.code);
        }
        self.foreign.get(address).unwrap_or(&self.country.code)
    }

    /// The start of an hour at the head office, on a day of the calendar.
    pub(super) fn local_time(&self, day: i64, hour: i64) -> i64 {
        self.monday + day * DAY + (hour - i64::from(self.country.utc_offset)) * HOUR
    }

    /// When the inventory and the like were last exported, which is as the dense days begin.
    pub(super) fn exported(&self) -> i64 {
        self.local_time(*self.calendar.dense.start(), 0)
    }

    pub(super) fn day_of(&self, time: i64) -> i64 {
        (time - self.local_time(0, 0)).div_euclid(DAY)
    }
}

impl HostRole {
    pub(crate) fn is_linux(self) -> bool {
        matches!(self, Self::LinuxWeb | Self::LinuxServer | Self::BuildServer)
    }
}

fn by_role<const ROLES: usize>(roles: impl Iterator<Item = usize>) -> [Vec<usize>; ROLES] {
    let mut numbers = [const { Vec::new() }; ROLES];
    roles.enumerate().for_each(|(number, role)| numbers[role].push(number));
    numbers
}

fn named_or_drawn<'a, T>(all: &'a [T], name: fn(&T) -> &str, named: &Option<String>, rng: &mut SeededRng) -> &'a T {
    let drawn = rng.pick(all);
    all.iter().find(|each| named.as_ref().is_some_and(|named| named.eq_ignore_ascii_case(name(each)))).unwrap_or(drawn)
}

fn hosts(
    file: &OrganisationFile,
    size: &Size,
    people: &[Person],
    networks: Networks,
    rng: &mut SeededRng,
) -> (Vec<Host>, Vec<Asset>) {
    let (site, prefix) = (&rng.pick(&WORDS)[..3], *rng.pick(&["ws", "pc", "lt"]));
    let mut all = Vec::new();
    for (number, person) in rng.sample(100..1000, people.len()).into_iter().zip(people) {
        let address = networks.workstations.address(number / HOSTS_A_SUBNET, 100 + number % HOSTS_A_SUBNET);
        let asset = Asset {
            service: "End-user computing".to_owned(),
            department: person.department.clone(),
            criticality: Criticality::Low,
            software: person.software.clone(),
        };
        all.push((Host { name: format!("{site}-{prefix}{number}"), role: HostRole::Workstation, address }, asset));
    }
    let administrators = file.departments.iter().find(|(_, department)| department.role == AccountRole::Admin);
    for (subnet, ((label, group), count)) in (1..).zip(file.servers.iter().zip(&size.servers)) {
        for number in rng.sample(10..100, *count) {
            let asset = Asset {
                service: group.service.clone().unwrap_or_else(|| label.clone()),
                department: group.owner.as_ref().or(administrators.map(|(name, _)| name)).cloned().unwrap_or_default(),
                criticality: group.criticality.unwrap_or(Criticality::Medium),
                software: group.software.clone(),
            };
            let address = networks.servers.address(subnet, 100 + number);
            all.push((Host { name: format!("{site}-{label}{number}"), role: group.role, address }, asset));
        }
    }
    all.into_iter().unzip()
}

/// The familiar sites, of which there are at least as many as their addresses, and the spare ones.
fn sites(
    count: usize,
    own: &str,
    addresses: &mut impl Iterator<Item = String>,
    rng: &mut SeededRng,
) -> (Vec<Site>, Vec<Site>) {
    let mut registered = BTreeSet::from([own.to_owned()]);
    let mut domains = std::iter::repeat_with(|| (names::domain(rng), *rng.pick(&PREFIXES)))
        .filter(|(domain, _)| registered.insert(domain.clone()))
        .map(|(domain, prefix)| if prefix == "www" { domain } else { format!("{prefix}.{domain}") });
    let site = |(domain, address)| Site { domain, address };
    let spare =
        addresses.take(SPARE_SITES).zip(&mut domains).map(|(address, domain)| site((domain, address))).collect();
    let shared = Vec::from_iter(addresses.take(FAMILIAR_ADDRESSES)).into_iter().cycle();
    let familiar = domains.take(count.clamp(FAMILIAR_ADDRESSES, 3000)).chain(MAKERS.iter().map(ToString::to_string));
    (familiar.zip(shared).map(site).collect(), spare)
}
