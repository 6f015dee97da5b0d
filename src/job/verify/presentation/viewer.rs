//! Holds the viewer to the evidence: its four lists to the results, its blocks to the ledger, and the rest to a release.

use std::io::{self, BufRead, Read};

use indexmap::IndexMap;
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::compare::{compare, parse};
use super::facts::Run;
use super::html::{Next, Page, damaged};
use super::list::List;
use super::prose::Form;
use crate::base::digest::sha256_hex;
use crate::base::error::Error;
use crate::base::json_limits::require_unique_keys_within;
use crate::evidence::package::Package;
use crate::evidence::shipped::is_shipped;
use crate::job::verify::differences::LEDGER;
use crate::model::ledger::LEDGER_FILE;
use crate::model::rules::Rules;
use crate::report::viewer::{VIEWER_FILE, Viewer, shell};

/// Its name in mappings/shipped.yaml.
pub(super) const SHELL: &str = "evidence.html";
/// A figure's fields that grow with the run. Parsed, they would take ten times their length.
const BULKY: [&str; 2] = ["rows", "attempts"];

/// Stops at the first item that differs, since the rest of a stream may then be out of step.
pub(super) fn list_faults(package: &Package, run: &Run<'_>, expected: &Viewer<'_, '_>) -> Vec<Error> {
    let worded = |theirs: &str, ours: &str| {
        let [claimed, expected] = without_equal_bulk(theirs, ours)?;
        Ok(compare(run, Form::Viewer, &claimed, &expected))
    };
    let exact = |theirs: &str, ours: &str| match theirs == ours {
        true => Ok(Vec::new()),
        false => Ok(LEDGER.differences(&parse(theirs, ours.len())?, &serde_json::from_str(ours)?)),
    };
    read(package, |page| {
        list(page, "run", [expected.run()], worded)?;
        list(page, "figures", expected.figures(), worded)?;
        list(page, "cases", expected.cases(), exact)?;
        list(page, "attempts", expected.attempts(), exact)
    })
}

/// Blocks are compared as bytes, and nothing is hashed again.
pub(super) fn ledger_and_shell_faults(package: &Package, rules: Rules) -> Vec<Error> {
    read(package, |page| {
        let before = page.open_list("run")?;
        page.skip_element()?;
        // The log lines are only hash-checked, as the logs are. Skipping them shows that they hold no markup.
        let lines = rules.explains_attempts_in_viewer().then_some("lines");
        for id in ["figures", "cases", "attempts"].into_iter().chain(lines) {
            if !page.open_list(id)?.is_empty() {
                return Err(damaged("there is markup between its lists"));
            }
            page.skip_element()?;
        }
        let after = package.with_reader(LEDGER_FILE, |ledger| Ok(blocks(page, ledger)));
        let digest = shell_digest([&before, &after.map_err(|fault| damaged(fault.one_line()))??]);
        match digest == own_shell_digest() || is_shipped(rules, SHELL, &digest) {
            true => Ok(()),
            false => Err(damaged(
                "its markup, style or script is not that of this release or an earlier one; if a later release made it, verify with that",
            )),
        }
    })
}

pub(super) fn own_shell_digest() -> String {
    shell_digest(shell().each_ref().map(String::as_bytes))
}

/// The zero byte fixes where the data stands.
fn shell_digest(halves: [&[u8]; 2]) -> String {
    sha256_hex(halves.join(&0))
}

fn read(package: &Package, check: impl FnOnce(&mut Page<'_>) -> io::Result<()>) -> Vec<Error> {
    match package.with_reader(VIEWER_FILE, |text| Ok(check(&mut Page(text)))) {
        Ok(outcome) => outcome.err().iter().map(|cause| Error::unverified(cause).in_file(VIEWER_FILE)).collect(),
        Err(fault) => vec![fault],
    }
}

fn list(
    page: &mut Page<'_>,
    id: &str,
    expected: impl IntoIterator<Item = impl Serialize>,
    differ: impl Fn(&str, &str) -> serde_json::Result<Vec<String>>,
) -> io::Result<()> {
    page.open_list(id)?;
    let checked = page.unpack(|data| {
        let mut list = List::open(data)?;
        for (position, item) in expected.into_iter().enumerate() {
            let ours = serde_json::to_string(&item)?;
            let theirs = str::from_utf8(list.item(ours.as_bytes())?).map_err(io::Error::other)?;
            if let Some(difference) = differ(theirs, &ours)?.first() {
                return Err(damaged(format!("in item {position}, {difference}")));
            }
        }
        list.close()
    });
    checked.map_err(|error| damaged(format!("{id}-data: {error}")))
}

fn without_equal_bulk(theirs: &str, ours: &str) -> serde_json::Result<[Value; 2]> {
    require_unique_keys_within(theirs, ours.len() + 1000)?;
    let [claimed, expected] = [theirs, ours].map(serde_json::from_str::<IndexMap<String, &RawValue>>);
    let (claimed, expected) = (claimed?, expected?);
    let is_equal_bulk = |name: &str| {
        BULKY.contains(&name) && claimed.get(name).map(|raw| raw.get()) == expected.get(name).map(|raw| raw.get())
    };
    let parsed = |fields: &IndexMap<String, &RawValue>| -> serde_json::Result<Value> {
        let kept = fields.iter().filter(|(name, _)| !is_equal_bulk(name));
        kept.map(|(name, raw)| Ok((name.clone(), serde_json::from_str::<Value>(raw.get())?))).collect()
    };
    Ok([parsed(&claimed)?, parsed(&expected)?])
}

/// Gives what follows the blocks. An empty one only says where its lines lie in the file.
fn blocks(page: &mut Page<'_>, ledger: &mut dyn BufRead) -> io::Result<Vec<u8>> {
    let mut first = 0;
    loop {
        let (lines, bytes) = match page.next_part()? {
            Next::Block { lines, bytes } => (lines, bytes),
            Next::Shell(rest) if ledger.fill_buf()?.is_empty() => return Ok(rest),
            Next::Shell(_) => return Err(damaged(format!("its ledger ends before entry {first}"))),
        };
        let counted = match page.is_empty_element()? {
            true => page.skip_element().and_then(|()| whole_lines(ledger, bytes, None)),
            false => page.unpack(|copy| whole_lines(ledger, bytes, Some(copy))),
        };
        if counted.ok() != Some(lines) {
            return Err(damaged(format!("its block from entry {first} on is not what the ledger holds")));
        }
        first += lines;
    }
}

/// Counts the lines in the ledger's next bytes, which must end with one, and which `copy` must repeat.
fn whole_lines(ledger: &mut dyn BufRead, bytes: u64, mut copy: Option<&mut dyn Read>) -> io::Result<u64> {
    let (mut block, mut repeated, mut lines, mut is_whole) = (ledger.take(bytes), Vec::new(), 0, false);
    loop {
        let chunk = block.fill_buf()?;
        let length = chunk.len();
        if length == 0 {
            return if is_whole && block.limit() == 0 { Ok(lines) } else { Err(io::ErrorKind::InvalidData.into()) };
        }
        if let Some(copy) = &mut copy {
            repeated.resize(length, 0);
            copy.read_exact(&mut repeated)?;
            if repeated != chunk {
                return Err(io::ErrorKind::InvalidData.into());
            }
        }
        lines += memchr::memchr_iter(b'\n', chunk).count() as u64;
        is_whole = chunk.ends_with(b"\n");
        block.consume(length);
    }
}
