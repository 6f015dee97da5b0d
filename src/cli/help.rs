//! The examples and exit codes that `--help` and the man page end with.

use clap::Command;

/// Under a line `[COMMAND]` stand its examples.
const EXAMPLES: &str = include_str!("examples.txt");
pub(super) const EXIT_CODES: [(&str, &str); 8] = [
    ("0", "Done, or ready"),
    ("1", "Could not do the job"),
    ("2", "Bad usage or input"),
    ("3", "The evidence failed verification"),
    ("4", "Paused, and resumable"),
    ("10", "Sealed, and not ready or regressed"),
    ("11", "Sealed, and inconclusive"),
    ("12", "An intact copy, but only partial"),
];

/// `path` is a command's words after the program's name, such as `suite lint`.
pub(super) fn examples(path: &str) -> &'static str {
    let from_heading = EXAMPLES.split_once(&format!("[{path}]")).unwrap_or_default().1;
    from_heading.split("\n[").next().unwrap_or_default().trim()
}

pub(super) fn added_to(root: Command) -> Command {
    let codes: String = EXIT_CODES.iter().map(|(code, meaning)| format!("\n  {code:>2}  {meaning}")).collect();
    let ending = format!("{}\n\n{}{codes}", examples_section(&root, ""), heading(&root, "Exit codes:"));
    with_examples(root, "").after_help(ending)
}

fn with_examples(command: Command, path: &str) -> Command {
    let ending = examples_section(&command, path);
    command.after_help(ending).mut_subcommands(|inner| {
        let path = format!("{path} {}", inner.get_name());
        with_examples(inner, path.trim_start())
    })
}

fn examples_section(command: &Command, path: &str) -> String {
    let lines: String = examples(path).lines().map(|line| format!("\n  {line}")).collect();
    heading(command, "Examples:") + &lines
}

/// clap takes the style off again wherever colour is not wanted.
fn heading(command: &Command, words: &str) -> String {
    let style = command.get_styles().get_header();
    format!("{style}{words}{style:#}")
}

#[cfg(test)]
mod tests {
    use clap::{CommandFactory, Parser};

    use super::*;
    use crate::cli::Cli;

    /// Gives the number of commands that it checked.
    fn check(command: &Command, path: &str) -> usize {
        let joined = examples(path).replace("\r\n", "\n").replace("\\\n", " ");
        let lines: Vec<&str> = joined.lines().filter(|line| !line.starts_with('#')).collect();
        let own = format!("huntproof {path}");
        assert!(lines.iter().any(|line| line.starts_with(&own)), "`{own}` has no example");
        for line in lines.iter().filter(|line| line.starts_with("huntproof")) {
            let words = shlex::split(line).unwrap().into_iter().take_while(|word| ![">", "|"].contains(&word.as_str()));
            if let Err(error) = Cli::try_parse_from(words) {
                panic!("{line}\n{error}");
            }
        }
        for option in command.get_arguments() {
            assert!(option.get_help().is_some(), "`{own}` does not explain {}", option.get_id());
        }
        let inner = command.get_subcommands().filter(|inner| !inner.is_hide_set());
        1 + inner.map(|inner| check(inner, format!("{path} {}", inner.get_name()).trim_start())).sum::<usize>()
    }

    #[test]
    fn every_command_has_examples_that_parse_and_explains_each_option() {
        assert_eq!(check(&Cli::command(), ""), EXAMPLES.lines().filter(|line| line.starts_with('[')).count());
    }
}
