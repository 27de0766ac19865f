//! Turns the edits of changes into the new text of each file.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::change::{Change, DropReason, Problem};
use crate::finding::fix::Edit;
use crate::input::{Snapshot, split};
use crate::text::edit::{self, EditedRanges, TextEdit};
use crate::text::{LineIndex, Source};
use crate::value::Path as FieldPath;
use crate::yaml::edit::{EditError, FieldEdit, has_sops_signature};
use crate::yaml::{self, Editor, Node};

/// The path by which a file is known here, however a finding or the command line spells it.
pub fn real_path(name: &str) -> PathBuf {
    Snapshot::work_tree().real_path_of_new(Path::new(name))
}

/// The text of a file before the pending changes.
pub struct FileText {
    /// The real path. A text that is in no file has the one that its name would have.
    pub path: PathBuf,
    pub text: Arc<str>,
    lines: LineIndex,
    is_signed: bool,
}

impl FileText {
    pub fn new(path: PathBuf, text: Arc<str>) -> FileText {
        // The signature covers all documents of the file, whichever of them holds it.
        let is_signed = split::chunks(text.as_bytes(), 1)
            .filter(|chunk| chunk.mentions("sops"))
            .filter_map(|chunk| yaml::parse_document(str::from_utf8(chunk.bytes).ok()?).ok())
            .any(|parsed| has_sops_signature(&parsed.root));
        FileText {
            path,
            lines: LineIndex::new(&text),
            text,
            is_signed,
        }
    }

    /// The bytes of a text that was read at a line and column, if it is still there.
    fn find(&self, line: u32, column: u32, text: &str) -> Result<Range<usize>, DropReason> {
        let line = line.saturating_sub(1) as usize;
        let start = self
            .lines
            .offset_of(&self.text, line, column.saturating_sub(1));
        let range = start..start + text.len();
        match self.text.get(range.clone()) {
            Some(found) if found == text => Ok(range),
            _ => Err(DropReason::FileChanged),
        }
    }

    fn find_document(&self, source: &Source) -> Result<Range<usize>, DropReason> {
        self.find(source.first_line, source.indent + 1, &source.text)
    }
}

/// The files that changes may edit, by the names that findings have for them.
pub type FileTexts = BTreeMap<Arc<str>, FileText>;

/// The new text of each edited file, by its real path.
pub type NewTexts = BTreeMap<PathBuf, Arc<str>>;

/// Applies changes, each of which comes with its position. Fails if any edit cannot be made.
pub fn apply<'a>(
    files: &FileTexts,
    changes: impl Iterator<Item = (usize, &'a Change)>,
) -> Result<NewTexts, Vec<Problem>> {
    let mut problems = Vec::new();
    let mut by_file: BTreeMap<&Path, FileEdits> = BTreeMap::new();
    for (position, change) in changes {
        for edit in &change.edits {
            let Some(file) = files.get(edit.file()) else {
                problems.push(problem(DropReason::FileChanged, position));
                continue;
            };
            let of_file = by_file
                .entry(&file.path)
                .or_insert_with(|| FileEdits::new(file));
            if let Err(reason) = of_file.add(position, edit) {
                problems.push(problem(reason, position));
            }
        }
    }

    let results: Vec<_> = by_file
        .into_par_iter()
        .map(|(path, edits)| (path, edits.new_text()))
        .collect();
    let mut texts = NewTexts::new();
    for (path, result) in results {
        match result {
            Ok(text) => texts.extend([(path.to_owned(), text.into())]),
            Err(found) => problems.extend(found),
        }
    }
    if problems.is_empty() {
        Ok(texts)
    } else {
        Err(problems)
    }
}

fn problem(reason: DropReason, change: usize) -> Problem {
    Problem {
        reason,
        suspects: vec![change],
    }
}

/// The edits of one file, each with the position of its change.
struct FileEdits<'a> {
    file: &'a FileText,
    text_edits: Vec<(usize, TextEdit)>,
    /// By the line and column at which the document starts.
    documents: BTreeMap<(u32, u32), DocumentEdits<'a>>,
}

/// The field edits of one document. They are applied together, so that it is parsed only once.
struct DocumentEdits<'a> {
    source: &'a Source,
    edits: Vec<PendingEdit<'a>>,
}

struct PendingEdit<'a> {
    change: usize,
    item: Option<&'a Node>,
    edit: &'a FieldEdit,
}

impl<'a> FileEdits<'a> {
    fn new(file: &'a FileText) -> FileEdits<'a> {
        FileEdits {
            file,
            text_edits: Vec::new(),
            documents: BTreeMap::new(),
        }
    }

    fn add(&mut self, change: usize, edit: &'a Edit) -> Result<(), DropReason> {
        if self.file.is_signed {
            return Err(EditError::Signed.into());
        }

        match edit {
            Edit::Field { source, item, edit } => {
                let start = (source.first_line, source.indent);
                let document = self.documents.entry(start).or_insert(DocumentEdits {
                    source,
                    edits: Vec::new(),
                });
                let item = item.as_ref();
                document.edits.push(PendingEdit { change, item, edit });
            }
            Edit::Document { source, text } => {
                let start = self.file.find_document(source)?.start;
                let edit = TextEdit::between(&source.text, text).shifted(start);
                self.text_edits.push((change, edit));
            }
            Edit::Underlined { location, text } => {
                let range =
                    self.file
                        .find(location.line, location.column, location.underlined_text())?;
                self.text_edits
                    .push((change, TextEdit::replace(range, text)));
            }
        }
        Ok(())
    }

    fn new_text(self) -> Result<String, Vec<Problem>> {
        let mut problems = Vec::new();
        let mut edits = Vec::new();
        let mut taken = EditedRanges::default();
        for document in self.documents.values() {
            match document.text_edit(self.file) {
                Ok(edit) => {
                    taken.insert(&edit.range);
                    edits.push(edit);
                }
                Err(found) => problems.extend(found),
            }
        }

        for (change, edit) in self.text_edits {
            if taken.overlaps(&edit.range) {
                problems.push(problem(DropReason::Overlaps, change));
            } else {
                taken.insert(&edit.range);
                edits.push(edit);
            }
        }

        if !problems.is_empty() {
            return Err(problems);
        }
        edit::apply(&self.file.text, edits).ok_or_else(|| {
            vec![Problem {
                reason: DropReason::Overlaps,
                suspects: Vec::new(),
            }]
        })
    }
}

impl DocumentEdits<'_> {
    fn text_edit(&self, file: &FileText) -> Result<TextEdit, Vec<Problem>> {
        let changes = || self.edits.iter().map(|pending| pending.change);
        let fail_all = |reason: DropReason| -> Vec<Problem> {
            changes()
                .map(|change| problem(reason.clone(), change))
                .collect()
        };
        let start = file.find_document(self.source).map_err(fail_all)?.start;
        let mut editor = Editor::new(&self.source.text).map_err(|error| fail_all(error.into()))?;

        let mut problems = Vec::new();
        let mut edits = Vec::new();
        for pending in &self.edits {
            match pending.within(&editor) {
                Ok(edit) => edits.push(edit),
                Err(error) => problems.push(problem(error.into(), pending.change)),
            }
        }
        if !problems.is_empty() {
            return Err(problems);
        }

        match editor.apply(edits) {
            Ok(()) => Ok(TextEdit::between(&self.source.text, editor.text()).shifted(start)),
            Err(error) => Err(vec![Problem {
                reason: error.into(),
                suspects: changes().collect(),
            }]),
        }
    }
}

impl PendingEdit<'_> {
    /// The edit with paths from the top of the document, if the editor can make it.
    fn within(&self, editor: &Editor) -> Result<FieldEdit, EditError> {
        let prefix = match self.item {
            Some(item) => editor.root().path_to(item),
            None => Some(FieldPath::default()),
        };
        let prefix = prefix.ok_or(EditError::UnsupportedLayout)?;
        let edit = self.edit.clone().below(&prefix);
        editor.check(&edit)?;
        Ok(edit)
    }
}
