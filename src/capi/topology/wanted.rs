//! What the inline patches read on each template and place. Nothing else is worked out for them, or compared.

use std::cell::OnceCell;

use index_vec::IndexVec;

use super::values::GroupValues;
use crate::capi::model::{Class, PlaceId, VariableId, builtins};
use crate::value::{Path, Step, Text};

/// Each place is worked out when a Cluster first uses it.
pub struct Reads<'a> {
    class: &'a Class,
    by_place: IndexVec<PlaceId, OnceCell<Wanted>>,
    is_all: bool,
}

pub struct Wanted {
    /// For each template of the place, all paths that are read.
    by_template: Vec<Vec<Path>>,
    /// In the order of their names.
    pub variables: Vec<VariableId>,
    /// The name of each of those, in a copy for this thread.
    pub names: IndexVec<VariableId, Option<Text>>,
    /// The paths that lead into `builtin`. The empty one stands for all of it.
    pub builtins: Vec<Path>,
    /// Whether one of them may differ between two groups of the place.
    has_own_builtin: bool,
}

impl<'a> Reads<'a> {
    /// With `is_all`, the templates get every value, whatever they are known to read.
    pub fn new(class: &'a Class, is_all: bool) -> Reads<'a> {
        Reads {
            class,
            by_place: class.places.iter().map(|_| OnceCell::new()).collect(),
            is_all,
        }
    }

    pub fn on(&self, place: PlaceId) -> &Wanted {
        self.by_place[place].get_or_init(|| Wanted::new(self.class, place, self.is_all))
    }

    pub fn of_template(&self, template: usize) -> &[Path] {
        let place = self.class.templates[template].place;
        &self.on(place).by_template[template - self.class.places[place].templates.start]
    }
}

impl Wanted {
    fn new(class: &Class, place: PlaceId, is_all: bool) -> Wanted {
        let read_by = |template| {
            if is_all {
                vec![Path::default()]
            } else {
                read_on(class, template)
            }
        };
        let by_template: Vec<_> = class.places[place].templates.clone().map(read_by).collect();
        let paths = outermost(by_template.concat());
        let mut variables: Vec<VariableId> = match paths.first() {
            Some(path) if path.is_empty() => class.variables.indices().collect(),
            _ => paths
                .iter()
                .filter_map(|path| class.variable_id(path.root()?))
                .collect(),
        };
        variables.retain(|&it| {
            class.variables[it].inline.is_some() && *class.variables[it].name != *builtins::NAME
        });
        variables.sort_by_key(|&it| &class.variables[it].name.text);
        let mut names: IndexVec<VariableId, Option<Text>> =
            class.variables.iter().map(|_| None).collect();
        variables
            .iter()
            .for_each(|&it| names[it] = Some(Text::from(&*class.variables[it].name)));
        let builtins: Vec<Path> = paths
            .into_iter()
            .filter(|it| it.root().is_none_or(|name| name == builtins::NAME))
            .collect();
        let is_common = |path: &Path| match (
            path.get(1).and_then(Step::key),
            path.get(2).and_then(Step::key),
        ) {
            (Some(part), field) => {
                part != class.places[place].kind.name() || field == Some("version")
            }
            (None, _) => false,
        };
        Wanted {
            by_template,
            variables,
            names,
            has_own_builtin: !builtins.iter().all(is_common),
            builtins,
        }
    }

    /// Whether a group may see other values than the Cluster's own.
    pub fn tells_apart(&self, group: &GroupValues) -> bool {
        self.has_own_builtin
            || group
                .overrides
                .iter()
                .any(|it| it.variable.is_some_and(|it| self.names[it].is_some()))
    }
}

fn read_on(class: &Class, template: usize) -> Vec<Path> {
    let mut paths = Vec::new();
    for patch in class
        .patches
        .iter()
        .filter(|patch| !patch.operations_by_template[template].is_empty())
    {
        let values = patch.operations_by_template[template]
            .iter()
            .filter_map(|&it| class.operations[it].expression());
        paths.extend(
            values
                .chain(patch.enabled_if)
                .flat_map(|it| &class.expressions[it].inputs)
                .cloned(),
        );
    }
    outermost(paths)
}

/// Without those that lie below another.
fn outermost(mut paths: Vec<Path>) -> Vec<Path> {
    paths.sort_unstable();
    paths.dedup_by(|later, kept| later.starts_with(kept));
    paths
}
