//! A Cluster's values after the webhook has defaulted them (`internal/topology/variables`).

use std::iter;

use index_vec::{IndexVec, index_vec};

use crate::capi::model::{Class, Cluster, PlaceId, VariableId, VariableValue};
use crate::finding::Secrets;
use crate::value::{TextMode, Value};
use crate::yaml::Node;

/// The values of all variables and overrides of one Cluster.
#[derive(Clone, Default)]
pub struct Values {
    /// The top-level value of each variable of the class, whether set or defaulted.
    pub top_level: IndexVec<VariableId, Option<Value>>,
    /// One entry for each item of the Cluster's `topology.variables`.
    pub written: Vec<DefaultedValue>,
    /// One entry for each machine group of the Cluster.
    pub groups: Vec<GroupValues>,
}

/// The values of one machine group.
#[derive(Clone)]
pub struct GroupValues {
    /// The name of the group's object, if that already exists under another name than the class
    /// would give it now.
    pub name: Option<Value>,
    /// `None` if the class lacks the group's worker class.
    pub place: Option<PlaceId>,
    /// One entry for each override of the group.
    pub overrides: Vec<DefaultedValue>,
}

/// A value from a Cluster's manifest, matched with its variable and defaulted.
#[derive(Clone)]
pub struct DefaultedValue {
    /// `None` if the class does not define the variable.
    pub variable: Option<VariableId>,
    pub value: Value,
}

impl Values {
    pub fn of(class: &Class, cluster: &Cluster) -> Values {
        let settings = resolve(class, &cluster.variables);

        let mut top = index_vec![None; class.variables.len()];
        for setting in &settings {
            if let Some(variable) = setting.variable {
                top[variable] = Some(setting.value.clone());
            }
        }
        // A variable's default creates a top-level value, and never an override.
        for (value, variable) in top.iter_mut().zip(&class.variables) {
            if value.is_none() {
                value.clone_from(&variable.default);
            }
        }

        let groups = cluster.groups.iter().map(|group| GroupValues {
            name: None,
            place: class.place_id(group.kind, group.class),
            overrides: resolve(class, &group.overrides),
        });
        Values {
            top_level: top,
            written: settings,
            groups: groups.collect(),
        }
    }

    /// The values of a Cluster that sets none.
    pub fn defaults(class: &Class) -> Values {
        let top = class
            .variables
            .iter()
            .map(|variable| variable.default.clone());
        Values {
            top_level: top.collect(),
            ..Values::default()
        }
    }

    /// Adds the values whose schemas have `format: password` to `secrets`.
    pub fn add_passwords(&self, class: &Class, text_mode: TextMode, secrets: &Secrets) {
        let collect = |variable: VariableId, value: &Value| {
            let schema = &class.variables[variable].schema;
            if !schema.has_password() {
                return;
            }
            schema.visit_passwords(value, &mut |password| {
                if !text_mode.contains_placeholder(password) {
                    secrets.add(password, Secrets::MASK);
                }
            });
        };

        for (variable, value) in self.top_level.iter_enumerated() {
            if let Some(value) = value {
                collect(variable, value);
            }
        }
        for resolved in self.lists().flatten() {
            if let Some(variable) = resolved.variable {
                collect(variable, &resolved.value);
            }
        }
    }

    /// The top-level values and then each group's overrides, like [`Cluster::value_lists`].
    pub fn lists(&self) -> impl Iterator<Item = &[DefaultedValue]> {
        let overrides = self.groups.iter().map(|group| &group.overrides[..]);
        iter::once(&self.written[..]).chain(overrides)
    }
}

fn resolve(class: &Class, list: &[VariableValue]) -> Vec<DefaultedValue> {
    let mut resolved = Vec::with_capacity(list.len());
    for written in list {
        let variable = class.variable_id(written.name);
        let mut value = written.value.map(Node::to_value).unwrap_or_default();
        if let Some(variable) = variable {
            class.variables[variable].schema.apply_defaults(&mut value);
        }
        resolved.push(DefaultedValue { variable, value });
    }
    resolved
}
