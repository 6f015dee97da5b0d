//! `huntproof compare`

use std::path::{Path, PathBuf};

use clap::Args;

use super::Exit;
use super::signing::{Signing, to_check};
use super::styling::Styling;
use super::terminal::{Terminal, quoted};
use crate::base::error::Result;
use crate::base::output::{require_outside, require_vacant};
use crate::job::compare::{ComparedSubject, Comparison, MOST_PACKAGES, Ranking, wording};
use crate::job::verify::verified::VerifiedPackage;
use crate::report::REPORT_FILE;
use crate::report::wording::{count, range, value};
use crate::rules::series::scorecard::Metric;

#[derive(Args)]
pub(super) struct Arguments {
    /// Two or more packages, as folders or ZIPs
    #[arg(required = true, num_args = 2..=MOST_PACKAGES, value_name = "PACKAGE")]
    packages: Vec<PathBuf>,
    /// A new or empty folder for the signed report
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The figure that ranks; choose it before you see the results [default: wrong verdicts, or else the hunt's score]
    #[arg(long, value_name = "FIGURE", value_parser = metric)]
    by: Option<Metric>,
    /// The certificate that must have signed every package, or its root
    #[arg(long, value_name = "CERT")]
    trust: Option<PathBuf>,
    #[command(flatten)]
    signing: Signing,
    #[command(flatten)]
    styling: Styling,
}

fn metric(name: &str) -> std::result::Result<Metric, &'static str> {
    Metric::named(name.trim()).ok_or(
        "name one of the subject's rates or scores, such as investigation.miss_rate, hunt.guided or expert.hunt.guided",
    )
}

impl Arguments {
    pub(super) fn execute(self, terminal: Terminal) -> Result<Exit> {
        require_vacant(&self.out)?;
        self.packages.iter().try_for_each(|package| require_outside(&self.out, package))?;
        let open = |path: &PathBuf| super::package::open(path, self.trust.as_deref(), terminal);
        let packages: Vec<VerifiedPackage> = self.packages.iter().map(open).collect::<Result<_>>()?;
        let comparison = Comparison::of(&packages, self.by)?;
        let inherited = Comparison::style(&packages, self.styling.marking.is_some())?;
        let style = self.styling.over(inherited)?;
        comparison.report(&packages, self.trust.is_some(), style).seal(&self.out, &self.signing.signer(terminal)?)?;
        let certificate = self.signing.certificate();
        terminal.result(&comparison, || in_words(&comparison, &self.out, &self.packages, certificate.as_deref()))?;
        Ok(Exit::Done)
    }
}

/// A row for each subject, of which `more` gives the place and the last column, and then the pairs.
fn table(comparison: &Comparison, ranking: &Ranking, more: impl Fn(usize) -> ([usize; 2], String)) -> Vec<String> {
    let width = comparison.subjects.iter().map(|entrant| entrant.name.chars().count()).max().unwrap_or(0);
    let row = |side: usize| {
        let (figure, standing, (rank, last)) = (ranking.figure.like(), &ranking.scores[side], more(side));
        let (value, range) = (value(figure, standing.value), range(figure, standing.interval));
        let name = &comparison.subjects[side].name;
        format!("  {:<8}{name:<width$}  {value:>5}  {range:<14}{last}", wording::rank(rank)).trim_end().to_owned()
    };
    let pairs = ranking.pairs.iter().map(|pair| format!("  {}", wording::pair(comparison, pair)));
    comparison.order().into_iter().map(row).chain([String::new()]).chain(pairs).collect()
}

/// A subject's own verdict, with its misses and false alarms.
fn standing(comparison: &Comparison, side: usize) -> String {
    let rates = comparison.error_rates.iter().map(|rate| {
        let measured = rate.scores[side].as_ref().map(|score| value(rate.figure.like(), score.value));
        format!("{} {}", wording::column(&rate.figure).to_lowercase(), measured.as_deref().unwrap_or("not assessed"))
    });
    let subject = &comparison.subjects[side];
    format!("  {}: {}, {}", subject.name, wording::verdict(subject), Vec::from_iter(rates).join(", "))
}

fn workload(subject: &ComparedSubject) -> Option<String> {
    let [missed, hours, cost] = subject.workload_row()?.map(|it| it.map_or("unknown".to_owned(), |[value, _]| value));
    Some(format!(
        "  With {}: {missed} attacks missed a year, {hours} hours saved a month, monthly cost {cost}",
        subject.name
    ))
}

fn in_words(comparison: &Comparison, out: &Path, packages: &[PathBuf], certificate: Option<&Path>) -> Vec<String> {
    let (by, ranking) = (&comparison.by, &comparison.ranking);
    let mut lines = vec![wording::headline(comparison)];
    lines.extend(comparison.recommendation.iter().map(|it| format!("{}. {}", it.headline(), it.reason)));
    lines.push(String::new());
    lines.extend(comparison.order().into_iter().map(|side| standing(comparison, side)));
    lines.extend(comparison.order().into_iter().filter_map(|side| workload(&comparison.subjects[side])));
    lines.extend([
        String::new(),
        format!("Ranked on {by}, over {}.", count(ranking.cases, "shared case")),
        String::new(),
    ]);
    lines.extend(table(comparison, ranking, |side| {
        let (rank, effort) = (comparison.subjects[side].rank, &comparison.subjects[side].effort);
        (
            rank,
            format!("median {}, cost {}", wording::seconds(effort.median_seconds), wording::cost(effort, effort.cost)),
        )
    }));
    if let Some(expert) = &comparison.expert {
        let heading = format!("Ranked on the {} alone:", count(expert.ranking.cases, "expert case"));
        lines.extend([String::new(), heading, String::new()]);
        lines.extend(table(comparison, &expert.ranking, |side| (expert.ranks[side], String::new())));
    }
    lines.extend([String::new(), format!("They disagree on {}.", count(comparison.disagreements.len(), "case"))]);
    lines.extend(wording::cautions(comparison));
    lines.extend(
        comparison.not_compared.iter().map(|each| format!("Not compared: {}, since {}.", each.figure, each.reason)),
    );
    let packages: String = packages.iter().map(|path| format!(" --packages {}", quoted(path))).collect();
    lines.extend([
        String::new(),
        format!("Report       {}", out.join(REPORT_FILE).display()),
        to_check(out, certificate) + &packages,
    ]);
    lines
}
