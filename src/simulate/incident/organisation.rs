//! An organisation file: the people, servers, networks and sources from which a company is made.

use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::LazyLock;

use indexmap::IndexMap;
use ipnet::Ipv4Net;
use serde::Deserialize;

use super::names::{COUNTRIES, SECTORS};
use super::truth::{AccountRole, HostRole, Table};
use crate::base::error::{Result, did_you_mean};
use crate::base::flaw::Flaw;
use crate::base::input::files::open_document;
use crate::base::input::{Document, MIB, built_in};
use crate::base::text::pattern;
use crate::base::words::words;

const BUILT_IN: [(&str, &str); 2] = [
    ("default", include_str!("../../../storylines/organisations/default.yaml")),
    ("cloud-first", include_str!("../../../storylines/organisations/cloud-first.yaml")),
];
pub(super) static DEFAULT: LazyLock<OrganisationFile> = LazyLock::new(|| built_in(BUILT_IN[0].1));

/// Workstations are numbered with three digits, and the servers of a group with two.
pub(super) const MOST_PEOPLE: usize = 900;
pub(super) const MOST_IN_GROUP: usize = 90;
const MOST_ENTRIES: usize = 40;
/// What one person brings to the logs at full density, with their share of the servers and of the history.
const EVENTS_A_PERSON: u64 = 8_000;
/// The hours in which the working day may start, if the file gives none. It lasts nine.
pub(super) const USUAL_OPENING: (u32, u32) = (8, 9);
/// The longest prefix of a network that still has an address for each host of the largest company.
const LONGEST_PREFIX: u8 = 18;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct OrganisationFile {
    format: u32,
    pub(super) name: Option<String>,
    pub(super) domain: Option<String>,
    pub(super) sector: Option<String>,
    pub(super) country: Option<String>,
    pub(super) hours: Option<(u32, u32)>,
    pub(super) identity: IdentityProvider,
    /// On every workstation.
    #[serde(default)]
    pub(super) software: Vec<String>,
    pub(super) departments: IndexMap<String, Department>,
    /// By the label in their names.
    #[serde(default)]
    pub(super) servers: IndexMap<String, ServerGroup>,
    #[serde(default)]
    pub(super) service_accounts: Vec<String>,
    pub(super) networks: Option<Networks>,
    #[serde(default)]
    pub(super) cloud: Cloud,
    /// All that the company has, if none are named.
    pub(super) sources: Option<Vec<Table>>,
}

words! {
    IdentityProvider {
        Entra = "entra",
        Okta = "okta",
    }
}

words! {
    Device {
        Laptop = "laptop",
        Desktop = "desktop",
        Phone = "phone",
    }
}

words! {
    Criticality {
        Low = "low",
        Medium = "medium",
        High = "high",
        Critical = "critical",
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Department {
    pub(super) role: AccountRole,
    pub(super) people: usize,
    /// The first is its manager's.
    #[serde(default)]
    pub(super) titles: Vec<String>,
    #[serde(default)]
    pub(super) groups: Vec<String>,
    /// On its own clocks.
    pub(super) hours: Option<(u32, u32)>,
    /// Its time zone, against the head office's.
    #[serde(default)]
    pub(super) hours_ahead: i8,
    #[serde(default = "usual_devices")]
    pub(super) devices: Vec<Device>,
    /// The percentage of days on which those with a laptop work from home.
    #[serde(default = "usual_at_home")]
    pub(super) at_home: u8,
    #[serde(default)]
    pub(super) travels: bool,
    #[serde(default)]
    pub(super) software: Vec<String>,
    /// Software that about half of its people have.
    #[serde(default)]
    pub(super) some_have: Vec<String>,
}

fn usual_devices() -> Vec<Device> {
    vec![Device::Laptop, Device::Phone]
}

fn usual_at_home() -> u8 {
    20
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ServerGroup {
    pub(super) role: HostRole,
    pub(super) count: usize,
    pub(super) service: Option<String>,
    /// A department. Without one, the administrators own them.
    pub(super) owner: Option<String>,
    pub(super) criticality: Option<Criticality>,
    #[serde(default)]
    pub(super) software: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Networks {
    pub(super) servers: Network,
    pub(super) workstations: Network,
    pub(super) vpn: Network,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Network(Ipv4Net);

impl TryFrom<String> for Network {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        let is_fit = |net: &Ipv4Net| {
            net.network().is_private() && net.broadcast().is_private() && net.prefix_len() <= LONGEST_PREFIX
        };
        let net = text.trim().parse().ok().filter(is_fit);
        net.map(Self).ok_or(format!("expected a private network of /{LONGEST_PREFIX} or larger, such as 10.20.0.0/16"))
    }
}

impl Network {
    /// One quarter of 10.`second`.0.0/16.
    pub(super) fn quarter(second: u8, quarter: u8) -> Self {
        Self(Ipv4Net::new_assert(Ipv4Addr::new(10, second, quarter * 64, 0), LONGEST_PREFIX))
    }

    /// An address in one of its /24 subnets.
    pub(super) fn address(self, subnet: usize, last: usize) -> String {
        Ipv4Addr::from_bits(self.0.network().to_bits() + (subnet * 256 + last) as u32).to_string()
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Cloud {
    pub(super) microsoft365: bool,
    pub(super) aws: Option<Aws>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Aws {
    pub(super) buckets: Vec<String>,
    pub(super) roles: Vec<String>,
}

impl OrganisationFile {
    pub(super) fn built_in() -> impl Iterator<Item = Self> {
        BUILT_IN.iter().map(|(_, text)| built_in(text))
    }

    /// A built-in organisation by its name, or a file relative to `folder`.
    pub(crate) fn open(named: Option<&Path>, folder: &Path) -> Result<(Self, Document)> {
        let named = named.unwrap_or(Path::new(BUILT_IN[0].0));
        let document = match BUILT_IN.iter().find(|(name, _)| named == Path::new(name)) {
            Some((name, text)) => Document::new(name, *text),
            None => open_document(&folder.join(named), MIB)
                .map_err(|error| error.also("the built-in organisations are `default` and `cloud-first`"))?,
        };
        let file: Self = document.yaml()?;
        document.refuse(file.flaws())?;
        Ok((file, document))
    }

    #[cfg(test)]
    pub(crate) fn load(named: Option<&Path>, folder: &Path) -> Result<Self> {
        Ok(Self::open(named, folder)?.0)
    }

    /// The size at which the company is as written, at full density.
    pub(crate) fn events(&self) -> u64 {
        self.people() as u64 * EVENTS_A_PERSON
    }

    pub(super) fn people(&self) -> usize {
        self.departments.values().fold(0, |sum, department| department.people.saturating_add(sum))
    }

    fn flaws(&self) -> Vec<Flaw> {
        let mut check = Check(Vec::from_iter(Flaw::unless_format_1(self.format)));
        check.one_of(&["sector"], self.sector.as_deref(), &SECTORS.map(|(sector, _)| sector));
        check.one_of(&["country"], self.country.as_deref(), &COUNTRIES.map(|country| country.name));
        check.plain(&["name"], &self.name);
        check.plain(&["software"], &self.software);
        let is_reserved = |domain: &String| pattern!(r"^[a-z][a-z0-9-]{1,14}\.(example|test)$").is_match(domain);
        check.that(
            self.domain.iter().all(is_reserved),
            &["domain"],
            "the domain is not a reserved name",
            "write 2 to 15 small letters, digits or hyphens, and then `.example` or `.test`",
        );
        check.that(
            self.hours.is_none_or(|(opens, closes)| (5..=9).contains(&opens) && (15..=22).contains(&closes)),
            &["hours"],
            "the head office is not at work when cases take place",
            "start between 5 and 9, and end between 15 and 22",
        );
        self.check_people(&mut check);
        self.check_servers(&mut check);
        let aws = self.cloud.aws.clone().unwrap_or_default();
        check.labels(&["service_accounts"], &self.service_accounts);
        check.labels(&["cloud", "aws", "buckets"], &aws.buckets);
        check.plain(&["cloud", "aws", "roles"], &aws.roles);
        if let Some(Networks { servers: Network(one), workstations: Network(two), vpn: Network(three) }) = self.networks
        {
            let overlap = |(one, other): (Ipv4Net, Ipv4Net)| one.contains(&other) || other.contains(&one);
            let are_apart = ![(one, two), (one, three), (two, three)].into_iter().any(overlap);
            check.that(are_apart, &["networks"], "two networks overlap", "give each its own range");
        }
        for (position, table) in self.sources.iter().flatten().enumerate() {
            let cause = format!("nothing in this organisation writes `{table}`");
            let remedy = "remove it, or change `identity` or `cloud`";
            check.that(self.can_collect(*table), &["sources", &position.to_string()], &cause, remedy);
        }
        check.0
    }

    /// Whether the company has what writes this table.
    pub(super) fn can_collect(&self, table: Table) -> bool {
        let needs = [
            (Table::Signin, self.identity == IdentityProvider::Entra),
            (Table::EntraAudit, self.identity == IdentityProvider::Entra),
            (Table::Okta, self.identity == IdentityProvider::Okta),
            (Table::Cloudtrail, self.cloud.aws.is_some()),
            (Table::CloudAudit, self.cloud.microsoft365),
            (Table::Mail, self.cloud.microsoft365),
        ];
        !needs.contains(&(table, false))
    }

    fn check_people(&self, check: &mut Check) {
        let with = |role| self.departments.values().filter(move |each| each.role == role).map(|each| each.people);
        check.that(
            [AccountRole::Staff, AccountRole::Admin].iter().all(|role| with(*role).fold(0, usize::saturating_add) >= 3),
            &["departments"],
            "there are too few people for a case",
            "give the roles `staff` and `admin` at least 3 people each",
        );
        check.that(
            self.people() <= MOST_PEOPLE && self.departments.len() <= MOST_ENTRIES,
            &["departments"],
            "there are too many people or departments",
            &format!("describe at most {MOST_PEOPLE} people in {MOST_ENTRIES} departments"),
        );
        for (name, department) in &self.departments {
            let at = |field| ["departments", name, field];
            check.plain(&["departments", name], [name]);
            check.plain(&at("titles"), &department.titles);
            check.plain(&at("groups"), &department.groups);
            check.plain(&at("software"), &department.software);
            check.plain(&at("some_have"), &department.some_have);
            let remedy = "use staff, developer or admin, and list others under `service_accounts`";
            check.that(department.role != AccountRole::Service, &at("role"), "people are not services", remedy);
            check.that(department.people > 0, &at("people"), "it has no people", "give it some, or remove it");
            check.that(department.at_home <= 100, &at("at_home"), "this is not a percentage", "give 0 to 100");
            let computers = department.devices.iter().filter(|device| **device != Device::Phone).count();
            check.that(computers == 1, &at("devices"), "a person has one computer", "list `laptop` or `desktop`");
            let (opens, closes) = department.hours.or(self.hours).unwrap_or((USUAL_OPENING.0, USUAL_OPENING.1 + 9));
            let on_head_office_clock = |hour: u32| i64::from(hour) - i64::from(department.hours_ahead);
            check.that(
                opens < closes && on_head_office_clock(opens) >= 2 && on_head_office_clock(closes) <= 22,
                &at(if department.hours.is_some() { "hours" } else { "hours_ahead" }),
                "its working day does not lie between 2:00 and 22:00 at the head office",
                "change `hours` or `hours_ahead`",
            );
        }
    }

    fn check_servers(&self, check: &mut Check) {
        check.labels(&["servers"], self.servers.keys());
        let departments = Vec::from_iter(self.departments.keys().map(String::as_str));
        for (label, group) in &self.servers {
            let at = |field| ["servers", label, field];
            let remedy = "each person gets one, so remove this group";
            check.that(group.role != HostRole::Workstation, &at("role"), "a workstation is not a server", remedy);
            let remedy = format!("give 1 to {MOST_IN_GROUP}");
            check.that((1..=MOST_IN_GROUP).contains(&group.count), &at("count"), "it is out of range", &remedy);
            check.one_of(&at("owner"), group.owner.as_deref(), &departments);
            check.plain(&at("service"), &group.service);
            check.plain(&at("software"), &group.software);
        }
    }
}

struct Check(Vec<Flaw>);

impl Check {
    fn that(&mut self, holds: bool, at: &[&str], cause: &str, remedy: &str) {
        self.0.extend((!holds).then(|| Flaw::new(at, cause, remedy)));
    }

    fn one_of(&mut self, at: &[&str], word: Option<&str>, known: &[&str]) {
        if let Some(word) = word.filter(|word| !known.iter().any(|known| known.eq_ignore_ascii_case(word))) {
            let remedy = did_you_mean(word, known.iter().copied());
            let remedy = remedy.unwrap_or_else(|| format!("use one of {}", known.join(", ")));
            self.0.push(Flaw::new(at, format!("`{word}` is not known"), remedy));
        }
    }

    /// Texts that go into paths, commands and quoted fields of the logs.
    fn plain<'a>(&mut self, at: &[&str], texts: impl IntoIterator<Item = &'a String>) {
        let texts = Vec::from_iter(texts);
        let is_plain = |text: &&String| pattern!(r"^\w[\w &'()+,./-]*$").is_match(text) && text.chars().count() <= 60;
        let remedy = format!("write at most {MOST_ENTRIES} texts of up to 60 letters, digits, spaces and &'()+,./-");
        self.that(texts.len() <= MOST_ENTRIES && texts.iter().all(is_plain), at, "this is not plain text", &remedy);
    }

    /// Parts of the names of hosts, accounts and buckets.
    fn labels<'a>(&mut self, at: &[&str], labels: impl IntoIterator<Item = &'a String>) {
        let labels = Vec::from_iter(labels);
        self.that(labels.len() <= MOST_ENTRIES, at, "there are too many", &format!("list at most {MOST_ENTRIES}"));
        for (position, label) in labels.iter().enumerate().take(MOST_ENTRIES) {
            let is_fit = pattern!("^[a-z]{2,9}$").is_match(label) && !labels[..position].contains(label);
            self.that(is_fit, at, &format!("`{label}` cannot be part of a name"), "write 2 to 9 small letters, once");
        }
    }
}
