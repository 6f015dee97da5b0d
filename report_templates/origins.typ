#import "parts.typ": *
#let origins = data.origins

#if origins.names.len() > 1 [
  = Generated, public and own cases apart
  #lead[
    Here each origin stands alone, and so does each gate.
    #if origins.can_fail_alone [A gate that one origin fails is not met, whatever all cases together show.] else [The verdict rests on all cases together.]
    A model may have met
    public cases in its training.
  ]
  #sheet(
    columns: (1fr,) + origins.names.map(_ => 36mm),
    header: ("Figure",) + origins.names.map(name => (generated: "Generated", public: "Public", own: "Own").at(name)),
    ..origins.rows.map(row => (narrow(row.meaning),) + row.cells.map(cell => if cell == none { absent } else [
      #with-missing(cell) \ #note(counted(cell.cases, "case")) #if cell.status != none { h(3pt); text(size: 8.5pt, status(cell.status)) }
    ])).flatten(),
    after: left-out(origins.more_rows, [data/results.json]),
  )
]

#if origins.recall != () [
  = Partial keys
  #lead[
    These keys list only some of the right answers, so a further item cannot be called wrong. The score is the share of the
    key that was found, and it counts in the hunt's figures. An answer may hold five items and two for each keyed one;
    beyond that cap its score shrinks in proportion. Below the cap a long list costs nothing, so compare the two lengths.
  ]
  #sheet(
    columns: (1fr, auto, auto, auto, auto, auto),
    align: (left, right, right, right, right, left),
    header: ("Task", "Cases", "Items in a key", "In an answer", "Over the cap", "Precision"),
    ..origins.recall.map(row => row.map(str).map(narrow) + (absent,)).flatten(),
    after: left-out(origins.more_recall, [data/results.json]),
  )
]
