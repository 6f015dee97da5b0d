use std::fs;

use super::pki::{Answer, Authority};
use super::{KEY, SEALED, rejection, run, sealed, status, unsealed};
use crate::support::forge::Forgery;
use crate::support::scratch::Scratch;
use crate::support::{files, read};

const TIMESTAMP: &str = "signatures/tagmanifest.tsr";

#[test]
fn a_run_that_owes_a_timestamp_pauses_resumes_and_cannot_lose_it() {
    let (scratch, authority) = (unsealed(), Authority::start());
    let (package, tsa) = (scratch.package(), ["--tsa", authority.url.as_str()]);
    // First the report's timestamp fails, and then the package's.
    *authority.script.lock() = vec![Answer::Down, Answer::Stamp, Answer::Down];
    for _ in 0..2 {
        run(&scratch, &tsa).exits(4).says("HTTP 503").says("To resume");
        run(&scratch, &[]).exits(2).says("give --tsa again");
        assert_ne!(package.verify().code, Some(0));
    }
    run(&scratch, &tsa).exits(0);
    let unjudged = package.ask("verify", &["--json"]).exits(0).json();
    assert_eq!([status(&unjudged, "timestamp"), status(&unjudged, "time authority")], ["passed", "not-checked"]);
    authority.root.save(&scratch, "time", &[]);
    package.ask("verify", &["--trust-tsa", "time.crt"]).exits(0).says("under the trusted root Time Root");
    let distrusted = package.ask("verify", &["--json", "--trust-tsa", "keys/signer.crt"]).exits(3).json();
    assert_eq!([status(&distrusted, "timestamp"), status(&distrusted, "time authority")], ["passed", "failed"]);

    // A kill after the timestamp came, and before the signature was in place.
    fs::rename(package.path("signatures/tagmanifest.sig"), package.path("signatures/tagmanifest.sig.draft")).unwrap();
    let earlier = fs::read(package.path(TIMESTAMP)).unwrap();
    package.verify().exits(3);
    run(&scratch, &[]).exits(2);
    run(&scratch, &tsa).exits(0);
    package.verify().exits(0);

    let stripped = Forgery::of(&scratch);
    stripped.remove(TIMESTAMP);
    stripped.verify().exits(3).says("was removed");
    stripped.replace("bag-info.txt", &format!("Signature-Timestamp: {TIMESTAMP}\n"), "").reseal();
    stripped.verify().exits(3).says("only one of this PDF and its package has a timestamp");
    let moved = Forgery::of(&scratch);
    moved.replace("bag-info.txt", "Bagging-Date: 2", "Bagging-Date: 1").reseal().write(TIMESTAMP, earlier);
    moved.verify().exits(3).says("the timestamp is on another signature");
    let changed = Forgery::of(&scratch);
    changed.edit(TIMESTAMP, |bytes| {
        let time = bytes.windows(3).position(|window| window == b"\x18\x0f2").unwrap();
        bytes[time + 4] ^= 1;
    });
    changed.verify().exits(3).says("the timestamp's signature does not match");
}

#[test]
fn nothing_is_signed_on_a_bad_answer() {
    let (scratch, authority) = (Scratch::empty(), Authority::start());
    let address = format!("{}?token=hidden", authority.url);
    let review = rejection("review.json", &["--tsa", &address]);
    for (answer, cause) in [
        (Answer::Redirect, "HTTP 302"),
        (Answer::Page, "not well-formed"),
        (Answer::Flood, "limit"),
        (Answer::Refusal, "refused"),
        (Answer::OtherImprint, "another signature"),
        (Answer::OtherNonce, "another request"),
        (Answer::WrongClock, "over an hour"),
        (Answer::BadSignature, "does not match"),
    ] {
        authority.script.lock().push(answer);
        scratch.huntproof(&review).exits(4).says(cause).never_says("hidden");
        assert!(!scratch.path("review.json").exists(), "{answer:?}");
    }
    scratch.huntproof(&review).exits(0);
    let verify = ["verify", sealed(), "--review", "review.json", "--json"];
    assert!(scratch.huntproof(&verify).exits(0).json()["reviews"][0]["timestamp"].is_string());
    let text = read(scratch.path("review.json"));
    scratch.write("review.json", format!("{}\n}}\n", text.split_once(",\n  \"timestamp\":").unwrap().0));
    scratch.huntproof(&verify).exits(3).says("a timestamp was removed");
}

#[test]
fn a_package_without_a_timestamp_never_passes_for_one_with() {
    let before = files(&SEALED.package().folder);
    run(&SEALED, &["--tsa", &Authority::start().url]).exits(2).says("already sealed, without a timestamp");
    assert!(before == files(&SEALED.package().folder));
    SEALED.package().ask("verify", &["--trust-tsa", KEY[3]]).exits(3).says("has no valid timestamp");
    let forgery = Forgery::of(&SEALED);
    forgery.write(TIMESTAMP, "added");
    forgery.verify().exits(3).says("tagmanifest.tsr: the file is in no manifest");
}
