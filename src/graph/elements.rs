//! The nodes and edges of a usage graph.

use std::sync::Arc;

use petgraph::graph::NodeIndex;

use crate::lang::Read;
use crate::schema::Schema;
use crate::text::SourceSpan;
use crate::value::Text;

/// A node of a usage graph.
pub struct Node {
    pub kind: NodeKind,
    /// What the front end calls such a node: "variable", "patch", "resource".
    pub role: &'static str,
    pub name: Text,
    /// Where it is defined, if it is written anywhere.
    pub spot: Option<SourceSpan>,
}

/// The kind of a node.
pub enum NodeKind {
    /// A value that users set, or that comes from outside.
    Input(Box<Input>),
    /// A value that the system supplies, or a name that nothing defines.
    Other,
    /// Something that reads inputs, such as a patch.
    Reader,
    /// A part of a reader that has places of its own, such as one definition of a patch.
    Step,
    /// Something that readers affect, such as a worker class.
    Place,
}

/// What is known about an input.
#[derive(Default)]
pub struct Input {
    pub schema: Option<Arc<Schema>>,
    pub required: bool,
    /// The scope that the author gave it.
    pub declared: Option<Vec<String>>,
    /// The scope that matches its reads. `None` if some of its readers cannot be analyzed.
    pub inferred: Option<Vec<String>>,
    /// The places on which users may override it.
    pub overridable: Vec<NodeIndex>,
    /// Whether other definitions can read the same value under the same name.
    pub shared: bool,
    /// A note for the author about its scope.
    pub remark: Option<String>,
}

/// An edge of a usage graph.
pub enum Edge {
    /// From a value to the node that reads it.
    Reads(Box<ReadSite>),
    /// From a reader to one of its steps, or from any other node to a place that it affects.
    Affects,
}

/// A read, with where it is written and where it can happen.
pub struct ReadSite {
    /// Its path starts with the name of the input. For a [`Certainty::Possible`] read, it is the
    /// path below which anything may be read.
    pub read: Arc<Read>,
    pub spot: SourceSpan,
    /// The front end's number for the expression that contains the read.
    pub expression: usize,
    pub certainty: Certainty,
    /// Present if guards may keep the read from some of the places of its reader.
    pub guarded: Option<GuardedPlaces>,
}

/// The places that are left for a read once its guards are taken into account.
pub struct GuardedPlaces {
    /// The places on which the read can happen.
    pub places: Vec<NodeIndex>,
    /// The entries of `places` for which a guard depends on the place, but cannot be evaluated.
    pub undecided: Vec<NodeIndex>,
}

/// How certain it is that a read is of a particular input.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// The expression names the input.
    Named,
    /// The expression uses something that includes the input, such as all of its data.
    Possible,
    /// The reader is a program whose code cannot be analyzed.
    Opaque,
}

/// A [`ReadSite`] with the nodes at its two ends.
#[derive(Clone, Copy)]
pub struct ReadEdge<'a> {
    pub input: NodeIndex,
    pub reader: NodeIndex,
    pub site: &'a ReadSite,
}
