//! Gates: the limits that figures must keep, and the default ones for each use.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::figure::Figure;
use super::measure::Measure;
use crate::base::error::did_you_mean;
use crate::base::flaw::Flaw;
use crate::base::words::words;
use crate::protocol::strategy::Strategy;
use crate::protocol::workflow::Workflow;

words! {
    /// What the tool would be trusted to do.
    #[derive(Default)]
    Use {
        Screen = "screen",
        #[default]
        Assist = "assist",
        Triage = "triage",
        Respond = "respond",
    }
}

impl Use {
    /// Completes "the tool may".
    pub(crate) fn meaning(self) -> &'static str {
        match self {
            Self::Screen => "go on to a pilot",
            Self::Assist => "advise an analyst who reviews everything",
            Self::Triage => "close alerts alone",
            Self::Respond => "contain incidents alone",
        }
    }
}

/// A suite in which no key names deciding evidence cannot show this, and is not held to a gate on it.
pub(crate) const GROUNDED: Figure = Figure::Investigation(Measure::Grounded);

/// Which of a use's gates do not apply to a run.
#[derive(Clone, Copy)]
pub(crate) struct Waivers {
    /// Its cases cannot show [`GROUNDED`].
    pub(crate) grounding: bool,
    /// Its subject takes only alerts.
    pub(crate) hunts: bool,
}

impl Waivers {
    pub(crate) fn cover(self, figure: &Figure) -> bool {
        let is_of_hunts = matches!(figure, Figure::Hunt(..) | Figure::Lift(..) | Figure::Carried(_) | Figure::Harm);
        self.grounding && *figure == GROUNDED || self.hunts && is_of_hunts
    }
}

/// What a verdict was judged against.
#[derive(Clone, Copy)]
pub(crate) struct Standard {
    pub(crate) intended: Use,
    /// Whether the plan's own gates ask for less than that use's. Then `ready` does not earn the use's words.
    pub(crate) is_weaker: bool,
}

impl Standard {
    pub(crate) fn of<'a>(
        intended: Use,
        custom_gates: bool,
        waivers: Waivers,
        gates: impl Iterator<Item = (&'a Figure, Limit)> + Clone,
    ) -> Self {
        let is_kept = |needed: &GateFile| {
            let mut limits = needed.at_least.map(Limit::AtLeast).into_iter().chain(needed.at_most.map(Limit::AtMost));
            let is_waived = Figure::named(&needed.figure, &Workflow::built_in()).is_some_and(|it| waivers.cover(&it));
            is_waived
                || limits.all(|needed_limit| {
                    gates.clone().any(|(figure, limit)| {
                        figure.to_string() == needed.figure && limit.is_as_strict_as(needed_limit)
                    })
                })
        };
        let keeps_all = || {
            let profiles = Profiles::built_in();
            let mut own_scores = Strategy::ALL.iter().filter(|strategy| !strategy.is_diagnostic());
            own_scores.any(|strategy| profiles.gates(intended, *strategy).iter().all(is_kept))
        };
        Self { intended, is_weaker: custom_gates && !keeps_all() }
    }
}

/// A gate as it is written.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(extend("oneOf" = [{"required": ["at_least"]}, {"required": ["at_most"]}]))]
pub(crate) struct GateFile {
    pub(crate) figure: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) at_least: Option<f64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) at_most: Option<f64>,
}

#[derive(Clone, Debug, Deserialize, PartialEq)]
pub(crate) struct Gate {
    pub(crate) figure: Figure,
    #[serde(flatten)]
    pub(crate) limit: Limit,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Limit {
    AtLeast(f64),
    AtMost(f64),
}

impl Limit {
    pub(crate) fn admits(self, value: f64) -> bool {
        match self {
            Self::AtLeast(limit) => value >= limit,
            Self::AtMost(limit) => value <= limit,
        }
    }

    pub(crate) fn is_as_strict_as(self, other: Self) -> bool {
        std::mem::discriminant(&self) == std::mem::discriminant(&other) && other.admits(self.value())
    }

    pub(crate) fn value(self) -> f64 {
        let (Self::AtLeast(limit) | Self::AtMost(limit)) = self;
        limit
    }
}

impl GateFile {
    /// In the mappings, `FIRST` in a figure's name stands for the plan's first strategy.
    pub(crate) fn for_strategy(&self, first: Strategy) -> Self {
        Self { figure: self.figure.replace("FIRST", first.word()), ..self.clone() }
    }

    pub(crate) fn check(&self, workflow: &Workflow, at: &[&str]) -> Result<Gate, Flaw> {
        let flaw = |cause: String, remedy: &str| Flaw::new(at, cause, remedy);
        let name = &self.figure;
        let figure = Figure::named(name, workflow).ok_or_else(|| unknown_figure(name, workflow, at))?;
        if figure.is_reference() {
            return Err(flaw(
                format!("`{name}` says nothing of the subject, so it cannot be gated"),
                "gate one of the subject's figures",
            ));
        }
        let limit = match (self.at_least, self.at_most) {
            (Some(limit), None) => Limit::AtLeast(limit),
            (None, Some(limit)) => Limit::AtMost(limit),
            _ => {
                return Err(flaw(
                    format!("the gate on `{name}` needs exactly one limit"),
                    "give `at_least` or `at_most`",
                ));
            }
        };
        let span = figure.span();
        if !span.contains(&limit.value()) {
            let cause = format!("`{name}` lies between {} and {}, and the limit does not", span.start(), span.end());
            return Err(flaw(cause, "write a limit within that, such as 0.1 for 10%"));
        }
        if !matches!(figure, Figure::Lift(..)) && figure.lower_is_better() != matches!(limit, Limit::AtMost(_)) {
            let remedy = if figure.lower_is_better() { "use `at_most`" } else { "use `at_least`" };
            return Err(flaw(format!("this gate on `{name}` would pass a bad subject and fail a good one"), remedy));
        }
        Ok(Gate { figure, limit })
    }
}

#[derive(Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Profiles {
    pub(crate) format: u32,
    /// Each use keeps the gates of those before it, unless it sets its own on the same figure.
    pub(crate) uses: IndexMap<Use, Vec<GateFile>>,
}

impl Profiles {
    pub(crate) fn built_in() -> Self {
        crate::base::input::built_in(include_str!("../../mappings/gates.yaml"))
    }

    pub(crate) fn gates(&self, intended: Use, first: Strategy) -> Vec<GateFile> {
        let inherited = self.uses.iter().filter(|(each, _)| **each <= intended).flat_map(|(_, gates)| gates);
        let by_figure: IndexMap<&str, &GateFile> = inherited.map(|gate| (gate.figure.as_str(), gate)).collect();
        by_figure.values().map(|gate| gate.for_strategy(first)).collect()
    }
}

pub(super) fn unknown_figure(name: &str, workflow: &Workflow, at: &[&str]) -> Flaw {
    let known: Vec<String> = Figure::all_in(workflow).iter().map(Figure::to_string).collect();
    let remedy = did_you_mean(name, known.iter().map(String::as_str));
    let remedy = remedy.as_deref().unwrap_or("the manual's page on figures lists them");
    Flaw::new(at, format!("unknown figure `{name}`"), remedy)
}
