//! The text of an inline template, and the way from positions in it back to the Composition.

use std::slice;

use crate::crossplane::steps::recorder::string_field;
use crate::text::{Source, Span};
use crate::yaml::{Node, ScalarOffsets};

/// A step's inline templates, joined into one text as the function joins them.
pub struct TemplateSource {
    pub text: String,
    /// The templates in their order. There is at least one.
    parts: Vec<Part>,
}

struct Part {
    /// Where the template starts in the joined text.
    start: u32,
    offsets: ScalarOffsets,
}

impl TemplateSource {
    /// Returns `None` unless the input has inline templates, all of which are strings.
    pub fn inline(source: &Source, input: &Node) -> Option<TemplateSource> {
        if input.str_at(&["source"]) != Some("Inline") {
            return None;
        }
        let inline = input.get("inline")?;
        let templates = match string_field(inline, "template") {
            Some(template) => slice::from_ref(template),
            None => inline.items_at(&["templates"]),
        };
        if templates.is_empty() {
            return None;
        }

        let mut text = String::new();
        let mut parts = Vec::new();
        for template in templates {
            if !parts.is_empty() {
                text.push_str("\n---\n");
            }
            parts.push(Part {
                start: text.len() as u32,
                offsets: ScalarOffsets::new(source, template),
            });
            text.push_str(template.as_str()?);
        }
        Some(TemplateSource { text, parts })
    }

    /// Converts a span in the joined text to a span in the Composition.
    pub fn document_span(&self, span: Span) -> Span {
        let started_parts = self.parts.partition_point(|part| part.start <= span.start);
        let part = &self.parts[started_parts.saturating_sub(1)];
        part.offsets.span(Span {
            start: span.start - part.start,
            end: span.end - part.start,
        })
    }
}
