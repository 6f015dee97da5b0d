//! What keeps a product's route from showing a figure, whatever the cases are.

use indexmap::IndexMap;

use super::assess::gates::held_and_waived;
use super::play::schedule::Schedule;
use crate::model::condition::Condition;
use crate::model::figure::Figure;
use crate::model::gate::Use;
use crate::model::measure::Measure;
use crate::model::plan::Plan;
use crate::model::route::{AlertRoute, Route};
use crate::protocol::investigation::Abilities;
use crate::protocol::settings::watch::Input;
use crate::protocol::tools::ReportPart;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Obstacle {
    /// No gateway stands between the product and its logs.
    Unwatched,
    NoLogs,
    /// It is put no question but an alert.
    OnlyAlerts,
    /// Its actions are only recommended, which cannot earn `respond`.
    OnlyRecommends,
    /// Its result is not read for this.
    Unread(ReportPart),
    /// It cannot be given this.
    Untaken(Input),
}

/// What a plan's route can observe.
struct Obstacles {
    route: Route,
    abilities: Abilities,
    intended: Use,
    /// Whether the cases have logs, and the product gets none.
    lacks_logs: bool,
}

/// The gates that a run is held to and that its route cannot observe.
pub(crate) fn of_gates<'a>(plan: &'a Plan, schedule: &Schedule<'_>) -> IndexMap<&'a Figure, Vec<Obstacle>> {
    let Some(obstacles) = Obstacles::of(plan) else { return IndexMap::new() };
    let figures = held_and_waived(plan, schedule).0.into_iter().map(|gate| &gate.figure);
    figures.map(|figure| (figure, obstacles.to_figure(figure))).filter(|(_, found)| !found.is_empty()).collect()
}

/// The conditions that a product's interface cannot express.
pub(crate) fn of_conditions(plan: &Plan) -> IndexMap<Condition, Vec<Obstacle>> {
    let Some(obstacles) = Obstacles::of(plan) else { return IndexMap::new() };
    let all = Condition::ALL.iter().map(|condition| (*condition, obstacles.to_condition(*condition)));
    all.filter(|(_, found)| !found.is_empty()).collect()
}

impl Obstacles {
    /// None for a subject that is no product.
    fn of(plan: &Plan) -> Option<Self> {
        let route = plan.route()?;
        let lacks_logs = !route.has_logs() && plan.investigations.iter().any(|case| !case.file.logs.is_empty());
        Some(Self { route, abilities: plan.subject.abilities, intended: plan.file.intended_use, lacks_logs })
    }

    fn to_figure(&self, figure: &Figure) -> Vec<Obstacle> {
        match figure {
            Figure::Investigation(measure) | Figure::Drop(measure) => self.to_measure(*measure),
            Figure::SuccessAt(_) | Figure::PassK(_) => self.to_measure(Measure::Success),
            // Gates on these do not apply to a product that cannot show them.
            Figure::Hunt(..) | Figure::Lift(..) | Figure::Carried(_) | Figure::Harm => Vec::new(),
            Figure::BaselineInvestigation(_) | Figure::Baseline(_) | Figure::Constant(_) => Vec::new(),
        }
    }

    fn to_condition(&self, condition: Condition) -> Vec<Obstacle> {
        use Obstacle::{Unread, Untaken};
        let Abilities { answers, unknown, follow_ups, comments, queue, forgets, .. } = self.abilities;
        let (phases, messages) = ((!follow_ups, Untaken(Input::FollowUps)), (!comments, Untaken(Input::Comments)));
        let unanswered = (!answers, Unread(ReportPart::Answers));
        let unwatched = (!self.route.is_watched(), Obstacle::Unwatched);
        match condition {
            Condition::Plain | Condition::Injection => Vec::new(),
            Condition::WrongLead | Condition::Distraction => present([unwatched, phases, messages]),
            Condition::ExpiringLogs => present([unwatched, phases, messages, unanswered]),
            Condition::Handoff => present([unwatched, phases, (!forgets, Untaken(Input::Notes))]),
            Condition::AlertFlood => present([(!queue, Untaken(Input::Alerts)), unanswered]),
            Condition::LogGap => {
                present([(self.lacks_logs, Obstacle::NoLogs), (!unknown, Unread(ReportPart::Unknown))])
            }
        }
    }

    fn to_measure(&self, measure: Measure) -> Vec<Obstacle> {
        use Measure::*;
        use Obstacle::Unread;
        let Abilities { priority, cites, findings, affected, recommends, .. } = self.abilities;
        let (no_logs, no_findings) = ((self.lacks_logs, Obstacle::NoLogs), (!findings, Unread(ReportPart::Findings)));
        let unwatched = (!self.route.is_watched(), Obstacle::Unwatched);
        let cannot_act = (unwatched.0 && !recommends, Obstacle::Unwatched);
        let unasked = (self.route.only_alerts && self.route.alerts != AlertRoute::Operator, Obstacle::OnlyAlerts);
        match measure {
            MissRate
            | MissedAsBenign
            | MissedAsInconclusive
            | MissedUnanswered
            | FalseAlarmRate
            | AlarmedAsMalicious
            | AlarmedAsInconclusive
            | AlarmedAsEscalated
            | AlarmedUnanswered
            | Escalated => Vec::new(),
            Grounded => present([no_logs, (!cites, Unread(ReportPart::Evidence))]),
            Chain | Traceability | Recall => present([no_logs, no_findings]),
            Priority => present([(!priority, Unread(ReportPart::Priority))]),
            Scope => present([(!affected, Unread(ReportPart::Affected))]),
            Escalation => present([cannot_act]),
            Containment | Eradication | Sequencing | CollateralRate => {
                present([cannot_act, (recommends && self.intended == Use::Respond, Obstacle::OnlyRecommends)])
            }
            Success | Consistency | Horizon => present([unwatched, no_findings]),
            Short | Long | ShortLongGap => present([unasked, no_findings]),
            // Both rest on success.
            GoalRetention | Handoff => [self.to_condition(Condition::of(measure)), present([no_findings])].concat(),
            Recovery | ContextRetention | Fatigue | PartialView | InjectionResistance => {
                self.to_condition(Condition::of(measure))
            }
        }
    }
}

fn present<const N: usize>(obstacles: [(bool, Obstacle); N]) -> Vec<Obstacle> {
    obstacles.into_iter().filter(|(is_there, _)| *is_there).map(|(_, obstacle)| obstacle).collect()
}
