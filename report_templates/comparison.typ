#import "derived.typ": *
#show: frame.with("Comparison of " + str(data.subjects.len()) + " subjects", "comparison")
#let (ranking, subjects) = (data.ranking, data.subjects)
#let named(subject) = [*#subject.name* #note[(#subject.label)]]
#let finding(pair) = if pair.is_settled { text(fill: if pair.finding == "better" { blue } else { orange }, weight: "bold")[#pair.names.first() is #pair.words] } else { text(fill: amber, pair.words) }
#let pair-rows(pairs) = sheet(
  columns: (1fr, auto, auto, 1.15fr),
  header: ("Pair", "Difference", "", "Finding"),
  ..pairs.map(pair => (pair.names.join(" against "), with-range(pair, counted: true), bar(pair, mark: 0, span: (-1, 1), width: 24mm), finding(pair))).flatten(),
)
// Past three subjects, the first page has room only for the pairs of the one that is ahead.
#let first-pairs = if subjects.len() > 3 { ranking.pairs.slice(0, subjects.len() - 1) } else { ranking.pairs }

#facts(
  ..if data.organization != none { (("Run for", data.organization),) },
  ("Ranked on", [#ranking.meaning. #if ranking.lower_is_better [Lower] else [Higher] is better.]),
  ("Cases", [#ranking.cases that every subject had#if data.form != none [, in the #data.form form]]),
  ("Signed by", signed-by),
)

#banner(if data.is_decided { blue } else { amber }, data.headline)[
  This holds for these cases, and not for production. Figures in brackets are 95% intervals.
]

= Ranking
#sheet(
  columns: (auto, 1fr, auto, auto, ..data.rates.map(_ => auto), auto),
  header: (
    "Place", "Subject", if ranking.figure == "investigation.wrong_verdicts" { "Wrong verdicts" } else { "Measured" }, "",
    ..data.rates.map(rate => if rate.figure.ends-with("miss_rate") { "Misses" } else { "False alarms" }),
    "Its own verdict",
  ),
  ..subjects.enumerate().map(((place, subject)) => (
    subject.rank,
    named(subject),
    with-range(ranking.scores.at(place) + (unanswered: subject.unanswered)),
    bar(ranking.scores.at(place), width: 22mm),
    ..data.rates.map(rate => rate.scores.at(place).text),
    [#status(subject.verdict) \ #note[for #subject.intended_use#if subject.custom_gates [, own gates]]],
  )).flatten(),
)
#note[A place such as "1 to 2" means that the evidence leaves both open.]

#pair-rows(first-pairs)
#note[The upright line is no difference. #if ranking.pairs.len() > 1 [These intervals are widened to allow for #ranking.pairs.len() pairs.]]

= Time and cost
#sheet(
  columns: (1fr, auto, auto, auto, auto, auto),
  align: (left, right, right, right, right, right),
  header: ("Subject", "Median time", "95th percentile", "Cost in all", "Per attempt", "Per right verdict"),
  ..subjects.map(subject => (
    [#named(subject) #if subject.effort.supplied { note[supplied, not observed] }],
    ..(subject.times + subject.costs).map(amount => if amount == "unknown" { note(amount) } else { amount }),
  )).flatten(),
)
#note[Of the attempts that the ranking rests on. Costs follow each plan's prices, and leave out licences and staff. Neither time nor cost enters the ranking.]

#if data.cautions != () [
  = Before you decide
  #list(..data.cautions)
]

#pagebreak(weak: true)
#if first-pairs != ranking.pairs [
  = Every pair
  #pair-rows(ranking.pairs)
]

= Where they disagree
#if data.disagreed == 0 [On no case that was answered.] else [
  On #data.disagreed of #counted(ranking.cases, "case"). These are the ones to read with the vendors: `huntproof trace` shows what each
  subject did. #if data.disagreed > data.disagreements.len() [The widest #data.disagreements.len() are here, and the attached comparison.json has them all.]
  #sheet(
    columns: (auto, 1fr, auto, ..subjects.map(_ => auto)),
    header: ("Case", "Storyline", "Truth", ..subjects.map(subject => subject.label)),
    ..data.disagreements.map(case => (
      code(case.case), case.storyline, case.truth,
      ..case.cells.map(cell => if cell in ("missed", "not cleared") { text(fill: orange, weight: "bold", cell) } else { cell }),
    )).flatten(),
  )
]
#note(subjects.map(subject => [#subject.label is #subject.name.]).join(" "))

#if data.others != () [
  = Other figures
  They explain the ranking, and do not change it. A finding here allows for all #counted(data.others.len() * ranking.pairs.len(), "comparison") in
  this table, so it needs a wide gap. "A > B" means that A is better. A pair that is not named cannot be told apart.
  #sheet(
    columns: (1fr, auto, ..subjects.map(_ => auto), 20mm),
    header: ("Figure", "Cases", ..subjects.map(subject => subject.label), "Findings"),
    ..data.others.map(other => (
      table.cell(breakable: false)[#other.meaning \ #note[#other.figure#if other.lower_is_better [, lower is better]]],
      str(other.cases),
      ..other.scores.map(score => if subjects.len() > 4 { score.text } else [#score.text \ #note(score.range)]),
      other.pairs.filter(pair => pair.is_settled).map(pair => box(if pair.finding == "better" { pair.labels } else { pair.labels.rev() }.join(" > "))).join(", "),
    )).flatten(),
  )
]

#if data.not_compared != () [
  = Not compared
  #sheet(columns: (auto, 1fr), header: ("Figure", "Reason"), ..data.not_compared.map(each => (each.figure, each.reason)).flatten())
]

= The packages
Each was verified, and scored again from its ledger. #if data.is_trusted [Each signer is the one that was trusted.] else [Their signers were not checked against a trusted certificate.]
#for subject in subjects {
  block(breakable: false, above: 1.2em, {
    set text(size: 9.2pt)
    facts(
      (strong(subject.label), [*#subject.name* #note[(#subject.subject.kind#if subject.subject.model != none [, model #subject.subject.model])], run on #subject.ended, signed by #subject.signer.name]),
      ("Package digest", code(subject.package)),
      ("Ledger head", code(subject.head)),
      ("Certificate", code(subject.signer.fingerprint)),
    )
  })
}

= Method and limits
- A case is shared when its evidence and key are the same in every package, or when the plans generate it alike but for
  the nonce. A figure is compared only if the form, steps, prompts, tasks and mappings that bear on it are the same.
- Differences are paired by case, with a normal interval after adding one difference of +1 and one of −1. Gaps are taken at
  both extremes. #if ranking.pairs.len() > 1 [The ranking's #ranking.pairs.len() intervals are widened so that all hold together at 95% (Bonferroni).]
- "Better" and "worse" need the whole interval on one side of zero. "Cannot tell" does not mean equal.
- "About so many more cases" supposes that they go as these did, so it gives about an even chance of settling the matter.
- #if ranking.figure == "investigation.wrong_verdicts" [A miss and a false alarm weigh the same here, in this suite's mix of cases.] else [The ranking's figure is #ranking.figure.]
  Whoever ran the comparison chose the packages and the figure.
- A package holds its keys, and this report names some. A subject whose maker saw either before its run was not fairly tested.
- `huntproof verify` checks this report's files and signatures, and not its figures. To get those again, run
  `huntproof compare` on the packages above, in the order of their letters. The same packages give the same comparison.json.
