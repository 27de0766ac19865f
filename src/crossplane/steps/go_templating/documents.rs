//! Records the documents of a template that are composed resources, or updates of the XR's status.

use super::fields::body_of;
use super::functions::{COMPOSITE_PATH, RESOURCE_NAME_ANNOTATION};
use super::instructions::is_instruction;
use super::outline::{Field, FieldValue, Outline};
use super::source::TemplateSource;
use crate::crossplane::model::{
    ComposedResource, CompositeWrite, OutputError, Problem, ResourceKind, SpannedPath,
};
use crate::crossplane::steps::recorder::Recorder;
use crate::lang::{Read, Use};
use crate::text::Span;
use crate::value::{Step, Value, placeholder};
use crate::yaml;

/// The path of the annotation that gives a composed resource its name in the pipeline.
const RESOURCE_NAME: [&str; 3] = ["metadata", "annotations", RESOURCE_NAME_ANNOTATION];
const READY_ANNOTATION: &str = "gotemplating.fn.crossplane.io/ready";

/// How many reads of the XR's `apiVersion` and `kind` are compared with each document.
const MAX_TYPE_READS: usize = 64;

/// Records the documents. `reads` are all the reads of the template.
pub fn record(
    recorder: &mut Recorder,
    source: &TemplateSource,
    outlines: &[Outline],
    reads: &[Read],
) {
    let type_reads = reads
        .iter()
        .filter(|read| printed_type_field(read).is_some());
    let type_reads: Vec<&Read> = type_reads.take(MAX_TYPE_READS).collect();

    for outline in outlines {
        let mut document = DocumentReader {
            recorder,
            source,
            outline,
        };
        document.check_annotations();

        if is_instruction(outline) {
            continue;
        }
        if document.is_status_update(&type_reads) {
            document.record_status();
        } else {
            document.record_resource();
        }
    }
}

/// Returns `apiVersion` or `kind` for a read that prints that field of the XR.
fn printed_type_field(read: &Read) -> Option<&str> {
    let (field, object) = read.path.split_last()?;
    let composite = COMPOSITE_PATH.iter().map(|key| Some(*key));
    if read.usage != Use::Output || !object.iter().map(Step::key).eq(composite) {
        return None;
    }
    field
        .key()
        .filter(|key| matches!(*key, "apiVersion" | "kind"))
}

/// Records one document.
struct DocumentReader<'r, 'a> {
    recorder: &'r mut Recorder<'a>,
    source: &'r TemplateSource,
    outline: &'r Outline,
}

impl DocumentReader<'_, '_> {
    fn report_output(&mut self, span: Span, error: OutputError) {
        let span = self.source.document_span(span);
        self.recorder.report(Problem::InvalidOutput { span, error });
    }

    fn check_annotations(&mut self) {
        for field in &self.outline.fields {
            let [section, map, name] = &field.path[..] else {
                continue;
            };
            let is_annotation =
                section.key() == Some("metadata") && map.key() == Some("annotations");
            if !is_annotation || !matches!(field.value, FieldValue::Literal(_)) {
                continue;
            }

            // The outline drops the quotes, and they decide the type.
            let text = self.source.text.get(field.value_span.range());
            if let Some(value) = text.and_then(|text| yaml::parse_output(text).ok())
                && let Some(error) = annotation_error(name, &value)
            {
                self.report_output(field.value_span, error);
            }
        }
    }

    /// Returns whether the document has the XR's own type, and surely no resource name. With a
    /// name, it would be a nested XR of the same type.
    fn is_status_update(&self, type_reads: &[&Read]) -> bool {
        let outline = self.outline;
        let Some((api_version, kind)) = self.recorder.composition.composite_type() else {
            return false;
        };

        // The field may be a literal, or be copied from the XR.
        let is_same_as_composite = |key: &str, expected: &str| {
            let Some(field) = outline.unique_field(&[key]) else {
                return false;
            };
            if let FieldValue::Literal(text) = &field.value {
                return text == expected;
            }
            type_reads.iter().any(|read| {
                printed_type_field(read) == Some(key) && field.value_span.contains(read.span)
            })
        };
        let may_have_name = outline.may_have(&RESOURCE_NAME)
            || (outline.is_open && outline.may_have(&["metadata"]));

        is_same_as_composite("apiVersion", api_version)
            && is_same_as_composite("kind", kind)
            && !may_have_name
    }

    fn record_status(&mut self) {
        // Fields come in the order of their lines, so this holds the keys around the current one.
        let mut step_spans = Vec::new();
        for field in &self.outline.fields {
            if field.path.first_key() != Some("status") {
                continue;
            }
            let span = self.source.document_span(field.key_span);
            step_spans.resize(field.path.len() - 1, span);
            step_spans.push(span);

            let to = SpannedPath {
                path: field.path.clone(),
                step_spans: step_spans.clone(),
                span,
            };
            let write = CompositeWrite { to, is_used: true };
            self.recorder.composition.composite_writes.push(write);
        }
    }

    fn record_resource(&mut self) {
        let outline = self.outline;
        let (Some(kind), Some(kind_field)) =
            (outline.literal(&["kind"]), outline.unique_field(&["kind"]))
        else {
            if let Some(first) = outline.fields.first() {
                let span = self.source.document_span(first.key_span);
                self.recorder.composition.computed_documents.push(span);
            }
            return;
        };
        let span = self.source.document_span(kind.span);
        let api_version = outline.literal(&["apiVersion"]);

        // A document with the XR's own kind may be a status update after all.
        let composite_type = self.recorder.composition.composite_type();
        let has_composite_kind = composite_type.is_some_and(|(_, name)| name == kind.text);

        let may_have_name = outline.is_open || outline.may_have(&RESOURCE_NAME);
        if api_version.is_some() && !has_composite_kind && !may_have_name {
            self.recorder
                .report(Problem::UnnamedResource { kind: span });
        }

        let name = outline.literal(&RESOURCE_NAME).unwrap_or(kind).text.clone();
        let mut resource = ComposedResource::new(self.recorder.current_step(), name, span);
        resource.kind = api_version.map(|api_version| ResourceKind {
            api_version: api_version.text.clone(),
            name: kind.text.clone(),
            span,
        });
        resource.body = body_of(outline, kind_field, self.source);
        self.record_placement(&mut resource, kind_field);

        if has_composite_kind {
            // Of a status update, the function ignores all but the status.
            resource.body.is_doubtful = resource.name_span.is_none();
        } else if let Some(namespace) = outline.literal(&["metadata", "namespace"])
            && !namespace.text.is_empty()
        {
            let span = self.source.document_span(namespace.span);
            resource.namespace = Some((namespace.text.clone(), span));
        }
        self.recorder.add_resource(resource);
    }

    /// Records in which branch a resource is output, and whether it always has the same name.
    fn record_placement(&self, resource: &mut ComposedResource, kind: &Field) {
        let branch = kind.branch;
        if branch.is_conditional {
            resource.branch = Some(branch.span);
        }
        resource.loop_source = branch
            .loop_source
            .map(|span| self.source.document_span(span));

        if let Some(name) = self.outline.unique_field(&RESOURCE_NAME)
            && matches!(name.value, FieldValue::Literal(_))
            && name.branch.span == branch.span
        {
            resource.name_span = Some(self.source.document_span(name.value_span));
        }
    }
}

/// Returns why the function rejects an annotation, if it does.
fn annotation_error(name: &Step, value: &Value) -> Option<OutputError> {
    match value {
        Value::Bool(_) | Value::Int(_) | Value::Float(_) => {
            let actual = value.type_name();
            Some(OutputError::AnnotationIsNotString { actual })
        }
        Value::Str(text) if name.key() == Some(READY_ANNOTATION) => {
            let is_valid = matches!(text.as_str(), "True" | "False" | "Unspecified")
                || placeholder::occurs_in(text);
            (!is_valid).then_some(OutputError::InvalidReadiness)
        }
        _ => None,
    }
}
