// A figure over the runs of a register.
#import "parts.typ": *
#let runs = data.runs

// Time runs across, from the first run to the report's day. Runs that would overlap there are spaced evenly instead.
#let is-dated = runs.windows(2).all(((one, next)) => next.at - one.at > 0.02 or one.is.state != "sealed" or next.is.state != "sealed")
#let chart(line-data) = block(breakable: false, {
  let (width, height, margin) = (82mm, 30mm, 9mm)
  let across(share) = margin + 4mm + (width - margin - 12mm) * share
  let x(point) = across(if is-dated { runs.at(point.run - 1).at } else { (point.run - 1) / calc.max(runs.len() - 1, 1) })
  let y(value) = 3mm + (height - 3mm) * (1 - value)
  let small(body, fill: faint) = text(size: 7pt, fill: fill, body)
  let centred(at, dy, body) = place(dx: at - 10mm, dy: dy, box(width: 20mm, align(center, body)))
  let points = line-data.points
  text(size: 9.2pt)[*#line-data.meaning* \ #note[#line-data.figure, #if line-data.lower_is_better [lower] else [higher] is better]]
  let told = last(points, 12).map(point => "run " + str(point.run) + ": " + point.shown.text + " (" + point.shown.range + ")").join("; ")
  block(above: 4pt, figure(alt: line-data.meaning + ". " + told, block(width: width, height: height + 5mm, {
    set align(top + left)
    for value in (0, 0.5, 1) {
      place(dx: margin, dy: y(value), line(length: width - margin, stroke: 0.4pt + rule))
      place(dy: y(value) - 2.4pt, box(width: margin - 1.5mm, align(right, small(if line-data.lower_is_better [#(value * 100)%] else [#value]))))
    }
    if is-dated {
      for share in data.missed { place(dx: across(share), dy: y(1), line(angle: 90deg, length: height - 3mm, stroke: (paint: amber, thickness: 0.9pt, dash: "dotted"))) }
      if data.missed.len() == 1 { centred(across(data.missed.first()), height + 1.6mm, small(fill: amber)[missed]) }
    }
    // No line crosses a missed run, or joins runs that cannot be compared.
    for (one, next) in points.windows(2) {
      if "unchecked" in (one.movement, next.movement) or data.missed.any(share => runs.at(one.run - 1).at < share and share < runs.at(next.run - 1).at) { continue }
      place(line(start: (x(one), y(one.shown.value)), end: (x(next), y(next.shown.value)), stroke: 0.6pt + blue.lighten(35%)))
    }
    for (position, point) in points.enumerate() {
      let regressed = point.movement == "regressed"
      let colour = if regressed { orange } else { blue }
      place(dx: x(point) - 2.2pt, dy: y(point.shown.high), rect(width: 4.4pt, height: y(point.shown.low) - y(point.shown.high), fill: colour.transparentize(70%)))
      for limit in point.limits { place(dx: x(point) - 6pt, dy: y(limit), line(length: 12pt, stroke: 0.9pt + ink)) }
      place(dx: x(point) - 2.2pt, dy: y(point.shown.value) - 2.2pt, if regressed { rect(width: 4.4pt, height: 4.4pt, fill: colour) } else { circle(radius: 2.2pt, fill: colour) })
      if points.len() <= 6 { place(dx: x(point) + 7.5pt, dy: y(point.shown.value) - 6pt, small(fill: colour, point.shown.text)) }
      if calc.rem(position, calc.ceil(points.len() / 8)) == 0 { centred(x(point), height + 1.6mm, small(if points.len() <= 6 [run #point.run] else [#point.run])) }
    }
  })))
})
#let charts(some) = grid(columns: (1fr, 1fr), column-gutter: 6mm, row-gutter: 4mm, ..some.map(chart))
