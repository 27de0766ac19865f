//! Builds the usage graph of a Composition.
//!
//! A read leads from a field of the XR, or a key of the environment, to a *part*: what one step
//! does to one target. Each step leads to its parts, and each part to its target. The number of a
//! read in the graph is its index in [`Composition::reads`].

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::declared_kind::DeclaredKind;
use super::environment::{Environment, Resolution, Supplier};
use super::kinds::COMPOSITION;
use super::model::{Composition, Function, Origin, Reader, StepRead, Target};
use crate::front_end::{infer_scopes, rebase};
use crate::graph::{Certainty, Graph, Input, NodeIndex, NodeKind, ReadSite};
use crate::lang::{Read, Use};
use crate::schema::Schema;
use crate::text::{SourceSpan, Span, wording};
use crate::value::{Path, Step};
use crate::yaml::Node;

/// Many XRDs put all their fields under `spec.parameters`. The fields inside it are the inputs,
/// because a graph with a single input would say nothing.
const PARAMETERS: &str = "parameters";

/// A read of the whole `spec` adds an edge from every input. Beyond this many edges it adds only
/// one, and the graph is incomplete.
const MAX_EDGES: usize = 50_000;

pub fn build<'a>(
    composition: &Composition<'a>,
    xrd: Option<&DeclaredKind<'a>>,
    environment: &Environment<'a>,
) -> Graph {
    let document = composition.document;
    let name = document.root.at(&["metadata", "name"]);
    let spot = composition.spot(name.unwrap_or(&document.root).span);
    let mut builder = Builder {
        composition,
        xrd,
        environment,
        graph: Graph::new(COMPOSITION, document.name(), spot),
        fields: IndexMap::new(),
        steps: Vec::new(),
        lazy_nodes: FxHashMap::default(),
        parts: FxHashMap::default(),
        publishers: BTreeMap::new(),
        edge_count: 0,
    };

    if let Some(xrd) = xrd
        && let Some(source) = xrd.source_spec()
        && let Some(schema) = xrd.schema().property("spec")
    {
        builder.add_fields(xrd, source, schema, &Path::from_keys(["spec"]));
    }
    builder.add_steps();
    for (number, read) in composition.reads.iter().enumerate() {
        // No value flows through a patch that never runs, or from only assigning it to a variable.
        if read.reader != Reader::UnusedPatch && read.usage != Use::Assigned {
            builder.add_read(read, number);
        }
    }

    builder.add_publishers();

    if composition.last_opaque_step.is_some() {
        builder.add_opaque_reads();
    } else if builder.edge_count <= MAX_EDGES {
        infer_scopes(&mut builder.graph);
    }
    builder.graph
}

struct Builder<'b, 'a> {
    composition: &'b Composition<'a>,
    xrd: Option<&'b DeclaredKind<'a>>,
    environment: &'b Environment<'a>,
    graph: Graph,
    /// The inputs that the XRD declares, by their path in the XR.
    fields: IndexMap<Path, NodeIndex>,
    /// The node of each step, by its index.
    steps: Vec<NodeIndex>,
    /// The nodes that are added when they are first needed, by role and name.
    lazy_nodes: FxHashMap<(&'static str, String), NodeIndex>,
    /// The node of each part, by the index of its step and its target.
    parts: FxHashMap<(usize, Target), NodeIndex>,
    /// For each shared value that is published, the nodes of its publishers.
    publishers: BTreeMap<NodeIndex, BTreeSet<NodeIndex>>,
    edge_count: usize,
}

/// A node that a read starts from.
struct ReadStart {
    node: NodeIndex,
    /// How many leading steps of the read's path the node stands for.
    steps: usize,
}

impl Builder<'_, '_> {
    /// Adds an input for each field of the object at `path`. `source` is its schema in the XRD.
    fn add_fields(&mut self, xrd: &DeclaredKind, source: &Node, schema: &Schema, path: &Path) {
        let is_spec = path.len() == 1;

        for entry in source
            .get("properties")
            .map(Node::entries)
            .unwrap_or_default()
        {
            if is_spec && xrd.is_machinery(&entry.key) {
                continue;
            }
            let field_path = path.child(Step::Key(entry.key.clone()));
            let field_schema = schema.properties.get(&entry.key);

            if is_spec
                && entry.key == PARAMETERS
                && let Some(parameters) = field_schema
                && !parameters.properties.is_empty()
            {
                self.add_fields(xrd, &entry.value, parameters, &field_path);
                continue;
            }

            let input = NodeKind::Input(Box::new(Input {
                schema: field_schema.cloned(),
                required: schema.requires(&entry.key),
                ..Input::default()
            }));
            let name = Path(field_path[1..].to_vec()).to_string();
            let spot = xrd.document.source.source_span(entry.key_span);
            let node = self.graph.add_node(input, "field", name, Some(spot));
            self.fields.insert(field_path, node);
        }
    }

    fn add_steps(&mut self) {
        for step in &self.composition.steps {
            let spot = self.composition.spot(step.span);
            let node = self
                .graph
                .add_node(NodeKind::Reader, "step", step.name, Some(spot));
            self.steps.push(node);
        }
    }

    /// Returns the node with this role and name, and adds it if there is none yet.
    fn lazy_node(
        &mut self,
        part: NodeKind,
        role: &'static str,
        name: String,
        spot: SourceSpan,
    ) -> NodeIndex {
        let entry = self.lazy_nodes.entry((role, name));
        *entry.or_insert_with_key(|(_, name)| self.graph.add_node(part, role, name, Some(spot)))
    }

    /// Returns the node for what one step does to one target, and adds it if there is none yet.
    fn part_node(&mut self, step_index: usize, target: Target) -> NodeIndex {
        if let Some(&part) = self.parts.get(&(step_index, target)) {
            return part;
        }

        let composition = self.composition;
        let step = &composition.steps[step_index];
        let (role, name, span) = match target {
            Target::Resource(index) => {
                let resource = &composition.resources[index];
                ("resource", resource.name.as_str(), resource.span)
            }
            Target::Composite => ("status", "status", step.span),
            Target::Environment => ("environment", "environment", step.span),
            Target::ConnectionSecret => {
                ("connection secret", "writeConnectionSecretToRef", step.span)
            }
            Target::StepOutput => ("output", step.name, step.span),
        };
        let spot = composition.spot(span);
        let place = self.lazy_node(NodeKind::Place, role, name.to_owned(), spot.clone());

        let part_name = format!("{}/{name}", step.name);
        let part = self
            .graph
            .add_node(NodeKind::Step, "part", part_name, Some(spot));
        self.graph.add_affects(self.steps[step_index], part);
        self.graph.add_affects(part, place);
        self.parts.insert((step_index, target), part);
        part
    }

    fn add_read(&mut self, read: &StepRead, number: usize) {
        let path = &read.from.path;
        let spot = self.composition.spot(read.from.span);
        let starts = match read.origin {
            Origin::Composite => self.starts_in_composite(read, &spot),
            Origin::Environment | Origin::Fetched(_) => self.starts_in_environment(read, &spot),
        };

        for start in starts {
            let has_computed_key = path.iter().take(start.steps).any(|step| *step == Step::Any);
            let certainty = if read.is_exact && !has_computed_key {
                Certainty::Named
            } else {
                Certainty::Possible
            };
            let rebased = rebase(path, start.steps, &self.graph.node(start.node).name);
            let reading = ReadSite {
                read: Arc::new(Read {
                    usage: read.usage,
                    guards: read.guards.clone(),
                    ..Read::plain(rebased, Span::default())
                }),
                spot: spot.clone(),
                expression: number,
                certainty,
                guarded: None,
            };

            let part = self.part_node(read.step, read.target);
            self.graph.add_read(start.node, part, reading);
            self.edge_count += 1;
        }
    }

    /// Returns the nodes that a read of the XR takes a value from.
    fn starts_in_composite(&mut self, read: &StepRead, spot: &SourceSpan) -> Vec<ReadStart> {
        let path = &read.from.path;
        // The longest path to an input is `spec.parameters.NAME`.
        let keys: Vec<&str> = path.iter().take(3).map_while(Step::key).collect();
        match keys[..] {
            [] | ["spec"] | ["spec", PARAMETERS] => return self.fields_within(read),
            ["status"] => return Vec::new(),
            _ => {}
        }

        for steps in 2..=keys.len() {
            if let Some(&node) = self.fields.get(&path.prefix(steps)) {
                return vec![ReadStart { node, steps }];
            }
        }

        // The path is not that of a declared input. `name_keys` are the keys that name its node.
        let is_machinery = |name| self.xrd.is_some_and(|xrd| xrd.is_machinery(name));
        let (part, role, name_keys) = match keys[..] {
            ["spec", name, ..] if !is_machinery(name) => {
                let end = if name == PARAMETERS { 3 } else { 2 };
                let missing = self.xrd.and_then(|xrd| xrd.missing_step(&path.prefix(3)));
                if missing.is_some() {
                    (NodeKind::Other, "undefined", 1..end)
                } else {
                    // The XRD is not known, or it allows fields that it does not declare.
                    (NodeKind::Input(Box::default()), "field", 1..end)
                }
            }
            ["spec" | "status", ..] => (NodeKind::Other, "composite", 0..2),
            _ => (NodeKind::Other, "composite", 0..1),
        };
        let steps = name_keys.end;
        let name = Path::from_keys(keys[name_keys].iter().copied()).to_string();
        let node = self.lazy_node(part, role, name, spot.clone());
        vec![ReadStart { node, steps }]
    }

    /// Returns the declared inputs that a read of an object around them may use.
    fn fields_within(&self, read: &StepRead) -> Vec<ReadStart> {
        let path = &read.from.path;
        let mut starts = Vec::new();

        for (field_path, &node) in &self.fields {
            // Testing an object does not read the fields inside it.
            let only_tests_parent = read.usage == Use::Tested && path.len() < field_path.len();
            if !field_path.overlaps(path) || only_tests_parent {
                continue;
            }
            starts.push(ReadStart {
                node,
                steps: field_path.len(),
            });
            if self.edge_count > MAX_EDGES {
                break;
            }
        }
        starts
    }

    /// Returns the nodes that a read of the environment takes a value from.
    fn starts_in_environment(&mut self, read: &StepRead, spot: &SourceSpan) -> Vec<ReadStart> {
        let keys: Vec<&str> = read.from.path.iter().map_while(Step::key).collect();
        if keys.is_empty() && !read.usage.is_whole() {
            return Vec::new();
        }
        let resolution = self.environment.resolve(self.composition, read);

        let mut nodes = Vec::new();
        let mut is_only_from_configs = false;
        if let Resolution::Supplied(suppliers) = &resolution {
            for supplier in suppliers {
                nodes.extend(self.config_value_node(supplier, &keys));
            }
            is_only_from_configs = nodes.len() == suppliers.len();
        }

        // What a requirement fetches is in the graph only if it is a known config.
        if !is_only_from_configs && read.origin == Origin::Environment {
            let (part, role) = match resolution {
                Resolution::Supplied(_) => (NodeKind::Input(Box::default()), "environment key"),
                Resolution::Unknown => (shared_input(), "shared value"),
                Resolution::TooLate { .. } | Resolution::Missing { .. } => {
                    (NodeKind::Other, "undefined")
                }
            };
            let name = Path::from_keys([&["environment"], &keys[..]].concat()).to_string();
            nodes.push(self.lazy_node(part, role, name, spot.clone()));
        }

        let steps = keys.len();
        nodes
            .into_iter()
            .map(|node| ReadStart { node, steps })
            .collect()
    }

    /// Returns the node for the value at `keys` in the environment, if the supplier is an
    /// EnvironmentConfig. The node is named after the config, so that it has the same name in every
    /// Composition.
    fn config_value_node(&mut self, supplier: &Supplier, keys: &[&str]) -> Option<NodeIndex> {
        let config = supplier.config?;
        // The config's data may have been loaded below the top of the environment.
        let destination = &self.composition.environment_writes[supplier.write].to;
        let data_keys = keys.get(destination.len()..).unwrap_or_default();

        let object = config.title();
        let name = Path::from_keys([&[object.as_str(), "data"], data_keys].concat()).to_string();
        let field = config.data.at(data_keys).unwrap_or(&config.data);
        let spot = config.document.source.source_span(field.key_span);
        let value = self.lazy_node(shared_input(), "shared value", name, spot.clone());

        if let Some(publisher) = &config.publisher {
            let node = self.lazy_node(NodeKind::Other, "publisher", publisher.clone(), spot);
            self.publishers.entry(value).or_default().insert(node);
        }
        Some(value)
    }

    /// Links each shared value to the resources of other Compositions that publish it.
    fn add_publishers(&mut self) {
        for (&value, publishers) in &self.publishers {
            let publishers: Vec<NodeIndex> = publishers.iter().copied().collect();
            for &publisher in &publishers {
                self.graph.add_affects(publisher, value);
            }
            let remark = format!(
                "published by {}",
                wording::list(self.graph.names(&publishers))
            );
            if let Some(input) = self.graph.input_mut(value) {
                input.remark = Some(remark);
            }
        }
    }

    /// Adds a read of every input by each function that cannot be analyzed.
    fn add_opaque_reads(&mut self) {
        let composition = self.composition;
        let inputs: Vec<NodeIndex> = self.graph.inputs().map(|(index, ..)| index).collect();

        for (index, step) in composition.steps.iter().enumerate() {
            if !step.is_opaque || step.function == Function::Native || self.edge_count > MAX_EDGES {
                continue;
            }
            let part = self.part_node(index, Target::StepOutput);
            for &input in &inputs {
                let path = Path::from_keys([self.graph.node(input).name.as_str()]);
                let reading = ReadSite {
                    read: Arc::new(Read::plain(path, Span::default())),
                    spot: composition.spot(step.span),
                    // These numbers follow those of the recorded reads.
                    expression: composition.reads.len() + index,
                    certainty: Certainty::Opaque,
                    guarded: None,
                };
                self.graph.add_read(input, part, reading);
            }
            self.edge_count += inputs.len();
        }
    }
}

fn shared_input() -> NodeKind {
    NodeKind::Input(Box::new(Input {
        shared: true,
        ..Input::default()
    }))
}
