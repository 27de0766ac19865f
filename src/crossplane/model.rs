//! The model of one Composition: what its steps read, write and compose, in the order in which they
//! run. It is built from the Composition alone.

use std::ops::Range;

use thiserror::Error;

use super::field_path::PathError;
use crate::input::Document;
use crate::lang::{Guard, Use, gotemplate};
use crate::text::{Location, SourceSpan, Span};
use crate::value::{Path, Text};
use crate::yaml::Node;

/// The API group of the documents with which a template gives instructions to its function.
pub const TEMPLATE_META_GROUP: &str = "meta.gotemplating.fn.crossplane.io";

/// A parsed Composition.
pub struct Composition<'a> {
    pub document: &'a Document,
    /// Whether it is in Pipeline mode, as opposed to Resources mode.
    pub is_pipeline: bool,
    pub steps: Vec<PipelineStep<'a>>,
    pub reads: Vec<StepRead>,
    /// The field accesses in templates that may apply to another value than the XR, such as a
    /// fallback or another argument of a `define`.
    pub ambiguous_accesses: Vec<Span>,
    pub composite_writes: Vec<CompositeWrite>,
    pub environment_writes: Vec<EnvironmentWrite<'a>>,
    pub resources: Vec<ComposedResource<'a>>,
    pub object_requests: Vec<ObjectRequest>,
    pub problems: Vec<Problem<'a>>,
}

/// A step of the pipeline. `spec.environment` and `spec.resources` each count as a step too.
pub struct PipelineStep<'a> {
    pub name: &'a str,
    pub span: Span,
    pub function: Function,
    /// Whether the step may read and write more than is recorded, because its function is unknown
    /// or its input is invalid.
    pub is_opaque: bool,
}

/// The program that runs a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    /// Crossplane itself, outside the pipeline.
    Native,
    PatchAndTransform,
    EnvironmentConfigs,
    GoTemplating,
    AutoReady,
    Unknown,
}

/// A path together with its position in the document.
#[derive(Clone)]
pub struct SpannedPath {
    pub path: Path,
    /// The position of each step of the path.
    pub step_spans: Vec<Span>,
    pub span: Span,
}

/// The object that a read takes its value from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Composite,
    Environment,
}

/// The construct that makes a read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    Patch,
    /// A patch in a patch set that no resource includes.
    UnusedPatch,
    /// A label of a selector for EnvironmentConfigs.
    Selector,
    Template,
}

/// The object that receives the value of a read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// The composed resource with this index in [`Composition::resources`].
    Resource(usize),
    Composite,
    Environment,
    ConnectionSecret,
    /// Anything that the step outputs.
    StepOutput,
}

/// A read of the XR or of the environment by one step.
pub struct StepRead {
    /// The index of the step in [`Composition::steps`].
    pub step: usize,
    pub origin: Origin,
    pub from: SpannedPath,
    pub reader: Reader,
    pub target: Target,
    pub usage: Use,
    pub guards: Vec<Guard>,
    /// Whether the read surely sees the origin as it is. In a template, it may instead refer to
    /// another object, or to one that the template has changed.
    pub is_exact: bool,
    /// How many of [`Composition::environment_writes`] happen before the read.
    pub earlier_writes: usize,
}

/// A write to the XR.
pub struct CompositeWrite {
    pub to: SpannedPath,
    /// Whether the write can happen. It cannot in a patch set that no resource includes.
    pub is_used: bool,
}

/// A write to the environment.
pub struct EnvironmentWrite<'a> {
    /// The index of the step in [`Composition::steps`].
    pub step: usize,
    pub to: Path,
    pub value: EnvironmentValue<'a>,
    pub span: Span,
}

/// What a step writes to the environment.
#[derive(Clone, Copy)]
pub enum EnvironmentValue<'a> {
    /// The data of the EnvironmentConfigs that this entry of `environmentConfigs` selects.
    Configs(&'a Node),
    /// Literal data.
    Data(&'a Node),
    /// A value of any shape.
    Computed {
        /// Whether it comes from a composed resource or a status, which a new XR does not have yet.
        is_late: bool,
    },
    /// The step may write anything, or nothing.
    Unknown,
}

/// A resource that a step composes.
pub struct ComposedResource<'a> {
    pub name: Text,
    pub span: Span,
    /// `None` if a patch or a template computes it.
    pub kind: Option<ResourceKind>,
    /// The namespace and its position, if it is a literal.
    pub namespace: Option<(Text, Span)>,
    pub base: Option<&'a Node>,
    pub patches: Vec<ResourcePatch>,
}

/// The `apiVersion` and `kind` of a composed resource.
pub struct ResourceKind {
    pub api_version: Text,
    pub name: Text,
    /// The position of the kind.
    pub span: Span,
}

/// A patch that writes to a composed resource.
pub struct ResourcePatch {
    pub to: SpannedPath,
    /// The indexes of the patch's reads in [`Composition::reads`].
    pub reads: Range<usize>,
    /// Whether the patch has `policy.fromFieldPath: Required`.
    pub is_required: bool,
}

/// A step's request for an existing object, without a namespace.
pub struct ObjectRequest {
    pub api_version: Text,
    pub kind: Text,
    pub span: Span,
}

/// A problem that was met while reading a Composition. Each has a rule that reports it.
pub enum Problem<'a> {
    InvalidPath {
        node: &'a Node,
        error: PathError,
        /// Whether Crossplane or the function ever evaluates the path.
        is_used: bool,
    },
    UndefinedPatchSet {
        name: &'a Node,
        defined_sets: &'a [Node],
    },
    NestedPatchSet {
        patch: &'a Node,
    },
    UnknownPatchType {
        name: &'a Node,
    },
    /// A type of patch that exists, but is not allowed in its list.
    MisplacedPatchType {
        name: &'a Node,
    },
    IncompletePatch {
        patch: &'a Node,
        missing_field: &'static str,
        /// Whether the step fails because of it.
        is_rejected: bool,
    },
    InvalidTemplate {
        span: Span,
        error: gotemplate::Error,
    },
    TooManyPatches {
        step: usize,
    },
    /// A document of a template that is sure to lack the annotation with its resource name.
    UnnamedResource {
        kind: Span,
    },
    /// A resource of patch-and-transform that has no `base`, and that no earlier step composes.
    MissingBase {
        name: Span,
    },
    InvalidOutput {
        span: Span,
        error: OutputError,
    },
    /// A template reads a field that no RunFunctionRequest has.
    UnknownRequestField {
        span: Span,
        path: Path,
        known_fields: &'static [&'static str],
        is_certain: bool,
    },
}

/// The reason why function-go-templating fails on the output of a template.
#[derive(Debug, Error)]
pub enum OutputError {
    #[error("unknown kind `{kind}` in `{TEMPLATE_META_GROUP}`")]
    UnknownMetaKind { kind: Text },
    #[error("an annotation must be a string, but without quotes this is {actual}")]
    AnnotationIsNotString { actual: &'static str },
    #[error("this annotation must be `\"True\"`, `\"False\"` or `Unspecified`")]
    InvalidReadiness,
}

impl<'a> Composition<'a> {
    /// Returns the value at `keys` within the Composition's `spec`.
    pub fn spec(&self, keys: &[&str]) -> Option<&'a Node> {
        self.document.root.get("spec")?.at(keys)
    }

    /// Returns the `apiVersion` and the kind of the XR.
    pub fn composite_type(&self) -> Option<(&'a str, &'a str)> {
        let reference = self.spec(&["compositeTypeRef"])?;
        Some((
            reference.str_at(&["apiVersion"])?,
            reference.str_at(&["kind"])?,
        ))
    }

    /// Returns the steps under `spec.pipeline`, without those that Crossplane runs itself.
    pub fn function_steps(&self) -> impl Iterator<Item = &PipelineStep<'a>> {
        self.steps
            .iter()
            .filter(|step| step.function != Function::Native)
    }

    pub fn spot(&self, span: Span) -> SourceSpan {
        self.document.source.source_span(span)
    }

    pub fn locate(&self, span: Span) -> Location {
        self.document.locate(span)
    }
}

impl StepRead {
    /// Returns whether the read can happen. It cannot under a guard such as `if false`.
    pub fn may_run(&self) -> bool {
        !self
            .guards
            .iter()
            .any(|guard| guard.condition.never_holds())
    }

    /// Returns whether the value is output with no guard and no fallback.
    pub fn is_unguarded_output(&self) -> bool {
        self.usage == Use::Output && self.guards.is_empty()
    }
}

impl SpannedPath {
    /// Returns the position of one step, or that of the whole path if it is not known.
    pub fn step_span(&self, position: usize) -> Span {
        self.step_spans.get(position).copied().unwrap_or(self.span)
    }

    /// Returns whether the path leads to `status` or into it.
    pub fn is_in_status(&self) -> bool {
        self.path.first_key() == Some("status")
    }
}
