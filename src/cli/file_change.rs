//! Applies edits to a file, for every command that changes one. The file keeps its encoding and its byte order mark.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::Console;
use super::save::save;
use crate::analysis::fixing::Changes;
use crate::error::{Error, Result};
use crate::input::files::{self, File};
use crate::report::unified;
use crate::text::edit::{self, Edit};
use crate::text::{LineIndex, Source};

pub struct FileChange<'a> {
    file: &'a File,
    /// What the byte order mark says, if there is one.
    marked: Option<&'static Encoding>,
    old: String,
    new: String,
}

impl<'a> FileChange<'a> {
    /// `sources` are the documents that the edits were made for. An error is the cause of the refusal.
    pub fn new(
        file: &'a File,
        edits: &[Edit],
        sources: &[&Source],
    ) -> std::result::Result<FileChange<'a>, String> {
        let FileChange { marked, old, .. } = FileChange::none(file)?;
        let lines = LineIndex::new(&old);
        let is_unchanged = |source: &&Source| {
            old[lines.offset_of(&old, source.first_line as usize - 1, source.indent)..]
                .starts_with(&source.text)
        };
        // The items of a list share one document.
        let distinct = sources
            .chunk_by(|a, b| std::ptr::eq(*a, *b))
            .map(|same| same[0]);
        if !distinct.into_iter().all(|source| is_unchanged(&source)) {
            return Err("it changed while it was read".to_owned());
        }
        let new = edit::apply(&old, edits).ok_or("two edits overlap")?;
        Ok(FileChange {
            file,
            marked,
            old,
            new,
        })
    }

    /// For a file that is to have the text `old`.
    pub fn whole(
        file: &'a File,
        old: &str,
        new: &str,
    ) -> std::result::Result<FileChange<'a>, String> {
        let change = Some(FileChange::none(file)?)
            .filter(|change| change.old == old)
            .ok_or("it changed while it was read")?;
        Ok(FileChange {
            new: new.to_owned(),
            ..change
        })
    }

    fn none(file: &'a File) -> std::result::Result<FileChange<'a>, String> {
        let bytes = file
            .open()
            .and_then(files::read_limited)
            .map_err(|error| error.to_string())?;
        let marked = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
        let old = files::decode(bytes.clone()).map_err(|error| error.to_string())?;
        if encoded(&old, marked) != bytes {
            return Err("some of its bytes are no text, and would be lost".to_owned());
        }
        Ok(FileChange {
            file,
            marked,
            new: old.clone(),
            old,
        })
    }

    pub fn save(&self) -> Result<()> {
        save(self.file.path(), &encoded(&self.new, self.marked))
    }

    pub fn diff(&self) -> String {
        let mark = if self.marked == Some(UTF_8) {
            "\u{feff}"
        } else {
            ""
        };
        let [old, new] = [&self.old, &self.new].map(|text| format!("{mark}{text}"));
        unified::diff(std::path::Path::new(&*self.file.name), &old, &new)
    }
}

fn encoded(text: &str, marked: Option<&'static Encoding>) -> Vec<u8> {
    let Some(encoding) = marked else {
        return text.into();
    };
    let text = format!("\u{feff}{text}");
    // encoding_rs writes no UTF-16.
    if encoding == UTF_16LE {
        text.encode_utf16().flat_map(u16::to_le_bytes).collect()
    } else if encoding == UTF_16BE {
        text.encode_utf16().flat_map(u16::to_be_bytes).collect()
    } else {
        text.into_bytes()
    }
}

/// Writes the changes, or else prints them as a diff. Nothing is written unless all files can take theirs.
pub fn carry_out(changes: &Changes, writes: bool, console: &mut Console) -> Result<()> {
    let files: Vec<File> = changes
        .keys()
        .map(|name| File::stored(&Default::default(), name.as_ref().as_ref()))
        .collect();
    let mut prepared = Vec::new();
    for (file, (old, new)) in files.iter().zip(changes.values()) {
        prepared.push(
            FileChange::whole(file, old, new)
                .map_err(|cause| Error::input(format!("cannot change {}: {cause}", file.name)))?,
        );
    }
    if !writes {
        return prepared
            .iter()
            .try_for_each(|change| console.print_diff(&change.diff()));
    }
    for (position, change) in prepared.iter().enumerate() {
        // The files belong together, so those that are written go back when another fails.
        change.save().inspect_err(|_| {
            prepared[..position]
                .iter()
                .for_each(|it| drop(save(it.file.path(), &encoded(&it.old, it.marked))))
        })?;
    }
    Ok(())
}
