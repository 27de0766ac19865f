//! What is left of a schema after Cluster API or another Go program has decoded it.

use super::keyword_tables::{Form, SCHEMA_KEYWORDS};
use super::linter::Owner;
use crate::schema::model::Schema;
use crate::value::Value;
use crate::yaml::{Content, Entry, Node};

impl Schema {
    /// Reads a variable's schema as Cluster API does. That drops the keywords that only CRDs have,
    /// such as `nullable`.
    pub fn of_variable(node: &Node) -> Schema {
        Schema::from_value(&keep_variable_keywords(node), Some(node))
    }
}

fn keep_variable_keywords(schema: &Node) -> Value {
    if !schema.is_map() {
        return schema.to_value();
    }

    let mut kept = Vec::new();
    for Entry { key, value, .. } in schema.entries() {
        let Some(form) = SCHEMA_KEYWORDS.form_of(key, Owner::Variable) else {
            continue;
        };
        let decoded = match form {
            Form::Schema => keep_variable_keywords(value),
            Form::Schemas if value.is_list() => {
                Value::list(value.items().iter().map(keep_variable_keywords))
            }
            Form::NamedSchemas if value.is_map() => {
                let decode =
                    |entry: &Entry| (entry.key.clone(), keep_variable_keywords(&entry.value));
                Value::map(value.entries().iter().map(decode))
            }
            _ => value.to_value(),
        };
        kept.push((key.clone(), decoded));
    }
    Value::map(kept)
}

/// Returns the schema as Go's `encoding/json` reads it, which accepts `minlength` for `minLength`.
///
/// What is under `items` and `additionalProperties` stays as it is. Kubernetes reads those with a
/// decoder of its own, which is case-sensitive.
pub fn normalize_keyword_case(schema: &Node) -> Node {
    map_entries(schema, keyword_with_proper_case)
}

fn keyword_with_proper_case(entry: &Entry) -> Entry {
    let mut keywords = SCHEMA_KEYWORDS.fields(Owner::Crd);
    let Some((keyword, form)) = keywords.find(|(name, _)| name.eq_ignore_ascii_case(&entry.key))
    else {
        return entry.clone();
    };

    let value = match form {
        Form::NamedSchemas => map_entries(&entry.value, |property| Entry {
            key: property.key.clone(),
            key_span: property.key_span,
            value: normalize_keyword_case(&property.value),
        }),
        _ => entry.value.clone(),
    };
    Entry {
        key: keyword.into(),
        key_span: entry.key_span,
        value,
    }
}

/// Returns a mapping with each entry changed. Any other node stays as it is.
fn map_entries(node: &Node, change: impl Fn(&Entry) -> Entry) -> Node {
    if !node.is_map() {
        return node.clone();
    }
    Node {
        content: Content::Map(node.entries().iter().map(change).collect()),
        ..node.clone()
    }
}
