//! Certificates, and a timestamp authority on loopback. OpenSSL's own are used in `.ci/signatures`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use chrono::{TimeDelta, Utc};
use der::asn1::{AnyRef, ObjectIdentifier};
use der::{Decode, Encode};
use parking_lot::Mutex;
use rcgen::{BasicConstraints, CertificateParams, DnType, ExtendedKeyUsagePurpose, IsCa, Issuer, KeyPair, SigningKey};
use sha2::{Digest, Sha256};

use crate::support::scratch::Scratch;

pub struct Holder {
    parameters: CertificateParams,
    pub key: KeyPair,
    pub certificate: rcgen::Certificate,
}

pub fn as_issuer(parameters: &mut CertificateParams) {
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
}

impl Holder {
    pub fn new(name: &str, issuer: Option<&Self>, adjust: impl FnOnce(&mut CertificateParams)) -> Self {
        let (mut parameters, key) =
            (CertificateParams::default(), KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap());
        parameters.distinguished_name.push(DnType::CommonName, name);
        parameters.is_ca = IsCa::ExplicitNoCa;
        adjust(&mut parameters);
        let certificate = match issuer {
            Some(issuer) => parameters.signed_by(&key, &Issuer::from_params(&issuer.parameters, &issuer.key)),
            None => parameters.self_signed(&key),
        };
        Self { parameters, key, certificate: certificate.unwrap() }
    }

    /// Writes NAME.key, and NAME.crt with the chain.
    pub fn save(&self, scratch: &Scratch, name: &str, chain: &[&Self]) {
        scratch.write(&format!("{name}.key"), self.key.serialize_pem());
        let chain = [&[self], chain].concat();
        scratch.write(&format!("{name}.crt"), chain.iter().map(|holder| holder.certificate.pem()).collect::<String>());
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Answer {
    Stamp,
    Down,
    Redirect,
    Page,
    Flood,
    Refusal,
    OtherImprint,
    OtherNonce,
    WrongClock,
    BadSignature,
}

pub struct Authority {
    pub url: String,
    pub root: Holder,
    /// The next answers, last first. Once they are spent, it stamps.
    pub script: Arc<Mutex<Vec<Answer>>>,
}

impl Authority {
    pub fn start() -> Self {
        let root = Holder::new("Time Root", None, as_issuer);
        let own = Holder::new("Time Authority", Some(&root), |it| {
            it.extended_key_usages = vec![ExtendedKeyUsagePurpose::TimeStamping];
        });
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, script) =
            (format!("http://{}/tsr", listener.local_addr().unwrap()), Arc::new(Mutex::new(Vec::new())));
        let answers = Arc::clone(&script);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let answer = answers.lock().pop().unwrap_or(Answer::Stamp);
                serve(&stream, answer, &own);
            }
        });
        Self { url, root, script }
    }
}

fn serve(mut stream: &TcpStream, answer: Answer, own: &Holder) {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    let mut request = vec![0; length.parse().unwrap()];
    reader.read_exact(&mut request).unwrap();
    let (status, body) = match answer {
        Answer::Down => ("503 Service Unavailable", Vec::new()),
        Answer::Redirect => ("302 Found\r\nlocation: /elsewhere", Vec::new()),
        Answer::Page => ("200 OK", b"<html>Sign in</html>".to_vec()),
        Answer::Flood => ("200 OK", vec![0; 1 << 20]),
        Answer::Refusal => ("200 OK", sequence(&[&sequence(&[&[2, 1, 2]])])),
        _ => ("200 OK", reply(&request, answer, own)),
    };
    let head = format!("HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n", body.len());
    let _ = stream.write_all(&[head.as_bytes(), &body].concat());
}

fn tagged(tag: u8, parts: &[&[u8]]) -> Vec<u8> {
    let value = parts.concat();
    [vec![tag], der::Length::try_from(value.len()).unwrap().to_der().unwrap(), value].concat()
}

fn sequence(parts: &[&[u8]]) -> Vec<u8> {
    tagged(0x30, parts)
}

fn oid(dotted: &str) -> Vec<u8> {
    ObjectIdentifier::new_unwrap(dotted).to_der().unwrap()
}

fn reply(request: &[u8], answer: Answer, own: &Holder) -> Vec<u8> {
    const ONE: &[u8] = &[2, 1, 1];
    let request = Vec::<AnyRef<'_>>::from_der(request).unwrap();
    let [mut imprint, mut nonce] = [1, 2].map(|at| request[at].to_der().unwrap());
    *imprint.last_mut().unwrap() ^= u8::from(matches!(answer, Answer::OtherImprint));
    *nonce.last_mut().unwrap() ^= u8::from(matches!(answer, Answer::OtherNonce));
    let time = Utc::now() - TimeDelta::days(matches!(answer, Answer::WrongClock).into());
    let time = tagged(0x18, &[time.format("%Y%m%d%H%M%SZ").to_string().as_bytes()]);
    let info = sequence(&[ONE, &oid("1.2.3.4"), &imprint, ONE, &time, &nonce]);

    let (tst_info, sha_256) = (oid("1.2.840.113549.1.9.16.1.4"), sequence(&[&oid("2.16.840.1.101.3.4.2.1")]));
    let attribute = |kind: &str, value: &[u8]| sequence(&[&oid(kind), &tagged(0x31, &[value])]);
    let digest = tagged(4, &[&Sha256::digest(&info)]);
    let attributes =
        [attribute("1.2.840.113549.1.9.3", &tst_info), attribute("1.2.840.113549.1.9.4", &digest)].concat();
    let mut signature = own.key.sign(&tagged(0x31, &[&attributes])).unwrap();
    *signature.last_mut().unwrap() ^= u8::from(matches!(answer, Answer::BadSignature));
    let (key_id, ecdsa) = ([0x80, 1, 1], sequence(&[&oid("1.2.840.10045.4.3.2")]));
    let signer = sequence(&[ONE, &key_id, &sha_256, &tagged(0xa0, &[&attributes]), &ecdsa, &tagged(4, &[&signature])]);
    let signed = sequence(&[
        &[2, 1, 3],
        &tagged(0x31, &[&sha_256]),
        &sequence(&[&tst_info, &tagged(0xa0, &[&tagged(4, &[&info])])]),
        &tagged(0xa0, &[own.certificate.der()]),
        &tagged(0x31, &[&signer]),
    ]);
    sequence(&[&sequence(&[&[2, 1, 0]]), &sequence(&[&oid("1.2.840.113549.1.7.2"), &tagged(0xa0, &[&signed])])])
}
