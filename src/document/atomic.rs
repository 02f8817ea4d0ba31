//! Writing a file so that a failure leaves the old one whole.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

/// As many symbolic links in a row as Linux follows.
const MOST_LINKS: usize = 40;

/// Replaces the file at `path`, or the one that it links to, keeping its permissions.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    stream_atomically(path, |file| file.write_all(bytes))
}

/// Like [`write_atomically`], for content that `write` produces bit by bit.
pub fn stream_atomically<E: From<io::Error>>(
    path: &Path,
    write: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), E>,
) -> Result<(), E> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A pipe or a device cannot be replaced, only written to.
        return write(&mut File::options().write(true).open(path)?);
    }
    if old.as_ref().is_some_and(|old| old.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only").into());
    }
    let target = behind_links(path)?;
    let folder = target.parent().unwrap_or(Path::new(""));
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    let new = tempfile::Builder::new().prefix(".bayescope-").make_in(folder, create)?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    let mut buffered = BufWriter::new(new.as_file());
    write(&mut buffered)?;
    buffered.into_inner().map_err(io::IntoInnerError::into_error)?.sync_all()?;
    new.persist(target).map_err(|failure| failure.error)?;
    Ok(())
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_path_buf();
    for _ in 0..MOST_LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
