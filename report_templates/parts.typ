// What the report's sections share. All values come from data.json, and are never read as markup.
#let data = json("data.json")

#let ink = rgb("#1c2430")
#let faint = rgb("#5a6472")
#let rule = rgb("#d5d9df")
#let wash = rgb("#f2f4f7")
#let blue = rgb("#0b5394")
#let orange = rgb("#b3450b")
#let amber = rgb("#7a5c00")
#let violet = rgb("#6a3d9a")

#let tone(status) = if status in ("ready", "met", "supported", "attested") { blue } else if status in (
  "not-ready",
  "not-met",
  "contradicted",
) { orange } else if status == "inconclusive" { amber } else { faint }

#let status(word) = text(fill: tone(word), weight: if tone(word) == faint { "regular" } else { "bold" }, word.replace("-", " "))
#let note(body) = text(size: 8.5pt, fill: faint, body)
#let code(value) = text(font: "DejaVu Sans Mono", size: 7.4pt, value)
#let absent = note[not assessed]
#let number(value) = if value == none { note[unknown] } else { str(value) }

#let sheet(columns: (), header: (), align: left, ..cells) = {
  set text(size: 9.2pt)
  table(
    columns: columns,
    align: align,
    inset: (x: 4pt, y: 3.6pt),
    stroke: (x, y) => (bottom: if y == 0 { 0.7pt + ink } else { 0.4pt + rule }),
    table.header(..header.map(strong)),
    ..cells,
  )
}

// A short table, which moves to the next page rather than leave a row alone there.
#let whole-sheet(..arguments) = block(breakable: false, sheet(..arguments))

#let facts(..pairs) = grid(
  columns: (auto, 1fr),
  column-gutter: 12pt,
  row-gutter: 6.5pt,
  ..pairs.pos().map(((name, value)) => (text(fill: faint, name), value)).flatten(),
)

// A value with its interval, on the scale `span`. `mark` is a limit, and `beside` the baseline.
#let bar(shown, mark: none, beside: none, span: (0, 1), width: 34mm) = if shown != none {
  let at(value) = width * (value - span.first()) / (span.last() - span.first())
  box(width: width, height: 7pt, {
    place(dy: 3.5pt, line(length: width, stroke: 0.4pt + rule))
    place(dx: at(shown.low), dy: 1.5pt, rect(width: at(shown.high) - at(shown.low), height: 4pt, fill: blue.lighten(65%)))
    if beside != none { place(dx: at(beside.value) - 2.6pt, dy: 0.9pt, circle(radius: 2.6pt, fill: white, stroke: 0.6pt + ink)) }
    if mark != none { place(dx: at(mark), dy: -1.5pt, line(angle: 90deg, length: 10pt, stroke: 1pt + orange)) }
    place(dx: at(shown.value) - 1.8pt, dy: 1.7pt, circle(radius: 1.8pt, fill: blue))
  })
}

// Attempts with no answer take the worst score, so their count goes with a figure unless its row gives it elsewhere.
#let with-range(shown, counted: false) = if shown == none { absent } else {
  [#shown.text #note[(#shown.range)]]
  if not counted and shown.unanswered != "" { for part in shown.unanswered.split(", ") [\ #note(part)] }
}
