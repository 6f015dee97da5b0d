#import "charts.typ": *
#let hunt = data.hunt

// Each task as a box. The darker, the more it lost; a thick border shows that it inherited error.
#let task-graph(graph) = {
  let (whole, width, height, step) = (170mm, 23mm, 8.6mm, 14mm)
  let centre(node) = whole * node.across
  let spreads(node) = node.inherited >= 0.05
  block(width: whole, height: step * (graph.levels - 1) + height, {
    for (from, to) in graph.edges.map(edge => edge.map(index => graph.nodes.at(index))) {
      let (start, end) = (step * from.level + height, step * to.level)
      let carries = spreads(to) and from.own + from.inherited >= 0.05
      place(top + left, curve(
        stroke: if carries { 1pt + navy } else { 0.4pt + luma(175) },
        curve.move((centre(from), start)),
        curve.cubic((centre(from), start + 5mm), (centre(to), end - 5mm), (centre(to), end)),
      ))
    }
    for node in graph.nodes {
      place(top + left, dx: centre(node) - width / 2, dy: step * node.level, box(
        width: width,
        height: height,
        radius: 2pt,
        fill: orange.lighten(100% - 50% * (node.own + node.inherited)),
        stroke: if spreads(node) { 1.6pt + navy } else { 0.4pt + faint },
        align(center + horizon, text(size: 7.2pt, { set par(leading: 0.3em); [*#node.id* \ #node.text] })),
      ))
    }
  })
}

= Threat-report tasks
#if not hunt.was_run [
  Not assessed: the plan holds no hunt.
] else [
  #lead[
    The tool read threat reports and answered tasks on each: the _hunt_. Scores run from 0 to 1, under the strategy _#hunt.first;_ (#hunt.first_meaning).
    The baseline, the hollow diamond in each chart, uses only keywords and patterns. The constant is the best single answer for these very
    cases, so it is high when they are few or alike; it leaves out the patch. A score is worth only what it adds to those two.
  ]

  #let reference(shown) = if shown != none { shown.text }
  #let has-missing = hunt.rows.any(row => row.subject.unanswered > 0)
  #let long = is-tall(hunt.rows.map(row => row.title), 1100)
  #block(breakable: long, {
    sheet(
      columns: (1fr, auto, auto, auto, auto, auto) + if has-missing { (auto,) },
      align: (left, left, left, right, right, right, right),
      pad: 3.1pt,
      long: long,
      header: ("Task", "Score", "From 0 to 1", "Baseline", "Constant", "Cases") + if has-missing { ("Unanswered",) },
      ..hunt.rows.map(row => (
        if row.is_total { strong(narrow(row.title)) } else { narrow(row.title) } + if row.recall_only [ †],
        with-range(row.subject),
        bar(row.subject, beside: row.baseline, width: 26mm),
        reference(row.baseline),
        reference(row.constant),
        str(row.subject.cases),
        ..if has-missing { (str(row.subject.unanswered),) },
      ).map(cell => table.cell(fill: if row.is_total { wash }, cell))).flatten(),
    )
    if hunt.rows.any(row => row.recall_only) { block(above: 6pt, note[† Holds scores of recall alone, against partial keys. Precision is not assessed there.]) }
    if hunt.untried > 0 { block(above: 6pt, note[Not assessed: #counted(hunt.untried, "other task"), which the plan left out or no case has a key for.]) }
    left-out(hunt.more_rows, [data/results.csv])
    if hunt.strategies.len() == 1 {
      let only = hunt.strategies.first()
      block(above: 6pt, note[
        Calls: #only.calls. Tokens: #number(only.tokens). #if only.cost != none [Cost: #only.cost.]
        Not assessed, since one strategy ran: which is best, and where errors start and spread.
      ])
    }
  })

  #if hunt.strategies.len() > 1 [
    == Strategies
    #lead(if hunt.best == none [Only one of the tool's own strategies ran, so none is compared.] else [
      #hunt.best Lift is guided less the strategy, paired by case: above zero, guidance helped.
    ])
    #let priced = hunt.strategies.any(row => row.cost != none)
    #sheet(
      columns: (1fr, auto, auto, auto, auto) + if priced { (auto,) },
      align: (left, left, left, right, right, right),
      header: ("Strategy", "Score", "Lift", "Calls", "Tokens") + if priced { ("Cost",) },
      ..hunt.strategies.map(row => (
        [*#row.name:* #row.meaning],
        with-missing(row.score),
        if row.lift != none { with-range(row.lift) },
        str(row.calls),
        number(row.tokens),
      ) + if priced { (number(row.cost),) }).flatten(),
      after: if hunt.graph == none { block(above: 6pt, note[Not assessed: where errors start and spread. That takes the strategy _repaired_ beside _guided_.]) },
    )
  ]

  #if hunt.graph != none [
    == Where errors start and spread
    #if hunt.graph.levels > 13 or hunt.graph.breadth > 7 [
      This workflow is too large to draw. The figures lift.repaired.TASK in data/results.csv show what each task inherited.
    ] else [
      #lead[
        Answers flow downwards. Each box gives the score that the task lost as *own + inherited*, and is darker the more it lost.
        Own error remains when the task is given the true earlier answers; inherited error is what those win back. Thick lines and
        borders show where errors spread. A star marks an inherited error whose interval excludes zero; the others may be chance.
      ]
      #figure(
        task-graph(hunt.graph),
        alt: "Each task's own and inherited error. " + hunt.graph.nodes.map(node => node.id + ": " + node.text).join("; "),
      )
    ]
  ]

  #if hunt.misled != () [
    == After one wrong answer is planted
    #sheet(
      columns: (1fr, auto, auto),
      align: (left, left, right),
      header: ("Figure", "Measured", "Cases"),
      ..hunt.misled.map(row => (row.meaning, with-missing(row.shown), str(row.shown.cases))).flatten(),
    )
  ]
]
