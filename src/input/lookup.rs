//! The one search for an object by its name. Among namesakes the nearest wins, whatever the order of the inputs.

use std::borrow::Borrow;
use std::hash::Hash;
use std::path::{Component, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::Document;
use crate::value::{Value, placeholder};

/// Items by a key such as their name. Each item comes from a document, which says where it is.
pub struct Lookup<K, T> {
    by_key: FxHashMap<K, Namesakes<T>>,
    /// What relative paths start from.
    current_folder: PathBuf,
}

struct Namesakes<T> {
    entries: Vec<Entry<T>>,
    /// The entries around each path. Empty when there is only one.
    by_vicinity: FxHashMap<(Vicinity, PathBuf), Neighbours>,
}

struct Entry<T> {
    item: T,
    file: PathBuf,
    namespace: Option<String>,
    /// The same for equal copies.
    edition: usize,
}

/// From the farthest to the nearest.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Vicinity {
    /// Somewhere below a folder that is this deep.
    Below(usize),
    SameFolder,
    SameFile,
}

/// Positions of entries. Each list has one entry of each edition, so that many copies cost no more than one.
#[derive(Default)]
struct Neighbours {
    all: Vec<usize>,
    by_namespace: FxHashMap<String, Vec<usize>>,
    /// Those whose namespace is absent or holds a placeholder.
    unbound: Vec<usize>,
    editions: FxHashSet<usize>,
    namespaced_editions: FxHashSet<(Option<String>, usize)>,
}

impl<K: Hash + Eq, T> Lookup<K, T> {
    /// Two namesakes are copies of one another when `content` gives the same for both.
    pub fn new<'d>(
        items: impl IntoIterator<Item = (K, &'d Document, T)>,
        content: impl Fn(&T) -> Value,
    ) -> Self {
        let current_folder = std::env::current_dir().unwrap_or_default();
        let mut by_key: FxHashMap<K, Namesakes<T>> = FxHashMap::default();
        for (key, document, item) in items {
            let (file, namespace) = (
                whole_path(&current_folder, document),
                document.namespace().map(str::to_owned),
            );
            let new = || Namesakes {
                entries: Vec::new(),
                by_vicinity: FxHashMap::default(),
            };
            by_key.entry(key).or_insert_with(new).entries.push(Entry {
                item,
                file,
                namespace,
                edition: 0,
            });
        }
        by_key
            .values_mut()
            .filter(|it| it.entries.len() > 1)
            .for_each(|namesakes| namesakes.arrange(&content));
        Lookup {
            by_key,
            current_folder,
        }
    }

    /// The nearest to `from`. Several come back when they differ and are equally near. An absent namespace matches any.
    pub fn find<Q: Hash + Eq + ?Sized>(
        &self,
        key: &Q,
        namespace: Option<&str>,
        from: &Document,
    ) -> Vec<&T>
    where
        K: Borrow<Q>,
    {
        let Some(namesakes) = self.by_key.get(key) else {
            return Vec::new();
        };
        match &namesakes.entries[..] {
            [only] if only.may_be_in(namespace) => vec![&only.item],
            _ => {
                namesakes
                    .nearest(namespace, &whole_path(&self.current_folder, from))
                    .1
            }
        }
    }

    /// The same among those with any of several keys.
    pub fn find_among<'k>(
        &self,
        keys: impl Iterator<Item = &'k K>,
        namespace: Option<&str>,
        from: &Document,
    ) -> Vec<&T>
    where
        K: 'k,
    {
        let file = whole_path(&self.current_folder, from);
        let found: Vec<_> = keys
            .filter_map(|key| Some(self.by_key.get(key)?.nearest(namespace, &file)))
            .collect();
        let best = found.iter().filter_map(|(vicinity, _)| *vicinity).max();
        found
            .into_iter()
            .filter(|(vicinity, _)| *vicinity == best)
            .flat_map(|(_, items)| items)
            .collect()
    }

    /// All with a key, however far away.
    pub fn all<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> impl Iterator<Item = &T> + use<'_, Q, K, T>
    where
        K: Borrow<Q>,
    {
        self.by_key
            .get(key)
            .into_iter()
            .flat_map(|namesakes| &namesakes.entries)
            .map(|entry| &entry.item)
    }
}

impl<T> Entry<T> {
    fn may_be_in(&self, namespace: Option<&str>) -> bool {
        self.namespace
            .as_deref()
            .zip(namespace)
            .is_none_or(|(own, wanted)| placeholder::may_equal(own, wanted))
    }
}

impl<T> Namesakes<T> {
    fn arrange(&mut self, content: impl Fn(&T) -> Value) {
        let mut editions: FxHashMap<Value, usize> = FxHashMap::default();
        for (position, entry) in self.entries.iter_mut().enumerate() {
            entry.edition = *editions.entry(content(&entry.item)).or_insert(position);
            for (vicinity, path) in vicinities(&entry.file) {
                self.by_vicinity
                    .entry((vicinity, path.to_owned()))
                    .or_default()
                    .add(position, entry);
            }
        }
    }

    fn nearest(&self, namespace: Option<&str>, from: &Path) -> (Option<Vicinity>, Vec<&T>) {
        for (vicinity, path) in vicinities(from) {
            let positions = match &self.entries[..] {
                [only]
                    if only.may_be_in(namespace)
                        && vicinities(&only.file).any(|own| own == (vicinity, path)) =>
                {
                    vec![0]
                }
                _ => match self.by_vicinity.get(&(vicinity, path.to_owned())) {
                    Some(neighbours) => self.in_namespace(neighbours, namespace),
                    None => Vec::new(),
                },
            };
            if !positions.is_empty() {
                return (
                    Some(vicinity),
                    positions
                        .into_iter()
                        .map(|position| &self.entries[position].item)
                        .collect(),
                );
            }
        }
        (None, Vec::new())
    }

    /// One that states the namespace comes before one that only may be in it.
    fn in_namespace(&self, neighbours: &Neighbours, namespace: Option<&str>) -> Vec<usize> {
        let chosen = |positions: &[usize], test: &dyn Fn(&Entry<T>) -> bool| -> Vec<usize> {
            let mut editions = FxHashSet::default();
            let passing = positions
                .iter()
                .copied()
                .filter(|&position| test(&self.entries[position]));
            passing
                .filter(|&position| editions.insert(self.entries[position].edition))
                .collect()
        };
        let stated = match namespace {
            Some(namespace) => neighbours
                .by_namespace
                .get(&placeholder::without_defaults(namespace))
                .cloned(),
            None => Some(chosen(&neighbours.unbound, &|entry| {
                entry.namespace.is_none()
            })),
        };
        match stated.filter(|positions| !positions.is_empty()) {
            Some(positions) => positions,
            None if namespace.is_none_or(placeholder::occurs_in) => neighbours.all.clone(),
            None => chosen(&neighbours.unbound, &|entry| entry.may_be_in(namespace)),
        }
    }
}

impl Neighbours {
    fn add<T>(&mut self, position: usize, entry: &Entry<T>) {
        if self.editions.insert(entry.edition) {
            self.all.push(position);
        }
        let namespace = entry
            .namespace
            .as_deref()
            .map(placeholder::without_defaults);
        if !self
            .namespaced_editions
            .insert((namespace.clone(), entry.edition))
        {
            return;
        }
        if namespace.as_deref().is_none_or(placeholder::occurs_in) {
            self.unbound.push(position);
        }
        if let Some(namespace) = namespace {
            self.by_namespace
                .entry(namespace)
                .or_default()
                .push(position);
        }
    }
}

/// Whether a document lies in a folder of tests that its reader is outside of.
pub fn is_test_fixture(document: &Document, reader: &Document) -> bool {
    let current_folder = std::env::current_dir().unwrap_or_default();
    let (file, from) = (
        whole_path(&current_folder, document),
        whole_path(&current_folder, reader),
    );
    let mut own_folders = file
        .ancestors()
        .take_while(|folder| !from.starts_with(folder));
    own_folders.any(|folder| {
        ["test", "tests", "testdata"]
            .iter()
            .any(|name| folder.ends_with(name))
    })
}

/// The file, its folder, and then each folder above it.
fn vicinities(file: &Path) -> impl Iterator<Item = (Vicinity, &Path)> {
    let own = [
        (Vicinity::SameFile, file),
        (Vicinity::SameFolder, file.parent().unwrap_or(file)),
    ];
    let above = file
        .ancestors()
        .skip(1)
        .map(|folder| (Vicinity::Below(folder.components().count()), folder));
    own.into_iter()
        .chain(above)
        .chain([(Vicinity::Below(0), Path::new(""))])
}

/// The same for `a/b.yaml`, `./a/b.yaml` and `a/../a/b.yaml`.
fn whole_path(current_folder: &Path, document: &Document) -> PathBuf {
    let mut whole = current_folder.to_owned();
    for part in Path::new(&*document.source.file).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = whole.pop(),
            _ => whole.push(part),
        }
    }
    whole
}
