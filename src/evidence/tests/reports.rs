use der::{Decode, Encode};
use lopdf::xref::XrefType;
use lopdf::{Document, Object, Stream, dictionary};
use sha2::{Digest, Sha256};

use super::{SIGNER, flips, noon};
use crate::base::error::ErrorKind;
use crate::evidence::signing::signer::Signer;
use crate::evidence::signing::{cades, pades};
use crate::model::plan::style::Style;
use crate::report::pdf::render;

/// A PDF small enough to check again for each of its bytes. Each attachment is a key in the tree and a file name.
fn tiny_pdf(attachments: &[(&str, &str)]) -> Vec<u8> {
    let mut document = Document::with_version("1.7");
    document.reference_table.cross_reference_type = XrefType::CrossReferenceTable;
    let pages = document.new_object_id();
    let page = document.add_object(dictionary! { "Type" => "Page", "Parent" => pages });
    document.set_object(pages, dictionary! { "Type" => "Pages", "Count" => 1, "Kids" => vec![page.into()] });
    let mut names = Vec::new();
    for (key, name) in attachments {
        let (stream, name) =
            (document.add_object(Stream::new(dictionary! {}, b"{}".to_vec())), Object::string_literal(*name));
        let file = dictionary! { "F" => name.clone(), "UF" => name, "EF" => dictionary! { "F" => stream } };
        names.extend([Object::string_literal(*key), file.into()]);
    }
    let names = dictionary! { "EmbeddedFiles" => dictionary! { "Names" => names } };
    let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => pages, "Names" => names });
    document.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

fn signed(pdf: &[u8]) -> Vec<u8> {
    pades::sign(pdf, &SIGNER, noon()).unwrap()
}

fn refusal(pdf: &[u8]) -> String {
    let error = pades::check(pdf).map(drop).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unverified);
    error.cause().to_owned()
}

#[test]
fn a_typeset_report_is_signed_in_place_and_gives_back_its_attachment() {
    let template = r#"#set document(title: "Report")
        #pdf.attach("results.json", relationship: "data", mime-type: "application/json", description: "Results")
        #link("https://example.org")[A link]"#;
    let results = "{\"text\": \"\u{0}\u{202e}漢\r\n 9999999999 9999999999 9999999999\"}".as_bytes();
    let attachments = [("results.json", results)];
    let style = Style::default();
    let pdf = render(&[("main.typ", template)], &().into(), &style, &attachments, noon(), "report").unwrap();
    let report = signed(&pdf);
    assert!(report.starts_with(&pdf));
    assert_eq!(report, signed(&pdf));

    let checked = pades::check(&report).unwrap();
    assert_eq!(checked.chain, SIGNER.chain);
    assert_eq!(checked.attachment("results.json").unwrap(), results);
    assert_eq!(checked.attachment("other.json").unwrap_err().kind(), ErrorKind::Unverified);
    let document = Document::load_mem(&report).unwrap();
    assert_eq!(document.get_page_annotations(document.page_iter().next().unwrap()).unwrap().len(), 2);
}

#[test]
fn a_change_to_any_byte_is_caught() {
    let report = signed(&tiny_pdf(&[("a", "a")]));
    for (at, changed) in flips(&report) {
        assert_eq!(pades::check(&changed).err().map(|error| error.kind()), Some(ErrorKind::Unverified), "byte {at}");
    }
}

#[test]
fn bytes_added_or_cut_are_caught() {
    let report = signed(&tiny_pdf(&[]));
    for added in ["\n", "% a comment\n"] {
        assert!(refusal(&[&report, added.as_bytes()].concat()).contains("added after"));
    }
    assert!(refusal(&report[..report.len() - 1]).contains("whole file"));
    refusal(b"");
    assert!(refusal(&tiny_pdf(&[])).contains("exactly one"));
}

#[test]
fn a_valid_signature_that_leaves_out_more_than_itself_is_refused() {
    let report = String::from_utf8_lossy(&signed(&tiny_pdf(&[]))).replace('\u{FFFD}', "?");
    let numbers = report.split_once("/ByteRange[").unwrap().1.split_once(']').unwrap().0;
    let range: Vec<usize> = numbers.split_whitespace().map(|number| number.parse().unwrap()).collect();
    let unsigned_from = |start: usize| {
        let wider = format!("{:1$}", format!("0 {start} {} {}", range[2], range[3]), numbers.len());
        let mut pdf = report.replace(numbers, &wider).into_bytes();
        let digest = Sha256::digest([&pdf[..start], &pdf[range[2]..]].concat());
        let cms =
            format!("{:0<1$}", hex::encode_upper(cades::sign(&digest, &SIGNER).unwrap()), range[2] - range[1] - 2);
        pdf.splice(range[1] + 1..range[2] - 1, cms.into_bytes());
        pdf
    };
    pades::check(&unsigned_from(range[1])).unwrap();
    assert!(refusal(&unsigned_from(range[1] - 9)).contains("whole file"));
}

#[test]
fn the_cms_binds_its_digest_its_certificate_and_its_padding() {
    let cms = cades::sign(&[7; 32], &SIGNER).unwrap();
    let cause = |digest: &[u8], cms: &[u8]| cades::check(digest, cms).unwrap_err().cause().to_owned();
    cades::check(&[7; 32], &[&cms[..], &[0, 0]].concat()).unwrap();
    assert!(cause(&[7; 32], &[&cms[..], &[0, 1]].concat()).contains("padding"));
    assert!(cause(&[8; 32], &cms).contains("changed after"));

    let mut content = cms::content_info::ContentInfo::from_der(&cms).unwrap();
    let mut data: cms::signed_data::SignedData = content.content.decode_as().unwrap();
    let other = Signer::generate("Example Corp").unwrap().chain.leaf.x509().clone();
    data.certificates = Some(vec![cms::cert::CertificateChoices::Certificate(other)].try_into().unwrap());
    content.content = der::Any::encode_from(&data).unwrap();
    assert!(cause(&[7; 32], &content.to_der().unwrap()).contains("another certificate"));
}

#[test]
fn an_attachment_that_readers_could_disagree_on_is_refused() {
    let attachment = |files| pades::check(&signed(&tiny_pdf(files))).unwrap().attachment("a");
    assert_eq!(attachment(&[("a", "a"), ("b", "b")]).unwrap(), b"{}");
    assert!(attachment(&[("a", "a"), ("a", "a")]).is_err());
    assert!(attachment(&[("a", "a"), ("b", "a")]).is_err());
}

#[test]
fn a_signed_pdf_is_not_signed_again() {
    assert!(pades::sign(&signed(&tiny_pdf(&[])), &SIGNER, noon()).unwrap_err().cause().contains("already"));
}
