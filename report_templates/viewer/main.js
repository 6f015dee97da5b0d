// Loads the data, follows the address, and takes the keys.

/** Each view, and the section that it belongs to. */
const VIEWS = new Map(Object.entries({
  "": [verdictView, ""],
  gate: [gateView, ""],
  figures: [figuresView, "figures"],
  figure: [figureView, "figures"],
  storylines: [storylinesView, ""],
  cases: [casesView, "cases"],
  case: [caseView, "cases"],
  attempts: [async () => ({ title: "Attempts", body: await attemptList(attempts) }), "attempts"],
  attempt: [attemptView, "attempts"],
  controls: [controlsView, "controls"],
  control: [controlView, "controls"],
  techniques: [techniquesView, "techniques"],
  technique: [techniqueView, "techniques"],
  entries: [async () => ({ title: "Ledger", body: await entryList() }), "entries"],
  entry: [entryView, "entries"],
  search: [searchView],
}));

const one = selector => document.querySelector(selector);
const [main, search] = [one("main"), one("#search")];
const loading = Promise.all(["run", "figures", "cases", "attempts"].map(async name => unpacked(one(`#${name}-data`)).json()));
loading.catch(() => main.replaceChildren(failure(new Error("the page is damaged, or this browser is too old"))));
const [[run], figures, cases, attempts] = await loading;
let ledger;
/** Counts the views asked for, so that a slow one cannot replace a later one. */
let visits = 0;

async function show() {
  const visit = ++visits;
  main.ariaBusy = true;
  let shown, home;
  try {
    const { view, name, query } = route();
    const [build, within] = VIEWS.get(view) ?? [];
    home = within;
    search.value = search.defaultValue = view === "search" ? query.q ?? "" : "";
    shown = (await build?.(name, query)) ?? { title: "Not in this run", body: make("p", "This run has nothing at that address. ", section("", "Go to the verdict.")) };
  } catch (error) {
    shown = { title: "Not shown", body: failure(error) };
  }
  if (visit !== visits) return;
  const { trail = [], title, body } = shown;
  main.replaceChildren(make("nav.trail", trail, having({ ariaLabel: "Way up" })), make("h1", prose(title, 0, LONGEST_NAME)), make("div", body));
  document.title = flat(`${title} · ${run.subject.name}`);
  for (const tab of document.querySelectorAll(".bar nav a")) tab.ariaCurrent = tab.hash === `#/${home}` ? "page" : null;
  showChain();
  main.ariaBusy = false;
  main.focus({ preventScroll: true });
  scrollTo(0, history.state?.top ?? 0);
}

function chainInWords() {
  const entries = count(ledger.entries, "entry", "entries");
  if (ledger.fault) return ["bad", `✕ The chain is not shown to be whole: ${ledger.fault}. Do not rely on this page.`];
  if (!ledger.isAtHand) return ["open", `The ledger has ${number(Math.ceil(ledger.bytes / 1e6))} MB, too much for this page to hold. To read its entries, choose the file.`];
  if (ledger.chainedFrom > 0) return ["checking", `Checking the hashes of ${entries}…`];
  return ["good", `✓ This page hashed all ${entries}, and they chain to the head ${ledger.head.slice(0, 16)}… It checks no signature and no score.`];
}

function showChain() {
  const [[look, words], line] = [chainInWords(), one("#chain p")];
  if (line.textContent !== words) Object.assign(line, { className: look, textContent: words });
  document.querySelectorAll(".proof").forEach(markProof);
}

async function open(file) {
  ledger = new Ledger(run.ledger, file);
  ledger.addEventListener("change", showChain);
  one("#chain label").hidden = ledger.isAtHand && !file;
  await show();
  if (ledger.isAtHand) await ledger.check();
}

function step(by) {
  const rows = [...main.querySelectorAll("tbody tr, article")].filter(row => row.querySelector("a"));
  const at = rows.findIndex(row => row.contains(document.activeElement));
  rows[Math.max(0, at + by)]?.querySelector("a").focus();
}

const KEYS = new Map(Object.entries({
  "/": () => search.select(),
  j: () => step(1),
  k: () => step(-1),
  n: () => main.querySelector(".next")?.click(),
  p: () => main.querySelector(".previous")?.click(),
  u: () => (one(".trail a:last-child") ?? one("#home")).click(),
}));

addEventListener("keydown", event => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (event.key === "Escape") {
    // The search box goes on saying what the view shows.
    event.preventDefault();
    search.value = search.defaultValue;
    main.focus({ preventScroll: true });
  } else if (event.target === search && event.key === "Enter") location.hash = address("search", undefined, { q: search.value });
  else if (!event.target.matches("input, select") && KEYS.has(event.key)) {
    event.preventDefault();
    KEYS.get(event.key)();
  }
});

// A view is built after the browser would have scrolled, so the place is kept with the history.
history.scrollRestoration = "manual";
addEventListener("click", event => event.target.closest("a") && history.replaceState({ top: scrollY }, ""));
addEventListener("hashchange", show);
one("#ledger-file").addEventListener("change", ({ target }) => {
  const [file] = target.files;
  // Else the same file, changed and chosen again, would send no event.
  target.value = "";
  open(file);
});

if (run.marking) Object.assign(one("#marking"), { hidden: false, textContent: flat(run.marking) });
one("#provenance").textContent = run.edition === "copy"
  ? "A copy, which huntproof rendered from a package that it had verified. It is not signed. Compare the head with the one that you were given."
  : "This page is the signer's, and cannot vouch for itself. Run huntproof verify on the package. " +
    "For a page of your own, run huntproof report with --out FILE.html.";
open();
