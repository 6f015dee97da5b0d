//! A comparison or a trend is verified only if its results can be worked out again.

use std::fs::{self, File};

use serde_json::{Value, json};

use super::Bench;
use crate::support::forge::Forgery;
use crate::support::scratch::{Ended, Scratch};
use crate::support::{pdf, read, repository, sha256, text};

const REPORT: &str = "data/report.pdf";
const COMPARISON: &str = "data/comparison.json";
const TREND: &str = "data/trend.json";

/// Signs these pages again, with the data as it now is attached, and its digest on each.
fn with_pages(scratch: &Scratch, forgery: &Forgery, data: &str, pages: &str) {
    let (data, key) = (read(forgery.package().path(data)), read(scratch.path("keys/signer.key")));
    let pages = fs::read(scratch.path(pages).join(REPORT)).unwrap();
    forgery.write(REPORT, pdf::forged(&pages, data.as_bytes(), &sha256(&data), &key));
    forgery.reseal();
}

/// The report in `package`, with one value changed and all of it signed again.
fn changed(scratch: &Scratch, data: &str, pointer: &str, value: Value) -> Forgery {
    let forgery = Forgery::of(scratch);
    forgery.edit_json(data, |whole| *whole.pointer_mut(pointer).unwrap() = value);
    with_pages(scratch, &forgery, data, "package");
    forgery
}

fn against(scratch: &Scratch, forgery: &Forgery, packages: &str) -> Ended {
    forgery.package().checks(&["--packages", scratch.path(packages).to_str().unwrap()])
}

fn standing(ended: &Ended) -> Value {
    let said = ended.json();
    json!([said["verified"], said["partial"], said["recomputed_from"]])
}

#[test]
fn a_comparison_is_partial_until_it_is_checked_against_its_packages() {
    let bench = Bench::new();
    let scratch = &bench.scratch;
    let long = format!("Ready 漢 <U+0041> {}", "W".repeat(60));
    bench.seal("misses-0", json!({"subject": {"name": long}}), "--out runs/good --zip zips/good.zip");
    bench.seal("misses-16", json!({}), "--out runs/poor");
    let printed = bench.signing("compare runs/good runs/poor --out package").exits(0).stdout;
    assert_eq!(standing(&bench.ask("--json verify package").exits(12)), json!([false, true, null]));
    bench.ask("verify package --packages runs/good").exits(12);
    bench.ask(printed.trim_end().rsplit_once("huntproof ").unwrap().1).exits(0);
    let whole = bench.ask("--json verify package --packages zips --packages runs/poor").exits(0);
    assert_eq!(standing(&whole), json!([true, false, "packages"]));
    bench.ask("verify package --packages nowhere").exits(2).at("nowhere");
    bench.ask("verify runs/good --packages runs").exits(2);

    for (pointer, value, named) in [
        ("/ranking/pairs/0/finding", json!("worse"), "finding"),
        ("/recommendation/subject", json!(1), "recommendation"),
        ("/recommendation", Value::Null, "recommendation"),
        ("/error_rates/0/scores/1/value", json!(0.01), "error_rates"),
        ("/subjects/1/verdict", json!("ready"), "verdict"),
        ("/subjects/1/name", json!("Another tool"), "name"),
        ("/others/0/scores/1/value", json!(0.01), "value"),
    ] {
        let forgery = changed(scratch, COMPARISON, pointer, value);
        assert_eq!(standing(&forgery.checks().exits(12)), json!([false, true, null]));
        against(scratch, &forgery, "runs").passes("report signature").fails("results", COMPARISON, named);
    }
    let forgery = changed(scratch, COMPARISON, "/subjects/1/package", json!(sha256("another")));
    against(scratch, &forgery, "runs").exits(12);

    // The true data, under the pages of a comparison that the other one won.
    bench.seal("misses-16", json!({"subject": {"name": long}}), "--out other/one");
    bench.seal("misses-0", json!({"subject": {"name": "misses-16"}}), "--out other/two");
    bench.signing("compare other/one other/two --out reversed").exits(0);
    let forgery = Forgery::of(scratch);
    with_pages(scratch, &forgery, COMPARISON, "reversed");
    against(scratch, &forgery, "runs").passes("report signature").fails("results", REPORT, "");

    // Past three subjects the pages are laid out otherwise, and so is a verdict by weaker gates.
    let lax = ["miss_rate", "false_alarm_rate"]
        .map(|rate| json!({"figure": format!("investigation.{rate}"), "at_most": 0.9}));
    bench.seal("misses-2", json!({"gates": lax}), "--out other/lax --register register");
    bench.signing("register report register --out trend").exits(0);
    bench.ask("verify trend").exits(0);
    bench.signing("compare runs/good runs/poor other/one other/lax --out four").exits(0);
    bench.ask("verify four --packages runs --packages other").exits(0);
}

#[test]
fn a_trend_is_worked_out_again_from_its_entries_and_they_from_their_packages() {
    let bench = Bench::new();
    let scratch = &bench.scratch;
    let enrol = |model: &str, out: &str| {
        bench.seal(
            model,
            json!({"subject": {"name": "Acme, or not"}}),
            &format!("--register register --out runs/{out}"),
        )
    };
    enrol("misses-0", "one");
    let earlier = bench.signing("--json register report register --out earlier").exits(0).json();
    enrol("misses-12", "two");
    let later = bench.signing("--json register report register --out package").exits(0).json();
    let held = bench.ask("--json verify package").exits(0);
    assert_eq!(standing(&held), json!([true, false, "entries"]));
    assert_eq!(held.json()["layers"][1], json!({"name": "grading", "status": "not-checked"}));
    assert_eq!(
        standing(&bench.ask("--json verify package --packages runs").exits(0)),
        json!([true, false, "packages"])
    );

    // An earlier report stays true of its day, and only a later head says that there is more.
    bench.ask("verify earlier --packages runs").exits(0);
    bench.ask("register status earlier/data/register").exits(0);
    bench.ask(&format!("verify package --head {}", text(&earlier["head"]))).exits(0);
    bench.ask(&format!("--json verify earlier --head {}", text(&later["head"]))).fails("ledger head", "", "");

    for (pointer, value, named) in [
        ("/latest/figures/0/movement", json!("none-shown"), "movement"),
        ("/runs/1/verdict", json!("ready"), "verdict"),
        ("/figures/0/points/1/value", json!(0.0), "value"),
        ("/notices", json!([]), "notices"),
        ("/notices/0/text", json!(text(&later["notices"][0]["text"]).replace("regressed", "improved")), "text"),
        ("/items/0/status", json!("closed"), "status"),
    ] {
        changed(scratch, TREND, pointer, value).checks().passes("report signature").fails("results", TREND, named);
    }
    let forgery = Forgery::of(scratch);
    forgery.replace("data/poam.json", r#""status": "open""#, r#""status": "closed""#);
    forgery.reseal().checks().fails("results", "data/poam.json", "status");
    let forgery = Forgery::of(scratch);
    forgery.replace("data/register/000004.json", "not-ready", "ready");
    forgery.reseal().checks().fails("results", "data/register/000004.json", "");
    let forgery = Forgery::of(scratch);
    (1..=4).for_each(|seq| forgery.remove(&format!("data/register/00000{seq}.json")));
    forgery.reseal().verify().exits(3);
    let forgery = Forgery::of(scratch);
    with_pages(scratch, &forgery, TREND, "earlier");
    forgery.checks().passes("report signature").fails("results", REPORT, "regressed");
}

#[test]
fn those_of_rules_1_are_held_to_the_same() {
    let corpus = repository("tests/corpus/rules-1");
    let unpacked = |name: &str| {
        let scratch = Scratch::empty();
        let mut zip = zip::ZipArchive::new(File::open(corpus.join(format!("reports/{name}.zip"))).unwrap()).unwrap();
        zip.extract_unwrapped_root_dir(scratch.path("package"), zip::read::root_dir_common_filter).unwrap();
        scratch.write("keys/signer.key", read(corpus.join("keys/signer.key")));
        scratch
    };
    let scratch = unpacked("comparison");
    let forgery = changed(&scratch, COMPARISON, "/ranking/pairs/0/finding", json!("better"));
    forgery.verify().exits(12);
    against(&scratch, &forgery, corpus.join("packages").to_str().unwrap()).fails("results", COMPARISON, "finding");
    changed(&unpacked("trend"), TREND, "/runs/1/verdict", json!("ready")).checks().fails("results", TREND, "verdict");
}
