//! The user's part in how a report looks: paper, handling marking, logo and fonts.

use std::path::Path;
use std::sync::Arc;

use chrono::DateTime;
use serde_json::{Value, json};
use typst::visualize::{ExchangeFormat, ImageFormat, RasterFormat, VectorFormat};

use super::world::CANNOT_TYPESET;
use super::{system_fonts, typeset};
use crate::base::error::{Error, Result};
use crate::base::fonts::{self, Fonts};
use crate::base::input::files::read_file;
use crate::base::legible;
use crate::base::text::pattern;
use crate::model::plan::style::{LARGEST_FONT, MOST_FONTS};
use crate::model::plan::style::{LARGEST_LOGO, Style, StyleFile};

const LONGEST_MARKING: usize = 60;
/// It is drawn anew on each page.
const LARGEST_SVG: usize = 256 << 10;
const MOST_PIXELS: usize = 4_000_000;

type Bytes = Arc<[u8]>;

/// A style, changed by what the file sets. All of it is tried in a PDF, so that it cannot fail a report later.
/// Fonts are never inherited, since a stranger's glyph could paint over the verdict.
pub(crate) fn restyle(base: Style, file: &StyleFile, folder: &Path) -> Result<Style> {
    if file.fonts.len() > MOST_FONTS {
        return Err(Error::input(format!("there are over {MOST_FONTS} fonts")).remedy("keep those that are needed"));
    }
    let logo = match &file.logo {
        Some(path) => Some(read_checked(&folder.join(path), LARGEST_LOGO, check_logo)?),
        None => base.logo.map(check_logo).transpose()?,
    };
    let font_files: Result<_> =
        file.fonts.iter().map(|path| read_checked(&folder.join(path), LARGEST_FONT, check_font)).collect();
    let plain = Style::plain(file.paper.or(Some(base.paper)), file.marking.clone().or(base.marking));
    let style = Style { logo, font_files: font_files?, fallback: Some(system_fonts::have), ..plain };
    style.check_marking()?;
    Ok(style)
}

impl Style {
    pub(super) fn without_own_fonts(&self) -> Option<Self> {
        let plain = Self::plain(Some(self.paper), self.marking.clone());
        (!self.font_files.is_empty() || self.fallback.is_some()).then(|| Self { logo: self.logo.clone(), ..plain })
    }

    /// What a template reads as `style.json`, but for the fonts' families.
    pub(super) fn model(&self) -> Value {
        json!({
            "paper": self.paper,
            "marking": self.marking.as_ref().map(|marking| legible::text(marking, self.fonts())),
            "has_logo": self.logo.is_some(),
        })
    }

    /// A marking is never shortened or spelled out, since it tells the reader what they may do.
    fn check_marking(&self) -> Result<()> {
        let (cause, remedy) = match &self.marking {
            Some(marking) if marking.trim().is_empty() => ("is blank".to_owned(), "fill it in, or leave it out"),
            Some(marking) if marking.chars().count() > LONGEST_MARKING => {
                (format!("is over {LONGEST_MARKING} characters"), "shorten it")
            }
            Some(marking) if self.spells_out(marking) => (
                format!("would be printed as {}", legible::text(marking, self.fonts()).replace('\u{200B}', "")),
                "remove those characters, or give a font that has them: `report.fonts` in a plan, or --font",
            ),
            _ => return Ok(()),
        };
        Err(Error::input(format!("the handling marking {cause}")).remedy(remedy))
    }

    /// Fails with Typst's own words.
    fn try_out(&self, text: String) -> std::result::Result<(), String> {
        const TRIAL: &str =
            "#import \"page.typ\": *\n#show: pages.with(\"Trial\", \"\", \"\")\n= Trial\n#json(\"data.json\")";
        let trial = typeset(&[("trial.typ", TRIAL)], &text.into(), self, &[], DateTime::UNIX_EPOCH, "trial");
        trial.map(drop).map_err(|error| error.cause().trim_start_matches(CANNOT_TYPESET).to_owned())
    }
}

fn read_checked(path: &Path, limit: u64, check: fn(Bytes) -> Result<Bytes>) -> Result<Bytes> {
    check(read_file(path, limit)?.into()).map_err(|error| error.in_file(path))
}

fn check_logo(logo: Bytes) -> Result<Bytes> {
    const START_OF_SCAN: u8 = 0xDA;
    const END_OF_IMAGE: u8 = 0xD9;
    let refuse = |cause: &str| {
        Error::input(format!("the logo {cause}")).remedy("save it as a PNG in RGB, about 600 pixels wide")
    };
    match (ImageFormat::detect(&logo), std::str::from_utf8(&logo)) {
        (
            Some(ImageFormat::Raster(RasterFormat::Exchange(format @ (ExchangeFormat::Png | ExchangeFormat::Jpg)))),
            _,
        ) => {
            let size = imagesize::blob_size(&logo).map_err(|_| refuse("is damaged"))?;
            if size.width.saturating_mul(size.height) > MOST_PIXELS {
                return Err(refuse(&format!("has over {} million pixels", MOST_PIXELS / 1_000_000)));
            }
            // The decoder would fill the rest of such a JPEG with grey.
            let last = |marker: u8| memchr::memmem::rfind(&logo, &[0xFF, marker]);
            if format == ExchangeFormat::Jpg && last(END_OF_IMAGE) < last(START_OF_SCAN) {
                return Err(refuse("is cut off"));
            }
        }
        (Some(ImageFormat::Vector(VectorFormat::Svg)), Ok(svg)) => {
            if svg.len() > LARGEST_SVG {
                return Err(refuse(&format!("is an SVG of over {} KiB", LARGEST_SVG >> 10)));
            }
            // Text would change its font unseen, and the others are dropped or drawn as bitmaps of any size.
            if let Some(found) = pattern!(r"<(?:[^\s<>:]+:)?(text|image|filter|foreignObject)[\s/>]").captures(svg) {
                return Err(refuse(&format!("is an SVG with `<{}>`, and only shapes can be printed", &found[1])));
            }
        }
        _ => return Err(refuse("is not a PNG, JPEG or SVG file")),
    }
    let style = Style { logo: Some(logo.clone()), ..Style::default() };
    style.try_out(String::new()).map_err(|cause| refuse(&format!("is not fit for PDF/A ({cause})")))?;
    Ok(logo)
}

fn check_font(file: Bytes) -> Result<Bytes> {
    const TRIED: usize = 100;
    let refuse = |cause: &str| Error::input(cause).remedy("give a .ttf, .otf or .ttc file that may be embedded");
    let face = fonts::face(&file).ok_or_else(|| refuse("this is not a TrueType or OpenType font"))?;
    let built_in = Fonts::with(&[]);
    let covered = face.info().coverage.iter().filter_map(char::from_u32);
    let added: Vec<char> = covered.filter(|character| !built_in.has_glyph(*character)).collect();
    let sample = added.iter().step_by(added.len().div_ceil(TRIED).max(1)).flat_map(|each| [*each, ' ']).collect();
    let style = Style { font_files: vec![file.clone()], ..Style::default() };
    style.try_out(sample).map_err(|cause| refuse(&format!("the font is not fit for PDF/A ({cause})")))?;
    Ok(file)
}
