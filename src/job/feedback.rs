//! Writes the pack that tells a vendor how its product did.

use std::path::Path;

use serde_json::Value;

use super::verify::share::holds_seed;
use super::verify::verified::VerifiedPackage;
use crate::base::error::{Error, Result};
use crate::base::json::{json_value, pretty_json};
use crate::base::output::{fill_folder, write_new};
use crate::model::plan::style::Style;
use crate::report::feedback::{DATA_FILE, Feedback, PAGES_FILE};

/// Fills the folder whole or not at all, and gives the pack's data.
pub(crate) fn write(evidence: &VerifiedPackage, style: &Style, out: &Path) -> Result<Value> {
    let VerifiedPackage { package, plan, results, .. } = evidence;
    if results.rerun_of.is_some() {
        return Err(Error::input("this is a rerun of failures, whose figures would mislead, and tell of single cases")
            .remedy("name the package of the whole run"));
    }
    if !results.stands() {
        return Err(Error::input("this run's verdict would not stand under the current rules").remedy("run it again"));
    }
    let feedback = Feedback::of(&evidence.scores()?, results, package.digest());
    let data = pretty_json(&feedback);
    if [Some(&data), style.marking.as_ref()].into_iter().flatten().any(|text| holds_seed(plan, text)) {
        return Err(Error::input("the subject's name, the marking or another name in the pack holds the seed")
            .remedy("keep the seed out of the plan's names, and run it again"));
    }
    let pages = feedback.render(style)?;
    fill_folder(out, |draft| {
        write_new(&draft.join(DATA_FILE), data.as_bytes())?;
        write_new(&draft.join(PAGES_FILE), &pages)
    })?;
    Ok(json_value(&feedback))
}
