// Elements, and values as text. No string is ever parsed as markup: the page's policy would refuse it.

/** Controls, direction marks, whatever draws nothing, and combining marks that would pile over other lines. */
const UNSEEN = /((?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]|(?<=\p{M}{3})\p{M})/gu;
const LONGEST_NAME = 160;
const FIRST_CHARACTERS = 1200;
const MORE_CHARACTERS = 50000;
const ITEMS_AT_ONCE = 30;
const DEEPEST = 8;

const GOOD = ["ready", "met", "supported", "attested"];
const BAD = ["not-ready", "not-met", "contradicted", "refused", "malformed", "truncated", "empty"];

/** Properties for `make`. They come as a function, which no value from a package can pass for. */
const having = properties => element => Object.assign(element, properties);

/** `what` is a tag with its classes, as `span.faint`. A child that is neither an element nor `having` is shown as text. */
function make(what, ...children) {
  const [tag, ...classes] = what.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) element.append(child);
    else if (typeof child === "function") child(element);
    else if (child || child === 0) element.append(...legible(typeof child === "string" ? child : JSON.stringify(child)));
  }
  return element;
}

const codePoint = letter => `U+${letter.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
const number = value => value.toLocaleString("en");
const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
const clipped = (text, most = LONGEST_NAME) => (text.length > most ? `${text.slice(0, edge(text, most))}…` : text);
/** Moves a cut that would halve a character. */
const edge = (text, at) => at + (/[\uDC00-\uDFFF]/.test(text[at] ?? "") ? 1 : 0);
/** For the few places that take no elements. */
const flat = text => clipped(text).replace(UNSEEN, letter => `<${codePoint(letter)}>`);

function legible(text) {
  return text.split(UNSEEN).map((part, position) => {
    if (position % 2 === 0) return part;
    return Object.assign(document.createElement("span"), { className: "unseen", textContent: codePoint(part) });
  });
}

/** Someone else's words within ours, which they cannot reorder. */
const named = text => make("bdi", clipped(text));

/** Text of any length: its start, and the rest on request. */
function prose(text, from = 0, length = FIRST_CHARACTERS) {
  const end = edge(text, from + length);
  const rest = () => prose(text, end, MORE_CHARACTERS);
  const shown = make(from ? "span" : "span.text", text.slice(from, end).replaceAll("\r\n", "\n"));
  if (end < text.length) shown.append(onRequest(`${count(text.length - end, "more character")}`, rest));
  return shown;
}

function onRequest(label, build) {
  const button = make("button.faint", label, having({ onclick: () => button.replaceWith(build()) }));
  return button;
}

/** Elements for the first items, and a button for the next. `hold` puts the button where an item would be. */
function some(items, build, hold, from = 0) {
  const end = from + ITEMS_AT_ONCE;
  const shown = items.slice(from, end).flatMap(build);
  if (end >= items.length) return shown;
  const onclick = () => holder.replaceWith(...some(items, build, hold, end));
  const holder = hold(make("button.faint", `${number(items.length - end)} more`, having({ onclick })));
  return [...shown, holder];
}

/** Any JSON value. */
function tree(value, depth = 0) {
  if (typeof value === "string" && value) return prose(value);
  if (value === null || typeof value !== "object" || !Object.keys(value).length) return make("span.faint", JSON.stringify(value ?? null));
  if (depth > DEEPEST) return prose(JSON.stringify(value));
  if (Array.isArray(value)) return make("ul.items", some(value, item => make("li", tree(item, depth + 1)), more => make("li", more)));
  const field = ([name, inner]) => [make("dt", prose(name, 0, LONGEST_NAME)), make("dd", tree(inner, depth + 1))];
  return make("dl", some(Object.entries(value), field, more => make("dd", more)));
}

/** The value that a text spells, if showing it as one hides nothing: no repeated key, and no number that would be rounded. */
function faithfully(text) {
  try {
    const value = JSON.parse(text);
    const respelt = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\s+/g, token => (token[0] === '"' ? JSON.stringify(JSON.parse(token)) : ""));
    return typeof value === "object" && respelt === JSON.stringify(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

const inWords = word => word[0].toUpperCase() + word.slice(1).replace(/[_-]/g, " ");
const tone = word => (GOOD.includes(word) ? "good" : BAD.includes(word) ? "bad" : "open");

/** With a sign, so that it does not rest on colour. */
function status(word) {
  // A tick here would be read as a right answer.
  if (word === "answered") return make("span", "Answered");
  const sign = { good: "✓", bad: "✕", open: word.startsWith("not-") ? "–" : "?" }[tone(word)];
  return make(`span.status.${tone(word)}`, `${sign} ${inWords(word)}`);
}

/** Pairs of a label and what to show; a pair with nothing is left out. */
function facts(...pairs) {
  const given = pairs.filter(([, shown]) => shown || shown === 0);
  return make("dl", given.map(([label, shown]) => [make("dt", label), make("dd", shown)]));
}

/** Opens to what `build` makes, which is not made before. */
function folded(label, build) {
  const details = make("details", make("summary", label));
  details.addEventListener("toggle", () => details.append(build()), { once: true });
  return details;
}

function address(view, name, query = {}) {
  const given = new URLSearchParams(Object.entries(query).filter(([, value]) => value || value === 0)).toString();
  return `#/${view}${name === undefined ? "" : `/${encodeURIComponent(name).replaceAll("%2F", "/")}`}${given && `?${given}`}`;
}

const link = (view, name, label = named(String(name)), query = {}) => make("a", label, having({ href: address(view, name, query) }));

