//! Writes results so that nothing is overwritten, and nothing half-written is left behind.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use super::error::{Error, Result};

/// Writes a file that must not exist yet.
pub(crate) fn write_new(path: &Path, bytes: &[u8]) -> Result<()> {
    stream_new(path, |file| file.write_all(bytes))
}

/// The same, for one that is too large to hold.
pub(crate) fn stream_new(path: &Path, fill: impl FnOnce(&mut fs::File) -> std::io::Result<()>) -> Result<()> {
    let folder = parent_of(path);
    fs::create_dir_all(folder).map_err(Error::writing(folder))?;
    let mut file = fs::File::create_new(path).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => already_there(path),
        _ => Error::writing(path)(error),
    })?;
    fill(&mut file).and_then(|()| file.sync_all()).map_err(|error| {
        let _ = fs::remove_file(path);
        Error::writing(path)(error)
    })
}

/// Writes a new file that must never be seen half-written, even after a crash.
pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = parent_of(path);
    fs::create_dir_all(folder).map_err(Error::writing(folder))?;
    let drafts = tempfile::Builder::new().prefix(".draft").make_in(folder, |path| fs::File::create_new(path));
    let mut draft = drafts.map_err(Error::writing(folder))?;
    draft.write_all(bytes).and_then(|()| draft.as_file().sync_all()).map_err(Error::writing(path))?;
    draft.persist_noclobber(path).map(drop).map_err(|refused| Error::writing(path)(refused.error))
}

/// Writes a file of our own and forces it to disk, in place of any that a crash left there.
pub(crate) fn write_over(path: &Path, bytes: &[u8]) -> Result<()> {
    stream_over(path, |file| file.write_all(bytes))
}

/// The same, for a file that is too large to hold.
pub(crate) fn stream_over(path: &Path, fill: impl FnOnce(&mut fs::File) -> std::io::Result<()>) -> Result<()> {
    let created = fs::create_dir_all(parent_of(path)).and_then(|()| fs::File::create(path));
    created.and_then(|mut file| fill(&mut file).and_then(|()| file.sync_all())).map_err(Error::writing(path))
}

/// Opens a file that must not exist yet, and makes its folder. For a draft, which need not be forced to disk.
pub(crate) fn create_new(path: &Path) -> std::io::Result<fs::File> {
    fs::create_dir_all(parent_of(path))?;
    fs::File::create_new(path)
}

pub(crate) fn already_there(path: &Path) -> Error {
    Error::input("this already exists, and nothing is ever overwritten")
        .in_file(path)
        .remedy("choose another path, or move it away")
}

/// Refuses to write inside a package's folder, whether or not that exists yet.
pub(crate) fn require_outside(path: &Path, package: &Path) -> Result<()> {
    let resolve = |path: &Path| {
        let path = std::path::absolute(path).ok()?;
        path.ancestors().find_map(|folder| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?)))
    };
    if resolve(path).zip(resolve(package)).is_some_and(|(path, package)| path.starts_with(package)) {
        return Err(Error::input("a file added to the package would break its seal")
            .in_file(path)
            .remedy("write it outside the package"));
    }
    Ok(())
}

/// Refuses a path that is anything but an empty or missing folder.
pub(crate) fn require_vacant(folder: &Path) -> Result<()> {
    match fs::read_dir(folder).map(|mut entries| entries.next().is_none()) {
        Ok(true) => Ok(()),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Ok(false) => Err(Error::input("the output folder already holds something else")
            .in_file(folder)
            .remedy("name a new or empty folder; nothing is ever overwritten")),
        Err(error) => Err(Error::input(format!("this cannot be the output folder: {error}"))
            .in_file(folder)
            .remedy("name a new or empty folder")),
    }
}

/// Fills a new or empty folder whole or not at all: `fill` writes into a draft, whose entries then move in.
pub(crate) fn fill_folder<T>(folder: &Path, fill: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    require_vacant(folder)?;
    let beside = if folder.exists() { folder } else { parent_of(folder) };
    fs::create_dir_all(beside).map_err(Error::writing(beside))?;
    let draft = tempfile::Builder::new().prefix(".draft").tempdir_in(beside).map_err(Error::writing(beside))?;
    let filled = fill(draft.path())?;
    let move_in = || {
        fs::create_dir_all(folder)?;
        fs::read_dir(draft.path())?
            .try_for_each(|entry| entry.and_then(|entry| fs::rename(entry.path(), folder.join(entry.file_name()))))
    };
    move_in().map_err(Error::writing(folder))?;
    Ok(filled)
}

pub(crate) fn parent_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
