use std::fs;

use der::pem::{LineEnding, encode_string};
use p256::SecretKey;
use p256::pkcs8::DecodePrivateKey;
use rcgen::{CertificateParams, DnType, Issuer, KeyPair, KeyUsagePurpose, date_time_ymd};

use super::SIGNER;
use crate::base::error::{ErrorKind, Result};
use crate::evidence::signing::signer::Signer;

fn p256_key() -> KeyPair {
    KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap()
}

fn named(name: &str) -> CertificateParams {
    let mut parameters = CertificateParams::default();
    parameters.distinguished_name.push(DnType::CommonName, name);
    parameters
}

fn certificate(key: &KeyPair, adjust: impl FnOnce(&mut CertificateParams)) -> String {
    let mut parameters = named("Tester");
    adjust(&mut parameters);
    parameters.self_signed(key).unwrap().pem()
}

fn load(key: impl AsRef<[u8]>, certificate: &str) -> Result<Signer> {
    let folder = tempfile::tempdir().unwrap();
    let (key_path, certificate_path) = (folder.path().join("a.key"), folder.path().join("a.crt"));
    fs::write(&key_path, key).unwrap();
    fs::write(&certificate_path, certificate).unwrap();
    Signer::load(&key_path, &certificate_path)
}

#[test]
fn a_saved_pair_loads_again_and_its_key_is_private() {
    let folder = tempfile::tempdir().unwrap();
    let (key, certificate) = (folder.path().join("signer.key"), folder.path().join("signer.crt"));
    SIGNER.save(folder.path()).unwrap();
    let identity = Signer::load(&key, &certificate).unwrap().identity();
    assert_eq!(identity, SIGNER.identity());
    assert_eq!((identity.name.as_str(), identity.self_signed), ("Example Corp", true));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&key.metadata().unwrap()) & 0o777, 0o600);
}

#[test]
fn saving_overwrites_nothing_and_leaves_no_half_pair() {
    for name in ["signer.key", "signer.crt"] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(name), "mine").unwrap();
        assert_eq!(SIGNER.save(folder.path()).unwrap_err().kind(), ErrorKind::Input);
        assert_eq!(fs::read(folder.path().join(name)).unwrap(), b"mine");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn a_name_is_one_short_line() {
    for name in [" ", "two\nlines", &"x".repeat(65)] {
        assert_eq!(Signer::generate(name).unwrap_err().kind(), ErrorKind::Input);
    }
    assert_eq!(Signer::generate("Société, Inc.").unwrap().identity().name, "Société, Inc.");
}

#[test]
fn a_strangers_name_cannot_steer_the_terminal() {
    let key = p256_key();
    let signer = load(key.serialize_pem(), &named("a\u{1b}[2K\u{202e}").self_signed(&key).unwrap().pem()).unwrap();
    assert_eq!(signer.identity().name, r"a\u{1b}[2K\u{202e}");
}

#[test]
fn keys_load_in_the_forms_that_openssl_and_editors_write() {
    let key = p256_key();
    let (pkcs8, certificate) = (key.serialize_pem(), certificate(&key, |_| ()));
    let sec1 = SecretKey::from_pkcs8_pem(&pkcs8).unwrap().to_sec1_pem(LineEnding::LF).unwrap().to_string();
    let forms = [
        format!("-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n{sec1}"),
        format!("\u{feff}{}", pkcs8.replace('\n', "\r\n")),
        format!("Bag Attributes\n  localKeyID: 01\n{}", pkcs8.trim_end()),
        format!("{certificate}{sec1}"),
    ];
    for form in forms {
        assert_eq!(
            load(&form, &format!("\u{feff}{}", certificate.replace('\n', "\r\n"))).unwrap().identity().name,
            "Tester"
        );
    }
}

#[test]
fn the_leaf_of_a_chain_is_used_in_either_order() {
    let (root_key, key) = (p256_key(), p256_key());
    let root = named("Root").self_signed(&root_key).unwrap().pem();
    let leaf = named("Leaf").signed_by(&key, &Issuer::new(named("Root"), root_key)).unwrap().pem();
    for chain in [format!("{leaf}{root}"), format!("{root}{leaf}")] {
        let identity = load(key.serialize_pem(), &chain).unwrap().identity();
        assert_eq!((identity.name.as_str(), identity.self_signed), ("Leaf", false));
    }
}

#[test]
fn a_bad_pair_is_refused_with_its_place_and_no_key_material() {
    let (pair, p384) = (p256_key(), KeyPair::generate_for(&rcgen::PKCS_ECDSA_P384_SHA384).unwrap());
    let (key, good) = (pair.serialize_pem(), certificate(&pair, |_| ()));
    let relabelled = |label| encode_string(label, LineEnding::LF, pair.serialized_der()).unwrap();
    let expired = certificate(&pair, |it| it.not_after = date_time_ymd(2001, 1, 1));
    let early = certificate(&pair, |it| it.not_before = date_time_ymd(3001, 1, 1));
    let for_agreement = certificate(&pair, |it| it.key_usages = vec![KeyUsagePurpose::KeyAgreement]);
    let other = certificate(&p256_key(), |_| ());
    let second_block = format!("a.crt:{}", good.lines().count() + 1);
    let cases = [
        (format!("\n\n{}", p384.serialize_pem()), good.clone(), "a.key:3", "P-256"),
        (relabelled("RSA PRIVATE KEY"), good.clone(), "a.key:1", "RSA"),
        (relabelled("ENCRYPTED PRIVATE KEY"), good.clone(), "a.key:1", "encrypted"),
        (key.replacen('\n', "\nProc-Type: 4,ENCRYPTED\n", 1), good.clone(), "a.key:1", "encrypted"),
        (key.replacen("\nM", "\n!", 1), good.clone(), "a.key:1", "damaged"),
        (key[..100].to_owned(), good.clone(), "a.key:1", "END"),
        ("-----BEGIN PRIVATE KEY-----\n-----END PRIVATE KEY-----".into(), good.clone(), "a.key:1", "damaged"),
        (key.replacen('\n', "\nM\n", 1), good.clone(), "a.key:1", "damaged"),
        (String::new(), good.clone(), "a.key:1", "BEGIN"),
        (good.clone(), key.clone(), "a.key:1", "swapped"),
        (key.clone(), key.clone(), "a.crt:1", "swapped"),
        (key.clone(), certificate(&p384, |_| ()), "a.crt:1", "a.key"),
        (key.clone(), format!("{good}{early}"), &second_block, ""),
        (key.clone(), other, "a.crt:1", "a.key"),
        (key.clone(), expired, "a.crt:1", "2001-01-01"),
        (key.clone(), early, "a.crt:1", "3001-01-01"),
        (key.clone(), for_agreement, "a.crt:1", "key usage"),
    ];
    for (key_text, certificate_text, place, cause) in cases {
        let error = load(&key_text, &certificate_text).unwrap_err();
        let shown = error.to_string();
        assert_eq!(error.kind(), ErrorKind::Input);
        assert!(shown.contains(place) && shown.contains(cause) && shown.contains("help:"), "{cause}: {shown}");
        assert!(key.lines().filter(|line| !line.starts_with('-')).all(|line| !shown.contains(line)));
    }
    assert!(load(pair.serialized_der(), &good).unwrap_err().to_string().contains("PEM"));
}
