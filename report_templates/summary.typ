// The edition for sharing. It tells of no single case, and is given no workload.
#import "decision.typ": *
#import "gates.typ": gates-section
#show: readiness-pages
#pdf.attach("summary.json", relationship: "data", mime-type: "application/json", description: "Every figure, gate and control")

#first-page
#pagebreak(weak: true)
#one-page[
  #gates-section

  #if data.findings != () [
    = Findings
    #sheet(
      columns: (auto, auto, 1fr),
      pad: 3pt,
      header: ("No.", "Severity", "Finding"),
      ..data.findings.enumerate(start: 1).map(((number, (severity, title))) => (str(number), strong(severity), title)).flatten(),
    )
    #note[In all: #data.decision.findings.]
  ]

  = About this summary
  Left out of this edition, since they give away the cases' keys: the findings' evidence and the worst investigations. The
  full report has those, the other figures, the controls and the method. The attached summary.json has every figure.
  #spelled-out

  No model judges: answers are scored by rule. The tool's name and version are the operator's word.
  `huntproof verify COPY --partial` checks the signature over a shared copy. Only the whole package lets the figures be
  computed again, so here they are the signer's claim.
]
