//! What the usage graph of a class says about each variable.
//!
//! Every Cluster asks the same questions about its overrides, so the answers are computed once.

use std::sync::Arc;

use index_vec::{IndexVec, index_vec};

use super::class_graph::{ClassGraph, VariableNode, node_of_place, place_of_node};
use super::inference::infer_scope;
use crate::capi::model::{Class, Definition, Expression, PlaceId, Tag, Variable, VariableId};
use crate::finding::CachedMessage;
use crate::graph::{Certainty, Graph, NodeIndex, ReadEdge};
use crate::lang::{Read, Use};
use crate::value::Path;

const SPLIT_REMARK: &str = "both the infrastructure cluster and machines read this variable, so an \
                            override would give them different values; consider the scope \
                            `cluster` alone";

/// A set of places, as one boolean for each place of the class.
type PlaceSet = IndexVec<PlaceId, bool>;

/// The usage graph of a class, and a summary of it for each variable.
pub struct Usage {
    pub graph: Graph,
    pub variables: IndexVec<VariableId, VariableUsage>,
}

impl Usage {
    pub fn of(class: &Class) -> Usage {
        let ClassGraph {
            mut graph,
            variables: nodes,
        } = ClassGraph::build(class);
        let may_hide_readers = may_hide_readers(class);

        let mut variables = IndexVec::new();
        for (variable, node) in class.variables.iter().zip(&nodes) {
            variables.push(VariableUsage::new(
                class,
                variable,
                node,
                may_hide_readers,
                &mut graph,
            ));
        }
        Usage { graph, variables }
    }

    /// Returns the reads that name the variable that they read, each with its expression.
    pub fn named_reads<'a>(
        &'a self,
        class: &'a Class,
    ) -> impl Iterator<Item = (&'a Expression, ReadEdge<'a>)> {
        self.graph
            .reads()
            .filter(|edge| edge.site.certainty == Certainty::Named)
            .map(|edge| (&class.expressions[edge.site.expression], edge))
    }

    /// Returns the named reads that see the Cluster's values, and not what a template has modified.
    pub fn unmodified_reads<'a>(
        &'a self,
        class: &'a Class,
    ) -> impl Iterator<Item = (&'a Expression, &'a Read)> {
        self.named_reads(class)
            .map(|(expression, edge)| (expression, &*edge.site.read))
            .filter(|(_, read)| read.is_unmodified)
    }

    /// Whether a field of a variable may be read on a place. `field` starts with the variable.
    pub fn reads_field(&self, variable: VariableId, field: &Path, place: PlaceId) -> bool {
        let mut reads = self.variables[variable].reads_on(place);
        reads.any(|located| includes_field(&located.read, field))
    }

    /// Whether the analysis cannot decide if a read has an effect on a place.
    pub fn is_undecided(&self, edge: ReadEdge, place: PlaceId) -> bool {
        let guarded = edge.site.guarded.as_ref();
        guarded.is_some_and(|guarded| guarded.undecided.contains(&node_of_place(place)))
    }

    /// Returns the places on which a read can happen.
    pub fn places_of(&self, edge: ReadEdge) -> impl Iterator<Item = PlaceId> {
        self.graph
            .places_of_read(edge)
            .into_iter()
            .map(place_of_node)
    }
}

/// Where one variable is read.
pub struct VariableUsage {
    pub node: NodeIndex,
    /// The places on which an inline patch reads it by name.
    pub read_on: PlaceSet,
    /// The places on which it is read or may be read: by an external patch, by a template that uses
    /// all of its data, or once an error in the class is fixed.
    pub may_be_read_on: PlaceSet,
    /// The scope that matches its reads, if all of them are known.
    pub inferred: Option<Vec<Tag>>,
    /// Whether a placeholder or an error may hide where an inline patch reads it.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub has_hidden_reader: bool,
    /// For each place, the message for an override that has no effect there.
    pub no_effect_message: IndexVec<PlaceId, CachedMessage>,
    /// Whether the graph has all of its reads by patches, with their exact places.
    pub has_known_readers: bool,
    /// Its reads, in the order of their expressions. Every override looks at them.
    reads: Vec<LocatedRead>,
}

/// A read, and the places on which it can happen.
pub struct LocatedRead {
    pub read: Arc<Read>,
    /// An index into the class's expressions, unless an external patch is the reader.
    pub expression: usize,
    /// Sorted.
    places: Vec<NodeIndex>,
}

impl VariableUsage {
    /// Summarizes the reads of a variable, and records its inferred scope in `graph`.
    fn new(
        class: &Class,
        variable: &Variable,
        in_graph: &VariableNode,
        class_may_hide_readers: bool,
        graph: &mut Graph,
    ) -> VariableUsage {
        let node = in_graph.node;
        let reads = graph.reads_of(node);
        let places_with = |certainty| place_set(class, &graph.places_reading(node, certainty));
        let named = places_with(Certainty::Named);
        let opaque = places_with(Certainty::Opaque);
        let inline = union(&named, &places_with(Certainty::Possible));

        // A guard that excludes every place gets one finding. Like a broken reader, it must not
        // also make the variable count as unused.
        let is_excluded_everywhere = !inline.contains(&true)
            && reads
                .iter()
                .any(|edge| !edge.site.read.only_sets_variable());
        let reaches = if in_graph.has_broken_reader || is_excluded_everywhere {
            index_vec![true; class.places.len()]
        } else {
            union(&inline, &opaque)
        };

        let has_hidden_reader =
            class_may_hide_readers || reads.iter().any(|edge| has_unknown_places(class, edge));
        let has_known_readers = !has_hidden_reader && !opaque.contains(&true);
        // A narrow scope would take the variable out of the request that a validation hook gets.
        let is_inferable = has_known_readers && !is_sent_to_validator(class, variable);
        let inferred = is_inferable.then(|| infer_scope(class, &inline));

        let mut located_reads = Vec::new();
        for edge in reads {
            located_reads.push(LocatedRead {
                read: edge.site.read.clone(),
                expression: edge.site.expression,
                places: graph.places_of_read(edge),
            });
        }

        record_scope(graph, node, inferred.as_deref(), &inline);
        VariableUsage {
            node,
            read_on: named,
            may_be_read_on: reaches,
            inferred,
            has_hidden_reader,
            no_effect_message: index_vec![CachedMessage::default(); class.places.len()],
            has_known_readers,
            reads: located_reads,
        }
    }

    /// Returns the reads that can have an effect on a place.
    pub fn reads_on(&self, place: PlaceId) -> impl Iterator<Item = &LocatedRead> {
        let place = node_of_place(place);
        let reads = self.reads.iter();
        reads.filter(move |located| located.places.binary_search(&place).is_ok())
    }

    pub fn is_unused(&self) -> bool {
        !self.may_be_read_on.contains(&true)
    }
}

/// Stores the inferred scope on the node of a variable, where the reports find it.
fn record_scope(graph: &mut Graph, node: NodeIndex, inferred: Option<&[Tag]>, read_on: &PlaceSet) {
    let Some(input) = graph.input_mut(node) else {
        return;
    };
    input.inferred = inferred.map(|tags| tags.iter().map(Tag::to_string).collect());

    // An override would give machines another value than the infrastructure cluster has.
    let is_read = |place: &NodeIndex| read_on[place_of_node(*place)];
    if read_on[Class::INFRASTRUCTURE] && input.overridable.iter().any(is_read) {
        input.remark = Some(SPLIT_REMARK.to_owned());
    }
}

/// Whether a ValidateTopology hook gets a variable.
///
/// The controller sends every such hook the variables of the class's last patch, and not its own.
pub fn is_sent_to_validator(class: &Class, variable: &Variable) -> bool {
    let mut extensions = class.patches.iter().flat_map(|patch| &patch.external);
    if !extensions.any(|extension| extension.validate.is_some()) {
        return false;
    }
    match class.patches.last() {
        Some(last) if last.external.is_some() => class.sends_variable_to(last, &variable.name),
        _ => variable.inline.is_some(),
    }
}

/// Whether a part of the class that could not be read may hold patches or worker classes.
fn may_hide_readers(class: &Class) -> bool {
    // A malformed variable definition hides no reader.
    let definitions = class.document.root.at(&["spec", "variables"]);
    let definitions_span = definitions.map(|list| list.span).unwrap_or_default();
    !class.opaque_placeholders.is_empty()
        || class
            .malformed
            .iter()
            .any(|span| !definitions_span.contains(*span))
}

/// Whether a read by an inline patch may happen on other places than the graph shows.
fn has_unknown_places(class: &Class, edge: &ReadEdge) -> bool {
    // A read by an external patch has no expression.
    let Some(expression) = class.expressions.get(edge.site.expression) else {
        return false;
    };
    let is_uncertain = |definition: &Definition| {
        definition.has_unmatched_selector() || definition.has_uncertain_match()
    };
    expression.is_opaque() || class.definitions_of(expression).iter().any(is_uncertain)
}

/// Whether a read is of `field`, of something inside it, or of a parent with its content.
fn includes_field(read: &Read, field: &Path) -> bool {
    let is_of_parent = read.path.len() < field.len();
    let reads_content = read.usage.is_whole() || read.usage == Use::Ranged;
    (!is_of_parent || reads_content) && read.path.overlaps(field)
}

fn place_set(class: &Class, nodes: &[NodeIndex]) -> PlaceSet {
    let mut set = index_vec![false; class.places.len()];
    for &node in nodes {
        set[place_of_node(node)] = true;
    }
    set
}

fn union(left: &PlaceSet, right: &PlaceSet) -> PlaceSet {
    left.iter()
        .zip(right)
        .map(|(left, right)| *left || *right)
        .collect()
}
