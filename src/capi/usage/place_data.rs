//! What is known about the data of the templates on one place, without any Cluster.
//!
//! The place fixes which parts of `builtin` exist, and the worker class. The schemas fix the types
//! and the fields of the variables.

use crate::capi::model::{Class, Place, PlaceKind, builtins};
use crate::lang::gotemplate::Type;
use crate::lang::gotemplate::flow::influence::{Facts, KnownData};
use crate::schema::{Schema, SchemaType};
use crate::value::{Path, Step, Text};

/// The data that inline patches get on one place.
pub struct PlaceData<'a> {
    pub class: &'a Class,
    pub place: &'a Place,
}

impl KnownData for PlaceData<'_> {
    fn facts(&self, path: &Path) -> Facts {
        let schema = self.class.schema_at(path);
        let mut facts = Facts {
            kind: schema.map_or(Type::Any, go_type),
            is_present: None,
            is_true: false,
            text: None,
            is_distinctive: false,
        };

        if path.is_empty() {
            facts.kind = Type::Map;
            facts.is_present = Some(true);
            facts.is_true = true;
        } else if path.first_key() == Some(builtins::NAME) {
            self.add_builtin_facts(path, &mut facts);
        }
        facts
    }

    fn keys(&self, path: &Path) -> Option<Vec<Text>> {
        let class = self.class;
        if path.is_empty() {
            if class.is_incomplete {
                return None;
            }
            let inline = class.variable_names();
            let names = inline.filter(|name| class.inline_variable(name).is_some());
            return Some(names.chain([builtins::NAME]).map(Text::from).collect());
        }

        if path.first_key() == Some(builtins::NAME) {
            // Later releases may add fields further down.
            let sections = builtins::schema().properties.keys().cloned();
            return (path.len() == 1).then(|| sections.collect());
        }

        let schema = class.schema_at(path)?;
        let is_closed = go_type(schema) == Type::Map
            && !schema.properties.is_empty()
            && schema.additional_properties.is_none()
            && !schema.keeps_unknown_fields;
        is_closed.then(|| schema.properties.keys().cloned().collect())
    }
}

impl PlaceData<'_> {
    fn add_builtin_facts(&self, path: &Path, facts: &mut Facts) {
        let Some(owner) = builtins::required_place_kind(path) else {
            let is_container = matches!(path.get(1).map(Step::key), None | Some(Some("cluster")));
            if is_container && path.len() <= 2 {
                facts.is_present = Some(true);
                facts.is_true = true;
            }
            facts.is_distinctive = path.len() == 1 || path[1] == Step::Any;
            return;
        };

        // The first two steps are `builtin` and the kind of the place.
        let field = path.get(2).map(Step::key);
        let is_of_workers = matches!(field, Some(Some("class" | "topologyName")));
        if owner != self.place.kind || (owner == PlaceKind::ControlPlane && is_of_workers) {
            facts.is_present = Some(false);
            facts.is_distinctive = true;
            return;
        }

        if self.is_always_set(path) {
            facts.is_present = Some(true);
            // The labels and annotations are there even if they are empty.
            facts.is_true = field != Some(Some("metadata")) || path.len() == 3;
        }
        let is_worker_class = field == Some(Some("class")) && path.len() == 3;
        facts.is_distinctive = field.is_none() || is_worker_class;
        if is_worker_class && !self.class.text_mode().has_placeholder(&self.place.class) {
            facts.text = Some(self.place.class.text.clone());
        }
    }

    /// Whether a path inside the place's own part of `builtin` leads only through required fields.
    fn is_always_set(&self, path: &Path) -> bool {
        (2..path.len()).all(|depth| {
            let parent = self.class.schema_at(&path[..depth]);
            let key = path[depth].key();
            parent
                .zip(key)
                .is_some_and(|(parent, key)| parent.requires(key))
        })
    }
}

/// Returns the type that a template sees for the values of a schema.
fn go_type(schema: &Schema) -> Type {
    match schema.kind {
        _ if schema.is_nullable() => Type::Any,
        SchemaType::Unknown => Type::Any,
        SchemaType::String => Type::String,
        // The values come from JSON, in which every number is a float64.
        SchemaType::Integer | SchemaType::Number => Type::Float,
        SchemaType::Boolean => Type::Bool,
        SchemaType::Array => Type::List,
        SchemaType::Object => Type::Map,
    }
}
