#import "parts.typ": *
#let attack = data.attack

// From light to dark, so that the matrix reads in grey. Each cell also has its counts.
#let shades = (always: (rgb("#e6eff8"), ink), sometimes: (rgb("#efb183"), ink), never: (orange, white))
#let shade(found, cases) = if found == cases { shades.always } else if found == 0 { shades.never } else { shades.sometimes }
#let technique((id, name, found, cases)) = {
  let (fill, letters) = shade(found, cases)
  table.cell(fill: fill, text(fill: letters)[*#id* #h(1fr) #box[#found/#cases] \ #narrow(name)])
}

#let matrix = {
  set text(size: 6.6pt)
  set par(leading: 0.3em)
  let depth = calc.max(..attack.tactics.map(tactic => tactic.cells.len()))
  let more(tactic) = if tactic.tested > tactic.cells.len() [and #(tactic.tested - tactic.cells.len()) more]
  table(
    columns: (1fr,) * attack.tactics.len(),
    inset: (x: 2pt, y: 3.2pt),
    stroke: 1.2pt + white,
    table.header(..attack.tactics.map(tactic => table.cell(fill: navy, text(size: 6.1pt, fill: white)[*#narrow(tactic.name)*]))),
    ..attack.tactics.map(tactic => table.cell(fill: wash)[#tactic.coverage.map(str).join(" of ") tested]),
    ..range(depth).map(row => attack.tactics.map(tactic => if row < tactic.cells.len() { technique(tactic.cells.at(row)) })).flatten(),
    ..attack.tactics.map(more),
  )
}

#let key(name, words) = box[#box(rect(width: 12pt, height: 6.5pt, fill: shades.at(name).first(), stroke: 0.4pt + faint)) #words #h(1em)]
#let share(found, cases) = if cases == 0 { (absent, none) } else {
  ([#found of #cases], box(width: 20mm, height: 6pt, fill: rule, rect(width: 100% * found / cases, height: 100%, fill: blue)))
}

#if attack.tested == 0 or attack.tactics == () [
  = MITRE ATT&CK
  Not assessed: no case that ran has a key for techniques, or the tool has no way to name one.
] else [
  #page(flipped: true, margin: (x: 12mm))[
    = MITRE ATT&CK
    #text(size: 9.5pt)[
      The cases hold #attack.coverage.map(str).join(" of the ") techniques and sub-techniques in ATT&CK Enterprise #attack.version, and the
      rest are not assessed. Each cell gives the cases in which the tool found the technique, out of those that held it, the worst
      first. These are counts, without intervals. data/attack-layer.json has them all, for the Navigator.
    ]

    #note[#key("never")[never found] #key("sometimes")[found in some cases] #key("always")[found in every case]]
    #v(5pt, weak: true)
    #matrix
    #left-out(attack.more_tactics, [data/attack-layer.json])
  ]

  == By tactic
  #lead[
    A technique is found in a case when the tool named it in every trial. In an investigation that takes evidence, and another
    defensible technique for the step will do. An unanswered attempt finds nothing. A technique counts under each tactic that it serves.
  ]
  #sheet(
    columns: (1fr, auto, auto, auto, auto, auto),
    align: (left, right, left, right, left, right),
    pad: 3.1pt,
    header: ("Tactic", "Found in hunts", "", "In investigations", "", "Chains broke"),
    ..attack.tactics.filter(tactic => tactic.tested > 0).map(tactic => (
      narrow(tactic.name),
      share(tactic.found - tactic.traced, tactic.cases - tactic.investigated),
      share(tactic.traced, tactic.investigated),
      if tactic.investigated > 0 { str(tactic.breaks) },
    )).flatten(),
  )

  #if attack.missed > 0 [
    == Techniques missed most often
    #lead[Missed at least once: #counted(attack.missed, "technique"). "Near" means that only the parent or a child was named.]
    #sheet(
      columns: (auto, 1fr, auto, auto, auto),
      align: (left, left, right, right, right),
      pad: 3.1pt,
      header: ("Id", "Technique", "Cases", "Found", "Near"),
      ..attack.most_missed.flatten().map(str),
      after: left-out(attack.missed - attack.most_missed.len(), [data/techniques.csv]),
    )
  ]
]
#if attack.unknown > 0 [
  The tool gave well-formed ids that version #attack.version lacks (#attack.unknown in all). They earned nothing, though
  they may belong to a later version. Among them: #attack.some_unknown.join(", ").
]
