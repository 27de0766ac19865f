//! Keeps the Clusters of the old side as text, and finds the one that a new Cluster replaces.

use std::cell::LazyCell;
use std::hash::BuildHasher;
use std::sync::OnceLock;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::sides::{DiffSide, Sides};
use crate::capi::model::API_GROUP;
use crate::input::{Document, Index, LoadError, UnparsedDocument};
use crate::value::placeholder;

/// A new Cluster is tried against at most this many with its name, and as many in its file.
const MAX_CANDIDATES: usize = 256;

/// All Clusters of the old side. A fleet is too large to be kept parsed.
#[derive(Default)]
pub struct OldClusters {
    pub(super) all: Vec<OldCluster>,
    /// The errors that kept other Clusters from being read.
    pub(super) load_errors: Vec<LoadError>,
    by_name: FxHashMap<String, Vec<usize>>,
    /// All but the first Cluster of each name, by name and file. Few names have more than one.
    by_name_and_file: FxHashMap<(String, String), Vec<usize>>,
}

pub struct OldCluster {
    pub name: String,
    pub document: UnparsedDocument,
    /// Computed when a different text is first compared with it. `None` if it does not parse.
    summary: OnceLock<Option<Summary>>,
}

/// What tells Clusters with the same name apart.
struct Summary {
    spec_hash: u64,
    class_name: String,
}

/// An old Cluster that a new one may replace.
#[derive(Clone, Copy)]
pub struct Match {
    /// An index into the old Clusters.
    pub index: usize,
    pub similarity: Similarity,
}

/// How alike two Clusters with the same name are. More is better, comparing the fields in order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Similarity {
    has_same_spec: bool,
    is_in_same_file: bool,
    has_same_class: bool,
}

impl Similarity {
    /// Whether no other Cluster can be a better match.
    pub fn is_highest(self) -> bool {
        self.has_same_spec && self.is_in_same_file
    }
}

impl OldClusters {
    pub fn read(side: &DiffSide, index: &Index) -> OldClusters {
        let (documents, load_errors) = index.shelve("Cluster", |head| {
            (head.group() == API_GROUP).then(|| qualified_name(head))
        });

        let mut clusters = OldClusters {
            load_errors,
            ..OldClusters::default()
        };
        for (position, (name, document)) in documents.into_iter().enumerate() {
            let with_same_name = clusters.by_name.entry(name.clone()).or_default();
            if !with_same_name.is_empty() {
                let key = (name.clone(), side.relative(document.file()).to_owned());
                let in_same_file = clusters.by_name_and_file.entry(key).or_default();
                in_same_file.push(position);
            }
            with_same_name.push(position);

            clusters.all.push(OldCluster {
                name,
                document,
                summary: OnceLock::new(),
            });
        }
        clusters
    }

    /// Finds the old Cluster with the same name that is most like a new one.
    pub(super) fn find(&self, sides: Sides<DiffSide>, document: &Document) -> Option<Match> {
        let name = qualified_name(document);
        let file = sides.new.relative(&document.source.file);
        let with_same_name = self.by_name.get(&name)?;
        let in_same_file = self.by_name_and_file.get(&(name.clone(), file.to_owned()));

        let new_summary = LazyCell::new(|| Summary::of(document));
        let similarity_to = |old: &OldCluster| {
            let mut similarity = Similarity {
                has_same_spec: true,
                is_in_same_file: sides.old.relative(old.document.file()) == file,
                has_same_class: true,
            };
            if !old.document.has_text_of(document) {
                let old_summary = old.summary()?;
                similarity.has_same_spec = old_summary.spec_hash == new_summary.spec_hash;
                similarity.has_same_class = old_summary.class_name == new_summary.class_name;
            }
            Some(similarity)
        };

        let nearest = in_same_file.into_iter().flatten().take(MAX_CANDIDATES);
        let mut best: Option<Match> = None;
        for &index in nearest.chain(with_same_name.iter().take(MAX_CANDIDATES)) {
            if let Some(similarity) = similarity_to(&self.all[index])
                && best.is_none_or(|best| similarity > best.similarity)
            {
                best = Some(Match { index, similarity });
            }
        }

        // Many Cluster templates have the same placeholder as their name, so that is not enough.
        best.filter(|best| {
            best.similarity != Similarity::default() || !placeholder::occurs_in(&name)
        })
    }
}

impl OldCluster {
    fn summary(&self) -> Option<&Summary> {
        let compute = || self.document.document().as_ref().map(Summary::of);
        self.summary.get_or_init(compute).as_ref()
    }
}

impl Summary {
    fn of(document: &Document) -> Summary {
        let root = &document.root;
        let class_name = root
            .str_at(&["spec", "topology", "classRef", "name"])
            .or(root.str_at(&["spec", "topology", "class"]));
        Summary {
            spec_hash: FxBuildHasher.hash_one(document.part("spec")),
            class_name: class_name.unwrap_or_default().to_owned(),
        }
    }
}

/// `namespace/name`, or only the name in the default namespace.
pub fn qualified_name(document: &Document) -> String {
    let name = document.name();
    match document.namespace() {
        None | Some("default") => placeholder::without_defaults(name),
        Some(namespace) => placeholder::without_defaults(&format!("{namespace}/{name}")),
    }
}
