#import "parts.typ": *
#let controls = data.controls

#let measured(shown) = if shown == none [no figure] else [#shown.text (#shown.range), #counted(shown.cases, "case")#if shown.unanswered > 0 [, #shown.unanswered unanswered]]

#let evidence(row) = {
  let checks = if row.checks != () and row.status == "not-assessed" {
    ([This run has no figure for #row.checks.map(check => check.figure).join(", ").],)
  } else {
    row.checks.map(check => [#check.figure: #measured(check.shown). Must be #check.limit: #text(fill: tone(check.status), weight: "bold", check.status.replace("-", " ")).])
  }
  let lines = (
    row.rationale,
    ..if row.official != none { (text(fill: ink, emph[“#row.official”]),) },
    ..row.parameters.map(((id, meaning, value)) => [#meaning (#id): #if value == none [not given] else { text(fill: ink, value) }]),
    ..checks,
    ..row.related.map(each => [#each.figure: #measured(each.shown). It decides nothing.]),
    ..if row.more_parts > 0 { ([#row.more_parts more of its parts are in data/results.json.],) },
  )
  note(lines.join(linebreak()))
}

#let standing(row) = for (number, standing) in row.attestations {
  linebreak()
  note[attestation #number#if standing != "in-force" [: #standing] else if row.status != "attested" [: not enough alone]]
}

#pagebreak(weak: true)
= Appendix A. Control statements
#if controls.catalogs != "" { lead(note[Quotations are from the catalogues that the plan supplied: #controls.catalogs.]) }
#for family in controls.families.filter(family => family.rows != ()) [
  == #family.title
  #lead(note(if family.is_ours [
    The ids are NIST's. The summaries, links and limits are huntproof's, and NIST does not endorse them.
  ] else [
    The plan supplied these summaries, links and limits. They are neither huntproof's nor NIST's.
  ]))
  #entries((23mm, 1fr, 28mm), family.rows, row => (
    narrow(row.label),
    [#row.summary \ #evidence(row)],
    [#status(row.status)#if row.basis == "series" [\ #note[takes a series]]#standing(row)],
  ))
]
#left-out(controls.more_statements, [data/controls.csv])

#if controls.attestations != () [
  == Attestations
  #lead[These are the plan's word: the attesters did not sign them, and the test did not check them. One counts only if it held from the run's start to its end.]
  #entries((8mm, 1fr, 24mm, 18mm), controls.attestations.enumerate(start: 1), ((number, each)) => (
    str(number),
    [
      *#each.by* #note[for #each.labels]
      #if each.statement != none [\ #emph[“#each.statement”]]
      #if each.reference != none [\ #note[Reference: #each.reference]]
    ],
    [#each.date \ to #each.until],
    status(each.standing),
  ))
  #left-out(controls.more_attestations, [data/inputs/plan.json])
]

= Appendix B. Names and credits
#{
  set text(size: 9.2pt)
  facts(..data.overview.names)
}

#note[MITRE ATT&CK® is a registered trademark of The MITRE Corporation, which does not endorse this report. #data.attack.notice]
#for licence in data.sources.licences { parbreak(); note(licence) }
#left-out(data.sources.more_licences, [data/results.json])
