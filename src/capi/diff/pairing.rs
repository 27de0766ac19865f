//! Keeps the Clusters of the old side as text, and finds among them the one that a new Cluster replaces.

use std::cell::LazyCell;
use std::hash::BuildHasher;
use std::sync::OnceLock;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Side;
use crate::capi::check::Observer;
use crate::capi::model::Cluster;
use crate::capi::reconcile::DesiredState;
use crate::input::{Document, Shelved};
use crate::value::placeholder;

/// Shelves each Cluster instead of checking it.
pub struct Recorder;

pub struct Record {
    pub(super) name: String,
    pub(super) document: Shelved,
    /// The hash of its `spec`, once another text has been compared with it.
    content: OnceLock<Option<u64>>,
    class: String,
}

impl Observer for Recorder {
    type Output = Record;

    fn instead(&self, document: &Document) -> Option<Record> {
        Some(Record {
            name: name_of(document),
            content: OnceLock::new(),
            class: class_of(document),
            document: Shelved::new(document),
        })
    }

    fn observe(&self, _: &Cluster, _: &DesiredState) -> Option<Record> {
        None
    }
}

#[derive(Default)]
pub struct Earlier {
    pub(super) records: Vec<Record>,
    by_name: FxHashMap<String, Vec<usize>>,
    /// Spares a large set of namesakes the search.
    by_file: FxHashMap<(String, String), Vec<usize>>,
}

/// How well two namesakes fit: equal objects first, then the same file, then the same class.
pub type Fit = (bool, bool, bool);

impl Earlier {
    pub fn add(&mut self, side: &Side, record: Record) {
        let positions = self.by_name.entry(record.name.clone()).or_default();
        if !positions.is_empty() {
            let file = side.within(record.document.file()).to_owned();
            self.by_file.entry((record.name.clone(), file)).or_default().push(self.records.len());
        }
        positions.push(self.records.len());
        self.records.push(record);
    }

    pub(super) fn find(&self, [old, new]: &[Side; 2], document: &Document) -> Option<(usize, Fit)> {
        const MOST_TRIED: usize = 256;
        let (name, file) = (name_of(document), new.within(&document.source.file));
        let namesakes = self.by_name.get(&name)?;
        let (content, class) = (LazyCell::new(|| Some(content_of(document))), class_of(document));
        let is_equal = |it: &Record| {
            it.document.has_text_of(document)
                || *it.content.get_or_init(|| it.document.document().as_ref().map(content_of)) == *content
        };
        let fit = |it: &Record| (is_equal(it), old.within(it.document.file()) == file, it.class == class);
        let near = self.by_file.get(&(name.clone(), file.to_owned())).into_iter().flatten().take(MOST_TRIED);
        let tried = near.chain(namesakes.iter().take(MOST_TRIED)).map(|&at| (at, fit(&self.records[at])));
        // A placeholder is the name of many a template, so by itself it pairs none.
        tried
            .min_by_key(|(_, fit)| std::cmp::Reverse(*fit))
            .filter(|(_, fit)| *fit != Fit::default() || !placeholder::occurs_in(&name))
    }
}

/// `namespace/name`, or the name alone in the default namespace.
pub(super) fn name_of(document: &Document) -> String {
    let namespace = document.namespace().filter(|it| *it != "default");
    placeholder::canonical(&namespace.map_or(document.name().to_owned(), |it| format!("{it}/{}", document.name())))
}

fn content_of(document: &Document) -> u64 {
    FxBuildHasher.hash_one(document.part("spec"))
}

fn class_of(document: &Document) -> String {
    let topology = document.root.at(&["spec", "topology"]);
    topology.and_then(|it| it.str_at(&["classRef", "name"]).or(it.str_at(&["class"]))).unwrap_or_default().to_owned()
}
