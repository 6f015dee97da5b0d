//! The fonts that a report is set in: two built-in families, and the user's own for what those lack.

use std::sync::{Arc, LazyLock};

use typst::foundations::Bytes;
use typst::text::{Font, FontBook};
use typst::utils::LazyHash;

use super::text::pattern;

const BUILT_IN_FAMILIES: [&str; 2] = ["Libertinus Serif", "DejaVu Sans Mono"];
static BUILT_IN: LazyLock<Arc<Fonts>> = LazyLock::new(|| {
    let bundled = typst_assets::fonts().filter_map(|data| Font::new(Bytes::new(data), 0));
    Fonts::of(bundled.filter(|font| BUILT_IN_FAMILIES.contains(&font.info().family.as_str())).collect(), None)
});

/// Whether one more font can be had for some Chinese, Japanese or Korean text. Such a font is large, so it is sought
/// only once a text needs it.
pub(crate) type Fallback = fn(&str) -> bool;

pub(crate) struct Fonts {
    pub(crate) faces: Vec<Font>,
    pub(crate) book: LazyHash<FontBook>,
    fallback: Option<Fallback>,
}

/// Whether the text has any of the three scripts, or of their punctuation and full-width forms.
pub(crate) fn has_cjk(text: &str) -> bool {
    pattern!(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Bopomofo}\u{3001}-\u{33FF}\u{FF01}-\u{FFEF}]")
        .is_match(text)
}

pub(crate) fn covers(font: &Font, text: &str) -> bool {
    text.chars().all(|character| font.info().coverage.contains(character.into()))
}

/// Of a collection, the first face.
pub(crate) fn face(file: &Arc<[u8]>) -> Option<Font> {
    Font::new(Bytes::new(Arc::clone(file)), 0)
}

impl Fonts {
    fn of(faces: Vec<Font>, fallback: Option<Fallback>) -> Arc<Self> {
        Arc::new(Self { book: LazyHash::new(FontBook::from_fonts(&faces)), faces, fallback })
    }

    pub(crate) fn with(files: &[Arc<[u8]>]) -> Arc<Self> {
        match files {
            [] => Arc::clone(&BUILT_IN),
            _ => Self::of(BUILT_IN.faces.iter().cloned().chain(files.iter().filter_map(face)).collect(), None),
        }
    }

    pub(crate) fn or(&self, fallback: Option<Fallback>) -> Arc<Self> {
        Arc::new(Self { faces: self.faces.clone(), book: self.book.clone(), fallback })
    }

    pub(crate) fn and(&self, more: &[Font]) -> Arc<Self> {
        Self::of([&self.faces[..], more].concat(), None)
    }

    /// Whether the text, which was made legible, has a character that only the fallback has.
    pub(crate) fn need_fallback(&self, legible: &str) -> bool {
        self.fallback.is_some() && legible.matches(|it: char| !it.is_ascii()).any(|it| has_cjk(it) && !self.have(it))
    }

    fn have(&self, character: &str) -> bool {
        self.faces.iter().any(|font| covers(font, character))
    }

    fn fallback_has(&self, cluster: &str) -> bool {
        self.fallback.is_some_and(|has| has_cjk(cluster) && has(cluster))
    }

    /// In the order in which they are tried. The user's come before the fixed-width one, which has some Arabic.
    pub(crate) fn families(&self) -> Vec<&str> {
        let [text, fixed] = BUILT_IN_FAMILIES;
        let own = self.faces[BUILT_IN.faces.len()..].iter().map(|font| font.info().family.as_str());
        [text].into_iter().chain(own).chain([fixed]).collect()
    }

    pub(crate) fn has_glyph(&self, character: char) -> bool {
        let mut bytes = [0; 4];
        let character = &*character.encode_utf8(&mut bytes);
        self.have(character) || self.fallback_has(character)
    }

    /// A letter and its marks are drawn from one face, whichever weight the text is in.
    pub(crate) fn have_together(&self, cluster: &str) -> bool {
        let has =
            |family: &str| self.faces.iter().filter(|it| it.info().family == family).all(|it| covers(it, cluster));
        self.families().into_iter().any(has) || self.fallback_has(cluster)
    }
}
