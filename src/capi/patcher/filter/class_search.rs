//! Finds the class whose tags apply to a request.

use super::error::FilterError;
use super::request::{ClassRef, Request};
use crate::capi::model::Class;
use crate::capi::usage::AnalyzedClass;
use crate::value::placeholder;

/// Fails if the request names another class, whose tags could differ.
pub fn require_class(class: &Class, request: &Request) -> Result<(), FilterError> {
    let Some(mut class_ref) = request.class_ref() else {
        return Ok(());
    };
    if may_refer_to(&class_ref, class) {
        return Ok(());
    }

    // The message shows the namespace only when that is what differs.
    if !placeholder::may_equal(class.name(), &class_ref.name) {
        class_ref.namespace = None;
    }
    Err(FilterError::UnknownClass(class_ref))
}

fn may_refer_to(class_ref: &ClassRef, class: &Class) -> bool {
    let namespace_matches = match (class.document.namespace(), &class_ref.namespace) {
        (Some(actual), Some(wanted)) => placeholder::may_equal(actual, wanted),
        _ => true,
    };
    namespace_matches && placeholder::may_equal(class.name(), &class_ref.name)
}

/// Finds the class that a request names, or else the only class that has the patch.
pub fn class_for<'a>(
    classes: &'a [AnalyzedClass],
    patch: &str,
    request: &Request,
) -> Result<&'a AnalyzedClass, FilterError> {
    let mut candidates: Vec<&AnalyzedClass> = classes.iter().collect();
    if let Some(class_ref) = request.class_ref() {
        candidates.retain(|analyzed| may_refer_to(&class_ref, &analyzed.class));
    }
    if let [only] = candidates[..] {
        return Ok(only);
    }
    if candidates.is_empty()
        && let Some(first) = classes.first()
    {
        require_class(&first.class, request)?;
    }

    candidates.retain(|analyzed| {
        let mut patches = analyzed.class.patches.iter();
        patches.any(|known| known.name.text == patch)
    });
    let patch = patch.to_owned();
    match candidates[..] {
        [only] => Ok(only),
        [] => Err(FilterError::NoClassWithPatch { patch }),
        _ => Err(FilterError::SeveralClassesWithPatch {
            count: candidates.len(),
            patch,
        }),
    }
}
