#import "derived.typ": *
#show: frame.with("Comparison of " + str(data.subjects.len()) + " tools", "comparison")
#let (ranking, subjects) = (data.ranking, data.subjects)
#let named(subject) = [*#narrow(subject.short)* #note[(#subject.label)]]
#let called(label) = [#narrow(subjects.find(subject => subject.label == label).short) #note[(#label)]]
#let served(subject) = subject.subject.at("served", default: (models: ())).models
#let pair-rows(pairs, ..options) = sheet(
  columns: (1fr, auto, auto, 1fr),
  header: ("Pair", "Difference", "Against zero", "Finding"),
  ..options,
  ..pairs.map(pair => {
    let word = (better: "met", worse: "not-met").at(pair.finding, default: "inconclusive")
    (
      pair.labels.map(called).join[ against ],
      with-range(pair),
      bar(pair, mark: 0, word: word, span: (-1, 1), width: 24mm),
      status(word, words: if pair.is_settled [#pair.labels.first() is #pair.words] else { text(weight: "regular", pair.words) }),
    )
  }).flatten(),
)
// Past three subjects, the first page has room only for the pairs of the one that is ahead.
#let first-pairs = if subjects.len() > 3 { ranking.pairs.slice(0, subjects.len() - 1) } else { ranking.pairs }
#let first-cautions = first(data.cautions, 5)
#let tone-word = if data.recommendation.is_given { "ready" } else if subjects.all(subject => subject.verdict == "not-ready") { "not-ready" } else { "inconclusive" }
#let stacked(shown) = if shown == none { absent } else [#shown.text \ #note(shown.range)]
#let amount(text) = if text == "unknown" { note(text) } else { text }
#let workloads = if subjects.any(subject => subject.workload != none) [
  = What each would mean for you
  #sheet(
    columns: (1fr, auto, auto, auto),
    header: ("Tool", "Attacks missed a year", "Hours saved a month", "Cost a month in all"),
    ..subjects.filter(subject => subject.workload != none).map(subject => (
      named(subject),
      ..subject.workload.map(shown => if shown == none { note[unknown] } else [#shown.first() \ #note(shown.last())]),
    )).flatten(),
  )
  #block(above: 6pt, note[For your workload, if the tool closed each alert that it calls benign. Each run's own report says what this assumes.])
]

#one-page(foot: signed-by)[
  #title()
  #strip(
    ..if data.organization != none { (("Run for", data.organization),) },
    ("Ranked on", ranking.meaning + if ranking.lower_is_better { ". Lower is better." } else { ". Higher is better." }),
    ("Cases", str(ranking.cases) + " that every tool had" + if data.form != none { ", in the " + data.form + " form" }),
  )
  #banner(tone-word, text(size: 16pt, data.recommendation.headline))[
    #data.recommendation.reason

    *The ranking:* #data.headline
  ]

  = Side by side
  #sheet(
    columns: (auto, 1fr, auto, ..data.rates.map(_ => auto), auto, auto, 1.35fr),
    header: (
      "Place", "Tool", ..(data.column, ..data.rates.map(rate => rate.column), "Median time", "Cost per attempt").map(name => name.replace(regex(" [a-z]+$"), found => "\n" + found.text.trim())),
      "Its own verdict",
    ),
    ..subjects.enumerate().map(((place, subject)) => (
      subject.rank,
      named(subject),
      [#stacked(ranking.scores.at(place)) #if subject.unanswered > 0 [\ #missing(subject)]],
      ..data.rates.map(rate => stacked(rate.scores.at(place))),
      [#amount(subject.times.first()) #if subject.effort.supplied [\ #note[supplied]]],
      amount(subject.costs.at(1)),
      [
        #status(subject.verdict) #note[#if subject.at("weaker_gates", default: false) [by weaker gates] else [for #subject.intended_use#if subject.custom_gates [, own gates]]]
        #if subject.shortfall != none [\ #note(narrow(subject.shortfall))]
      ],
    )).flatten(),
  )
  #block(above: 6pt, note[
    Under each figure is its 95% interval. The figures hold for these cases, and not for production. A miss is an attack that was neither called
    malicious nor escalated, and a false alarm is harmless work that was not cleared.
    #for rate in data.rates.filter(rate => not rate.is_shared and rate.scores.any(score => score != none)) [#rate.column are of each tool's own run, and cannot be compared. ]
    A place such as "1 to 2" means that the evidence leaves both open.
    #if subjects.any(subject => subject.unanswered > 0) [An unanswered attempt takes the worst score, whatever the tool did.]
    Costs follow each plan's prices, and leave out licences and staff.
  ])

  #if subjects.len() <= 3 { workloads }

  #if data.cautions != () [
    = Before you decide
    #list(..first-cautions)
    #left-out(data.cautions.len() - first-cautions.len(), [the next page])
  ]

  = Is the difference real?
  #pair-rows(first-pairs)
  #block(above: 6pt, note[The upright line is no difference. #if ranking.pairs.len() > 1 [These intervals are widened to allow for #ranking.pairs.len() pairs.]])
]
#pagebreak(weak: true)

#if subjects.len() > 3 { workloads }

#if first-cautions != data.cautions [
  = More to weigh
  #list(..data.cautions.slice(first-cautions.len()))
]

#if first-pairs != ranking.pairs [
  = Every pair
  #pair-rows(ranking.pairs, long: ranking.pairs.len() > 10)
]

#if data.expert != none [
  = On the expert cases
  #lead[
    The same figure on the #counted(data.expert.cases, "expert case") alone. They count in the ranking, no gate judges them, and they are
    made to part tools that get the other cases right.
  ]
  #sheet(
    columns: (auto, 1fr, auto, auto),
    header: ("Place", "Tool", data.column, "Interval"),
    ..subjects.zip(data.expert.scores).map(((subject, score)) => (
      subject.expert_rank, named(subject), with-range(score), bar(score, width: 24mm),
    )).flatten(),
  )
  #pair-rows(data.expert.pairs, long: data.expert.pairs.len() > 10)
]

= Time and cost
#sheet(
  columns: (1fr, auto, auto, auto, auto, auto),
  align: (left, right, right, right, right, right),
  header: ("Tool", "Median time", "95th percentile", "Cost in all", "Per attempt", "Per right verdict"),
  after: block(above: 6pt, note[Of the attempts that the ranking rests on. Neither time nor cost enters the ranking or the recommendation.]),
  ..subjects.map(subject => (
    [#named(subject) #if subject.effort.supplied { note[supplied, not observed] }],
    ..(subject.times + subject.costs).map(amount),
  )).flatten(),
)

#let letters = block(above: 6pt, note(subjects.map(subject => [#subject.label is #subject.short.]).join(" ")))

= Where they disagree
#if data.disagreed == 0 [On no case that was answered.] else [
  #lead[
    On #data.disagreed of #counted(ranking.cases, "case"). `huntproof trace` shows what each tool did. This table gives keys away, so send a vendor `huntproof feedback` instead.
    #if subjects.any(subject => subject.unanswered > 0) [An unanswered case counts as wrong here.]
  ]
  #let long = is-tall(data.disagreements.map(case => (case.case, case.storyline)), 1500)
  #block(breakable: long, {
    let size = if subjects.len() > 4 { 7.5pt } else { 9.2pt }
    sheet(
      columns: (1fr, 1.2fr, auto, ..subjects.map(_ => if subjects.len() > 4 { 12mm } else { 19mm })),
      pad: 3pt,
      long: long,
      header: ("Case", "Storyline", "Truth", ..subjects.map(subject => subject.label)),
      ..data.disagreements.map(case => (
        narrow(case.case), if case.storyline != none { narrow(case.storyline) }, case.truth,
        ..case.cells.map(cell => if cell in ("missed", "not cleared") { text(fill: orange, weight: "bold", cell) } else { cell }),
      ).map(cell => text(size: size, cell))).flatten(),
    )
    letters
    left-out(data.disagreed - data.disagreements.len(), [comparison.json. The widest are shown])
  })
]

#if data.others != () [
  = Other figures
  #lead[
    They explain the ranking, and do not change it. A finding here allows for all #counted(data.others.len() * ranking.pairs.len(), "comparison") in
    this table, so it needs a wide gap. "A > B" means that A is better. A pair that is not named cannot be told apart.
  ]
  #sheet(
    columns: (1fr, auto, ..subjects.map(_ => auto), if subjects.len() > 4 { 32mm } else { 20mm }),
    long: data.others.len() > 8,
    header: ("Figure", "Cases", ..subjects.map(subject => subject.label), "Findings"),
    ..first(data.others, 60).map(other => (
      [#narrow(other.meaning) #if other.lower_is_better { note[(lower is better)] }],
      str(other.cases),
      ..other.scores.map(score => if subjects.len() > 4 { score.text } else [#score.text \ #note(score.range)]),
      other.pairs.filter(pair => pair.is_settled).map(pair => box(if pair.finding == "better" { pair.labels } else { pair.labels.rev() }.join(" > "))).join(", "),
    )).flatten(),
  )
  #letters
  #left-out(data.others.len() - 60, [comparison.json])
]

#if data.not_compared != () [
  = Not compared
  #entries((72mm, 1fr), first(data.not_compared, 30), ((figure, reason)) => (figure, [Since #reason.]))
  #left-out(data.not_compared.len() - 30, [comparison.json])
]

= The packages
#lead[Each was verified, and scored again from its ledger. #if data.is_trusted [Each signer is the one that was trusted.] else [Their signers were not checked against a trusted certificate.]]
#entries((8mm, 1fr), subjects, subject => (strong(subject.label), [
  *#subject.name* #note[(#subject.subject.kind#if subject.subject.model != none [, model #subject.subject.model]#if served(subject) != () [, served as #first(served(subject), 3).join(", ")])], run on #subject.ended, signed by #subject.signer.name

  #facts(width: 24mm, gap: 4pt, ("Package digest", digest(subject.package)), ("Ledger head", digest(subject.head)), ("Certificate", digest(subject.signer.fingerprint)))
]))

#block(breakable: false, above: 2em)[
  = Method and limits
  - A case is shared when its evidence and key are the same in every package, or when a nonce has only renamed it. Another seed or nonce
    draws generated cases afresh. A figure is compared only if the form, steps, prompts, tasks and mappings that bear on it are the same.
  - Differences are paired by case, and from rules 2 the cases of one storyline count as one cluster. The interval is a normal one, after adding a
    cluster at +1 and one at −1. Gaps are taken at
    both extremes. #if ranking.pairs.len() > 1 [The ranking's #ranking.pairs.len() intervals are widened so that all hold together at 95% (Bonferroni).]
  - A tool is recommended only if its own run shows it ready for its use, and it is better than every other that is ready, and not found worse on
    misses or false alarms. Any other tool must have had the same test, or be shown to be worse.
  - "Better" and "worse" need the whole interval on one side of zero. "Cannot tell" does not mean equal.
  - "About so many more cases" supposes that they go as these did, in storylines of their own, so it gives about an even chance of settling the matter.
  - #if data.is_of_verdicts [A miss and a false alarm weigh the same here, in this suite's mix of cases.] else [The ranking's figure is #ranking.figure.]
    Whoever ran the comparison chose the packages and the figure.
  - A package holds its keys, and this report names some. A tool whose maker saw either before its run was not fairly tested.
  - `huntproof verify --packages` works this report out again from the packages above. Without them, its results are the
    signer's claim.

  #note(spelled-out)
]
