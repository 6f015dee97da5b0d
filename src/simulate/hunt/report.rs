//! Lays out the report, and keys what its background says about the victim.

use serde_json::json;

use super::disputes::Disputes;
use super::draft::Draft;
use super::intelligence::Intelligence;
use super::observation::Observations;
use super::prose::{ProseWriter, alternatives, with_article};
use super::second_actor;
use super::weakness::{self, Weakness};
use crate::base::error::{Error, Result};
use crate::simulate::incident::truth::{Host, HostRole, Incident};

const TABLE_HEAD: &str = "| Reference | Time | Analyst's note | Records |\n| --- | --- | --- | --- |";

pub(super) fn write(
    incident: &Incident,
    observations: &Observations<'_>,
    intelligence: &Intelligence,
    disputes: &Disputes,
    weakness: &Weakness,
    writer: &mut ProseWriter<'_>,
    draft: &mut Draft,
) -> Result<String> {
    writer.start_part("report");
    let organisation = &incident.organisation;
    let (background, motive) = (background(incident, writer)?, worded("motive", &incident.adversary.motive, writer)?);
    let (scope, motives) = second_actor::set_apart(incident, observations, &motive, writer);
    let victims = json!({"sectors": [organisation.sector], "places": [organisation.country], "motive": [incident.adversary.motive]});
    draft.answer("victims", victims, [&background, &motive]);
    // Harm done for a cause or a grudge is also meant to disrupt.
    if ["ideology", "grievance"].contains(&incident.adversary.motive.as_str()) {
        draft.scoring.tolerated.insert("victims".to_owned(), json!({"motive": ["disruption"]}));
    }

    let mut analysis: Vec<&str> = intelligence.families.iter().map(|(_, finding)| finding.as_str()).collect();
    analysis.extend(intelligence.lookup.as_deref());
    analysis.extend(motives.iter().chain(&intelligence.on_second).chain(&disputes.analysis).map(String::as_str));
    let others = [&intelligence.bulletin.text, &weakness.inventory].into_iter().chain(&disputes.entries).collect();
    writer.structure.shuffle(&mut analysis);
    let mut sections = [
        ("assets.heading", assets(incident, observations, draft)),
        ("observations.heading", entries(observations, others, writer)),
        ("analysis.heading", analysis.join("\n\n")),
        (
            "flaw.heading",
            [&weakness.whereabouts, &weakness.conditions, &weakness.code].map(String::as_str).join("\n\n"),
        ),
    ];
    match writer.structure.below(4) {
        0 => sections.rotate_left(1),
        1 => sections.swap(2, 3),
        2 => sections[..3].rotate_left(1),
        _ => {}
    }
    let mut text = format!("# {}\n\n{background}\n", writer.say("title", &[("organisation", &organisation.name)]));
    text.extend(scope.map(|scope| format!("\n{scope}\n")));
    for (heading, body) in sections {
        text += &format!("\n## {}\n\n{body}\n", writer.say(heading, &[]));
    }
    Ok(text)
}

fn worded(part: &str, label: &str, writer: &mut ProseWriter<'_>) -> Result<String> {
    let entry = format!("{part}.{label}");
    if alternatives(&entry).is_empty() {
        let remedy = "use one of the labels of the `victims` task in the storyline";
        return Err(Error::input(format!("a report cannot describe the {part} `{label}`")).remedy(remedy));
    }
    Ok(writer.say(&entry, &[]))
}

fn background(incident: &Incident, writer: &mut ProseWriter<'_>) -> Result<String> {
    let organisation = &incident.organisation;
    let slots = [
        ("organisation", organisation.name.as_str()),
        ("domain", &organisation.domain),
        ("business", &worded("sector", organisation.sector, writer)?),
        ("country", &with_article(organisation.country)),
        ("other_country", &with_article(&writer.invent("country"))),
        ("public_address", &organisation.public_address),
    ];
    Ok(writer.say("background", &slots))
}

fn entries(observations: &Observations<'_>, others: Vec<&String>, writer: &mut ProseWriter<'_>) -> String {
    let texts =
        |tabular: bool| observations.all.iter().filter(move |seen| seen.tabular == tabular).map(|seen| &seen.text);
    let rows = writer.structure.sample(texts(true), usize::MAX);
    let table = (!rows.is_empty()).then(|| rows.iter().fold(TABLE_HEAD.to_owned(), |table, row| table + "\n" + row));
    let paragraphs = writer.structure.sample(texts(false).chain(others).chain(&table), usize::MAX);
    paragraphs.iter().fold(writer.say("observations.note", &[]), |section, paragraph| section + "\n\n" + paragraph)
}

/// The hosts that the report mentions, by name or by address.
pub(super) fn hosts<'a>(incident: &'a Incident, observations: &Observations<'_>) -> Vec<&'a Host> {
    let is_mentioned = |host: &&Host| {
        host.name == weakness::site(incident).0
            || observations.mention(&host.name)
            || observations.mention(&host.address)
    };
    incident.organisation.hosts.iter().filter(is_mentioned).collect()
}

fn assets(incident: &Incident, observations: &Observations<'_>, draft: &mut Draft) -> String {
    let mut table = "| Host | Address | Role |\n| --- | --- | --- |".to_owned();
    for Host { name, address, role } in hosts(incident, observations) {
        let role = match role {
            HostRole::Workstation => "workstation",
            HostRole::DomainController => "domain controller",
            HostRole::FileServer => "file server",
            HostRole::AppServer => "application server",
            HostRole::WebServer => "web server",
            HostRole::LinuxWeb => "Linux web server",
            HostRole::LinuxServer => "Linux server",
            HostRole::BuildServer => "build server",
        };
        table += &format!("\n| {name} | {address} | {role} |");
        draft.alias([name, &format!("{name}.{}", incident.organisation.domain), address]);
    }
    table
}
