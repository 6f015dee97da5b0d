// Tables, filters and pages. Their state is in the address, so that it can be linked to and gone back to.

const ROWS_TO_A_PAGE = 50;
const TYPING_PAUSE = 200;

function route() {
  const [, view, name, query] = /^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s.exec(location.hash);
  return { view, name: name ? decodeURIComponent(name) : undefined, query: Object.fromEntries(new URLSearchParams(query)) };
}

/** A narrow screen stacks a row's cells, each beside its heading. */
const headed = heading => cell => { cell.dataset.heading = flat(heading); };

/** Each column is a heading, a function from a row to its cell, and perhaps the cell's class. */
function table(columns, rows) {
  const cells = row => columns.map(([heading, cell, look]) => make(look ? `td.${look}` : "td", headed(heading), cell(row)));
  const head = make("thead", make("tr", columns.map(([heading]) => make("th", heading, having({ scope: "col" })))));
  return make("div.scroll", make("table.listing", head, make("tbody", rows.map(row => make("tr", cells(row))))));
}

/**
 * `filters` are `{name, label, choices}`; one without choices takes text. `select` gives the items for a query, and `show`
 * an element for a page of them. Both may take their time.
 */
async function listing({ filters = [], select, show }) {
  const [body, { view, name }] = [make("div"), route()];
  let [query, items, turns] = [route().query, undefined, 0];
  const shownAt = visits;

  async function draw(selectsAgain) {
    const turn = ++turns;
    const isWanted = () => turn === turns && shownAt === visits;
    body.ariaBusy = true;
    if (selectsAgain) items = undefined;
    const selected = items ?? (await select(query, isWanted));
    if (!isWanted()) return;
    items = selected;
    const pages = Math.max(1, Math.ceil(items.length / ROWS_TO_A_PAGE));
    const page = Math.min(pages, Math.max(1, parseInt(query.page) || 1));
    const from = (page - 1) * ROWS_TO_A_PAGE;
    const rows = items.slice(from, from + ROWS_TO_A_PAGE);
    const shown = rows.length && (await show(rows, query));
    if (!isWanted()) return;
    const turnTo = (label, to, key) =>
      make(`button.${key}`, label, having({ disabled: to < 1 || to > pages || to === page, onclick: () => change({ page: to }, false, key) }));
    const pager = () => make("div.pager",
      make("span", pages > 1 ? `${number(from + 1)} to ${number(from + rows.length)} of ${number(items.length)}` : `${rows.length} in all`),
      pages > 1 && [turnTo("First", 1, "first"), turnTo("Previous", page - 1, "previous"), turnTo("Next", page + 1, "next"), turnTo("Last", pages, "last")]);
    body.replaceChildren(...(shown ? [pager(), shown, ...(pages > 1 ? [pager()] : [])] : [make("p.faint", "Nothing matches.")]));
    body.ariaBusy = false;
  }

  async function change(changes, selectsAgain, pressed) {
    if (shownAt !== visits) return;
    query = { ...query, page: "", ...changes };
    history.replaceState(history.state, "", address(view, name, query));
    await draw(selectsAgain).catch(error => body.replaceChildren(failure(error)));
    if (pressed) (body.querySelector(`.${pressed}:enabled`) ?? body.querySelector(".pager :enabled"))?.focus();
  }

  function control({ name, label, choices }) {
    const option = choice => make("option", having({ value: choice, textContent: choice ? flat(choice) : "any" }));
    // A choice that only the address holds is shown too, since it filters.
    const input = choices ? make("select", [...new Set(["", ...choices, query[name] ?? ""])].map(option)) : make("input", having({ type: "search", spellcheck: false }));
    let timer;
    const oninput = () => {
      clearTimeout(timer);
      timer = setTimeout(() => change({ [name]: input.value }, true), choices ? 0 : TYPING_PAUSE);
    };
    // Some browsers empty the box themselves, and send no event for it.
    const onkeydown = ({ key, isComposing }) => {
      if (key !== "Escape" || isComposing || choices) return;
      input.value = "";
      oninput();
    };
    return make("label", label, Object.assign(input, { name, value: query[name] ?? "", oninput, onkeydown }));
  }

  await draw(true);
  return [filters.length > 0 && make("div.filters", filters.map(control)), body];
}

/** Finds a name as people write it: `miss rate` finds `miss_rate`, and `IR-4(1)` finds `IR-04(01)`. */
function namePattern(words) {
  const spelt = (piece, opening, digits, at) => {
    if (digits) return at > 0 ? `0*${digits}` : piece;
    if (opening) return `\\s?\\${opening}`;
    if (/^[\s_-]/.test(piece)) return String.raw`[\s_.-]+`;
    return `\\${piece}`;
  };
  return new RegExp(words.trim().slice(0, 500).replace(/\s*([([])|[\s_-]+|(?<![\da-z.])0*(\d+)|[$)*+.?\\\]^{|}]/gi, spelt), "i");
}

/** A listing of rows that are at hand. `words` gives the text that a row is found by, and `facets` its value under each filter. */
function filtered(rows, columns, words, facets = {}) {
  const facet = ([label, of]) => ({ label, of, name: label.toLowerCase(), choices: [...new Set(rows.map(of))].filter(Boolean).sort() });
  const choosers = Object.entries(facets).map(facet);
  const select = query => {
    const sought = namePattern(query.q ?? "");
    const chosen = choosers.filter(({ name }) => query[name]);
    return rows.filter(row => chosen.every(({ name, of }) => of(row) === query[name]) && (!query.q || sought.test(words(row))));
  };
  const useful = choosers.filter(({ name, choices }) => choices.length > 1 || route().query[name]);
  return listing({ filters: [{ name: "q", label: "Filter" }, ...useful], select, show: page => table(columns, page) });
}

const failure = error => make("p.bad", `This cannot be shown: ${error.message}.`, having({ role: "alert" }));

