//! All ClusterClasses among the inputs, and the search for the class that a Cluster uses.

use std::collections::BTreeSet;

use rayon::iter::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};

use super::api::Release;
use super::model::{API_GROUP, Catalog, Class, ClassId, Cluster, ValidatedObject};
use super::usage::AnalyzedClass;
use crate::input::{Document, Lookup};
use crate::value::{Value, placeholder};
use crate::yaml::Node;

/// The analyzed classes of one run, indexed by name.
pub struct Classes {
    /// In the order of their ids.
    pub all: Vec<AnalyzedClass>,
    /// The templates that have a known CRD, and that no class refers to.
    pub unreferenced_templates: Vec<ValidatedObject>,
    /// The release of Cluster API that the user has chosen.
    pub release: Option<Release>,
    by_name: Lookup<String, ClassId>,
    /// The distinct names of the classes, with placeholders in their canonical form.
    pub names: BTreeSet<String>,
    names_with_placeholder: Vec<String>,
}

/// The classes that a Cluster may refer to. There are several if they differ and are equally near.
pub struct Candidates<'a> {
    pub classes: Vec<&'a AnalyzedClass>,
    /// Whether the names match only for some values of a placeholder.
    pub is_guess: bool,
}

impl Classes {
    pub fn read(documents: &[Document], annotation_key: &str, release: Option<Release>) -> Classes {
        let catalog = Catalog::new(documents, release);
        let class_documents: Vec<&Document> = documents
            .iter()
            .filter(|document| document.kind() == "ClusterClass" && document.group() == API_GROUP)
            .collect();
        let all: Vec<AnalyzedClass> = class_documents
            .par_iter()
            .enumerate()
            .map(|(index, document)| {
                let class = Class::read(document, annotation_key, &catalog);
                AnalyzedClass::new(ClassId::new(index), class)
            })
            .collect();

        let mut names = BTreeSet::new();
        let mut entries = Vec::new();
        for analyzed in &all {
            let name = placeholder::without_defaults(analyzed.class.name());
            names.insert(name.clone());
            entries.push((name, &analyzed.class.document, analyzed.id));
        }
        let by_name = Lookup::new(entries, |id| effective_content(&all[id.index()].class));
        let names_with_placeholder = names
            .iter()
            .filter(|name| placeholder::occurs_in(name))
            .cloned()
            .collect();

        Classes {
            unreferenced_templates: unreferenced_templates(documents, &all, &catalog),
            all,
            release,
            by_name,
            names,
            names_with_placeholder,
        }
    }

    /// Finds the class of a Cluster.
    pub fn candidates(&self, cluster: &Cluster) -> Candidates<'_> {
        let mut ids = self.find_same_name(cluster);
        let is_guess = ids.is_empty();
        if is_guess {
            ids = self.find_possible_names(cluster);
        }

        Candidates {
            classes: ids.into_iter().map(|id| &self.all[id.index()]).collect(),
            is_guess,
        }
    }

    fn find_same_name(&self, cluster: &Cluster) -> Vec<&ClassId> {
        let find = |name: &str| {
            self.by_name
                .find(name, cluster.class_namespace, cluster.document)
        };
        // The canonical form needs an allocation, which most Clusters can do without.
        if cluster.text_mode().has_placeholder(cluster.class_name) {
            find(&placeholder::without_defaults(cluster.class_name))
        } else {
            find(cluster.class_name)
        }
    }

    /// Finds the classes whose names match for some values of the placeholders on either side.
    fn find_possible_names(&self, cluster: &Cluster) -> Vec<&ClassId> {
        let wanted = cluster.class_name;
        if wanted.is_empty() {
            return Vec::new();
        }

        let namespace = cluster.class_namespace;
        let may_match = |name: &&String| cluster.text_mode().may_equal(name, wanted);
        if cluster.text_mode().has_placeholder(wanted) {
            let names = self.names.iter().filter(may_match);
            self.by_name.find_among(names, namespace, cluster.document)
        } else {
            let names = self.names_with_placeholder.iter().filter(may_match);
            self.by_name.find_among(names, namespace, cluster.document)
        }
    }

    /// Returns the classes with a name, from any namespace and any directory.
    pub fn named(&self, name: &str) -> impl Iterator<Item = &AnalyzedClass> {
        self.by_name.all(name).map(|id| &self.all[id.index()])
    }
}

/// Validates the templates that no class refers to. `catalog` was built from `documents`.
fn unreferenced_templates(
    documents: &[Document],
    classes: &[AnalyzedClass],
    catalog: &Catalog,
) -> Vec<ValidatedObject> {
    let referenced: BTreeSet<usize> = classes
        .iter()
        .flat_map(|analyzed| &analyzed.class.templates)
        .filter_map(|template| template.stored.as_ref())
        .map(|stored| stored.document_index)
        .collect();

    documents
        .par_iter()
        .enumerate()
        .filter(|(index, document)| {
            document.kind().ends_with("Template") && !referenced.contains(index)
        })
        .map(|(_, document)| catalog.validate_template(document))
        .filter(|written| written.crd.is_some())
        .collect()
}

/// Returns everything in a class that affects its Clusters. Two classes with the same name count as
/// copies of each other if this is equal.
fn effective_content(class: &Class) -> Value {
    let root = &class.document.root;
    let value_at = |keys: &[&str]| root.at(keys).map(Node::to_value).unwrap_or_default();
    let scopes_key = format!("{}s", class.annotation_key);

    let mut parts = vec![
        value_at(&["spec"]),
        value_at(&["metadata", "annotations", &scopes_key]),
        value_at(&["status", "variables"]),
    ];
    for template in &class.templates {
        let spec = template
            .stored
            .as_ref()
            .and_then(|stored| stored.object.get("spec"));
        parts.push(spec.cloned().unwrap_or_default());
    }
    Value::list(parts)
}
