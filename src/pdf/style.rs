//! The user's part in how a report looks: paper, handling marking, logo and fonts.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use chrono::DateTime;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use typst::visualize::{ExchangeFormat, ImageFormat, RasterFormat, VectorFormat};

use super::fonts::{self, Fonts};
use super::world::CANNOT_TYPESET;
use super::{legible, typeset};
use crate::error::{Error, Result};
use crate::input::{MIB, pattern};
use crate::protocol::words;

const LONGEST_MARKING: usize = 60;
const LARGEST_LOGO: u64 = 2 * MIB;
/// It is drawn anew on each page.
const LARGEST_SVG: usize = 256 << 10;
const MOST_PIXELS: usize = 4_000_000;
const LARGEST_FONT: u64 = 32 * MIB;
const MOST_FONTS: usize = 4;
const LOGO_INPUT: &str = "report-logo";

type Bytes = Arc<[u8]>;

words! {
    #[derive(Default)]
    Paper {
        #[default]
        A4 = "a4",
        Letter = "letter",
    }
}

/// `report` in a plan.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct StyleFile {
    pub(crate) paper: Option<Paper>,
    /// Printed at the head and foot of every page, such as `TLP:AMBER`.
    pub(crate) marking: Option<String>,
    /// A PNG, JPEG or SVG file.
    pub(crate) logo: Option<PathBuf>,
    /// TrueType or OpenType files, for the characters that the built-in fonts lack.
    pub(crate) fonts: Vec<PathBuf>,
}

#[derive(Clone, Default)]
pub(crate) struct Style {
    paper: Paper,
    pub(crate) marking: Option<String>,
    pub(super) logo: Option<Bytes>,
    font_files: Vec<Bytes>,
    /// Read on first use, which `verify` never comes to.
    fonts: OnceLock<Arc<Fonts>>,
}

fn font_input(position: usize) -> String {
    format!("report-font-{}", position + 1)
}

impl StyleFile {
    pub(crate) fn is_unset(&self) -> bool {
        *self == Self::default()
    }
}

impl Style {
    pub(crate) fn plain(paper: Option<Paper>, marking: Option<String>) -> Self {
        Self { paper: paper.unwrap_or_default(), marking, ..Self::default() }
    }

    /// This style, changed by what the file sets. All of it is tried in a PDF, so that it cannot fail a report later.
    /// Fonts are never inherited, since a stranger's glyph could paint over the verdict.
    pub(crate) fn with(self, file: &StyleFile, folder: &Path) -> Result<Self> {
        if file.fonts.len() > MOST_FONTS {
            return Err(Error::input(format!("there are over {MOST_FONTS} fonts")).remedy("keep those that are needed"));
        }
        let logo = match &file.logo {
            Some(path) => Some(read_checked(&folder.join(path), LARGEST_LOGO, check_logo)?),
            None => self.logo.map(check_logo).transpose()?,
        };
        let font_files: Result<_> =
            file.fonts.iter().map(|path| read_checked(&folder.join(path), LARGEST_FONT, check_font)).collect();
        let plain = Self::plain(file.paper.or(Some(self.paper)), file.marking.clone().or(self.marking));
        let style = Self { logo, font_files: font_files?, ..plain };
        style.check_marking()?;
        Ok(style)
    }

    /// The files that a package holds, by their names among its inputs.
    pub(crate) fn inputs(&self) -> impl Iterator<Item = (String, Bytes)> {
        let fonts = self.font_files.iter().enumerate().map(|(position, file)| (font_input(position), file.clone()));
        self.logo.iter().map(|logo| (LOGO_INPUT.to_owned(), logo.clone())).chain(fonts)
    }

    /// Reads them back, and does not look inside them. [`Self::with`] does.
    pub(crate) fn from_inputs(file: &StyleFile, read: impl Fn(&str, u64) -> Result<Vec<u8>>) -> Result<Self> {
        let logo = file.logo.as_ref().map(|_| read(LOGO_INPUT, LARGEST_LOGO).map(Arc::from)).transpose()?;
        let font = |position: usize| read(&font_input(position), LARGEST_FONT).map(Arc::from);
        let font_files = (0..file.fonts.len().min(MOST_FONTS)).map(font).collect::<Result<_>>()?;
        Ok(Self { logo, font_files, ..Self::plain(file.paper, file.marking.clone()) })
    }

    /// The start of a text that takes at most `width` half-ems in print, with an ellipsis if that is not all of it.
    pub(crate) fn shorten(&self, text: &str, width: usize) -> String {
        legible::shortened(text, width, self.fonts())
    }

    /// Shortens every string in the data.
    pub(crate) fn shorten_all(&self, mut data: Value, width: usize) -> Value {
        match &mut data {
            Value::String(text) => *text = self.shorten(text, width),
            Value::Array(items) => items.iter_mut().for_each(|item| *item = self.shorten_all(item.take(), width)),
            Value::Object(fields) => fields.values_mut().for_each(|item| *item = self.shorten_all(item.take(), width)),
            _ => {}
        }
        data
    }

    /// Whether some of the text would be printed as `<U+XXXX>`.
    pub(crate) fn spells_out(&self, text: &str) -> bool {
        legible::spells_out(&legible::text(text, self.fonts()))
    }

    pub(super) fn fonts(&self) -> &Fonts {
        self.fonts.get_or_init(|| Fonts::with(&self.font_files))
    }

    pub(super) fn without_own_fonts(&self) -> Option<Self> {
        let plain = Self::plain(Some(self.paper), self.marking.clone());
        (!self.font_files.is_empty()).then(|| Self { logo: self.logo.clone(), ..plain })
    }

    /// What a template reads as `style.json`.
    pub(super) fn model(&self) -> Value {
        json!({
            "paper": self.paper,
            "marking": self.marking.as_ref().map(|marking| legible::text(marking, self.fonts())),
            "has_logo": self.logo.is_some(),
            "families": self.fonts().families(),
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
    if !path.metadata().map_err(Error::reading(path))?.is_file() {
        return Err(Error::input("this is not a file").in_file(path).remedy("name a regular file"));
    }
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).map_err(Error::reading(path))?;
    if bytes.len() as u64 > limit {
        let cause = format!("the file is over the limit of {} MiB", limit / MIB);
        return Err(Error::input(cause).in_file(path).remedy("use a smaller one"));
    }
    check(bytes.into()).map_err(|error| error.in_file(path))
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
