// The page of every report: paper, type, logo and handling marking.
#import "parts.typ": *

// An image's own colour profile could break PDF/A, so it is dropped.
#let logo = if style.has_logo {
  let sized = image.with("logo", icc: bytes(()), alt: "The organisation's logo")
  context if measure(sized(height: 9mm)).width > 48mm { sized(width: 48mm) } else { sized(height: 9mm) }
}

#let marking = if style.marking != none {
  let words = block(width: 100% - 30mm, text(size: 9pt, weight: "bold", style.marking))
  set par(leading: 0.3em)
  place(top + center, dy: 7mm, words)
  place(bottom + center, dy: -6mm, words)
}

#let pages(name, running, source, body) = {
  set document(title: name)
  set text(font: style.families, size: 10.2pt, fill: ink, lang: "en", ligatures: false)
  set par(leading: 0.55em, spacing: 0.9em)
  set list(spacing: 0.7em)
  set page(
    paper: (a4: "a4", letter: "us-letter").at(style.paper),
    margin: (x: 19mm, top: if style.has_logo { 28mm } else { 23mm }, bottom: 22mm),
    header-ascent: 4.5mm,
    footer-descent: 4mm,
    header: block(inset: (bottom: 4pt), stroke: (bottom: 0.5pt + navy), grid(columns: (1fr, auto), align: bottom, running, logo)),
    footer: note[#source #h(1fr) #context counter(page).display("1 of 1", both: true)],
    background: marking,
  )
  show heading: set text(fill: navy)
  show heading.where(level: 1): set text(size: 16pt)
  show heading.where(level: 1): set block(above: 1.5em, below: 0.7em)
  show heading.where(level: 2): set text(size: 11.5pt)
  show heading.where(level: 2): set block(above: 1.4em, below: 0.65em)
  show heading.where(level: 2): set heading(outlined: false, bookmarked: true)
  show raw: set text(font: "DejaVu Sans Mono", size: 7.6pt)
  show title: set text(size: 22pt, fill: navy)
  show title: set block(above: 0pt)
  show title: set par(leading: 0.4em)
  body
}

// Whatever it holds, this takes one page: it is set smaller if need be. `foot` goes to the bottom.
#let one-page(foot: none, body) = layout(room => {
  let whole(factor, gap, ..height) = block(width: room.width / factor, ..height, {
    show heading.where(level: 1): set text(size: 13pt)
    show heading.where(level: 1): set block(above: 1.3em, below: 0.75em)
    body
    gap
    foot
  })
  let fits(factor) = measure(whole(factor, none)).height * factor < room.height
  let factor = (1, 0.94, 0.88, 0.8, 0.72, 0.64, 0.56).find(fits)
  if factor == none { factor = 0.48 }
  scale(factor * 100%, reflow: true, whole(factor, v(1fr), height: room.height / factor - 0.1pt))
})

#let strip(..pairs) = block(above: 13pt, grid(
  columns: pairs.pos().map(((_, value)) => calc.clamp(value.len(), 18, 44) * 1fr),
  column-gutter: 10pt,
  ..pairs.pos().map(((name, value)) => { set par(leading: 0.45em); [#label-text(name) \ #narrow(value)] }),
))

// The answer, under a sign that reads without colour.
#let banner(word, headline, body) = block(width: 100%, above: 16pt, below: 0pt, {
  let (sort, colour) = (kind(word), tone(word))
  let sign = box(width: 26pt, height: 26pt, {
    place(shape(word, 26pt))
    let stroke = (paint: white, thickness: 2.6pt, cap: "round", join: "round")
    let through(start, ..rest) = place(curve(stroke: stroke, curve.move(start), ..rest.pos().map(curve.line)))
    if sort == "good" { through((7pt, 13.5pt), (11.5pt, 18pt), (19pt, 9pt)) } else if sort == "bad" {
      through((8pt, 8pt), (18pt, 18pt))
      through((18pt, 8pt), (8pt, 18pt))
    } else { place(center + bottom, dy: -3.5pt, pdf.artifact(text(size: 17pt, weight: "bold", fill: white)[?])) }
  })
  block(width: 100%, inset: 14pt, fill: colour.lighten(92%), grid(columns: (26pt, 1fr), column-gutter: 12pt, sign, {
    block(below: 9pt, { set par(leading: 0.45em); text(weight: "bold", fill: colour, headline) })
    body
  }))
})

#let seal-box(..pairs) = block(width: 100%, above: 12pt, inset: (top: 6pt), stroke: (top: 0.5pt + navy), {
  set text(size: 8.5pt)
  facts(width: 28mm, gap: 4pt, ..pairs)
})

#let spelled-out = if style.spells_out [
  A character that the fonts lack, or that could hide or reorder text, is printed as its code, such as \<U+202E\>.
]
