//! The signature inside the PDF: PAdES B-B or B-T, added as an incremental update that keeps PDF/A-3 and PDF/UA-1 valid.

use std::ops::Range;

use chrono::{DateTime, Utc};
use lopdf::{Dictionary, Document, IncrementalDocument, LoadOptions, Object, StringFormat, dictionary};
use sha2::{Digest, Sha256};

use super::certificate::Chain;
use super::signatory::Signatory;
use super::signer::Signer;
use super::timestamp::{LARGEST_TIMESTAMP, Timestamp};
use super::{cades, excerpt};
use crate::base::error::{Error, Result};
use crate::base::text::printable;

const SUB_FILTER: &str = "ETSI.CAdES.detached";
/// Holds the place of an offset that is not known until the file is written.
const WIDE_NUMBER: i64 = 9_999_999_999;
/// PDF/A's limit.
const LONGEST_STRING: usize = 32_767;
const LARGEST_ATTACHMENT: usize = 64 << 20;
/// The widget's flags: print, and locked.
const PRINT_AND_LOCKED: i64 = 132;
/// The form's flags: signatures exist, and append only.
const SIGNED_AND_APPEND_ONLY: i64 = 3;

/// A PDF whose one signature is valid and covers all of it.
#[derive(Debug)]
pub(crate) struct SignedPdf {
    pub(crate) chain: Chain,
    pub(crate) timestamp: Option<Timestamp>,
    /// Only what leads to the signature and the attachments.
    document: Document,
}

/// Signs an unsigned PDF, and checks the result before giving it.
pub(crate) fn sign(pdf: &[u8], signer: &Signer, at: DateTime<Utc>) -> Result<Vec<u8>> {
    let cannot = |cause: &dyn std::fmt::Display| Error::failed(format!("cannot sign the PDF: {cause}"));
    let document = load(pdf).map_err(|error| cannot(&error))?;
    if document.catalog().is_ok_and(|catalog| catalog.has(b"AcroForm")) {
        return Err(cannot(&"it already has a form or a signature"));
    }
    // The chain, the leaf's issuer and serial number again, the longest signature, and a fixed part.
    let certificates: usize = signer.chain.all().chain([&signer.chain.leaf]).map(|one| one.der().len()).sum();
    let signature = if signer.chain.leaf.has_rsa_key() { 2048 } else { 1024 };
    let room = (certificates + signature + if signer.timestamps() { LARGEST_TIMESTAMP } else { 0 }).min(LONGEST_STRING);
    let mut signed = with_blank_signature(pdf, document, room, at).map_err(|error| cannot(&error))?;
    let gap = fill_byte_range(&mut signed, room).ok_or_else(|| cannot(&"the blank signature was not written"))?;
    let cms = cades::sign(&digest_around(&signed, &gap), signer)?;
    signed.splice(gap, format!("<{:0<1$}>", hex::encode_upper(cms), 2 * room).into_bytes());
    check(&signed).map_err(|error| cannot(&error.cause()))?;
    Ok(signed)
}

/// Checks that the PDF has one valid signature, over every byte but its own. It does not judge the signer.
pub(crate) fn check(pdf: &[u8]) -> Result<SignedPdf> {
    let document = excerpt::read(pdf)
        .ok_or_else(|| Error::unverified("the PDF cannot be read: it is damaged, or not in the form of a report"))?;
    let (range, contents) = only_signature(&document)
        .filter(|(_, contents)| contents.len() <= LONGEST_STRING)
        .ok_or_else(|| Error::unverified("the PDF does not have exactly one PAdES signature"))?;
    let partial = || Error::unverified("the PDF's signature does not cover the whole file");
    let [0, start, end, rest] = range[..] else { return Err(partial()) };
    let signed_length = end.checked_add(rest).filter(|length| *length <= pdf.len()).ok_or_else(partial)?;
    if signed_length < pdf.len() {
        let added = pdf.len() - signed_length;
        return Err(Error::unverified(format!("bytes were added after the PDF's signature: {added}")));
    }
    if pdf.get(start..end) != Some(format!("<{}>", hex::encode_upper(contents)).as_bytes()) {
        return Err(partial());
    }
    let (chain, timestamp) = cades::check(&digest_around(pdf, &(start..end)), contents)?;
    Ok(SignedPdf { chain, timestamp, document })
}

impl SignedPdf {
    /// Requires that the PDF was signed as its package was: by the same chain, and with a timestamp if that has one.
    pub(crate) fn require_signed_like(&self, package: &Signatory) -> Result<()> {
        if self.chain != package.chain {
            return Err(Error::unverified("it was signed with another certificate than signatures/signer.crt"));
        }
        if self.timestamp.is_some() != package.timestamp.is_some() {
            return Err(Error::unverified("only one of this PDF and its package has a timestamp"));
        }
        Ok(())
    }

    /// The bytes of the one file attached under `name`.
    pub(crate) fn attachment(&self, name: &str) -> Result<Vec<u8>> {
        let stream = only_attachment(&self.document, name)
            .ok_or_else(|| Error::unverified(format!("the PDF does not have exactly one attachment named {name}")))?;
        stream.get_plain_content_with_limit(LARGEST_ATTACHMENT).map_err(|error| {
            Error::unverified(format!("the PDF's {name} cannot be read: {}", printable(&error.to_string())))
        })
    }
}

fn load(pdf: &[u8]) -> lopdf::Result<Document> {
    // A report has no object streams, so loading one has nothing to inflate.
    let options = LoadOptions { strict: true, max_decompressed_size: Some(0), ..LoadOptions::default() };
    Document::load_mem_with_options(pdf, options)
}

fn with_blank_signature(pdf: &[u8], document: Document, room: usize, at: DateTime<Utc>) -> lopdf::Result<Vec<u8>> {
    let catalog_id = document.trailer.get(b"Root")?.as_reference()?;
    let page_id = document.page_iter().next().ok_or(lopdf::Error::PageNumberNotFound(1))?;
    let (mut catalog, mut page) = (document.catalog()?.clone(), document.get_dictionary(page_id)?.clone());
    let mut annotations = page.get_deref(b"Annots", &document).and_then(Object::as_array).cloned().unwrap_or_default();

    let mut update = IncrementalDocument::create_from(pdf.to_vec(), document);
    let added = &mut update.new_document;
    let signature = added.add_object(dictionary! {
        "Type" => "Sig",
        "Filter" => "Adobe.PPKLite",
        "SubFilter" => SUB_FILTER,
        "M" => Object::string_literal(at.format("D:%Y%m%d%H%M%SZ").to_string()),
        "ByteRange" => [0, WIDE_NUMBER, WIDE_NUMBER, WIDE_NUMBER].map(Object::Integer).to_vec(),
        "Contents" => Object::String(vec![0; room], StringFormat::Hexadecimal),
    });
    let widget = added.add_object(dictionary! {
        "Type" => "Annot",
        "Subtype" => "Widget",
        "FT" => "Sig",
        "T" => Object::string_literal("Seal"),
        "TU" => Object::string_literal("Signature over the whole report"),
        "F" => PRINT_AND_LOCKED,
        "Rect" => vec![Object::Integer(0); 4],
        "P" => page_id,
        "V" => signature,
    });
    annotations.push(widget.into());
    page.set("Annots", annotations);
    // PDF/UA asks for a tab order on a page with annotations.
    page.set("Tabs", "S");
    catalog.set("AcroForm", dictionary! { "Fields" => vec![widget.into()], "SigFlags" => SIGNED_AND_APPEND_ONLY });
    added.set_object(page_id, page);
    added.set_object(catalog_id, catalog);

    let mut bytes = Vec::new();
    update.save_to(&mut bytes)?;
    bytes.push(b'\n');
    Ok(bytes)
}

/// Writes the real byte range over the blank one, at the same width, and gives the gap that it leaves out.
fn fill_byte_range(pdf: &mut [u8], room: usize) -> Option<Range<usize>> {
    // From the end, since the document's own content may look like either blank.
    let last = |blank: String| {
        let start = pdf.windows(blank.len()).rposition(|window| window == blank.as_bytes())?;
        Some(start..start + blank.len())
    };
    let gap = last(format!("<{}>", "00".repeat(room)))?;
    let numbers = last(format!("{WIDE_NUMBER} {WIDE_NUMBER} {WIDE_NUMBER}"))?;
    let range = format!("{} {} {}", gap.start, gap.end, pdf.len() - gap.end);
    let place = &mut pdf[numbers];
    place.fill(b' ');
    place.get_mut(..range.len())?.copy_from_slice(range.as_bytes());
    Some(gap)
}

fn digest_around(pdf: &[u8], gap: &Range<usize>) -> Vec<u8> {
    Sha256::new().chain_update(&pdf[..gap.start]).chain_update(&pdf[gap.end..]).finalize().to_vec()
}

fn follow<'a>(document: &'a Document, from: &'a Dictionary, keys: &[&str]) -> Option<&'a Object> {
    let (key, rest) = keys.split_first()?;
    let object = from.get_deref(key.as_bytes(), document).ok()?;
    if rest.is_empty() { Some(object) } else { follow(document, object.as_dict().ok()?, rest) }
}

fn dictionary_at<'a>(document: &'a Document, object: &'a Object) -> Option<&'a Dictionary> {
    document.dereference(object).ok()?.1.as_dict().ok()
}

/// The byte range and the contents of the form's only field.
fn only_signature(document: &Document) -> Option<(Vec<usize>, &[u8])> {
    let fields = follow(document, document.catalog().ok()?, &["AcroForm", "Fields"])?.as_array().ok()?;
    let [field] = fields.as_slice() else { return None };
    let field = dictionary_at(document, field)?;
    let signature = follow(document, field, &["V"])?.as_dict().ok()?;
    let is_pades = field.get(b"FT").ok()?.as_name().ok()? == b"Sig"
        && signature.get(b"SubFilter").ok()?.as_name().ok()? == SUB_FILTER.as_bytes();
    let range = signature.get(b"ByteRange").ok()?.as_array().ok()?;
    let range = range.iter().map(|number| number.as_i64().ok()?.try_into().ok()).collect::<Option<_>>()?;
    is_pades.then_some((range, signature.get(b"Contents").ok()?.as_str().ok()?))
}

/// An attachment has up to three names and two streams, and readers differ on which they use, so all must agree.
fn only_attachment<'a>(document: &'a Document, name: &str) -> Option<&'a lopdf::Stream> {
    let tree = follow(document, document.catalog().ok()?, &["Names", "EmbeddedFiles"])?.as_dict().ok()?;
    let (entries, []) = follow(document, tree, &["Names"])?.as_array().ok()?.as_chunks() else { return None };
    let mut found = Vec::new();
    for [key, file] in entries {
        let file = dictionary_at(document, file)?;
        let names = [Some(key), follow(document, file, &["F"]), follow(document, file, &["UF"])];
        let matches =
            names.map(|text| text.and_then(|text| lopdf::decode_text_string(text).ok()).as_deref() == Some(name));
        match matches {
            [true, true, true] => found.push(file),
            [false, false, false] => {}
            _ => return None,
        }
    }
    let ([file], false) = (found.as_slice(), tree.has(b"Kids")) else { return None };
    let streams = follow(document, file, &["EF"])?.as_dict().ok()?;
    let stream = streams.get(b"F").ok()?;
    streams.iter().all(|(_, other)| other == stream).then_some(document.dereference(stream).ok()?.1.as_stream().ok()?)
}
