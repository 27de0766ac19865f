//! The variables that reach one machine group of a Cluster, with their current values.
//!
//! `varscope scopes --cluster NAME --group NAME` prints this. `schemas/offer.json` describes the
//! JSON.

use std::io::{self, Write};

use serde::Serialize;

use crate::capi::model::{Cluster, VariableId};
use crate::capi::topology::Values;
use crate::capi::usage::AnalyzedClass;
use crate::finding::Secrets;
use crate::text::table;
use crate::value::Value;

/// The variables that patches read on one machine group, and which of them the group may override.
#[derive(Serialize)]
pub struct GroupVariables {
    cluster: String,
    group: String,
    variables: Vec<GroupVariable>,
}

#[derive(Serialize)]
struct GroupVariable {
    name: String,
    /// Whether an override on this group is within the variable's scope and has an effect.
    overridable: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<Value>,
    /// Where the value comes from: `override`, `top-level`, `default` or `unset`.
    source: &'static str,
}

impl GroupVariables {
    /// Describes the group at position `group` of the Cluster.
    ///
    /// Returns `None` if the class does not have the group's worker class.
    pub fn new(
        analyzed: &AnalyzedClass,
        cluster: &Cluster,
        group: usize,
        secrets: &Secrets,
    ) -> Option<GroupVariables> {
        let class = &analyzed.class;
        let values = Values::of(class, cluster);
        let place = values.groups[group].place?;
        values.add_passwords(class, cluster.text_mode(), secrets);

        let mut variables = Vec::new();
        for (variable_id, variable) in class.variables.iter_enumerated() {
            if !analyzed.usage.variables[variable_id].may_be_read_on[place] {
                continue;
            }
            let (value, source) = value_and_source(&values, group, variable_id);
            variables.push(GroupVariable {
                name: variable.name.to_string(),
                overridable: variable.may_override(&class.places[place]),
                value: value.map(|value| secrets.mask_value(value)),
                source,
            });
        }

        Some(GroupVariables {
            cluster: cluster.name().to_owned(),
            group: cluster.groups[group].target(),
            variables,
        })
    }

    pub fn write_table(&self, out: &mut dyn Write) -> io::Result<()> {
        let header = ["VARIABLE", "OVERRIDE HERE", "FROM", "VALUE"];
        let mut rows = vec![header.map(str::to_owned).to_vec()];
        for variable in &self.variables {
            let overridable = if variable.overridable { "yes" } else { "no" };
            let value = variable.value.as_ref().map(Value::to_short_json);
            rows.push(vec![
                variable.name.clone(),
                overridable.to_owned(),
                variable.source.to_owned(),
                value.unwrap_or_default(),
            ]);
        }
        table::write(out, &rows)
    }
}

/// Returns the value that a variable has on a group, and the name of its source.
fn value_and_source(
    values: &Values,
    group: usize,
    variable_id: VariableId,
) -> (Option<&Value>, &'static str) {
    for setting in &values.groups[group].overrides {
        if setting.variable == Some(variable_id) {
            return (Some(&setting.value), "override");
        }
    }

    let is_set_by_cluster = values
        .written
        .iter()
        .any(|setting| setting.variable == Some(variable_id));
    match &values.top_level[variable_id] {
        Some(value) if is_set_by_cluster => (Some(value), "top-level"),
        Some(value) => (Some(value), "default"),
        None => (None, "unset"),
    }
}
