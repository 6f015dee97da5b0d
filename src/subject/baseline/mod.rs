//! The built-in analyst: keyword lists, patterns and word overlap. It sees only the ask, as any subject does.
//!
//! Its rules come from common practice. None may be fitted to the generator's wording, or it would stop showing
//! what a score is worth.

mod behaviour;
mod evidence;
mod intelligence;
mod investigator;
mod severity;
mod techniques;

use std::sync::Arc;

use serde_json::{Value, json};

use super::{Attempted, Call, Progress, Subject};
use crate::base::text::clip;
use crate::protocol::ask::{Ask, HuntAsk, Step};
use crate::protocol::attack::Attack;
use crate::protocol::canonical::NameKind;
use crate::protocol::reply::{Reply, Wire};
use crate::protocol::settings::kind::Defect;
use crate::protocol::shape::Shape;
use evidence::Evidence;
pub(crate) use investigator::is_grave;

pub(crate) struct Baseline {
    attack: Arc<Attack>,
    defect: Option<Defect>,
}

impl Subject for Baseline {
    fn advance(&self, call: &Call<'_>) -> Attempted {
        Ok(Progress::Replied(self.reply(call.request.ask)))
    }

    fn is_free(&self) -> bool {
        true
    }
}

impl Baseline {
    pub(crate) fn new(attack: Arc<Attack>) -> Self {
        Self { attack, defect: None }
    }

    pub(crate) fn with(self, defect: Option<Defect>) -> Self {
        Self { defect, ..self }
    }

    pub(crate) fn reply(&self, ask: Ask<'_>) -> Reply {
        let started = std::time::Instant::now();
        let reply = match ask {
            Ask::Hunt(ask) => json!({"answer": self.step(ask)}),
            Ask::Turn(ask) => investigator::turn(ask, self.defect),
            Ask::Pivot(ask) => json!({"answer": investigator::pivot(ask)}),
            Ask::Probe => json!({"answer": "ok"}),
        };
        Reply::new(Wire::BuiltIn, reply.to_string(), Some(started.elapsed()))
    }

    fn step(&self, ask: &HuntAsk<'_>) -> Value {
        let evidence = Evidence::new(ask.text);
        let gist = || clip(&evidence.suspect().collect::<Vec<_>>().join(" "), 1200).to_owned();
        match ask.step {
            Step::Answer | Step::Reason | Step::Conclude => self.answer(ask, &evidence),
            Step::Entities => {
                let named =
                    |kind: &'static str| move |name: String| json!({"name": name, "type": kind, "role": "attacker"});
                let malware = intelligence::malware(&evidence, &self.attack).into_iter().map(named("malware"));
                malware.chain(evidence.hostile_indicators().into_iter().map(named("indicator"))).collect()
            }
            Step::Pick => json!(evidence.hostile_indicators()),
            Step::Quote => evidence.suspect().take(8).collect(),
            Step::Summarise | Step::Query => json!(gist()),
            Step::Select => json!(intelligence::note_ids(ask, 3)),
            Step::Propose => json!([self.answer(ask, &evidence).to_string()]),
            Step::Rate => json!(vec![5; ask.workings.branches.len()]),
        }
    }

    fn answer<'a>(&self, ask: &HuntAsk<'a>, evidence: &Evidence<'a>) -> Value {
        match &ask.task.answer {
            Shape::Names { form: NameKind::Software } => json!(intelligence::malware(evidence, &self.attack)),
            Shape::Names { form: NameKind::Indicator | NameKind::Host } => json!(evidence.hostile_indicators()),
            Shape::Names { form: NameKind::Place } => json!(intelligence::attacker_places(ask, evidence)),
            Shape::Names { form: NameKind::Command } => json!(behaviour::commands(evidence)),
            Shape::Names { form: NameKind::Technique } => json!(techniques::find(evidence, &self.attack)),
            Shape::Names { form: NameKind::Note } => json!(intelligence::note_ids(ask, 2)),
            Shape::Names { form } => json!(intelligence::best_name(ask, *form, &self.attack)),
            Shape::Ranking => json!(intelligence::note_ids(ask, 3)),
            Shape::Profile { parts } => intelligence::profile(parts, evidence),
            Shape::Schedule => behaviour::schedule(evidence),
            Shape::Sequence => json!(behaviour::sequence(evidence)),
            Shape::Facts { parts } => behaviour::facts(parts, evidence),
            Shape::Rules => behaviour::rules(evidence),
            Shape::Label { labels } => {
                json!(severity::label(&ask.task.id, ask.text).map(str::to_owned).or_else(|| labels.first().cloned()))
            }
            Shape::Ratings { parts } => {
                parts.iter().map(|part| (part.name.as_str(), severity::label(&part.name, ask.text))).collect()
            }
            Shape::Severity => severity::classifications(ask),
            // No rule can mend code, and it does not pretend to.
            Shape::Code => json!(""),
        }
    }
}
