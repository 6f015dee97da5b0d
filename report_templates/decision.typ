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

// A run judges one use. Showing all four keeps "ready" from being read as ready for anything.
#let uses = block(above: 5pt, grid(
  columns: (1fr, 1.75fr, 1fr, 1.1fr),
  column-gutter: 3pt,
  inset: (x: 6pt, y: 5pt),
  fill: (x, y) => if decision.uses.at(x).first() == judged { tone(tone-word).lighten(92%) } else { wash },
  stroke: (x, y) => if decision.uses.at(x).first() == judged { 1pt + tone(tone-word) },
  ..decision.uses.map(((use, meaning)) => {
    set text(size: 8.5pt, fill: if use == judged { ink } else { faint })
    set par(leading: 0.45em)
    [*#upper(use.first())#use.slice(1):* #if use == judged { status(tone-word, words: if decision.stands { auto } else [run again]) } else [not judged] \ #meaning]
  }),
))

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
          inconclusive: if gate.above == none { "on either side of the limit" } else { "not all of which passes" },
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
        [On these cases, against #counted(data.gates.count, "gate") (pass mark#if data.gates.count != 1 [s]): #data.gates.tally.]
        if decision.findings != "" [ #box[Findings: #decision.findings.]]
        if decision.cautions != () { parbreak(); text(size: 9.5pt, weight: "bold", decision.cautions.join(" ")) }
      },
    )
    uses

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

    let led((lead, rest)) = [*#lead* #rest]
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
