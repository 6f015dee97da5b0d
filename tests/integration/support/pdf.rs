//! Reads a PDF, or changes a signed one and signs it again, as the holder of its key could.

use std::path::Path;

use cms::content_info::ContentInfo;
use cms::signed_data::SignedData;
use der::asn1::{ObjectIdentifier, OctetString};
use der::{Any, Decode, Encode, SliceReader};
use lopdf::{Dictionary, Document, Object, Stream};
use p256::ecdsa::signature::Signer;
use p256::ecdsa::{Signature, SigningKey};
use p256::pkcs8::DecodePrivateKey;
use sha2::{Digest, Sha256};

const MESSAGE_DIGEST: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.2.840.113549.1.9.4");
const WIDE: i64 = 9_999_999_999;

/// What the pages say, without spaces, since a line may break anywhere.
pub fn unspaced_text(pdf: &Path) -> String {
    let document = Document::load(pdf).unwrap();
    let text = document.extract_text(&Vec::from_iter(document.get_pages().into_keys())).unwrap();
    text.replace(|letter: char| letter.is_whitespace() || ['\u{ad}', '\u{200b}'].contains(&letter), "")
}

/// Every stream, unpacked. Attachments and metadata are among them.
pub fn streams(pdf: &Path) -> String {
    let document = Document::load(pdf).unwrap();
    let streams = document.objects.values().filter_map(|object| object.as_stream().ok());
    let bytes: Vec<u8> = streams.filter_map(|it| it.get_plain_content_with_limit(1 << 24).ok()).flatten().collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The pages of `pdf`, with `attachment` in place of its own, and with `words` added to the text of each.
pub fn forged(pdf: &[u8], attachment: &[u8], words: &str, key: &str) -> Vec<u8> {
    let mut document = Document::load_mem(pdf).unwrap();
    for page in Vec::from_iter(document.page_iter()) {
        let added = format!("\n/Span <</ActualText ( {words} )>> BDC EMC").into_bytes();
        let content = Stream::new(Dictionary::new(), [document.get_page_content(page), added].concat());
        let content = document.add_object(content);
        document.get_dictionary_mut(page).unwrap().set("Contents", content);
    }
    let mut old = Vec::new();
    for object in document.objects.values_mut() {
        match object {
            Object::Stream(file) if file.dict.has_type(b"EmbeddedFile") => file.set_plain_content(attachment.to_vec()),
            Object::Dictionary(signature) if signature.has(b"ByteRange") => {
                old = signature.get(b"Contents").unwrap().as_str().unwrap().to_vec();
                signature.set("ByteRange", [0, WIDE, WIDE, WIDE].map(Object::Integer).to_vec());
            }
            _ => {}
        }
    }
    document.trailer.remove(b"Prev");
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();

    let place = |text: String| memchr::memmem::rfind(&bytes, text.as_bytes()).map(|at| at..at + text.len()).unwrap();
    let (gap, numbers) = (place(format!("<{}>", hex::encode_upper(&old))), place(format!("{WIDE} {WIDE} {WIDE}")));
    let range = format!("{:1$}", format!("{} {} {}", gap.start, gap.end, bytes.len() - gap.end), numbers.len());
    bytes.splice(numbers, range.into_bytes());
    let digest = Sha256::digest([&bytes[..gap.start], &bytes[gap.end..]].concat());
    let signature = hex::encode_upper(signed_again(&old, &digest, &SigningKey::from_pkcs8_pem(key).unwrap()));
    bytes.splice(gap, format!("<{signature:0<0$}>", 2 * old.len()).into_bytes());
    bytes
}

fn signed_again(cms: &[u8], digest: &[u8], key: &SigningKey) -> Vec<u8> {
    let mut content = ContentInfo::decode(&mut SliceReader::new(cms).unwrap()).unwrap();
    let mut data: SignedData = content.content.decode_as().unwrap();
    let mut signer = data.signer_infos.0.as_slice()[0].clone();
    let mut attributes = signer.signed_attrs.unwrap().into_vec();
    let stated = attributes.iter_mut().find(|attribute| attribute.oid == MESSAGE_DIGEST).unwrap();
    stated.values = vec![Any::encode_from(&OctetString::new(digest).unwrap()).unwrap()].try_into().unwrap();
    signer.signed_attrs = Some(attributes.try_into().unwrap());
    let signature: Signature = key.sign(&signer.signed_attrs.as_ref().unwrap().to_der().unwrap());
    signer.signature = OctetString::new(signature.normalize_s().to_der().as_bytes()).unwrap();
    data.signer_infos = vec![signer].try_into().unwrap();
    content.content = Any::encode_from(&data).unwrap();
    content.to_der().unwrap()
}
