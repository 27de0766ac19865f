//! Finds the class of a Cluster among many, for a webhook that serves a whole management cluster.

use std::fmt;

use serde_json::Value as Json;

use super::class::ClusterClass;
use super::cluster_check::nothing_checked;
use super::input::{class_reference_of, object_name};
use super::overrides::is_exempt_update;
use crate::capi::model::{API_GROUP, Cluster};
use crate::error::Error;
use crate::finding::Diagnostic;
use crate::input::{Document, Lookup};
use crate::value::{TextMode, Value};

/// Several ClusterClasses, from which each Cluster gets the one that it refers to.
///
/// A set does not change. Cloning a [`ClusterClass`] is cheap, so when one class changes, build a
/// new set from that class and clones of the others.
pub struct ClassSet {
    classes: Vec<ClusterClass>,
    /// The positions in `classes`, by the name of the class.
    by_name: Lookup<String, usize>,
}

impl ClassSet {
    /// Builds a set. Equal copies of a class count as one.
    pub fn new(classes: impl IntoIterator<Item = ClusterClass>) -> ClassSet {
        let classes: Vec<ClusterClass> = classes.into_iter().collect();
        let entries = classes.iter().enumerate().map(|(position, class)| {
            let document = &class.analyzed().class.document;
            (class.name().to_owned(), document, position)
        });
        let by_name = Lookup::new(entries, |&position| content(&classes[position]));
        ClassSet { classes, by_name }
    }

    /// Returns the classes in the order in which they were given.
    pub fn classes(&self) -> &[ClusterClass] {
        &self.classes
    }

    /// Returns the class of a Cluster, or `None` if the Cluster has no `spec.topology`.
    ///
    /// The class is in the namespace that `classRef.namespace` names (in v1beta1,
    /// `classNamespace`), or else in the Cluster's own. A class without a namespace matches any.
    ///
    /// Fails if the object is not a Cluster, if its class is not in the set, or if it matches
    /// several classes that differ.
    pub fn class_for(&self, cluster: &Json) -> Result<Option<&ClusterClass>, Error> {
        let document = Document::generated(
            &object_name(cluster),
            &class_reference_of(cluster),
            TextMode::Literal,
        );
        let document = match document {
            Some(document) if document.kind() == "Cluster" && document.group() == API_GROUP => {
                document
            }
            _ => return Err(Error::input("the object is not a Cluster")),
        };
        let Some(cluster) = Cluster::read(&document) else {
            return Ok(None);
        };

        let name = cluster.class_name;
        let problem = match self.by_name.find(name, cluster.class_namespace, &document)[..] {
            [&position] => return Ok(Some(&self.classes[position])),
            [] => "is not among the known classes",
            _ => "matches several classes that differ",
        };
        Err(Error::input(match cluster.class_namespace {
            Some(namespace) => format!("class `{namespace}/{name}` {problem}"),
            None => format!("class `{name}` {problem}"),
        }))
    }

    /// Runs [`ClusterClass::check_overrides`] with the Cluster's class.
    ///
    /// A Cluster without a topology has no findings. Where [`class_for`](Self::class_for) fails,
    /// the result is one error.
    pub fn check_overrides(&self, cluster: &Json) -> Vec<Diagnostic> {
        self.check_with_class(cluster, |class| class.check_overrides(cluster))
    }

    /// Runs [`ClusterClass::check_update`] with the class of `new`.
    ///
    /// An update that leaves `spec.topology` alone, or whose Cluster is being deleted, has no
    /// findings even if the class is not in the set.
    pub fn check_update(&self, old: &Json, new: &Json) -> Vec<Diagnostic> {
        if is_exempt_update(old, new) {
            return Vec::new();
        }
        self.check_with_class(new, |class| class.check_update(old, new))
    }

    fn check_with_class(
        &self,
        cluster: &Json,
        check: impl FnOnce(&ClusterClass) -> Vec<Diagnostic>,
    ) -> Vec<Diagnostic> {
        match self.class_for(cluster) {
            Ok(Some(class)) => check(class),
            Ok(None) => Vec::new(),
            Err(error) => vec![nothing_checked(&object_name(cluster), &error.to_string())],
        }
    }
}

/// Returns what two classes must share to be copies of each other.
fn content(class: &ClusterClass) -> Value {
    let document = &class.analyzed().class.document;
    let metadata = document.part("metadata");
    Value::list([
        metadata.get("annotations").cloned().unwrap_or_default(),
        document.part("spec"),
        document.part("status"),
    ])
}

impl FromIterator<ClusterClass> for ClassSet {
    fn from_iter<I: IntoIterator<Item = ClusterClass>>(classes: I) -> ClassSet {
        ClassSet::new(classes)
    }
}

impl fmt::Debug for ClassSet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(&self.classes).finish()
    }
}
