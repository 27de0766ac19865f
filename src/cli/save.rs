//! Writes a file so that it is at every moment either the old one or the new one.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Result};
use crate::interrupt::SignalGuard;

const MAX_LINKS: usize = 40;

/// Keeps the file's mode, and where it may its owner. A symbolic link stays, and its target gets the bytes.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).map_err(|error| {
        Error::new(
            ErrorKind::Output,
            format!("cannot write {}: {error}", path.display()),
        )
    })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = match fs::metadata(path) {
        Ok(old) if !old.is_file() => return Err(io::Error::other("it is not a regular file")),
        // Renaming would get round a file's protection from writing.
        Ok(old) => File::options().write(true).open(path).map(|_| Some(old))?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = behind_links(path);
    let folder = target
        .parent()
        .filter(|it| !it.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let _guard = SignalGuard::new()?;
    let mut new = tempfile::Builder::new()
        .prefix(".varscope-")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let _ = fchown(new.as_file(), Some(old.uid()), Some(old.gid()));
        }
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file_mut().write_all(bytes)?;
    new.as_file().sync_all()?;
    new.persist(&target)
        .map(drop)
        .map_err(|failure| failure.error)
}

/// The end of a chain of links, which need not exist yet.
fn behind_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next)
        .take(MAX_LINKS)
        .last()
        .unwrap_or_default()
}
