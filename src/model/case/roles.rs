//! What the usual names of an event's fields mean, and the gist that they give.

use std::borrow::Cow;

use super::fields::{FieldIndex, TIMESTAMP, each_field, fields_of, unquoted};
use crate::base::text::squash;
use crate::protocol::time::field_rank;

/// What a field holds. Of several with one role, the lowest rank is the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    Time(usize),
    Host(usize),
    Account(usize),
    /// What a rule would match on.
    Detail(usize),
    /// Which kind of event it is, within its source.
    Kind(usize),
    /// Which source it is from.
    Source,
    Other,
}

/// The rank of a time that is one only by its name's ending.
pub(crate) const VAGUE_TIME: usize = 100;
const HOSTS: &str = "computer computername hostname devicename node scomputername machinename host";
const ACCOUNTS: &str = "user username userprincipalname subjectusername targetusername sourceuser parentuser targetuser \
    accountname account acct csusername userid useridentity";
const DETAILS: &str = "commandline processcommandline proctitle scriptblocktext targetobject targetfilename imageloaded \
    targetimage queryname query url csuri uri objectname destinationip idresph \
    destaddress processname image exe message";
const KINDS: &str = "eventname operation operationname eventid eventcode type";

impl Role {
    pub(crate) fn of(name: &str) -> Self {
        if ["Channel", "_path", "@stream", "Type", "eventSource"].contains(&name) {
            return Self::Source;
        }
        let name = squash(name);
        let rank = |names: &str| names.split_whitespace().position(|known| known == name);
        let vague = ["time", "timestamp", "date", "utc"].iter().any(|end| name.ends_with(end)).then_some(VAGUE_TIME);
        (field_rank(&name).or(vague).map(Self::Time))
            .or_else(|| rank(HOSTS).map(Self::Host))
            .or_else(|| rank(ACCOUNTS).map(Self::Account))
            .or_else(|| rank(KINDS).map(Self::Kind))
            .or_else(|| rank(DETAILS).map(Self::Detail))
            .unwrap_or(Self::Other)
    }
}

/// The text of a host's or an account's field. CloudTrail's account is inside an object.
pub(crate) fn name_in(value: &str) -> Cow<'_, str> {
    if !value.starts_with('{') {
        return unquoted(value);
    }
    let members = fields_of(value);
    let member = |wanted: &str| members.iter().find(|(name, _)| name == wanted).map(|(_, value)| unquoted(value));
    ["userName", "name", "arn"].into_iter().find_map(member).unwrap_or_default()
}

/// What an analyst would note of an event at a glance.
#[derive(Default)]
pub(crate) struct Gist {
    pub(crate) timestamp: Option<String>,
    pub(crate) host: Option<String>,
    pub(crate) account: Option<String>,
    pub(crate) kind: Option<String>,
    /// Its most telling field, and that field's text.
    pub(crate) detail: Option<(String, String)>,
}

/// Reads gists, and remembers the roles of names.
#[derive(Default)]
pub(crate) struct Gists {
    index: FieldIndex,
    roles: Vec<Role>,
}

impl Gists {
    pub(crate) fn role(&mut self, name: &str) -> Role {
        let number = self.index.number(name);
        if number == self.roles.len() {
            self.roles.push(Role::of(name));
        }
        self.roles[number]
    }

    pub(crate) fn of(&mut self, json: &str) -> Gist {
        let mut known = Vec::new();
        let _ = each_field(json, |name, value| {
            let role = self.role(name);
            if role != Role::Other && !["null", r#""""#, r#""-""#].contains(&value) {
                known.push((role, name.to_owned(), value));
            }
        });
        known.sort_by_key(|(role, ..)| *role);
        let best = |fits: fn(&Role) -> bool| known.iter().find(|(role, ..)| fits(role));
        let text = |fits| best(fits).map(|(.., value)| name_in(value).into_owned()).filter(|text| !text.is_empty());
        Gist {
            timestamp: known.iter().find(|(_, name, _)| name == TIMESTAMP).map(|(.., value)| unquoted(value).into()),
            host: text(|role| matches!(role, Role::Host(_))),
            account: text(|role| matches!(role, Role::Account(_))),
            kind: text(|role| matches!(role, Role::Kind(_))),
            detail: best(|role| matches!(role, Role::Detail(_)))
                .or_else(|| best(|role| matches!(role, Role::Kind(_))))
                .map(|(_, name, value)| (name.clone(), unquoted(value).into_owned())),
        }
    }
}
