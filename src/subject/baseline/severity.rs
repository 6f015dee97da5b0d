//! CVSS metrics, from the phrases that advisories commonly use.

use serde_json::Value;

use super::evidence::first_match;
use crate::base::text::pattern;
use crate::protocol::answer::Answer;
use crate::protocol::ask::HuntAsk;
use crate::protocol::cvss::METRICS;

/// The label of the first phrase that fits, and otherwise the commonest one.
pub(super) fn label(metric: &str, text: &str) -> Option<&'static str> {
    let takeover = pattern!(
        r"(?i-u)code execution|execute arbitrary|command injection|elevation of privilege|privilege escalation|overflow|use[ -]after[ -]free|deseriali[sz]|sql injection"
    );
    let scripting = pattern!(r"(?i-u)cross[ -]site scripting|\bxss\b");
    let outage = pattern!(r"(?i-u)denial[ -]of[ -]service|\bcrash");
    let leak = pattern!(r"(?i-u)disclos|\bleak|read arbitrary|sensitive information");
    let (rules, otherwise): (&[_], _) = match metric {
        "attack_vector" => (
            &[
                ("physical", pattern!(r"(?i-u)physical(?:ly)? (?:access|proxim)|\busb\b")),
                ("adjacent", pattern!(r"(?i-u)adjacent|bluetooth|same (?:network|subnet|segment)")),
                (
                    "local",
                    pattern!(
                        r"(?i-u)\blocal(?:ly)? (?:attacker|user|access|privilege)|\bkernel\b|malicious (?:app|file)|elevation of privilege"
                    ),
                ),
            ],
            "network",
        ),
        "attack_complexity" => {
            (&[("high", pattern!(r"(?i-u)\brace\b|in[ -]the[ -]middle|difficult to exploit"))], "low")
        }
        "privileges" => (
            &[
                ("none", pattern!(r"(?i-u)unauthenticated|without authentication")),
                ("high", pattern!(r"(?i-u)(?:with|requires?) (?:admin|root)|high[ -]privilege")),
                (
                    "low",
                    pattern!(r"(?i-u)\bauthenticated|low[ -]privilege|local (?:attacker|user)|elevation of privilege"),
                ),
            ],
            "none",
        ),
        "interaction" => (
            &[
                ("required", scripting),
                (
                    "required",
                    pattern!(r"(?i-u)crafted (?:html|web|file|document|link)|\bcsrf\b|\btrick|convinc|\bclick"),
                ),
            ],
            "none",
        ),
        "scope" => (
            &[("changed", scripting), ("changed", pattern!(r"(?i-u)sandbox escape|escape the|hypervisor"))],
            "unchanged",
        ),
        "confidentiality" => (&[("high", takeover), ("low", scripting), ("high", leak), ("none", outage)], "high"),
        "integrity" => (&[("high", takeover), ("low", scripting), ("none", leak), ("none", outage)], "high"),
        "availability" => (&[("high", takeover), ("none", scripting), ("high", outage), ("none", leak)], "high"),
        _ => return None,
    };
    Some(first_match(rules, text).unwrap_or(otherwise))
}

/// Confirms the earlier findings, and reads any that are missing from the text.
pub(super) fn classifications(ask: &HuntAsk<'_>) -> Value {
    let found = |metric: &str| {
        ask.findings.get(metric).and_then(Answer::label).or_else(|| ask.findings.get("impact")?.rating(metric))
    };
    METRICS.iter().map(|(_, metric, _)| (*metric, found(metric).or_else(|| label(metric, ask.text)))).collect()
}
