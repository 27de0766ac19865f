//! Reads the contents of git blobs by their ids.

use std::path::Path;
use std::sync::Arc;

use data_encoding::HEXLOWER;
use sha1::{Digest, Sha1};

use crate::input::git::{self, GitError};
use crate::input::reading::read_limited;

/// The contents of a file on disk, if they are exactly the blob with this id.
pub fn from_work_tree(path: &Path, id: &str) -> Option<Arc<[u8]>> {
    // Opening a pipe would block.
    if !path.symlink_metadata().ok()?.is_file() {
        return None;
    }
    let content = read_limited(std::fs::File::open(path).ok()?).ok()?;

    let mut hasher = Sha1::new();
    hasher.update(format!("blob {}\0", content.len()));
    hasher.update(&content);
    if HEXLOWER.encode(&hasher.finalize()) != id {
        return None;
    }
    Some(content.into())
}

/// The contents for each id in turn, with `None` for a blob that a partial clone lacks.
pub fn from_repository(directory: &Path, ids: &[&str]) -> Result<Vec<Option<Arc<[u8]>>>, GitError> {
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let input = ids.join("\n") + "\n";
    let output = git::run(directory, &["cat-file", "--batch"], input.into_bytes())?;

    // Each answer is `ID blob SIZE`, the contents and a line break, or else `ID missing`.
    let mut contents = Vec::new();
    let mut rest = &output[..];
    while let Some(end) = memchr::memchr(b'\n', rest) {
        let header = String::from_utf8_lossy(&rest[..end]);
        rest = &rest[end + 1..];
        let size = header.rsplit(' ').next().and_then(|word| word.parse().ok());
        match size.and_then(|size| rest.split_at_checked(size)) {
            Some((content, after)) => {
                contents.push(Some(content.into()));
                rest = after.get(1..).unwrap_or_default();
            }
            None => contents.push(None),
        }
    }
    Ok(contents)
}
