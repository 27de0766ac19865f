//! The input of the rules that describe a problem found while rendering.

use std::fmt::Display;

use crate::capi::api::conversion;
use crate::capi::model::Class;
use crate::capi::topology::Problem;
use crate::text::Location;
use crate::value::Path;

/// A rendering problem, with what is known about the Clusters that run into it.
pub struct RenderFailure<'a> {
    pub problem: &'a Problem,
    /// The index in the class of the template that was being patched.
    pub template: usize,
    /// Whether a Cluster from the inputs ran into the problem, or every Cluster would.
    pub is_certain: bool,
    /// The start of the message, which says when it happens: "with `proxy` unset, ". May be empty.
    pub prefix: String,
}

impl RenderFailure<'_> {
    /// The most precise location known: a part of an expression, an operation's path, or the patch.
    pub fn location(&self, class: &Class) -> Location {
        if let Some((expression, span)) = self.problem.expression_span {
            return class.locate_in(&class.expressions[expression], span);
        }
        match self.problem.operation {
            Some(operation) => class.locate(class.operations[operation].path.span),
            None => class.locate(class.patches[self.problem.patch].name.span),
        }
    }

    /// The location of a problem at `path` in the patched template: the operation that wrote the
    /// field, or the template's own manifest if no operation did.
    pub fn location_in_template(&self, class: &Class, path: &Path) -> Option<Location> {
        if self.problem.operation.is_some() {
            return Some(self.location(class));
        }

        let template = &class.templates[self.template];
        let stored = template.stored.as_ref()?;
        // Patches see the API version that the class names, which may differ from the manifest's.
        let written_path = match stored.kubeadm_version {
            Some(patched_version) if stored.validated.version != Some(patched_version) => {
                conversion::convert_path(patched_version.other(), &template.kind, path).0
            }
            _ => path.clone(),
        };
        let document = &stored.validated.document;
        Some(document.locate(document.root.span_of(&written_path)))
    }

    /// Builds a message whose subject is the patch, from a predicate such as "prints `<nil>`".
    pub fn message(&self, class: &Class, predicate: impl Display) -> String {
        let patch = &class.patches[self.problem.patch].name;
        format!("{}patch `{patch}` {predicate}", self.prefix)
    }
}
