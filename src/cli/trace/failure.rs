//! A case and its failed attempts, as `trace` prints them.

use crate::base::json::compact_json;
use crate::base::text::clip;
use crate::job::verify::trace::case::{TracedCase, TracedFailure};
use crate::protocol::attack::Attack;
use crate::report::causes;
use crate::rules::diagnosis::timeline::{Event, Item};

/// `--json` has every event, whole.
const MOST_EVENTS: usize = 4;
const LONGEST_EVENT: usize = 300;

pub(super) fn case_lines(case: &TracedCase<'_>) -> Vec<String> {
    let storyline = case.storyline.map(|name| format!(", of the storyline {name}")).unwrap_or_default();
    let mut lines = vec![
        format!("case {}: {}{storyline}", case.id, case.truth),
        format!("  alert    {}", compact_json(case.alert)),
    ];
    lines.extend(case.explanation.map(|explanation| format!("  truth    {explanation}")));
    lines
}

pub(super) fn cause_lines(TracedFailure { diagnosis, .. }: &TracedFailure<'_>) -> [String; 2] {
    [format!("  failed   {}", causes::headline(diagnosis.fault)), format!("  cause    {}", causes::in_words(diagnosis))]
}

pub(super) fn timeline_lines(timeline: &[Item<'_>], explanation: &str, attack: &Attack) -> Vec<String> {
    let mut lines = Vec::new();
    for item in timeline {
        let time = item.time.map(|time| time.format("%Y-%m-%d %H:%M:%SZ  ").to_string()).unwrap_or_default();
        let standing = [vec![causes::sight(item.sight)], causes::handling(item)].concat().join(", ");
        let alert = if item.is_alert { "The alert. " } else { "" };
        lines.push(format!("  {time}{alert}{}: {standing}", causes::title(item, attack)));
        let mut events: Vec<&Event<'_>> = item.events.iter().collect();
        if events.len() > MOST_EVENTS {
            events.sort_by_key(|event| event.sight);
        }
        lines.extend(events.into_iter().take(MOST_EVENTS).map(|event| event_line(event, explanation)));
        let more = item.events.len().saturating_sub(MOST_EVENTS);
        lines.extend((more > 0).then(|| format!("      and {more} more, which --json lists")));
    }
    lines
}

fn event_line(event: &Event<'_>, explanation: &str) -> String {
    let sight = event.entry.map_or_else(|| causes::sight(event.sight).to_owned(), |entry| format!("seen in {entry}"));
    let text = causes::telling_first(event.text.as_deref().unwrap_or_default(), explanation);
    let cut = if text.len() > LONGEST_EVENT { "…" } else { "" };
    format!("      {sight:<14} {}:{}  {}{cut}", event.source, event.line, clip(&text, LONGEST_EVENT))
}
