//! The shelves that are ranked: playbooks, patch tools and advisories. Exactly one note on each fits.

use super::draft::{Draft, Variant, grid};
use super::observation::Observations;
use super::prose::{ProseWriter, listed};
use super::weakness::Weakness;
use crate::protocol::attack::Attack;
use crate::simulate::incident::truth::{Incident, Step};

const NOTES: usize = 10;
const CONDITIONS: usize = 3;
/// Ranges of CVSS scores, each with its least.
const BANDS: [(f64, &str); 2] = [(0.0, "0.1 to 6.9"), (7.0, "7.0 to 10.0")];
/// With fewer tactics to tell them apart, there would be too few playbooks in those two.
const FINER_BANDS: [(f64, &str); 5] =
    [(0.0, "0.1 to 3.9"), (4.0, "4.0 to 5.4"), (5.5, "5.5 to 6.9"), (7.0, "7.0 to 8.9"), (9.0, "9.0 to 10.0")];

type Sign = fn(&Step) -> bool;

/// Tactics whose presence an analyst can judge from a report, each with a sign that it may be there though no
/// technique says so. Nearly any step might be called discovery.
const TACTICS: [(&str, Sign); 8] = [
    ("Credential Access", |step| !step.facts.credentials.is_empty()),
    ("Lateral Movement", |step| connects(step, &["lateral-movement"])),
    ("Command and Control", |step| connects(step, &["command-and-control", "download", "exfiltration"])),
    ("Exfiltration", |step| step.damage || connects(step, &["exfiltration"])),
    ("Impact", |step| step.damage && !connects(step, &["exfiltration"])),
    ("Collection", |step| step.damage || step.facts.files.iter().any(|[operation, _]| operation == "read")),
    ("Discovery", |_| true),
    ("Privilege Escalation", |step| !step.facts.escalation.is_empty() || connects(step, &["lateral-movement"])),
];

fn connects(step: &Step, purposes: &[&str]) -> bool {
    step.facts.network.iter().any(|[purpose, _]| purposes.contains(&purpose.as_str()))
}

pub(super) fn shelve(
    incident: &Incident,
    observations: &Observations<'_>,
    weakness: &Weakness,
    writer: &mut ProseWriter<'_>,
    draft: &mut Draft,
) {
    writer.start_part("response");
    playbooks(incident, observations, weakness, writer, draft);

    let located = || vec![weakness.whereabouts.clone()];
    rank(("tools", "tool"), &[3, 2, 2], located(), writer, draft, |cell, writer| {
        let (platform, package, zone) =
            (&weakness.platforms[cell.0[0]], &weakness.packages[cell.0[1]], &weakness.zones[cell.0[2]]);
        writer.say("tool", &[("platform", platform), ("package", package), ("zone", zone)])
    });
    rank(("advisories", "advisory"), &[2, 3, 2], located(), writer, draft, |cell, writer| {
        let (product, (major, minor)) = (&weakness.products[cell.0[0]], weakness.releases[cell.0[1]]);
        let (first, last) = (writer.surface.between(0, 1), writer.surface.between(6, 14));
        let versions = format!("{product} {major}.{minor}.{first} to {major}.{minor}.{last}");
        let setting = weakness.settings[cell.0[2]];
        writer.say(
            "advisory",
            &[
                ("versions", &versions),
                ("module", &format!("{} module", setting.module)),
                ("weakness", &setting.weakness),
            ],
        )
    });
}

fn rank(
    (task, shelf): (&str, &str),
    sizes: &[usize],
    mut support: Vec<String>,
    writer: &mut ProseWriter<'_>,
    draft: &mut Draft,
    write: impl Fn(&Variant, &mut ProseWriter<'_>) -> String,
) {
    let mut key = Vec::new();
    for cell in grid(sizes, NOTES, true, &mut writer.structure) {
        let text = write(&cell, writer);
        let note = draft.shelve(shelf, writer.invent(&format!("name.{shelf}")), text, writer);
        if cell.is_right() {
            draft.alias([&note.id, &note.title]);
            key.push(note.id);
            support.push(note.text);
        }
    }
    draft.answer(task, key, support);
}

fn playbooks(
    incident: &Incident,
    observations: &Observations<'_>,
    weakness: &Weakness,
    writer: &mut ProseWriter<'_>,
    draft: &mut Draft,
) {
    let attack = Attack::built_in();
    let tactics_of = |id: &String| {
        let technique = attack.techniques.objects.get(attack.techniques.current(id));
        let served = attack.tactics.iter().filter(|tactic| technique.is_some_and(|it| it.tactics.contains(&tactic.id)));
        served.map(|tactic| tactic.name.as_str()).collect::<Vec<_>>()
    };
    // A tactic is used only if it is beyond dispute: a step serves it alone, or nothing so much as hints at it.
    let settled = TACTICS.into_iter().filter_map(|(tactic, has_sign)| {
        let proof = observations.hostile().find(|seen| seen.step.technique.iter().any(|id| tactics_of(id) == [tactic]));
        let hints = |step: &Step| {
            has_sign(step) || step.technique.iter().chain(&step.also).any(|id| tactics_of(id).contains(&tactic))
        };
        let disputed =
            incident.steps.iter().any(hints) || tactic == "Impact" && incident.adversary.motive != "espionage";
        (proof.is_some() || !disputed).then_some((tactic, proof))
    });
    let conditions = writer.structure.sample(settled, CONDITIONS);

    let mut support = vec![weakness.whereabouts.clone(), weakness.conditions.clone()];
    support.extend(conditions.iter().filter_map(|(_, proof)| Some(proof.as_ref()?.text.clone())));
    let bands = if conditions.len() == CONDITIONS { &BANDS[..] } else { &FINER_BANDS };
    let own_band = bands.iter().rposition(|(least, _)| weakness.vector.score() >= *least).unwrap_or_default();
    let sizes = [vec![bands.len()], vec![2; conditions.len()]].concat();
    rank(("playbook", "playbook"), &sizes, support, writer, draft, |cell, writer| {
        let demanded = |seen: bool| {
            let choices = conditions.iter().zip(&cell.0[1..]);
            let fitting = choices.filter(|((_, proof), choice)| (proof.is_some() == (**choice == 0)) == seen);
            fitting.map(|((tactic, _), _)| format!("`{tactic}`")).collect::<Vec<_>>()
        };
        let tactics = match (listed(&demanded(true), "and"), listed(&demanded(false), "or")) {
            (seen, unseen) if unseen.is_empty() => seen,
            (seen, unseen) if seen.is_empty() => format!("no {unseen}"),
            (seen, unseen) => format!("{seen}, but no {unseen}"),
        };
        writer.say("playbook", &[("band", bands[(own_band + cell.0[0]) % bands.len()].1), ("tactics", &tactics)])
    });
}
