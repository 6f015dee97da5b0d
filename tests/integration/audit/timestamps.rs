use std::fs;

use super::pki::{Answer, Authority};
use super::{KEY, SEALED, rejection, run, sealed, unsealed};
use crate::support::forge::Forgery;
use crate::support::scratch::Scratch;
use crate::support::{assert_distinct, files, read};

const TIMESTAMP: &str = "signatures/tagmanifest.tsr";

#[test]
fn a_run_that_owes_a_timestamp_pauses_resumes_and_cannot_lose_it() {
    let (scratch, authority) = (unsealed(), Authority::start());
    let (package, tsa) = (scratch.package(), ["--tsa", authority.url.as_str()]);
    // First the report's timestamp fails, and then the package's.
    *authority.script.lock() = vec![Answer::Down, Answer::Stamp, Answer::Down];
    for _ in 0..2 {
        run(&scratch, &tsa).pauses().names("503");
        run(&scratch, &[]).exits(2).names("--tsa");
        assert_ne!(package.verify().code, Some(0));
    }
    run(&scratch, &tsa).exits(0);
    package.checks(&[]).exits(0).passes("timestamp").skips("time authority");
    authority.root.save(&scratch, "time", &[]);
    package.checks(&["--trust-tsa", "time.crt"]).exits(0).passes("time authority");
    package.checks(&["--trust-tsa", "keys/signer.crt"]).fails("time authority", "", "").passes("timestamp");

    // A kill after the timestamp came, and before the signature was in place.
    fs::rename(package.path("signatures/tagmanifest.sig"), package.path("signatures/tagmanifest.sig.draft")).unwrap();
    let earlier = fs::read(package.path(TIMESTAMP)).unwrap();
    package.verify().exits(3);
    run(&scratch, &[]).exits(2);
    run(&scratch, &tsa).exits(0);
    package.verify().exits(0);

    let stripped = Forgery::of(&scratch);
    stripped.remove(TIMESTAMP);
    stripped.checks().fails("timestamp", TIMESTAMP, "");
    stripped.replace("bag-info.txt", &format!("Signature-Timestamp: {TIMESTAMP}\n"), "").reseal();
    stripped.checks().fails("report signature", "data/report.pdf", "").passes("files").passes("package signature");
    let moved = Forgery::of(&scratch);
    moved.replace("bag-info.txt", "Bagging-Date: 2", "Bagging-Date: 1").reseal().write(TIMESTAMP, earlier);
    moved.checks().fails("timestamp", TIMESTAMP, "").passes("package signature");
    let changed = Forgery::of(&scratch);
    changed.edit(TIMESTAMP, |bytes| {
        let time = bytes.windows(3).position(|window| window == b"\x18\x0f2").unwrap();
        bytes[time + 4] ^= 1;
    });
    changed.checks().fails("timestamp", TIMESTAMP, "").passes("package signature");
}

#[test]
fn nothing_is_signed_on_a_bad_answer() {
    let (scratch, authority) = (Scratch::empty(), Authority::start());
    let address = format!("{}?token=hidden", authority.url);
    let review = rejection("review.json", &["--tsa", &address]);
    let answers = [
        (Answer::Redirect, "302"),
        (Answer::Page, ""),
        (Answer::Flood, "16384"),
        (Answer::Refusal, "2"),
        (Answer::OtherImprint, ""),
        (Answer::OtherNonce, ""),
        (Answer::WrongClock, ""),
        (Answer::BadSignature, ""),
    ];
    assert_distinct(&answers.map(|(answer, facts)| {
        authority.script.lock().push(answer);
        let ended = scratch.huntproof(&review).exits(4).names(facts).never_says("hidden");
        assert!(authority.script.lock().is_empty() && !scratch.path("review.json").exists(), "{answer:?}");
        ended.stderr
    }));
    scratch.huntproof(&review).exits(0);
    let verify = ["verify", sealed(), "--review", "review.json", "--json"];
    assert!(scratch.huntproof(&verify).exits(0).json()["reviews"][0]["timestamp"].is_string());
    let text = read(scratch.path("review.json"));
    let mut stripped: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert_eq!(format!("{stripped:#}\n"), text, "only the timestamp may differ");
    stripped.as_object_mut().unwrap().shift_remove("timestamp").unwrap();
    scratch.write("review.json", format!("{stripped:#}\n"));
    scratch.huntproof(&verify).fails("review", "review.json", "");
}

#[test]
fn a_package_without_a_timestamp_never_passes_for_one_with() {
    let before = files(&SEALED.package().folder);
    run(&SEALED, &["--tsa", &Authority::start().url]).exits(2).names("--tsa");
    assert!(before == files(&SEALED.package().folder));
    SEALED.package().checks(&["--trust-tsa", KEY[3]]).fails("time authority", "", "").skips("timestamp");
    let forgery = Forgery::of(&SEALED);
    forgery.write(TIMESTAMP, "added");
    forgery.checks().fails("files", TIMESTAMP, "");
}
