//! Hides the scores, vectors and severity ratings that would hand a subject its answer.
//!
//! Prose such as "an unauthenticated remote attacker" stays: it is the evidence that the tasks are about.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::MASK;

/// A number out of ten. A leak that ends in one also takes `tail`, which tells it from the start of a version.
const SCORE: &str = r"(?:10(?:[.,]0)?|[0-9](?:[.,][0-9])?)\b";
const RATING: &str = r"(?:very )?(?:critical|high|important|medium|moderate|low|problematic)\b";
const CVSS: &str = r"cvss(?:[ :_-]?(?:v|version )?[234](?:\.[01x])?)?(?:-bt?e?)?\b";
/// Words that stand between the name of a score and its value.
const LINK: &str = r"(?:[\s:=()\[\]*-]|\b(?:base|temporal|overall|scores?|severity|rating|level|value|of|is|was|as|at|to|be|a|has|been|rated|set|for|this|issue|vulnerability)\b)";
/// The metrics of CVSS 2, 3 and 4. Those of one letter are too common to mask alone.
const METRIC: &str = "M?(?:AV|AC|AT|PR|UI|V[CIA]|S[CIA])|A[uU]|R[LCE]|[CIA]R|M[SCIA]|CDP|TD";
static LEAKS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let part = format!(r"(?:{METRIC}|[SCIAERVU]): ?(?:POC|OF|TF|ND|UC|UR|LM|MH|Clear|Green|Amber|Red|[A-Z])\b");
    let scored = format!(r"{SCORE}(?P<tail>\.[0-9x])?(?: ?(?:/|out of) ?10\b)?");
    let gloss = format!(r"(?:,? ?\((?:{RATING}|[a-z, ]+ impacts?)\)|[ ,/-]+{RATING})?");
    [
        format!(r"(?i)\b(?:{CVSS}/)?{part}(?:\s?/\s?{part})+|\b{CVSS}/{part}"),
        format!(r"\b(?:{METRIC}):[NALPHRSMXUC]\b|\b[CIA]:[NLH]\b(?P<tail>[\\/])?|\bS:[UC]\b"),
        format!(r"(?i)\b(?:{CVSS}|(?:base|temporal|severity|risk) (?:score|rating)|severity:){LINK}+(?:{RATING}{LINK}+)?{scored}{gloss}"),
        format!(r"(?i)(?P<lead>[0-9]\.)??\b{SCORE}(?:(?: ?(?:/|out of) ?10)?(?: on the | \(| ){CVSS}| \({RATING}\))"),
        format!(r"(?i)\b(?:{CVSS}|severity|(?:impact|risk) rating(?: \(SIR\))?){LINK}+{RATING}"),
        format!(r"(?i)(?P<keep>\b(?:classified|rated|declared|categori[sz]ed)(?: as)? ){RATING}"),
        format!(r"(?i)\b{RATING}(?P<rest>[ -](?:severity|risk|rated|(?:security )?(?:vulnerability|flaw|issue))\b)"),
        r"(?i)\b(?:attack (?:vector|complexity|requirements)|privileges required|user interaction|scope|(?:confidentiality|integrity|availability)(?: impact)?)(?: \([a-z]+\))?: ?(?:network|adjacent|local|physical|none|low|high|required|present|passive|active|(?:un)?changed)\b".to_owned(),
    ]
    .iter()
    .map(|leak| Regex::new(leak).expect("the pattern is valid"))
    .collect()
});

/// A match with a `lead` or `tail` is part of a version or path, and stays. `keep` and `rest` frame what is masked.
pub(crate) fn ratings(text: &str) -> String {
    let hide = |found: &Captures<'_>| {
        let group = |name| found.name(name).map(|group| group.as_str());
        match group("lead").or(group("tail")) {
            Some(_) => found[0].to_owned(),
            None => [group("keep").unwrap_or_default(), MASK, group("rest").unwrap_or_default()].concat(),
        }
    };
    LEAKS.iter().fold(text.replace('\u{a0}', " "), |text, leak| leak.replace_all(&text, hide).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_vectors_and_ratings_are_masked() {
        for (text, expected) in [
            ("CVSS 3.1 Base Score 8.1 (Confidentiality and Integrity impacts). Next.", "#. Next."),
            ("CVSS Vector: (CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:H/I:H/A:H/E:P).", "CVSS Vector: (#)."),
            ("(AV:N/AC:M/Au:S/C:P/I:P/A:C/E:POC) or av:l/ac:h", "(#) or #"),
            ("CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:A/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N/U:Amber", "#"),
            ("It needs a login (PR:L) and is S:C, C:H.", "It needs a login (#) and is #, #."),
            ("Gate 8.7 is safe, so the CVSS Base Score is 0.0.", "Gate 8.7 is safe, so the #."),
            ("It has a CVSSv3 score of 10 (Critical) in 2.4.", "It has a # in 2.4."),
            ("CVSS v3.1: High (7.5/10), base score: 4,3", "#), #"),
            ("It scores 9.8 on the CVSS scale, or 7.2 (High).", "It scores # scale, or #."),
            ("(Browser security severity: Medium)", "(Browser security #)"),
            ("It was classified as very critical.", "It was classified as #."),
            ("This High severity bug is a critical vulnerability.", "This # severity bug is a # vulnerability."),
            ("Attack Vector (AV): Network, Scope: Changed", "#, #"),
        ] {
            assert_eq!(ratings(text), expected.replace('#', MASK));
        }
    }

    #[test]
    fn versions_paths_and_evidence_stay() {
        for text in [
            "Gate 9.8, 7.5.1 and 10.0 before 3.1 are affected.",
            "The package cvss 2.5.1 and Gate 1.9.8 (High) crash.",
            r"A low-privileged user writes C:\Windows, C:/A/B or C:H\x over I/O.",
            "A high-performance proxy lacks a check for a critical function, and exposes critical data.",
        ] {
            assert_eq!(ratings(text), text);
        }
    }
}
