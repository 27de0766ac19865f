//! A variable that a class defines.

use std::sync::Arc;

use super::fields::SpannedText;
use super::place::{Place, PlaceKind};
use super::scope::{Scope, ScopeDeclaration};
use crate::schema::{Schema, Validator};
use crate::text::Span;
use crate::value::{Step, Text, Value};
use crate::yaml::Node;

/// A variable from `spec.variables`, or one that an external patch defines.
pub struct Variable {
    pub name: SpannedText,
    pub required: bool,
    pub schema: Arc<Schema>,
    pub validator: Validator,
    /// The value for a Cluster that sets none, with nested defaults filled in.
    pub default: Option<Value>,
    /// Its entry in `spec.variables`. Inline patches see only the variables that have one.
    pub inline: Option<Node>,
    /// The external patches that define it, according to the class's status.
    pub defined_by: Vec<Text>,
    /// Each scope that is written for it, whether it is valid or not.
    pub scope_declarations: Vec<ScopeDeclaration>,
    /// `None` if it has no tag, or a tag that is invalid or unknown.
    pub scope: Option<Scope>,
}

impl Variable {
    /// Creates an optional variable that has no scope.
    pub(super) fn new(name: SpannedText, schema: Option<&Node>) -> Variable {
        let schema = Arc::new(match schema {
            Some(node) => Schema::of_variable(node),
            None => Schema::from_value(&Value::Null, None),
        });

        let mut default = schema.default.clone();
        if let Some(value) = &mut default {
            schema.apply_defaults(value);
        }

        Variable {
            name,
            required: false,
            validator: Validator::new(schema.clone()),
            schema,
            default,
            inline: None,
            defined_by: Vec::new(),
            scope_declarations: Vec::new(),
            scope: None,
        }
    }

    /// Returns its schema as it is written in `spec.variables`.
    pub fn schema_node(&self) -> Option<&Node> {
        self.inline.as_ref()?.at(&["schema", "openAPIV3Schema"])
    }

    /// Returns where the field at `steps` is declared, or else the nearest field that contains it.
    pub fn declaration_of(&self, steps: &[Step]) -> Span {
        let mut span = self.name.span;
        let mut schema = self.schema_node();
        for step in steps {
            let Some(parent) = schema else {
                break;
            };
            let property = step
                .key()
                .and_then(|key| parent.get("properties")?.entry(key));
            if let Some(entry) = property {
                span = entry.key_span;
                schema = Some(&entry.value);
            } else {
                schema = parent.get("items").or(parent.get("additionalProperties"));
            }
        }
        span
    }

    /// Whether every admitted Cluster has a top-level value for it.
    pub fn is_always_set(&self) -> bool {
        self.required || self.default.is_some()
    }

    /// Whether a Cluster may override it on a place.
    pub fn may_override(&self, place: &Place) -> bool {
        // A topology has no overrides for the infrastructure cluster.
        if place.kind == PlaceKind::InfrastructureCluster {
            return false;
        }
        match &self.scope {
            Some(scope) => {
                scope.allows_override(place.kind, &place.class) || scope.may_cover(place)
            }
            None => true,
        }
    }
}
