//! Visits each level of a schema, and runs the checks on it in order.

use std::sync::Arc;

use super::linter::{Linter, Owner, SchemaProblem};
use super::position::Position;
use super::structure::MISSING_TYPE;
use crate::schema::model::Schema;
use crate::schema::validate::Validator;
use crate::yaml::Node;

/// Checks the `openAPIV3Schema` of a variable. The problems come in the order of the file.
pub fn lint(node: &Node) -> Vec<SchemaProblem> {
    lint_schema(node, Schema::of_variable(node), Owner::Variable)
}

/// Checks the schema of one version of a CRD. The problems come in the order of the file.
pub fn lint_crd(node: &Node) -> Vec<SchemaProblem> {
    lint_schema(node, Schema::from_node(node).into_resource(), Owner::Crd)
}

fn lint_schema(node: &Node, schema: Schema, owner: Owner) -> Vec<SchemaProblem> {
    let root = Position {
        is_variable_root: owner == Owner::Variable,
        ..Position::STANDALONE
    };
    let mut linter = Linter::new(owner);
    linter.check_schema(node, &Validator::new(Arc::new(schema)), root);
    linter.check_total_cost();

    let mut problems = linter.problems;
    problems.sort_by_key(|problem| problem.span);
    // A YAML alias can make the walk visit the same text twice.
    problems.dedup();
    problems
}

impl Linter {
    /// Checks a schema and all below it. Returns whether their keywords and structure are valid.
    fn check_schema(&mut self, node: &Node, validator: &Validator, position: Position) -> bool {
        if !node.is_map() {
            if node.is_unknown() {
                return true;
            }
            let found = node.type_name();
            let message = format!("a schema must be an object, but this is {found}");
            self.reject(node.span, message);
            return false;
        }

        let schema = validator.schema();
        let earlier_rejections = self.rejection_count;
        self.check_keywords(node, position);
        self.check_structure(node, schema);
        let is_own_structure_valid = self.rejection_count == earlier_rejections;
        let are_children_valid = self.check_children(node, validator, position);

        // Against a broken schema, rules and values would only repeat the same problem.
        let is_valid = is_own_structure_valid && are_children_valid;
        if is_valid {
            if self.owner == Owner::Crd {
                self.check_crd_extensions(node, schema);
            }
            self.check_rules(node, schema, position);
        }
        if self.rejection_count == earlier_rejections {
            self.check_values(node, validator, position);
        }
        is_valid
    }

    fn check_children(&mut self, node: &Node, validator: &Validator, position: Position) -> bool {
        let mut are_valid = true;
        for entry in node.get("properties").into_iter().flat_map(Node::entries) {
            if entry.value.is_null() {
                self.reject(entry.key_span, MISSING_TYPE);
                are_valid = false;
            } else if let Some(property) = validator.property(&entry.key) {
                are_valid &= self.check_schema(&entry.value, property, position.of_field());
            }
        }

        if let Some(items_node) = node.get("items")
            && let Some(items) = validator.items()
        {
            let mut item_position = position.of_element(node.get("maxItems"));
            item_position.is_in_unkeyed_list |= validator.schema().list_type() != Some("map");
            are_valid &= self.check_schema(items_node, items, item_position);
        }

        if let Some(values_node) = node.get("additionalProperties")
            && let Some(values) = validator.additional()
        {
            let mut value_position = position.of_element(node.get("maxProperties"));
            value_position.is_in_map = true;
            are_valid &= self.check_schema(values_node, values, value_position);
        }
        are_valid
    }
}
