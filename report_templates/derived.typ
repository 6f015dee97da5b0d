// What the comparison and the trend report share.
#import "parts.typ": *

#let frame(name, kind, body) = {
  set document(title: name)
  set text(font: "Libertinus Serif", size: 10.5pt, fill: ink, lang: "en")
  set par(leading: 0.58em, spacing: 0.95em)
  set list(spacing: 0.8em)
  set page(
    paper: "a4",
    margin: 20mm,
    footer: context note[huntproof #kind report #data.digest.slice(0, 12) #h(1fr) #counter(page).display("1 of 1", both: true)],
  )
  show heading.where(level: 1): set text(size: 14pt)
  show heading.where(level: 1): set block(above: 1.3em, below: 0.65em)
  show heading.where(level: 2): set text(size: 11.5pt)
  show raw: set text(font: "DejaVu Sans Mono", size: 8pt)
  show title: set text(size: 21pt)
  pdf.attach(kind + ".json", relationship: "data", mime-type: "application/json", description: "Every figure of this report")
  title()
  body
}

#let banner(colour, headline, body) = block(width: 100%, above: 1.3em, inset: 13pt, fill: colour.lighten(92%), stroke: (left: 4pt + colour), {
  text(size: if headline.len() > 160 { 12pt } else { 16pt }, weight: "bold", fill: colour, headline)
  parbreak()
  body
})

#let signed-by = [#data.signer.name #note(if data.signer.self_signed [(self-signed certificate)] else [(issuer not checked)]), on #data.issued \ #code(data.signer.fingerprint)]

#let counted(number, noun) = [#number #noun#if number != 1 [s]]
