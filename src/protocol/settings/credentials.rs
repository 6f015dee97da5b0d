//! Tells a credential from other text. A list of names always misses one, so a value's own form counts too.

use percent_encoding::percent_decode_str;

use crate::base::text::pattern;

pub(crate) fn names_secret(name: &str) -> bool {
    let secret = pattern!(
        r"(?i-u)key|token|secret|pass|pwd|cred|auth|bearer|cookie|(?:^|[-_.])(?:sig|signature|pw|pin|pat|code|login|session)$"
    );
    secret.is_match(name) && !names_setting(name)
}

/// Names whose values say what was tested. To miss one here costs only a detail of the record.
pub(crate) fn names_setting(name: &str) -> bool {
    let setting = pattern!(
        r"(?i-u)(?:^|[-_.])(?:model|deployment|version|temperature|effort|format|region|lang|language|module|m|beta|accept|content-type|user-agent|max[-_]?(?:[a-z]+[-_])?tokens)$"
    );
    setting.is_match(name)
}

/// Whether it holds a long run that no one would write as a word or a number.
pub(crate) fn looks_random(text: &str) -> bool {
    let is_mixed = |run: &str| {
        let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_uppercase());
        let changes = run.as_bytes().windows(2).filter(|pair| kind(&pair[0]) != kind(&pair[1])).count();
        changes * 2 >= run.len() || run.len() >= 16 && changes >= 1 && run.bytes().any(|byte| byte.is_ascii_digit())
    };
    pattern!("[A-Za-z0-9]{12,}").find_iter(text).any(|run| is_mixed(run.as_str()))
        || pattern!("(?i-u)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}").is_match(text)
}

/// One word that could be a password, and is unlike what an honest answer holds.
fn could_be_password(text: &str) -> bool {
    const LONGEST_PLAIN_WORDS: usize = 15;
    let is_word = pattern!(r#"^[^\s"'{}/~.][^\s"'{}]{7,}$"#).is_match(text) && !text.contains("://");
    let is_plain = pattern!(r"^[A-Za-z_./-]*$").is_match(text) && text.len() <= LONGEST_PLAIN_WORDS;
    let is_identifier = pattern!(r"(?i-u)^(?:CVE-|CWE-|CAPEC-|CVSS:|T[0-9]{4}|[0-9.:/-]+$)").is_match(text);
    is_word && !is_plain && !is_identifier
}

/// What must not be recorded of a variable's or an option's value: itself if it may be a secret, and each inside it.
pub(crate) fn secrets_in(name: &str, value: &str) -> Vec<String> {
    let logins = [
        pattern!(r"://[^\s:/@]*:(\S+)@"),
        pattern!(r"://[^\s:/@]*:([^\s@]+)@"),
        pattern!(r"://([^\s:/@]{12,})@"),
        pattern!(r"^[^\s:/@]+[:/]([^\s/]\S*)@"),
        pattern!(r"^[^\s:/@]+:([^\s/@]*[^\s/@0-9][^\s/@]*)$"),
        pattern!(r"(?i)(?:bearer|basic) +(\S+)"),
    ];
    let mut parts: Vec<&str> = Vec::new();
    if !names_setting(name) {
        parts.extend(logins.iter().flat_map(|login| login.captures_iter(value)).map(|found| found.extract::<1>().1[0]));
        parts.extend(pattern!(r"[\w+-]+").find_iter(value).map(|word| word.as_str()).filter(|word| looks_random(word)));
    }
    let pairs = pattern!(r#"([\w.-]+)["']?\s*(?:=|["']:|: )\s*("[^"]*"|'[^']*'|[^\s;&,"']+)"#).captures_iter(value);
    let pairs = pairs.map(|found| found.extract().1).filter(|[name, _]| names_secret(name));
    parts.extend(pairs.map(|[_, part]| part.trim_matches(['"', '\''])));
    if !parts.is_empty() || names_secret(name) || could_be_password(value) && !names_setting(name) {
        parts.insert(0, value);
    }
    let spelled = |part: &str| [part.to_owned(), percent_decode_str(part).decode_utf8_lossy().into_owned()];
    parts.into_iter().flat_map(spelled).collect()
}
