//! Help, completions, the man page, and pipes.

use crate::support::scratch::{Ended, Scratch};
use crate::support::{repository, text};

#[test]
fn help_ends_with_examples_at_every_depth() {
    let scratch = Scratch::empty();
    scratch.huntproof(&["--help"]).exits(0).says("\n  huntproof demo\n").says("\n  12  ").never_says("\x1b");
    scratch.huntproof(&["suite", "import", "cve", "-h"]).exits(0).says("\n  huntproof suite import cve ");
}

#[test]
fn completions_and_the_man_page_know_every_option_but_no_hidden_command() {
    let scratch = Scratch::empty();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        scratch.huntproof(&["completions", shell]).exits(0).says("trust-reviewer").never_says("sandbox");
    }
    let page = scratch.huntproof(&["man"]).exits(0).says("HUNTPROOF SUITE IMPORT LOGS").never_says("SANDBOX");
    assert_eq!(text(&scratch.huntproof(&["man", "--json"]).json()["page"]), page.says(r"alert\-where").stdout);
}

#[test]
fn a_closed_pipe_changes_no_exit_code() {
    let (scratch, package) = (Scratch::empty(), repository("evidence/format-1.zip"));
    let commands: [(&[&str], i32); 6] = [
        (&["--help"], 0),
        (&["man"], 0),
        (&["completions", "bash"], 0),
        (&["verify", package.to_str().unwrap(), "--json"], 0),
        (&["verify", "nothing"], 2),
        (&["nonsense"], 2),
    ];
    for (arguments, code) in commands {
        let closed = || std::io::pipe().unwrap().1;
        Ended::of(scratch.command(arguments).stdout(closed()).stderr(closed())).exits(code);
    }
}
