//! `huntproof diff`

use std::path::PathBuf;

use clap::Args;

use super::Exit;
use super::terminal::{Terminal, quoted};
use crate::base::error::Result;
use crate::job::diff::{Diff, Listed, Scored};
use crate::report::wording::{count, value};
use crate::rules::series::scorecard::ERROR_RATES;

/// Of each list. `--json` has them all.
const MOST_SHOWN: usize = 25;

#[derive(Args)]
pub(super) struct Arguments {
    /// The earlier run's package, as a folder or a ZIP
    before: PathBuf,
    /// The later run's
    after: PathBuf,
    /// The certificate that must have signed both, or its root
    #[arg(long, value_name = "CERT")]
    trust: Option<PathBuf>,
}

impl Arguments {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        let open = |path: &PathBuf| super::package::open(path, self.trust.as_deref(), terminal);
        let diff = Diff::of(&open(&self.before)?, &open(&self.after)?)?;
        terminal.result(&diff, || self.in_words(&diff))?;
        Ok(Exit::Done)
    }

    fn in_words(&self, diff: &Diff) -> Vec<String> {
        let lists = [
            ("Broken", &diff.broken),
            ("Fixed", &diff.fixed),
            ("Still failing", &diff.still_failing),
            ("Not observed", &diff.not_observed),
        ];
        let lists = lists.into_iter().filter(|(_, cases)| !cases.is_empty());
        let tally =
            Vec::from_iter(lists.clone().map(|(name, cases)| format!("{} {}", cases.len(), name.to_lowercase())));
        let tally = if tally.is_empty() { "none failed in either run".to_owned() } else { tally.join(", ") };
        let mut lines = vec![format!("Of {}: {tally}.", count(diff.shared_cases, "shared case"))];
        for (name, cases) in lists.clone() {
            lines.extend([String::new(), format!("{name}:")]);
            lines.extend(cases.iter().take(MOST_SHOWN).map(row));
            let more = cases.len().saturating_sub(MOST_SHOWN);
            lines.extend((more > 0).then(|| format!("  and {more} more, which --json lists")));
        }
        lines.push(String::new());
        lines.extend(diff.not_compared.iter().map(|it| format!("Not compared: {}, since {}.", it.figure, it.reason)));
        lines.push(
            "Some cases flip by chance, so this list does not show that the subject is better or worse.".to_owned(),
        );
        let first = lists.flat_map(|(_, cases)| cases).next();
        lines.extend(
            first.map(|it| format!("To read one  huntproof trace {} {}", quoted(&self.after), quoted(&it.case))),
        );
        lines
    }
}

fn row(Listed { case, was, storyline, figures }: &Listed) -> String {
    let notes = Vec::from_iter(storyline.clone().into_iter().chain(was.iter().map(|id| format!("was {id}"))));
    let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join(", ")) };
    format!("  {case}{notes}: {}", Vec::from_iter(figures.iter().map(change)).join("; "))
}

fn change(Scored { figure, before, after }: &Scored) -> String {
    let rate = ERROR_RATES.iter().position(|rate| rate == figure);
    let word = |score: Option<f64>| match (score, rate) {
        (None, _) => "a gap".to_owned(),
        (Some(0.0), Some(_)) => "right".to_owned(),
        (Some(1.0), Some(rate)) => ["missed", "not cleared"][rate].to_owned(),
        (Some(share), Some(_)) => format!("wrong in {} of trials", value(figure.like(), share)),
        (Some(score), None) => value(figure.like(), score),
    };
    let name = if rate.is_some() { "verdict".to_owned() } else { figure.to_string() };
    let course = if before == after { "both times".to_owned() } else { format!("before, {} now", word(*after)) };
    format!("{} {} {course}", name.trim_start_matches("investigation."), word(*before))
}
