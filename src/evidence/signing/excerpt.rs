//! Reads from a stranger's PDF only the objects that are asked for, such as those that lead to its signature.
//!
//! Loading a whole PDF takes a hundred times its size, and without bound if its objects overlap. Only the plain
//! cross-reference tables that a report has are understood.

use std::sync::LazyLock;

use lopdf::{Dictionary, Document, Object, ObjectId, ObjectStream, Stream, dictionary};
use regex::bytes::Regex;

/// The keys that are followed from the trailer.
const WAY: [&str; 9] = ["Root", "AcroForm", "Fields", "V", "Names", "EmbeddedFiles", "EF", "F", "UF"];
const MOST_OBJECTS: usize = 100;
const MOST_SUBSECTIONS: usize = 1000;
/// Of one object, and of all that lead to the signature and the attachments, without the contents of streams.
const MOST_SYNTAX: usize = 1 << 20;
const ENTRY_LENGTH: usize = 20;

macro_rules! syntax {
    ($source:literal) => {{
        static PATTERN: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(concat!("(?-u)", $source)).expect("the pattern is valid"));
        &*PATTERN
    }};
}

pub(super) struct Reader<'a> {
    pdf: &'a [u8],
    /// The first object's number and the entries of each subsection, newest first.
    subsections: Vec<(usize, &'a [u8])>,
    syntax_left: usize,
    /// Streams that together are longer than the file overlap.
    content_left: usize,
}

/// None if the PDF is damaged, past a limit, or in another form than a report's.
pub(crate) fn read(pdf: &[u8]) -> Option<Document> {
    let (mut reader, trailer) = Reader::open(pdf, MOST_SYNTAX)?;
    let mut document = Document::new();
    document.trailer = trailer;
    let mut wanted = Vec::new();
    references(&Object::Dictionary(document.trailer.clone()), &mut wanted);
    while let Some(id) = wanted.pop() {
        if !document.objects.contains_key(&id) {
            let object = reader.object(id).filter(|_| document.objects.len() < MOST_OBJECTS)?;
            references(&object, &mut wanted);
            document.objects.insert(id, object);
        }
    }
    Some(document)
}

fn references(object: &Object, found: &mut Vec<ObjectId>) {
    match object {
        Object::Reference(id) => found.push(*id),
        Object::Array(items) => items.iter().for_each(|item| references(item, found)),
        Object::Dictionary(entries) => {
            WAY.iter().filter_map(|key| entries.get(key.as_bytes()).ok()).for_each(|inner| references(inner, found))
        }
        _ => {}
    }
}

/// The numbers that the pattern captures, and the text after it.
fn numbers<'a, const N: usize>(pattern: &Regex, text: &'a [u8]) -> Option<([usize; N], &'a [u8])> {
    let found = pattern.captures(text)?;
    let parsed = found.iter().skip(1).map(|digits| str::from_utf8(digits?.as_bytes()).ok()?.parse().ok());
    Some((parsed.collect::<Option<Vec<_>>>()?.try_into().ok()?, &text[found.get(0)?.end()..]))
}

impl<'a> Reader<'a> {
    /// With the newest trailer. All the objects that it reads may together have `syntax_left` bytes.
    pub(super) fn open(pdf: &'a [u8], syntax_left: usize) -> Option<(Self, Dictionary)> {
        let mut reader = Self { pdf, subsections: Vec::new(), syntax_left, content_left: pdf.len() };
        let trailer = reader.tables()?;
        Some((reader, trailer))
    }

    /// Reads every table, and gives the newest trailer.
    fn tables(&mut self) -> Option<Dictionary> {
        let pdf = self.pdf;
        let last = memchr::memmem::rfind(pdf, b"startxref").filter(|_| pdf.starts_with(b"%PDF-"))?;
        let ([mut offset], _) = numbers(syntax!(r"^startxref\s+(\d+)\s+%%EOF"), &pdf[last..])?;
        let mut newest = None;
        loop {
            let mut rest = pdf.get(offset..)?.strip_prefix(b"xref")?;
            while let Some(([first, count], entries)) = numbers(syntax!(r"^\s{0,2}(\d+) (\d+) ?\r?\n"), rest) {
                let (entries, after) = entries.split_at_checked(count.checked_mul(ENTRY_LENGTH)?)?;
                self.subsections.push((first, entries));
                rest = (self.subsections.len() <= MOST_SUBSECTIONS).then_some(after)?;
            }
            let Object::Dictionary(trailer) = self.value(rest.strip_prefix(b"trailer")?)?.0 else { return None };
            if trailer.has(b"XRefStm") || trailer.has(b"Encrypt") {
                return None;
            }
            let earlier = trailer.get(b"Prev").ok().cloned();
            newest.get_or_insert(trailer);
            let Some(earlier) = earlier else { return newest };
            offset = usize::try_from(earlier.as_i64().ok()?).ok().filter(|earlier| *earlier < offset)?;
        }
    }

    pub(super) fn object(&mut self, (number, generation): ObjectId) -> Option<Object> {
        let id = [number as usize, usize::from(generation)];
        let entry = self
            .subsections
            .iter()
            .find_map(|(first, entries)| entries.chunks(ENTRY_LENGTH).nth(id[0].checked_sub(*first)?))?;
        let ([offset, listed], _) = numbers(syntax!(r"^(\d{10}) (\d{5}) n"), entry)?;
        let (stated, body) = numbers::<2>(syntax!(r"^(\d+) (\d+) obj"), self.pdf.get(offset..)?)?;
        match self.value(body).filter(|_| stated == id && listed == id[1])? {
            (value, None) => Some(value),
            (Object::Dictionary(entries), Some(rest)) => {
                let length = usize::try_from(entries.get(b"Length").ok()?.as_i64().ok()?).ok()?;
                self.content_left = self.content_left.checked_sub(length)?;
                let (content, after) = rest.split_at_checked(length)?;
                after
                    .trim_ascii_start()
                    .starts_with(b"endstream")
                    .then(|| Stream::new(entries, content.to_vec()).into())
            }
            _ => None,
        }
    }

    /// The value that the text starts with and, if that heads a stream, the text from the stream's content on.
    fn value(&mut self, text: &'a [u8]) -> Option<(Object, Option<&'a [u8]>)> {
        let within = &text[..text.len().min(self.syntax_left).min(MOST_SYNTAX)];
        let end = syntax!(r"\sendobj|\sstartxref|>>\s*stream\r?\n").find(within)?;
        self.syntax_left -= end.end();
        // lopdf parses a lone value only as the content of an object stream.
        let wrapped = Stream::new(dictionary! { "N" => 1, "First" => 4 }, [b"1 0 ", &text[..end.end()]].concat());
        let (_, value) = ObjectStream::new(&wrapped).ok()?.objects.pop_first()?;
        Some((value, end.as_bytes().starts_with(b">>").then(|| &text[end.end()..])))
    }
}
