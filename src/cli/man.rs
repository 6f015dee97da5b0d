//! `huntproof man`: one page, with a section for each command.

use std::io::{self, Write};

use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

use super::help::{EXIT_CODES, examples};
use super::terminal::Terminal;
use super::{Cli, Exit};
use crate::base::error::Result;

type Section = fn(&Man, &mut dyn Write) -> io::Result<()>;

const ENVIRONMENT: [(&str, &str); 2] = [
    ("NO_COLOR", "If it is set and not empty, nothing is coloured."),
    ("CI", "If it is set and not empty, no signing key is made or assumed."),
];

pub(super) fn execute(terminal: Terminal) -> Result<Exit> {
    let mut root = Cli::command().disable_help_subcommand(true);
    root.build();
    let opening: [Section; 4] =
        [Man::render_title, Man::render_name_section, Man::render_synopsis_section, Man::render_options_section];
    let man = Man::new(root.clone()).title("HUNTPROOF").manual("User Commands");
    let mut page: String = opening.iter().map(|section| rendered(&man, *section)).collect();
    page += &examples_of("", "SH");
    page += &commands_under(&root, "");
    page += &terms("EXIT STATUS", &EXIT_CODES);
    page += &terms("ENVIRONMENT", &ENVIRONMENT);
    terminal.file("page", &page)?;
    Ok(Exit::Done)
}

fn commands_under(parent: &Command, path: &str) -> String {
    let section = |command: &Command| {
        let path = format!("{path} {}", command.get_name()).trim_start().to_owned();
        if command.has_subcommands() {
            return commands_under(command, &path);
        }
        // The options that every command takes are at the top of the page.
        let usage = command.clone().render_usage().to_string().replacen("Usage: ", "", 1);
        let own = command.clone().override_usage(usage).mut_args(|option| {
            let is_common = option.is_global_set() || option.get_id() == "help";
            if is_common { option.hide(true) } else { option }
        });
        let (man, about) = (Man::new(own), command.get_about().unwrap_or_default().to_string());
        let heading = format!("HUNTPROOF {}", path.to_uppercase());
        let details = [Man::render_synopsis_section as Section, Man::render_options_section];
        let details = details.map(|section| rendered(&man, section).replace("\n.SH ", "\n.SS ")).concat();
        Roff::new().control("SH", [heading.as_str()]).text([roman(about)]).to_roff()
            + &details
            + &examples_of(&path, "SS")
    };
    parent.get_subcommands().filter(|command| !command.is_hide_set()).map(section).collect()
}

fn rendered(man: &Man, section: Section) -> String {
    let mut bytes = Vec::new();
    section(man, &mut bytes).expect("memory takes every write");
    String::from_utf8_lossy(&bytes).into_owned()
}

fn examples_of(path: &str, heading: &str) -> String {
    let mut roff = Roff::new();
    roff.control(heading, ["EXAMPLES"]).control("nf", []);
    for line in examples(path).lines() {
        roff.text([roman(line)]);
    }
    roff.control("fi", []).render()
}

fn terms(heading: &str, terms: &[(&str, &str)]) -> String {
    let mut roff = Roff::new();
    roff.control("SH", [heading]);
    for (term, meaning) in terms {
        roff.control("TP", []).text([bold(*term)]).text([roman(*meaning)]);
    }
    roff.render()
}
