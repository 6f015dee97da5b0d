#import "parts.typ": *
#let hunt = data.hunt

// Each task as a box, coloured by the larger source of its errors.
#let task-graph(graph) = layout(page => {
  let (width, height, step) = (25mm, 8.6mm, 14.5mm)
  let centre(node) = page.width * node.across
  let spreads(node) = node.inherited >= 0.05
  box(width: 100%, height: step * (graph.levels - 1) + height, {
    for (from, to) in graph.edges.map(edge => edge.map(index => graph.nodes.at(index))) {
      let (top, bottom) = (step * from.level + height, step * to.level)
      let carries = spreads(to) and from.own + from.inherited >= 0.05
      place(curve(
        stroke: if carries { 0.8pt + violet } else { 0.4pt + luma(175) },
        curve.move((centre(from), top)),
        curve.cubic((centre(from), top + 5mm), (centre(to), bottom - 5mm), (centre(to), bottom)),
      ))
    }
    for node in graph.nodes {
      let (colour, share) = if node.inherited > node.own { (violet, node.inherited) } else { (orange, node.own) }
      place(dx: centre(node) - width / 2, dy: step * node.level, box(
        width: width,
        height: height,
        radius: 2pt,
        fill: colour.lighten(100% - 55% * share),
        stroke: if spreads(node) { 1.3pt + violet } else { 0.4pt + faint },
        align(center + horizon, text(size: 7.8pt, { set par(leading: 0.35em); [*#node.id* \ #node.text] })),
      ))
    }
  })
})

= The hunt, task by task
#if not hunt.was_run [
  Not assessed: the plan holds no hunt.
] else [
  Scores run from 0 to 1, under _#hunt.first;_: #hunt.first_meaning. The baseline (the ring on each bar) is the built-in
  analyst, which uses only keywords and patterns. The constant is the best single answer found for these very cases, so it
  is high when they are few or alike; it leaves out the patch. A score is worth only what it adds to those two.

  #let reference(shown) = if shown != none { shown.text }
  #sheet(
    columns: (auto, auto, auto, auto, auto, auto, 1fr),
    align: (left, left, left, right, right, right, left),
    header: ("Task", "Score", "0 to 1", "Baseline", "Constant", "Cases", "Unanswered"),
    ..hunt.rows.map(row => (
      if row.is_total { strong(row.title) } else { row.title } + if row.recall_only [ †],
      with-range(row.subject, counted: true),
      bar(row.subject, beside: row.baseline, width: 28mm),
      reference(row.baseline),
      reference(row.constant),
      if row.subject != none { str(row.subject.cases) },
      if row.subject != none { note(row.subject.unanswered) },
    ).map(cell => table.cell(fill: if row.is_total { wash }, cell))).flatten(),
  )
  #if hunt.rows.any(row => row.recall_only) { note[† Holds scores of recall alone, against partial keys. Precision is not assessed there.] }

  = Strategies
  #if hunt.best != none [#hunt.best] else [Only one of the subject's own strategies ran, so none is compared.]
  Lift is guided less the strategy, paired by case: above zero, guidance helped.

  #let priced = hunt.strategies.any(row => row.cost != none)
  #sheet(
    columns: (1fr, auto, auto, auto, auto) + if priced { (auto,) },
    align: (left, left, left, right, right, right),
    header: ("Strategy", "Score", "Lift", "Calls", "Tokens") + if priced { ("Cost",) },
    ..hunt.strategies.map(row => (
      [*#row.name* \ #note(row.meaning)],
      with-range(row.score),
      if row.lift != none { with-range(row.lift) },
      str(row.calls),
      number(row.tokens),
    ) + if priced { (number(row.cost),) }).flatten(),
  )

  = Where errors start and spread
  #if hunt.graph == none [
    Not assessed: that takes the strategy _repaired_ beside _guided_.
  ] else {
    block(breakable: false)[
      Findings flow downwards. Each box gives the score that the task lost as *own + inherited*. Own error remains when
      the task is given the true earlier findings; inherited error is what those win back.
      #text(fill: orange)[*Orange*] shows where errors start, and #text(fill: violet)[*violet*], with a thick border, where
      they spread to. A star marks an inherited error whose interval excludes zero; the others may be chance.

      #task-graph(hunt.graph)
    ]
  }

  #if hunt.misled != () [
    == After one wrong finding is planted
    #sheet(
      columns: (1fr, auto, auto),
      align: (left, left, right),
      header: ("Figure", "Measured", "Cases"),
      ..hunt.misled.map(row => (row.meaning, with-range(row.shown), str(row.shown.cases))).flatten(),
    )
  ]
]
