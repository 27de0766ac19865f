//! Symbols: the things that have a name, such as a variable, a worker class or a template.

use crate::analysis::Analysis;
use crate::capi::model::{PlaceId, builtins};
use crate::capi::usage::AnalyzedClass;
use crate::graph::NodeIndex;
use crate::schema::Schema;
use crate::text::Location;
use crate::value::{Path, Step};

/// A thing that has a name. Its numbers are valid within one [`Analysis`], in which a class has the
/// same index among the classes and among the graphs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Symbol {
    Data(DataSymbol),
    Class(usize),
    Place {
        class: usize,
        place: PlaceId,
    },
    /// A template or one of its fields, identified by where it is written.
    Template(Location),
}

/// A variable, an input of another system or a builtin, or a field of one of these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DataSymbol {
    pub graph: usize,
    /// `None` for a builtin.
    pub node: Option<NodeIndex>,
    /// It starts with the name of the variable.
    pub path: Path,
}

impl Symbol {
    /// Whether `other` is this symbol or one of its fields.
    pub fn contains(&self, other: &Symbol) -> bool {
        if let Symbol::Data(outer) = self
            && let Symbol::Data(inner) = other
        {
            return outer.graph == inner.graph
                && outer.node == inner.node
                && inner.path.starts_with(&outer.path);
        }
        self == other
    }

    /// Returns the class that the symbol belongs to.
    pub fn class<'a>(&self, analysis: &'a Analysis) -> Option<&'a AnalyzedClass> {
        let index = match self {
            Symbol::Data(data) => data.graph,
            Symbol::Class(class) | Symbol::Place { class, .. } => *class,
            Symbol::Template(_) => return None,
        };
        analysis.classes.all.get(index)
    }

    /// Returns where the symbol is declared. A builtin is declared nowhere.
    pub fn declaration(&self, analysis: &Analysis) -> Option<Location> {
        let class = self.class(analysis).map(|analyzed| &analyzed.class);
        match self {
            Symbol::Data(data) => {
                let Some(class) = class else {
                    return node_location(analysis, data.graph, data.node?);
                };
                let variable = class.variable(data.path.first_key()?)?;
                Some(class.locate(variable.declaration_of(&data.path[1..])))
            }
            Symbol::Class(_) => Some(class?.document.location()),
            // The places are the first nodes of a class's graph, in the same order.
            Symbol::Place { class, place } => {
                node_location(analysis, *class, NodeIndex::new(place.index()))
            }
            Symbol::Template(location) => Some(location.clone()),
        }
    }
}

fn node_location(analysis: &Analysis, graph: usize, node: NodeIndex) -> Option<Location> {
    let graph = analysis.graphs().nth(graph)?;
    Some(graph.node(node).spot.as_ref()?.location())
}

/// Returns the variable, field or builtin at a path in the data of a class.
pub fn at_path(analysis: &Analysis, class_index: usize, path: &Path) -> Option<Symbol> {
    let AnalyzedClass { class, usage, .. } = analysis.classes.all.get(class_index)?;
    let name = path.first_key()?;

    let mut node = None;
    let mut schema = builtins::schema();
    if name != builtins::NAME {
        let variable = class.variable_id(name)?;
        node = Some(usage.variables[variable].node);
        schema = &class.variables[variable].schema;
    }

    Some(Symbol::Data(DataSymbol {
        graph: class_index,
        node,
        path: generalize(path, schema),
    }))
}

/// Replaces each list index and map key with [`Step::Any`], so that all items are one symbol.
/// `root` is the schema of the first step.
fn generalize(path: &Path, root: &Schema) -> Path {
    let mut general = path.prefix(1);
    let mut schema = Some(root);
    for step in path.iter().skip(1) {
        let property = schema.and_then(|schema| schema.property(step.key()?));
        let any_item = schema.and_then(item_schema);

        if property.is_none() && any_item.is_some() {
            general.0.push(Step::Any);
        } else {
            general.0.push(step.clone());
        }
        schema = property.or(any_item);
    }
    general
}

/// Returns the schema of the items of a list, or of the values of a map.
fn item_schema(schema: &Schema) -> Option<&Schema> {
    let items = schema.items.as_deref();
    items.or(schema.additional_properties.as_deref())
}
