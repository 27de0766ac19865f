//! Generates a JSON Schema for the Clusters of a class, which `varscope schema` prints.
//!
//! With it, an editor offers each machine group only the overrides that apply to that group.
//!
//! The schema is draft 7, and tells list items apart with `if` and `then`. Editors follow those to
//! one precise error, whereas `oneOf` would make them guess which branch was meant.

mod keywords;
#[cfg(test)]
mod tests;

use serde_json::{Map, Value as Json, json};

use self::keywords::{
    any_string_except, field_equals, if_field_equals, string_choice, with_all_of,
};
use crate::capi::model::{API_GROUP, Class, PlaceId, PlaceKind, Variable, VariableId};
use crate::capi::usage::AnalyzedClass;
use crate::schema::Placeholders;
use crate::value::placeholder;
use crate::yaml::Node;

/// A class with an error from one of these rules does not define which Clusters are valid.
pub const BLOCKING_RULES: [&str; 4] = [
    "field-invalid",
    "name-invalid",
    "schema-invalid",
    "scope-invalid",
];

/// Generates the schema. It covers Clusters of both v1beta1 and v1beta2.
pub fn generate(analyzed: &AnalyzedClass, placeholders: Placeholders) -> Json {
    let builder = SchemaBuilder {
        analyzed,
        class: &analyzed.class,
        placeholders,
    };
    builder.cluster()
}

/// Builds the schema. Each method returns the schema for one part of a Cluster.
struct SchemaBuilder<'a> {
    analyzed: &'a AnalyzedClass,
    class: &'a Class,
    placeholders: Placeholders,
}

impl SchemaBuilder<'_> {
    fn cluster(&self) -> Json {
        let v1beta1 = format!("{API_GROUP}/v1beta1");
        let v1beta2 = format!("{API_GROUP}/v1beta2");

        // The two API versions refer to the class through different fields.
        let name = self.one_of(&[self.class.name()]);
        let namespace = self.one_of(self.class.document.namespace().as_slice());
        let v1beta1_reference = json!({
            "required": ["class"],
            "properties": {"class": name, "classNamespace": namespace},
        });
        let v1beta2_reference = json!({
            "required": ["classRef"],
            "properties": {"classRef": {
                "type": "object",
                "required": ["name"],
                "properties": {"name": name, "namespace": namespace},
            }},
        });

        json!({
            "$schema": "http://json-schema.org/draft-07/schema#",
            "title": format!("Cluster of class {}", self.class.name()),
            "type": "object",
            "required": ["apiVersion", "kind", "metadata", "spec"],
            "properties": {
                "apiVersion": {"type": "string", "enum": [v1beta2, v1beta1]},
                "kind": {"type": "string", "enum": ["Cluster"]},
                "metadata": {
                    "type": "object",
                    "properties": {"name": {"type": "string"}, "namespace": {"type": "string"}},
                },
                "spec": {
                    "type": "object",
                    "required": ["topology"],
                    "properties": {"topology": self.topology()},
                },
            },
            "allOf": [
                topology_in_version(&v1beta2, v1beta2_reference),
                topology_in_version(&v1beta1, v1beta1_reference),
            ],
            "definitions": self.definitions(),
        })
    }

    fn topology(&self) -> Json {
        let mut required_fields = vec!["version"];
        let mut required_variables = Vec::new();
        for variable in self.class.variables.iter() {
            if must_be_set(variable) {
                required_variables.push(contains_variable(&variable.name));
            }
        }
        if !required_variables.is_empty() {
            required_fields.push("variables");
        }
        let all_variables: Vec<VariableId> = self.class.variables.indices().collect();
        let variables = with_all_of(self.variable_list(&all_variables, &[]), required_variables);

        let mut workers = Map::new();
        for kind in PlaceKind::WORKERS {
            workers.insert(kind.list_field().into(), self.worker_groups(kind));
        }

        json!({
            "type": "object",
            "required": required_fields,
            "properties": {
                "version": self.placeholders.apply_to(self.kubernetes_version()),
                "variables": variables,
                "controlPlane": {
                    "type": "object",
                    "properties": {
                        "replicas": self.replicas(),
                        "variables": self.group_variables(Class::CONTROL_PLANE),
                    },
                },
                "workers": {"type": "object", "properties": workers, "additionalProperties": false},
            },
        })
    }

    fn kubernetes_version(&self) -> Json {
        let root = &self.class.document.root;
        let listed = root.items_at(&["spec", "kubernetesVersions"]);
        let versions: Vec<&str> = listed.iter().filter_map(Node::as_str).collect();
        if !is_known_list(&versions) {
            return json!({"type": "string", "pattern": "^v?[0-9]"});
        }

        // Cluster API's webhook adds a missing `v`.
        let without_v: Vec<&str> = versions
            .iter()
            .filter_map(|version| version.strip_prefix('v'))
            .collect();
        string_choice(&versions, &without_v)
    }

    /// The list of MachineDeployments or of MachinePools.
    fn worker_groups(&self, kind: PlaceKind) -> Json {
        let mut worker_classes: Vec<&str> = Vec::new();
        let mut cases = Vec::new();
        for (place_id, place) in self.class.places.iter_enumerated() {
            if place.kind == kind {
                let properties = json!({"variables": self.group_variables(place_id)});
                worker_classes.push(&place.class);
                cases.push(if_field_equals("class", &place.class, properties));
            }
        }

        let worker_class = if self.class.is_incomplete {
            // The part of the class that could not be read may define more worker classes.
            json!({"type": "string"})
        } else if worker_classes.is_empty() {
            return json!({"type": "array", "maxItems": 0, "doNotSuggest": true});
        } else {
            self.one_of(&worker_classes)
        };
        let group = json!({
            "type": "object",
            "required": ["name", "class"],
            "properties": {
                "name": {"type": "string"},
                "class": worker_class,
                "replicas": self.replicas(),
            },
        });
        json!({"type": "array", "items": with_all_of(group, cases)})
    }

    fn replicas(&self) -> Json {
        self.placeholders.apply_to(json!({"type": "integer"}))
    }

    /// The `variables` field of the control plane or of a worker group.
    fn group_variables(&self, place_id: PlaceId) -> Json {
        // An override that no patch reads in this place is admitted, but is not worth suggesting.
        let mut read_here = Vec::new();
        let mut not_read_here = Vec::new();
        for (variable_id, variable) in self.class.variables.iter_enumerated() {
            if !variable.may_override(&self.class.places[place_id]) {
                continue;
            }
            if self.analyzed.usage.variables[variable_id].may_be_read_on[place_id] {
                read_here.push(variable_id);
            } else {
                not_read_here.push(variable_id);
            }
        }

        json!({
            "type": "object",
            "properties": {"overrides": self.variable_list(&read_here, &not_read_here)},
            "additionalProperties": false,
        })
    }

    /// A list of `name` and `value` pairs.
    fn variable_list(&self, suggested: &[VariableId], also_valid: &[VariableId]) -> Json {
        let Some(name) = self.variable_name(suggested, also_valid) else {
            return json!({
                "type": "array",
                "maxItems": 0,
                "description": "No variable may be set here.",
            });
        };
        let item = json!({
            "type": "object",
            "required": ["name", "value"],
            "properties": {
                "name": self.placeholders.apply_to(name),
                "value": {},
                "definitionFrom": {"type": "string", "doNotSuggest": true},
            },
            "additionalProperties": false,
        });

        let mut cases = Vec::new();
        for &variable_id in suggested.iter().chain(also_valid) {
            let key = self.definition_key(variable_id);
            cases.push(json!({"$ref": format!("#/definitions/{key}")}));
        }
        json!({"type": "array", "items": with_all_of(item, cases)})
    }

    /// The `name` in a list of variables, or `None` if no name is valid.
    fn variable_name(&self, suggested: &[VariableId], also_valid: &[VariableId]) -> Option<Json> {
        let suggested = self.variable_names(suggested);
        let also_valid = self.variable_names(also_valid);

        // If the class may have variables that are not known here, only known ones can be rejected.
        if self.class.may_have_more_variables || self.class.is_incomplete {
            let rejected: Vec<&str> = self
                .class
                .variable_names()
                .filter(|name| !suggested.contains(name) && !also_valid.contains(name))
                .collect();
            return Some(any_string_except(&rejected, &suggested));
        }

        if suggested.is_empty() && also_valid.is_empty() {
            return None;
        }
        Some(string_choice(&suggested, &also_valid))
    }

    fn variable_names(&self, variable_ids: &[VariableId]) -> Vec<&str> {
        variable_ids
            .iter()
            .map(|&variable_id| &*self.class.variables[variable_id].name)
            .collect()
    }

    /// One definition for each variable, which applies its schema to the `value` beside its `name`.
    fn definitions(&self) -> Json {
        let mut definitions = Map::new();
        for (variable_id, variable) in self.class.variables.iter_enumerated() {
            let mut properties =
                json!({"value": variable.schema.to_json_schema(self.placeholders)});
            if let Some(description) = variable.schema.description() {
                properties["name"] = json!({"description": description});
            }
            let definition = if_field_equals("name", &variable.name, properties);
            definitions.insert(self.definition_key(variable_id), definition);
        }
        Json::Object(definitions)
    }

    /// Returns the key of a variable under `definitions`. It needs no escaping in a `$ref`.
    fn definition_key(&self, variable_id: VariableId) -> String {
        let name: &str = &self.class.variables[variable_id].name;
        let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_';
        if !name.is_empty() && name.bytes().all(is_safe) {
            name.to_owned()
        } else {
            format!("variable.{}", variable_id.index())
        }
    }

    /// One of the `choices`, or any string if the choices are not known.
    fn one_of(&self, choices: &[&str]) -> Json {
        if is_known_list(choices) {
            self.placeholders.apply_to(string_choice(choices, &[]))
        } else {
            json!({"type": "string"})
        }
    }
}

/// Whether the class lists some choices, and none of them contains a placeholder.
fn is_known_list(choices: &[&str]) -> bool {
    !choices.is_empty() && !choices.iter().any(|choice| placeholder::occurs_in(choice))
}

fn must_be_set(variable: &Variable) -> bool {
    variable.required && variable.default.is_none() && !placeholder::occurs_in(&variable.name)
}

/// A schema for a list that sets the variable `name`.
fn contains_variable(name: &str) -> Json {
    json!({
        "contains": field_equals("name", name),
        "errorMessage": format!("The required variable `{name}` has no value."),
    })
}

/// A schema that applies `topology` to Clusters of one API version.
fn topology_in_version(api_version: &str, topology: Json) -> Json {
    let properties = json!({"spec": {"properties": {"topology": topology}}});
    if_field_equals("apiVersion", api_version, properties)
}
