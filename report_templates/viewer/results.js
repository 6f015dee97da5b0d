// The way down: verdict, gate, figure, case and attempt; and controls and techniques beside it.
// A view gives its trail, title and body, or nothing if the run has no such thing.

const figureNamed = name => figures.find(figure => figure.name === name);
const caseWords = each => [each.id, each.storyline, each.text, each.alert && JSON.stringify(each.alert)].join(" ");
const section = (view, label) => link(view, undefined, label);
const moment = time => `${time.slice(0, 19).replace("T", " ")} UTC`;
/** Rounding never shows a 0 or a 1 that was not earned. */
const score = value => String([0, 1].includes(Number(value.toFixed(3))) ? value : Number(value.toFixed(3)));
const described = (top, under) => [top, make("div.faint", under)];
const figureValue = figure => figure.text ?? (figure.amount.value === null ? "unknown" : score(figure.amount.value));

/** The value in its 95% interval, and a gate's limit as an upright line. */
function interval(figure, mark) {
  if (!figure?.span) return undefined;
  const [least, most] = figure.span;
  const share = value => (100 * (value - least)) / (most - least);
  const at = (look, from, to) => {
    const element = make(`span.${look}`);
    Object.assign(element.style, { left: `${share(from)}%`, width: to === undefined ? "" : `${share(to) - share(from)}%` });
    return element;
  };
  const parts = [at("range", figure.low, figure.high), mark !== undefined && at("limit", mark), at("value", figure.value)];
  return make("div.interval", parts, having({ role: "img", ariaLabel: `${figure.text}, from ${figure.range}` }));
}

function measured(figure) {
  if (!figure) return make("span.faint", "not assessed");
  return described([make("strong", figureValue(figure)), figure.range && ` (${figure.range})`], [count(figure.cases, "case"), figure.unanswered && `; ${figure.unanswered}`]);
}

/** A gate that one group's cases fail is shown with their figure, and not with that of all cases. */
const judgedOn = gate => gate.apart?.figure ?? figureNamed(gate.figure);
const needs = gate => (gate.constant ? described(gate.limit, `above a constant answer's ${gate.constant.text}`) : gate.limit);
const gateInterval = gate => interval(judgedOn(gate), gate.constant?.value ?? gate.mark);

function gateTable(heading, gates, lead) {
  return table([
    ["Status", gate => status(gate.status), "tight"],
    [heading, gate => described(lead(gate), [gate.figure, gate.apart && `, on ${gate.apart.in_words} alone`])],
    ["Measured (95% interval)", gate => measured(judgedOn(gate)), "tight"],
    ["Needs", needs, "tight"],
    ["", gateInterval, "tight"],
  ], gates);
}

const gateLink = (gate, label = gate.meaning) => link("gate", run.gates.indexOf(gate) + 1, label);

const shortName = name => name.replace("investigation.", "").replaceAll("_", " ");

function groupTable(groups) {
  const names = new Set(groups.flatMap(group => group.figures.map(figure => figure.name)));
  const column = name => [shortName(name), group => measured(group.figures.find(figure => figure.name === name)), "figure"];
  return table([["Group", each => described(each.group, each.by), "figure"], ...[...names].map(column)], groups);
}

async function storylinesView() {
  if (!run.storylines) return undefined;
  const names = figures.map(figure => figure.name).filter(name => run.storylines.some(each => each.figures[name]));
  const wrong = each => ["miss_rate", "false_alarm_rate"].reduce((sum, rate) => sum + (each.figures[`investigation.${rate}`]?.value ?? 0), 0);
  const mean = found => found && described(score(found.value), count(found.cases, "case"));
  const columns = [
    ["Storyline", each => described(link("cases", undefined, named(each.id), { storyline: each.id }), [each.family, each.private && " private"])],
    ...names.map(name => [shortName(name), each => mean(each.figures[name]), "tight"]),
    ["Begin with", each => each.attempt && link("attempt", each.attempt)],
  ];
  const rows = run.storylines.toSorted((one, other) => wrong(other) - wrong(one));
  const facets = { Family: each => each.family, Library: each => (each.private ? "private" : "public") };
  return { trail: [section("", "Verdict")], title: "Storylines, most often wrong first", body: await filtered(rows, columns, each => each.id, facets) };
}

const WORST_FIRST = ["not-met", "not-assessed", "inconclusive", "met"];
const REASONS = 3;
const gatesWorstFirst = () => WORST_FIRST.flatMap(each => run.gates.filter(gate => gate.status === each));

/** How the gates stand, and those that decide the verdict. */
function reasons() {
  const gates = gatesWorstFirst();
  const that = each => gates.filter(gate => gate.status === each);
  const tally = WORST_FIRST.filter(each => that(each).length > 0)
    .map(each => `${that(each).length} ${that(each).length === 1 ? "is" : "are"} ${each.replace("-", " ")}`);
  const rule = { "not-ready": " One that is not met makes it not ready.", inconclusive: " It has neither passed nor failed." }[run.verdict] ?? "";
  const deciding = [that("not-met"), gates.filter(gate => gate.status !== "met"), gates].find(some => some.length > 0) ?? [];
  const found = gate => (gate.status === "not-assessed" ? "the run has no figure for it" : gate.in_words);
  const reason = gate => make("li", make(`strong.${tone(gate.status)}`, `${inWords(gate.status)}. `), gateLink(gate), `: ${found(gate)}.`);
  return make("div.reasons",
    make("p", gates.length > 0 ? `Of its ${count(gates.length, "gate")}, ${new Intl.ListFormat("en-GB").format(tally)}.${rule}` : "The plan has no gate."),
    make("ul", deciding.slice(0, REASONS).map(reason), deciding.length > REASONS && make("li", `The table below has ${deciding.length - REASONS} more.`)));
}

function verdictView() {
  const { subject, signer } = run;
  const outcomes = Object.entries(run.outcomes).map(([outcome, attempts]) =>
    link("attempts", undefined, `${number(attempts)} ${outcome}`, { outcome, by: "subject" }));
  const body = [
    make(`div.banner.${tone(run.verdict)}`, status(run.verdict), make("p", named(subject.name), ` is ${run.verdict_in_words}.`),
      run.verdict !== "would-not-stand" && reasons(), run.cautions.map(caution => make("p.caution", prose(caution)))),
    make("h2", "Gates"),
    make("p.faint", "A gate is met only if its figure's whole interval passes the limit, which is the upright line."),
    gateTable("Gate", gatesWorstFirst(), gateLink),
    causeTable(),
    run.groups && [
      make("h2", "By level and family"),
      make("p.faint", "Gates judge routine and hard cases. Expert ones count in their own row alone."),
      groupTable(run.groups),
    ],
    run.storylines && make("p", section("storylines", `The figures of ${count(run.storylines.length, "storyline")}`)),
    make("h2", "The run"),
    facts(
      ["Subject", [subject.name, subject.version, subject.model, `(${subject.kind})`].filter(Boolean).map(part => [named(part), " "])],
      ["Route", run.route_in_words && prose(run.route_in_words)],
      ["Organisation", run.organization && prose(run.organization)],
      ["Time", `${moment(run.started)} to ${moment(run.ended)}`],
      ["Attempts", make("span.links", outcomes)],
      ["Ledger", section("entries", count(ledger.entries, "entry", "entries"))],
      ["Ledger head", link("entry", ledger.entries - 1, make("span.mono", ledger.head))],
      ["Plan digest", link("entry", 0, make("span.mono", run.plan_digest))],
      ["Signer, as claimed", described(named(signer.name), make("span.mono", signer.fingerprint))],
    ),
  ];
  return { title: run.title ?? "The evidence for the verdict", body };
}

const worstFirst = figure => figure.rows.toSorted((one, other) => (figure.lower_is_better ? other[1] - one[1] : one[1] - other[1]));

function caseColumns(figure) {
  const attemptLink = place => {
    const { attempt, outcome, case: id } = attempts[place];
    return link("attempt", attempt, [named(attempt.slice(id.length + 1)), outcome !== "answered" && ` (${outcome})`], { figure: figure.name });
  };
  const attemptLinks = ([id, , places]) =>
    places.length > 4 ? link("case", id, count(places.length, "attempt"), { figure: figure.name }) : make("span.links", places.map(attemptLink));
  return [
    ["Case", ([id]) => link("case", id, undefined, { figure: figure.name }), "attempt"],
    ["Value", ([, part]) => score(part), "tight"],
    ["Attempts", attemptLinks],
  ];
}

function gateView(name) {
  const gate = run.gates[Number(name) - 1];
  if (!gate) return undefined;
  const figure = figureNamed(gate.figure);
  const body = [
    make(`div.banner.${tone(gate.status)}`, status(gate.status), make("p", `${gate.in_words}.`)),
    facts(["Figure", figure ? link("figure", gate.figure) : gate.figure], ["Needs", needs(gate)], ["Interval and limit", gateInterval(gate)]),
    figure && [make("h2", "The worst cases"), table(caseColumns(figure), worstFirst(figure).filter(([id]) => gate.apart?.cases.includes(id) ?? true).slice(0, 5)), make("p", link("figure", gate.figure, `The figure, with ${count(figure.cases, "case")}`))],
  ];
  return { trail: [section("", "Verdict")], title: `Gate: ${gate.meaning}`, body };
}

/** The way from the verdict to a figure. */
function trailTo(figure) {
  const gate = run.gates.find(each => each.figure === figure.name);
  return gate ? [section("", "Verdict"), gateLink(gate, "Gate")] : [section("figures", "Figures")];
}

async function figureView(name) {
  const figure = figureNamed(name);
  if (!figure) return undefined;
  const gates = run.gates.filter(gate => gate.figure === name);
  const controls = run.controls.filter(control => control.related.includes(name) || control.checks.some(check => check.figure === name));
  const about = facts(
    ["Means", figure.meaning],
    ["Measured", measured(figure)],
    ["95th percentile", figure.amount?.p95],
    ["Interval", interval(figure, gates[0]?.mark)],
    ["Better", figure.span && (figure.lower_is_better ? "lower" : "higher")],
    ...gates.map(gate => ["Gate", [gateLink(gate, gate.limit), " ", status(gate.status), gate.apart && ` on ${gate.apart.in_words} alone`]]),
    ["Bears on", controls.length > 0 && make("span.links", controls.map(control => link("control", control.id, named(control.label))))],
  );
  const outcome = ([, , places]) => places.map(place => attempts[place].outcome).find(each => each !== "answered") ?? "answered";
  const behind = figure.amount
    ? [make("h2", "Attempts"), await attemptList(figure.attempts.map(place => attempts[place]), figure)]
    : [make("h2", "Cases, worst first"), await filtered(worstFirst(figure), caseColumns(figure), ([id]) => id, { Outcome: outcome })];
  return { trail: trailTo(figure), title: name, body: [about, behind] };
}

async function figuresView() {
  const gated = new Map(run.gates.map(gate => [gate.figure, gate]));
  const columns = [
    ["Figure", figure => described(link("figure", figure.name), figure.meaning)],
    ["Measured (95% interval)", measured, "tight"],
    ["", figure => interval(figure, gated.get(figure.name)?.mark), "tight"],
    ["Gate", figure => gated.has(figure.name) && status(gated.get(figure.name).status), "tight"],
  ];
  const facets = { Family: figure => figure.name.split(".")[0], Gate: figure => gated.get(figure.name)?.status ?? "none" };
  const body = [make("p.faint", "A figure that was not assessed is not listed."), await filtered(figures, columns, figure => `${figure.name} ${figure.meaning}`, facets)];
  return { title: "Figures", body };
}

function attemptList(rows, figure) {
  // An investigation has a score on many figures: this is the one that the reader came by, or else its success.
  const scored = ({ score: all }) => {
    if (typeof all === "number") return score(all);
    const measure = [figure?.name.replace(/^(baseline\.)?investigation\./, ""), "success", ...Object.keys(all)].find(each => Object.hasOwn(all, each));
    return measure && [make("span.faint", `${measure} `), score(all[measure])];
  };
  const columns = [
    ["Attempt", each => link("attempt", each.attempt, undefined, { figure: figure?.name })],
    ["Outcome", each => status(each.outcome), "tight"],
    ["Score", scored, "tight"],
    ...(rows.some(each => each.failure) ? [["Cause of failure", causeInWords]] : []),
    ["Entries", each => number(each.entries.length), "tight"],
  ];
  const facets = { Outcome: each => each.outcome, Cause: each => causeOf(each)?.in_words, By: each => (each.is_baseline ? "baseline" : "subject"), Under: each => each.attempt.slice(each.case.length + 1).split("/")[0] };
  return filtered(rows, columns, each => each.attempt, facets);
}

async function casesView() {
  const columns = [
    ["Case", each => link("case", each.id), "attempt"],
    ["Kind", each => each.kind, "tight"],
    ["Truth", each => each.key?.verdict, "tight"],
    ["About", each => described(named(each.text ?? String(each.alert.title ?? JSON.stringify(each.alert))), each.storyline && named(each.storyline))],
  ];
  return { title: "Cases", body: await filtered(cases, columns, caseWords, { Kind: each => each.kind, Truth: each => each.key?.verdict, Storyline: each => each.storyline }) };
}

const pair = (...sides) => make("div.pair", sides.map(([heading, shown]) => make("div", make("h2", heading), make("div.mono", shown))));

async function caseView(id, query) {
  const [found, figure] = [cases.find(each => each.id === id), figureNamed(query.figure)];
  if (!found) return undefined;
  const row = figure?.rows.find(([each]) => each === id);
  const own = row ? row[2].map(place => attempts[place]) : attempts.filter(each => each.case === id);
  const [worst] = gravestFirst(own);
  const body = [
    worst && [failureBanner(worst), make("p.faint", "This and the timeline are of its most harmful failure, ", link("attempt", worst.attempt), ".")],
    facts(
      ["Kind", found.kind],
      ["Storyline", found.storyline && prose(found.storyline)],
      ["Source", found.source?.name && prose(found.source.name)],
      ["Labelled by", found.source?.labelled_by],
      ["Its text begins", found.text && prose(found.text)],
      ["Value", row && [`${score(row[1])} in `, link("figure", figure.name)]],
    ),
    worst && (await timeline(worst)),
    found.alert && pair(["Alert", tree(found.alert)], ["Key", tree(found.key)]),
    make("h2", row ? "Attempts behind the figure" : "Attempts"),
    row && make("p", link("case", id, "All attempts at this case")),
    await attemptList(own, figure),
  ];
  return { trail: row ? [...trailTo(figure), link("figure", figure.name)] : [section("cases", "Cases")], title: `Case ${id}`, body };
}

async function attemptView(id, query) {
  const [attempt, figure] = [attempts.find(each => each.attempt === id), figureNamed(query.figure)];
  if (!attempt) return undefined;
  const scoreOn = ([measure, value]) => {
    const name = `${attempt.is_baseline ? "baseline." : ""}investigation.${measure}`;
    return make("span", figureNamed(name) ? link("figure", name, measure) : measure, ` ${score(value)}`);
  };
  const body = [
    attempt.failure && failureBanner(attempt),
    facts(
      ["Outcome", status(attempt.outcome)],
      ["Score", typeof attempt.score === "number" ? score(attempt.score) : make("span.links", Object.entries(attempt.score).map(scoreOn))],
      ["By", attempt.is_baseline && "The built-in analyst, for comparison. It says nothing of the subject."],
      ["Route", !attempt.is_baseline && typeof attempt.score !== "number" && run.route_in_words && prose(run.route_in_words)],
    ),
    attempt.failure && (await timeline(attempt)),
    pair(["Answer", tree(attempt.answer)], ["Key", keyPanel(attempt)]),
    make("h2", "Transcript"),
    await transcript(attempt),
  ];
  const above = figure ? [...trailTo(figure), link("figure", figure.name)] : [section("cases", "Cases")];
  return { trail: [...above, link("case", attempt.case, undefined, { figure: figure?.name })], title: `Attempt ${id}`, body };
}

async function controlsView() {
  const columns = [["Control", each => link("control", each.id, named(each.label))], ["Status", each => status(each.status), "tight"], ["Asks", each => prose(each.summary)]];
  const list = await filtered(run.controls, columns, each => `${each.id} ${each.label} ${each.summary}`, { Status: each => each.status });
  return { title: "Controls", body: [make("p.faint", "A test can support a control, and never satisfies one."), list] };
}

function controlView(id) {
  const control = run.controls.find(each => each.id === id);
  if (!control) return undefined;
  const lines = texts => texts.length > 0 && texts.map(text => make("div", prose(text)));
  const body = [
    facts(
      ["Status", status(control.status)],
      ["Asks", prose(control.summary)],
      ["The catalogue says", control.official && prose(control.official)],
      ["Why it bears", prose(control.rationale)],
      ["Parameters", lines(control.parameters)],
      ["Attestations", lines(control.attestations)],
      ["Related figures", control.related.length > 0 && make("span.links", control.related.map(name => link("figure", name)))],
      ["Entries", [entryLink(control.entries[0]), " binds the mapping and the attestations. It and ", entryLink(control.entries[1]), " date the run."]],
    ),
    control.checks.length > 0 && [make("h2", "Checks"), gateTable("Check", control.checks, check => (figureNamed(check.figure) ? link("figure", check.figure, check.meaning) : check.meaning))],
  ];
  return { trail: [section("controls", "Controls")], title: `Control ${control.label}`, body };
}

async function techniquesView() {
  const tally = (heading, field) => [heading, each => number(each[field]), "tight"];
  const columns = [["Technique", each => link("technique", each.id), "tight"], ["Name", each => each.name], tally("Cases", "cases"), tally("Found", "found"), tally("Near", "near")];
  const found = each => (each.found === each.cases ? "always" : each.found ? "sometimes" : "never");
  return { title: "ATT&CK techniques", body: await filtered(run.techniques, columns, each => `${each.id} ${each.name}`, { Found: found }) };
}

async function techniqueView(id) {
  const technique = run.techniques.find(each => each.id === id);
  if (!technique) return undefined;
  const body = [
    facts(["Cases whose key holds it", technique.cases], ["Found in every trial", technique.found], ["Only its parent or a child", technique.near]),
    make("h2", "Attempts"),
    await attemptList(technique.attempts.map(place => attempts[place])),
  ];
  return { trail: [section("techniques", "Techniques")], title: `${id} ${technique.name ?? ""}`, body };
}

