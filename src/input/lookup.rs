//! Finds an object by its name and namespace.
//!
//! If several objects have the name, the one whose file is nearest wins. The order of the inputs
//! never matters.

use std::borrow::Borrow;
use std::hash::Hash;
use std::path::{Component, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::document::Document;
use crate::value::{Value, placeholder};

const TEST_DIRECTORIES: [&str; 3] = ["test", "tests", "testdata"];

/// An index of items by a key, such as their name. Each item comes from a document, which gives it
/// a file and a namespace.
pub struct Lookup<K, T> {
    by_key: FxHashMap<K, SameKey<T>>,
    /// The directory that relative paths start from.
    current_directory: PathBuf,
}

/// The items that have one key.
struct SameKey<T> {
    entries: Vec<Entry<T>>,
    /// The entries at each distance from each path. It is empty if there is only one entry.
    by_proximity: FxHashMap<(Proximity, PathBuf), Neighbors>,
}

struct Entry<T> {
    item: T,
    file: PathBuf,
    namespace: Option<String>,
    /// The position of the first entry with equal content, so copies have the same number.
    content_id: usize,
}

/// How near two files are. A greater value is nearer.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Proximity {
    /// Both are somewhere below a directory whose path has this many components.
    Below(usize),
    SameDirectory,
    SameFile,
}

/// The positions of the entries around one path.
///
/// Each list has only one of several equal copies, so many copies are as fast to search as one.
#[derive(Default)]
struct Neighbors {
    all: Vec<usize>,
    by_namespace: FxHashMap<String, Vec<usize>>,
    /// The entries whose namespace is absent or has a placeholder.
    in_unknown_namespace: Vec<usize>,
    seen_contents: FxHashSet<usize>,
    seen_contents_by_namespace: FxHashSet<(Option<String>, usize)>,
}

/// The items that are nearest to a file.
struct Nearest<'a, T> {
    proximity: Proximity,
    items: Vec<&'a T>,
}

impl<K: Hash + Eq, T> Lookup<K, T> {
    /// Indexes some items. Two items with the same key are copies if their `content` is equal.
    pub fn new<'d>(
        items: impl IntoIterator<Item = (K, &'d Document, T)>,
        content: impl Fn(&T) -> Value,
    ) -> Self {
        let current_directory = std::env::current_dir().unwrap_or_default();
        let mut by_key: FxHashMap<K, SameKey<T>> = FxHashMap::default();
        for (key, document, item) in items {
            let same_key = by_key.entry(key).or_insert_with(|| SameKey {
                entries: Vec::new(),
                by_proximity: FxHashMap::default(),
            });
            same_key.entries.push(Entry {
                item,
                file: absolute_path(&current_directory, document),
                namespace: document.namespace().map(str::to_owned),
                content_id: 0,
            });
        }

        for same_key in by_key.values_mut() {
            if same_key.entries.len() > 1 {
                same_key.index_by_proximity(&content);
            }
        }
        Lookup {
            by_key,
            current_directory,
        }
    }

    /// Returns the item with a key that is nearest to `from`, or several if they differ and are
    /// equally near. An absent namespace matches any.
    pub fn find<Q: Hash + Eq + ?Sized>(
        &self,
        key: &Q,
        namespace: Option<&str>,
        from: &Document,
    ) -> Vec<&T>
    where
        K: Borrow<Q>,
    {
        let Some(same_key) = self.by_key.get(key) else {
            return Vec::new();
        };
        // This is the usual case in a fleet, and needs no work on paths.
        if let [only] = &same_key.entries[..]
            && only.may_be_in(namespace)
        {
            return vec![&only.item];
        }

        let file = absolute_path(&self.current_directory, from);
        match same_key.nearest(namespace, &file) {
            Some(nearest) => nearest.items,
            None => Vec::new(),
        }
    }

    /// Like [`Lookup::find`], for the items that have any of several keys.
    pub fn find_among<'k>(
        &self,
        keys: impl Iterator<Item = &'k K>,
        namespace: Option<&str>,
        from: &Document,
    ) -> Vec<&T>
    where
        K: 'k,
    {
        let file = absolute_path(&self.current_directory, from);
        let found: Vec<Nearest<T>> = keys
            .filter_map(|key| self.by_key.get(key)?.nearest(namespace, &file))
            .collect();
        let best = found.iter().map(|nearest| nearest.proximity).max();

        let mut items = Vec::new();
        for nearest in found {
            if Some(nearest.proximity) == best {
                items.extend(nearest.items);
            }
        }
        items
    }

    /// Returns all items with a key, in any file and any namespace.
    pub fn all<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> impl Iterator<Item = &T> + use<'_, Q, K, T>
    where
        K: Borrow<Q>,
    {
        let entries = match self.by_key.get(key) {
            Some(same_key) => &same_key.entries[..],
            None => &[],
        };
        entries.iter().map(|entry| &entry.item)
    }
}

impl<T> Entry<T> {
    fn may_be_in(&self, namespace: Option<&str>) -> bool {
        match (&self.namespace, namespace) {
            (Some(own), Some(wanted)) => placeholder::may_equal(own, wanted),
            _ => true,
        }
    }
}

impl<T> SameKey<T> {
    fn index_by_proximity(&mut self, content: impl Fn(&T) -> Value) {
        let mut content_ids: FxHashMap<Value, usize> = FxHashMap::default();
        for (position, entry) in self.entries.iter_mut().enumerate() {
            entry.content_id = *content_ids.entry(content(&entry.item)).or_insert(position);
            for (proximity, path) in surroundings(&entry.file) {
                let neighbors = self.by_proximity.entry((proximity, path.to_owned()));
                neighbors.or_default().add(position, entry);
            }
        }
    }

    fn nearest(&self, namespace: Option<&str>, from: &Path) -> Option<Nearest<'_, T>> {
        for (proximity, path) in surroundings(from) {
            let positions = self.positions_at(proximity, path, namespace);
            if !positions.is_empty() {
                let items = positions.iter().map(|&at| &self.entries[at].item).collect();
                return Some(Nearest { proximity, items });
            }
        }
        None
    }

    fn positions_at(
        &self,
        proximity: Proximity,
        path: &Path,
        namespace: Option<&str>,
    ) -> Vec<usize> {
        // A single entry is not in `by_proximity`.
        if let [only] = &self.entries[..]
            && only.may_be_in(namespace)
            && surroundings(&only.file).any(|own| own == (proximity, path))
        {
            return vec![0];
        }
        match self.by_proximity.get(&(proximity, path.to_owned())) {
            Some(neighbors) => self.in_namespace(neighbors, namespace),
            None => Vec::new(),
        }
    }

    /// An entry that states the wanted namespace wins over one that only may be in it.
    fn in_namespace(&self, neighbors: &Neighbors, namespace: Option<&str>) -> Vec<usize> {
        let unknown = &neighbors.in_unknown_namespace;
        let exact = match namespace {
            Some(namespace) => {
                let key = placeholder::without_defaults(namespace);
                let positions = neighbors.by_namespace.get(&key);
                positions.cloned().unwrap_or_default()
            }
            None => self.distinct(unknown, |entry| entry.namespace.is_none()),
        };

        if !exact.is_empty() {
            exact
        } else if namespace.is_none_or(placeholder::occurs_in) {
            neighbors.all.clone()
        } else {
            self.distinct(unknown, |entry| entry.may_be_in(namespace))
        }
    }

    /// The positions whose entries pass a test, without copies.
    fn distinct(&self, positions: &[usize], test: impl Fn(&Entry<T>) -> bool) -> Vec<usize> {
        let mut seen_contents = FxHashSet::default();
        let mut distinct = Vec::new();
        for &position in positions {
            let entry = &self.entries[position];
            if test(entry) && seen_contents.insert(entry.content_id) {
                distinct.push(position);
            }
        }
        distinct
    }
}

impl Neighbors {
    fn add<T>(&mut self, position: usize, entry: &Entry<T>) {
        if self.seen_contents.insert(entry.content_id) {
            self.all.push(position);
        }

        let written_namespace = entry.namespace.as_deref();
        let namespace = written_namespace.map(placeholder::without_defaults);
        let identity = (namespace.clone(), entry.content_id);
        if !self.seen_contents_by_namespace.insert(identity) {
            return;
        }

        if namespace.as_deref().is_none_or(placeholder::occurs_in) {
            self.in_unknown_namespace.push(position);
        }
        if let Some(namespace) = namespace {
            let positions = self.by_namespace.entry(namespace).or_default();
            positions.push(position);
        }
    }
}

/// Whether a document is in a test directory that `reader`, which refers to it, is outside of.
pub fn is_test_fixture(document: &Document, reader: &Document) -> bool {
    let current_directory = std::env::current_dir().unwrap_or_default();
    let file = absolute_path(&current_directory, document);
    let reader_file = absolute_path(&current_directory, reader);

    file.ancestors()
        .take_while(|directory| !reader_file.starts_with(directory))
        .any(|directory| {
            TEST_DIRECTORIES
                .iter()
                .any(|name| directory.ends_with(name))
        })
}

/// A file, its directory and each directory above it, from the nearest to the farthest.
fn surroundings(file: &Path) -> impl Iterator<Item = (Proximity, &Path)> {
    let own = [
        (Proximity::SameFile, file),
        (Proximity::SameDirectory, file.parent().unwrap_or(file)),
    ];
    let above = file.ancestors().skip(1).map(|directory| {
        let depth = directory.components().count();
        (Proximity::Below(depth), directory)
    });
    // Files on different Windows drives have no directory in common.
    let anywhere = (Proximity::Below(0), Path::new(""));

    own.into_iter().chain(above).chain([anywhere])
}

/// The path of a document's file. It is the same for `a/b.yaml`, `./a/b.yaml` and `a/../a/b.yaml`.
fn absolute_path(current_directory: &Path, document: &Document) -> PathBuf {
    let mut path = current_directory.to_owned();
    for component in Path::new(&*document.source.file).components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                path.pop();
            }
            _ => path.push(component),
        }
    }
    path
}
