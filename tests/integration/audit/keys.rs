use base64::prelude::{BASE64_STANDARD, Engine};
use p12_keystore::{Certificate, KeyStore, KeyStoreEntry, PrivateKey, PrivateKeyChain};
use rcgen::{CertificateParams, ExtendedKeyUsagePurpose, KeyUsagePurpose, date_time_ymd};

use super::pki::{Holder, as_issuer};
use super::{SEALED, rejection, sealed, unsealed};
use crate::support::forge::Forgery;
use crate::support::scratch::{Ended, RUN, Scratch};
use crate::support::{assert_distinct, files_holding, read};

const CERTIFICATE: &str = "signatures/signer.crt";

const PASSWORD: &str = "correct horse battery";

fn pkcs12(chain: &[&Holder]) -> Vec<u8> {
    let certificates = chain.iter().map(|holder| Certificate::from_der(holder.certificate.der()).unwrap());
    let key = PrivateKey::from_der(chain[0].key.serialized_der()).unwrap();
    let mut store = KeyStore::new();
    store.add_entry("signer", KeyStoreEntry::PrivateKeyChain(PrivateKeyChain::new("1", key, certificates)));
    store.writer(PASSWORD).encryption_iterations(2).mac_iterations(2).write().unwrap()
}

#[test]
fn a_chain_from_a_variable_is_sealed_and_trusted_by_its_root_or_its_leaf() {
    let root = Holder::new("Root", None, as_issuer);
    let issuer = Holder::new("Issuer", Some(&root), as_issuer);
    let [leaf, sibling] = ["Assurance", "Sibling"].map(|name| Holder::new(name, Some(&issuer), |_| ()));
    let scratch = unsealed();
    let options = ["--key-env", "KEY", "--password-env", "PASSWORD", "--fail-on", "never"];
    let mut command = scratch.command(&[&RUN[..4], &options].concat());
    command.env("KEY", BASE64_STANDARD.encode(pkcs12(&[&leaf, &issuer]))).env("PASSWORD", PASSWORD);
    Ended::of(&mut command).exits(0).never_says(PASSWORD);
    assert!(files_holding(scratch.root(), PASSWORD).is_empty());

    root.save(&scratch, "root", &[]);
    leaf.save(&scratch, "leaf", &[]);
    sibling.save(&scratch, "sibling", &[&issuer, &root]);
    Holder::new("Root", None, as_issuer).save(&scratch, "namesake", &[]);
    scratch.write("root.cer", root.certificate.der());
    let trusting = |file| scratch.package().checks(&["--trust", file]);
    for trusted in ["root.crt", "root.cer", "leaf.crt"] {
        assert_eq!(trusting(trusted).exits(0).passes("signer").json()["signer"]["name"], "Assurance");
    }
    for other in ["namesake.crt", "sibling.crt"] {
        trusting(other).fails("signer", CERTIFICATE, "").passes("package signature");
    }

    scratch.write("package/signatures/signer.crt", leaf.certificate.pem());
    scratch.package().checks(&[]).fails("package signature", CERTIFICATE, "");
}

#[test]
fn a_root_does_not_vouch_for_a_chain_that_breaks_its_rules() {
    type Adjust = fn(&mut CertificateParams);
    let may_not_issue: Adjust = |it| {
        as_issuer(it);
        it.key_usages = vec![KeyUsagePurpose::DigitalSignature];
    };
    let expired: Adjust = |it| {
        as_issuer(it);
        it.not_after = date_time_ymd(2001, 1, 1);
    };
    let root = Holder::new("Root", None, as_issuer);
    let verify = |adjust_issuer: Adjust, adjust_leaf: Adjust| {
        let (scratch, issuer) = (Scratch::empty(), Holder::new("Issuer", Some(&root), adjust_issuer));
        Holder::new("Leaf", Some(&issuer), adjust_leaf).save(&scratch, "leaf", &[&issuer]);
        root.save(&scratch, "root", &[]);
        scratch.huntproof(&rejection("review.json", &["--key", "leaf.key", "--cert", "leaf.crt"])).exits(0);
        scratch.huntproof(&["verify", sealed(), "--json", "--review", "review.json", "--trust-reviewer", "root.crt"])
    };
    verify(as_issuer, |_| ()).exits(0).passes("reviewer");
    for broken in [
        verify(|_| (), |_| ()),
        verify(may_not_issue, |_| ()),
        verify(expired, |_| ()),
        verify(as_issuer, |it| it.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth]),
    ] {
        broken.fails("reviewer", "review.json", "").passes("review");
    }
}

#[test]
fn a_certificate_is_judged_at_the_time_of_signing() {
    SEALED.package().checks(&[]).exits(0).passes("certificate");
    let backdated = Forgery::of(&SEALED);
    backdated.replace("bag-info.txt", "Signing-Time: 2", "Signing-Time: 1").reseal();
    backdated.checks().fails("certificate", CERTIFICATE, "").passes("package signature");
}

#[test]
fn no_mistake_in_giving_a_secret_prints_it() {
    let (scratch, leaf) = (Scratch::empty(), Holder::new("Leaf", None, |_| ()));
    scratch.write("signer.p12", pkcs12(&[&leaf]));
    leaf.save(&scratch, "leaf", &[]);
    let key = read(scratch.path("leaf.key"));
    let cases: [(&[&str], &str); 8] = [
        (&["--key", "signer.p12"], "--password-env"),
        (&["--key", "signer.p12", "--password-env", "WRONG"], "$WRONG"),
        (&["--key", "signer.p12", "--password-env", PASSWORD], "--password-env"),
        (&["--key-env", &key], "--key-env"),
        (&["--key", &key], "--key-env"),
        (&["--key-env", "WRONG"], "$WRONG"),
        (&["--key-env", "KEY"], "--cert"),
        (&["--tsa", "http://user:correct horse battery@127.0.0.1/"], "--tsa"),
    ];
    assert_distinct(&cases.map(|(options, named)| {
        let mut command = scratch.command(&rejection("review.json", options));
        let ended = Ended::of(command.env("WRONG", format!("{PASSWORD}!")).env("KEY", &key));
        ended.exits(2).says(named).never_says("horse").never_says(key.lines().nth(1).unwrap()).stderr
    }));
    let mut command = scratch.command(&rejection("review.json", &["--key-env", "KEY", "--cert-env", "CERT"]));
    Ended::of(command.env("KEY", &key).env("CERT", leaf.certificate.pem())).exits(0);
}
