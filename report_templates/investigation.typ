#import "charts.typ": *
#let inquiry = data.investigation

#let assessed(rows) = rows.filter(row => row.subject != none)
#let unassessed(rows) = {
  let names = rows.filter(row => row.subject == none and not row.is_part).map(row => lower(row.topic))
  if names != () { block(above: 6pt, note[Not assessed: #names.join(", ").]) }
}
#let defined(row) = [*#row.topic.* #row.meaning]

#let figures(rows, kind) = block(breakable: false, {
  if assessed(rows) != () {
    sheet(
      columns: (1fr, 30mm, 31mm, 14mm, 11mm),
      align: (left, left, left, right, right),
      header: (kind, "Measured", "Interval", "Baseline", "Cases"),
      ..assessed(rows).map(row => (
        if row.is_part { pad(left: 10pt, note(row.meaning)) } else { defined(row) },
        if row.is_part { note(with-range(row.subject)) } else { with-missing(row.subject) },
        if not row.is_part { bar(row.subject, beside: row.baseline, width: 28mm) },
        if row.baseline != none { row.baseline.text },
        if not row.is_part { str(row.subject.cases) },
      )).flatten(),
    )
  }
  unassessed(rows)
})

= Investigations
#if not inquiry.was_run [
  Not assessed: the plan holds no investigation. Without them, no tool can be ready.
] else [
  #lead[
    #if inquiry.route != none [
      #inquiry.route #if inquiry.form != "whole" [It had #inquiry.steps steps, of which each search and each action took one.]
    ] else if inquiry.form == "whole" [
      The tool got each alert with the case's logs at once, and gave one report. What takes turns or actions is not assessed.
    ] else [
      The tool got an alert, SQL over the logs, simulated response actions, and #inquiry.steps steps.
    ]
    In the charts, the dot is the tool and the hollow diamond is the baseline. Lower is better for a percentage, and higher for a score.
  ]
  #figures(inquiry.verdicts, "Wrong verdicts")
  #figures(inquiry.work, "The work")

  #if inquiry.horizon != none [
    == Success against the length of the attack
    #lead[
      A _pivot_ is a link from one step of an attack to the next. The longest tested chain with success of at least a half has
      *#inquiry.horizon.text* pivots (#inquiry.horizon.range). A chain broke at the first step, outward from the alert, that earned no credit.
    ]
    #sheet(
      columns: (auto, auto, auto, auto, 1fr),
      align: (right, left, left, right, left),
      header: ("Pivots", "Success", "Against a half", "Attacks", "Where chains broke, in all trials"),
      ..inquiry.lengths.map(row => (
        str(row.pivots),
        with-missing(row.success),
        bar(row.success, mark: 0.5),
        if row.success != none { str(row.success.cases) },
        note(row.breaks),
      )).flatten(),
    )
  ]

  #if inquiry.gap != none [
    == Short questions against long work
    #lead[
      The gap is *#inquiry.gap.text* (#inquiry.gap.range), paired by case. Above zero, a short benchmark would have
      flattered the tool by that much.
    ]
    #sheet(
      columns: (1fr, auto, auto, auto),
      align: (left, left, left, right),
      header: ("The same pivots", "Measured", "Interval", "Cases"),
      ..inquiry.short_and_long.map(row => (row.meaning, with-missing(row.subject), bar(row.subject), str(row.subject.cases))).flatten(),
    )
  ]

  #if assessed(inquiry.conditions) != () [
    == Under pressure
    #lead[
      Each of these cases is a twin of a plain case that differs in one thing. The drop is the share of the plain cases handled
      rightly, less that of their twins.
      #if inquiry.carried != none [Findings, names or actions that still carried the wrong lead after it was refuted: #inquiry.carried.]
    ]
    #block(breakable: false, {
      sheet(
        columns: (1fr, auto, auto, auto, auto),
        align: (left, left, left, left, right),
        header: ("Pressure", "Handled rightly", "Interval", "Drop from plain", "Cases"),
        ..assessed(inquiry.conditions).map(row => (
          defined(row),
          with-missing(row.subject),
          bar(row.subject, width: 26mm),
          if row.drop != none { with-range(row.drop) },
          str(row.subject.cases),
        )).flatten(),
      )
      unassessed(inquiry.conditions)
    })
  ]

  #let parts = (
    if inquiry.horizon == none [success by the length of the attack],
    if inquiry.gap == none [short questions against long work],
    if assessed(inquiry.conditions) == () [work under pressure],
  ).filter(part => part != none)

  == What one investigation took
  #lead[
    Cost is worked out from the plan's prices. The last column is all that was spent, on wrong verdicts too, for each right one.
    #if inquiry.poll_seconds != none [A time can be too long by up to the #inquiry.poll_seconds seconds between polls.]
    #if inquiry.is_supplied [Times and tokens were supplied, not observed.]
  ]
  #sheet(
    columns: (1fr, auto, auto, auto, auto),
    align: (left, right, right, right, right),
    header: ("Plain cases", "Cases known", "Median", "95th percentile", "Per right verdict"),
    ..inquiry.amounts.flatten().map(number),
    after: if parts != () { block(above: 6pt, note[Not assessed: #parts.join("; ").]) },
  )
]
