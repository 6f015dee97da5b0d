//! From what a probe saw, to the link that is to blame. What fails only because an earlier link did is not blamed.

use super::link::{Link, LinkStatus, Pace, Probed, Tried};
use super::planted::Planted;
use super::trip::{AtGateway, Trip};
use crate::base::text::{clip, pattern};
use crate::model::plan::Plan;
use crate::model::route::{Actions, AlertRoute, Route};
use crate::protocol::reply::{Reply, Wire};
use crate::protocol::settings::Settings;
use crate::protocol::tools::{Move, Report, read_moves};
use crate::report::wording::count;
use crate::subject::Fault;

const LONGEST_QUOTE: usize = 300;
const BY_HAND: &str = "only a person can reach the product: try it with `huntproof gateway`";

struct Judge<'a> {
    subject: &'a Settings,
    route: Route,
    planted: &'a Planted,
    trip: &'a Trip,
}

pub(super) fn links(plan: &Plan, route: Route, planted: &Planted, trip: &Trip) -> Probed {
    let judge = Judge { subject: &plan.subject, route, planted, trip };
    let mut tried = judge.until_staged();
    let is_broken = |tried: &[Tried]| tried.iter().any(|it| it.status == LinkStatus::Broken);
    if !is_broken(&tried) && route.alerts != AlertRoute::Operator {
        let (mut of_gateway, mut of_calls) = (judge.at_gateway(), judge.calls());
        // A product that cannot search may fail in any way. One that was never asked had no cause to search.
        if of_calls[0].status == LinkStatus::Broken && trip.gateway.iter().all(|at| at.requests + at.wrong_logins == 0)
        {
            of_gateway.clear();
        } else if is_broken(&of_gateway) {
            let later = of_calls.iter_mut().filter(|it| it.status == LinkStatus::Broken);
            later.for_each(|it| (it.status, it.remedy) = (LinkStatus::Doubtful, None));
        }
        let has_result = of_calls.iter().all(|it| it.status == LinkStatus::Works);
        tried.extend(of_gateway.into_iter().chain(of_calls));
        tried.extend(judge.reply().filter(|_| has_result).into_iter().flat_map(|reply| judge.reading(reply)));
    }
    let why_not = if route.alerts == AlertRoute::Operator && !is_broken(&tried) { BY_HAND } else { "" };
    let summary = judge.summary(is_broken(&tried));
    let take = |link: &Link| match tried.iter().position(|it| it.link == *link) {
        Some(position) => tried.swap_remove(position),
        None => link.not_tried(why_not),
    };
    let pace = judge.reply().and_then(|reply| Pace::of(reply, &plan.subject));
    Probed { links: Link::ALL.iter().filter(|link| judge.has(**link)).map(take).collect(), summary, pace }
}

impl Judge<'_> {
    fn has(&self, link: Link) -> bool {
        let (route, http) = (self.route, self.subject.http());
        match link {
            Link::Siem | Link::Staging => route.siem.is_some(),
            Link::Listener | Link::Login | Link::Search => route.is_watched(),
            Link::Actions => route.actions == Actions::Observed,
            Link::Submit | Link::Pointer => http.is_some(),
            Link::Poll => http.is_some_and(|http| http.poll.is_some()),
            Link::Callback => http.is_some_and(|http| http.callback.is_some() && http.poll.is_none()),
            Link::VerdictMap => http.is_some_and(|http| http.result.verdict.is_some()),
            Link::Citing => http.is_some() && self.subject.abilities.cites && route.has_logs(),
        }
    }

    fn fault(&self) -> Option<&Fault> {
        self.trip.ending.as_ref()?.as_ref().err()
    }

    fn reply(&self) -> Option<&Reply> {
        self.trip.ending.as_ref()?.as_ref().ok()
    }

    fn until_staged(&self) -> Vec<Tried> {
        let at = self.trip.gateway.as_ref();
        if let Some(cause) = at.and_then(|at| at.deaf.as_ref()) {
            return vec![Link::Listener.broken(cause, "end what is using that address, or change `gateway.listen`")];
        }
        let mut tried = Vec::from_iter(at.map(|at| Link::Listener.works(&at.url)));
        let of_siem = |fault: &Fault| {
            Link::Siem.broken(&fault.cause, "check that the SIEM is up, and its `url` and login in `stage`")
        };
        let answers = Link::Siem.works("it answers, and takes our login");
        match (self.fault().filter(|_| !self.trip.is_staged), at.and_then(|at| at.failure.as_ref())) {
            _ if self.route.siem.is_none() => {}
            (Some(fault), _) if never_got_in(fault) => tried.push(of_siem(fault)),
            (Some(fault), _) => {
                let remedy =
                    "let the login of `stage` make, write and delete its indexes, and check the SIEM's free space";
                tried.extend([answers, Link::Staging.broken(&fault.cause, remedy)]);
            }
            (None, Some(fault)) => tried.push(of_siem(fault)),
            (None, None) if at.is_some_and(|at| !at.is_found && !at.can_be_found) => {
                let remedy = "raise `stage.settle_seconds`, and let the login of `stage` read what it wrote";
                tried
                    .extend([answers, Link::Staging.broken("the SIEM took the event, and no search finds it", remedy)]);
            }
            (None, None) => {
                tried.extend([answers, Link::Staging.works(format!("{} is planted", self.planted.event_id))])
            }
        }
        tried
    }

    fn at_gateway(&self) -> Vec<Tried> {
        let Some(at) = &self.trip.gateway else { return Vec::new() };
        let AtGateway { url, login, .. } = at;
        match (at.requests, at.wrong_logins) {
            (0, 0) => vec![Link::Login.broken(
                format!("no request came to {url} as `{login}`"),
                "point the product's SIEM connection there. If it runs elsewhere, change `gateway.listen`. \
                With several logins, it must use the one that {{ login }} names",
            )],
            (0, wrong) => vec![Link::Login.broken(
                format!("{} had a wrong or missing login, and none came as `{login}`", count(wrong, "request")),
                "give the product a login from the variable that `gateway.logins_env` names, and not the SIEM's own",
            )],
            (requests, _) => {
                let login = Link::Login.works(format!("{} as `{login}`", count(requests, "request")));
                vec![login, self.search(at), actions(at)]
            }
        }
    }

    fn search(&self, at: &AtGateway) -> Tried {
        let searches = format!("{} search{}", at.searches, if at.searches == 1 { "" } else { "es" });
        let refusal = at.refusal.as_ref().map(|(request, cause)| {
            let line = request.lines().next().unwrap_or_default();
            format!(", and `{}` was turned down: {}", clip(line, LONGEST_QUOTE), clip(cause, LONGEST_QUOTE))
        });
        match (at.is_found, refusal) {
            (true, None) => Link::Search.works(format!("it found the planted event, in {searches}")),
            (true, Some(refusal)) => Link::Search.doubtful(format!("it found the planted event{refusal}")),
            (false, refusal) => Link::Search.broken(
                format!("it made {searches} and did not find the planted event{}", refusal.unwrap_or_default()),
                format!(
                    "check its index pattern, time range and field names: the event is a minute old, on the host {}",
                    self.planted.host
                ),
            ),
        }
    }

    /// `submit`, and then whichever link brings a later result.
    fn calls(&self) -> Vec<Tried> {
        let later = [Link::Poll, Link::Callback].into_iter().find(|link| self.has(*link));
        let submitted = Link::Submit.works(match self.route.alerts {
            AlertRoute::Index => "the alert is in the index `alerts`",
            AlertRoute::Request | AlertRoute::Operator => "the product took the alert",
        });
        let link = later.filter(|_| self.trip.is_submitted).unwrap_or(Link::Submit);
        let remedy = match link {
            Link::Poll => "check `poll.url`, and that `poll.state` and `poll.done` name the state of finished work",
            Link::Callback => "have the product POST its result to /huntproof/results, with the alert's `attempt`",
            _ => "check that the product is up, and its login, `submit.url`, `submit.body` and `submit.id`",
        };
        // There is nothing to inspect in work that the product itself says has failed.
        let has_failed = |reply: &Reply| {
            let inspection = self.subject.inspect(reply, true);
            inspection.proven.is_empty() && inspection.problems.is_empty()
        };
        let last = match &self.trip.ending {
            None => link.doubtful("it was not waited for"),
            Some(Err(fault)) => link.broken(&fault.cause, remedy),
            Some(Ok(reply)) if reply.wire == Wire::Overrun => link.broken(&reply.raw, remedy),
            Some(Ok(reply)) => match self.subject.decode(reply).failure.filter(|_| has_failed(reply)) {
                Some(failure) => link.broken(failure.cause, "see the product's own log for the cause"),
                None if link == Link::Submit => return vec![submitted],
                None => link.works("the result came"),
            },
        };
        if link == Link::Submit { vec![last] } else { vec![submitted, last] }
    }

    fn report(&self) -> Option<Report> {
        let last = read_moves(&self.subject.decode(self.reply()?)).ok()?.pop()?;
        if let Move::Report(report) = last { Some(report) } else { None }
    }

    fn reading(&self, reply: &Reply) -> Vec<Tried> {
        let inspection = self.subject.inspect(reply, true);
        let of = |link: Link, remedy: &str| {
            let problems = inspection.problems.iter().filter(|it| link_of(it.part, &it.cause) == link);
            let causes: Vec<&str> = problems.map(|it| it.cause.as_str()).collect();
            (!causes.is_empty()).then(|| link.broken(causes.join("; "), remedy))
        };
        let (report, result) = (self.report(), clip(&reply.raw, LONGEST_QUOTE));
        let pointer = of(Link::Pointer, &format!("mend the plan to fit the result, which begins {result}"));
        let pointer = pointer.unwrap_or_else(|| match report.is_some() || self.has(Link::VerdictMap) {
            true => Link::Pointer.works(format!("it reads {}", inspection.proven.join(", "))),
            false => Link::Pointer.doubtful("its text holds no report, which would count as malformed"),
        });
        let verdict = of(Link::VerdictMap, "add the product's word to `verdict_map`, and all the others that it has");
        let verdict =
            verdict.or_else(|| Some(Link::VerdictMap.works(format!("its verdict means {}", report.as_ref()?.verdict))));
        let is_found = self.trip.gateway.as_ref().is_none_or(|at| at.is_found);
        let citing = report.filter(|_| is_found && pointer.status != LinkStatus::Broken).map(|it| self.citing(&it));
        [Some(pointer), verdict, citing].into_iter().flatten().collect()
    }

    fn citing(&self, report: &Report) -> Tried {
        let in_findings = report.findings.iter().flatten().flat_map(|finding| &finding.evidence);
        let cited: Vec<&String> = report.evidence.iter().flatten().chain(in_findings).collect();
        match cited.first() {
            _ if cited.contains(&&self.planted.event_id) => Link::Citing.works("it cites the planted event"),
            None => Link::Citing.doubtful("it cites no event, and a verdict that cites none is not grounded"),
            Some(other) => Link::Citing.broken(
                format!("it cites `{}`, and the only event is {}", clip(other, LONGEST_QUOTE), self.planted.event_id),
                "have the product cite the field `event_id`, and point `result.evidence` at those ids",
            ),
        }
    }

    fn summary(&self, is_broken: bool) -> String {
        let took = self.reply().and_then(|reply| reply.millis).map(|it| format!(" in {it} ms")).unwrap_or_default();
        match self.report() {
            _ if is_broken => "failed".to_owned(),
            Some(report) => format!("answered{took}, with the verdict {}", report.verdict),
            None if self.reply().is_some() => format!("replied{took}, with no report"),
            None => "none, since only a person can reach this subject".to_owned(),
        }
    }
}

fn link_of(part: &str, cause: &str) -> Link {
    if part == "verdict" && cause.contains("`verdict_map`") { Link::VerdictMap } else { Link::Pointer }
}

/// Whether the SIEM is down or turns our login away, and so did not refuse the logs themselves.
fn never_got_in(fault: &Fault) -> bool {
    !pattern!(r"HTTP (?:2[0-9]{2}|40[03-9]|4[1-9][0-9])|events were refused|the collector's").is_match(&fault.cause)
}

fn actions(at: &AtGateway) -> Tried {
    let misuse = at.actions.iter().find_map(|it| if let Move::Misuse(cause) = it { Some(cause) } else { None });
    match (at.actions.len(), misuse) {
        (0, _) => Link::Actions.not_tried("it took none, and the alert calls for none"),
        (_, Some(cause)) => Link::Actions.broken(cause, "send what /huntproof/openapi.json describes"),
        (actions, None) => Link::Actions.works(format!("it took {}", count(actions, "action"))),
    }
}
