//! Puts a parser's complaint in terms of what an editor, a chat window or a spreadsheet did to the file.

use crate::base::error::did_you_mean;
use crate::base::text::pattern;

/// The cause and the remedy, for a complaint about this line of the text.
pub(super) fn explain(complaint: &str, text: &str, line: u64) -> (String, String) {
    let line = text.lines().nth(line.saturating_sub(1) as usize).unwrap_or_default();
    let starts = |marks: &[&str]| marks.iter().any(|mark| line.trim_start().starts_with(mark));
    let wants = |kind: &str| complaint.starts_with("invalid") && complaint.ends_with(kind);
    let (cause, remedy) = match () {
        () if text.trim().is_empty() => ("the file is empty", "check that it is the right file, and that it was saved"),
        () if starts(&["```"]) => ("the line is a Markdown code fence", "remove it, and its twin"),
        () if pattern!(r"^[^:]*(?::\s*)?\u{a0}").is_match(line) => {
            ("the line has a no-break space, as text from a web page often does", "type its spaces again")
        }
        () if complaint.starts_with("tabs") => ("the line is indented with a tab", "indent with spaces"),
        () if complaint.ends_with("trailing comma") => {
            ("a comma comes before this closing bracket", "remove the comma")
        }
        () if starts(&["//", "/*", "#"]) && complaint.contains("expected") => {
            ("the line is a comment of a kind that this format lacks", "remove it")
        }
        () if ["u8", "u16", "u32", "u64", "usize"].into_iter().any(wants) => {
            ("a whole number is expected here", "write it without quotes, a sign or a decimal point")
        }
        () if wants("f64") => ("a number is expected here", "write it without quotes, and with a point for decimals"),
        () if complaint.starts_with("null is") || complaint.starts_with("invalid type: null") => {
            ("a value is missing here", "give one, or remove the field")
        }
        () => return (complaint.to_owned(), remedy_for(complaint)),
    };
    (cause.to_owned(), remedy.to_owned())
}

fn remedy_for(cause: &str) -> String {
    if cause.starts_with("missing field") {
        return "add it".to_owned();
    }
    if !cause.starts_with("unknown") {
        return "correct the spelling, quoting or indentation on this line".to_owned();
    }
    let (wrong, expected) = cause.split_once("expected").unwrap_or((cause, ""));
    let known = expected.split([' ', ',', '`']).filter(|word| !["", "one", "of", "or"].contains(word));
    let suggestion = wrong.split('`').nth(1).and_then(|word| did_you_mean(word, known));
    suggestion.unwrap_or_else(|| "use one of the names listed, or remove it".to_owned())
}
