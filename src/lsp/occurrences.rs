//! Finds each piece of text that names a symbol.

use std::collections::BTreeSet;

use super::symbols::{self, DataSymbol, Symbol};
use crate::analysis::Analysis;
use crate::capi::model::{Class, Cluster, Definition, PlaceId, Tag, Variable};
use crate::capi::usage::AnalyzedClass;
use crate::graph::{Certainty, Graph};
use crate::input::Document;
use crate::text::{SourceSpan, Span};
use crate::value::{Path, Step};
use crate::yaml::Node;

/// One piece of text that names a symbol.
pub struct Occurrence {
    pub symbol: Symbol,
    pub spot: SourceSpan,
}

/// Returns the occurrences in the classes, their templates, and the definitions of other systems.
pub fn in_definitions(analysis: &Analysis) -> Vec<Occurrence> {
    let mut found = Vec::new();
    for (index, graph) in analysis.graphs().enumerate() {
        let Some(analyzed) = analysis.classes.all.get(index) else {
            found.extend(in_graph(index, graph));
            continue;
        };

        let mut collector = Collector::new(analysis, analyzed, &analyzed.class.document);
        collector.add_class();
        found.extend(collector.found);
    }
    found
}

/// Returns the occurrences in a Cluster of a known class. Any other object has none.
pub fn in_cluster(analysis: &Analysis, document: &Document) -> Vec<Occurrence> {
    if document.kind() == "Cluster"
        && let Some(cluster) = Cluster::read(document)
        && let Some(analyzed) = analysis.class_of(&cluster)
    {
        let mut collector = Collector::new(analysis, analyzed, document);
        collector.add_cluster(&cluster);
        return collector.found;
    }
    Vec::new()
}

/// Returns the occurrences in a kro or Crossplane definition.
fn in_graph(index: usize, graph: &Graph) -> Vec<Occurrence> {
    let occurrence = |node, path, spot: &SourceSpan| Occurrence {
        symbol: Symbol::Data(DataSymbol {
            graph: index,
            node: Some(node),
            path,
        }),
        spot: spot.clone(),
    };

    let mut found = Vec::new();
    let mut declared: BTreeSet<_> = graph.inputs().map(|(node, ..)| node).collect();
    for edge in graph.reads() {
        if edge.site.certainty != Certainty::Named {
            continue;
        }
        // These graphs know where a read is but not where each step is, so all steps share a span.
        let path = &edge.site.read.path;
        for length in 1..=path.len() {
            found.push(occurrence(edge.input, path.prefix(length), &edge.site.spot));
        }
        declared.insert(edge.input);
    }

    for node_index in declared {
        let node = graph.node(node_index);
        if let Some(spot) = &node.spot {
            found.push(occurrence(node_index, Path::from_keys([&*node.name]), spot));
        }
    }
    found
}

/// Collects the occurrences of one class's symbols in one document.
struct Collector<'a> {
    analysis: &'a Analysis,
    analyzed: &'a AnalyzedClass,
    class: &'a Class,
    class_index: usize,
    /// The class itself, or one of its Clusters.
    document: &'a Document,
    found: Vec<Occurrence>,
}

impl<'a> Collector<'a> {
    fn new(analysis: &'a Analysis, analyzed: &'a AnalyzedClass, document: &'a Document) -> Self {
        Collector {
            analysis,
            analyzed,
            class: &analyzed.class,
            class_index: analyzed.id.index(),
            document,
            found: Vec::new(),
        }
    }

    fn add_class(&mut self) {
        let class = self.class;
        for variable in &class.variables {
            self.add_variable(variable);
        }
        self.add_reads();

        self.add(Symbol::Class(self.class_index), name_span(&class.document));
        for (id, place) in class.places.iter_enumerated() {
            self.add_place(id, place.class.span);
        }
        self.add_templates();

        for definition in class.patches.iter().flat_map(|patch| &patch.definitions) {
            self.add_patch_definition(definition);
        }
    }

    /// Adds the name and the fields of a variable, and the worker classes that its scope names.
    fn add_variable(&mut self, variable: &Variable) {
        let path = Path::from_keys([&*variable.name]);
        self.add_path(&path, variable.name.span);
        if let Some(schema) = variable.schema_node() {
            self.add_declared_fields(&path, schema);
        }

        let class = self.class;
        for (tag, span) in variable.scope.iter().flat_map(|scope| &scope.tags) {
            if !matches!(tag, Tag::Worker(_, Some(_))) {
                continue;
            }
            for (id, place) in class.places.iter_enumerated() {
                if tag.covers(place.kind, &place.class, class.text_mode()) {
                    self.add_place(id, *span);
                }
            }
        }
    }

    fn add_declared_fields(&mut self, path: &Path, schema: &Node) {
        for entry in schema.get("properties").into_iter().flat_map(Node::entries) {
            let path = path.child(Step::Key(entry.key.clone()));
            self.add_path(&path, entry.key_span);
            self.add_declared_fields(&path, &entry.value);
        }
        if let Some(items) = schema.get("items").or(schema.get("additionalProperties")) {
            self.add_declared_fields(&path.child(Step::Any), items);
        }
    }

    /// Adds each step of each read: `.disk.size` names both `disk` and `disk.size`.
    fn add_reads(&mut self) {
        let AnalyzedClass { class, usage, .. } = self.analyzed;
        for (expression, edge) in usage.named_reads(class) {
            let read = &edge.site.read;
            for (position, step) in read.path.iter().enumerate() {
                if step.key().is_some() {
                    let spot = class.spot_in(expression, read.step_span(position));
                    self.add_path(&read.path.prefix(position + 1), spot.span);
                }
            }
        }
    }

    /// Adds each reference to a template, and the name in that template's own document.
    fn add_templates(&mut self) {
        let class = self.class;
        for template in &class.templates {
            let Some(stored) = &template.stored else {
                continue;
            };
            let document = &stored.validated.document;
            let symbol = Symbol::Template(document.location());
            self.add(symbol.clone(), template.span);

            let spot = document.source.source_span(name_span(document));
            self.found.push(Occurrence { symbol, spot });
        }
    }

    /// Adds the places and templates that a selector matches, and the fields that its paths name.
    fn add_patch_definition(&mut self, definition: &Definition) {
        let class = self.class;
        for selection in &definition.selections {
            for &template in &selection.templates {
                self.add_place(class.templates[template].place, selection.pattern.span);
            }
        }

        for template in definition.templates() {
            let Some(stored) = &class.templates[template].stored else {
                continue;
            };
            let whole = stored.validated.document.location();
            self.add(Symbol::Template(whole), definition.kind.span);

            for operation in &class.operations[definition.operations.clone()] {
                let field = stored.location_of(&operation.pointer.0);
                self.add(Symbol::Template(field), operation.path.span);
            }
        }
    }

    fn add_cluster(&mut self, cluster: &Cluster) {
        if !cluster.class_name.is_empty() {
            self.add(Symbol::Class(self.class_index), cluster.class_span);
        }

        for group in &cluster.groups {
            if group.kind.is_worker()
                && let Some(place) = self.class.place_id(group.kind, group.class)
            {
                self.add_place(place, group.span_of("class"));
            }
        }

        for entry in cluster.value_lists().flatten() {
            let path = Path::from_keys([entry.name]);
            self.add_path(&path, entry.name_span);
            if let Some(value) = entry.value {
                self.add_given_fields(&path, value);
            }
        }
    }

    fn add_given_fields(&mut self, path: &Path, value: &Node) {
        for entry in value.entries() {
            let path = path.child(Step::Key(entry.key.clone()));
            self.add_path(&path, entry.key_span);
            self.add_given_fields(&path, &entry.value);
        }
        for item in value.items() {
            self.add_given_fields(&path.child(Step::Any), item);
        }
    }

    fn add_path(&mut self, path: &Path, span: Span) {
        if let Some(symbol) = symbols::at_path(self.analysis, self.class_index, path) {
            self.add(symbol, span);
        }
    }

    fn add_place(&mut self, place: PlaceId, span: Span) {
        let class = self.class_index;
        self.add(Symbol::Place { class, place }, span);
    }

    fn add(&mut self, symbol: Symbol, span: Span) {
        // A missing field has an empty span.
        if span.start < span.end {
            let spot = self.document.source.source_span(span);
            self.found.push(Occurrence { symbol, spot });
        }
    }
}

fn name_span(document: &Document) -> Span {
    let name = document.root.at(&["metadata", "name"]);
    name.map(|name| name.span).unwrap_or_default()
}
