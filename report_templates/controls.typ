#import "parts.typ": *

// Line breaks in a user's text could make a row taller than a page.
#let flat(value) = if type(value) == str { value.trim().replace("\n", " ") } else if type(value) == array { value.map(flat) } else if (
  type(value) == dictionary
) { value.pairs().map(((name, inner)) => (name, flat(inner))).to-dict() } else { value }
#let controls = flat(data.controls)

= Controls
Controls bind organisations. A test can support a statement or contradict it, for the tool's share, and never satisfies
one alone. A statement is _attested_ when the organisation vouches for it and, if it has checks, all are met. One run
never shows ongoing monitoring.

#sheet(
  columns: (1fr, ..(auto,) * controls.statuses.len()),
  align: (left + bottom, ..(right + bottom,) * controls.statuses.len()),
  header: ("Statements", ..controls.statuses.map(word => text(size: 8pt, word.replace("-", "\n")))),
  ..controls.families.map(family => (
    family.title,
    family.tally.zip(controls.statuses).map(((count, word)) => if count == 0 { note[–] } else { text(fill: tone(word), strong(str(count))) }),
  )).flatten(),
)
#if controls.catalogs != () { note[Quotations in these tables are from the catalogues that the plan supplied: #controls.catalogs.join("; ").] }

#let measured(shown) = if shown != none [
  #shown.text (#shown.range), #shown.cases #if shown.cases == 1 [case] else [cases]#if shown.unanswered != "" [\ *#shown.unanswered*]
]

#let evidence(row) = {
  set text(size: 8.5pt, fill: faint)
  set block(spacing: 4.5pt)
  if row.official != none { block(text(fill: ink, emph[“#row.official”])) }
  for (id, meaning, value) in row.parameters {
    block[#meaning (#id): #if value == none [not given] else { text(fill: ink, value) }]
  }
  if row.checks != () and row.related == () and row.status == "not-assessed" {
    block[This run has no figure for #row.checks.map(check => check.figure).join(", ").]
  } else if row.checks + row.related != () {
    grid(
      columns: (40mm, 1fr, 19mm, 17mm),
      column-gutter: 4pt,
      row-gutter: 4pt,
      ..row.checks.map(check => (check.figure, measured(check.shown), check.limit, text(fill: tone(check.status), check.status.replace("-", " ")))).flatten(),
      ..row.related.map(each => (each.figure, measured(each.shown), grid.cell(colspan: 2)[decides nothing])).flatten(),
    )
  }
}

#let standing(row) = for each in row.attestations {
  let counts = each.standing == "in-force"
  linebreak()
  note[attestation #each.number#if not counts [: #each.standing] else if row.status != "attested" [:\ not enough alone]]
}

#for family in controls.families [
  == #family.title
  #block(sticky: true, note(if family.is_ours [
    The ids are NIST's. The summaries, links and limits are huntproof's, and NIST does not endorse them.
  ] else [
    The plan supplied these summaries, links and limits. They are neither huntproof's nor NIST's.
  ]))
  #sheet(
    columns: (23.5mm, 1fr, 27mm),
    header: ("Id", "Statement, and what this run shows", "Status"),
    ..family.rows.map(row => (
      if row.label.len() > 14 { row.label.clusters().join("\u{200B}") } else { row.label },
      // Only a row that may be taller than a page is let break.
      table.cell(breakable: json.encode(row, pretty: false).len() > 2500)[#row.summary #note(row.rationale) #evidence(row)],
      [#status(row.status)#if row.basis == "series" [\ #note[takes a series]]#standing(row)],
    )).flatten(),
  )
]

#if controls.attestations != () [
  == Attestations
  #block(sticky: true)[These are the plan's word: the attesters did not sign them, and the test did not check them. One counts only if it held from the run's start to its end.]
  #sheet(
    columns: (auto, 1fr, auto, auto, auto),
    header: ("No.", "By, and for which statements", "Made", "Until", "Standing"),
    ..controls.attestations.enumerate(start: 1).map(((number, each)) => (
      str(number),
      table.cell(breakable: json.encode(each, pretty: false).len() > 2500)[
        #each.given.by #note(each.labels.join(", "))
        #if each.given.statement != none [\ #emph[“#each.given.statement”]]
        #if each.given.reference != none [\ #note[Reference: #each.given.reference]]
      ],
      each.given.date,
      each.given.until,
      if each.standing == "in-force" [in force] else { text(fill: orange, weight: "bold", each.standing) },
    )).flatten(),
  )
]

#if controls.items != () [
  == Open items
  Each gate that is not met or not settled is an item in the package's plan of action, `data/oscal/poam.json`.
  #facts(
    ("Owner", controls.items.first().owner),
    ("Due", controls.items.first().due),
    ("Figures", controls.items.map(item => item.figure).join(", ")),
  )
]
