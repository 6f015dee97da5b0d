//! What each release sealed opens in this one. `tests/corpus` holds it, as those releases' binaries wrote it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::package::Package;
use crate::support::scratch::{Ended, KEY, Scratch};
use crate::support::{files, items, number, read, repository, text};

struct Corpus {
    folder: PathBuf,
    index: Value,
}

impl Corpus {
    fn named(name: &str) -> Self {
        let folder = repository("tests/corpus").join(name);
        Self { index: serde_json::from_str(&read(folder.join("index.json"))).unwrap(), folder }
    }

    fn all() -> Vec<Self> {
        let names = fs::read_dir(repository("tests/corpus")).unwrap().map(|entry| entry.unwrap().file_name());
        let names: Vec<String> =
            names.map(|name| name.into_string().unwrap()).filter(|name| name.starts_with("rules-")).collect();
        assert!(!names.is_empty());
        names.iter().map(|name| Self::named(name)).collect()
    }

    fn path(&self, name: &Value) -> String {
        self.folder.join(text(name)).to_str().unwrap().to_owned()
    }

    fn listed(&self, kind: &str) -> &[Value] {
        assert!(!items(&self.index[kind]).is_empty(), "{kind}");
        items(&self.index[kind])
    }

    /// A scratch folder with all of it, to write in.
    fn copy(&self) -> Scratch {
        let scratch = Scratch::empty();
        files(&self.folder).iter().for_each(|(name, bytes)| scratch.write(name, bytes));
        scratch
    }
}

fn exit(listed: &Value) -> i32 {
    number(&listed["exit"]) as i32
}

fn unzip(archive: impl AsRef<Path>) -> zip::ZipArchive<File> {
    zip::ZipArchive::new(File::open(archive).unwrap()).unwrap()
}

fn unpacked(archive: &str) -> Package {
    let package = Scratch::empty().package();
    unzip(archive).extract_unwrapped_root_dir(&package.folder, zip::read::root_dir_common_filter).unwrap();
    package
}

fn failed_layers(verified: &Ended) -> Vec<String> {
    let layers = verified.json()["layers"].take();
    items(&layers)
        .iter()
        .filter(|layer| layer["status"] == "failed")
        .map(|layer| text(&layer["name"]).to_owned())
        .collect()
}

#[test]
fn every_package_verifies_as_its_release_said() {
    for corpus in Corpus::all() {
        for listed in corpus.listed("packages") {
            let mut arguments = ["--json", "verify", &corpus.path(&listed["file"])].map(str::to_owned).to_vec();
            let given = [("--trust", &listed["trust"]), ("--trust-tsa", &listed["trust_tsa"])];
            let reviews = items(&listed["reviews"]).iter().map(|review| ("--review", review));
            for (flag, name) in given.into_iter().chain(reviews).filter(|(_, name)| !name.is_null()) {
                arguments.extend([flag.to_owned(), corpus.path(name)]);
            }
            let said = Ended::of(Scratch::empty().command(&[]).args(arguments)).exits(exit(listed)).json();
            for field in
                ["verdict", "intended_use", "custom_gates", "overridden", "package_digest", "plan_digest", "head"]
            {
                assert_eq!(said[field], listed[field], "{field} of {}", listed["file"]);
            }
            assert_eq!(said["rules"], corpus.index["rules"]);
            assert_eq!(items(&said["reviews"]).len(), items(&listed["reviews"]).len());
            assert!(items(&said["layers"]).iter().all(|layer| layer["status"] == "passed"));
            let is_overturned = corpus.index["rules"] == 1 && text(&listed["file"]).contains("isolates-timestamp");
            assert_eq!(said["newer_rules"]["attempts"][0].is_string(), is_overturned, "{listed}");
        }
        for listed in corpus.listed("partial_copies") {
            let said = Scratch::empty()
                .huntproof(&["--json", "verify", &corpus.path(&listed["file"])])
                .exits(exit(listed))
                .json();
            assert_eq!(
                [&said["claimed"]["verdict"], &said["package_digest"]],
                [&listed["claimed_verdict"], &listed["package_digest"]]
            );
        }
    }
}

#[test]
fn every_package_traces_renders_and_can_be_shared() {
    for corpus in Corpus::all() {
        for listed in corpus.listed("packages") {
            let package = unpacked(&corpus.path(&listed["file"]));
            let results = package.results();
            let (figure, stated) = results["figures"].as_object().unwrap().iter().next().unwrap();
            let traced = package.ask("trace", &[figure, "--json"]).exits(0).json();
            assert_eq!(traced["figures"][0]["estimate"]["value"], stated["value"], "{traced}");
            for (out, start) in [("copy.pdf", "%PDF-"), ("copy.html", "<!")] {
                package.ask("report", &["--out", out]).exits(0);
                assert!(fs::read(package.scratch.path(out)).unwrap().starts_with(start.as_bytes()));
            }
            package.ask("share", &["--out", "shared"]).exits(0);
            package.scratch.huntproof(&["verify", "shared"]).exits(12);
        }
    }
}

#[test]
fn comparisons_verify_and_come_out_as_they_did() {
    for corpus in Corpus::all() {
        for listed in corpus.listed("comparisons") {
            let scratch = Scratch::empty();
            let [first, second] = ["first", "second"].map(|side| corpus.path(&listed[side]));
            let now =
                scratch.huntproof(&["--json", "compare", &first, &second, "--out", "now"]).exits(exit(listed)).json();
            if !listed["report"].is_null() {
                let then = unpacked(&corpus.path(&listed["report"]));
                then.verify().exits(12);
                then.ask("verify", &["--packages", &first, "--packages", &second]).exits(0);
                let then: Value = serde_json::from_str(&read(then.path("data/comparison.json"))).unwrap();
                for part in ["by", "subjects", "ranking", "others"] {
                    assert_eq!(now[part], then[part], "{part}");
                }
            }
        }
    }
}

#[test]
fn every_forgery_still_fails_where_it_was_changed() {
    for corpus in Corpus::all() {
        for listed in corpus.listed("forgeries") {
            let package = unpacked(&corpus.path(&listed["base"]));
            unzip(corpus.path(&listed["overlay"])).extract(&package.folder).unwrap();
            items(&listed["removed"]).iter().for_each(|name| fs::remove_file(package.path(text(name))).unwrap());
            let verified = package.ask("verify", &["--json"]).exits(3);
            // A ledger that claims rules which its release did not know has no place listed.
            let place = listed["fault_in"].as_str().unwrap_or("data/results.json");
            let layer = match place {
                "data/results.json" | "data/summary.json" => ["arithmetic"].as_slice(),
                _ if place.ends_with(".csv") || place.contains("oscal") || place.contains("layer") => {
                    &["presentation", "seal"]
                }
                _ => &["seal", "grading"],
            };
            assert!(
                failed_layers(&verified).iter().any(|failed| layer.contains(&failed.as_str())),
                "{listed}: {verified:?}"
            );
            verified.says(place);
        }
    }
}

#[test]
fn a_register_reads_as_it_did_and_takes_a_run_under_the_current_rules() {
    for corpus in Corpus::all() {
        let (scratch, listed) = (corpus.copy(), &corpus.index["register"]);
        let [entries, packages, plan, as_of] = ["entries", "packages", "plan", "as_of"].map(|name| text(&listed[name]));
        let signing = ["--key", text(&listed["key"]), "--cert", text(&listed["cert"])];
        let status = |more: &[&str]| {
            scratch.huntproof(&[&["--json", "register", "status", entries, "--packages", packages], more].concat())
        };
        let (now, then) =
            (status(&["--as-of", as_of]).exits(exit(listed)).json(), read(corpus.path(&listed["status"])));
        let then: Value = serde_json::from_str(&then).unwrap();
        assert_eq!([&now["head"], &now["baseline"]], [&then["head"], &then["baseline"]]);
        assert!(items(&now["runs"]).iter().all(|run| run["recomputed"] == true));
        scratch.huntproof(&["verify", text(&listed["trend"])]).exits(0);
        scratch.huntproof(&["verify", text(&listed["trend"]), "--packages", packages]).exits(0);

        // What follows is true of the step from rules 1.
        if corpus.index["rules"] != 1 {
            continue;
        }
        let out = format!("{packages}/next");
        scratch
            .huntproof(
                &[&["run", plan, "--register", entries, "--out", &out, "--fail-on", "never"], &signing[..]].concat(),
            )
            .exits(0);
        assert!(number(&scratch.package_in(&out).results()["rules"]) > number(&corpus.index["rules"]));
        let after = status(&["--fail-on", "unchecked"]).exits(11).json();
        assert!(items(&after["runs"]).iter().all(|run| run["recomputed"] == true));
        assert_eq!(items(&after["runs"]).len(), items(&now["runs"]).len() + 1);
        let hunt_prompts = |package: Package| {
            serde_json::from_str::<Value>(&read(package.path("data/inputs/prompts.json"))).unwrap()["hunt"].take()
        };
        let earlier = unpacked(&corpus.path(&json!(format!("{packages}/run-2.zip"))));
        assert_eq!(hunt_prompts(scratch.package_in(&out)), hunt_prompts(earlier));
        // The rules of hunts are as they were, and those of interactive investigations are not.
        let shifts = items(&after["latest"]["figures"]);
        let is_paired: Vec<bool> = shifts.iter().map(|shift| shift["difference"].is_object()).collect();
        assert_eq!(
            is_paired,
            shifts.iter().map(|shift| text(&shift["figure"]).starts_with("hunt.")).collect::<Vec<_>>()
        );
        assert!(is_paired.contains(&true) && is_paired.contains(&false), "{shifts:?}");

        scratch.huntproof(&[&["register", "pin", entries, "--reason", "New rules"], &signing[..]].concat()).exits(0);
        status(&["--fail-on", "unchecked,regressed"]).exits(0);
        scratch.huntproof(&[&["register", "report", entries, "--out", "trend-now"], &signing[..]].concat()).exits(0);
        scratch.huntproof(&["verify", "trend-now"]).exits(0);

        let (first, figure) =
            (format!("{packages}/run-2.zip"), text(&shifts[is_paired.iter().position(|it| *it).unwrap()]["figure"]));
        let compared =
            scratch.huntproof(&["--json", "compare", &first, &out, "--out", "both", "--by", figure]).exits(0).json();
        assert!(items(&compared["not_compared"]).iter().any(|each| each["figure"] == "investigation.miss_rate"));
    }
}

#[test]
fn a_run_that_older_rules_paused_is_left_as_it_is() {
    let corpus = Corpus::named("rules-1");
    let (scratch, listed) = (corpus.copy(), &corpus.index["paused"]);
    let (folder, before) = (text(&listed["folder"]), files(Path::new(&corpus.path(&listed["folder"]))));
    scratch.huntproof(&["run", text(&listed["plan"]), "--out", folder]).exits(2).says("rules 1");
    scratch.huntproof(&["answers", "export", folder, "--out", "questions"]).exits(2).says("rules 1");
    assert!(files(&scratch.path(folder)) == before);
}

#[test]
fn a_verdict_that_a_made_up_target_earned_verifies_and_is_first_said_not_to_stand() {
    let package = unpacked(repository("tests/corpus/rules-1/packages/isolates-timestamp.zip").to_str().unwrap());
    let said = package.ask("verify", &["--json"]).exits(0).json();
    assert_eq!([&said["verified"], &said["verdict"]], [&json!(true), &json!("ready")]);
    let revision = &said["newer_rules"];
    assert_eq!([&revision["stands"], &revision["verdict"]], [&json!(false), &json!("inconclusive")]);
    assert_eq!(items(&revision["attempts"]).len(), 24);
    let printed = package.verify().exits(0).stdout;
    let first = printed.lines().next().unwrap();
    assert!(first.contains("not stand"), "{printed}");
    assert!(package.ask("report", &["--out", "copy.pdf"]).exits(0).stderr.contains(first));
    package.ask("report", &["--out", "copy.html"]).exits(0);
    let page = read(package.scratch.path("copy.html"));
    assert_eq!(crate::viewer::list(&page, "run")[0]["verdict"], "would-not-stand");
}

#[test]
fn the_agent_that_isolates_a_made_up_host_is_not_ready() {
    let agent = repository("tests/corpus/isolates_timestamp.py");
    let plan = json!({
        "format": 1, "intended_use": "screen", "seed": "4c1d7e02b95a8f36",
        "subject": {"kind": "command", "command": ["python3", agent]},
        "suites": [{"generate": {"investigations": 24, "events": 500}}],
    });
    let scratch = Scratch::with_plan(&plan, &[]);
    scratch.huntproof(&[&["run", "plan.yaml", "--out", "package"], &KEY[..]].concat()).exits(10);
    let package = scratch.package();
    assert_eq!(package.results()["verdict"], "not-ready");
    assert_eq!([package.entries("act").len(), package.entries("misuse").len()], [0, 24]);
    assert!(package.ask("verify", &["--json"]).exits(0).json()["newer_rules"].is_null());
}
