//! Copies a package, whole or in part, to a folder or a ZIP. A copy appears complete, or not at all.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::container::is_bomb;
use super::{PARTIAL, PARTIAL_NOTICE, Package};
use crate::base::digest::measure;
use crate::base::error::{Error, Result};
use crate::base::output::{already_there, create_new, fill_folder, parent_of};
use crate::evidence::manifest::is_plain_name;

type Put<'a> = &'a mut dyn FnMut(&str, u64, &mut dyn Read) -> io::Result<()>;

impl Package {
    /// The same package gives the same bytes, so writing it again finds its work done.
    pub(crate) fn write_zip(&self, out: &Path) -> Result<()> {
        zip(out, |put| self.copy(None, out, put))
    }

    /// The seal and these payload files, marked as partial. A name that ends in `.zip` gives a ZIP.
    pub(crate) fn write_partial(&self, kept: &[&str], out: &Path) -> Result<()> {
        if out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
            return zip(out, |put| self.copy(Some(kept), out, put));
        }
        fill_folder(out, |draft| {
            self.copy(Some(kept), out, &mut |name, _, bytes| {
                io::copy(bytes, &mut create_new(&draft.join(name))?).map(drop)
            })
        })
    }

    fn copy(&self, kept: Option<&[&str]>, out: &Path, put: Put<'_>) -> Result<()> {
        let is_kept = |name: &str| self.listed_digest(name).is_none() || kept.is_none_or(|kept| kept.contains(&name));
        for (name, size) in self.store.files.iter().filter(|(name, _)| is_kept(name)) {
            self.store.with_reader(name, |bytes| put(name, *size, bytes).map_err(Error::writing(out)))?;
        }
        kept.map_or(Ok(()), |_| put(PARTIAL, 0, &mut PARTIAL_NOTICE.as_bytes()).map_err(Error::writing(out)))
    }
}

/// The ZIP holds one folder with its own name.
fn zip(out: &Path, fill: impl Fn(Put<'_>) -> Result<()>) -> Result<()> {
    let root = out.file_stem().and_then(|stem| stem.to_str()).filter(|stem| is_plain_name(stem)).unwrap_or("package");
    let folder = parent_of(out);
    fs::create_dir_all(folder).map_err(Error::writing(folder))?;
    let draft = tempfile::Builder::new().prefix(".draft").make_in(folder, |path| File::create_new(path));
    let draft = draft.map_err(Error::writing(out))?;
    // A subject that repeats itself can make a ledger pack so well that `verify` would take the ZIP for a bomb.
    for usual in [CompressionMethod::Deflated, CompressionMethod::Stored] {
        let mut file = draft.as_file();
        file.set_len(0).and_then(|()| file.rewind()).map_err(Error::writing(out))?;
        let (mut zip, mut unpacked) = (ZipWriter::new(BufWriter::new(file)), 0);
        fill(&mut |name, size, bytes| {
            let method = if name.ends_with(".gz") { CompressionMethod::Stored } else { usual };
            let options = SimpleFileOptions::DEFAULT.compression_method(method).large_file(size >= 1 << 31);
            zip.start_file(format!("{root}/{name}"), options)?;
            io::copy(bytes, &mut zip).map(|length| unpacked += length)
        })?;
        let finished = zip.finish().map_err(io::Error::from).and_then(|mut writer| writer.flush());
        let packed = finished.and_then(|()| file.sync_all()).and_then(|()| file.metadata());
        if !is_bomb(packed.map_err(Error::writing(out))?.len(), unpacked) {
            break;
        }
    }
    let digest = |path: &Path| File::open(path).and_then(|file| measure(&mut BufReader::new(file))).ok();
    match draft.persist_noclobber(out) {
        Ok(_) => Ok(()),
        Err(refused) if refused.error.kind() != io::ErrorKind::AlreadyExists => Err(Error::writing(out)(refused.error)),
        Err(refused) if digest(out).is_some_and(|there| Some(there) == digest(refused.file.path())) => Ok(()),
        Err(_) => Err(already_there(out)),
    }
}
