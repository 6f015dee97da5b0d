//! Finds the columns of closed alerts that give the verdict away: by their names, their words, or how they are filled.

use std::collections::HashMap;

use crate::base::input::table::Row;
use crate::base::text::{pattern, squash};
use crate::model::case::investigation::TrueVerdict;

/// Of each verdict. Among fewer, a column may follow the verdict by chance.
const FEWEST_ROWS: usize = 5;

/// Why the column should be kept from the subject, if it should.
pub(super) fn reason(name: &str, column: usize, rows: &[(&Row, TrueVerdict)]) -> Option<&'static str> {
    if is_written_afterwards(name) {
        return Some("its name says that it is written during or after triage");
    }
    let filled = rows.iter().filter(|(row, _)| !row.get(column).is_empty()).count();
    let stating = rows.iter().filter(|(row, verdict)| states(row.get(column), *verdict)).count();
    // Stray notes cost only their own rows. An alert's title is worth that, however many there are.
    if stating * 10 > filled && !is_the_alert_itself(name) {
        return Some("its cells state verdicts");
    }
    (follows_the_verdict(column, rows) && !is_the_alert_itself(name)).then_some("it alone tells the verdicts apart")
}

fn is_written_afterwards(name: &str) -> bool {
    let anywhere = pattern!(
        "classif|disposition|verdict|determination|resolution|resolved|^clos(?:e|ing|ure)|closed|clos(?:e|ing|ure)(?:reason|note|code|time|date)|\
         comment|remark|rationale|justification|worknote|remediat|outcome|conclusion|rootcause|(?:false|true|benign)positive|escalat|owner|assign|analyst|\
         review|triage|tuning|lastmodif|modifiedby|lastupdate|updated|timeto|ticket|actions?taken|containment|investigationstate|feedback"
    );
    let whole = pattern!(
        "^(?:alert|incident|case|investigation|custom|system)?(?:status|state|notes?|labels?|tags?|findings|tasks|decision|reason)\
         (?:label|description|group|end)?$|notes$|^(?:is)?(?:fp|tp|malicious|benign)$"
    );
    anywhere.is_match(&squash(name)) || whole.is_match(&squash(name.rsplit('.').next().unwrap_or(name)))
}

/// What the detector wrote. That it predicts the verdict is fair evidence, and no leak.
fn is_the_alert_itself(name: &str) -> bool {
    pattern!("(?:title|description|severity|rule|^name|^alert|(?:alert|rule|incident|display|search)name)$")
        .is_match(&squash(name))
}

/// Whether a cell says the row's own verdict. A rule's warning of "false positives" says nothing of this alert.
pub(super) fn states(cell: &str, verdict: TrueVerdict) -> bool {
    match verdict {
        TrueVerdict::Malicious => {
            pattern!(r"(?i-u)\btrue[ _-]?positive\b|\b(?:confirmed|closed as) (?:malicious|compromise|attack)|^malicious$|(?-i:\bTP\b(?:$|[ :,.;)\]]))")
        }
        TrueVerdict::Benign => {
            pattern!(r"(?i-u)\b(?:false|benign)[ _-]?positive\b|\bfalse alarm\b|\b(?:confirmed|closed as) benign|^benign$|(?-i:\bFP\b)")
        }
    }
    .is_match(cell)
}

/// Whether a column is filled for one verdict only, or has a few values of which each goes with one verdict.
pub(super) fn follows_the_verdict(column: usize, rows: &[(&Row, TrueVerdict)]) -> bool {
    let malicious = rows.iter().filter(|(_, verdict)| *verdict == TrueVerdict::Malicious).count();
    let separates = |class: &dyn Fn(&str) -> String| {
        let mut verdicts = HashMap::new();
        let is_pure =
            rows.iter().all(|(row, verdict)| *verdicts.entry(class(row.get(column))).or_insert(verdict) == verdict);
        is_pure && verdicts.len() <= (rows.len() / FEWEST_ROWS).min(12)
    };
    malicious.min(rows.len() - malicious) >= FEWEST_ROWS
        && (separates(&|cell| cell.is_empty().to_string()) || separates(&str::to_lowercase))
}
