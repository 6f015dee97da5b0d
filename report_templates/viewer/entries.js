// Ledger entries: one by one, as an attempt's transcript, and as a list to search.

const KINDS = ["open", "text", "request", "reply", "module", "search", "tests", "query", "act", "report", "misuse", "end", "baseline",
  "baseline_run", "ticket", "export", "import", "query_log", "retry", "wait", "probe", "charge", "gap", "void", "pause", "resume", "close"];
const BY_KIND = { name: "kind", label: "Kind", choices: KINDS };
const EXCERPT = 170;

const entryLink = seq => link("entry", seq);
const withoutLedger = () => make("p.open", "Choose ledger.jsonl at the top of this page to read the entries.");

async function entryAt(seq) {
  const line = await ledger.line(seq);
  return { ...parsed(line), seq, line };
}

/** Says what the check of the chain has shown of an entry so far. */
function markProof(badge) {
  const isChained = Number(badge.dataset.seq) >= ledger.chainedFrom;
  const [look, words] = isChained ? ["good", "✓ Chained to the head"] : ledger.fault ? ["bad", "✕ Not chained to the head"] : ["open", "Checking…"];
  return Object.assign(badge, { className: `proof status ${look}`, textContent: words });
}

function proof(seq) {
  const badge = make("span");
  badge.dataset.seq = seq;
  return markProof(badge);
}

function rowsOf({ columns, rows }) {
  const row = cells => make("tr", cells.map((cell, place) => make("td", headed(columns[place]), typeof cell === "string" ? prose(cell, 0, 400) : tree(cell))));
  return make("div.scroll", make("table.rows", make("tr", columns.map(name => make("th", named(name)))), some(rows, row, more => make("tr", make("td", more)))));
}

/** A piece of a prompt that an earlier entry holds. A query's rows are on show just before, so they stay folded. */
async function keptPiece(seq) {
  const { kind, body } = await entryAt(seq);
  const from = make("span.faint", kind === "query" ? "The result of entry " : "From entry ", entryLink(seq));
  return make("div.kept", kind === "query" ? folded(from, () => prose(JSON.stringify(body.result))) : [from, make("div", prose(body.text, 0, 500))]);
}

const NOT_SENT = "This prompt was not sent as it stands. The product got only what the plan's submit.body names, and this package does not hold that request.";
const HANDED_OUT = "This is the question that an operator was handed, before any change of its dates and names. What reached the product was not observed.";

/** JSON as a tree, if that hides nothing, and any other text as it is. */
function parsedOrPlain(text) {
  const value = faithfully(text);
  return value ? tree(value) : prose(text);
}

/** The very body that a product was sent. */
async function sentRequest({ to, days }, pieces) {
  const text = async piece => (typeof piece === "string" ? piece : (await entryAt(piece.entry)).body.text);
  const body = (await Promise.all(pieces.map(text))).join("");
  return facts(["sent to", prose(to)], ["dates moved by", days && count(days, "day")], ["body", make("div.scroll", parsedOrPlain(body))]);
}

/** A request to the gateway is its method and path, and then its body on the next lines. */
function requestFacts(request) {
  const [line, ...body] = request.split("\n");
  // Splunk's clients send their search as a form, which nobody can read as it stands.
  const forms = [/\?(\S+)/.exec(line)?.[1], /^[\w.]+=\S*$/.test(body.join("\n")) && body[0]].filter(form => form && /[%+]/.test(form));
  const decoded = forms.flatMap(form => [...new URLSearchParams(form)]).map(([name, value]) => `${name}=${value}`).join("\n");
  return [["request", prose(line)], ["body", body.length > 0 && prose(body.join("\n"))], ["decoded", decoded && prose(decoded)]];
}

function watchedSearch(request, { status, steps, bytes, sha256, response }, shown) {
  const kept = new TextEncoder().encode(response).length;
  const size = kept < bytes ? `The first ${number(kept)} of ${count(bytes, "byte")}` : count(bytes, "byte");
  const ids = () => make("span.links", some(shown, named, more => more));
  return facts(
    ...requestFacts(request),
    ["status", status],
    ["steps", steps],
    ["shown", shown.length ? folded(count(shown.length, "event"), ids) : "no event"],
    ["response", folded(size, () => make("div", make("div.scroll", parsedOrPlain(response)), make("div.faint", "SHA-256 of the whole: ", named(sha256))))],
  );
}

/** What an entry's kind does not say of it. */
const roleOf = ({ kind, body }) => kind === "misuse" && body?.request !== undefined && make("strong.open", "Refused by the gateway");

/** A kept piece that only ends a line, as a table's columns do, is shown in that line. */
async function inWholeLines(content) {
  const pieces = [];
  for (const each of content) {
    const last = pieces.at(-1);
    const goesOn = typeof last === "string" && (typeof each === "string" || !last.endsWith("\n"));
    if (goesOn) pieces[pieces.length - 1] += typeof each === "string" ? each : (await entryAt(each.entry)).body.text;
    else pieces.push(each);
  }
  return pieces;
}

const BODIES = new Map(Object.entries({
  async request({ ask, earlier, messages, sent }) {
    if (sent) return sentRequest(sent, messages[0].content);
    const piece = each => (typeof each === "string" ? make("div", prose(each)) : keptPiece(each.entry));
    const message = async ({ role, content, calls }) => [role, [await Promise.all((await inWholeLines(content)).map(piece)), calls && tree(calls)]];
    const before = earlier > 0 && `, after the first ${count(earlier, "message")} of the request before`;
    const question = facts(["asks for", [ask, before]], ...(await Promise.all(messages.map(message))));
    if (run.subject.kind === "http") return [make("p.open", NOT_SENT), folded("The question as a model would be asked it", () => question)];
    return [run.subject.kind === "offline" && make("p.open", HANDED_OUT), question];
  },
  reply({ raw, ...about }) {
    const said = Object.entries(about).filter(([, each]) => each !== null).map(([name, each]) => [name, " ", named(String(each)), "  "]);
    return [parsedOrPlain(raw), make("div.faint.text", said)];
  },
  misuse({ cause, request }) {
    if (request === undefined) return tree({ cause });
    return facts(...requestFacts(request), ["refused", prose(cause)], ["steps", 0]);
  },
  query({ sql, result, shown }) {
    if (typeof result?.response === "string") return watchedSearch(sql, result, shown);
    const { columns, rows, ...rest } = result ?? {};
    const others = Object.entries(rest).map(([name, value]) => [name, tree(value)]);
    return [facts(["sql", prose(sql)], ...others, ["shown", count(shown.length, "event")]), rows && rowsOf({ columns, rows })];
  },
}));

/** Each event that an action or a report cites, with the way to the entries that hold it. */
function citations({ attempt, body }) {
  const ids = [...new Set([body, ...(body.findings ?? [])].flatMap(claim => claim.evidence ?? []))];
  const cited = id => link("entries", undefined, named(id), { q: id, attempt, kind: "query" });
  return ids.length > 0 && make("span.links", some(ids, cited, more => more));
}

async function card(seq) {
  const entry = await entryAt(seq);
  const { kind, at, parents, body, line } = entry;
  let shown, cites;
  try {
    shown = await (BODIES.get(kind) ?? tree)(body);
    cites = ["act", "report"].includes(kind) && citations(entry);
  } catch {
    shown = prose(line);
  }
  const hash = crypto.subtle && make("span.hash.mono", await sha256(line));
  return make(KINDS.includes(kind) ? `article.of-${kind}` : "article",
    make("div.top", link("entry", seq, make("strong", `Entry ${seq}`)), named(String(kind)), roleOf(entry), make("span.faint", named(String(at))), proof(seq)),
    make("div.body.mono", shown),
    make("div.foot", facts(
      ["Hash", hash],
      ["Parents", parents?.length > 0 && make("span.links.parents", some(parents, entryLink, more => more))],
      ["Cites", cites],
    ), folded("The line as recorded", () => make("div.mono", prose(line)))));
}

function transcript(attempt) {
  if (!ledger.isAtHand) return [make("p", `${count(attempt.entries.length, "entry", "entries")}.`), withoutLedger()];
  const select = async ({ kind }) => {
    if (!kind) return attempt.entries;
    const kept = [];
    for (const seq of attempt.entries) if (kindOf(await ledger.line(seq)) === kind) kept.push(seq);
    return kept;
  };
  const show = async page => make("div", await Promise.all(page.map(card)));
  return listing({ filters: [BY_KIND], select, show });
}

async function entryView(name) {
  const seq = /^\d+$/.test(name) ? Number(name) : Infinity;
  if (seq >= ledger.entries) return undefined;
  const attempt = attempts.find(each => each.entries.includes(seq));
  const trail = attempt ? [link("cases", undefined, "Cases"), link("case", attempt.case), link("attempt", attempt.attempt)] : [link("entries", undefined, "Ledger")];
  if (!ledger.isAtHand) return { trail, title: `Entry ${seq}`, body: withoutLedger() };
  const beside = (label, key, other) => other >= 0 && other < ledger.entries && make(`a.${key}`, label, having({ href: address("entry", other) }));
  const ways = make("p.links",
    beside("Previous in the ledger", "previous", seq - 1), beside("Next in the ledger", "next", seq + 1),
    link("entries", undefined, "Entries derived from this one", { parent: seq }));
  return { trail, title: `Entry ${seq}`, body: [ways, await card(seq)] };
}

// A line's own fields come before its body, and a quote within a string is escaped, so the first match is the field.
const kindOf = line => /"kind":"(\w+)"/.exec(line)?.[1];
const parentsOf = line => /"parents":\[([\d,]*)\]/.exec(line)?.[1].split(",") ?? [];

const PREV = /"prev":"(\w*)"/;
/** The start of a hash, as people paste it. */
const hashIn = words => /^(?:sha-?256:)?\s*([0-9a-f]{8,64})(?:…|\.{3})?$/.exec(words.trim().toLowerCase())?.[1];

async function findEntries({ q = "", kind, attempt, parent }, isWanted) {
  const sought = q.trim();
  if (!(sought || kind || attempt || parent)) return Array.from({ length: ledger.entries }, (_, seq) => seq);
  const pattern = wordsPattern(sought);
  const ofAttempts = attempt && new Set(attempts.filter(each => each.attempt.includes(attempt.trim())).flatMap(each => each.entries));
  const owner = await entryWithHash(sought);
  // The hash in a line's `prev` is that of another entry.
  const holds = /^[0-9a-f]+$/i.test(sought) ? line => pattern.test(line.replace(PREV, "")) : line => pattern.test(line);
  const passes = (line, seq) =>
    (!ofAttempts || ofAttempts.has(seq)) && (!kind || kindOf(line) === kind) && (!parent || parentsOf(line).includes(parent.trim())) && (seq === owner || holds(line));
  return ledger.find(passes, isWanted);
}

async function excerpt({ line }, sought = "") {
  const digits = hashIn(sought);
  const hash = digits && crypto.subtle && (await sha256(line));
  if (hash && hash.startsWith(digits)) return ["Its hash is ", make("mark", digits), hash.slice(digits.length)];
  const start = line.indexOf('"body":') + '"body":'.length;
  const body = line.slice(start, -1);
  const found = sought.trim() && wordsPattern(sought).exec(body);
  if (!found) return clipped(body, EXCERPT);
  const from = edge(body, Math.max(0, found.index - EXCERPT / 2 | 0));
  return [from > 0 && "…", body.slice(from, found.index), make("mark", clipped(found[0])), clipped(body.slice(found.index + found[0].length), EXCERPT / 2)];
}

function entryList(filters = [{ name: "q", label: "Text" }, BY_KIND, { name: "attempt", label: "Attempt" }, { name: "parent", label: "Parent" }]) {
  if (!ledger.isAtHand) return withoutLedger();
  const columns = [
    ["Entry", entry => entryLink(entry.seq), "tight"],
    ["Kind", entry => named(String(entry.kind)), "tight"],
    ["Attempt", entry => entry.attempt && link("attempt", entry.attempt), "attempt"],
    ["Holds", entry => make("bdi.mono", entry.excerpt)],
  ];
  const row = async (seq, sought) => {
    const entry = await entryAt(seq);
    return { ...entry, excerpt: await excerpt(entry, sought) };
  };
  return listing({ filters, select: findEntries, show: async (page, { q }) => table(columns, await Promise.all(page.map(seq => row(seq, q)))) });
}

/** The entry that has a hash, or its start, is the one before the entry that names it. */
async function entryWithHash(words) {
  const digits = hashIn(words);
  if (!digits || !ledger.isAtHand) return undefined;
  if (ledger.head.startsWith(digits)) return ledger.entries - 1;
  const found = await ledger.find(line => PREV.exec(line)?.[1].startsWith(digits), () => true);
  return found[0] > 0 ? found[0] - 1 : undefined;
}

async function searchView(_, { q = "" }) {
  const [sought, pattern] = [q.trim(), namePattern(q)];
  const holds = (...texts) => sought && texts.some(text => text && pattern.test(text));
  const seq = (await entryWithHash(sought)) ?? (/^\d+$/.test(sought) ? Number(sought) : undefined);
  const group = (view, found, name, all) => {
    const more = found.length > 8 && link(all, undefined, `all ${number(found.length)}`, { q });
    return found.length > 0 && make("span.links", found.slice(0, 8).map(each => link(view, name(each), named(each.label ?? name(each)))), more);
  };
  const names = facts(
    ["Entry", seq < ledger.entries && entryLink(seq)],
    ["Figures", group("figure", figures.filter(each => holds(each.name, each.meaning)), each => each.name, "figures")],
    ["Cases", group("case", cases.filter(each => holds(caseWords(each))), each => each.id, "cases")],
    ["Attempts", group("attempt", attempts.filter(each => holds(each.attempt)), each => each.attempt, "attempts")],
    ["Controls", group("control", run.controls.filter(each => holds(each.id, each.label, each.summary)), each => each.id, "controls")],
    ["Techniques", group("technique", run.techniques.filter(each => holds(each.id, each.name)), each => each.id, "techniques")],
  );
  return { title: `Search for “${q}”`, body: [names, make("h2", "In the ledger"), await entryList([BY_KIND])] };
}

