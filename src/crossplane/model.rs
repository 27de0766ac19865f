//! What the steps of one Composition read, write and compose, in the order in which they run. It is built from the
//! Composition alone.

use std::ops::Range;

use super::field_path::Malformed;
use crate::input::Document;
use crate::lang::{Guard, Use, gotemplate};
use crate::text::{Location, Span, Spot};
use crate::value::{Path, Text};
use crate::yaml::Node;

pub struct Composition<'a> {
    pub document: &'a Document,
    pub is_pipeline: bool,
    pub steps: Vec<Step<'a>>,
    pub reads: Vec<StepRead>,
    /// The steps of templates that another value than the XR may answer, as a fallback or in a `define`.
    pub other_steps: Vec<Span>,
    /// Writes to the XR.
    pub writes: Vec<Write>,
    /// Writes to the environment.
    pub supplies: Vec<Supply<'a>>,
    pub composed: Vec<Composed<'a>>,
    /// Objects that steps ask for by name, without a namespace.
    pub lookups: Vec<Lookup>,
    pub flaws: Vec<Flaw<'a>>,
}

/// A step of the pipeline, or `spec.environment` or `spec.resources`, which act as one.
pub struct Step<'a> {
    pub name: &'a str,
    pub span: Span,
    pub function: Function,
    /// Whether it may read and write more than is recorded, because it cannot be looked into or is broken.
    pub is_opaque: bool,
}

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

/// A path with the position of each of its steps.
#[derive(Clone)]
pub struct Spelt {
    pub path: Path,
    pub steps: Vec<Span>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Object {
    Composite,
    Environment,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    Patch,
    /// A patch of a set that no resource includes.
    IdlePatch,
    Selector,
    Template,
}

/// Where a value that is read ends up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// By its number in `composed`.
    Resource(usize),
    Composite,
    Environment,
    ConnectionSecret,
    /// Anything that the step puts out.
    Step,
}

pub struct StepRead {
    pub step: usize,
    pub object: Object,
    pub from: Spelt,
    pub reader: Reader,
    pub target: Target,
    pub usage: Use,
    pub guards: Vec<Guard>,
    /// It is not when a template may mean another object, or has changed this one.
    pub is_exact: bool,
    /// How many of the supplies come before it.
    pub supplied: usize,
}

impl StepRead {
    pub fn may_run(&self) -> bool {
        !self
            .guards
            .iter()
            .any(|guard| guard.condition.never_holds())
    }
}

pub struct Write {
    pub to: Spelt,
    pub runs: bool,
}

pub struct Supply<'a> {
    pub step: usize,
    pub at: Path,
    pub content: Content<'a>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum Content<'a> {
    /// The data of the configs that this entry of `environmentConfigs` selects.
    Configs(&'a Node),
    Data(&'a Node),
    /// A value of any shape. A late one comes from a resource or a status, which a new XR does not have.
    Value {
        is_late: bool,
    },
    /// Perhaps anything, perhaps nothing.
    Unknown,
}

pub struct Composed<'a> {
    pub name: Text,
    pub span: Span,
    /// Its `apiVersion` and kind, where they are fixed.
    pub kind: Option<(Text, Text, Span)>,
    /// A namespace that is spelt out.
    pub namespace: Option<(Text, Span)>,
    pub base: Option<&'a Node>,
    pub fills: Vec<Fill>,
}

/// A patch to a composed resource.
pub struct Fill {
    pub to: Spelt,
    /// Its part of `reads`.
    pub reads: Range<usize>,
    pub is_required: bool,
}

pub struct Lookup {
    pub api_version: Text,
    pub kind: Text,
    pub span: Span,
}

/// What keeps a part of the Composition from being read.
pub enum Flaw<'a> {
    Path {
        node: &'a Node,
        malformed: Malformed,
        runs: bool,
    },
    UndefinedSet {
        name: &'a Node,
        sets: &'a [Node],
    },
    NestedSet {
        patch: &'a Node,
    },
    UnknownPatchType {
        name: &'a Node,
    },
    MisplacedPatchType {
        name: &'a Node,
    },
    IncompletePatch {
        patch: &'a Node,
        lacks: &'static str,
        runs: bool,
    },
    Template {
        span: Span,
        error: gotemplate::Error,
    },
    TooLarge {
        step: usize,
    },
    /// A document of a template that is sure to lack the annotation with its name.
    Unnamed {
        kind: Span,
    },
    /// A resource of patch-and-transform that has nothing to start from.
    Baseless {
        name: Span,
    },
    /// A part of a template's output on which the function fails.
    Output {
        span: Span,
        message: String,
    },
    /// A template reads a member that no request has.
    NotInRequest {
        span: Span,
        path: Path,
        members: &'static [&'static str],
        is_sure: bool,
    },
}

impl<'a> Composition<'a> {
    pub fn spec(&self, keys: &[&str]) -> Option<&'a Node> {
        self.document.root.get("spec")?.at(keys)
    }

    /// The `apiVersion` and kind of its XR.
    pub fn composite_type(&self) -> Option<(&'a str, &'a str)> {
        let reference = self.spec(&["compositeTypeRef"])?;
        reference
            .str_at(&["apiVersion"])
            .zip(reference.str_at(&["kind"]))
    }

    pub fn reads_of(&self, object: Object) -> impl Iterator<Item = &StepRead> {
        self.reads.iter().filter(move |read| read.object == object)
    }

    pub fn spot(&self, span: Span) -> Spot {
        self.document.source.spot(span)
    }

    pub fn locate(&self, span: Span) -> Location {
        self.document.locate(span)
    }
}

impl Spelt {
    pub fn step_span(&self, step: usize) -> Span {
        self.steps.get(step).copied().unwrap_or(self.span)
    }
}
