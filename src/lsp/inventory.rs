//! The definitions and the builds that were found when the whole workspace was last read.
//!
//! A build replaces the files that go into it, so its definitions exist twice: as their author
//! wrote them, and as built. The inventory has both, and knows which comes from which. That lets
//! the server answer from the written text, without running kustomize or helm.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::buffer::real_path;
use crate::analysis::{Analysis, Settings};
use crate::input::build::{Builds, Part, Role};
use crate::input::{Document, Index, Input};

/// The classes, templates and other definitions of a workspace, and its builds.
#[derive(Default)]
pub struct Inventory {
    /// The definitions as they are written, and those that exist only as the output of a build.
    pub definitions: Vec<Document>,
    /// By the name of their output.
    pub builds: BTreeMap<Arc<str>, Build>,
    /// The files that are checked only through a build, by their real paths.
    roles: HashMap<PathBuf, Role>,
}

/// One run of kustomize or helm, whether or not it succeeded.
pub struct Build {
    pub parts: Vec<Part>,
    /// The definitions in its output that are also written in one of its parts.
    pub copies: Vec<BuiltCopy>,
}

/// A written definition as it comes out of a build.
pub struct BuiltCopy {
    pub document: Document,
    pub original: DefinitionId,
}

/// Identifies a written definition, also after its file has been edited.
#[derive(Clone, PartialEq, Eq)]
pub struct DefinitionId {
    pub real_path: PathBuf,
    pub name: String,
    pub namespace: Option<String>,
}

impl DefinitionId {
    fn of(document: &Document) -> DefinitionId {
        DefinitionId {
            real_path: real_path(&document.location().file),
            name: document.name().to_owned(),
            namespace: document.namespace().map(str::to_owned),
        }
    }
}

impl Inventory {
    /// Takes stock of `index`, which was read with `settings`.
    pub fn new(index: &Index, settings: &Settings) -> Inventory {
        let mut inventory = Inventory::default();
        for record in &index.builds {
            for part in &record.parts {
                if index.built_from.contains(part.real_path()) {
                    let path = part.real_path().to_owned();
                    inventory.roles.insert(path, part.role);
                }
            }
            let build = Build {
                parts: record.parts.clone(),
                copies: Vec::new(),
            };
            inventory.builds.insert(record.output_name.clone(), build);
        }

        let mut built = Vec::new();
        for document in &index.documents {
            if inventory.is_built(document) {
                built.push(document);
            } else {
                inventory.definitions.push(document.clone());
            }
        }

        if inventory.has_builds() {
            let parts = index.builds.iter().flat_map(|record| &record.parts);
            let replaced = parts.filter(|part| index.file(&part.file.name).is_none());
            let written = read_as_written(replaced, settings).documents;
            inventory.definitions.extend(written);
            inventory.add_built(built);
        }
        inventory
    }

    fn add_built(&mut self, built: Vec<&Document>) {
        let mut written_by_file: HashMap<PathBuf, Vec<&Document>> = HashMap::new();
        for document in &self.definitions {
            let path = real_path(&document.source.file);
            written_by_file.entry(path).or_default().push(document);
        }

        let mut only_built = Vec::new();
        for output in built.chunk_by(|left, right| left.source.file == right.source.file) {
            let Some(build) = self.builds.get_mut(&output[0].source.file) else {
                continue;
            };
            let originals = Originals::new(&build.parts, &written_by_file);
            for &document in output {
                match originals.of(document) {
                    Some(original) => build.copies.push(BuiltCopy {
                        document: document.clone(),
                        original: DefinitionId::of(original),
                    }),
                    None => only_built.push(document.clone()),
                }
            }
        }
        self.definitions.extend(only_built);
    }

    pub fn has_builds(&self) -> bool {
        !self.builds.is_empty()
    }

    /// Whether a document is the output of a build.
    pub fn is_built(&self, document: &Document) -> bool {
        self.builds.contains_key(&document.source.file)
    }

    /// Returns what builds do with a file, unless the file is checked as it is.
    pub fn role_of(&self, real_path: &Path) -> Option<Role> {
        self.roles.get(real_path).copied()
    }

    /// Returns the first build that a file goes into.
    pub fn build_with(&self, real_path: &Path) -> Option<(&Arc<str>, &Build)> {
        let is_file = |part: &Part| part.real_path() == real_path;
        let mut builds = self.builds.iter();
        builds.find(|(_, build)| build.parts.iter().any(is_file))
    }

    pub fn copies(&self) -> impl Iterator<Item = &BuiltCopy> {
        self.builds.values().flat_map(|build| &build.copies)
    }

    /// Returns an id that a written definition shares with all of its built copies.
    pub fn id_of(&self, document: &Document) -> DefinitionId {
        if let Some(build) = self.builds.get(&document.source.file) {
            for copy in &build.copies {
                if copy.document.kind() == document.kind()
                    && copy.document.name() == document.name()
                    && copy.document.namespace() == document.namespace()
                {
                    return copy.original.clone();
                }
            }
        }
        DefinitionId::of(document)
    }
}

/// Reads the parts that can hold whole objects, without building them.
pub fn read_as_written<'a>(parts: impl Iterator<Item = &'a Part>, settings: &Settings) -> Index {
    // Overlays share the files of their base.
    let mut inputs = BTreeMap::new();
    for part in parts {
        if matches!(part.role, Role::Resource | Role::Template) {
            let input = Input::Path(PathBuf::from(&*part.file.name));
            inputs.insert(part.real_path(), input);
        }
    }

    let inputs: Vec<Input> = inputs.into_values().collect();
    let settings = Settings {
        builds: Builds::Off,
        ..settings.clone()
    };
    Analysis::read(&inputs, &settings)
}

/// The written definitions that go into one build.
#[derive(Default)]
struct Originals<'a> {
    by_kind_and_name: HashMap<&'a str, HashMap<&'a str, &'a Document>>,
}

impl<'a> Originals<'a> {
    fn new(parts: &[Part], by_file: &HashMap<PathBuf, Vec<&'a Document>>) -> Originals<'a> {
        let mut originals = Originals::default();
        for part in parts {
            for &document in by_file.get(part.real_path()).into_iter().flatten() {
                let by_name = originals.by_kind_and_name.entry(document.kind());
                by_name.or_default().insert(document.name(), document);
            }
        }
        originals
    }

    /// Finds the written definition that a built one was made from.
    fn of(&self, built: &Document) -> Option<&'a Document> {
        let by_name = self.by_kind_and_name.get(built.kind())?;
        if let Some(original) = by_name.get(built.name()) {
            return Some(original);
        }
        // A patch can give any name, which is no obstacle if there is no other candidate.
        if by_name.len() == 1 {
            return by_name.values().next().copied();
        }

        // `namePrefix` and `nameSuffix` keep the written name inside the new one.
        let names = by_name.keys().filter(|name| built.name().contains(**name));
        let longest = names.max_by_key(|name| (name.len(), **name))?;
        by_name.get(longest).copied()
    }
}
