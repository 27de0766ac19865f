//! A JSON Schema for the Clusters of a class, in which each place offers only its own overrides.
//!
//! It is draft 7, and tells list entries apart with `if` and `then`. Editors follow those to one precise error, where
//! `oneOf` would have them guess which branch was meant.

#[cfg(test)]
mod tests;

use serde_json::{Map, Value as Json, json};

use crate::capi::model::{Class, GROUP, PlaceId, PlaceKind, Variable, VariableId};
use crate::capi::usage::AnalyzedClass;
use crate::schema::{Placeholders, string_or};
use crate::value::placeholder;
use crate::yaml::Node;

/// With an error from one of these, the class does not say which Clusters are right.
pub const SPOILING_RULES: [&str; 4] = [
    "field-invalid",
    "name-invalid",
    "schema-invalid",
    "scope-invalid",
];

pub fn of(analyzed: &AnalyzedClass, placeholders: Placeholders) -> Json {
    let writer = Writer {
        analyzed,
        class: &analyzed.class,
        placeholders,
    };
    let versions = ["v1beta2", "v1beta1"].map(|version| format!("{GROUP}/{version}"));
    let name = writer.one_of([writer.class.name()].into_iter());
    let namespace = writer.one_of(writer.class.document.namespace().into_iter());
    let class_ref = json!({"type": "object", "required": ["name"], "properties": {"name": name, "namespace": namespace}});
    let references = [
        json!({"required": ["classRef"], "properties": {"classRef": class_ref}}),
        json!({"required": ["class"], "properties": {"class": name, "classNamespace": namespace}}),
    ];
    let by_version = versions.iter().zip(references).map(|(version, topology)| {
        when(
            "apiVersion",
            version,
            json!({"spec": {"properties": {"topology": topology}}}),
        )
    });
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": format!("Cluster of class {}", writer.class.name()),
        "type": "object",
        "required": ["apiVersion", "kind", "metadata", "spec"],
        "properties": {
            "apiVersion": {"type": "string", "enum": versions},
            "kind": {"type": "string", "enum": ["Cluster"]},
            "metadata": {"type": "object", "properties": {"name": {"type": "string"}, "namespace": {"type": "string"}}},
            "spec": {"type": "object", "required": ["topology"], "properties": {"topology": writer.topology()}},
        },
        "allOf": by_version.collect::<Json>(),
        "definitions": writer.definitions(),
    })
}

struct Writer<'a> {
    analyzed: &'a AnalyzedClass,
    class: &'a Class,
    placeholders: Placeholders,
}

impl Writer<'_> {
    fn topology(&self) -> Json {
        let versions = self
            .class
            .document
            .root
            .items_at(&["spec", "kubernetesVersions"])
            .iter();
        let versions: Vec<&str> = versions.filter_map(Node::as_str).collect();
        // The webhook adds a missing `v`.
        let bare: Vec<&str> = versions
            .iter()
            .filter_map(|version| version.strip_prefix('v'))
            .collect();
        let version =
            match versions.is_empty() || versions.iter().any(|it| placeholder::occurs_in(it)) {
                true => json!({"type": "string", "pattern": "^v?[0-9]"}),
                false => names(&versions, &bare),
            };
        let workers: Map<_, _> = PlaceKind::WORKERS
            .iter()
            .map(|&it| (it.list_field().into(), self.workers(it)))
            .collect();
        let control_plane =
            json!({"replicas": self.replicas(), "variables": self.overrides(Class::CONTROL_PLANE)});
        let needed: Vec<&Variable> = self
            .class
            .variables
            .iter()
            .filter(|it| is_needed(it))
            .collect();
        let mut variables = self.settings(&self.class.variables.indices().collect::<Vec<_>>(), &[]);
        if !needed.is_empty() {
            variables["allOf"] = needed.iter().map(|variable| holds(variable)).collect();
        }
        json!({
            "type": "object",
            "required": if needed.is_empty() { json!(["version"]) } else { json!(["version", "variables"]) },
            "properties": {
                "version": self.placeholders.around(version),
                "variables": variables,
                "controlPlane": {"type": "object", "properties": control_plane},
                "workers": {"type": "object", "properties": workers, "additionalProperties": false},
            },
        })
    }

    fn workers(&self, kind: PlaceKind) -> Json {
        let places = || {
            self.class
                .places
                .iter_enumerated()
                .filter(|(_, place)| place.kind == kind)
        };
        if places().next().is_none() && !self.class.incomplete {
            return json!({"type": "array", "maxItems": 0, "doNotSuggest": true});
        }
        let class = self.one_of(
            places()
                .map(|(_, place)| &*place.class)
                .filter(|_| !self.class.incomplete),
        );
        let group = json!({
            "type": "object",
            "required": ["name", "class"],
            "properties": {"name": {"type": "string"}, "class": class, "replicas": self.replicas()},
        });
        let by_class = places().map(|(at, place)| {
            when(
                "class",
                &place.class,
                json!({"variables": self.overrides(at)}),
            )
        });
        json!({"type": "array", "items": with_cases(group, by_class.collect())})
    }

    fn replicas(&self) -> Json {
        self.placeholders.around(json!({"type": "integer"}))
    }

    /// An override that no patch reads there is admitted, so it is valid, but it is not offered.
    fn overrides(&self, place: PlaceId) -> Json {
        let allowed = self
            .class
            .variables
            .indices()
            .filter(|&at| self.class.variables[at].may_override(&self.class.places[place]));
        let (offered, idle): (Vec<_>, Vec<_>) =
            allowed.partition(|&at| self.analyzed.usage.variables[at].reaches[place]);
        let overrides = self.settings(&offered, &idle);
        json!({"type": "object", "properties": {"overrides": overrides}, "additionalProperties": false})
    }

    /// A list of names and values.
    fn settings(&self, offered: &[VariableId], idle: &[VariableId]) -> Json {
        let names_at = |indices: &[VariableId]| {
            indices
                .iter()
                .map(|&at| &*self.class.variables[at].name)
                .collect::<Vec<_>>()
        };
        let (offered_names, idle_names) = (names_at(offered), names_at(idle));
        let name = if self.class.open || self.class.incomplete {
            let refused = self
                .class
                .variable_names()
                .filter(|it| !offered_names.contains(it) && !idle_names.contains(it));
            any_name_but(&offered_names, &refused.collect::<Vec<_>>())
        } else if offered.is_empty() && idle.is_empty() {
            return json!({"type": "array", "maxItems": 0, "description": "No variable may be set here."});
        } else {
            names(&offered_names, &idle_names)
        };
        let setting = json!({
            "type": "object",
            "required": ["name", "value"],
            "properties": {
                "name": self.placeholders.around(name),
                "value": {},
                "definitionFrom": {"type": "string", "doNotSuggest": true},
            },
            "additionalProperties": false,
        });
        let cases = offered
            .iter()
            .chain(idle)
            .map(|&at| json!({"$ref": format!("#/definitions/{}", self.key(at))}));
        json!({"type": "array", "items": with_cases(setting, cases.collect())})
    }

    /// For each variable, what its name asks of the value beside it.
    fn definitions(&self) -> Json {
        let definition = |at: VariableId| {
            let Variable { name, schema, .. } = &self.class.variables[at];
            let mut fields = json!({"value": schema.to_json_schema(self.placeholders)});
            if let Some(description) = schema.description() {
                fields["name"] = json!({"description": description});
            }
            (self.key(at), when("name", name, fields))
        };
        self.class.variables.indices().map(definition).collect()
    }

    /// A name that needs no escaping in a reference.
    fn key(&self, at: VariableId) -> String {
        let name = &*self.class.variables[at].name;
        let is_plain = !name.is_empty()
            && name
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if is_plain {
            name.to_owned()
        } else {
            format!("variable.{}", at.index())
        }
    }

    /// Any string when there is no choice, or a placeholder makes one unknown.
    fn one_of<'a>(&self, choices: impl Iterator<Item = &'a str>) -> Json {
        let choices: Vec<&str> = choices.collect();
        match choices.is_empty() || choices.iter().any(|choice| placeholder::occurs_in(choice)) {
            true => json!({"type": "string"}),
            false => self.placeholders.around(names(&choices, &[])),
        }
    }
}

fn is_needed(variable: &Variable) -> bool {
    variable.required && variable.default.is_none() && !placeholder::occurs_in(&variable.name)
}

fn holds(Variable { name, .. }: &Variable) -> Json {
    json!({"contains": field_is("name", name), "errorMessage": format!("The required variable `{name}` has no value.")})
}

/// By a pattern, because an editor would offer a constant wherever it meets one.
fn field_is(field: &str, text: &str) -> Json {
    json!({"required": [field], "properties": {field: {"type": "string", "pattern": exactly(&[text])}}})
}

fn when(field: &str, text: &str, properties: Json) -> Json {
    json!({"if": field_is(field, text), "then": {"properties": properties}})
}

/// `allOf` may not be empty.
fn with_cases(mut schema: Json, cases: Vec<Json>) -> Json {
    if !cases.is_empty() {
        schema["allOf"] = cases.into();
    }
    schema
}

/// A string that is offered, or one that is only accepted.
fn names(offered: &[&str], accepted: &[&str]) -> Json {
    match (offered, accepted) {
        (_, []) => json!({"type": "string", "enum": offered}),
        ([], _) => json!({"type": "string", "pattern": exactly(accepted)}),
        _ => string_or(&exactly(accepted), names(offered, &[])),
    }
}

fn any_name_but(offered: &[&str], refused: &[&str]) -> Json {
    let mut schema = json!({"type": "string", "examples": offered});
    if !refused.is_empty() {
        schema["not"] = json!({"pattern": exactly(refused)});
    }
    schema
}

/// A pattern for JavaScript, which in its Unicode mode refuses a needless backslash.
fn exactly(texts: &[&str]) -> String {
    let escaped = |text: &&str| -> String {
        text.chars()
            .flat_map(|it| {
                r"^$\.*+?()[]{}|"
                    .contains(it)
                    .then_some('\\')
                    .into_iter()
                    .chain([it])
            })
            .collect()
    };
    match &texts.iter().map(escaped).collect::<Vec<_>>()[..] {
        [only] => format!("^{only}$"),
        several => format!("^({})$", several.join("|")),
    }
}
