//! What the zip crate does not tell of an archive.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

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
