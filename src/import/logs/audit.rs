//! Records of the Linux audit log.

use std::net::IpAddr;

use regex::Captures;

use super::event::Event;
use super::lines::text_of;
use crate::base::text::pattern;

/// The fields that are in quotes, or else in hexadecimal since they hold a space, a quote or more than ASCII.
const ENCODED: &str = "acct cgroup cmd comm cwd device dir exe file grp key name new_group ocomm path proctitle profile \
    root_dir sw vm watch";

/// Builds the event, if the line is a record, alone or after syslog's prefix.
pub(super) fn read_record(line: &str, event: &mut Event) -> bool {
    let syslog = pattern!(concat!(
        r"(?-u)^(?:<\d+>(?:1 )?)?(?:[A-Z][a-z]{2} +\d\d? [\d:.]{8,}|(?<time>\d{4}-\d\d-\d\dT[!-~]+)) ",
        r"(?<host>[!-~]+) (?<program>[!-~]+) (?:(?:\d+|-) - - )?(?:\[ *[\d.]+\] )?(?:audit: )?"
    ));
    let stamped = pattern!(r"(?-u)^(?:node=[!-~]+ )?type=([!-~]+) ((?:msg=)?audit\((\d+\.\d+):(\d+)\):)");
    let pair = pattern!(r#"([A-Za-z0-9_\[\]-]+)=(?:"([^"]*)"|'([^']*)'|([^\s\x1d]*))"#);
    let prefix = if line.contains("audit") { syslog.captures(line) } else { None };
    let body = &line[prefix.as_ref().map_or(0, |prefix| prefix[0].len())..];
    let mut is_whole = true;
    let (kind, rest) = if let Some(record) = stamped.captures(body) {
        event.text("time", &record[3]);
        event.cell("serial", &record[4]);
        // The stamp is the first `msg`.
        (kind_of(&record[1]).to_owned(), body.replacen(&record[2], "", 1))
    } else if let Some(prefix) = &prefix
        && pattern!(r"(?-u)^audit(?:\[\d+\])?:$").is_match(&prefix["program"])
        && let Some(record) = pattern!("^([A-Z][A-Z0-9_]+) ").captures(body)
    {
        // The journal writes the type alone, and no stamp.
        match prefix.name("time") {
            Some(time) => event.text("time", time.as_str()),
            None => is_whole = false,
        }
        (record[1].to_owned(), format!("type={body}"))
    } else {
        return false;
    };
    prefix.iter().for_each(|prefix| event.text("host", &prefix["host"]));
    let kind = kind.as_str();
    for found in pair.captures_iter(&rest) {
        // An enriched record spells out the socket's address, which is there already.
        if !(["laddr", "lport", "path"].contains(&&found[1]) && kind == "SOCKADDR" && event.has(&found[1])) {
            add(event, kind, &found);
        }
        // A program's own message holds further pairs, such as the command that `sudo` ran.
        let within = found.get(3).into_iter().flat_map(|message| pair.captures_iter(message.as_str()));
        within.filter(|found| is_encoded(kind, &found[1])).for_each(|found| add(event, kind, &found));
    }
    // Words that belong to no pair, as in an AVC record, are kept with the whole line.
    if !is_whole || pair.replace_all(&rest, "").contains(char::is_alphanumeric) {
        event.text("message", line);
    }
    true
}

/// The kernel's log gives a type by its number.
fn kind_of(written: &str) -> &str {
    match written {
        "1306" => "SOCKADDR",
        "1309" => "EXECVE",
        "1319" => "TTY",
        name => name,
    }
}

fn is_encoded(kind: &str, name: &str) -> bool {
    match kind {
        // The same names in a SYSCALL record are numbers.
        "EXECVE" => pattern!(r"^a[0-9]+(?:\[[0-9]+\])?$").is_match(name),
        "TTY" | "USER_TTY" if name == "data" => true,
        _ => ENCODED.split_whitespace().any(|encoded| encoded == name),
    }
}

fn add(event: &mut Event, kind: &str, pair: &Captures<'_>) {
    let (name, value) = (&pair[1], pair.iter().skip(2).flatten().next().map_or("", |value| value.as_str()));
    match pair.get(4).and_then(|bare| hex::decode(bare.as_str()).ok()) {
        Some(bytes) if is_encoded(kind, name) => {
            // These bytes stand between a title's arguments, and between a rule's keys.
            let parts = bytes.split(|byte| matches!((name, byte), ("proctitle", 0) | ("key", 1)));
            event.text(name, &parts.filter(|part| !part.is_empty()).map(text_of).collect::<Vec<_>>().join(" "));
        }
        Some(bytes) if name == "saddr" => {
            event.text(name, value);
            add_socket(event, &bytes);
        }
        _ => event.cell(name, value),
    }
}

/// The parts of a socket's address, under the names that `ausearch` gives them.
fn add_socket(event: &mut Event, bytes: &[u8]) {
    let (port, address) = match bytes {
        [1, 0, path @ ..] => {
            let path = path.split(|byte| *byte == 0).find(|part| !part.is_empty());
            return path.into_iter().for_each(|path| event.text("path", &text_of(path)));
        }
        [2, 0, high, low, rest @ ..] => ([*high, *low], rest.first_chunk::<4>().copied().map(IpAddr::from)),
        [10, 0, high, low, _, _, _, _, rest @ ..] => {
            ([*high, *low], rest.first_chunk::<16>().copied().map(IpAddr::from))
        }
        _ => return,
    };
    if let Some(address) = address {
        event.text("laddr", &address.to_string());
        event.cell("lport", &u16::from_be_bytes(port).to_string());
    }
}
