//! What a rule is given, and how it joins the registry.

use std::hash::Hash;

use crate::capi::api::conversion;
pub use crate::capi::model::{
    Class, Expression, Form, PlaceId, PlaceKind, VariableId, Word, Written, builtins,
};
use crate::capi::model::{Cluster, Group, VariableValue};
use crate::capi::topology::values::Resolved;
pub use crate::capi::topology::{Fault, Rendering};
use crate::capi::topology::{Problem, Values};
pub use crate::capi::usage::AnalyzedClass;
use crate::capi::usage::Usage;
pub(crate) use crate::finding::Repair;
pub use crate::finding::{Diagnostic, Rule};
use crate::text::Location;
pub use crate::text::{Span, wording};
use crate::value::Path;
pub use crate::value::{Value, placeholder};
pub use crate::yaml::Node;

pub type Findings = Vec<Diagnostic>;

/// A rule with the hooks that it uses.
pub struct Check {
    pub rule: &'static Rule,
    /// Whether its errors mean that Cluster API does not admit the object.
    pub refuses: bool,
    /// Whether a failed render at the same spot joins its finding.
    pub predicts: bool,
    pub on_class: Option<fn(&AnalyzedClass, &mut Findings)>,
    pub on_cluster: Option<fn(&ClusterUnderCheck, &mut Findings)>,
    /// For each class, Cluster and template.
    pub on_written: Option<fn(&Written, &mut Findings)>,
    /// For a Cluster that is admitted. An error means that the controller fails on it.
    pub on_rendered: Option<fn(&ClusterUnderCheck, &Rendering, &mut Findings)>,
    pub on_problem: Option<fn(&Class, &RenderFailure) -> Option<Diagnostic>>,
}

impl Check {
    pub const fn of(rule: &'static Rule) -> Check {
        Check {
            rule,
            refuses: false,
            predicts: false,
            on_class: None,
            on_cluster: None,
            on_written: None,
            on_rendered: None,
            on_problem: None,
        }
    }

    pub const fn refusing(self) -> Check {
        Check {
            refuses: true,
            ..self
        }
    }

    pub const fn predicting(self) -> Check {
        Check {
            predicts: true,
            ..self
        }
    }

    pub const fn class(self, hook: fn(&AnalyzedClass, &mut Findings)) -> Check {
        Check {
            on_class: Some(hook),
            ..self
        }
    }

    pub const fn cluster(self, hook: fn(&ClusterUnderCheck, &mut Findings)) -> Check {
        Check {
            on_cluster: Some(hook),
            ..self
        }
    }

    pub const fn written(self, hook: fn(&Written, &mut Findings)) -> Check {
        Check {
            on_written: Some(hook),
            ..self
        }
    }

    pub const fn rendered(self, hook: fn(&ClusterUnderCheck, &Rendering, &mut Findings)) -> Check {
        Check {
            on_rendered: Some(hook),
            ..self
        }
    }

    pub const fn problem(self, hook: fn(&Class, &RenderFailure) -> Option<Diagnostic>) -> Check {
        Check {
            on_problem: Some(hook),
            ..self
        }
    }
}

/// A Cluster under check.
pub struct ClusterUnderCheck<'a> {
    pub class: &'a Class,
    pub usage: &'a Usage,
    pub cluster: &'a Cluster<'a>,
    pub values: &'a Values,
}

/// An override of a defined variable on a known place.
pub struct Override<'a> {
    pub group: &'a Group<'a>,
    pub given: &'a VariableValue<'a>,
    pub variable: VariableId,
    pub place: PlaceId,
    pub value: &'a Value,
}

impl<'a> ClusterUnderCheck<'a> {
    /// Every value of the Cluster, top-level or not.
    pub fn settings(&self) -> impl Iterator<Item = (&'a VariableValue<'a>, &'a Resolved)> {
        self.cluster
            .value_lists()
            .flatten()
            .zip(self.values.lists().flatten())
    }

    pub fn overrides(&self) -> impl Iterator<Item = Override<'a>> {
        self.cluster
            .groups
            .iter()
            .zip(&self.values.groups)
            .flat_map(|(group, values)| {
                group.overrides.iter().zip(&values.overrides).filter_map(
                    move |(given, resolved)| {
                        Some(Override {
                            group,
                            given,
                            variable: resolved.variable?,
                            place: values.place?,
                            value: &resolved.value,
                        })
                    },
                )
            })
    }
}

/// A problem that rendering met.
pub struct RenderFailure<'a> {
    pub problem: &'a Problem,
    pub template: usize,
    /// Whether a given Cluster met it, or every Cluster would.
    pub certain: bool,
    /// What leads to it, as the start of a sentence: "with `proxy` unset, ". It may be empty.
    pub occasion: String,
}

impl RenderFailure<'_> {
    /// The part of the expression at fault, or else the operation's path, or else the patch.
    pub fn location(&self, class: &Class) -> Location {
        match (self.problem.within, self.problem.operation) {
            (Some((expression, span)), _) => class.locate_in(&class.expressions[expression], span),
            (_, Some(operation)) => class.locate(class.operations[operation].path.span),
            _ => class.locate(class.patches[self.problem.patch].name.span),
        }
    }

    /// For a fault at a path of the patched template, which may have been there before any patch.
    pub fn location_in_template(&self, class: &Class, path: &Path) -> Option<Location> {
        if self.problem.operation.is_some() {
            return Some(self.location(class));
        }
        let template = &class.templates[self.template];
        let (stored, kind) = (template.stored.as_ref()?, &template.kind);
        let path = match stored.kubeadm {
            Some(read) if stored.written.version != Some(read) => {
                conversion::path_in(read.other(), kind, path).0
            }
            _ => path.clone(),
        };
        Some(
            stored
                .written
                .document
                .locate(stored.written.document.root.span_of(&path)),
        )
    }

    /// A whole message, given what the patch does.
    pub fn says(&self, class: &Class, what: impl std::fmt::Display) -> String {
        format!(
            "{}patch `{}` {what}",
            self.occasion, class.patches[self.problem.patch].name
        )
    }
}

/// Joins findings that have one cause: the gravest is kept, and the others become its labels.
pub struct Repeats<K> {
    groups: Vec<Vec<Diagnostic>>,
    positions: rustc_hash::FxHashMap<K, usize>,
}

impl<K> Default for Repeats<K> {
    fn default() -> Self {
        Repeats {
            groups: Vec::new(),
            positions: Default::default(),
        }
    }
}

impl<K: Hash + Eq> Repeats<K> {
    pub fn add(&mut self, cause: K, finding: Diagnostic) {
        let position = *self.positions.entry(cause).or_insert(self.groups.len());
        self.groups
            .resize(self.groups.len().max(position + 1), Vec::new());
        self.groups[position].push(finding);
    }

    pub fn report(self, found: &mut Findings) {
        for mut group in self.groups {
            group.sort_by_key(|finding| std::cmp::Reverse(finding.severity()));
            let mut group = group.into_iter();
            found.extend(
                group
                    .next()
                    .map(|first| group.fold(first, |first, other| first.also_at(other.location))),
            );
        }
    }
}
