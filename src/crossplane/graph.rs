//! A Composition as a usage graph: field or key -> pipeline step -> its work on one target -> that target.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::environment::Verdict;
use super::model::{Content, Function, Object, Reader, StepRead, Target};
use super::rules::AnalyzedComposition;
use crate::graph::{Certainty, Graph, Input, NodeIndex, Part, Reading};
use crate::lang::Read;
use crate::lang::Use;
use crate::schema::Schema;
use crate::text::{Span, Spot};
use crate::value::{Path, Step};
use crate::yaml::Node;

/// Many XRDs put all of their fields into this one, which would make a graph with a single input.
const WRAPPER: &str = "parameters";
/// A read of the whole `spec` is an edge from every input. Past this many edges it gets one, and the graph is incomplete.
const MAX_EDGES: usize = 50_000;

pub fn build(subject: &AnalyzedComposition) -> Graph {
    let (composition, document) = (&subject.composition, subject.composition.document);
    let name = document
        .root
        .at(&["metadata", "name"])
        .unwrap_or(&document.root);
    let mut builder = Builder {
        subject,
        graph: Graph::new(
            super::KIND,
            document.name(),
            document.source.spot(name.span),
        ),
        fields: IndexMap::new(),
        readers: Vec::new(),
        named: FxHashMap::default(),
        works: FxHashMap::default(),
        edges: 0,
    };
    if let Ok(xrd) = subject.xrd {
        builder.add_fields(
            xrd.written_spec(),
            xrd.schema().property("spec"),
            &Path::of_keys(["spec"]),
        );
    }
    for step in &composition.steps {
        builder.readers.push(builder.graph.add(
            Part::Reader,
            "step",
            step.name,
            Some(document.source.spot(step.span)),
        ));
    }
    for (number, read) in composition.reads.iter().enumerate() {
        if read.reader != Reader::IdlePatch && read.usage != Use::Bound {
            builder.add_read(read, number);
        }
    }
    builder.finish()
}

struct Builder<'a> {
    subject: &'a AnalyzedComposition<'a>,
    graph: Graph,
    /// The inputs that the XRD declares, each with its path in the XR.
    fields: IndexMap<Path, NodeIndex>,
    /// One for each step.
    readers: Vec<NodeIndex>,
    /// The nodes that are added when they are first met, by role and name.
    named: FxHashMap<(&'static str, String), NodeIndex>,
    works: FxHashMap<(usize, Target), NodeIndex>,
    edges: usize,
}

impl Builder<'_> {
    fn add_fields(&mut self, written: Option<&Node>, schema: Option<&Schema>, path: &Path) {
        let (Some(properties), Some(schema), Ok(xrd)) = (
            written.and_then(|it| it.get("properties")),
            schema,
            &self.subject.xrd,
        ) else {
            return;
        };
        for entry in properties
            .entries()
            .iter()
            .filter(|it| path.len() > 1 || !xrd.is_machinery(&it.key))
        {
            let (path, field) = (
                path.child(Step::Key(entry.key.clone())),
                schema.properties.get(&entry.key),
            );
            if path.len() == 2
                && entry.key == WRAPPER
                && field.is_some_and(|it| !it.properties.is_empty())
            {
                self.add_fields(Some(&entry.value), field.map(|it| &**it), &path);
                continue;
            }
            let input = Input {
                schema: field.cloned(),
                required: schema.requires(&entry.key),
                ..Input::default()
            };
            let (name, spot) = (
                Path(path[1..].to_vec()).to_string(),
                xrd.document.source.spot(entry.key_span),
            );
            self.fields.insert(
                path,
                self.graph
                    .add(Part::Input(Box::new(input)), "field", name, Some(spot)),
            );
        }
    }

    fn node(
        &mut self,
        part: Part,
        role: &'static str,
        name: String,
        spot: impl FnOnce() -> Spot,
    ) -> NodeIndex {
        *self
            .named
            .entry((role, name))
            .or_insert_with_key(|(_, name)| self.graph.add(part, role, name, Some(spot())))
    }

    /// The node for what one step does to one target.
    fn work(&mut self, step: usize, target: Target) -> NodeIndex {
        if let Some(work) = self.works.get(&(step, target)) {
            return *work;
        }
        let composition = &self.subject.composition;
        let (own_name, own_span) = (composition.steps[step].name, composition.steps[step].span);
        let (role, name, span) = match target {
            Target::Resource(number) => (
                "resource",
                &*composition.composed[number].name,
                composition.composed[number].span,
            ),
            Target::Composite => ("status", "status", own_span),
            Target::Environment => ("environment", "environment", own_span),
            Target::ConnectionSecret => {
                ("connection secret", "writeConnectionSecretToRef", own_span)
            }
            Target::Step => ("output", own_name, own_span),
        };
        let place = self.node(Part::Place, role, name.to_owned(), || {
            composition.spot(span)
        });
        let work = self.graph.add(
            Part::Step,
            "part",
            format!("{own_name}/{name}"),
            Some(composition.spot(span)),
        );
        self.graph.add_lead(self.readers[step], work);
        self.graph.add_lead(work, place);
        self.works.insert((step, target), work);
        work
    }

    fn add_read(&mut self, read: &StepRead, expression: usize) {
        let (path, spot) = (
            &read.from.path,
            self.subject.composition.spot(read.from.span),
        );
        let inputs = match read.object {
            Object::Composite => self.fields_read(read, &spot),
            Object::Environment => self.keys_read(read, &spot),
        };
        for (input, skipped) in inputs {
            let is_named =
                read.is_exact && !path.iter().take(skipped).any(|step| *step == Step::Any);
            let root = Step::Key(self.graph.node(input).name.clone());
            let rebased = Path(
                [root]
                    .into_iter()
                    .chain(path.iter().skip(skipped).cloned())
                    .collect(),
            );
            let plain = Read::plain(rebased, Span::default());
            let reading = Reading {
                read: Arc::new(Read {
                    usage: read.usage,
                    guards: read.guards.clone(),
                    ..plain
                }),
                spot: spot.clone(),
                expression,
                certainty: if is_named {
                    Certainty::Named
                } else {
                    Certainty::Possible
                },
                guarded: None,
            };
            let work = self.work(read.step, read.target);
            self.graph.add_read(input, work, reading);
            self.edges += 1;
        }
    }

    /// The nodes that a read of the XR touches, each with the number of steps that its name stands for.
    fn fields_read(&mut self, read: &StepRead, spot: &Spot) -> Vec<(NodeIndex, usize)> {
        let path = &read.from.path;
        let keys: Vec<_> = path.iter().take(3).map_while(Step::key).collect();
        let declared: Vec<_> = if matches!(keys[..], [] | ["spec"] | ["spec", WRAPPER]) {
            let touches = |it: &Path| {
                it.overlaps(path) && (it.len() <= path.len() || read.usage != Use::Tested)
            };
            let all = self
                .fields
                .iter()
                .filter(|(it, _)| touches(it))
                .map(|(it, node)| (*node, it.len()));
            all.take(if self.edges <= MAX_EDGES {
                usize::MAX
            } else {
                1
            })
            .collect()
        } else {
            (2..=keys.len())
                .filter_map(|length| Some((*self.fields.get(&path.prefix(length))?, length)))
                .collect()
        };
        let is_missing = self
            .subject
            .xrd
            .as_ref()
            .is_ok_and(|xrd| xrd.missing_step(&path.prefix(3)).is_some());
        let is_machinery = |name| {
            self.subject
                .xrd
                .as_ref()
                .is_ok_and(|xrd| xrd.is_machinery(name))
        };
        let (part, role, named) = match keys[..] {
            _ if !declared.is_empty() => return declared,
            [] | ["spec" | "status"] | ["spec", WRAPPER] => return Vec::new(),
            ["spec", name, ..] if !is_machinery(name) => {
                let end = if name == WRAPPER { 3 } else { 2 };
                match is_missing {
                    true => (Part::Other, "undefined", 1..end),
                    false => (Part::Input(Box::default()), "field", 1..end),
                }
            }
            ["spec" | "status", ..] => (Part::Other, "composite", 0..2),
            _ => (Part::Other, "composite", 0..1),
        };
        let name = Path::of_keys(keys[named.clone()].iter().copied()).to_string();
        vec![(self.node(part, role, name, || spot.clone()), named.end)]
    }

    /// The same for the environment. A key is named after each config that supplies it, as every reader names it.
    fn keys_read(&mut self, read: &StepRead, spot: &Spot) -> Vec<(NodeIndex, usize)> {
        let composition = &self.subject.composition;
        let keys: Vec<_> = read.from.path.iter().map_while(Step::key).collect();
        if keys.is_empty() && !read.usage.is_whole() {
            return Vec::new();
        }
        let verdict = self.subject.environment.judge(composition, read);
        let shared = |shared| {
            Part::Input(Box::new(Input {
                shared,
                ..Input::default()
            }))
        };
        let mut nodes = Vec::new();
        let offers = if let Verdict::Supplied(offers) = &verdict {
            &offers[..]
        } else {
            &[]
        };
        for offer in offers {
            let (Some(config), Content::Data(data)) = (offer.config, offer.content) else {
                continue;
            };
            let inner = keys
                .get(composition.supplies[offer.supply].at.len()..)
                .unwrap_or_default();
            let object = format!(
                "EnvironmentConfig/{}{}",
                config
                    .namespace()
                    .map(|it| format!("{it}/"))
                    .unwrap_or_default(),
                config.name()
            );
            let name = Path::of_keys(
                [object.as_str(), "data"]
                    .into_iter()
                    .chain(inner.iter().copied()),
            )
            .to_string();
            let key = inner
                .split_last()
                .and_then(|(last, outer)| data.at(outer)?.entry(last));
            let spot = || {
                config
                    .source
                    .spot(key.map_or(data.span, |entry| entry.key_span))
            };
            nodes.push((
                self.node(shared(true), "shared value", name, spot),
                keys.len(),
            ));
        }
        if nodes.len() < offers.len().max(1) {
            let name =
                Path::of_keys(["environment"].into_iter().chain(keys.iter().copied())).to_string();
            let (part, role) = match verdict {
                Verdict::Supplied(_) => (shared(false), "environment key"),
                Verdict::Unknown => (shared(true), "shared value"),
                _ => (Part::Other, "undefined"),
            };
            nodes.push((self.node(part, role, name, || spot.clone()), keys.len()));
        }
        nodes
    }

    fn finish(mut self) -> Graph {
        let composition = &self.subject.composition;
        let inputs: Vec<_> = self.graph.inputs().map(|(index, ..)| index).collect();
        let mut is_complete = self.edges <= MAX_EDGES;
        for (number, step) in composition
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| step.is_opaque)
        {
            is_complete = false;
            if self.edges > MAX_EDGES || step.function == Function::Native {
                continue;
            }
            let work = self.work(number, Target::Step);
            for &input in &inputs {
                let read = Read::plain(
                    Path::of_keys([&*self.graph.node(input).name]),
                    Span::default(),
                );
                let (spot, expression) = (
                    composition.spot(step.span),
                    composition.reads.len() + number,
                );
                self.graph.add_read(
                    input,
                    work,
                    Reading {
                        read: Arc::new(read),
                        spot,
                        expression,
                        certainty: Certainty::Opaque,
                        guarded: None,
                    },
                );
            }
            self.edges += inputs.len();
        }
        for index in inputs {
            let mut places = [Certainty::Named, Certainty::Possible]
                .map(|it| self.graph.read_on(index, it))
                .concat();
            places.sort_unstable();
            places.dedup();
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
