//! Checks a patched template for settings that stop a node, and blames each on the operation that
//! wrote it.

use super::doubt;
use super::item::Item;
use super::problem::{Problem, ProblemKind};
use crate::capi::api::FieldError;
use crate::capi::api::nodes::{self, NodeProblem};
use crate::capi::model::{Class, OperationId};
use crate::value::{Pointer, Value};

/// Adds the problems of an item. A generated Cluster has no `kubernetes_minor`.
pub fn check(
    class: &Class,
    item: &Item,
    item_index: usize,
    kubernetes_minor: Option<u64>,
    problems: &mut Vec<Problem>,
) {
    let kind = &class.templates[item.template].kind;
    let Some(object) = &item.object else {
        return;
    };

    let found = nodes::find_problems(kind, object, item.text_mode, kubernetes_minor);
    for (node_problem, error) in found {
        // What the template had before the patches is reported on its manifest. Only a flag
        // is not, since that depends on the Cluster's version.
        let operation = blame(item, object, &error);
        if operation.is_none() && !matches!(node_problem, NodeProblem::UnknownFlag(_)) {
            continue;
        }

        let mut problem = Problem {
            kind: ProblemKind::Node(node_problem, error),
            patch: operation.map_or(0, |operation| class.operations[operation].patch),
            operation,
            expression_span: None,
            item: item_index,
            is_uncertain: false,
        };
        problem.is_uncertain = doubt::is_doubtful(class, item, &problem);
        problems.push(problem);
    }
}

/// The last operation that wrote the field of an error.
fn blame(item: &Item, object: &Value, error: &FieldError) -> Option<OperationId> {
    let pointer = Pointer::from_path(&error.path);
    let field = error.path.lookup(object)?;

    // Prepending to a list moves its items, so the write is recognized by its value too.
    let write = item.writes.iter().rfind(|write| {
        let has_field = |value: &Value| value.any(&|inner| inner == field);
        write.pointer.overlaps(&pointer) && write.value.as_ref().is_some_and(has_field)
    })?;
    Some(write.operation)
}
