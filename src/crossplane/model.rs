//! The model of one Composition: what its steps read, write and compose, in the order in which they
//! run. It is built from the Composition alone.

use std::ops::Range;
use std::sync::Arc;

use thiserror::Error;

use super::body::Body;
use super::config_selector::ConfigSelector;
use super::field_path::PathError;
use crate::input::Document;
use crate::lang::{Guard, Use, gotemplate};
use crate::text::{Location, SourceSpan, Span};
use crate::value::{Path, Text};
use crate::yaml::Node;

/// The API group of the documents with which a template gives instructions to its function.
pub const TEMPLATE_META_GROUP: &str = "meta.gotemplating.fn.crossplane.io";
pub const TEMPLATE_META_VERSION: &str = "v1alpha1";

/// A parsed Composition.
pub struct Composition<'a> {
    pub document: &'a Document,
    /// Whether it is in Pipeline mode, as opposed to Resources mode.
    pub is_pipeline: bool,
    pub steps: Vec<PipelineStep<'a>>,
    /// The index of the last step that is opaque.
    pub last_opaque_step: Option<usize>,
    pub reads: Vec<StepRead>,
    /// The field accesses in templates that may apply to another value than the XR, such as a
    /// fallback or another argument of a `define`.
    pub ambiguous_accesses: Vec<Span>,
    pub composite_writes: Vec<CompositeWrite>,
    pub environment_writes: Vec<EnvironmentWrite>,
    pub resources: Vec<ComposedResource<'a>>,
    /// The patches that run, each once for every resource that has it.
    pub patches: Vec<Patch<'a>>,
    pub instructions: Vec<Instruction>,
    /// The documents of templates whose `kind` is not a literal.
    pub computed_documents: Vec<Span>,
    pub connection_details: Vec<ConnectionDetail>,
    /// Whether there may be connection details whose names are not known.
    pub has_computed_connection_details: bool,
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
    /// The `data` of the EnvironmentConfigs that a requirement fetches. They stay outside the
    /// environment. The number is that of the write in [`Composition::environment_writes`].
    Fetched(usize),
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

/// A write to the environment, or the fetching of EnvironmentConfigs.
pub struct EnvironmentWrite {
    /// The object that is written: the environment, or the result of one requirement.
    pub store: Origin,
    /// The index of the step in [`Composition::steps`].
    pub step: usize,
    pub to: Path,
    pub value: EnvironmentValue,
    pub span: Span,
}

/// What a step writes to the environment.
#[derive(Clone)]
pub enum EnvironmentValue {
    /// The data of the EnvironmentConfigs that this selects.
    Configs(Arc<ConfigSelector>),
    /// Data whose keys are known.
    Data(Arc<Body>),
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
    /// The index of the step in [`Composition::steps`].
    pub step: usize,
    pub name: Text,
    /// Where the name is written. It is `None` if the name is absent or computed.
    pub name_span: Option<Span>,
    pub span: Span,
    /// `None` if a patch or a template computes it.
    pub kind: Option<ResourceKind>,
    /// The namespace and its position, if it is a literal.
    pub namespace: Option<(Text, Span)>,
    pub base: Option<&'a Node>,
    pub patches: Vec<ResourcePatch>,
    /// The fields that the resource is given, by this entry and by those that extend it.
    pub body: Body,
    /// For an entry without a `base`, the index of the earlier resource that it patches.
    pub extends: Option<usize>,
    /// The extent of the template's branch that outputs the resource, for comparison with other
    /// branches of that template. It is `None` if the resource is always output.
    pub branch: Option<Span>,
    /// What a template ranges over, if it outputs the resource for every item.
    pub loop_source: Option<Span>,
}

/// A patch in any list, with the objects that it copies between.
pub struct Patch<'a> {
    pub node: &'a Node,
    /// The index of the resource whose list the patch is in.
    pub resource: Option<usize>,
    /// `None` stands for the observed state of that resource.
    pub origin: Option<Origin>,
    pub sources: Vec<SpannedPath>,
    pub is_combine: bool,
    pub target: Target,
    pub to: SpannedPath,
}

/// A document of a template that tells the function to do something.
pub struct Instruction {
    pub kind: InstructionKind,
    pub body: Body,
}

/// The kinds in [`TEMPLATE_META_GROUP`].
#[derive(Clone, Copy)]
pub enum InstructionKind {
    ClaimConditions,
    CompositeConnectionDetails,
    Context,
    ExtraResources,
}

/// A key that a step puts into the XR's connection secret.
pub struct ConnectionDetail {
    pub name: Text,
    pub span: Span,
}

/// The `apiVersion` and `kind` of a composed resource.
#[derive(Clone)]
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
    #[error("the only version of `{TEMPLATE_META_GROUP}` is `{TEMPLATE_META_VERSION}`")]
    UnknownMetaVersion,
    #[error("Crossplane reserves the condition `{name}`, so the step fails")]
    ReservedCondition { name: Text },
    #[error("an earlier `ExtraResources` already has the requirement `{name}`, so the step fails")]
    DuplicateRequirement { name: Text },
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

    /// Returns whether a step that cannot be analyzed may add fields to a resource.
    pub fn may_change_later(&self, resource: &ComposedResource) -> bool {
        self.last_opaque_step
            .is_some_and(|step| step >= resource.step)
    }

    pub fn spot(&self, span: Span) -> SourceSpan {
        self.document.source.source_span(span)
    }

    pub fn locate(&self, span: Span) -> Location {
        self.document.locate(span)
    }
}

impl<'a> ComposedResource<'a> {
    /// Creates a resource of which only the name is known.
    pub fn new(step: usize, name: Text, span: Span) -> ComposedResource<'a> {
        ComposedResource {
            step,
            name,
            name_span: None,
            span,
            kind: None,
            namespace: None,
            base: None,
            patches: Vec::new(),
            body: Body::named_at(span),
            extends: None,
            branch: None,
            loop_source: None,
        }
    }

    /// Returns the kind for use in a message, or the resource's name if the kind is not known.
    pub fn kind_name(&self) -> &str {
        self.kind.as_ref().map_or(&self.name, |kind| &kind.name)
    }

    /// Returns whether the resource is output whenever `other`, of the same step, is.
    pub fn is_output_whenever(&self, other: &ComposedResource) -> bool {
        match (self.branch, other.branch) {
            (None, _) => true,
            (Some(_), None) => false,
            (Some(branch), Some(other_branch)) => branch.contains(other_branch),
        }
    }
}

impl InstructionKind {
    pub fn named(name: &str) -> Option<InstructionKind> {
        match name {
            "ClaimConditions" => Some(InstructionKind::ClaimConditions),
            "CompositeConnectionDetails" => Some(InstructionKind::CompositeConnectionDetails),
            "Context" => Some(InstructionKind::Context),
            "ExtraResources" => Some(InstructionKind::ExtraResources),
            _ => None,
        }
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
