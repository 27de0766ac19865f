//! Builds the usage graph of a class: variable -> patch -> definition -> place.

use std::sync::Arc;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::reachability::{ExpressionReach, ImpliedRead, Reachability};
use crate::capi::model::{
    Class, Definition, Expression, Patch, PlaceId, Variable, VariableId, builtins,
};
use crate::graph::{Certainty, Graph, GuardedPlaces, Input, NodeIndex, NodeKind, ReadSite};
use crate::lang::{Read, Use};
use crate::text::{SourceSpan, Span, wording};
use crate::value::{Path, Step, Text};

/// The expression number of a read by an external patch, which has no expression.
const NO_EXPRESSION: usize = usize::MAX;

/// Returns the node of a place. Places are added to the graph first, so the indices are equal.
pub fn node_of_place(place: PlaceId) -> NodeIndex {
    NodeIndex::new(place.index())
}

/// The inverse of [`node_of_place`].
pub fn place_of_node(node: NodeIndex) -> PlaceId {
    PlaceId::new(node.index())
}

/// The usage graph of a class, with the nodes of its variables.
pub struct ClassGraph {
    pub graph: Graph,
    pub variables: IndexVec<VariableId, VariableNode>,
}

/// A variable in the graph.
pub struct VariableNode {
    pub node: NodeIndex,
    /// Whether an error, such as a selector that matches nothing or a misspelled name, hides where
    /// the variable was meant to be read.
    pub has_broken_reader: bool,
}

impl ClassGraph {
    pub fn build(class: &Class) -> ClassGraph {
        let root = &class.document.root;
        let name = root.at(&["metadata", "name"]).unwrap_or(root);
        let mut builder = Builder {
            class,
            graph: Graph::new(
                "ClusterClass",
                class.name(),
                class.document.source.source_span(name.span),
            ),
            variables: IndexVec::new(),
            other_names: FxHashMap::default(),
        };

        builder.add_places();
        for variable in &class.variables {
            builder.add_variable(variable);
        }
        builder.add_patches();

        ClassGraph {
            graph: builder.graph,
            variables: builder.variables,
        }
    }
}

/// An expression, and where it is in the graph.
struct ExpressionSite<'a> {
    expression: &'a Expression,
    /// Its index among the class's expressions.
    index: usize,
    /// The node of its definition, or of its patch for an `enabledIf`.
    reader: NodeIndex,
    /// The places that the selectors of that node match.
    selected_places: &'a [PlaceId],
    reach: &'a ExpressionReach,
    /// The reach of the `enabledIf` of its patch, unless it is that `enabledIf` itself.
    enabled_if: Option<&'a ExpressionReach>,
    has_unmatched_selector: bool,
}

impl ExpressionSite<'_> {
    /// Narrows the selected places to those on which a read has an effect. Returns `None` if it
    /// surely has one on all of them.
    fn narrow(&self, reachability_on: impl Fn(PlaceId) -> Reachability) -> Option<GuardedPlaces> {
        let mut places = Vec::new();
        let mut undecided = Vec::new();
        for &place in self.selected_places {
            let mut reachability = reachability_on(place);
            if let Some(enabled_if) = self.enabled_if {
                reachability = reachability.min(enabled_if.enables_patch(place));
            }

            if reachability != Reachability::Unreachable {
                places.push(node_of_place(place));
            }
            if reachability == Reachability::Undecided {
                undecided.push(node_of_place(place));
            }
        }

        let is_narrowed = places.len() < self.selected_places.len() || !undecided.is_empty();
        is_narrowed.then_some(GuardedPlaces { places, undecided })
    }
}

/// Creates a read of everything at a path, which also works if that is absent.
fn whole_read(path: Path, span: Span) -> Arc<Read> {
    Arc::new(Read {
        usage: Use::Defaulted,
        ..Read::plain(path, span)
    })
}

fn read_of_anything(expression: &Expression) -> Arc<Read> {
    whole_read(Path(vec![Step::Any]), Span::new(0, expression.text().len()))
}

struct Builder<'a> {
    class: &'a Class,
    graph: Graph,
    variables: IndexVec<VariableId, VariableNode>,
    /// The nodes of `builtin`, and of the names that are read but not defined.
    other_names: FxHashMap<Text, NodeIndex>,
}

impl Builder<'_> {
    fn spot(&self, span: Span) -> SourceSpan {
        self.class.document.source.source_span(span)
    }

    fn add_named_node(
        &mut self,
        part: NodeKind,
        role: &'static str,
        name: &Text,
        span: Span,
    ) -> NodeIndex {
        let spot = self.spot(span);
        self.graph.add_node(part, role, name.clone(), Some(spot))
    }

    fn add_places(&mut self) {
        let class = self.class;
        for place in &class.places {
            let span = if place.kind.is_worker() {
                Some(place.class.span)
            } else {
                let first_template = class.templates[place.templates.clone()].first();
                first_template.map(|template| template.span)
            };
            let spot = span.map(|span| self.spot(span));
            self.graph
                .add_node(NodeKind::Place, "place", place.name.as_str(), spot);
        }
    }

    fn add_variable(&mut self, variable: &Variable) {
        let mut input = Input {
            schema: Some(variable.schema.clone()),
            required: variable.required,
            ..Input::default()
        };
        if let Some(spelling) = variable.scope_declarations.first() {
            input.declared = Some(spelling.words.iter().map(ToString::to_string).collect());
        }
        for (id, place) in self.class.places.iter_enumerated() {
            if variable.may_override(place) {
                input.overridable.push(node_of_place(id));
            }
        }

        let part = NodeKind::Input(Box::new(input));
        let node = self.add_named_node(part, "variable", &variable.name.text, variable.name.span);
        self.variables.push(VariableNode {
            node,
            has_broken_reader: self.class.is_incomplete,
        });
    }

    fn add_patches(&mut self) {
        let class = self.class;
        // The expressions are in the order of their patches, so one pass covers both lists.
        let mut expressions = class.expressions.iter().enumerate().peekable();

        for (patch_index, patch) in class.patches.iter().enumerate() {
            let role = if patch.external.is_some() {
                "external patch"
            } else {
                "patch"
            };
            let patch_node =
                self.add_named_node(NodeKind::Reader, role, &patch.name.text, patch.name.span);

            let mut definition_nodes = Vec::new();
            for definition in &patch.definitions {
                definition_nodes.push(self.add_definition(patch_node, definition));
            }

            let patch_places = self.places_of(patch_node);
            let enabled_if = patch
                .enabled_if
                .map(|index| ExpressionReach::new(class, &class.expressions[index], &patch_places));

            while let Some((index, expression)) =
                expressions.next_if(|(_, next)| next.patch == patch_index)
            {
                let reader = match expression.operation {
                    Some(operation) => definition_nodes[class.operations[operation].definition],
                    None => patch_node,
                };
                self.add_expression(index, reader, enabled_if.as_ref());
            }

            if patch.calls_generate_patches() {
                self.add_external_reads(patch, patch_node);
            }
        }
    }

    fn add_definition(&mut self, patch_node: NodeIndex, definition: &Definition) -> NodeIndex {
        let node = self.add_named_node(
            NodeKind::Step,
            "definition",
            &definition.kind.text,
            definition.span,
        );
        self.graph.add_affects(patch_node, node);

        let mut places = Vec::new();
        for template in definition.templates() {
            places.push(self.class.templates[template].place);
        }
        // The templates of one place are next to each other.
        places.dedup();
        for place in places {
            self.graph.add_affects(node, node_of_place(place));
        }
        node
    }

    /// An extension may use any variable that it is sent, on any place.
    fn add_external_reads(&mut self, patch: &Patch, patch_node: NodeIndex) {
        let class = self.class;
        for place in class.places.indices() {
            self.graph.add_affects(patch_node, node_of_place(place));
        }

        for (id, variable) in class.variables.iter_enumerated() {
            if !class.sends_variable_to(patch, &variable.name) {
                continue;
            }
            let path = Path::from_keys([&*variable.name]);
            let reading = ReadSite {
                read: Arc::new(Read::plain(path, Span::default())),
                spot: self.spot(patch.name.span),
                expression: NO_EXPRESSION,
                certainty: Certainty::Opaque,
                guarded: None,
            };
            self.graph
                .add_read(self.variables[id].node, patch_node, reading);
        }
    }

    fn places_of(&self, reader: NodeIndex) -> Vec<PlaceId> {
        let nodes = self.graph.places_of(reader);
        nodes.into_iter().map(place_of_node).collect()
    }

    fn add_expression(
        &mut self,
        index: usize,
        reader: NodeIndex,
        enabled_if: Option<&ExpressionReach>,
    ) {
        let class = self.class;
        let expression = &class.expressions[index];
        let selected_places = self.places_of(reader);
        let own_reach;
        let (reach, enabled_if) = match enabled_if {
            Some(reach) if expression.is_enabled_if() => (reach, None),
            _ => {
                own_reach = ExpressionReach::new(class, expression, &selected_places);
                (&own_reach, enabled_if)
            }
        };
        let definitions = class.definitions_of(expression);
        let site = ExpressionSite {
            expression,
            index,
            reader,
            selected_places: &selected_places,
            reach,
            enabled_if,
            has_unmatched_selector: definitions.iter().any(Definition::has_unmatched_selector),
        };

        for (position, read) in expression.reads.iter().enumerate() {
            if let Some(name) = read.path.first_key() {
                let guarded = site.narrow(|place| reach.of_read(position, place));
                let read_site = self.read_site(&site, read.clone(), Certainty::Named, guarded);
                let input = self.node_of_name(&site, name);
                self.graph.add_read(input, reader, read_site);
            }
        }
        for implied in reach.implied_reads() {
            self.add_implied_read(&site, implied);
        }

        // With no selected place, the analysis cannot tell which variables were meant to be read.
        if site.has_unmatched_selector && expression.inputs.contains(&Path::default()) {
            for variable in &mut self.variables {
                variable.has_broken_reader = true;
            }
        }
        if expression.is_opaque() {
            self.add_opaque_reads(&site);
        }
    }

    /// Adds a read of a variable that the template does not write as a field, as in `toJson .`.
    fn add_implied_read(&mut self, site: &ExpressionSite, implied: ImpliedRead) {
        let name = &self.class.variables[implied.variable].name;
        let (read, certainty) = match (implied.named_at, implied.unnamed_read) {
            (Some(span), _) => {
                let read = whole_read(Path::from_keys([&**name]), span);
                (read, Certainty::Named)
            }
            (None, Some(position)) => {
                let read = site.expression.reads[position].clone();
                (read, Certainty::Possible)
            }
            (None, None) => (read_of_anything(site.expression), Certainty::Possible),
        };

        let guarded = site.narrow(|place| site.reach.of_implied(implied, place));
        let read_site = self.read_site(site, read, certainty, guarded);
        let input = self.variables[implied.variable].node;
        self.graph.add_read(input, site.reader, read_site);
    }

    /// An expression that cannot be parsed may read any variable wherever it is evaluated.
    fn add_opaque_reads(&mut self, site: &ExpressionSite) {
        let read = read_of_anything(site.expression);
        for (id, variable) in self.class.variables.iter_enumerated() {
            self.variables[id].has_broken_reader |= site.has_unmatched_selector;
            if variable.inline.is_some() {
                let guarded = site.narrow(|_place| Reachability::Reachable);
                let read_site = self.read_site(site, read.clone(), Certainty::Opaque, guarded);
                self.graph
                    .add_read(self.variables[id].node, site.reader, read_site);
            }
        }
    }

    fn read_site(
        &self,
        site: &ExpressionSite,
        read: Arc<Read>,
        certainty: Certainty,
        guarded: Option<GuardedPlaces>,
    ) -> ReadSite {
        ReadSite {
            spot: self.class.spot_in(site.expression, read.span),
            read,
            expression: site.index,
            certainty,
            guarded,
        }
    }

    /// Returns the node of the name that an expression reads.
    fn node_of_name(&mut self, site: &ExpressionSite, name: &str) -> NodeIndex {
        let class = self.class;
        if let Some(id) = class.variable_id(name)
            && class.variables[id].inline.is_some()
            && name != builtins::NAME
        {
            let variable = &mut self.variables[id];
            variable.has_broken_reader |= site.has_unmatched_selector;
            return variable.node;
        }
        self.node_of_other_name(name)
    }

    /// Returns the node of `builtin` or of an undefined name, and adds it if it is new.
    fn node_of_other_name(&mut self, name: &str) -> NodeIndex {
        if let Some(&node) = self.other_names.get(name) {
            return node;
        }

        let role = if name == builtins::NAME {
            "builtin"
        } else {
            // A misspelling gets one finding. The intended variable is not also reported as unused.
            if let Some(intended) = wording::nearest(name, self.class.variable_names())
                && let Some(id) = self.class.variable_id(intended)
            {
                self.variables[id].has_broken_reader = true;
            }
            "undefined"
        };

        let node = self.graph.add_node(NodeKind::Other, role, name, None);
        self.other_names.insert(name.into(), node);
        node
    }
}
