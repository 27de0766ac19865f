//! One test, as it was read from its file.

use std::sync::Arc;

use crate::input::Document;
use crate::text::{Location, Source, Span};
use crate::value::Value;

/// One entry of `tests`.
pub struct Case {
    pub name: String,
    /// The location of its name.
    pub location: Location,
    /// The test file, and the span of the name in it. Findings on a generated Cluster point there.
    pub(super) source: Arc<Source>,
    pub(super) span: Span,
    pub(super) subject: Subject,
    pub(super) targets: Targets,
    pub(super) expectations: Vec<LocatedExpectation>,
}

/// The Cluster that a test is about.
pub(super) enum Subject {
    Cluster(Document),
    Generated(ClusterValues),
}

/// What a test says about a Cluster that is generated for it. Absent parts are null.
pub(super) struct ClusterValues {
    /// It can be left out if all classes have the same name.
    pub class: Option<String>,
    pub kubernetes_version: Value,
    /// A mapping from the names of variables to their values.
    pub values: Value,
    /// A mapping from the names of places to such mappings.
    pub overrides: Value,
}

/// What the `target` of an expectation refers to.
#[derive(Clone, Copy)]
pub(super) enum Targets {
    /// The patched templates, as `render` prints them.
    Templates,
    /// The objects that the controller creates, as `render --objects` prints them.
    Objects,
}

/// One entry of `expect`.
pub(super) struct LocatedExpectation {
    pub location: Location,
    pub expectation: Expectation,
}

/// Something that must be true of a test's Cluster.
pub(super) enum Expectation {
    Reconciles,
    /// It is rejected, with a message that contains this text.
    Refused(String),
    /// It gets a finding of the rule with this id.
    Finding(String),
    /// It reconciles, and gets no error and no warning.
    NoFindings,
    Field(FieldExpectation),
    Snapshot,
}

/// An expectation about one field of one rendered object.
pub(super) struct FieldExpectation {
    pub target: String,
    /// A JSON pointer.
    pub path: String,
    pub condition: Condition,
}

/// What must be true of a field.
pub(super) enum Condition {
    Equals(Value),
    Absent,
    /// It is a list with an item that matches this value.
    Contains(Value),
    /// It is absent, or a list with no item that matches this value.
    NotContains(Value),
}
