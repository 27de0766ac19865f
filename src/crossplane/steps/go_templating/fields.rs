//! Converts the outline of a template's document to the tree that the checks work on.

use super::outline::{Field, FieldValue, Outline};
use super::source::TemplateSource;
use crate::crossplane::body::{Body, Content};
use crate::schema::SchemaType;
use crate::value::{Step, Value, placeholder};
use crate::yaml;

/// Returns the fields of a document, with their positions in the Composition. `kind` is the field
/// that holds the document's kind.
pub fn body_of(outline: &Outline, kind: &Field, source: &TemplateSource) -> Body {
    let kind_span = source.document_span(kind.value_span);
    let mut body = Body::named_at(kind_span);
    body.add_value(kind_span, Content::Collection(SchemaType::Object));
    if outline.is_open {
        body.add_computed(kind_span);
    }

    for field in &outline.fields {
        let key_span = source.document_span(field.key_span);
        let node = body.insert(&field.path, |_| key_span);
        // Outside the branch of the kind, the line may end up in another document.
        node.is_doubtful |= field.is_doubtful || !kind.branch.span.contains(field.branch.span);

        if let Some(content) = content_of(field) {
            let span = source.document_span(field.value_span);
            node.add_value(span, content);
        }
    }
    body
}

fn content_of(field: &Field) -> Option<Content> {
    let text = match &field.value {
        FieldValue::Nested if field.has_items => {
            return Some(Content::Collection(SchemaType::Array));
        }
        FieldValue::Nested => return None,
        FieldValue::Literal(text) if !placeholder::occurs_in(text) => text,
        _ if field.is_quoted => return Some(Content::Computed(SchemaType::String)),
        _ => return Some(Content::Computed(SchemaType::Unknown)),
    };

    // An annotation of another type fails in the function, which has a finding of its own.
    let is_annotation = matches!(&field.path[..], [_, Step::Key(map), _] if map == "annotations");
    if field.is_quoted || is_annotation {
        return Some(Content::Literal(Value::Str(text.clone())));
    }
    match yaml::parse_output(text) {
        Ok(Value::List(_) | Value::Map(_)) | Err(_) => Some(Content::Computed(SchemaType::Unknown)),
        Ok(scalar) => Some(Content::Literal(scalar)),
    }
}
