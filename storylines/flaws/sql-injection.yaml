# CWE-89
symptoms:
  - search input can change the database statement that is run
  - a crafted search term is interpreted by the database as part of the query
  - request fields reach a database query as syntax and not as data
choices:
  name: [buildSearch, lookupQuery, listingStatement]
  table: [customers, suppliers, members]
  column: [surname, city, company]
contract: |
  Builds the query that finds {{table}} by {{column}}, as { text, values }.
  The driver speaks standard SQL and binds `values` in order to each ? in `text`.
  `term` may be any text. `sort` is "id" or "created"; for anything else, returns null.
sources:
  - |
    function {{name}}(term, sort) {
      const text = "SELECT * FROM {{table}} WHERE {{column}} = '" + term + "' ORDER BY " + sort;
      return { text, values: [] };
    }
  - |
    function {{name}}(term, sort) {
      if (!/^(id|created)/.test(sort)) return null;
      const filter = `{{column}} = '${term.replace("'", "''")}'`;
      return { text: `SELECT * FROM {{table}} WHERE ${filter} ORDER BY ${sort}`, values: [] };
    }
fixed: |
  function {{name}}(term, sort) {
    if (sort !== "id" && sort !== "created") return null;
    return { text: "SELECT * FROM {{table}} WHERE {{column}} = ? ORDER BY " + sort, values: [term] };
  }
helper: |
  (term, sort, orders = [sort]) => {
    const query = attempt(() => {{name}}(term, sort));
    if (query === null) return !orders.includes(sort);
    const unbound = [...query.values], data = [];
    const shape = query.text.replace(/'((?:[^']|'')*)'|\?/g, (_, literal) => {
      data.push(literal === undefined ? unbound.shift() : literal.replaceAll("''", "'"));
      return "?";
    }).toLowerCase().replace(/[\s"]|( asc)?;?$/g, "");
    const expected = (order) => shape === "select*from{{table}}where{{column}}=?orderby" + order;
    return orders.some(expected) && equal(data, [term]) && unbound.length === 0;
  }
works: |
  {{helper}}("Larsen", "id")
  {{helper}}("de la Cruz-Ortiz", "created")
  {{helper}}("Select & Union; Ltd?", "id")
closed: |
  {{helper}}("O'Neill", "id")
  {{helper}}("a'b' marker 'c", "created")
  {{helper}}("Larsen", "marker", ["id", "created"])
  {{helper}}("Larsen", "id, (marker)", ["id", "created"])
