#import "decision.typ": *
#import "gates.typ": gates-section
#show: readiness-pages
#pdf.attach("results.json", relationship: "data", mime-type: "application/json", description: "Every figure, gate and control")

#first-page
#pagebreak(weak: true)

#[
  #show outline.entry: set block(above: 0.62em)
  #show outline.entry.where(level: 2): set text(size: 9.2pt)
  #set outline.entry(fill: line(length: 100%, stroke: (paint: luma(150), thickness: 0.6pt, dash: "dotted")))
  #heading(outlined: false, bookmarked: true)[Contents]
  #outline(title: none, indent: 1.2em)

  #heading(outlined: false, bookmarked: true)[How to read this report]
  #set text(size: 9.5pt)
  #facts(
    width: 24mm,
    ("Subject", [The tool that was tested. Page 1 gives the verdict on it, the reasons, the next steps and what was not tested.]),
    ("Case", [A problem whose right answer, its _key_, is known: an _investigation_ of an alert and its logs, or a threat report with tasks on it, called a _hunt_. An _attempt_ is one try at a case or task.]),
    ("Figure", [A rate of errors, as a percentage, or a score from 0 to 1. Each has one definition, which is printed beside it.]),
    ("Interval", [The range that the figure may well have on more cases of the same kind (95%). It stands in brackets. Fewer cases, or fewer kinds of alert, make it wider. It does not hold for production.]),
    ("Unanswered", [An attempt that was refused, cut short, unreadable or empty, or that never got through. It takes the worst score. That is a rule of scoring, and does not mean that the tool did the wrong thing.]),
    ("Baseline", [A built-in analyst that follows simple rules, on the same cases. It shows what a score is worth.]),
    ("Ledger entry", [A numbered record of one request, reply, query or action. The package's data/evidence.html shows each, as does `huntproof trace PACKAGE NUMBER`.]),
    ("Signs", (status("met", words: "met or supported"), status("not-met", words: "not met or contradicted"), status("inconclusive"), status("not-assessed", words: "not assessed, which is no zero")).join(h(1em))),
    ("Text", [A name that ends in an ellipsis (…) is shortened, and the package has it in full. #spelled-out]),
  )
]
#pagebreak()

#gates-section
#uses-section
#workload-section
#include "findings.typ"
#include "investigation.typ"
#include "diagnosis.typ"
#include "hunt.typ"
#include "groups.typ"
#include "origins.typ"
#include "attack.typ"
#include "controls.typ"
#include "method.typ"
#include "appendices.typ"
