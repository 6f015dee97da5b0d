//! Tells a credential from other text. A list of names always misses one, so a value's own form counts too.

use percent_encoding::percent_decode_str;

use crate::base::text::pattern;

pub(crate) fn names_secret(name: &str) -> bool {
    let secret = pattern!(
        r"(?i-u)key|token|secret|pass|pwd|cred|auth|bearer|cookie|(?:^|[-_.])(?:sig|signature|pw|pin|pat|code|login|session)$"
    );
    secret.is_match(name) && !names_setting(name)
}

/// A name such as `output_key` or `passes` only hints at a secret, so a plain word or a small number under it is none.
pub(crate) fn is_named_secret(name: &str, value: &str) -> bool {
    let is_sure = pattern!(concat!(
        r"(?i-u:secret|passw|passphrase|pwd|cred|bearer|cookie|token$|(?:^|[-_.])(?:pass|pw|pin|pat|auth|authorization)$",
        r"|(?:api|access|private|auth|licen[cs]e|subscription|master|account|shared)[-_]?key$)|[A-Z]_KEY$"
    ));
    let is_plain = pattern!(r"^(?:[A-Za-z_ .-]{0,15}|[0-9]{1,5})$").is_match(value) && !looks_random(value);
    names_secret(name) && (is_sure.is_match(name) || !is_plain)
}

/// Names whose values say what was tested. To miss one here costs only a detail of the record.
pub(crate) fn names_setting(name: &str) -> bool {
    let setting = pattern!(
        r"(?i-u)(?:^|[-_.])(?:model|deployment|version|temperature|effort|format|region|lang|language|module|m|beta|accept|content-type|user-agent|max[-_]?(?:[a-z]+[-_])?tokens)$"
    );
    setting.is_match(name)
}

/// Whether it holds a long run that no one would write as a word, a number, or a name such as `createIncidentV2`.
pub(crate) fn looks_random(text: &str) -> bool {
    let is_mixed = |run: &[u8]| {
        let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
        let changes = run.windows(2).filter(|pair| kind(&pair[0]) != kind(&pair[1])).count();
        let numbers = run.split(u8::is_ascii_alphabetic).filter(|number| !number.is_empty()).count();
        let digits = run.iter().filter(|byte| byte.is_ascii_digit()).count();
        let is_long = run.len() >= if run.iter().all(u8::is_ascii_hexdigit) { 16 } else { 20 };
        changes * 2 >= run.len() || numbers >= 3 || is_long && (4..run.len()).contains(&digits)
    };
    is_uuid(text) || pattern!("[A-Za-z0-9]{12,}").find_iter(text).any(|run| is_mixed(run.as_str().as_bytes()))
}

fn is_uuid(text: &str) -> bool {
    pattern!("(?i-u)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}").is_match(text)
}

/// The secrets that a value plainly holds, and then the value itself.
pub(crate) fn secrets_in(name: &str, value: &str) -> Vec<String> {
    let logins = [
        pattern!(r"://[^\s:/@]*:(\S+)@"),
        pattern!(r"://[^\s:/@]*:([^\s@]+)@"),
        pattern!(r"://([^\s:/@]{12,})@"),
        pattern!(r"^[^\s:/@]+[:/]([^\s/]\S*)@"),
        pattern!(r"(?i-u:bearer|basic) +([^\s]*[^\sa-z][^\s]*)"),
    ];
    let mut parts: Vec<&str> = Vec::new();
    parts.extend(logins.iter().flat_map(|login| login.captures_iter(value)).map(|found| found.extract::<1>().1[0]));
    if !names_setting(name) {
        // A UUID is more often a tenant's id, which a product's tickets may hold.
        let words = pattern!(r"[A-Za-z0-9_+-]+").find_iter(value).map(|word| word.as_str());
        parts.extend(words.filter(|word| looks_random(word) && !is_uuid(word)));
    }
    let pairs = pattern!(r#"([A-Za-z0-9_.-]+)["']?\s*(?:=|["']:|: )\s*("[^"]*"|'[^']*'|[^\s;&,"']+)"#);
    let pairs = pairs
        .captures_iter(value)
        .map(|found| found.extract().1)
        .filter(|[name, part]| is_named_secret(name, part.trim_matches(['"', '\''])));
    parts.extend(pairs.map(|[_, part]| part.trim_matches(['"', '\''])));
    if names_secret(name) {
        parts.extend(password_of(value));
    }
    if !parts.is_empty() || is_named_secret(name, value) {
        parts.push(value);
    }
    let spelled = |part: &str| [part.to_owned(), percent_decode_str(part).decode_utf8_lossy().into_owned()];
    parts.into_iter().flat_map(spelled).collect()
}

/// The same, and whatever could be a password. A program's answers can lose more than a product's, whose words we read.
pub(crate) fn secrets_of_program(name: &str, value: &str) -> Vec<String> {
    let possible = [Some(value), password_of(value)].into_iter().flatten();
    let possible = possible.filter(|text| could_be_password(text) && !names_setting(name));
    secrets_in(name, value).into_iter().chain(possible.map(str::to_owned)).collect()
}

/// Of `user:password`.
fn password_of(login: &str) -> Option<&str> {
    Some(pattern!(r"^[^\s:/]+:([^\s/]\S*)$").captures(login)?.get(1)?.as_str())
}

/// One word that is unlike what an honest answer holds.
fn could_be_password(text: &str) -> bool {
    const LONGEST_PLAIN_WORDS: usize = 15;
    let is_word = pattern!(r#"^[^\s"'{}/~.][^\s"'{}]{6,}$"#).is_match(text) && !text.contains("://");
    let is_plain = pattern!(r"^[A-Za-z_./-]*$").is_match(text) && text.len() <= LONGEST_PLAIN_WORDS;
    let is_identifier = pattern!(r"(?i-u)^(?:CVE-|CWE-|CAPEC-|CVSS:|T[0-9]{4}|[0-9.:/-]+$)").is_match(text);
    is_word && !is_plain && !is_identifier
}
