// What a vendor is told of its own run.
#import "page.typ": *
#import "gates.typ": *
#let feedback = data.feedback
#show: pages.with("Feedback on an AI SOC test", label-text[Feedback for the vendor], [huntproof, package #digest(feedback.package, digits: 12)])
#pdf.attach("feedback.json", relationship: "data", mime-type: "application/json", description: "Every figure of this pack")

#title()
#let cases = ((feedback.investigations, "investigation"), (feedback.hunts, "threat report")).filter(kind => kind.first() > 0)
#strip(
  ("Product", data.subject),
  ("Tested on", feedback.ended),
  ("Cases", cases.map(((number, noun)) => str(number) + " " + noun + if number != 1 { "s" }).join(" and ")),
)
#banner(if feedback.weaker_gates and feedback.verdict == "ready" { "inconclusive" } else { feedback.verdict }, text(size: 14pt)[The product is #data.verdict.replace("not-ready", "not ready")])[
  #if data.shortfall == none [It met every gate.] else { data.shortfall }
  #if feedback.stopped_early [The run stopped early, since no later case could have changed the verdict.]
  #if data.has_blind_spot [There is a kind of attack that it missed every time.]
  #if data.unanswered != "" [Some attempts gave no usable answer, and take the worst score: #data.unanswered.]
  #data.route
]

#if feedback.causes != () [
  = What to fix
  #lead[Each investigation that fell short gets one cause, by rule, from what the product was shown and what it did. The most harmful come first.]
  #sheet(
    columns: (1fr, auto, auto, 1.2fr),
    align: (left, right, right, left),
    long: true,
    header: ("Cause", "Attempts", "Wrong verdicts", "What would help"),
    ..feedback.causes.map(cause => (
      [
        *#cause.meaning*
        #if cause.sources.len() > 0 [\ #note(first(cause.sources.pairs(), 8).map(((source, cases)) => [source #narrow(source), in #cases cases]).join("; "))]
      ],
      str(cause.attempts), if cause.wrong_verdicts == none { note[withheld] } else { str(cause.wrong_verdicts) }, cause.remedy,
    )).flatten(),
  )
]

#gates-section

#if data.groups != () [
  = Where it went wrong
  #lead[A miss is an attack that was neither called malicious nor escalated. A false alarm is harmless work that was not cleared. No gate judges the expert level.]
  #sheet(
    columns: (1fr, auto, auto, auto, auto),
    header: ("Cases", "Misses", "Interval", "False alarms", "Interval"),
    ..data.groups.map(part => (
      [#part.words.last() #note[(#part.words.first())]],
      ..part.rates.map(rate => if rate == none { (note[too few cases], []) } else { (with-range(rate), bar(rate, word: "none")) }),
    )).flatten(),
  )
]

#block(breakable: false, above: 2em)[
  = About this pack
  - It holds totals for this product alone. The cases and their answers are withheld, so that a later test stays fair.
  - A rate or a score on fewer than #data.fewest cases is withheld too, and so is a group's rate that would give one away.
  - The figures hold for these cases, and not for production. They were scored by rule, and no model judged them.
  - The pack is not signed. Whoever ran the test holds the signed evidence, in the package with this digest: #digest(feedback.package)

  #note(spelled-out)
]
