//! Builds the usage graph of a class, and answers the questions that every Cluster asks of it.

use std::sync::{Arc, OnceLock};

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::model::guards::Reach;
use super::model::{
    Class, ClassId, Definition, Expression, PlaceId, PlaceKind, Tag, VariableId, builtins,
};
use crate::finding::{CachedMessage, Diagnostic};
use crate::graph::{Certainty, Graph, Guarded, Input, NodeIndex, Part, ReadEdge, Reading};
use crate::lang::{Read, Use};
use crate::text::wording;
use crate::value::{Path, Step, Text};

/// A class with everything that is worked out once for all of its Clusters.
pub struct AnalyzedClass {
    pub id: ClassId,
    pub class: Class,
    pub usage: Usage,
    /// What the rules say of the class alone, once they have been asked.
    pub findings: OnceLock<Vec<Diagnostic>>,
}

impl AnalyzedClass {
    pub fn new(id: ClassId, class: Class) -> AnalyzedClass {
        AnalyzedClass {
            id,
            usage: Usage::of(&class),
            class,
            findings: OnceLock::new(),
        }
    }
}

pub struct Usage {
    pub graph: Graph,
    /// One for each variable of the class.
    pub variables: IndexVec<VariableId, VariableUsage>,
}

/// The flags are by the class's index of a place.
pub struct VariableUsage {
    pub node: NodeIndex,
    /// Where an inline patch names it.
    pub read_on: IndexVec<PlaceId, bool>,
    /// Where it is read or may be: by an external patch, through the root, or once a fault is repaired.
    pub reaches: IndexVec<PlaceId, bool>,
    pub inferred: Option<Vec<Tag>>,
    /// Whether a placeholder or a fault may hide where an inline patch reads it.
    pub has_hidden_reader: bool,
    /// What is said of an override on a place that it does not reach.
    pub idle_override: IndexVec<PlaceId, CachedMessage>,
    /// For an object, its reads with their places, kept at hand because every override asks for them.
    fields: Vec<(Arc<Read>, Vec<NodeIndex>)>,
}

impl VariableUsage {
    pub fn is_unused(&self) -> bool {
        !self.reaches.contains(&true)
    }
}

impl Usage {
    pub fn of(class: &Class) -> Usage {
        let mut builder = Builder::new(class);
        builder.add_patches();
        builder.finish()
    }

    /// The reads that name what they read, each with its expression.
    pub fn named_reads<'a>(
        &'a self,
        class: &'a Class,
    ) -> impl Iterator<Item = (&'a Expression, ReadEdge<'a>)> {
        let named = self
            .graph
            .reads()
            .filter(|edge| edge.reading.certainty == Certainty::Named);
        named.map(|edge| (&class.expressions[edge.reading.expression], edge))
    }

    /// The named reads of the data as the Cluster gives it.
    pub fn pristine_reads<'a>(
        &'a self,
        class: &'a Class,
    ) -> impl Iterator<Item = (&'a Expression, &'a Read)> {
        self.named_reads(class)
            .map(|(expression, edge)| (expression, &*edge.reading.read))
            .filter(|(_, read)| read.pristine)
    }

    /// Whether a field of a variable may be read on a place.
    pub fn reads_field(&self, variable: VariableId, field: &Path, place: PlaceId) -> bool {
        self.variables[variable]
            .fields
            .iter()
            .any(|(read, places)| {
                let takes_in_field = read.path.len() >= field.len()
                    || read.usage.is_whole()
                    || read.usage == Use::Ranged;
                takes_in_field
                    && read.path.overlaps(field)
                    && places.contains(&NodeIndex::new(place.index()))
            })
    }

    /// The class's indices of the places on which a read happens. Places are the graph's first nodes.
    pub fn places_of(&self, edge: ReadEdge) -> impl Iterator<Item = PlaceId> {
        self.graph
            .places_of_read(edge)
            .into_iter()
            .map(|node| PlaceId::new(node.index()))
    }
}

struct Builder<'a> {
    class: &'a Class,
    graph: Graph,
    variables: IndexVec<VariableId, NodeIndex>,
    /// `builtin`, and names that nothing defines.
    others: FxHashMap<Text, NodeIndex>,
    /// Variables whose readers have a fault that hides where they were meant to land.
    adrift: IndexVec<VariableId, bool>,
}

impl<'a> Builder<'a> {
    fn new(class: &'a Class) -> Builder<'a> {
        let spot = |span| class.document.source.spot(span);
        let name = class
            .document
            .root
            .at(&["metadata", "name"])
            .unwrap_or(&class.document.root);
        let mut graph = Graph::new("ClusterClass", class.name(), spot(name.span));
        for place in &class.places {
            let span = if place.kind.is_worker() {
                Some(place.class.span)
            } else {
                place
                    .templates
                    .clone()
                    .next()
                    .map(|template| class.templates[template].span)
            };
            graph.add(Part::Place, "place", place.name.as_str(), span.map(spot));
        }
        let variables = class.variables.iter().map(|variable| {
            let overridable = class
                .places
                .iter_enumerated()
                .filter(|(_, place)| variable.may_override(place));
            let input = Input {
                schema: Some(variable.schema.clone()),
                required: variable.required,
                declared: variable
                    .spellings
                    .first()
                    .map(|it| it.words.iter().map(ToString::to_string).collect()),
                overridable: overridable
                    .map(|(index, _)| NodeIndex::new(index.index()))
                    .collect(),
                ..Input::default()
            };
            graph.add(
                Part::Input(Box::new(input)),
                "variable",
                variable.name.text.clone(),
                Some(spot(variable.name.span)),
            )
        });
        let variables: IndexVec<_, _> = variables.collect();
        Builder {
            class,
            graph,
            adrift: index_vec![class.incomplete; variables.len()],
            variables,
            others: FxHashMap::default(),
        }
    }

    fn add_patches(&mut self) {
        let class = self.class;
        let spot = |span| class.document.source.spot(span);
        let mut expressions = class.expressions.iter().enumerate().peekable();
        for (number, patch) in class.patches.iter().enumerate() {
            let role = if patch.external.is_some() {
                "external patch"
            } else {
                "patch"
            };
            let node = self.graph.add(
                Part::Reader,
                role,
                patch.name.text.clone(),
                Some(spot(patch.name.span)),
            );
            let mut steps = Vec::new();
            for definition in &patch.definitions {
                let step = self.graph.add(
                    Part::Step,
                    "definition",
                    definition.kind.text.clone(),
                    Some(spot(definition.span)),
                );
                self.graph.add_lead(node, step);
                let mut places: Vec<PlaceId> = definition
                    .templates()
                    .into_iter()
                    .map(|template| class.templates[template].place)
                    .collect();
                places.dedup();
                places
                    .into_iter()
                    .for_each(|place| self.graph.add_lead(step, NodeIndex::new(place.index())));
                steps.push(step);
            }
            while let Some((index, expression)) =
                expressions.next_if(|(_, expression)| expression.patch == number)
            {
                let reader = expression.operation.map_or(node, |operation| {
                    steps[class.operations[operation].definition]
                });
                self.add_reads(index, expression, reader);
            }
            if patch.generates() {
                class
                    .places
                    .indices()
                    .for_each(|place| self.graph.add_lead(node, NodeIndex::new(place.index())));
                for (variable, &input) in class.variables.iter().zip(&self.variables) {
                    if class.sends(patch, &variable.name) {
                        let read =
                            Read::plain(Path::of_keys([&*variable.name]), Default::default())
                                .into();
                        let reading = Reading {
                            read,
                            spot: spot(patch.name.span),
                            expression: usize::MAX,
                            certainty: Certainty::Opaque,
                            guarded: None,
                        };
                        self.graph.add_read(input, node, reading);
                    }
                }
            }
        }
    }

    fn add_reads(&mut self, index: usize, expression: &Expression, reader: NodeIndex) {
        let class = self.class;
        let adrift = class
            .definitions_of(expression)
            .iter()
            .any(|definition| definition.is_adrift());
        let selected = self.graph.places_of(reader);
        let guarded = |read: &Read| {
            let reach =
                |node: &NodeIndex| class.reach(expression, read, &class.places[node.index()]);
            let reaches: Vec<(NodeIndex, Reach)> =
                selected.iter().map(|node| (*node, reach(node))).collect();
            let places = |wanted: fn(Reach) -> bool| {
                reaches
                    .iter()
                    .filter(|it| wanted(it.1))
                    .map(|it| it.0)
                    .collect()
            };
            Guarded {
                places: places(|it| it != Reach::Never),
                undecided: places(|it| it == Reach::Undecided),
            }
        };
        let reading = |read: &Arc<Read>, certainty| Reading {
            guarded: class.is_guarded(expression, read).then(|| guarded(read)),
            read: read.clone(),
            spot: class.spot_in(expression, read.span),
            expression: index,
            certainty,
        };
        for read in &expression.reads {
            let Some(name) = read.path.root() else {
                continue;
            };
            let defined = class
                .variable_id(name)
                .filter(|&variable| class.variables[variable].inline.is_some());
            let input = match defined.filter(|_| name != builtins::NAME) {
                Some(variable) => {
                    self.adrift[variable] |= adrift;
                    self.variables[variable]
                }
                None => self.other(name),
            };
            self.graph
                .add_read(input, reader, reading(read, Certainty::Named));
        }
        // Each such read has an edge to every variable, so one stands for all that reach no further.
        let (mut everything, mut covered) = (Vec::new(), Vec::new());
        for read in expression
            .reads
            .iter()
            .filter(|read| read.path.root().is_none())
        {
            let places = guarded(read).places;
            if everything.is_empty() || places.iter().any(|place| !covered.contains(place)) {
                everything.push((read.clone(), Certainty::Possible));
                covered.extend(places);
            }
        }
        if expression.is_opaque() {
            let whole = Read::plain(
                Path(vec![Step::Any]),
                crate::text::Span::new(0, expression.text().len()),
            );
            everything.push((
                Read {
                    usage: Use::Defaulted,
                    ..whole
                }
                .into(),
                Certainty::Opaque,
            ));
        }
        for (read, certainty) in everything {
            self.adrift.iter_mut().for_each(|own| *own |= adrift);
            let visible = class
                .variables
                .iter()
                .zip(&self.variables)
                .filter(|(variable, _)| variable.inline.is_some());
            visible.for_each(|(_, &input)| {
                self.graph
                    .add_read(input, reader, reading(&read, certainty))
            });
        }
    }

    fn other(&mut self, name: &str) -> NodeIndex {
        *self.others.entry(name.into()).or_insert_with(|| {
            let role = if name == builtins::NAME {
                "builtin"
            } else {
                "undefined"
            };
            // The variable that a typo means is not unused as well.
            let meant = wording::nearest(name, self.class.variable_names())
                .filter(|_| name != builtins::NAME);
            if let Some(variable) = meant.and_then(|meant| self.class.variable_id(meant)) {
                self.adrift[variable] = true;
            }
            self.graph.add(Part::Other, role, name, None)
        })
    }

    fn finish(mut self) -> Usage {
        let class = self.class;
        let mut variables = IndexVec::new();
        // A malformed variable hides no reader, but a malformed patch or worker class may.
        let definitions = class
            .document
            .root
            .at(&["spec", "variables"])
            .map(|list| list.span)
            .unwrap_or_default();
        let is_unread = !class.hidden.is_empty()
            || (class.incomplete
                && class
                    .malformed
                    .iter()
                    .any(|span| !definitions.contains(*span)));
        for (&node, &adrift) in self.variables.iter().zip(&self.adrift) {
            let flags = |certainty| {
                let mut flags = index_vec![false; class.places.len()];
                self.graph
                    .read_on(node, certainty)
                    .into_iter()
                    .for_each(|place| flags[place.index()] = true);
                flags
            };
            let (read_on, possible, opaque) = (
                flags(Certainty::Named),
                flags(Certainty::Possible),
                flags(Certainty::Opaque),
            );
            let inline: IndexVec<PlaceId, bool> = read_on
                .iter()
                .zip(possible)
                .map(|(named, possible)| *named || possible)
                .collect();
            let reads = self.graph.reads_of(node);
            // A guard that shuts out every place is a fault of its own, and the variable is not unused as well.
            let is_shut_out = !inline.contains(&true)
                && reads.iter().any(|it| {
                    it.reading.read.usage != Use::Bound && !it.reading.read.is_only_named
                });
            let reaches = inline
                .iter()
                .zip(&opaque)
                .map(|(inline, opaque)| *inline || *opaque || adrift || is_shut_out)
                .collect();
            let is_in_doubt = is_unread
                || reads
                    .iter()
                    .filter_map(|edge| class.expressions.get(edge.reading.expression))
                    .any(|expression| {
                        let is_unsure = |it: &Definition| {
                            it.is_adrift() || it.selections.iter().any(|it| !it.doubtful.is_empty())
                        };
                        class.definitions_of(expression).iter().any(is_unsure)
                    });
            let is_unparsed = reads.iter().any(|it| {
                class
                    .expressions
                    .get(it.reading.expression)
                    .is_some_and(Expression::is_opaque)
            });
            let has_hidden_reader = is_in_doubt || is_unparsed;
            let inferred =
                (!opaque.contains(&true) && !has_hidden_reader).then(|| infer(class, &inline));
            let is_object = class.variables[variables.len()].schema.kind.may_be_object();
            let fields = reads
                .iter()
                .filter(|_| is_object)
                .map(|it| (it.reading.read.clone(), self.graph.places_of_read(*it)))
                .collect();
            if let Some(input) = self.graph.input_mut(node) {
                input.inferred = inferred
                    .as_ref()
                    .map(|tags| tags.iter().map(Tag::to_string).collect());
                let is_split = inline[Class::INFRASTRUCTURE]
                    && input.overridable.iter().any(|place| inline[place.index()]);
                input.remark = is_split.then(|| SPLIT.to_owned());
            }
            let idle_override = index_vec![CachedMessage::default(); class.places.len()];
            variables.push(VariableUsage {
                node,
                read_on,
                reaches,
                inferred,
                has_hidden_reader,
                idle_override,
                fields,
            });
        }
        Usage {
            graph: self.graph,
            variables,
        }
    }
}

const SPLIT: &str = "both the infrastructure cluster and machines read it, so an override would split it; \
                     you may want plain `cluster`";

pub fn infer(class: &Class, read_on: &IndexVec<PlaceId, bool>) -> Vec<Tag> {
    let mut tags = Vec::new();
    tags.extend(read_on[Class::INFRASTRUCTURE].then_some(Tag::Cluster));
    tags.extend(read_on[Class::CONTROL_PLANE].then_some(Tag::ControlPlane));
    for kind in PlaceKind::WORKERS {
        let places = || {
            class
                .places
                .iter()
                .zip(read_on)
                .filter(|(place, _)| place.kind == kind)
        };
        if places().next().is_some() && places().all(|(_, read)| *read) {
            tags.push(Tag::Worker(kind, None));
        } else {
            tags.extend(
                places()
                    .filter(|(_, read)| **read)
                    .map(|(place, _)| Tag::Worker(kind, Some(place.class.text.clone()))),
            );
        }
    }
    tags
}
