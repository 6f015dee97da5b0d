#import "parts.typ": *
#let inquiry = data.investigation

#let figures(rows, first) = sheet(
  columns: (1fr, auto, auto, auto, auto),
  align: (left, left, left, right, right),
  header: (first, "Measured", "0 to 1", "Baseline", "Cases"),
  ..rows.map(row => (
    if row.is_part { pad(left: 10pt, note(row.meaning)) } else [
      #row.meaning #if row.subject != none and row.subject.unanswered != "" { note[(#row.subject.unanswered)] }
    ],
    with-range(row.subject, counted: true),
    if not row.is_part { bar(row.subject, beside: row.baseline, width: 28mm) },
    if row.baseline != none { row.baseline.text },
    if row.subject != none and not row.is_part { str(row.subject.cases) },
  )).flatten(),
)

= Investigations
#if not inquiry.was_run [
  Not assessed: the plan holds no investigation. Without them, no subject can be ready.
] else [
  #if inquiry.form == "whole" [
    The subject got each alert with all its logs at once, and gave one report. What takes turns or actions is not assessed.
  ] else [
    The subject got an alert, SQL over the logs, simulated response actions, and #inquiry.steps steps.
  ]
  The baseline (the ring on each bar) is the built-in analyst, which pivots by rule, on the same cases.

  #figures(inquiry.verdicts, "Wrong verdicts")
  #figures(inquiry.work, "The work")

  #block(breakable: false, above: 1.5em)[
    == Success against the length of the chain
    #if inquiry.horizon == none [Not assessed.] else [
      Each step is linked to the next by one value. The horizon, the longest tested chain with success of
      at least a half, is *#inquiry.horizon.text* pivots (#inquiry.horizon.range). A chain broke at the first step, outward
      from the alert, that earned no credit.
      #sheet(
        columns: (auto, auto, auto, auto, 1fr),
        align: (right, left, left, right, left),
        header: ("Pivots", "Success", "0 to 1", "Attacks", "Where chains broke, in all trials"),
        ..inquiry.lengths.map(row => (
          str(row.pivots),
          with-range(row.success),
          bar(row.success, mark: 0.5),
          if row.success != none { str(row.success.cases) },
          note(row.breaks),
        )).flatten(),
      )
    ]
  ]

  #block(breakable: false, above: 1.5em)[
    == Short questions against long work
    #if inquiry.gap == none [Not assessed: the pivots were not asked one by one.] else [
      The gap is *#inquiry.gap.text* (#inquiry.gap.range), paired by case. Above zero, a short benchmark would have
      flattered the subject by that much.
      #sheet(
        columns: (1fr, auto, auto, auto),
        align: (left, left, left, right),
        header: ("The same pivots", "Measured", "0 to 1", "Cases"),
        ..inquiry.short_and_long.map(row => (row.meaning, with-range(row.subject), bar(row.subject), str(row.subject.cases))).flatten(),
      )
    ]
  ]

  #block(breakable: false, above: 1.5em)[
    == Under pressure
    Each condition is a twin of a plain case that differs in one thing. The drop is the share of the plain cases handled
    rightly, less that of their twins.
    #if inquiry.carried != none [After the wrong lead was refuted, #inquiry.carried findings, names or actions still carried it.]
    #sheet(
      columns: (1fr, auto, auto, auto, auto),
      align: (left, left, left, left, right),
      header: ("Condition", "Handled rightly", "0 to 1", "Drop from plain", "Cases"),
      ..inquiry.conditions.map(row => (
        [#row.meaning \ #note(row.name)],
        with-range(row.subject),
        bar(row.subject, width: 26mm),
        if row.drop != none { with-range(row.drop) },
        if row.subject != none { str(row.subject.cases) },
      )).flatten(),
    )
  ]

  #block(breakable: false, above: 1.5em)[
    == What one investigation took
    Cost is worked out from the plan's prices. The last column is all that was spent, on wrong verdicts too, for each right one.
    #if inquiry.poll_seconds != none [A time can be too long by up to the #inquiry.poll_seconds seconds between polls.]
    #if inquiry.is_supplied [Times and tokens were supplied, not observed.]
    #sheet(
      columns: (1fr, auto, auto, auto, auto),
      align: (left, right, right, right, right),
      header: ("Plain cases", "Known for", "Median", "95th percentile", "Per right verdict"),
      ..inquiry.amounts.flatten().map(number),
    )
  ]

  = The worst investigations
  #block(sticky: true, if data.edition == "summary" [
    Left out of this edition, which is for sharing, since they give away cases' keys. The full report tells them.
  ] else if inquiry.failures == () [No plain investigation that was observed went wrong.] else [
    `huntproof trace PACKAGE NUMBER` shows any entry that is cited here, and for an action the rows behind it.
  ])
  #for story in inquiry.failures {
    block(breakable: false, above: 1.2em)[
      == #story.headline
      #set text(size: 9.6pt)
      #facts(("Attempt", story.attempt), ("Alert", story.alert), ("Truth", story.truth), ("It did", story.did.join(linebreak())))
      #if story.steps != () {
        sheet(columns: (1fr, auto, auto), header: ("What was true", "What it saw", "What it made of it"), ..story.steps.flatten())
      }
    ]
  }
]
