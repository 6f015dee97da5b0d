//! Signed reports that are derived from packages, and hold no ledger of their own: comparisons and trends.

use std::path::Path;

use chrono::Utc;
use minijinja::{Environment, context};
use serde_json::Value;

use super::contract::WEAKER;
use super::wording::listed;
use super::{GUIDE_FILE, REPORT_FILE, advice, pdf};
use crate::base::digest::sha256_hex;
use crate::base::error::Result;
use crate::base::output::{fill_folder, write_new};
use crate::base::words::words;
use crate::evidence::bag;
use crate::evidence::package::Package;
use crate::evidence::signing::pades;
use crate::evidence::signing::signer::Signer;
use crate::model::gate::Standard;
use crate::model::plan::style::Style;
use crate::model::results::gates::{GateResult, GateStatus, Verdict};
use crate::model::rules::Rules;

pub(crate) const POAM_FILE: &str = "data/poam.json";
/// In a trend report, a copy of the register's entries.
pub(crate) const REGISTER_FOLDER: &str = "data/register";

words! {
    Kind {
        Comparison = "comparison",
        Trend = "trend",
    }
}

impl Kind {
    /// None for a run's own package.
    pub(crate) fn of(package: &Package) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| package.listed_digest(&kind.data_file()).is_some())
    }

    pub(crate) fn attachment(self) -> String {
        format!("{self}.json")
    }

    pub(crate) fn data_file(self) -> String {
        format!("data/{}", self.attachment())
    }

    /// Whether a report of this kind may hold the file, so that nothing in one can pass for a run's results.
    pub(crate) fn holds(self, name: &str) -> bool {
        let is_entry = name.strip_prefix(REGISTER_FOLDER).is_some_and(|rest| rest.starts_with("/0"));
        [REPORT_FILE, GUIDE_FILE, &self.data_file()].contains(&name)
            || self == Self::Trend && (name == POAM_FILE || is_entry)
    }

    fn template(self) -> &'static str {
        match self {
            Self::Comparison => include_str!("../../report_templates/comparison.typ"),
            Self::Trend => include_str!("../../report_templates/trend.typ"),
        }
    }
}

/// The phrases that a report's pages must hold, in this order. Reports that were sealed hold them, so none may be reworded.
#[derive(Default)]
pub(crate) struct Stated {
    pub(crate) first_page: Vec<String>,
    pub(crate) later_pages: Vec<String>,
}

impl Stated {
    /// As much of a user's text as is sure to be printed as it is, in any font and in the narrowest place.
    pub(crate) fn start_of(name: &str) -> &str {
        const SURE: usize = 20;
        let is_plain = |letter: &u8| letter.is_ascii_alphanumeric() || b" .-_():/".contains(letter);
        match &name[..name.bytes().take_while(is_plain).take(SURE).count()] {
            whole if whole == name => whole,
            start => start.trim_end_matches(|letter: char| !letter.is_ascii_alphabetic()),
        }
    }

    /// A verdict in a table. The first release gave the use even where the gates were too weak for it.
    pub(crate) fn verdict(verdict: Verdict, Standard { intended, is_weaker }: Standard, rules: Rules) -> String {
        match (is_weaker, rules) {
            (false, _) => format!("{verdict} for {intended}"),
            (true, Rules::One) => verdict.to_string(),
            (true, Rules::Two) => format!("{verdict} by {WEAKER} gates"),
        }
    }

    /// A sentence, in the parts that are left when its names are cut short.
    pub(crate) fn around(sentence: &str, mut names: Vec<&str>) -> Vec<String> {
        names.retain(|name| Self::start_of(name) != *name);
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));
        let cut = |text: String, name: &str| text.replace(name, &format!("{}\0", Self::start_of(name)));
        names.into_iter().fold(sentence.to_owned(), cut).split('\0').map(str::to_owned).collect()
    }
}

/// The gates that keep a subject from being ready, in a few words.
pub(crate) fn shortfall(gates: &[GateResult]) -> Option<String> {
    const NAMED: usize = 3;
    let kinds = [
        (GateStatus::NotMet, "Fails on"),
        (GateStatus::Inconclusive, "Not settled on"),
        (GateStatus::NotAssessed, "No figure for"),
    ];
    kinds.into_iter().find_map(|(status, lead)| {
        let those = gates.iter().filter(|gate| gate.status == status);
        let mut topics: Vec<String> = those.map(|gate| advice::topic(&gate.figure).to_lowercase()).collect();
        let more = topics.split_off(NAMED.min(topics.len())).len();
        topics.extend((more > 0).then(|| format!("{more} more")));
        (!topics.is_empty()).then(|| format!("{lead} {}.", listed(&topics)))
    })
}

pub(crate) struct Report {
    pub(crate) kind: Kind,
    /// The JSON that programs read, which the PDF also carries.
    pub(crate) data: String,
    /// What the template shows.
    pub(crate) model: Value,
    pub(crate) style: Style,
    /// More files, by their paths in the bag.
    pub(crate) files: Vec<(String, String)>,
}

impl Report {
    /// Fills the folder whole or not at all.
    pub(crate) fn seal(self, out: &Path, signer: &Signer) -> Result<()> {
        let Self { kind, data, mut model, style, mut files } = self;
        let (now, digest) = (Utc::now(), sha256_hex(&data));
        model["signer"] = style.shorten_all(serde_json::json!(signer.identity()), 130);
        model["issued"] = now.format("%Y-%m-%d %H:%M UTC").to_string().into();
        model["digest"] = digest.clone().into();
        let sources = [
            ("main.typ", kind.template()),
            ("derived.typ", include_str!("../../report_templates/derived.typ")),
            ("timeline.typ", include_str!("../../report_templates/timeline.typ")),
        ];
        let report = pdf::render(&sources, &model, &style, &[(&kind.attachment(), data.as_bytes())], now, &digest)?;
        let values = context! { kind => kind.word() };
        let guide = Environment::new().render_str(include_str!("../../report_templates/VERIFY-derived.md"), values);
        files.extend([
            (kind.data_file(), data),
            (GUIDE_FILE.to_owned(), guide.expect("every report renders this") + "\n"),
        ]);
        fill_folder(out, |draft| {
            files.iter().try_for_each(|(name, text)| write_new(&draft.join(name), text.as_bytes()))?;
            write_new(&draft.join(REPORT_FILE), &pades::sign(&report, signer, now)?)?;
            bag::seal(draft, signer, now, &[("External-Description", format!("huntproof {kind} report"))])
        })
    }
}
