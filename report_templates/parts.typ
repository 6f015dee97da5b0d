// What all reports share. Every value comes from data.json, and is never read as markup.
#let data = json("data.json")
#let style = json("style.json")

// Blue against orange holds for colour-blind readers. Each tone also has its own shape, and stands beside its word.
#let ink = rgb("#1a2230")
#let faint = rgb("#525c6b")
#let rule = rgb("#cfd4db")
#let wash = rgb("#f2f4f7")
#let navy = rgb("#14304f")
#let blue = rgb("#0b5394")
#let orange = rgb("#a83206")
#let amber = rgb("#7d5a00")

#let kinds = (
  good: ("ready", "met", "supported", "attested", "improved", "closed", "in-force"),
  bad: ("not-ready", "not-met", "contradicted", "regressed", "abandoned", "overdue", "open", "expired", "future"),
  open: ("inconclusive", "unchecked", "unfinished", "risk-accepted"),
)
#let kind(word) = if word in kinds.good { "good" } else if word in kinds.bad { "bad" } else if word in kinds.open { "open" } else { "none" }
#let tone(word) = (good: blue, bad: orange, open: amber, "none": faint).at(kind(word))

#let shape(word, size) = {
  let sort = kind(word)
  if sort == "good" { circle(radius: size / 2, fill: blue) } else if sort == "bad" {
    rect(width: size, height: size, fill: orange)
  } else if sort == "open" { polygon(fill: amber, (0pt, size), (size / 2, 0pt), (size, size)) } else {
    circle(radius: size / 2, stroke: 0.6pt + faint)
  }
}
#let status(word, words: auto) = {
  box(shape(word, 0.6em))
  sym.space.nobreak
  text(fill: tone(word), weight: if kind(word) == "none" { "regular" } else { "bold" }, if words == auto { word.replace("-", " ") } else { words })
}

#let note(body) = text(size: 8.5pt, fill: faint, body)
#let label-text(body) = text(size: 7.5pt, fill: faint, tracking: 0.5pt, upper(body))
#let code(value) = text(font: ("DejaVu Sans Mono",) + style.families, size: 7pt, value)
// Our own digests lose their points of wrapping, so that a reader can copy them.
#let digest(value, digits: 64) = code(value.replace("\u{200B}", "").slice(0, digits))
// For a user's text in a narrow column.
#let wide-word = regex("[^ /-]{16,}|[^ a-z./-]{9,}|[^ ]*[mw]{3}[^ ]*")
#let narrow(value) = value.replace(wide-word, found => found.text.clusters().join("\u{200B}"))
#let absent = note[not assessed]
#let number(value) = if value == none { note[unknown] } else { str(value) }
#let counted(number, noun) = [#number #noun#if number != 1 [s]]
#let first(items, most) = items.slice(0, calc.min(most, items.len()))
#let last(items, most) = items.slice(calc.max(0, items.len() - most))
#let left-out(number, place) = if number > 0 { block(above: 6pt, note[#number more #if number == 1 [is] else [are] left out here: see #place.]) }
// Words that stay on the page of what they introduce.
#let lead(body) = block(sticky: true, width: 100%, par(body))

// Whether so much text might not fit a page.
#let is-tall(value, most) = json.encode(value, pretty: false).len() > most

// A table stays on one page with the note `after` it, unless it is `long`.
#let sheet(columns: (), header: (), align: left, long: false, pad: 3.6pt, after: none, ..cells) = block(breakable: long, {
  set text(size: 9.2pt)
  set par(leading: 0.45em)
  set table.cell(breakable: false)
  table(
    columns: columns,
    align: align,
    inset: (x: 4pt, y: pad),
    stroke: (x, y) => (bottom: if y == 0 { 0.7pt + navy } else { 0.4pt + rule }),
    table.header(..header.map(name => text(size: 8.5pt, weight: "bold", fill: navy, name))),
    ..cells,
  )
  after
})

// A row of `cells` for each item, over several pages. Neither the first nor the last is left alone on one.
#let entries(columns, rows, cells) = for (position, row) in rows.enumerate() {
  set text(size: 9.2pt)
  set par(leading: 0.45em, spacing: 0.55em)
  block(
    breakable: is-tall(row, 2500),
    sticky: rows.len() > 1 and position in (0, rows.len() - 2),
    above: if position == 0 { 7pt } else { 0pt },
    below: if position == rows.len() - 1 { 10pt } else { 0pt },
    inset: (y: 5pt),
    stroke: (top: 0.4pt + rule),
    grid(columns: columns, column-gutter: 8pt, ..cells(row)),
  )
}

// An auditor's answer on one control, and the reasons for it.
#let conclusion(each) = block(
  breakable: false,
  width: 100%,
  above: 10pt,
  inset: (left: 9pt, y: 3pt),
  stroke: (left: 2pt + tone(each.status)),
  {
    set par(spacing: 0.65em)
    label-text[#each.control, #each.title]
    parbreak()
    status(each.status, words: strong(each.answer))
    set text(size: 9.5pt)
    list(spacing: 0.65em, ..each.reasons)
  },
)

#let facts(width: 30mm, gap: 6pt, ..pairs) = grid(
  columns: (width, 1fr),
  column-gutter: 8pt,
  row-gutter: gap,
  ..pairs.pos().map(((name, value)) => (text(fill: faint, name), value)).flatten(),
)

// An attempt with no usable answer takes the worst score, so a figure is never shown without their count.
#let missing(shown) = if shown != none and shown.at("unanswered", default: 0) > 0 { note[#shown.unanswered unanswered] }
#let with-range(shown) = if shown == none { absent } else [#shown.text #note[(#shown.range)]]
#let with-missing(shown) = if missing(shown) == none { with-range(shown) } else [#with-range(shown) \ #missing(shown)]
