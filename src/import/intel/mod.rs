//! Structured threat intelligence. It has little prose, so a case's text is rendered from its descriptions and indicators.

pub(crate) mod misp;
pub(crate) mod stix;
mod victims;

use std::collections::HashMap;
use std::path::Path;

use indexmap::{IndexMap, IndexSet};

use super::draft::Draft;
use super::labelled::{Aliases, Labelled};
use super::{files, mask};
use crate::base::error::Result;
use crate::base::text::{pattern, squash};
use crate::model::case::Source;
use crate::model::case::tlp::Tlp;
use crate::protocol::attack::Attack;
use crate::protocol::canonical::NameKind;
use crate::protocol::indicators::indicators;
use crate::suite::lint::evidence::Prose;

/// One campaign or event, as its source labels it.
#[derive(Default)]
struct Intel {
    /// Where the source gives one.
    id: Option<String>,
    /// Its place among the records of its file.
    number: Option<usize>,
    prose: IndexSet<String>,
    observations: Vec<Observation>,
    /// Ids, each with a passage of the prose that shows it, or with none.
    techniques: Vec<(String, String)>,
    /// Technique ids that sum up a written report, which the prose holds whole.
    reported: Vec<String>,
    malware: Vec<Aliases>,
    actors: Vec<Aliases>,
    sectors: Vec<String>,
    places: Vec<String>,
}

struct Observation {
    kind: Kind,
    /// What was seen, such as `domain: a.example`.
    seen: String,
    comment: String,
    /// The addresses and domains in it that the source marks as hostile.
    hosts: Vec<String>,
    techniques: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A command, a registry key or the like, which can show a technique as a hash or an address cannot.
    Behaviour,
    Network,
    Other,
}

impl Kind {
    /// With the heading of each, and how many are shown.
    const SECTIONS: [(Self, &str, usize); 3] = [
        (Self::Behaviour, "Seen on hosts", 60),
        (Self::Network, "Seen on the network", 60),
        (Self::Other, "Files and other traces", 40),
    ];
}

impl Observation {
    fn line(&self) -> String {
        let comment = if self.comment.trim().is_empty() { String::new() } else { format!(" ({})", self.comment) };
        // As reports print them, so that nothing that shows the text makes a link of a hostile host.
        let seen = if self.kind == Kind::Network { self.seen.replace('.', "[.]") } else { self.seen.clone() };
        format!("{seen}{comment}").split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// Feeds also list services that an attacker merely used or hit, and say so only in words.
    fn is_innocent(&self) -> bool {
        pattern!(r"(?i)\b(?:legit(?:imate)?|benign|victim|sinkholed?|false positive)\b").is_match(&self.comment)
    }
}

impl Intel {
    fn add_to(self, suite: &mut Draft, path: &Path, source: Source) -> Result<()> {
        let (text, shown) = self.render();
        // Authors also write the marking into a title or a report, and set no tag.
        let source = source.marked(Tlp::all_in(&text).filter(|marking| *marking > Tlp::Green));
        let name = files::stem(path) + &self.number.map(|number| format!("-{number}")).unwrap_or_default();
        let id = self.id.clone().unwrap_or_else(|| files::case_name(&name, &text));
        let mut labelled = Labelled::new(&id, &text, source);
        self.key_actor(&mut labelled);
        labelled.names("malware", &self.malware, &[]);
        key_infrastructure(&mut labelled, &shown);
        victims::key(&mut labelled, &self);
        let mut techniques: IndexSet<(String, String)> = self.techniques.iter().cloned().collect();
        for observation in &self.observations {
            let passage = if observation.kind == Kind::Behaviour { observation.line() } else { String::new() };
            techniques.extend(observation.techniques.iter().map(|id| (id.clone(), passage.clone())));
        }
        let techniques = without_vague_passages(techniques);
        labelled.techniques(&techniques, &self.reported);
        for (task, labels) in
            [("actor", self.actors.len()), ("malware", self.malware.len()), ("ttps", techniques.len())]
        {
            if labels > 0 && !labelled.case.key.contains_key(task) {
                suite.note(format!("Some labels for {task} are not keyed, because nothing in the text shows them."));
            }
        }
        suite.hunt(path, labelled.case)
    }

    /// The text, and the observations that it holds.
    fn render(&self) -> (String, Vec<&Observation>) {
        let mut paragraphs: Vec<String> =
            self.prose.iter().map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()).collect();
        let mut shown = Vec::new();
        for (kind, heading, most) in Kind::SECTIONS {
            let of_kind = self.observations.iter().filter(|observation| observation.kind == kind);
            let mut lines: IndexMap<String, &Observation> = of_kind.map(|each| (each.line(), each)).collect();
            let more = lines.len().checked_sub(most + 1).map(|more| format!("\n- and {} more", more + 1));
            lines.truncate(most);
            if !lines.is_empty() {
                let listed: String = lines.keys().map(|line| format!("\n- {line}")).collect();
                paragraphs.push(format!("{heading}:{listed}{}", more.unwrap_or_default()));
            }
            shown.extend(lines.into_values());
        }
        (paragraphs.join("\n\n"), shown)
    }

    /// With its names masked, a group can be worked out only if the text still names software that ATT&CK ties to it.
    fn key_actor(&self, labelled: &mut Labelled) {
        let attack = Attack::built_in();
        let known =
            |name: &String| match (attack.groups.resolve(name), attack.groups.resolve(name.trim_end_matches(" Group")))
            {
                ([only], _) | ([], [only]) => attack.groups.objects.get(only),
                _ => None,
            };
        let groups: IndexMap<_, _> =
            self.actors.iter().flatten().filter_map(known).map(|group| (&group.name, group)).collect();
        let Some((name, group)) = groups.first().filter(|_| groups.len() == 1) else { return };
        let names = self.actors.iter().flatten().chain(&group.aliases).chain([*name]);
        let text = mask::names(&labelled.case.text, names.map(String::as_str));
        let prose = Prose::new(&text);
        // Software that several groups use points at none of them.
        let is_telling =
            |id: &&String| attack.groups.active().filter(|(_, other)| other.uses.contains(id)).count() == 1;
        let software = group.uses.iter().filter(is_telling).filter_map(|id| attack.software.objects.get(id));
        let clues: IndexSet<String> = software
            .flat_map(|software| software.aliases.iter().chain([&software.name]))
            .filter(|name| text.contains(*name) && prose.holds(name))
            .cloned()
            .collect();
        if !clues.is_empty() {
            labelled.case.text = text;
            let stated = self.actors.iter().map(|names| names[0].clone()).filter(|stated| known(stated).is_none());
            labelled.list("actor", [(*name).clone()].into(), stated.collect());
            labelled.support("actor", clues);
        }
    }
}

/// A passage that is linked to many techniques, such as every kind of script, shows none of them in particular.
fn without_vague_passages(labels: IndexSet<(String, String)>) -> Vec<(String, String)> {
    const MOST_TECHNIQUES: usize = 2;
    let mut uses: HashMap<&str, usize> = HashMap::new();
    labels.iter().for_each(|(_, passage)| *uses.entry(passage).or_default() += 1);
    let is_vague = |passage: &str| uses[passage] > MOST_TECHNIQUES;
    labels
        .iter()
        .map(|(id, passage)| (id.clone(), if is_vague(passage) { String::new() } else { passage.clone() }))
        .collect()
}

/// Any other host in the text neither earns nor costs.
fn key_infrastructure(labelled: &mut Labelled, shown: &[&Observation]) {
    let in_text: IndexSet<String> =
        indicators(&labelled.case.text).into_iter().filter(|found| found.contains(['.', ':'])).collect();
    let hostile = shown.iter().filter(|observation| !observation.is_innocent());
    let hosts = hostile.flat_map(|observation| &observation.hosts).map(|host| NameKind::Indicator.spell(host));
    let keyed = hosts.filter(|host| in_text.contains(host)).collect();
    labelled.list("infrastructure", keyed, in_text);
}

/// A source with each of the terms on which any of its parts was shared.
fn published(name: &str, terms: impl Iterator<Item = String>) -> Source {
    Source::published(name, &Vec::from_iter(terms.collect::<IndexSet<_>>()).join("; "))
}

/// The TLP marking that a tag or label is. A level that is not known may be the strictest.
fn marking(tag: &str) -> Option<String> {
    let standard = tag.trim().to_uppercase();
    match (Tlp::all_in(tag).max(), standard.starts_with("TLP:")) {
        (Some(_), true) => Some(standard),
        (None, true) => Some(format!("TLP:RED, assumed since {standard} is no known level")),
        (level, false) => level.map(Tlp::label),
    }
}

/// Adds a thing's names, unless it has none or is there already.
fn add_names<'a>(things: &mut Vec<Aliases>, names: impl IntoIterator<Item = &'a str>) {
    let names: IndexSet<&str> = names.into_iter().map(str::trim).filter(|name| !name.is_empty()).collect();
    if names.first().is_some_and(|first| !things.iter().flatten().any(|known| squash(known) == squash(first))) {
        things.push(names.into_iter().map(str::to_owned).collect());
    }
}
