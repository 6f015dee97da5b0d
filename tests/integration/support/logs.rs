//! Small logs, and the cases that are imported from them.

use std::io::Read;
use std::path::Path;

use serde_json::{Value, json};

use super::scratch::{Ended, Scratch};
use super::{items, read_yaml, text};

/// The line of [`incident`] on which LSASS is dumped.
pub const DUMP_LINE: usize = 40;

/// Sysmon and Security events of three desks, one a minute and newest first, as collectors often write them.
pub fn incident() -> String {
    let event = |minute: usize| {
        let (desk, time) = (minute % 3, format!("2026-03-04 {:02}:{:02}:00", 9 + minute / 60, minute % 60));
        let (host, user) = (format!("DESK-{desk}.examplecorp.test"), format!(r"EXAMPLECORP\clerk{desk}"));
        if minute % 5 == 4 {
            return json!({"EventTime": time, "Channel": "Security", "EventID": 4624, "Hostname": host, "IpAddress": "10.1.2.3"});
        }
        let command = match 200 - minute {
            DUMP_LINE => r"rundll32 comsvcs.dll MiniDump 624 C:\T1003.001\out.dmp".to_owned(),
            _ => format!("backup.exe /part {}", minute % 7),
        };
        json!({
            "EventTime": time, "Channel": "Microsoft-Windows-Sysmon/Operational", "EventID": 1, "Hostname": host,
            "User": user, "CommandLine": command, "Message": format!("Process Create:\r\n\t{user} ran {command}"),
        })
    };
    (0..200).rev().map(|minute| format!("{}\n", event(minute))).collect()
}

/// A log's lines, whether or not it is in gzip.
pub fn lines_of(path: &Path) -> Vec<String> {
    let (bytes, mut unpacked) = (std::fs::read(path).unwrap(), String::new());
    match bytes[..] {
        [0x1f, 0x8b, ..] => drop(flate2::read::MultiGzDecoder::new(&bytes[..]).read_to_string(&mut unpacked).unwrap()),
        _ => unpacked = String::from_utf8(bytes).unwrap(),
    }
    unpacked.lines().map(str::to_owned).collect()
}

impl Scratch {
    /// Imports the path into `out`, as the malicious case `own`.
    pub fn import_logs(&self, path: &str, out: &str, options: &[&str]) -> Ended {
        let usual = ["suite", "import", "logs", path, "--out", out, "--id", "own", "--alert", "Odd process"];
        let verdict = if options.contains(&"--verdict") { &[][..] } else { &["--verdict", "malicious"] };
        self.huntproof(&[&usual, verdict, options].concat())
    }

    /// The events of each table of that case.
    pub fn imported(&self, out: &str) -> Value {
        let case = read_yaml(self.path(out).join("own.yaml"));
        let events = |log: &Value| {
            let lines = lines_of(&self.path(out).join(text(&log["path"])));
            lines.iter().map(|line| serde_json::from_str::<Value>(line).unwrap()).collect::<Value>()
        };
        items(&case["logs"]).iter().map(|log| (text(&log["table"]), events(log))).collect()
    }
}
