//! The folders and the open buffers, and the projects that are made of them. A copy is cheap, and does not change.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::buffer::Buffer;
use crate::analysis::change_set::Checker;
use crate::analysis::{Analysis, Settings};
use crate::capi::patcher::PatcherRegistry;
use crate::input::{Document, Index, Input, LoadError, files};
use crate::value::placeholder;

#[derive(Clone, Default)]
pub struct Workspace {
    pub folders: Vec<PathBuf>,
    pub settings: Settings,
    pub buffers: BTreeMap<Arc<str>, Arc<Buffer>>,
    /// The classes, templates and other definitions, as of the last reading of the folders.
    pub definitions: Option<Arc<[Document]>>,
    /// The real paths of the files that are judged only through a build, as of then.
    pub built_from: Arc<std::collections::BTreeSet<PathBuf>>,
}

/// Which text of a buffer is read.
#[derive(Clone, Copy)]
pub enum Wording {
    AsTyped,
    Mended,
}

impl Workspace {
    /// Where the search for a configuration starts: the first folder, or else beside an open file.
    pub fn home(&self) -> &Path {
        let beside = || {
            self.buffers
                .keys()
                .filter_map(|name| Path::new(&**name).parent())
                .find(|it| it.is_absolute())
        };
        self.folders
            .first()
            .map(PathBuf::as_path)
            .or_else(beside)
            .unwrap_or(Path::new("."))
    }

    pub fn includes(&self, buffer: &Buffer) -> bool {
        !self.settings.excludes.holds(Path::new(&*buffer.name))
    }

    pub fn definitions(&self) -> &[Document] {
        self.definitions.as_deref().unwrap_or_default()
    }

    /// A request can come before the background has read the folders for the first time.
    pub fn know_definitions(&mut self) {
        if self.definitions.is_none() {
            self.definitions = Some(self.read_all(Wording::AsTyped).documents.into());
        }
    }

    /// Every file, with the buffers in place of what the disk has for them.
    pub fn read_all(&self, wording: Wording) -> Index {
        let folders: Vec<Input> = self.folders.iter().cloned().map(Input::Path).collect();
        let found = files::find(&folders, &self.settings.snapshot, &|path| {
            self.settings.excludes.holds(path)
        });
        let open: HashSet<PathBuf> = self
            .buffers
            .keys()
            .map(|name| real_path(Path::new(&**name)))
            .collect();
        let closed = found
            .files
            .iter()
            .map(|file| file.path())
            .filter(|path| !open.contains(&real_path(path)));
        let mut inputs = self.open_inputs(wording);
        inputs.extend(closed.map(|path| Input::Path(path.to_owned())));
        let mut index = Analysis::read(&inputs, &self.settings_with_buffers(wording));
        index
            .load_errors
            .extend(found.unreadable.into_iter().map(LoadError::Unreadable));
        index
    }

    /// The buffers, and the known definitions that they may have to do with. Its cost does not grow with the fleet.
    pub fn read_open(&self, wording: Wording) -> Index {
        let mut index = Analysis::read(
            &self.open_inputs(wording),
            &self.settings_with_buffers(wording),
        );
        let open: HashSet<PathBuf> = self
            .buffers
            .keys()
            .map(|name| real_path(Path::new(&**name)))
            .collect();
        let is_mentioned = |word: &str| {
            self.buffers
                .values()
                .any(|buffer| buffer.lines.text.contains(word))
        };
        let system = |document: &Document| {
            ["kro.run", "crossplane.io"]
                .into_iter()
                .find(|it| document.group().ends_with(it))
        };
        let is_related = |document: &Document| match document.kind() {
            "ClusterClass" => {
                placeholder::occurs_in(document.name())
                    || is_mentioned(document.name())
                    || is_mentioned("${")
                    || index
                        .documents
                        .iter()
                        .any(|open| document.source.text.contains(open.name()))
            }
            _ => system(document).is_none_or(is_mentioned),
        };
        let related = self
            .definitions()
            .iter()
            .filter(|document| is_related(document));
        let closed = related
            .filter(|document| !open.contains(&real_path(Path::new(&*document.source.file))));
        let closed: Vec<Document> = closed.cloned().collect();
        index.documents.extend(closed);
        // As if no file were open, so that a tab changes no finding.
        index
            .documents
            .sort_by(|a, b| a.source.file.cmp(&b.source.file));
        index
    }

    pub fn analysis(&self, index: Index) -> Analysis {
        Analysis::new(index, self.settings.clone())
    }

    /// Checks the buffers together with the files of the definitions that they may have to do with.
    pub fn checker<'a>(&self, patchers: &'a PatcherRegistry) -> Checker<'a> {
        let documents = self.read_open(Wording::AsTyped).documents;
        let mut closed: Vec<&str> = documents.iter().map(|own| &*own.source.file).collect();
        closed.retain(|name| !self.buffers.contains_key(*name));
        closed.dedup();

        let mut inputs = self.open_inputs(Wording::AsTyped);
        inputs.extend(closed.into_iter().map(|name| Input::Path(name.into())));
        Checker {
            inputs,
            settings: self.settings_with_buffers(Wording::AsTyped),
            patchers,
        }
    }

    /// The settings, with the text of each open file in place of what the disk has for it.
    fn settings_with_buffers(&self, wording: Wording) -> Settings {
        let texts = self
            .buffers
            .values()
            .filter(|buffer| has_path(buffer))
            .map(|buffer| (PathBuf::from(&*buffer.name), text_of(buffer, wording)));
        Settings {
            snapshot: self.settings.snapshot.with_texts(texts),
            ..self.settings.clone()
        }
    }

    fn open_inputs(&self, wording: Wording) -> Vec<Input> {
        let mut inputs = Vec::new();
        for buffer in self.buffers.values().filter(|buffer| self.includes(buffer)) {
            if has_path(buffer) {
                inputs.push(Input::Path(PathBuf::from(&*buffer.name)));
            } else {
                inputs.push(Input::Text {
                    name: buffer.name.clone(),
                    text: text_of(buffer, wording),
                });
            }
        }
        inputs
    }
}

/// A buffer that has never been saved has a name that is not a path.
fn has_path(buffer: &Buffer) -> bool {
    Path::new(&*buffer.name).is_absolute()
}

fn text_of(buffer: &Buffer, wording: Wording) -> Arc<str> {
    match wording {
        Wording::AsTyped => buffer.lines.text.clone(),
        Wording::Mended => buffer.mended(),
    }
}

/// The editor and the walk over a folder can reach one file through different links.
fn real_path(path: &Path) -> PathBuf {
    std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}
