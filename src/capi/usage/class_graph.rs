//! Builds the usage graph of a class: variable -> patch -> definition -> place.

use std::sync::Arc;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::reachability::{Reachability, is_guarded, reachability};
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
    selected_places: Vec<NodeIndex>,
    has_unmatched_selector: bool,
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

            while let Some((index, expression)) =
                expressions.next_if(|(_, next)| next.patch == patch_index)
            {
                let reader = match expression.operation {
                    Some(operation) => definition_nodes[class.operations[operation].definition],
                    None => patch_node,
                };
                self.add_expression(index, expression, reader);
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

    fn add_expression(&mut self, index: usize, expression: &Expression, reader: NodeIndex) {
        let definitions = self.class.definitions_of(expression);
        let site = ExpressionSite {
            expression,
            index,
            reader,
            selected_places: self.graph.places_of(reader),
            has_unmatched_selector: definitions.iter().any(Definition::has_unmatched_selector),
        };

        for read in &expression.reads {
            if let Some(name) = read.path.first_key() {
                self.add_named_read(&site, read, name);
            }
        }
        self.add_unnamed_reads(&site);

        if expression.is_opaque() {
            let whole_text = Span::new(0, expression.text().len());
            let anything = Read {
                usage: Use::Defaulted,
                ..Read::plain(Path(vec![Step::Any]), whole_text)
            };
            self.add_read_of_all_variables(&site, &Arc::new(anything), Certainty::Opaque);
        }
    }

    fn add_named_read(&mut self, site: &ExpressionSite, read: &Arc<Read>, name: &str) {
        let class = self.class;
        let input = if let Some(id) = class.variable_id(name)
            && class.variables[id].inline.is_some()
            && name != builtins::NAME
        {
            let variable = &mut self.variables[id];
            variable.has_broken_reader |= site.has_unmatched_selector;
            variable.node
        } else {
            self.node_of_other_name(name)
        };

        let reading = self.reading(site, read, Certainty::Named);
        self.graph.add_read(input, site.reader, reading);
    }

    /// Adds the reads that may include any variable, as in `toJson .`.
    fn add_unnamed_reads(&mut self, site: &ExpressionSite) {
        // Each of them gets an edge from every variable. To keep the graph small, only the first is
        // added, and then those that happen on a further place.
        let mut is_first = true;
        let mut covered_places = Vec::new();

        for read in &site.expression.reads {
            if read.path.first_key().is_some() {
                continue;
            }
            let places = self.apply_guards(site, read).places;
            if is_first || places.iter().any(|place| !covered_places.contains(place)) {
                self.add_read_of_all_variables(site, read, Certainty::Possible);
                covered_places.extend(places);
                is_first = false;
            }
        }
    }

    fn add_read_of_all_variables(
        &mut self,
        site: &ExpressionSite,
        read: &Arc<Read>,
        certainty: Certainty,
    ) {
        let class = self.class;
        for (id, variable) in class.variables.iter_enumerated() {
            self.variables[id].has_broken_reader |= site.has_unmatched_selector;
            if variable.inline.is_some() {
                let reading = self.reading(site, read, certainty);
                self.graph
                    .add_read(self.variables[id].node, site.reader, reading);
            }
        }
    }

    fn reading(&self, site: &ExpressionSite, read: &Arc<Read>, certainty: Certainty) -> ReadSite {
        let has_guards = is_guarded(self.class, site.expression, read);
        ReadSite {
            read: read.clone(),
            spot: self.class.spot_in(site.expression, read.span),
            expression: site.index,
            certainty,
            guarded: has_guards.then(|| self.apply_guards(site, read)),
        }
    }

    /// Narrows the selected places to those on which a read can happen.
    fn apply_guards(&self, site: &ExpressionSite, read: &Read) -> GuardedPlaces {
        let mut places = Vec::new();
        let mut undecided = Vec::new();
        for &node in &site.selected_places {
            let place = &self.class.places[place_of_node(node)];
            match reachability(self.class, site.expression, read, place) {
                Reachability::Unreachable => {}
                Reachability::Undecided => {
                    places.push(node);
                    undecided.push(node);
                }
                Reachability::Reachable => places.push(node),
            }
        }
        GuardedPlaces { places, undecided }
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
