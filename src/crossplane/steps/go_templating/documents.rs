//! Records the documents that a template outputs. Each is a composed resource, an update of the
//! XR's status, or an instruction to the function.

use rustc_hash::FxHashSet;

use super::functions::COMPOSITE_PATH;
use super::outline::{FieldValue, Literal, Outline};
use super::reads::ENVIRONMENT_KEY;
use super::source::TemplateSource;
use crate::crossplane::kinds;
use crate::crossplane::model::{
    ComposedResource, CompositeWrite, EnvironmentValue, ObjectRequest, OutputError, Problem,
    ResourceKind, SpannedPath, TEMPLATE_META_GROUP,
};
use crate::crossplane::steps::recorder::Recorder;
use crate::lang::{Read, Use};
use crate::text::Span;
use crate::value::{Path, Step, Value, placeholder};
use crate::yaml;

/// The path of the annotation that gives a composed resource its name in the pipeline.
const RESOURCE_NAME: [&str; 3] = [
    "metadata",
    "annotations",
    "gotemplating.fn.crossplane.io/composition-resource-name",
];
const READY_ANNOTATION: &str = "gotemplating.fn.crossplane.io/ready";

/// How many reads of the XR's `apiVersion` and `kind` are compared with each document.
const MAX_TYPE_READS: usize = 64;
/// How many requirements of one `ExtraResources` are recorded. Each costs a pass over the document.
const MAX_REQUIREMENTS: usize = 100;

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

    let mut instruction_count = 0;
    for outline in outlines {
        let mut document = DocumentReader {
            recorder,
            source,
            outline,
        };
        document.check_annotations();

        if let Some(kind) = instruction_kind(outline) {
            instruction_count += 1;
            document.record_instruction(kind);
        } else if document.is_status_update(&type_reads) {
            document.record_status();
        } else {
            document.record_resource();
        }
    }

    // An instruction that is put together out of sight, as in a `define`, may be a `Context`.
    if source.text.matches(TEMPLATE_META_GROUP).count() > instruction_count {
        recorder.write_unknown_to_environment(source.document_span(Span::default()));
    }
}

/// Returns the kind of a document that is an instruction to the function.
fn instruction_kind(outline: &Outline) -> Option<Literal<'_>> {
    let api_version = outline.literal(&["apiVersion"])?;
    if kinds::group_of(api_version.text) != TEMPLATE_META_GROUP {
        return None;
    }
    outline.literal(&["kind"])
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
        let Some(kind) = outline.literal(&["kind"]) else {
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

        let mut namespace = None;
        if let Some(literal) = outline.literal(&["metadata", "namespace"])
            && !literal.text.is_empty()
            && !has_composite_kind
        {
            namespace = Some((
                literal.text.clone(),
                self.source.document_span(literal.span),
            ));
        }

        self.recorder.composition.resources.push(ComposedResource {
            name: outline.literal(&RESOURCE_NAME).unwrap_or(kind).text.clone(),
            span,
            kind: api_version.map(|api_version| ResourceKind {
                api_version: api_version.text.clone(),
                name: kind.text.clone(),
                span,
            }),
            namespace,
            base: None,
            patches: Vec::new(),
        });
    }

    fn record_instruction(&mut self, kind: Literal) {
        match kind.text.as_str() {
            "Context" => self.record_context(),
            // In an open document, an action may add the namespace to any requirement.
            "ExtraResources" if !self.outline.is_open => self.record_requirements(),
            "ExtraResources" | "ClaimConditions" | "CompositeConnectionDetails" => {}
            _ => {
                let error = OutputError::UnknownMetaKind {
                    kind: kind.text.clone(),
                };
                self.report_output(kind.span, error);
            }
        }
    }

    /// Records what a `Context` writes to the environment.
    fn record_context(&mut self) {
        let environment = Path::from_keys(["data", ENVIRONMENT_KEY]);

        for field in &self.outline.fields {
            if field.value == FieldValue::Nested || !field.path.overlaps(&environment) {
                continue;
            }
            let to = Path(field.path.iter().skip(environment.len()).cloned().collect());
            let has_literal_key = field.path.starts_with(&environment) && to.first_key().is_some();
            let value = if has_literal_key {
                EnvironmentValue::Computed { is_late: false }
            } else {
                EnvironmentValue::Unknown
            };
            let span = self.source.document_span(field.key_span);
            self.recorder.write_to_environment(to, value, span);
        }

        if self.outline.is_open {
            let span = self.source.document_span(Span::default());
            self.recorder.write_unknown_to_environment(span);
        }
    }

    /// Records the requirements of an `ExtraResources` that have a name and no namespace.
    fn record_requirements(&mut self) {
        let outline = self.outline;
        let mut seen = FxHashSet::default();

        for field in &outline.fields {
            if seen.len() > MAX_REQUIREMENTS {
                break;
            }
            let [Step::Key(section), Step::Key(name), Step::Key(key)] = &field.path[..] else {
                continue;
            };
            if section != "requirements" || key != "matchName" || !seen.insert(name) {
                continue;
            }

            if let Some(api_version) = outline.literal(&[section, name, "apiVersion"])
                && let Some(kind) = outline.literal(&[section, name, "kind"])
                && !outline.may_have(&[section, name, "namespace"])
            {
                self.recorder
                    .composition
                    .object_requests
                    .push(ObjectRequest {
                        api_version: api_version.text.clone(),
                        kind: kind.text.clone(),
                        span: self.source.document_span(field.key_span),
                    });
            }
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
