//! The directories and the open buffers, and the ways to read them.
//!
//! Reading everything gives what `varscope check` sees, builds included. Reading the open files
//! adds only the definitions that they need, from the [`Inventory`]. That runs no program, and its
//! cost does not grow with the number of Clusters or overlays.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::buffer::{Buffer, real_path};
use super::correction::Correction;
use super::inventory::{Build, BuiltCopy, Inventory};
use crate::analysis::change_set::Checker;
use crate::analysis::{Analysis, Settings};
use crate::capi::patcher::PatcherRegistry;
use crate::input::build::{Builds, KUSTOMIZATION_FILES, Role};
use crate::input::{Document, Index, Input};
use crate::value::placeholder;

/// The API groups of the other systems. Their definitions matter only to files that name them.
const OTHER_SYSTEMS: [&str; 2] = ["kro.run", "crossplane.io"];

/// What the editor is working on. A clone is cheap, and later edits do not change it.
#[derive(Clone, Default)]
pub struct Workspace {
    pub directories: Vec<PathBuf>,
    pub settings: Settings,
    pub buffers: BTreeMap<Arc<str>, Arc<Buffer>>,
    pub inventory: Arc<Inventory>,
    /// Whether `inventory` has been filled for these directories.
    pub has_inventory: bool,
    /// By the names of the files that were open at the last check of everything.
    pub corrections: Arc<BTreeMap<Arc<str>, Correction>>,
}

/// Which text of a buffer is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BufferText {
    AsTyped,
    /// With half-typed definitions made to parse.
    Recovered,
}

impl Workspace {
    /// Returns the directory where the search for `varscope.yaml` starts.
    pub fn home(&self) -> &Path {
        if let Some(first) = self.directories.first() {
            return first;
        }
        let saved = self.buffers.values().find(|buffer| buffer.has_path());
        let directory = saved.and_then(|buffer| buffer.path().parent());
        directory.unwrap_or(Path::new("."))
    }

    pub fn is_excluded(&self, buffer: &Buffer) -> bool {
        self.settings.excludes.holds(buffer.path())
    }

    /// Returns the buffer of a file that a finding names, perhaps through another link.
    pub fn buffer_of(&self, name: &str) -> Option<&Arc<Buffer>> {
        if let Some(buffer) = self.buffers.get(name) {
            return Some(buffer);
        }
        // Comparing file names first spares nearly every file the search for its real path.
        let file_name = Path::new(name).file_name();
        self.buffers.values().find(|buffer| {
            buffer.real_path.file_name() == file_name && buffer.real_path == real_path(name)
        })
    }

    /// Returns every known definition, written or built.
    pub fn definitions(&self) -> impl Iterator<Item = &Document> {
        let copies = self.inventory.copies().map(|copy| &copy.document);
        self.inventory.definitions.iter().chain(copies)
    }

    /// Reads every file, with the buffers in place of the files on disk. Updates the inventory.
    pub fn read_everything(&mut self, text: BufferText) -> Index {
        let settings = self.settings_with_buffers(text);
        let index = Analysis::read(&self.all_inputs(text), &settings);
        self.inventory = Arc::new(Inventory::new(&index, &settings));
        self.has_inventory = true;
        index
    }

    /// Reads every file as it is written, without building any.
    pub fn read_everything_unbuilt(&self, text: BufferText) -> Index {
        Analysis::read(&self.all_inputs(text), &self.settings_without_builds(text))
    }

    pub fn analyze(&self, index: Index) -> Analysis {
        Analysis::new(index, self.settings.clone())
    }

    /// Analyzes the open files for their findings.
    pub fn analyze_open_files(&self) -> Analysis {
        let texts = self.open_texts();
        let mut builds = self.builds_used_by(&texts);
        // The built copy of an open definition is out of date, and so are its findings.
        builds.retain(|build| !build.copies.iter().any(|copy| self.is_original_open(copy)));
        self.analyze(self.read_open(BufferText::AsTyped, &texts, &builds))
    }

    /// Analyzes the open files for hover, completion and navigation. `patched` is the object that
    /// the kustomize patch at the cursor produces, if the cursor is in one.
    pub fn analyze_for_requests(&self, patched: Option<Document>) -> Analysis {
        let mut texts = self.open_texts();
        texts.extend(patched.iter().map(|object| object.source.text.as_str()));

        // A patched definition stands for its build.
        let definition = patched.as_ref().filter(|object| object.kind() != "Cluster");
        let builds = match definition {
            Some(_) => Vec::new(),
            None => self.builds_used_by(&texts),
        };

        let mut index = self.read_open(BufferText::Recovered, &texts, &builds);
        index.documents.extend(definition.cloned());
        self.analyze(index)
    }

    /// Returns a checker for the buffers and the files of the definitions that they need.
    pub fn checker<'a>(&self, patchers: &'a PatcherRegistry) -> Checker<'a> {
        let index = self.read_open(BufferText::AsTyped, &self.open_texts(), &[]);
        let mut closed: Vec<&str> = Vec::new();
        for document in &index.documents {
            if !self.buffers.contains_key(&document.source.file) {
                closed.push(&document.source.file);
            }
        }
        closed.dedup();

        let mut inputs = self.open_inputs(BufferText::AsTyped, |buffer| !self.is_patch(buffer));
        inputs.extend(closed.into_iter().map(|name| Input::Path(name.into())));
        // Fixes edit the written files, and the editor must not wait for kustomize.
        inputs.retain(|input| !matches!(input, Input::Path(path) if is_kustomization(path)));
        Checker {
            inputs,
            settings: self.settings_with_buffers(BufferText::AsTyped),
            patchers,
        }
    }

    /// Returns the settings, with the text of each open file in place of the file on disk.
    pub fn settings_with_buffers(&self, text: BufferText) -> Settings {
        let saved = self.buffers.values().filter(|buffer| buffer.has_path());
        let texts = saved.map(|buffer| (buffer.path().to_owned(), self.text_of(buffer, text)));
        Settings {
            snapshot: self.settings.snapshot.with_texts(texts),
            ..self.settings.clone()
        }
    }

    fn settings_without_builds(&self, text: BufferText) -> Settings {
        Settings {
            builds: Builds::Off,
            ..self.settings_with_buffers(text)
        }
    }

    /// Reads the buffers as they are written. Adds the definitions that `texts` may need, and the
    /// definitions of `builds`.
    fn read_open(&self, text: BufferText, texts: &[&str], builds: &[&Build]) -> Index {
        // A patch holds parts of objects, which would look like broken ones.
        let inputs = self.open_inputs(text, |buffer| !self.is_patch(buffer));
        let mut index = Analysis::read(&inputs, &self.settings_without_builds(text));

        let mut closed = Vec::new();
        for definition in &self.inventory.definitions {
            let is_read_afresh = !self.inventory.is_built(definition)
                && self.buffer_of(&definition.source.file).is_some();
            if !is_read_afresh && may_be_needed(definition, texts, &index.documents) {
                closed.push(definition.clone());
            }
        }
        for build in builds {
            closed.extend(build.copies.iter().map(|copy| copy.document.clone()));
        }

        // The order is the same as if no file were open, so that opening one changes no finding.
        let documents = &mut index.documents;
        documents.extend(closed);
        documents.sort_by(|left, right| left.source.file.cmp(&right.source.file));
        index
    }

    /// Returns the builds whose classes the open Clusters may use in place of the written ones.
    fn builds_used_by(&self, texts: &[&str]) -> Vec<&Build> {
        let inventory = &self.inventory;
        let with_definitions: HashSet<&PathBuf> = inventory
            .copies()
            .map(|copy| &copy.original.real_path)
            .collect();

        // A Cluster in an overlay uses the class as that overlay patches it.
        let mut names = BTreeSet::new();
        for buffer in self.buffers.values() {
            if !with_definitions.contains(&buffer.real_path)
                && let Some((name, _)) = inventory.build_with(&buffer.real_path)
            {
                names.insert(name);
            }
        }

        let mut used = Vec::new();
        for (name, build) in &inventory.builds {
            let is_named = |copy| is_named_as_built(copy, texts);
            if names.contains(name) || build.copies.iter().any(is_named) {
                used.push(build);
            }
        }
        used
    }

    fn is_original_open(&self, copy: &BuiltCopy) -> bool {
        let mut buffers = self.buffers.values();
        buffers.any(|buffer| buffer.real_path == copy.original.real_path)
    }

    fn is_patch(&self, buffer: &Buffer) -> bool {
        self.inventory.role_of(&buffer.real_path) == Some(Role::Patch)
    }

    fn open_texts(&self) -> Vec<&str> {
        let buffers = self.buffers.values();
        buffers.map(|buffer| &*buffer.lines.text).collect()
    }

    fn all_inputs(&self, text: BufferText) -> Vec<Input> {
        let mut inputs = self.open_inputs(text, |_| true);
        inputs.extend(self.directories.iter().cloned().map(Input::Path));
        inputs
    }

    fn open_inputs(&self, text: BufferText, is_wanted: impl Fn(&Buffer) -> bool) -> Vec<Input> {
        let mut inputs = Vec::new();
        for buffer in self.buffers.values() {
            if self.is_excluded(buffer) || !is_wanted(buffer) {
                continue;
            }
            if buffer.has_path() {
                inputs.push(Input::Path(buffer.path().to_owned()));
            } else {
                inputs.push(Input::Text {
                    name: buffer.name.clone(),
                    text: self.text_of(buffer, text),
                });
            }
        }
        inputs
    }

    fn text_of(&self, buffer: &Buffer, text: BufferText) -> Arc<str> {
        // The other parts of a build, such as Helm templates, need not be YAML at all.
        let role = self.inventory.role_of(&buffer.real_path);
        let is_yaml = matches!(role, None | Some(Role::Resource | Role::Patch));
        if text == BufferText::Recovered && is_yaml {
            buffer.recovered()
        } else {
            buffer.lines.text.clone()
        }
    }
}

pub fn is_kustomization(path: &Path) -> bool {
    KUSTOMIZATION_FILES.iter().any(|name| path.ends_with(name))
}

/// Whether a closed definition may matter to the open `texts`, or to the `open` definitions.
fn may_be_needed(definition: &Document, texts: &[&str], open: &[Document]) -> bool {
    if definition.kind() == "ClusterClass" {
        // A placeholder on either side can make any name match.
        let may_be_named = placeholder::occurs_in(definition.name())
            || mentions(texts, definition.name())
            || mentions(texts, "${");
        let may_use = |template: &Document| definition.source.text.contains(template.name());
        return may_be_named || open.iter().any(may_use);
    }

    for system in OTHER_SYSTEMS {
        if definition.group().ends_with(system) {
            return mentions(texts, system);
        }
    }
    true
}

/// Whether `texts` refer to a class by a name or a namespace that only a build gives it.
fn is_named_as_built(copy: &BuiltCopy, texts: &[&str]) -> bool {
    let built = &copy.document;
    if built.kind() != "ClusterClass" || !mentions(texts, built.name()) {
        return false;
    }
    if built.name() != copy.original.name {
        return true;
    }

    let is_moved = built.namespace() != copy.original.namespace.as_deref();
    is_moved && built.namespace().is_some_and(|name| mentions(texts, name))
}

fn mentions(texts: &[&str], word: &str) -> bool {
    texts.iter().any(|text| text.contains(word))
}
