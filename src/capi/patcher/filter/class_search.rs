//! Finds the class whose tags apply to a request.
//!
//! A request is resolved like the Cluster that it is for, through `Classes::candidates`. So equal
//! copies of a class count as one, and namespaces and placeholders match as in every other command.

use std::collections::{BTreeMap, BTreeSet};

use super::error::FilterError;
use super::request::{ClassRef, Request};
use crate::capi::Classes;
use crate::capi::model::{API_GROUP, Class, Cluster};
use crate::capi::usage::AnalyzedClass;
use crate::input::Document;
use crate::value::{TextMode, Value};

/// The lookup prefers the class that is nearest to the Cluster's file. A request comes from no
/// file, so it gets a path that is equally far from all classes.
const REQUEST_PATH: &str = "/<request>/cluster";

/// Finds the class that a request names, or else the only class that has the patch.
pub fn class_for<'a>(
    classes: &'a Classes,
    patch: &str,
    request: &Request,
) -> Result<&'a AnalyzedClass, FilterError> {
    let has_patch = |class: &Class| class.patches.iter().any(|known| known.name.text == patch);
    let class_ref = request.class_ref();
    let candidates = candidate_classes(classes, class_ref.as_ref(), has_patch);

    let patch = patch.to_owned();
    match (&candidates[..], class_ref) {
        (&[only], _) => Ok(only),
        ([], None) => Err(FilterError::NoClassWithPatch { patch }),
        ([], Some(mut class_ref)) => {
            // The message shows the namespace only when that is what differs.
            if classes.named(&class_ref.name).next().is_none() {
                class_ref.namespace = None;
            }
            Err(FilterError::UnknownClass(class_ref))
        }
        (several, _) => Err(FilterError::AmbiguousClass {
            count: several.len(),
        }),
    }
}

/// Returns the classes that a request may be for. They all differ, so the request can be filtered
/// only if there is exactly one. `makes_call` says whether a class has the patch that is called.
pub fn candidate_classes<'a>(
    classes: &'a Classes,
    class_ref: Option<&ClassRef>,
    makes_call: impl Fn(&Class) -> bool,
) -> Vec<&'a AnalyzedClass> {
    let mut candidates = match class_ref {
        Some(class_ref) => look_up(classes, &class_ref.name, class_ref.namespace.as_deref()),
        None => distinct_classes(classes),
    };

    // A class without the patch is kept if there is no other, so that the error can name it.
    let has_caller = candidates.iter().any(|other| makes_call(&other.class));
    if has_caller || (class_ref.is_none() && candidates.len() > 1) {
        candidates.retain(|analyzed| makes_call(&analyzed.class));
    }
    candidates
}

/// Returns all classes, with equal copies as one.
fn distinct_classes(classes: &Classes) -> Vec<&AnalyzedClass> {
    let mut references = BTreeSet::new();
    for AnalyzedClass { class, .. } in &classes.all {
        references.insert((class.name(), class.document.namespace()));
    }

    let mut by_id = BTreeMap::new();
    for (name, namespace) in references {
        for analyzed in look_up(classes, name, namespace) {
            by_id.insert(analyzed.id, analyzed);
        }
    }
    by_id.into_values().collect()
}

/// Returns the classes that a Cluster with this `classRef` could use.
pub fn look_up<'a>(
    classes: &'a Classes,
    name: &str,
    namespace: Option<&str>,
) -> Vec<&'a AnalyzedClass> {
    let class_ref = Value::map([
        ("name", name.into()),
        ("namespace", namespace.unwrap_or_default().into()),
    ]);
    let topology = Value::map([("classRef", class_ref)]);
    let cluster = Value::map([
        ("apiVersion", format!("{API_GROUP}/v1beta2").into()),
        ("kind", "Cluster".into()),
        ("spec", Value::map([("topology", topology)])),
    ]);

    // A class in a file may have a placeholder for a name, which then matches the request's class.
    let document = Document::generated(REQUEST_PATH, &cluster, TextMode::Placeholders);
    match document.as_ref().and_then(Cluster::read) {
        Some(cluster) => classes.candidates(&cluster).classes,
        None => Vec::new(),
    }
}
