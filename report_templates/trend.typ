#import "derived.typ": *
#import "timeline.typ": charts, is-dated
#show: frame.with("Periodic validation", "trend")
#let (register, runs) = (data.status, data.runs)
#let sealed = runs.filter(run => run.is.state == "sealed")
#let marked(word) = status(word, words: if word == "none-shown" { "no change shown" } else { auto })
#let when(notice) = if not notice.current { note[earlier] } else { status(if notice.concern == "changed" { "changed" } else { "open" }, words: strong[now]) }
#let (most-runs, most-items, most-changes, most-notices, most-controls, most-charts) = (40, 30, 5, 60, 40, 18)

#let movements = ("regressed", "unchecked", "improved", "none-shown")
#let shifts = if register.latest == none { () } else {
  register.latest.figures.zip(data.shifts).sorted(key: ((shift, _)) => movements.position(word => word == shift.movement))
}
#let shift-sheet(some) = sheet(
  columns: (1fr, 1fr, auto, auto),
  long: some.len() > 16,
  header: ("Figure", "Paired difference", "Against no change", "Finding"),
  ..some.map(((shift, meaning)) => (
    narrow(meaning), narrow(shift.finding), bar(shift.difference, mark: 0, word: shift.movement, span: (-1, 1)), marked(shift.movement),
  )).flatten(),
)
// Not to have regressed is no comfort when the tool is not ready.
#let tone-word = if sealed != () and sealed.last().is.verdict == "not-ready" { "not-ready" } else { data.tone }

#one-page(foot: signed-by)[
  #title()
  #strip(
    ..if data.organization != none { (("Run for", data.organization),) },
    ("Period", runs.first().day + " to " + register.as_of + ", with " + str(sealed.len()) + " sealed run" + if sealed.len() != 1 { "s" }),
    ("Cadence", data.cadence),
  )
  #banner(tone-word, text(size: 16pt, data.headline))[
    #let with(status) = register.items.filter(item => item.status == status).len()
    #let regressed = sealed.filter(run => run.is.against != none and run.is.against.figures.any(shift => shift.movement == "regressed"))
    #text(size: 11.5pt, data.verdict)

    In this period, #counted(regressed.len(), "run") regressed, #register.missed.len() missed a due date, and #runs.filter(run => run.is.state == "abandoned").len() never finished. \
    Items in the plan of action: #with("open") open, #with("closed") closed by a re-test, #with("risk-accepted") accepted as a risk.
  ]

  = What happened
  #if register.notices == () [No regression was shown, no run was missed or abandoned, and neither the tool nor the signer changed.] else {
    sheet(columns: (16mm, 1fr), header: ("When", "What"), ..register.notices.zip(data.first_notices).map(((notice, words)) => (when(notice), words)).flatten())
    left-out(register.notices.len() - data.first_notices.len(), ["All that happened"])
  }

  #if data.charts != () [
    = Trend
    #charts(first(data.charts, 2))
    #note[The dot is the value, the bar its 95% interval, and the short line the gate. A square is a regression.
      #if is-dated [Time runs across, and a dotted line is a missed run.] The figures hold for these cases, and not for production.]
  ]

  #if register.latest != none [
    = The latest run less the baseline
    #shift-sheet(first(shifts, 4))
    #left-out(shifts.len() - 4, [the next page. The worst are shown])
  ]
]
#pagebreak(weak: true)

#if shifts.len() > 4 [
  = The latest run less the baseline, on other figures
  #shift-sheet(first(shifts, most-items).slice(4))
  #left-out(shifts.len() - most-items, [trend.json])
]

#if data.charts.len() > 2 [
  = The trend in other figures
  #charts(first(data.charts, most-charts).slice(2))
  #left-out(data.charts.len() - most-charts, [trend.json])
]

= Runs
#sheet(
  columns: (auto, auto, 1fr, auto, auto, auto),
  long: runs.len() > 12,
  header: ("Run", "Began", "Tool", "Verdict", "Against its baseline", "Signer"),
  ..last(runs, most-runs).map(run => (
    str(run.is.run), run.day,
    [#narrow(run.name) #if run.is.subject.kind == "offline" [\ #note[answers supplied, not observed]]],
    if run.is.verdict == none { marked(run.is.state) } else [#status(run.is.verdict) #note(if run.is.at("weaker_gates", default: false) [by weaker gates] else [for #run.is.intended_use])],
    if run.is.against != none {
      let word = movements.find(word => run.is.against.figures.any(shift => shift.movement == word))
      [#marked(if word == none { "unchecked" } else { word }) #note[(run #run.is.against.baseline)]]
    },
    digest(run.is.signer.fingerprint, digits: 12),
  )).flatten(),
  after: left-out(runs.len() - most-runs, [trend.json. The latest are shown]),
)
The baseline is #data.baseline
#if register.pins.len() > 1 {
  list(..last(register.pins.slice(0, -1), most-changes).map(pin => note[Before that: run #pin.run, pinned on #pin.on by #pin.signer.name: #pin.reason]))
  left-out(register.pins.len() - 1 - most-changes, [trend.json])
}

= Plan of action
#if register.items == () [No gate has called for one.] else [
  #lead[
    An item opens when a gate is not met, not settled or not assessed. It closes only when a gate as strict is met, on the cases that failed or on a
    fresh suite. A signed acceptance of the risk suspends it until a stated day. poam.json has the items in OSCAL.
  ]
  #entries((1fr, 24mm), first(register.items.sorted(key: item => item.status == "closed"), most-items), item => (
    [
      *#item.title* #note[(#item.figure)] \
      Owner: #if item.owner == none [not assigned] else { item.owner }. Due: #if item.due == none [not assigned] else { item.due }.
      #text(fill: faint, code(item.id.replace("\u{200B}", "")))
      #if item.changes.len() > most-changes [\ #note[Earlier changes, in trend.json: #(item.changes.len() - most-changes).]]
      #for change in last(item.changes, most-changes) [\ #note[*#change.at.slice(0, 10), #change.status.replace("-", " ").* #change.reason]]
      #if item.changes.all(change => change.reason != item.finding) [\ #note[*#item.observed.slice(0, 10).* #item.finding]]
    ],
    marked(if item.overdue { "overdue" } else { item.status }),
  ))
  #left-out(register.items.len() - most-items, [poam.json])
]

#if register.controls != () [
  = Controls that only a series can inform
  #lead[
    Controls bind organisations. This history can support a statement or contradict it, for this one tool; it never satisfies one.
    The summaries and the links are huntproof's or the plan's, and NIST does not endorse them.
  ]
  #if data.conclusion != none { conclusion(data.conclusion) }
  #entries((23mm, 1fr, 28mm), first(register.controls, most-controls), control => (
    narrow(control.label),
    [
      #if control.official == none { control.summary } else { control.official } \ #note(control.rationale) \ #note[*#control.finding*]
      #for each in first(control.attestations, 3) [\ #note[Attested by #each.by, from #each.date to #each.until (#each.standing.replace("-", " ")).]]
      #if control.attestations.len() > 3 { note[trend.json has #(control.attestations.len() - 3) more.] }
    ],
    status(control.status),
  ))
  #left-out(register.controls.len() - most-controls, [trend.json])
]

#if register.notices.map(notice => notice.text) != data.first_notices [
  = All that happened
  #entries((14mm, 1fr), first(register.notices, most-notices), notice => (when(notice), notice.text))
  #left-out(register.notices.len() - most-notices, [trend.json])
]

= The evidence
#block(breakable: false, sticky: true, {
  set text(size: 9.2pt)
  facts(width: 16mm, ("Register", digest(register.id)), ("Head", [#digest(register.head) #note[after entry #register.entries]]))
})
#if sealed != () {
  sheet(
    columns: (auto, 1fr, auto),
    header: ("Run", "Package digest", "Figures"),
    ..last(sealed, most-runs).map(run => (str(run.is.run), digest(run.is.package), if run.is.recomputed [scored again] else [as its signer recorded])).flatten(),
    after: left-out(sealed.len() - most-runs, [trend.json]),
  )
}

#block(breakable: false, above: 2em)[
  = Method and limits
  - A regression is a difference from the baseline whose whole 95% interval lies on the worse side. Generated cases are paired by
    storyline and level, and others case by case. From rules 2, expert cases are left out and a storyline counts as one cluster. A regression is looked
    for in misses, false alarms, the hunt, and each gated rate or score. Each figure has up to about a 1 in 40 chance of showing one by luck.
  - "No change shown" does not mean unchanged: the interval says how large a change could have gone unseen.
  - Every entry's signature and link was checked. #if data.trusted [Each signer is a trusted one.] else [The signers were not checked against a trusted certificate.]
    #if register.timestamped == 0 [No entry has a timestamp, so the dates are the signers' claims.] else [Entries with a timestamp that agrees with their date: #register.timestamped of #register.entries. It is only as good as its authority.]
  - Cutting entries off the end of a register leaves a whole chain, and a key's holder can write a new one. A machine that saw the
    longer one refuses it. Elsewhere, a head that was handed over earlier or a later package shows it. A run that was made outside the register is not in it.
  - The tool's name and version, and the role that accepts a risk, are the signers' word.
  - `huntproof verify` works this report out again from the signed entries that come with it. With `--packages`, it also
    scores each run again.

  #note(spelled-out)
]
