//! The things that have a name, and each spot that names one.

use crate::analysis::Analysis;
use crate::capi::model::{Class, Cluster, PlaceId, Tag, VariableValue, builtins};
use crate::capi::usage::AnalyzedClass;
use crate::graph::{Certainty, Graph, NodeIndex};
use crate::input::Document;
use crate::schema::Schema;
use crate::text::{Location, SourceSpan, Span};
use crate::value::{Path, Step};
use crate::yaml::Node;

/// A class has the same number among a project's classes and among its graphs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symbol {
    /// A variable or a field of one. A builtin has no node.
    Data {
        graph: usize,
        node: Option<NodeIndex>,
        path: Path,
    },
    Class(usize),
    Place {
        class: usize,
        place: PlaceId,
    },
    /// A template or a field of one, known by where it is written.
    Template(Location),
}

pub struct Occurrence {
    pub symbol: Symbol,
    pub spot: SourceSpan,
}

impl Symbol {
    /// Whether `other` is this symbol or a field of it.
    pub fn leads_to(&self, other: &Symbol) -> bool {
        match (self, other) {
            (
                Symbol::Data { graph, node, path },
                Symbol::Data {
                    graph: of,
                    node: at,
                    path: longer,
                },
            ) => (graph, node) == (of, at) && longer.starts_with(path),
            _ => self == other,
        }
    }

    pub fn declaration(&self, analysis: &Analysis) -> Option<Location> {
        let class = |index: &usize| {
            analysis
                .classes
                .all
                .get(*index)
                .map(|analyzed| &analyzed.class)
        };
        match self {
            Symbol::Data { graph, node, path } => match class(graph) {
                Some(class) => Some(
                    class.locate(
                        class
                            .variable(path.first_key()?)?
                            .declaration_of(&path[1..]),
                    ),
                ),
                None => Some(
                    analysis
                        .graphs()
                        .nth(*graph)?
                        .node((*node)?)
                        .spot
                        .as_ref()?
                        .location(),
                ),
            },
            Symbol::Class(index) => Some(class(index)?.document.location()),
            Symbol::Place { class, place } => Some(
                analysis
                    .graphs()
                    .nth(*class)?
                    .node(NodeIndex::new(place.index()))
                    .spot
                    .as_ref()?
                    .location(),
            ),
            Symbol::Template(location) => Some(location.clone()),
        }
    }
}

/// The variable, field or builtin at a path of a class's data. All items of a list or a map are one symbol.
pub fn of_path(analysis: &Analysis, index: usize, path: &Path) -> Option<Symbol> {
    let (AnalyzedClass { class, usage, .. }, name) =
        (analysis.classes.all.get(index)?, path.first_key()?);
    let (node, root) = match class.variable_id(name) {
        _ if name == builtins::NAME => (None, builtins::schema()),
        Some(variable) => (
            Some(usage.variables[variable].node),
            &*class.variables[variable].schema,
        ),
        None => return None,
    };
    let (mut general, mut schema): (Path, Option<&Schema>) = (path.prefix(1), Some(root));
    for step in &path[1..] {
        let property = schema
            .zip(step.key())
            .and_then(|(schema, key)| schema.property(key));
        let any = schema.and_then(|schema| {
            schema
                .items
                .as_deref()
                .or(schema.additional_properties.as_deref())
        });
        general.0.push(if property.is_none() && any.is_some() {
            Step::Any
        } else {
            step.clone()
        });
        schema = property.or(any);
    }
    Some(Symbol::Data {
        graph: index,
        node,
        path: general,
    })
}

pub fn in_definitions(analysis: &Analysis) -> Vec<Occurrence> {
    let mut found = Vec::new();
    for (index, graph) in analysis.graphs().enumerate() {
        match analysis.classes.all.get(index) {
            Some(analyzed) => {
                let mut finder = Finder {
                    analysis,
                    index,
                    document: &analyzed.class.document,
                    found: &mut found,
                };
                finder.variables(analyzed);
                finder.layout(&analyzed.class);
                finder.patches(&analyzed.class);
            }
            None => in_graph(index, graph, &mut found),
        }
    }
    found
}

/// Nothing for an object that is no Cluster of a known class.
pub fn in_cluster(analysis: &Analysis, document: &Document) -> Vec<Occurrence> {
    let mut found = Vec::new();
    if document.kind() == "Cluster"
        && let Some(cluster) = Cluster::read(document)
        && let Some(analyzed) = analysis.class_of(&cluster)
    {
        Finder {
            analysis,
            index: analyzed.id.index(),
            document,
            found: &mut found,
        }
        .cluster(&analyzed.class, &cluster);
    }
    found
}

/// For the other systems, whose graphs know where a read is but not where each of its steps is.
fn in_graph(index: usize, graph: &Graph, found: &mut Vec<Occurrence>) {
    let mut add = |node, path, spot: &SourceSpan| {
        found.push(Occurrence {
            symbol: Symbol::Data {
                graph: index,
                node: Some(node),
                path,
            },
            spot: spot.clone(),
        });
    };
    let mut declared = std::collections::BTreeSet::from_iter(graph.inputs().map(|(node, ..)| node));
    for edge in graph
        .reads()
        .filter(|edge| edge.site.certainty == Certainty::Named)
    {
        let path = &edge.site.read.path;
        (1..=path.len()).for_each(|length| add(edge.input, path.prefix(length), &edge.site.spot));
        declared.insert(edge.input);
    }
    for (index, node) in declared.into_iter().map(|index| (index, graph.node(index))) {
        node.spot
            .iter()
            .for_each(|spot| add(index, Path::from_keys([&*node.name]), spot));
    }
}

/// Gathers what one document says of one class.
struct Finder<'a> {
    analysis: &'a Analysis,
    index: usize,
    document: &'a Document,
    found: &'a mut Vec<Occurrence>,
}

impl Finder<'_> {
    fn add(&mut self, symbol: Symbol, span: Span) {
        // A missing field has an empty span.
        if span.start < span.end {
            self.found.push(Occurrence {
                symbol,
                spot: self.document.source.source_span(span),
            });
        }
    }

    fn add_path(&mut self, path: &Path, span: Span) {
        if let Some(symbol) = of_path(self.analysis, self.index, path) {
            self.add(symbol, span);
        }
    }

    fn add_place(&mut self, place: PlaceId, span: Span) {
        self.add(
            Symbol::Place {
                class: self.index,
                place,
            },
            span,
        );
    }

    fn variables(&mut self, AnalyzedClass { class, usage, .. }: &AnalyzedClass) {
        for variable in &class.variables {
            let path = Path::from_keys([&*variable.name]);
            self.add_path(&path, variable.name.span);
            variable
                .schema_node()
                .into_iter()
                .for_each(|schema| self.declared_fields(&path, schema));
            for (tag, span) in variable.scope.iter().flat_map(|scope| &scope.tags) {
                let covered = class
                    .places
                    .iter_enumerated()
                    .filter(|(_, place)| tag.covers(place.kind, &place.class));
                if matches!(tag, Tag::Worker(_, Some(_))) {
                    covered.for_each(|(place, _)| self.add_place(place, *span));
                }
            }
        }
        for (expression, edge) in usage.named_reads(class) {
            let read = &edge.site.read;
            for (number, _) in read
                .path
                .iter()
                .enumerate()
                .filter(|(_, step)| step.key().is_some())
            {
                self.add_path(
                    &read.path.prefix(number + 1),
                    class.spot_in(expression, read.step_span(number)).span,
                );
            }
        }
    }

    fn declared_fields(&mut self, path: &Path, schema: &Node) {
        for entry in schema.get("properties").map_or(&[][..], Node::entries) {
            let path = path.child(Step::Key(entry.key.clone()));
            self.add_path(&path, entry.key_span);
            self.declared_fields(&path, &entry.value);
        }
        if let Some(items) = schema.get("items").or(schema.get("additionalProperties")) {
            self.declared_fields(&path.child(Step::Any), items);
        }
    }

    fn layout(&mut self, class: &Class) {
        self.add(Symbol::Class(self.index), name_span(&class.document));
        class
            .places
            .iter_enumerated()
            .for_each(|(index, place)| self.add_place(index, place.class.span));
        for (template, stored) in class
            .templates
            .iter()
            .filter_map(|template| Some((template, template.stored.as_ref()?)))
        {
            let symbol = Symbol::Template(stored.validated.document.location());
            self.add(symbol.clone(), template.span);
            self.found.push(Occurrence {
                symbol,
                spot: stored
                    .validated
                    .document
                    .source
                    .source_span(name_span(&stored.validated.document)),
            });
        }
    }

    fn patches(&mut self, class: &Class) {
        for definition in class.patches.iter().flat_map(|patch| &patch.definitions) {
            for selection in &definition.selections {
                selection.templates.iter().for_each(|&template| {
                    self.add_place(class.templates[template].place, selection.pattern.span)
                });
            }
            for stored in definition
                .templates()
                .into_iter()
                .filter_map(|template| class.templates[template].stored.as_ref())
            {
                self.add(
                    Symbol::Template(stored.validated.document.location()),
                    definition.kind.span,
                );
                for operation in &class.operations[definition.operations.clone()] {
                    self.add(
                        Symbol::Template(stored.location_of(&operation.pointer.0)),
                        operation.path.span,
                    );
                }
            }
        }
    }

    fn cluster(&mut self, class: &Class, cluster: &Cluster) {
        if !cluster.class_name.is_empty() {
            self.add(Symbol::Class(self.index), cluster.class_span);
        }
        for group in cluster.groups.iter().filter(|group| group.kind.is_worker()) {
            class
                .place_id(group.kind, group.class)
                .into_iter()
                .for_each(|it| self.add_place(it, group.span_of("class")));
        }
        for VariableValue {
            name,
            name_span,
            value,
        } in cluster.value_lists().flatten()
        {
            let path = Path::from_keys([*name]);
            self.add_path(&path, *name_span);
            value
                .iter()
                .for_each(|value| self.given_fields(&path, value));
        }
    }

    fn given_fields(&mut self, path: &Path, value: &Node) {
        for entry in value.entries() {
            let path = path.child(Step::Key(entry.key.clone()));
            self.add_path(&path, entry.key_span);
            self.given_fields(&path, &entry.value);
        }
        value
            .items()
            .iter()
            .for_each(|item| self.given_fields(&path.child(Step::Any), item));
    }
}

fn name_span(document: &Document) -> Span {
    document
        .root
        .at(&["metadata", "name"])
        .map(|name| name.span)
        .unwrap_or_default()
}
