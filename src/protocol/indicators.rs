//! Finds indicators and times in free text, by pattern alone.

use std::net::IpAddr;
use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::Regex;

use super::canonical::refang;

/// Endings that make a dotted word a file and not a domain.
const FILE_ENDINGS: &str = "7z aspx bak bat bin cab cfg cmd conf csv dat db dit dll dmp doc docm docx evtx exe gz hiv hta htm \
    html inf ini iso jar jpg js json jsp kdbx lnk log msi ost pdf pem php png ps1 pst py rar service sh so sql sys tar tgz tmp \
    txt vbs war xls xlsm xlsx xml yaml yml zip";

/// Every address, domain and hash in the text, benign ones too, refanged and in order of appearance.
pub(crate) fn indicators(text: &str) -> IndexSet<String> {
    static CANDIDATE: LazyLock<Regex> = LazyLock::new(|| {
        let address = r"\b\d{1,3}(?:\.\d{1,3}){3}\b|\b[0-9a-f]{1,4}(?::[0-9a-f]{0,4}){2,7}";
        let domain = r"\b(?:[a-z0-9][a-z0-9-]*\.)+[a-z][a-z0-9]{1,23}\b[@(]?";
        let hash = r"\b(?:[0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{32})\b";
        Regex::new(&format!("(?-u){address}|{domain}|{hash}")).expect("the pattern is valid")
    });
    let text = refang(text).to_lowercase();
    let follows_a_backslash = |start: usize| text[..start].ends_with('\\') && !text[..start].ends_with("\\\\");
    let candidates = CANDIDATE.find_iter(&text).filter(|found| !follows_a_backslash(found.start()));
    candidates.map(|found| found.as_str()).filter(|found| is_indicator(found)).map(str::to_owned).collect()
}

pub(crate) fn is_indicator(candidate: &str) -> bool {
    if candidate.contains(':') || candidate.chars().all(|letter| letter == '.' || letter.is_ascii_digit()) {
        return candidate.parse::<IpAddr>().is_ok();
    }
    // A word before `@` is an account, and one before `(` is a call.
    let ending = candidate.rsplit('.').next().unwrap_or_default();
    !candidate.ends_with(['@', '(']) && !FILE_ENDINGS.split(' ').any(|known| known == ending)
}

/// Every date with a time of day, as written, with its zone if it has one.
pub(crate) fn times(text: &str) -> IndexSet<String> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        let month = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*";
        let date = format!(r"\d{{4}}[-/]\d\d[-/]\d\d|\d\d?[ /-]{month}[ /-]\d{{4}}|{month} \d\d?,? \d{{4}}");
        let zone = r"Z\b| ?\(?(?:UTC|GMT) ?(?:[+-]\d\d?(?::?\d\d)?)?\)?| ?[+-]\d\d:?\d\d| [A-Z]{1,3}T\b";
        let clock = format!(r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[AaPp][Mm]\b)?(?:{zone})?");
        let weekday = r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?";
        let source = format!(r"(?-u){weekday}(?:{date})(?:T|:|,? (?:at )?){clock}|{clock} on {weekday}(?:{date})");
        Regex::new(&source).expect("the pattern is valid")
    });
    TIME.find_iter(text).map(|time| time.as_str().trim().to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn indicators_are_found_and_files_accounts_and_clock_times_are_not() {
        let text = r"At 10:15:02 j.doe@mail.example.org ran a.exe as CORP\k.lee: hxxp://cdn[.]example[.]net/x, 2001:db8::7, 203.0.113.7, 999.1.1.1.";
        let found: Vec<String> = indicators(text).into_iter().collect();
        assert_eq!(found, ["mail.example.org", "cdn.example.net", "2001:db8::7", "203.0.113.7"]);
    }

    #[test]
    fn every_pattern_in_the_source_compiles() {
        // They are compiled on first use, so a bad one could otherwise wait for a rare reply.
        let literal = Regex::new(r##"pattern!\(\s*(?:r#"(.*?)"#|r?"([^"]*)")\s*\)"##).unwrap();
        let files = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).into_iter().flatten();
        let source: String = files.filter_map(|file| std::fs::read_to_string(file.path()).ok()).collect();
        let patterns: Vec<&str> =
            literal.captures_iter(&source).map(|found| found.get(1).or(found.get(2)).unwrap().as_str()).collect();
        assert!(patterns.len() > 50);
        patterns.iter().for_each(|source| drop(Regex::new(source).unwrap()));
    }

    #[test]
    fn times_keep_their_zone() {
        let found =
            times("2026-03-02T09:14:07+02:00, then Tue 3 Mar 2026 at 23:10 UTC-5 and 08:00 UTC on 4 March 2026.");
        let found: Vec<&str> = found.iter().map(String::as_str).collect();
        assert_eq!(found, ["2026-03-02T09:14:07+02:00", "Tue 3 Mar 2026 at 23:10 UTC-5", "08:00 UTC on 4 March 2026"]);
    }
}
