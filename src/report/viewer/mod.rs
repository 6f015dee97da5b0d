//! `evidence.html`: one page with the results and the ledger, since a page that is opened from a disk can fetch nothing.
//!
//! All data is in gzip and then base64, so no text of a user's or a subject's ever meets the HTML parser.

mod failures;
mod key;
mod model;

use std::io::{self, BufRead, BufWriter, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use base64::write::EncoderWriter;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::{Serialize, Serializer};
use sha2::{Digest, Sha256};

use super::Edition;
use crate::base::input::MIB;
use crate::evidence::signing::certificate::Identity;
use crate::model::results::Results;
use crate::rules::figures::Scores;
use failures::LogsOf;

/// A package verifies without it too.
pub(crate) const VIEWER_FILE: &str = "data/evidence.html";
/// Of a larger ledger the page holds only where each block lies, and asks its reader for the file.
const LARGEST_EMBEDDED: u64 = 128 * MIB;
/// The page unpacks whole lines, about this many bytes at a time.
const BLOCK: usize = 1 << 19;
/// A quarter smaller than the fastest level of gzip, and nearly as fast.
const EFFORT: u32 = 2;
const PAGE: &str = include_str!("../../../report_templates/viewer/page.html");
const STYLE: &str = include_str!("../../../report_templates/viewer/style.css");
const SCRIPT: &str = concat!(
    include_str!("../../../report_templates/viewer/text.js"),
    include_str!("../../../report_templates/viewer/ledger.js"),
    include_str!("../../../report_templates/viewer/lists.js"),
    include_str!("../../../report_templates/viewer/entries.js"),
    include_str!("../../../report_templates/viewer/key.js"),
    include_str!("../../../report_templates/viewer/failures.js"),
    include_str!("../../../report_templates/viewer/results.js"),
    include_str!("../../../report_templates/viewer/main.js"),
);

pub(crate) struct Viewer<'r, 'a> {
    pub(crate) scores: &'r Scores<'a>,
    pub(crate) results: &'r Results,
    pub(crate) signer: &'r Identity,
    pub(crate) edition: Edition,
}

impl Viewer<'_, '_> {
    /// Holds no more than one block of the ledger, which is `ledger_bytes` long, at a time.
    pub(crate) fn write(
        &self,
        logs_of: LogsOf<'_>,
        ledger_bytes: u64,
        ledger: &mut dyn BufRead,
        page: &mut dyn Write,
    ) -> io::Result<()> {
        let [before, after] = shell();
        let page = &mut BufWriter::with_capacity(1 << 16, page);
        page.write_all(before.as_bytes())?;
        write_list(page, "run", [self.run()])?;
        write_list(page, "figures", self.figures())?;
        write_list(page, "cases", self.cases())?;
        write_list(page, "attempts", self.attempts())?;
        if self.explains_attempts() {
            write_list(page, "lines", failures::lines(self.scores, logs_of))?;
        }
        write_blocks(page, ledger, ledger_bytes <= LARGEST_EMBEDDED)?;
        page.write_all(after.as_bytes())?;
        page.flush()
    }
}

/// What stands before and after the data, the same in every package of a release. mappings/shipped.yaml lists each.
pub(crate) fn shell() -> [String; 2] {
    // A browser hashes them with plain line ends, whatever a checkout made of those.
    let [page, style, script] = [PAGE, STYLE, SCRIPT].map(|text| text.replace("\r\n", "\n"));
    let hash = |text: &str| STANDARD.encode(Sha256::digest(text));
    let top = page.replace("STYLE_HASH", &hash(&style)).replace("SCRIPT_HASH", &hash(&script));
    [format!("{top}<style>{style}</style>\n"), format!("<script type=\"module\">{script}</script>\n")]
}

fn write_list(page: &mut dyn Write, id: &str, items: impl IntoIterator<Item = impl Serialize>) -> io::Result<()> {
    write_packed(page, &format!("id=\"{id}-data\""), |packer| {
        let mut buffered = BufWriter::with_capacity(1 << 16, packer);
        serde_json::Serializer::new(&mut buffered).collect_seq(items)?;
        buffered.into_inner().map(drop).map_err(io::IntoInnerError::into_error)
    })
}

fn write_blocks(page: &mut dyn Write, ledger: &mut dyn BufRead, embeds: bool) -> io::Result<()> {
    let mut block = Vec::with_capacity(2 * BLOCK);
    loop {
        let mut lines = 0;
        block.clear();
        while block.len() < BLOCK && ledger.read_until(b'\n', &mut block)? > 0 {
            lines += 1;
        }
        let place = format!("data-lines=\"{lines}\" data-bytes=\"{}\"", block.len());
        match (lines, embeds) {
            (0, _) => return Ok(()),
            (_, true) => write_packed(page, &place, |packer| packer.write_all(&block))?,
            (_, false) => writeln!(page, "<script type=\"text/plain\" {place}></script>")?,
        }
    }
}

fn write_packed(
    page: &mut dyn Write,
    attributes: &str,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    write!(page, "<script type=\"text/plain\" {attributes}>")?;
    let mut packer = GzEncoder::new(EncoderWriter::new(&mut *page, &STANDARD), Compression::new(EFFORT));
    fill(&mut packer)?;
    packer.finish()?.finish()?;
    writeln!(page, "</script>")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ledger_that_is_not_embedded_leaves_only_the_places_of_its_blocks() {
        let ledger = ("x".repeat(BLOCK / 2) + "\n").repeat(3);
        let mut page = Vec::new();
        write_blocks(&mut page, &mut ledger.as_bytes(), false).unwrap();
        let place = |lines: usize| {
            let bytes = lines * (BLOCK / 2 + 1);
            format!("<script type=\"text/plain\" data-lines=\"{lines}\" data-bytes=\"{bytes}\"></script>\n")
        };
        assert_eq!(String::from_utf8(page).unwrap(), place(2) + &place(1));
    }
}
