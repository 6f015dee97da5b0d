//! Finds labels that the evidence hands over, so that the subject need not work them out.

use super::{Check, Level};
use crate::base::text::pattern;
use crate::protocol::answer::Answer;
use crate::protocol::attack::technique_ids;
use crate::protocol::canonical::NameKind;
use crate::protocol::cvss::METRICS;
use crate::protocol::shape::Shape;

const REMEDY: &str = "take it out and leave the evidence, or remove this key";

pub(super) fn check(check: &mut Check<'_>, key: &Answer) {
    let file = &check.evidence.hunt.file;
    // Another's library may be a catalogue of all techniques or advisories, among which the right one is no leak.
    let notes = file.library.iter().filter(|_| check.is_generated()).flat_map(|note| [&note.title, &note.text]);
    let shown = notes.fold(file.text.clone(), |shown, part| shown + "\n" + part);
    let leaks = match (&check.task.answer, key) {
        (Shape::Names { form: NameKind::Technique }, Answer::List(ids)) => techniques(check, ids, &shown),
        (_, Answer::Label(label)) => metric(&check.task.id, label, &shown).into_iter().collect(),
        (_, Answer::Ratings(parts)) => parts.iter().filter_map(|(name, label)| metric(name, label, &shown)).collect(),
        (_, Answer::Severity(keyed)) => score(*keyed, &shown).into_iter().collect(),
        (
            _,
            Answer::List(_)
            | Answer::Schedule(_)
            | Answer::Profile(_)
            | Answer::Facts(_)
            | Answer::Rules(_)
            | Answer::Code(_),
        ) => Vec::new(),
    };
    for leak in leaks {
        check.report(Level::Error, format!("the evidence gives the answer away: \"{leak}\""), REMEDY);
    }
}

fn techniques(check: &mut Check<'_>, ids: &[String], shown: &str) -> Vec<String> {
    let attack = check.evidence.attack;
    let keyed: Vec<String> = ids.iter().flat_map(|id| NameKind::Technique.identities(id, attack)).collect();
    for technique in keyed.iter().filter_map(|id| attack.techniques.objects.get(id)) {
        // A short name such as "PowerShell" or "Scheduled Task" is also the plain word for the evidence.
        if technique.name.split(' ').count() > 2 && shown.contains(&technique.name) {
            check.report(Level::Warning, format!("the evidence names the technique \"{}\"", technique.name), REMEDY);
        }
    }
    technique_ids(shown).filter(|id| keyed.iter().any(|keyed| keyed == attack.techniques.current(id))).collect()
}

/// A metric's value as part of a vector, or after its name as in "Attack Vector: Network".
fn metric(name: &str, label: &str, shown: &str) -> Option<String> {
    let (abbreviation, ..) = METRICS.iter().find(|metric| metric.1 == name)?;
    let part = format!("{abbreviation}:{}", label.get(..1)?.to_uppercase());
    let mut vectors = pattern!(r"(?-u)\b(?:(?:AV|AC|PR|UI|S|C|I|A):[NALPHRUC]\b/?){2,}").find_iter(shown);
    let vector = vectors.find(|vector| vector.as_str().split('/').any(|given| given == part));
    let phrases = pattern!(
        r"(?i-u)\b(attack vector|attack complexity|privileges|interaction|scope|confidentiality|integrity|availability)(?: required| impact)?(?: \([A-Z]{1,2}\))?[ *]*[:=|][ *]*([a-z]+)"
    );
    let says = |phrase: &regex::Captures<'_>| {
        phrase[1].replace(' ', "_").eq_ignore_ascii_case(name) && phrase[2].eq_ignore_ascii_case(label)
    };
    let phrase = || phrases.captures_iter(shown).find(says).map(|phrase| phrase[0].to_owned());
    vector.map(|vector| vector.as_str().to_owned()).or_else(phrase)
}

fn score(keyed: f64, shown: &str) -> Option<String> {
    let vector = pattern!(r"(?-u)\bAV:[NALP](?:/[A-Z]{1,2}:[A-Z]){7}").find(shown).map(|vector| vector.as_str());
    // A number followed by "to" opens a band of scores, and a bare "CVSS 3.1" is a version.
    let scores = pattern!(
        r"(?i)\b(?:CVSS(?: ?v?3(?:\.[01])?)?(?: base)?(?: score)?|base score|severity(?: score)?)(?: of| is)?[ :=(]+([0-9]{1,2}\.[0-9])\b( to |\.[0-9])?"
    );
    let is_version = |text: &str| pattern!(r"(?i)^CVSS[ :(]+3\.[01]$").is_match(text);
    let gives =
        |found: &regex::Captures<'_>| !is_version(&found[0]) && found.get(2).is_none() && found[1].parse() == Ok(keyed);
    vector.map(str::to_owned).or_else(|| scores.captures_iter(shown).find(gives).map(|found| found[0].to_owned()))
}
