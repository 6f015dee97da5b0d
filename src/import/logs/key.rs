//! The key that a user's options and labels make.

use std::collections::BTreeMap;

use indexmap::IndexSet;

use super::Options;
use super::labels::{self, Finder, Label};
use super::recorded::{Place, Recorded};
use crate::base::error::{Error, Result};
use crate::model::case::investigation::{ChainStep, Key, TrueVerdict};

pub(super) struct LabelledKey {
    pub(super) key: Key,
    /// The event that `--alert-where` finds. Labels never shape the alert, since only attacks have them.
    pub(super) alerted: Option<Place>,
    pub(super) known: Vec<Place>,
    pub(super) related: Vec<String>,
}

impl Options {
    /// Reads the labels, and refuses options at odds with each other, before any log is read.
    pub(super) fn labels(&self) -> Result<Vec<Label>> {
        if self.alert.trim().is_empty() {
            return Err(Error::input("the alert is empty").remedy("give its title after --alert"));
        }
        if self.verdict == TrueVerdict::Benign
            && (self.labels.is_some() || !self.techniques.is_empty() || !self.affected.is_empty())
        {
            return Err(Error::input("a benign case has no attack to label")
                .remedy("leave out --labels, --technique and --affected"));
        }
        Error::gather(self.techniques.iter().filter_map(|id| labels::technique(id).err()))?;
        let labels = self.labels.as_deref().map(labels::read).transpose()?.unwrap_or_default();
        let vague =
            || Error::input("with --exhaustive, every technique needs its events").remedy("give it `lines` or `where`");
        match labels.iter().find(|label| !label.has_events()) {
            Some(label) if self.exhaustive => Err(label.blame(vague())),
            _ if self.exhaustive && !self.techniques.is_empty() => Err(vague()),
            _ => Ok(labels),
        }
    }

    pub(super) fn key(&self, labels: Vec<Label>, recorded: &mut Recorded) -> Result<LabelledKey> {
        let (placed, vague): (Vec<Label>, Vec<Label>) = labels.into_iter().partition(Label::has_events);
        let in_order = |mut places: Vec<Place>| {
            places.sort_by_key(|place| (recorded.time_of(*place), *place));
            places
        };
        let mut finder = Finder::new(recorded)?;
        let found: Vec<_> = placed.iter().map(|label| label.events(&mut finder).map(in_order)).collect();
        Error::gather(found.iter().filter_map(|found| found.clone().err()))?;
        let alerted =
            self.alert_where.as_ref().map(|condition| finder.matching("", condition).map(|found| in_order(found)[0]));
        let alerted = alerted.transpose().map_err(|error| error.also("this is the condition after --alert-where"))?;
        drop(finder);

        let mut steps: Vec<(&Label, Vec<Place>)> = placed.iter().zip(found.into_iter().flatten()).collect();
        steps.sort_by_key(|(_, places)| recorded.time_of(places[0]));
        let labelled: Vec<Place> = steps.iter().flat_map(|(_, places)| places).copied().collect();
        // A finding may name the account where a label names the host.
        let shown = recorded.gists(&labelled)?.into_values().flat_map(|gist| [gist.host, gist.account]).flatten();
        let related = shown.collect::<IndexSet<String>>().into_iter().take(200).collect();
        let chain: Vec<ChainStep> = steps.iter().map(|(label, places)| step(label, places, recorded)).collect();
        let given = self.techniques.iter().filter_map(|id| labels::technique(id).ok());
        let techniques: IndexSet<String> = given.chain(vague.into_iter().map(|label| label.technique)).collect();
        let affected: Vec<String> =
            self.affected.iter().map(|name| recorded.mask.text(name.trim())).filter(|name| !name.is_empty()).collect();
        let is_attack = self.verdict == TrueVerdict::Malicious;
        let key = Key {
            priority: self.priority,
            affected: Some(affected).filter(|names| !is_attack || !names.is_empty()),
            techniques: techniques.into_iter().filter(|id| chain.iter().all(|step| step.technique != *id)).collect(),
            chain: Some(chain).filter(|chain| !chain.is_empty()),
            partial: is_attack && !self.exhaustive,
            ..Key::of(self.verdict)
        };
        Ok(LabelledKey { key, alerted, known: alerted.into_iter().chain(labelled).collect(), related })
    }
}

fn step(label: &Label, places: &[Place], recorded: &mut Recorded) -> ChainStep {
    let mut events: BTreeMap<String, Vec<u64>> = BTreeMap::new();
    for (table, line) in places {
        events.entry(recorded.tables[*table].name.clone()).or_default().push(*line);
    }
    let table = recorded.tables[places[0].0].name.clone();
    ChainStep {
        technique: label.technique.clone(),
        entity: recorded.mask.text(&label.entity),
        lines: events.remove(&table).unwrap_or_default(),
        table,
        time: Recorded::moment(recorded.time_of(places[0])),
        events,
        ..ChainStep::default()
    }
}
