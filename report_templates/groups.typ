#import "parts.typ": *
#let groups = data.groups
#let capital(name) = upper(name.first()) + name.slice(1)

#let group-sheet(kind, rows) = if rows != () {
  // A column that none of these rows has, such as the hunt for a family, is left out.
  let kept = range(groups.columns.len()).filter(column => rows.any(row => row.cells.at(column) != none))
  let cell(shown) = if shown == none { note[none] } else [
    #shown.text #note[of #shown.cases] \ #note(shown.range) #if missing(shown) != none [\ #missing(shown)]
  ]
  sheet(
    columns: (34mm,) + kept.map(_ => 1fr),
    header: (kind,) + kept.map(column => groups.columns.at(column)),
    pad: 3pt,
    ..rows.map(row => (
      [
        *#capital(row.name)*
        #if row.name == "expert" [\ #note[No gate judges it]]
        #if row.fails != none [\ #text(size: 8.5pt, status("not-met", words: "fails")) #note(row.fails)]
      ],
      ..kept.map(column => cell(row.cells.at(column))),
    )).flatten(),
  )
}

#let storylines = groups.storylines
#let storyline-table(rows) = {
  set text(size: 8pt)
  set par(leading: 0.35em)
  let heading(name) = text(size: 7pt, weight: "bold", fill: navy, name)
  let cell(each) = if each == none { text(fill: faint)[–] } else if each.is_wrong { text(fill: orange, weight: "bold", each.text) } else { each.text }
  table(
    columns: (1fr,) + storylines.columns.map(name => if name == "Grounded" { 12.5mm } else { 9.5mm }),
    align: (left + bottom,) + storylines.columns.map(_ => right + bottom),
    inset: (x: 1.5pt, y: 2.6pt),
    stroke: (x, y) => (bottom: if y == 0 { 0.7pt + navy } else { 0.4pt + rule }),
    table.header(..(("Storyline",) + storylines.columns).map(heading)),
    ..rows.map(row => (narrow(row.name) + if row.private [~†], ..row.cells.map(cell))).flatten(),
  )
}

#if groups.columns != () [
  = By level and family
  #lead[
    Each figure stands with its number of cases, above its interval.
    #if groups.levels != () [Gates and all other figures take the routine and hard cases together, and leave the expert ones out.]
    #if groups.families != () [A gate that one family fails is not met, whatever all cases together show.]
    #if groups.libraries != () [
      Private storylines are your own, so no vendor can have studied them. They can fail a gate alone, and so can the public ones.
    ]
  ]
  #group-sheet("Level", groups.levels)
  #group-sheet("Family", groups.families)
  #group-sheet("Library", groups.libraries)
]

#if storylines.rows != () [
  = By storyline
  #for wrong in groups.always_wrong [
    #par(text(size: 9pt)[*#wrong.lead:* #wrong.names.])
    #left-out(wrong.more, [data/results.json])
  ]
  #lead[
    A storyline is one kind of alert. Misses and false alarms are counts of its cases, and those with the largest share come first.
    So few cases show where to look, and prove little.
    #if storylines.rows.any(row => row.private) [A dagger (†) marks a private storyline.]
  ]
  // Two columns, in parts that are short enough to fill a page.
  #for part in storylines.rows.chunks(30) {
    let halves = part.chunks(calc.ceil(part.len() / 2))
    block(breakable: false, above: 8pt, below: 0pt, grid(columns: (1fr, 1fr), column-gutter: 14pt, ..halves.map(storyline-table)))
  }
  #left-out(storylines.more, [data/groups.csv])
]
