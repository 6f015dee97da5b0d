//! Reads `evidence.html` as a stream: the shell's first half, the elements of data, and the shell's second half.
//!
//! It takes only the form that sealing writes, so that a browser cannot find other data in a page than we do.

use std::io::{self, BufRead, BufReader, Read};

use base64::engine::general_purpose::STANDARD;
use base64::read::DecoderReader;
use flate2::bufread::GzDecoder;

use crate::base::input::MIB;
use crate::base::text::pattern;

/// Of each half of the shell.
const LARGEST_SHELL: u64 = MIB;
const LONGEST_TAG: u64 = 100;
const CLOSING: &[u8] = b"</script>\n";

pub(super) struct Page<'a>(pub(super) &'a mut dyn BufRead);

pub(super) enum Next {
    Block {
        lines: u64,
        bytes: u64,
    },
    /// All that is left of the page.
    Shell(Vec<u8>),
}

pub(super) fn damaged(cause: impl Into<String>) -> io::Error {
    io::Error::other(cause.into())
}

impl Page<'_> {
    /// Reads up to a list's contents, and gives what stood before its element.
    pub(super) fn open_list(&mut self, id: &str) -> io::Result<Vec<u8>> {
        let (tag, mut before) = (format!("<script type=\"text/plain\" id=\"{id}-data\">"), Vec::new());
        let mut within = (&mut *self.0).take(LARGEST_SHELL);
        while !before.ends_with(tag.as_bytes()) {
            if within.read_until(b'>', &mut before)? == 0 {
                return Err(damaged(format!("it has no {id}-data")));
            }
        }
        before.truncate(before.len() - tag.len());
        Ok(before)
    }

    /// After the lists, or after a block.
    pub(super) fn next_part(&mut self) -> io::Result<Next> {
        let mut read = Vec::new();
        (&mut *self.0).take(LONGEST_TAG).read_until(b'>', &mut read)?;
        let tag = pattern!(r#"^<script type="text/plain" data-lines="([0-9]+)" data-bytes="([0-9]+)">$"#);
        let text = String::from_utf8_lossy(&read);
        if let Some((lines, bytes)) = tag.captures(&text).and_then(|it| it[1].parse().ok().zip(it[2].parse().ok())) {
            return Ok(Next::Block { lines, bytes });
        }
        (&mut *self.0).take(LARGEST_SHELL).read_to_end(&mut read)?;
        Ok(Next::Shell(read))
    }

    pub(super) fn is_empty_element(&mut self) -> io::Result<bool> {
        Ok(self.0.fill_buf()?.starts_with(b"<"))
    }

    pub(super) fn skip_element(&mut self) -> io::Result<()> {
        self.0.skip_until(b'<')?;
        self.expect(&CLOSING[1..])
    }

    /// Shows `read` an element's data, unpacked. It must read all of it.
    pub(super) fn unpack<T>(&mut self, read: impl FnOnce(&mut dyn Read) -> io::Result<T>) -> io::Result<T> {
        let mut data = GzDecoder::new(BufReader::new(DecoderReader::new(Contents(&mut *self.0), &STANDARD)));
        let outcome = read(&mut data)?;
        if data.read(&mut [0])? > 0 || data.into_inner().read(&mut [0])? > 0 {
            return Err(damaged("an element holds more than the ledger gives"));
        }
        self.expect(CLOSING)?;
        Ok(outcome)
    }

    fn expect(&mut self, text: &[u8]) -> io::Result<()> {
        let mut read = Vec::new();
        (&mut *self.0).take(text.len() as u64).read_to_end(&mut read)?;
        if read == text { Ok(()) } else { Err(damaged("an element of data holds markup, or is cut off")) }
    }
}

/// Ends before the next tag.
struct Contents<'a>(&'a mut dyn BufRead);

impl Read for Contents<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let ready = self.0.fill_buf()?;
        let ready = &ready[..ready.len().min(buffer.len())];
        let count = memchr::memchr(b'<', ready).unwrap_or(ready.len());
        buffer[..count].copy_from_slice(&ready[..count]);
        self.0.consume(count);
        Ok(count)
    }
}
