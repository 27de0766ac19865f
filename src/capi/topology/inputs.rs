//! Builds the data that inline patches see, from just the variables and builtins that they read.
//!
//! Leaving out the rest saves a sixth or more of the time that a fleet takes.

use std::ops::Range;

use index_vec::{IndexVec, index_vec};

use super::builtin::Builtins;
use super::context::{Holder, Topology};
use crate::capi::model::{Class, PlaceId, VariableId, builtins};
use crate::value::{Map, Path, Text, Value};

/// The variables and builtins that the inline patches read on one place.
pub struct PlaceInputs {
    /// The variables in the order of their names, which is the fastest order to fill a map in.
    variables: Vec<VariableId>,
    /// For each variable of the class, whether it is in `variables`.
    is_read: IndexVec<VariableId, bool>,
    /// The paths that lead into `builtin`. The empty path stands for all of it.
    builtins: Vec<Path>,
}

impl PlaceInputs {
    /// What the patches are known to read on the templates of a place.
    pub fn read_on(class: &Class, place: PlaceId) -> PlaceInputs {
        let paths = paths_read_on(class, class.places[place].templates.clone());
        PlaceInputs::from_paths(class, paths)
    }

    /// Every variable and builtin, whatever the patches are known to read.
    pub fn everything(class: &Class) -> PlaceInputs {
        PlaceInputs::from_paths(class, vec![Path::default()])
    }

    fn from_paths(class: &Class, mut paths: Vec<Path>) -> PlaceInputs {
        let mut variables: Vec<VariableId> = if paths.iter().any(|path| path.is_empty()) {
            class.variables.indices().collect()
        } else {
            paths
                .iter()
                .filter_map(|path| class.variable_id(path.first_key()?))
                .collect()
        };
        // Inline patches do not see the variables that only an extension defines.
        variables.retain(|&variable| {
            let variable = &class.variables[variable];
            variable.inline.is_some() && variable.name.text != builtins::NAME
        });
        variables.sort_by_key(|&variable| &class.variables[variable].name.text);
        variables.dedup();

        let mut is_read = index_vec![false; class.variables.len()];
        for &variable in &variables {
            is_read[variable] = true;
        }

        paths.retain(|path| path.first_key().is_none_or(|name| name == builtins::NAME));
        PlaceInputs {
            variables,
            is_read,
            builtins: paths,
        }
    }

    /// The data for the templates of one holder: the variables with its overrides, and `builtin`.
    pub fn data(&self, topology: Topology, builtins: &Builtins, holder: Holder) -> Value {
        let Topology { class, values, .. } = topology;
        let name_of = |variable: VariableId| class.variables[variable].name.text.clone();
        let group_values = holder.group.map(|group| &values.groups[group]);

        let mut data = Map::with_capacity(self.variables.len() + 1);
        for &variable in &self.variables {
            if let Some(value) = &values.top_level[variable] {
                data.insert(name_of(variable), value.clone());
            }
        }
        // An override replaces the whole variable. It is never merged with the top-level value.
        if let Some(group_values) = group_values {
            for resolved in &group_values.overrides {
                if let Some(variable) = resolved.variable
                    && self.is_read[variable]
                {
                    data.insert(name_of(variable), resolved.value.clone());
                }
            }
        }

        // Even if nothing reads it, the key `builtin` keeps the data truthy, as in `{{ if . }}`.
        let mut builtin = Value::Null;
        if !self.builtins.is_empty() {
            builtin = builtins.for_place(holder.place, holder.group, &self.builtins);
            if let Some(existing_name) = group_values.and_then(|values| values.name.clone()) {
                let section = class.places[holder.place].kind.name();
                builtin.set_at(&[section, "name"], existing_name);
            }
        }
        data.insert(Text::from_static_str(builtins::NAME), builtin);
        data.into()
    }
}

/// The paths into the data that the inline patches read on the templates with these indexes.
pub fn paths_read_on(class: &Class, templates: Range<usize>) -> Vec<Path> {
    let mut paths = Vec::new();
    for template in templates {
        for patch in &class.patches {
            let operations = &patch.operations_by_template[template];
            if operations.is_empty() {
                continue;
            }
            let values = operations
                .iter()
                .filter_map(|&operation| class.operations[operation].expression());
            for expression in values.chain(patch.enabled_if) {
                paths.extend(class.expressions[expression].inputs.iter().cloned());
            }
        }
    }

    // Drop the paths that lie below another. After sorting, those follow it directly.
    paths.sort_unstable();
    paths.dedup_by(|later, kept| later.starts_with(kept));
    paths
}
