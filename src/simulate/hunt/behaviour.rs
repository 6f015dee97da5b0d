//! The keys that are read straight from the attacker's steps.

use std::collections::BTreeSet;
use std::net::Ipv4Addr;

use chrono::{Datelike, Timelike};
use serde_json::{Value, json};

use super::draft::{Draft, distinct};
use super::observation::{Observation, Observations};
use super::record::{Record, mentions};
use crate::base::text::pattern;
use crate::protocol::answer::WEEKDAYS;
use crate::protocol::indicators::indicators;
use crate::simulate::incident::truth::{Facts, Incident, Organisation, Step, Table};

const FINANCIAL_THEFT: &str = "T1657";

pub(super) fn key(incident: &Incident, observations: &Observations<'_>, draft: &mut Draft) {
    let hostile: Vec<&Observation<'_>> = observations.hostile().collect();
    let everything = || hostile.iter().map(|seen| &seen.text);
    let mut list = |task: &str, items: &dyn Fn(&Step) -> Vec<Value>| {
        let key = distinct(hostile.iter().flat_map(|seen| items(seen.step)));
        // That nothing of the kind happened follows only from all that did.
        let showing = hostile.iter().filter(|seen| key.is_empty() || !items(seen.step).is_empty());
        draft.answer(task, key.clone(), showing.map(|seen| &seen.text));
    };
    list("infrastructure", &|step| step.indicators.iter().map(|name| json!(name)).collect());
    list("files", &|step| facts(["operation", "path"], &step.facts.files));
    list("network", &|step| facts(["purpose", "destination"], &step.facts.network));
    list("credentials", &|step| facts(["method", "source"], &step.facts.credentials));
    list("execution", &|step| executions(&step.facts));
    list("commands", &|step| step.facts.commands.iter().map(|command| json!(command)).collect());
    list("escalation", &|step| facts(["method", "privilege"], &step.facts.escalation));
    list("evasion", &|step| facts(["method", "target"], &step.facts.evasion));
    list("ttps", &|step| step.technique.iter().map(|id| json!(id)).collect());

    draft.answer("timeline", Vec::from_iter(hostile.iter().map(|seen| seen.reference.as_str())), everything());
    let hours: BTreeSet<u32> = hostile.iter().map(|seen| seen.step.time.hour()).collect();
    let days: BTreeSet<usize> =
        hostile.iter().map(|seen| seen.step.time.weekday().num_days_from_monday() as usize).collect();
    let weekdays: Vec<&str> = days.into_iter().map(|day| WEEKDAYS[day]).collect();
    draft.answer("schedule", json!({"hours": hours, "weekdays": weekdays}), everything());

    tolerate(incident, observations, draft);
    hostile.iter().for_each(|seen| alias(incident, seen, draft));
}

fn facts<const PARTS: usize>(names: [&str; PARTS], facts: &[[String; PARTS]]) -> Vec<Value> {
    facts.iter().map(|fact| names.into_iter().zip(fact.clone()).collect()).collect()
}

pub(super) fn executions(of: &Facts) -> Vec<Value> {
    facts(["user", "parent", "process"], &of.execution)
}

/// What a careful analyst might add, though no record shows it outright.
fn tolerate(incident: &Incident, observations: &Observations<'_>, draft: &mut Draft) {
    let steps = || incident.steps.iter();
    let for_money = (incident.adversary.motive == "financial").then_some(FINANCIAL_THEFT);
    let named = steps().flat_map(|step| &step.also).map(String::as_str);
    draft.tolerate("ttps", named.chain(steps().flat_map(incidental_techniques)).chain(for_money));

    // Someone else's server that the attacker made use of, such as a supplier's.
    let Organisation { domain, public_address, .. } = &incident.organisation;
    let known = || incident.adversary.domains.iter().chain([domain, public_address]);
    let seen = observations.hostile().flat_map(|seen| indicators(&seen.text)).filter(|name| is_outside(name));
    draft.tolerate("infrastructure", seen.filter(|name| !known().any(|known| name.ends_with(known))));

    // A command that names a file probably touched it.
    let arguments =
        steps().flat_map(|step| &step.facts.commands).filter_map(|command| Some(command.split_once(' ')?.1));
    let path = pattern!(r#"(?:^|[ "'=:@,])((?:[A-Za-z]:\\|\\\\|/[a-z]+/|~/)[^ "',;|]+)"#);
    let paths = arguments.flat_map(|arguments| path.captures_iter(arguments).map(|found| found[1].to_owned()));
    // So did a request for a document in the cloud or on a web server.
    let records = observations.hostile().flat_map(|seen| &seen.records);
    let documents = records.filter_map(|record| record.get("ObjectId").or(record.get("cs_uri_stem")));
    let paths = paths.chain(documents.filter(|name| name.starts_with('/')).map(str::to_owned));
    let touched = paths
        .flat_map(|path| ["create", "modify", "read"].map(|operation| json!({"operation": operation, "path": path})));
    draft.tolerate("files", touched.collect::<Vec<_>>());

    let deleted = steps().flat_map(|step| &step.facts.files).filter(|[operation, _]| operation == "delete");
    draft.tolerate("evasion", deleted.map(|[_, path]| json!({"method": "delete-files", "target": path})));

    // An address that the attacker only worked from is still where commands came from and data went.
    let is_destination = |name: &String| steps().flat_map(|step| &step.facts.network).any(|[_, keyed]| keyed == name);
    let sources = steps().filter(|step| step.facts.network.is_empty()).flat_map(|step| &step.indicators);
    let uses = |name| {
        ["phishing", "command-and-control", "exfiltration"]
            .map(|purpose| json!({"purpose": purpose, "destination": name}))
    };
    draft.tolerate("network", sources.filter(|name| !is_destination(name)).flat_map(uses));

    // A relayed sign-in gives up both a password and a session.
    let is_relayed = |method: &String| ["phishing", "token-theft"].contains(&method.as_str());
    let relayed = steps().flat_map(|step| &step.facts.credentials).filter(|[method, _]| is_relayed(method));
    let both = |source| ["phishing", "token-theft"].map(|method| json!({"method": method, "source": source}));
    draft.tolerate("credentials", relayed.flat_map(|[_, source]| both(source)));
}

/// Whether an address or domain is from the pools that stand for the internet.
pub(super) fn is_outside(name: &str) -> bool {
    name.parse::<Ipv4Addr>().is_ok_and(|address| address.is_documentation())
        || name.ends_with(".example")
        || name.ends_with(".test")
}

/// Techniques that a step uses on the way to its own.
fn incidental_techniques(step: &Step) -> impl Iterator<Item = &str> {
    let programs = step.facts.execution.iter().flat_map(|[_, parent, process]| [parent, process]);
    let labels = step.facts.network.iter().chain(&step.facts.files).map(|[label, _]| label);
    let ids = programs.chain(labels).flat_map(|sign| match sign.as_str() {
        "cmd.exe" => &["T1059.003"][..],
        "powershell.exe" => &["T1059.001"],
        "sh" | "bash" => &["T1059.004"],
        "download" => &["T1105"],
        "command-and-control" => &["T1071.001"],
        "lateral-movement" => &["T1078.002", "T1570"],
        "read" => &["T1005"],
        "delete" => &["T1070.004"],
        _ => &[],
    });
    ids.copied()
}

/// Ties each domain to its address, and the short name of a fact's target to its long one.
fn alias(incident: &Incident, seen: &Observation<'_>, draft: &mut Draft) {
    let adversary = &incident.adversary;
    for event in seen.step.events.iter().filter(|event| matches!(event.table, Table::Dns | Table::Proxy)) {
        let among =
            |names: &[String]| names.iter().filter(|name| mentions(&event.line, name)).cloned().collect::<Vec<_>>();
        if let ([domain], [address]) = (&among(&adversary.domains)[..], &among(&adversary.addresses)[..]) {
            draft.alias([domain, address]);
        }
    }
    for [_, target] in seen.step.facts.credentials.iter().chain(&seen.step.facts.evasion) {
        let mut long = [target.as_str()].into_iter().chain(seen.records.iter().flat_map(Record::values));
        let both = long.find_map(|long| {
            let short = short_name(long)?;
            [long, short].iter().any(|name| name.eq_ignore_ascii_case(target)).then_some([long, short])
        });
        draft.alias(both.into_iter().flatten());
    }
}

/// The last part of a path or registry key, or the name of an AWS service.
fn short_name(long: &str) -> Option<&str> {
    let is_path = pattern!(r"^(?:[A-Za-z]:\\|HK[A-Z]+\\|/)[^=]*$").is_match(long);
    if is_path { long.rsplit(['\\', '/']).next() } else { long.strip_suffix(".amazonaws.com") }
}
