//! What the report says of the server behind a model.

use std::collections::BTreeSet;

use crate::model::plan::Plan;
use crate::model::results::Results;

/// The rest are in results.json.
const MOST_NAMES: usize = 5;
const LONGEST_NAME: usize = 80;

pub(super) fn facts(plan: &Plan, results: &Results) -> Vec<(&'static str, String)> {
    let listed = |names: &BTreeSet<String>| {
        let shown = names.iter().take(MOST_NAMES).map(|name| plan.style.shorten(name, LONGEST_NAME));
        let more = (names.len() > MOST_NAMES).then(|| "more in results.json".to_owned());
        Some(shown.chain(more).collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
    };
    let (served, tokens) = (results.subject.served.as_ref(), results.run.tokens.filter(|tokens| tokens.input > 0));
    let cached = tokens.filter(|tokens| tokens.cache_read + tokens.cache_write > 0);
    let facts = [
        ("Models served", served.and_then(|served| listed(&served.models))),
        ("Server fingerprints", served.and_then(|served| listed(&served.fingerprints))),
        ("Tokens in, and out", tokens.map(|tokens| format!("{}, and {}", tokens.input, tokens.output))),
        ("Cache reads, and writes", cached.map(|tokens| format!("{}, and {}", tokens.cache_read, tokens.cache_write))),
        ("Prompts that seem cut", results.run.prompts_cut.map(|cut| cut.to_string())),
    ];
    facts
        .into_iter()
        .filter_map(|(name, fact)| Some((name, fact?)))
        .chain(super::reading::facts(plan, results))
        .collect()
}

pub(super) fn cautions(results: &Results) -> impl Iterator<Item = String> {
    let change = results.subject.served.as_ref().and_then(|served| match served.models.len() {
        2.. => Some("The model served changed during the run, so the figures mix several models."),
        _ => (served.fingerprints.len() > 1).then_some("The server's fingerprint changed during the run."),
    });
    let cut = results.run.prompts_cut.map(|_| {
        "The server states too few tokens for what it was sent, so it may have cut prompts to fit its context. For Ollama, raise OLLAMA_CONTEXT_LENGTH."
    });
    change.into_iter().chain(cut).map(str::to_owned)
}
