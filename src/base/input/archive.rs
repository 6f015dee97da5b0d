//! What the zip crate does not tell of an archive.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

const END: &[u8] = b"PK\x05\x06";
const END_LENGTH: usize = 22;
/// ZIP64's own end record and its locator, which stand just before the plain one.
const WIDE_END_LENGTH: usize = 56 + 20;

/// Every name in the central directory, up to one past `most`. The zip crate keeps only the last of a duplicate.
pub(crate) fn stored_names(mut file: impl Read + Seek, directory_start: u64, most: usize) -> io::Result<Vec<Vec<u8>>> {
    file.seek(SeekFrom::Start(directory_start))?;
    let (mut reader, mut names) = (BufReader::new(file), Vec::new());
    let mut header = [0; 46];
    while names.len() <= most && reader.read_exact(&mut header).is_ok() && header.starts_with(b"PK\x01\x02") {
        let [name, extra, comment] = [28, 30, 32].map(|at| u16::from_le_bytes([header[at], header[at + 1]]));
        let mut raw = vec![0; name.into()];
        reader.read_exact(&mut raw)?;
        reader.seek_relative(i64::from(extra) + i64::from(comment))?;
        names.push(raw);
    }
    Ok(names)
}

/// The central directory as the ZIP's last record states it.
pub(crate) struct Directory {
    pub(crate) start: u64,
    pub(crate) entries: u64,
}

impl Directory {
    /// Some tools find it by its start and some by its length, so the two must agree, or a ZIP could hold two.
    pub(crate) fn stated(mut file: impl Read + Seek) -> io::Result<Self> {
        let longest_tail = (WIDE_END_LENGTH + END_LENGTH) as u64 + u64::from(u16::MAX);
        let (tail_start, mut tail) = (file.seek(SeekFrom::End(0))?.saturating_sub(longest_tail), Vec::new());
        file.seek(SeekFrom::Start(tail_start))?;
        file.take(longest_tail).read_to_end(&mut tail)?;
        let end = memchr::memmem::rfind(&tail, END).filter(|end| end + END_LENGTH <= tail.len());
        let end = end.ok_or_else(|| io::Error::other("it is cut short"))?;
        let wide = end.checked_sub(WIDE_END_LENGTH).filter(|wide| tail[*wide..].starts_with(b"PK\x06\x06"));
        let number =
            |at: usize, width: usize| tail[at..at + width].iter().rfold(0, |sum, byte| (sum << 8) | u64::from(*byte));
        let field = |at: usize, width: usize, wide_at: usize| {
            let (plain, full) = (number(end + at, width), (1 << (8 * width)) - 1);
            let value = wide.map_or(plain, |wide| number(wide + wide_at, 8));
            (plain == value || plain == full).then_some(value)
        };
        let directory = || {
            let (entries, length, start) = (field(10, 2, 32)?, field(12, 4, 40)?, field(16, 4, 48)?);
            let after = tail_start + wide.unwrap_or(end) as u64;
            let is_located = wide.is_none_or(|wide| number(wide + 64, 8) == after);
            (is_located && start.checked_add(length)? == after).then_some(Self { start, entries })
        };
        directory().ok_or_else(|| io::Error::other("its directory is not where it says"))
    }
}
