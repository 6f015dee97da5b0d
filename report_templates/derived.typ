// What the comparison and the trend report share.
#import "page.typ": *
#import "charts.typ": *

#let frame(name, kind, body) = pages(name, label-text[AI SOC #kind report], [huntproof, #kind #digest(data.digest, digits: 12)], {
  pdf.attach(kind + ".json", relationship: "data", mime-type: "application/json", description: "Every figure of this report")
  body
})

#let signed-by = seal-box(
  ("Signed by", [#data.signer.name #text(fill: faint, if data.signer.self_signed [(self-signed)] else [(issuer not checked)]), on #data.issued]),
  ("Certificate SHA-256", digest(data.signer.fingerprint)),
)
