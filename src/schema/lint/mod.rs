//! The faults of a variable's schema itself.

pub(super) mod cost;
mod keywords;
mod rules;
mod values;

use std::sync::Arc;

pub use rules::rule_fault;

use super::constraints::JUNCTORS;
use super::{Schema, Type, Validator};
use crate::lang::regexp;
use crate::text::Span;
use crate::value::Value;
use crate::yaml::Node;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SchemaFault {
    pub span: Span,
    pub message: String,
    pub kind: FaultKind,
    /// Whether the class is sure to be refused for it.
    pub certain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    Structure,
    /// A default, example or enum value does not fit.
    Value,
    NotChecked,
}

/// Checks one variable's `openAPIV3Schema`. The faults come in the order of the file.
pub fn lint(node: &Node) -> Vec<SchemaFault> {
    let mut faults = Faults::default();
    let validator = Validator::new(Arc::new(Schema::of_variable(node)));
    faults.check_schema(node, &validator, Position { is_root: true, repeats: (1, 0), ..Position::default() });
    if let Some((span, message)) = cost::total_fault(&faults.costs) {
        faults.refuse(span, message);
    }
    faults.found.sort_by_key(|fault| fault.span);
    faults.found.dedup();
    faults.found
}

#[derive(Clone, Copy, Default)]
struct Position {
    is_root: bool,
    /// Below `items`, where old and new values cannot be paired.
    in_list: bool,
    /// Below `additionalProperties`, where Kubernetes does not check defaults.
    in_map: bool,
    /// How many values there may be here, as far as the lists and maps around it are bounded, and how many are not.
    repeats: (u64, u32),
}

#[derive(Default)]
struct Faults {
    found: Vec<SchemaFault>,
    /// The estimate for each expression that is within its own budget.
    costs: Vec<(u64, Span)>,
}

/// The first key of a schema, which is enough to point at it.
fn head(node: &Node) -> Span {
    node.entries().first().map_or(node.span, |entry| entry.key_span)
}

fn key_span(node: &Node, key: &str) -> Span {
    node.entry(key).map_or(node.span, |entry| entry.key_span)
}

impl Faults {
    fn add(&mut self, kind: FaultKind, certain: bool, span: Span, message: impl Into<String>) {
        self.found.push(SchemaFault { span, message: message.into(), kind, certain });
    }

    fn refuse(&mut self, span: Span, message: impl Into<String>) {
        self.add(FaultKind::Structure, true, span, message);
    }

    fn doubt(&mut self, span: Span, message: impl Into<String>) {
        self.add(FaultKind::Structure, false, span, message);
    }

    fn refusals(&self) -> usize {
        self.found.iter().filter(|fault| fault.certain && fault.kind == FaultKind::Structure).count()
    }

    fn check_schema(&mut self, node: &Node, validator: &Validator, position: Position) {
        if !node.is_map() {
            if !node.is_unknown() {
                self.refuse(node.span, format!("a schema must be an object, but this is {}", node.type_name()));
            }
            return;
        }
        let earlier = self.refusals();
        self.check_keywords(node, position.is_root);
        self.check_structure(node, validator.schema());
        let inner = Position { is_root: false, ..position };
        for property in node.get("properties").map_or(&[][..], Node::entries) {
            match validator.property(&property.key) {
                _ if property.value.is_null() => self.refuse(property.key_span, "the schema has no `type`"),
                Some(validator) => self.check_schema(&property.value, validator, inner),
                None => {}
            }
        }
        if let Some((items, validator)) = node.get("items").zip(validator.items()) {
            self.check_schema(items, validator, Position { in_list: true, ..inner.times(node.get("maxItems")) });
        }
        if let Some((values, validator)) = node.get("additionalProperties").zip(validator.additional()) {
            self.check_schema(values, validator, Position { in_map: true, ..inner.times(node.get("maxProperties")) });
        }
        // Against a broken schema, rules and values would only repeat its fault.
        if self.refusals() == earlier {
            self.check_rules(node, validator.schema(), position);
        }
        if self.refusals() == earlier {
            self.check_values(node, validator, position);
        }
    }

    fn check_structure(&mut self, node: &Node, schema: &Schema) {
        let is_set = |key: &str| node.get(key).is_some_and(|value| value.as_bool() != Some(false));
        let (preserve, int_or_string) = ("x-kubernetes-preserve-unknown-fields", "x-kubernetes-int-or-string");
        match node.get("type").filter(|kind| kind.as_str() != Some("")) {
            None if !is_set(preserve) && !is_set(int_or_string) => self.refuse(head(node), "the schema has no `type`"),
            Some(kind) if schema.kind == Type::Array && !is_set("items") => {
                self.refuse(kind.span, "an array needs `items`");
            }
            _ => {}
        }
        if schema.is_int_or_string() && schema.keyword(preserve) == Some(&Value::Bool(true)) {
            self.refuse(key_span(node, preserve), format!("`{preserve}` cannot be combined with `{int_or_string}`"));
        }
        if !schema.properties.is_empty() && schema.additional.is_some() {
            let span = key_span(node, "additionalProperties");
            self.refuse(span, "`additionalProperties` cannot be combined with `properties`");
        }
        if schema.kind == Type::Object && !schema.open {
            for name in node.items_at(&["required"]).iter().filter(|name| !name.is_unknown()) {
                if let Some(text) = name.as_str().filter(|text| schema.field(text).is_none()) {
                    self.doubt(name.span, format!("`{text}` is required but is not a property, so no value can fit"));
                }
            }
        }
        self.check_restrictions(node);
    }

    fn check_restrictions(&mut self, node: &Node) {
        if let Some(pattern) = node.get("pattern").filter(|pattern| !pattern.is_unknown())
            && let Some(why) = pattern.as_str().and_then(regexp::fault)
        {
            self.refuse(pattern.span, format!("the pattern is not a valid regular expression: {why}"));
        }
        for name in JUNCTORS {
            let Some(junctor) = node.get(name) else { continue };
            let types: Vec<_> = junctor.items().iter().map(|part| part.str_at(&["type"])).collect();
            if name != "anyOf" || types != [Some("integer"), Some("string")] {
                junctor.items().iter().chain([junctor]).for_each(|part| self.check_junctor_part(part, name));
            }
        }
    }

    /// A junctor may restrict values, but may not say anything of their structure.
    fn check_junctor_part(&mut self, node: &Node, junctor: &str) {
        const STRUCTURAL: [&str; 6] = [
            "type",
            "default",
            "additionalProperties",
            "x-kubernetes-preserve-unknown-fields",
            "x-kubernetes-int-or-string",
            super::rules::KEYWORD,
        ];
        self.check_keywords(node, false);
        self.check_restrictions(node);
        for key in STRUCTURAL {
            if node.get(key).is_some_and(|value| value.as_bool() != Some(false) && !value.is_unknown()) {
                self.refuse(key_span(node, key), format!("`{key}` is not allowed under `{junctor}`"));
            }
        }
        let properties = node.get("properties").map_or(&[][..], Node::entries).iter().map(|entry| &entry.value);
        properties.chain(node.get("items")).for_each(|inner| self.check_junctor_part(inner, junctor));
    }
}
