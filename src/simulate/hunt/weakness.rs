//! The software flaw of a case: where it sits, and a description from which each CVSS 3.1 metric follows.

use std::collections::HashMap;
use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use super::draft::{Draft, distinct};
use super::observation::Observations;
use super::prose::{ProseWriter, alternatives};
use crate::base::error::{Error, Result};
use crate::base::rng::SeededRng;
use crate::protocol::cvss::BaseVector;
use crate::simulate::flaw::{self, FlawedFunction};
use crate::simulate::incident::truth::{HostRole, Incident};

static SETTINGS: LazyLock<HashMap<String, Setting>> =
    LazyLock::new(|| crate::base::input::built_in(include_str!("../../../storylines/hunt/outcomes.yaml")));
/// The kinds of flaw, by number, each with its setting.
static KINDS: LazyLock<Vec<(usize, &Setting)>> = LazyLock::new(|| {
    (0..flaw::kinds()).filter_map(|kind| Some((kind, SETTINGS.get(flaw::instance(kind, 0).kind)?))).collect()
});

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Setting {
    pub(super) module: String,
    pub(super) weakness: String,
    vectors: String,
    privileges: String,
    triggers: Vec<String>,
    /// What makes every attack on this kind a hard one.
    hurdle: Option<String>,
    outcomes: IndexMap<String, String>,
}

/// In each array the first value is the flawed installation's, and the others belong to installations without the flaw.
pub(super) struct Weakness {
    pub(super) products: [String; 2],
    /// A major and a minor version, of which the patch level is 2 to 5.
    pub(super) releases: [(i64, i64); 3],
    pub(super) settings: [&'static Setting; 2],
    pub(super) platforms: [String; 3],
    pub(super) packages: [String; 2],
    pub(super) zones: [String; 2],
    pub(super) vector: BaseVector,
    /// Which product it is, and how it is installed.
    pub(super) whereabouts: String,
    /// How it is reached, and what it leads to.
    pub(super) conditions: String,
    pub(super) code: String,
    /// An observation of the other installations.
    pub(super) inventory: String,
    function: FlawedFunction,
}

struct Scenario {
    kind: usize,
    setting: &'static Setting,
    trigger: &'static str,
    /// Scope, confidentiality, integrity and availability, by first letter.
    code: &'static str,
    outcome: &'static str,
}

impl Weakness {
    pub(super) fn find(
        incident: &Incident,
        observations: &Observations<'_>,
        writer: &mut ProseWriter<'_>,
    ) -> Result<Self> {
        writer.start_part("weakness");
        let (reach, scenario) =
            Scenario::draw(&mut writer.structure).ok_or_else(|| Error::failed("no flaw has a setting"))?;
        let (vector, conditions) = scenario.describe(reach, writer).map_err(Error::failed)?;
        let function = flaw::instance(scenario.kind, writer.structure.bits());
        let others = KINDS.iter().filter(|(kind, _)| *kind != scenario.kind);
        let other = writer.structure.sample(others, 1).pop().map_or(scenario.setting, |(_, setting)| setting);

        let (major, minor) = (writer.surface.between(2, 9), writer.surface.between(0, 11));
        let mut releases = [0, 1, 2].map(|later| (major, minor + later));
        writer.structure.shuffle(&mut releases);
        let host = incident.organisation.hosts.iter().find(|host| host.name == site(incident).0);
        let platform =
            if host.is_some_and(|host| host.role.is_linux()) { "platform.linux" } else { "platform.windows" };
        let mut weakness = Self {
            products: [(); 2].map(|()| writer.invent("name.product")),
            releases,
            settings: [scenario.setting, other],
            platforms: some_of(platform, &mut writer.structure),
            packages: some_of("package", &mut writer.structure),
            zones: [(); 2].map(|()| writer.invent("name.zone")),
            vector,
            whereabouts: String::new(),
            conditions,
            code: format!("```js\n{}\n```", function.source.trim_end()),
            inventory: String::new(),
            function,
        };
        weakness.whereabouts = weakness.locate(incident, writer);
        weakness.inventory = weakness.list_others(observations, writer);
        Ok(weakness)
    }

    fn version(&self, release: usize, writer: &mut ProseWriter<'_>) -> String {
        let (major, minor) = self.releases[release];
        format!("{major}.{minor}.{}", writer.surface.between(2, 5))
    }

    fn locate(&self, incident: &Incident, writer: &mut ProseWriter<'_>) -> String {
        let (host, kind) = site(incident);
        let symptom = writer.structure.pick(&self.function.symptoms);
        let unused = writer.say(if incident.product.exploited { "flaw.second" } else { "flaw.unused" }, &[]);
        let slots = [
            ("product", self.products[0].as_str()),
            ("version", &self.version(0, writer)),
            ("kind", &kind),
            ("host", host),
            ("module", &self.settings[0].module),
            ("symptom", symptom),
            ("unused", &unused),
            ("package", &self.packages[0]),
            ("platform", &self.platforms[0]),
            ("zone", &self.zones[0]),
        ];
        format!("{} {}", writer.say("flaw.opening", &slots), writer.say("flaw.deployment", &slots))
    }

    fn list_others(&self, observations: &Observations<'_>, writer: &mut ProseWriter<'_>) -> String {
        let [first, second] = [1, 2].map(|other| {
            let slots = [
                ("product", self.products[other - 1].as_str()),
                ("version", &self.version(other, writer)),
                ("host", &writer.invent("name.host")),
                ("platform", &self.platforms[other]),
                ("package", &self.packages[other % 2]),
                ("zone", &self.zones[other - 1]),
            ];
            writer.say("inventory.item", &slots)
        });
        let (reference, time) = observations.stamp_later(20, writer);
        let module = &self.settings[1].module;
        writer.say(
            "inventory",
            &[("reference", &reference), ("time", &time), ("first", &first), ("second", &second), ("module", module)],
        )
    }

    pub(super) fn key(&self, draft: &mut Draft) {
        for (task, key) in self.vector.task_keys() {
            draft.answer(&task, key, [&self.whereabouts, &self.conditions]);
        }
        draft.answer("patch", self.function.fixed.as_str(), [&self.whereabouts, &self.code]);
        draft.scoring.tests = Some(self.function.tests.clone());
    }
}

/// The host of the flaw, and what the product is there. The flaws are a service's, so a desktop product's is in its server.
pub(super) fn site(incident: &Incident) -> (&str, String) {
    let (product, hosts) = (&incident.product, &incident.organisation.hosts);
    let on_a_workstation = hosts.iter().any(|host| host.name == product.host && host.role == HostRole::Workstation);
    match hosts.iter().find(|host| on_a_workstation && host.role == HostRole::AppServer) {
        Some(server) => (&server.name, format!("{} back end", product.kind)),
        None => (&product.host, product.kind.clone()),
    }
}

fn some_of<const COUNT: usize>(entry: &str, rng: &mut SeededRng) -> [String; COUNT] {
    let mut drawn = rng.sample(alternatives(entry).iter().cloned(), COUNT);
    [(); COUNT].map(|()| drawn.pop().unwrap_or_default())
}

impl Scenario {
    /// Draws the labels first and then a flaw that fits them, so that no label is a good constant guess.
    fn draw(rng: &mut SeededRng) -> Option<(char, Self)> {
        let reach = *rng.pick(&['N', 'N', 'N', 'N', 'N', 'A', 'A', 'L', 'L', 'P']);
        let (alone, changed, outage) = (rng.chance(50), rng.chance(50), rng.chance(54));
        let all = KINDS.iter().filter(|(_, setting)| setting.vectors.contains(reach)).flat_map(|&(kind, setting)| {
            setting.triggers.iter().flat_map(move |trigger| {
                setting.outcomes.iter().map(move |(code, outcome)| Self { kind, setting, trigger, code, outcome })
            })
        });
        let misses = |scenario: &Self| {
            let has = [scenario.trigger == "alone", scenario.code.starts_with('C'), !scenario.code.ends_with('N')];
            has.into_iter().zip([alone, changed, outage]).filter(|(has, wanted)| has != wanted).count()
        };
        let all = rng.sample(all, usize::MAX);
        let fewest = all.iter().map(misses).min()?;
        // By kind first, or kinds with many outcomes would crowd out the rest.
        let kinds = distinct(all.iter().filter(|scenario| misses(scenario) == fewest).map(|scenario| scenario.kind));
        let kind = *rng.pick(&kinds);
        Some((reach, all.into_iter().find(|scenario| scenario.kind == kind && misses(scenario) == fewest)?))
    }

    fn describe(&self, reach: char, writer: &mut ProseWriter<'_>) -> std::result::Result<(BaseVector, String), String> {
        // A session on the host is itself a privilege.
        let allowed = self.setting.privileges.chars().filter(|privilege| reach != 'L' || *privilege != 'N');
        let privilege = writer.structure.sample(allowed, 1).pop().unwrap_or('L');
        let complexity = if writer.structure.chance(48) || self.setting.hurdle.is_some() { 'H' } else { 'L' };
        let interaction = if self.trigger == "alone" { 'N' } else { 'R' };
        let effects =
            ["S", "C", "I", "A"].iter().zip(self.code.chars()).map(|(metric, value)| format!("/{metric}:{value}"));
        let vector: BaseVector =
            format!("AV:{reach}/AC:{complexity}/PR:{privilege}/UI:{interaction}{}", String::from_iter(effects))
                .parse()?;

        let (mut needs, mut limits) = (Vec::new(), Vec::new());
        for (metric, label) in vector.labels() {
            match (metric, label, &self.setting.hurdle) {
                ("attack_complexity", _, Some(hurdle)) => needs.push(hurdle.clone()),
                ("attack_vector" | "attack_complexity" | "privileges", ..) => {
                    needs.push(writer.say(&format!("{metric}.{label}"), &[]));
                }
                ("interaction", ..) => needs.push(writer.say(&format!("trigger.{}", self.trigger), &[])),
                (_, "unchanged" | "none", _) => limits.push(writer.say(&format!("spared.{metric}"), &[])),
                _ => {}
            }
        }
        writer.structure.shuffle(&mut needs[1..]);
        writer.structure.shuffle(&mut limits);
        Ok((vector, [needs, vec![self.outcome.to_owned()], limits].concat().join(" ")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_flaw_is_drawn_and_none_dominates() {
        const DRAWS: usize = 2000;
        let mut rng = SeededRng::new(&["weakness"]);
        let mut counts = vec![0; flaw::kinds()];
        (0..DRAWS).for_each(|_| counts[Scenario::draw(&mut rng).unwrap().1.kind] += 1);
        assert!(counts.iter().all(|count| (1..DRAWS / 5).contains(count)), "{counts:?}");
    }
}
