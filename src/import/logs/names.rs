//! Gathers the names of hosts, accounts and domains, which a nonce replaces.

use std::collections::{BTreeSet, HashSet};

use super::event::Event;
use crate::base::text::pattern;
use crate::model::case::roles::{Role, name_in};
use crate::model::case::staging::Recording;

const MOST_NAMES: usize = 2000;
const MOST_VALUES: usize = 50_000;
/// Names that every system has, or that are also ordinary words of a log. Replacing them would change the evidence.
const ORDINARY: &str = "admin admins administrator administrators amazonaws anonymous apache application azure backup benign \
    client cloud cloudapp compute computer corp critical daemon data default defaultaccount defaultapppool desktop domain \
    everyone false file files guest guests high home host http internal intranet krbtgt linux local localdomain localhost \
    localservice localsystem login mail malicious manager medium microsoft mysql network networkservice nginx nobody none \
    null office onmicrosoft operator oracle postgres proxy public remote root security server service services sshd \
    support sync syslog system temp test tomcat true ubuntu unknown unset update user users wdagutilityaccount windows \
    workgroup workstation www-data";

#[derive(Default)]
pub(super) struct Names {
    values: HashSet<String>,
    hosts: BTreeSet<String>,
    accounts: BTreeSet<String>,
    domains: BTreeSet<String>,
}

impl Names {
    pub(super) fn note(&mut self, event: &Event) {
        for field in event.fields.iter().filter(|field| matches!(field.role, Role::Host(_) | Role::Account(_))) {
            let value = event.value(field);
            if self.values.len() == MOST_VALUES || self.values.contains(value) {
                continue;
            }
            self.values.insert(value.to_owned());
            let text = name_in(value).to_lowercase();
            if matches!(field.role, Role::Account(_)) {
                keep(&mut self.accounts, text.rsplit(['\\', '/']).next().and_then(|name| name.split('@').next()));
            // A `host` with dots may be a web site, or the collector.
            } else if !(event.name(field).eq_ignore_ascii_case("host") && text.contains('.')) {
                let mut labels = text.split('.');
                keep(&mut self.hosts, labels.next());
                labels.next_back();
                labels.for_each(|label| keep(&mut self.domains, Some(label)));
            }
        }
    }

    pub(super) fn into_recording(self) -> Recording {
        let accounts = self.accounts.iter().filter(|name| !self.hosts.contains(*name)).cloned().collect();
        let domains = self
            .domains
            .into_iter()
            .filter(|name| !self.hosts.contains(name) && !self.accounts.contains(name))
            .collect();
        Recording { accounts, domains, hosts: self.hosts.into_iter().collect(), ..Recording::default() }
    }
}

fn keep(names: &mut BTreeSet<String>, name: Option<&str>) {
    let is_a_name = |name: &&str| {
        pattern!("^[a-z][a-z0-9._-]{2,38}[a-z0-9]$").is_match(name)
            && !pattern!("^(?:s-1-|dwm-|umfd-|systemd|[0-9a-f]{8}-)").is_match(name)
            && !ORDINARY.split_whitespace().any(|word| word == *name)
    };
    if names.len() < MOST_NAMES {
        names.extend(name.filter(is_a_name).map(str::to_owned));
    }
}
