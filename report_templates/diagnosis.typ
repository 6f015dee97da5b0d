// Why investigations failed and where, and the worst of them on a timeline.
#import "parts.typ": *
#let diagnosis = data.diagnosis
#let rest = if diagnosis != none and diagnosis.has_table [data/cases.csv] else [`huntproof trace`]

// From dark to light, and each part also shows its count.
#let fills = ((orange.darken(25%), white), (rgb("#c8601f"), white), (rgb("#f0d48a"), ink), (luma(170), ink), (rgb("#dbe7f3"), ink))
#let legend(names) = block(sticky: true, above: 11pt, below: 5pt, note({
  for (name, (fill, _)) in (names + ("passed",)).zip(fills) { box[#box(rect(width: 6pt, height: 6pt, fill: fill))~#name] + h(1.1em) }
}))

// `parts` share `width` as they share `whole`.
#let stacked(parts, whole, width: 39mm, fills: fills) = stack(dir: ltr, ..parts.zip(fills).filter(((count, _)) => count > 0).map(((count, (fill, letters))) => {
  let own = width * count / whole
  let fits = own > str(count).len() * 4pt + 2pt
  box(width: own, height: 8.5pt, fill: fill, stroke: 0.4pt + white, if fits { align(center + horizon, text(size: 6.8pt, fill: letters, str(count))) })
}))

#let chart(kind, each, names) = if each.rows != () {
  legend(names)
  sheet(
    columns: (31mm, 42mm, 18mm, 13mm, 1fr),
    align: (left + horizon, left + horizon, right + horizon, right + horizon, left + horizon),
    header: (kind, "Attempts", "Failed", "Wrong", "Commonest cause"),
    pad: 2.4pt,
    after: left-out(each.more, rest),
    ..each.rows.map(row => (
      text(size: 8.5pt, narrow(row.name)),
      stacked(row.parts + (row.attempts - row.parts.sum(),), row.attempts),
      text(size: 8.5pt)[#row.parts.sum() of #row.attempts],
      text(size: 8.5pt, str(row.wrong)),
      text(size: 7.5pt, fill: faint, row.cause),
    )).flatten(),
  )
}

#let signs = (shown: "met", given: "met", missed: "not-met", unobserved: "not-assessed", withheld: "not-assessed")
#let timeline(rows) = for (position, row) in rows.enumerate() {
  let is-new-day = position == 0 or rows.at(position - 1).day != row.day
  let sign = signs.at(row.sight)
  set text(size: 8.8pt)
  set par(leading: 0.4em, spacing: 0.5em)
  block(breakable: false, sticky: position == rows.len() - 2, above: if position == 0 { 10pt } else { 0pt }, below: 0pt, grid(
    columns: (18mm, 1fr, 27mm),
    inset: (x, y) => (left: (0pt, 9pt, 7pt).at(x), right: if x == 0 { 8pt } else { 0pt }, bottom: 7pt),
    stroke: (x, y) => if x == 1 { (left: 0.8pt + rule) },
    align(right)[#row.time #if is-new-day and row.day != none [\ #text(size: 7.5pt, fill: faint, row.day)]],
    {
      place(dx: -12pt, box(fill: white, shape(sign, 6pt)))
      par[#if row.is_alert [#text(fill: navy, weight: "bold")[The alert.] ]#row.title]
      if row.place != none {
        block(width: 100%, above: 4pt, inset: 3pt, fill: if row.sight == "missed" { rgb("#fbece4") } else { wash }, [#strong(code(row.place)) #if row.text != none { code(row.text) }])
      }
    },
    [#text(fill: tone(sign), weight: "bold", row.sight_in_words)#for remark in row.remarks [\ #text(size: 7.5pt, fill: faint, remark)]],
  ))
}

#if data.investigation.was_run [
  = Why it failed
  #if diagnosis == none [No investigation that was observed failed.] else [
    #lead[
      Of #counted(diagnosis.attempts, "attempt") at an investigation, twins included, *#diagnosis.failed failed*, #diagnosis.wrong of them with a _wrong_ verdict.
      The others did harm, left work undone or lacked evidence. Each failure has one cause, which a fixed rule reads from the ledger.
    ]
    #sheet(
      columns: (1fr, 42mm, 13mm, 13mm),
      align: (left, left + horizon, right + horizon, right + horizon),
      header: ("Cause, and what to ask of the vendor", "Dark is a wrong verdict", "Failed", "Wrong"),
      pad: 3pt,
      after: left-out(diagnosis.more_causes, rest),
      ..diagnosis.causes.map(row => (
        [*#row.name*#if row.sources != "" [#note[: #narrow(row.sources)]] \ #note(row.remedy)],
        stacked((row.wrong, row.failed - row.wrong), diagnosis.causes.first().failed, fills: (fills.at(0), fills.at(3))),
        str(row.failed),
        str(row.wrong),
      )).flatten(),
    )

    #if (diagnosis.families, diagnosis.levels, diagnosis.storylines).any(each => each.rows != ()) [
      == By family, level and storyline
      #lead[These count the attempts at plain cases, and _wrong_ counts their misses and false alarms. The storylines are the worst ones. Small counts show where to look, and prove little.]
      #chart("Family", diagnosis.families, diagnosis.by_cause)
      #chart("Level", diagnosis.levels, diagnosis.by_cause)
      #chart("Storyline", diagnosis.storylines, diagnosis.by_cause)
    ]
    #if diagnosis.sources.rows != () [
      == By log source
      #lead[An attempt counts under each source that holds one of its deciding events. The most missed come first.]
      #chart("Source", diagnosis.sources, diagnosis.by_sight)
    ]

    = The worst investigations
    #lead[
      Each timeline has the case's steps and the facts that decide it, in UTC, with one log line of each, its telling fields first. An event was _seen_ if a search
      returned its id. `huntproof trace PACKAGE CASE` shows any failed case in full.
    ]
    #for story in data.stories [
      #block(breakable: false, sticky: story.rows != (), above: 1.3em)[
        == #story.headline
        #set text(size: 9.2pt)
        #set par(leading: 0.45em)
        #facts(width: 16mm, gap: 5pt, ("Cause", strong(story.cause)), ("Attempt", code(story.attempt)), ("Alert", story.alert), ("Truth", story.truth), ("It did", story.did.join(" ")))
      ]
      #timeline(story.rows)
      #left-out(story.more_rows, [`huntproof trace`])
    ]
  ]
]
