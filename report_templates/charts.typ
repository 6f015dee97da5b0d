// A value with its interval. A chart only repeats the numbers beside it, so a screen reader loses nothing.
#import "parts.typ": *

// `mark` is a limit, `passes` the side of it that is shaded, `beside` the baseline, and `ends` labels the scale.
#let bar(shown, mark: none, passes: none, beside: none, word: "met", span: (0, 1), ends: none, width: 30mm) = if shown != none {
  let at(value) = width * (value - span.first()) / (span.last() - span.first())
  let (low, high, colour) = (at(shown.low), at(shown.high), tone(word))
  box(width: width, height: if ends == none { 7pt } else { 17pt }, {
    if passes != none {
      let (start, end) = if passes == "below" { (0pt, at(mark)) } else { (at(mark), width) }
      place(dx: start, dy: -1pt, rect(width: end - start, height: 9pt, fill: rgb("#cfdff0")))
    }
    place(dy: 3.5pt, line(length: width, stroke: 0.4pt + luma(165)))
    if mark != none { place(dx: at(mark), dy: -2.5pt, line(angle: 90deg, length: 12pt, stroke: 1pt + ink)) }
    place(curve(
      stroke: 1pt + colour,
      curve.move((low, 1.3pt)), curve.line((low, 5.7pt)), curve.move((low, 3.5pt)),
      curve.line((high, 3.5pt)), curve.move((high, 1.3pt)), curve.line((high, 5.7pt)),
    ))
    if beside != none {
      let x = at(beside.value)
      place(polygon(fill: white, stroke: 0.6pt + ink, (x - 3.8pt, 3.5pt), (x, -0.3pt), (x + 3.8pt, 3.5pt), (x, 7.3pt)))
    }
    place(dx: at(shown.value) - 2.3pt, dy: if kind(word) == "open" { 0.6pt } else { 1.2pt }, shape(word, 4.6pt))
    if ends != none {
      for (side, end) in (left, right).zip(ends) { place(bottom + side, pdf.artifact(text(size: 6.5pt, fill: faint, end))) }
    }
  })
}

#let gate-bar(gate, width: 42mm) = bar(
  gate.shown,
  mark: gate.mark,
  passes: if gate.passes_below { "below" } else { "above" },
  word: gate.status,
  span: gate.span,
  ends: gate.ends,
  width: width,
)

#let gate-key = note[In each chart, the mark is the value and the whiskers are its 95% interval. The upright line is the limit, and the shaded side passes.]
