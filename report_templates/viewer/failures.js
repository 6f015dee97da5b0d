// Why investigations failed: by cause, and for one attempt on a timeline with the log lines that it saw and missed.

const SIGHTS = {
  shown: ["good", "✓", "seen"],
  given: ["good", "✓", "in the prompt"],
  missed: ["bad", "✕", "missed"],
  unobserved: ["open", "?", "not observed"],
  withheld: ["faint", "–", "never came"],
};
const FIRST_OF_A_LINE = 320;

const causeOf = ({ failure }) => failure && run.causes.find(each => each.cause === failure.cause);
const harm = ({ failure }) => run.faults.findIndex(each => each.fault === failure.fault);
const gravestFirst = list => list.filter(each => each.failure).toSorted((one, other) => harm(one) - harm(other));
const causeInWords = attempt => attempt.failure && [causeOf(attempt).in_words, attempt.failure.source && [" (", named(attempt.failure.source), ")"]];

let allLines;
/** The time and text of a case's lines, by `source:line`. They are unpacked when the first timeline is shown. */
async function linesOf(id) {
  allLines ??= unpacked(one("#lines-data")).json();
  return (await allLines).find(each => each.case === id)?.lines ?? {};
}

function causeTable() {
  const groups = [...Map.groupBy(gravestFirst(attempts), causeOf)];
  return groups.length > 0 && [
    make("h2", "Why it failed"),
    make("p.faint", "Each failed investigation has one cause, given by rule. The cause of the most harmful failure comes first."),
    table([
      ["Cause", ([cause]) => described(link("attempts", undefined, cause.in_words, { cause: cause.in_words }), cause.meaning)],
      ["Attempts", ([, failed]) => number(failed.length), "tight"],
      ["At worst", ([, [worst]]) => link("attempt", worst.attempt, run.faults[harm(worst)].in_words)],
    ], groups),
  ];
}

function sight(word, events) {
  const [look, sign, words] = SIGHTS[word];
  return make(`span.status.${look}`, `${sign} `, events && `${number(events)} `, words);
}

function itemTitle({ kind, name, technique_name, entity, is_alert }) {
  const what = { attack: () => `${name} ${technique_name ?? ""}`.trim(), harmless: () => "Harmless work", deciding: () => `Deciding fact: ${name.replaceAll("-", " ")}` };
  return [make("strong", named(what[kind]())), entity && [", on ", named(entity)], is_alert && " (raised the alert)"];
}

/** What the report and the actions made of an attack's step. */
function handling({ credit, containment, sight: had }) {
  const reported = credit !== null && had !== "withheld" && (credit === 1 ? "reported" : credit === 0 ? "not credited" : "nearly reported");
  return [reported, containment].filter(Boolean).map(words => make("span.faint", words));
}

function loggedEvent({ source, line, event_id, sight: had, entry, time, text }) {
  return make(`div.event.${had}`,
    make("div.links.faint", sight(had), make("span", named(source), `, line ${line}`), time && make("span", moment(time)), make("span", event_id),
      entry !== null && link("entry", entry, `shown in entry ${entry}`)),
    text ? make("div.mono", prose(text, 0, FIRST_OF_A_LINE)) : make("div.faint", "Its text is only in the case's logs."));
}

function timelineItem(item) {
  // The first of each sight, so that lines which were seen do not push a missed one out of view.
  const first = [...Map.groupBy(item.events, event => event.sight).values()].map(([event]) => event);
  const rest = item.events.filter(event => !first.includes(event));
  const unlisted = Object.values(item.sights).reduce((sum, each) => sum + each, 0) - item.events.length;
  return make(`li.${item.sight}.${item.kind}`,
    make("div.when.faint", item.time && moment(item.time)),
    make("div",
      make("div", itemTitle(item)),
      make("div.links", Object.entries(item.sights).map(([word, events]) => sight(word, events)), handling(item)),
      first.map(loggedEvent),
      rest.length > 0 && folded(count(rest.length, "more line"), () => make("div", rest.map(loggedEvent))),
      unlisted > 0 && make("p.faint", `${count(unlisted, "line is", "lines are")} not in this page.`)));
}

/** Earliest first, if each has its time. */
const inTime = list => (list.every(each => each.time) ? list.toSorted((one, other) => new Date(one.time) - new Date(other.time)) : list);

function failureBanner(attempt) {
  return make("div.banner.bad.failure",
    make("strong", run.faults[harm(attempt)].in_words), make("p", "Cause: ", causeInWords(attempt), "."), make("p.caution", causeOf(attempt).meaning));
}

async function timeline({ case: id, failure }) {
  if (failure.timeline.length === 0) return make("p.faint", "This case's key names no events, so it has no timeline.");
  const lines = await linesOf(id);
  const read = event => {
    const [time, text] = lines[`${event.source}:${event.line}`] ?? [];
    return { ...event, time, text };
  };
  const items = failure.timeline.map(item => {
    const events = inTime(item.events.map(read));
    return { ...item, events, time: item.time ?? events[0]?.time };
  });
  const origin = run.edition === "copy" ? "" : " The text of the lines is the signer's copy, which verify does not compare with the logs.";
  return [
    make("h2", "Timeline"),
    make("p.faint", `The case's steps and the facts that decide it. A line was seen if a search returned its id.${origin}`),
    make("ol.timeline", inTime(items).map(timelineItem)),
  ];
}
