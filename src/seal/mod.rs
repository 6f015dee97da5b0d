//! Keys, the signature inside the PDF, and the signed bag.
//!
//! One P-256 key signs twice: [`pades`] signs the report, and [`bag`] signs the tag manifest, which covers every
//! other file. [`Package`] reads a bag back as a stranger's input.

pub(crate) mod bag;
mod cades;
mod certificate;
mod manifest;
mod package;
pub(crate) mod pades;
mod pem;
mod signer;
mod store;
#[cfg(test)]
mod tests;

pub(crate) use certificate::{Certificate, Identity};
pub(crate) use package::Package;
pub(crate) use signer::Signer;

/// A stranger's text, with whatever could steer a terminal or hide in one spelled out.
fn printable(text: &str) -> String {
    let mut shown = String::new();
    for character in text.chars() {
        match character {
            '\\' | '\'' | '"' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}
