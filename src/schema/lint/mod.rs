//! The faults of a schema itself: that of a variable, or that of a CRD.

pub(super) mod cost;
mod crd;
mod keywords;
mod rules;
mod values;

use std::sync::Arc;

pub use crd::list_fault;
pub use keywords::{lint_dropped, with_proper_case};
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
    /// Whether the class or the CRD is sure to be refused for it.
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
    faults_of(node, Schema::of_variable(node), Owner::Variable)
}

/// The same for one version of a CRD.
pub fn lint_crd(node: &Node) -> Vec<SchemaFault> {
    faults_of(node, Schema::from_node(node).into_resource(), Owner::Crd)
}

fn faults_of(node: &Node, schema: Schema, owner: Owner) -> Vec<SchemaFault> {
    let mut faults = Faults::new(owner);
    let position = Position {
        is_variable: owner == Owner::Variable,
        ..Position::ALONE
    };
    faults.check_schema(node, &Validator::new(Arc::new(schema)), position);
    if let Some((span, message)) = cost::total_fault(&faults.costs) {
        faults.refuse(span, message);
    }
    faults.found.sort_by_key(|fault| fault.span);
    faults.found.dedup();
    faults.found
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Variable,
    Crd,
}

#[derive(Clone, Copy)]
struct Position {
    /// The outermost schema of a variable, on which Cluster API has limits of its own.
    is_variable: bool,
    /// Below the `items` of a list without keys, where old and new values cannot be paired.
    in_list: bool,
    /// Below `additionalProperties`, where Kubernetes does not check defaults.
    in_map: bool,
    /// How many values there may be here, as far as the lists and maps around it are bounded, and how many are not.
    repeats: (u64, u32),
}

impl Position {
    /// Of a value that is in no list and no map.
    const ALONE: Position = Position {
        is_variable: false,
        in_list: false,
        in_map: false,
        repeats: (1, 0),
    };
}

struct Faults {
    owner: Owner,
    found: Vec<SchemaFault>,
    /// How many of them refuse the schema for its structure.
    refusals: usize,
    /// The estimate for each expression that is within its own budget.
    costs: Vec<(u64, Span)>,
}

/// The first key of a schema, which is enough to point at it.
fn head(node: &Node) -> Span {
    node.entries()
        .first()
        .map_or(node.span, |entry| entry.key_span)
}

fn key_span(node: &Node, key: &str) -> Span {
    node.entry(key).map_or(node.span, |entry| entry.key_span)
}

impl Faults {
    fn new(owner: Owner) -> Faults {
        Faults {
            owner,
            found: Vec::new(),
            refusals: 0,
            costs: Vec::new(),
        }
    }

    fn add(&mut self, kind: FaultKind, certain: bool, span: Span, message: impl Into<String>) {
        self.found.push(SchemaFault {
            span,
            message: message.into(),
            kind,
            certain,
        });
    }

    fn refuse(&mut self, span: Span, message: impl Into<String>) {
        self.refusals += 1;
        self.add(FaultKind::Structure, true, span, message);
    }

    fn doubt(&mut self, span: Span, message: impl Into<String>) {
        self.add(FaultKind::Structure, false, span, message);
    }

    /// Gives whether its structure is sound.
    fn check_schema(&mut self, node: &Node, validator: &Validator, position: Position) -> bool {
        let earlier = self.refusals;
        if !node.is_map() {
            if !node.is_unknown() {
                self.refuse(
                    node.span,
                    format!(
                        "a schema must be an object, but this is {}",
                        node.type_name()
                    ),
                );
            }
            return self.refusals == earlier;
        }
        self.check_keywords(node, position.is_variable);
        self.check_structure(node, validator.schema());
        let (mut is_sound, inner) = (
            self.refusals == earlier,
            Position {
                is_variable: false,
                ..position
            },
        );
        for property in node.get("properties").map_or(&[][..], Node::entries) {
            if property.value.is_null() {
                self.refuse(property.key_span, "the schema has no `type`");
                is_sound = false;
            } else if let Some(validator) = validator.property(&property.key) {
                is_sound &= self.check_schema(&property.value, validator, inner);
            }
        }
        if let Some((items, item)) = node.get("items").zip(validator.items()) {
            let in_list = position.in_list || validator.schema().list_type() != Some("map");
            is_sound &= self.check_schema(
                items,
                item,
                Position {
                    in_list,
                    ..inner.times(node.get("maxItems"))
                },
            );
        }
        if let Some((values, value)) = node.get("additionalProperties").zip(validator.additional())
        {
            let in_map = Position {
                in_map: true,
                ..inner.times(node.get("maxProperties"))
            };
            is_sound &= self.check_schema(values, value, in_map);
        }
        // Against a broken schema, rules and values would only repeat its fault.
        if is_sound {
            if self.owner == Owner::Crd {
                self.check_extensions(node, validator.schema());
            }
            self.check_rules(node, validator.schema(), position);
        }
        if self.refusals == earlier {
            self.check_values(node, validator, position);
        }
        is_sound
    }

    fn check_structure(&mut self, node: &Node, schema: &Schema) {
        let is_set = |key: &str| {
            node.get(key)
                .is_some_and(|value| value.as_bool() != Some(false))
        };
        let (preserve, int_or_string) = (
            "x-kubernetes-preserve-unknown-fields",
            "x-kubernetes-int-or-string",
        );
        match node.get("type").filter(|kind| kind.as_str() != Some("")) {
            None if !is_set(preserve) && !is_set(int_or_string) => {
                self.refuse(head(node), "the schema has no `type`")
            }
            Some(kind) if schema.kind == Type::Array && !is_set("items") => {
                self.refuse(kind.span, "an array needs `items`");
            }
            _ => {}
        }
        if schema.is_int_or_string() && schema.keyword(preserve) == Some(&Value::Bool(true)) {
            self.refuse(
                key_span(node, preserve),
                format!("`{preserve}` cannot be combined with `{int_or_string}`"),
            );
        }
        let is_closed = self.owner == Owner::Crd
            && schema.keyword("additionalProperties") == Some(&Value::Bool(false));
        if !schema.properties.is_empty() && (schema.additional.is_some() || is_closed) {
            let span = key_span(node, "additionalProperties");
            self.refuse(
                span,
                "`additionalProperties` cannot be combined with `properties`",
            );
        }
        if schema.kind == Type::Object && !schema.open {
            for name in node
                .items_at(&["required"])
                .iter()
                .filter(|name| !name.is_unknown())
            {
                if let Some(text) = name.as_str().filter(|text| schema.field(text).is_none()) {
                    self.doubt(
                        name.span,
                        format!("`{text}` is required but is not a property, so no value can fit"),
                    );
                }
            }
        }
        self.check_restrictions(node);
    }

    fn check_restrictions(&mut self, node: &Node) {
        if let Some(pattern) = node.get("pattern").filter(|pattern| !pattern.is_unknown())
            && let Some(why) = pattern.as_str().and_then(regexp::fault)
        {
            self.refuse(
                pattern.span,
                format!("the pattern is not a valid regular expression: {why}"),
            );
        }
        for name in JUNCTORS {
            let Some(junctor) = node.get(name) else {
                continue;
            };
            let types: Vec<_> = junctor
                .items()
                .iter()
                .map(|part| part.str_at(&["type"]))
                .collect();
            if name != "anyOf" || types != [Some("integer"), Some("string")] {
                junctor
                    .items()
                    .iter()
                    .chain([junctor])
                    .for_each(|part| self.check_junctor_part(part, name));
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
        let of_crds = if self.owner == Owner::Crd {
            &crd::STRUCTURAL[..]
        } else {
            &[]
        };
        for key in STRUCTURAL.iter().chain(of_crds) {
            if node
                .get(key)
                .is_some_and(|value| value.as_bool() != Some(false) && !value.is_unknown())
            {
                self.refuse(
                    key_span(node, key),
                    format!("`{key}` is not allowed under `{junctor}`"),
                );
            }
        }
        let properties = node
            .get("properties")
            .map_or(&[][..], Node::entries)
            .iter()
            .map(|entry| &entry.value);
        properties
            .chain(node.get("items"))
            .for_each(|inner| self.check_junctor_part(inner, junctor));
    }
}
