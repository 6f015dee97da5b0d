//! `huntproof check`

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use clap::Args;
use indexmap::IndexMap;
use serde::Serialize;

use super::Exit;
use super::terminal::Terminal;
use crate::base::confinement::{chosen, means::Confinement};
use crate::base::error::{Error, Result};
use crate::evidence::inputs::Inputs;
use crate::evidence::inputs::plan_digest;
use crate::job::attempt;
use crate::job::estimate::{Estimator, RunEstimate};
use crate::job::plan;
use crate::job::plan::cheapest::{Cheapest, cheapest};
use crate::job::plan::fit::withholds_logs;
use crate::job::probe::{
    self,
    link::{Pace, Probed, Tried},
};
use crate::job::register::{enrol, seeds};
use crate::model::condition::Condition;
use crate::model::figure::Figure;
use crate::model::gate::Standard;
use crate::model::plan::Plan;
use crate::model::plan::attestation::Validity;
use crate::model::route::{AlertRoute, Route};
use crate::protocol::parse::marked_object;
use crate::protocol::reply::{Failure, Outcome};
use crate::protocol::settings::kind::ByKind;
use crate::protocol::settings::kind::{Dialect, OpenaiApi};
use crate::protocol::settings::{Settings, SubjectKind};
use crate::protocol::tools::{Form, Move, read_moves};
use crate::report::route;
use crate::report::wording::{self, count, listed};
use crate::rules::assess::gates::{has_required, held_and_waived, waivers};
use crate::rules::forecast::{Forecast, Outlook};
use crate::rules::obstacles;
use crate::rules::play::schedule::Schedule;
use crate::rules::sizing::calls::Calls;
use crate::rules::stopping::StopRule;
use crate::subject::baseline::Baseline;
use crate::subject::trial::{self, Trial};
use crate::subject::{self, Fault, FaultKind, Progress, Subject};

#[derive(Args)]
pub(super) struct Arguments {
    /// The plan, as `init` writes it. Give several, such as one for each vendor, for their total of money and hours
    #[arg(required = true, value_name = "PLAN")]
    plans: Vec<PathBuf>,
    /// Also make a trial call to the subject. For a model that investigates, it offers the tools and sends one result back.
    /// For a product, it tries each link of the route with a planted event
    #[arg(long)]
    probe: bool,
    /// Also check that this register has not had the plan's seed
    #[arg(long, value_name = "DIR")]
    register: Option<PathBuf>,
}

#[derive(Serialize)]
struct Checked {
    plan_digest: String,
    hunts: usize,
    investigations: usize,
    attempts: usize,
    /// Attempts that the budget leaves out.
    left_out: usize,
    /// Without repairs and retries.
    calls: usize,
    /// If every investigation takes all its steps.
    most_calls: usize,
    estimate: RunEstimate,
    gates: Vec<Forecast>,
    can_be_ready: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    cheapest: Option<Offer>,
    /// The conditions that a product's interface cannot express.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    inexpressible: Vec<Condition>,
    /// What would let the route observe each gated figure, and else express each condition.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    remedies: Vec<String>,
    /// Those for the gated figures alone. The plan needs no others.
    #[serde(skip)]
    needed_remedies: Vec<String>,
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    probe: Option<String>,
    /// What the probe found of a product's route.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    links: Vec<Tried>,
    #[serde(skip_serializing_if = "Option::is_none")]
    route: Option<Route>,
    /// The protocol in which an `openai` subject is called.
    #[serde(skip_serializing_if = "Option::is_none")]
    api: Option<OpenaiApi>,
}

/// The result for more than one plan.
#[derive(Serialize)]
struct Several {
    plans: Vec<Named>,
    total: RunEstimate,
}

#[derive(Serialize)]
struct Named {
    plan: String,
    #[serde(flatten)]
    checked: Checked,
}

impl Several {
    fn of(plans: Vec<Named>) -> Self {
        let parts = Vec::from_iter(plans.iter().map(|it| (it.plan.as_str(), &it.checked.estimate)));
        let total = RunEstimate::total(&parts);
        Self { plans, total }
    }

    fn in_words(&self) -> Vec<String> {
        let of_plan = |Named { plan, checked }: &Named| {
            [vec![format!("Plan         {plan}")], checked.in_words(), vec![String::new()]].concat()
        };
        let total = [
            format!("Total cost   {}", self.total.cost_in_words()),
            format!("Total time   {}", self.total.hours_in_words()),
        ];
        self.plans.iter().flat_map(of_plan).chain(total).collect()
    }
}

/// The cheapest plan with which each gate can be met.
#[derive(Serialize)]
struct Offer {
    changes: IndexMap<&'static str, serde_json::Value>,
    attempts: usize,
    calls: usize,
    estimate: RunEstimate,
}

impl Offer {
    fn of(Cheapest { plan, changes }: Cheapest, estimator: &Estimator) -> Self {
        let schedule = Schedule::of(&plan);
        let estimate = estimator.estimate(&plan, &schedule);
        Self { changes, attempts: schedule.attempts(), calls: Calls::usual(&schedule), estimate }
    }

    fn in_words(&self) -> Vec<String> {
        let takes: Vec<String> = [count(self.calls, "call")].into_iter().chain(self.estimate.in_brief()).collect();
        let opening = format!("The cheapest plan that can decide takes about {}. For it, set:", listed(&takes));
        let changes = self.changes.iter().map(|(key, value)| format!("  {key}: {value}"));
        let caveat =
            "It leaves next to no room for error, so a good subject that slips once may come out inconclusive.";
        [String::new(), opening].into_iter().chain(changes).chain([caveat.to_owned()]).collect()
    }
}

impl Arguments {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        // All are read first, so that a bad one costs no trial call, and each is hidden from every agent that is tried.
        let plans: Vec<Plan> = self.plans.iter().map(|path| plan::open(path)).collect::<Result<_>>()?;
        let (mut all, mut whole) = (Vec::new(), Ok(()));
        for (path, plan) in self.plans.iter().zip(plans) {
            let in_plan = |error: Error| {
                if self.plans.len() > 1 && error.place().is_none() { error.in_file(path) } else { error }
            };
            let (checked, route) = match self.check(path, plan, terminal).map_err(in_plan) {
                Ok(found) => found,
                // The others' trial calls are paid for, so their results are still given.
                Err(error) => {
                    whole = whole.and(Err(error));
                    continue;
                }
            };
            all.push(Named { plan: path.display().to_string(), checked });
            whole = whole.and(route.map_err(in_plan));
        }
        if let ([_], [Named { checked, .. }]) = (&self.plans[..], &all[..]) {
            terminal.result(checked, || checked.in_words())?;
        } else if !all.is_empty() {
            let several = Several::of(all);
            terminal.result(&several, || several.in_words())?;
        }
        whole.map(|()| Exit::Done)
    }

    /// With the fault of a route that the probe found broken, which is to follow the result.
    fn check(&self, path: &Path, plan: Plan, terminal: Terminal) -> Result<(Checked, Result<()>)> {
        self.register.iter().try_for_each(|_| enrol::require_whole_run(&plan))?;
        let of_seed = self.register.as_ref().map(|register| seeds::check(register, &plan)).transpose()?.flatten();
        let schedule = Schedule::of(&plan);
        let outlook = Outlook::of(&plan, &schedule);
        let gates = outlook.gates();
        let of_sample = sample_warnings(&plan, &schedule, &outlook, &gates);
        let has_required = has_required(gates.iter().map(|gate| &gate.figure));
        let [calls, most_calls] = Calls::of(&schedule).map(|calls| calls.all);
        let short_budget = plan.file.budget.calls.is_some_and(|cap| cap < calls as u64);
        let (unobserved, inexpressible) = (obstacles::of_gates(&plan, &schedule), obstacles::of_conditions(&plan));
        let of_route = (!unobserved.is_empty())
            .then(|| format!("`run` will refuse without --allow-unobserved: {}.", route::unobserved(unobserved.len())));
        let is_gated = |condition: &Condition| {
            condition.measure().is_some_and(|it| unobserved.contains_key(&Figure::Investigation(it)))
        };
        let of_figures = unobserved.iter().map(|(figure, found)| (figure.to_string(), found));
        let of_conditions =
            inexpressible.iter().filter(|(it, _)| !is_gated(it)).map(|(it, found)| (it.to_string(), found));
        let needed_remedies = route::explained(plan.subject.kind(), of_figures.clone());
        let remedies = route::explained(plan.subject.kind(), of_figures.chain(of_conditions));
        let warnings = [
            (
                !has_required,
                "No subject can be ready without gates on both investigation.miss_rate and investigation.false_alarm_rate.",
            ),
            (
                gates.iter().any(|gate| gate.is_observed && !gate.can_be_met),
                "A gate cannot be met with these cases, so no subject can be ready.",
            ),
            (
                plan.subject.kind() == SubjectKind::Mcp && plan.file.form() == Form::Whole,
                "The `whole` form puts all of a case's logs in one task, which over MCP can be more than an agent holds. Use `interactive`.",
            ),
            (
                matches!(&plan.subject.by_kind, ByKind::Command(command) if chosen(command.confine) == Confinement::None),
                "Nothing will hide the plan, the suites, the packages and the signing keys from the agent, and the report will say so.",
            ),
            (
                withholds_logs(&plan),
                "The product gets no logs: there is no `stage`, and `submit` holds none. It can only be right if it has them already.",
            ),
            (
                [&plan.file.title, &plan.file.organization, &plan.file.subject.name]
                    .into_iter()
                    .flatten()
                    .any(|name| plan.style.spells_out(name)),
                "The report's fonts lack a character of the title or a name, which it would print as <U+XXXX>. Name a font that has it in `report.fonts`.",
            ),
            (
                plan.file.stop_early && StopRule::of(&plan).is_none(),
                "`stop_early` looks only at gates on plain investigations, so it cannot stop this run.",
            ),
            (
                short_budget,
                "The budget has fewer calls than the plan may take. Attempts past it end as gaps, which count against the subject.",
            ),
            (
                plan.route().is_some() && !schedule.investigations.is_empty(),
                "Turn off the product's connections to your real EDR and identity provider for the test. It could act on real hosts and accounts.",
            ),
        ];
        let probed = self.probe.then(|| probe(&plan, &schedule, terminal)).transpose()?;
        let whole = probed.as_ref().map_or(Ok(()), Probed::require_whole);
        let estimator = Estimator::new(&plan, &schedule, probed.as_ref().and_then(|probed| probed.pace))?;
        let estimate = estimator.estimate(&plan, &schedule);
        let of_cost = estimate.cost.zip(plan.file.budget.cost).is_some_and(|(cost, cap)| cost > cap).then(|| {
            "The cap on cost is below the estimate. Attempts past it end as gaps, which count against the subject."
                .to_owned()
        });
        let (probe, links) = probed.map(|probed| (probed.summary, probed.links)).unzip();
        let mut checked = Checked {
            plan_digest: plan_digest(&Inputs::of(&plan, &attempt::prompts())?.digests),
            hunts: schedule.hunts().count(),
            attempts: schedule.attempts(),
            left_out: schedule.left_out,
            calls,
            most_calls,
            estimate,
            cheapest: None,
            investigations: schedule.under(Condition::Plain).count(),
            can_be_ready: has_required && gates.iter().all(|gate| gate.can_be_met),
            gates,
            inexpressible: inexpressible.keys().copied().collect(),
            remedies,
            needed_remedies,
            warnings: warnings
                .into_iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, warning)| warning.to_owned())
                .chain(of_cost)
                .chain(of_route)
                .chain(of_sample)
                .chain(of_seed)
                .chain(attestation_warnings(&plan))
                .collect(),
            probe,
            links: links.unwrap_or_default(),
            route: plan.route(),
            api: plan.subject.chat().and_then(|chat| match chat.dialect {
                Dialect::Openai { api, .. } => Some(api),
                Dialect::Anthropic { .. } => None,
            }),
        };
        checked.cheapest = cheapest(path, plan, &checked.gates).map(|found| Offer::of(found, &estimator));
        Ok((checked, whole))
    }
}

fn sample_warnings(plan: &Plan, schedule: &Schedule<'_>, outlook: &Outlook<'_>, gates: &[Forecast]) -> Vec<String> {
    let (copies, intended) = (outlook.copies.count(), plan.file.intended_use);
    let limits = gates.iter().map(|it| (&it.figure, it.limit));
    let standard = Standard::of(intended, plan.file.gates.is_some(), waivers(plan, schedule), limits);
    let waived = wording::waived(&held_and_waived(plan, schedule).1).filter(|_| !schedule.investigations.is_empty());
    let of_plan = [
        (copies > 0).then(|| {
            format!("Copies count once, so {} would be paid for and add nothing to the sample.", count(copies, "case"))
        }),
        standard.is_weaker.then(|| {
            format!("The plan's gates are weaker than those of `{intended}`, so to pass them clears no subject for that use.")
        }),
    ];
    let of_gates = gates.iter().filter_map(|Forecast { figure, constant, .. }| {
        let score = wording::value(figure, (*constant)?);
        Some(format!(
            "A constant answer scores {score} on {figure}, so the subject's whole interval must lie above that."
        ))
    });
    of_plan
        .into_iter()
        .flatten()
        .chain(waived)
        .chain(gates.iter().filter_map(too_few_storylines))
        .chain(of_gates)
        .collect()
}

/// Where storylines repeat already, a larger suite of the same ones cannot help.
fn too_few_storylines(gate: &Forecast) -> Option<String> {
    let needed = gate.cases_needed.filter(|_| gate.is_observed && !gate.can_be_met && gate.storylines < gate.cases)?;
    Some(format!(
        "The cases for {} follow {}, and its gate needs {needed}. No number of cases of the same storylines can meet it.",
        gate.figure,
        count(gate.storylines, "storyline")
    ))
}

fn attestation_warnings(plan: &Plan) -> impl Iterator<Item = String> {
    let now = chrono::Utc::now();
    (1..).zip(&plan.file.attestations).filter_map(move |(number, attestation)| {
        let fault = match attestation.standing(now, now) {
            Validity::InForce => return None,
            Validity::Expired => "has expired",
            Validity::Future => "is dated after today, in UTC",
        };
        Some(format!("Attestation {number} {fault}, so it would not count."))
    })
}

fn probe(plan: &Plan, schedule: &Schedule<'_>, terminal: Terminal) -> Result<Probed> {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    static HAS_HANDLER: AtomicBool = AtomicBool::new(false);
    let is_reached = |route: &Route| route.alerts != AlertRoute::Operator || route.is_watched();
    let Some(route) = plan.route().filter(|route| is_reached(route) && !schedule.investigations.is_empty()) else {
        let (summary, pace) = trial_call(plan, schedule, terminal)?;
        return Ok(Probed { summary, links: Vec::new(), pace });
    };
    // So that what was staged is deleted again.
    let on_interrupt = || {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            #[allow(clippy::exit)]
            std::process::exit(Exit::Failed as i32);
        }
    };
    if !HAS_HANDLER.swap(true, Ordering::Relaxed) {
        ctrlc::set_handler(on_interrupt).map_err(Error::failed)?;
    }
    probe::probe(plan, route, &|notice| terminal.tell(notice), &INTERRUPTED)
}

/// How a trial call went, and what its last request took.
type TrialResult = (String, Option<Pace>);

fn trial_call(plan: &Plan, schedule: &Schedule<'_>, terminal: Terminal) -> Result<TrialResult> {
    let settings = &plan.subject;
    if settings.kind() == SubjectKind::Offline || settings.takes_stdout() {
        return Ok(("none, since only a run can reach this subject".to_owned(), None));
    }
    let subject = subject::connect(settings, 1, Baseline::new(plan.mappings.attack.clone()))?;
    subject.open()?.into_iter().for_each(|notice| terminal.tell(notice));
    let form = (!schedule.investigations.is_empty()).then(|| plan.file.form());
    let try_form = |form| try_out(subject.as_ref(), settings, Trial::new(settings, form));
    // A model's other questions come with no tools, and may come with a schema.
    let has_both = settings.chat().is_some() && form.is_some() && !schedule.rounds.is_empty();
    let tried = has_both.then(|| try_form(None)).transpose().and_then(|_| try_form(form));
    subject.close(true);
    tried
        .map_err(|fault| Error::failed(format!("the trial call failed: {}", fault.cause)).remedy(trial::remedy(&fault)))
}

/// Says how it went, unless it failed.
fn try_out(subject: &dyn Subject, settings: &Settings, mut trial: Trial) -> std::result::Result<TrialResult, Fault> {
    let (mut millis, mut detail) = (0, String::new());
    let (said, pace) = loop {
        let mut sent = trial.send(subject, 0, true, &|| false);
        // A busy server that gives up on one reply does not keep a run from working.
        for _ in 0..settings.chat().map_or(0, |_| settings.retries.min(2)) {
            if matches!(sent, Err(Fault { kind: FaultKind::Aborted(_), .. })) {
                sent = trial.send(subject, 0, true, &|| false);
            }
        }
        let Progress::Replied(reply) = sent? else {
            return Err(FaultKind::Rejected.because("it gave no reply"));
        };
        let said = settings.decode(&reply);
        trial::doubt(&reply, &said).map_or(Ok(()), Err)?;
        millis += reply.millis.unwrap_or_default();
        if !trial.goes_on(&said) {
            break (said, Pace::of(&reply, settings));
        }
        detail += if said.calls.is_empty() {
            ", in two turns with no native tool call"
        } else {
            ", with a tool call and its result"
        };
    };
    let read = match read_moves(&said).as_deref() {
        Ok([Move::Misuse(cause)]) => Err(Outcome::Malformed.because(cause)),
        Ok([Move::Report(report)]) if settings.chat().is_none() => Ok(format!(", with the verdict {}", report.verdict)),
        Ok(_) if settings.chat().is_some() => Ok(detail),
        _ => marked_object(&said, "answer").map(|_| detail),
    };
    let served = said.model.as_deref().map(|model| format!(", from {model}")).unwrap_or_default();
    match read {
        Ok(detail) => Ok((format!("answered in {millis} ms{detail}{served}"), pace)),
        Err(Failure { outcome: Outcome::Refused, cause }) => Err(FaultKind::Rejected.because(cause)),
        Err(Failure { outcome, cause }) => {
            Ok((format!("replied in {millis} ms, but that would count as {outcome}: {cause}"), pace))
        }
    }
}

impl Checked {
    /// Names the gates that only a faultless subject can meet.
    fn without_room(&self) -> Option<String> {
        let tight = self.gates.iter().filter(|gate| gate.errors_allowed == Some(0));
        let figures: Vec<String> = tight.map(|gate| gate.figure.to_string()).collect();
        (self.can_be_ready && !figures.is_empty()).then(|| {
            format!(
                "note: No error is allowed on {}. One wrong case makes the verdict inconclusive at best, so add cases to leave room.",
                listed(&figures)
            )
        })
    }

    fn in_words(&self) -> Vec<String> {
        let mut lines = vec![
            format!("Plan digest  {}", self.plan_digest),
            format!("Cases        {} and {}", count(self.hunts, "hunt"), count(self.investigations, "investigation")),
            format!(
                "Attempts     {}{}",
                self.attempts,
                if self.left_out > 0 { format!(" (the budget leaves out {})", self.left_out) } else { String::new() }
            ),
            format!(
                "Calls        about {} and at most {}, with one more for each reply that needs repair",
                self.calls, self.most_calls
            ),
            format!("Cost         {}", self.estimate.cost_in_words()),
            format!("Time         {}", self.estimate.hours_in_words()),
        ];
        lines.extend((self.api == Some(OpenaiApi::Responses)).then(|| "API          responses".to_owned()));
        lines.extend(self.route.map(|it| format!("Route        the report will say: {}", route::in_words(it))));
        let conditions: Vec<&str> = self.inexpressible.iter().map(|condition| condition.word()).collect();
        lines.extend(
            (!conditions.is_empty())
                .then(|| format!("Conditions   its interface cannot express {}", listed(&conditions))),
        );
        lines.extend(self.probe.iter().map(|probe| format!("Trial call   {probe}")));
        lines.extend(
            self.links
                .iter()
                .map(|it| format!("  {:<13}{:<11}{}", it.link, it.status, it.detail).trim_end().to_owned()),
        );
        lines.extend([
            String::new(),
            format!(
                "{:<38}{:<15}{:>6}{:>12}{:>11}  {}",
                "Gate", "Limit", "Cases", "Storylines", "Needed", "Errors allowed"
            ),
        ]);
        for gate in &self.gates {
            let needed = gate.cases_needed.map_or_else(|| "no number".to_owned(), |cases| cases.to_string());
            let unmet = if gate.is_observed { "cannot be met" } else { "cannot be observed" };
            let allowed = gate.errors_allowed.map_or_else(|| unmet.to_owned(), |errors| errors.to_string());
            lines.push(format!(
                "{:<38}{:<15}{:>6}{:>12}{needed:>11}  {allowed}",
                gate.figure.to_string(),
                wording::limit(&gate.figure, gate.limit),
                gate.cases,
                gate.storylines
            ));
        }
        lines.extend(self.warnings.iter().map(|warning| format!("warning: {warning}")));
        lines.extend(self.without_room());
        lines.extend(self.needed_remedies.iter().map(|remedy| format!("help: {remedy}")));
        lines.extend(self.cheapest.iter().flat_map(Offer::in_words));
        lines
    }
}
