//! The system's fonts for Chinese, Japanese and Korean, which are too large to build in.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use typst::layout::Abs;
use typst::text::{Font, FontStyle, FontVariations};
use walkdir::WalkDir;

use crate::base::fonts::{covers, face};
use crate::base::input::MIB;
use crate::base::input::files::read_file;

/// Japanese, simplified and traditional Chinese, and Korean. A font that has one's sample is taken to be for it.
const SAMPLES: [&str; 4] = ["あア働込", "们汉华龙", "臺灣說裡", "한글주식"];
/// A smaller file has too few glyphs, and is not read.
const SMALLEST: u64 = MIB;
const LARGEST: u64 = 64 * MIB;
/// From light to medium. Some families have no weight between them.
const WEIGHTS: std::ops::RangeInclusive<u16> = 300..=500;

static FOUND: LazyLock<Vec<Font>> = LazyLock::new(|| {
    let files = folders().into_iter().flat_map(|folder| WalkDir::new(folder).follow_links(true).sort_by_file_name());
    let is_large = |file: &walkdir::DirEntry| file.metadata().is_ok_and(|it| it.is_file() && it.len() >= SMALLEST);
    let mut candidates = files.flatten().filter(is_large).filter_map(|file| text_face(file.path()));
    let (mut lacking, mut found) = (SAMPLES.to_vec(), Vec::new());
    while !lacking.is_empty()
        && let Some(font) = candidates.find(|font| lacking.iter().any(|sample| covers(font, sample)))
    {
        lacking.retain(|sample| !covers(&font, sample));
        found.push(font);
    }
    // One that serves several languages comes first, so that a name is not set in two fonts.
    found.sort_by_key(|font| SAMPLES.iter().filter(|sample| !covers(font, sample)).count());
    found
});

pub(super) fn all() -> &'static [Font] {
    &FOUND
}

pub(super) fn have(cluster: &str) -> bool {
    FOUND.iter().any(|font| covers(font, cluster))
}

/// The user's own come first.
fn folders() -> Vec<PathBuf> {
    let shared: Vec<Option<PathBuf>> = if cfg!(windows) {
        let own = dirs::data_local_dir().map(|folder| folder.join(r"Microsoft\Windows\Fonts"));
        vec![own, std::env::var_os("SystemRoot").map(|root| Path::new(&root).join("Fonts"))]
    } else if cfg!(target_os = "macos") {
        vec![Some("/Library/Fonts".into()), Some("/System/Library/Fonts".into())]
    } else {
        let own = dirs::home_dir().map(|home| home.join(".fonts"));
        vec![own, Some("/usr/local/share/fonts".into()), Some("/usr/share/fonts".into())]
    };
    dirs::font_dir().into_iter().chain(shared.into_iter().flatten()).collect()
}

/// An upright face for running text.
fn text_face(path: &Path) -> Option<Font> {
    let font = face(&read_file(path, LARGEST).ok()?.into())?;
    let variant = font.info().variant;
    let is_for_text = variant.style == FontStyle::Normal && WEIGHTS.contains(&variant.weight.to_number());
    (is_for_text && can_be_embedded(&font)).then_some(font)
}

/// A font of last resort draws one box for a whole script, and some fonts' licences keep them out of a PDF.
fn can_be_embedded(font: &Font) -> bool {
    let instance = font.clone().instantiate(font.info().variant, Abs::pt(10.0), &FontVariations::default());
    let ttf = instance.ttf();
    let has_outlines = |pair: [char; 2]| {
        let [one, other] = pair.map(|character| ttf.glyph_index(character));
        one != other && one.is_some_and(|glyph| ttf.glyph_bounding_box(glyph).is_some())
    };
    ttf.is_outline_embedding_allowed() && [['大', '中'], ['한', '글']].into_iter().any(has_outlines)
}
