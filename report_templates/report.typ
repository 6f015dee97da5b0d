#import "parts.typ": *
#let overview = data.overview
#let is-copy = data.edition == "copy"

#set document(title: overview.title)
#set text(font: "Libertinus Serif", size: 10.5pt, fill: ink, lang: "en")
#set par(leading: 0.58em, spacing: 0.95em)
#set page(
  paper: "a4",
  margin: (x: 20mm, top: 20mm, bottom: 20mm),
  header: if is-copy { align(center, text(fill: orange, weight: "bold", size: 9pt)[COPY. Rendered again from the evidence, and not signed.]) },
  footer: context note[huntproof readiness report, ledger #overview.ledger.head.slice(0, 12) #h(1fr) #counter(page).display("1 of 1", both: true)],
)
#show heading.where(level: 1): set text(size: 15pt)
#show heading.where(level: 1): set block(above: 1.5em, below: 0.75em)
#show heading.where(level: 2): set text(size: 11.5pt)
#show heading.where(level: 2): set block(above: 1.3em, below: 0.7em)
#show raw: set text(font: "DejaVu Sans Mono", size: 8pt)
#show title: set text(size: if overview.title.len() > 90 { 13pt } else { 21pt })

#pdf.attach(if data.edition == "summary" { "summary.json" } else { "results.json" }, relationship: "data", mime-type: "application/json", description: "Every figure, gate and control")

#title()
#let subject = overview.subject
#facts(
  ("Subject", [*#subject.name*#if subject.version != none [, version #subject.version] #note[(#subject.kind#if subject.model != none [, model #subject.model])]]),
  ..if overview.organization != none { (("Run for", overview.organization),) },
  ("Run", [#overview.started to #overview.ended]),
  ("Tested with", [#overview.tested Cases: #overview.origins.]),
)

#v(6pt)
#block(width: 100%, inset: 13pt, fill: tone(overview.verdict).lighten(92%), stroke: (left: 4pt + tone(overview.verdict)), {
  text(size: 24pt, weight: "bold", fill: tone(overview.verdict), (ready: "Ready", not-ready: "Not ready", inconclusive: "Inconclusive").at(overview.verdict))
  text(size: 14pt)[ #h(4pt) for the use _#overview.at("use")_]
  parbreak()
  text(size: 12.5pt)[#(
      ready: "On these cases, the evidence shows that the subject may",
      not-ready: "On these cases, the evidence shows that the subject should not",
      inconclusive: "The evidence does not show whether the subject may",
    ).at(overview.verdict) #overview.use_meaning.]
  if overview.cautions != () { parbreak(); strong(overview.cautions.join(" ")) }
  if overview.supplied != none { parbreak(); strong(overview.supplied) }
  if overview.custom_gates { parbreak(); strong[The plan's own gates replaced the default ones for this use.] }
  if overview.overridden != () { parbreak(); strong[These mappings are not the built-in ones: #overview.overridden.join(", ").] }
})

= Why
#list(spacing: 0.85em, ..overview.reasons)

The gates, all listed on the next page: #overview.gate_tally. Figures in brackets are 95% intervals. They hold for these
cases, and not for production.

= Who signed
#facts(
  ("Signer", [#data.signer.name #note(if data.signer.self_signed [(self-signed certificate)] else [(verifying can check its issuer)])]),
  ("Certificate SHA-256", code(data.signer.fingerprint)),
  ("Plan digest", code(overview.plan_digest)),
  ("Ledger head", code(overview.ledger.head)),
)
#note[A name in a certificate is only a claim. Get these three values from the signer by another route, and compare them.]

#pagebreak()
= Gates
A gate is met when its whole interval passes, and not met when its whole interval fails. The bar shows the interval, the
dot the value, and the upright line the limit. #if not overview.custom_gates [The limits are huntproof's defaults, not NIST's.]

#sheet(
  columns: (1fr, auto, auto, auto, auto, auto),
  header: ("Figure", "Gate", "Measured", "Cases", "Interval", "Status"),
  ..overview.gates.map(gate => (
    [#gate.meaning \ #note(gate.figure)],
    gate.limit,
    if gate.shown != none [#gate.shown.text \ #note(gate.shown.range)],
    if gate.shown != none [#gate.shown.cases #for part in gate.shown.unanswered.split(", ") [\ #note(part)]],
    bar(gate.shown, mark: gate.mark, span: gate.span, width: 26mm),
    [#status(gate.status) #if gate.more_cases != none [\ #note[about #gate.more_cases more]]],
  )).flatten(),
)

#include "origins.typ"
#include "investigation.typ"
#include "hunt.typ"

= MITRE ATT&CK
#let attack = data.attack
#if attack.tested == 0 [
  Not assessed: no case that ran has a key for techniques, or the subject has no way to name one.
] else [
  #block(sticky: true)[The cases' keys hold #attack.tested of the #attack.known techniques and sub-techniques in ATT&CK Enterprise #attack.version.
  The rest are not assessed. A technique counts as found in a case when the subject named it in every trial, in an
  investigation with evidence, where another defensible technique for the step will do too. It counts under each tactic that it serves. These are counts, without intervals.]

  #let share(found, cases) = if cases == 0 { (absent, none) } else {
    ([#found of #cases], box(width: 20mm, height: 6pt, fill: wash, rect(width: 100% * found / cases, height: 100%, fill: blue)))
  }
  #whole-sheet(
    columns: (1fr, auto, auto, auto, auto, auto, auto),
    align: (left, right, right, left, right, left, right),
    header: ("Tactic", "Tested", "In hunts", "", "In investigations", "", "Chains broke"),
    ..attack.tactics.map(tactic => (
      tactic.name,
      [#tactic.tested of #tactic.known],
      share(tactic.found - tactic.traced, tactic.cases - tactic.investigated),
      share(tactic.traced, tactic.investigated),
      if tactic.investigated > 0 { str(tactic.breaks) },
    )).flatten(),
  )

  #if attack.missed > 0 { block(breakable: false, above: 1.5em)[
    == Techniques missed most often
    #attack.missed were missed at least once. "Near" means that only the parent or a child was named.
    #if attack.missed > attack.most_missed.len() [The attached results.json has them all.]
    #sheet(
      columns: (auto, 1fr, auto, auto, auto),
      align: (left, left, right, right, right),
      header: ("Id", "Technique", "Cases", "Found", "Near"),
      ..attack.most_missed.flatten().map(str),
    )
  ] }
]
#if attack.unknown > 0 [
  The subject gave well-formed ids that version #attack.version lacks (#attack.unknown in all). They earned nothing, though
  they may belong to a later version: #attack.some_unknown.join(", ").
]

#include "controls.typ"
#include "method.typ"
