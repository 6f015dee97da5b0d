//! The Traffic Light Protocol, by which a source says how far its intelligence may be shared.

use super::Source;
use crate::base::text::{pattern, squash};
use crate::base::words::words;

words! {
    /// From the least strict.
    Tlp {
        Clear = "clear",
        Green = "green",
        Amber = "amber",
        AmberStrict = "amber+strict",
        Red = "red",
    }
}

impl Tlp {
    /// Each marking in a text, as TLP 1.0 and 2.0 and MISP's taxonomies spell them.
    pub(crate) fn all_in(text: &str) -> impl Iterator<Item = Self> {
        let marking = pattern!(&{
            // Word processors put in dashes and spaces of their own.
            let mark = r"(?u:[\t\p{Zs}\p{Pd}\p{Cf}−:：=_\x22'“”*+＋])";
            format!(
                r"(?i-u)\b(?:tlp|traffic{mark}light{mark}protocol){mark}{{0,4}}(red|amber(?:{mark}{{0,3}}strict)?|green|white|clear)\b"
            )
        });
        marking.captures_iter(text).map(|found| match squash(&found[1]).as_str() {
            "red" => Self::Red,
            "amberstrict" => Self::AmberStrict,
            "amber" => Self::Amber,
            "green" => Self::Green,
            _ => Self::Clear,
        })
    }

    pub(crate) fn label(self) -> String {
        format!("TLP:{}", self.word().to_uppercase())
    }
}

impl Source {
    /// The strictest marking in the licence, if that is stricter than the user allows. GREEN needs no leave.
    pub(crate) fn marking_over(&self, allowed: Option<Tlp>) -> Option<Tlp> {
        let strictest = Tlp::all_in(self.licence.as_deref()?).max()?;
        (strictest > allowed.unwrap_or(Tlp::Green)).then_some(strictest)
    }

    /// Adds to the licence each of these markings that it lacks.
    pub(crate) fn marked(mut self, markings: impl IntoIterator<Item = Tlp>) -> Self {
        for marking in markings {
            self.licence = match self.licence {
                Some(licence) if Tlp::all_in(&licence).any(|stated| stated == marking) => Some(licence),
                Some(licence) => Some(format!("{licence}; {}", marking.label())),
                None => Some(marking.label()),
            };
        }
        self
    }
}
