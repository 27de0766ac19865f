//! Keeps the Clusters of the old side as text, and finds among them the one that a new Cluster replaces.

use std::cell::LazyCell;
use std::hash::BuildHasher;
use std::sync::OnceLock;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::DiffSide;
use crate::capi::model::API_GROUP;
use crate::input::{Document, Index, LoadError, UnparsedDocument};
use crate::value::placeholder;

pub struct Record {
    pub(super) name: String,
    pub(super) document: UnparsedDocument,
    /// Worked out once another text is compared with it. `None` if it does not parse.
    content: OnceLock<Option<Content>>,
}

/// The hash of a Cluster's `spec`, and the name of its class.
type Content = (u64, String);

#[derive(Default)]
pub struct Earlier {
    pub(super) records: Vec<Record>,
    /// What kept other Clusters from being read.
    pub(super) load_errors: Vec<LoadError>,
    by_name: FxHashMap<String, Vec<usize>>,
    /// Spares a large set of namesakes the search.
    by_file: FxHashMap<(String, String), Vec<usize>>,
}

/// How well two namesakes fit: equal objects first, then the same file, then the same class.
pub type Fit = (bool, bool, bool);

impl Earlier {
    pub fn read(side: &DiffSide, clusters: &Index) -> Earlier {
        let mut earlier = Earlier::default();
        let (named, load_errors) = clusters.shelve("Cluster", |head| {
            (head.group() == API_GROUP).then(|| name_of(head))
        });
        earlier.load_errors = load_errors;
        for (position, (name, document)) in named.into_iter().enumerate() {
            let positions = earlier.by_name.entry(name.clone()).or_default();
            if !positions.is_empty() {
                let file = side.within(document.file()).to_owned();
                earlier
                    .by_file
                    .entry((name.clone(), file))
                    .or_default()
                    .push(position);
            }
            positions.push(position);
            earlier.records.push(Record {
                name,
                document,
                content: OnceLock::new(),
            });
        }
        earlier
    }

    pub(super) fn find(
        &self,
        [old, new]: &[DiffSide; 2],
        document: &Document,
    ) -> Option<(usize, Fit)> {
        const MAX_TRIED: usize = 256;
        let (name, file) = (name_of(document), new.within(&document.source.file));
        let namesakes = self.by_name.get(&name)?;
        let own = LazyCell::new(|| content_of(document));
        let fit = |it: &Record| {
            let is_in_same_file = old.within(it.document.file()) == file;
            if it.document.has_text_of(document) {
                return Some((true, is_in_same_file, true));
            }
            let (spec, class) = it
                .content
                .get_or_init(|| it.document.document().as_ref().map(content_of))
                .as_ref()?;
            Some((*spec == own.0, is_in_same_file, *class == own.1))
        };
        let near = self
            .by_file
            .get(&(name.clone(), file.to_owned()))
            .into_iter()
            .flatten()
            .take(MAX_TRIED);
        let tried = near
            .chain(namesakes.iter().take(MAX_TRIED))
            .filter_map(|&at| Some((at, fit(&self.records[at])?)));
        // A placeholder is the name of many a template, so by itself it pairs none.
        tried
            .min_by_key(|(_, fit)| std::cmp::Reverse(*fit))
            .filter(|(_, fit)| *fit != Fit::default() || !placeholder::occurs_in(&name))
    }
}

/// `namespace/name`, or the name alone in the default namespace.
pub(super) fn name_of(document: &Document) -> String {
    let namespace = document.namespace().filter(|it| *it != "default");
    placeholder::without_defaults(&namespace.map_or(document.name().to_owned(), |it| {
        format!("{it}/{}", document.name())
    }))
}

fn content_of(document: &Document) -> Content {
    let topology = document.root.at(&["spec", "topology"]);
    let class = topology.and_then(|it| it.str_at(&["classRef", "name"]).or(it.str_at(&["class"])));
    (
        FxBuildHasher.hash_one(document.part("spec")),
        class.unwrap_or_default().to_owned(),
    )
}
