//! What happens in the company, with its causes. Steps make it, and sensors each log their part of it.

use std::cell::Cell;
use std::rc::Rc;

use crate::base::words::words;
use crate::simulate::incident::library::program::{Binary, Programs, file_name};

/// What Linux audit logs for a process that no login started.
pub(super) const NO_SESSION: i64 = 4_294_967_295;
pub(super) const SYSTEM_LOGON: i64 = 0x3e7;

pub(super) enum Activity<'a> {
    /// Windows opens the logon of SYSTEM.
    Boot(&'a Logon),
    Start(&'a Process),
    End(&'a Process),
    Load {
        process: &'a Process,
        path: &'a str,
        signer: Option<&'a str>,
    },
    File {
        process: &'a Process,
        operation: FileOperation,
        path: &'a str,
    },
    Registry {
        process: &'a Process,
        change: RegistryChange,
        key: &'a str,
        value: &'a str,
    },
    Access {
        source: &'a Process,
        target: &'a Process,
        rights: &'a str,
        through: &'a str,
    },
    Inject {
        source: &'a Process,
        target: &'a Process,
    },
    Pipe {
        process: &'a Process,
        name: &'a str,
        is_client: bool,
    },
    Script {
        process: &'a Process,
        text: &'a str,
        path: &'a str,
    },
    Logon(&'a LogonAttempt<'a>),
    Logoff(&'a Logon),
    Audited(&'a Audited<'a>),
    Lookup(&'a Lookup<'a>),
    Connection(&'a Connection<'a>),
    /// A request from outside to a web server.
    Served(&'a Connection<'a>, &'a Request<'a>),
    Vpn(&'a VpnEvent<'a>),
    Mail(&'a Mail<'a>),
    SignIn(&'a SignIn<'a>),
    CloudOperation(&'a Operation<'a>),
    OktaOperation(&'a Operation<'a>),
    AwsCall(&'a AwsCall<'a>),
    Detection(&'a Detection<'a>),
    Ticket(&'a Ticket<'a>),
}

/// Whether a step's verb does a thing, or it only comes with what the verb does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Own,
    Incidental,
}

pub(super) struct Process {
    pub(super) guid: String,
    pub(super) pid: i64,
    pub(super) image: String,
    pub(super) command: String,
    pub(super) folder: String,
    /// The name that its file had before it was renamed, and what sets it apart from others of that name.
    pub(super) original: Option<String>,
    pub(super) build: Option<String>,
    pub(super) account: String,
    pub(super) logon: Rc<Logon>,
    /// Only the first process of a host has none.
    pub(super) parent: Option<Rc<Process>>,
    pub(super) started: i64,
    /// It cannot end before this.
    pub(super) busy_until: Cell<i64>,
}

impl Process {
    pub(super) fn name(&self) -> &str {
        file_name(&self.image)
    }

    pub(super) fn binary<'a>(&'a self, programs: &'a Programs) -> Binary<'a> {
        let usual = programs.binary(&self.image, self.original.as_deref());
        self.build.iter().fold(usual, |binary, build| binary.rebuilt(build))
    }

    pub(super) fn keep_busy(&self, until: i64) {
        self.busy_until.set(until.max(self.busy_until.get()));
    }
}

words! {
    LogonKind {
        Console = "console",
        Network = "network",
        Batch = "batch",
        Service = "service",
        Remote = "remote",
        Unlock = "unlock",
        Cached = "cached",
        Runas = "runas",
    }
}

#[derive(Clone)]
pub(super) struct Logon {
    pub(super) id: i64,
    pub(super) kind: LogonKind,
    /// Who logged in, which Linux keeps apart from who is acting.
    pub(super) account: String,
    pub(super) integrity: String,
    pub(super) started: i64,
    /// Whether the company's logs record it, with the programs that start at logon.
    pub(super) stands: bool,
}

impl Logon {
    pub(super) fn has_desktop(&self) -> bool {
        matches!(self.kind, LogonKind::Console | LogonKind::Remote | LogonKind::Unlock | LogonKind::Cached)
    }
}

words! {
    LogonFailure {
        Password = "password",
        Unknown = "unknown",
        Locked = "locked",
        Disabled = "disabled",
        Expired = "expired",
    }
}

pub(super) struct LogonAttempt<'a> {
    pub(super) logon: &'a Logon,
    pub(super) failure: Option<LogonFailure>,
    /// The client's address and port.
    pub(super) client: Option<(&'a str, i64)>,
    /// The client's name, if it is one of the company's hosts.
    pub(super) client_name: Option<&'a str>,
    pub(super) package: &'a str,
    /// The process of the host that asked for it.
    pub(super) caller: Option<&'a Process>,
}

/// A Security event that a step names by its id.
pub(super) struct Audited<'a> {
    pub(super) id: i64,
    pub(super) account: &'a str,
    pub(super) logon: i64,
    pub(super) process: Option<&'a Process>,
    /// The address of the host on which the account acts.
    pub(super) client: &'a str,
    pub(super) given: &'a [(&'a str, &'a str)],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileOperation {
    Create,
    Modify,
    Read,
    Delete,
}

impl FileOperation {
    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Create => "create",
            Self::Modify => "modify",
            Self::Read => "read",
            Self::Delete => "delete",
        }
    }
}

words! {
    RegistryChange {
        Set = "set",
        Create = "create",
        Delete = "delete",
        DeleteKey = "delete_key",
    }
}

words! {
    DnsResult {
        Answered = "NOERROR",
        NoSuchName = "NXDOMAIN",
        ServerFailure = "SERVFAIL",
    }
}

pub(super) struct Lookup<'a> {
    pub(super) process: &'a Process,
    pub(super) name: &'a str,
    pub(super) kind: &'a str,
    pub(super) result: DnsResult,
    pub(super) answer: Option<&'a str>,
    /// What the host's own record of it is to the step.
    pub(super) on_host: Part,
}

pub(super) struct Connection<'a> {
    /// A client outside the company has none.
    pub(super) process: Option<&'a Process>,
    pub(super) on_host: Part,
    pub(super) client: &'a str,
    pub(super) client_port: i64,
    /// The name that was looked up.
    pub(super) name: Option<&'a str>,
    pub(super) server: &'a str,
    pub(super) port: i64,
    /// In Zeek's words.
    pub(super) state: &'a str,
    pub(super) sent: i64,
    pub(super) received: i64,
    pub(super) lasted: i64,
    /// What it carries through the proxy.
    pub(super) request: Option<&'a Request<'a>>,
}

pub(super) struct Request<'a> {
    pub(super) account: Option<&'a str>,
    pub(super) method: &'a str,
    pub(super) url: &'a str,
    pub(super) agent: &'a str,
    pub(super) referrer: &'a str,
    pub(super) status: i64,
    pub(super) category: Option<&'a str>,
    pub(super) is_blocked: bool,
}

pub(super) struct VpnEvent<'a> {
    pub(super) account: &'a str,
    pub(super) source: &'a str,
    pub(super) device: &'a str,
    pub(super) connects: bool,
    pub(super) failed: bool,
    /// Seconds since it connected.
    pub(super) lasted: i64,
}

words! {
    Delivery {
        Delivered = "delivered",
        Junked = "junked",
        Quarantined = "quarantined",
        Blocked = "blocked",
    }
}

pub(super) struct Mail<'a> {
    pub(super) id: &'a str,
    pub(super) sender: &'a str,
    pub(super) source: &'a str,
    pub(super) recipient: &'a str,
    pub(super) subject: &'a str,
    pub(super) direction: &'a str,
    pub(super) checks: &'a str,
    pub(super) file: &'a str,
    pub(super) url: &'a str,
    pub(super) delivery: Delivery,
    pub(super) threat: &'a str,
}

/// What a sign-in opens.
#[derive(Clone)]
pub(super) struct Session {
    pub(super) id: String,
    pub(super) app: String,
    pub(super) app_id: String,
    pub(super) device: String,
    pub(super) agent: String,
}

pub(super) struct SignIn<'a> {
    pub(super) account: &'a str,
    pub(super) source: &'a str,
    pub(super) session: &'a Session,
    /// Entra's code, of which 0 is success.
    pub(super) result: &'a str,
    pub(super) factor: &'a str,
    pub(super) risk: &'a str,
}

impl SignIn<'_> {
    pub(super) const BY_TOKEN: &'static str = "Previously satisfied";
}

/// Something done in a service under a session.
pub(super) struct Operation<'a> {
    pub(super) account: &'a str,
    pub(super) source: &'a str,
    pub(super) session: &'a Session,
    pub(super) workload: &'a str,
    pub(super) name: &'a str,
    pub(super) object: &'a str,
    /// As in `Name=value; Other=value`.
    pub(super) detail: &'a str,
    pub(super) failed: bool,
}

impl Operation<'_> {
    pub(super) fn details(&self) -> impl Iterator<Item = (&str, &str)> {
        self.detail.split("; ").filter_map(|pair| pair.split_once('='))
    }
}

#[derive(Clone)]
pub(super) struct Principal {
    pub(super) key: String,
    /// The role, and when it was assumed.
    pub(super) role: Option<(String, i64)>,
}

pub(super) struct AwsCall<'a> {
    pub(super) account: &'a str,
    pub(super) source: &'a str,
    pub(super) principal: &'a Principal,
    pub(super) service: &'a str,
    pub(super) name: &'a str,
    pub(super) agent: &'a str,
    pub(super) request: &'a str,
    pub(super) response: &'a str,
    pub(super) error: &'a str,
}

/// What the EDR says of a process or a file.
pub(super) struct Detection<'a> {
    pub(super) process: &'a Process,
    pub(super) title: &'a str,
    pub(super) severity: &'a str,
    pub(super) category: &'a str,
    pub(super) file: Option<&'a str>,
    pub(super) threat: &'a str,
    pub(super) action: &'a str,
}

pub(super) struct Ticket<'a> {
    pub(super) number: &'a str,
    pub(super) kind: &'a str,
    pub(super) opened: i64,
    pub(super) state: &'a str,
    pub(super) approver: &'a str,
    pub(super) item: &'a str,
    pub(super) summary: &'a str,
    pub(super) notes: &'a str,
}
