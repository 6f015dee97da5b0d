//! The words with which SOCs close alerts. A word that could mean either verdict is never guessed.

use clap::Args;
use indexmap::IndexMap;

use crate::base::error::{Error, Result};
use crate::base::input::table::{Row, Table};
use crate::base::text::{pattern, squash};
use crate::model::case::investigation::TrueVerdict;

/// A team's own words, which come before the usual ones.
#[derive(Args)]
pub(super) struct Words {
    /// Your word for an attack
    #[arg(long, value_name = "WORD")]
    malicious: Vec<String>,
    /// Your word for harmless activity
    #[arg(long, value_name = "WORD")]
    benign: Vec<String>,
    /// Your word for an alert that is to be left out
    #[arg(long, value_name = "WORD")]
    skip: Vec<String>,
}

/// None for an alert that was closed with no verdict, or not closed.
type Meaning = Option<TrueVerdict>;

/// What Sentinel, Defender and Splunk ES write, and the plain words. `disposition:N` are Splunk's defaults.
fn usual(word: &str) -> Option<Meaning> {
    let malicious = pattern!(
        "^(?:malicious|tp|truealert|disposition1|truepositive(?:tp|suspiciousactivity|malicious|malware|phishing|\
         compromisedaccount|multistaged?attack|malicioususeractivity)?)$"
    );
    let benign = pattern!(
        "^(?:benign|notmalicious|fp|bp|btp|falsealert|disposition[234]|benign(?:true)?positive(?:bp|suspiciousbutexpected)?|\
         truepositivebenign|informationalexpectedactivity|\
         falsepositive(?:fp|(?:incorrect|inaccurate)(?:alert|analytic|rule)?(?:logic|data)|notmalicious)?)$"
    );
    let neither = pattern!(
        "^(?:|-|na|null|unknown|undetermined|undefined|inconclusive|unassigned|unclassified|notset|other|duplicated?|indeterminate|\
         new|open|inprogress|pending|disposition[056])$"
    );
    let meanings = [(malicious, Some(TrueVerdict::Malicious)), (benign, Some(TrueVerdict::Benign)), (neither, None)];
    let spelling = spelling(word);
    meanings.iter().find(|(words, _)| words.is_match(&spelling)).map(|(_, meaning)| *meaning)
}

/// Letter case and punctuation do not matter, but for a number's sign and a mark of doubt.
fn spelling(word: &str) -> String {
    match word.trim().parse::<f64>() {
        Ok(number) => number.to_string(),
        Err(_) if word.contains('?') => word.trim().to_lowercase(),
        Err(_) => squash(word),
    }
}

/// The name of the column with the most usual verdicts in it.
pub(super) fn likeliest_column(table: &Table) -> Option<&str> {
    let verdicts = |column: usize| table.rows.iter().take(200).filter_map(|row| usual(row.get(column))?).count();
    let (count, column) = (0..table.headers.len()).map(|column| (verdicts(column), column)).max()?;
    (count > 0).then(|| table.headers[column].as_str())
}

impl Words {
    fn all(&self) -> impl Iterator<Item = (&String, Meaning)> {
        let lists = [
            (&self.malicious, Some(TrueVerdict::Malicious)),
            (&self.benign, Some(TrueVerdict::Benign)),
            (&self.skip, None),
        ];
        lists.into_iter().flat_map(|(words, meaning)| words.iter().map(move |word| (word, meaning)))
    }

    /// The team's words for the two verdicts.
    pub(super) fn own(&self) -> impl Iterator<Item = (&str, TrueVerdict)> {
        self.all().filter_map(|(word, meaning)| Some((word.as_str(), meaning?)))
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all().next().is_none()
    }

    fn meaning(&self, word: &str) -> Option<Meaning> {
        let own = self.all().find(|(own, _)| spelling(own) == spelling(word));
        own.map(|(_, meaning)| meaning).or_else(|| usual(word))
    }

    pub(super) fn check(&self) -> Result<()> {
        match self.all().find(|(word, meaning)| self.meaning(word) != Some(*meaning)) {
            Some((word, _)) => Err(Error::input(format!("`{word}` is given two meanings")).remedy("keep one")),
            None => Ok(()),
        }
    }

    /// Each row's verdict. Every word with no known meaning is refused, once, on its first line.
    pub(super) fn read<'a>(&self, table: &'a Table, column: usize) -> Result<Vec<(&'a Row, Meaning)>> {
        let (mut rows, mut unknown) = (Vec::new(), IndexMap::new());
        for row in &table.rows {
            match self.meaning(row.get(column)) {
                Some(meaning) => rows.push((row, meaning)),
                None => unknown.entry(spelling(row.get(column))).or_insert((row, 0)).1 += 1,
            }
        }
        // TheHive 4, for one, says only "Resolved" in `status`.
        let other = likeliest_column(table).filter(|name| *name != table.headers[column]);
        let other = other.map(|name| format!(", or give --key 'verdict={name}'")).unwrap_or_default();
        Error::gather(unknown.into_values().map(|(first, count): (&Row, usize)| {
            let word = format!("{:.80}", first.get(column));
            let quoted = shlex::try_quote(&word).unwrap_or_default();
            let place = if count == 1 { String::new() } else { format!(", on {count} rows,") };
            table
                .fault(first.line, format!("the verdict `{word}`{place} could mean malicious or benign"))
                .remedy(format!("add --malicious={quoted}, --benign={quoted} or --skip={quoted}{other}"))
        }))?;
        Ok(rows)
    }
}
