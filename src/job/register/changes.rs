//! What changed from one run to the next, and above all what made it easier to pass.

use std::collections::{BTreeSet, HashSet};

use super::Recorded;
use super::baseline::left_out;
use super::entry::Sealed;
use crate::evidence::signing::certificate::Identity;
use crate::model::ledger::Tip;
use crate::report::wording::{self, count, listed};

/// How a run differs from the sealed one before it.
pub(super) fn changes(run: Recorded<'_>, last: Option<Recorded<'_>>) -> Vec<String> {
    let signers = |run: Recorded<'_>| {
        let statements = [run.opening].into_iter().chain(run.seal.map(|(statement, _)| statement));
        statements.map(|statement| statement.signatory.identity()).collect::<Vec<_>>()
    };
    let mut all: Vec<Identity> = last.and_then(|last| signers(last).pop()).into_iter().chain(signers(run)).collect();
    all.dedup();
    let named = |signer: &Identity| format!("{} ({})", signer.name, &signer.fingerprint[..12]);
    let mut changes: Vec<String> = all
        .windows(2)
        .map(|pair| format!("the signer changed from {} to {}", named(&pair[0]), named(&pair[1])))
        .collect();
    changes.extend(run.sealed().into_iter().flat_map(|sealed| &sealed.unfinished_runs).map(|earlier| {
        let (day, replies) = (earlier.started.date_naive(), earlier.replies);
        format!("its plan was also begun on {day}, and left unfinished after reply {replies}")
    }));
    changes.extend(run.start.replaces.iter().map(|Tip { entries, head }| {
        format!("this register took the place of another, which had reached entry {entries}, with the head {head}")
    }));
    let Some(last) = last else { return changes };
    let (then, now) = (last.start, run.start);
    let mut compare = |what: &str, then: Option<String>, now: Option<String>| {
        let [then, now] = [then, now].map(|value| value.unwrap_or_else(|| "none".to_owned()));
        changes.extend((then != now).then(|| format!("the {what} changed from {then} to {now}")));
    };
    compare("subject", Some(then.subject.name.clone()), Some(now.subject.name.clone()));
    compare("subject's version", then.subject.version.clone(), now.subject.version.clone());
    compare("subject's model", then.subject.model.clone(), now.subject.model.clone());
    compare("subject's kind", Some(then.subject.kind.to_string()), Some(now.subject.kind.to_string()));
    compare("plan's cadence", then.cadence.map(|each| each.to_string()), now.cadence.map(|each| each.to_string()));
    if let Some((then, now)) = last.sealed().zip(run.sealed()) {
        // A run under rules 1 does not say what served it, which is no change.
        if let Some((then, now)) = then.served.as_ref().zip(now.served.as_ref()) {
            let named = |names: &BTreeSet<String>| (!names.is_empty()).then(|| listed(&Vec::from_iter(names.clone())));
            compare("model served", named(&then.models), named(&now.models));
            compare("server's fingerprint", named(&then.fingerprints), named(&now.fingerprints));
        }
        let [then, now] = [then, now].map(|sealed| Some(sealed.scorecard.terms.rules.to_string()));
        compare("version of the rules", then, now);
    }
    changes.extend(last.sealed().zip(run.sealed()).into_iter().flat_map(|(then, now)| easier(then, now)));
    changes
}

/// What makes a run easier to pass than the one before.
fn easier(then: &Sealed, now: &Sealed) -> impl Iterator<Item = String> {
    let lost = then.gates.iter().filter(|gate| !now.keeps(&gate.figure, gate.limit));
    let lost: Vec<String> =
        lost.map(|gate| format!("{} {}", gate.figure, wording::limit(&gate.figure, gate.limit))).collect();
    let seen: HashSet<&str> = then.scorecard.cases.iter().map(|case| case.content.as_str()).collect();
    let repeated = now
        .scorecard
        .cases
        .iter()
        .filter(|case| case.lineage.is_some() && seen.contains(case.content.as_str()))
        .count();
    let lost = (!lost.is_empty()).then(|| format!("gates were loosened or dropped: {}", listed(&lost)));
    let repeated = (repeated > 0).then(|| {
        format!("the nonce is that of run {}, whose package holds the keys to {}", then.run, count(repeated, "case"))
    });
    let dropped = left_out(&then.scorecard, &now.scorecard).len();
    let dropped = (dropped > 0).then(|| format!("it leaves out {} of run {}", count(dropped, "case"), then.run));
    lost.into_iter().chain(dropped).chain(repeated)
}
