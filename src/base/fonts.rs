//! The fonts that a report is set in: two built-in families, and the user's own for what those lack.

use std::sync::{Arc, LazyLock};

use typst::foundations::Bytes;
use typst::text::{Font, FontBook};
use typst::utils::LazyHash;

const BUILT_IN_FAMILIES: [&str; 2] = ["Libertinus Serif", "DejaVu Sans Mono"];
static BUILT_IN: LazyLock<Arc<Fonts>> = LazyLock::new(|| {
    let bundled = typst_assets::fonts().filter_map(|data| Font::new(Bytes::new(data), 0));
    Fonts::of(bundled.filter(|font| BUILT_IN_FAMILIES.contains(&font.info().family.as_str())).collect())
});

pub(crate) struct Fonts {
    pub(crate) faces: Vec<Font>,
    pub(crate) book: LazyHash<FontBook>,
}

/// Of a collection, the first face.
pub(crate) fn face(file: &Arc<[u8]>) -> Option<Font> {
    Font::new(Bytes::new(Arc::clone(file)), 0)
}

impl Fonts {
    fn of(faces: Vec<Font>) -> Arc<Self> {
        Arc::new(Self { book: LazyHash::new(FontBook::from_fonts(&faces)), faces })
    }

    pub(crate) fn with(files: &[Arc<[u8]>]) -> Arc<Self> {
        match files {
            [] => Arc::clone(&BUILT_IN),
            _ => Self::of(BUILT_IN.faces.iter().cloned().chain(files.iter().filter_map(face)).collect()),
        }
    }

    /// In the order in which they are tried. The user's come before the fixed-width one, which has some Arabic.
    pub(crate) fn families(&self) -> Vec<&str> {
        let [text, fixed] = BUILT_IN_FAMILIES;
        let own = self.faces[BUILT_IN.faces.len()..].iter().map(|font| font.info().family.as_str());
        [text].into_iter().chain(own).chain([fixed]).collect()
    }

    pub(crate) fn has_glyph(&self, character: char) -> bool {
        self.faces.iter().any(|font| font.info().coverage.contains(character.into()))
    }

    /// A letter and its marks are drawn from one face, whichever weight the text is in.
    pub(crate) fn have_together(&self, cluster: &str) -> bool {
        let covers = |font: &Font| cluster.chars().all(|character| font.info().coverage.contains(character.into()));
        let mut families = self.families().into_iter();
        families.any(|family| self.faces.iter().filter(|font| font.info().family == family).all(covers))
    }
}
