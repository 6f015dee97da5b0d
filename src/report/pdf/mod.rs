//! Typesets a Typst template and its data as PDF/A-3a and PDF/UA-1, from memory alone.

pub(crate) mod style;
mod system_fonts;
#[cfg(test)]
mod tests;
mod world;

use chrono::{DateTime, Datelike, Timelike, Utc};
use typst::foundations::{Datetime, Smart};
use typst_layout::PagedDocument;
use typst_pdf::{PdfOptions, PdfStandard, PdfStandards, Timestamp};

use crate::base::error::{Error, Result};
use crate::base::json::compact_json;
use crate::base::legible;
use crate::model::plan::style::Style;
use world::MemoryWorld;

/// What every report may import.
const SHARED: [(&str, &str); 3] = [
    ("page.typ", include_str!("../../../report_templates/page.typ")),
    ("parts.typ", include_str!("../../../report_templates/parts.typ")),
    ("charts.typ", include_str!("../../../report_templates/charts.typ")),
];

/// The same arguments give the same bytes, unless a text needs one of the system's fonts.
///
/// The first source is the main file, and the others can be imported by name. The template reads `data` with
/// `json("data.json")`, after its strings are made [`legible`], and finds each attachment unchanged under its name.
/// The standards ask it to set the document's title, and each attachment's description and MIME type.
pub(crate) fn render(
    sources: &[(&str, &str)],
    data: &serde_json::Value,
    style: &Style,
    attachments: &[(&str, &[u8])],
    at: DateTime<Utc>,
    ident: &str,
) -> Result<Vec<u8>> {
    // A font that is not ours was tried on a sample at most. If one of its glyphs breaks the export, its text is spelled out.
    typeset(sources, data, style, attachments, at, ident).or_else(|error| match style.without_own_fonts() {
        Some(plain) => typeset(sources, data, &plain, attachments, at, ident),
        None => Err(error),
    })
}

fn typeset(
    sources: &[(&str, &str)],
    data: &serde_json::Value,
    style: &Style,
    attachments: &[(&str, &[u8])],
    at: DateTime<Utc>,
    ident: &str,
) -> Result<Vec<u8>> {
    let [month, day, hour, minute, second] =
        [at.month(), at.day(), at.hour(), at.minute(), at.second()].map(|part| part as u8);
    let date = Datetime::from_ymd_hms(at.year(), month, day, hour, minute, second)
        .ok_or_else(|| Error::failed(format!("a PDF cannot be dated {at}")))?;
    let options = PdfOptions {
        ident: Smart::Custom(ident.to_owned()),
        timestamp: Some(Timestamp::new_utc(date)),
        standards: PdfStandards::new(&[PdfStandard::A_3a, PdfStandard::Ua_1]).expect("the two standards agree"),
        ..PdfOptions::default()
    };
    let (data, mut settings) = (compact_json(&legible::value(data, style.fonts())), style.model());
    settings["spells_out"] = legible::spells_out(&data).into();
    let marking = settings["marking"].as_str().unwrap_or_default();
    let needs_more = [data.as_str(), marking].iter().any(|text| style.fonts().need_fallback(text));
    let with_system = needs_more.then(|| style.fonts().and(system_fonts::all()));
    let fonts = with_system.as_deref().unwrap_or(style.fonts());
    settings["families"] = fonts.families().into();
    let settings = compact_json(&settings);
    let own = [("data.json", data.as_bytes()), ("style.json", settings.as_bytes())];
    let logo = style.logo.as_deref().map(|logo| ("logo", logo));
    let files = [attachments, &own, logo.as_slice()].concat();
    let world = MemoryWorld::new(&[sources, &SHARED].concat(), &files, fonts, date)?;
    let pdf = typst::compile::<PagedDocument>(&world).output.and_then(|pages| typst_pdf::pdf(&pages, &options));
    // Typst's cache is global, and would keep every report's layout.
    typst::comemo::evict(0);
    pdf.or_else(|faults| {
        Error::gather(faults.iter().map(|fault| world.explain(fault)))?;
        Err(Error::failed("cannot typeset the report"))
    })
}
