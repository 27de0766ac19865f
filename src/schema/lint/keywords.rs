//! The keywords that a schema may have: those of `JSONSchemaProps` in Cluster API, and in Kubernetes.

use super::{Faults, Owner, SchemaFault};
use crate::schema::{Schema, Type};
use crate::text::wording::nearest;
use crate::value::Value;
use crate::yaml::{Content, Entry, Node};

/// The numbers are the CRD's limits on size. It describes only the outermost schema.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Any,
    Flag,
    Integer,
    Number,
    Text(usize),
    Names(usize),
    List(usize),
    Object,
    Schema,
    SchemaOrFlag,
    Schemas,
    NamedSchemas,
    /// JSON Schema has it, and Kubernetes refuses it.
    Refused,
}

const KEYWORDS: &[(&str, Form)] = &[
    ("additionalProperties", Form::Schema),
    ("allOf", Form::Schemas),
    ("anyOf", Form::Schemas),
    ("default", Form::Any),
    ("description", Form::Text(4096)),
    ("enum", Form::List(100)),
    ("example", Form::Any),
    ("exclusiveMaximum", Form::Flag),
    ("exclusiveMinimum", Form::Flag),
    ("format", Form::Text(32)),
    ("items", Form::Schema),
    ("maxItems", Form::Integer),
    ("maxLength", Form::Integer),
    ("maxProperties", Form::Integer),
    ("maximum", Form::Integer),
    ("minItems", Form::Integer),
    ("minLength", Form::Integer),
    ("minProperties", Form::Integer),
    ("minimum", Form::Integer),
    ("not", Form::Schema),
    ("oneOf", Form::Schemas),
    ("pattern", Form::Text(512)),
    ("properties", Form::NamedSchemas),
    ("required", Form::Names(1000)),
    ("type", Form::Text(usize::MAX)),
    ("uniqueItems", Form::Flag),
    ("x-kubernetes-int-or-string", Form::Flag),
    ("x-kubernetes-preserve-unknown-fields", Form::Flag),
    ("x-kubernetes-validations", Form::List(100)),
    ("x-metadata", Form::Object),
];

/// What a CRD has besides, or has in another form.
const CRD_KEYWORDS: &[(&str, Form)] = &[
    ("$ref", Form::Refused),
    ("$schema", Form::Refused),
    ("additionalItems", Form::Refused),
    ("additionalProperties", Form::SchemaOrFlag),
    ("definitions", Form::Refused),
    ("dependencies", Form::Refused),
    ("externalDocs", Form::Object),
    ("id", Form::Refused),
    ("maximum", Form::Number),
    ("minimum", Form::Number),
    ("multipleOf", Form::Number),
    ("nullable", Form::Flag),
    ("patternProperties", Form::Refused),
    ("title", Form::Text(usize::MAX)),
    ("x-kubernetes-embedded-resource", Form::Flag),
    ("x-kubernetes-list-map-keys", Form::Names(usize::MAX)),
    ("x-kubernetes-list-type", Form::Text(usize::MAX)),
    ("x-kubernetes-map-type", Form::Text(usize::MAX)),
];

/// The schema as Go's `encoding/json` reads it, which takes `minlength` for `minLength`. Kubernetes reads what is under
/// `items` and `additionalProperties` with a decoder of its own, which minds the case.
pub fn with_proper_case(schema: &Node) -> Node {
    with_entries(schema, |entry| {
        let known = CRD_KEYWORDS
            .iter()
            .chain(KEYWORDS)
            .find(|(name, _)| name.eq_ignore_ascii_case(&entry.key));
        let Some(&(name, form)) = known else {
            return entry.clone();
        };
        let value = match form {
            Form::NamedSchemas => with_entries(&entry.value, |field| Entry {
                value: with_proper_case(&field.value),
                ..field.clone()
            }),
            _ => entry.value.clone(),
        };
        Entry {
            key: name.into(),
            key_span: entry.key_span,
            value,
        }
    })
}

fn with_entries(node: &Node, change: impl Fn(&Entry) -> Entry) -> Node {
    if !node.is_map() {
        return node.clone();
    }
    Node {
        content: Content::Map(node.entries().iter().map(change).collect()),
        ..node.clone()
    }
}

fn form_of(known: &[(&str, Form)], key: &str) -> Option<Form> {
    known
        .iter()
        .find(|(name, _)| *name == key)
        .map(|(_, form)| *form)
}

impl Schema {
    /// A variable's schema as Cluster API reads it, without the keywords that only CRDs have, such as `nullable`.
    pub fn of_variable(node: &Node) -> Schema {
        Schema::from_value(&supported(node), Some(node))
    }
}

fn supported(node: &Node) -> Value {
    if !node.is_map() {
        return node.to_value();
    }
    Value::map(node.entries().iter().filter_map(|entry| {
        let written = &entry.value;
        let value = match form_of(KEYWORDS, &entry.key)? {
            Form::Schema => supported(written),
            Form::Schemas if written.is_list() => {
                Value::list(written.items().iter().map(supported))
            }
            Form::NamedSchemas if written.is_map() => Value::map(
                written
                    .entries()
                    .iter()
                    .map(|property| (property.key.clone(), supported(&property.value))),
            ),
            _ => written.to_value(),
        };
        Some((entry.key.clone(), value))
    }))
}

impl Faults {
    pub(super) fn check_keywords(&mut self, node: &Node, is_variable: bool) {
        self.check_fields(
            node.entries(),
            [CRD_KEYWORDS, KEYWORDS],
            "schema",
            is_variable,
        );
        let Some(kind) = node.get("type").filter(|kind| !kind.is_unknown()) else {
            return;
        };
        if let Some(name) = kind
            .as_str()
            .filter(|name| Type::named(name) == Type::Unknown && (is_variable || !name.is_empty()))
        {
            let types = "`string`, `integer`, `number`, `boolean`, `array` or `object`";
            self.refuse(
                kind.span,
                format!("the type must be {types}, but is `{name}`"),
            );
        }
    }

    pub(super) fn check_fields(
        &mut self,
        entries: &[Entry],
        [of_crds, common]: [&[(&str, Form)]; 2],
        noun: &str,
        is_variable: bool,
    ) {
        let (owner, own) = match self.owner {
            Owner::Variable => ("a variable's", &[][..]),
            Owner::Crd => ("a CRD's", of_crds),
        };
        for entry in entries {
            let key = entry.key.as_str();
            match form_of(own, key).or(form_of(common, key)) {
                Some(_) if entry.value.is_null() || entry.value.is_unknown() => {}
                Some(form) => self.check_form(entry, form, is_variable),
                None => {
                    // An extension of CRDs that only ends in a keyword, as `x-kubernetes-list-type` does, is no typo.
                    let meant = nearest(key, own.iter().chain(common).map(|(name, _)| *name))
                        .filter(|it| it.starts_with("x-") || !key.starts_with("x-"));
                    let hint = meant
                        .map(|meant| format!(" (the nearest keyword is `{meant}`)"))
                        .unwrap_or_default();
                    self.doubt(
                        entry.key_span,
                        format!("`{key}` has no effect in {owner} {noun}{hint}"),
                    );
                }
            }
        }
    }

    fn check_form(&mut self, entry: &Entry, form: Form, is_variable: bool) {
        let (key, value) = (&entry.key, &entry.value);
        if let Some(message) = misshapen(entry, form) {
            return self.refuse(value.span, message);
        }
        let (size, most, unit) = match form {
            Form::Refused => {
                return self.refuse(
                    entry.key_span,
                    format!("Kubernetes does not take `{key}` in a schema"),
                );
            }
            Form::Text(most) => (
                value.as_str().map_or(0, |text| text.chars().count()),
                most,
                "characters",
            ),
            Form::Names(most) | Form::List(most) => (value.items().len(), most, "items"),
            _ => return,
        };
        if is_variable && size > most {
            self.refuse(
                value.span,
                format!("`{key}` may have at most {most} {unit}, but has {size}"),
            );
        }
    }
}

/// The faults of a keyword that is decoded as part of a CRD's schema, and then dropped.
pub fn lint_dropped(entry: &Entry) -> Vec<SchemaFault> {
    let mut faults = Faults::new(Owner::Crd);
    // The decoder takes anything for `items`, and only the API server refuses the others.
    if entry.key != "items" && !matches!(form_of(CRD_KEYWORDS, &entry.key), Some(Form::Refused)) {
        faults.check_fields(
            std::slice::from_ref(entry),
            [CRD_KEYWORDS, KEYWORDS],
            "schema",
            false,
        );
    }
    faults.found
}

fn misshapen(Entry { key, value, .. }: &Entry, form: Form) -> Option<String> {
    let is_name = |item: &Node| item.as_str().is_some() || item.is_null();
    let (fits, wanted) = match form {
        Form::Any | Form::Refused => return None,
        Form::Flag => (value.as_bool().is_some(), "a boolean"),
        Form::Integer => (
            value
                .scalar()
                .is_some_and(|number| Type::Integer.admits(number)),
            "an integer",
        ),
        Form::Number => (
            value
                .scalar()
                .is_some_and(|number| Type::Number.admits(number)),
            "a number",
        ),
        Form::Text(_) => (value.as_str().is_some(), "a string"),
        Form::Names(_) => (
            value.is_list() && value.items().iter().all(is_name),
            "a list of names",
        ),
        Form::List(_) | Form::Schemas => (value.is_list(), "a list"),
        Form::Schema => (value.is_map(), "a schema"),
        Form::SchemaOrFlag => (
            value.is_map() || value.as_bool().is_some(),
            "a schema or a boolean",
        ),
        Form::Object | Form::NamedSchemas => (value.is_map(), "an object"),
    };
    let found = if value.is_list() && matches!(form, Form::Names(_)) {
        "not"
    } else {
        value.type_name()
    };
    (!fits).then(|| format!("`{key}` must be {wanted}, but is {found}"))
}
