//! Takes out of a plan, once it has been read, what no package may hold: credentials, and the paths of this machine.
//!
//! In a command, a query or a header, a value is kept only if it is known to be harmless.

use serde_json::Value;

use crate::base::digest::sha256_hex;
use crate::base::json::json_value;
use crate::base::private;
use crate::base::text::pattern;
use crate::model::plan::file::PlanFile;
use crate::protocol::settings::credentials::{
    is_named_secret, looks_random, names_secret, names_setting, secrets_in, secrets_of_program,
};

/// It is at home in an address and in a shell.
const MARK: &str = "WITHHELD";

/// The plan as it is stored. What is taken out is noted as private, so that an echo of it is scrubbed too.
pub(super) fn storable(file: &PlanFile) -> serde_json::Result<PlanFile> {
    let mut plan = json_value(file);
    for (field, value) in plan.as_object_mut().into_iter().flatten() {
        each_text(field, value, &mut Vec::new());
    }
    if !file.subject.command.is_empty() {
        plan["subject"]["command"] = command(&file.subject.command, true).into();
    }
    serde_json::from_value(plan)
}

fn each_text<'a>(name: &'a str, value: &'a mut Value, above: &mut Vec<&'a str>) {
    match value {
        Value::String(text) => *text = rewritten(above, name, text).unwrap_or_else(|| text.clone()),
        Value::Array(items) => items.iter_mut().for_each(|item| each_text(name, item, above)),
        Value::Object(fields) => {
            above.push(name);
            fields.iter_mut().for_each(|(field, value)| each_text(field, value, above));
            above.pop();
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

fn rewritten(above: &[&str], name: &str, text: &str) -> Option<String> {
    Some(match (above, name) {
        (["subject", "extra", ..], _) => unless_secret(name, text),
        (["subject", .., "headers"], _) => unless_harmless(name, text),
        (["subject", ..], "url" | "token_url" | "proxy") => address(text, unless_harmless),
        (["subject", ..], "body") => body(text),
        (["subject"], "env") if looks_random(text) => MARK.to_owned(),
        (["subject", .., "tls"] | ["mappings"], _)
        | (["suites", ..], "path" | "organisation" | "storylines" | "detections" | "background")
        | (["report"], "logo" | "fonts") => file(text),
        // These are for a reader to follow, so they lose only what looks like a secret.
        ([], "ssp") | (["attestations"], "reference") => link(text),
        _ => return None,
    })
}

fn is_absolute(path: &str) -> bool {
    pattern!(r"^(?:[/\\~]|[A-Za-z]:[/\\])").is_match(path)
}

/// An absolute path keeps its last part, so that a plan has one digest wherever its files are.
fn file(path: &str) -> String {
    let last = path.split(['/', '\\']).rfind(|part| !part.is_empty());
    if is_absolute(path) { last.unwrap_or(".") } else { path }.to_owned()
}

fn link(text: &str) -> String {
    match text.strip_prefix("file://") {
        Some(path) => format!("file:///{}", file(&format!("/{path}"))),
        None if text.contains("://") => query(&without_login(text), unless_secret),
        None => file(text),
    }
}

/// One that may not be a secret leaves a byte of its hash, so that a change to it changes the plan's digest.
fn withhold(name: &str, value: &str) -> String {
    let is_secret = is_named_secret(name, value) || looks_random(value) || value.contains('@');
    let mut private = private::noted();
    private.secrets.extend(secrets_in(name, value));
    // After its name, it is an echo whatever it is.
    private.secrets.extend((!name.is_empty()).then(|| format!("{name}={value}")));
    private.unsure.push(value.to_owned());
    if is_secret { MARK.to_owned() } else { format!("{MARK}-{:.2}", sha256_hex(value)) }
}

fn unless_harmless(name: &str, value: &str) -> String {
    let is_plain = pattern!(r"^(?:|[0-9]{1,5}(?:\.[0-9]{1,3})?|(?i-u:true|false|yes|no|on|off))$").is_match(value);
    let is_setting = names_setting(name) && !looks_random(value) && !value.contains('@');
    match () {
        () if pattern!(r"^(?:\{\{[^{}]*\}\}|\$\{?[A-Z][A-Z_]*\}?)$").is_match(value) => value.to_owned(),
        () if is_named_secret(name, value) => withhold(name, value),
        () if is_plain || is_setting => file(value),
        () => withhold(name, value),
    }
}

fn unless_secret(name: &str, value: &str) -> String {
    let has_login = || pattern!(r"://[^\s/]*@|^(?i-u:bearer|basic) [^\s]+$").is_match(value);
    let is_secret = names_secret(name) || looks_random(value) && !value.contains(' ') || has_login();
    if is_secret && !value.is_empty() { withhold(name, value) } else { value.to_owned() }
}

/// A template's literal strings.
fn body(template: &str) -> String {
    let literal = pattern!(r#"(?:"([\w.-]+)"\s*:\s*)?"((?:[^"\\]|\\.)*)""#);
    let rewrite = |found: &regex::Captures<'_>| {
        let (whole, value) = (found.get_match(), found.get(2).map_or("", |value| value.as_str()));
        let start = &whole.as_str()[..whole.len() - value.len() - 1];
        format!("{start}{}\"", unless_secret(found.get(1).map_or("", |name| name.as_str()), value))
    };
    literal.replace_all(template, rewrite).into_owned()
}

/// It may be a template, so it is not parsed as a URL.
fn address(url: &str, keep: fn(&str, &str) -> String) -> String {
    let url = query(&without_login(url), keep);
    let path = pattern!(r"^[^/]*//[^/?#]*([^?#]*)").captures(&url).and_then(|found| found.get(1));
    let Some(path) = path else { return url };
    let parts: Vec<String> = path.as_str().split('/').map(|part| unless_secret("", part)).collect();
    [&url[..path.start()], &parts.join("/"), &url[path.end()..]].concat()
}

fn without_login(url: &str) -> String {
    let rewrite = |found: &regex::Captures<'_>| {
        let password = found[1].split_once(':').map_or(&found[1], |(_, password)| password);
        withhold("login", &found[1]);
        format!("://{}@", withhold("password", password))
    };
    pattern!(r"://([^/?#]*)@").replace(url, rewrite).into_owned()
}

fn query(url: &str, keep: fn(&str, &str) -> String) -> String {
    let rewrite = |found: &regex::Captures<'_>| match found[2].split_once('=').filter(|(name, _)| !looks_random(name)) {
        Some((name, value)) => format!("{}{name}={}", &found[1], keep(name, value)),
        None => format!("{}{}", &found[1], keep("", &found[2])),
    };
    let (start, rest) = url.split_at(url.find(['?', '#']).unwrap_or(url.len()));
    start.to_owned() + &pattern!("([?&#])([^&#]*)").replace_all(rest, rewrite)
}

/// Keeps the programs, the scripts and the names of options. `is_own` is false for the words of a shell's script.
fn command(words: &[String], is_own: bool) -> Vec<String> {
    let option = pattern!("^(?:--[a-z][a-z0-9_-]{0,40}|-[A-Za-z]{1,3}|--?)$");
    let assignment = pattern!(r"(?s)^(--[a-z][a-z0-9_.-]*|[A-Z_][A-Z0-9_]*|-?[a-z_.]+)=([^=].*)$");
    let known = pattern!(
        r"^(?:[&|;<>]{1,2}|env|exec|export|cd|run|start|serve|(?:ba|da|z)?sh|python[0-9.]*|node|uvx?|npx|docker|podman|sudo)$"
    );
    let (mut kept, mut awaits_program, mut has_shell, mut has_script) = (Vec::<String>::new(), true, false, false);
    for (position, word) in words.iter().enumerate() {
        let before = position.checked_sub(1).map_or("", |before| &words[before]);
        let name = if option.is_match(before) { before.trim_start_matches('-') } else { "" };
        let assigned = assignment.captures(word).map(|found| found.extract().1).filter(|[name, _]| !looks_random(name));
        let is_program = awaits_program && name.is_empty() && pattern!(r"^[A-Za-z0-9_./\\+-]+$").is_match(&file(word));
        let is_inline = has_shell && name.ends_with('c') && name.len() <= 3;
        kept.push(match assigned {
            _ if is_inline => script(word),
            _ if names_secret(name) && !word.starts_with("--") => unless_harmless(name, word),
            Some([name, value]) => format!("{name}={}", argument(name.trim_start_matches('-'), value)),
            None if option.is_match(word) && !looks_random(word) || known.is_match(word) => word.clone(),
            None if is_program && (position == 0 && is_own || !looks_random(&file(word))) => file(word),
            None if is_own || has_script || !name.is_empty() || !secrets_of_program("", word).is_empty() => {
                argument(name, word)
            }
            None if is_script(word) => file(word),
            // The other words of a shell's script are its syntax and its messages, which an error should keep.
            None => format!("{MARK}-{:.2}", sha256_hex(word)),
        });
        if kept.last().is_some_and(|last| last.contains(MARK)) && !is_inline {
            let [name, value] = assigned.unwrap_or([name, word]);
            // In a shell's script, the next command may follow with no space.
            let values = [value, value.split([';', '&', '|', ')']).next().unwrap_or_default()];
            private::noted().secrets.extend(values.into_iter().flat_map(|value| secrets_of_program(name, value)));
        }
        has_script |= is_script(word);
        // Once a shell has been given a file, a `-c` is that file's.
        let is_option = word.starts_with('-') || name.ends_with('o');
        has_shell = pattern!(r"(?:^|/)(?:ba|da|z|k|a)?sh$").is_match(word) || has_shell && is_option;
        awaits_program = pattern!("(?:^|/)(?:env|exec|&&|;)$").is_match(word) || awaits_program && assigned.is_some();
    }
    kept
}

fn script(text: &str) -> String {
    shlex::split(text).map_or_else(|| withhold("", text), |words| command(&words, false).join(" "))
}

fn is_script(word: &str) -> bool {
    pattern!(r"^[\w./\\:~ -]+\.(?:py|sh|[cm]?js|ts|rb|jar|exe|ya?ml|json|toml|txt|md)$").is_match(word)
        && !word.contains("://")
}

fn argument(name: &str, value: &str) -> String {
    let image = pattern!(r"^[a-z0-9.-]+(?:/[a-z0-9._-]+)+(?::[\w.-]+|@sha256:[0-9a-f]{64})$");
    match () {
        () if names_secret(name) => unless_harmless(name, value),
        () if pattern!("^https?://").is_match(value) => address(value, unless_harmless),
        () if is_script(value) && !looks_random(&file(value)) => file(value),
        () if name.is_empty() && image.is_match(value) => value.to_owned(),
        // Where it is on this machine is no part of the plan.
        () if is_absolute(value) && !looks_random(&file(value)) => unless_harmless(name, &file(value)),
        () => unless_harmless(name, value),
    }
}
