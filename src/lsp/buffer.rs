//! The text of an open file, as the editor has it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use gen_lsp_types::{Range, TextDocumentContentChangeEvent as Change, Uri};

use super::lines::Lines;
use super::recovery;

/// One version of an open file. An edit gives a new buffer, so other threads can keep the old one.
pub struct Buffer {
    /// The name of the file in findings.
    pub name: Arc<str>,
    /// The URI as the editor spelt it.
    pub uri: Uri,
    pub real_path: PathBuf,
    pub version: i32,
    pub lines: Lines,
    recovered: OnceLock<Arc<str>>,
}

impl Buffer {
    pub fn new(name: Arc<str>, uri: Uri, version: i32, text: Arc<str>) -> Buffer {
        Buffer {
            real_path: real_path(&name),
            name,
            uri,
            version,
            lines: Lines::new(text),
            recovered: OnceLock::new(),
        }
    }

    pub fn path(&self) -> &Path {
        Path::new(&*self.name)
    }

    /// Whether the buffer belongs to a file. One that was never saved is named by its URI.
    pub fn has_path(&self) -> bool {
        self.path().is_absolute()
    }

    /// Returns the next version of the buffer.
    pub fn changed(&self, version: i32, changes: Vec<Change>) -> Buffer {
        let mut text = self.lines.text.clone();
        for change in changes {
            text = match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => whole.text.into(),
                Change::TextDocumentContentChangePartial(part) => {
                    replace_range(text, part.range, &part.text)
                }
            };
        }
        Buffer::new(self.name.clone(), self.uri.clone(), version, text)
    }

    /// Returns the text with its half-typed definitions made to parse.
    pub fn recovered(&self) -> Arc<str> {
        let recover = || recovery::recover_definitions(self.lines.content()).into();
        self.recovered.get_or_init(recover).clone()
    }
}

/// Returns the path by which to compare files. The editor, the search of a directory and a
/// kustomization can each reach one file through different links.
pub fn real_path(name: &str) -> PathBuf {
    std::fs::canonicalize(name).unwrap_or_else(|_| name.into())
}

fn replace_range(text: Arc<str>, range: Range, replacement: &str) -> Arc<str> {
    let lines = Lines::new(text);
    let start = lines.offset(range.start);
    let end = lines.offset(range.end).max(start);
    let parts = [&lines.text[..start], replacement, &lines.text[end..]];
    parts.concat().into()
}
