//! Checks a patched template for settings that stop a node, and blames each on the operation that
//! wrote it.

use super::doubt;
use super::item::Item;
use super::problem::{Problem, ProblemKind};
use super::recent::RecentCache;
use crate::capi::api::FieldError;
use crate::capi::api::nodes::{self, NodeProblem};
use crate::capi::model::{Class, OperationId};
use crate::value::{Pointer, Value};

/// Checks the patched templates of one class, on one thread.
pub struct NodeChecker<'a> {
    class: &'a Class,
    /// The latest results for each template, since most Clusters of a fleet get equal ones.
    caches: Vec<RecentCache<CheckedTemplate>>,
    use_cache: bool,
}

struct CheckedTemplate {
    object: Value,
    kubernetes_minor: Option<u64>,
    problems: Vec<(NodeProblem, FieldError)>,
}

impl<'a> NodeChecker<'a> {
    pub fn new(class: &'a Class, use_cache: bool) -> NodeChecker<'a> {
        let caches = class.templates.iter().map(|_| RecentCache::default());
        NodeChecker {
            class,
            caches: caches.collect(),
            use_cache,
        }
    }

    /// Adds the problems of an item. A generated Cluster has no `kubernetes_minor`.
    pub fn check(
        &mut self,
        item: &Item,
        item_index: usize,
        kubernetes_minor: Option<u64>,
        problems: &mut Vec<Problem>,
    ) {
        let class = self.class;
        let kind = &class.templates[item.template].kind;
        let Some(object) = &item.object else {
            return;
        };
        if nodes::flag_lists(kind).is_empty() {
            return;
        }

        let checked = self.caches[item.template].find_or_add(
            |cached| {
                self.use_cache
                    && cached.kubernetes_minor == kubernetes_minor
                    && cached.object == *object
            },
            || CheckedTemplate {
                object: object.clone(),
                kubernetes_minor,
                problems: nodes::find_problems(kind, object, item.text_mode, kubernetes_minor),
            },
        );

        for (node_problem, error) in &checked.problems {
            // What the template had before the patches is reported on its manifest. Only a flag
            // is not, since that depends on the Cluster's version.
            let operation = blame(item, object, error);
            if operation.is_none() && !matches!(node_problem, NodeProblem::UnknownFlag(_)) {
                continue;
            }

            let mut problem = Problem {
                kind: ProblemKind::Node(node_problem.clone(), error.clone()),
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
