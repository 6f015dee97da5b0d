//! A storyline: a kind of alert, with the pairs that explain it or the intrusion that raises it.

use std::sync::Arc;

use serde::Deserialize;

use super::Names;
use super::pair::{Pair, find};
use super::plot::{Plot, Reader, read_stages};
use super::routine::Start;
use super::script::{Script, stray_label};
use crate::base::flaw::Flaw;
use crate::model::case::investigation::Family;
use crate::simulate::incident::truth::HostRole;

/// What investigations are drawn from.
#[derive(Clone, Debug)]
pub(crate) struct Storyline {
    pub(crate) id: String,
    pub(crate) family: Option<Family>,
    /// Whether it is the user's own.
    pub(crate) private: bool,
    pub(crate) hides_built_in: bool,
    /// Whether to miss its attacks is so grave that no suite may leave that to the draw.
    pub(crate) essential: bool,
    pub(crate) alert: Arc<Script>,
    /// What the harmless work is for.
    pub(crate) reason: String,
    /// There is at least one.
    pub(crate) explanations: Vec<Explanation>,
}

impl Storyline {
    /// As its cases give it. Another order of the same run may hold the built-in one that it hides.
    pub(crate) fn label(&self) -> String {
        if self.hides_built_in { format!("{}-private", self.id) } else { self.id.clone() }
    }
}

/// An attack and a harmless twin that raise a storyline's alert.
#[derive(Clone, Debug)]
pub(crate) enum Explanation {
    Pair(Arc<Pair>),
    /// The two take different steps, so they are no minimal pair, and count as `routine`.
    Tracks(Arc<Intrusion>),
}

/// What hunts are drawn from: a whole attack, and a look-alike that ends in a ticket.
#[derive(Clone, Debug)]
pub(crate) struct Intrusion {
    pub(crate) id: String,
    pub(crate) class: String,
    pub(crate) motives: Vec<String>,
    pub(crate) product: ProductFile,
    pub(crate) start: Start,
    pub(crate) alert: Arc<Script>,
    pub(crate) reason: String,
    pub(crate) attack: Track,
    pub(crate) look_alike: Track,
}

/// One way for things to go around the alert.
#[derive(Clone, Debug)]
pub(crate) struct Track {
    pub(crate) before: Arc<Plot>,
    pub(crate) after: Arc<Plot>,
    /// `after`, and then the attacker's aim or the evidence that clears the alert.
    pub(crate) to_the_end: Arc<Plot>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ProductFile {
    pub(crate) kind: String,
    pub(crate) host: HostRole,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StorylineFile {
    family: Option<Family>,
    alert: String,
    reason: String,
    #[serde(default)]
    essential: bool,
    #[serde(default)]
    pairs: Vec<String>,
    class: Option<String>,
    #[serde(default)]
    motives: Vec<String>,
    product: Option<ProductFile>,
    start: Option<Start>,
    attack: Option<TrackFile>,
    look_alike: Option<TrackFile>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TrackFile {
    before: Vec<String>,
    after: Vec<String>,
    end: Vec<String>,
}

impl StorylineFile {
    /// Tracks make investigations only in a user's storyline that has no pairs.
    pub(super) fn read(
        &self,
        id: &str,
        private: bool,
        reader: &mut Reader<'_>,
        names: &Names,
    ) -> Result<(Option<Storyline>, Option<Arc<Intrusion>>), Flaw> {
        let flaw =
            |field: &str, (cause, remedy): (String, String)| Flaw::new(&["storylines", id, field], cause, remedy);
        let alert = names.steps.get(&self.alert).filter(|script| script.alert.is_some()).ok_or_else(|| {
            let cause = format!("`{}` is not a step that raises an alert", self.alert);
            flaw("alert", (cause, "name a step that has an `alert`".into()))
        })?;
        let has_tracks = self.pairs.is_empty() || self.attack.is_some() || self.look_alike.is_some();
        let intrusion = has_tracks.then(|| self.intrusion(id, alert, reader).map(Arc::new)).transpose()?;
        let mut explanations = Vec::new();
        for name in &self.pairs {
            let pair = find("pair", name, &names.pairs).map_err(|fault| flaw("pairs", fault))?;
            explanations.push(Explanation::Pair(Arc::clone(pair)));
        }
        if explanations.is_empty() && private {
            explanations.extend(intrusion.clone().map(Explanation::Tracks));
        }
        let (id, alert, reason) = (id.to_owned(), Arc::clone(alert), self.reason.clone());
        let Self { family, essential, .. } = *self;
        let storyline =
            Storyline { id, family, private, hides_built_in: false, essential, alert, reason, explanations };
        Ok((Some(storyline).filter(|storyline| !storyline.explanations.is_empty()), intrusion))
    }

    fn intrusion(&self, id: &str, alert: &Arc<Script>, reader: &mut Reader<'_>) -> Result<Intrusion, Flaw> {
        let Self {
            class: Some(class),
            product: Some(product),
            start: Some(start),
            attack: Some(attack),
            look_alike: Some(look_alike),
            ..
        } = self
        else {
            let remedy = "give it `pairs`, or all of class, motives, product, start, attack and look_alike";
            return Err(Flaw::new(&["storylines", id], "the storyline is not whole", remedy));
        };
        let flaw = |(cause, remedy): (String, String)| Flaw::new(&["storylines", id, "motives"], cause, remedy);
        if self.motives.is_empty() {
            return Err(flaw(("there is no motive".into(), "list at least one".into())));
        }
        if let Some(fault) = self.motives.iter().find_map(|motive| stray_label("victims", "motive", motive)) {
            return Err(flaw(fault));
        }
        let mut track = |side: &str, written: &TrackFile| {
            let mut read =
                |field: &str, stages: &[String]| read_stages(reader, stages, &["storylines", id, side, field]);
            let (before, after) = (read("before", &written.before)?, read("after", &written.after)?);
            let to_the_end = Plot::sequence(vec![Arc::clone(&after), read("end", &written.end)?]);
            Ok(Track { before, after, to_the_end })
        };
        Ok(Intrusion {
            id: id.to_owned(),
            class: class.clone(),
            motives: self.motives.clone(),
            product: product.clone(),
            start: *start,
            alert: Arc::clone(alert),
            reason: self.reason.clone(),
            attack: track("attack", attack)?,
            look_alike: track("look_alike", look_alike)?,
        })
    }
}
