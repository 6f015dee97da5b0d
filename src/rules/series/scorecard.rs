//! One run's score on each case, with all that decides whether another run's may be set beside it.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

use super::contrast::Score;
use crate::base::digest::short_digest;
use crate::base::json::json_value;
use crate::model::case::checked::Investigation;
use crate::model::case::seed::CaseSeed;
use crate::model::case::{Level, Source, content_digest};
use crate::model::condition::Condition;
use crate::model::estimate::{Clusters, Sample};
use crate::model::figure::{Figure, Scope};
use crate::model::group::{Labels, Library};
use crate::model::measure::Measure;
use crate::model::plan::Plan;
use crate::model::plan::generate::GenerateOptions;
use crate::model::rules::Rules;
use crate::protocol::strategy::Strategy;
use crate::protocol::tools::Form;
use crate::protocol::workflow::Workflow;
use crate::rules::figures::{Row, Scores};
use crate::rules::play::round::Round;
use crate::rules::play::schedule::Schedule;
use crate::rules::statistics::MeanScore;

const WRONG_VERDICTS: &str = "investigation.wrong_verdicts";
const EXPERT: &str = "expert.";
pub(crate) const ERROR_RATES: [Metric; 2] = [
    Metric::Figure(Figure::Investigation(Measure::MissRate)),
    Metric::Figure(Figure::Investigation(Measure::FalseAlarmRate)),
];

/// What two runs can be compared on: a mean over cases of scores from 0 to 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash, schemars::JsonSchema)]
#[schemars(with = "String")]
pub(crate) enum Metric {
    /// Misses and false alarms together, so that every investigation counts towards one ranking.
    WrongVerdicts,
    Figure(Figure),
    /// One of the others, on the `expert` cases alone.
    Expert(Box<Self>),
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Scorecard {
    pub(crate) terms: Terms,
    pub(crate) cases: Vec<CaseDigest>,
    /// In the order of `cases`.
    pub(crate) scores: IndexMap<Metric, Vec<Option<StoredSample>>>,
}

/// How the cases were put and scored.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct Terms {
    pub(crate) rules: Rules,
    pub(crate) form: Form,
    pub(crate) steps: u32,
    pub(crate) trials: u32,
    pub(crate) nonce: String,
    pub(crate) attack_version: String,
    /// This and the next three are the digests of those inputs.
    pub(crate) attack: String,
    pub(crate) workflow: String,
    pub(crate) prompts: String,
    pub(crate) examples: String,
}

/// What tells one case from another, and gives nothing of it away.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
pub(crate) struct CaseDigest {
    /// The digest of its evidence and key, whatever its id.
    pub(crate) content: String,
    /// For a case that a nonce only renames, the digest of all that a new nonce leaves alone.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) lineage: Option<String>,
    /// For a hunt, the digest of the tasks that ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tasks: Option<String>,
    /// The digest of its storyline's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) storyline: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) level: Option<Level>,
    /// Whether its storyline is the user's own.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) private: bool,
    /// For a case that each seed and nonce draw afresh, the digest of the generator's version and settings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) draw: Option<String>,
    #[serde(skip)]
    pub(crate) id: String,
}

/// A sample as it is stored: one number, or with a gap its value, least and most.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(untagged)]
pub(crate) enum StoredSample {
    Exact(f64),
    Gap(f64, f64, f64),
}

impl StoredSample {
    fn of(Sample { value, least, most }: Sample) -> Self {
        if least == most { Self::Exact(value) } else { Self::Gap(value, least, most) }
    }

    pub(crate) fn sample(self) -> Sample {
        match self {
            Self::Exact(value) => Sample::exact(value),
            Self::Gap(value, least, most) => Sample { value, least, most },
        }
    }
}

impl Metric {
    /// None for a figure that is a difference or a length already.
    pub(crate) fn of(figure: &Figure) -> Option<Self> {
        (!figure.is_difference() && !figure.is_length() && !figure.is_reference()).then(|| Self::Figure(figure.clone()))
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        let plain = name.strip_prefix(EXPERT).unwrap_or(name);
        let metric = if plain == WRONG_VERDICTS { Self::WrongVerdicts } else { Self::of(&figure_named(plain)?)? };
        Some(if plain == name { metric } else { Self::Expert(Box::new(metric)) })
    }

    pub(crate) fn of_every_level(&self) -> &Self {
        match self {
            Self::Expert(metric) => metric,
            Self::WrongVerdicts | Self::Figure(_) => self,
        }
    }

    /// A figure that has its direction and is worded like it.
    pub(crate) fn like(&self) -> &Figure {
        match self {
            Self::WrongVerdicts => &Figure::Investigation(Measure::MissRate),
            Self::Figure(figure) => figure,
            Self::Expert(metric) => metric.like(),
        }
    }

    pub(crate) fn meaning(&self) -> String {
        match self {
            Self::WrongVerdicts => "Investigations without the right verdict".to_owned(),
            Self::Figure(figure) => figure.meaning(),
            Self::Expert(metric) => format!("{}, among the expert cases", metric.meaning()),
        }
    }

    pub(crate) fn is_of_hunts(&self) -> bool {
        matches!(self.like(), Figure::Hunt(..) | Figure::Carried(_))
    }

    pub(crate) fn rows<'a>(&self, scores: &Scores<'a>) -> Vec<Row<'a>> {
        match self {
            Self::WrongVerdicts => ERROR_RATES.iter().flat_map(|rate| rate.rows(scores)).collect(),
            Self::Figure(figure) => scores.rows_of_every_level(figure),
            Self::Expert(metric) => {
                let is_expert = |row: &Row<'_>| scores.labels(row.case).level == Some(Level::Expert);
                metric.rows(scores).into_iter().filter(is_expert).collect()
            }
        }
    }
}

/// Reads a figure's name without the workflow that it came from, whose tasks may not be the built-in ones.
fn figure_named(name: &str) -> Option<Figure> {
    static BUILT_IN: LazyLock<HashMap<String, Figure>> = LazyLock::new(|| {
        Figure::all_in(&Workflow::built_in()).into_iter().map(|figure| (figure.to_string(), figure)).collect()
    });
    BUILT_IN.get(name).cloned().or_else(|| match name.splitn(3, '.').collect::<Vec<_>>()[..] {
        ["hunt", strategy, task] => Some(Figure::Hunt(strategy.parse().ok()?, Scope::Task(task.to_owned()))),
        ["lift", strategy, task] => Some(Figure::Lift(strategy.parse().ok()?, Scope::Task(task.to_owned()))),
        _ => None,
    })
}

fn read_name<'de, D: Deserializer<'de>, T>(deserializer: D, named: fn(&str) -> Option<T>) -> Result<T, D::Error> {
    let name = String::deserialize(deserializer)?;
    named(&name).ok_or_else(|| serde::de::Error::custom(format!("unknown figure `{name}`")))
}

impl<'de> Deserialize<'de> for Figure {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read_name(deserializer, figure_named)
    }
}

impl<'de> Deserialize<'de> for Metric {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read_name(deserializer, Self::named)
    }
}

impl Serialize for Metric {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::WrongVerdicts => out.write_str(WRONG_VERDICTS),
            Self::Figure(figure) => figure.fmt(out),
            Self::Expert(metric) => write!(out, "{EXPERT}{metric}"),
        }
    }
}

impl Scorecard {
    /// Holds the subject's main figures, those that its plan gates, and `also`.
    pub(crate) fn of(scores: &Scores<'_>, also: Option<&Metric>) -> Self {
        let plan = scores.plan;
        let cases = CaseDigest::of_each(plan, &scores.observed.schedule);
        let measures =
            Measure::ALL.iter().filter(|measure| !measure.is_breakdown()).copied().map(Figure::Investigation);
        let strategies = plan.file.strategies().iter().filter(|strategy| !Strategy::is_diagnostic(**strategy));
        let figures = measures
            .chain(strategies.map(|strategy| Figure::Hunt(*strategy, Scope::All)))
            .chain(plan.gates.iter().map(|gate| gate.figure.clone()));
        let column = |metric: Metric| {
            let samples: HashMap<&str, Sample> = metric.rows(scores).iter().map(|row| (row.case, row.sample)).collect();
            let marks = cases.iter().map(|case| samples.get(case.id.as_str()).copied().map(StoredSample::of)).collect();
            (!samples.is_empty()).then_some((metric, marks))
        };
        let metrics = [Metric::WrongVerdicts].into_iter().chain(figures.filter_map(|figure| Metric::of(&figure)));
        let metrics = metrics.chain(also.map(Metric::of_every_level).cloned());
        Self { terms: Terms::of(scores), scores: metrics.filter_map(column).collect(), cases }
    }

    /// Every case that the run was to have, whether or not it stopped early, and no scores.
    pub(crate) fn as_planned(scores: &Scores<'_>) -> Self {
        let cases = CaseDigest::of_each(scores.plan, &Schedule::of(scores.plan));
        Self { terms: Terms::of(scores), cases, scores: IndexMap::new() }
    }

    /// Without the scores that no gate judges, so that its figures are those of the run's own report.
    pub(crate) fn of_gated_levels(mut self) -> Self {
        self.scores.retain(|_, marks| {
            let others =
                marks.iter_mut().zip(&self.cases).filter(|(_, case)| !self.terms.rules.gates_level(case.level));
            others.for_each(|(mark, _)| *mark = None);
            marks.iter().any(Option::is_some)
        });
        self
    }

    /// For a card that others may read. In the plan's order, the cases that count for misses would spell out the key.
    pub(crate) fn in_order_of_content(mut self) -> Self {
        let mut order: Vec<usize> = (0..self.cases.len()).collect();
        order.sort_by_key(|case| (&self.cases[*case].content, &self.cases[*case].lineage));
        for marks in self.scores.values_mut() {
            *marks = order.iter().map(|case| marks[*case]).collect();
        }
        Self { cases: order.iter().map(|case| self.cases[*case].clone()).collect(), ..self }
    }

    pub(crate) fn sample(&self, metric: &Metric, case: usize) -> Option<Sample> {
        let counts = !matches!(metric, Metric::Expert(_)) || self.cases.get(case)?.level == Some(Level::Expert);
        self.scores.get(metric.of_every_level())?.get(case)?.filter(|_| counts).map(StoredSample::sample)
    }

    pub(crate) fn has(&self, metric: &Metric) -> bool {
        (0..self.cases.len()).any(|case| self.sample(metric, case).is_some())
    }

    pub(crate) fn mean(&self, metric: &Metric) -> Option<MeanScore> {
        let score = |case: usize| Some((self.cases[case].storyline.as_deref(), self.sample(metric, case)?));
        self.terms.mean(&Vec::from_iter((0..self.cases.len()).filter_map(score)))
    }
}

impl Terms {
    /// With the interval that a run on these terms gives it.
    pub(super) fn mean(&self, scores: &[Score<'_>]) -> Option<MeanScore> {
        let mut mean = MeanScore::of(&Vec::from_iter(scores.iter().map(|(_, sample)| *sample)))?;
        if self.rules.samples_storylines() {
            mean.interval = Clusters::of(scores.iter().copied(), self.trials).of_mean(1.0);
        }
        Some(mean)
    }

    fn of(scores: &Scores<'_>) -> Self {
        let (file, opening) = (&scores.plan.file, &scores.observed.ledger_summary.opening);
        let input = |name: &str| opening.inputs.get(name).cloned().unwrap_or_default();
        Self {
            rules: opening.rules,
            form: file.form(),
            steps: file.investigation.steps,
            trials: file.trials,
            nonce: file.nonce.clone().unwrap_or_default(),
            attack_version: scores.plan.mappings.attack.version.clone(),
            attack: input("attack.json"),
            workflow: input("workflow.json"),
            prompts: input("prompts.json"),
            examples: input("examples.jsonl"),
        }
    }
}

/// Whether another nonce would have given another case. The first generator's only renamed it.
pub(crate) fn is_drawn_afresh(source: Option<&Source>) -> bool {
    source.and_then(|source| source.generator).is_some_and(|version| version > 1)
}

/// The orders of a plan's `generate`.
struct Orders<'a> {
    plan: &'a Plan,
    /// By the id of each case that it made.
    by_case: HashMap<String, &'a GenerateOptions>,
}

impl<'a> Orders<'a> {
    fn of(plan: &'a Plan) -> Self {
        let seed = plan.file.seed.as_deref().unwrap_or_default();
        let (mut by_case, mut hunts, mut investigations) = (HashMap::new(), 0.., 0..);
        let case = |index: u64| CaseSeed { seed, nonce: "", index };
        for order in plan.file.suites.iter().filter_map(|suite| suite.generate.as_ref()) {
            let of_hunts = hunts.by_ref().take(order.hunts as usize).map(|index| case(index).hunt_id());
            let others =
                investigations.by_ref().take(order.investigations as usize).map(|index| case(index).investigation_id());
            by_case.extend(of_hunts.chain(others).map(|id| (id, order)));
        }
        Self { plan, by_case }
    }

    /// All but a case's content and tasks. The outline catches a storyline that has changed under the same seed.
    fn digest(&self, id: &str, source: Option<&Source>, labels: Labels<'_>, outline: Value) -> CaseDigest {
        let order =
            self.by_case.get(id).map(|order| GenerateOptions { hunts: 0, investigations: 0, ..(*order).clone() });
        let lineage = order.as_ref().filter(|_| !is_drawn_afresh(source)).map(|order| {
            short_digest(&json!([[self.plan.file.seed.as_deref().unwrap_or_default(), id, json_value(order)], outline]))
        });
        let digest = CaseDigest { lineage, id: id.to_owned(), ..CaseDigest::default() };
        if !self.plan.rules.samples_storylines() {
            return digest;
        }
        let settings = order.map(|order| json!([order.events, order.organisation, order.detections, order.background]));
        let version = source.and_then(|source| source.generator).filter(|_| is_drawn_afresh(source));
        CaseDigest {
            storyline: labels.storyline.map(|name| short_digest(&name.into())),
            level: labels.level,
            private: labels.library == Some(Library::Private),
            draw: version.map(|version| short_digest(&json!([version, settings]))),
            ..digest
        }
    }
}

impl CaseDigest {
    fn of_each(plan: &Plan, schedule: &Schedule<'_>) -> Vec<Self> {
        let orders = Orders::of(plan);
        let investigations = schedule.under(Condition::Plain).map(|it| Self::of_investigation(it.case, &orders));
        investigations.chain(schedule.hunts().map(|round| Self::of_hunt(round, &orders))).collect()
    }

    fn of_investigation(case: &Investigation, orders: &Orders<'_>) -> Self {
        let file = &case.file;
        let techniques: Vec<&str> = case.chain().iter().map(|step| step.technique.as_str()).collect();
        let outline = json!([file.storyline, file.key.verdict, file.key.priority, techniques, case.steps().len()]);
        let original = file.staging.recording.as_ref().and_then(|recording| recording.original.clone());
        let digest = orders.digest(&file.id, file.source.as_ref(), Labels::of_investigation(file), outline);
        let with_own =
            |draw: String| file.storyline_digest.iter().fold(draw, |draw, own| short_digest(&json!([draw, own])));
        Self {
            content: case.content_digest(),
            lineage: digest.lineage.or(original),
            draw: digest.draw.map(with_own),
            ..digest
        }
    }

    fn of_hunt(round: &Round<'_>, orders: &Orders<'_>) -> Self {
        let file = &round.case.file;
        let lasting = ["ttps", "attack_vector", "impact", "severity", "escalation"].map(|task| file.key.get(task));
        let outline = json!([file.storyline, lasting, file.library.len()]);
        Self {
            content: content_digest(json_value(file)),
            tasks: Some(short_digest(&round.tasks.iter().map(|task| task.id.as_str()).collect())),
            ..orders.digest(&file.id, file.source.as_ref(), Labels::of_hunt(file), outline)
        }
    }
}
