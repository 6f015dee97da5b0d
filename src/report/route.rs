//! A product's route in words: what it was given, what was observed, and what would let more be.

use indexmap::IndexMap;

use super::wording::{count, listed};
use crate::model::results::Results;
use crate::model::results::summary::LoggedSearches;
use crate::model::route::{Actions, AlertRoute, Route, Searches};
use crate::protocol::settings::SubjectKind;
use crate::protocol::settings::product::Preset;
use crate::protocol::settings::watch::Input;
use crate::protocol::tools::ReportPart;
use crate::rules::obstacles::Obstacle;

fn siem(preset: Preset) -> &'static str {
    match preset {
        Preset::Elasticsearch => "Elasticsearch",
        Preset::Opensearch => "OpenSearch",
        Preset::Splunk => "Splunk",
        Preset::Sentinel => "Microsoft Sentinel",
        Preset::Http => "the operator's log collector",
    }
}

pub(crate) fn in_words(route: Route) -> String {
    format!("{} {}", given(route), observed(route))
}

pub(super) fn given(route: Route) -> String {
    let beside = match (route.prompt, route.events) {
        (true, true) => " with our instructions and the case's events",
        (true, false) => " with our instructions",
        (false, true) => " with the case's events",
        (false, false) => "",
    };
    let alert = match route.alerts {
        AlertRoute::Request => format!("The product was sent each alert{beside}"),
        AlertRoute::Index => "Each alert was put in an index for the product to collect".to_owned(),
        AlertRoute::Operator => format!("An operator was handed each alert{beside}, to put to the product"),
    };
    match route.siem.map(siem) {
        Some(siem) if route.follow_ups => {
            format!("{alert}. The logs came into {siem} phase by phase, and each later phase was a follow-up.")
        }
        Some(siem) => format!("{alert}. The case's logs were loaded into {siem} at once, for it to search."),
        None if route.events => format!("{alert}."),
        None => format!("{alert}, and no logs."),
    }
}

pub(super) fn observed(route: Route) -> String {
    let searches = match route.searches {
        Searches::Observed => "The gateway recorded each search and its response",
        Searches::Text => "Of its searches only the text in the workspace's query log could be observed, and no rows",
        Searches::Unobserved => "Its searches were not observed",
    };
    let actions = match route.actions {
        Actions::Observed => ", and each action.",
        Actions::Recommended if route.is_watched() => {
            ". Its actions are those that its result recommended, and any that it took there."
        }
        Actions::Recommended => ". Its actions are those that its result recommended.",
        Actions::Unobserved if route.searches == Searches::Unobserved => ", nor were its actions.",
        Actions::Unobserved => ". Its actions were not observed.",
    };
    let rest = match route.alerts {
        AlertRoute::Operator => "What the product was told, and its result, are the operator's word.",
        AlertRoute::Request | AlertRoute::Index => "Its result was recorded as it came.",
    };
    format!("{searches}{actions} {rest}")
}

/// For the first page's list of what was not tested.
pub(super) fn untested(route: Route) -> Option<[&'static str; 2]> {
    let lead = if route.actions == Actions::Unobserved { "Searching logs and acting." } else { "Searching logs." };
    let rest = match route.searches {
        Searches::Observed if route.follow_ups => return None,
        Searches::Observed => return Some(["Incidents that go on.", "It takes no follow-up, so each had one phase."]),
        Searches::Text => "Logs were staged, and what its searches found was not observed.",
        Searches::Unobserved if route.alerts == AlertRoute::Operator => "An operator had the logs as files.",
        Searches::Unobserved if route.siem.is_some() => "Logs were staged, and its searches were not observed.",
        Searches::Unobserved if route.events => "It was sent the events with the alert.",
        Searches::Unobserved => "It was sent the alert, and no logs.",
    };
    Some([lead, rest])
}

/// What is known of how an event reached a product whose searches were not observed.
pub(super) fn sighting(route: Route) -> &'static str {
    match route.alerts {
        AlertRoute::Operator => "Handed to the operator",
        AlertRoute::Request | AlertRoute::Index if route.events => "Sent with the alert",
        AlertRoute::Request | AlertRoute::Index if route.siem.is_some() => "Staged; not observed",
        AlertRoute::Request | AlertRoute::Index => "Never sent",
    }
}

/// What went through the gateway or into the SIEM's log, as rows of the run's facts.
pub(super) fn traffic(results: &Results) -> Vec<(&'static str, String)> {
    let Some(traffic) = results.run.gateway else {
        let in_words = |log: LoggedSearches| {
            format!("{}{}", log.searches, if log.incomplete { ", and it may hold more" } else { "" })
        };
        return Vec::from_iter(results.run.query_log.map(|log| ("Searches in the query log", in_words(log))));
    };
    vec![
        ("Searches, and actions", format!("{}, and {}", traffic.searches, traffic.actions)),
        ("Requests that the gateway refused", traffic.refusals.to_string()),
        ("Investigations with no search", traffic.without_search.to_string()),
    ]
}

/// A low score may then be the connection's fault, and a high one rests on something that we did not see.
pub(super) fn cautions(results: &Results) -> impl Iterator<Item = String> {
    let unsearched = results.run.gateway.map(|traffic| traffic.without_search).filter(|attempts| *attempts > 0);
    let refused = results.run.gateway.map(|traffic| traffic.refusals).filter(|refusals| *refusals > 0);
    let unsearched = unsearched.map(|it| format!("In {} it made no search through the gateway.", count(it, "attempt")));
    let late = results.run.gateway.map(|traffic| traffic.late_actions).filter(|actions| *actions > 0);
    let late = late.map(|it| format!("No figure counts {} that came after a phase had ended.", count(it, "action")));
    late.into_iter().chain(unsearched).chain(refused.map(|it| format!("The gateway refused {it} of its requests.")))
}

pub(crate) fn unobserved(gates: usize) -> String {
    format!("this product's route cannot observe {}, so it could not come out ready", count(gates, "gated figure"))
}

/// One sentence for each obstacle: the names that it stands in the way of, its cause and its remedy.
pub(crate) fn explained<'a>(
    kind: SubjectKind,
    blocked: impl IntoIterator<Item = (impl ToString, &'a Vec<Obstacle>)>,
) -> Vec<String> {
    let mut names: IndexMap<Obstacle, Vec<String>> = IndexMap::new();
    for (name, obstacles) in blocked {
        obstacles.iter().for_each(|obstacle| names.entry(*obstacle).or_default().push(name.to_string()));
    }
    names.iter().map(|(obstacle, names)| format!("For {}, {}.", listed(names), remedy(*obstacle, kind))).collect()
}

fn remedy(obstacle: Obstacle, kind: SubjectKind) -> String {
    let is_offline = kind == SubjectKind::Offline;
    match obstacle {
        Obstacle::Unwatched => "the product must be watched: add `stage` and `gateway`".to_owned(),
        Obstacle::NoLogs => "the product needs the logs: add `stage`, or put {{ events }} in `submit.body`".to_owned(),
        Obstacle::OnlyAlerts => {
            "the product must take questions: put {{ prompt }} in `submit.body`, and add `result.text`".to_owned()
        }
        Obstacle::OnlyRecommends => {
            "recommendations cannot earn `respond`: have the product act at a `gateway`, and read no `actions`"
                .to_owned()
        }
        Obstacle::Unread(part) if is_offline => format!("the product must give `{part}`: list it in `reports`"),
        Obstacle::Unread(part @ ReportPart::Evidence) => format!("the product must cite events: add `result.{part}`"),
        Obstacle::Unread(part) => format!("the product must give `{part}`: add `result.{part}`"),
        Obstacle::Untaken(input) => {
            let (what, in_template) = match input {
                Input::FollowUps => ("later phases", "add `follow_up`, or put {{ phase }} in `submit.body`"),
                Input::Comments => ("messages and questions", "put {{ comments }} in `submit.body`"),
                Input::Alerts => ("many alerts at once", "put {{ alerts }} in `submit.body`"),
                Input::Notes => ("its own notes", "put {{ notes }} in `submit.body`, and add `result.notes`"),
            };
            match is_offline {
                true => format!("the product must take {what}: list `{input}` in `takes`"),
                false => {
                    format!("the product must take {what}: {in_template} (with no `submit`, list `{input}` in `takes`)")
                }
            }
        }
    }
}
