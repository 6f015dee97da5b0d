//! A BagIt manifest, in the one form that `sha256sum -c` also reads.

use std::collections::BTreeMap;
use std::path::Path;

use crate::base::error::Error;
use crate::base::text::printable;

pub(super) const MOST_ENTRIES: usize = 200_000;
const MOST_FAULTS: usize = 100;
const LONGEST_NAME: usize = 1000;

/// A name that is not UTF-8 comes back with U+FFFD in it, and so is not a plain name.
pub(super) fn name_within(folder: &Path, path: &Path) -> String {
    let parts = path.strip_prefix(folder).unwrap_or(path).iter();
    parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/")
}

/// The SHA-256 of each file, by name.
#[derive(Debug, Default)]
pub(super) struct Manifest(pub(super) BTreeMap<String, String>);

impl Manifest {
    /// Gives the lines that are sound, and a fault for each of the others.
    pub(super) fn parse(file: &str, bytes: &[u8], belongs: fn(&str) -> bool) -> (Self, Vec<Error>) {
        let (mut manifest, mut faults) = (Self::default(), Vec::new());
        for (number, line) in (1..).zip(bytes.split_inclusive(|byte| *byte == b'\n')) {
            let cause = match entry(line) {
                _ if manifest.0.len() == MOST_ENTRIES => format!("a package may have at most {MOST_ENTRIES} files"),
                None => "the line is not a SHA-256, two spaces and a name".to_owned(),
                Some((_, name)) if !is_plain_name(name) || !belongs(name) => {
                    format!("this manifest may not list `{}`", printable(name))
                }
                Some((_, name)) if manifest.0.contains_key(name) => format!("`{}` is listed twice", printable(name)),
                Some((digest, name)) => {
                    manifest.0.insert(name.to_owned(), digest.to_owned());
                    continue;
                }
            };
            faults.push(Error::unverified(cause).in_file(file).on_line(number));
            if faults.len() == MOST_FAULTS {
                break;
            }
        }
        (manifest, faults)
    }

    pub(super) fn to_text(&self) -> String {
        self.0.iter().map(|(name, digest)| format!("{digest}  {name}\n")).collect()
    }
}

fn entry(line: &[u8]) -> Option<(&str, &str)> {
    let (digest, name) = str::from_utf8(line).ok()?.strip_suffix('\n')?.split_once("  ")?;
    let is_digest = digest.len() == 64 && digest.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    is_digest.then_some((digest, name))
}

/// A relative name that stays inside the package, and that neither BagIt nor `sha256sum` would escape or trim.
pub(super) fn is_plain_name(name: &str) -> bool {
    name.len() <= LONGEST_NAME
        && name.split('/').all(|part| !["", ".", ".."].contains(&part))
        && name.trim() == name
        && !name.contains(|character: char| character.is_control() || "\\\u{2028}\u{2029}\u{FFFD}".contains(character))
        && !["%0a", "%0A", "%0d", "%0D", "%25"].iter().any(|escape| name.contains(escape))
}
