//! Hides ATT&CK ids, and the titles that reports print beside them.
//!
//! A short name in a sentence, as in "ran PowerShell", stays: it is the evidence.

use std::sync::LazyLock;

use regex::Regex;

use super::MASK;
use crate::protocol::attack::Attack;

const ID: &str = r"(?i-u:\bT[0-9]{4}(?:[./][0-9]{3})?\b)";
/// Words in title case. Old releases had titles that our index lacks, so the form has to do.
const TITLE: &str = r"[A-Z][A-Za-z0-9/&-]*(?:[ :]+(?:(?:and|or|of|for|from|in|to|the|via|over|with|on|through) )*[A-Z][A-Za-z0-9/&-]*){0,11}";
/// Titles that are also the only name of a thing that an attacker uses.
const PRODUCTS: [&str; 3] =
    ["Remote Desktop Protocol", "Windows Management Instrumentation", "Windows Remote Management"];
/// Each pattern keeps its first and its last group.
static LEAKS: LazyLock<[Regex; 7]> = LazyLock::new(|| {
    let attack = Attack::built_in();
    let titles = |least_words: usize| {
        let all = attack.techniques.objects.values().map(|technique| &technique.name);
        let mut names: Vec<&String> =
            all.filter(|name| name.split(' ').count() >= least_words && !PRODUCTS.contains(&name.as_str())).collect();
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));
        names.iter().map(|name| regex::escape(name)).collect::<Vec<_>>().join("|")
    };
    [
        format!(r"(?m)(^|[|(\[*:“]|\] ?, )[ *]*{TITLE}([ *”]*[|:(\[–-]?[ *\n\[]*(?:ID:? )?{ID})"),
        format!(
            r"(?m)({ID}[\])*]*(?:\(http[^\s)]*\))?[ *]*[|:(–-]?[ *\n]*){TITLE}([ *]*(?:$|[|)\],;:]|\.(?:\s|$)| [–-] ))"
        ),
        format!(r"()(?:{})( ?[(\[]{ID})", titles(2)),
        format!(r"({ID}[ *|:–-]+)(?i-u:{})()", titles(2)),
        format!(r"()(?:{})()", titles(3)),
        r"()(?:https?://)?attack\.mitre\.org/[A-Za-z0-9/_-]*()".to_owned(),
        format!("(){ID}()"),
    ]
    .map(|leak| Regex::new(&leak).expect("the pattern is valid"))
});

pub(crate) fn techniques(text: &str) -> String {
    let hide = format!("${{1}}{MASK}${{2}}");
    LEAKS.iter().fold(text.replace('\u{a0}', " "), |text, leak| leak.replace_all(&text, &hide).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_and_their_titles_go_and_the_evidence_stays() {
        for (text, expected) in [
            ("They ran PowerShell [t1059.001] twice.", "They ran PowerShell [#] twice."),
            ("It steals logins (Man in the Browser [T1185]).", "It steals logins (# [#])."),
            ("| T1218 | Rundll32 | It loads a library. |", "| # | # | It loads a library. |"),
            ("Input Capture: Keylogging\nT1056.001\nIt records keys.", "#\n#\nIt records keys."),
            ("T1083  File and directory discovery", "#  #"),
            ("It came by Spearphishing Link (T1566.002).", "It came by # (#)."),
            ("See https://attack.mitre.org/techniques/T1003/001/ on Ingress Tool Transfer.", "See # on #."),
        ] {
            assert_eq!(techniques(text), expected.replace('#', MASK));
        }
    }
}
