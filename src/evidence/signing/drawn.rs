//! Reads the text on the pages of a stranger's PDF, as a reader would copy it.
//!
//! It takes each font's word for what its glyphs mean, and does not see where they fall or what covers them.

use std::collections::HashMap;
use std::rc::Rc;

use lopdf::{Dictionary, Object, ObjectId, StringFormat};

use super::excerpt::Reader;
use super::tokens::{Token, Tokens};

const MOST_PAGES: usize = 1000;
/// Of the objects that lead to the pages' contents and fonts.
const MOST_SYNTAX: usize = 16 << 20;
/// Unpacked.
const LARGEST_PAGE: usize = 128 << 20;
/// Of all the fonts' tables of characters, unpacked.
const LARGEST_TABLES: usize = 8 << 20;
/// Of all pages.
const LONGEST_TEXT: usize = 16 << 20;

struct Font {
    /// The bytes of a glyph's code.
    width: usize,
    characters: HashMap<Vec<u8>, String>,
}

struct Pages<'a> {
    reader: Reader<'a>,
    fonts: HashMap<ObjectId, Rc<Font>>,
    content_left: usize,
    tables_left: usize,
    text_left: usize,
}

/// Each page's text, with a space after each run of glyphs. The pages may unpack to `most_content` bytes in all.
///
/// None if the PDF is damaged, past a limit, or in another form than a report's.
pub(crate) fn pages(pdf: &[u8], most_content: usize) -> Option<Vec<String>> {
    let (reader, trailer) = Reader::open(pdf, MOST_SYNTAX)?;
    let mut pages = Pages {
        reader,
        fonts: HashMap::new(),
        content_left: most_content,
        tables_left: LARGEST_TABLES,
        text_left: LONGEST_TEXT,
    };
    let catalog = pages.dictionary(trailer.get(b"Root").ok()?)?;
    let tree = pages.dictionary(catalog.get(b"Pages").ok()?)?;
    let kids = tree.get(b"Kids").and_then(Object::as_array).ok().filter(|kids| kids.len() <= MOST_PAGES)?;
    kids.iter().map(|kid| pages.page(kid)).collect()
}

impl Pages<'_> {
    fn dictionary(&mut self, object: &Object) -> Option<Dictionary> {
        match object.as_reference() {
            Ok(id) => self.reader.object(id)?.as_dict().ok().cloned(),
            Err(_) => object.as_dict().ok().cloned(),
        }
    }

    fn unpacked(&mut self, reference: &Object, limit: usize) -> Option<Vec<u8>> {
        let object = self.reader.object(reference.as_reference().ok()?)?;
        let stream = object.as_stream().ok()?;
        // A chain of filters could do its work many times over and give nothing.
        let is_plain = !stream.dict.has(b"DecodeParms")
            && stream.dict.get(b"Filter").map_or(true, |filter| filter.as_name().is_ok_and(|it| it == b"FlateDecode"));
        is_plain.then(|| stream.get_plain_content_with_limit(limit).ok())?
    }

    fn page(&mut self, page: &Object) -> Option<String> {
        // A node with pages of its own would show those, whatever contents it has.
        let page = self.dictionary(page).filter(|page| !page.has(b"Kids"))?;
        let resources = self.dictionary(page.get(b"Resources").ok()?)?;
        let fonts = self.dictionary(resources.get(b"Font").ok()?)?;
        let content = self.unpacked(page.get(b"Contents").ok()?, self.content_left.min(LARGEST_PAGE))?;
        self.content_left = self.content_left.checked_sub(content.len())?;
        self.text(&content, &fonts)
    }

    fn text(&mut self, content: &[u8], fonts: &Dictionary) -> Option<String> {
        let (mut text, mut glyphs, mut name, mut font) = (String::new(), Vec::new(), &b""[..], None);
        // Marked content can give the text of its glyphs itself. `replaced` is the depth at which that began.
        let (mut actual, mut depth, mut replaced) = (None, 0_usize, None);
        for token in Tokens(content) {
            match token {
                Token::Name(last) => name = last,
                Token::String(bytes) if name == b"ActualText" => (actual, name) = (Some(bytes), b""),
                Token::String(bytes) => glyphs.extend(bytes),
                Token::Operator(operator) => {
                    match operator {
                        b"Tf" => font = Some(self.font(fonts.get(name).ok()?)?),
                        b"Tj" | b"TJ" | b"'" | b"\"" if replaced.is_none() => {
                            let font = font.as_ref()?;
                            for known in glyphs.chunks(font.width).filter_map(|code| font.characters.get(code)) {
                                self.add(&mut text, known)?;
                            }
                        }
                        b"ET" => self.add(&mut text, " ")?,
                        b"BDC" | b"BMC" => {
                            if let (Some(bytes), None) = (actual.take(), replaced) {
                                let string = Object::String(bytes, StringFormat::Literal);
                                self.add(&mut text, &lopdf::decode_text_string(&string).unwrap_or_default())?;
                                replaced = Some(depth);
                            }
                            depth += 1;
                        }
                        b"EMC" => {
                            depth = depth.saturating_sub(1);
                            replaced = replaced.filter(|began| *began < depth);
                        }
                        _ => {}
                    }
                    glyphs.clear();
                }
            }
        }
        Some(text)
    }

    fn add(&mut self, text: &mut String, more: &str) -> Option<()> {
        self.text_left = self.text_left.checked_sub(more.len())?;
        text.push_str(more);
        Some(())
    }

    fn font(&mut self, reference: &Object) -> Option<Rc<Font>> {
        let id = reference.as_reference().ok()?;
        if !self.fonts.contains_key(&id) {
            let font = self.dictionary(reference)?;
            let table = self.unpacked(font.get(b"ToUnicode").ok()?, self.tables_left)?;
            self.tables_left = self.tables_left.checked_sub(table.len())?;
            let width = if font.get(b"Subtype").and_then(Object::as_name).ok()? == b"Type0" { 2 } else { 1 };
            self.fonts.insert(id, Rc::new(Font { width, characters: characters(&table) }));
        }
        self.fonts.get(&id).cloned()
    }
}

/// A report's fonts list each glyph apart, and no ranges.
fn characters(table: &[u8]) -> HashMap<Vec<u8>, String> {
    let (mut characters, mut is_listing, mut code) = (HashMap::new(), false, None);
    for token in Tokens(table) {
        match token {
            Token::Operator(operator) => (is_listing, code) = (operator == b"beginbfchar", None),
            Token::String(bytes) if is_listing => match code.take() {
                None => code = Some(bytes),
                Some(code) => {
                    let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes).collect();
                    characters.insert(code, String::from_utf16_lossy(&units));
                }
            },
            Token::String(_) | Token::Name(_) => {}
        }
    }
    characters
}
