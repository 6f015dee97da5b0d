#import "derived.typ": *
#show: frame.with("Periodic validation", "trend")
#let (register, runs) = (data.status, data.runs)
#let sealed = runs.filter(run => run.is.state == "sealed")
#let marked(word) = {
  let colour = if word in ("regressed", "abandoned", "overdue", "open") { orange } else if word in ("improved", "closed") { blue } else if word in ("unchecked", "unfinished", "risk-accepted") { amber }
  if colour == none { text(fill: faint, if word == "none-shown" { "no change shown" } else { word }) } else { text(fill: colour, weight: "bold", word.replace("-", " ")) }
}

// Time runs across, from the first run to the report's day. Runs that would overlap there are spaced evenly instead.
#let is-dated = runs.windows(2).all(((one, next)) => next.at - one.at > 0.02 or one.is.state != "sealed" or next.is.state != "sealed")
#let chart(line-data) = block(breakable: false, {
  let (width, height, margin) = (82mm, 29mm, 9mm)
  let across(share) = margin + 4mm + (width - margin - 12mm) * share
  let x(point) = across(if is-dated { runs.at(point.run - 1).at } else { (point.run - 1) / calc.max(runs.len() - 1, 1) })
  let y(value) = 3mm + (height - 3mm) * (1 - value)
  let small(body, fill: faint) = text(size: 7pt, fill: fill, body)
  let centred(at, dy, body) = place(dx: at - 10mm, dy: dy, box(width: 20mm, align(center, body)))
  let points = line-data.points
  text(size: 9.2pt)[*#line-data.meaning* \ #note[#line-data.figure, #if line-data.lower_is_better [lower] else [higher] is better]]
  block(width: width, height: height + 5mm, above: 4pt, {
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
  })
})
#let charts(some) = grid(columns: (1fr, 1fr), column-gutter: 6mm, row-gutter: 4mm, ..some.map(chart))

#facts(
  ..if data.organization != none { (("Run for", data.organization),) },
  ("Period", [#runs.first().day to #register.as_of, with #counted(sealed.len(), "sealed run")]),
  ("Cadence", data.cadence),
  ("Signed by", signed-by),
)

#banner(tone(data.tone), data.headline)[
  #let with(status) = register.items.filter(item => item.status == status).len()
  #let regressed = sealed.filter(run => run.is.against != none and run.is.against.figures.any(shift => shift.movement == "regressed"))
  #text(size: 12pt, data.verdict)

  In this period, #counted(regressed.len(), "run") regressed, #register.missed.len() missed a due date, and #runs.filter(run => run.is.state == "abandoned").len() never finished. \
  Items in the plan of action: #with("open") open, #with("closed") closed by a re-test, #with("risk-accepted") accepted as a risk.
]

#let most-notices = 8
= What happened
#if register.notices == () [No regression was shown, no run was missed or abandoned, and neither the subject nor the signer changed.] else {
  let notices(some) = sheet(
    columns: (auto, 1fr),
    header: ("When", "What"),
    ..some.map(notice => (if notice.current { text(fill: if notice.concern == "changed" { ink } else { orange }, weight: "bold")[now] } else { note[earlier] }, notice.text)).flatten(),
  )
  notices(register.notices.slice(0, calc.min(most-notices, register.notices.len())))
  if register.notices.len() > most-notices { note[There are #(register.notices.len() - most-notices) more, under "All that happened".] }
}

#if data.charts != () [
  = Trend
  #charts(data.charts.slice(0, calc.min(2, data.charts.len())))
  #note[The dot is the value, the bar its 95% interval, and the short line the gate. An orange square is a regression.
    #if is-dated [Time runs across, and a dotted line is a missed run.] The figures hold for these cases, and not for production.]
  #if data.charts.len() > 2 { charts(data.charts.slice(2)) }
]

= Runs
#sheet(
  columns: (auto, auto, 1fr, auto, auto, auto),
  header: ("Run", "Began", "Subject", "Verdict", "Against its baseline", "Signer"),
  ..runs.map(run => (
    str(run.is.run), run.day,
    if run.is.subject.kind == "offline" [#run.name \ #note[answers supplied, not observed]] else { run.name },
    if run.is.verdict == none { marked(run.is.state) } else [#status(run.is.verdict) #note[for #run.is.intended_use]],
    if run.is.against != none {
      let word = ("regressed", "unchecked", "improved", "none-shown").find(word => run.is.against.figures.any(shift => shift.movement == word))
      [#marked(if word == none { "unchecked" } else { word }) #note[(run #run.is.against.baseline)]]
    },
    code(run.is.signer.fingerprint.slice(0, 12)),
  )).flatten(),
)
The baseline is #data.baseline
#if register.pins.len() > 1 { list(..register.pins.slice(0, -1).map(pin => note[Before that: run #pin.run, pinned on #pin.on by #pin.signer.name: #pin.reason])) }

#if register.latest != none [
  == The latest run less the baseline
  #sheet(
    columns: (1fr, 1fr, auto, auto),
    header: ("Figure", "Difference, paired by case", "Against no change", "Finding"),
    ..register.latest.figures.zip(data.shifts).map(((shift, meaning)) => (meaning, shift.finding, bar(shift.difference, mark: 0, span: (-1, 1), width: 30mm), marked(shift.movement))).flatten(),
  )
]

= Plan of action
#if register.items == () [No gate has called for one.] else [
  An item opens when a gate is not met, not settled or not assessed. It closes only when a gate as strict is met, on the cases that failed or on a fresh suite. A signed acceptance of the risk
  suspends it until a stated day. `poam.json` has the items in OSCAL.
  #sheet(
    columns: (1fr, 27mm, auto, auto),
    header: ("Item, and its history", "Owner", "Due", "Status"),
    ..register.items.map(item => (
      [
        #item.title #note[(#item.figure)] \ #code(item.id)
        #for change in item.changes [\ #note[*#change.at.slice(0, 10), #change.status.replace("-", " ").* #change.reason]]
        #if item.changes.all(change => change.reason != item.finding) [\ #note[*#item.observed.slice(0, 10).* #item.finding]]
      ],
      if item.owner == none { note[not assigned] } else { item.owner },
      if item.due == none { note[not assigned] } else { item.due },
      marked(if item.overdue { "overdue" } else { item.status }),
    )).flatten(),
  )
]

#if register.controls != () [
  = Controls that only a series can inform
  Controls bind organisations. This history can support a statement or contradict it, for this one tool; it never satisfies one.
  The ids are NIST's. The summaries and the links are ours, and NIST does not endorse them.
  #sheet(
    columns: (25mm, 1fr, 23mm),
    header: ("Id", "Statement, and what the register shows", "Status"),
    ..register.controls.map(control => (
      control.label,
      table.cell(breakable: false)[
        #if control.official == none { control.summary } else { control.official } #note(control.rationale) \ #note[*#control.finding*]
        #for each in control.attestations [\ #note[Attested by #each.by, from #each.date to #each.until (#each.standing.replace("-", " ")).]]
      ],
      status(control.status),
    )).flatten(),
  )
]

#if register.notices.len() > most-notices [
  = All that happened
  #list(..register.notices.map(notice => [#if notice.current [*Now.*] #notice.text]))
]

= The evidence
#block(breakable: false, sticky: true, {
  set text(size: 9.2pt)
  facts(("Register", code(register.id)), ("Head", [#code(register.head) #note[after entry #register.entries]]))
})
#if sealed != () {
  sheet(
    columns: (auto, 1fr, auto),
    header: ("Run", "Package digest", "Figures"),
    ..sealed.map(run => (str(run.is.run), code(run.is.package), if run.is.recomputed [scored again] else [as its signer recorded])).flatten(),
  )
}

= Method and limits
- A regression is a difference from the baseline, paired by case, whose whole 95% interval lies on the worse side. It is looked
  for in misses, false alarms, the hunt, and each gated rate or score. Each figure has up to about a 1 in 40 chance of showing one by luck.
- "No change shown" does not mean unchanged: the interval says how large a change could have gone unseen.
- Every entry's signature and link was checked. #if data.trusted [Each signer is a trusted one.] else [The signers were not checked against a trusted certificate.]
  #if register.timestamped == 0 [No entry has a timestamp, so the dates are the signers' claims.] else [Entries with a timestamp that agrees with their date: #register.timestamped of #register.entries. It is only as good as its authority.]
- Cutting entries off the end of a register leaves a whole chain, and a key's holder can write a new one. Only a head that was
  handed over earlier, or a later package, shows that. A run that was made outside the register is not in it.
- The subject's name and version, and the role that accepts a risk, are the signers' word.
- `huntproof verify` checks this report's files and signatures, and not its figures. To get those again, from the entries that
  come with it: #raw("huntproof register status data/register --as-of " + register.as_of)
