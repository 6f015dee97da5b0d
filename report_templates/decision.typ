// The first page, from which an executive can decide.
#import "page.typ": *
#import "charts.typ": *
#let (decision, overview) = (data.decision, data.overview)
#let name = if decision.title == none { "Readiness report" } else { decision.title }

#let readiness-pages = pages.with(
  name,
  {
    label-text[AI SOC readiness report#if data.edition == "summary" [: summary for sharing]]
    if data.edition == "copy" { h(1em); text(size: 8.5pt, fill: orange, weight: "bold")[COPY. Rendered again from the evidence, and not signed.] }
  },
  [huntproof, ledger #digest(overview.head, digits: 12)],
)

// A verdict that would not stand, or that says nothing of the use, never takes its own colour.
#let tone-word = if decision.stands and decision.earns_use { decision.verdict } else { "inconclusive" }

#let judged = if decision.earns_use { decision.use }

#let capital(word) = upper(word.first()) + word.slice(1)
#let led((lead, rest)) = [*#lead* #rest]

// Only the intended use has the verdict's own words, which `verify` reads on this page.
#let standing(each) = if each.use == judged {
  status(tone-word, words: if decision.stands { auto } else [run again])
} else if each.verdict == none [not judged] else {
  status(each.verdict, words: (ready: "cleared", not-ready: "failed", inconclusive: "undecided").at(each.verdict))
}

// Showing all four keeps "ready" from being read as ready for anything.
#let uses = block(above: 5pt, grid(
  columns: (1fr, 1.65fr, 1fr, 1.15fr),
  column-gutter: 3pt,
  inset: (x: 6pt, y: 5pt),
  fill: (x, y) => if decision.uses.at(x).use == judged { tone(tone-word).lighten(92%) } else { wash },
  stroke: (x, y) => if decision.uses.at(x).use == judged { 1pt + tone(tone-word) },
  ..decision.uses.map(each => {
    set text(size: 8.5pt, fill: if each.use == judged { ink } else { faint })
    set par(leading: 0.45em)
    [*#capital(each.use):* #standing(each) \ #each.meaning]
  }),
))

#let uses-section = if decision.reach != none [
  = The four uses
  #lead[
    Each use keeps the gates of the one before it, and asks more. The verdict is on _#(decision.use)_, which the plan named.
    The other uses are judged on the same cases, each by its own gates.
  ]
  #entries((38mm, 25mm, 1fr), decision.uses, each => (
    [*#capital(each.use)* \ #note(each.meaning)],
    standing(each),
    [#each.needs #for gate in each.gates [\ #note(gate)]],
  ))
]

#let workload = decision.workload
#let workload-strip = if workload != none {
  [= What it would mean for you]
  block(below: 8pt, text(size: 9.5pt)[#workload.condition:])
  grid(
    columns: (1fr, 1fr, 1fr, 1.45fr),
    column-gutter: 3pt,
    inset: (x: 6pt, y: 6pt),
    fill: wash,
    ..workload.headlines.map(((name, (value, range))) => {
      set par(leading: 0.45em)
      [#text(size: 14pt, weight: "bold", fill: navy, value) \ #text(size: 8.5pt, name) \ #note[could be #range]]
    }),
  )
  block(above: 5pt, note[For #workload.given. It assumes that your alerts are like these cases. “Your workload” has the other assumptions.])
}

#let workload-section = if workload != none [
  = Your workload
  #lead[The plan gives #workload.given. #workload.condition, that work would change as follows.]
  #sheet(
    columns: (auto, auto, auto, 1fr),
    header: ("Figure", "Estimate", "Could be", "What it counts"),
    ..workload.rows.map(((name, shown, basis)) => (
      name,
      ..if shown == none { (note[unknown], []) } else { (strong(shown.first()), shown.last()) },
      note(basis),
    )).flatten(),
  )
  == What this assumes
  #list(..workload.assumptions.map(led))
]

#let reason(each) = if "gate" in each {
  let gate = each.gate
  (
    status(gate.status),
    [
      *#gate.topic#if gate.apart != none [, #gate.apart]: #gate.shown.text#if gate.ends == ("0", "1") [ out of 1].* It must be #gate.limit#if gate.above != none [, #gate.above]. \
      #text(size: 9pt, fill: faint)[
        #if gate.meaning != none [#gate.meaning.] From #counted(gate.shown.cases, "case")#if gate.shown.storylines != none [ of #counted(gate.shown.storylines, "storyline")], it could be #gate.shown.range,
        #(
          met: "all of which passes",
          not-met: "all of which fails",
          inconclusive: if gate.rerun { "but these cases are no fair sample" } else if gate.above == none { "on either side of the limit" } else { "not all of which passes" },
        ).at(gate.status).
        #if gate.shown.unanswered > 0 { text(fill: ink)[#counted(gate.shown.unanswered, "attempt") gave no usable answer#if gate.shown.unanswered_are_worst [ and took the worst score.] else [, which this figure does not count.]] }
      ]
    ],
    gate-bar(gate),
  )
} else { (status(each.status), grid.cell(colspan: 2)[*#each.topic* #each.text]) }

#let first-page = one-page(
  {
    set heading(outlined: false, bookmarked: true)
    title()
    strip(
      ("Tool tested", decision.subject + if decision.version != none { ", version " + decision.version }),
      ..if decision.organization != none { (("Run for", decision.organization),) },
      ("Tested on", decision.cases),
      ("Date", decision.day),
    )
    banner(
      tone-word,
      text(size: 18pt, if decision.stands and not decision.earns_use [Ready only by the plan's own, weaker gates] else if decision.stands [
        #(ready: "Ready to", not-ready: "Not ready to", inconclusive: "Inconclusive: not shown ready to").at(decision.verdict) #decision.use_meaning
      ] else [Sealed as #decision.verdict.replace("-", " "), which would not stand]),
      {
        if decision.answer != none and decision.stands { block(below: 7pt, text(size: 11.5pt, decision.answer)) }
        [On these cases, against #counted(data.gates.count, "gate") (pass mark#if data.gates.count != 1 [s]): #data.gates.tally.]
        if decision.findings != "" [ #box[Findings: #decision.findings.]]
        if decision.cautions != () { parbreak(); text(size: 9.5pt)[*Take care.* #decision.cautions.join(" ")] }
      },
    )
    uses
    if decision.reach != none { block(above: 7pt, text(size: 9.5pt, led(decision.reach))) }

    [= Why]
    {
      set par(leading: 0.45em)
      grid(
        columns: (27mm, 1fr, 42mm),
        column-gutter: 0pt,
        inset: (x, y) => (y: 8pt, right: if x == 1 { 12pt } else { 0pt }),
        stroke: (top: 0.4pt + rule),
        ..decision.reasons.map(reason).flatten(),
      )
    }
    if decision.reasons.any(each => "gate" in each) { block(above: 3pt, gate-key) }

    workload-strip

    block(above: 20pt, grid(
      columns: (1fr, 1fr),
      column-gutter: 20pt,
      [= What to do next
        #enum(spacing: 0.8em, ..decision.steps.map(led))],
      [= What was not tested
        #list(spacing: 0.8em, ..decision.untested.map(led))],
    ))
  },
  foot: {
    seal-box(
      (if data.edition == "copy" { "Original signed by" } else { "Signed by" }, [
        #data.signer.name#if data.signer.self_signed [, self-signed] \
        #text(fill: faint)[A name is only a claim: get the three values below from the signer by another route.]
      ]),
      ("Certificate SHA-256", digest(data.signer.fingerprint)),
      ("Plan digest", digest(overview.plan_digest)),
      ("Ledger head", digest(overview.head)),
    )
  },
)
