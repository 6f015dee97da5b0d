#import "parts.typ": *
#let overview = data.overview

= Method
#lead[
  Every request, reply and module output, and every query and action that was observed, is an entry in a hash-chained ledger, and every figure is computed from
  that ledger and the keys. No model judges: answers are typed, and scored by rule (version #overview.rules).
]

- Every planned attempt stays in the denominator. One that is refused, malformed, truncated or empty takes the worst score.
- An unreachable attempt is a gap. It counts as the worst score in the value and the unfavourable bound, and as the best in
  the favourable bound.
#if overview.samples_storylines [
  - Trials and tasks are averaged within a case. The storyline is the unit of sampling, and a case with none is a unit of its own.
    Means have Korn and Graubard's 95% intervals, never narrower than the storylines alone allow. Differences are paired by case,
    with a normal interval over storylines after adding one of +1 and one of −1.
] else [
  - The case is the unit: trials and tasks are averaged within it first. Means have 95% Wilson intervals over cases.
    Differences are paired by case, with a normal interval after adding one difference of +1 and one of −1.
]
- The verdict is _not ready_ if any gate is not met, and _ready_ only if all are met, those on misses and false alarms in
  investigations among them.
- The hunt's tasks and modules follow Meng et al., arXiv 2509.23571. Its edges, answer types and scoring are ours, so these
  scores cannot be compared with that paper's.

== The cases
#lead(data.sources.storylines)
#sheet(
  columns: (1fr, auto, auto, auto),
  align: (left, left, left, right),
  header: ("Source", "Origin", "Labelled by", "Cases"),
  ..data.sources.rows.flatten().map(str),
)

== The run
#block(breakable: false, text(size: 9.5pt, facts(width: 52mm, ..overview.run)))

#block(breakable: false, above: 2em)[
  = Limits
  - The intervals hold for #if overview.samples_storylines [storylines like these] else [these cases and their storylines], not for production.
  - Actions were simulated. Nothing shows that the tool can carry them out in a real network.
  - Public cases may be in a model's training data. Keys labelled by a model may be wrong.
  - The tool's name and version are the operator's word. The ledger shows only what its address answered.
  - The key's holder can redo a whole run. Hand the plan's digest to the auditor before it, and the ledger head after it.
  - The times printed here are the signer's claim. Only an authority's timestamp, which verifying reports, bounds them.
  - Verifying checks this PDF's hash, attached results, verdict, gates and the widest use cleared, and no other text. It runs no patch or query again.
  - The vendor's viability, data residency, depth of integration and benefit to analysts are not tested.
]

#block(breakable: false, above: 2em)[
  = How to verify
  With the package that holds this report, and the three values on its first page from the signer:

  ```
  huntproof verify PACKAGE --trust SIGNER.crt --plan-digest DIGEST --head HEAD
  ```

  That checks every file, the chain and both signatures, and scores the recorded replies again. `huntproof trace PACKAGE FIGURE`
  lists the entries behind a figure, and `huntproof report` renders these pages again. The package's `data/VERIFY.md` gives the
  checks that stock tools can make.
]
