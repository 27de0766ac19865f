//! Checks that a schema is structural in Kubernetes' sense: each level has a type, and junctors
//! only restrict values.

use super::linter::{Linter, Owner};
use super::position::Position;
use crate::lang::regexp;
use crate::schema::keywords::{
    EMBEDDED_RESOURCE, INT_OR_STRING, JUNCTORS, LIST_MAP_KEYS, LIST_TYPE, MAP_TYPE,
    PRESERVE_UNKNOWN_FIELDS, VALIDATIONS,
};
use crate::schema::model::Schema;
use crate::schema::spans::{first_key_span, key_span};
use crate::schema::value_type::SchemaType;
use crate::value::Value;
use crate::yaml::Node;

pub(super) const MISSING_TYPE: &str = "the schema has no `type`";

/// The keywords that no schema inside a junctor may have.
const FORBIDDEN_IN_JUNCTORS: [&str; 6] = [
    "type",
    "default",
    "additionalProperties",
    PRESERVE_UNKNOWN_FIELDS,
    INT_OR_STRING,
    VALIDATIONS,
];

/// The keywords that are also forbidden there in a CRD.
const FORBIDDEN_IN_CRD_JUNCTORS: [&str; 7] = [
    "description",
    "title",
    "nullable",
    EMBEDDED_RESOURCE,
    LIST_MAP_KEYS,
    LIST_TYPE,
    MAP_TYPE,
];

impl Linter {
    /// Checks one level of a schema, without its properties and items.
    pub(super) fn check_structure(&mut self, node: &Node, schema: &Schema) {
        self.check_type_is_complete(node, schema);
        self.check_conflicts(node, schema);
        self.check_required_are_declared(node, schema);
        self.check_pattern(node);
        self.check_junctors(node);
    }

    fn check_type_is_complete(&mut self, node: &Node, schema: &Schema) {
        let written_type = node.get("type").filter(|name| name.as_str() != Some(""));
        match written_type {
            None if !is_set(node, PRESERVE_UNKNOWN_FIELDS) && !is_set(node, INT_OR_STRING) => {
                self.reject(first_key_span(node), MISSING_TYPE);
            }
            Some(name) if schema.kind == SchemaType::Array && !is_set(node, "items") => {
                self.reject(name.span, "an array needs `items`");
            }
            _ => {}
        }
    }

    fn check_conflicts(&mut self, node: &Node, schema: &Schema) {
        if schema.is_int_or_string() && schema.is_true(PRESERVE_UNKNOWN_FIELDS) {
            self.reject(
                key_span(node, PRESERVE_UNKNOWN_FIELDS),
                format!("`{PRESERVE_UNKNOWN_FIELDS}` cannot be combined with `{INT_OR_STRING}`"),
            );
        }

        // In a variable, `false` has already been reported as not being a schema.
        let forbids_other_fields = self.owner == Owner::Crd
            && schema.keyword("additionalProperties") == Some(&Value::Bool(false));
        if !schema.properties.is_empty()
            && (schema.additional_properties.is_some() || forbids_other_fields)
        {
            self.reject(
                key_span(node, "additionalProperties"),
                "`additionalProperties` cannot be combined with `properties`",
            );
        }
    }

    fn check_required_are_declared(&mut self, node: &Node, schema: &Schema) {
        if schema.kind != SchemaType::Object || schema.keeps_unknown_fields {
            return;
        }
        for item in node.items_at(&["required"]) {
            if !item.is_unknown()
                && let Some(name) = item.as_str()
                && schema.field(name).is_none()
            {
                self.warn(
                    item.span,
                    format!("`{name}` is required but is not a property, so no value can be valid"),
                );
            }
        }
    }

    fn check_pattern(&mut self, node: &Node) {
        if let Some(pattern) = node.get("pattern")
            && !pattern.is_unknown()
            && let Some(error) = pattern.as_str().and_then(regexp::rejection_reason)
        {
            let message = format!("the pattern is not a valid regular expression: {error}");
            self.reject(pattern.span, message);
        }
    }

    fn check_junctors(&mut self, node: &Node) {
        for junctor in JUNCTORS {
            let Some(operand) = node.get(junctor) else {
                continue;
            };
            if junctor == "anyOf" && spells_out_int_or_string(operand) {
                continue;
            }
            // The operand of `not` is one schema, and those of the others are lists.
            for part in operand.items() {
                self.check_inside_junctor(part, junctor);
            }
            self.check_inside_junctor(operand, junctor);
        }
    }

    /// A junctor may restrict values, but may not say anything about their structure.
    fn check_inside_junctor(&mut self, node: &Node, junctor: &str) {
        self.check_keywords(node, Position::STANDALONE);
        self.check_pattern(node);
        self.check_junctors(node);

        let forbidden_for_owner: &[&str] = match self.owner {
            Owner::Crd => &FORBIDDEN_IN_CRD_JUNCTORS,
            Owner::Variable => &[],
        };
        for keyword in FORBIDDEN_IN_JUNCTORS.iter().chain(forbidden_for_owner) {
            if is_set(node, keyword) && !node.get(keyword).is_some_and(Node::is_unknown) {
                let message = format!("`{keyword}` is not allowed under `{junctor}`");
                self.reject(key_span(node, keyword), message);
            }
        }

        for property in node.get("properties").into_iter().flat_map(Node::entries) {
            self.check_inside_junctor(&property.value, junctor);
        }
        if let Some(items) = node.get("items") {
            self.check_inside_junctor(items, junctor);
        }
    }
}

/// Whether a keyword is present with any value but `false`.
fn is_set(node: &Node, keyword: &str) -> bool {
    node.get(keyword)
        .is_some_and(|value| value.as_bool() != Some(false))
}

/// Whether this is `[{type: integer}, {type: string}]`, the one junctor that may have types.
fn spells_out_int_or_string(any_of: &Node) -> bool {
    let [first, second] = any_of.items() else {
        return false;
    };
    first.str_at(&["type"]) == Some("integer") && second.str_at(&["type"]) == Some("string")
}
