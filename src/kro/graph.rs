//! A definition as a usage graph. Reads lead straight from inputs to resources and the status. The number of a read is
//! its position among the definition's references.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::catalogue::Catalogue;
use super::expression::Slot;
use super::model::{Definition, Reference, Target};
use crate::graph::{Certainty, Graph, Input, NodeIndex, Part, Reading};
use crate::lang::{Condition, Guard, Read, Use};
use crate::text::{Span, Spot};
use crate::value::{Path, Step, Text};
use crate::yaml::Node;

/// A read of the whole `spec` is an edge from every input. Past this many, the graph is left incomplete.
const MAX_WHOLE_EDGES: usize = 50_000;

pub fn build(definition: &Definition, catalogue: &Catalogue) -> Graph {
    let document = definition.document;
    let spot = |span| document.source.spot(span);
    let name = document
        .root
        .at(&["metadata", "name"])
        .unwrap_or(&document.root);
    let mut graph = Graph::new(super::KIND, document.name(), spot(name.span));
    let mut inputs = Vec::new();
    for entry in definition.declared("spec").map_or(&[][..], Node::entries) {
        let (schema, required) = (
            definition.inputs.properties.get(&entry.key).cloned(),
            definition.inputs.requires(&entry.key),
        );
        let input = Part::Input(Box::new(Input {
            schema,
            required,
            ..Input::default()
        }));
        inputs.push((
            entry.key.clone(),
            graph.add(
                input,
                "input",
                entry.key.clone(),
                Some(spot(entry.key_span)),
            ),
        ));
    }
    let mut places = Vec::new();
    for resource in &definition.resources {
        let role = if resource.is_external {
            "external reference"
        } else {
            "resource"
        };
        places.push(graph.add(
            Part::Place,
            role,
            resource.id,
            Some(spot(resource.id_node().span)),
        ));
    }
    let status = definition
        .declared("status")
        .map(|it| graph.add(Part::Place, "status", "status", Some(spot(it.span))));
    let mut builder = Builder {
        definition,
        graph,
        inputs: inputs.into_iter().collect(),
        places,
        outside: FxHashMap::default(),
        whole_edges: 0,
    };
    let mut references = 0;
    for reference in definition.references() {
        if let Some(reader) = reference
            .field
            .owner
            .map(|owner| builder.places[owner])
            .or(status)
        {
            builder.add(reference, reader, references);
        }
        references += 1;
    }
    for column in definition
        .declared("additionalPrinterColumns")
        .map_or(&[][..], Node::items)
    {
        let Some(path) = column
            .str_at(&["jsonPath"])
            .and_then(|it| it.strip_prefix(".spec."))
        else {
            continue;
        };
        let name = column.str_at(&["name"]).unwrap_or_default();
        let reader = builder.graph.add(
            Part::Reader,
            "printer column",
            name,
            Some(spot(column.span)),
        );
        let path = Path::of_keys(path.split(['.', '[']));
        builder.add_from_instance((reader, references), &path, Use::Output, spot(column.span));
    }
    let mut others = FxHashMap::default();
    for (other, reference) in catalogue.reads_of(definition) {
        let (read, source) = (reference.read, &other.document.source);
        // The id of a collection stands for a list.
        let mut steps = read
            .path
            .iter()
            .skip(1)
            .skip_while(|step| step.key().is_none());
        if steps.next().and_then(Step::key) == Some("spec") {
            let spot = source.spot(reference.field.span_of(
                source,
                reference.expression,
                read.span,
            ));
            let name = other.document.name();
            let reader = *others.entry(name).or_insert_with(|| {
                builder
                    .graph
                    .add(Part::Reader, "definition", name, Some(spot.clone()))
            });
            let usage = if read.presence_only {
                Use::Tested
            } else {
                Use::Output
            };
            builder.add_from_instance(
                (reader, references),
                &Path(steps.cloned().collect()),
                usage,
                spot,
            );
        }
    }
    builder.finish()
}

struct Builder<'a> {
    definition: &'a Definition<'a>,
    graph: Graph,
    inputs: FxHashMap<Text, NodeIndex>,
    places: Vec<NodeIndex>,
    /// Shared values and the instance's metadata, which get a node when they are first read.
    outside: FxHashMap<String, NodeIndex>,
    whole_edges: usize,
}

impl Builder<'_> {
    fn add(&mut self, reference: Reference, reader: NodeIndex, number: usize) {
        let path = &reference.read.path;
        let add = |builder: &mut Self, input: NodeIndex, skipped: usize| {
            let reading = builder.reading(reference, input, skipped, number);
            builder.graph.add_read(input, reader, reading);
        };
        match (
            reference.target,
            path.get(1).and_then(Step::key),
            path.get(2).and_then(Step::key),
        ) {
            (Target::Instance, Some("spec"), Some(name))
                if let Some(&input) = self.inputs.get(name) =>
            {
                add(self, input, 2)
            }
            (Target::Instance, Some("spec"), None) | (Target::Instance, None, _) => {
                for input in self.all_inputs(reference.read.presence_only) {
                    add(self, input, path.len());
                }
            }
            (Target::Instance, Some(part @ ("metadata" | "apiVersion" | "kind")), _) => {
                let node = self.outside(
                    format!("schema.{part}"),
                    || Part::Other,
                    "instance",
                    reference,
                );
                add(self, node, 1);
            }
            (Target::Instance | Target::Undefined, second, _) => {
                let named = if reference.target == Target::Undefined {
                    1
                } else {
                    2 + usize::from(second == Some("spec"))
                };
                let node = self.outside(
                    path.prefix(named).to_string(),
                    || Part::Other,
                    "undefined",
                    reference,
                );
                add(self, node, named - 1);
            }
            // In `readyWhen` a resource looks at itself, and no value flows.
            (Target::Resource(index), ..) if reference.field.slot != Slot::ReadyWhen => {
                let (node, skipped) = self
                    .shared(index, reference)
                    .unwrap_or((self.places[index], 0));
                add(self, node, skipped);
            }
            _ => {}
        }
    }

    /// Those that a read of the whole `spec` takes in.
    fn all_inputs(&mut self, is_only_tested: bool) -> Vec<NodeIndex> {
        self.whole_edges += if is_only_tested { 0 } else { self.inputs.len() };
        if is_only_tested || self.whole_edges > MAX_WHOLE_EDGES {
            return Vec::new();
        }
        let mut all: Vec<_> = self.inputs.values().copied().collect();
        all.sort_unstable();
        all
    }

    /// A read of a stored instance, at a path below its `spec`. It lands on no resource of this definition.
    fn add_from_instance(
        &mut self,
        (reader, expression): (NodeIndex, usize),
        path: &Path,
        usage: Use,
        spot: Spot,
    ) {
        let inputs = match path.first().and_then(Step::key) {
            Some(name) => self.inputs.get(name).copied().into_iter().collect(),
            None => self.all_inputs(usage == Use::Tested),
        };
        for input in inputs {
            let root = Step::Key(self.graph.node(input).name.clone());
            let path = Path(
                [root]
                    .into_iter()
                    .chain(path.iter().skip(1).cloned())
                    .collect(),
            );
            let read = Arc::new(Read {
                usage,
                ..Read::plain(path, Span::default())
            });
            let reading = Reading {
                read,
                spot: spot.clone(),
                expression,
                certainty: Certainty::Named,
                guarded: None,
            };
            self.graph.add_read(input, reader, reading);
        }
    }

    /// The node for a value of an existing object, and the number of steps that its name stands for.
    fn shared(&mut self, resource: usize, reference: Reference) -> Option<(NodeIndex, usize)> {
        let (kind, name) = self.definition.resources[resource].external_object()?;
        let keys: Vec<_> = reference
            .read
            .path
            .iter()
            .skip(1)
            .map_while(Step::key)
            .collect();
        let object = format!("{kind}/{name}");
        let name =
            Path::of_keys([object.as_str()].into_iter().chain(keys.iter().copied())).to_string();
        let part = || {
            Part::Input(Box::new(Input {
                shared: true,
                ..Input::default()
            }))
        };
        Some((
            self.outside(name, part, "shared value", reference),
            keys.len(),
        ))
    }

    fn outside(
        &mut self,
        name: String,
        part: impl Fn() -> Part,
        role: &'static str,
        first: Reference,
    ) -> NodeIndex {
        let spot = || self.definition.document.source.spot(first.field.node.span);
        *self
            .outside
            .entry(name)
            .or_insert_with_key(|name| self.graph.add(part(), role, name, Some(spot())))
    }

    /// The read with the name of `input` in place of the step after the `skipped` ones.
    fn reading(
        &self,
        reference: Reference,
        input: NodeIndex,
        skipped: usize,
        expression: usize,
    ) -> Reading {
        let Reference { field, read, .. } = reference;
        let root = Step::Key(self.graph.node(input).name.clone());
        let rebased = |path: &Path| {
            Path(
                [root.clone()]
                    .into_iter()
                    .chain(path.iter().skip(skipped + 1).cloned())
                    .collect(),
            )
        };
        let named = read.path.prefix(skipped + 1);
        let tested = read
            .present
            .iter()
            .filter(|present| present.starts_with(&named));
        let guards = tested
            .map(|path| Guard {
                condition: Condition::Present(rebased(path)),
                span: read.span,
            })
            .collect();
        let usage = match read.steps.last() {
            _ if read.presence_only => Use::Tested,
            Some(last) if last.tolerant => Use::Defaulted,
            _ => Use::Output,
        };
        let step_spans = read
            .steps
            .iter()
            .skip(skipped)
            .map(|access| access.span)
            .collect();
        let source = &self.definition.document.source;
        let spot = source.spot(field.span_of(source, reference.expression, read.span));
        let read = Read {
            step_spans,
            usage,
            guards,
            ..Read::plain(rebased(&read.path), read.span)
        };
        Reading {
            read: Arc::new(read),
            spot,
            expression,
            certainty: Certainty::Named,
            guarded: None,
        }
    }

    fn finish(mut self) -> Graph {
        // An expression that does not parse may read anything.
        let is_complete = self.whole_edges <= MAX_WHOLE_EDGES
            && !self.definition.fields.iter().any(|field| field.is_broken());
        for index in self
            .graph
            .inputs()
            .map(|(index, ..)| index)
            .collect::<Vec<_>>()
        {
            let places = self.graph.read_on(index, Certainty::Named);
            let names = self
                .graph
                .names(&places)
                .into_iter()
                .map(str::to_owned)
                .collect();
            if let Some(input) = self.graph.input_mut(index) {
                input.inferred = is_complete.then_some(names);
            }
        }
        self.graph
    }
}
