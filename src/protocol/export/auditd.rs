//! A row of Linux audit as the records that it joins, in auditd's enriched format.

use super::{Row, milliseconds, text};
use crate::base::digest::sha256_hex;
use crate::base::json::plain_text;

const IDS: [&str; 9] = ["auid", "uid", "gid", "euid", "suid", "fsuid", "egid", "sgid", "fsgid"];
/// What the kernel wrote ends here, and the names that auditd adds begin.
const ENRICHED: char = '\u{1d}';

/// The table has names only, so each gets a number of its own.
fn user_id(name: &str) -> u32 {
    match name {
        "root" => 0,
        "www-data" => 33,
        "unset" => u32::MAX,
        name => 10_000 + u32::from_str_radix(&sha256_hex(name)[..5], 16).unwrap_or_default(),
    }
}

/// The kernel writes a text in hexadecimal if it could be mistaken for more than one field.
fn encoded(text: &str) -> String {
    let is_plain = text.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'"');
    if is_plain { format!("\"{text}\"") } else { hex::encode_upper(text) }
}

pub(super) fn records(row: &Row) -> String {
    let value = |name: &str| row.get(name).map(plain_text).unwrap_or_default().replace(char::is_whitespace, "_");
    let pairs = |names: &[&str], spell: &dyn Fn(&str) -> String| {
        Vec::from_iter(names.iter().map(|name| format!("{name}={}", spell(name)))).join(" ")
    };
    let plain = |names: &[&str]| pairs(names, &value);
    let texts = |names: &[&str]| pairs(names, &|name| encoded(text(row, name)));
    let numbers = |names: &[&str]| pairs(names, &|name| user_id(text(row, name)).to_string());
    let named = |names: &[&str]| {
        Vec::from_iter(names.iter().map(|name| format!("{}=\"{}\"", name.to_uppercase(), value(name)))).join(" ")
    };
    let (time, node, serial) = (milliseconds(row), value("node"), value("serial"));
    let record = |kind: &str, fields: String| {
        format!("node={node} type={kind} msg=audit({}.{:03}:{serial}): {fields}", time / 1000, time % 1000)
    };
    let (kind, call) = (value("type"), value("syscall"));
    if kind != "SYSCALL" {
        let who = &["uid", "auid"];
        let said = [plain(&["op"]), texts(&["acct", "exe"]), plain(&["hostname", "addr", "terminal", "res"])].join(" ");
        return record(
            &kind,
            format!("{} {} {} msg='{said}'{ENRICHED}{}", plain(&["pid"]), numbers(who), plain(&["ses"]), named(who)),
        );
    }
    let words = shlex::split(text(row, "proctitle")).unwrap_or_else(|| vec![text(row, "proctitle").to_owned()]);
    let (number, arguments) = match call.as_str() {
        // The table has the program's arguments in place of these addresses.
        "execve" => (
            59,
            pairs(&["a0", "a1", "a2", "a3"], &|name| format!("55{}0", &sha256_hex(format!("{serial}{name}"))[..9])),
        ),
        "connect" => (42, plain(&["a0", "a1", "a2", "a3"])),
        "unlinkat" => (263, plain(&["a0", "a1", "a2", "a3"])),
        _ => (257, plain(&["a0", "a1", "a2", "a3"])),
    };
    let fields = [
        format!("{} syscall={number} {} {arguments}", plain(&["arch"]), plain(&["success", "exit"])),
        plain(&["items", "ppid", "pid"]),
        numbers(&IDS),
        plain(&["tty", "ses"]),
        format!("{}{ENRICHED}ARCH=x86_64 SYSCALL={call} {}", texts(&["comm", "exe", "key"]), named(&IDS)),
    ];
    let mut records = vec![record("SYSCALL", fields.join(" "))];
    if call == "execve" {
        let each = words.iter().enumerate().map(|(position, word)| format!(" a{position}={}", encoded(word)));
        records.push(record("EXECVE", format!("argc={}{}", words.len(), String::from_iter(each))));
    }
    if let (Ok(address), Ok(port)) = (text(row, "laddr").parse::<std::net::Ipv4Addr>(), value("lport").parse::<u16>()) {
        let socket = format!("0200{port:04X}{:08X}0000000000000000", address.to_bits());
        records.push(record(
            "SOCKADDR",
            format!("saddr={socket}{ENRICHED}SADDR={{ {} }}", plain(&["saddr_fam", "laddr", "lport"])),
        ));
    }
    if row.contains_key("name") {
        let owners = &["ouid", "ogid"];
        let rest = plain(&["rdev", "nametype", "cap_fp", "cap_fi", "cap_fe", "cap_fver", "cap_frootid"]);
        let path =
            [plain(&["item"]), texts(&["name"]), plain(&["inode", "dev", "mode"]), numbers(owners), rest].join(" ");
        records.extend([record("CWD", texts(&["cwd"])), record("PATH", format!("{path}{ENRICHED}{}", named(owners)))]);
    }
    records.push(record("PROCTITLE", format!("proctitle={}", encoded(&words.join("\0")))));
    records.join("\n")
}
