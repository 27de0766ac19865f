//! A template while it is being patched.

use std::sync::Arc;

use super::patched_metadata;
use super::problem::{Problem, ProblemKind};
use crate::capi::model::{Class, Cluster, OperationId, TemplateRole};
use crate::value::{Pointer, TextMode, Value};

/// One template of one Cluster, like an item of a GeneratePatches request.
#[derive(Clone)]
pub struct Item {
    /// An index into the class's templates.
    pub template: usize,
    /// An index into the Cluster's groups. `None` for the infrastructure cluster.
    pub group: Option<usize>,
    /// The variables and builtins that inline patches see. What none of them reads may be left out.
    pub data: Value,
    /// The mode of the Cluster, which applies to `data` and `object`.
    pub text_mode: TextMode,
    /// The template as patched so far. If it is not in the inputs, this is `None` and the values of
    /// operations are evaluated but not written.
    pub object: Option<Value>,
    /// What each operation did. It is recorded if the engine keeps a log or the template has a CRD.
    pub writes: Arc<Vec<Write>>,
    /// The operations that could not be applied.
    pub(super) failed: Vec<OperationId>,
    /// Whether an external patch that did not run might have changed the object.
    pub missed_external_patch: bool,
}

/// What one operation did to a template.
#[derive(Clone)]
pub struct Write {
    pub operation: OperationId,
    /// The operation's path, with the actual index in place of `-`.
    pub pointer: Pointer,
    /// The value that was replaced or removed.
    pub previous: Option<Value>,
    /// The value that was written. `None` for a removal.
    pub value: Option<Value>,
}

impl Item {
    /// An item that no patch has been applied to.
    pub fn new(
        class: &Class,
        template: usize,
        group: Option<usize>,
        data: Value,
        text_mode: TextMode,
    ) -> Item {
        Item {
            template,
            group,
            data,
            text_mode,
            object: patched_metadata::unpatched(class, template),
            writes: Arc::default(),
            failed: Vec::new(),
            missed_external_patch: false,
        }
    }

    /// Drops each problem with a template that comes after an operation which is sure to fail on
    /// it. The controller stops there, so varscope's copy of the template is incomplete afterwards.
    ///
    /// A problem in an expression stays, because it does not depend on the template.
    pub fn drop_problems_after_failure(class: &Class, items: &[Item], problems: &mut Vec<Problem>) {
        if items.iter().all(|item| item.failed.is_empty()) {
            return;
        }

        // Problems from applying patches are in the order of the operations.
        let mut first_failures = vec![None; items.len()];
        for problem in problems.iter() {
            if let Some(item) = items.get(problem.item)
                && item.is_stopped_by(class, problem)
            {
                first_failures[problem.item].get_or_insert((problem.patch, problem.operation));
            }
        }

        problems.retain(|problem| {
            let Some(Some(failure)) = first_failures.get(problem.item) else {
                return true;
            };
            let is_about_template =
                problem.operation.is_some() && problem.expression_span.is_none();
            !is_about_template || (problem.patch, problem.operation) <= *failure
        });
    }

    /// Whether a problem is sure to keep the controller from applying any further operation.
    fn is_stopped_by(&self, class: &Class, problem: &Problem) -> bool {
        if problem.is_uncertain {
            return false;
        }
        match (&problem.kind, problem.operation) {
            (ProblemKind::Path(error), Some(operation)) => {
                let missing = class.operations[operation].pointer.prefix(error.depth + 1);
                let stored = class.templates[self.template].stored.as_ref();
                stored.is_some_and(|stored| !stored.may_have_default_at(&missing))
            }
            (kind, _) => problem.expression_span.is_some() && kind.is_fatal(),
        }
    }

    /// The item's name within its Cluster, such as `machineDeployment/web/bootstrap`.
    pub fn target(&self, class: &Class, cluster: &Cluster) -> String {
        let template = &class.templates[self.template];
        let holder = match self.group {
            Some(group) => cluster.groups[group].target(),
            None => class.places[template.place].name.clone(),
        };
        match template.role {
            TemplateRole::Main => holder,
            TemplateRole::Bootstrap => holder + "/bootstrap",
            TemplateRole::Infrastructure => holder + "/infrastructure",
        }
    }
}
