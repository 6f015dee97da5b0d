//! What really happened in one incident. The report, the logs and the key all come from here.

use chrono::{DateTime, Utc};

pub(crate) use super::table::{Event, Table};
use crate::base::words::words;

/// An intrusion, with harmless activity from the same organisation and days.
#[derive(Clone, Debug)]
pub(crate) struct Incident {
    pub(crate) storyline: String,
    /// What a playbook would call it, such as `ransomware` or `account takeover`.
    pub(crate) class: String,
    pub(crate) organisation: Organisation,
    pub(crate) adversary: Adversary,
    pub(crate) product: Product,
    /// The attacker's steps, earliest first.
    pub(crate) steps: Vec<Step>,
    /// The harmless activity that raises the same alert, earliest first.
    pub(crate) look_alike: Vec<Step>,
    /// Ordinary work, earliest first.
    pub(crate) distractors: Vec<Step>,
    /// Unrelated intrusions of the same days, of which a report may take one.
    pub(crate) others: Vec<OtherIntrusion>,
}

#[derive(Clone, Debug)]
pub(crate) struct OtherIntrusion {
    pub(crate) motive: String,
    pub(crate) steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub(crate) struct Organisation {
    pub(crate) name: String,
    /// One of the workflow's sectors.
    pub(crate) sector: &'static str,
    pub(crate) country: &'static str,
    /// Minutes ahead of UTC.
    pub(crate) utc_offset: i32,
    /// The local hours at which the working day starts and ends, Monday to Friday.
    pub(crate) working_hours: (u32, u32),
    /// The domain of its mail and its hosts.
    pub(crate) domain: String,
    /// The Windows domain, as in `DOMAIN\user`.
    pub(crate) netbios: String,
    /// The address that the outside sees.
    pub(crate) public_address: String,
    pub(crate) hosts: Vec<Host>,
    pub(crate) accounts: Vec<Account>,
}

#[derive(Clone, Debug)]
pub(crate) struct Host {
    /// Without the domain.
    pub(crate) name: String,
    pub(crate) role: HostRole,
    pub(crate) address: String,
}

words! {
    HostRole {
        Workstation = "workstation",
        DomainController = "domain_controller",
        FileServer = "file_server",
        AppServer = "app_server",
        WebServer = "web_server",
        LinuxWeb = "linux_web",
        LinuxServer = "linux_server",
        BuildServer = "build_server",
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Account {
    /// Without the domain.
    pub(crate) name: String,
    pub(crate) full_name: String,
    pub(crate) role: AccountRole,
}

words! {
    AccountRole {
        Staff = "staff",
        Developer = "developer",
        Admin = "admin",
        Service = "service",
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Adversary {
    /// One of the workflow's motives.
    pub(crate) motive: String,
    /// The outside addresses that the steps' events show.
    pub(crate) addresses: Vec<String>,
    /// The domains that the steps' events show.
    pub(crate) domains: Vec<String>,
}

/// The software in which a flaw could sit.
#[derive(Clone, Debug)]
pub(crate) struct Product {
    /// What it is, such as `customer portal`.
    pub(crate) kind: String,
    pub(crate) host: String,
    /// Whether a step exploits it. Otherwise the flaw is only exposed.
    pub(crate) exploited: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Step {
    /// Its id in the library of steps.
    pub(crate) id: String,
    /// Harmless steps have none.
    pub(crate) technique: Option<String>,
    /// Other ids that an analyst could defend.
    pub(crate) also: Vec<String>,
    /// The time of its first event. The others follow within a minute or two.
    pub(crate) time: DateTime<Utc>,
    /// A step in the cloud has none.
    pub(crate) host: Option<String>,
    pub(crate) account: Option<String>,
    pub(crate) events: Vec<Event>,
    /// What came with them: their causes, their ends, and what other sensors saw.
    pub(crate) incidental: Vec<Event>,
    pub(crate) facts: Facts,
    pub(crate) tool: Option<Tool>,
    /// Alternative sentences that state the evidence and not its label. They give no time, and need not hold every
    /// fact: the events do.
    pub(crate) sentences: Vec<String>,
    /// The attacker's outside addresses and domains that its events show.
    pub(crate) indicators: Vec<String>,
    /// What a responder would remove, as the logs name it.
    pub(crate) persistence: Option<String>,
    /// Whether data left or was harmed.
    pub(crate) damage: bool,
}

/// A program that the attacker brought.
#[derive(Clone, Debug)]
pub(crate) struct Tool {
    /// Its file's name, as the events show it.
    pub(crate) program: String,
    /// The name of a public tool. The attacker's own malware has none until a report gives it one.
    pub(crate) name: Option<String>,
}

/// What a step's events show, in the words of the workflow's tasks of the same names.
#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    /// Operation and path.
    pub(crate) files: Vec<[String; 2]>,
    /// Purpose and destination.
    pub(crate) network: Vec<[String; 2]>,
    /// Method and source.
    pub(crate) credentials: Vec<[String; 2]>,
    /// User, parent and process.
    pub(crate) execution: Vec<[String; 3]>,
    pub(crate) commands: Vec<String>,
    /// Method and privilege.
    pub(crate) escalation: Vec<[String; 2]>,
    /// Method and target.
    pub(crate) evasion: Vec<[String; 2]>,
}
