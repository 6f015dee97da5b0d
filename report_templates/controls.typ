#import "parts.typ": *
#let controls = data.controls

= Controls
#lead[
  Controls bind organisations. A test can support a statement or contradict it, for the tool's share, and never satisfies
  one alone. A statement is _attested_ when the organisation vouches for it and, if it has checks, all are met. One run
  never shows ongoing monitoring. Appendix A gives the statements with their evidence.
]
#if controls.conclusions != () [
  == Conclusions
  #for each in controls.conclusions { conclusion(each) }
]

== All statements, by status
#sheet(
  columns: (1fr, ..(auto,) * controls.statuses.len()),
  align: (left + bottom, ..(right + bottom,) * controls.statuses.len()),
  header: ("Statements", ..controls.statuses.map(word => text(size: 8pt, word.split("-").join(linebreak())))),
  ..first(controls.families, controls.most_rows).map(family => (
    narrow(family.title),
    family.tally.zip(controls.statuses).map(((count, word)) => if count == 0 { note[–] } else { status(word, words: str(count)) }),
  )).flatten(),
  after: left-out(controls.families.len() - controls.most_rows, [data/controls.csv]),
)

#if controls.contradicted != () [
  == Statements that the results contradict
  #sheet(
    columns: (25mm, 1fr, 48mm),
    header: ("Id", "Statement", "Falls short on"),
    ..controls.contradicted.map(((label, summary, topics)) => (narrow(label), summary, narrow(topics))).flatten(),
    after: left-out(controls.more_contradicted, [Appendix A and data/controls.csv]),
  )
]
