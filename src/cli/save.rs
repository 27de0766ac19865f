//! Writes a file so that it is at every moment either the old one or the new one.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, ErrorKind, Result};
use crate::interrupt::SignalGuard;

/// The number of symbolic links that Linux follows in one path.
const MAX_LINKS: usize = 40;

/// Replaces or creates a file. It keeps its mode, and its owner where that is permitted. A symbolic
/// link stays, and its target gets the bytes.
pub fn save(path: &Path, bytes: &[u8]) -> Result<()> {
    replace(path, bytes).map_err(|error| {
        let message = format!("cannot write {}: {error}", path.display());
        Error::new(ErrorKind::Output, message)
    })
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let old = writable_metadata(path)?;
    let target = follow_links(path);
    let directory = match target.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    };
    fs::create_dir_all(directory)?;

    // An interrupt has to wait, or it would leave the temporary file behind.
    let _guard = SignalGuard::new()?;
    // A rename is atomic only within one file system, so the new file starts next to the old one.
    let mut new = tempfile::Builder::new()
        .prefix(".varscope-")
        .make_in(directory, |path| File::create_new(path))?;
    if let Some(old) = old {
        copy_owner_and_mode(&old, new.as_file())?;
    }
    new.write_all(bytes)?;
    new.as_file().sync_all()?;
    new.persist(&target)?;
    Ok(())
}

/// The metadata of the file that is to be replaced, or `None` if there is none yet.
fn writable_metadata(path: &Path) -> io::Result<Option<Metadata>> {
    let metadata = match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        other => other?,
    };
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }

    // A rename would also replace a read-only file, so ask for write access first.
    File::options().write(true).open(path)?;
    Ok(Some(metadata))
}

fn copy_owner_and_mode(old: &Metadata, new: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away. Anyone else becomes its owner.
        let _ = fchown(new, Some(old.uid()), Some(old.gid()));
    }
    new.set_permissions(old.permissions())
}

/// The end of a chain of symbolic links, which need not exist yet.
fn follow_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match (path.parent(), fs::read_link(&path)) {
            (Some(directory), Ok(target)) => path = directory.join(target),
            _ => break,
        }
    }
    path
}
