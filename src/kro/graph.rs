//! Builds the usage graph of a definition.
//!
//! kro has no patches or steps, so reads lead straight from inputs to resources and the status. The
//! number of a read in the graph is its position among [`Definition::references`].

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::catalog::InstanceRead;
use super::definition::{Definition, KIND, Reference, Target};
use super::expression::Section;
use crate::front_end::{infer_scopes, rebase};
use crate::graph::{Certainty, Graph, Input, NodeIndex, NodeKind, ReadSite};
use crate::lang::{Condition, Guard, Read, Use};
use crate::text::{SourceSpan, Span};
use crate::value::{Path, Step};
use crate::yaml::Node;

/// The role of a node for a top-level field of the instance's `spec`.
pub const INPUT_ROLE: &str = "input";

/// A read of the whole `spec` adds an edge from every input. Beyond this many such edges, the graph
/// is left incomplete.
const MAX_WHOLE_SPEC_EDGES: usize = 50_000;

/// Builds the graph. `instance_reads` are the reads of the definition's instances by definitions.
pub fn build<'a>(definition: &'a Definition<'a>, instance_reads: &[InstanceRead]) -> Graph {
    let mut builder = Builder::new(definition);
    builder.add_inputs();
    builder.add_places();
    builder.add_references();
    builder.add_printer_columns();
    builder.add_instance_reads(instance_reads);
    builder.finish()
}

struct Builder<'a> {
    definition: &'a Definition<'a>,
    graph: Graph,
    /// The node of each input, by name.
    inputs: IndexMap<&'a str, NodeIndex>,
    /// The node of each resource, by its index.
    resources: Vec<NodeIndex>,
    status: Option<NodeIndex>,
    /// The nodes that are added when they are first read, by name.
    lazy_nodes: FxHashMap<String, NodeIndex>,
    whole_spec_edges: usize,
    /// The number of the next read.
    read_number: usize,
}

/// A value that is not declared in the definition, and gets a node when it is first read.
#[derive(Clone, Copy)]
enum LazyNode {
    /// The instance's `metadata`, `apiVersion` or `kind`.
    Instance,
    /// A value of an existing object, which other definitions can read too.
    SharedValue,
    Undefined,
}

/// The node that a read starts from.
#[derive(Clone, Copy)]
struct Origin {
    node: NodeIndex,
    /// How many leading steps of the read's path the node stands for. It is at least 1.
    steps: usize,
}

impl<'a> Builder<'a> {
    fn new(definition: &'a Definition<'a>) -> Builder<'a> {
        let document = definition.document;
        let name = document.root.at(&["metadata", "name"]);
        let spot = document
            .source
            .source_span(name.unwrap_or(&document.root).span);
        Builder {
            definition,
            graph: Graph::new(KIND, document.name(), spot),
            inputs: IndexMap::new(),
            resources: Vec::new(),
            status: None,
            lazy_nodes: FxHashMap::default(),
            whole_spec_edges: 0,
            read_number: 0,
        }
    }

    fn spot(&self, span: Span) -> SourceSpan {
        self.definition.document.source.source_span(span)
    }

    fn add_node(
        &mut self,
        part: NodeKind,
        role: &'static str,
        name: &str,
        span: Span,
    ) -> NodeIndex {
        let spot = self.spot(span);
        self.graph.add_node(part, role, name, Some(spot))
    }

    fn add_inputs(&mut self) {
        let spec = &self.definition.inputs;
        for entry in self.definition.schema_entries("spec") {
            let input = NodeKind::Input(Box::new(Input {
                schema: spec.properties.get(&entry.key).cloned(),
                required: spec.requires(&entry.key),
                ..Input::default()
            }));
            let node = self.add_node(input, INPUT_ROLE, &entry.key, entry.key_span);
            self.inputs.insert(&entry.key, node);
        }
    }

    fn add_places(&mut self) {
        for resource in &self.definition.resources {
            let role = if resource.is_external {
                "external reference"
            } else {
                "resource"
            };
            let node = self.add_node(NodeKind::Place, role, resource.id, resource.id_node().span);
            self.resources.push(node);
        }
        if let Some(status) = self.definition.schema_field("status") {
            self.status = Some(self.add_node(NodeKind::Place, "status", "status", status.span));
        }
    }

    fn add_references(&mut self) {
        for reference in self.definition.references() {
            let reader = match reference.field.owner {
                Some(index) => Some(self.resources[index]),
                None => self.status,
            };
            if let Some(reader) = reader {
                for origin in self.origins_of(reference) {
                    let reading = self.reading(reference, origin);
                    self.graph.add_read(origin.node, reader, reading);
                }
            }
            self.read_number += 1;
        }
    }

    /// Returns the nodes that a reference takes a value from.
    fn origins_of(&mut self, reference: Reference) -> Vec<Origin> {
        match reference.target {
            Target::Instance => self.origins_in_instance(reference),
            Target::Undefined => vec![self.undefined_origin(reference, 1)],
            // In `readyWhen` a resource looks at itself, and no value flows.
            Target::Resource(index) if reference.field.section != Section::ReadyWhen => {
                vec![self.origin_in_resource(index, reference)]
            }
            _ => Vec::new(),
        }
    }

    fn origins_in_instance(&mut self, reference: Reference) -> Vec<Origin> {
        let path = &reference.read.path;
        let section = path.get(1).and_then(Step::key);
        let input_name = path.get(2).and_then(Step::key);

        let origin = match (section, input_name) {
            (None, _) | (Some("spec"), None) => {
                // Testing that the `spec` exists reads none of the inputs.
                if reference.read.is_presence_test {
                    return Vec::new();
                }
                let steps = path.len() + 1;
                let inputs = self.all_inputs().into_iter();
                return inputs.map(|node| Origin { node, steps }).collect();
            }
            (Some("spec"), Some(name)) => match self.inputs.get(name) {
                Some(&node) => Origin { node, steps: 3 },
                None => self.undefined_origin(reference, 3),
            },
            (Some(section @ ("metadata" | "apiVersion" | "kind")), _) => {
                let node =
                    self.lazy_node(LazyNode::Instance, format!("schema.{section}"), reference);
                Origin { node, steps: 2 }
            }
            (Some(_), _) => self.undefined_origin(reference, 2),
        };
        vec![origin]
    }

    /// Returns the origin of a read whose first `steps` steps name something that does not exist.
    fn undefined_origin(&mut self, reference: Reference, steps: usize) -> Origin {
        let name = reference.read.path.prefix(steps).to_string();
        let node = self.lazy_node(LazyNode::Undefined, name, reference);
        Origin { node, steps }
    }

    fn origin_in_resource(&mut self, index: usize, reference: Reference) -> Origin {
        let Some(object) = self.definition.resources[index].external_object() else {
            let node = self.resources[index];
            return Origin { node, steps: 1 };
        };

        // A value of an existing object is named after that object, and not after the resource's
        // id, so that it has the same name in every definition.
        let object_name = format!("{}/{}", object.kind, object.name);
        let mut keys = vec![object_name.as_str()];
        keys.extend(reference.read.path.iter().skip(1).map_while(Step::key));

        let steps = keys.len();
        let name = Path::from_keys(keys).to_string();
        let node = self.lazy_node(LazyNode::SharedValue, name, reference);
        Origin { node, steps }
    }

    /// Returns the node with this name, and adds it if `reference` is the first to read it.
    fn lazy_node(&mut self, kind: LazyNode, name: String, reference: Reference) -> NodeIndex {
        if let Some(&node) = self.lazy_nodes.get(&name) {
            return node;
        }
        let (part, role) = match kind {
            LazyNode::Instance => (NodeKind::Other, "instance"),
            LazyNode::Undefined => (NodeKind::Other, "undefined"),
            LazyNode::SharedValue => {
                let input = Input {
                    shared: true,
                    ..Input::default()
                };
                (NodeKind::Input(Box::new(input)), "shared value")
            }
        };
        let node = self.add_node(part, role, &name, reference.field.node.span);
        self.lazy_nodes.insert(name, node);
        node
    }

    /// Returns the inputs for a read of the whole `spec`, or none once that exceeds the limit.
    fn all_inputs(&mut self) -> Vec<NodeIndex> {
        self.whole_spec_edges += self.inputs.len();
        if self.whole_spec_edges > MAX_WHOLE_SPEC_EDGES {
            return Vec::new();
        }
        self.inputs.values().copied().collect()
    }

    /// Describes a reference as an edge of the graph, whose paths start at the origin's name.
    fn reading(&self, reference: Reference, origin: Origin) -> ReadSite {
        let read = reference.read;
        let name = &self.graph.node(origin.node).name;
        let origin_path = read.path.prefix(origin.steps);

        let mut guards = Vec::new();
        for present in read.known_present.iter() {
            if present.starts_with(&origin_path) {
                guards.push(Guard {
                    condition: Condition::Present(rebase(present, origin.steps, name)),
                    span: read.span,
                });
            }
        }

        let usage = if read.is_presence_test {
            Use::Tested
        } else if read.steps.last().is_some_and(|last| last.tolerates_absence) {
            Use::Defaulted
        } else {
            Use::Output
        };

        let accesses = read.steps.iter().skip(origin.steps - 1);
        let rebased = Read {
            step_spans: accesses.map(|access| access.span).collect(),
            usage,
            guards,
            ..Read::plain(rebase(&read.path, origin.steps, name), read.span)
        };
        self.named_reading(rebased, spot_of(self.definition, reference))
    }

    fn named_reading(&self, read: Read, spot: SourceSpan) -> ReadSite {
        ReadSite {
            read: Arc::new(read),
            spot,
            expression: self.read_number,
            certainty: Certainty::Named,
            guarded: None,
        }
    }

    /// Adds the `additionalPrinterColumns` that show an input.
    fn add_printer_columns(&mut self) {
        let columns = self.definition.schema_field("additionalPrinterColumns");
        for column in columns.map(Node::items).unwrap_or_default() {
            let json_path = column.str_at(&["jsonPath"]).unwrap_or_default();
            let Some(within_spec) = json_path.strip_prefix(".spec.") else {
                continue;
            };
            let name = column.str_at(&["name"]).unwrap_or_default();
            let reader = self.add_node(NodeKind::Reader, "printer column", name, column.span);
            let path = Path::from_keys(within_spec.split(['.', '[']));
            self.add_stored_read(reader, &path, Use::Output, self.spot(column.span));
        }
    }

    /// Adds the definitions that read the `spec` of this definition's instances.
    fn add_instance_reads(&mut self, instance_reads: &[InstanceRead]) {
        let mut readers_by_name = FxHashMap::default();
        for &InstanceRead { reader, reference } in instance_reads {
            // Skip the id, and also the index if the id stands for a list.
            let after_id = reference.read.path.iter().skip(1);
            let mut steps = after_id.skip_while(|step| step.key().is_none());
            if steps.next().and_then(Step::key) != Some("spec") {
                continue;
            }

            let spot = spot_of(reader, reference);
            let name = reader.document.name();
            let node = *readers_by_name.entry(name).or_insert_with(|| {
                self.graph
                    .add_node(NodeKind::Reader, "definition", name, Some(spot.clone()))
            });
            let usage = if reference.read.is_presence_test {
                Use::Tested
            } else {
                Use::Output
            };
            self.add_stored_read(node, &Path(steps.cloned().collect()), usage, spot);
        }
    }

    /// Adds a read of a stored instance, at a path within its `spec`. Such a read uses an input,
    /// but leads to no resource of this definition.
    fn add_stored_read(&mut self, reader: NodeIndex, path: &Path, usage: Use, spot: SourceSpan) {
        let inputs = match path.first().and_then(Step::key) {
            Some(name) => Vec::from_iter(self.inputs.get(name).copied()),
            None if usage == Use::Tested => Vec::new(),
            None => self.all_inputs(),
        };
        for input in inputs {
            let path = rebase(path, 1, &self.graph.node(input).name);
            let read = Read {
                usage,
                ..Read::plain(path, Span::default())
            };
            let reading = self.named_reading(read, spot.clone());
            self.graph.add_read(input, reader, reading);
        }
    }

    fn finish(mut self) -> Graph {
        // An expression that does not parse may read anything.
        let mut fields = self.definition.fields.iter();
        let has_syntax_error = fields.any(|field| field.has_syntax_error());

        if !has_syntax_error && self.whole_spec_edges <= MAX_WHOLE_SPEC_EDGES {
            infer_scopes(&mut self.graph);
        }
        self.graph
    }
}

/// Returns where a reference is written in its definition.
fn spot_of(definition: &Definition, reference: Reference) -> SourceSpan {
    let source = &definition.document.source;
    let span = reference
        .field
        .span_of(source, reference.expression, reference.read.span);
    source.source_span(span)
}
