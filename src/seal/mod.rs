//! Keys, timestamps, the signature inside the PDF, and the signed bag.
//!
//! One key signs twice: [`pades`] signs the report, and [`bag`] signs the tag manifest, which covers every other file.
//! [`Package`] reads a bag back as a stranger's input. A [`Statement`] is a small signed file that stands alone.
//! Checking any of them gives a [`Signatory`], and only [`Trust`] judges that.

mod authority;
pub(crate) mod bag;
mod cades;
mod certificate;
mod copy;
mod excerpt;
mod key;
mod manifest;
mod package;
pub(crate) mod pades;
mod pem;
mod signatory;
mod signer;
mod source;
mod statement;
mod store;
#[cfg(test)]
mod tests;
mod timestamp;
mod trust;

pub(crate) use authority::Authority;
pub(crate) use certificate::{Certificate, Identity};
pub(crate) use package::{LARGEST_PACKAGE, Package};
pub(crate) use signatory::Signatory;
pub(crate) use signer::Signer;
pub(crate) use source::{Source, Variable};
pub(crate) use statement::{Envelope, Statement};
pub(crate) use store::MOST_ENTRIES;
pub(crate) use timestamp::Timestamp;
pub(crate) use trust::Trust;

const LONGEST_SHOWN: usize = 1000;

/// The start of a stranger's text, with whatever could steer a terminal or hide in one spelled out.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars().take(LONGEST_SHOWN) {
        match character {
            '\\' | '\'' | '"' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown.extend(text.chars().nth(LONGEST_SHOWN).map(|_| '…'));
    shown
}
