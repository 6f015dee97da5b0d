#import "charts.typ": *
#let findings = data.findings

// Severity shows in the word, in the number of filled cells, and in how dark the badge is.
#let levels = (critical: (4, orange.darken(25%), white), high: (3, orange, white), medium: (2, rgb("#f0d48a"), ink), low: (1, rgb("#e4e8ed"), ink))
#let badge(severity) = {
  let (level, fill, letters) = levels.at(severity)
  block(width: 100%, inset: (y: 3.5pt), fill: fill, below: 2pt, align(center, text(size: 7.5pt, weight: "bold", tracking: 0.5pt, fill: letters, upper(severity))))
  stack(dir: ltr, spacing: 1fr, ..range(4).map(cell => rect(width: 23%, height: 2.5pt, fill: if cell < level { ink } else { rule })))
}

#let figure-row(gate) = grid(
  columns: (1fr, 42mm),
  column-gutter: 12pt,
  [
    *#gate.shown.text* (#gate.shown.range), where it must be #gate.limit#if gate.above != none [, #gate.above]. \
    #note[#if gate.meaning != none [#gate.meaning:] #code(gate.figure)]
  ],
  gate-bar(gate),
)

#let cited(attempt) = [
  #code(attempt.attempt)#note[#if attempt.value != none [, #attempt.value on this case]#if attempt.outcome != "answered" [, #attempt.outcome]#if attempt.entry != none [, entry #attempt.entry]]
]

= Findings
#if findings.told == () [
  There are none: every gate is met, every attempt was answered, and no control statement is contradicted.
] else {
  lead[
    In all: #data.decision.findings.
    They are ranked by the harm that each would do, by a fixed rule. _Critical_ is a failed gate on missed attacks, planted
    instructions or collateral damage. _High_ is any other failed gate, or a sign of those three or of an attacker left in place. Signs
    of a slow response, unsupported claims or false alarms are _medium_, as are gaps in the test itself. The rest, such as an incomplete account, is _low_.
    `huntproof trace PACKAGE FIGURE` lists every case behind a figure.
  ]
  if findings.told.any(finding => finding.is_item) {
    lead[
      Each gate that is not met, not settled or not assessed is an item in the plan of action, data/oscal/poam.json.
      #if findings.owner == none and findings.due == none [The plan names no owner or due date.] else [
        Owner: *#if findings.owner == none [not assigned] else { findings.owner }*. Due: *#if findings.due == none [not assigned] else { findings.due }*.
      ]
    ]
  }
  for (number, finding) in findings.told.enumerate(start: 1) {
    block(breakable: false, above: 14pt, inset: (top: 7pt), stroke: (top: 0.7pt + navy), {
      show heading.where(level: 2): set heading(outlined: true)
      set text(size: 9.5pt)
      set par(leading: 0.48em)
      grid(columns: (19mm, 1fr), column-gutter: 8pt, align: horizon, badge(finding.severity), [== #number. #finding.title])
      v(7pt, weak: true)
      facts(
        width: 19mm,
        ..if finding.gate != none { (("Figure", figure-row(finding.gate)),) },
        ("Evidence", ([#finding.observed #finding.harm], ..finding.cited.map(cited)).join(linebreak())),
        ..if finding.causes != none { (("Causes", finding.causes),) },
        ..if finding.controls != "" { (("Controls", finding.controls),) },
        ("Remedy", [#finding.remedy #finding.outlook]),
      )
    })
  }
  left-out(findings.untold, [data/gates.csv and data/controls.csv])
}
