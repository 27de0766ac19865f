//! The keywords that a schema may have, and the fields that a CEL rule may have.
//!
//! They are those of `JSONSchemaProps`, which Cluster API and Kubernetes each define.

use super::linter::Owner;

const UNLIMITED: usize = usize::MAX;

/// What the value of a keyword must be.
///
/// A number is the size limit in the CRD of ClusterClass. That CRD describes only the outermost
/// schema of a variable, so the limit applies only there.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Any,
    Boolean,
    Integer,
    Number,
    Text(usize),
    /// A list of strings.
    Names(usize),
    List(usize),
    Object,
    Schema,
    SchemaOrBoolean,
    /// A list of schemas.
    Schemas,
    /// A map from names to schemas.
    NamedSchemas,
    /// JSON Schema has the keyword, and Kubernetes rejects it.
    Forbidden,
}

/// The fields that one kind of object may have.
pub(super) struct FieldTable {
    /// What a message calls the object.
    pub noun: &'static str,
    /// The fields that both variables and CRDs have.
    shared: &'static [(&'static str, Form)],
    /// The fields that only CRDs have, or that have another form there.
    crd_only: &'static [(&'static str, Form)],
}

impl FieldTable {
    /// The fields for one owner. Of two with the same name, the first applies.
    pub fn fields(&self, owner: Owner) -> impl Iterator<Item = (&'static str, Form)> + use<> {
        let own: &[(&str, Form)] = match owner {
            Owner::Crd => self.crd_only,
            Owner::Variable => &[],
        };
        own.iter().chain(self.shared).copied()
    }

    pub fn form_of(&self, key: &str, owner: Owner) -> Option<Form> {
        let (_, form) = self.fields(owner).find(|(name, _)| *name == key)?;
        Some(form)
    }
}

pub(super) const SCHEMA_KEYWORDS: FieldTable = FieldTable {
    noun: "schema",
    shared: &[
        ("additionalProperties", Form::Schema),
        ("allOf", Form::Schemas),
        ("anyOf", Form::Schemas),
        ("default", Form::Any),
        ("description", Form::Text(4096)),
        ("enum", Form::List(100)),
        ("example", Form::Any),
        ("exclusiveMaximum", Form::Boolean),
        ("exclusiveMinimum", Form::Boolean),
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
        ("type", Form::Text(UNLIMITED)),
        ("uniqueItems", Form::Boolean),
        ("x-kubernetes-int-or-string", Form::Boolean),
        ("x-kubernetes-preserve-unknown-fields", Form::Boolean),
        ("x-kubernetes-validations", Form::List(100)),
        ("x-metadata", Form::Object),
    ],
    crd_only: &[
        ("$ref", Form::Forbidden),
        ("$schema", Form::Forbidden),
        ("additionalItems", Form::Forbidden),
        ("additionalProperties", Form::SchemaOrBoolean),
        ("definitions", Form::Forbidden),
        ("dependencies", Form::Forbidden),
        ("externalDocs", Form::Object),
        ("id", Form::Forbidden),
        ("maximum", Form::Number),
        ("minimum", Form::Number),
        ("multipleOf", Form::Number),
        ("nullable", Form::Boolean),
        ("patternProperties", Form::Forbidden),
        ("title", Form::Text(UNLIMITED)),
        ("x-kubernetes-embedded-resource", Form::Boolean),
        ("x-kubernetes-list-map-keys", Form::Names(UNLIMITED)),
        ("x-kubernetes-list-type", Form::Text(UNLIMITED)),
        ("x-kubernetes-map-type", Form::Text(UNLIMITED)),
    ],
};

/// The fields of an entry under `x-kubernetes-validations`.
pub(super) const RULE_FIELDS: FieldTable = FieldTable {
    noun: "rule",
    shared: &[
        ("fieldPath", Form::Text(512)),
        ("message", Form::Text(512)),
        ("messageExpression", Form::Text(1024)),
        ("reason", Form::Text(UNLIMITED)),
        ("rule", Form::Text(4096)),
    ],
    crd_only: &[("optionalOldSelf", Form::Boolean)],
};
