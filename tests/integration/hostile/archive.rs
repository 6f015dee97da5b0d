//! Writes ZIPs that no library would.

use crate::support::files;
use crate::support::forge::Forgery;

pub const REGULAR: u32 = 0o100_644;
pub const LINK: u32 = 0o120_777;
pub const PIPE: u32 = 0o010_644;

#[derive(Clone)]
pub struct Entry {
    pub name: String,
    pub mode: u32,
    pub bytes: Vec<u8>,
    /// Set if the bytes are deflated.
    pub unpacked: Option<u32>,
}

impl Entry {
    pub fn new(name: &str, mode: u32, bytes: impl Into<Vec<u8>>) -> Self {
        Self { name: name.to_owned(), mode, bytes: bytes.into(), unpacked: None }
    }

    /// The fields that its two headers share, from the version needed to the length of the extra field.
    fn fields(&self) -> Vec<u8> {
        let mut crc = flate2::Crc::new();
        crc.update(&self.bytes);
        let (method, packed) = (if self.unpacked.is_some() { 8 } else { 0 }, self.bytes.len() as u32);
        let sizes = [crc.sum(), packed, self.unpacked.unwrap_or(packed), self.name.len() as u32];
        [&[20, 0, 0, 8, method, 0, 0, 0, 0x21, 0], &sizes.map(u32::to_le_bytes).concat()[..]].concat()
    }
}

pub fn entries_of(forgery: &Forgery) -> Vec<Entry> {
    files(&forgery.package().folder).into_iter().map(|(name, bytes)| Entry::new(&name, REGULAR, bytes)).collect()
}

/// The entries' contents, and their directory.
pub fn parts(entries: &[Entry], start: usize) -> (Vec<u8>, Vec<u8>) {
    let (mut contents, mut directory) = (Vec::new(), Vec::new());
    for entry in entries {
        let (fields, name) = (entry.fields(), entry.name.as_bytes());
        let place = [entry.mode << 16, (start + contents.len()) as u32].map(u32::to_le_bytes).concat();
        directory.extend_from_slice(&[b"PK\x01\x02\x14\x03", &fields[..], &[0; 6], &place, name].concat());
        contents.extend_from_slice(&[b"PK\x03\x04", &fields[..], name, &entry.bytes].concat());
    }
    (contents, directory)
}

pub fn end(entries: usize, start: usize, length: usize) -> Vec<u8> {
    let narrow = |entries: u16| {
        let (counts, place) = ([entries; 2].map(u16::to_le_bytes), [length as u32, start as u32].map(u32::to_le_bytes));
        [b"PK\x05\x06\0\0\0\0", &counts.concat()[..], &place.concat(), &[0, 0]].concat()
    };
    u16::try_from(entries).map(narrow).unwrap_or_else(|_| {
        let wide = [entries, entries, length, start].map(|number| (number as u64).to_le_bytes()).concat();
        let record = [b"PK\x06\x06", &44_u64.to_le_bytes()[..], &[45, 3, 45, 0], &[0; 8], &wide].concat();
        let locator = [b"PK\x06\x07\0\0\0\0", &((start + length) as u64).to_le_bytes()[..], &[1, 0, 0, 0]].concat();
        [record, locator, narrow(u16::MAX)].concat()
    })
}

pub fn zip(entries: &[Entry]) -> Vec<u8> {
    let (contents, directory) = parts(entries, 0);
    let end = end(entries.len(), contents.len(), directory.len());
    [contents, directory, end].concat()
}
