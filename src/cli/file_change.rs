//! Saves the files of a `ChangeSet`, or prints them as a diff. Each file keeps its encoding and its
//! byte order mark.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::Console;
use super::save::save;
use crate::analysis::change_set::{ChangeSet, EditedFile};
use crate::error::{Error, Result};
use crate::input::files;
use crate::report::unified;

/// What a command does with its changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Delivery {
    Write,
    PrintDiff,
}

impl Delivery {
    pub fn from_write_flag(write: bool) -> Delivery {
        if write {
            Delivery::Write
        } else {
            Delivery::PrintDiff
        }
    }
}

/// Why a file cannot take its new text.
#[derive(Debug, thiserror::Error)]
enum FileError {
    #[error(transparent)]
    Unreadable(#[from] io::Error),
    #[error("it changed while it was read, or has bytes that are not text")]
    Changed,
}

/// Refuses a pipe, which can be neither read twice nor written.
pub fn require_files(paths: &[PathBuf], feature: &str) -> Result<()> {
    match paths.iter().find(|path| !path.is_file() && !path.is_dir()) {
        Some(path) => Err(Error::input(format!(
            "`{feature}` needs files or directories, and {} is neither",
            path.display()
        ))),
        None => Ok(()),
    }
}

/// Writes or prints the committed changes. Nothing is written unless every file can be.
pub fn deliver(change_set: &ChangeSet, delivery: Delivery, console: &mut Console) -> Result<()> {
    let mut changes = Vec::new();
    for file in change_set.edited_files() {
        let change = FileChange::new(file)
            .map_err(|error| Error::input(format!("cannot change {}: {error}", file.name)))?;
        changes.push(change);
    }

    if delivery == Delivery::Write {
        return save_all(&changes);
    }
    for change in &changes {
        console.print_diff(&change.diff())?;
    }
    console.flush()
}

/// The files were verified together, so those that are written are restored when another fails.
fn save_all(changes: &[FileChange]) -> Result<()> {
    for (position, change) in changes.iter().enumerate() {
        if let Err(error) = change.save(&change.file.new) {
            for written in &changes[..position] {
                // The first error is the one to report.
                let _ = written.save(&written.file.old);
            }
            return Err(error);
        }
    }
    Ok(())
}

struct FileChange<'a> {
    file: &'a EditedFile,
    /// What the byte order mark says, if there is one.
    encoding: Option<&'static Encoding>,
}

impl<'a> FileChange<'a> {
    fn new(file: &'a EditedFile) -> std::result::Result<FileChange<'a>, FileError> {
        let mut encoding = None;
        if let Some(path) = &file.path {
            let bytes = files::read_limited(File::open(path)?)?;
            encoding = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
            if encode(&file.old, encoding) != bytes {
                return Err(FileError::Changed);
            }
        }
        Ok(FileChange { file, encoding })
    }

    fn save(&self, text: &str) -> Result<()> {
        // Messages name the file as the user did, unless that name does not lead to it.
        let name = Path::new(&*self.file.name);
        let path = match &self.file.path {
            Some(path) if !name.exists() => path,
            _ => name,
        };
        save(path, &encode(text, self.encoding))
    }

    /// `git apply` compares bytes, so the first line needs its byte order mark.
    fn diff(&self) -> String {
        let mark = if self.encoding == Some(UTF_8) {
            "\u{feff}"
        } else {
            ""
        };
        let old = format!("{mark}{}", self.file.old);
        let new = format!("{mark}{}", self.file.new);
        unified::diff(Path::new(&*self.file.name), &old, &new)
    }
}

fn encode(text: &str, encoding: Option<&'static Encoding>) -> Vec<u8> {
    let Some(encoding) = encoding else {
        return text.into();
    };

    // encoding_rs decodes UTF-16, but does not encode it.
    let text = format!("\u{feff}{text}");
    if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        text.into_bytes()
    }
}
