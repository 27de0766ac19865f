//! A Cluster's values once the webhook has defaulted them.

use index_vec::IndexVec;

use crate::capi::model::{Class, Cluster, PlaceId, VariableId, VariableValue};
use crate::finding::Secrets;
use crate::value::{Value, placeholder};
use crate::yaml::Node;

#[derive(Clone, Default)]
pub struct Values {
    /// The top-level value of each variable of the class.
    pub top: IndexVec<VariableId, Option<Value>>,
    /// One for each top-level setting of the Cluster.
    pub settings: Vec<Resolved>,
    /// One for each group of the Cluster.
    pub groups: Vec<GroupValues>,
}

#[derive(Clone)]
pub struct GroupValues {
    /// The name of its object, if that exists already and is not the one that the class would give it now.
    pub name: Option<Value>,
    /// `None` when the class lacks the group's worker class.
    pub place: Option<PlaceId>,
    /// One for each override of the group.
    pub overrides: Vec<Resolved>,
}

#[derive(Clone)]
pub struct Resolved {
    /// `None` when the class does not define it.
    pub variable: Option<VariableId>,
    pub value: Value,
}

impl Values {
    pub fn of(class: &Class, cluster: &Cluster) -> Values {
        let resolve = |settings: &[VariableValue]| -> Vec<Resolved> {
            let resolved = settings.iter().map(|given| {
                let variable = class.variable_id(given.name);
                let mut value = given.value.map(Node::to_value).unwrap_or_default();
                if let Some(variable) = variable {
                    class.variables[variable].schema.apply_defaults(&mut value);
                }
                Resolved { variable, value }
            });
            resolved.collect()
        };
        let settings = resolve(&cluster.variables);
        let mut top: IndexVec<VariableId, Option<Value>> =
            class.variables.iter().map(|_| None).collect();
        for Resolved { variable, value } in &settings {
            if let Some(variable) = variable {
                top[*variable] = Some(value.clone());
            }
        }
        for (value, variable) in top
            .iter_mut()
            .zip(&class.variables)
            .filter(|(value, _)| value.is_none())
        {
            value.clone_from(&variable.default);
        }
        let groups = cluster.groups.iter().map(|group| GroupValues {
            name: None,
            place: class.place_id(group.kind, group.class),
            overrides: resolve(&group.overrides),
        });
        Values {
            top,
            settings,
            groups: groups.collect(),
        }
    }

    /// The values whose schemas have `format: password`.
    pub fn secrets(&self, class: &Class) -> Secrets {
        let mut secrets = Secrets::default();
        let top = self
            .top
            .iter_enumerated()
            .filter_map(|(variable, value)| Some((variable, value.as_ref()?)));
        let all = top.chain(
            self.lists()
                .flatten()
                .filter_map(|it| Some((it.variable?, &it.value))),
        );
        for (variable, value) in
            all.filter(|(variable, _)| class.variables[*variable].schema.has_password())
        {
            class.variables[variable]
                .schema
                .passwords_in(value, &mut |password| {
                    if !placeholder::occurs_within(password) {
                        secrets.add(password, Secrets::MASK);
                    }
                });
        }
        secrets
    }

    /// The values of a Cluster that sets none.
    pub fn defaults(class: &Class) -> Values {
        Values {
            top: class
                .variables
                .iter()
                .map(|variable| variable.default.clone())
                .collect(),
            ..Values::default()
        }
    }

    /// In the order of [`Cluster::value_lists`].
    pub fn lists(&self) -> impl Iterator<Item = &[Resolved]> {
        std::iter::once(&self.settings[..])
            .chain(self.groups.iter().map(|group| &group.overrides[..]))
    }
}
