//! Treats a patched template as the API server would, when its CRD is among the inputs.

use super::{Fault, Item, Problem, Write, doubt};
use crate::capi::model::{Class, Pointer};
use crate::graph::{Path, Step};
use crate::schema::{Violation, ViolationKind};

/// Prunes, defaults and validates. Each violation is blamed on the last operation that wrote there.
pub fn admit(class: &Class, item: &mut Item, index: usize, problems: &mut Vec<Problem>) {
    let crd = class.slots[item.slot].crd();
    let (Some(crd), Some(object)) = (crd, &mut item.object) else { return };
    let pruned = crd.schema.prune(object).into_iter();
    let mut violations: Vec<Violation> =
        pruned.map(|path| Violation { message: String::new(), path, kind: ViolationKind::UnknownField }).collect();
    crd.schema.apply_defaults(object);
    violations.extend(crd.validator.validate(object).into_iter().filter(|it| it.kind != ViolationKind::UnknownField));
    for violation in violations {
        let Some(operation) = blame(&item.writes, &violation).map(|write| write.operation) else { continue };
        let (patch, fault) = (class.operations[operation].patch, Fault::Crd(violation));
        let problem = Problem { fault, patch, operation: Some(operation), within: None, item: index, doubtful: false };
        problems.push(Problem { doubtful: doubt::is_doubtful(class, item, &problem), ..problem });
    }
}

fn blame<'a>(writes: &'a [Write], violation: &Violation) -> Option<&'a Write> {
    let at = pointer(&violation.path);
    let exactly = writes.iter().rfind(|write| at.starts_with(&write.pointer));
    // A rule or a `required` on an object is broken by a write inside it, and a prepended item moves the others.
    let inside = || {
        writes.iter().rfind(|write| match violation.kind {
            ViolationKind::Required => write.value.is_none() && write.pointer.starts_with(&at),
            _ => write.pointer.overlaps(&at),
        })
    };
    exactly.or_else(inside)
}

fn pointer(path: &Path) -> Pointer {
    let segments = path.iter().map(|step| match step {
        Step::Key(key) => key.clone(),
        Step::Index(index) => index.to_string().into(),
        Step::Any => "-".into(),
    });
    Pointer(segments.collect())
}
