//! The organisation and the outside world in which a storyline plays.

use std::collections::BTreeSet;

use sha2::{Digest, Sha256};

use super::names::{self, COUNTRIES, Country, FAMILY_NAMES, GIVEN_NAMES, PREFIXES, SECTORS, WORDS, capitalised};
use super::truth::{Account, AccountRole, Host, HostRole, Organisation};
use crate::base::rng::SeededRng;
use crate::base::rng::uuid;
use crate::model::case::seed::CaseSeed;

pub(super) const SECOND: i64 = 1000;
pub(super) const MINUTE: i64 = 60 * SECOND;
pub(super) const HOUR: i64 = 60 * MINUTE;
pub(super) const DAY: i64 = 24 * HOUR;
/// 6 January 2025, a Monday.
const FIRST_MONDAY: i64 = 20_094 * DAY;
const FAMILIAR_SITES: usize = 160;
const SPARE_SITES: usize = 100;
const PEOPLE: [(AccountRole, usize); 3] =
    [(AccountRole::Staff, 18), (AccountRole::Developer, 6), (AccountRole::Admin, 8)];
const SERVICES: [&str; 5] = ["backup", "deploy", "monitor", "reports", "sql"];
const SERVERS: [(HostRole, &str, usize); 7] = [
    (HostRole::DomainController, "dc", 2),
    (HostRole::FileServer, "fs", 3),
    (HostRole::AppServer, "app", 8),
    (HostRole::WebServer, "iis", 3),
    (HostRole::LinuxWeb, "web", 3),
    (HostRole::LinuxServer, "lnx", 9),
    (HostRole::BuildServer, "build", 3),
];

#[derive(Clone, Debug)]
pub(super) struct Site {
    pub(super) domain: String,
    pub(super) address: String,
}

pub(super) struct World {
    /// People come first among its accounts, and their workstations first among its hosts, in the same order.
    pub(super) organisation: Organisation,
    pub(super) country: &'static Country,
    /// Where the addresses of `spare` lie, if the logs say so.
    pub(super) abroad: Option<&'static Country>,
    /// The sites of ordinary work.
    pub(super) familiar: Vec<Site>,
    /// Sites for storylines, drawn from the same pools.
    pub(super) spare: Vec<Site>,
    /// Where each account's owner works from when at home.
    pub(super) homes: Vec<String>,
    /// Midnight in UTC at the start of the incident's week, in milliseconds like every time in the engine.
    pub(super) monday: i64,
    pub(super) aws_account: String,
    pub(super) domain_sid: String,
    salt: String,
}

impl World {
    pub(super) fn new(case_seed: &CaseSeed<'_>, purpose: &str) -> Self {
        let mut structure = case_seed.structure(purpose).fork("world");
        let mut surface = case_seed.surface(purpose).fork("world");
        let &(sector, trade) = structure.pick(&SECTORS);
        let country = structure.pick(&COUNTRIES);
        let opens = structure.between(8, 9) as u32;
        let stem = format!("{}{}", surface.pick(&WORDS), surface.pick(&["field", "gate", "mont", "stead", "wick"]));
        let mut addresses = names::outside_addresses(&mut surface);
        let accounts = accounts(&mut surface);
        let homes = addresses.by_ref().take(accounts.len()).collect();
        let organisation = Organisation {
            name: format!("{} {trade}", capitalised(&stem)),
            sector,
            country: country.name,
            utc_offset: country.utc_offset * 60,
            working_hours: (opens, opens + 9),
            domain: format!("{stem}.{}", surface.pick(&["example", "test"])),
            netbios: stem.to_uppercase(),
            public_address: addresses.next().unwrap_or_default(),
            hosts: hosts(&mut surface),
            accounts,
        };
        let mut familiar = sites(&mut surface, addresses);
        let spare = familiar.split_off(FAMILIAR_SITES);
        let mut sid_part = || surface.between(1_000_000_000, 4_000_000_000);
        let domain_sid = format!("S-1-5-21-{}-{}-{}", sid_part(), sid_part(), sid_part());
        Self {
            organisation,
            country,
            abroad: structure.sample(COUNTRIES.iter().filter(|other| other.code != country.code), 1).pop(),
            familiar,
            spare,
            homes,
            monday: FIRST_MONDAY + surface.between(0, 90) * 7 * DAY,
            aws_account: surface.between(100_000_000_000, 999_999_999_999).to_string(),
            domain_sid,
            salt: surface.hex(16),
        }
    }

    /// Bits that stay the same for one thing throughout the incident, such as a program's hash.
    pub(super) fn mark(&self, kind: &str, name: &str) -> u128 {
        let digest = Sha256::digest(format!("{} {kind} {name}", self.salt));
        u128::from_le_bytes(*digest.first_chunk().expect("a digest has 32 bytes"))
    }

    pub(super) fn lasting_uuid(&self, kind: &str, name: &str) -> String {
        uuid(self.mark(kind, name))
    }

    pub(super) fn host(&self, name: &str) -> Option<&Host> {
        self.organisation.hosts.iter().find(|host| host.name == name)
    }

    pub(super) fn main_host(&self, role: HostRole) -> &Host {
        let hosts = &self.organisation.hosts;
        hosts.iter().rfind(|host| host.role == role).expect("every role has hosts")
    }

    pub(super) fn account_number(&self, name: &str) -> Option<usize> {
        self.organisation.accounts.iter().position(|account| account.name == name)
    }

    pub(super) fn role_of(&self, name: &str) -> Option<AccountRole> {
        self.account_number(name).map(|number| self.organisation.accounts[number].role)
    }

    /// The workstation of a person.
    pub(super) fn workstation_of(&self, name: &str) -> Option<&Host> {
        let host = self.organisation.hosts.get(self.account_number(name)?)?;
        (host.role == HostRole::Workstation).then_some(host)
    }

    /// Where a sign-in seems to come from. Ordinary work, too, sometimes comes from abroad.
    pub(super) fn country_code(&self, address: &str) -> &'static str {
        if self.spare.iter().any(|site| site.address == address) {
            return self.abroad.map_or("", |country| country.code);
        }
        match self.familiar.iter().position(|site| site.address == address) {
            Some(place) if place % 4 == 0 => COUNTRIES[place / 4 % COUNTRIES.len()].code,
            _ => self.country.code,
        }
    }

    /// The start of a local hour on a day of the incident's week, where Monday is 0.
    pub(super) fn local_time(&self, day: i64, hour: i64) -> i64 {
        self.monday + day * DAY + (hour - i64::from(self.country.utc_offset)) * HOUR
    }
}

impl HostRole {
    pub(crate) fn is_linux(self) -> bool {
        matches!(self, Self::LinuxWeb | Self::LinuxServer | Self::BuildServer)
    }
}

fn accounts(rng: &mut SeededRng) -> Vec<Account> {
    let joint = *rng.pick(&[".", ""]);
    let roles = PEOPLE.iter().flat_map(|&(role, count)| std::iter::repeat_n(role, count));
    let families = rng.sample(FAMILY_NAMES.iter(), usize::MAX);
    let people = roles.zip(families).map(|(role, family)| {
        let given = rng.pick(&GIVEN_NAMES);
        let prefix = if role == AccountRole::Admin { "adm-" } else { "" };
        let name = format!("{prefix}{}{joint}{family}", &given[..1]).to_lowercase();
        Account { name, full_name: format!("{given} {family}"), role }
    });
    let services = SERVICES.iter().map(|job| Account {
        name: format!("svc-{job}"),
        full_name: format!("{} service", capitalised(job)),
        role: AccountRole::Service,
    });
    people.chain(services).collect()
}

fn hosts(rng: &mut SeededRng) -> Vec<Host> {
    let (net, site, prefix) = (rng.between(10, 250), &rng.pick(&WORDS)[..3], *rng.pick(&["ws", "pc", "lt"]));
    let people = PEOPLE.iter().map(|(_, count)| count).sum();
    let mut hosts = Vec::new();
    for number in rng.sample(100..250, people) {
        let address = format!("10.{net}.{}.{number}", rng.between(20, 23));
        hosts.push(Host { name: format!("{site}-{prefix}{number}"), role: HostRole::Workstation, address });
    }
    for (subnet, (role, label, count)) in (1..).zip(SERVERS) {
        for number in rng.sample(10..40, count) {
            hosts.push(Host {
                name: format!("{site}-{label}{number}"),
                role,
                address: format!("10.{net}.{subnet}.{number}"),
            });
        }
    }
    hosts
}

fn sites(rng: &mut SeededRng, addresses: impl Iterator<Item = String>) -> Vec<Site> {
    let mut registered = BTreeSet::new();
    let domains = std::iter::repeat_with(|| (names::domain(rng), *rng.pick(&PREFIXES)))
        .filter(|(domain, _)| registered.insert(domain.clone()))
        .map(|(domain, prefix)| if prefix == "www" { domain } else { format!("{prefix}.{domain}") });
    domains
        .zip(addresses)
        .map(|(domain, address)| Site { domain, address })
        .take(FAMILIAR_SITES + SPARE_SITES)
        .collect()
}
