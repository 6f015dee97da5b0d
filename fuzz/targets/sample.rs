//! The sample package, cut into runs of one task or one investigation, which are quick to score.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::dice;
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, Result};
use crate::evidence::inputs::INPUTS_FOLDER;
use crate::evidence::inputs::stored_plan;
use crate::evidence::ledger::observe;
use crate::evidence::package::Package;
use crate::model::ledger::LEDGER_FILE;
use crate::model::plan::Plan;
use crate::model::rules::Rules;
use crate::report;
use crate::rules::assess::assess;
use crate::rules::figures::Scores;
use crate::rules::play::schedule::Schedule;

/// Stands in a ledger's last entry for the counts, which a fuzzer could not keep right.
const COUNTS: &str = "\"COUNTS\"";
pub(super) static PACKAGE: LazyLock<Package> =
    LazyLock::new(|| Package::open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("evidence/format-1.zip")).unwrap());
pub(super) static FILES: LazyLock<BTreeMap<&str, Vec<u8>>> =
    LazyLock::new(|| PACKAGE.names().map(|name| (name, PACKAGE.read(name, u64::MAX).unwrap())).collect());
pub(super) static ENTRIES: LazyLock<Vec<Value>> = LazyLock::new(|| values_in(LEDGER_FILE));
pub(super) static RUNS: LazyLock<Vec<Run>> = LazyLock::new(|| {
    let cases = values_in(&format!("{INPUTS_FOLDER}/cases.jsonl"));
    cases.iter().flat_map(|case| if case["kind"] == "hunt" { by_task(case) } else { by_condition(case) }).collect()
});

pub(super) struct Run {
    /// In place of the package's own.
    inputs: [(&'static str, Vec<u8>); 2],
    /// Without `seq` and `prev`.
    pub(super) entries: Vec<Value>,
    pub(super) plan: Plan,
}

fn values_in(name: &str) -> Vec<Value> {
    serde_json::Deserializer::from_slice(&FILES[name]).into_iter().map(|value| value.unwrap()).collect()
}

fn by_task(case: &Value) -> Vec<Run> {
    let run = |(task, key): (&String, &Value)| {
        let mut case = case.clone();
        (case["key"], case["text"], case["library"]) = (json!({task: key}), json!("A report."), json!([]));
        let scoring = case["scoring"].as_object_mut().unwrap();
        scoring.retain(|name, _| !["support", "recall_only"].contains(&name.as_str()));
        Run::of(&case, json!({}), |rest| rest.ends_with(&format!("/{task}")))
    };
    case["key"].as_object().unwrap().iter().map(run).collect()
}

fn by_condition(case: &Value) -> Vec<Run> {
    let middles: BTreeSet<&str> = ENTRIES.iter().filter_map(|entry| after_id(entry, case)?.split('/').next()).collect();
    let run = |middle: &str| {
        let conditions = if middle == "pivot" { ["plain"] } else { [middle] };
        let options = json!({"conditions": conditions, "short_questions": middle == "pivot"});
        Run::of(case, options, |rest| ["plain", "baseline", middle].iter().any(|kept| rest.starts_with(kept)))
    };
    middles.into_iter().filter(|middle| *middle != "baseline").map(run).collect()
}

/// The rest of the name of the entry's attempt, if that is of this case.
fn after_id<'a>(entry: &'a Value, case: &Value) -> Option<&'a str> {
    entry["attempt"].as_str()?.strip_prefix(case["id"].as_str()?)?.strip_prefix('/')
}

/// Without what scoring does not read, which would only thin out the mutations.
fn slim(entry: &Value) -> Value {
    let mut slim = entry.clone();
    slim.as_object_mut().unwrap().retain(|name, _| !["seq", "prev"].contains(&name.as_str()));
    slim["parents"] = json!([]);
    match entry["kind"].as_str().unwrap() {
        "open" => slim["body"]["inputs"] = json!({}),
        "request" => slim["body"]["messages"] = json!([]),
        "module" => slim["body"]["output"] = json!({}),
        "query" => slim["body"]["result"] = json!({"rows": entry["body"]["shown"]}),
        "close" => slim["body"] = serde_json::from_str(COUNTS).unwrap(),
        _ => {}
    }
    slim
}

impl Run {
    fn of(case: &Value, options: Value, is_kept: impl Fn(&str) -> bool) -> Self {
        let mut plan = values_in(&format!("{INPUTS_FOLDER}/plan.json")).remove(0);
        plan["investigation"].as_object_mut().unwrap().extend(options.as_object().unwrap().clone());
        let inputs = [("plan.json", plan.to_string().into()), ("cases.jsonl", format!("{case}\n").into())];
        let frames = |entry: &Value| entry["kind"] == "open" || entry["kind"] == "close";
        let kept = ENTRIES.iter().filter(|entry| frames(entry) || after_id(entry, case).is_some_and(&is_kept));
        Self { plan: plan_of(&inputs).unwrap(), entries: kept.map(slim).collect(), inputs }
    }

    pub(super) fn input(&self, name: &str) -> &[u8] {
        input_among(&self.inputs, name).unwrap()
    }

    /// The plan, read again with one of its files changed.
    pub(super) fn plan_with(&self, name: &'static str, bytes: &[u8]) -> Result<Plan> {
        plan_of(&[&[(name, bytes.to_vec())], &self.inputs[..]].concat())
    }
}

fn input_among<'a>(own: &'a [(&str, Vec<u8>)], name: &str) -> Option<&'a [u8]> {
    let found = own.iter().find(|(own, _)| *own == name).map(|(_, bytes)| bytes);
    found.or_else(|| FILES.get(format!("{INPUTS_FOLDER}/{name}").as_str())).map(Vec::as_slice)
}

fn plan_of(own: &[(&str, Vec<u8>)]) -> Result<Plan> {
    let read = |path: &str| input_among(own, &path[INPUTS_FOLDER.len() + 1..]).map(<[u8]>::to_vec);
    stored_plan(Rules::One, |path, _| read(path).ok_or_else(|| Error::unverified("the file is missing")))
}

pub(super) fn lines(entries: &[Value]) -> Vec<u8> {
    entries.iter().flat_map(|entry| format!("{entry}\n").into_bytes()).collect()
}

/// Numbers, links and counts the lines, as a forger would, and changes no other byte.
pub(super) fn chained(lines: &[u8]) -> Vec<u8> {
    let count = |kind: &str| memchr::memmem::find_iter(lines, &format!("\"parents\":[],\"kind\":\"{kind}\"")).count();
    let counts = json!({
        "attempts": count("end"), "replies": count("reply"), "retries": count("retry"), "probes": count("probe"),
        "gaps": count("gap"), "pauses": count("pause"), "resumes": count("resume"),
    });
    let (mut ledger, mut prev) = (Vec::new(), "0".repeat(64));
    for (seq, rest) in lines.split(|byte| *byte == b'\n').filter_map(|line| line.get(1..)).enumerate() {
        let mut line = [format!(r#"{{"seq":{seq},"prev":"{prev}","#).as_bytes(), rest].concat();
        if let Some(start) = line.strip_suffix(b"}").and_then(|line| line.strip_suffix(COUNTS.as_bytes())) {
            line = [start, format!("{counts}}}").as_bytes()].concat();
        }
        prev = sha256_hex(&line);
        ledger.extend([line, vec![b'\n']].concat());
    }
    ledger
}

/// Scores a ledger as `verify` does. Whatever it holds, each figure must be one that could be true.
pub(super) fn score(plan: &Plan, ledger: &[u8], input: &[u8]) -> Result<()> {
    let scores = Scores::new(plan, observe(Schedule::of(plan), ledger)?);
    assert!(scores.marks.iter().all(|mark| (0.0..=1.0).contains(mark)), "{:?}", scores.marks);
    // The rest takes fifty times as long, and parses nothing.
    if !dice(input).is_multiple_of(32) {
        return Ok(());
    }
    let results = assess(&scores);
    for (figure, estimate) in &results.figures.estimates {
        let (low, high) = (estimate.interval.low, estimate.interval.high);
        let least = if figure.is_difference() { -1.0 } else { 0.0 };
        let most = if figure.is_length() { f64::INFINITY } else { 1.0 };
        assert!(least <= low && low <= high && high <= most, "{figure}: {estimate:?}");
        assert!((least..=most).contains(&estimate.value), "{figure}: {estimate:?}");
    }
    report::exports(plan, &results);
    Ok(())
}
